//! The chosen profile in AWS's `config` and `credentials` files.
//!
//! ```ini
//! [profile team]
//! region = eu-west-1
//! services = on-site
//!
//! [services on-site]
//! s3 =
//!   endpoint_url = https://storage.example.com
//! ```

use std::collections::BTreeMap;
use std::io::ErrorKind::{NotADirectory, NotFound};

use configparser::ini::Ini;

use super::{Environment, Setting, first_variable};

const DEFAULT_PROFILE: &str = "default";
const ENDPOINT_KEY: &str = "endpoint_url";

/// Values by key. Indented lines belong to the value above them.
type Section = BTreeMap<String, String>;

/// Sections by the words of their headings.
type Sections = BTreeMap<Vec<String>, Section>;

pub struct Profile {
    pub name: String,
    /// Why this may not be all that the user meant to set.
    pub doubt: Option<String>,
    settings: Section,
    config: Sections,
}

impl Profile {
    pub fn load(environment: &dyn Environment) -> Profile {
        let chosen = first_variable(environment, &["AWS_PROFILE", "AWS_DEFAULT_PROFILE"]);
        let name = chosen.map_or(DEFAULT_PROFILE.into(), |chosen| chosen.value);
        let mut doubts = Vec::new();
        let mut load = |variable, usual_path| {
            read(environment, variable, usual_path).unwrap_or_else(|error| {
                doubts.push(error);
                Sections::new()
            })
        };
        let config = load("AWS_CONFIG_FILE", "~/.aws/config");
        let credentials = load("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");

        // In `config`, only the default profile may do without the word `profile`.
        let bare = section(&config, &[&name]);
        let in_config = match section(&config, &["profile", &name]) {
            None if name == DEFAULT_PROFILE => bare,
            found => found,
        };
        let in_credentials = section(&credentials, &[&name]);
        if name != DEFAULT_PROFILE && in_config.is_none() && in_credentials.is_none() {
            doubts.push(format!("there is no profile `{name}`"));
        }
        let mut settings = in_config.cloned().unwrap_or_default();
        settings.extend(in_credentials.cloned().unwrap_or_default());

        let has_bare_endpoint = bare.is_some_and(|bare| bare.contains_key(ENDPOINT_KEY));
        let mut profile = Profile { name, doubt: None, settings, config };
        if has_bare_endpoint || profile.has_misplaced_endpoint() {
            let name = &profile.name;
            doubts.push(format!("profile `{name}` has an `{ENDPOINT_KEY}` where none counts"));
        }
        profile.doubt = doubts.into_iter().next();
        profile
    }

    pub fn setting(&self, key: &str) -> Option<Setting> {
        let value = self.settings.get(key).filter(|value| !value.is_empty())?;
        Some(Setting { value: value.clone(), name: format!("`{key}` in profile `{}`", self.name) })
    }

    /// The endpoint for S3 in its `services`, or else its own.
    pub fn endpoint(&self) -> Result<Option<Setting>, String> {
        let name = format!("`s3` in the `services` of profile `{}`", self.name);
        let Some(s3) = self.services()?.and_then(|services| services.get("s3")) else {
            return Ok(self.setting(ENDPOINT_KEY));
        };
        for line in s3.lines().filter(|line| !line.is_empty()) {
            let (key, value) = line.split_once('=').ok_or(format!("{name} is malformed"))?;
            if key.trim().eq_ignore_ascii_case(ENDPOINT_KEY) {
                let name = format!("the `{ENDPOINT_KEY}` of {name}");
                return Ok(Some(Setting { value: value.trim().into(), name }));
            }
        }
        let own = self.setting(ENDPOINT_KEY);
        own.map(Some).ok_or(format!("{name} has no indented `{ENDPOINT_KEY}`"))
    }

    fn services(&self) -> Result<Option<&Section>, String> {
        let Some(link) = self.setting("services") else { return Ok(None) };
        let services = section(&self.config, &["services", &link.value]);
        services.map(Some).ok_or(format!("{} names no `[services]` section", link.name))
    }

    /// Whether an endpoint is indented in the profile itself, or not indented in its `services`.
    fn has_misplaced_endpoint(&self) -> bool {
        let services = self.services().ok().flatten();
        self.settings.values().any(|value| value.contains(ENDPOINT_KEY))
            || services.is_some_and(|services| services.contains_key(ENDPOINT_KEY))
    }
}

fn section<'a>(sections: &'a Sections, heading: &[&str]) -> Option<&'a Section> {
    sections.iter().find(|(words, _)| *words == heading).map(|(_, section)| section)
}

/// Reads the file that `variable` names, or else the usual one, which need not exist.
fn read(
    environment: &dyn Environment,
    variable: &str,
    usual_path: &str,
) -> Result<Sections, String> {
    let named = first_variable(environment, &[variable]).map(|setting| setting.value);
    let path = named.as_deref().unwrap_or(usual_path);
    match environment.file(path) {
        Ok(text) => parse(&text).ok_or(format!("`{path}` is malformed")),
        Err(error) if named.is_none() && matches!(error.kind(), NotFound | NotADirectory) => {
            Ok(Sections::new())
        }
        Err(error) => Err(format!("`{path}` cannot be read: {error}")),
    }
}

fn parse(text: &str) -> Option<Sections> {
    // Names of profiles are case-sensitive, and a secret may have a `#` or a `;` in it.
    let mut syntax = Ini::new_cs().defaults();
    syntax.delimiters = vec!['='];
    syntax.multiline = true;
    syntax.enable_inline_comments = false;
    let text = text.trim_start_matches('\u{feff}').to_owned();
    let mut sections = Sections::new();
    for (heading, pairs) in Ini::new_from_defaults(syntax).read(text).ok()? {
        let section = sections.entry(shlex::split(&heading)?).or_default();
        for (key, value) in pairs {
            let value = value?;
            let lines: Vec<&str> = value.lines().map(without_comment).collect();
            section.insert(key.to_ascii_lowercase(), lines.join("\n"));
        }
    }
    Some(sections)
}

/// A comment starts at a `#` or a `;` that no word leads up to.
fn without_comment(line: &str) -> &str {
    let mut signs = line.match_indices(['#', ';']).map(|(at, _)| at);
    let start = signs.find(|&at| at == 0 || line[..at].ends_with([' ', '\t']));
    line[..start.unwrap_or(line.len())].trim_end()
}
