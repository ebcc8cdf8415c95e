//! Puts a copy of a callee's body in the place of a call.

use rustc_hash::FxHashMap;

use super::cost::Plan;
use crate::analysis::{by_value, may_have_cycle};
use crate::ir::*;
use crate::passes::optimize::memory::{Source, write_block};

/// A longer chain of inlined calls loses its outer links, or a chain of calls would be quadratic.
const MAX_SITE_DEPTH: usize = 64;

#[derive(Default)]
pub struct Splicer {
    /// The `alloca`s that move to the entry block.
    pub allocas: Vec<InstId>,
    /// The copies of inherited calls, each with a block just after it that only branches on. The
    /// callee's code can go there without a search for the call, and without a change to any phi.
    pub inherited: Vec<(InstId, BlockId)>,
    tables: FxHashMap<Symbol, Tables>,
}

/// A callee's constants and attachment lists, as far as the caller has them yet.
struct Tables {
    consts: Vec<Option<Value>>,
    attachments: Vec<Option<AttachmentsId>>,
}

impl Splicer {
    /// Adds the callee's code at the end of `block`. Returns the block where the caller goes on.
    pub fn splice(&mut self, editor: &mut Editor, block: BlockId, plan: &Plan) -> BlockId {
        let (callee, call) = (&**plan.callee, plan.call);
        let arguments = editor.arguments(call).to_vec();
        let first_site = add_sites(editor, callee, editor[call].origin);
        let tables = self.tables.entry(callee.name).or_insert_with(|| {
            for &(name, signature) in &callee.introduced {
                editor.declare(name, signature);
            }
            // The caller's promise would come to cover loops that may be endless.
            if editor.signature.attributes.has("mustprogress")
                && !callee.signature.attributes.has("mustprogress")
                && may_have_cycle(callee)
            {
                let attributes = editor.signature.attributes.filter(|it| it.name != "mustprogress");
                editor.set_signature(
                    SignatureData { attributes, ..editor.signature.data() }.intern(),
                );
            }
            Tables {
                consts: vec![None; callee.consts().len()],
                attachments: vec![None; callee.attachment_list_count()],
            }
        });
        let mut blocks = vec![None; callee.blocks.len()];
        for (index, &(original, _)) in plan.blocks.iter().enumerate() {
            blocks[original.index()] = Some(if index == 0 { block } else { editor.add_block() });
        }
        // Where the copy of each block ends.
        let mut ends = blocks.clone();

        let keeps_records = editor.subprogram().is_some();
        let (mut insts, mut links) = (vec![None; callee.inst_count()], Vec::new());
        let (first, mut operands, mut returns) =
            (editor.inst_count() as u32, Vec::new(), Vec::new());
        for &(original, taken) in &plan.blocks {
            let mut copy = blocks[original.index()].unwrap_or(block);
            for &id in
                callee[original].insts.iter().filter(|&&id| is_copied(callee, id, keeps_records))
            {
                let mut inst = callee[id];
                operands.clear();
                match (inst.op, taken) {
                    (Op::Phi, _) => {
                        let entries =
                            callee.incoming(id).filter(|entry| blocks[entry.1.index()].is_some());
                        operands.extend(entries.flat_map(|(value, source)| [value, source.into()]));
                    }
                    (Op::CondBr | Op::Switch, Some(target)) => {
                        (inst.op, inst.attachments) = (Op::Br, AttachmentsId(0));
                        operands.push(target.into());
                    }
                    _ => operands.extend_from_slice(callee.operands(id)),
                }
                // The callee's pointers may now lead into the caller's frame.
                inst.flags -= Flags::TAIL;
                inst.origin.site += first_site;
                // One suffix, however deep the calls were.
                inst.name = callee.name_text(inst.name).map_or(NameId(0), |name| {
                    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
                    editor.unique_name(&format!("{}.i", stem.strip_suffix(".i").unwrap_or(name)))
                });
                inst.attachments = *tables.attachments[inst.attachments.index()]
                    .get_or_insert_with(|| {
                        editor
                            .intern_attachments(&portable(callee.attachment_list(inst.attachments)))
                    });
                let new = editor.create(inst, &operands);
                insts[id.index()] = Some(new);
                match inst.op {
                    Op::Alloca(..) => self.allocas.push(new),
                    Op::Ret => returns.push((new, copy)),
                    _ => editor[copy].insts.push(new),
                }
                if plan.inherits.binary_search(&id).is_ok() {
                    let [slot, rest] = [(); 2].map(|()| editor.add_block());
                    links.extend([(copy, slot, inst.origin), (slot, rest, inst.origin)]);
                    self.inherited.push((new, slot));
                    copy = rest;
                }
            }
            ends[original.index()] = Some(copy);
        }
        for inst in (first..editor.inst_count() as u32).map(InstId) {
            let blocks = if editor[inst].op.is_phi() { &ends } else { &blocks };
            for index in 0..editor.operands(inst).len() {
                editor.operands_mut(inst)[index] = match editor.operands(inst)[index].kind() {
                    // Only a debug record can mention what was not copied.
                    ValueKind::Inst(id) => insts[id.index()]
                        .map_or_else(|| editor.constant(Const::poison(callee[id].ty)), Value::from),
                    ValueKind::Param(index) => arguments[index as usize],
                    ValueKind::Const(id) => *tables.consts[id.index()]
                        .get_or_insert_with(|| editor.constant(callee[id].clone())),
                    ValueKind::Block(id) => {
                        blocks[id.index()].expect("a reached block branches to reached ones").into()
                    }
                };
            }
        }
        for (from, to, origin) in links {
            let branch = editor.append(from, Inst::new(Op::Br, Type::VOID), &[to.into()]);
            editor[branch].origin = origin;
        }
        join_returns(editor, call, &returns)
    }

    /// Makes the call pass a copy of each argument that is `byval`. The copying is left pending.
    pub fn copy_arguments(&mut self, editor: &mut Editor, target: &Target, plan: &Plan) {
        for (position, attributes) in plan.callee.signature.param_attributes.iter().enumerate() {
            let Some(ty) = by_value(*attributes) else { continue };
            let (original, stated) = (editor.arguments(plan.call)[position], attributes.align());
            let align = stated.max(target.layout.align(ty).unwrap_or(1));
            let copy = editor.create(
                Inst::new(Op::Alloca(ty, Align::new(align)), editor.type_of(original)),
                &[],
            );
            self.allocas.push(copy);
            let (source, size) =
                (Source::Memory((original, stated)), target.layout.alloc_size(ty).unwrap_or(0));
            write_block(&mut editor.before(plan.call), target, (copy.into(), align), source, size);
            editor.operands_mut(plan.call)[1 + position] = copy.into();
        }
    }

    pub fn finish(self, editor: &mut Editor) {
        editor[BlockId(0)].insts.splice(..0, self.allocas);
        editor.flush();
    }
}

/// Adds the call and the callee's own sites. Returns the number of the first.
fn add_sites(editor: &mut Editor, callee: &Function, mut call: Origin) -> u32 {
    // An inherited call has sites of its own, which must not pile up either.
    let outer = |at: &Origin| Some(editor.sites[(at.site as usize).checked_sub(1)?].call);
    let chain = || std::iter::successors(Some(call), outer);
    if chain().nth(MAX_SITE_DEPTH).is_some() {
        call = chain().last().unwrap_or(call);
    }
    editor.sites_mut().push(Site { callee: callee.name, call });
    let first = editor.sites.len() as u32;
    let mut depths = vec![0];
    callee.sites.iter().for_each(|site| depths.push(depths[site.call.site as usize] + 1));
    let is_too_deep = depths.contains(&MAX_SITE_DEPTH);
    let moved = |site: &Site| match site.call.site {
        0 if is_too_deep => Site { call, ..*site },
        outer => Site { call: Origin { site: outer + first, ..site.call }, ..*site },
    };
    editor.sites_mut().extend(callee.sites.iter().map(moved));
    first
}

fn is_copied(callee: &Function, inst: InstId, keeps_records: bool) -> bool {
    match callee[inst].op {
        // An assignment's id may not be shared between functions.
        Op::Debug(kind, _) => keeps_records && kind != DebugKind::Assign,
        Op::Call(_) => {
            callee.callee(inst).is_none_or(|name| name != "llvm.experimental.noalias.scope.decl")
        }
        _ => true,
    }
}

/// The attachments that still hold in another function, and beside other copies of this one.
fn portable(attachments: &[Attachment]) -> Vec<Attachment> {
    let keep = |(kind, md): &Attachment| match md {
        _ if *kind == "llvm.loop" => {
            (!md.loop_properties().is_empty()).then(|| (*kind, Md::loop_id(md.loop_properties())))
        }
        _ if ["alias.scope", "noalias", "llvm.access.group", "DIAssignID"]
            .contains(&kind.as_str()) =>
        {
            None
        }
        _ => Some((*kind, md.clone())),
    };
    attachments.iter().filter_map(keep).collect()
}

/// Gives the call's users its result, and returns the block where they go on.
fn join_returns(editor: &mut Editor, call: InstId, returns: &[(InstId, BlockId)]) -> BlockId {
    let ty = editor[call].ty;
    let result = |editor: &Editor, ret| editor.operands(ret).first().copied();
    let (value, block) = if let [(ret, block)] = *returns {
        let value = result(editor, ret);
        editor.remove(ret);
        (value, block)
    } else {
        let join = editor.add_block();
        let entries: Vec<Value> = returns
            .iter()
            .flat_map(|&(ret, block)| result(editor, ret).into_iter().chain([block.into()]))
            .collect();
        for &(ret, block) in returns {
            editor[ret].op = Op::Br;
            editor.set_operands(ret, &[join.into()]);
            editor[block].insts.push(ret);
        }
        (
            (ty != Type::VOID)
                .then(|| editor.append(join, Inst::new(Op::Phi, ty), &entries).into()),
            join,
        )
    };
    match value {
        Some(value) => editor.replace(call, value),
        None => editor.remove(call),
    }
    block
}
