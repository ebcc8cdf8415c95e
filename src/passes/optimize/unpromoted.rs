//! Remarks on why the private variables that are left at the end were not promoted to registers.
//!
//! This changes nothing. For each `alloca` it names the first use that SROA cannot understand, and the
//! loops that index it.

use std::collections::BTreeMap;
use std::fmt;

use super::memory::{BlockWrite, LifetimeMarker, is_simple_access};
use super::remarks::{in_caller, loop_test};
use super::{PassState, may_change};
use crate::analysis::{Address, Addresses, FlowGraph, derives_pointer};
use crate::builtins::source_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::{Context, Remark};

pub const NOT_PROMOTED: &str = "not-promoted";

pub fn remark(function: &Function, context: &dyn Context) {
    if !context.wants(Remark::Promote) || !may_change(function) {
        return;
    }
    let pass = PassState::new(function, context);
    let graph = pass.graph();
    for (alloca, finding) in examine_allocas(&pass, &graph) {
        context.remark(finding.into_remark(&pass, alloca));
    }
}

/// What keeps a variable in memory.
#[derive(Clone, Copy)]
enum Obstacle {
    VariableIndex,
    VariableLength,
    Volatile,
    AddressStored,
    AddressChosen,
    AddressPassed {
        callee: Option<Symbol>,
    },
    AddressUsed,
    /// No one use is to blame.
    Shape,
    Dynamic,
}

/// What the uses of one `alloca` tell.
#[derive(Default)]
struct Finding<'a> {
    /// From its debug info.
    name: Option<&'a str>,
    /// The first use that keeps the variable in memory.
    obstacle: Option<(InstId, Obstacle)>,
    /// An `alloca` has no line of its own.
    first_access: Option<InstId>,
    /// The tests of the loops that hold a variable index into it. The first index's innermost leads.
    loops: Vec<InstId>,
}

fn examine_allocas<'a>(pass: &'a PassState, graph: &FlowGraph) -> BTreeMap<InstId, Finding<'a>> {
    let editor = &pass.editor;
    let mut addresses = Addresses::default();
    let mut findings = BTreeMap::<InstId, Finding>::new();
    let insts_of = |&block: &BlockId| editor[block].insts.iter().map(move |&inst| (block, inst));
    for (block, inst) in graph.cfg.order.iter().flat_map(insts_of) {
        for (position, &operand) in editor.operands(inst).iter().enumerate() {
            if !editor.type_of(operand).is_pointer() {
                continue;
            }
            let address = addresses.get(editor, pass.layout, operand);
            let Some(alloca) = address.alloca(editor) else { continue };
            let finding = findings.entry(alloca).or_default();
            finding.add_use(editor, inst, position, &address);
            if editor.as_gep(inst).is_some_and(|gep| !gep.has_constant_indices()) {
                let around = graph.loops().all_around(block);
                finding.loops.extend(around.map(|id| loop_test(editor, graph, id)));
            }
        }
    }
    findings
}

impl<'a> Finding<'a> {
    fn add_use(&mut self, function: &'a Function, user: InstId, position: usize, at: &Address) {
        match function[user].op {
            Op::Debug(DebugKind::Declare, _) => {
                let variable = function.attachment(user, DebugOperand::Variable.keyword());
                self.name = self.name.or(variable.and_then(Md::variable_name));
                return;
            }
            Op::Debug(..) => return,
            Op::Load(_) | Op::Store(_) => self.first_access = self.first_access.or(Some(user)),
            _ => {}
        }
        if self.obstacle.is_none() {
            self.obstacle = Obstacle::of(function, user, position, at).map(|why| (user, why));
        }
    }

    fn into_remark(self, pass: &PassState, alloca: InstId) -> Diagnostic {
        let editor = &pass.editor;
        let Op::Alloca(ty, _) = editor[alloca].op else { unreachable!("findings are of allocas") };
        let is_static = editor[BlockId::ENTRY].insts.binary_search(&alloca).is_ok()
            && editor.operands(alloca).iter().all(|&count| editor.as_int(count) == Some(1));
        let fallback = if is_static { Obstacle::Shape } else { Obstacle::Dynamic };
        let (inst, why) = self.obstacle.unwrap_or((self.first_access.unwrap_or(alloca), fallback));

        let what = match self.name.or(editor.name_text(editor[alloca].name)) {
            Some(name) => format!("`{name}`"),
            None => format!("a variable of type `{ty}`"),
        };
        let amount = match pass.layout.alloc_size(ty) {
            Some(bytes) if is_static => format!("{bytes} bytes of "),
            _ => String::new(),
        };
        let message = format!("{what} stays in {amount}private memory: {why}");
        let mut remark = Diagnostic::remark(NOT_PROMOTED, Place::of(editor, inst), message);
        remark.notes.extend(in_caller(editor, inst));
        for test in self.loops {
            let in_loop = (Place::of(editor, test), "this loop indexes it".to_owned());
            if !remark.related.contains(&in_loop) {
                remark.related.push(in_loop);
            }
        }
        remark
    }
}

impl Obstacle {
    /// What is wrong with having an address in a variable at that position among the operands.
    fn of(function: &Function, user: InstId, position: usize, at: &Address) -> Option<Obstacle> {
        let op = function[user].op;
        let has_variable_index = at.object_offset().is_none();
        match op {
            _ if derives_pointer(function, user) => None,
            Op::Store(_) if op.pointer_position() != Some(position) => {
                Some(Obstacle::AddressStored)
            }
            Op::Load(_) | Op::Store(_) if !is_simple_access(&function[user]) => {
                Some(Obstacle::Volatile)
            }
            Op::Load(_) | Op::Store(_) => has_variable_index.then_some(Obstacle::VariableIndex),
            Op::Phi | Op::Select => Some(Obstacle::AddressChosen),
            Op::Call(_) if LifetimeMarker::of(function, user).is_some() => None,
            Op::Call(_) => match BlockWrite::simple(function, user) {
                Some(_) if has_variable_index => Some(Obstacle::VariableIndex),
                Some(write) if write.length.is_const() => None,
                Some(_) => Some(Obstacle::VariableLength),
                None => Some(Obstacle::AddressPassed { callee: function.callee(user) }),
            },
            _ => Some(Obstacle::AddressUsed),
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match *self {
            Obstacle::VariableIndex => "it is indexed by a value that is not a constant",
            Obstacle::VariableLength => "it is copied or filled with a length that is not constant",
            Obstacle::Volatile => "it is accessed as volatile or atomic",
            Obstacle::AddressStored => "its address is stored in memory",
            Obstacle::AddressChosen => "a pointer into it is chosen at run time",
            Obstacle::AddressPassed { callee: Some(callee) } => {
                return write!(f, "its address is passed to `{}`", source_name(callee));
            }
            Obstacle::AddressPassed { callee: None } => "its address is passed to a call",
            Obstacle::AddressUsed => "its address is used as a value",
            Obstacle::Shape => "it is too large, or its accesses overlap or lie outside it",
            Obstacle::Dynamic => "it is allocated at run time",
        })
    }
}
