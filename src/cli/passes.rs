//! `respin passes`.

use super::console;
use super::errors::Status;
use crate::passes::{PASSES, Pass};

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
