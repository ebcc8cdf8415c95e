//! `respin explain`.

use super::console;
use super::errors::Status;
use crate::config::suggestion;
use crate::report::{Explanation, explanations};

pub fn run(explanation: Option<Explanation>) -> Status {
    let text = explanation.map_or_else(table, |explanation| explanation.to_string());
    console::answer(text.as_bytes())
}

fn table() -> String {
    let width = explanations().map(|each| each.code.len()).max().unwrap_or(0);
    explanations().map(|each| format!("{:width$}  {}\n", each.code, each.summary())).collect()
}

pub fn parse_code(given: &str) -> Result<Explanation, String> {
    Explanation::of(given).ok_or_else(|| {
        let hint = suggestion(given, explanations().map(|each| [each.code]));
        format!("unknown code.{hint} `respin explain` lists them all.")
    })
}
