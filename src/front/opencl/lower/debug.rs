//! What `-g` needs to know of a function: its scopes and its variables.
//!
//! The function itself gets only slots, and a record for each variable. What they stand for holds no
//! line, so it lasts while the code around it moves. Each revision makes the nodes from it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::front::opencl::check::FunctionHeader;
use crate::front::opencl::entities::TypeSource;
use crate::front::opencl::interned::Interned;
use crate::front::opencl::text::{Name, Tokens};
use crate::front::opencl::tree::{self, LocalId, StatementKind, TokenIndex, Tree};
use crate::front::opencl::types::Ty;
use crate::front::opencl::types::{Layouts, Record, RecordId};
use crate::ir::*;

/// 0 for the function itself, and otherwise one more than an index into [`DebugFacts::blocks`].
pub type ScopeIndex = usize;

#[derive(Default)]
pub struct DebugFacts {
    /// The blocks that declare variables, each after the one around it.
    pub blocks: Vec<DebugBlock>,
    /// Slot 0 is the function's own. These have the slots after it.
    pub variables: Vec<DebugVariable>,
    /// The scope of each instruction, by ordinal.
    pub scopes: Vec<ScopeIndex>,
    /// The structs and unions that the body defines.
    pub records: FxHashMap<RecordId, Interned<Record>>,
    /// The definitions of its types, each with its offset from the body's `{`.
    pub type_sources: Vec<(TypeSource, u32)>,
    pub closure: Option<DebugClosure>,
}

/// What the outline would know of a closure's function, if that stood in it.
pub struct DebugClosure {
    pub header: FunctionHeader,
    /// Of its own `{`, from that of the body.
    pub offset: u32,
    /// The variable of its second parameter.
    pub first_local: LocalId,
}

pub struct DebugBlock {
    pub parent: ScopeIndex,
    /// From the body's `{`.
    pub offset: u32,
}

pub struct DebugVariable {
    pub local: LocalId,
    pub name: Name,
    pub ty: Ty,
    pub scope: ScopeIndex,
    /// From the body's `{`.
    pub offset: u32,
}

/// Gathers the facts while a body is lowered.
pub struct DebugRecorder {
    facts: DebugFacts,
    /// The scope of each token.
    token_scopes: Vec<ScopeIndex>,
}

impl DebugRecorder {
    fn new(tree: &Tree, tokens: Tokens) -> DebugRecorder {
        let sources = tree.type_sources.iter();
        let type_sources =
            sources.map(|it| (it.meaning.clone(), it.loc.relative_to(tokens.site(0)))).collect();
        let facts = DebugFacts { type_sources, ..DebugFacts::default() };
        DebugRecorder { facts, token_scopes: vec![0; tokens.list.len()] }
    }

    /// Notes that the next ordinal is that of an instruction which is blamed on this token.
    pub fn add_instruction(&mut self, token: TokenIndex) {
        self.facts.scopes.push(self.token_scopes[token as usize]);
    }

    pub fn finish(self, records: &FxHashMap<RecordId, Interned<Record>>) -> DebugFacts {
        DebugFacts { records: records.clone(), ..self.facts }
    }
}

/// The `!dbg` of a function or a variable.
pub fn debug_attachment(owner: Symbol) -> Attachment {
    (Symbol::new("dbg"), Md::Slot(Arc::new(Slot { owner, index: 0, facts: SlotFacts::None })))
}

/// Gives a kernel's callable copy slots of its own, as no two functions may share a subprogram.
pub fn with_own_slots(copy: Function) -> Function {
    let owner = copy.name;
    let mut editor = Editor::new(copy);
    editor.attachments_mut().push(debug_attachment(owner));
    let kind = DebugOperand::Variable;
    for inst in editor.inst_ids() {
        if let Some(Md::Slot(slot)) = editor.attachment(inst, kind.keyword()) {
            let own = Slot { owner, ..(**slot).clone() };
            editor.attach(inst, kind.kind(), Md::Slot(Arc::new(own)));
        }
    }
    editor.finish()
}

impl Lowerer<'_> {
    /// Starts to gather the facts, if they are wanted.
    pub(super) fn start_debug_info(&mut self, closure: Option<&tree::Closure>) {
        if !self.rules.has_debug_info {
            return;
        }
        let attachment = debug_attachment(self.editor.name);
        self.editor.attachments_mut().push(attachment);
        let mut recorder = DebugRecorder::new(self.tree, self.tokens);
        recorder.facts.closure = closure.map(|closure| DebugClosure {
            header: closure.header.clone(),
            offset: self.offset_of(closure.brace),
            first_local: closure.first_local,
        });
        self.debug = Some(recorder);
    }

    /// Makes a scope of a block that starts at the current token, if it needs one.
    pub(super) fn open_scope(&mut self, block: &tree::Block) {
        let Some(recorder) = &mut self.debug else { return };
        let declares = |it: &tree::Statement| matches!(it.kind, StatementKind::Declaration(..));
        // That of a closure is entered at its end.
        let is_body = self.token == 0 || self.token == block.end;
        if is_body || !block.statements.iter().any(declares) {
            return;
        }
        let offset = self.tokens.site(self.token).relative_to(self.tokens.site(0));
        let (first, last) = (self.token.min(block.end) as usize, block.end as usize);
        recorder.facts.blocks.push(DebugBlock { parent: recorder.token_scopes[first], offset });
        recorder.token_scopes[first..=last].fill(recorder.facts.blocks.len());
    }

    /// Says where a variable of the source lies. Some path must lead here.
    pub(super) fn describe_variable(&mut self, id: LocalId, address: Value) {
        let Some(recorder) = &mut self.debug else { return };
        let tree::Local { name, ty, token, .. } = self.tree[id];
        let offset = self.tokens.site(token).relative_to(self.tokens.site(0));
        let scope = recorder.token_scopes[token as usize];
        recorder.facts.variables.push(DebugVariable { local: id, name, ty, scope, offset });
        let bits = self.environment.size(ty).filter(|&bytes| bytes > 0).map(|bytes| 8 * bytes);
        let slot = Slot {
            owner: self.editor.name,
            index: recorder.facts.variables.len() as u32,
            facts: SlotFacts::Variable { name: escape(name.bytes()).into(), bits },
        };
        let op = Op::Debug(DebugKind::Declare, Attributes::NONE);
        let record = self.emit(op, Type::VOID, Flags::empty(), &[address]);
        self.editor[record].origin.ordinal = token;
        self.editor[record].attachments = self.editor.intern_attachments(&[
            (DebugOperand::Variable.kind(), Md::Slot(Arc::new(slot))),
            (DebugOperand::Expression.kind(), Md::expression([])),
        ]);
    }
}
