//! The errors for generic pointers that have no one space.

use super::graph::{ClassFacts, Pointer, PointsToGraph};
use super::is_generic;
use crate::builtins::{Space, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

const NAME_IT: &str = "declare the pointer `global`, `local` or `private`";

/// That an instruction needs to know the space of a pointer.
#[derive(Clone, Copy)]
pub struct Need {
    pub inst: InstId,
    pub pointer: Pointer,
}

/// Why the space of a generic pointer is not known.
pub enum Reason {
    /// It is a kernel's parameter, or one that no argument's space decides.
    Header,
    Integer,
    Memory,
    NoOrigin,
    Indirect,
    /// It is passed to this function, or comes from it.
    Declaration(Symbol),
    /// It passes through an instruction with this keyword.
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
                    source_name(name)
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

/// One error for each class that is needed and has no one space. `values` has the pointer of each
/// instruction.
pub fn conflicts(
    function: &Function,
    graph: &mut PointsToGraph,
    needs: &[Need],
    values: &InstMap<Option<Pointer>>,
) -> Vec<Diagnostic> {
    let unmet = claim_unreported(function, graph, needs, ClassFacts::is_unresolvable);
    let describe = |need: Need| {
        if graph.facts(need.pointer).contains(ClassFacts::UNKNOWN) {
            Reason::Memory.at(place(function, need.inst))
        } else {
            mixed_spaces(function, graph, need, values)
        }
    };
    unmet.into_iter().map(describe).collect()
}

/// One error for each class that comes from nowhere, given the needs that no caller can meet.
pub fn without_origin(
    function: &Function,
    graph: &mut PointsToGraph,
    needs: &[Need],
) -> Vec<Diagnostic> {
    let unmet = claim_unreported(function, graph, needs, |facts| {
        facts.is_open()
            && facts.contains(ClassFacts::LOADED | ClassFacts::MATTERS)
            && !facts.contains(ClassFacts::NULL)
    });
    unmet.into_iter().map(|need| Reason::NoOrigin.at(place(function, need.inst))).collect()
}

/// One need of each class that `is_wrong` and has no error yet. Those classes count as reported.
fn claim_unreported(
    function: &Function,
    graph: &mut PointsToGraph,
    needs: &[Need],
    is_wrong: impl Fn(ClassFacts) -> bool,
) -> Vec<Need> {
    let deserves_error = |facts: ClassFacts| {
        is_wrong(facts) && facts.contains(ClassFacts::USED) && !facts.contains(ClassFacts::REPORTED)
    };
    let mut unmet: Vec<Need> =
        needs.iter().copied().filter(|need| deserves_error(graph.facts(need.pointer))).collect();
    // Memory is accessed by these, so they make the best places.
    let is_access =
        |inst: InstId| matches!(function[inst].op, Op::Load(_) | Op::Store(_) | Op::Call(_));
    unmet.sort_by_key(|need| (!is_access(need.inst), need.inst));
    let mut claimed = Vec::new();
    for need in unmet {
        if deserves_error(graph.facts(need.pointer)) {
            graph.learn(need.pointer, ClassFacts::REPORTED);
            claimed.push(need);
        }
    }
    claimed
}

/// The error for a class whose pointers come from several spaces. It shows one source of each.
fn mixed_spaces(
    function: &Function,
    graph: &PointsToGraph,
    need: Need,
    values: &InstMap<Option<Pointer>>,
) -> Diagnostic {
    let id = graph.class(need.pointer);
    let class = &graph.classes[id];
    let describe = |space: Space| match space {
        Space::Constant => "a program-scope variable".to_owned(),
        _ => format!("{} memory", space.keyword()),
    };
    let spaces: Vec<String> = class.facts.spaces().map(describe).collect();
    let at = place(function, class.mixed_at.unwrap_or(need.inst));
    let mut error = feature_error("generic pointer", at.clone())
        .note(format!("it may point into {}, and 1.2 needs one address space", spaces.join(" or ")))
        .help("keep a pointer for each address space, and choose between the accesses instead");
    if let Some(joined) = class.joined_at.clone().filter(|joined| *joined != at) {
        error = error.related(joined, "the pointers meet here");
    }
    for space in class.facts.spaces() {
        let is_source = |&inst: &InstId| {
            cast_to_generic(function, inst) == Some(space)
                && function[inst].origin != Origin::NONE
                && values[inst].is_some_and(|pointer| graph.class(pointer) == id)
        };
        if let Some(cast) = function.inst_ids().find(is_source) {
            error =
                error.related(Place::of(function, cast), format!("this is `{}`", space.keyword()));
        }
    }
    error
}

/// The space that an instruction makes a generic pointer from, if it is such a cast.
fn cast_to_generic(function: &Function, inst: InstId) -> Option<Space> {
    let cast = function.as_cast(inst)?;
    let is_to_generic = cast.op == CastOp::AddrSpaceCast && is_generic(function[inst].ty);
    Space::of(function.type_of(cast.value)).filter(|_| is_to_generic)
}
