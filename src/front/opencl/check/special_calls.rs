//! What looks like a call, but has no prototype in OpenCL C: `as_type`, `printf`, the functions of
//! pipes, and the `__builtin_*` of GNU C and clang.

use super::{Checker, Parsed};
use crate::builtins::Handle;
use crate::front::opencl::entities::{Callee, Entity, Traits};
use crate::front::opencl::text::{Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{FunctionType, Layouts, Qualifiers, Scalar, Shape, Space, Ty};
use crate::ir::Symbol;

/// What follows `__builtin_`.
#[derive(Clone, Copy)]
enum Special {
    // These take types or designators.
    AsType,
    ConvertVector,
    OffsetOf,
    TypesCompatible,
    // These take expressions.
    Choose,
    IsConstant,
    Expect,
    Assume,
    Unreachable,
    Shuffle,
    Constant(Scalar, u64),
    /// An intrinsic on operands of one type, how many it takes, and the type that the result is given.
    Lanewise(Intrinsic, Scalar, usize, Scalar),
    Rotate(&'static str, Scalar),
    Memory(Intrinsic),
    /// It gives its first operand, and says something of it that changes no result.
    Hint,
    IsNan,
    IsInfinite,
    IsFinite,
}

fn special(name: &str) -> Option<Special> {
    use Intrinsic::{Counting, Plain};
    use Scalar::*;
    use Special::*;
    let name = name.strip_prefix("__builtin_")?;
    let count = |intrinsic, operand| Lanewise(intrinsic, operand, 1, Int);
    let math = |stem, operands| {
        let scalar = if name.len() > 4 && name.ends_with('f') { Float } else { Double };
        Lanewise(Plain(stem), scalar, operands, scalar)
    };
    let unsigned = |bits: &str| {
        Some(Scalar::integer(
            bits.parse::<u64>().ok().filter(|it| [8, 16, 32, 64].contains(it))? / 8,
            false,
        ))
    };
    Some(match name {
        "astype" => AsType,
        "convertvector" => ConvertVector,
        "offsetof" => OffsetOf,
        "types_compatible_p" => TypesCompatible,
        "choose_expr" => Choose,
        "constant_p" => IsConstant,
        "expect" => Expect,
        "assume" => Assume,
        "unpredictable" => Hint,
        "isnan" => IsNan,
        "isinf" => IsInfinite,
        "isfinite" => IsFinite,
        "unreachable" => Unreachable,
        "shufflevector" => Shuffle,
        "inff" | "huge_valf" => Constant(Float, f32::INFINITY.to_bits().into()),
        "inf" | "huge_val" => Constant(Double, f64::INFINITY.to_bits()),
        "nanf" => Constant(Float, 0x7fc0_0000),
        "nan" => Constant(Double, 0x7ff8 << 48),
        "clz" => count(Counting("ctlz"), UInt),
        "clzll" => count(Counting("ctlz"), ULongLong),
        "ctzll" => count(Counting("cttz"), ULongLong),
        "popcountll" => count(Plain("ctpop"), ULongLong),
        "clzl" => count(Counting("ctlz"), ULong),
        "ctz" => count(Counting("cttz"), UInt),
        "ctzl" => count(Counting("cttz"), ULong),
        "popcount" => count(Plain("ctpop"), UInt),
        "popcountl" => count(Plain("ctpop"), ULong),
        "abs" => Lanewise(Counting("abs"), Int, 1, Int),
        "labs" => Lanewise(Counting("abs"), Long, 1, Long),
        "fabs" | "fabsf" => math("fabs", 1),
        "sqrt" | "sqrtf" => math("sqrt", 1),
        "floor" | "floorf" => math("floor", 1),
        "ceil" | "ceilf" => math("ceil", 1),
        "trunc" | "truncf" => math("trunc", 1),
        "rint" | "rintf" => math("rint", 1),
        "round" | "roundf" => math("round", 1),
        "fmin" | "fminf" => math("minnum", 2),
        "fmax" | "fmaxf" => math("maxnum", 2),
        "copysign" | "copysignf" => math("copysign", 2),
        "fma" => Lanewise(Plain("fma"), Double, 3, Double),
        "fmaf" => Lanewise(Plain("fma"), Float, 3, Float),
        "memcpy" => Memory(Intrinsic::Copy),
        "memmove" => Memory(Intrinsic::Move),
        "memset" => Memory(Intrinsic::Fill),
        _ => {
            let (stem, bits) = name.split_at(name.find(|it: char| it.is_ascii_digit())?);
            let scalar = unsigned(bits)?;
            match stem {
                "bswap" if scalar != UChar => Lanewise(Plain("bswap"), scalar, 1, scalar),
                "bitreverse" => Lanewise(Plain("bitreverse"), scalar, 1, scalar),
                "rotateleft" => Rotate("fshl", scalar),
                "rotateright" => Rotate("fshr", scalar),
                _ => return None,
            }
        }
    })
}

/// For `__has_builtin`.
pub fn is_special_builtin(name: &str) -> bool {
    special(name).is_some()
}

/// A function of the device's whose name is not mangled.
pub fn runtime_callee(
    name: Name,
    symbol: &str,
    result: Ty,
    params: &[Ty],
    is_variadic: bool,
) -> Callee {
    let ty = FunctionType { result, params: params.into(), is_variadic }.intern();
    Callee { name, symbol: Symbol::new(symbol), ty, traits: Traits::BUILTIN }
}

impl Checker<'_> {
    /// At the `(` after an undeclared name. `None` unless the name takes more than expressions.
    pub(super) fn special_form(&mut self, name: Name, first: TokenIndex) -> Parsed<Option<ExprId>> {
        let form = special(&name.text());
        let Some(
            form @ (Special::AsType
            | Special::ConvertVector
            | Special::OffsetOf
            | Special::TypesCompatible),
        ) = form
        else {
            return Ok(None);
        };
        let span = Span { first, last: self.closing(self.position), main: first };
        self.advance();
        let result = self.nested(|checker| match form {
            Special::OffsetOf => checker.offset_of(span),
            Special::TypesCompatible => {
                let left = checker.type_name()?;
                checker.expect(Kind::Comma)?;
                let is_same = left.is_compatible(checker.type_name()?);
                Ok(checker.integer(is_same.into(), Scalar::Int, span))
            }
            _ => {
                let operand = checker.assignment()?;
                let operand = checker.value(operand);
                checker.expect(Kind::Comma)?;
                let ty = checker.type_name()?;
                Ok(match form {
                    Special::AsType => checker.reinterpreted(operand, ty, span),
                    _ => checker.converted_lanes(operand, ty, span),
                })
            }
        })?;
        self.expect(Kind::CloseParen)?;
        Ok(Some(result))
    }

    fn offset_of(&mut self, span: Span) -> Parsed<ExprId> {
        let ty = self.type_name()?;
        self.expect(Kind::Comma)?;
        let name = self.expect_identifier("the name of a member")?;
        let object =
            self.push_lvalue(ExprKind::Local(LocalId(0)), ty.in_space(Space::Private), span, false);
        let member = self.member(object, false, Span::of(name));
        let member = self.postfix(member)?;
        Ok(match self.offset_within(member) {
            _ if self.tree[member].ty.is_error() => member,
            Some(bytes) => self.integer(bytes, self.environment.size_type(false), span),
            None => self.error(span, "this offset is no constant"),
        })
    }

    /// Of a member, from the start of the object that it was picked from.
    fn offset_within(&self, mut member: ExprId) -> Option<i128> {
        let mut bytes = 0i128;
        loop {
            member = match self.tree[member].kind {
                ExprKind::Local(_) => return Some(bytes),
                ExprKind::Dereference(inner) | ExprKind::AddressOf(inner) => inner,
                ExprKind::Member(whole, record, index) => {
                    bytes = bytes.wrapping_add(record.fields[index as usize].offset.into());
                    whole
                }
                ExprKind::Offset { pointer, index, .. } => {
                    let stride = self.environment.size(self.tree[pointer].ty.pointee()?)?;
                    bytes =
                        bytes.wrapping_add(self.integer_value(index)?.wrapping_mul(stride.into()));
                    pointer
                }
                _ => return None,
            };
        }
    }

    fn reinterpreted(&mut self, operand: ExprId, to: Ty, span: Span) -> ExprId {
        let (from, to) = (self.tree[operand].ty, to.unqualified());
        let has_bits = |ty: Ty| ty.lanes().is_some() || ty.pointee().is_some();
        if from.is_error() || to.is_error() {
            return self.poison(span);
        }
        let is_null_handle = to.handle().is_some_and(super::restrictions::can_be_member)
            && self.tree[operand].is_constant;
        if !has_bits(from)
            || !has_bits(to) && !is_null_handle
            || self.environment.size(from) != self.environment.size(to)
        {
            return self.error(
                span,
                format!(
                    "cannot reinterpret {} as {}: that needs numbers of one size",
                    from.quoted(),
                    to.quoted()
                ),
            );
        }
        match (self.tree.number(operand), to.scalar()) {
            (Some(number), Some(scalar)) => {
                let bits = match number {
                    Number::Float(bits) => bits.into(),
                    _ => number.as_integer().unwrap_or_default(),
                };
                match scalar.is_float() {
                    true => self.number(
                        Number::Float(Scalar::integer(scalar.bytes(), false).wrap(bits) as u64),
                        to,
                        span,
                    ),
                    false => self.integer(bits, scalar, span),
                }
            }
            _ => {
                self.push(ExprKind::Reinterpret(operand), to, span, self.tree[operand].is_constant)
            }
        }
    }

    fn converted_lanes(&mut self, operand: ExprId, to: Ty, span: Span) -> ExprId {
        match (self.tree[operand].ty.shape(), to.shape()) {
            (Shape::Error, _) | (_, Shape::Error) => self.poison(span),
            (Shape::Vector(_, own), Shape::Vector(_, other)) if own == other => {
                self.convert(operand, to)
            }
            _ => self.error(span, "`__builtin_convertvector` needs vectors of one length"),
        }
    }

    /// A call of an undeclared name, on values without errors. `None` if it is none of these.
    pub(super) fn special_call(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        match name.bytes() {
            [b'a', b's', b'_', type_name @ ..] => {
                let (scope, _) = self.environment.scope();
                let type_name = Name::new(type_name);
                let named = scope.names.first(type_name).filter(|it| scope.is_in_prelude(it.loc));
                let ty = match named.map(|it| it.meaning) {
                    Some(Entity::Typedef(ty)) => ty,
                    _ => Scalar::ALL
                        .into_iter()
                        .find(|it| it.element().is_some() && type_name == it.name())?
                        .into(),
                };
                Some(self.with_arguments(name, arguments, span, |it, [operand]| {
                    it.reinterpreted(operand, ty, span)
                }))
            }
            b"printf" if self.rules.version >= (1, 2) => {
                let mut character = Ty::from(Scalar::Char).in_space(Space::Constant);
                character.qualifiers = Qualifiers::CONST;
                let callee = runtime_callee(name, "printf", Ty::INT, &[character.pointer()], true);
                Some(self.call_of(callee, arguments, span))
            }
            [b'_', b'_', ..] => {
                let form = special(&name.text());
                if form.is_none() && name.bytes().starts_with(b"__builtin_") {
                    self.unsupported(span.main, &format!("`{name}`"));
                    return Some(self.poison(span));
                }
                Some(self.gnu_call(form?, name, arguments, span))
            }
            _ if self.rules.version < (2, 0) => None,
            b"to_global" | b"to_local" | b"to_private" if self.rules.has_generic_space => {
                Some(self.with_arguments(name, arguments, span, |it, [pointer]| {
                    it.narrow_to_space(name, pointer, span)
                }))
            }
            _ => self
                .pipe_call(name, arguments, span)
                .or_else(|| self.enqueue_call(name, arguments, span)),
        }
    }

    /// Checks their number first.
    fn with_arguments<const N: usize>(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        span: Span,
        build: impl FnOnce(&mut Self, [ExprId; N]) -> ExprId,
    ) -> ExprId {
        match arguments.try_into() {
            Ok(arguments) => build(self, arguments),
            Err(_) => self.wrong_count(name, N, arguments, span),
        }
    }

    pub(super) fn wrong_count(
        &mut self,
        name: Name,
        wanted: usize,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let plural = if wanted == 1 { "" } else { "s" };
        self.error(
            span,
            format!("`{name}` takes {wanted} argument{plural}, not {}", arguments.len()),
        )
    }

    fn gnu_call(&mut self, form: Special, name: Name, arguments: &[ExprId], span: Span) -> ExprId {
        match form {
            Special::Choose => {
                self.with_arguments(name, arguments, span, |it, [test, first, second]| {
                    match it.truth(test) {
                        Some(truth) => {
                            if truth {
                                first
                            } else {
                                second
                            }
                        }
                        None => it.error(it.tree[test].span, "this must be a constant integer"),
                    }
                })
            }
            Special::IsConstant => self.with_arguments(name, arguments, span, |it, [operand]| {
                it.integer(it.tree.number(operand).is_some().into(), Scalar::Int, span)
            }),
            Special::Expect => self.with_arguments(name, arguments, span, |it, [value, _]| {
                it.converted_as_if_assigned(value, Scalar::Long.into(), "pass")
            }),
            Special::Hint => self.with_arguments(name, arguments, span, |it, [value]| {
                it.converted_as_if_assigned(value, Scalar::Long.into(), "pass")
            }),
            Special::IsNan | Special::IsInfinite | Special::IsFinite => {
                self.with_arguments(name, arguments, span, |it, [value]| {
                    it.classified(form, value, span)
                })
            }
            Special::Assume => self.with_arguments(name, arguments, span, |it, [_]| {
                let nothing = it.integer(0, Scalar::Int, span);
                it.convert(nothing, Ty::VOID)
            }),
            Special::Unreachable => self.with_arguments(name, arguments, span, |it, []| {
                it.intrinsic(Intrinsic::Unreachable, &[], Ty::VOID, span)
            }),
            Special::Constant(scalar, bits) => {
                let constant = self.number(Number::Float(bits), scalar.into(), span);
                if self.rules.has_fp64 {
                    constant
                } else {
                    self.convert(constant, Scalar::Float.into())
                }
            }
            Special::Lanewise(_, _, count, _) if count != arguments.len() => {
                self.wrong_count(name, count, arguments, span)
            }
            Special::Lanewise(intrinsic, scalar, _, result) => {
                let operands: Vec<ExprId> = arguments
                    .iter()
                    .map(|&it| self.converted_as_if_assigned(it, scalar.into(), "pass"))
                    .collect();
                let constant = self.integer_value(operands[0]);
                let call = match constant
                    .and_then(|it| super::folding::bit_operation(intrinsic, it, scalar))
                {
                    Some(value) => self.integer(value, scalar, span),
                    None => self.intrinsic(intrinsic, &operands, scalar.into(), span),
                };
                self.convert(call, result.into())
            }
            Special::Rotate(stem, scalar) => {
                self.with_arguments(name, arguments, span, |it, operands: [_; 2]| {
                    let [value, count] = operands
                        .map(|operand| it.converted_as_if_assigned(operand, scalar.into(), "pass"));
                    it.with_reused(value, |it, value| {
                        it.intrinsic(
                            Intrinsic::Plain(stem),
                            &[value, value, count],
                            scalar.into(),
                            span,
                        )
                    })
                })
            }
            Special::Memory(intrinsic) => {
                self.with_arguments(name, arguments, span, |it, operands| {
                    it.memory_call(intrinsic, operands, span)
                })
            }
            _ => self.shuffle(arguments, span),
        }
    }

    /// Compares a float with itself, or its magnitude with infinity.
    fn classified(&mut self, form: Special, value: ExprId, span: Span) -> ExprId {
        let ty = self.tree[value].ty;
        if !ty.scalar().is_some_and(Scalar::is_float) {
            return self.error(span, format!("this needs a float, not {}", ty.quoted()));
        }
        if let Special::IsNan = form {
            return self
                .with_reused(value, |it, value| it.binary(BinaryOp::NotEqual, value, value, span));
        }
        let magnitude = self.intrinsic(Intrinsic::Plain("fabs"), &[value], ty, span);
        let infinity = Number::Float(f32::INFINITY.to_bits().into());
        let infinity = self.number(infinity, Scalar::Float.into(), span);
        let op = if let Special::IsFinite = form { BinaryOp::Less } else { BinaryOp::Equal };
        self.binary(op, magnitude, infinity, span)
    }

    fn intrinsic(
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
        let (Shape::Vector(element, count), true) =
            (ty.shape(), ty.is(self.tree[right].ty) && Ty::is_lane_count(indices.len() as u64))
        else {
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

    /// `to_global` and its kin.
    fn narrow_to_space(&mut self, name: Name, pointer: ExprId, span: Span) -> ExprId {
        let Some(pointee) =
            self.tree[pointer].ty.pointee().filter(|it| it.space != Space::Constant)
        else {
            return self.error(
                self.tree[pointer].span,
                format!("`{name}` needs a pointer that can be generic"),
            );
        };
        let spaces = [Space::Global, Space::Local, Space::Private];
        let space = spaces
            .into_iter()
            .find(|it| name.bytes().ends_with(it.keyword().as_bytes()))
            .unwrap_or_default();
        let generic = Ty::VOID.in_space(Space::Generic).pointer();
        let callee = runtime_callee(
            name,
            &format!("__{name}"),
            Ty::VOID.in_space(space).pointer(),
            &[generic],
            false,
        );
        let pointer = self.convert(pointer, generic);
        let call = self.call_of(callee, &[pointer], span);
        self.convert(call, pointee.in_space(space).pointer())
    }

    /// Each gets the size and the alignment of a packet as further arguments.
    fn pipe_call(&mut self, name: Name, arguments: &[ExprId], span: Span) -> Option<ExprId> {
        let text = name.text();
        let operation = text.trim_start_matches("work_group_").trim_start_matches("sub_group_");
        let (uint, reservation) =
            (Ty::from(Scalar::UInt), Ty::new(Shape::Handle(Handle::ReserveId)));
        let packet_pointer = Ty::VOID.in_space(Space::Generic).pointer();
        let (result, mut params) = match (operation, arguments.len()) {
            ("read_pipe" | "write_pipe", 4) => (Ty::INT, vec![reservation, uint, packet_pointer]),
            ("read_pipe" | "write_pipe", _) => (Ty::INT, vec![packet_pointer]),
            ("reserve_read_pipe" | "reserve_write_pipe", _) => (reservation, vec![uint]),
            ("commit_read_pipe" | "commit_write_pipe", _) => (Ty::VOID, vec![reservation]),
            ("get_pipe_num_packets" | "get_pipe_max_packets", _) => (uint, vec![]),
            _ => return None,
        };
        if arguments.len() != params.len() + 1 {
            return Some(self.wrong_count(name, params.len() + 1, arguments, span));
        }
        let pipe = self.tree[arguments[0]];
        let Shape::Pipe(packet, _) = pipe.ty.shape() else {
            return Some(
                self.error(pipe.span, format!("`{name}` needs a pipe, not {}", pipe.ty.quoted())),
            );
        };
        let is_read = pipe.ty.access_keyword() == Some("read_only");
        if operation.contains(if is_read { "write" } else { "read" }) {
            return Some(
                self.error(
                    pipe.span,
                    format!("`{name}` cannot be applied to {}", pipe.ty.quoted()),
                ),
            );
        }
        let mut arguments = arguments.to_vec();
        let mut symbol = format!("__{name}");
        if operation.starts_with("get_") {
            symbol += if is_read { "_ro" } else { "_wo" };
        } else if result == Ty::INT {
            symbol += &format!("_{}", arguments.len());
            let last = arguments.pop()?;
            if !self.tree[last]
                .ty
                .pointee()
                .is_some_and(|it| it.is_compatible(packet) && it.space != Space::Constant)
            {
                return Some(self.error(
                    self.tree[last].span,
                    format!("`{name}` needs a pointer to {}", packet.quoted()),
                ));
            }
            arguments.push(self.convert(last, packet_pointer));
        }
        for bytes in [self.environment.size(packet).unwrap_or(0), self.environment.align(packet)] {
            params.push(Ty::INT);
            arguments.push(self.integer(bytes.into(), Scalar::Int, span));
        }
        params.insert(0, pipe.ty);
        Some(self.call_of(runtime_callee(name, &symbol, result, &params, false), &arguments, span))
    }
}
