//! Variables, aliases and the headers of functions.

use std::mem::discriminant;

use super::attributes::Owner;
use super::body::BodyParser;
use super::*;

impl<'a> Parser<'a> {
    /// `@name = ...`, whose symbol is `name`.
    pub fn variable(&mut self, name: Symbol) -> Parsed<Variable> {
        self.owner = name;
        let spelling = symbol_of(&self.take(Kind::Global, "a name")?[1..]);
        self.expect(b'=')?;
        let is_declaration = matches!(self.word(), b"external" | b"extern_weak");
        let mut placement = self.linkage(false)?;
        placement.unnamed_addr = self.unnamed_addr();
        let space = self.address_space()?;
        placement.address_space = space.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        if (space.is_some() || externally_initialized) && matches!(self.word(), b"alias" | b"ifunc")
        {
            return Err(self.expected("`global` or `constant`"));
        }
        let kind = self.keyword(VariableKind::from_keyword);
        let kind = kind.ok_or_else(|| self.expected("`global`, `constant`, `alias` or `ifunc`"))?;
        let is_alias = matches!(kind, VariableKind::Alias | VariableKind::IFunc);
        let ty = self.ty()?;
        let value = if is_alias {
            self.expect(b',')?;
            let value = match self.word() {
                b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => {
                    self.expression()?
                }
                _ => self.typed_constant()?,
            };
            placement.address_space = value.ty.address_space().unwrap_or(0);
            Some(value)
        } else {
            (!is_declaration).then(|| self.constant(ty)).transpose()?
        };
        let mut attachments = Vec::new();
        while self.eat(b',') {
            if self.token.kind == Kind::MetadataName && kind != VariableKind::Alias {
                attachments.extend(self.attachment()?);
                continue;
            }
            let is_allowed = match is_alias {
                true => self.word() == b"partition",
                false => !matches!(self.word(), b"gc" | b"prefix" | b"prologue" | b"personality"),
            };
            let property = if is_allowed { self.property(spelling)? } else { None };
            set(
                &mut placement,
                property.ok_or_else(|| self.expected("a property such as `align`"))?,
            );
        }
        let attributes =
            if is_alias { Attributes::NONE } else { self.attributes(Owner::Function)? };
        Ok(Variable {
            name,
            kind,
            placement,
            externally_initialized,
            ty,
            value,
            attributes,
            attachments,
        })
    }

    /// A declaration or definition whose symbol is `name`. With `spans`, notes where each
    /// instruction stands.
    pub fn function(&mut self, name: Symbol, spans: Option<&mut InstSpans>) -> Parsed<Function> {
        let is_definition = self.word() == b"define";
        let (function, names) = self.header(name)?;
        if is_definition { BodyParser::parse(self, function, &names, spans) } else { Ok(function) }
    }

    /// A function up to its body, and the token that names each parameter.
    pub fn header(&mut self, name: Symbol) -> Parsed<(Function, Vec<Option<Token>>)> {
        self.owner = name;
        let is_definition = self.eat_word("define");
        let mut attachments = Vec::new();
        if !is_definition {
            self.expect_word("declare")?;
            self.attachments(&mut attachments)?;
        }
        let mut placement = self.linkage(true)?;
        let convention = self.convention()?;
        let result_attributes = self.attributes(Owner::Value)?;
        let start = self.token.start;
        let result = self.result_type()?;
        let spelling = symbol_of(&self.take(Kind::Global, "the function's name")?[1..]);

        let mut params = Vec::new();
        let mut param_attributes = Vec::new();
        let mut names = Vec::new();
        self.expect(b'(')?;
        let variadic = self.params(|parser| {
            params.push(parser.ty()?);
            param_attributes.push(parser.attributes(Owner::Value)?);
            let is_named = matches!(parser.token.kind, Kind::Local | Kind::LocalNumber);
            names.push(is_named.then_some(parser.token));
            if is_named {
                parser.advance();
            }
            Ok(())
        })?;
        // Before LLVM 6 this took an offset, which calls lose too.
        if name == "llvm.dbg.value" && params.len() == 4 {
            params.remove(1);
            param_attributes.remove(1);
        }
        let ty = self.function_type(start, result, &params, variadic)?;

        placement.unnamed_addr = self.unnamed_addr();
        placement.address_space =
            self.address_space()?.unwrap_or(self.target().layout.program_space);
        let attributes = self.attributes_and_align(spelling, &mut placement)?;
        self.function_properties(spelling, &mut placement)?;
        let bundles = Vec::new();
        let signature = SignatureData {
            ty,
            convention,
            attributes,
            result_attributes,
            param_attributes,
            bundles,
        };
        let mut function = Function::new(name, signature.intern());
        function.placement = placement;
        function.role = self.scope.roles.get(&name).cloned().unwrap_or_default();
        if is_definition {
            self.attachments(&mut attachments)?;
        }
        function.attachments = attachments;
        Ok((function, names))
    }

    /// A function's attributes. LLVM takes `align` anywhere among them.
    fn attributes_and_align(
        &mut self,
        name: Symbol,
        placement: &mut Placement,
    ) -> Parsed<Attributes> {
        let mut attributes = self.attributes(Owner::Function)?;
        while self.word() == b"align"
            && let Some(align) = self.property(name)?
        {
            set(placement, align);
            for &attribute in self.attributes(Owner::Function)?.list() {
                attributes = attributes.with(attribute);
            }
        }
        Ok(attributes)
    }

    /// What follows a function's attributes. LLVM takes each once, and only in this order.
    fn function_properties(&mut self, name: Symbol, placement: &mut Placement) -> Parsed<()> {
        let order =
            ["section", "partition", "comdat", "align", "gc", "prefix", "prologue", "personality"];
        for keyword in order {
            if self.word() != keyword.as_bytes() {
                continue;
            }
            let Some(property) = self.property(name)? else { break };
            // An `align` among the attributes overrules this one.
            if !matches!(property, Property::Align(_)) || placement.align().is_none() {
                placement.properties.push(property);
            }
        }
        Ok(())
    }

    fn attachments(&mut self, list: &mut Vec<Attachment>) -> Parsed<()> {
        while self.token.kind == Kind::MetadataName {
            list.extend(self.attachment()?);
        }
        Ok(())
    }

    fn linkage(&mut self, is_function: bool) -> Parsed<Placement> {
        let mut placement = Placement::external(0);
        placement.linkage = self.keyword(Linkage::from_keyword).unwrap_or(Linkage::External);
        let groups: [&[&str]; 4] = [
            &["dso_local", "dso_preemptable"],
            &["default", "hidden", "protected"],
            &["dllimport", "dllexport"],
            &["thread_local"],
        ];
        for group in &groups[..if is_function { 3 } else { 4 }] {
            if !group.iter().any(|word| word.as_bytes() == self.word()) {
                continue;
            }
            let mut qualifier = self.take_symbol();
            if qualifier == "thread_local" && self.eat(b'(') {
                if !matches!(self.word(), b"localdynamic" | b"initialexec" | b"localexec") {
                    return Err(self.expected("a thread-local model"));
                }
                qualifier = Symbol::new(&format!("{qualifier}({})", self.take_symbol()));
                self.expect(b')')?;
            }
            placement.qualifiers.push(qualifier);
        }
        Ok(placement)
    }

    fn unnamed_addr(&mut self) -> Option<Symbol> {
        matches!(self.word(), b"unnamed_addr" | b"local_unnamed_addr").then(|| self.take_symbol())
    }

    /// A clause of the global that is spelled `owner`.
    fn property(&mut self, owner: Symbol) -> Parsed<Option<Property>> {
        Ok(Some(match self.word() {
            b"align" => {
                self.advance();
                Property::Align(self.alignment()?)
            }
            b"comdat" => {
                self.advance();
                if !self.eat(b'(') {
                    return Ok(Some(Property::Comdat((owner != self.owner).then_some(owner))));
                }
                let name = symbol_of(&self.take(Kind::Comdat, "a comdat")?[1..]);
                self.expect(b')')?;
                Property::Comdat(Some(name))
            }
            b"prefix" | b"prologue" | b"personality" => {
                Property::Const(self.take_symbol(), self.typed_constant()?)
            }
            b"section" | b"partition" | b"gc" | b"code_model" => {
                let keyword = self.take_symbol();
                let models = ["tiny", "small", "kernel", "medium", "large"];
                let is_model = |model: &&str| model.as_bytes() == &*unquote(self.text());
                if keyword == "code_model" && !models.iter().any(is_model) {
                    return Err(self.expected("a code model such as \"small\""));
                }
                Property::Text(Symbol::new(&format!("{keyword} \"{}\"", self.string()?)))
            }
            b"no_sanitize_address"
            | b"no_sanitize_hwaddress"
            | b"sanitize_address_dyninit"
            | b"sanitize_memtag" => Property::Text(self.take_symbol()),
            _ => return Ok(None),
        }))
    }
}

/// As in LLVM, the last alignment and the last comdat hold. The text of the others is kept.
fn set(placement: &mut Placement, new: Property) {
    if matches!(new, Property::Align(_) | Property::Comdat(_)) {
        placement.properties.retain(|old| discriminant(old) != discriminant(&new));
    }
    placement.properties.push(new);
}
