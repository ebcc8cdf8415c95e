//! Reading the values of options.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::driver::Format;

pub const FORMATS: [(&str, Format); 3] =
    [("ll", Format::Ir), ("bc", Format::Bitcode), ("spv", Format::SpirV)];

pub fn one_of<T, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |given| {
        choices.iter().find(|(name, _)| *name == given).expect("clap checked the name").1
    })
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.filter(|it| !it.is_zero()).ok_or("write a number of seconds above 0")
}

/// ` Did you mean ...?` with the names nearest to `given`, or nothing if none is near. Each of
/// `choices` is the names of one thing, of which only the nearest is offered.
pub fn suggestion<'a>(
    given: &str,
    choices: impl Iterator<Item = impl IntoIterator<Item = &'a str>>,
) -> String {
    const SHOWN: usize = 3;
    let given = given.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        let is_part = given.len() > 2 && name.contains(&given);
        strsim::normalized_damerau_levenshtein(&name, &given) + f64::from(is_part)
    };
    let nearest = choices.filter_map(|names| {
        names.into_iter().map(|name| (likeness(name), name)).max_by(|a, b| a.0.total_cmp(&b.0))
    });
    let mut near: Vec<_> = nearest.filter(|&(likeness, _)| likeness >= 0.5).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0));
    let near: Vec<_> = near.iter().take(SHOWN).map(|(_, name)| format!("`{name}`")).collect();
    if near.is_empty() { String::new() } else { format!(" Did you mean {}?", near.join(" or ")) }
}
