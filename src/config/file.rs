//! `respin.toml`. `docs/configuration.md` describes it.
//!
//! Most keys are the fields of [`PartialOptions`]. This file reads the others, which have no option
//! on the command line, and applies the overrides.

use std::ops::Range;
use std::path::{Path, PathBuf};

use globset::GlobSet;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::build_options::{self, Refused};
use super::decode::{self, Value, integer};
use super::merge::Merge;
use super::mistake::{Mistake, mistake};
use super::options::PartialOptions;
use super::paths::parse_glob;
use super::permutations::{Axes, Choice, MAX_PERMUTATIONS};
use super::values::{Macro, check_text};
use crate::driver::normalized;

const VERSION: u32 = 1;

/// The keys of any table that are no options.
const PROJECT_KEYS: [&str; 3] = ["build-options", "compile-commands", "permutations"];
const TOP_KEYS: [&str; 2] = ["version", "override"];
const OVERRIDE_KEYS: [&str; 1] = ["files"];

/// What one table says, or several on top of each other.
#[derive(Debug, Default)]
pub struct Table {
    pub options: PartialOptions,
    pub commands: Option<Commands>,
    pub axes: Axes,
}

/// The value of `compile-commands`.
#[derive(Debug)]
pub enum Commands {
    /// Absolute.
    Named(PathBuf),
    Off,
}

impl Table {
    fn overridden_by(mut self, stronger: Table) -> Table {
        self.options = self.options.overridden_by(stronger.options);
        self.commands.merge(stronger.commands);
        self.axes.extend(stronger.axes);
        self
    }
}

/// The settings that the file at `path` gives `input`.
///
/// # Errors
///
/// The mistakes in all of it, whichever inputs they are about.
pub fn parse(text: &str, path: &Path, input: &Path) -> Result<Table, Vec<Mistake>> {
    let document = decode::document(text).map_err(|error| vec![*error])?;
    let mut reader = Reader { folder: path.parent().unwrap_or(path), mistakes: Vec::new() };
    let table = reader.document(document.get_ref(), input);
    reader.mistakes.sort_by_key(|mistake| mistake.place.start);
    if reader.mistakes.is_empty() { Ok(table) } else { Err(reader.mistakes) }
}

/// Goes on after a mistake, to find the others.
struct Reader<'a> {
    folder: &'a Path,
    mistakes: Vec<Mistake>,
}

impl Reader<'_> {
    fn document(&mut self, document: &DeTable, input: &Path) -> Table {
        if let Err(error) = decode::check_version(document, VERSION, "respin.toml") {
            self.mistakes.push(*error);
            return Table::default();
        }
        let mut table = self.table(document, &TOP_KEYS);
        if let Some(overrides) = document.get("override") {
            for value in self.list(overrides, "tables, each headed `[[override]]`") {
                if let Some(stronger) = self.override_for(value, input) {
                    table = table.overridden_by(stronger);
                }
            }
        }
        let sizes = table.axes.values().map(|choices| choices.len().max(1));
        if sizes.fold(1, usize::saturating_mul) > MAX_PERMUTATIONS {
            let name = input.file_name().unwrap_or_default().display();
            self.report(0..0, format!("`{name}` has more than {MAX_PERMUTATIONS} permutations"));
        }
        table
    }

    /// Checks an override, and returns it if it applies to `input`.
    fn override_for(&mut self, value: &Value, input: &Path) -> Option<Table> {
        let keys = self.expect(value, value.get_ref().as_table(), "a table")?;
        let table = self.table(keys, &OVERRIDE_KEYS);
        let Some(globs) = keys.get("files") else {
            self.report(value.span(), "an override needs `files`, a list of globs");
            return None;
        };
        self.matches(globs, input).then_some(table)
    }

    /// The caller reads the `own_keys`.
    fn table(&mut self, keys: &DeTable, own_keys: &[&str]) -> Table {
        let option_keys = decode::keys_of::<PartialOptions>();
        let mut table = Table::default();
        let mut options = PartialOptions::default();
        for (key, value) in keys {
            match &**key.get_ref() {
                "build-options" => table.options = self.build_options(value),
                "compile-commands" => table.commands = self.commands(value),
                "permutations" => table.axes = self.permutations(value),
                name if own_keys.contains(&name) => {}
                name if option_keys.contains(&name) => match decode::field(key, value) {
                    Ok(option) => options.merge(option),
                    Err(mistakes) => self.mistakes.extend(mistakes),
                },
                _ => {
                    let known = [option_keys, &PROJECT_KEYS, own_keys].concat();
                    self.mistakes.push(decode::unknown_key(key, &known));
                }
            }
        }
        // A key wins over a build option that says the same.
        table.options.merge(options.read_in(self.folder));
        table
    }

    fn build_options(&mut self, list: &Value) -> PartialOptions {
        let strings = self.strings(list);
        let words: Vec<&str> = strings.iter().map(|word| *word.get_ref()).collect();
        let parsed = build_options::parse(&words, self.folder);
        for Refused { index, reason, .. } in parsed.refused {
            let allowed = build_options::allowed();
            let note = format!("so that any folder is safe to open, the options are {allowed}");
            self.mistakes.push(mistake(strings[index].span(), reason).note(note));
        }
        parsed.options
    }

    fn commands(&mut self, value: &Value) -> Option<Commands> {
        if value.get_ref().as_bool() == Some(false) {
            return Some(Commands::Off);
        }
        let path = self.expect(value, value.get_ref().as_str(), "a path, or `false`")?;
        Some(Commands::Named(normalized(&self.folder.join(path))))
    }

    fn permutations(&mut self, value: &Value) -> Axes {
        let macros = self.expect(value, value.get_ref().as_table(), "a table of macros");
        let mut axes = Axes::new();
        for (key, list) in macros.into_iter().flatten() {
            let name = key.get_ref().to_string();
            if let Err(message) = Macro::Undefine(name.clone()).checked() {
                self.report(key.span(), message);
            }
            axes.insert(name, self.choices(list));
        }
        axes
    }

    /// The distinct values of one macro.
    fn choices(&mut self, list: &Value) -> Vec<Choice> {
        let mut choices = Vec::new();
        for value in self.list(list, "a list of values") {
            let choice = match value.get_ref() {
                DeValue::Boolean(is_on) => Some(Choice::Switch(*is_on)),
                DeValue::String(text) if check_text(text).is_ok() => {
                    Some(Choice::Value(text.to_string()))
                }
                _ => integer(value).map(|number| Choice::Value(number.to_string())),
            };
            let expected = "an integer, one line of text, `true` or `false`";
            if let Some(choice) = self.expect(value, choice, expected)
                && !choices.contains(&choice)
            {
                choices.push(choice);
            }
        }
        choices
    }

    /// A glob that matches a folder matches all in it.
    fn matches(&mut self, globs: &Value, input: &Path) -> bool {
        let inside = input.strip_prefix(self.folder).unwrap_or(input);
        let mut matches = false;
        for text in self.strings(globs) {
            match parse_glob(text.get_ref()).and_then(|glob| GlobSet::new([glob])) {
                Ok(glob) => matches |= inside.ancestors().any(|path| glob.is_match(path)),
                Err(error) => self.report(text.span(), format!("invalid glob: {}", error.kind())),
            }
        }
        matches
    }

    fn strings<'v>(&mut self, list: &'v Value) -> Vec<Spanned<&'v str>> {
        let mut strings = Vec::new();
        for value in self.list(list, "a list of strings") {
            if let Some(text) = self.expect(value, value.get_ref().as_str(), "a string") {
                strings.push(Spanned::new(value.span(), text));
            }
        }
        strings
    }

    fn list<'v, 'text>(&mut self, value: &'v Value<'text>, what: &str) -> &'v [Value<'text>] {
        self.expect(value, value.get_ref().as_array(), what).map_or(&[], |list| list)
    }

    /// Reports `value` unless something was `found` in it.
    fn expect<T>(&mut self, value: &Value, found: Option<T>, what: &str) -> Option<T> {
        if found.is_none() {
            self.report(value.span(), format!("expected {what}"));
        }
        found
    }

    fn report(&mut self, place: Range<usize>, message: impl Into<String>) {
        self.mistakes.push(mistake(place, message));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A new field is a key unless it says otherwise, so this is where someone decides that it is safe.
    #[test]
    fn the_keys_are_those_in_the_manual() {
        let mut keys = [decode::keys_of::<PartialOptions>(), &PROJECT_KEYS, &["version"]].concat();
        keys.sort_unstable();
        assert_eq!(keys, decode::keys_in_manual(include_str!("../../docs/configuration.md")));
    }
}
