//! Types.

use smallvec::SmallVec;

use super::*;

const MAX_LANES: u64 = 1 << 16;

impl Parser<'_> {
    /// Any type but `void`.
    #[inline]
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        match self.result_type()? {
            Type::VOID => Err(self.error(SYNTAX, self.since(start), "only a result can be `void`")),
            ty => Ok(ty),
        }
    }

    #[inline]
    pub(super) fn result_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        let base = match self.word() {
            b"i32" => {
                self.advance();
                Type::I32
            }
            b"ptr" if !self.target().typed_pointers => {
                self.advance();
                let space = self.address_space()?.unwrap_or(0);
                if self.is(b'*') {
                    return Err(self.error(SYNTAX, self.token.span(), "`ptr*` is written `ptr`"));
                }
                Type::opaque_pointer(space)
            }
            _ => self.base_type()?,
        };
        if self.is(b'*') || self.is(b'(') || self.word() == b"addrspace" {
            return self.suffixes(start, base);
        }
        Ok(base)
    }

    /// `T*`, `T addrspace(1)*` or `T (...)`, and any more of them.
    fn suffixes(&mut self, start: usize, base: Type) -> Parsed<Type> {
        let ty = if self.eat(b'(') {
            let mut params = SmallVec::<[Type; 8]>::new();
            let variadic =
                self.params(|parser| parser.nested(Parser::ty).map(|ty| params.push(ty)))?;
            self.function_type(start, base, &params, variadic)?
        } else if self.is(b'*') || self.word() == b"addrspace" {
            let space = self.address_space()?.unwrap_or(0);
            self.expect(b'*')?;
            if matches!(base, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN) {
                let message = format!("there are no pointers to `{base}`");
                return Err(self.error(SYNTAX, self.since(start), message));
            }
            self.target().pointer(base, space)
        } else {
            return Ok(base);
        };
        self.nested(|parser| parser.suffixes(start, ty))
    }

    /// Parses `param` for each parameter, up to and including `)`. Returns whether `...` ends them.
    pub(super) fn params(
        &mut self,
        mut param: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<bool> {
        let mut variadic = false;
        self.list(b')', |parser| {
            if variadic {
                return Err(parser.expected("`)` after `...`"));
            }
            variadic = parser.token.kind == Kind::Dots;
            if !variadic {
                return param(parser);
            }
            parser.advance();
            Ok(())
        })?;
        Ok(variadic)
    }

    pub(super) fn function_type(
        &self,
        start: usize,
        result: Type,
        params: &[Type],
        variadic: bool,
    ) -> Parsed<Type> {
        let is_function = |ty: &Type| ty.as_function().is_some();
        if matches!(result, Type::LABEL | Type::METADATA) || is_function(&result) {
            let message = format!("a function cannot return `{result}`");
            return Err(self.error(SYNTAX, self.since(start), message));
        }
        if let Some(param) = params.iter().find(|&ty| is_function(ty) || *ty == Type::LABEL) {
            let message = format!("a function cannot take `{param}`");
            return Err(self.error(SYNTAX, self.since(start), message));
        }
        Ok(Type::new(TypeKind::Function { result, params, variadic }))
    }

    #[inline]
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let space = if self.token.kind == Kind::String {
            let span = self.token.span();
            let name = self.string()?;
            let message = || format!("the data layout names no address space \"{name}\"");
            let space = self.target().layout.named_space(&name);
            space.ok_or_else(|| self.error(UNDEFINED, span, message()))?
        } else {
            self.unsigned(MAX_ADDRESS_SPACE.into())? as u32
        };
        self.expect(b')')?;
        Ok(Some(space))
    }

    fn base_type(&mut self) -> Parsed<Type> {
        let text = self.text();
        let ty = match (self.token.kind, text) {
            (Kind::Word, [b'i', digits @ ..]) if digits.iter().all(u8::is_ascii_digit) => {
                let add =
                    |n: u32, digit: &u8| n.saturating_mul(10).saturating_add((digit - b'0').into());
                let width = digits.iter().fold(0, add);
                if !(1..=MAX_INT_WIDTH).contains(&width) {
                    let message = format!("an integer has 1 to {MAX_INT_WIDTH} bits");
                    return Err(self.error(LIMIT, self.token.span(), message));
                }
                Type::int(width)
            }
            (Kind::Word, b"target") => return self.nested(Parser::target_type),
            (Kind::Word, _) => {
                Type::simple(Simple::from_keyword(text).ok_or_else(|| self.expected("a type"))?)
            }
            (Kind::Local | Kind::LocalNumber, _) => self.named_type()?,
            (Kind::Mark(b'{' | b'[' | b'<'), _) => return self.nested(Parser::compound_type),
            _ => return Err(self.expected("a type")),
        };
        self.advance();
        Ok(ty)
    }

    /// A type for a message, with the names that its structs have in this text.
    pub(super) fn spelled(&self, ty: Type) -> String {
        let mut text = String::new();
        let mut named = |out: &mut String, ty: Type| {
            let name = self
                .scope
                .module
                .types
                .iter()
                .find(|entry| entry.1 == ty)
                .map_or("", |entry| entry.0.as_str());
            let number = name
                .strip_prefix(CONTENT_MARK)
                .map(|digits| if digits.is_empty() { "0" } else { digits });
            out.extend(["%", number.unwrap_or(name)]);
            Ok(())
        };
        ty.write(&mut text, &mut named).map_or_else(|_| ty.to_string(), |()| text)
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let text = self.text();
        if let Some(&ty) = self.known_types.get(text) {
            return Ok(ty);
        }
        let name = symbol_of(&text[1..]);
        let Some(&ty) = self.scope.types.get(&name) else {
            let message = format!("the type `{}` is not defined", shown(text));
            return Err(self.error(UNDEFINED, self.token.span(), message));
        };
        self.known_types.insert(text, ty);
        self.lookups.types.push(TypeLookup { name, ty });
        Ok(ty)
    }

    fn member_type(&mut self, is_allowed: impl Fn(Type) -> bool, container: &str) -> Parsed<Type> {
        let start = self.token.start;
        let ty = self.ty()?;
        if !is_allowed(ty) {
            let message = format!("{container} cannot hold `{ty}`");
            return Err(self.error(SYNTAX, self.since(start), message));
        }
        Ok(ty)
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        if self.eat(b'[') {
            let length = self.unsigned(u64::MAX)?;
            self.expect_word("x")?;
            let element = self.member_type(|ty| ty.is_data() && ty != Type::X86_AMX, "an array")?;
            self.expect(b']')?;
            return Ok(Type::array(element, length));
        }
        let is_angled = self.eat(b'<');
        let ty = if self.eat(b'{') {
            let mut fields = SmallVec::<[Type; 8]>::new();
            self.list(b'}', |parser| {
                parser.member_type(Type::is_data, "a struct").map(|ty| fields.push(ty))
            })?;
            Type::new(TypeKind::Struct { fields: &fields, packed: is_angled })
        } else {
            let scalable = self.eat_word("vscale");
            if scalable {
                self.expect_word("x")?;
            }
            if self.token.kind == Kind::Int && self.token.number == 0 {
                return Err(self.expected("at least one lane"));
            }
            let lanes = self.unsigned(MAX_LANES)? as u32;
            self.expect_word("x")?;
            let is_lane = |ty: Type| {
                ty.is_int()
                    || ty.is_float()
                    || ty.is_pointer()
                    || matches!(ty.kind(), TypeKind::Target { name, .. } if name == "llvm.test.vectorelement")
            };
            let element = self.member_type(is_lane, "a vector")?;
            Type::new(TypeKind::Vector { element, lanes, scalable })
        };
        if is_angled {
            self.expect(b'>')?;
        }
        Ok(ty)
    }

    fn target_type(&mut self) -> Parsed<Type> {
        let start = self.token.start;
        self.advance();
        self.expect(b'(')?;
        let name = self.string_symbol()?;
        let mut types = Vec::new();
        let mut ints = Vec::new();
        while self.eat(b',') {
            if self.token.kind == Kind::Int || !ints.is_empty() {
                ints.push(self.unsigned(u32::MAX.into())? as u32);
            } else {
                types.push(self.result_type()?);
            }
        }
        self.expect(b')')?;
        let (wanted, words) = match name.as_str() {
            "aarch64.svcount" => ((0, 0), "no parameters"),
            "amdgcn.named.barrier" => ((0, 1), "one integer"),
            "riscv.vector.tuple" => ((1, 1), "a type and an integer"),
            _ => ((types.len(), ints.len()), ""),
        };
        if (types.len(), ints.len()) != wanted {
            return Err(self.error(SYNTAX, self.since(start), format!("\"{name}\" takes {words}")));
        }
        Ok(Type::new(TypeKind::Target { name, types: &types, ints: &ints }))
    }

    /// `%name = type ...`: what follows, or `None` for `opaque`.
    pub fn type_definition(&mut self) -> Parsed<Option<Type>> {
        self.advance();
        self.expect(b'=')?;
        self.expect_word("type")?;
        if self.eat_word("opaque") { Ok(None) } else { self.ty().map(Some) }
    }
}
