//! Copies a callee's body into its caller.
//!
//! The copy of the callee's entry block goes on in the block that held the call. Instructions are
//! copied with the callee's operands, as a phi may use a later one, and a second walk translates
//! those. Then each `ret` becomes a branch to the block where the caller goes on.

use rustc_hash::FxHashMap;

use super::plan::{Plan, ReachedBlock};
use super::sites::add_sites;
use crate::analysis::{by_value, may_have_cycle};
use crate::builtins::Operation;
use crate::ir::shader::no_block;
use crate::ir::*;
use crate::passes::optimize::cfg::markers::would_open_loop;
use crate::passes::optimize::loop_hints::LOOP_ID;
use crate::passes::optimize::memory::{Source, write_block};

/// Attachments that name something of which each copy would need its own.
const UNSHAREABLE: &[&str] = &["alias.scope", "noalias", "llvm.access.group", "DIAssignID"];

/// Makes all the copies in one caller.
#[derive(Default)]
pub struct Splicer {
    /// The `alloca`s that move to the entry block.
    pub allocas: Vec<InstId>,
    pub inherited: Vec<InheritedCall>,
    imports: FxHashMap<Symbol, Imports>,
}

/// The copy of a call that a callee left to this caller.
pub struct InheritedCall {
    pub call: InstId,
    /// A block just after the call that only branches on. The code for the call can go there without
    /// a search for its place, and without a change to any phi.
    pub slot: BlockId,
}

/// What a callee's constants and attachment lists are in the caller, as far as it has them yet.
#[derive(Default)]
struct Imports {
    consts: ConstMap<Option<Value>>,
    attachments: SecondaryMap<AttachmentsId, Option<AttachmentsId>>,
}

impl Splicer {
    /// Makes the call pass a copy of each argument that is `byval`. The copying is left pending.
    pub fn copy_arguments(&mut self, editor: &mut Editor, target: &Target, plan: &Plan) {
        for (position, attributes) in plan.callee.signature.param_attributes.iter().enumerate() {
            let Some(ty) = by_value(*attributes) else { continue };
            let original = editor.arguments(plan.call)[position];
            let align = attributes.align().max(target.layout.align(ty).unwrap_or(1));
            let alloca = Inst::new(Op::Alloca(ty, Align::new(align)), editor.type_of(original));
            let copy = editor.create(alloca, &[]);
            self.allocas.push(copy);
            let source = Source::Memory((original, attributes.align()));
            let size = target.layout.alloc_size(ty).unwrap_or(0);
            write_block(&mut editor.before(plan.call), target, (copy.into(), align), source, size);
            editor.set_argument(plan.call, position, copy.into());
        }
    }

    /// Adds the callee's code at the end of `block`. Returns the block where the caller goes on.
    pub fn splice(&mut self, editor: &mut Editor, block: BlockId, plan: &Plan) -> BlockId {
        let callee = &**plan.callee;
        let imports = self.imports.entry(callee.name).or_insert_with(|| {
            take_on_header(editor, callee);
            Imports::default()
        });
        let mut copy = BodyCopy::new(editor, imports, plan, block);
        for &reached in &plan.blocks {
            copy.copy_block(reached, &mut self.allocas, &mut self.inherited);
        }
        copy.translate_operands();
        copy.link_parts();
        copy.join_returns()
    }

    pub fn finish(self, editor: &mut Editor) {
        editor.place_at_start(BlockId::ENTRY, &self.allocas);
        editor.flush();
    }
}

/// Makes the caller's header right for a function that holds the callee's code.
fn take_on_header(editor: &mut Editor, callee: &Function) {
    for &(name, signature) in &callee.introduced {
        editor.declare(name, signature);
    }
    // The caller's promise would come to cover loops that may be endless.
    if editor.signature.attributes.has("mustprogress")
        && !callee.signature.attributes.has("mustprogress")
        && may_have_cycle(callee)
    {
        let attributes = editor.signature.attributes.filter(|it| it.name != "mustprogress");
        editor.set_signature(SignatureData { attributes, ..editor.signature.data() }.intern());
    }
}

/// The caller's blocks for one of the callee's. They differ if an inherited call cuts it into parts.
#[derive(Clone, Copy)]
struct BlockCopy {
    first: BlockId,
    last: BlockId,
}

/// A branch that is yet to be added between two parts of a block.
struct Link {
    from: BlockId,
    to: BlockId,
    origin: Origin,
}

/// The copy of a `ret`, which is not placed, and the block that it is to end.
struct Return {
    inst: InstId,
    block: BlockId,
}

/// The copy of a callee for one call. Its tables go by the callee's ids.
struct BodyCopy<'c> {
    editor: &'c mut Editor,
    imports: &'c mut Imports,
    plan: &'c Plan<'c>,
    callee: &'c Function,
    arguments: Vec<Value>,
    first_site: u32,
    first_inst: InstId,
    blocks: BlockMap<Option<BlockCopy>>,
    insts: InstMap<Option<InstId>>,
    links: Vec<Link>,
    returns: Vec<Return>,
}

impl<'c> BodyCopy<'c> {
    fn new(
        editor: &'c mut Editor,
        imports: &'c mut Imports,
        plan: &'c Plan<'c>,
        start: BlockId,
    ) -> BodyCopy<'c> {
        let callee = &**plan.callee;
        let mut blocks = callee.block_map(None);
        for reached in &plan.blocks {
            let copy = if reached.block == BlockId::ENTRY { start } else { editor.add_block() };
            blocks[reached.block] = Some(BlockCopy { first: copy, last: copy });
        }
        // An argument may be the result of a call that has been inlined.
        editor.refresh(plan.call);
        let call_origin = editor[plan.call].origin;
        BodyCopy {
            arguments: editor.arguments(plan.call).to_vec(),
            first_site: add_sites(editor, callee, call_origin),
            first_inst: InstId(editor.inst_count() as u32),
            insts: callee.inst_map(None),
            links: Vec::new(),
            returns: Vec::new(),
            editor,
            imports,
            plan,
            callee,
            blocks,
        }
    }

    fn block_copy(&self, original: BlockId) -> BlockCopy {
        self.blocks[original].expect("a reached block branches to reached ones")
    }

    fn copy_block(
        &mut self,
        reached: ReachedBlock,
        allocas: &mut Vec<InstId>,
        inherited: &mut Vec<InheritedCall>,
    ) {
        let callee = self.callee;
        let keeps_records = self.editor.subprogram().is_some();
        let mut parts = self.block_copy(reached.block);
        for &original in &callee[reached.block].insts {
            if !is_copied(callee, original, keeps_records) {
                continue;
            }
            let copy = self.copy_inst(original, reached.taken);
            match callee[original].op {
                Op::Alloca(..) => allocas.push(copy),
                Op::Ret => self.returns.push(Return { inst: copy, block: parts.last }),
                _ => self.editor.place_at_end(parts.last, copy),
            }
            if self.plan.inherited_calls.binary_search(&original).is_ok() {
                let slot = self.cut(&mut parts, self.editor[copy].origin);
                inherited.push(InheritedCall { call: copy, slot });
            }
        }
        self.blocks[reached.block] = Some(parts);
    }

    /// The copy is not placed, and still has the callee's operands.
    fn copy_inst(&mut self, original: InstId, taken: Option<BlockId>) -> InstId {
        let callee = self.callee;
        let mut inst = callee[original];
        let mut known_target = taken.filter(|_| inst.op.is_terminator());
        // A shader's branch keeps its kind for now, as its marker needs mending once it is folded.
        let target_of_all = known_target.take_if(|_| self.plan.has_constructs);
        if known_target.is_some() {
            inst.op = Op::Br;
            inst.attachments = AttachmentsId::default();
        }
        // The callee's pointers may now lead into the caller's frame.
        inst.flags -= Flags::TAIL;
        inst.origin.site += self.first_site;
        inst.attachments = self.import_attachments(inst.attachments);
        if let Some(name) = callee.name_text(inst.name) {
            inst.name = self.editor.unique_name(&inlined_name(name));
        }
        let copy = match known_target {
            Some(target) => self.editor.create(inst, &[target.into()]),
            None => self.editor.create(inst, callee.operands(original)),
        };
        if let Some(target) = target_of_all.filter(|&it| !would_open_loop(callee, original, it)) {
            self.editor.map_blocks(copy, |_| target);
        }
        let is_left_out = |source: BlockId| self.blocks[source].is_none();
        if inst.op.is_phi() && callee.incoming(original).any(|(_, source)| is_left_out(source)) {
            self.editor.take_incoming(copy, is_left_out);
        }
        self.insts[original] = Some(copy);
        copy
    }

    fn import_attachments(&mut self, id: AttachmentsId) -> AttachmentsId {
        *self.imports.attachments[id].get_or_insert_with(|| {
            let list = self.callee.attachment_list(id).iter();
            self.editor.intern_attachments(&list.filter_map(portable).collect::<Vec<_>>())
        })
    }

    /// Ends the last part of a block, and starts another. Returns the slot between the two.
    fn cut(&mut self, parts: &mut BlockCopy, origin: Origin) -> BlockId {
        let slot = self.editor.add_block();
        let rest = self.editor.add_block();
        self.links.push(Link { from: parts.last, to: slot, origin });
        self.links.push(Link { from: slot, to: rest, origin });
        parts.last = rest;
        slot
    }

    fn translate_operands(&mut self) {
        let mut operands = Vec::new();
        for inst in (self.first_inst.0..self.editor.inst_count() as u32).map(InstId) {
            let is_phi = self.editor[inst].op.is_phi();
            operands.clear();
            operands.extend_from_slice(self.editor.unresolved_operands(inst));
            for operand in &mut operands {
                *operand = self.translate(*operand, is_phi);
            }
            self.editor.set_operands(inst, &operands);
        }
    }

    #[inline]
    fn translate(&mut self, value: Value, is_in_phi: bool) -> Value {
        match value.kind() {
            ValueKind::Inst(inst) => match self.insts[inst] {
                Some(copy) => copy.into(),
                // Only a debug record can mention what was not copied.
                None => self.editor.constant(Const::poison(self.callee[inst].ty)),
            },
            ValueKind::Param(position) => self.arguments[position as usize],
            ValueKind::Const(id) => *self.imports.consts[id]
                .get_or_insert_with(|| self.editor.constant(self.callee[id].clone())),
            // Only a marker can name a block that was not copied.
            ValueKind::Block(block) if self.blocks[block].is_none() => {
                self.editor.constant(no_block())
            }
            ValueKind::Block(block) if is_in_phi => self.block_copy(block).last.into(),
            ValueKind::Block(block) => self.block_copy(block).first.into(),
        }
    }

    /// These branches name the caller's blocks, and so come after the translation.
    fn link_parts(&mut self) {
        for &Link { from, to, origin } in &self.links {
            self.editor.append_branch(from, to, origin);
        }
    }

    /// Gives the call's users its result, and returns the block where they go on.
    fn join_returns(self) -> BlockId {
        let BodyCopy { editor, plan, returns, .. } = self;
        if let [Return { inst, block }] = returns[..] {
            let result = editor.returned_value(inst);
            editor.remove(inst);
            match result {
                Some(result) => editor.replace(plan.call, result),
                None => editor.remove(plan.call),
            }
            return block;
        }
        let join = editor.add_block();
        let mut results = Vec::new();
        for Return { inst, block } in returns {
            results.extend(editor.returned_value(inst).map(|result| (result, block)));
            editor.make_branch(inst, join);
            editor.place_at_end(block, inst);
        }
        if editor[plan.call].ty == Type::VOID {
            editor.remove(plan.call);
        } else {
            let phi = editor.create_phi(editor[plan.call].ty, &results);
            editor.place_at_end(join, phi);
            editor.replace(plan.call, phi.into());
        }
        join
    }
}

fn is_copied(callee: &Function, inst: InstId, keeps_records: bool) -> bool {
    match callee[inst].op {
        // An assignment's id may not be shared between functions.
        Op::Debug(kind, _) => keeps_records && kind != DebugKind::Assign,
        // It declares the alias scopes, which the copy loses.
        Op::Call(_) => {
            callee.callee(inst).and_then(Symbol::operation) != Some(Operation::ScopeDeclaration)
        }
        _ => true,
    }
}

/// `x` and `x.i7` both give `x.i`: one suffix, however deep the calls were.
fn inlined_name(name: &str) -> String {
    let without_number = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    format!("{}.i", without_number.strip_suffix(".i").unwrap_or(name))
}

/// An attachment as it still holds in another function, and beside other copies of its own.
fn portable((kind, node): &Attachment) -> Option<Attachment> {
    if *kind == LOOP_ID {
        // Each copy is another loop, with the same hints.
        let hints = node.loop_properties();
        return (!hints.is_empty()).then(|| (*kind, Md::loop_id(hints)));
    }
    (!UNSHAREABLE.contains(&kind.as_str())).then(|| (*kind, node.clone()))
}
