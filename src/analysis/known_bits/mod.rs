//! Known bits: which bits of an integer are the same in every run.
//!
//! ```text
//! %a = and i32 %x, 12          0000 ... 0000 ??00
//! %b = or i32 %a, 1            0000 ... 0000 ??01
//! ```
//!
//! A question looks back through a few instructions, and the answers are remembered. A cycle of phis
//! ends at "unknown", so there is no fixed point to find.
//!
//! A fact holds in every lane that is not poison, and for every choice of `undef`. None rests on a
//! flag such as `nsw`, so it stays true when the flag is dropped. Nor does any assume that a shift
//! or a lane index is in range, or that a divisor is not zero: in OpenCL C and SPIR-V the result is
//! then any value at all, and a mask that the program applies to it must stay.

mod bits;
mod transfer;

pub use self::bits::Bits;
use crate::ir::*;

/// How far one question looks through instructions that have no answer yet.
const MAX_DEPTH: u32 = 6;
const MAX_PHI_EDGES: usize = 4;

/// The answers so far.
#[derive(Default)]
pub struct KnownBits {
    /// A width of 0 marks a missing entry.
    answers: InstMap<Bits>,
}

/// The width of an integer or of a vector's integer lanes, if it is at most 64.
#[inline]
pub fn lane_width(ty: Type) -> Option<u32> {
    fold::integer::width(ty.scalar())
}

impl KnownBits {
    /// The bits of a value whose lanes are `width` bits wide, which is at most 64.
    #[inline]
    pub fn get(&mut self, editor: &Editor, value: Value, width: u32) -> Bits {
        self.at_depth(editor, value, width, 0)
    }

    /// Call this when an instruction has been rewritten.
    #[inline]
    pub fn forget(&mut self, inst: InstId) {
        if self.answers[inst].width != 0 {
            self.answers[inst] = Bits::default();
        }
    }

    fn at_depth(&mut self, editor: &Editor, value: Value, width: u32, depth: u32) -> Bits {
        let unknown = Bits::unknown(width);
        // Through a phi, a question reaches instructions whose operands are not up to date yet.
        match editor.resolve(value).kind() {
            ValueKind::Const(constant) => of_constant(&editor[constant], width),
            ValueKind::Inst(inst) if self.answers[inst].width != 0 => self.answers[inst],
            ValueKind::Inst(inst) if depth < MAX_DEPTH => {
                // A cycle finds this entry, and ends.
                self.answers[inst] = unknown;
                let bits = self.compute(editor, inst, width, depth + 1);
                self.answers[inst] = bits.map_or(unknown, Bits::tightened);
                self.answers[inst]
            }
            _ => unknown,
        }
    }

    fn compute(&mut self, editor: &Editor, inst: InstId, width: u32, depth: u32) -> Option<Bits> {
        let function: &Function = editor;
        let mut bits_of = |value, width| self.at_depth(editor, value, width, depth);
        // What holds for each of the values.
        let mut either = |values: &mut dyn Iterator<Item = Value>| {
            let defined = values.filter(|&value| !function.as_const(value).is_some_and(is_poison));
            defined.map(|value| bits_of(value, width)).reduce(Bits::either)
        };
        match (function[inst].op, function.operands(inst)) {
            (Op::Binary(op), &[a, b]) => transfer::binary(op, bits_of(a, width), bits_of(b, width)),
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), &[value]) => {
                let source = bits_of(value, lane_width(function.type_of(value))?);
                Some(transfer::resize(op, source, width))
            }
            (Op::Select, &[_, a, b]) => either(&mut [a, b].into_iter()),
            (Op::Phi, _) if function.incoming_count(inst) <= MAX_PHI_EDGES => {
                either(&mut function.incoming(inst).map(|(value, _)| value))
            }
            (Op::ExtractElement, &[vector, index]) if is_lane(function, vector, index) => {
                Some(bits_of(vector, width))
            }
            (Op::InsertElement, &[vector, element, index]) if is_lane(function, vector, index) => {
                either(&mut [vector, element].into_iter())
            }
            // Up to LLVM 16, an `undef` in the mask gives `undef`.
            (Op::ShuffleVector, &[a, b, mask]) if !has_undef(function.as_const(mask)?) => {
                either(&mut [a, b].into_iter())
            }
            (Op::Load(_), _) => of_range(function, inst, width),
            (Op::Call(_), _) => {
                let intrinsic = function.callee(inst)?.math_intrinsic()?;
                let values = function.arguments(inst).get(..intrinsic.value_count())?;
                let mut arguments = [Bits::unknown(width); 3];
                for (bits, &value) in arguments.iter_mut().zip(values) {
                    if function.type_of(value) != function[inst].ty {
                        return None;
                    }
                    *bits = bits_of(value, width);
                }
                transfer::intrinsic(intrinsic, arguments)
            }
            _ => None,
        }
    }
}

fn is_poison(constant: &Const) -> bool {
    matches!(constant.kind, ConstKind::Poison)
}

fn has_undef(constant: &Const) -> bool {
    matches!(constant.kind, ConstKind::Undef) || constant.children().iter().any(has_undef)
}

/// Whether an index is sure to be in range.
fn is_lane(function: &Function, vector: Value, index: Value) -> bool {
    let lanes = function.type_of(vector).lanes();
    function.as_int(index).zip(lanes).is_some_and(|(index, lanes)| index < lanes.into())
}

fn of_constant(constant: &Const, width: u32) -> Bits {
    match constant.kind {
        ConstKind::Int(value) => Bits::exactly(value, width),
        ConstKind::Zero => Bits::exactly(0, width),
        ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
            let lanes = constant.children().iter().filter(|lane| !is_poison(lane));
            let common = lanes.map(|lane| of_constant(lane, width)).reduce(Bits::either);
            common.unwrap_or(Bits::unknown(width))
        }
        _ => Bits::unknown(width),
    }
}

/// Without `!noundef`, a `!range` is like a flag: it goes when two loads are merged.
fn of_range(function: &Function, load: InstId, width: u32) -> Option<Bits> {
    let [low, end] = function.attachment(load, "range")?.operands() else { return None };
    function.attachment(load, "noundef")?;
    let range = low.as_int()?..end.as_int()?;
    (range.start >= 0 && !range.is_empty()).then(|| Bits::at_most(range.end as u64 - 1, width))
}
