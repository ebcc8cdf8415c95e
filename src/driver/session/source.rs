//! From the user's file to what a reader takes. Only this file asks what the file's language is.

use std::sync::Arc;
use std::time::Instant;

use super::front_end::Chosen;
use super::{Build, Session};
use crate::cache::{Cache, Key};
use crate::diagnostic::Report;
use crate::driver::files::Text;
use crate::driver::locate::Locator;
use crate::driver::{Cancelled, Language, Located};
use crate::front::{Input, IrText};
use crate::toolchain::ClangOptions;
use crate::toolchain::llvm::Disassembly;

pub struct Source {
    /// The user's file.
    pub text: Text,
    pub input: Input,
    made_by: Maker,
}

/// Who made the reader's input.
enum Maker {
    /// It is the user's file, in a language that its name, its content or an option gives.
    User,
    /// It is the user's file, and nothing says what it is.
    Guess,
    /// It is the outline of the user's file.
    BuiltIn,
    /// With the compiler's identity, if a cache needs it.
    Clang(Option<Key>),
    /// `llvm-dis`, of that version.
    Disassembler(Option<u32>),
}

impl Session {
    /// That of the input, which holds `text`. `None` if nothing says what it is.
    pub(super) fn language(&self, text: &[u8]) -> Option<Language> {
        Language::of_magic(text).or(self.options.language).or(Language::of_input(&self.input))
    }

    /// `None` if a front end fails, which the build's diagnostics then say.
    pub(super) fn source(
        &mut self,
        text: Text,
        cache: Option<&Cache>,
        locator: &mut Locator,
        build: &mut Build,
    ) -> Result<Option<Source>, Cancelled> {
        let as_ir = |bytes| Input::LlvmText(IrText { bytes, hidden_lines: false });
        let (input, made_by) = match self.language(&text) {
            None => (as_ir(text.clone()), Maker::Guess),
            Some(Language::Ir) => (as_ir(text.clone()), Maker::User),
            Some(Language::SpirV) => {
                (Input::SpirV(text.clone(), self.options.spec_constants.clone()), Maker::User)
            }
            Some(Language::OpenClC) => match self.choose_front_end() {
                Ok(Chosen::BuiltIn(settings)) => {
                    (Input::OpenClC(self.outline(&text, &settings, locator, build)), Maker::BuiltIn)
                }
                Ok(Chosen::Clang(command)) => {
                    let clang = if cache.is_some() { self.clang_identity()? } else { None };
                    let ir = self.translate(&text, command, cache.zip(clang), locator, build)?;
                    let Some(ir) = ir else { return Ok(None) };
                    (Input::LlvmText(ir), Maker::Clang(clang))
                }
                Err(error) => {
                    build.diagnostics.push(*error);
                    return Ok(None);
                }
            },
            Some(Language::Bitcode) => {
                let started = Instant::now();
                let result = self.converter(cache).disassemble(&text)?;
                build.stats.frontend = started.elapsed();
                match result {
                    Ok(Disassembly { text, version }) => {
                        (as_ir(Arc::new(text)), Maker::Disassembler(version))
                    }
                    Err(error) => {
                        build.diagnostics.push(error);
                        return Ok(None);
                    }
                }
            }
        };
        Ok(Some(Source { text, input, made_by }))
    }
}

impl Source {
    /// Finds a report's places in the files that the user has.
    pub fn locate(&self, report: Report, locator: &mut Locator) -> Located {
        match self.made_by {
            Maker::User | Maker::Guess => locator.in_ir(report),
            Maker::BuiltIn => locator.in_source(report),
            Maker::Clang(_) => locator.in_generated(report, &self.input.bytes()),
            Maker::Disassembler(_) => locator.in_disassembly(report, &self.input.bytes()),
        }
    }

    /// A note for the first error, if the file may well be in another language.
    pub fn doubt(&self) -> Option<&'static str> {
        // IR that is worth compiling has a global in it.
        let is_unlikely = matches!(self.made_by, Maker::Guess) && !self.text.contains(&b'@');
        is_unlikely.then_some("help: this was read as LLVM IR; pass `-x cl` if it is OpenCL C")
    }

    /// The options and the identity of the compiler that made the input, if one did.
    pub fn front_end<'a>(
        &self,
        options: &'a ClangOptions,
    ) -> Option<(&'a ClangOptions, Option<Key>)> {
        match self.made_by {
            Maker::Clang(identity) => Some((options, identity)),
            _ => None,
        }
    }

    /// The version of the LLVM that printed the input, if one just did.
    pub fn llvm_version(&self) -> Option<u32> {
        match self.made_by {
            Maker::Disassembler(version) => version,
            _ => None,
        }
    }
}
