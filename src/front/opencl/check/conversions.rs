//! Conversions: of lvalues to values, implicit ones, and casts.

use super::{Checker, folding};
use crate::builtins::Handle;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Qualifiers, Scalar, Shape, Space, Ty};

/// How one pointer type fits another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointerFit {
    Same,
    /// It gains qualifiers or becomes generic.
    Qualified,
    /// To or from `void`.
    Void,
    LosesQualifiers,
    OtherPointee,
    OtherSpace,
}

pub fn pointer_fit(from: Ty, to: Ty) -> PointerFit {
    let is_void = from.is_void() || to.is_void();
    if !to.space.encloses(from.space) || !is_void && differ_in_inner_space(from, to) {
        PointerFit::OtherSpace
    } else if !is_void && !from.is_compatible(to) {
        PointerFit::OtherPointee
    } else if !to.qualifiers.contains(from.qualifiers) {
        PointerFit::LosesQualifiers
    } else if !from.is_compatible(to) {
        PointerFit::Void
    } else if (from.qualifiers, from.space) != (to.qualifiers, to.space) {
        PointerFit::Qualified
    } else {
        PointerFit::Same
    }
}

fn differ_in_inner_space(from: Ty, to: Ty) -> bool {
    match (from.pointee(), to.pointee()) {
        (Some(from), Some(to)) => from.space != to.space || differ_in_inner_space(from, to),
        _ => false,
    }
}

impl Checker<'_> {
    /// What an expression gives where it is no operand of `&`, `sizeof` or an assignment.
    #[inline]
    pub(super) fn value(&mut self, id: ExprId) -> ExprId {
        let Expr { kind, ty, span, is_lvalue, .. } = self.tree[id];
        let known = match kind {
            ExprKind::Number(_) | ExprKind::Error => return id,
            ExprKind::Function(name, _) => {
                return self.error(
                    span,
                    format!("`{name}` can only be called: OpenCL C has no pointers to functions"),
                );
            }
            ExprKind::Local(local) => self.tree[local].value,
            ExprKind::Variable(variable) => variable.value,
            _ => None,
        };
        match ty.shape() {
            Shape::Array(element, _) => {
                let pointer = element.qualified_like(ty).or_in_space(Space::Private).pointer();
                let array = self.addressable(id);
                let is_constant = self.tree[array].is_constant && is_lvalue;
                return self.push(ExprKind::AddressOf(array), pointer, span, is_constant);
            }
            _ if !is_lvalue => return id,
            Shape::Scalar(Scalar::Half) => self.check_half(ty, span),
            Shape::Atomic(scalar) => return self.read_atomic(id, scalar),
            Shape::Void => return self.push(ExprKind::Convert(id), Ty::VOID, span, false),
            Shape::Record(record) if self.environment.record(record).is_none() => {
                return self.error(
                    span,
                    format!("there is no value of the incomplete type {}", ty.quoted()),
                );
            }
            _ => {}
        }
        if self.wants_constant
            && known.is_none()
            && let Some(Initializer::Value(value)) = self.known_contents(id)
        {
            return value;
        }
        match (known, kind) {
            (Some(bits), _) if ty.is_sampler() => {
                let bits = self.number(bits, Ty::INT, span);
                self.push(ExprKind::Convert(bits), ty.unqualified(), span, true)
            }
            (Some(number), _) => self.number(number, ty.unqualified(), span),
            (_, ExprKind::Literal(index))
                if let Initializer::Value(value) = self.tree.initializers[index as usize] =>
            {
                value
            }
            _ => self.push(ExprKind::Load(id), ty.unqualified(), span, false),
        }
    }

    /// An expression whose value is not used. Only a volatile object is then read.
    pub(super) fn discarded(&mut self, id: ExprId) -> ExprId {
        let Expr { kind, ty, .. } = self.tree[id];
        let is_read =
            ty.qualifiers.contains(Qualifiers::VOLATILE) || matches!(kind, ExprKind::Function(..));
        if is_read { self.value(id) } else { id }
    }

    /// A value that is compared with zero.
    pub(super) fn condition(&mut self, id: ExprId) -> ExprId {
        self.suspect_condition(id);
        let id = self.value(id);
        let Expr { ty, span, .. } = self.tree[id];
        match ty.shape() {
            Shape::Error | Shape::Scalar(_) | Shape::Enum(..) | Shape::Pointer(_) => id,
            Shape::Vector(..) => {
                let message = self
                    .message(span, format!("a condition must be a scalar, not {}", ty.quoted()));
                self.report(message.help("use `any` or `all`"), span.main);
                self.poison(span)
            }
            _ => self.error(
                span,
                format!("a condition must be a number or a pointer, not {}", ty.quoted()),
            ),
        }
    }

    /// Converts a value whose type is known to allow it.
    #[inline]
    pub(super) fn convert(&mut self, id: ExprId, to: Ty) -> ExprId {
        let Expr { kind, ty, span, is_constant, .. } = self.tree[id];
        let to = to.unqualified();
        if ty.is(to) || ty.is_error() {
            return id;
        }
        if let (ExprKind::Number(number), Some(from), Some(scalar)) =
            (kind, ty.scalar(), to.scalar())
            && let Some(converted) = folding::convert(number, from, scalar)
        {
            return self.number(converted, to, span);
        }
        match to.shape() {
            Shape::Error => self.poison(span),
            Shape::Vector(element, _) if !ty.is_vector() => {
                let lane = self.convert(id, element.into());
                self.push(ExprKind::Splat(lane), to, span, is_constant)
            }
            // Null is null in every address space.
            Shape::Pointer(_) if self.is_null(id) => {
                let zero = self.integer(0, Scalar::Int, span);
                self.push(ExprKind::Convert(zero), to, span, true)
            }
            // This is how `offsetof` is often defined.
            Shape::Scalar(scalar)
                if is_constant
                    && ty.pointee().is_some()
                    && let Some(address) = self.constant_address(id) =>
            {
                self.integer(self.environment.size_type(false).wrap(address), scalar, span)
            }
            _ => self.push(ExprKind::Convert(id), to, span, is_constant && !to.is_void()),
        }
    }

    /// A scalar as a vector, outside arithmetic. There `true` has all bits set.
    fn widen(&mut self, mut id: ExprId, to: Ty) -> ExprId {
        let Expr { ty, span, .. } = self.tree[id];
        if ty.is(Ty::BOOL) {
            id = self.unary(Some(UnaryOp::Negate), id, span);
        }
        self.convert(id, to)
    }

    /// Whether it is a null pointer constant: zero, perhaps cast to `void *`.
    pub(super) fn is_null(&self, id: ExprId) -> bool {
        let Expr { kind, ty, .. } = self.tree[id];
        match (kind, ty.pointee()) {
            (ExprKind::Convert(operand), Some(pointee)) => {
                let is_plain =
                    pointee.qualifiers.is_empty() && pointee.space == self.default_space();
                pointee.is_void() && is_plain && self.integer_value(operand) == Some(0)
            }
            _ => self.integer_value(id) == Some(0),
        }
    }

    /// For an assignment, an argument, an initialiser or a `return`. `verb` says which.
    #[inline]
    pub(super) fn converted_as_if_assigned(&mut self, id: ExprId, to: Ty, verb: &str) -> ExprId {
        let id = self.value(id);
        let Expr { ty: from, span, .. } = self.tree[id];
        if from.is(to) && !to.is_void() {
            return id;
        }
        let problem = match (from.shape(), to.shape()) {
            (Shape::Error, _) | (_, Shape::Error) => return self.poison(span),
            _ if from.scalar().is_some() && to.scalar().is_some() => {
                let converted = self.convert(id, to);
                self.warn_of_changed_constant(id, converted);
                self.warn_of_promotion(id, to);
                return converted;
            }
            (_, Shape::Vector(..)) if from.scalar().is_some() => return self.widen(id, to),
            (_, Shape::Atomic(scalar)) if from.scalar().is_some() => {
                return self.convert(id, scalar.into());
            }
            (_, Shape::Pointer(_)) if self.is_null(id) => None,
            (Shape::Pointer(_), Shape::Scalar(Scalar::Bool)) => None,
            (Shape::Pointer(from), Shape::Pointer(to)) => match pointer_fit(from, to) {
                PointerFit::OtherSpace => Some((None, "the address spaces differ")),
                PointerFit::OtherPointee if differ_only_in_sign(from, to) => {
                    Some((Some(Warning::PointerSign), "they point at integers of different signs"))
                }
                PointerFit::OtherPointee => {
                    Some((Some(Warning::IncompatiblePointerTypes), "they point at different types"))
                }
                PointerFit::LosesQualifiers => {
                    Some((Some(Warning::DiscardedQualifiers), "a qualifier is lost"))
                }
                _ => None,
            },
            (Shape::Pointer(_), _) if to.is_integer() => {
                Some((Some(Warning::IntConversion), "that needs a cast"))
            }
            (_, Shape::Pointer(_)) if from.is_integer() => {
                Some((Some(Warning::IntConversion), "that needs a cast"))
            }
            (_, Shape::Handle(handle)) if self.becomes_handle(id, handle) => None,
            (Shape::Vector(..), Shape::Vector(..)) => {
                Some((None, "a vector is converted only by `convert_` or `as_`"))
            }
            _ => Some((None, "the types do not fit")),
        };
        if let Some((warning, reason)) = problem {
            let Some(warning) = warning else {
                self.refuse_conversion(from, to.unqualified(), verb, reason, span);
                return self.poison(span);
            };
            let (to, from) = (to.unqualified().quoted(), from.quoted());
            let text = match warning {
                Warning::IncompatiblePointerTypes => "incompatible pointer types",
                _ => "a doubtful conversion",
            };
            self.warn(warning, span, format!("{text}, from {from} to {to}: {reason}"));
        }
        self.convert(id, to)
    }

    #[cold]
    fn refuse_conversion(&mut self, from: Ty, to: Ty, verb: &str, reason: &str, span: Span) {
        let (source, target) = (from.quoted(), to.quoted());
        let what = match verb {
            "initialise" => format!("{target} from {source}"),
            "assign" => format!("{source} to {target}"),
            _ => format!("{source} as {target}"),
        };
        let mut message = self.message(span, format!("cannot {verb} {what}: {reason}"));
        if let (Some(own), Some(other)) = (from.pointee(), to.pointee())
            && own.space != other.space
            && own.space.min(other.space) == Space::Private
        {
            message =
                message.note("a pointer that shows no address space points at `private` memory");
        }
        self.report(message, span.main);
    }

    /// Whether an integer may stand for a handle: any constant for a sampler, and zero for none.
    pub(super) fn becomes_handle(&self, id: ExprId, handle: Handle) -> bool {
        match handle {
            Handle::Sampler => {
                self.integer_value(id).is_some()
                    && self.tree[id].ty.scalar().map(Scalar::bits) == Some(32)
            }
            Handle::Event | Handle::Queue => self.integer_value(id) == Some(0),
            _ => false,
        }
    }

    /// Most devices are far slower with `double`, which a literal without its `f` brings in.
    #[inline]
    pub(super) fn warn_of_promotion(&mut self, operand: ExprId, to: Ty) {
        let Expr { ty, span, is_constant, .. } = self.tree[operand];
        if to.scalar() == Some(Scalar::Double) && ty.scalar() == Some(Scalar::Float) && !is_constant
        {
            self.warn(Warning::DoublePromotion, span, "this `float` becomes a `double`");
        }
    }

    fn warn_of_changed_constant(&mut self, before: ExprId, after: ExprId) {
        let (Some(number), Some(converted)) = (self.tree.number(before), self.tree.number(after))
        else {
            return;
        };
        let (Some(from), Some(to)) = (self.tree[before].ty.scalar(), self.tree[after].ty.scalar())
        else {
            return;
        };
        let Some(result) = converted.as_integer().filter(|_| to != Scalar::Bool) else { return };
        // Either sign will do, as in `uint mask = -1` and `int top = 0x80000000`.
        let fits = |value| {
            [true, false].iter().any(|&sign| Scalar::integer(to.bytes(), sign).wrap(value) == value)
        };
        let warning = match number.as_integer() {
            Some(value)
                if to.bits() < from.bits()
                    && !fits(value)
                    && !fits(Scalar::integer(from.bytes(), true).wrap(value)) =>
            {
                Warning::ConstantConversion
            }
            None if !folding::is_whole(number, from, converted) => Warning::LiteralConversion,
            _ => return,
        };
        self.warn(
            warning,
            self.tree[before].span,
            format!("as `{}`, this constant becomes {result}", to.name()),
        );
    }

    pub(super) fn cast(&mut self, id: ExprId, to: Ty, span: Span) -> ExprId {
        if to.is_void() {
            let id = self.discarded(id);
            return self.push(ExprKind::Convert(id), Ty::VOID, span, false);
        }
        let id = self.value(id);
        let from = self.tree[id].ty;
        self.check_half(to, span);
        let converted = match (from.shape(), to.shape()) {
            (Shape::Error, _) | (_, Shape::Error) => return self.poison(span),
            (_, Shape::Array(..) | Shape::Function(_)) => None,
            // Only the value's own type names its function.
            (Shape::Closure(..), _) if from.is(to) => return id,
            _ if from.is(to) => Some(id),
            (_, Shape::Vector(..)) if from.scalar().is_some() => Some(self.widen(id, to)),
            (_, Shape::Record(union))
                if union.is_union
                    && let Some(record) = self.environment.record(union) =>
            {
                // GNU C casts a value to a union that has a member of its type.
                let member = record.fields.iter().position(|it| it.ty.is(from));
                member.map(|index| {
                    let contents =
                        Initializer::Members(vec![(index as u64, Initializer::Value(id))]);
                    let union = self.temporary(to, contents, span);
                    self.value(union)
                })
            }
            (Shape::Pointer(own), Shape::Pointer(other)) => {
                if !own.space.encloses(other.space)
                    && !other.space.encloses(own.space)
                    && !self.is_null(id)
                {
                    let text = format!(
                        "a cast cannot change the address space of {} to that of {}",
                        from.quoted(),
                        to.quoted()
                    );
                    return self.error(span, text);
                }
                Some(self.convert(id, to))
            }
            (Shape::Pointer(_), _) => to.is_integer().then(|| self.convert(id, to)),
            (_, Shape::Pointer(_)) => from.is_integer().then(|| self.convert(id, to)),
            (_, Shape::Handle(Handle::Sampler)) => None,
            (_, Shape::Handle(handle)) => {
                self.becomes_handle(id, handle).then(|| self.convert(id, to))
            }
            _ => (from.scalar().is_some() && to.scalar().is_some()).then(|| self.convert(id, to)),
        };
        let Some(converted) = converted else {
            let mut message =
                self.message(span, format!("cannot cast {} to {}", from.quoted(), to.quoted()));
            if from.is_vector() && to.is_vector() {
                message =
                    message.help(format!("use `convert_{0}` or `as_{0}`", Ty::new(to.shape())));
            }
            self.report(message, span.main);
            return self.poison(span);
        };
        // A cast is no lvalue and has its own name for the type, even if it does nothing.
        let expr = &mut self.tree.exprs[converted.0 as usize];
        (expr.ty, expr.span.first, expr.span.last) = (to.unqualified(), span.first, span.last);
        converted
    }
}

fn differ_only_in_sign(left: Ty, right: Ty) -> bool {
    let width =
        |ty: Ty| ty.scalar().filter(|it| !it.is_float() && *it != Scalar::Bool).map(Scalar::bits);
    width(left).is_some() && width(left) == width(right)
}
