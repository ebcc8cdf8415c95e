//! `--device`: a bundled profile, or a file that holds one. `docs/devices.md` describes the file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{OsStringValueParser, TypedValueParser, ValueParser, ValueParserFactory};
use serde::de::{Deserialize, Deserializer, IntoDeserializer};
use toml::de::DeTable;

use super::decode;
use super::mistake::{Mistake, locate, mistake};
use super::paths::in_folder;
use super::project::read;
use super::suggestion::suggestion;
use super::values::check_value;
use crate::device::values::{is_printable, refusal};
use crate::device::{BUNDLED, Device, Profile};
use crate::driver::input::read_up_to;
use crate::driver::{Located, input, normalized};

const MAX_PROFILE_BYTES: u64 = 1 << 20;

/// The value of `--device`.
#[derive(Clone, Debug)]
pub enum DeviceChoice {
    Bundled(Arc<Device>),
    /// It is read anew for each build.
    File(PathBuf),
    /// A pipe on the command line, which can be read only once.
    Pipe {
        path: PathBuf,
        text: String,
    },
}

impl DeviceChoice {
    /// The device, as its file describes it now.
    pub fn device(self) -> Result<Arc<Device>, Vec<Located>> {
        match self {
            DeviceChoice::Bundled(device) => Ok(device),
            DeviceChoice::File(path) => {
                let path = normalized(&path);
                let text = read(&path, MAX_PROFILE_BYTES).map_err(|error| vec![*error])?;
                parse(text, &path)
            }
            DeviceChoice::Pipe { path, text } => parse(text, &path),
        }
    }

    /// The file that the device depends on.
    pub fn file(&self) -> Option<&Path> {
        match self {
            DeviceChoice::File(path) => Some(path),
            DeviceChoice::Bundled(_) | DeviceChoice::Pipe { .. } => None,
        }
    }

    /// Makes a path start in `folder`.
    pub fn read_in(&mut self, folder: &Path) {
        if let DeviceChoice::File(path) = self {
            *path = in_folder(folder, path);
        }
    }

    /// A bundled name, or what can only be a path.
    fn of_name(given: &str) -> Result<DeviceChoice, String> {
        if let Some(device) = Device::bundled(given) {
            return Ok(DeviceChoice::Bundled(device));
        }
        let path = Path::new(given);
        let is_toml = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        if is_toml || given.contains(std::path::is_separator) {
            return Ok(DeviceChoice::File(path.into()));
        }
        if given.parse::<usize>().is_ok() {
            let command = format!("respin devices --profile {given} > device.toml");
            return Err(format!("save an installed device with `{command}`, and name that file"));
        }
        let hint = suggestion(given, BUNDLED.iter().map(|bundled| [bundled.name]));
        Err(format!(
            "no bundled device has this name.{hint} `respin devices` lists them, and the name of a \
             file ends in `.toml` or has a `/`."
        ))
    }

    /// The command line may also name any file that exists.
    fn of_word(word: OsString) -> Result<DeviceChoice, String> {
        let named = word.to_str().map(DeviceChoice::of_name);
        let path = PathBuf::from(word);
        match named {
            Some(Ok(bundled @ DeviceChoice::Bundled(_))) => Ok(bundled),
            Some(Err(reason)) if !path.exists() || path.is_dir() => Err(reason),
            _ if path.exists() && !path.is_file() => {
                let bytes = read_up_to(&path, MAX_PROFILE_BYTES).map_err(|it| it.to_string())?;
                Ok(DeviceChoice::Pipe { path, text: input::decode(&bytes) })
            }
            _ => Ok(DeviceChoice::File(path)),
        }
    }
}

impl ValueParserFactory for DeviceChoice {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        OsStringValueParser::new().try_map(DeviceChoice::of_word).into()
    }
}

impl<'de> Deserialize<'de> for DeviceChoice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<DeviceChoice, D::Error> {
        let given = String::deserialize(deserializer)?;
        check_value(&given).map_err(serde::de::Error::custom)?;
        DeviceChoice::of_name(&given).map_err(|reason| refusal(&given, reason))
    }
}

/// The device that `text`, of the file at `path`, describes.
fn parse(text: String, path: &Path) -> Result<Arc<Device>, Vec<Located>> {
    let mut profile = match completed_profile(&text) {
        Ok(profile) => profile,
        Err(mut mistakes) => {
            mistakes.sort_by_key(|mistake| mistake.place.start);
            return Err(locate(mistakes, path, text));
        }
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    profile.name.get_or_insert_with(|| stem.replace(|c| !is_printable(c), "?"));
    Ok(Arc::new(Device::new(profile)))
}

fn completed_profile(text: &str) -> Result<Profile, Vec<Mistake>> {
    let document = decode::document(text).map_err(|error| vec![*error])?;
    let keys = document.get_ref();
    decode::check_version(keys, Profile::VERSION, "device profiles").map_err(|it| vec![*it])?;
    let profile = Profile::deserialize(document.clone().into_deserializer()).map_err(|error| {
        let mistakes = mistakes_in_keys(keys);
        if mistakes.is_empty() { vec![mistake(0..0, error.message())] } else { mistakes }
    })?;
    // Such a file is rather what a failed `respin devices --profile` left.
    if keys.iter().all(|(key, _)| key.get_ref() == "version") {
        let error = mistake(0..0, "this profile says nothing of a device");
        return Err(vec![error.help("`respin devices --profile opencl1.2` prints an example")]);
    }
    let completed = profile.clone().completed();
    let mistakes = idle_removals(keys, &profile, &completed);
    if mistakes.is_empty() { Ok(completed) } else { Err(mistakes) }
}

fn mistakes_in_keys(keys: &DeTable) -> Vec<Mistake> {
    let known = decode::keys_of::<Profile>();
    let mut mistakes = Vec::new();
    for (key, value) in keys {
        if !known.contains(&&**key.get_ref()) {
            mistakes.push(decode::unknown_key(key, known));
        } else if let Err(found) = decode::field::<Profile>(key, value) {
            mistakes.extend(found);
        }
    }
    mistakes
}

/// The names in `without` that take nothing away. Each would leave the device more than was meant.
fn idle_removals(keys: &DeTable, written: &Profile, completed: &Profile) -> Vec<Mistake> {
    let Some(list) = keys.get("without").filter(|_| !written.without.is_empty()) else {
        return Vec::new();
    };
    let Some(base) = written.base.as_deref().and_then(Profile::bundled) else {
        return vec![mistake(list.span(), "`without` needs a `base` to take from")];
    };
    let base = base.completed();
    let mut mistakes = Vec::new();
    for value in list.get_ref().as_array().into_iter().flatten() {
        let name = value.get_ref().as_str().unwrap_or_default();
        let shown = name.escape_debug();
        if completed.mentions(name) {
            let error = mistake(value.span(), format!("this device cannot be without `{shown}`"));
            mistakes.push(error.note("its version of OpenCL or another of its keys requires that"));
        } else if !base.mentions(name) {
            let names = base.extensions.iter().chain(&base.features).chain(base.macros.keys());
            let hint = suggestion(name, names.map(|known| [known.as_str()]));
            mistakes.push(mistake(value.span(), format!("the base has no `{shown}`.{hint}")));
        }
    }
    mistakes
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A new field is a key, so this is where someone decides that it is safe in a stranger's file.
    #[test]
    fn the_keys_are_those_in_the_manual() {
        let mut keys = decode::keys_of::<Profile>().to_vec();
        keys.sort_unstable();
        assert_eq!(keys, decode::keys_in_manual(include_str!("../../docs/devices.md")));
    }
}
