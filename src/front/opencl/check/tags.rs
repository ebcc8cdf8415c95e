//! Structs, unions and enums.

use super::attributes::Attributes;
use super::specifiers::Storage;
use super::{Abandoned, Checker, Parsed};
use crate::front::opencl::entities::{Entity, TypePart};
use crate::front::opencl::environment::ScopeAccess;
use crate::front::opencl::messages::Warning;
use crate::front::opencl::text::{Keyword, Kind, Name};
use crate::front::opencl::tree::{Number, Span, TokenIndex};
use crate::front::opencl::types::{
    Layouts, Member, Record, RecordAttributes, RecordId, RecordKey, Scalar, Shape, Space, Ty,
};

/// A member as it is read. The attributes after the `}` may yet change its alignment.
struct PendingMember {
    name: Option<Name>,
    ty: Ty,
    attributes: Attributes,
    token: TokenIndex,
}

pub struct Enumerator {
    pub token: TokenIndex,
    pub value: i128,
}

impl Checker<'_> {
    /// From its keyword on.
    pub(super) fn record(&mut self, is_in_typedef: bool) -> Parsed<Ty> {
        let is_union = self.token.keyword == Keyword::Union;
        let keyword = self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.token.is_identifier().then(|| self.advance());
        let is_defined = self.token.kind == Kind::OpenBrace;
        let id = match tag {
            Some(tag) => self.tagged_record(tag, is_union, is_defined, attributes.of_record()),
            None if is_defined => {
                Some(self.new_record(is_union, self.typedef_name(is_in_typedef), None))
            }
            None => return Err(self.expected("a name or `{`")),
        };
        if is_defined {
            let members = self.members()?;
            self.attributes(&mut attributes)?;
            if let Some(id) = id {
                self.define_record(
                    id,
                    &members,
                    attributes.of_record().with(id.attributes),
                    tag.unwrap_or(keyword),
                );
            }
        }
        Ok(id.map_or(Ty::ERROR, |id| Ty::new(Shape::Record(id))))
    }

    /// The name that a `typedef` is about to give to what the current `{` opens.
    fn typedef_name(&self, is_in_typedef: bool) -> Option<Name> {
        let mut index = self.after_attributes(self.closing(self.position) + 1);
        // In `*Pointer, Name`, the second names it.
        while self.token_at(index).kind == Kind::Star
            && self.token_at(index + 2).kind == Kind::Comma
        {
            index += 3;
        }
        let is_plain =
            !matches!(self.token_at(index + 1).kind, Kind::OpenBracket | Kind::OpenParen);
        let name = self.token_at(index);
        (is_in_typedef && name.is_identifier() && is_plain).then_some(name.name)
    }

    /// `None` after an error.
    fn tagged_record(
        &mut self,
        tag: TokenIndex,
        is_union: bool,
        is_defined: bool,
        attributes: RecordAttributes,
    ) -> Option<RecordId> {
        let name = self.token_at(tag).name;
        let Some(known) = self.look_up_tag(name, is_defined || self.token.kind == Kind::Semicolon)
        else {
            let id = self.new_record(is_union, Some(name), Some(attributes));
            self.declare_tag(tag, Ty::new(Shape::Record(id)));
            return Some(id);
        };
        let problem = match known.meaning.shape() {
            Shape::Record(id) if id.is_union == is_union => {
                let is_complete = self.environment.record(id).is_some();
                if !is_defined && !is_complete && id.attributes.with(attributes) != id.attributes {
                    self.unsupported(
                        tag,
                        "attributes between a tag's first use and its definition",
                    );
                }
                if !is_defined || !is_complete {
                    return Some(id);
                }
                format!("`{}` is already defined", known.meaning)
            }
            _ => format!("the tag `{name}` is that of `{}`", known.meaning),
        };
        self.conflict(tag, problem, known.loc);
        None
    }

    /// One that has a tag comes with the attributes before that.
    pub(super) fn new_record(
        &mut self,
        is_union: bool,
        name: Option<Name>,
        tagged: Option<RecordAttributes>,
    ) -> RecordId {
        let (has_tag, attributes) = (tagged.is_some(), tagged.unwrap_or_default());
        let mut key = RecordKey { is_union, name, has_tag, owner: None, serial: 0, attributes };
        match (&mut self.function, &mut self.environment.access) {
            (Some(function), _) => {
                function.record_count += 1;
                (key.owner, key.serial) = (Some(function.name), function.record_count);
            }
            (None, ScopeAccess::Growing(scope)) if !has_tag => key.serial = scope.next_serial(name),
            (None, _) => {}
        }
        key.intern()
    }

    fn members(&mut self) -> Parsed<Vec<PendingMember>> {
        self.advance();
        let mut members = Vec::new();
        while !self.eat(Kind::CloseBrace) {
            if self.token.kind == Kind::End {
                return Err(self.expected("`}`"));
            }
            let start = self.begin_statement();
            if let Err(Abandoned) = self.member_declaration(&mut members) {
                self.recover(start);
            }
        }
        Ok(members)
    }

    fn member_declaration(&mut self, members: &mut Vec<PendingMember>) -> Parsed {
        match (self.token.kind, self.token.keyword) {
            (Kind::Semicolon, _) => return self.expect(Kind::Semicolon),
            (_, Keyword::StaticAssert) => return self.static_assertion(),
            _ => {}
        }
        let specifiers = self.specifiers()?;
        let (ty, token) = (specifiers.ty, specifiers.first);
        if specifiers.storage != Storage::Unstated {
            self.error_at(token, "a member has no storage class");
        }
        if self.eat(Kind::Semicolon) {
            if matches!(ty.shape(), Shape::Record(id) if id.name.is_none()) {
                members.push(PendingMember {
                    name: None,
                    ty,
                    attributes: specifiers.attributes,
                    token,
                });
            }
            return Ok(());
        }
        loop {
            let declarator = self.declarator(&specifiers)?;
            if self.token.kind == Kind::Colon {
                self.error_at(
                    declarator.name.unwrap_or(self.position),
                    "OpenCL C has no bit-fields",
                );
                self.advance();
                self.integer_constant()?;
            }
            let token = self.name_of(&declarator)?;
            self.refuse_function_attributes(&declarator.attributes, token);
            let name = Some(self.token_at(token).name);
            members.push(PendingMember {
                name,
                ty: declarator.ty,
                attributes: declarator.attributes,
                token,
            });
            if self.token.kind == Kind::CloseBrace {
                let text = "expected `;` after the last member";
                self.warn(Warning::MissingSemicolon, Span::of(self.previous()), text);
                return Ok(());
            }
            if !self.eat(Kind::Comma) {
                return self.expect_semicolon("a member");
            }
        }
    }

    fn define_record(
        &mut self,
        id: RecordId,
        pending: &[PendingMember],
        attributes: RecordAttributes,
        at: TokenIndex,
    ) {
        if self.environment.record(id).is_some() {
            return self.error_at(at, format!("this {} is defined within itself", id.keyword()));
        }
        self.note_definition(TypePart::Record(id), at, &[]);
        let mut members = Vec::with_capacity(pending.len());
        let mut names = rustc_hash::FxHashSet::default();
        for (index, member) in pending.iter().enumerate() {
            for name in self.member_names(member.name, member.ty) {
                if !names.insert(name) {
                    self.error_at(member.token, format!("there is a member `{name}` already"));
                }
            }
            self.note_definition(TypePart::Member(id, index), member.token, &[]);
            let may_be_open = index + 1 == pending.len() || id.is_union;
            let ty = self.member_type(member, may_be_open);
            let is_packed = attributes.is_packed || member.attributes.is_packed;
            let natural = if is_packed { 1 } else { self.environment.align(ty) };
            let align = natural.max(member.attributes.align.unwrap_or(1).into());
            let align = self.pragmas.at(at).pack.map_or(align, |most| align.min(most.into()));
            members.push(Member {
                name: member.name,
                ty,
                size: self.environment.size(ty).unwrap_or(0),
                align,
            });
        }
        let Some(record) = Record::lay_out(id, &members, attributes, &self.environment) else {
            return self.error_at(at, format!("this {} is too large", id.keyword()));
        };
        if record.depth > super::MAX_NESTING as u32 {
            self.too_deep(super::MAX_NESTING);
            return;
        }
        match &mut self.environment.access {
            ScopeAccess::Growing(scope) => scope.complete(record),
            ScopeAccess::Frozen(..) => _ = self.environment.own_records.entry(id).or_insert(record),
        }
    }

    /// Its own name or, if it has none, those of its members.
    fn member_names(&self, name: Option<Name>, ty: Ty) -> smallvec::SmallVec<[Name; 1]> {
        match ty.shape() {
            Shape::Record(id)
                if name.is_none()
                    && let Some(record) = self.environment.record(id) =>
            {
                record.fields.iter().flat_map(|it| self.member_names(it.name, it.ty)).collect()
            }
            _ => name.into_iter().collect(),
        }
    }

    /// `may_be_open` allows an array without a length.
    fn member_type(&mut self, member: &PendingMember, may_be_open: bool) -> Ty {
        let (ty, span) = (member.ty, Span::of(member.token));
        let is_open = matches!(ty.shape(), Shape::Array(_, None));
        let problem = match ty.innermost_element() {
            _ if ty.space != Space::Unstated => "a member cannot have an address space".into(),
            _ if self.environment.size(ty).is_none() && !(is_open && may_be_open) => {
                format!("this member has the incomplete type {}", ty.quoted())
            }
            element
                if element.handle().is_some_and(|it| !super::restrictions::can_be_member(it))
                    || element.is_closure() =>
            {
                format!("a member cannot have the type {}", element.quoted())
            }
            _ => return ty,
        };
        self.error_type(span, problem)
    }

    /// From its keyword on.
    pub(super) fn enumeration(&mut self, is_in_typedef: bool) -> Parsed<Ty> {
        self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.token.is_identifier().then(|| self.advance());
        let stated = self.underlying_type()?;
        let is_defined = self.token.kind == Kind::OpenBrace;
        let name = match tag {
            Some(tag) => Name::new([b"enum ", self.token_at(tag).bytes()].concat()),
            None if is_defined => {
                self.typedef_name(is_in_typedef).unwrap_or(Name::new("enum (unnamed)"))
            }
            None => return Err(self.expected("a name or `{`")),
        };
        let known = tag.and_then(|tag| self.look_up_tag(self.token_at(tag).name, is_defined));
        // Until its definition, the tag stands for a kind of `void`, and a use for the usual enum.
        let provisional = Ty::new(Shape::Enum(name, stated.unwrap_or(Scalar::UInt)));
        let is_awaited = known.is_some_and(|it| it.meaning.is_void());
        if let (Some(tag), Some(known), false) = (tag, known, is_awaited) {
            if !is_defined && matches!(known.meaning.shape(), Shape::Enum(..)) {
                return Ok(known.meaning);
            }
            self.conflict(tag, format!("`{}` is already declared", known.meaning), known.loc);
        }
        if let (Some(tag), false) = (tag, is_defined) {
            if self.token.is_identifier() && !is_in_typedef && stated.is_none() {
                return Ok(self.error_type(Span::of(tag), format!("`{name}` is not defined")));
            }
            if known.is_none() && self.token.kind != Kind::Semicolon {
                self.declare_tag(tag, Ty::VOID.aliased(name));
            }
            return Ok(provisional);
        }
        let ty = self.enum_definition(name, stated, attributes)?;
        if let Some(tag) = tag {
            if is_awaited && ty != provisional {
                self.unsupported(tag, "a use of such an enum before its definition");
            }
            self.declare_tag(tag, ty);
        }
        Ok(ty)
    }

    /// From its `{` on.
    fn enum_definition(
        &mut self,
        name: Name,
        stated: Option<Scalar>,
        mut attributes: Attributes,
    ) -> Parsed<Ty> {
        let head = self.previous();
        let constants = self.enumerators(stated)?;
        self.note_definition(TypePart::Enum(name), head, &constants);
        self.attributes(&mut attributes)?;
        if let Some((_, at)) = attributes.mode {
            self.unsupported(at, "`mode` for an enum");
        }
        let holds = |scalar: &Scalar| constants.iter().all(|it| scalar.wrap(it.value) == it.value);
        if let Some(stated) = stated.filter(|it| !holds(it)) {
            let text = format!("`{}` does not hold all of these constants", stated.name());
            self.error_at(self.previous(), text);
        }
        let is_signed = constants.iter().any(|it| it.value < 0);
        let sizes = [1, 2, 4, 8].into_iter().filter(|&bytes| bytes >= 4 || attributes.is_packed);
        let fitting = sizes.map(|bytes| Scalar::integer(bytes, is_signed)).find(holds);
        let scalar = stated.or(fitting).unwrap_or(Scalar::Long);
        // If `int` does not hold all of the constants, they take the enum's type from here on.
        if !holds(&Scalar::Int) {
            for &Enumerator { token, value } in &constants {
                let meaning =
                    Entity::Enumerator(Number::integer(scalar.wrap(value)), scalar.into());
                self.declare(self.token_at(token).name, meaning, self.tokens.site(token));
            }
        }
        Ok(Ty::new(Shape::Enum(name, scalar)).aligned(attributes.align))
    }

    /// As in `enum mode : uchar { ... }`.
    fn underlying_type(&mut self) -> Parsed<Option<Scalar>> {
        if self.token.kind != Kind::Colon || !self.starts_type(self.next_token()) {
            return Ok(None);
        }
        let colon = self.advance();
        let ty = self.nested(Self::specifiers)?.ty;
        if !ty.is_integer() && !ty.is_error() {
            self.error_at(colon + 1, format!("an enum holds integers, not {}", ty.quoted()));
        }
        Ok(ty.scalar().filter(|it| !it.is_float()))
    }

    fn enumerators(&mut self, stated: Option<Scalar>) -> Parsed<Vec<Enumerator>> {
        self.advance();
        let mut constants = Vec::new();
        let mut next = 0i128;
        loop {
            let name = self.expect_identifier("the name of a constant")?;
            self.attributes(&mut Attributes::default())?;
            if self.eat(Kind::Assign) {
                next = self.integer_constant()?.unwrap_or(next);
            }
            let types = [Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong];
            let scalar = types.into_iter().find(|it| it.wrap(next) == next).unwrap_or(Scalar::Long);
            let value = scalar.wrap(next);
            self.declare_new(
                name,
                Entity::Enumerator(Number::integer(value), stated.unwrap_or(scalar).into()),
            );
            constants.push(Enumerator { token: name, value });
            next = value + 1;
            if !self.eat(Kind::Comma) || self.token.kind == Kind::CloseBrace {
                self.expect(Kind::CloseBrace)?;
                return Ok(constants);
            }
        }
    }
}
