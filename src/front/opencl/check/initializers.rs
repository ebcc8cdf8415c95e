//! Initialisers, with their designators and the braces that they may leave out.
//!
//! A list keeps a *cursor*: the way from its object to the member that the next value goes to.

use super::{Checker, Parsed};
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::Kind;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Shape, Space, Ty};

/// The most elements that one GNU range of a designator may name.
const MAX_RANGE: i128 = 1 << 20;

/// One level of a cursor: an aggregate, and the index of a member.
#[derive(Clone, Copy)]
struct Step {
    whole: Ty,
    index: u64,
}

impl Checker<'_> {
    /// Gives an array without a length the one that the initialiser shows.
    pub(super) fn initializer(&mut self, ty: &mut Ty) -> Parsed<Initializer> {
        let initializer = if self.token.kind == Kind::OpenBrace {
            self.braced(*ty)?
        } else {
            let value = self.assignment()?;
            self.single(value, *ty)
        };
        if let (Shape::Array(_, None), Some(element)) = (ty.shape(), ty.element()) {
            *ty = match &initializer {
                Initializer::Members(members) => {
                    element.array(Some(members.last().map_or(0, |&(index, _)| index + 1)))
                }
                Initializer::Value(value) => match self.tree[*value].ty.shape() {
                    Shape::Array(_, length) => element.array(length),
                    _ => Ty::ERROR,
                },
            };
            if self.environment.size(*ty) > Some(self.environment.max_size()) {
                *ty = self.error_type(Span::of(self.previous()), "this array is too large");
            }
        }
        Ok(initializer)
    }

    /// After the type in brackets, which start at `first`.
    pub(super) fn compound_literal(&mut self, mut ty: Ty, first: TokenIndex) -> Parsed<ExprId> {
        let initializer = self.initializer(&mut ty)?;
        let span = Span { first, last: self.previous(), main: first };
        if self.environment.size(ty).is_none() {
            return Ok(self.error(
                span,
                format!("a literal cannot have the incomplete type {}", ty.quoted()),
            ));
        }
        if ty.is_closure() {
            return Ok(self.error(span, "a literal in braces cannot be a block"));
        }
        Ok(self.temporary(ty, initializer, span))
    }

    /// A private object that has no name.
    pub(super) fn temporary(&mut self, ty: Ty, initializer: Initializer, span: Span) -> ExprId {
        self.tree.initializers.push(initializer);
        let kind = ExprKind::Literal(self.tree.initializers.len() as u32 - 1);
        self.push_lvalue(kind, ty.in_space(Space::Private), span, false)
    }

    /// Whether an expression gives a whole aggregate its value, and not just its first member.
    fn fills(&self, value: ExprId, ty: Ty) -> bool {
        let expr = self.tree[value];
        match (expr.kind, ty.element()) {
            (ExprKind::String(_), Some(element)) => {
                element.scalar().is_some_and(|it| it.bits() == 8)
            }
            (_, Some(_)) => false,
            _ => expr.ty.is(ty),
        }
    }

    /// For a whole object, without braces.
    fn single(&mut self, value: ExprId, ty: Ty) -> Initializer {
        let Expr { kind, span, ty: own, .. } = self.tree[value];
        if matches!(ty.shape(), Shape::Record(_))
            && own.is(ty)
            && let Some(contents) = self.known_contents(value)
        {
            return contents;
        }
        Initializer::Value(match (kind, ty.shape()) {
            (ExprKind::Literal(index), _) if own.is_compatible(ty) => {
                return self.tree.initializers[index as usize].clone();
            }
            (ExprKind::String(text), Shape::Array(_, length)) if self.fills(value, ty) => {
                if length.is_some_and(|length| length < text.bytes().len() as u64) {
                    self.warn(
                        Warning::ExcessInitializers,
                        span,
                        "this string is longer than its array",
                    );
                }
                value
            }
            (_, Shape::Array(..)) if !own.is_error() => {
                self.error(span, "an array needs a list in braces")
            }
            _ => self.converted_as_if_assigned(value, ty, "initialise"),
        })
    }

    fn braced(&mut self, ty: Ty) -> Parsed<Initializer> {
        self.nested(|checker| {
            let open = checker.advance();
            if ty.is_aggregate() && !checker.is_braced_string(ty) {
                checker.list(ty)
            } else {
                checker.braced_value(ty, open)
            }
        })
    }

    fn is_braced_string(&self, ty: Ty) -> bool {
        self.token.kind == Kind::String
            && ty.element().and_then(Ty::scalar).is_some_and(|it| it.bits() == 8)
    }

    /// Passes the comma after an item. Returns whether another follows, and otherwise passes the `}`.
    fn has_next_item(&mut self) -> Parsed<bool> {
        if self.eat(Kind::Comma) && self.token.kind != Kind::CloseBrace {
            return Ok(true);
        }
        self.expect(Kind::CloseBrace).map(|()| false)
    }

    /// What braces hold for a scalar, a vector or a string.
    fn braced_value(&mut self, ty: Ty, open: TokenIndex) -> Parsed<Initializer> {
        if self.eat(Kind::CloseBrace) {
            return Ok(Initializer::Members(Vec::new()));
        }
        let part_type = ty.lanes().map_or(ty, |(element, _)| element.into());
        let mut parts = Vec::new();
        loop {
            parts.push(match self.token.kind {
                Kind::OpenBrace => match self.braced(part_type)? {
                    Initializer::Value(value) => value,
                    Initializer::Members(_) => {
                        self.integer(0, crate::front::opencl::types::Scalar::Int, Span::of(open))
                    }
                },
                _ if ty.is_error() => self.skip_designators().and_then(|()| self.assignment())?,
                _ => self.assignment()?,
            });
            if !self.has_next_item()? {
                break;
            }
        }
        if ty.is_vector() {
            return Ok(Initializer::Value(self.vector_literal(
                ty,
                &parts,
                Span { first: open, last: self.previous(), main: open },
            )));
        }
        if let Some(&excess) = parts.get(1).filter(|_| !ty.is_error()) {
            self.warn_of_excess(self.tree[excess].span, ty);
        }
        Ok(self.single(parts[0], ty))
    }

    fn skip_designators(&mut self) -> Parsed {
        if matches!(self.token.kind, Kind::Dot | Kind::OpenBracket) {
            while !matches!(self.token.kind, Kind::Assign | Kind::End) {
                self.advance();
            }
            self.expect(Kind::Assign)?;
        }
        if self.token.kind == Kind::OpenBrace {
            self.move_to(self.closing(self.position));
            return Err(super::Abandoned);
        }
        Ok(())
    }

    fn warn_of_excess(&mut self, span: Span, ty: Ty) {
        self.warn(
            Warning::ExcessInitializers,
            span,
            format!("this is more than {} holds", ty.unqualified().quoted()),
        );
    }

    /// `None` if the aggregate has no such member.
    fn member_at(&self, step: Step) -> Option<Ty> {
        match step.whole.shape() {
            Shape::Array(element, length) => {
                length.is_none_or(|it| step.index < it).then_some(element)
            }
            Shape::Record(id) => {
                let field = self.environment.record(id)?.fields.get(step.index as usize)?.ty;
                (!matches!(field.shape(), Shape::Array(_, None))).then_some(field)
            }
            _ => None,
        }
    }

    pub(super) fn member_type_at(&self, whole: Ty, index: u64) -> Option<Ty> {
        self.member_at(Step { whole, index })
    }

    /// The items for an aggregate, after the `{`.
    fn list(&mut self, whole: Ty) -> Parsed<Initializer> {
        let mut result = Initializer::Members(Vec::new());
        let mut cursor = vec![Step { whole, index: 0 }];
        let mut has_warned = false;
        let mut has_item = !self.eat(Kind::CloseBrace);
        while has_item {
            let mut repeats = 0;
            if matches!(self.token.kind, Kind::Dot | Kind::OpenBracket) {
                repeats = self.designators(whole, &mut cursor)?;
            } else if self.token.is_identifier() && self.next_token().kind == Kind::Colon {
                // The old GNU form of `.name =`.
                cursor.clear();
                self.designate_field(whole, &mut cursor)?;
                self.advance();
            }
            let start = self.position;
            let designated = cursor.len();
            match self.item(&mut cursor)? {
                Some(item) => {
                    for _ in 0..repeats {
                        place(&mut result, &cursor, item.clone());
                        cursor[designated - 1].index += 1;
                    }
                    place(&mut result, &cursor, item);
                    self.advance_cursor(&mut cursor);
                }
                None if std::mem::replace(&mut has_warned, true) => {}
                None => self.warn_of_excess(Span::of(start), whole),
            }
            has_item = self.has_next_item()?;
        }
        Ok(result)
    }

    /// Reads the value for the member at the cursor, which goes deeper where braces are left out.
    /// `None` if the object is full.
    fn item(&mut self, cursor: &mut Vec<Step>) -> Parsed<Option<Initializer>> {
        let mut target = cursor.last().and_then(|&step| self.member_at(step));
        if self.token.kind == Kind::OpenBrace {
            let item = self.braced(target.unwrap_or(Ty::ERROR))?;
            return Ok(target.map(|_| item));
        }
        let value = self.assignment()?;
        while let Some(ty) = target.filter(|&ty| ty.is_aggregate() && !self.fills(value, ty)) {
            cursor.push(Step { whole: ty, index: 0 });
            target = self.member_at(Step { whole: ty, index: 0 });
        }
        let Some(ty) = target else { return Ok(None) };
        // Unlike an array, a vector takes just one scalar, which goes to every lane.
        Ok(Some(self.single(value, ty)))
    }

    fn advance_cursor(&self, cursor: &mut Vec<Step>) {
        loop {
            let depth = cursor.len();
            let step = &mut cursor[depth - 1];
            step.index = if is_union(step.whole) { u64::MAX } else { step.index + 1 };
            if depth == 1 || self.member_at(*step).is_some() {
                return;
            }
            cursor.pop();
        }
    }

    /// Moves the cursor, and passes the `=`. Returns how many further elements a range names.
    fn designators(&mut self, whole: Ty, cursor: &mut Vec<Step>) -> Parsed<u64> {
        cursor.clear();
        let (mut ty, mut repeats) = (whole, 0);
        while matches!(self.token.kind, Kind::Dot | Kind::OpenBracket) {
            let is_field = self.token.kind == Kind::Dot;
            let at = self.advance();
            if repeats > 0 {
                self.unsupported(at, "a designator after a range");
            }
            match ty.shape() {
                Shape::Record(_) if is_field => self.designate_field(ty, cursor)?,
                Shape::Array(_, length) if !is_field => {
                    let indices = self.designated_indices(length, at)?;
                    repeats = indices.end() - indices.start();
                    cursor.push(Step { whole: ty, index: *indices.start() });
                }
                _ => {
                    if !ty.is_error() {
                        self.error_at(
                            at,
                            format!("this designator does not fit {}", ty.unqualified().quoted()),
                        );
                    }
                    return Err(super::Abandoned);
                }
            }
            ty = cursor.last().and_then(|&step| self.member_at(step)).unwrap_or(Ty::ERROR);
        }
        // GNU C lets `[1] = 2` do without its `=`.
        if !self.eat(Kind::Assign) && self.token_at(self.previous()).kind != Kind::CloseBracket {
            return Err(self.expected("`=`"));
        }
        Ok(repeats)
    }

    /// Passes the name of a field, and adds the way to it.
    fn designate_field(&mut self, ty: Ty, cursor: &mut Vec<Step>) -> Parsed {
        let name = self.expect_identifier("the name of a member")?;
        let record =
            if let Shape::Record(id) = ty.shape() { self.environment.record(id) } else { None };
        let Some(record) = record else {
            self.error_at(
                name,
                format!("this designator does not fit {}", ty.unqualified().quoted()),
            );
            return Err(super::Abandoned);
        };
        let Some(path) = self.field_path(record, self.token_at(name).name) else {
            self.no_member(record, ty, name);
            return Err(super::Abandoned);
        };
        for (record, index) in path {
            cursor.push(Step { whole: Ty::new(Shape::Record(record.id)), index: index.into() });
        }
        Ok(())
    }

    fn designated_indices(
        &mut self,
        length: Option<u64>,
        at: TokenIndex,
    ) -> Parsed<std::ops::RangeInclusive<u64>> {
        let first = self.integer_constant()?.ok_or(super::Abandoned)?;
        let last = if self.eat(Kind::Ellipsis) {
            self.integer_constant()?.ok_or(super::Abandoned)?
        } else {
            first
        };
        self.expect(Kind::CloseBracket)?;
        if first < 0 || last < first || last >= length.unwrap_or(self.environment.max_size()).into()
        {
            self.error_at(at + 1, "this index is outside the array");
        } else if last - first > MAX_RANGE {
            self.unsupported(at, "a range of so many elements");
        } else {
            return Ok(first as u64..=last as u64);
        }
        Err(super::Abandoned)
    }
}

fn is_union(ty: Ty) -> bool {
    matches!(ty.shape(), Shape::Record(id) if id.is_union)
}

/// Gives the member at the cursor its initialiser, in place of any that it had.
fn place(mut within: &mut Initializer, cursor: &[Step], item: Initializer) {
    for step in cursor {
        if let Initializer::Value(_) = within {
            *within = Initializer::Members(Vec::new());
        }
        let Initializer::Members(members) = within else { return };
        if is_union(step.whole) {
            members.retain(|&(index, _)| index == step.index);
        }
        // Nearly always it is the last, or follows it.
        let position = match members.last() {
            Some(&(last, _)) if last > step.index => {
                members.partition_point(|&(index, _)| index < step.index)
            }
            Some(&(last, _)) if last == step.index => members.len() - 1,
            _ => members.len(),
        };
        if members.get(position).is_none_or(|&(index, _)| index != step.index) {
            members.insert(position, (step.index, Initializer::Members(Vec::new())));
        }
        within = &mut members[position].1;
    }
    *within = item;
}
