//! Levels set in the source: `// respin: allow(out-of-bounds)`.

use super::{Level, Lint};

/// The level that a comment on `line` gives a lint, or else one that has the line `above` to itself.
pub fn level_by_comment(lint: Lint, line: &[u8], above: &[u8]) -> Option<Level> {
    let above = String::from_utf8_lossy(above);
    let is_alone = ["//", "/*", ";"].iter().any(|opener| above.trim_start().starts_with(opener));
    level_in(lint, &String::from_utf8_lossy(line))
        .or_else(|| level_in(lint, &above).filter(|_| is_alone))
}

fn level_in(lint: Lint, line: &str) -> Option<Level> {
    let (code, directives) = line.split_once("respin:")?;
    ["//", "/*", ";"].iter().find(|opener| code.trim_end().ends_with(*opener))?;
    let level = |directive: &str| {
        let (level, names) = directive.split_once('(')?;
        let is_named =
            |name: &str| Lint::group(name.trim()).is_ok_and(|group| group.contains(&lint));
        level.trim_matches([' ', '\t', ',']).parse().ok().filter(|_| names.split(',').any(is_named))
    };
    directives.split(')').filter_map(level).next_back()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_name_lints_and_levels() {
        let level = |line: &str, above: &str| {
            level_by_comment(Lint::Recursion, line.as_bytes(), above.as_bytes())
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
        assert_eq!(level("f();", "g(); // respin: allow(recursion)"), None);
        assert_eq!(level("f(); // respin: allow(out-of-bounds)", ""), None);
        assert_eq!(level("f(\"respin: allow(recursion)\");", ""), None);
    }
}
