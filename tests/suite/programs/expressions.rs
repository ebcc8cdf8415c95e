//! Random values.

use respin::internal::ir::Type;

use super::builder::{Builder, Operand, Purity, suffix};
use crate::evaluator::interesting;

const PURE: &str = "convergent nounwind readnone willreturn";
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

impl Builder<'_> {
    pub fn integer_type(&mut self) -> Type {
        self.pick(&[Type::I32, Type::I32, Type::I32, Type::I8, Type::I16, Type::I64])
    }

    /// A type that is loaded and stored whole.
    pub fn value_type(&mut self) -> Type {
        match self.below(8) {
            0 => Type::FLOAT,
            1 | 2 => {
                let element = self.pick(&[Type::I8, Type::I16, Type::I32, Type::FLOAT]);
                Type::vector(element, self.pick(&[2, 3, 4]))
            }
            _ => self.integer_type(),
        }
    }

    pub fn value(&mut self, ty: Type, purity: Purity, depth: u32) -> Operand {
        if depth == 0 || self.one_in(6) {
            return self.leaf(ty, purity);
        }
        let depth = depth - 1;
        if self.one_in(8) {
            let condition = self.condition(depth);
            let [a, b] = [(); 2].map(|()| self.value(ty, purity, depth));
            return self.select(&condition, &a, &b);
        }
        if purity == Purity::Tainted && self.one_in(3) {
            return self.risky_value(ty, depth);
        }
        match ty.lanes() {
            Some(lanes) if self.below(3) > 0 => self.vector(ty, lanes, purity, depth),
            _ if ty.scalar().is_float() => self.float(ty, purity, depth),
            _ => self.integer(ty, purity, depth),
        }
    }

    pub fn clean_int(&mut self, depth: u32) -> Operand {
        self.value(Type::I32, Purity::Clean, depth)
    }

    fn leaf(&mut self, ty: Type, purity: Purity) -> Operand {
        match self.below(12) {
            0 if purity == Purity::Tainted => self.poison(ty),
            1 if purity == Purity::Tainted && self.one_in(2) => Operand::new(ty, "undef"),
            0..3 => self.constant(ty),
            3..6 if ty.is_int() => {
                let known = self.known.clone();
                let known = self.pick(&known);
                self.resize(&known, ty, "sext")
            }
            6 | 7 if ty.is_int() && !self.counters.is_empty() => {
                let counters = self.counters.clone();
                let counter = self.pick(&counters);
                let count = self.load(counter.ty, &counter.address);
                self.resize(&count, ty, "zext")
            }
            _ => self.read(ty, purity),
        }
    }

    pub fn constant(&mut self, ty: Type) -> Operand {
        if let Some(lanes) = ty.lanes() {
            let lanes: Vec<String> =
                (0..lanes).map(|_| self.constant(ty.scalar()).to_string()).collect();
            return Operand::new(ty, format!("<{}>", lanes.join(", ")));
        }
        match ty.int_width() {
            Some(_) if self.one_in(2) => Operand::new(ty, self.below(9)),
            Some(width) => {
                let bits = interesting(ty, &mut self.program.rng);
                Operand::new(ty, respin::internal::ir::sign_extend(bits, width))
            }
            // The last is beyond the range of every integer.
            None => Operand::new(
                ty,
                self.pick(&["0.0", "-0.0", "1.0", "-2.5", "2.0", "0x4415AF1D80000000"]),
            ),
        }
    }

    /// The text of a number in every lane.
    fn splat(&self, ty: Type, number: u64) -> String {
        match ty.lanes() {
            Some(lanes) => format!(
                "<{}>",
                vec![format!("{} {number}", ty.scalar()); lanes as usize].join(", ")
            ),
            None => number.to_string(),
        }
    }

    /// A clean value from 0 up to `mask`.
    pub fn masked(&mut self, ty: Type, mask: u64, depth: u32) -> Operand {
        let value = self.value(ty, Purity::Clean, depth);
        self.binary("and", &value, self.splat(ty, mask))
    }

    /// An integer or a vector of them, by an operation that makes no poison.
    fn integer(&mut self, ty: Type, purity: Purity, depth: u32) -> Operand {
        let width = u64::from(ty.scalar().int_width().unwrap());
        let left = self.value(ty, purity, depth);
        match self.below(16) {
            0 | 1 => {
                let amount = self.masked(ty, width - 1, 0);
                let op = self.pick(&["shl", "lshr", "ashr"]);
                self.binary(op, &left, amount.text)
            }
            2 => {
                let small = self.masked(ty, 7, depth);
                let divisor = self.binary("add nuw nsw", &small, self.splat(ty, 1));
                let op = self.pick(&["udiv", "urem", "sdiv", "srem"]);
                self.binary(op, &left, divisor.text)
            }
            3 => {
                let other = ty.with_scalar(self.integer_type());
                let extension = self.pick(&["zext", "sext"]);
                let other = self.value(other, purity, depth);
                let other = self.resize(&other, ty, extension);
                self.binary("xor", &left, other.text)
            }
            4 => {
                let right = self.value(ty, purity, depth);
                let name = self.pick(&["smin", "smax", "umin", "umax"]);
                self.call(ty, &format!("llvm.{name}.{}", suffix(ty)), &[&left, &right], "")
            }
            5 if ty == Type::I32 => {
                let right = self.value(ty, purity, depth);
                let name = self.pick(&[
                    "_Z3minii",
                    "_Z3maxjj",
                    "_Z6rotatejj",
                    "_Z4haddii",
                    "_Z7add_satii",
                ]);
                self.call(ty, name, &[&left, &right], PURE)
            }
            6 if ty.is_int() => {
                let condition = self.condition(depth);
                let extension = self.pick(&["zext", "sext"]);
                let bit = self.cast(extension, &condition, ty);
                self.binary("add", &left, bit.text)
            }
            7 if ty.is_int() => {
                let lanes = self.pick(&[2, 3, 4]);
                let vector = Type::vector(if width == 64 { Type::I32 } else { ty }, lanes);
                let vector = self.value(vector, purity, depth);
                let lane = if self.one_in(4) {
                    self.masked(Type::I32, 1, 0)
                } else {
                    Operand::new(Type::I32, self.below(lanes.into()))
                };
                let lane =
                    self.emit(vector.ty.scalar(), format!("extractelement {vector}, {lane}"));
                self.resize(&lane, ty, "zext")
            }
            _ => {
                let right = self.value(ty, purity, depth);
                let op = self.pick(&["add", "add", "sub", "mul", "and", "or", "xor"]);
                self.binary(op, &left, right.text)
            }
        }
    }

    /// The bits of a NaN are open, so only tainted floats come from arithmetic.
    fn float(&mut self, ty: Type, purity: Purity, depth: u32) -> Operand {
        if purity == Purity::Clean || self.one_in(3) {
            let whole = self.value(ty.with_scalar(Type::I32), purity, depth);
            let op = self.pick(&["sitofp", "uitofp", "bitcast"]);
            return self.cast(op, &whole, ty);
        }
        let [a, b] = [(); 2].map(|()| self.value(ty, purity, depth));
        match self.below(6) {
            0 => self.emit(ty, format!("fneg {a}")),
            1 => self.call(ty, &format!("llvm.fmuladd.{}", suffix(ty)), &[&a, &b, &a], ""),
            _ => {
                let op = self.pick(&["fadd", "fsub", "fmul", "fdiv", "fadd nnan", "fmul nsz"]);
                self.binary(op, &a, b.text)
            }
        }
    }

    fn vector(&mut self, ty: Type, lanes: u32, purity: Purity, depth: u32) -> Operand {
        if self.one_in(2) {
            let vector = self.value(ty, purity, depth);
            let element = self.value(ty.scalar(), purity, depth);
            let lane = self.below(lanes.into());
            return self.emit(ty, format!("insertelement {vector}, {element}, i32 {lane}"));
        }
        let count = self.pick(&[2, 3, 4]);
        let [a, b] = [(); 2].map(|()| self.value(Type::vector(ty.scalar(), count), purity, depth));
        let mask: Vec<Option<u64>> =
            (0..lanes).map(|_| Some(self.below(2 * u64::from(count)))).collect();
        self.shuffle(&a, &b.text, &mask)
    }

    fn shuffle(&mut self, first: &Operand, second: &str, mask: &[Option<u64>]) -> Operand {
        let nothing = if self.program.is_typed { "i32 undef" } else { "i32 poison" };
        let entry = |lane: &Option<u64>| lane.map_or(nothing.into(), |lane| format!("i32 {lane}"));
        let entries: Vec<String> = mask.iter().map(entry).collect();
        let text = format!(
            "shufflevector {first}, {} {second}, <{} x i32> <{}>",
            first.ty,
            mask.len(),
            entries.join(", ")
        );
        self.emit(Type::vector(first.ty.scalar(), mask.len() as u32), text)
    }

    /// A vector of three with a fourth lane of padding, as clang makes it.
    pub fn padded(&mut self, vector: &Operand) -> Operand {
        self.shuffle(vector, "poison", &[Some(0), Some(1), Some(2), None])
    }

    pub fn unpadded(&mut self, vector: &Operand) -> Operand {
        self.shuffle(vector, "poison", &[Some(0), Some(1), Some(2)])
    }

    /// Poison, often such that the optimiser cannot know.
    pub fn poison(&mut self, ty: Type) -> Operand {
        if !ty.is_int() || self.one_in(3) {
            return Operand::new(ty, "poison");
        }
        let never = self.never();
        let zero = self.cast("zext", &never, ty);
        self.binary("sub nuw", &zero, 1)
    }

    /// An operation that can make poison or `undef` of clean operands.
    fn risky_value(&mut self, ty: Type, depth: u32) -> Operand {
        let Some(width) = ty.scalar().int_width() else {
            return self.float(ty, Purity::Tainted, depth);
        };
        match self.below(6) {
            0 => {
                let float = self.value(ty.with_scalar(Type::FLOAT), Purity::Tainted, depth);
                let op = self.pick(&["fptosi", "fptoui"]);
                self.cast(op, &float, ty)
            }
            1 => {
                let value = self.value(ty, Purity::Tainted, depth);
                self.emit(ty, format!("freeze {value}"))
            }
            // `as_uint` of a `uchar3`, without the padding.
            2 | 3 if ty.is_int() && width >= 32 => {
                let vector = Type::vector(Type::int(width / 4), 3);
                let vector = self.value(vector, Purity::Clean, depth);
                let padded = self.padded(&vector);
                let whole = self.cast("bitcast", &padded, ty);
                self.binary("and", &whole, (1u64 << (width / 4 * 3)) - 1)
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.value(ty, Purity::Tainted, depth));
                let ops = [
                    "add nsw",
                    "sub nuw",
                    "mul nsw",
                    "shl",
                    "shl nsw",
                    "lshr exact",
                    "or disjoint",
                ];
                let op = self.pick(&ops[..ops.len() - usize::from(self.program.is_typed)]);
                self.binary(op, &a, b.text)
            }
        }
    }

    /// A clean `i1`.
    pub fn condition(&mut self, depth: u32) -> Operand {
        let predicate = format!("icmp {}", self.pick(&PREDICATES));
        match self.below(10) {
            0 | 1 if depth > 0 => {
                let [a, b] = [(); 2].map(|()| self.condition(depth - 1));
                match self.pick(&["and", "or", "xor", "&&", "||"]) {
                    "&&" => self.select(&a, &b, &Operand::new(Type::I1, false)),
                    "||" => self.select(&a, &Operand::new(Type::I1, true), &b),
                    op => self.binary(op, &a, b.text),
                }
            }
            // The second test is poison wherever the first fails.
            2 => {
                let amount = self.masked(Type::I32, 63, 0);
                let is_small = self.compare("icmp ult", &amount, 32);
                let shifted = self.binary("shl", &Operand::new(Type::I32, 5), amount.text);
                let test = self.compare(&predicate, &shifted, 40);
                self.select(&is_small, &test, &Operand::new(Type::I1, false))
            }
            3 => {
                let [a, b] = [(); 2].map(|()| self.value(Type::FLOAT, Purity::Clean, depth));
                let predicate = self.pick(&["fcmp olt", "fcmp uge", "fcmp oeq", "fcmp une"]);
                self.compare(predicate, &a, b.text)
            }
            4..7 => {
                let bits = self.masked(Type::I32, 3, depth);
                let limit = self.below(4);
                self.compare(&predicate, &bits, limit)
            }
            _ => {
                let ty = self.integer_type();
                let [a, b] = [depth, 0].map(|depth| self.value(ty, Purity::Clean, depth));
                self.compare(&predicate, &a, b.text)
            }
        }
    }

    /// A number from 0 to 3 on which all work-items agree.
    pub fn uniform_number(&mut self) -> Operand {
        let mut number =
            self.binary("lshr", &Operand::new(Type::I32, "%uniform"), self.program.outputs % 3);
        if let Some(counter) = self.counters.iter().rfind(|counter| counter.is_uniform).cloned() {
            let count = self.load(counter.ty, &counter.address);
            let count = self.resize(&count, Type::I32, "zext");
            number = self.binary("add", &number, count.text);
        }
        self.binary("and", &number, 3)
    }

    /// A condition that is false, although the optimiser cannot know.
    pub fn never(&mut self) -> Operand {
        let id = self.local_id();
        self.compare("icmp ugt", &id, 100)
    }
}
