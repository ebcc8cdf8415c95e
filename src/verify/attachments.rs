//! The metadata on instructions that passes may rely on or must keep in its place.

use super::operations::holds_floats;
use super::tuples::Tuples;
use super::{Check, METADATA, fault, require, scopes, tbaa};
use crate::ir::*;

/// What each of a function's attachment lists asks of an instruction.
pub(super) struct Attachments<'a> {
    function: &'a Function,
    needs: Vec<Requirement>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Requirement {
    Nothing,
    MemoryAccess,
    CloserLook,
}

impl<'a> Attachments<'a> {
    pub fn new(function: &'a Function) -> Attachments<'a> {
        let need = |(kind, node): &Attachment| match kind.as_str() {
            "tbaa" if tbaa::is_valid(Tuples(None), node) => Requirement::MemoryAccess,
            "alias.scope" | "noalias" if scopes::is_scope_list(Tuples(None), node) => {
                Requirement::Nothing
            }
            "invariant.group" => Requirement::CloserLook,
            _ if has_shape(*kind) => Requirement::CloserLook,
            _ => Requirement::Nothing,
        };
        let ids = (0..function.attachment_list_count() as u32).map(AttachmentsId);
        let needs = ids.map(|id| function.attachment_list(id).iter().map(need).max());
        Attachments {
            function,
            needs: needs.map(|need| need.unwrap_or(Requirement::Nothing)).collect(),
        }
    }

    #[inline(always)]
    pub fn check(&self, inst: &Inst, operands: &[Value]) -> Check {
        match (self.needs[inst.attachments.index()], inst.op) {
            (Requirement::Nothing, _) | (Requirement::MemoryAccess, Op::Load(_) | Op::Store(_)) => {
                Ok(())
            }
            _ => {
                for (kind, node) in self.function.attachment_list(inst.attachments) {
                    attachment(self.function, inst, operands, *kind, node)?;
                }
                Ok(())
            }
        }
    }
}

/// Whether [`shape`] asks anything of that kind.
pub(super) fn has_shape(kind: Symbol) -> bool {
    matches!(
        kind.as_str(),
        "tbaa"
            | "prof"
            | "range"
            | "nonnull"
            | "align"
            | "fpmath"
            | "dereferenceable"
            | "dereferenceable_or_null"
            | "alias.scope"
            | "noalias"
            | "llvm.access.group"
            | "annotation"
            | "mmra"
            | "noalias.addrspace"
            | "nofree"
            | "captures"
            | "memprof"
            | "callsite"
            | "callee_type"
            | "alloc_token"
    )
}

fn attachment(
    function: &Function,
    inst: &Inst,
    operands: &[Value],
    kind: Symbol,
    node: &Md,
) -> Check {
    let Inst { op, ty, .. } = *inst;
    let is_load = matches!(op, Op::Load(_));
    let is_access = is_load || matches!(op, Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..));
    let is_call = op.signature().is_some() || op.is_debug();
    let fits = match kind.as_str() {
        "tbaa" => is_access || matches!(op, Op::Call(_) | Op::Debug(..) | Op::VaArg),
        "mmra" => is_access || is_call || matches!(op, Op::Fence(_)),
        "noalias.addrspace" => is_access || matches!(op, Op::Call(_)),
        "nofree" => op == Op::Cast(CastOp::IntToPtr) && ty.is_pointer(),
        "captures" => matches!(op, Op::Store(_)) && function.type_of(operands[0]).is_pointer(),
        "memprof" | "callsite" | "callee_type" | "alloc_token" => is_call,
        "range" => (is_load || matches!(op, Op::Call(_) | Op::Invoke(_))) && ty.scalar().is_int(),
        "nonnull" | "align" => is_load && ty.is_pointer(),
        "dereferenceable" | "dereferenceable_or_null" => {
            (is_load || op == Op::Cast(CastOp::IntToPtr)) && ty.is_pointer()
        }
        "fpmath" => holds_floats(ty),
        "invariant.group" => is_load || matches!(op, Op::Store(_)),
        _ => true,
    };
    require!(fits, METADATA, "`!{kind}` does not apply to `{}` of `{ty}`", op.keyword());
    // The module's checks look into slots.
    if !has_shape(kind) || matches!(node, Md::Slot(_)) {
        return Ok(());
    }
    shape(Tuples(None), inst, operands, kind, node)
}

/// Checks what the node of an attachment holds.
pub(super) fn shape<'a>(
    tuples: Tuples<'a>,
    inst: &Inst,
    operands: &[Value],
    kind: Symbol,
    node: &'a Md,
) -> Check {
    let content = tuples.get(node).ok_or_else(|| fault!(METADATA, "`!{kind}` must be a tuple"))?;
    let each = |list: &'a [Md], test: &dyn Fn(&'a [Md]) -> bool| {
        list.iter().all(|md| tuples.get(md).is_some_and(test))
    };
    let is_stack = |ids: &[Md]| !ids.is_empty() && ids.iter().all(|id| id.as_int().is_some());
    let (fits, shape) = match (kind.as_str(), content) {
        ("mmra", tags) => {
            let is_tag = |tag: &[Md]| matches!(tag, [Md::String(_), Md::String(_)]);
            (is_tag(tags) || each(tags, &is_tag), "two strings, or tuples of two strings")
        }
        ("noalias.addrspace", bounds) => {
            (are_ranges(bounds, Type::I32), "pairs of different `i32`s, in order and apart")
        }
        ("captures", parts) => {
            let is_part = |md: &Md| {
                matches!(
                    md.as_str(),
                    Some("address" | "address_is_null" | "provenance" | "read_provenance")
                )
            };
            (
                !parts.is_empty() && parts.iter().all(is_part),
                "what is captured, such as \"address\"",
            )
        }
        ("callsite", ids) => (is_stack(ids), "integers"),
        ("memprof", blocks) => {
            let is_block = |block: &'a [Md]| block.len() > 1 && each(&block[..1], &is_stack);
            (!blocks.is_empty() && each(blocks, &is_block), "tuples of a call stack and its kind")
        }
        ("callee_type", types) => {
            let is_type = |ty: &[Md]| {
                let [offset, Md::String(name)] = ty else { return false };
                offset.as_int() == Some(0) && name.ends_with(".generalized")
            };
            (each(types, &is_type), "tuples of 0 and a name that ends in \".generalized\"")
        }
        ("alloc_token", parts) => (
            matches!(parts, [Md::String(_), flag] if flag.as_int().is_some()),
            "a name and an integer",
        ),
        ("prof", _) => return profile(inst.op, operands, content),
        ("alias.scope" | "noalias", _) => (
            scopes::is_scope_list(tuples, node),
            "scopes: each is itself or a string, then a domain, and perhaps a name",
        ),
        ("llvm.access.group", _) => {
            (scopes::are_access_groups(tuples, node), "access groups, which are `distinct !{}`")
        }
        ("annotation", notes) => {
            let is_text = |md: &Md| md.as_str().is_some();
            let is_note =
                |md: &'a Md| is_text(md) || tuples.get(md).is_some_and(|it| it.iter().all(is_text));
            (!notes.is_empty() && notes.iter().all(is_note), "strings, or tuples of them")
        }
        ("range", bounds) => (
            are_ranges(bounds, inst.ty.scalar()),
            "pairs of different integers of the result's type, in order and apart",
        ),
        ("nonnull" | "nofree", operands) => (operands.is_empty(), "nothing"),
        ("align", operands) => {
            let is_power = |md: &Md| {
                md.as_int().is_some_and(|n| (1..=1 << 32).contains(&n) && n.count_ones() == 1)
            };
            let fits = matches!(operands, [md] if is_number(md, Type::I64) && is_power(md));
            (fits, "one `i64`, a power of two up to 2^32")
        }
        ("fpmath", operands) => {
            let fits = match operands {
                [Md::Const(Const { ty: Type::FLOAT, kind: ConstKind::Float(bits) })] => {
                    (1..f32::INFINITY.to_bits().into()).contains(bits)
                }
                _ => false,
            };
            (fits, "one `float` above 0")
        }
        ("tbaa", _) => (
            tbaa::is_valid(tuples, node),
            "a type, the scalar type at an offset in it, and that offset",
        ),
        (_, operands) => (matches!(operands, [md] if is_number(md, Type::I64)), "one `i64`"),
    };
    require!(fits, METADATA, "`!{kind}` must hold {shape}");
    Ok(())
}

pub(super) fn is_number(md: &Md, ty: Type) -> bool {
    matches!(md, Md::Const(it) if it.ty == ty && matches!(it.kind, ConstKind::Int(_) | ConstKind::Wide(_)))
}

/// Each range may wrap. Read as signed, their starts rise, and no two touch.
pub(super) fn are_ranges(bounds: &[Md], ty: Type) -> bool {
    let is_pair = |pair: &[Md]| pair.len() == 2 && pair[0] != pair[1];
    if bounds.is_empty()
        || !bounds.chunks(2).all(is_pair)
        || !bounds.iter().all(|md| is_number(md, ty))
    {
        return false;
    }
    let Some(numbers) = bounds.iter().map(Md::as_int).collect::<Option<Vec<_>>>() else {
        return true;
    };
    // Only the last can wrap, and then it must end before the first.
    let rising = &numbers[..numbers.len() - 1];
    let end = numbers[numbers.len() - 1];
    rising.is_sorted_by(|a, b| a < b) && (end > rising[rising.len() - 1] || end < rising[0])
}

fn profile(op: Op, operands: &[Value], content: &[Md]) -> Check {
    let (name, weights) = match content {
        [Md::String(name), Md::String(origin), rest @ ..] if &**origin == "expected" => {
            (name, rest)
        }
        [Md::String(name), rest @ ..] if !rest.is_empty() => (name, rest),
        _ => return Err(fault!(METADATA, "`!prof` must hold a name and values")),
    };
    if &**name != "branch_weights" {
        let is_known = matches!(&**name, "VP" | "unknown");
        require!(is_known, METADATA, "an instruction has no `!prof` of the kind \"{name}\"");
        return Ok(());
    }
    let wanted = match op {
        Op::Call(_) => 1,
        Op::Invoke(_) if weights.len() == 1 => 1,
        Op::Select => 2,
        Op::Br | Op::CondBr | Op::Switch | Op::IndirectBr | Op::Invoke(_) | Op::CallBr(_) => {
            operands.iter().filter(|value| value.as_block().is_some()).count()
        }
        _ => return Err(fault!(METADATA, "`{}` cannot have branch weights", op.keyword())),
    };
    let fits = weights.len() == wanted && weights.iter().all(|md| md.as_int().is_some());
    require!(fits, METADATA, "`!prof` must hold {wanted} integer weights here");
    Ok(())
}
