//! `respin.toml`. `docs/configuration.md` describes it.

use std::ops::Range;
use std::path::Path;

use globset::{Glob, GlobBuilder, GlobSet};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::build_options::{self, ALLOWED, BuildOption};
use super::permutations::{Choice, MAX_PERMUTATIONS};
use super::{INVALID_CONFIG, Mistake, Setting, Validator, axes};
use crate::driver::files::normalized;
use crate::lints::{Level, Lint};

const VERSION: &str = "1";

#[derive(Clone, Copy)]
enum Shape {
    Switch,
    Number,
    Word,
    /// A string, or a number such as `2022`.
    WordOrNumber,
    Words,
}

/// The keys that are one option of the command line, with what comes before the value there.
/// `passes` follows `opt-level`, and so wins over it in the same table.
const OPTIONS: [(&str, Shape, &str); 11] = [
    ("opt-level", Shape::Number, "-O"),
    ("passes", Shape::Words, "--passes="),
    ("target-env", Shape::Word, "--target-env="),
    ("assume-device-fences", Shape::Switch, "--assume-device-fences"),
    ("abi", Shape::Word, "--abi="),
    ("implicit-ids", Shape::WordOrNumber, "--implicit-ids="),
    ("bf16-select", Shape::Word, "--bf16-select="),
    ("no-fp64", Shape::Switch, "--no-fp64"),
    ("local-memory-limit", Shape::Number, "--local-memory-limit="),
    ("cl-std", Shape::Word, "--cl-std="),
    ("debug-info", Shape::Switch, "-g"),
];

const OTHER_KEYS: [&str; 6] =
    ["build-options", "include", "define", "compile-commands", "permutations", "lints"];

type Value<'a> = Spanned<DeValue<'a>>;

struct Reader<'a> {
    folder: &'a Path,
    validate: Validator<'a>,
    errors: Vec<Mistake>,
}

/// The settings that the file at `path` gives `input`, and the mistakes in all of it.
pub fn parse(
    text: &str,
    path: &Path,
    input: &Path,
    validate: Validator,
) -> (Vec<Setting>, Vec<Mistake>) {
    let folder = path.parent().unwrap_or(path);
    let mut reader = Reader { folder, validate, errors: Vec::new() };
    let mut settings = Vec::new();
    match DeTable::parse(text) {
        Ok(table) => settings = reader.document(table.get_ref(), input),
        Err(error) => {
            let span = error.span().unwrap_or_default();
            let (before, after) = text.split_at_checked(span.start).unwrap_or_default();
            let mut line = before.rsplit('\n').take(1).chain(after.split('\n').take(1));
            let has_odd_space = line.any(|part| part.contains('\u{a0}'));
            let hint = if has_odd_space { "; this line has a no-break space (U+00A0)" } else { "" };
            reader.error(span, format!("{}{hint}", error.message()));
        }
    }
    reader.errors.sort_by_key(|error| error.place.start);
    (settings, reader.errors)
}

impl Reader<'_> {
    fn document(&mut self, table: &DeTable, input: &Path) -> Vec<Setting> {
        // In another version any key may mean something else.
        if let Some(version) = table.get("version")
            && number(version).is_none_or(|number| number != VERSION)
        {
            let message = format!("this respin reads only version {VERSION} of respin.toml");
            self.error(version.span(), message);
            return Vec::new();
        }
        let mut settings = self.table(table, &["version", "override"]);
        let overrides = table.get("override").and_then(|list| {
            self.expect(list, list.get_ref().as_array(), "tables, each headed `[[override]]`")
        });
        for value in overrides.into_iter().flat_map(|list| list.iter()) {
            let Some(table) = self.expect(value, value.get_ref().as_table(), "a table") else {
                continue;
            };
            let more = self.table(table, &["files"]);
            match table.get("files") {
                Some(globs) => settings
                    .extend(self.matches(globs, input).then_some(more).into_iter().flatten()),
                None => _ = self.error(value.span(), "an override needs `files`, a list of globs"),
            }
        }
        let axes = axes(&settings).into_values().map(|choices| choices.len().max(1));
        if axes.fold(1, usize::saturating_mul) > MAX_PERMUTATIONS {
            let name = input.file_name().unwrap_or_default().display();
            self.error(0..0, format!("`{name}` has more than {MAX_PERMUTATIONS} permutations"));
        }
        settings
    }

    fn table(&mut self, table: &DeTable, own_keys: &[&str]) -> Vec<Setting> {
        let known = || OPTIONS.iter().map(|row| &row.0).chain(&OTHER_KEYS).chain(own_keys);
        for key in table.keys().filter(|key| !known().any(|known| known == key.get_ref())) {
            let given = key.get_ref().to_lowercase();
            let likeness = |known: &&&str| (strsim::jaro_winkler(known, &given) * 1000.0) as u32;
            let note = match known().max_by_key(likeness).filter(|best| likeness(best) >= 800) {
                Some(best) => format!("help: did you mean `{best}`?"),
                None => format!("the keys are {}", known().copied().collect::<Vec<_>>().join(", ")),
            };
            let message = format!("unknown key `{}`", key.get_ref().escape_debug());
            self.error(key.span(), message).notes.push(note);
        }
        let mut settings = Vec::new();
        for (key, value) in OTHER_KEYS.into_iter().filter_map(|key| Some((key, table.get(key)?))) {
            match key {
                "build-options" => settings.extend(self.build_options(value)),
                "include" => settings.extend(self.values("-I", value)),
                "define" => settings.extend(self.values("-D", value)),
                "compile-commands" => settings.extend(self.commands(value)),
                "permutations" => settings.extend(self.permutations(value)),
                _ => settings.extend(self.lints(value)),
            }
        }
        let option = |(key, shape, flag)| self.option(key, shape, flag, table.get(key)?);
        settings.extend(OPTIONS.into_iter().filter_map(option));
        settings
    }

    fn option(
        &mut self,
        key: &'static str,
        shape: Shape,
        flag: &str,
        value: &Value,
    ) -> Option<Setting> {
        let string = value.get_ref().as_str().map(String::from);
        let text = match shape {
            Shape::Switch => {
                let is_on = self.expect(value, value.get_ref().as_bool(), "`true` or `false`")?;
                return Some(Setting::Key(key, is_on.then(|| flag.into())));
            }
            Shape::Number => self.expect(value, number(value), "a number that is not negative")?,
            Shape::Word => self.expect(value, string, "a string")?,
            Shape::WordOrNumber => self.expect(value, string.or(number(value)), "a string")?,
            Shape::Words => {
                let words: Vec<_> = self.strings(value).into_iter().map(|word| word.0).collect();
                if words.is_empty() { "none".into() } else { words.join(",") }
            }
        };
        let word = format!("{flag}{text}");
        if let Err(reason) = (self.validate)(&word) {
            let message = format!("`{key}` cannot be `{}`", text.escape_debug());
            self.error(value.span(), message).notes.push(reason);
        }
        Some(Setting::Key(key, Some(word)))
    }

    fn build_options(&mut self, list: &Value) -> Vec<Setting> {
        let (words, spans): (Vec<_>, Vec<_>) = self.strings(list).into_iter().unzip();
        let (options, refused) = build_options::parse(&words, self.folder, self.validate);
        for (index, message) in refused {
            let note = format!("so that any folder is safe to open, the options are {ALLOWED}");
            self.error(spans[index].clone(), message).notes.push(note);
        }
        options.into_iter().map(Setting::Build).collect()
    }

    /// A list of the values of one of clang's flags.
    fn values(&mut self, flag: &str, list: &Value) -> Vec<Setting> {
        let (mut options, mut folders) = (Vec::new(), Vec::new());
        for (value, span) in self.strings(list) {
            match build_options::with_value(flag, value, self.folder) {
                Ok(BuildOption::Include(more)) => folders.extend(more),
                Ok(option) => options.push(option),
                Err(message) => _ = self.error(span, message),
            }
        }
        options.into_iter().chain([BuildOption::Include(folders)]).map(Setting::Build).collect()
    }

    fn commands(&mut self, value: &Value) -> Option<Setting> {
        if value.get_ref().as_bool() == Some(false) {
            return Some(Setting::Commands(None));
        }
        let path = self.expect(value, value.get_ref().as_str(), "a path, or `false`")?;
        Some(Setting::Commands(Some(normalized(&self.folder.join(path)))))
    }

    fn permutations(&mut self, value: &Value) -> Vec<Setting> {
        let table = self.expect(value, value.get_ref().as_table(), "a table of macros");
        let mut settings = Vec::new();
        for (name, list) in table.into_iter().flatten() {
            if let Err(message) = build_options::with_value("-U", name.get_ref(), self.folder) {
                self.error(name.span(), message);
            }
            let values = self.expect(list, list.get_ref().as_array(), "a list of values");
            let mut choices = Vec::new();
            for value in values.into_iter().flat_map(|values| values.iter()) {
                let choice = match value.get_ref() {
                    DeValue::Boolean(is_on) => Some(Choice::Switch(*is_on)),
                    DeValue::String(text) if build_options::check_text(text).is_ok() => {
                        Some(Choice::Value(text.to_string()))
                    }
                    DeValue::Integer(integer) => {
                        i128::from_str_radix(integer.as_str(), integer.radix())
                            .ok()
                            .map(|number| Choice::Value(number.to_string()))
                    }
                    _ => None,
                };
                let choice =
                    self.expect(value, choice, "an integer, one line of text, `true` or `false`");
                choices.extend(choice.filter(|choice| !choices.contains(choice)));
            }
            settings.push(Setting::Axis(name.get_ref().to_string(), choices));
        }
        settings
    }

    fn lints(&mut self, value: &Value) -> Vec<Setting> {
        let table = self.expect(value, value.get_ref().as_table(), "a table of lints");
        let mut settings = Vec::new();
        for (name, value) in table.into_iter().flatten() {
            if let Err(unknown) = Lint::group(name.get_ref()) {
                self.error(name.span(), unknown.to_string());
            }
            let Some(level) = self.expect(value, value.get_ref().as_str(), "a string") else {
                continue;
            };
            if let Err(unknown) = level.parse::<Level>() {
                self.error(value.span(), unknown);
            }
            // One lint's level wins over that of all, wherever it stands.
            let at = if name.get_ref() == "all" { 0 } else { settings.len() };
            settings.insert(at, Setting::Lint(name.get_ref().to_string(), level.into()));
        }
        settings
    }

    /// A glob that matches a folder matches all in it.
    fn matches(&mut self, globs: &Value, input: &Path) -> bool {
        let inside = input.strip_prefix(self.folder).unwrap_or(input);
        let mut matches = false;
        for (glob, span) in self.strings(globs) {
            match parse_glob(glob).and_then(|glob| GlobSet::new([glob])) {
                Ok(glob) => matches |= inside.ancestors().any(|path| glob.is_match(path)),
                Err(error) => _ = self.error(span, format!("invalid glob: {}", error.kind())),
            }
        }
        matches
    }

    fn strings<'v>(&mut self, list: &'v Value) -> Vec<(&'v str, Range<usize>)> {
        let values = self.expect(list, list.get_ref().as_array(), "a list of strings");
        let string = |value: &'v Value| {
            Some((self.expect(value, value.get_ref().as_str(), "a string")?, value.span()))
        };
        values.into_iter().flat_map(|values| values.iter()).filter_map(string).collect()
    }

    fn expect<T>(&mut self, value: &Value, found: Option<T>, what: &str) -> Option<T> {
        if found.is_none() {
            self.error(value.span(), format!("expected {what}"));
        }
        found
    }

    fn error(&mut self, span: Range<usize>, message: impl Into<String>) -> &mut Mistake {
        self.errors.push_mut(Mistake::error(INVALID_CONFIG, span, message))
    }
}

/// As in `.gitignore`, a glob without a slash matches at any depth.
///
/// # Errors
///
/// If it is no glob.
pub fn parse_glob(text: &str) -> Result<Glob, globset::Error> {
    let text = text.trim_end_matches('/');
    let glob = match text.strip_prefix("./").or(text.strip_prefix('/')) {
        Some(anchored) => anchored.into(),
        None if text.contains('/') => text.into(),
        None => format!("**/{text}"),
    };
    GlobBuilder::new(&glob).literal_separator(true).build()
}

/// A natural number, in decimal.
fn number(value: &Value) -> Option<String> {
    let integer = value.get_ref().as_integer()?;
    u64::from_str_radix(integer.as_str(), integer.radix()).ok().map(|number| number.to_string())
}
