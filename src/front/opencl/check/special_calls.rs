//! What looks like a call, but has no prototype in OpenCL C: `as_type`, `printf`, `to_global`, and
//! the `__builtin_*` that take types. It is also the way to the others of that kind.

use super::atomic_builtins::AtomicBuiltin;
use super::gnu_builtins::GnuBuiltin;
use super::scopes::nearest;
use super::{Checker, Parsed};
use crate::front::opencl::entities::{Callee, Traits};
use crate::front::opencl::messages;
use crate::front::opencl::text::{Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{FunctionType, Layouts, Qualifiers, Scalar, Shape, Space, Ty};
use crate::ir::Symbol;

/// How the names of clang's own builtins start.
const CLANG_PREFIXES: [&str; 6] =
    ["__builtin_", "__sync_", "__atomic_", "__c11_atomic_", "__opencl_atomic_", "__scoped_atomic_"];

/// Those that are suggested for an unknown `__builtin_*`.
const COMMON_BUILTINS: &str = "add_overflow assume astype bit_cast bswap32 bswap64 choose_expr clz \
    constant_p convertvector ctz expect memcpy memmove memset mul_overflow offsetof popcount prefetch \
    shufflevector sub_overflow trap unreachable";

/// A `__builtin_*` that takes a type.
#[derive(Clone, Copy)]
enum TypeBuiltin {
    AsType,
    BitCast,
    ConvertVector,
    OffsetOf,
    TypesCompatible,
}

impl TypeBuiltin {
    fn named(name: &[u8]) -> Option<TypeBuiltin> {
        Some(match name.strip_prefix(b"__builtin_")? {
            b"astype" => TypeBuiltin::AsType,
            b"bit_cast" => TypeBuiltin::BitCast,
            b"convertvector" => TypeBuiltin::ConvertVector,
            b"offsetof" => TypeBuiltin::OffsetOf,
            b"types_compatible_p" => TypeBuiltin::TypesCompatible,
            _ => return None,
        })
    }
}

/// For `__has_builtin`.
pub fn is_special_builtin(name: &str) -> bool {
    TypeBuiltin::named(name.as_bytes()).is_some()
        || GnuBuiltin::named(name).is_some()
        || AtomicBuiltin::named(name).is_some()
        || name == "__builtin_printf"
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
        let Some(form) = TypeBuiltin::named(name.bytes()) else { return Ok(None) };
        let span = Span { first, last: self.closing(self.position), main: first };
        self.advance();
        let result = self.nested(|checker| match form {
            TypeBuiltin::OffsetOf => checker.offset_of(span),
            TypeBuiltin::TypesCompatible => {
                let left = checker.type_name()?;
                checker.expect(Kind::Comma)?;
                let is_same = left.is_compatible(checker.type_name()?);
                Ok(checker.integer(is_same.into(), Scalar::Int, span))
            }
            TypeBuiltin::BitCast => {
                let ty = checker.type_name()?;
                checker.expect(Kind::Comma)?;
                let operand = checker.assignment()?;
                let operand = checker.value(operand);
                Ok(checker.reinterpreted(operand, ty, span))
            }
            _ => {
                let operand = checker.assignment()?;
                let operand = checker.value(operand);
                checker.expect(Kind::Comma)?;
                let ty = checker.type_name()?;
                Ok(match form {
                    TypeBuiltin::AsType => checker.reinterpreted(operand, ty, span),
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
        let zero = self.integer(0, Scalar::Int, span);
        let null = self.convert(zero, ty.or_in_space(Space::Private).pointer());
        let object = self.dereference(null, span);
        let member = self.member(object, false, Span::of(name));
        let member = self.postfix(member)?;
        Ok(match self.constant_address(member) {
            _ if self.tree[member].ty.is_error() => member,
            Some(bytes) => self.integer(bytes, self.environment.size_type(false), span),
            None => self.error(span, "this offset is no constant"),
        })
    }

    pub(super) fn reinterpreted(&mut self, operand: ExprId, to: Ty, span: Span) -> ExprId {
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
            if from.handle().or(to.handle()).is_some() {
                self.unsupported(span.main, "reinterpreting an image or its like");
                return self.poison(span);
            }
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

    /// clang has far more of them, so it may well be no typo.
    fn unknown_builtin(&mut self, name: Name, token: TokenIndex) {
        let mut message = messages::unsupported(self.place(Span::of(token)), &format!("`{name}`"));
        if let Some(stem) = name.bytes().strip_prefix(b"__builtin_").filter(|it| !it.is_empty())
            && let Some(meant) = nearest(Name::new(stem), COMMON_BUILTINS.split(' ').map(Name::new))
        {
            message = message.help(format!("did you mean `__builtin_{meant}`?"));
        }
        self.report(message, token);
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
                let ty = self.reinterpretable_type(type_name)?;
                Some(self.with_arguments(name, arguments, span, |it, [operand]| {
                    it.reinterpreted(operand, ty, span)
                }))
            }
            b"printf" | b"__builtin_printf" if self.rules.version >= (1, 2) => {
                let mut character = Ty::from(Scalar::Char).in_space(Space::Constant);
                character.qualifiers = Qualifiers::CONST;
                let callee = runtime_callee(name, "printf", Ty::INT, &[character.pointer()], true);
                self.check_format(arguments);
                Some(self.call_of(callee, arguments, span))
            }
            [b'_', b'_', ..] => {
                let text = name.text();
                if let Some(builtin) = GnuBuiltin::named(&text) {
                    Some(self.gnu_call(builtin, name, arguments, span))
                } else if let Some(builtin) = AtomicBuiltin::named(&text) {
                    Some(self.atomic_call(builtin, name, arguments, span))
                } else if CLANG_PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
                    self.unknown_builtin(name, span.main);
                    Some(self.poison(span))
                } else {
                    None
                }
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

    /// The type that follows an `as_`.
    fn reinterpretable_type(&self, name: &[u8]) -> Option<Ty> {
        let digits = name.iter().rev().take_while(|it| it.is_ascii_digit()).count();
        let (stem, lanes) = name.split_at(name.len() - digits);
        let element = match stem {
            b"size_t" | b"uintptr_t" if digits == 0 => self.environment.size_type(false),
            b"ptrdiff_t" | b"intptr_t" if digits == 0 => self.environment.size_type(true),
            _ => Scalar::ALL
                .into_iter()
                .find(|it| it.element().is_some() && it.name().as_bytes() == stem)?,
        };
        let lanes = match lanes {
            b"" => 1,
            b"2" | b"3" | b"4" | b"8" => lanes[0] - b'0',
            b"16" => 16,
            _ => return None,
        };
        Some(Ty::vector(element, lanes))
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
}
