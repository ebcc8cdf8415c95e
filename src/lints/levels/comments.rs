//! Levels set in the source: `// respin: allow(out-of-bounds)`.

use super::{Level, Lint};

const OPENERS: [&str; 3] = ["//", "/*", ";"];

/// What the comments that apply to a line say.
#[derive(Default)]
pub struct Comments {
    /// Later ones win.
    levels: Vec<(Lint, Level)>,
    /// What is wrong with the rest.
    pub mistakes: Vec<String>,
}

impl Comments {
    /// A comment applies to its own line, and to the next if it has its line to itself.
    pub fn new(line: &[u8], above: &[u8]) -> Comments {
        let mut comments = Comments::default();
        let above = String::from_utf8_lossy(above);
        if OPENERS.iter().any(|opener| above.trim_start().starts_with(opener)) {
            comments.read(&above);
        }
        comments.read(&String::from_utf8_lossy(line));
        comments
    }

    pub fn level(&self, lint: Lint) -> Option<Level> {
        self.levels.iter().rfind(|&&(named, _)| named == lint).map(|&(_, level)| level)
    }

    fn read(&mut self, line: &str) {
        let Some((before, mut rest)) = line.split_once("respin:") else { return };
        let opener = OPENERS.iter().filter_map(|opener| before.rfind(opener)).max();
        // An odd number of quotes after it means that this is a string.
        if opener.is_none_or(|opener| before[opener..].matches('"').count() % 2 == 1) {
            return;
        }
        let mut is_first = true;
        while let Some((directive, after)) = rest.split_once(')')
            && let Some((level, names)) = directive.split_once('(')
        {
            match level.trim_matches([' ', '\t', ',']).parse::<Level>() {
                Ok(level) => {
                    for name in names.split(',') {
                        self.set(name.trim(), level);
                    }
                }
                Err(mistake) if is_first => self.mistakes.push(mistake),
                // The reason for a directive may follow it.
                Err(_) => {}
            }
            rest = after;
            is_first = false;
        }
        if is_first {
            self.mistakes.push("expected `allow(CODE)`, `warn(CODE)` or `deny(CODE)`".into());
        }
    }

    fn set(&mut self, name: &str, level: Level) {
        match Lint::group(name) {
            Ok(lints) => self.levels.extend(lints.into_iter().map(|lint| (lint, level))),
            Err(mistake) => self.mistakes.push(mistake.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_name_lints_and_levels() {
        let level = |line: &str, above: &str| {
            Comments::new(line.as_bytes(), above.as_bytes()).level(Lint::Recursion)
        };
        assert_eq!(level("f(); // respin: allow(recursion)", ""), Some(Level::Allow));
        assert_eq!(
            level("f(); /* respin: deny(out-of-bounds, recursion) why */", ""),
            Some(Level::Deny)
        );
        assert_eq!(
            level("call void @f() ; respin: allow(all), warn(recursion)", ""),
            Some(Level::Warn)
        );
        assert_eq!(level("f();", "  // respin: allow(recursion)"), Some(Level::Allow));
        assert_eq!(level("f(); // bounded; respin: allow(recursion)", ""), Some(Level::Allow));
        assert_eq!(level("g(); f(\"respin: allow(recursion)\");", ""), None);
        assert_eq!(level("f();", "g(); // respin: allow(recursion)"), None);
        assert_eq!(level("f(); // respin: allow(out-of-bounds)", ""), None);
        assert_eq!(level("f(\"respin: allow(recursion)\");", ""), None);
    }
}
