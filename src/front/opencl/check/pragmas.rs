//! The pragmas that apply to a block or to a loop.

use super::attributes::Attributes;
use super::{Checker, Parsed};
use crate::front::opencl::settings::Contraction;
use crate::front::opencl::text::Kind;
use crate::ir::{Const, Md};

/// What a pragma says to the parser.
#[derive(Default)]
pub struct Pragma {
    pub contraction: Option<Contraction>,
    hints: Vec<Md>,
}

fn hint(name: &str, value: Option<Const>) -> Md {
    let name = Md::string(&format!("llvm.loop.{name}"));
    Md::tuple([name].into_iter().chain(value.map(Md::Const)).collect::<Vec<_>>())
}

/// 0 leaves the count to the compiler.
fn unroll_hint(count: u32) -> Md {
    match count {
        0 => hint("unroll.enable", None),
        1 => hint("unroll.disable", None),
        _ => hint("unroll.count", Some(Const::int(crate::ir::Type::I32, count.into()))),
    }
}

impl Checker<'_> {
    pub(super) fn is_loop_pragma(&self) -> bool {
        self.token.name == "unroll"
            || self.token.name == "nounroll"
            || self.next_token().is_word("loop")
    }

    /// From the pragmas and attributes before a statement.
    pub(super) fn loop_hints(&mut self) -> Parsed<Vec<Md>> {
        let mut hints = Vec::new();
        loop {
            if self.token.kind == Kind::Pragma {
                let start = self.position;
                let own = self.pragma()?.hints;
                if own.iter().any(|hint| hints.contains(hint)) {
                    self.error_at(start, "the loop has this hint already");
                }
                hints.extend(own);
            } else if self.is_at_attributes() {
                let mut attributes = Attributes::default();
                self.attributes(&mut attributes)?;
                hints.extend(attributes.unroll.map(unroll_hint));
            } else {
                return Ok(hints);
            }
        }
    }

    pub(super) fn pragma(&mut self) -> Parsed<Pragma> {
        let (name, start) = (self.token.name, self.advance());
        let mut pragma = Pragma::default();
        if name == "nounroll" {
            pragma.hints.push(unroll_hint(1));
        } else if name == "unroll" {
            let count = if self.token.kind == Kind::PragmaEnd { 0 } else { self.unroll_count()? };
            pragma.hints.push(unroll_hint(count));
        }
        while !matches!(self.token.kind, Kind::PragmaEnd | Kind::End) {
            let word = self.token.bytes();
            self.advance();
            match (word, self.token.bytes(), self.next_token().bytes()) {
                (b"FP_CONTRACT", b"DEFAULT", _) => {
                    pragma.contraction = Some(self.pragma_state().default_contraction)
                }
                (b"FP_CONTRACT", b"ON", _) | (b"contract", _, b"on") => {
                    pragma.contraction = Some(Contraction::On)
                }
                (b"FP_CONTRACT", b"OFF", _) | (b"contract", _, b"off") => {
                    pragma.contraction = Some(Contraction::Off)
                }
                (b"contract", _, b"fast") => pragma.contraction = Some(Contraction::Fast),
                (b"unroll", _, b"full") => pragma.hints.push(hint("unroll.full", None)),
                (b"unroll", _, b"enable") => pragma.hints.push(unroll_hint(0)),
                (b"unroll", _, b"disable") => pragma.hints.push(unroll_hint(1)),
                (b"unroll_count", ..) => pragma.hints.push(unroll_hint(self.unroll_count()?)),
                _ => {}
            }
        }
        self.advance();
        if !pragma.hints.is_empty() && self.function.is_none() {
            self.error_at(start, "this pragma must precede a loop");
        }
        Ok(pragma)
    }

    /// As in GNU C, a count of 0 forbids unrolling.
    fn unroll_count(&mut self) -> Parsed<u32> {
        let first = self.position;
        match self.integer_constant()?.map(i32::try_from) {
            Some(Ok(count @ 0..)) => return Ok(count.max(1) as u32),
            Some(_) => {
                self.error_at(first, "the count of `unroll` must be a positive number of 32 bits")
            }
            None => {}
        }
        Ok(1)
    }
}
