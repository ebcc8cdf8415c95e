//! The part of FileCheck's language that the data files use.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static DIRECTIVE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:;|//)\s*(CHECK|BACK)(-\w+)?:(.*)").unwrap());
static BLANKS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ \t]+").unwrap());
/// `{{regex}}`, `[[NAME:regex]]` or `[[NAME]]`.
static HOLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\{\{(.*?\}*)\}\}|\[\[(\w+)(?::((?:\\.|\[(?:\\.|[^\]\\])*\]|[^\[\]\\])*))?\]\]")
        .unwrap()
});

struct Directive<'a> {
    line: usize,
    prefix: &'a str,
    /// `-NEXT` and the like, or nothing.
    kind: &'a str,
    pattern: &'a str,
}

type Variables = HashMap<String, String>;

pub fn has_directives(script: &str) -> bool {
    script.lines().any(|line| DIRECTIVE.is_match(line))
}

/// Checks `output` against the `CHECK` lines of `script`, and returns how many there are.
pub fn check(script: &str, output: &str) -> Result<usize, String> {
    check_with_prefix("CHECK", script, output)
}

/// The same for the lines that have another word in place of `CHECK`.
pub fn check_with_prefix(prefix: &str, script: &str, output: &str) -> Result<usize, String> {
    let directives: Vec<Directive> = (script.lines().zip(1..))
        .filter_map(|(text, line)| {
            let found = DIRECTIVE.captures(text).filter(|found| &found[1] == prefix)?;
            let kind = found.get(2).map_or("", |kind| kind.as_str());
            Some(Directive { line, prefix, kind, pattern: found.get(3)?.as_str().trim() })
        })
        .collect();
    let output = &*BLANKS.replace_all(output, " ");
    let (mut variables, mut at) = (Variables::new(), 0);
    // A label is found first, and bounds the search for the directives before it.
    for section in directives.split_inclusive(|directive| directive.kind == "-LABEL") {
        let mut end = output.len();
        if let Some(label) = section.last().filter(|last| last.kind == "-LABEL") {
            let found = label.find(output, at..end, &mut variables)?;
            end = found.ok_or_else(|| label.fails("is not found"))?.end;
        }
        let mut forbidden = Vec::new();
        for directive in section {
            let breaks = match directive.kind {
                "" | "-LABEL" => None,
                "-SAME" => Some(0),
                "-NEXT" => Some(1),
                "-NOT" => {
                    forbidden.push(directive);
                    continue;
                }
                _ => return Err(directive.fails("is no known directive")),
            };
            let found = directive.find(output, at..end, &mut variables)?;
            let found = found.ok_or_else(|| directive.fails("is not found"))?;
            if breaks.is_some_and(|breaks| output[at..found.start].matches('\n').count() != breaks)
            {
                return Err(directive.fails("is first found on another line"));
            }
            forbid(&mut forbidden, output, at..found.start, &mut variables)?;
            at = found.end;
        }
        forbid(&mut forbidden, output, at..end, &mut variables)?;
    }
    Ok(directives.len())
}

fn forbid(
    directives: &mut Vec<&Directive>,
    output: &str,
    range: Range<usize>,
    variables: &mut Variables,
) -> Result<(), String> {
    directives.drain(..).try_for_each(|not| match not.find(output, range.clone(), variables)? {
        Some(_) => Err(not.fails("is found")),
        None => Ok(()),
    })
}

impl Directive<'_> {
    fn fails(&self, why: &str) -> String {
        format!("line {}: `{}{}: {}` {why}", self.line, self.prefix, self.kind, self.pattern)
    }

    /// The first match within `range`. It sets the variables that the pattern defines.
    fn find(
        &self,
        output: &str,
        range: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        if self.pattern.is_empty() {
            return Err(self.fails("is empty"));
        }
        let pattern = &*BLANKS.replace_all(self.pattern, " ");
        let mut literals = HOLE.split(pattern).map(regex::escape);
        let mut source = format!("(?m){}", literals.next().unwrap_or_default());
        // The regex crate has no back-references, so a variable that this line both defines and
        // uses is captured each time, and compared afterwards.
        let mut groups: Vec<(&str, &str)> = Vec::new();
        for (hole, literal) in HOLE.captures_iter(pattern).zip(literals) {
            let [free, name, definition] = [1, 2, 3].map(|i| hole.get(i).map(|part| part.as_str()));
            let name = name.unwrap_or_default();
            let earlier = groups.iter().find(|group| group.0 == name).map(|group| group.1);
            if let Some(regex) = free {
                source += &format!("(?:{regex})");
            } else if let Some(regex) = definition.or(earlier) {
                source += &format!("(?<g{}>{regex})", groups.len());
                groups.push((name, regex));
            } else {
                let value = variables.get(name).ok_or_else(|| self.fails("uses an unset name"))?;
                source += &regex::escape(value);
            }
            source += &literal;
        }
        let regex = Regex::new(&source).map_err(|error| self.fails(&format!("is bad: {error}")))?;
        for found in regex.captures_iter(&output[range.clone()]) {
            let mut values = Variables::new();
            let agrees = groups.iter().enumerate().all(|(i, (name, _))| {
                let value = &found[&*format!("g{i}")];
                values.entry(name.to_string()).or_insert_with(|| value.into()) == value
            });
            if agrees {
                variables.extend(values);
                let whole = found.get_match();
                return Ok(Some(range.start + whole.start()..range.start + whole.end()));
            }
        }
        Ok(None)
    }
}

#[test]
fn directives_pass_and_fail_as_in_filecheck() {
    let output =
        "define @f {\n  %1 =  add %0, %0\n  %2 = add %1, %0\n}\ndefine @g {\n  ret [2 x i8]\n}\n";
    for (script, passes) in [
        ("CHECK: %1 = add|CHECK-SAME: %0|CHECK-NEXT: %2", true),
        ("CHECK: %2|CHECK: %1 =", false),
        ("CHECK: @f|CHECK-NEXT: %2", false),
        ("CHECK: @f|CHECK-SAME: add", false),
        ("CHECK: [[A:%[0-9]+]] = add|CHECK: add [[A]],", true),
        ("CHECK: [[A:%[0-9]+]] = add|CHECK: , [[A]]", false),
        ("CHECK: add [[A:%[0-9]]], [[A]]", true),
        ("CHECK: %2 = add [[A:%[0-9]]], [[A]]", false),
        ("CHECK: [[UNSET]]", false),
        ("CHECK: ret [{{[0-9]{1}}} x i8]{{$}}", true),
        ("CHECK-LABEL: @f|CHECK-NOT: ret|CHECK-LABEL: @g|CHECK-NOT: add", true),
        ("CHECK-LABEL: @f|CHECK: ret|CHECK-LABEL: @g", false),
        ("CHECK: @f|CHECK-NOT: add|CHECK: @g", false),
        ("CHECK: @g|CHECK-NOT: ret", false),
        ("CHECK-DAG: add", false),
    ] {
        let lines = format!("; {}", script.replace('|', "\n; "));
        assert_eq!(check(&lines, output).is_ok(), passes, "{script}");
    }
}
