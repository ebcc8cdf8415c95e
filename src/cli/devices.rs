//! `respin devices`.

use std::fmt::Write;

use clap::Args;

use super::console::{self, Console};
use super::errors::{Fallible, Status, wrong_call};
use crate::config::suggestion;
use crate::device::{BUNDLED, Bundled, Device, Format, Installed};
use crate::report;

#[derive(Args)]
pub struct DevicesArgs {
    /// Print the profile of an installed device by its number, or of a bundled one by its name
    #[arg(long, value_name = "N")]
    profile: Option<String>,
}

pub fn run(args: DevicesArgs) -> Status {
    let answer = match &args.profile {
        Some(wanted) => profile(wanted),
        None => Ok(listing()),
    };
    let status = answer.map(|text| console::answer(text.as_bytes()));
    Console::new(report::Format::Human).status_of(status)
}

fn profile(wanted: &str) -> Fallible<String> {
    let Ok(number) = wanted.parse::<usize>() else {
        if let Some(bundled) = Bundled::find(wanted) {
            return Ok(bundled.text.to_owned());
        }
        let hint = suggestion(wanted, BUNDLED.iter().map(|bundled| [bundled.name]));
        let message = format!("no bundled device is named `{}`.{hint}", wanted.escape_debug());
        return Err(wrong_call("", message).help("`respin devices` lists the devices").into());
    };
    let installed = Installed::all();
    if let Some(found) = installed.as_ref().and_then(|all| all.get(number)) {
        return Ok(found.profile_text());
    }
    let reason = match installed.as_deref() {
        None => NO_LOADER.to_owned(),
        Some([]) => NO_DEVICE.to_owned(),
        Some(all) => format!("the numbers start at 0, and the last is {}", all.len() - 1),
    };
    Err(wrong_call("", format!("there is no installed device {number}")).note(reason).into())
}

const NO_LOADER: &str = "no OpenCL loader was found";
const NO_DEVICE: &str = "the OpenCL loader found no device";

fn listing() -> String {
    let bundled = BUNDLED.iter().map(|it| row(it.name.into(), &it.device(), it.summary().into()));
    let bundled = table(&bundled.collect::<Vec<_>>());
    let installed = match Installed::all().as_deref() {
        None => format!("  None: {NO_LOADER}.\n"),
        Some([]) => format!("  None: {NO_DEVICE}.\n"),
        Some(all) => {
            let numbered_row = |(number, installed): (usize, &Installed)| {
                let device = installed.device();
                let summary = format!("{} ({})", device.name(), installed.driver);
                row(number.to_string(), &device, summary)
            };
            table(&all.iter().enumerate().map(numbered_row).collect::<Vec<_>>())
        }
    };
    format!(
        "Bundled, for `--device NAME`:\n{bundled}\n\
         Installed, for `respin devices --profile N > device.toml` and `--device device.toml`:\n\
         {installed}"
    )
}

/// One device in the listing.
struct Row {
    /// What an option calls it.
    key: String,
    version: String,
    formats: String,
    summary: String,
}

fn row(key: String, device: &Device, summary: String) -> Row {
    let version = match device.opencl_version() {
        Some((major, minor)) => format!("OpenCL {major}.{minor}"),
        None => "any OpenCL".into(),
    };
    Row { key, version, formats: binary_formats(device), summary }
}

fn binary_formats(device: &Device) -> String {
    let mut formats = Vec::new();
    if let Some((major, minor)) = device.max_spirv_version() {
        formats.push(format!("SPIR-V {major}.{minor}"));
    }
    if device.loads(Format::Bitcode) {
        formats.push(device.llvm_version().map_or("bitcode".into(), |it| format!("bitcode {it}")));
    }
    if formats.is_empty() { "source only".into() } else { formats.join(", ") }
}

fn table(rows: &[Row]) -> String {
    let key_width = rows.iter().map(|row| row.key.len()).max().unwrap_or(0);
    let formats_width = rows.iter().map(|row| row.formats.len()).max().unwrap_or(0);
    let mut table = String::new();
    for Row { key, version, formats, summary } in rows {
        let _ =
            writeln!(table, "  {key:key_width$}  {version}  {formats:formats_width$}  {summary}");
    }
    table
}
