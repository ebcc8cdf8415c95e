//! The options that choose a remote cache.

use std::ffi::{OsStr, OsString};
use std::time::Duration;

use clap::Args;
use clap::builder::TypedValueParser;
use clap::error::ErrorKind;
use parking_lot::Mutex;

use super::console::Console;
use super::values::parse_seconds;
use crate::cache::{Address, RemoteCache, RemoteOptions};

pub const URL_VARIABLE: &str = "RESPIN_REMOTE_CACHE";

static IN_USE: Mutex<Vec<RemoteCache>> = Mutex::new(Vec::new());

/// An empty URL names none, which overrides the environment.
type Named = Option<Address>;

#[derive(Args, Clone)]
pub struct RemoteArgs {
    /// Share results through redis://HOST:PORT/DB or s3://BUCKET/PREFIX
    #[arg(long, value_name = "URL", env = URL_VARIABLE, hide_env_values = true)]
    #[arg(value_parser = UrlParser, help_heading = "Cache")]
    remote_cache: Option<Named>,
    /// Upload nothing
    #[arg(long, help_heading = "Cache")]
    remote_read_only: bool,
    /// Go on without the remote cache if it takes longer to answer [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help_heading = "Cache")]
    remote_timeout: Option<Duration>,
    /// Let S3 credentials come from the metadata service of a cloud machine or container
    #[arg(long, help_heading = "Cache")]
    remote_cloud_metadata: bool,
}

impl RemoteArgs {
    /// Shortens the time-out, so that a dead server cannot use up a module's time.
    pub fn wait_at_most(&mut self, time: Duration) {
        let timeout = self.remote_timeout.unwrap_or(RemoteOptions::DEFAULT_TIMEOUT);
        self.remote_timeout = Some(timeout.min(time));
    }

    /// All sessions of the process get the same one, so a dead server is waited for only once.
    pub fn cache(&self) -> Option<RemoteCache> {
        let mut options = RemoteOptions::new(self.remote_cache.clone().flatten()?);
        options.is_read_only = self.remote_read_only;
        options.uses_cloud_metadata = self.remote_cloud_metadata;
        options.timeout = self.remote_timeout.unwrap_or(options.timeout);
        let mut in_use = IN_USE.lock();
        let known = in_use.iter().find(|cache| *cache.options() == options).cloned();
        Some(known.unwrap_or_else(|| in_use.push_mut(RemoteCache::new(options)).clone()))
    }
}

/// Whether an argument other than that of `--remote-cache` is a URL with a password, which an error
/// or a folder's name would then show.
pub fn has_stray_password(words: &[OsString]) -> bool {
    let has_password = |word: &str| {
        word.contains('@') && ["redis://", "rediss://", "s3://"].iter().any(|it| word.contains(it))
    };
    words.windows(2).any(|pair| {
        let word = pair[1].to_string_lossy();
        has_password(&word) && pair[0] != "--remote-cache" && !word.starts_with("--remote-cache=")
    })
}

/// Waits for the uploads, and says so if a remote cache could not do its job.
pub fn finish(console: Console) {
    for cache in IN_USE.lock().iter() {
        cache.drain();
        if let Some(trouble) = cache.take_trouble() {
            console.warn(&trouble);
        }
    }
}

/// clap's own errors quote the value, and with it the password.
#[derive(Clone)]
struct UrlParser;

impl TypedValueParser for UrlParser {
    type Value = Named;

    fn parse_ref(
        &self,
        command: &clap::Command,
        _: Option<&clap::Arg>,
        url: &OsStr,
    ) -> Result<Named, clap::Error> {
        let parsed = (!url.is_empty()).then(|| url.to_string_lossy().parse()).transpose();
        parsed.map_err(|why| {
            let message = format!("cannot use `--remote-cache` or {URL_VARIABLE}: {why}\n");
            clap::Error::raw(ErrorKind::ValueValidation, message).with_cmd(command)
        })
    }
}
