//! Passes by name: `respin passes` and `--passes`.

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
    const SHOWN: usize = 3;
    let lowercase = given.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let is_part = lowercase.len() > 2 && name.contains(&lowercase);
        strsim::normalized_damerau_levenshtein(&name, &lowercase) + f64::from(is_part)
    };
    let best_name = |pass: &Pass| {
        let names = pass.aliases.iter().chain([&pass.name]);
        names.map(|&name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut near: Vec<_> = PASSES.iter().filter_map(best_name).collect();
    near.push((likeness("none"), "none"));
    near.retain(|&(likeness, _)| likeness >= 0.5);
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near: Vec<_> = near.iter().take(SHOWN).map(|(_, name)| format!("`{name}`")).collect();
    let hint = if near.is_empty() {
        String::new()
    } else {
        format!(" Did you mean {}?", near.join(" or "))
    };
    format!("unknown pass `{given}`.{hint} `respin passes` lists them all.")
}
