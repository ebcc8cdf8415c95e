//! Passes by name: `respin passes` and `--passes`.

use super::values::suggestion;
use super::{Status, console};
use crate::passes::{self, PASSES, Pass};

#[derive(Clone)]
pub struct PassList(pub Vec<&'static Pass>);

pub fn run() -> Status {
    let width = PASSES.iter().map(|pass| pass.name.len()).max().unwrap_or(0);
    let mut table = String::new();
    for Pass { name, aliases, summary, .. } in PASSES {
        table += &format!("{name:width$}  {summary}\n");
        if !aliases.is_empty() {
            table += &format!("{:width$}  also: {}\n", "", aliases.join(", "));
        }
    }
    console::answer(table.as_bytes())
}

pub fn parse_list(list: &str) -> Result<PassList, String> {
    let names = list.split(',').map(str::trim).filter(|name| *name != "none");
    let find = |name| passes::find(name).ok_or_else(|| unknown(name));
    names.map(find).collect::<Result<_, _>>().map(PassList)
}

fn unknown(given: &str) -> String {
    let names = PASSES.iter().map(|pass| [pass.aliases, &[pass.name]].concat());
    let hint = suggestion(given, names.chain([vec!["none"]]));
    format!("unknown pass `{given}`.{hint} `respin passes` lists them all.")
}
