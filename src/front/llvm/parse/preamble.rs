//! The small items: target, source name, module assembly, comdats and directives.

use super::*;

pub enum Preamble {
    SourceFilename(String),
    Triple(String),
    Layout(String, DataLayout),
    Assembly(String),
    Comdat(Symbol, Symbol),
    /// Use-list orders and summaries, which say nothing about what the program does.
    Ignored,
}

impl Preamble {
    pub fn add_to(self, module: &mut Module) {
        match self {
            Preamble::SourceFilename(name) => module.source_filename = Some(name),
            Preamble::Triple(triple) => module.target.triple = Some(triple),
            Preamble::Layout(text, layout) => {
                module.layout_text = Some(text);
                module.target.layout = layout;
            }
            Preamble::Assembly(line) => module.assembly.push(line),
            Preamble::Comdat(name, selection) => module.comdats.push((name, selection)),
            Preamble::Ignored => {}
        }
    }
}

impl Parser<'_> {
    pub fn preamble(&mut self) -> Parsed<Preamble> {
        if self.token.kind == Kind::Comdat {
            return self.comdat_definition();
        }
        if self.token.kind == Kind::Summary || self.word().starts_with(b"uselistorder") {
            let close = if self.token.kind == Kind::Summary { b')' } else { b'}' };
            let mut last = self.token.kind;
            while self.token.kind != Kind::End {
                last = self.token.kind;
                self.advance();
            }
            return match last {
                Kind::Int if close == b')' => Ok(Preamble::Ignored),
                _ if last == Kind::Mark(close) => Ok(Preamble::Ignored),
                _ => Err(self.expected_text(&[close])),
            };
        }
        if self.eat_word("source_filename") {
            self.expect(b'=')?;
            return self.string().map(Preamble::SourceFilename);
        }
        if self.eat_word("module") {
            self.expect_word("asm")?;
            return self.string().map(Preamble::Assembly);
        }
        if !self.eat_word("target") {
            return Err(self.expected("the start of a definition or declaration"));
        }
        if self.eat_word("triple") {
            self.expect(b'=')?;
            return self.string().map(Preamble::Triple);
        }
        self.expect_word("datalayout")?;
        self.expect(b'=')?;
        let span = self.token.span();
        let text = self.string()?;
        let layout = DataLayout::parse(&text).map_err(|part| {
            self.error(SYNTAX, span, format!("`{part}` is not a valid part of a data layout"))
        })?;
        Ok(Preamble::Layout(text, layout))
    }

    fn comdat_definition(&mut self) -> Parsed<Preamble> {
        let name = symbol_of(&self.take(Kind::Comdat, "a comdat")?[1..]);
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        match self.word() {
            b"any" | b"exactmatch" | b"largest" | b"nodeduplicate" | b"samesize" => {
                Ok(Preamble::Comdat(name, self.take_symbol()))
            }
            _ => Err(self.expected("a selection kind such as `any`")),
        }
    }
}
