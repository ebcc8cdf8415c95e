//! Reading the values of options that only the command line has.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};

pub fn one_of<T, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |given| {
        let chosen = choices.into_iter().find(|&(name, _)| name == given);
        chosen.map(|(_, value)| value).expect("clap checked the name")
    })
}

pub fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    seconds.filter(|it| !it.is_zero()).ok_or("write a number of seconds above 0")
}
