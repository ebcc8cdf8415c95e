//! Initialisers, with their designators and the braces that they may leave out.
//!
//! A list keeps a *cursor*: the way from its object to the member that the next value goes to.

use super::{Checker, Parsed};
use crate::front::opencl::entities::StaticVariable;
use crate::front::opencl::environment::ScopeAccess;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::{Kind, Name};
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Scalar, Shape, Space, Ty};
use crate::ir::{Linkage, Symbol};

/// The most values that GNU ranges may repeat, in a body or in a declaration outside one.
const MAX_REPEATED: u64 = 1 << 20;

/// One level of a cursor: an aggregate, and the index of a member.
#[derive(Clone, Copy)]
struct Step {
    whole: Ty,
    index: u64,
}

impl Checker<'_> {
    /// Gives an array without a length the one that the initialiser shows.
    pub(super) fn initializer(&mut self, ty: &mut Ty) -> Parsed<Initializer> {
        let outer = self.extensible.take();
        let initializer = self.whole_initializer(ty);
        self.extensible = outer;
        initializer
    }

    /// The same, where a struct may grow by the elements of its flexible array member.
    pub(super) fn static_initializer(&mut self, ty: &mut Ty) -> Parsed<Initializer> {
        let outer = std::mem::replace(&mut self.extensible, Some(*ty).filter(|&it| !is_union(it)));
        let initializer = self.whole_initializer(ty);
        self.extensible = outer;
        if let (Shape::Record(id), Ok(Initializer::Members(members))) = (ty.shape(), &initializer)
            && let (Some(record), Some((index, last))) =
                (self.environment.record(id), members.last())
        {
            let field = record.fields[*index as usize];
            let size = self.environment.size(self.with_given_length(field.ty, last)).unwrap_or(0);
            if size.saturating_add(field.offset) > self.environment.max_size() {
                *ty = self.error_type(Span::of(self.previous()), "this struct is too large");
            }
        }
        initializer
    }

    /// Any type but that of an array without a length stays as it is.
    fn with_given_length(&self, ty: Ty, initializer: &Initializer) -> Ty {
        match (ty.shape(), ty.element()) {
            (Shape::Array(_, None), Some(element)) => self
                .tree
                .length_given_by(initializer)
                .map_or(Ty::ERROR, |it| element.array(Some(it))),
            _ => ty,
        }
    }

    fn whole_initializer(&mut self, ty: &mut Ty) -> Parsed<Initializer> {
        let initializer = if self.token.kind == Kind::OpenBrace {
            self.braced(*ty)?
        } else {
            let value = self.assignment()?;
            let given = self.tree[value].ty;
            if matches!(ty.shape(), Shape::Array(_, None)) && given.is_compatible(*ty) {
                *ty = given.unqualified().qualified_like(*ty);
            }
            self.single(value, *ty)
        };
        if let Shape::Array(_, None) = ty.shape() {
            *ty = self.with_given_length(*ty, &initializer);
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
        if super::restrictions::is_only_named_directly(ty) {
            return Ok(self.error(span, format!("a literal in braces cannot be {}", ty.quoted())));
        }
        let literal = self.temporary(ty, initializer, span);
        if self.function.is_none() {
            let space = if self.rules.version < (2, 0) { Space::Private } else { Space::Global };
            self.tree.exprs[literal.0 as usize].ty = ty.or_in_space(space);
        } else if ty.space > Space::Private && ty.element().is_some() {
            return Ok(self.error(span, "in a function, a literal in braces must be `private`"));
        }
        Ok(literal)
    }

    /// The same object, for its address. A literal outside functions becomes a variable only now.
    #[inline]
    pub(super) fn addressable(&mut self, object: ExprId) -> ExprId {
        let Expr { kind: ExprKind::Literal(index), ty, span, .. } = self.tree[object] else {
            return object;
        };
        let (ScopeAccess::Growing(scope), Space::Global | Space::Constant) =
            (&mut self.environment.access, ty.space)
        else {
            return object;
        };
        let name = Name::new(".compoundliteral");
        let symbol = Symbol::new(&format!("{name}.{}", scope.next_serial(Some(name))));
        let align = self.environment.align(ty);
        let variable = StaticVariable::internal(name, symbol, ty, align);
        let initializer = self.tree.initializers[index as usize].clone();
        if !self.tree.is_constant(&initializer) {
            return object;
        }
        self.tree.statics.push(StaticDefinition {
            variable,
            linkage: Linkage::Internal,
            initializer: Some(initializer),
            token: span.main,
        });
        self.push_lvalue(ExprKind::Variable(variable), ty, span, true)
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
        if ty.is_error() {
            self.skip_braces()?;
            return Ok(Initializer::Members(Vec::new()));
        }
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
        let mut end = self.position;
        while self.token_at(end).kind == Kind::String {
            end += 1;
        }
        end > self.position
            && matches!(self.token_at(end).kind, Kind::Comma | Kind::CloseBrace)
            && ty.element().and_then(Ty::scalar).is_some_and(|it| it.bits() == 8)
    }

    /// Passes a list that initialises nothing.
    fn skip_braces(&mut self) -> Parsed {
        self.move_to(self.closing(self.position));
        self.expect(Kind::CloseBrace)
    }

    /// Passes the comma after an item. Returns whether another follows, and otherwise passes the `}`.
    fn has_next_item(&mut self) -> Parsed<bool> {
        if self.eat(Kind::Comma) && self.token.kind != Kind::CloseBrace {
            return Ok(true);
        }
        self.expect_end_of_list(Kind::CloseBrace).map(|()| false)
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
                    Initializer::Members(_) => self.integer(0, Scalar::Int, Span::of(open)),
                },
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
        if let Some(&excess) = parts.get(1) {
            self.warn_of_excess(self.tree[excess].span, ty);
        }
        Ok(self.single(parts[0], ty))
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
                    self.check_repetition(&item, repeats, start)?;
                    for _ in 0..repeats {
                        self.put(&mut result, &cursor, item.clone());
                        cursor[designated - 1].index += 1;
                    }
                    self.put(&mut result, &cursor, item);
                    self.advance_cursor(&mut cursor);
                }
                None if std::mem::replace(&mut has_warned, true) => {}
                None => self.warn_of_excess(Span::of(start), whole),
            }
            has_item = self.has_next_item()?;
        }
        Ok(result)
    }

    /// Each further element of a range gets a copy of the item, which must then have no effects.
    fn check_repetition(&mut self, item: &Initializer, repeats: u64, at: TokenIndex) -> Parsed {
        if repeats == 0 {
            return Ok(());
        }
        let is_variable = |value: ExprId| match self.tree[value].kind {
            ExprKind::Load(object) => matches!(self.tree[object].kind, ExprKind::Local(_)),
            _ => false,
        };
        let is_pure = self.tree.is_constant(item)
            || matches!(*item, Initializer::Value(value) if is_variable(value));
        let copies = repeats.saturating_mul(value_count(item));
        self.repeated_values = self.repeated_values.saturating_add(copies);
        match (is_pure, self.repeated_values <= MAX_REPEATED) {
            (true, true) => return Ok(()),
            (true, false) => self.unsupported(at, "ranges of so many elements"),
            (false, _) => self.unsupported(at, "a range whose value is no constant or variable"),
        }
        Err(super::Abandoned)
    }

    /// As [`member_at`](Checker::member_at), for a member that is about to get a value.
    fn target_at(&mut self, step: Step) -> Parsed<Option<Ty>> {
        if let Shape::Record(id) = step.whole.shape()
            && let Some(record) = self.environment.record(id)
            && let Some(field) = record.fields.get(step.index as usize)
            && matches!(field.ty.shape(), Shape::Array(_, None))
        {
            if self.extensible.is_some_and(|it| it.is(step.whole)) {
                return Ok(Some(field.ty));
            }
            if self.token.kind == Kind::OpenBrace && self.next_token().kind == Kind::CloseBrace {
                self.unsupported(self.position, "`{}` for this flexible array member");
            } else {
                let text = "only a static variable can give its own flexible array member elements";
                self.error_at(self.position, text);
            }
            return Err(super::Abandoned);
        }
        Ok(self.member_at(step))
    }

    /// Reads the value for the member at the cursor, which goes deeper where braces are left out.
    /// `None` if the object is full.
    fn item(&mut self, cursor: &mut Vec<Step>) -> Parsed<Option<Initializer>> {
        let mut target = self.target_at(cursor[cursor.len() - 1])?;
        if self.token.kind == Kind::OpenBrace {
            return match target {
                Some(ty) => self.braced(ty).map(Some),
                None => self.skip_braces().map(|()| None),
            };
        }
        let value = self.assignment()?;
        while let Some(ty) = target.filter(|&ty| ty.is_aggregate() && !self.fills(value, ty)) {
            cursor.push(Step { whole: ty, index: 0 });
            target = self.member_at(Step { whole: ty, index: 0 });
            if target.is_none() {
                let text = format!("{} has no members, and so needs `{{}}`", ty.quoted());
                self.error(self.tree[value].span, text);
                return Err(super::Abandoned);
            }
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
            let member = self.target_at(cursor[cursor.len() - 1])?;
            ty = member.expect("a designator names a member");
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
        } else {
            return Ok(first as u64..=last as u64);
        }
        Err(super::Abandoned)
    }

    /// Gives the member at the cursor its initialiser, in place of any that it had.
    fn put(&mut self, mut within: &mut Initializer, cursor: &[Step], item: Initializer) {
        for step in cursor {
            if let Initializer::Value(whole) = *within {
                *within = self.spelled_out(whole, step.whole);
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

    /// The members of a value, of which a designator is about to replace one.
    fn spelled_out(&mut self, whole: ExprId, ty: Ty) -> Initializer {
        let Expr { kind, span, .. } = self.tree[whole];
        let mut members = Vec::new();
        match (kind, ty.shape()) {
            (ExprKind::String(text), Shape::Array(element, Some(length))) => {
                for (index, &byte) in (0..length).zip(text.bytes()) {
                    let character = self.integer(byte.into(), Scalar::UChar, span);
                    members.push((index, Initializer::Value(self.convert(character, element))));
                }
            }
            (ExprKind::Error, _) => {}
            _ => self.unsupported(span.main, "a designator for a part of this value"),
        }
        Initializer::Members(members)
    }
}

fn value_count(initializer: &Initializer) -> u64 {
    match initializer {
        Initializer::Value(_) => 1,
        Initializer::Members(members) => {
            1 + members.iter().map(|(_, member)| value_count(member)).sum::<u64>()
        }
    }
}

fn is_union(ty: Ty) -> bool {
    matches!(ty.shape(), Shape::Record(id) if id.is_union)
}
