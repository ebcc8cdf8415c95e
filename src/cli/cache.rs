//! `respin cache`, and the options that choose a cache.

use std::path::PathBuf;

use bytesize::ByteSize;
use clap::{Args, Subcommand};
use serde_json::json;

use super::console::{self, Console};
use super::errors::{Status, system_error, wrong_call};
use crate::cache::{Cache, CacheOptions, DEFAULT_SIZE_LIMIT, FORMAT_VERSION};
use crate::report::Format;

#[derive(Args, Clone)]
pub struct CacheArgs {
    /// Keep results in DIR [default: for `batch` and `cache`, the user's cache folder]
    #[arg(long, value_name = "DIR", global = true)]
    #[arg(help_heading = "Cache")]
    cache: Option<PathBuf>,
    /// Use no disk cache
    #[arg(long, overrides_with = "cache", help_heading = "Cache")]
    no_cache: bool,
    /// Evict the entries used longest ago beyond this size, such as 500MB [default: the last one given, or 2GiB]
    #[arg(long, value_name = "SIZE", global = true, env = "RESPIN_CACHE_SIZE")]
    #[arg(help_heading = "Cache")]
    cache_size: Option<ByteSize>,
}

impl CacheArgs {
    /// The cache that the user named.
    pub fn named(&self) -> Option<CacheOptions> {
        self.cache.clone().and_then(|folder| self.options(folder))
    }

    pub fn named_or_default(&self) -> Option<CacheOptions> {
        let from_environment = std::env::var_os("RESPIN_CACHE_DIR").filter(|it| !it.is_empty());
        let folder = self.cache.clone().or(from_environment.map(PathBuf::from));
        self.options(folder.or_else(|| Some(dirs::cache_dir()?.join("respin")))?)
    }

    fn options(&self, folder: PathBuf) -> Option<CacheOptions> {
        let size_limit = self.cache_size.map(|size| size.as_u64());
        (!self.no_cache).then(|| CacheOptions { size_limit, ..CacheOptions::new(folder) })
    }
}

#[derive(Args)]
#[command(mut_arg("no_cache", |arg| arg.hide(true)))]
pub struct CacheCommand {
    #[command(subcommand)]
    action: Action,
    /// Answer with one line of JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    cache: CacheArgs,
}

#[derive(Clone, Copy, Subcommand)]
enum Action {
    /// Show where the cache is, and what it holds
    Stats,
    /// Read every entry, and remove the damaged ones; the status is 1 if there were any
    Verify,
    /// Bring the cache under its size limit
    Gc,
    /// Remove every entry
    Clear,
}

pub fn run(args: CacheCommand) -> Status {
    let console = Console::new(if args.json { Format::Json } else { Format::Human });
    let Some(options) = args.cache.named_or_default() else {
        let error = wrong_call(".", "there is no cache folder");
        return console.report(&[error.help("name one with `--cache`")]);
    };
    let cache = Cache::new(options);
    let answer = match args.action {
        Action::Stats => stats(&cache),
        Action::Verify => verify(&cache),
        Action::Gc => collect(&cache),
        Action::Clear => clear(&cache),
    };
    match answer {
        Ok(Answer { text, json, status }) => {
            let line = if args.json { json.to_string() } else { text };
            status.max(console::answer(format!("{line}\n").as_bytes()))
        }
        Err(error) => {
            console.report(&[*system_error(&cache.options().folder, "cannot use the cache", error)])
        }
    }
}

struct Answer {
    /// For people.
    text: String,
    /// For programs.
    json: serde_json::Value,
    status: Status,
}

fn stats(cache: &Cache) -> Result<Answer, String> {
    let CacheOptions { folder, size_limit, .. } = cache.options();
    let census = cache.census()?;
    let size_limit = size_limit.or(census.size_limit).unwrap_or(DEFAULT_SIZE_LIMIT);
    let text = format!(
        "folder        {}\nformat        {FORMAT_VERSION}\nsize          {} of {}\n\
         modules       {}\nfunctions     {}\ntranslations  {}",
        folder.display(),
        ByteSize(census.bytes),
        ByteSize(size_limit),
        census.modules,
        census.functions,
        census.translations,
    );
    let mut json = json!(census);
    json["folder"] = folder.to_string_lossy().into();
    json["format"] = FORMAT_VERSION.into();
    json["size_limit"] = size_limit.into();
    Ok(Answer { text, json, status: Status::Success })
}

fn verify(cache: &Cache) -> Result<Answer, String> {
    let verdict = cache.verify()?;
    let text = if verdict.replaced {
        "the file was damaged, and is now empty".into()
    } else if verdict.damaged > 0 {
        format!("removed {} damaged entries of {}", verdict.damaged, verdict.entries)
    } else {
        format!("all {} entries are whole", verdict.entries)
    };
    let was_whole = !verdict.replaced && verdict.damaged == 0;
    let status = if was_whole { Status::Success } else { Status::BadInput };
    Ok(Answer { text, json: json!(verdict), status })
}

fn collect(cache: &Cache) -> Result<Answer, String> {
    let removed = cache.collect()?;
    let bytes = cache.census()?.bytes;
    Ok(Answer {
        text: format!("removed {removed} entries; {} remain", ByteSize(bytes)),
        json: json!({"removed": removed, "bytes": bytes}),
        status: Status::Success,
    })
}

fn clear(cache: &Cache) -> Result<Answer, String> {
    let before = cache.census()?.bytes;
    cache.clear()?;
    let freed = before.saturating_sub(cache.census()?.bytes);
    Ok(Answer {
        text: format!("freed {}", ByteSize(freed)),
        json: json!({"freed_bytes": freed}),
        status: Status::Success,
    })
}
