//! The grammar of expressions. What each means is left to the neighbouring files.

use smallvec::SmallVec;

use super::builtin_calls::is_builtin;
use super::scopes::UNDECLARED;
use super::{Checker, Parsed};
use crate::front::opencl::entities::Entity;
use crate::front::opencl::text::{Keyword, Kind};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Scalar, Shape, Space, Ty};

pub type Arguments = SmallVec<[ExprId; 8]>;

fn binary_op(kind: Kind) -> Option<BinaryOp> {
    use BinaryOp::*;
    Some(match kind {
        Kind::Plus | Kind::PlusAssign => Add,
        Kind::Minus | Kind::MinusAssign => Subtract,
        Kind::Star | Kind::StarAssign => Multiply,
        Kind::Slash | Kind::SlashAssign => Divide,
        Kind::Percent | Kind::PercentAssign => Remainder,
        Kind::ShiftLeft | Kind::ShiftLeftAssign => ShiftLeft,
        Kind::ShiftRight | Kind::ShiftRightAssign => ShiftRight,
        Kind::Ampersand | Kind::AmpersandAssign => BitAnd,
        Kind::Bar | Kind::BarAssign => BitOr,
        Kind::Caret | Kind::CaretAssign => BitXor,
        Kind::Equal => Equal,
        Kind::NotEqual => NotEqual,
        Kind::Less => Less,
        Kind::Greater => Greater,
        Kind::LessEqual => LessEqual,
        Kind::GreaterEqual => GreaterEqual,
        Kind::AndAnd => And,
        Kind::OrOr => Or,
        _ => return None,
    })
}

impl Checker<'_> {
    pub(super) fn expression(&mut self) -> Parsed<ExprId> {
        let mut left = self.assignment()?;
        while self.token.kind == Kind::Comma {
            let comma = self.advance();
            let right = self.assignment()?;
            let (first, right) = (self.discarded(left), self.value(right));
            let span = self.span_from(first, comma);
            if self.wants_constant && self.tree.number(first).is_some() {
                left = right;
                continue;
            }
            left = self.push(ExprKind::Comma(first, right), self.tree[right].ty, span, false);
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Parsed<ExprId> {
        let left = self.conditional_expression()?;
        // Every binary operator has been taken, so one that is left has its `=`.
        let op = binary_op(self.token.kind);
        if op.is_none() && self.token.kind != Kind::Assign {
            return Ok(left);
        }
        let operator = self.advance();
        let right = self.nested(Self::assignment)?;
        let span = self.span_from(left, operator);
        Ok(match op {
            Some(op) => self.compound_assignment(op, left, right, span),
            None => self.assign(left, right, span),
        })
    }

    /// `None` if it is none, which has been reported.
    pub(super) fn integer_constant(&mut self) -> Parsed<Option<i128>> {
        let expression = self.nested(Self::conditional_expression)?;
        let expression = self.value(expression);
        let value = self.integer_value(expression);
        if value.is_none() && !self.tree[expression].ty.is_error() {
            self.error(self.tree[expression].span, "this must be a constant integer");
        }
        Ok(value)
    }

    #[inline]
    fn conditional_expression(&mut self) -> Parsed<ExprId> {
        let first = self.cast_expression()?;
        let condition = self.binary_expression(first, 1)?;
        if self.token.kind != Kind::Question {
            return Ok(condition);
        }
        let operator = self.advance();
        let if_true = if self.token.kind == Kind::Colon {
            None
        } else {
            Some(self.nested(Self::expression)?)
        };
        self.expect(Kind::Colon)?;
        let if_false = self.nested(Self::conditional_expression)?;
        let span = self.span_from(condition, operator);
        Ok(match if_true {
            Some(if_true) => self.conditional(condition, if_true, if_false, span),
            None => self.with_reused(condition, |it, reused| {
                it.conditional(reused, reused, if_false, span)
            }),
        })
    }

    /// Takes the operators after `left` that bind at least so tightly.
    fn binary_expression(&mut self, mut left: ExprId, least_precedence: u8) -> Parsed<ExprId> {
        while self.token.kind.precedence() >= least_precedence {
            let kind = self.token.kind;
            let operator = self.advance();
            let right = self.cast_expression()?;
            let right = self.binary_expression(right, kind.precedence() + 1)?;
            let op = binary_op(kind).expect("what has a precedence is an operator");
            self.suspect_precedence(op, [left, right], operator);
            left = self.binary(op, left, right, self.span_from(left, operator));
        }
        Ok(left)
    }

    fn cast_expression(&mut self) -> Parsed<ExprId> {
        if self.token.kind == Kind::OpenParen && self.starts_type(self.next_token()) {
            return self.nested(Self::after_type);
        }
        self.unary_expression()
    }

    /// A cast, a vector literal or a compound literal.
    fn after_type(&mut self) -> Parsed<ExprId> {
        let first = self.position;
        let ty = self.type_in_brackets()?;
        let next = self.next_token();
        let literal = match self.token.kind {
            Kind::OpenBrace => self.compound_literal(ty, first)?,
            Kind::OpenParen
                if ty.is_vector() && !self.starts_type(next) && next.kind != Kind::OpenBrace =>
            {
                let parts = self.arguments()?;
                let span = Span { first, last: self.previous(), main: first };
                match parts[..] {
                    // What follows belongs to a vector that is cast, as in `(int2)(v).xy`.
                    [only] if self.is_postfix_next() && self.tree[only].ty.scalar().is_none() => {
                        let operand = self.postfix(only)?;
                        return Ok(self.cast(operand, ty, Span { last: self.previous(), ..span }));
                    }
                    // In a literal `true` is 1, though a cast to a vector makes it -1.
                    [only] if self.tree[only].ty.is(Ty::BOOL) => {
                        let number = self.cast(only, Ty::INT, span);
                        self.cast(number, ty, span)
                    }
                    [only] => self.cast(only, ty, span),
                    _ => self.vector_literal(ty, &parts, span),
                }
            }
            _ => {
                let operand = self.cast_expression()?;
                return Ok(self.cast(
                    operand,
                    ty,
                    Span { first, last: self.previous(), main: first },
                ));
            }
        };
        self.postfix(literal)
    }

    fn is_postfix_next(&self) -> bool {
        use Kind::*;
        matches!(self.token.kind, OpenBracket | OpenParen | Dot | Arrow | Increment | Decrement)
    }

    fn unary_expression(&mut self) -> Parsed<ExprId> {
        use Kind::*;
        let (kind, keyword) = (self.token.kind, self.token.keyword);
        match keyword {
            Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep => {
                return self.nested(Self::type_query);
            }
            Keyword::Extension => {
                self.advance();
                return self.nested(Self::cast_expression);
            }
            _ if matches!(
                kind,
                Increment | Decrement | Ampersand | Star | Plus | Minus | Tilde | Not
            ) => {}
            _ => {
                let primary = self.primary()?;
                return self.postfix(primary);
            }
        }
        let operator = self.advance();
        let operand = self.nested(Self::cast_expression)?;
        let span = Span { first: operator, last: self.previous(), main: operator };
        Ok(match kind {
            Increment | Decrement => self.step(operand, kind == Increment, false, span),
            Ampersand => self.address_of(operand, span),
            Star => self.dereference(operand, span),
            Plus => self.unary(None, operand, span),
            Minus => self.unary(Some(UnaryOp::Negate), operand, span),
            Tilde => self.unary(Some(UnaryOp::Complement), operand, span),
            _ => self.unary(Some(UnaryOp::Not), operand, span),
        })
    }

    /// `sizeof`, `_Alignof` or `vec_step`.
    fn type_query(&mut self) -> Parsed<ExprId> {
        let (keyword, word) = (self.token.keyword, self.token.name);
        let first = self.advance();
        let is_type = self.token.kind == Kind::OpenParen
            && self.starts_type(self.next_token())
            && self.token_at(self.closing(self.position) + 1).kind != Kind::OpenBrace;
        let (ty, align) = if is_type {
            let ty = self.type_in_brackets()?;
            (ty, self.environment.align(ty))
        } else {
            let operand = self.cast_expression()?;
            (self.tree[operand].ty, self.declared_alignment(operand))
        };
        let span = Span { first, last: self.previous(), main: first };
        let size = self.environment.size(ty);
        let (value, scalar) = match (keyword, size, ty.lanes()) {
            _ if ty.is_error() => return Ok(self.poison(span)),
            (Keyword::VecStep, _, Some((_, lanes))) => {
                (lanes.next_power_of_two().into(), Scalar::Int)
            }
            (Keyword::VecStep, ..) if ty.is_void() => (1, Scalar::Int),
            (Keyword::Sizeof, Some(size), _) => (size, self.environment.size_type(false)),
            (Keyword::Alignof, Some(_), _) => (align, self.environment.size_type(false)),
            _ => {
                return Ok(
                    self.error(span, format!("`{word}` cannot be applied to {}", ty.quoted()))
                );
            }
        };
        Ok(self.integer(value.into(), scalar, span))
    }

    fn declared_alignment(&self, operand: ExprId) -> u64 {
        match self.tree[operand].kind {
            ExprKind::Local(id) => self.tree[id].align,
            ExprKind::Variable(variable) => variable.align,
            ExprKind::Member(_, record, index) => record.fields[index as usize].align,
            _ => self.environment.align(self.tree[operand].ty),
        }
    }

    #[inline]
    pub(super) fn postfix(&mut self, mut operand: ExprId) -> Parsed<ExprId> {
        while self.is_postfix_next() {
            let (kind, operator) = (self.token.kind, self.position);
            operand = match kind {
                Kind::OpenParen => {
                    let arguments = self.arguments()?;
                    self.call(
                        operand,
                        &arguments,
                        self.span_from(operand, self.tree[operand].span.main),
                    )
                }
                Kind::OpenBracket => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.expect(Kind::CloseBracket)?;
                    self.subscript(
                        operand,
                        index,
                        self.span_from(operand, self.tree[operand].span.first),
                    )
                }
                Kind::Dot | Kind::Arrow => {
                    self.advance();
                    let name = self.expect_identifier("the name of a member")?;
                    self.member(operand, kind == Kind::Arrow, self.span_from(operand, name))
                }
                _ => {
                    self.advance();
                    self.step(
                        operand,
                        kind == Kind::Increment,
                        true,
                        self.span_from(operand, operator),
                    )
                }
            };
        }
        Ok(operand)
    }

    /// A list in round brackets.
    pub(super) fn arguments(&mut self) -> Parsed<Arguments> {
        self.expect(Kind::OpenParen)?;
        let mut arguments = Arguments::new();
        while !arguments.is_empty() || self.token.kind != Kind::CloseParen {
            arguments.push(self.nested(Self::assignment)?);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect_end_of_list(Kind::CloseParen)?;
        Ok(arguments)
    }

    #[inline]
    fn primary(&mut self) -> Parsed<ExprId> {
        match (self.token.kind, self.token.keyword) {
            (Kind::Word, Keyword::None) => self.identifier(),
            (Kind::Number, _) => Ok(self.number_literal()),
            (Kind::OpenParen, _) => self.nested(Self::bracketed),
            (Kind::Caret, _) => self.nested(Self::closure),
            (Kind::Character, _) => Ok(self.character_literal()),
            (Kind::String, _) | (_, Keyword::FunctionName) => self.string_literal(),
            (_, keyword @ (Keyword::True | Keyword::False)) => {
                let span = Span::of(self.advance());
                Ok(self.number(Number::integer((keyword == Keyword::True).into()), Ty::BOOL, span))
            }
            (_, Keyword::GenericSelection) => self.nested(Self::generic_selection),
            _ => Err(self.expected("an expression")),
        }
    }

    fn bracketed(&mut self) -> Parsed<ExprId> {
        let open = self.advance();
        if self.token.kind == Kind::OpenBrace {
            return self.statement_expression();
        }
        let inner = self.expression()?;
        self.expect(Kind::CloseParen)?;
        let last = self.previous();
        let span = &mut self.tree.exprs[inner.0 as usize].span;
        (span.first, span.last) = (open, last);
        Ok(inner)
    }

    #[inline]
    fn identifier(&mut self) -> Parsed<ExprId> {
        let name = self.token.name;
        let meaning = self.look_up(name);
        if matches!(meaning, Some(Entity::Typedef(ty)) if !ty.is_error()) {
            return Err(self.expected("an expression"));
        }
        let span = Span::of(self.advance());
        Ok(match meaning {
            Some(Entity::Local(id)) => {
                self.tree.locals[id.0 as usize].is_used = true;
                let ty = self.captured(id);
                self.push_lvalue(ExprKind::Local(id), ty, span, false)
            }
            Some(Entity::Variable(variable)) if variable.ty.is_closure() => {
                self.value_of_static_closure(variable.ty, span)
            }
            Some(Entity::Variable(variable)) => {
                // Each work-group has its own local memory.
                self.push_lvalue(
                    ExprKind::Variable(variable),
                    variable.ty,
                    span,
                    variable.ty.space != Space::Local,
                )
            }
            Some(Entity::Enumerator(value, ty)) if !ty.is_error() => self.number(value, ty, span),
            Some(Entity::Functions(overloads)) => {
                let ty = Ty::new(Shape::Function(overloads[0].ty));
                self.push(ExprKind::Function(name, Some(overloads)), ty, span, false)
            }
            Some(_) => self.poison(span),
            None if self.token.kind == Kind::OpenParen => {
                match self.special_form(name, span.main)? {
                    Some(result) => result,
                    None => self.push(ExprKind::Function(name, None), Ty::VOID, span, false),
                }
            }
            None if name == "L" && self.token.kind == Kind::Character => self.wide_character(),
            None if name == "L" && self.token.kind == Kind::String => {
                self.unsupported(span.main, "wide strings");
                return Err(super::Abandoned);
            }
            None if is_builtin(&name.text()) => {
                let message = self.message(span, format!("`{name}` is not declared as a variable"));
                self.report(message.help("the builtin of this name can only be called"), span.main);
                self.declare(name, UNDECLARED, self.tokens.site(span.main));
                self.poison(span)
            }
            None => self.undeclared(span),
        })
    }

    #[cold]
    pub(super) fn undeclared(&mut self, span: Span) -> ExprId {
        let name = self.token_at(span.main).name;
        let message = self.message(span, format!("`{name}` is not declared"));
        self.report(
            self.with_guess(message, name, |it| !matches!(it, Entity::Typedef(_))),
            span.main,
        );
        self.declare(name, UNDECLARED, self.tokens.site(span.main));
        self.poison(span)
    }

    fn generic_selection(&mut self) -> Parsed<ExprId> {
        let first = self.advance();
        self.expect(Kind::OpenParen)?;
        let control = self.assignment()?;
        let control = self.value(control);
        let ty = self.tree[control].ty;
        let (mut chosen, mut default) = (None, None);
        while self.eat(Kind::Comma) {
            let start = self.position;
            let listed =
                if self.eat_keyword(Keyword::Default) { None } else { Some(self.type_name()?) };
            self.expect(Kind::Colon)?;
            let value = self.assignment()?;
            let earlier = match listed {
                Some(listed) if listed == listed.unqualified() && listed.is_compatible(ty) => {
                    chosen.replace(value)
                }
                Some(_) => None,
                None => default.replace(value),
            };
            if earlier.is_some() && !ty.is_error() {
                self.error_at(start, "`_Generic` has such a choice already");
            }
        }
        self.expect(Kind::CloseParen)?;
        Ok(match chosen.or(default) {
            _ if ty.is_error() => control,
            Some(value) => value,
            None => {
                self.error(Span::of(first), format!("`_Generic` has no choice for {}", ty.quoted()))
            }
        })
    }
}
