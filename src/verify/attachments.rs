//! The metadata on instructions that passes may rely on or must keep in its place.

use super::operations::holds_floats;
use super::{Check, METADATA, fault, require, tbaa};
use crate::ir::*;

/// What each of a function's attachment lists asks of an instruction.
pub(super) struct Attachments<'a> {
    function: &'a Function,
    needs: Vec<Need>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Nothing,
    MemoryAccess,
    CloserLook,
}

impl<'a> Attachments<'a> {
    pub fn new(function: &'a Function) -> Attachments<'a> {
        let need = |(kind, node): &Attachment| match kind.as_str() {
            "tbaa" if tbaa::is_valid(node) => Need::MemoryAccess,
            "tbaa" | "prof" | "invariant.group" => Need::CloserLook,
            "range" | "nonnull" | "align" | "fpmath" => Need::CloserLook,
            "dereferenceable" | "dereferenceable_or_null" => Need::CloserLook,
            _ => Need::Nothing,
        };
        let ids = (0..function.attachment_list_count() as u32).map(AttachmentsId);
        let needs = ids.map(|id| function.attachment_list(id).iter().map(need).max());
        Attachments { function, needs: needs.map(|need| need.unwrap_or(Need::Nothing)).collect() }
    }

    #[inline(always)]
    pub fn check(&self, inst: &Inst, operands: &[Value]) -> Check {
        match (self.needs[inst.attachments.index()], inst.op) {
            (Need::Nothing, _) | (Need::MemoryAccess, Op::Load(_) | Op::Store(_)) => Ok(()),
            _ => {
                let list = self.function.attachment_list(inst.attachments);
                list.iter().try_for_each(|(kind, node)| attachment(inst, operands, *kind, node))
            }
        }
    }
}

fn attachment(inst: &Inst, operands: &[Value], kind: Symbol, node: &Md) -> Check {
    let Inst { op, ty, .. } = *inst;
    let is_load = matches!(op, Op::Load(_));
    let fits = match kind.as_str() {
        "tbaa" => {
            matches!(op, Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..))
                || matches!(op, Op::Call(_) | Op::Debug(..) | Op::VaArg)
        }
        "range" => (is_load || matches!(op, Op::Call(_) | Op::Invoke(_))) && ty.scalar().is_int(),
        "nonnull" | "align" => is_load && ty.is_pointer(),
        "dereferenceable" | "dereferenceable_or_null" => {
            (is_load || op == Op::Cast(CastOp::IntToPtr)) && ty.is_pointer()
        }
        "fpmath" => holds_floats(ty),
        "invariant.group" => is_load || matches!(op, Op::Store(_)),
        "prof" => return profile(op, operands, node),
        _ => return Ok(()),
    };
    require!(fits, METADATA, "`!{kind}` does not apply to `{}` of `{ty}`", op.keyword());

    // A slot is opaque to passes too, so they cannot be misled by it.
    let Md::Node(content) = node else { return Ok(()) };
    let (fits, shape) = match (kind.as_str(), content.operands()) {
        ("range", bounds) => (
            are_ranges(bounds, ty.scalar()),
            "pairs of different integers of the result's type, in order and apart",
        ),
        ("invariant.group", _) => return Ok(()),
        ("nonnull", operands) => (operands.is_empty(), "nothing"),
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
        ("tbaa", _) => {
            (tbaa::is_valid(node), "a type, the scalar type at an offset in it, and that offset")
        }
        (_, operands) => (matches!(operands, [md] if is_number(md, Type::I64)), "one `i64`"),
    };
    require!(fits, METADATA, "`!{kind}` must hold {shape}");
    Ok(())
}

fn is_number(md: &Md, ty: Type) -> bool {
    matches!(md, Md::Const(it) if it.ty == ty && matches!(it.kind, ConstKind::Int(_) | ConstKind::Wide(_)))
}

/// Each range may wrap. Read as signed, their starts rise, and no two touch.
fn are_ranges(bounds: &[Md], ty: Type) -> bool {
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
    let (rising, end) = (&numbers[..numbers.len() - 1], numbers[numbers.len() - 1]);
    rising.is_sorted_by(|a, b| a < b) && (end > rising[rising.len() - 1] || end < rising[0])
}

fn profile(op: Op, operands: &[Value], node: &Md) -> Check {
    let Md::Node(node) = node else { return Ok(()) };
    let (name, weights) = match node.operands() {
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
