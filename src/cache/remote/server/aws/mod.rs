//! Which server an `s3://` URL means, by the settings that AWS's own SDKs obey.
//!
//! Many stores speak S3, and a cache holds compiled private code. So AWS's own servers are chosen
//! only if no setting names another, and nothing is in doubt: a file that cannot be read, or a
//! profile that is not there, may be where the user has named one.
//!
//! A file may hold secrets, and so may a URL, so no error quotes a value.

mod profile;

use std::io;
use std::path::Path;

use url::Url;

use self::profile::Profile;

const DEFAULT_REGION: &str = "us-east-1";
/// In the order in which they count.
const ENDPOINT_VARIABLES: [&str; 2] = ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"];
/// The SDKs do not know these, but other clients of S3 do.
const UNOFFICIAL_ENDPOINT_VARIABLES: [&str; 2] = ["AWS_ENDPOINT", "AWS_S3_ENDPOINT"];
const IGNORE_VARIABLE: &str = "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS";
const IGNORE_KEY: &str = "ignore_configured_endpoint_urls";

/// All that [`resolve`] may look at.
pub trait Environment {
    fn variable(&self, name: &str) -> Option<String>;

    /// The text of a file, whose path may start with `~`.
    fn file(&self, path: &str) -> io::Result<String>;
}

/// The variables of this process, and the files of this machine.
pub struct ProcessEnvironment;

impl Environment for ProcessEnvironment {
    fn variable(&self, name: &str) -> Option<String> {
        Some(std::env::var_os(name)?.to_string_lossy().into_owned())
    }

    fn file(&self, path: &str) -> io::Result<String> {
        match Path::new(path).strip_prefix("~") {
            Ok(rest) => {
                let home = dirs::home_dir().ok_or(io::ErrorKind::NotFound)?;
                std::fs::read_to_string(home.join(rest))
            }
            Err(_) => std::fs::read_to_string(path),
        }
    }
}

/// Where requests go, and how they are signed.
#[derive(Debug, PartialEq, Eq)]
pub struct Destination {
    /// `None` for AWS's own servers.
    pub endpoint: Option<String>,
    pub region: String,
    /// The profile whose keys count.
    pub profile: String,
}

/// A value, and what to call it in an error.
struct Setting {
    value: String,
    name: String,
}

/// Completes the `endpoint` and the `region` of the cache's URL, which come before all else.
///
/// # Errors
///
/// What is wrong with the settings, as a clause.
pub fn resolve(
    endpoint: Option<&str>,
    region: Option<&str>,
    environment: &dyn Environment,
) -> Result<Destination, String> {
    let profile = Profile::load(environment);
    let endpoint = match endpoint {
        Some(endpoint) => Some(endpoint.to_owned()),
        None => configured_endpoint(environment, &profile)?,
    };
    let region = region
        .map(|value| Setting { value: value.into(), name: "`region` in the URL".into() })
        .or_else(|| first_variable(environment, &["AWS_REGION", "AWS_DEFAULT_REGION"]))
        .or_else(|| profile.setting("region"));
    let region = region.map_or(Ok(DEFAULT_REGION.into()), Setting::into_region)?;
    Ok(Destination { endpoint, region, profile: profile.name })
}

fn configured_endpoint(
    environment: &dyn Environment,
    profile: &Profile,
) -> Result<Option<String>, String> {
    let ignore =
        first_variable(environment, &[IGNORE_VARIABLE]).or_else(|| profile.setting(IGNORE_KEY));
    if ignore.map_or(Ok(false), Setting::into_boolean)? {
        return Ok(None);
    }
    let mut endpoint = first_variable(environment, &ENDPOINT_VARIABLES);
    if endpoint.is_none() {
        endpoint = profile.endpoint()?;
    }
    match endpoint.or_else(|| first_variable(environment, &UNOFFICIAL_ENDPOINT_VARIABLES)) {
        Some(endpoint) => endpoint.into_endpoint().map(Some),
        None => profile.doubt.clone().map_or(Ok(None), Err),
    }
}

/// The first of these that is set, and not empty.
fn first_variable(environment: &dyn Environment, names: &[&str]) -> Option<Setting> {
    names.iter().find_map(|&name| {
        let value = environment.variable(name).filter(|value| !value.is_empty())?;
        Some(Setting { value, name: name.into() })
    })
}

/// Whether `text` is the URL of a web server, without a user or a password.
pub(super) fn is_endpoint(text: &str) -> bool {
    let has_scheme = text.starts_with("http://") || text.starts_with("https://");
    // The parser would drop a line break, and so join what follows to the host.
    let is_one_word = !text.contains(char::is_whitespace);
    let has_no_login = |url: Url| url.username().is_empty() && url.password().is_none();
    has_scheme && is_one_word && Url::parse(text).is_ok_and(has_no_login)
}

impl Setting {
    fn into_endpoint(self) -> Result<String, String> {
        if !is_endpoint(&self.value) {
            return Err(format!("{} is not http[s]://HOST[:PORT]", self.name));
        }
        Ok(self.value)
    }

    /// A region becomes part of a host's name.
    fn into_region(self) -> Result<String, String> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if self.value.is_empty() || !self.value.chars().all(is_allowed) {
            return Err(format!("{} is not the name of a region", self.name));
        }
        Ok(self.value)
    }

    fn into_boolean(self) -> Result<bool, String> {
        let parsed = self.value.to_ascii_lowercase().parse();
        parsed.map_err(|_| format!("{} is neither `true` nor `false`", self.name))
    }
}
