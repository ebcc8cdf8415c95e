//! Attributes and calling conventions.

use smallvec::SmallVec;

use super::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    /// A parameter, an argument or a result.
    Value,
    /// A function, a call or a variable. These may name groups.
    Function,
    Group,
}

/// The calling conventions of LLVM 14 to 22, but for the commonest.
const CONVENTIONS: &str = "\
    aarch64_sme_preservemost_from_x0 aarch64_sme_preservemost_from_x1 \
    aarch64_sme_preservemost_from_x2 aarch64_sve_vector_pcs aarch64_vector_pcs amdgpu_cs \
    amdgpu_cs_chain amdgpu_cs_chain_preserve amdgpu_es amdgpu_gfx amdgpu_gfx_whole_wave \
    amdgpu_gs amdgpu_hs amdgpu_kernel amdgpu_ls amdgpu_ps amdgpu_vs anyregcc arm_aapcs_vfpcc \
    arm_aapcscc arm_apcscc avr_intrcc avr_signalcc cfguard_checkcc cheriot_compartmentcallcc \
    cheriot_compartmentcalleecc cheriot_librarycallcc cxx_fast_tlscc ghccc graalcc hhvm_ccc \
    hhvmcc intel_ocl_bicc m68k_rtdcc msp430_intrcc preserve_allcc preserve_mostcc \
    preserve_nonecc ptx_device ptx_kernel riscv_vector_cc riscv_vls_cc swiftcc swifttailcc \
    tailcc webkit_jscc win64cc x86_64_sysvcc x86_fastcallcc x86_intrcc x86_regcallcc \
    x86_stdcallcc x86_thiscallcc x86_vectorcallcc";

fn is_convention(word: &[u8]) -> bool {
    match word {
        b"spir_func" | b"spir_kernel" | b"ccc" | b"fastcc" | b"coldcc" => true,
        [b'c', b'c', digits @ ..] => digits.len() < 5 && digits.iter().all(u8::is_ascii_digit),
        _ => {
            (word.ends_with(b"cc") || word.contains(&b'_'))
                && CONVENTIONS.split(' ').any(|known| known.as_bytes() == word)
        }
    }
}

fn is_about_memory(attribute: &Attribute) -> bool {
    let name = attribute.name.as_str();
    !attribute.is_quoted()
        && (matches!(name, "memory" | "readnone" | "readonly" | "writeonly")
            || name.ends_with("memonly"))
}

/// A later attribute replaces an earlier one of the same name.
fn add(list: &mut SmallVec<[Attribute; 8]>, new: Attribute) {
    list.retain(|old| !new.replaces(old));
    list.push(new);
}

impl Parser<'_> {
    #[inline]
    pub(super) fn attributes(&mut self, owner: Owner) -> Parsed<Attributes> {
        if !matches!(self.token.kind, Kind::Word | Kind::String | Kind::Group) {
            return Ok(Attributes::NONE);
        }
        let mut list = SmallVec::<[Attribute; 8]>::new();
        let mut groups = SmallVec::<[Attributes; 2]>::new();
        loop {
            match self.token.kind {
                Kind::Group if owner == Owner::Function => groups.push(self.group_reference()?),
                Kind::String => {
                    let name = self.string_symbol()?;
                    let value =
                        if self.eat(b'=') { self.string_symbol()? } else { Symbol::new("") };
                    add(&mut list, Attribute { name, value: AttributeValue::String(value) });
                }
                // After a function's header, `align` is the function's own.
                Kind::Word if self.word() == b"align" && owner == Owner::Function => break,
                Kind::Word if is_attribute(self.word()) => {
                    let name = self.take_symbol();
                    add(&mut list, Attribute { name, value: self.attribute_value(name)? });
                }
                _ => break,
            }
        }
        if list.is_empty() && groups.len() < 2 {
            return Ok(groups.pop().unwrap_or_default());
        }
        for group in groups {
            // To LLVM these are all one attribute, which a group replaces like any other.
            if group.list().iter().any(is_about_memory) {
                list.retain(|attribute| !is_about_memory(attribute));
            }
            for &attribute in group.list() {
                add(&mut list, attribute);
            }
        }
        Ok(Attributes::new(&list))
    }

    fn attribute_value(&mut self, name: Symbol) -> Parsed<AttributeValue> {
        let bracketed =
            |parser: &mut Self, inner: fn(&mut Self, Symbol) -> Parsed<AttributeValue>| {
                parser.expect(b'(')?;
                let value = inner(parser, name)?;
                parser.expect(b')').map(|()| value)
            };
        match name.as_str() {
            "align" | "alignstack" => {
                let is_bracketed = !self.eat(b'=') && self.eat(b'(');
                let bytes = self.alignment()?.bytes().unwrap_or(1);
                if is_bracketed {
                    self.expect(b')')?;
                }
                Ok(AttributeValue::Int(bytes))
            }
            "dereferenceable" | "dereferenceable_or_null" => bracketed(self, |parser, _| {
                if parser.token.kind == Kind::Int && parser.token.number == 0 {
                    return Err(parser.expected("at least one byte"));
                }
                parser.unsigned(u64::MAX).map(AttributeValue::Int)
            }),
            "byval" | "byref" | "sret" | "inalloca" | "preallocated" | "elementtype" => {
                bracketed(self, |parser, _| parser.ty().map(AttributeValue::Type))
            }
            "allockind" | "allocsize" | "captures" | "initializes" | "memory" | "nofpclass"
            | "range" | "vscale_range" => bracketed(self, Parser::attribute_arguments),
            "uwtable" | "dead_on_return" if self.is(b'(') => {
                bracketed(self, Parser::attribute_arguments)
            }
            _ => Ok(AttributeValue::None),
        }
    }

    /// The tokens up to the closing bracket, spaced as LLVM prints them.
    fn attribute_arguments(&mut self, name: Symbol) -> Parsed<AttributeValue> {
        let mut text = Vec::new();
        let mut depth = 0;
        let start = self.token.start;
        while depth > 0 || !self.is(b')') || text.is_empty() {
            match self.token.kind {
                Kind::Mark(b'(') => depth += 1,
                Kind::Mark(b')') if depth > 0 => depth -= 1,
                Kind::Word | Kind::Label | Kind::Int | Kind::String | Kind::Mark(b',' | b':') => {}
                _ => return Err(self.expected("the attribute's arguments")),
            }
            let is_glued = matches!(self.token.kind, Kind::Mark(b')' | b',' | b':'));
            if !is_glued && text.last().is_some_and(|&last| last != b'(') {
                text.push(b' ');
            }
            text.extend_from_slice(self.text());
            self.advance();
        }
        let arguments = Symbol::from_ascii(&text);
        if !attribute_arguments::are_valid(name.as_str(), arguments.as_str()) {
            let message = format!("`{name}` cannot take the arguments `{}`", shown(&text));
            return Err(self.error(SYNTAX, self.since(start), message));
        }
        Ok(AttributeValue::Arguments(arguments))
    }

    #[inline]
    pub(super) fn alignment(&mut self) -> Parsed<Align> {
        let span = self.token.span();
        let bytes = self.unsigned(1 << 32)?;
        if !bytes.is_power_of_two() {
            return Err(self.error(SYNTAX, span, "an alignment must be a power of two"));
        }
        Ok(Align::new(bytes))
    }

    /// LLVM reads a group that is not defined as empty.
    fn group_reference(&mut self) -> Parsed<Attributes> {
        let number = self.id()?;
        Ok(*self.known_groups.entry(number).or_insert_with(|| {
            let group = self.scope.groups.get(&number).copied();
            self.lookups.groups.push(GroupLookup { number, attributes: group });
            group.unwrap_or_default()
        }))
    }

    /// `attributes #0 = { ... }`
    pub fn group_definition(&mut self) -> Parsed<(u32, Attributes)> {
        self.expect_word("attributes")?;
        if self.token.kind != Kind::Group {
            return Err(self.expected("a number such as `#0`"));
        }
        let number = self.id()?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let attributes = self.attributes(Owner::Group)?;
        if !self.eat(b'}') {
            return Err(self.expected("an attribute or `}`"));
        }
        Ok((number, attributes))
    }

    pub(super) fn convention(&mut self) -> Parsed<Convention> {
        if !is_convention(self.word()) {
            return Ok(None);
        }
        let word = self.take_symbol();
        let spelling = match word.as_str() {
            "cc" => format!("cc{}", self.unsigned(1023)?),
            "riscv_vls_cc" if self.eat(b'(') => {
                if self.token.number < 32 || !self.token.number.is_power_of_two() {
                    return Err(self.expected("a power of two from 32"));
                }
                let bits = self.unsigned(1 << 16)?;
                self.expect(b')')?;
                format!("{word}({bits})")
            }
            text if text.starts_with("cc") => text.into(),
            _ => return Ok(Some(word)),
        };
        // Those that respin tells apart have one spelling.
        Ok(Some(Symbol::new(match spelling.as_str() {
            "ccc" | "cc0" => return Ok(None),
            "cc8" => "fastcc",
            "cc9" => "coldcc",
            "cc71" => "ptx_kernel",
            "cc72" => "ptx_device",
            "cc75" => "spir_func",
            "cc76" => "spir_kernel",
            "cc91" => "amdgpu_kernel",
            other => other,
        })))
    }
}
