//! Saving the preprocessor's state after a header, and going on from there in a later build.

use std::sync::Arc;

use super::includes::{Included, Includes};
use super::pragmas::{PragmaState, Stacks};
use super::{Mode, OpenFile, Preprocessor, Tables};
use crate::diagnostic::Diagnostic;
use crate::front::opencl::files::FileReader;
use crate::front::opencl::settings::Settings;
use crate::front::opencl::text::{Expansion, File, Kind, Marks, Sources, skim};

/// A preprocessor that is back in the main file, between two declarations.
#[derive(Clone)]
pub struct Bookmark {
    tables: Tables,
    included: Included,
    file: OpenFile,
    error_count: usize,
    counter: u32,
    has_unruly_macro: bool,
    pragma_stacks: Stacks,
    pragmas: PragmaState,
    expansions: Vec<Expansion>,
    messages: Vec<Diagnostic>,
    is_positional: bool,
}

impl Bookmark {
    /// The first may follow only the predefined text.
    pub fn follows_header(&self) -> bool {
        self.included.log.tried.len() > 1
    }
}

impl<'a> Preprocessor<'a> {
    /// Obeys the directives before the next token, but stops on coming back to the main file.
    /// Returns whether it has.
    pub fn run_to_main_file(&mut self) -> bool {
        while self.pending.pop_if(|token| token.kind == Kind::ExpansionEnd).is_some() {
            self.active.pop();
        }
        while self.pending.is_empty() {
            let next = self.file.lexer.peek();
            match next.kind {
                Kind::Hash if next.marks.contains(Marks::STARTS_LINE) => {
                    let hash = self.file.lexer.next();
                    self.directive(hash);
                }
                Kind::End if !self.outer_files.is_empty() => {
                    self.close_file();
                    if self.outer_files.is_empty() {
                        return !self.has_stopped;
                    }
                }
                _ => break,
            }
        }
        false
    }

    /// Whether the file goes on with another `#include`, after which a bookmark would save more.
    pub fn is_before_include(&self) -> bool {
        skim::is_include_next(self.file.lexer.text(), self.file.lexer.position)
    }

    /// After [`run_to_main_file`](Preprocessor::run_to_main_file). `None` if the state depends on
    /// the rest of that file.
    pub fn bookmark(&self) -> Option<Bookmark> {
        // No `..`, so that a new field must be thought of here.
        let Preprocessor {
            settings: _,
            mode,
            file,
            outer_files: _,
            pending: _,
            active: _,
            argument_depth: _,
            operand_depth: _,
            error_count,
            fuel: _,
            spare: _,
            counter,
            has_unruly_macro,
            has_stopped: _,
            pragma_stacks,
            keeps_pragmas: _,
            has_new_pragma: _,
            pragmas,
            expansions,
            messages,
            is_positional,
        } = self;
        let Mode::Outline(tables, includes) = mode else { return None };
        if includes.included.has_main_file {
            return None;
        }
        Some(Bookmark {
            tables: (**tables).clone(),
            included: includes.included.clone(),
            file: file.clone(),
            error_count: *error_count,
            counter: *counter,
            has_unruly_macro: *has_unruly_macro,
            pragma_stacks: pragma_stacks.clone(),
            pragmas: *pragmas,
            expansions: expansions.clone(),
            messages: messages.clone(),
            is_positional: *is_positional,
        })
    }

    /// Goes on in today's `main` file, with the settings that the bookmark was made with. `None` if
    /// anything that was read before it has changed.
    pub fn resume(
        bookmark: &Bookmark,
        main: &Arc<File>,
        settings: &'a Settings,
        files: &'a FileReader<'a>,
    ) -> Option<Self> {
        let sources = &bookmark.tables.sources;
        let is_current =
            starts_alike(sources.file(Sources::MAIN), main, bookmark.file.lexer.position)
                && bookmark.included.log.changed_headers(sources, files)?.is_empty();
        if !is_current {
            return None;
        }
        let Bookmark {
            mut tables,
            included,
            mut file,
            error_count,
            counter,
            has_unruly_macro,
            pragma_stacks,
            pragmas,
            expansions,
            messages,
            is_positional,
        } = bookmark.clone();
        tables.sources.set_main(main.clone())?;
        file.lexer.set_text(main.text.clone(), main.code().end);
        let mode = Mode::Outline(tables.into(), Includes { files, included }.into());
        Some(Preprocessor {
            error_count,
            counter,
            has_unruly_macro,
            pragma_stacks,
            expansions,
            messages,
            is_positional,
            ..Preprocessor::new(settings, mode, file, pragmas)
        })
    }
}

/// Whether two versions are the same up to `last`, and that byte too, which ends the `#include`.
fn starts_alike(old: &File, new: &File, last: usize) -> bool {
    old.path.as_os_str() == new.path.as_os_str()
        && old.code().start == new.code().start
        && last < old.code().end.min(new.code().end)
        && old.bytes[..=last] == new.bytes[..=last]
        && old.text[..=last] == new.text[..=last]
}
