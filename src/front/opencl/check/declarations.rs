//! Declarations of types and variables, in a function or outside one.

use super::attributes::Attributes;
use super::contents::is_fixed;
use super::declarators::Declarator;
use super::specifiers::{Specifiers, Storage};
use super::{Abandoned, Checker, Parsed};
use crate::builtins::Handle;
use crate::front::opencl::entities::{Entity, StaticVariable, Traits, TypePart};
use crate::front::opencl::text::{Keyword, Kind, Loc};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Qualifiers, Shape, Space, Ty};
use crate::ir::{Linkage, Symbol, escape};

impl Checker<'_> {
    /// Checks all of the tokens, which stand outside functions.
    pub fn external_declarations(&mut self) {
        while self.token.kind != Kind::End {
            let start = self.begin_statement();
            let result = match self.token.kind {
                Kind::Semicolon => self.expect(Kind::Semicolon),
                Kind::Pragma => self.pragma().map(|pragma| {
                    self.contraction = pragma.contraction.unwrap_or(self.contraction)
                }),
                _ => self.declaration(&mut Vec::new()),
            };
            if let Err(Abandoned) = result {
                self.recover(start);
            }
        }
    }

    /// Adds a statement for each variable in private memory.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Statement>) -> Parsed {
        if self.token.keyword == Keyword::StaticAssert {
            return self.static_assertion();
        }
        if self.token.keyword == Keyword::AutoType && self.function.is_some() {
            return self.deduced_variable(statements);
        }
        let specifiers = self.specifiers()?;
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        loop {
            let declarator = self.declarator(&specifiers)?;
            let name = self.name_of(&declarator)?;
            match declarator.ty.shape() {
                _ if specifiers.storage == Storage::Typedef => self.typedef(name, &declarator),
                Shape::Function(ty) => {
                    let callee = self.declare_function(name, ty, specifiers.storage, &declarator);
                    if self.token.kind == Kind::OpenBrace {
                        return self.function_definition(name, callee, &declarator);
                    }
                    if self.function.is_none()
                        && self.starts_type(self.token)
                        && self.lists_only_names(name)
                    {
                        // What was said of the parameters' types follows from this.
                        self.messages.truncate(self.earlier_messages);
                        self.unsupported(
                            name,
                            "a definition that lists only its parameters' names",
                        );
                        return Err(Abandoned);
                    }
                }
                _ => self.variable(name, &specifiers, &declarator, statements)?,
            }
            if !self.eat(Kind::Comma) {
                return self.expect_semicolon("a declaration");
            }
        }
    }

    /// As in `f(a, b)`, from before C had prototypes.
    fn lists_only_names(&self, function: TokenIndex) -> bool {
        let first = self.token_at(function + 2);
        first.is_identifier() && !self.starts_type(first)
    }

    /// `__auto_type name = value;`
    fn deduced_variable(&mut self, statements: &mut Vec<Statement>) -> Parsed {
        self.advance();
        let token = self.expect_identifier("a name")?;
        self.expect(Kind::Assign)?;
        let value = self.assignment()?;
        let value = self.value(value);
        let mut ty = self.complete(self.tree[value].ty, token).in_space(Space::Private);
        if super::restrictions::is_only_named_directly(ty) {
            ty = self.error_type(Span::of(token), format!("{} cannot be deduced", ty.quoted()));
        }
        let id = self.declare_local(token, ty);
        let kind = StatementKind::Declaration(id, Some(Initializer::Value(value)));
        statements.push(Statement { kind, token, has_label: false });
        self.expect_semicolon("a declaration")
    }

    pub(super) fn static_assertion(&mut self) -> Parsed {
        self.advance();
        self.expect(Kind::OpenParen)?;
        let first = self.position;
        let holds = self.integer_constant()? != Some(0);
        let span = Span { first, last: self.previous(), main: first };
        let mut text = String::from("this assertion fails");
        if self.eat(Kind::Comma) {
            text = format!("{text}: {}", self.string_bytes()?);
        }
        if !holds {
            self.error(span, text);
        }
        self.expect(Kind::CloseParen)?;
        self.expect_semicolon("an assertion")
    }

    fn typedef(&mut self, token: TokenIndex, declarator: &Declarator) {
        let name = self.token_at(token).name;
        let (ty, attributes) = (declarator.ty, &declarator.attributes);
        self.refuse_function_attributes(attributes, token);
        self.note_definition(TypePart::Typedef(name), token, &[]);
        let named = if ty.is_error() { ty } else { ty.aliased(name).aligned(attributes.align) };
        let meaning =
            Entity::Typedef(if attributes.may_alias { named.aliasing_all() } else { named });
        match self.in_innermost_scope(name).map(|earlier| (earlier.meaning, earlier.loc)) {
            Some((Entity::Typedef(earlier), loc)) => {
                let is_same = earlier.is(ty)
                    && (earlier.qualifiers, earlier.space) == (ty.qualifiers, ty.space);
                if !is_same && !earlier.is_error() && !ty.is_error() {
                    self.conflict(token, format!("`{name}` already names another type"), loc);
                }
                self.declare(name, meaning, self.tokens.site(token));
            }
            _ => self.declare_new(token, meaning),
        }
    }

    fn variable(
        &mut self,
        token: TokenIndex,
        specifiers: &Specifiers,
        declarator: &Declarator,
        statements: &mut Vec<Statement>,
    ) -> Parsed {
        let (span, ty) = (Span::of(token), declarator.ty);
        self.refuse_function_attributes(&declarator.attributes, token);
        if declarator.attributes.unroll.is_some() {
            self.error(span, "`opencl_unroll_hint` must precede a loop");
        }
        if declarator.attributes.symbol.is_some() {
            self.unsupported(token, "`__asm__` after a variable");
        }
        self.check_half(ty, span);
        let ty = match ty.innermost_element().handle() {
            Some(Handle::Image(_) | Handle::Pipe(_)) => {
                self.error_type(span, format!("only a parameter can have the type {}", ty.quoted()))
            }
            _ => ty,
        };
        let lasts = self.function.is_none() || specifiers.storage != Storage::Unstated;
        if ty.is_closure() {
            return self.closure_variable(token, ty, lasts, statements);
        }
        let is_sampler_of_function = ty.is_sampler() && ty.space == Space::Constant;
        if lasts || matches!(ty.space, Space::Local | Space::Constant) && !is_sampler_of_function {
            return self.static_variable(token, ty, specifiers.storage, declarator);
        }
        if ty.space > Space::Private && !is_sampler_of_function {
            self.error(
                span,
                format!(
                    "a function's variable cannot be `{}`, unless it is `static`",
                    ty.space.keyword()
                ),
            );
        }
        statements.push(self.private_variable(token, ty.in_space(Space::Private), declarator)?);
        Ok(())
    }

    pub(super) fn refuse_function_attributes(&mut self, attributes: &Attributes, name: TokenIndex) {
        if attributes.need_function() && !self.has_erred() {
            let text = "only a function can be `kernel`, `inline` or `overloadable`, or have a \
                        kernel's attributes";
            self.error_at(name, text);
        }
    }

    fn private_variable(
        &mut self,
        token: TokenIndex,
        mut ty: Ty,
        declarator: &Declarator,
    ) -> Parsed<Statement> {
        let id = self.declare_local(token, ty);
        self.tree.locals[id.0 as usize].is_used = declarator.attributes.is_unused;
        let initializer =
            if self.eat(Kind::Assign) { Some(self.initializer(&mut ty)?) } else { None };
        if initializer.is_some() && matches!(ty.shape(), Shape::Atomic(_)) {
            self.error_at(
                token,
                "only an atomic in `global` memory can have an initialiser; use `atomic_init`",
            );
        }
        let ty = self.complete(ty, token);
        let value = self.known_value(ty, initializer.as_ref()).filter(|_| !ty.is_sampler());
        let align = self.alignment(ty, declarator);
        let local = &mut self.tree.locals[id.0 as usize];
        (local.ty, local.align, local.value) = (ty, align, value);
        Ok(Statement { kind: StatementKind::Declaration(id, initializer), token, has_label: false })
    }

    fn complete(&mut self, ty: Ty, token: TokenIndex) -> Ty {
        match self.environment.size(ty) {
            Some(_) => ty,
            None => self.error_type(
                Span::of(token),
                format!("this variable has the incomplete type {}", ty.quoted()),
            ),
        }
    }

    fn alignment(&self, ty: Ty, declarator: &Declarator) -> u64 {
        self.environment.align(ty).max(declarator.attributes.align.unwrap_or(1).into())
    }

    /// That of a number or a sampler that never changes.
    fn known_value(&self, ty: Ty, initializer: Option<&Initializer>) -> Option<Number> {
        let &Initializer::Value(value) = initializer? else { return None };
        match self.tree[value].kind {
            ExprKind::Convert(bits) if ty.is_sampler() => self.tree.number(bits),
            _ if is_fixed(ty) => self.tree.number(value),
            _ => None,
        }
    }

    fn static_variable(
        &mut self,
        token: TokenIndex,
        ty: Ty,
        storage: Storage,
        declarator: &Declarator,
    ) -> Parsed {
        let name = self.token_at(token).name;
        let mut ty = self.placed(ty, storage, token);
        let is_own = self.function.is_some() && storage != Storage::Extern;
        let earlier = if is_own { None } else { self.earlier_variable(token, ty) };
        if let (Shape::Array(_, None), Some(earlier)) = (ty.shape(), earlier) {
            ty = earlier.ty;
        }
        let symbol = match &mut self.function {
            Some(function) if is_own => function.static_symbol(name),
            _ => Symbol::new(&escape(name.bytes())),
        };
        let is_internal = is_own || self.has_internal_linkage(storage, earlier, token);
        self.tree.declares_externally |= !is_own;
        let is_weak = declarator.attributes.traits.contains(Traits::WEAK) && !is_internal;
        let declare = |checker: &mut Self, ty, initializer: Option<&Initializer>, is_new| {
            // Another file may replace a weak variable.
            let initializer = initializer.filter(|_| !is_weak);
            let value = checker.known_value(ty, initializer).or(earlier.and_then(|it| it.value));
            let contents = initializer.and_then(|it| checker.fixed_contents(ty, it));
            let align = checker.alignment(ty, declarator).max(earlier.map_or(1, |it| it.align));
            let variable =
                StaticVariable { name, symbol, ty, align, is_internal, value, contents }.intern();
            match is_new {
                true => checker.declare_new(token, Entity::Variable(variable)),
                false => {
                    checker.declare(name, Entity::Variable(variable), checker.tokens.site(token))
                }
            }
            variable
        };
        // Its initialiser may take its address.
        declare(self, ty, None, earlier.is_none());
        let wanted_constant = std::mem::replace(&mut self.wants_constant, true);
        let initializer = self.eat(Kind::Assign).then(|| self.static_initializer(&mut ty));
        self.wants_constant = wanted_constant;
        let initializer = initializer.transpose()?;
        if storage == Storage::Extern && initializer.is_none() {
            return Ok(());
        }
        let open = ty.element().filter(|_| matches!(ty.shape(), Shape::Array(_, None)));
        let defined = match open {
            // Unless a later declaration says more, it has one element.
            Some(element) if self.function.is_none() => element.array(Some(1)),
            _ => self.complete(ty, token),
        };
        self.check_static_initializer(defined, initializer.as_ref(), storage, token);
        let variable = declare(self, defined, initializer.as_ref(), false);
        if open.is_some() && !defined.is_error() {
            declare(self, ty, None, false);
        }
        let linkage = match (is_internal, is_weak) {
            (true, _) => Linkage::Internal,
            (_, true) => Linkage::Weak,
            _ => Linkage::External,
        };
        if !defined.is_sampler() && !defined.is_error() {
            self.tree.statics.push(StaticDefinition { variable, linkage, initializer, token });
        }
        Ok(())
    }

    /// Of a variable of the file's. An `extern` declaration keeps what an earlier one said.
    fn has_internal_linkage(
        &mut self,
        storage: Storage,
        earlier: Option<&StaticVariable>,
        token: TokenIndex,
    ) -> bool {
        let is_static = storage == Storage::Static;
        let Some(earlier) = earlier else { return is_static };
        if storage != Storage::Extern && is_static != earlier.is_internal {
            let name = earlier.name;
            self.error_at(
                token,
                format!("`{name}` must be `static` in both places, or in neither"),
            );
        }
        earlier.is_internal
    }

    /// The type with the address space that such a variable is in.
    fn placed(&mut self, ty: Ty, storage: Storage, token: TokenIndex) -> Ty {
        let is_automatic = self.function.is_some() && storage == Storage::Unstated;
        let keyword = ty.space.keyword();
        let problem = match (ty.space, ty.innermost_element().handle()) {
            _ if ty.is_error() => return ty,
            _ if self.function.is_some()
                && storage == Storage::Static
                && self.rules.version == (1, 2) =>
            {
                "a function's variable can be `static` only from OpenCL C 2.0 on".into()
            }
            (Space::Unstated | Space::Constant, Some(Handle::Sampler)) => {
                if ty.space == Space::Constant || ty.qualifiers.contains(Qualifiers::CONST) {
                    return ty.in_space(Space::Constant);
                }
                "such a sampler must be `const` or `constant`".into()
            }
            (_, Some(handle)) if !is_automatic || !super::restrictions::can_be_member(handle) => {
                format!("such a variable cannot have the type {}", ty.quoted())
            }
            _ if is_automatic => match &self.function {
                Some(function) if !function.is_kernel => {
                    format!("only a kernel can have a `{keyword}` variable")
                }
                _ if self.scope_depth() > 1 => {
                    format!("a `{keyword}` variable must stand in its kernel's outermost block")
                }
                _ => return ty,
            },
            (Space::Constant, _) => return ty,
            (Space::Unstated | Space::Global, _) if self.rules.version >= (2, 0) => {
                return ty.in_space(Space::Global);
            }
            _ if self.rules.version >= (2, 0) => {
                "this variable must be `global` or `constant`".into()
            }
            _ => "this variable must be `constant`, as it outlasts a kernel's launch".into(),
        };
        self.error_at(token, problem);
        ty.or_in_space(Space::Global)
    }

    /// The declaration of the file's that this one repeats, if it agrees with it.
    fn earlier_variable(&mut self, token: TokenIndex, ty: Ty) -> Option<&'static StaticVariable> {
        let declared = self.in_file_scope(self.token_at(token).name)?;
        let Entity::Variable(earlier) = declared.meaning else { return None };
        self.check_same_type(token, earlier.ty, ty, declared.loc);
        Some(earlier.get())
    }

    fn check_same_type(&mut self, token: TokenIndex, earlier: Ty, ty: Ty, loc: Loc) {
        let is_same = earlier.is_compatible(ty)
            && (earlier.qualifiers, earlier.space) == (ty.qualifiers, ty.space);
        if !is_same && !earlier.is_error() && !ty.is_error() {
            self.conflict(
                token,
                format!("this was declared as {}, not as {}", earlier.quoted(), ty.quoted()),
                loc,
            );
        }
    }

    fn check_static_initializer(
        &mut self,
        ty: Ty,
        initializer: Option<&Initializer>,
        storage: Storage,
        token: TokenIndex,
    ) {
        let problem = match initializer {
            None if ty.space == Space::Constant => "a `constant` variable needs an initialiser",
            None => return,
            Some(_) if ty.space == Space::Local => "a `local` variable cannot have an initialiser",
            Some(_) if storage == Storage::Extern && self.function.is_some() => {
                "an `extern` variable in a function cannot have an initialiser"
            }
            Some(initializer) => {
                if let Some(value) = self.first_varying(initializer) {
                    self.error(self.tree[value].span, "this initialiser must be a constant");
                }
                return;
            }
        };
        self.error_at(token, problem);
    }

    fn first_varying(&self, initializer: &Initializer) -> Option<ExprId> {
        match initializer {
            Initializer::Value(value) => {
                Some(*value).filter(|&value| !self.tree[value].is_constant)
            }
            Initializer::Members(members) => {
                members.iter().find_map(|(_, member)| self.first_varying(member))
            }
        }
    }
}
