//! Declarators: the pointers, arrays and parameters around a name.

use smallvec::SmallVec;

use super::attributes::Attributes;
use super::specifiers::{Qualification, Specifiers, Storage};
use super::{Checker, MAX_NESTING, Parsed};
use crate::front::opencl::text::{Keyword, Kind};
use crate::front::opencl::tree::{Span, TokenIndex};
use crate::front::opencl::types::{FunctionType, Layouts, Qualifiers, Shape, Space, Ty};

pub struct Declarator {
    /// `None` in the name of a type.
    pub name: Option<TokenIndex>,
    pub ty: Ty,
    /// With those of the specifiers.
    pub attributes: Attributes,
    /// If it declares a function.
    pub parameters: Vec<DeclaredParameter>,
    /// If it declares an array: those in its brackets, which a parameter's pointer gets.
    bracket_qualifiers: Qualifiers,
}

#[derive(Clone, Copy)]
pub struct DeclaredParameter {
    pub name: Option<TokenIndex>,
    /// With its own qualifiers.
    pub ty: Ty,
    /// Its name, or else its first token.
    pub token: TokenIndex,
}

/// One step from a type to another.
enum Derivation {
    Pointer(Qualification),
    Closure,
    Array(Option<u64>, Qualifiers),
    Function(Vec<DeclaredParameter>, bool),
}

/// In the order in which they apply, with their tokens.
type Derivations = SmallVec<[(Derivation, TokenIndex); 3]>;

impl Checker<'_> {
    /// As in a cast or a `sizeof`.
    pub(super) fn type_name(&mut self) -> Parsed<Ty> {
        let specifiers = self.specifiers()?;
        if specifiers.storage != Storage::Unstated {
            self.error_at(specifiers.first, "the name of a type has no storage class");
        }
        let declarator = self.declarator(&specifiers)?;
        if let Some(name) = declarator.name {
            self.move_to(name);
            return Err(self.expected("the end of the type"));
        }
        Ok(declarator.ty)
    }

    pub(super) fn name_of(&mut self, declarator: &Declarator) -> Parsed<TokenIndex> {
        declarator.name.ok_or_else(|| self.expected("a name"))
    }

    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        let (ty, attributes) = (specifiers.ty, specifiers.attributes);
        let mut declarator = Declarator {
            name: None,
            ty,
            attributes,
            parameters: Vec::new(),
            bracket_qualifiers: Qualifiers::empty(),
        };
        let derivations = self.derivations(&mut declarator)?;
        if self.eat_keyword(Keyword::Asm) {
            self.expect(Kind::OpenParen)?;
            declarator.attributes.symbol = Some(self.string_bytes()?);
            self.expect(Kind::CloseParen)?;
        }
        self.attributes(&mut declarator.attributes)?;
        declarator.ty = self.as_vector(declarator.ty, &mut declarator.attributes);
        if declarator.attributes.space != specifiers.attributes.space {
            self.unsupported(self.previous(), "an attribute for an address space after the type");
        }
        for (derivation, at) in derivations {
            declarator.ty = match derivation {
                Derivation::Pointer(qualification) => {
                    self.pointer_to(declarator.ty, qualification, at)
                }
                Derivation::Closure => self.closure_type(declarator.ty, at),
                Derivation::Array(length, qualifiers) => {
                    declarator.bracket_qualifiers = qualifiers;
                    self.array_of(declarator.ty, length, at)
                }
                Derivation::Function(parameters, is_variadic) => {
                    declarator.parameters = parameters;
                    self.function_returning(declarator.ty, &declarator.parameters, is_variadic, at)
                }
            };
            if declarator.ty.depth() > MAX_NESTING {
                return Err(self.too_deep(MAX_NESTING));
            }
        }
        match (declarator.attributes.mode, declarator.name) {
            (None, _) => {}
            (Some((_, at)), None) => self.unsupported(at, "`mode` without a name to declare"),
            (Some((mode, at)), _) => declarator.ty = self.in_mode(declarator.ty, mode, at),
        }
        Ok(declarator)
    }

    fn derivations(&mut self, declarator: &mut Declarator) -> Parsed<Derivations> {
        let mut derivations = Derivations::new();
        self.attributes(&mut declarator.attributes)?;
        while matches!(self.token.kind, Kind::Star | Kind::Caret) {
            let is_closure = self.token.kind == Kind::Caret;
            let star = self.advance();
            let mut qualification = Qualification::default();
            while self.qualifier(&mut qualification) || self.is_at_attributes() {
                self.attributes(&mut declarator.attributes)?;
            }
            let derivation =
                if is_closure { Derivation::Closure } else { Derivation::Pointer(qualification) };
            derivations.push((derivation, star));
        }
        let mut inner = Derivations::new();
        if self.token.is_identifier() {
            declarator.name = Some(self.advance());
        } else if self.token.kind == Kind::OpenParen && self.opens_declarator() {
            self.advance();
            inner = self.nested(|it| it.derivations(declarator))?;
            self.expect(Kind::CloseParen)?;
        }
        let first_suffix = derivations.len();
        loop {
            let at = self.position;
            let suffix = match self.token.kind {
                Kind::OpenBracket if self.is_at_attributes() => {
                    self.attributes(&mut declarator.attributes)?;
                    continue;
                }
                Kind::OpenBracket => self.array_suffix()?,
                Kind::OpenParen => self.nested(|it| it.scoped(Self::parameters))?,
                _ => break,
            };
            derivations.push((suffix, at));
        }
        // In `a[2][3]`, the last applies first.
        derivations[first_suffix..].reverse();
        derivations.extend(inner);
        Ok(derivations)
    }

    /// Whether the current `(` groups a declarator, and does not start a list of parameters.
    fn opens_declarator(&self) -> bool {
        let next = self.token_at(self.after_attributes(self.position + 1));
        next.kind != Kind::CloseParen && !self.starts_type(next)
    }

    fn array_suffix(&mut self) -> Parsed<Derivation> {
        self.advance();
        let mut qualification = Qualification::default();
        while self.qualifier(&mut qualification) || self.eat_keyword(Keyword::Static) {}
        Ok(Derivation::Array(self.array_length()?, qualification.qualifiers))
    }

    /// Passes the `]` too.
    fn array_length(&mut self) -> Parsed<Option<u64>> {
        if self.eat(Kind::CloseBracket) {
            return Ok(None);
        }
        let length = self.nested(Self::assignment)?;
        let length = self.value(length);
        self.expect(Kind::CloseBracket)?;
        let (ty, span) = (self.tree[length].ty, self.tree[length].span);
        let problem = match self.integer_value(length).map(u64::try_from) {
            Some(Ok(length)) => return Ok(Some(length)),
            _ if ty.is_error() => return Ok(Some(1)),
            Some(Err(_)) => "the length of an array cannot be negative".into(),
            None if ty.is_integer() => "OpenCL C has no arrays of variable length".into(),
            None => format!("the length of an array cannot have the type {}", ty.quoted()),
        };
        self.error(span, problem);
        Ok(Some(1))
    }

    pub(super) fn closure_parameters(&mut self) -> Parsed<Vec<DeclaredParameter>> {
        match self.scoped(Self::parameters)? {
            Derivation::Function(parameters, false) => Ok(parameters),
            _ => {
                self.error_at(self.previous(), "OpenCL C has no variadic blocks");
                Err(super::Abandoned)
            }
        }
    }

    fn parameters(&mut self) -> Parsed<Derivation> {
        self.advance();
        let mut parameters = Vec::new();
        let mut is_variadic = false;
        while !parameters.is_empty() || self.token.kind != Kind::CloseParen {
            is_variadic = self.eat(Kind::Ellipsis);
            if is_variadic {
                break;
            }
            parameters.push(self.parameter()?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect_end_of_list(Kind::CloseParen)?;
        if matches!(parameters[..], [DeclaredParameter { name: None, ty, .. }] if ty.is_void() && ty.qualifiers.is_empty())
        {
            parameters.clear();
        }
        for parameter in parameters.iter_mut().filter(|parameter| parameter.ty.is_void()) {
            parameter.ty =
                self.error_type(Span::of(parameter.token), "a parameter cannot be `void`");
        }
        Ok(Derivation::Function(parameters, is_variadic))
    }

    fn parameter(&mut self) -> Parsed<DeclaredParameter> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers)?;
        let token = declarator.name.unwrap_or(specifiers.first);
        let span = Span::of(token);
        if specifiers.storage != Storage::Unstated {
            self.error(span, "a parameter has no storage class");
        }
        self.refuse_function_attributes(&declarator.attributes, token);
        let ty = match (declarator.ty.shape(), declarator.ty.element()) {
            (Shape::Function(_), _) => {
                self.error_type(span, "OpenCL C has no pointers to functions")
            }
            (Shape::Closure(..), _) => self.error_type(span, "a parameter cannot be a block"),
            // Unlike a pointer, an array that names no space is private even where there is a generic one.
            (_, Some(element)) => {
                let mut pointer = element.or_in_space(Space::Private).pointer();
                pointer.qualifiers = declarator.bracket_qualifiers;
                pointer
            }
            _ if declarator.ty.space > Space::Private => self.error_type(
                span,
                "a parameter cannot have an address space; only what it points at can",
            ),
            _ => declarator.ty,
        };
        self.check_half(ty, span);
        if let Some(name) = declarator.name {
            // Later parameters may mention it, as in a `typeof`.
            let id = self.declare_local(name, ty);
            self.tree.locals[id.0 as usize].is_used = true;
        }
        Ok(DeclaredParameter { name: declarator.name, ty, token })
    }

    /// Where a pointer points that names no space.
    pub(super) fn default_space(&self) -> Space {
        if self.rules.has_generic_space { Space::Generic } else { Space::Private }
    }

    fn pointer_to(&mut self, pointee: Ty, qualification: Qualification, at: TokenIndex) -> Ty {
        match pointee.shape() {
            Shape::Error => Ty::ERROR,
            Shape::Function(_) => {
                self.error_type(Span::of(at), "OpenCL C has no pointers to functions")
            }
            _ if super::restrictions::is_only_named_directly(pointee) => self.error_type(
                Span::of(at),
                format!("OpenCL C has no pointers to {}", pointee.quoted()),
            ),
            _ => self.qualified(
                pointee.or_in_space(self.default_space()).pointer(),
                qualification,
                at,
            ),
        }
    }

    fn array_of(&mut self, element: Ty, length: Option<u64>, at: TokenIndex) -> Ty {
        let problem = match self.environment.size(element) {
            _ if element.is_error() => return Ty::ERROR,
            _ if super::restrictions::is_only_named_directly(element) => {
                format!("OpenCL C has no arrays of {}", element.quoted())
            }
            None => format!("an array cannot hold the incomplete type {}", element.quoted()),
            Some(size)
                if size.saturating_mul(length.unwrap_or(0)) > self.environment.max_size() =>
            {
                "this array is too large".into()
            }
            Some(_) => return element.array(length),
        };
        self.error_type(Span::of(at), problem)
    }

    fn function_returning(
        &mut self,
        mut result: Ty,
        parameters: &[DeclaredParameter],
        is_variadic: bool,
        at: TokenIndex,
    ) -> Ty {
        let span = Span::of(at.saturating_sub(1));
        if matches!(result.shape(), Shape::Array(..) | Shape::Function(_))
            || super::restrictions::is_only_named_directly(result)
        {
            result = self.error_type(span, format!("a function cannot return {}", result.quoted()));
        } else if result.space != Space::Unstated {
            self.error(span, "the result of a function cannot have an address space");
        }
        self.check_half(result, span);
        let params = parameters.iter().map(|parameter| parameter.ty.unqualified()).collect();
        Ty::new(Shape::Function(
            FunctionType { result: result.unqualified(), params, is_variadic }.intern(),
        ))
    }
}
