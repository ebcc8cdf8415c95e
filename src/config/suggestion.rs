//! Guessing which name a user meant.

const MOST_SHOWN: usize = 3;
const LEAST_LIKENESS: f64 = 0.5;

struct Guess<'a> {
    name: &'a str,
    likeness: f64,
}

/// ` Did you mean ...?` with the names nearest to `given`, or nothing if none is near. Each of
/// `choices` is the names of one thing, of which only the nearest is offered.
pub fn suggestion<'a>(
    given: &str,
    choices: impl Iterator<Item = impl IntoIterator<Item = &'a str>>,
) -> String {
    let given = given.to_lowercase();
    let mut guesses = Vec::new();
    for names in choices {
        let all = names.into_iter().map(|name| Guess { name, likeness: likeness(name, &given) });
        let nearest = all.max_by(|a, b| a.likeness.total_cmp(&b.likeness));
        guesses.extend(nearest.filter(|guess| guess.likeness >= LEAST_LIKENESS));
    }
    if guesses.is_empty() {
        return String::new();
    }
    guesses.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
    guesses.truncate(MOST_SHOWN);
    let quoted: Vec<_> = guesses.iter().map(|guess| format!("`{}`", guess.name)).collect();
    format!(" Did you mean {}?", quoted.join(" or "))
}

/// From 0 to 1, and 1 more for a name that contains what was given.
fn likeness(name: &str, given: &str) -> f64 {
    let name = name.to_lowercase();
    let is_part = given.len() > 2 && name.contains(given);
    strsim::normalized_damerau_levenshtein(&name, given) + f64::from(is_part)
}
