//! The `__builtin_*` of GNU C and clang whose arguments are all expressions.

use super::Checker;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Scalar, Shape, Space, Ty};

/// What follows `__builtin_`.
#[derive(Clone, Copy)]
pub enum GnuBuiltin {
    Choose,
    IsConstant,
    /// It has so many operands, and gives the first as a `long`.
    Expect(usize),
    Assume,
    AssumeAligned,
    Prefetch,
    NontemporalLoad,
    NontemporalStore,
    /// It does not return.
    Stop(Intrinsic),
    Shuffle,
    Constant(Scalar, f64),
    Nan(Scalar),
    /// An intrinsic on operands of one type, how many it takes, and the type that the result is given.
    Lanewise(Intrinsic, Scalar, usize, Scalar),
    /// An intrinsic for the operands' own type, with so many of them.
    Elementwise(Stems, usize),
    Rotate(&'static str, Scalar),
    FirstSet(Scalar),
    Parity(Scalar),
    /// With the type of the operands, if its name states one.
    Checked(BinaryOp, Option<Scalar>),
    Memory(Intrinsic),
    /// A comparison of two floats.
    Compare(BinaryOp),
    IsUnordered,
    IsNan,
    IsInfinite,
    IsFinite,
    SignBit,
}

/// The intrinsic for each kind of number that has one.
#[derive(Clone, Copy, Default)]
pub struct Stems {
    signed: Option<Intrinsic>,
    unsigned: Option<Intrinsic>,
    float: Option<Intrinsic>,
}

/// The stem of the intrinsic for a function of C's library, and its number of operands.
fn math(name: &str) -> Option<(&'static str, usize)> {
    const UNARY: [&str; 17] = [
        "fabs",
        "sqrt",
        "floor",
        "ceil",
        "trunc",
        "rint",
        "nearbyint",
        "round",
        "roundeven",
        "sin",
        "cos",
        "exp",
        "exp2",
        "exp10",
        "log",
        "log2",
        "log10",
    ];
    Some(match name {
        "fmin" => ("minnum", 2),
        "fmax" => ("maxnum", 2),
        "copysign" => ("copysign", 2),
        "pow" => ("pow", 2),
        "fma" => ("fma", 3),
        _ => (UNARY.into_iter().find(|&known| known == name)?, 1),
    })
}

impl GnuBuiltin {
    pub fn named(name: &str) -> Option<GnuBuiltin> {
        use GnuBuiltin::*;
        let name = name.strip_prefix("__builtin_")?;
        Some(match name {
            "choose_expr" => Choose,
            "constant_p" => IsConstant,
            "unpredictable" => Expect(1),
            "expect" => Expect(2),
            "expect_with_probability" => Expect(3),
            "assume" => Assume,
            "assume_aligned" => AssumeAligned,
            "prefetch" => Prefetch,
            "nontemporal_load" => NontemporalLoad,
            "nontemporal_store" => NontemporalStore,
            "isgreater" => Compare(BinaryOp::Greater),
            "isgreaterequal" => Compare(BinaryOp::GreaterEqual),
            "isless" => Compare(BinaryOp::Less),
            "islessequal" => Compare(BinaryOp::LessEqual),
            "isunordered" => IsUnordered,
            "isnan" => IsNan,
            "isinf" => IsInfinite,
            "isfinite" => IsFinite,
            "signbit" | "signbitf" => SignBit,
            "unreachable" => Stop(Intrinsic::Unreachable),
            "trap" => Stop(Intrinsic::Trap),
            "shufflevector" => Shuffle,
            "abs" => Lanewise(Intrinsic::Counting("abs"), Scalar::Int, 1, Scalar::Int),
            "labs" => Lanewise(Intrinsic::Counting("abs"), Scalar::Long, 1, Scalar::Long),
            "memcpy" | "memcpy_inline" => Memory(Intrinsic::Copy),
            "memmove" => Memory(Intrinsic::Move),
            "memset" | "memset_inline" => Memory(Intrinsic::Fill),
            _ if let Some(stem) = name.strip_prefix("elementwise_") => Self::elementwise(stem)?,
            _ if let Some(stem) = name.strip_suffix("_overflow") => Self::checked(stem)?,
            _ => Self::on_floats(name).or(Self::on_bits(name)).or(Self::of_width(name))?,
        })
    }

    /// Its name ends as the type's does in C's library.
    fn on_floats(name: &str) -> Option<GnuBuiltin> {
        let endings = [("", Scalar::Double), ("f", Scalar::Float), ("f16", Scalar::Half)];
        endings.into_iter().find_map(|(ending, scalar)| match name.strip_suffix(ending)? {
            "inf" | "huge_val" => Some(GnuBuiltin::Constant(scalar, f64::INFINITY)),
            "nan" => Some(GnuBuiltin::Nan(scalar)),
            stem => math(stem).map(|(stem, count)| {
                GnuBuiltin::Lanewise(Intrinsic::Plain(stem), scalar, count, scalar)
            }),
        })
    }

    fn on_bits(name: &str) -> Option<GnuBuiltin> {
        use Scalar::*;
        let endings = [("", UInt), ("s", UShort), ("l", ULong), ("ll", ULongLong)];
        endings.into_iter().find_map(|(ending, scalar)| {
            let count = |intrinsic| GnuBuiltin::Lanewise(intrinsic, scalar, 1, Int);
            Some(match name.strip_suffix(ending)? {
                "clz" => count(Intrinsic::Counting("ctlz")),
                "ctz" => count(Intrinsic::Counting("cttz")),
                _ if scalar == UShort => return None,
                "popcount" => count(Intrinsic::Plain("ctpop")),
                "ffs" => GnuBuiltin::FirstSet(scalar),
                "parity" => GnuBuiltin::Parity(scalar),
                _ => return None,
            })
        })
    }

    /// Its name ends in a number of bits.
    fn of_width(name: &str) -> Option<GnuBuiltin> {
        let (stem, bits) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
        let bits = bits.parse::<u64>().ok().filter(|it| [8, 16, 32, 64].contains(it))?;
        let scalar = Scalar::integer(bits / 8, false);
        let plain = |stem| GnuBuiltin::Lanewise(Intrinsic::Plain(stem), scalar, 1, scalar);
        Some(match stem {
            "bswap" if bits > 8 => plain("bswap"),
            "bitreverse" => plain("bitreverse"),
            "rotateleft" => GnuBuiltin::Rotate("fshl", scalar),
            "rotateright" => GnuBuiltin::Rotate("fshr", scalar),
            _ => return None,
        })
    }

    fn elementwise(name: &str) -> Option<GnuBuiltin> {
        let plain = |stem| Some(Intrinsic::Plain(stem));
        let integers = |signed, unsigned| Stems {
            signed: plain(signed),
            unsigned: plain(unsigned),
            float: None,
        };
        let (stems, count) = match name {
            "abs" => {
                let signed = Some(Intrinsic::Counting("abs"));
                (Stems { signed, unsigned: None, float: plain("fabs") }, 1)
            }
            "min" => (Stems { float: plain("minnum"), ..integers("smin", "umin") }, 2),
            "max" => (Stems { float: plain("maxnum"), ..integers("smax", "umax") }, 2),
            "add_sat" => (integers("sadd.sat", "uadd.sat"), 2),
            "sub_sat" => (integers("ssub.sat", "usub.sat"), 2),
            "popcount" => (integers("ctpop", "ctpop"), 1),
            "bitreverse" => (integers("bitreverse", "bitreverse"), 1),
            "fabs" | "fmin" | "fmax" => return None,
            _ => {
                let (stem, count) = math(name)?;
                (Stems { float: plain(stem), ..Stems::default() }, count)
            }
        };
        Some(GnuBuiltin::Elementwise(stems, count))
    }

    /// `add`, or with a type as in `sadd` and `uaddl`.
    fn checked(name: &str) -> Option<GnuBuiltin> {
        let ops =
            [("add", BinaryOp::Add), ("sub", BinaryOp::Subtract), ("mul", BinaryOp::Multiply)];
        ops.into_iter().find_map(|(word, op)| {
            let scalar = match name.split_once(word)? {
                ("", "") => None,
                (sign @ ("s" | "u"), longs @ ("" | "l" | "ll")) => {
                    Some(Scalar::integer(4 << longs.len(), sign == "s"))
                }
                _ => return None,
            };
            Some(GnuBuiltin::Checked(op, scalar))
        })
    }

    /// How many arguments it takes.
    fn counts(self) -> std::ops::RangeInclusive<usize> {
        use GnuBuiltin::*;
        let count = match self {
            Prefetch => return 1..=3,
            AssumeAligned => return 2..=3,
            Shuffle => return 2..=usize::MAX,
            Stop(_) | Constant(..) => 0,
            NontemporalStore | Rotate(..) | Compare(_) | IsUnordered => 2,
            Choose | Checked(..) | Memory(_) => 3,
            Expect(count) | Lanewise(_, _, count, _) | Elementwise(_, count) => count,
            _ => 1,
        };
        count..=count
    }
}

impl Checker<'_> {
    /// The arguments are values without errors.
    pub(super) fn gnu_call(
        &mut self,
        builtin: GnuBuiltin,
        name: Name,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        use GnuBuiltin::*;
        if !builtin.counts().contains(&arguments.len()) {
            return self.wrong_count(name, *builtin.counts().start(), arguments, span);
        }
        match builtin {
            Choose => match self.truth(arguments[0]) {
                Some(truth) => {
                    let chosen = arguments[if truth { 1 } else { 2 }];
                    // It stays an lvalue.
                    match self.tree[chosen].kind {
                        ExprKind::Load(object) => object,
                        _ => chosen,
                    }
                }
                None => self.error(self.tree[arguments[0]].span, "this must be a constant integer"),
            },
            IsConstant => {
                self.integer(self.tree.number(arguments[0]).is_some().into(), Scalar::Int, span)
            }
            Expect(_) => {
                let value = self.passed_as(arguments[0], Scalar::Long);
                self.after_effects_of(&arguments[1..], value)
            }
            Assume => {
                let nothing = self.integer(0, Scalar::Int, span);
                self.convert(nothing, Ty::VOID)
            }
            Prefetch if self.is_null(arguments[0]) => {
                let nothing = self.convert(arguments[0], Ty::VOID);
                self.after_effects_of(&arguments[1..], nothing)
            }
            AssumeAligned | Prefetch => {
                let Some(pointee) = self.tree[arguments[0]].ty.pointee() else {
                    return self.dereference(arguments[0], span);
                };
                let pointer = Ty::VOID.in_space(pointee.space).pointer();
                let ty = if let Prefetch = builtin { Ty::VOID } else { pointer };
                let value = self.convert(arguments[0], ty);
                self.after_effects_of(&arguments[1..], value)
            }
            NontemporalLoad => {
                let object = self.dereference(arguments[0], span);
                self.value(object)
            }
            NontemporalStore => {
                let object = self.dereference(arguments[1], span);
                let assignment = self.assign(object, arguments[0], span);
                self.convert(assignment, Ty::VOID)
            }
            Stop(intrinsic) => self.intrinsic(intrinsic, &[], Ty::VOID, span),
            Shuffle => self.shuffle(arguments, span),
            Constant(scalar, value) => self.float_constant(value, scalar, span),
            Nan(scalar) => self.quiet_nan(arguments[0], scalar, span),
            Lanewise(intrinsic, scalar, _, result) => {
                let operands: Vec<ExprId> =
                    arguments.iter().map(|&it| self.passed_as(it, scalar)).collect();
                let call = self.folded_intrinsic(intrinsic, &operands, scalar, span);
                self.convert(call, result.into())
            }
            Elementwise(stems, _) => self.elementwise(stems, name, arguments, span),
            Rotate(stem, scalar) => {
                let [value, count] = [0, 1].map(|index| self.passed_as(arguments[index], scalar));
                self.with_reused(value, |it, value| {
                    let operands = [value, value, count];
                    it.intrinsic(Intrinsic::Plain(stem), &operands, scalar.into(), span)
                })
            }
            FirstSet(scalar) => self.first_set(arguments[0], scalar, span),
            Parity(scalar) => {
                let value = self.passed_as(arguments[0], scalar);
                let count =
                    self.folded_intrinsic(Intrinsic::Plain("ctpop"), &[value], scalar, span);
                let (count, one) =
                    (self.convert(count, Ty::INT), self.integer(1, Scalar::Int, span));
                self.binary(BinaryOp::BitAnd, count, one, span)
            }
            Checked(op, scalar) => self.checked_arithmetic(op, scalar, arguments, span),
            Memory(intrinsic) => {
                self.memory_call(intrinsic, [arguments[0], arguments[1], arguments[2]], span)
            }
            Compare(_) | IsUnordered => self.compared(builtin, [arguments[0], arguments[1]], span),
            IsNan | IsInfinite | IsFinite | SignBit => self.classified(builtin, arguments[0], span),
        }
    }

    fn passed_as(&mut self, argument: ExprId, scalar: Scalar) -> ExprId {
        self.converted_as_if_assigned(argument, scalar.into(), "pass")
    }

    /// Works out the `others` for their effects, and then gives the value.
    pub(super) fn after_effects_of(&mut self, others: &[ExprId], mut value: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.tree[value];
        for &other in others.iter().rev() {
            if !self.tree[other].is_constant {
                value = self.push(ExprKind::Comma(other, value), ty, span, false);
            }
        }
        value
    }

    /// Without `double` it is a `float`, as a literal would be.
    fn float_constant(&mut self, value: f64, scalar: Scalar, span: Span) -> ExprId {
        let constant = self.number(Number::Float(value.to_bits()), Scalar::Double.into(), span);
        let scalar = if self.rules.has_fp64 { scalar } else { scalar.min(Scalar::Float) };
        self.convert(constant, scalar.into())
    }

    fn quiet_nan(&mut self, payload: ExprId, scalar: Scalar, span: Span) -> ExprId {
        let is_plain = match self.tree[payload].kind {
            ExprKind::AddressOf(array) => {
                matches!(self.tree[array].kind, ExprKind::String(text) if text == "" || text == "0")
            }
            _ => false,
        };
        if !is_plain {
            self.unsupported(span.main, "the payload of a NaN");
        }
        let (scalar, bits) = match scalar {
            Scalar::Half => (scalar, 0x7e00),
            Scalar::Double if self.rules.has_fp64 => (scalar, 0x7ff8 << 48),
            _ => (Scalar::Float, 0x7fc0_0000),
        };
        self.number(Number::Float(bits), scalar.into(), span)
    }

    fn folded_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[ExprId],
        scalar: Scalar,
        span: Span,
    ) -> ExprId {
        match self.tree.number(operands[0]) {
            Some(Number::Float(bits)) if intrinsic == Intrinsic::Plain("fabs") => {
                let magnitude = bits & !(1 << (scalar.bits() - 1));
                self.number(Number::Float(magnitude), scalar.into(), span)
            }
            Some(number)
                if let Some(value) = number.as_integer()
                    && let Some(value) =
                        super::folding::bit_operation(intrinsic, value, scalar) =>
            {
                self.integer(value, scalar, span)
            }
            _ => self.intrinsic(intrinsic, operands, scalar.into(), span),
        }
    }

    fn elementwise(&mut self, stems: Stems, name: Name, operands: &[ExprId], span: Span) -> ExprId {
        let ty = self.tree[operands[0]].ty;
        let intrinsic = match ty.lanes() {
            None | Some((Scalar::Bool, _)) => None,
            Some((element, _)) if element.is_float() => stems.float,
            Some((element, _)) if element.is_signed() => stems.signed,
            Some(_) => stems.unsigned,
        };
        match intrinsic {
            _ if operands.iter().any(|&it| !self.tree[it].ty.is(ty)) => {
                self.error(span, format!("the arguments of `{name}` must have one type"))
            }
            Some(intrinsic) => self.intrinsic(intrinsic, operands, ty, span),
            None => self.error(span, format!("`{name}` cannot be applied to {}", ty.quoted())),
        }
    }

    /// One more than the index of the lowest bit that is set, or 0.
    fn first_set(&mut self, argument: ExprId, scalar: Scalar, span: Span) -> ExprId {
        let value = self.passed_as(argument, scalar);
        self.with_reused(value, |it, value| {
            let zeros = it.folded_intrinsic(Intrinsic::Counting("cttz"), &[value], scalar, span);
            let zeros = it.convert(zeros, Ty::INT);
            let [zero, one] = [0, 1].map(|number| it.integer(number, Scalar::Int, span));
            let position = it.binary(BinaryOp::Add, zeros, one, span);
            it.conditional(value, position, zero, span)
        })
    }

    /// Stores the wrapped result, and says whether the exact one is another.
    fn checked_arithmetic(
        &mut self,
        op: BinaryOp,
        stated: Option<Scalar>,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let [left, right] = [0, 1].map(|index| match stated {
            Some(scalar) => self.passed_as(arguments[index], scalar),
            None => arguments[index],
        });
        let pointee = self.tree[arguments[2]].ty.pointee().unwrap_or(Ty::VOID);
        let types = [self.tree[left].ty, self.tree[right].ty, pointee];
        let [Some(first), Some(second), Some(result)] =
            types.map(|ty| ty.scalar().filter(|it| !it.is_float()))
        else {
            return self.error(span, "this needs two integers, and a pointer to one");
        };
        let Some(wide) = holding_all([first, second, stated.unwrap_or(result)]) else {
            self.unsupported(span.main, "checked arithmetic on such wide integers");
            return self.poison(span);
        };
        let stem = match (op, wide.is_signed()) {
            (BinaryOp::Add, true) => "sadd.with.overflow",
            (BinaryOp::Add, false) => "uadd.with.overflow",
            (BinaryOp::Subtract, true) => "ssub.with.overflow",
            (BinaryOp::Subtract, false) => "usub.with.overflow",
            (_, true) => "smul.with.overflow",
            (_, false) => "umul.with.overflow",
        };
        let [left, right] = [left, right].map(|it| self.convert(it, wide.into()));
        self.with_reused(left, |it, left| {
            it.with_reused(right, |it, right| {
                let overflows =
                    it.intrinsic(Intrinsic::Overflows(stem), &[left, right], Ty::BOOL, span);
                let unsigned = Ty::from(Scalar::integer(wide.bytes(), false));
                let [left, right] = [left, right].map(|operand| it.convert(operand, unsigned));
                let wrapped = it.binary(op, left, right, span);
                let wrapped = it.convert(wrapped, wide.into());
                it.with_reused(wrapped, |it, wrapped| {
                    let narrow = it.convert(wrapped, stated.unwrap_or(result).into());
                    let is_cut = it.convert(narrow, wide.into());
                    let is_cut = it.binary(BinaryOp::NotEqual, is_cut, wrapped, span);
                    let fails = it.binary(BinaryOp::BitOr, overflows, is_cut, span);
                    let fails = it.convert(fails, Ty::BOOL);
                    let object = it.dereference(arguments[2], span);
                    let stored = it.convert(narrow, pointee);
                    let assignment = it.assign(object, stored, span);
                    it.push(ExprKind::Comma(assignment, fails), Ty::BOOL, span, false)
                })
            })
        })
    }

    /// One of the two may be an integer.
    fn compared(&mut self, form: GnuBuiltin, operands: [ExprId; 2], span: Span) -> ExprId {
        let scalars = operands.map(|it| self.tree[it].ty.scalar());
        let common = match scalars {
            [Some(left), Some(right)] if left.is_float() || right.is_float() => left.common(right),
            _ => return self.error(span, "this needs floats"),
        };
        let [left, right] = operands.map(|it| self.convert(it, common.into()));
        if let GnuBuiltin::Compare(op) = form {
            return self.binary(op, left, right, span);
        }
        let [left, right] = [left, right].map(|it| self.classified(GnuBuiltin::IsNan, it, span));
        self.binary(BinaryOp::BitOr, left, right, span)
    }

    /// Compares a float with itself, its bits with zero, or its magnitude with infinity.
    fn classified(&mut self, form: GnuBuiltin, value: ExprId, span: Span) -> ExprId {
        let ty = self.tree[value].ty;
        if !ty.scalar().is_some_and(Scalar::is_float) {
            return self.error(span, format!("this needs a float, not {}", ty.quoted()));
        }
        if let GnuBuiltin::IsNan = form {
            return self
                .with_reused(value, |it, value| it.binary(BinaryOp::NotEqual, value, value, span));
        }
        if let (GnuBuiltin::SignBit, Some(scalar)) = (form, ty.scalar()) {
            let bits =
                self.reinterpreted(value, Scalar::integer(scalar.bytes(), true).into(), span);
            let zero = self.integer(0, Scalar::Int, span);
            return self.binary(BinaryOp::Less, bits, zero, span);
        }
        let magnitude = self.intrinsic(Intrinsic::Plain("fabs"), &[value], ty, span);
        let infinity = Number::Float(f32::INFINITY.to_bits().into());
        let infinity = self.number(infinity, Scalar::Float.into(), span);
        let op = if let GnuBuiltin::IsFinite = form { BinaryOp::Less } else { BinaryOp::Equal };
        self.binary(op, magnitude, infinity, span)
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[ExprId],
        ty: Ty,
        span: Span,
    ) -> ExprId {
        let list = self.push_list(operands);
        self.push(ExprKind::Intrinsic(intrinsic, list), ty, span, false)
    }

    fn memory_call(
        &mut self,
        intrinsic: Intrinsic,
        [to, mut from, length]: [ExprId; 3],
        span: Span,
    ) -> ExprId {
        if intrinsic == Intrinsic::Fill {
            from = self.converted_as_if_assigned(from, Ty::INT, "pass");
            from = self.convert(from, Scalar::UChar.into());
        }
        let length =
            self.converted_as_if_assigned(length, self.environment.size_type(false).into(), "pass");
        let has_source = intrinsic == Intrinsic::Fill || self.tree[from].ty.pointee().is_some();
        match self.tree[to].ty.pointee() {
            Some(target) if has_source && target.space != Space::Constant => self.intrinsic(
                intrinsic,
                &[to, from, length],
                Ty::VOID.in_space(target.space).pointer(),
                span,
            ),
            _ => self.error(span, "this needs pointers, of which the first can be written through"),
        }
    }

    /// `__builtin_shufflevector`, as a literal of single lanes.
    fn shuffle(&mut self, arguments: &[ExprId], span: Span) -> ExprId {
        let (Some(&[left, right]), Some(indices)) = (arguments.first_chunk(), arguments.get(2..))
        else {
            return self.error(span, "`__builtin_shufflevector` needs two vectors");
        };
        let ty = self.tree[left].ty;
        let (Shape::Vector(element, count), true) = (
            ty.shape(),
            ty.is(self.tree[right].ty)
                && ty.lanes().is_some_and(|(_, count)| count <= 16)
                && Ty::is_lane_count(indices.len() as u64),
        ) else {
            return self.error(span, "`__builtin_shufflevector` needs two vectors of one type, and 2, 3, 4, 8 or 16 indices");
        };
        let pick = |checker: &mut Self, sources: [ExprId; 2], index: ExprId| match checker
            .integer_value(index)
        {
            Some(lane) if (-1..2 * i128::from(count)).contains(&lane) => {
                let lane = lane.max(0) as u8;
                let kind =
                    ExprKind::Lanes(sources[usize::from(lane / count)], (lane % count).into());
                checker.push(kind, element.into(), span, false)
            }
            _ => checker
                .error(checker.tree[index].span, "this must be the constant index of a component"),
        };
        self.with_reused(left, |it, left| {
            it.with_reused(right, |it, right| {
                let lanes: Vec<ExprId> =
                    indices.iter().map(|&index| pick(it, [left, right], index)).collect();
                it.vector_literal(Ty::vector(element, lanes.len() as u8), &lanes, span)
            })
        })
    }
}

/// The narrowest integer of at least 32 bits that has each value of these.
fn holding_all(scalars: [Scalar; 3]) -> Option<Scalar> {
    let is_signed = scalars.iter().any(|it| it.is_signed());
    let bits = scalars.map(|it| it.bits() + u32::from(is_signed && !it.is_signed()));
    let bytes = [4, 8, 16].into_iter().find(|bytes| bits.iter().all(|&it| it <= 8 * bytes))?;
    Some(Scalar::integer(bytes.into(), is_signed))
}
