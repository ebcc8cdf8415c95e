//! Clang's blocks, which are called *closures* here, as a `Block` is a compound statement.
//!
//! OpenCL C lets nothing choose among closures at run time, so the type of each literal, and of each
//! variable that it initialises, names its function. The value is a generic pointer to a *literal*: a
//! struct of its own size and alignment, the function's address, and a copy of each captured variable.

use std::cmp::Reverse;

use super::declarators::DeclaredParameter;
use super::expressions::Arguments;
use super::functions::{Definition, FunctionHeader, Parameter};
use super::{Abandoned, Checker, KernelAttributes, Parsed};
use crate::front::opencl::entities::{Callee, Entity, StaticVariable, Traits};
use crate::front::opencl::interned::Interned;
use crate::front::opencl::text::{Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{
    FunctionType, Layouts, Member, Qualifiers, Record, Scalar, Shape, Space, Ty,
};
use crate::ir::{Linkage, Symbol};

/// A closure whose body is being checked.
pub struct OpenClosure {
    /// The variables before this one stand outside it.
    first_local: LocalId,
    captures: Vec<LocalId>,
}

/// What stands between a `^` and its `{`.
struct Heading {
    result: Option<Ty>,
    parameters: Vec<DeclaredParameter>,
}

pub fn generic_pointer() -> Ty {
    Ty::VOID.in_space(Space::Generic).pointer()
}

/// The function behind a closure of this type. It takes the literal first.
pub fn invoked(ty: Interned<FunctionType>, symbol: Symbol) -> Callee {
    let params = [generic_pointer()].into_iter().chain(ty.params.iter().copied()).collect();
    let ty = FunctionType { result: ty.result, params, is_variadic: false }.intern();
    Callee {
        name: Name::new(symbol.as_str()),
        symbol,
        ty,
        traits: Traits::STATIC | Traits::MAY_BE_UNUSED,
    }
}

impl Heading {
    fn ty(&self, result: Ty) -> Interned<FunctionType> {
        let params = self.parameters.iter().map(|it| it.ty.unqualified()).collect();
        FunctionType { result, params, is_variadic: false }.intern()
    }
}

impl Checker<'_> {
    pub(super) fn has_blocks(&self) -> bool {
        self.rules.version >= (2, 0)
    }

    /// The type that a `^` in a declarator makes.
    pub(super) fn closure_type(&mut self, function: Ty, at: TokenIndex) -> Ty {
        let problem = match function.shape() {
            Shape::Error => return function,
            _ if !self.has_blocks() => "blocks need OpenCL C 2.0",
            Shape::Function(ty) if !ty.is_variadic => return Ty::new(Shape::Closure(ty, None)),
            _ => "a block needs a list of parameters, without `...`",
        };
        self.error_type(Span::of(at), problem)
    }

    /// From its `^` on.
    fn heading(&mut self) -> Parsed<Heading> {
        let caret = self.advance();
        let heading = match self.token.kind {
            Kind::OpenBrace => Heading { result: None, parameters: Vec::new() },
            Kind::OpenParen => Heading { result: None, parameters: self.closure_parameters()? },
            _ => {
                let specifiers = self.specifiers()?;
                let declarator = self.declarator(&specifiers)?;
                let result = match declarator.ty.shape() {
                    Shape::Function(function) => function.result,
                    _ => declarator.ty.unqualified(),
                };
                Heading { result: Some(result), parameters: declarator.parameters }
            }
        };
        self.attributes(&mut Default::default())?;
        if self.token.kind != Kind::OpenBrace {
            return Err(self.expected("`{`"));
        }
        let result = heading.result.filter(|it| !it.is_void());
        let mut types = heading.parameters.iter().map(|it| it.ty).chain(result);
        if let Some(ty) =
            types.find(|&it| self.environment.size(it).is_none() || it.element().is_some())
        {
            self.error_at(caret, format!("a block cannot take or return {}", ty.quoted()));
            return Err(Abandoned);
        }
        Ok(heading)
    }

    /// Its positions count from the current token.
    fn closure_header(&self, callee: Callee, heading: &Heading) -> FunctionHeader {
        let start = self.tokens.site(self.position);
        let own = heading.parameters.iter().map(|parameter| Parameter {
            name: parameter.name.map(|name| self.token_at(name).name),
            ty: parameter.ty,
            offset: self.tokens.site(parameter.token).relative_to(start),
        });
        let literal = Parameter { name: None, ty: generic_pointer(), offset: 0 };
        FunctionHeader {
            callee,
            name_offset: 0,
            parameters: [literal].into_iter().chain(own).collect(),
            kernel: KernelAttributes::default(),
            contraction: self.contraction,
        }
    }

    /// `^{ ... }`, at its `^`.
    pub(super) fn closure(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        if !self.has_blocks() {
            self.error_at(first, "blocks need OpenCL C 2.0");
            return Err(Abandoned);
        }
        let heading = self.heading()?;
        let brace = self.position;
        let first_local = LocalId(self.tree.locals.len() as u32);
        let Some(function) = &mut self.function else {
            self.unsupported(first, "a block outside functions that initialises no variable");
            return Err(Abandoned);
        };
        let symbol = function.closure_symbol();
        function.closures.push(OpenClosure { first_local, captures: Vec::new() });
        let outer_result = std::mem::replace(&mut function.result, heading.result);
        let outer_jumps = std::mem::take(&mut function.jumps);
        let mut header = self.closure_header(invoked(heading.ty(Ty::VOID), symbol), &heading);
        let body = self.scoped(|checker| {
            checker.declare_parameters(&header.parameters[1..]);
            checker.block_in_scope()
        });
        self.check_labels();
        let function = self.function.as_mut().expect("it was there before the body");
        function.jumps = outer_jumps;
        let result = std::mem::replace(&mut function.result, outer_result).unwrap_or(Ty::VOID);
        let mut captures = function.closures.pop().expect("it was pushed").captures;
        let body = body?;

        let ty = heading.ty(result);
        header.callee = invoked(ty, symbol);
        captures.sort_by_key(|&it| Reverse(self.environment.align(self.tree[it].ty)));
        let span = Span { first, last: self.previous(), main: first };
        let Some(record) = self.literal_record(&captures) else {
            return Ok(self.error(span, "this block captures too much"));
        };
        let value = self.closure_value(ty, symbol, record, &captures, span);
        self.tree.closures.push(Closure { header, body, brace, first_local, captures, record });
        Ok(value)
    }

    /// Notes a use of a variable. Returns its type here, as a closure cannot change its copy.
    pub(super) fn captured(&mut self, id: LocalId) -> Ty {
        let mut ty = self.tree[id].ty;
        let Some(function) = &mut self.function else { return ty };
        let mut is_captured = false;
        for closure in function.closures.iter_mut().filter(|it| id.0 < it.first_local.0) {
            is_captured = true;
            if !closure.captures.contains(&id) {
                closure.captures.push(id);
            }
        }
        if is_captured {
            ty.qualifiers |= Qualifiers::CONST;
        }
        ty
    }

    fn literal_record(&mut self, captures: &[LocalId]) -> Option<Interned<Record>> {
        let captured = captures.iter().map(|&it| self.tree[it].ty.unqualified());
        let members: Vec<Member> = [Ty::INT, Ty::INT, generic_pointer()]
            .into_iter()
            .chain(captured)
            .map(|ty| Member {
                name: None,
                ty,
                size: self.environment.size(ty).unwrap_or(0),
                align: self.environment.align(ty),
            })
            .collect();
        let id = self.new_record(false, Some(Name::new("__block_literal")), None);
        let record = Record::lay_out(id, &members, Default::default(), &self.environment)?;
        self.environment.own_records.insert(id, record);
        Some(record)
    }

    /// Makes the literal. One that captures nothing is a constant in global memory.
    fn closure_value(
        &mut self,
        ty: Interned<FunctionType>,
        symbol: Symbol,
        record: Interned<Record>,
        captures: &[LocalId],
        span: Span,
    ) -> ExprId {
        let mut values = vec![
            self.integer(record.size.into(), Scalar::Int, span),
            self.integer(record.align.into(), Scalar::Int, span),
            self.closure_function(invoked(ty, symbol), false, span),
        ];
        for &id in captures {
            let ty = self.tree[id].ty;
            let variable = self.push_lvalue(ExprKind::Local(id), ty, span, false);
            values.push(self.push(ExprKind::Load(variable), ty.unqualified(), span, false));
        }
        let contents =
            Initializer::Members((0..).zip(values.into_iter().map(Initializer::Value)).collect());
        let literal_type = Ty::new(Shape::Record(record.id));
        let literal = match &mut self.function {
            Some(function) if captures.is_empty() => {
                let name = Name::new("__block_literal_global");
                let mut ty = literal_type.in_space(Space::Global);
                ty.qualifiers = Qualifiers::CONST;
                let symbol = function.static_symbol(name);
                let variable = StaticVariable::internal(name, symbol, ty, record.align);
                self.tree.statics.push(StaticDefinition {
                    variable,
                    linkage: Linkage::Internal,
                    initializer: Some(contents),
                    token: span.main,
                });
                self.push_lvalue(ExprKind::Variable(variable), ty, span, true)
            }
            _ => self.temporary(literal_type, contents, span),
        };
        let address = self.address_of(literal, span);
        let address = self.convert(address, generic_pointer());
        let ty = Ty::new(Shape::Closure(ty, Some(symbol)));
        self.push(ExprKind::Reinterpret(address), ty, span, captures.is_empty())
    }

    pub(super) fn closure_function(
        &mut self,
        callee: Callee,
        as_kernel: bool,
        span: Span,
    ) -> ExprId {
        self.tree.callees.push(callee);
        let callee = self.tree.callees.len() as u32 - 1;
        self.push(ExprKind::ClosureFunction { callee, as_kernel }, generic_pointer(), span, true)
    }

    /// A variable that lasts captures nothing. So it needs no memory: each use makes a literal.
    pub(super) fn value_of_static_closure(&mut self, ty: Ty, span: Span) -> ExprId {
        match ty.shape() {
            Shape::Closure(function, Some(symbol))
                if self.function.is_some()
                    && let Some(record) = self.literal_record(&[]) =>
            {
                self.closure_value(function, symbol, record, &[], span)
            }
            _ => {
                self.unsupported(span.main, "this use of a block outside functions");
                self.poison(span)
            }
        }
    }

    /// The rest of the declaration of a variable that holds a closure.
    pub(super) fn closure_variable(
        &mut self,
        token: TokenIndex,
        declared: Ty,
        lasts: bool,
        statements: &mut Vec<Statement>,
    ) -> Parsed {
        let name = self.token_at(token).name;
        if !self.eat(Kind::Assign) {
            self.error_at(token, "a block variable needs an initialiser");
            self.declare_new(token, super::scopes::UNDECLARED);
            return Ok(());
        }
        let (ty, value) = match declared.shape() {
            Shape::Closure(function, _)
                if self.function.is_none() && self.token.kind == Kind::Caret =>
            {
                (self.closure_of_file(name, function.result)?, None)
            }
            _ => {
                let value = self.assignment()?;
                let value = self.value(value);
                (self.tree[value].ty, Some(value))
            }
        };
        let mut ty = match ty {
            _ if ty.is_error() => ty,
            _ if !ty.is(declared) => {
                let text = format!("cannot initialise {} from {}", declared.quoted(), ty.quoted());
                self.error_type(Span::of(token), text)
            }
            _ if lasts && value.is_some_and(|it| !self.tree[it].is_constant) => {
                self.error_type(Span::of(token), "such a block cannot capture variables")
            }
            _ => ty,
        };
        ty.qualifiers = Qualifiers::CONST;
        if lasts {
            let align = self.environment.align(ty);
            let (symbol, ty) = (Symbol::new(""), ty.in_space(Space::Global));
            let variable = StaticVariable::internal(name, symbol, ty, align);
            self.declare_new(token, Entity::Variable(variable));
            return Ok(());
        }
        let id = self.declare_local(token, ty.in_space(Space::Private));
        let kind = StatementKind::Declaration(id, value.map(Initializer::Value));
        statements.push(Statement { kind, token, has_label: false });
        Ok(())
    }

    /// One outside functions is a function of the file's, whose body is checked later.
    fn closure_of_file(&mut self, variable: Name, declared_result: Ty) -> Parsed<Ty> {
        let heading = self.heading()?;
        let ty = heading.ty(heading.result.unwrap_or(declared_result));
        let symbol = Symbol::new(&format!("{}_block_invoke", crate::ir::escape(variable.bytes())));
        let header = self.closure_header(invoked(ty, symbol), &heading);
        let open = self.position;
        self.move_to(self.closing_brace(open) + 1);
        self.definitions.push(Definition { header, body: open..self.position });
        Ok(Ty::new(Shape::Closure(ty, Some(symbol))))
    }

    /// The arguments are values.
    pub(super) fn call_closure(
        &mut self,
        closure: ExprId,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        let closure = self.value(closure);
        let Shape::Closure(ty, Some(symbol)) = self.tree[closure].ty.shape() else {
            return self.poison(span);
        };
        if ty.params.len() != arguments.len() {
            let name = self.token_at(span.main).name;
            return self.wrong_count(name, ty.params.len(), arguments, span);
        }
        let mut all = Arguments::from_slice(&[self.literal_of(closure)]);
        all.extend_from_slice(arguments);
        self.call_of(invoked(ty, symbol), &all, span)
    }

    pub(super) fn literal_of(&mut self, closure: ExprId) -> ExprId {
        self.push(ExprKind::Reinterpret(closure), generic_pointer(), self.tree[closure].span, false)
    }
}
