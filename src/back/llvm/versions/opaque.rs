//! From typed pointers to opaque ones. The printer leaves each pointee out, and for SPIR it writes
//! a handle as the target type that clang 17 and later use.

use super::{Lack, Lacks};
use crate::back::pointees::bypass;
use crate::builtins::Handle;
use crate::ir::*;

/// The type without pointees. A named struct stays, and is defined without them.
pub fn erase(ty: Type, target: &Target) -> Type {
    let erase_all = |types: &[Type]| types.iter().map(|&ty| erase(ty, target)).collect::<Vec<_>>();
    match ty.kind() {
        TypeKind::Pointer { space, .. } => {
            handle(ty, target).map_or(Type::opaque_pointer(space), target_type)
        }
        TypeKind::Vector { element, .. } => match element.address_space() {
            Some(space) => ty.with_scalar(Type::opaque_pointer(space)),
            None => ty,
        },
        TypeKind::Array { element, length } => Type::array(erase(element, target), length),
        TypeKind::Struct { fields, packed } => {
            Type::new(TypeKind::Struct { fields: &erase_all(fields), packed })
        }
        TypeKind::Function { result, params, variadic } => {
            let result = erase(result, target);
            Type::new(TypeKind::Function { result, params: &erase_all(params), variadic })
        }
        _ => ty,
    }
}

/// The handle that a typed pointer stands for, if it becomes a target type.
pub fn handle(ty: Type, target: &Target) -> Option<Handle> {
    let is_opaque_struct = !ty.pointee()?.is_sized();
    if is_opaque_struct && target.is_spir() { Handle::of(ty) } else { None }
}

fn target_type(handle: Handle) -> Type {
    let named = |name: &str, types: &[Type], ints: &[u32]| {
        Type::new(TypeKind::Target { name: Symbol::new(name), types, ints })
    };
    match handle {
        Handle::Image(image) => named("spirv.Image", &[Type::VOID], &image.operands()),
        Handle::SampledImage(image) => {
            named("spirv.SampledImage", &[Type::VOID], &image.operands())
        }
        Handle::Pipe(access) => named("spirv.Pipe", &[], &[access as u32]),
        Handle::Sampler => named("spirv.Sampler", &[], &[]),
        Handle::Event => named("spirv.Event", &[], &[]),
        Handle::DeviceEvent => named("spirv.DeviceEvent", &[], &[]),
        Handle::ReserveId => named("spirv.ReserveId", &[], &[]),
        Handle::Queue => named("spirv.Queue", &[], &[]),
    }
}

/// What a constant is written as, if that takes more than to leave out pointees.
pub fn restate_constant(constant: &Const, target: &Target) -> Result<Option<Const>, Lack> {
    let own = handle(constant.ty, target);
    let null = |handle: Handle| match target_type(handle) {
        ty if ty.restrictions().contains(Restrictions::NO_ZERO) => Const::undef(ty),
        ty => Const::zero(ty),
    };
    let (op, operand) = match &constant.kind {
        ConstKind::Zero => return Ok(own.map(null)),
        ConstKind::Expr(expr) => (expr.op, &expr.operands[0]),
        _ => return Ok(None),
    };
    match (op, own) {
        (Op::Cast(_), Some(handle)) if is_null_handle(handle, operand) => Ok(Some(null(handle))),
        _ if own.is_some() || handle(operand.ty, target).is_some() => Err(handle_lack(op)),
        (Op::Cast(CastOp::BitCast), _) if constant.ty.is_pointer() && operand.ty.is_pointer() => {
            Ok(Some(operand.clone()))
        }
        _ => Ok(None),
    }
}

/// Whether a cast of this to a handle is `CLK_NULL_EVENT` or `CLK_NULL_RESERVE_ID`, which have all
/// bits set.
fn is_null_handle(handle: Handle, operand: &Const) -> bool {
    match &operand.kind {
        ConstKind::Expr(expr) if matches!(expr.op, Op::Cast(_)) => {
            is_null_handle(handle, &expr.operands[0])
        }
        _ => {
            matches!(handle, Handle::DeviceEvent | Handle::ReserveId)
                && operand.as_signed() == Some(-1)
        }
    }
}

fn handle_lack(op: Op) -> Lack {
    Lack::new(format!("`{}` of an image, a sampler or another handle", op.keyword()), None)
}

/// Removes the casts that only change a pointee, and reports what a target type does not allow.
pub fn remove_casts(editor: &mut Editor, target: &Target, lacks: &mut Lacks) {
    let mut idle = Vec::new();
    for inst in editor.inst_ids() {
        let Inst { op: op @ (Op::Cast(_) | Op::ICmp(_)), ty, .. } = editor[inst] else { continue };
        let operand = editor.operands(inst)[0];
        let from = editor.type_of(operand);
        let made = handle(ty, target);
        if made.zip(editor.as_const(operand)).is_some_and(|(made, bits)| is_null_handle(made, bits))
        {
            idle.push((inst, editor.constant(Const::zero(ty))));
        } else if made.or_else(|| handle(from, target)).is_some() {
            lacks.push((inst, handle_lack(op)));
        } else if op == Op::Cast(CastOp::BitCast) && from.is_pointer() && ty.is_pointer() {
            idle.push((inst, operand));
        }
    }
    for (inst, operand) in idle {
        bypass(editor, inst, operand);
    }
    editor.flush();
}

/// An intrinsic's name without pointees: `llvm.memset.p1.i64` for `llvm.memset.p1i8.i64`.
pub fn intrinsic_name(name: Symbol) -> Symbol {
    // A struct's name has dots of its own. LLVM corrects such a suffix when it reads it.
    if !name.is_llvm_reserved() || name.as_str().contains("s_") {
        return name;
    }
    let parts: Vec<&str> = name.as_str().split('.').map(without_pointee).collect();
    Symbol::new(&parts.join("."))
}

/// `p1` for `p1i8`, and `v4p1` for `v4p1f32`. Other parts of a name stay whole.
fn without_pointee(part: &str) -> &str {
    let skip_digits = |text| str::trim_start_matches(text, |it: char| it.is_ascii_digit());
    let lane = part.strip_prefix('v').map_or(part, skip_digits);
    match lane.strip_prefix('p') {
        Some(space) if space.starts_with(|it: char| it.is_ascii_digit()) => {
            &part[..part.len() - skip_digits(space).len()]
        }
        _ => part,
    }
}
