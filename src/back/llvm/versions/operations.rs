//! The flags, operations, conventions and properties that came after LLVM 14.

use super::{Lack, Lacks};
use crate::back::llvm::syntax::{Additions, Syntax};
use crate::ir::*;

const ATOMIC_OPERATIONS: &Additions = &[
    (15, "fmax fmin"),
    (16, "uinc_wrap udec_wrap"),
    (20, "usub_cond usub_sat"),
    (21, "fmaximum fminimum"),
];

const CONVENTIONS: &Additions = &[
    (16, "aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x2"),
    (17, "amdgpu_cs_chain amdgpu_cs_chain_preserve"),
    (18, "graalcc m68k_rtdcc"),
    (19, "aarch64_sme_preservemost_from_x1 preserve_nonecc riscv_vector_cc"),
    (21, "riscv_vls_cc"),
    (
        22,
        "amdgpu_gfx_whole_wave cheriot_compartmentcallcc cheriot_compartmentcalleecc \
         cheriot_librarycallcc",
    ),
];

/// Each only guides a sanitizer or the code generator.
const PROPERTIES: &Additions = &[
    (15, "no_sanitize_address no_sanitize_hwaddress sanitize_address_dyninit sanitize_memtag"),
    (18, "code_model"),
];

pub fn restate(editor: &mut Editor, syntax: Syntax, lacks: &mut Lacks) {
    for inst in editor.inst_ids() {
        let Inst { op, ty, flags, .. } = editor[inst];
        if !flags.is_empty() {
            editor[inst].flags = known_flags(op, flags, ty, syntax);
        }
        if matches!(op, Op::Cast(_)) {
            editor[inst].op = known_operation(op, syntax);
        }
        if let Some(lack) = lacking_atomic(editor, inst, syntax) {
            lacks.push((inst, lack));
        }
    }
}

/// `ptrtoaddr` is a `ptrtoint` with the promise that the number does not become a pointer again.
pub fn known_operation(op: Op, syntax: Syntax) -> Op {
    match op {
        Op::Cast(CastOp::PtrToAddr) if syntax.is_before(22) => Op::Cast(CastOp::PtrToInt),
        _ => op,
    }
}

/// Each flag that is left out is a promise, without which the result is defined more often.
pub fn known_flags(op: Op, flags: Flags, result: Type, syntax: Syntax) -> Flags {
    let (first, added) = match op {
        Op::Binary(BinaryOp::Or) => (18, Flags::DISJOINT),
        Op::Cast(CastOp::ZExt) => (18, Flags::NNEG),
        Op::Cast(CastOp::UiToFp) => (19, Flags::NNEG),
        Op::Cast(CastOp::Trunc) => (19, Flags::NUW | Flags::NSW),
        Op::Gep(_) => (19, Flags::NUW | Flags::NUSW),
        Op::ICmp(_) => (20, Flags::SAMESIGN),
        Op::Cast(CastOp::FpTrunc | CastOp::FpExt) => (20, Flags::FAST),
        _ if result.struct_body().is_some() => (20, Flags::FAST),
        _ => return flags,
    };
    if syntax.is_before(first) { flags - added } else { flags }
}

/// `inrange` is a promise too, and LLVM 19 changed its form.
pub fn is_known_in_range(in_range: InRange, syntax: Syntax) -> bool {
    match in_range {
        InRange::Operand(_) => !syntax.is_at_least(19),
        InRange::Bytes(..) => !syntax.is_before(19),
    }
}

fn lacking_atomic(function: &Function, inst: InstId, syntax: Syntax) -> Option<Lack> {
    let lacking =
        |first: u32, what: &str| syntax.is_before(first).then(|| Lack::new(what, Some(first)));
    match function[inst].op {
        Op::AtomicRmw(op, _) => match syntax.lacks(op.keyword(), ATOMIC_OPERATIONS) {
            _ if function[inst].ty.is_vector() && syntax.is_before(19) => {
                lacking(19, "`atomicrmw` of a vector")
            }
            Some(first) => lacking(first, &format!("`atomicrmw {}`", op.keyword())),
            None if function[inst].ty.is_pointer() => lacking(15, "`atomicrmw` of a pointer"),
            None => None,
        },
        Op::Load(Access { ordering: Some(_), .. }) if function[inst].ty.is_vector() => {
            lacking(22, "atomic load of a vector")
        }
        Op::Store(Access { ordering: Some(_), .. }) => {
            let stored = function.type_of(function.as_store(inst)?.value);
            lacking(22, "atomic store of a vector").filter(|_| stored.is_vector())
        }
        _ => None,
    }
}

pub fn lacking_convention(convention: Symbol, syntax: Syntax) -> Option<Lack> {
    syntax.version?;
    let keyword = convention.as_str().split('(').next()?;
    let first = syntax.lacks(keyword, CONVENTIONS)?;
    Some(Lack::new(format!("calling convention `{keyword}`"), Some(first)))
}

pub fn is_known_property(property: &Property, syntax: Syntax) -> bool {
    let Property::Text(text) = property else { return true };
    let keyword = text.as_str().split(' ').next().unwrap_or_default();
    syntax.lacks(keyword, PROPERTIES).is_none()
}

/// A target type in `ty`, outside named structs. Handles have become pointers by now.
pub fn lacking_type(ty: Type, syntax: Syntax) -> Option<Lack> {
    const FIRST_WITH_TARGET_TYPES: u32 = 16;
    if !syntax.is_before(FIRST_WITH_TARGET_TYPES) {
        return None;
    }
    let among = |types: &[Type]| types.iter().find_map(|&ty| lacking_type(ty, syntax));
    match ty.kind() {
        TypeKind::Target { .. } => {
            Some(Lack::new(format!("type `{ty}`"), Some(FIRST_WITH_TARGET_TYPES)))
        }
        TypeKind::Pointer { pointee, .. } => lacking_type(pointee?, syntax),
        TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => among(&[element]),
        TypeKind::Struct { fields, .. } => among(fields),
        TypeKind::Function { result, params, .. } => among(&[result]).or_else(|| among(params)),
        _ => None,
    }
}
