//! Which of clang's flags take a value, and what it names.

use std::ops::{Index, RangeFrom};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Macro,
    /// One that is searched for headers.
    Folder,
    /// One that is read before the source.
    Header,
    Target,
    /// Anything else. Such a value is always the next word, and must not be taken for a flag.
    Other,
}

/// Where one flag begins like another, the longer comes first.
const FLAGS: [(&str, Names); 19] = [
    ("-o", Names::Other),
    ("-MF", Names::Other),
    ("-MT", Names::Other),
    ("-MQ", Names::Other),
    ("-mllvm", Names::Other),
    ("-load", Names::Other),
    ("-Xlinker", Names::Other),
    ("-Xassembler", Names::Other),
    ("-include-pch", Names::Other),
    ("-isystem-after", Names::Other),
    ("-D", Names::Macro),
    ("-U", Names::Macro),
    ("-I", Names::Folder),
    ("-isystem", Names::Folder),
    ("-iquote", Names::Folder),
    ("-idirafter", Names::Folder),
    ("-include", Names::Header),
    ("-imacros", Names::Header),
    ("-target", Names::Target),
];

/// A word of type `W`, which is `str` or `[u8]`, with the next if that is its value.
pub struct Argument<'a, W: ?Sized> {
    /// Among the words.
    pub index: usize,
    pub word: &'a W,
    /// It follows `-Xclang`.
    pub is_past_driver: bool,
    /// The flag, if it takes a value.
    pub flag: Option<(&'static str, Names)>,
    /// `None` too if the words end first.
    pub value: Option<&'a W>,
}

pub fn arguments<'a, W>(
    words: impl IntoIterator<Item = &'a W>,
) -> impl Iterator<Item = Argument<'a, W>>
where
    W: AsRef<[u8]> + Index<RangeFrom<usize>, Output = W> + ?Sized + 'a,
{
    let mut words = words.into_iter().enumerate();
    let mut next = move || match words.next()? {
        (_, word) if word.as_ref() == b"-Xclang" => Some((words.next()?, true)),
        word => Some((word, false)),
    };
    std::iter::from_fn(move || {
        let ((index, word), is_past_driver) = next()?;
        let (flag, start) = flag_of(word.as_ref()).unzip();
        let value = start.and_then(|start| match &word[start..] {
            joined if joined.as_ref().is_empty() => next().map(|((_, value), _)| value),
            joined => Some(joined),
        });
        Some(Argument { index, word, is_past_driver, flag, value })
    })
}

/// The flag that a word begins with, and where it ends.
fn flag_of(word: &[u8]) -> Option<((&'static str, Names), usize)> {
    if let Some([] | [b'=', _, ..]) = word.strip_prefix(b"--include-directory") {
        return Some((("-I", Names::Folder), word.len().min("--include-directory=".len())));
    }
    let is_it = |&(flag, names): &(&str, Names)| match names {
        Names::Other => word == flag.as_bytes(),
        _ => word.starts_with(flag.as_bytes()),
    };
    FLAGS.into_iter().find(is_it).map(|flag| (flag, flag.0.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_joined_or_the_next_word() {
        let line = "-DA -o -Ib -Xclang -include -Xclang c -include-pch d -opt \
                    --include-directory=e --include-directory f --include-directory-after -I";
        let show = |Argument { index, word, flag, value, .. }: Argument<str>| {
            format!("{index} {} {}", flag.map_or(word, |flag| flag.0), value.unwrap_or("_"))
        };
        let found: Vec<_> = arguments(line.split(' ')).map(show).collect();
        let expected = "0 -D A, 1 -o -Ib, 4 -include c, 7 -include-pch d, 9 -opt _, 10 -I e, \
                        11 -I f, 13 --include-directory-after _, 14 -I _";
        assert_eq!(found.join(", "), expected);
    }
}
