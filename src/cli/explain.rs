//! `respin explain`.

use super::{Status, console};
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
        let likeness = |code: &str| {
            strsim::normalized_damerau_levenshtein(code, given) + f64::from(code.contains(given))
        };
        let nearest = explanations()
            .map(|each| (likeness(each.code), each.code))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let hint =
            nearest.filter(|near| near.0 >= 0.5).map(|near| format!(" Did you mean `{}`?", near.1));
        format!("unknown code.{} `respin explain` lists them all.", hint.unwrap_or_default())
    })
}
