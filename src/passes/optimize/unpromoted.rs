//! Why the private variables that are left at the end were not promoted to registers.

use std::collections::BTreeMap;

use super::effects::Intrinsic;
use super::memory::is_simple_access;
use super::remarks::{in_caller, source_name};
use super::{PassState, may_change};
use crate::analysis::{Addresses, derives_pointer};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::{Context, Remark};

#[derive(Default)]
struct Finding<'a> {
    name: Option<&'a str>,
    /// The first use that keeps the variable in memory.
    obstacle: Option<(InstId, String)>,
    /// An `alloca` has no line of its own.
    first_access: Option<InstId>,
}

pub fn remark(function: &Function, context: &dyn Context) {
    if !context.wants(Remark::Promote) || !may_change(function) {
        return;
    }
    let pass = PassState::new(function, context);
    let (editor, mut addresses) = (&pass.editor, Addresses::default());
    let mut findings = BTreeMap::<u32, Finding>::new();
    for &inst in editor.blocks.iter().flat_map(|block| &block.insts) {
        for (index, &operand) in editor.operands(inst).iter().enumerate() {
            if !editor.type_of(operand).is_pointer() {
                continue;
            }
            let address = addresses.get(editor, pass.layout, operand);
            let Some(alloca) = address.alloca(editor) else { continue };
            let finding = findings.entry(alloca.0).or_default();
            if let Op::Debug(kind, _) = editor[inst].op {
                let variable = editor.attachment(inst, DebugOperand::Variable.keyword());
                let declared = variable.filter(|_| kind == DebugKind::Declare);
                finding.name = finding.name.or(declared.and_then(Md::variable_name));
                continue;
            }
            if matches!(editor[inst].op, Op::Load(_) | Op::Store(_)) {
                finding.first_access.get_or_insert(inst);
            }
            if finding.obstacle.is_none() {
                let is_fixed = address.object_offset().is_some();
                finding.obstacle = obstacle(&pass, inst, index, is_fixed).map(|why| (inst, why));
            }
        }
    }
    for (alloca, finding) in findings {
        let alloca = InstId(alloca);
        let Op::Alloca(ty, _) = editor[alloca].op else { continue };
        let is_static = editor[BlockId(0)].insts.binary_search(&alloca).is_ok()
            && editor.operands(alloca).iter().all(|&count| editor.as_int(count) == Some(1));
        let fallback = match is_static {
            true => "it is too large, or its accesses overlap or lie outside it",
            false => "it is allocated at run time",
        };
        let (inst, why) = (finding.obstacle)
            .unwrap_or_else(|| (finding.first_access.unwrap_or(alloca), fallback.into()));
        let what = match finding.name.or(editor.name_text(editor[alloca].name)) {
            Some(name) => format!("`{name}`"),
            None => format!("a variable of type `{ty}`"),
        };
        let size = pass.layout.alloc_size(ty).filter(|_| is_static);
        let size = size.map(|bytes| format!("{bytes} bytes of ")).unwrap_or_default();
        let message = format!("{what} stays in {size}private memory: {why}");
        let mut remark = Diagnostic::remark("not-promoted", Place::of(editor, inst), message);
        remark.notes.extend(in_caller(editor, inst));
        context.remark(remark);
    }
}

/// What is wrong with having a variable's address as operand number `index` of `inst`.
fn obstacle(pass: &PassState, inst: InstId, index: usize, is_fixed: bool) -> Option<String> {
    const INDEXED: &str = "it is indexed by a value that is not a constant";
    let editor = &pass.editor;
    let why = match editor[inst].op {
        _ if derives_pointer(editor, inst) => return None,
        Op::Store(_) if index == 0 => "its address is stored in memory",
        Op::Load(_) | Op::Store(_) if !is_simple_access(&editor[inst]) => {
            "it is accessed as volatile or atomic"
        }
        Op::Load(_) | Op::Store(_) => (!is_fixed).then_some(INDEXED)?,
        Op::Phi | Op::Select => "a pointer into it is chosen at run time",
        Op::Call(_) => match (pass.calls.intrinsic(editor, inst), editor.callee(inst)) {
            (Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => return None,
            (Some(Intrinsic::Copy | Intrinsic::Fill), _) if !is_fixed => INDEXED,
            (Some(Intrinsic::Copy | Intrinsic::Fill), _) => {
                let is_sized = editor.arguments(inst).get(2)?.is_const();
                (!is_sized)
                    .then_some("it is copied or filled with a length that is not constant")?
            }
            (_, Some(callee)) => {
                return Some(format!("its address is passed to `{}`", source_name(callee)));
            }
            (_, None) => "its address is passed to a call",
        },
        _ => "its address is used as a value",
    };
    Some(why.into())
}
