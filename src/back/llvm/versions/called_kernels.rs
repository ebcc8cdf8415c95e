//! Calls of kernels, which OpenCL C allows and LLVM 21 forbids. Each goes to a copy of the kernel
//! that is an ordinary function. The copy is printed at link time, when all calls are known.

use super::{Lack, Lacks};
use crate::back::llvm::syntax::Syntax;
use crate::ir::*;

const FIRST_WITHOUT_KERNEL_CALLS: u32 = 21;

/// With one dot, it would be clang's name for a `local` variable of the kernel.
pub fn copy_name(kernel: Symbol) -> Symbol {
    Symbol::new(&format!("{}..callable", kernel.as_str()))
}

/// Has each call of a kernel go to its copy, and returns those kernels.
pub fn redirect(
    editor: &mut Editor,
    target: &Target,
    syntax: Syntax,
    lacks: &mut Lacks,
) -> Vec<Symbol> {
    let mut kernels = Vec::new();
    if !syntax.is_at_least(FIRST_WITHOUT_KERNEL_CALLS) {
        return kernels;
    }
    for inst in editor.inst_ids() {
        let Op::Call(signature) = editor[inst].op else { continue };
        if !signature.is_kernel() {
            continue;
        }
        let Some(kernel) = editor.callee(inst) else {
            lacks.push((inst, Lack::new("call of a kernel through a pointer", None)));
            continue;
        };
        let address = editor.type_of(editor.operands(inst)[0]);
        editor.operands_mut(inst)[0] = editor.constant(Const::global(address, copy_name(kernel)));
        editor[inst].op = Op::Call(as_ordinary(signature, target));
        kernels.push(kernel);
    }
    kernels
}

fn as_ordinary(signature: Signature, target: &Target) -> Signature {
    SignatureData { convention: target.function_convention(), ..signature.data() }.intern()
}

/// It has no debug info, as that of the kernel may describe only one function.
pub fn copy(kernel: &Function, target: &Target) -> Function {
    let mut editor = Editor::on_copy_of(kernel);
    editor.set_signature(as_ordinary(kernel.signature, target));
    editor.attachments_mut().clear();
    for inst in editor.inst_ids() {
        editor[inst].origin = Origin::NONE;
        editor.detach(inst, "DIAssignID");
        if editor[inst].op.is_debug() {
            editor.remove(inst);
        }
    }
    let mut copy = editor.finish();
    copy.name = copy_name(kernel.name);
    copy.placement.linkage = Linkage::Internal;
    copy.placement.qualifiers.clear();
    copy.placement.properties.retain(|property| !matches!(property, Property::Comdat(_)));
    copy
}
