//! The errors for generic pointers that have no one space.

use super::graph::{Facts, Graph, Pointer};
use super::is_generic;
use crate::builtins::{Space, base_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

const NAME_IT: &str = "declare the pointer `global`, `local` or `private`";

/// Why the space of a generic pointer is not known.
pub enum Reason {
    Header,
    Integer,
    Memory,
    NoOrigin,
    Indirect,
    Declaration(Symbol),
    Operation(&'static str),
    Widths,
    Target,
}

impl Reason {
    pub fn at(self, place: Place) -> Diagnostic {
        let blames_declaration = matches!(self, Reason::Declaration(_));
        let (why, help) = match self {
            Reason::Header => ("no caller says where this parameter points".into(), NAME_IT),
            Reason::Integer => (
                "it is made from an integer, which has no address space".into(),
                "cast the integer to a `global`, `local` or `private` pointer",
            ),
            Reason::Memory => (
                "it is kept in memory that is not private, or is also accessed in other ways"
                    .into(),
                "declare the stored pointer `global`, `local` or `private`, or store an index",
            ),
            Reason::NoOrigin => (
                "it is read from memory to which no pointer is ever written".into(),
                "initialise it, and copy it as a pointer or with its whole struct",
            ),
            Reason::Indirect => {
                ("it passes through an indirect call".into(), "call the function by name")
            }
            Reason::Declaration(name) => (
                format!(
                    "it passes through `{}`, which the module does not define",
                    base_name(&name.to_string())
                ),
                "link the definition in first, or declare its pointers with address spaces",
            ),
            Reason::Operation(keyword) => {
                (format!("it cannot be followed through `{keyword}`"), NAME_IT)
            }
            Reason::Widths => ("the target's pointers differ in size".into(), NAME_IT),
            Reason::Target => (
                "respin finds its space only on SPIR targets".into(),
                "compile for `spir64` or `spir`, or do without asking for the space",
            ),
        };
        let error = feature_error("generic pointer", place).note(why).help(help);
        Diagnostic { blames_declaration, ..error }
    }
}

pub fn feature_error(what: &str, place: Place) -> Diagnostic {
    Diagnostic::error("ocl20-feature", place, format!("OCL 2.0 {what} used in 1.2"))
}

/// The place of an instruction or, if it has none, of the first one that uses its result.
pub fn place(function: &Function, mut inst: InstId) -> Place {
    let mut seen = vec![inst];
    while function[inst].origin == Origin::NONE {
        let is_user = |user: &InstId| {
            function.operands(*user).contains(&inst.into())
                && !function[*user].op.is_debug()
                && !seen.contains(user)
        };
        let users = || function.inst_ids().filter(is_user);
        let placed = users().find(|&user| function[user].origin != Origin::NONE);
        let Some(user) = placed.or_else(|| users().next()) else { break };
        inst = user;
        seen.push(user);
    }
    Place::of(function, inst)
}

/// One error for each class that is needed and has no one space.
pub fn conflicts(
    function: &Function,
    graph: &mut Graph,
    needs: &[(InstId, Pointer)],
    values: &[Option<Pointer>],
) -> Vec<Diagnostic> {
    let wrong = take_wrong(function, graph, needs, Facts::is_bad);
    let describe = |(inst, pointer)| match graph.facts(pointer).contains(Facts::UNKNOWN) {
        true => Reason::Memory.at(place(function, inst)),
        false => mixed(function, graph, inst, graph.class(pointer), values),
    };
    wrong.into_iter().map(describe).collect()
}

/// One error for each class that comes from nowhere, given the needs that no caller can meet.
pub fn without_origin(
    function: &Function,
    graph: &mut Graph,
    needs: &[(InstId, Pointer)],
) -> Vec<Diagnostic> {
    let wrong = take_wrong(function, graph, needs, |facts| {
        facts.is_open()
            && facts.contains(Facts::LOADED | Facts::MATTERS)
            && !facts.contains(Facts::NULL)
    });
    wrong.into_iter().map(|(inst, _)| Reason::NoOrigin.at(place(function, inst))).collect()
}

/// One need of each class that has no error yet and deserves one.
fn take_wrong(
    function: &Function,
    graph: &mut Graph,
    needs: &[(InstId, Pointer)],
    test: impl Fn(Facts) -> bool,
) -> Vec<(InstId, Pointer)> {
    let is_wrong = |graph: &Graph, pointer| {
        let facts = graph.facts(pointer);
        test(facts) && facts & (Facts::USED | Facts::REPORTED) == Facts::USED
    };
    let mut wrong: Vec<_> = needs.iter().copied().filter(|need| is_wrong(graph, need.1)).collect();
    // Memory is accessed by these, so they make the best places.
    wrong.sort_by_key(|&(inst, _)| {
        (!matches!(function[inst].op, Op::Load(_) | Op::Store(_) | Op::Call(_)), inst)
    });
    wrong.retain(|&(_, pointer)| {
        let is_first = is_wrong(graph, pointer);
        graph.learn(pointer, Facts::REPORTED);
        is_first
    });
    wrong
}

fn mixed(
    function: &Function,
    graph: &Graph,
    user: InstId,
    number: usize,
    values: &[Option<Pointer>],
) -> Diagnostic {
    let class = &graph.classes[number];
    let describe = |space: Space| match space {
        Space::Constant => "a program-scope variable".to_owned(),
        _ => format!("{} memory", space.keyword()),
    };
    let spaces: Vec<String> = class.facts.spaces().map(describe).collect();
    let at = place(function, class.mixed_at.unwrap_or(user));
    let mut error = feature_error("generic pointer", at.clone())
        .note(format!("it may point into {}, and 1.2 needs one address space", spaces.join(" or ")))
        .help("keep a pointer for each address space, and choose between the accesses instead");
    if let Some(joined) = class.joined_at.clone().filter(|joined| *joined != at) {
        error = error.related(joined, "the pointers meet here");
    }
    for space in class.facts.spaces() {
        let is_source = |inst: &InstId| {
            function[*inst].op == Op::Cast(CastOp::AddrSpaceCast)
                && is_generic(function[*inst].ty)
                && Space::of(function.type_of(function.operands(*inst)[0])) == Some(space)
                && function[*inst].origin != Origin::NONE
                && values[inst.index()].is_some_and(|pointer| graph.class(pointer) == number)
        };
        if let Some(cast) = function.inst_ids().find(is_source) {
            error =
                error.related(Place::of(function, cast), format!("this is `{}`", space.keyword()));
        }
    }
    error
}
