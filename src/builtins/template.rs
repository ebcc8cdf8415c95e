//! Templates of names, so that one row of the table stands for `convert_uchar4_sat_rte` and its kin.
//!
//! | In a template | Stands for |
//! |--|--|
//! | `{rounding}` | One of the choices of that [hole](HOLES), which tells something of the builtin |
//! | `{2d/3d}`, `{/_explicit}` | One of these, which tells nothing |
//! | `[read_pipe]` | The same text, which is what the source calls the builtin |
//! | `*` | Any text, at the end |

use super::element::Element::{self, *};
use super::rounding::Rounding;
use super::row::{Scope, SpirvOp};

/// Whose values a group operation combines for a work-item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Those of the whole group.
    Reduce,
    /// Those of the work-items before it, and its own.
    InclusiveScan,
    ExclusiveScan,
    /// Those of its cluster.
    ClusteredReduce,
}

/// What the choices in one name tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct NameFacts {
    /// `T` in the prototypes.
    pub element: Option<Element>,
    /// `R` in the prototypes.
    pub result: Option<Element>,
    pub lanes: Option<u32>,
    pub saturates: bool,
    pub rounding: Option<Rounding>,
    pub scope: Option<Scope>,
    pub extent: Option<Extent>,
    pub dimension: Option<u32>,
    /// What a name in [`Dialect::Spirv`](super::Dialect::Spirv) spells.
    pub opcode: Option<SpirvOp>,
    /// How many bytes of the name come before and after what the source calls the builtin.
    prefix_length: usize,
    suffix_length: usize,
}

#[derive(Clone, Copy)]
enum Fact {
    None,
    T(Element),
    R(Element),
    Lanes(u32),
    Saturates,
    Rounds(Rounding),
    Within(Scope),
    Over(Extent),
    Dimension(u32),
}

use Fact::{Dimension, Lanes, Over, R, Rounds, Saturates, T, Within};

type Choices = &'static [(&'static str, Fact)];

#[rustfmt::skip]
const HOLES: &[(&str, Choices)] = &[
    ("type", &[
        ("char", R(Char)), ("uchar", R(UChar)), ("short", R(Short)), ("ushort", R(UShort)),
        ("int", R(Int)), ("uint", R(UInt)), ("long", R(Long)), ("ulong", R(ULong)),
        ("half", R(Half)), ("float", R(Float)), ("double", R(Double)),
    ]),
    ("integer", &[
        ("char", R(Char)), ("uchar", R(UChar)), ("short", R(Short)), ("ushort", R(UShort)),
        ("int", R(Int)), ("uint", R(UInt)), ("long", R(Long)), ("ulong", R(ULong)),
    ]),
    ("texel", &[("f", T(Float)), ("i", T(Int)), ("ui", T(UInt)), ("h", T(Half))]),
    ("word", &[
        ("", T(UInt)), ("_ui", T(UInt)), ("_uc", T(UChar)), ("_us", T(UShort)), ("_ul", T(ULong)),
    ]),
    ("sign", &[("", T(Int)), ("u", T(UInt))]),
    ("n", &[
        ("", Lanes(1)), ("2", Lanes(2)), ("3", Lanes(3)), ("4", Lanes(4)), ("8", Lanes(8)),
        ("16", Lanes(16)),
    ]),
    ("v", &[("2", Lanes(2)), ("3", Lanes(3)), ("4", Lanes(4)), ("8", Lanes(8)), ("16", Lanes(16))]),
    ("bytes", &[
        ("", Fact::None), ("_1", Fact::None), ("_2", Fact::None), ("_4", Fact::None),
        ("_8", Fact::None), ("_16", Fact::None),
    ]),
    ("sat", &[("_sat", Saturates)]),
    ("rounding", &[
        rounds(Rounding::NearestEven), rounds(Rounding::TowardZero),
        rounds(Rounding::TowardPositive), rounds(Rounding::TowardNegative),
    ]),
    ("work_group", &[("work_group", Within(Scope::WorkGroup))]),
    ("sub_group", &[("sub_group", Within(Scope::SubGroup))]),
    ("extent", &[
        ("reduce", Over(Extent::Reduce)), ("scan_inclusive", Over(Extent::InclusiveScan)),
        ("scan_exclusive", Over(Extent::ExclusiveScan)),
    ]),
    ("ballot_extent", &[
        ("bit_count", Over(Extent::Reduce)), ("inclusive_scan", Over(Extent::InclusiveScan)),
        ("exclusive_scan", Over(Extent::ExclusiveScan)),
    ]),
    ("clustered", &[("clustered_reduce", Over(Extent::ClusteredReduce))]),
    ("axis", &[("x", Dimension(0)), ("y", Dimension(1)), ("z", Dimension(2))]),
];

const fn rounds(rounding: Rounding) -> (&'static str, Fact) {
    (rounding.suffix(), Rounds(rounding))
}

impl NameFacts {
    fn with(mut self, fact: Fact) -> NameFacts {
        match fact {
            Fact::None => {}
            T(element) => self.element = Some(element),
            R(element) => self.result = Some(element),
            Lanes(lanes) => self.lanes = Some(lanes),
            Saturates => self.saturates = true,
            Rounds(rounding) => self.rounding = Some(rounding),
            Within(scope) => self.scope = Some(scope),
            Over(extent) => self.extent = Some(extent),
            Dimension(dimension) => self.dimension = Some(dimension),
        }
        self
    }

    /// What a name in SPIR-V's dialect tells. A conversion's may end in `_sat` and a rounding mode.
    pub fn of_spirv(opcode: SpirvOp, name: &str) -> NameFacts {
        let suffixes = choices("sat").chain(choices("rounding"));
        let mut facts = NameFacts { opcode: Some(opcode), ..NameFacts::default() };
        for (suffix, fact) in suffixes {
            if matches!(opcode, SpirvOp::Core(_)) && name.contains(suffix) {
                facts = facts.with(fact);
            }
        }
        facts
    }

    /// The part of the matched name that stands in square brackets in its template.
    pub fn source_name<'a>(&self, name: &'a str) -> &'a str {
        &name[self.prefix_length..name.len() - self.suffix_length]
    }
}

/// What may stand for `{hole}`.
fn choices(hole: &str) -> impl Iterator<Item = (&str, Fact)> {
    let named = HOLES.iter().find(|(name, _)| *name == hole).map(|(_, choices)| *choices);
    debug_assert!(named.is_some() || hole.contains('/'), "there is no hole `{hole}`");
    let listed = hole.split('/').filter(move |_| named.is_none()).map(|text| (text, Fact::None));
    named.into_iter().flatten().copied().chain(listed)
}

/// The hole that a template starts with, less its `{`, and what follows.
fn split_hole(template: &str) -> (&str, &str) {
    template.split_once('}').expect("a template's braces are balanced")
}

/// What a name tells, if it is one that the template stands for. `may_follow` judges the text that
/// is left over.
pub(super) fn matches(
    template: &str,
    name: &str,
    may_follow: fn(&str) -> bool,
) -> Option<NameFacts> {
    Matcher { name, may_follow }.rest(template, name, NameFacts::default())
}

struct Matcher<'a> {
    name: &'a str,
    may_follow: fn(&str) -> bool,
}

impl Matcher<'_> {
    /// Matches the end of a template against the end of the name, trying each choice in turn.
    fn rest(&self, template: &str, text: &str, mut facts: NameFacts) -> Option<NameFacts> {
        let common = template.bytes().zip(text.bytes()).take_while(|(a, b)| a == b);
        let literal = common.take_while(|(byte, _)| !b"{[]*".contains(byte)).count();
        let (template, text) = (&template[literal..], &text[literal..]);
        match template.split_at_checked(1) {
            None => (self.may_follow)(text).then_some(facts),
            Some(("*", _)) => Some(facts),
            Some(("[", after)) => {
                facts.prefix_length = self.name.len() - text.len();
                self.rest(after, text, facts)
            }
            Some(("]", after)) => {
                facts.suffix_length = text.len();
                self.rest(after, text, facts)
            }
            Some(("{", after)) => {
                let (hole, after) = split_hole(after);
                choices(hole).find_map(|(choice, fact)| {
                    self.rest(after, text.strip_prefix(choice)?, facts.with(fact))
                })
            }
            Some(_) => None,
        }
    }
}

/// The three bytes with which all of a template's names start. A hole among them must be one
/// that stands for its own name, like `{sub_group}`.
pub(super) fn start(template: &str) -> [u8; 3] {
    let mut bytes = template.bytes().filter(|byte| !b"{[".contains(byte));
    [(); 3].map(|()| bytes.next().unwrap_or_default())
}

/// Every name that a template stands for, with what it tells.
pub(super) fn expand(template: &str) -> Vec<(String, NameFacts)> {
    let Some((start, rest)) = template.split_once('{') else {
        return vec![(template.replace(['[', ']', '*'], ""), NameFacts::default())];
    };
    let (hole, after) = split_hole(rest);
    let mut names = Vec::new();
    for (choice, fact) in choices(hole) {
        for (name, facts) in expand(&format!("{start}{choice}{after}")) {
            names.push((name, facts.with(fact)));
        }
    }
    names
}
