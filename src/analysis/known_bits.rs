//! Which bits of an integer are the same in every run.
//!
//! A fact holds in every lane that is not poison, and for every choice of `undef`. None rests on a
//! flag such as `nsw`, so it stays true when the flag is dropped.

use crate::ir::*;

/// How far one question looks through instructions that have no answer yet.
const MAX_DEPTH: u32 = 6;
const MAX_PHI_EDGES: usize = 4;

/// What is known of an integer of at most 64 bits, or of all lanes of a vector of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits {
    pub zeros: u64,
    pub ones: u64,
    /// How many of the highest bits are equal: at least 1.
    pub signs: u32,
    pub width: u32,
}

/// The answers so far, by instruction.
#[derive(Default)]
pub struct KnownBits {
    /// A width of 0 marks a missing entry.
    table: Vec<Bits>,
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
        if let Some(entry) = self.table.get_mut(inst.index()) {
            entry.width = 0;
        }
    }

    fn at_depth(&mut self, editor: &Editor, value: Value, width: u32, depth: u32) -> Bits {
        let unknown = Bits::unknown(width);
        match editor.resolve(value).kind() {
            ValueKind::Const(constant) => of_constant(&editor[constant], width).unwrap_or(unknown),
            ValueKind::Inst(inst) => {
                if self.table.len() <= inst.index() {
                    self.table.resize(editor.inst_count(), Bits::default());
                }
                if self.table[inst.index()].width == 0 {
                    if depth == MAX_DEPTH {
                        return unknown;
                    }
                    // A cycle finds this entry, and ends.
                    self.table[inst.index()] = unknown;
                    let bits = self.compute(editor, inst, width, depth + 1);
                    self.table[inst.index()] = bits.map_or(unknown, Bits::tightened);
                }
                self.table[inst.index()]
            }
            _ => unknown,
        }
    }

    fn compute(&mut self, editor: &Editor, inst: InstId, width: u32, depth: u32) -> Option<Bits> {
        let operands = editor.operands(inst);
        let mut operand = |index: usize| self.at_depth(editor, operands[index], width, depth);
        match editor[inst].op {
            Op::Binary(op) => binary(op, operand(0), operand(1)),
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => {
                let from = lane_width(editor.type_of(operands[0]))?;
                Some(self.at_depth(editor, operands[0], from, depth).cast(op, width))
            }
            Op::Select => self.common(editor, operands[1..].iter(), width, depth),
            Op::Phi if operands.len() <= 2 * MAX_PHI_EDGES => {
                self.common(editor, operands.iter().step_by(2), width, depth)
            }
            Op::ExtractElement | Op::InsertElement
                if editor.as_int(operands[operands.len() - 1])?
                    >= editor.type_of(operands[0]).lanes()?.into() =>
            {
                None
            }
            Op::ExtractElement => Some(operand(0)),
            Op::InsertElement => self.common(editor, operands[..2].iter(), width, depth),
            Op::ShuffleVector => {
                // Up to LLVM 16, an `undef` in the mask gives `undef`.
                let mask = editor.as_const(operands[2])?;
                let is_undef = |constant: &Const| constant.kind == ConstKind::Undef;
                (!is_undef(mask) && !mask.children().iter().any(is_undef)).then_some(())?;
                self.common(editor, operands[..2].iter(), width, depth)
            }
            Op::Load(_) => of_range(editor, inst, width),
            Op::Call(_) => {
                let intrinsic = MathIntrinsic::from_name(editor.callee(inst)?.as_str())?;
                let values = editor.arguments(inst).get(..intrinsic.value_count())?;
                let mut arguments = [Bits::unknown(width); 3];
                for (bits, &value) in arguments.iter_mut().zip(values) {
                    (editor.type_of(value) == editor[inst].ty).then_some(())?;
                    *bits = self.at_depth(editor, value, width, depth);
                }
                call(intrinsic, arguments)
            }
            _ => None,
        }
    }

    /// What holds for each of the values.
    fn common<'a>(
        &mut self,
        editor: &Editor,
        values: impl Iterator<Item = &'a Value>,
        width: u32,
        depth: u32,
    ) -> Option<Bits> {
        let is_poison = |value| editor.as_const(value).is_some_and(|c| c.kind == ConstKind::Poison);
        let defined = values.filter(|&&value| !is_poison(value));
        defined.map(|&value| self.at_depth(editor, value, width, depth)).reduce(Bits::either)
    }
}

/// The width of an integer or of a vector's integer lanes, if it is at most 64.
#[inline]
pub fn lane_width(ty: Type) -> Option<u32> {
    ty.scalar().int_width().filter(|&width| width <= 64)
}

fn of_constant(constant: &Const, width: u32) -> Option<Bits> {
    match &constant.kind {
        ConstKind::Int(value) => Some(Bits::exactly(*value, width)),
        ConstKind::Zero => Some(Bits::exactly(0, width)),
        ConstKind::Aggregate(_) | ConstKind::Splat(_) => {
            let lanes = constant.children().iter().filter(|lane| lane.kind != ConstKind::Poison);
            let bits = |lane| of_constant(lane, width).unwrap_or(Bits::unknown(width));
            lanes.map(bits).reduce(Bits::either)
        }
        _ => None,
    }
}

/// Without `!noundef`, a `!range` is like a flag: it goes when two loads are merged.
fn of_range(function: &Function, load: InstId, width: u32) -> Option<Bits> {
    let [low, end] = function.attachment(load, "range")?.operands() else { return None };
    function.attachment(load, "noundef")?;
    let (low, end) = (low.as_int()?, end.as_int()?);
    (0 <= low && low < end).then(|| Bits::at_most(end as u64 - 1, width))
}

fn binary(op: BinaryOp, a: Bits, b: Bits) -> Option<Bits> {
    use BinaryOp::*;
    let (width, mask) = (a.width, a.mask());
    let signs = a.signs.min(b.signs);
    let low_zeros = |count: u32| if count == 0 { 0 } else { low_bits(count.min(width)) };
    Some(match op {
        And => Bits { zeros: a.zeros | b.zeros, ones: a.ones & b.ones, signs, width },
        Or => Bits { zeros: a.zeros & b.zeros, ones: a.ones | b.ones, signs, width },
        Xor => {
            let (known, value) = (a.known() & b.known(), a.ones ^ b.ones);
            Bits { zeros: known & !value, ones: known & value, signs, width }
        }
        Add => a.sum(b, 0),
        Sub => a.sum(Bits { zeros: b.ones, ones: b.zeros, ..b }, 1),
        Mul => {
            let mut bits = Bits::at_most(a.max().saturating_mul(b.max()), width);
            bits.zeros |= low_zeros(a.zeros.trailing_ones() + b.zeros.trailing_ones());
            Bits { signs: (a.signs + b.signs).saturating_sub(width + 1).max(1), ..bits }
        }
        UDiv | URem if b.min() == 0 => return None,
        UDiv => Bits::at_most(a.max() / b.min(), width),
        URem => Bits::at_most(a.max().min(b.max() - 1), width),
        Shl | LShr | AShr if b.max() >= width.into() => return None,
        Shl | LShr | AShr if b.constant().is_some() => a.shifted(op, b.ones as u32),
        Shl => Bits {
            zeros: low_zeros(a.zeros.trailing_ones() + b.min() as u32) & mask,
            ..Bits::unknown(width)
        },
        LShr => Bits::at_most(a.max() >> b.min(), width),
        AShr => Bits { signs: a.signs, ..Bits::unknown(width) },
        _ => return None,
    })
}

fn call(intrinsic: MathIntrinsic, [a, b, c]: [Bits; 3]) -> Option<Bits> {
    use MathIntrinsic::*;
    let width = a.width;
    Some(match intrinsic {
        UMin => Bits::at_most(a.max().min(b.max()), width),
        SMax if a.is_non_negative() || b.is_non_negative() => {
            Bits::at_most(a.signed_max().max(b.signed_max()) as u64, width)
        }
        UMax | SMin | SMax => a.either(b),
        Ctpop | Ctlz | Cttz => Bits::at_most(width.into(), width),
        Bswap if width.is_multiple_of(16) => {
            let swap = |bits: u64| bits.swap_bytes() >> (64 - width);
            Bits { zeros: swap(a.zeros), ones: swap(a.ones), signs: 1, width }
        }
        Fshl => match (c.constant()? % u64::from(width)) as u32 {
            0 => a,
            n => binary(
                BinaryOp::Or,
                a.shifted(BinaryOp::Shl, n),
                b.shifted(BinaryOp::LShr, width - n),
            )?,
        },
        _ => return None,
    })
}

impl Bits {
    #[inline]
    pub fn unknown(width: u32) -> Bits {
        Bits { zeros: 0, ones: 0, signs: 1, width }
    }

    #[inline]
    pub fn exactly(value: u64, width: u32) -> Bits {
        Bits { zeros: !value & low_bits(width), ones: value, signs: 1, width }.tightened()
    }

    fn at_most(limit: u64, width: u32) -> Bits {
        let possible = u64::MAX.checked_shr(limit.leading_zeros()).unwrap_or(0);
        Bits { zeros: !possible & low_bits(width), ..Bits::unknown(width) }
    }

    #[inline]
    fn mask(self) -> u64 {
        low_bits(self.width)
    }

    #[inline]
    pub fn known(self) -> u64 {
        self.zeros | self.ones
    }

    #[inline]
    pub fn constant(self) -> Option<u64> {
        (self.known() == self.mask()).then_some(self.ones)
    }

    #[inline]
    pub fn min(self) -> u64 {
        self.ones
    }

    /// Also the set of bits that may be one.
    #[inline]
    pub fn max(self) -> u64 {
        !self.zeros & self.mask()
    }

    pub fn signed_min(self) -> i64 {
        let sign = 1 << (self.width - 1);
        let by_signs = -1 << (self.width - self.signs);
        sign_extend(self.ones | sign & !self.zeros, self.width).max(by_signs)
    }

    pub fn signed_max(self) -> i64 {
        let sign = 1 << (self.width - 1);
        let by_signs = !(-1 << (self.width - self.signs));
        sign_extend(self.max() & !(sign & !self.ones), self.width).min(by_signs)
    }

    #[inline]
    pub fn is_non_negative(self) -> bool {
        self.zeros >> (self.width - 1) != 0
    }

    /// Whether the value is the zero extension of its low `width` bits.
    pub fn fits_unsigned(self, width: u32) -> bool {
        self.max() <= low_bits(width)
    }

    /// Whether the value is the sign extension of its low `width` bits.
    pub fn fits_signed(self, width: u32) -> bool {
        self.signs + width > self.width
    }

    /// Makes the count of sign bits agree with the known bits.
    #[inline]
    fn tightened(self) -> Bits {
        let leading = |bits: u64| (bits << (64 - self.width)).leading_ones();
        Bits { signs: self.signs.max(leading(self.zeros)).max(leading(self.ones)), ..self }
    }

    fn either(self, other: Bits) -> Bits {
        let signs = self.signs.min(other.signs);
        Bits { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, signs, ..self }
    }

    /// A bit is known if both inputs and the carry are. Carries only grow with the inputs, so one
    /// is known if it is the same in the least and the greatest sum.
    fn sum(self, other: Bits, carry: u64) -> Bits {
        let least = self.min().wrapping_add(other.min()).wrapping_add(carry);
        let greatest = self.max().wrapping_add(other.max()).wrapping_add(carry);
        let known = self.known() & other.known() & !(least ^ greatest);
        let signs = (self.signs.min(other.signs) - 1).max(1);
        Bits { zeros: known & !least, ones: known & least, signs, ..self }
    }

    fn shifted(self, op: BinaryOp, n: u32) -> Bits {
        let (width, mask) = (self.width, self.mask());
        let spread = |bits| (sign_extend(bits, width) >> n) as u64 & mask;
        let (zeros, ones, signs) = match op {
            BinaryOp::Shl => (!(self.max() << n), self.ones << n, self.signs.saturating_sub(n)),
            BinaryOp::LShr => (!(self.max() >> n), self.ones >> n, 1),
            _ => (spread(self.zeros), spread(self.ones), self.signs + n),
        };
        Bits { zeros: zeros & mask, ones: ones & mask, signs: signs.clamp(1, width), width }
    }

    fn cast(self, op: CastOp, width: u32) -> Bits {
        let mask = low_bits(width);
        if op == CastOp::ZExt {
            return Bits { zeros: !self.max() & mask, ones: self.ones, signs: 1, width };
        }
        let resize = |bits| sign_extend(bits, self.width) as u64 & mask;
        let signs = (self.signs + width).saturating_sub(self.width).max(1);
        Bits { zeros: resize(self.zeros), ones: resize(self.ones), signs, width }
    }
}
