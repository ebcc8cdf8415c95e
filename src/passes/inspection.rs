//! The options that show what passes do, or hold some of them back.

use rustc_hash::FxHashSet;

use super::{Kind, Pass, Recipe};
use crate::ir::{Module, Symbol};

/// What to show of the passes' work. Listings and graphs go to the [profile](crate::profile),
/// and remarks are diagnostics. None of it depends on threads or on what was reused.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    pub print_before: Vec<&'static Pass>,
    pub print_after: Vec<&'static Pass>,
    pub print_changed: Option<Changes>,
    pub remarks: Vec<Remark>,
    pub cfg: bool,
    pub call_graph: bool,
    /// Only so many optimisation steps run; see [`Inspection::steps`].
    pub bisect_limit: Option<usize>,
    /// The functions to show, by their symbols or their names in the source. Empty means all.
    pub functions: Vec<String>,
}

/// How to show a function that a pass changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    Diff,
    Full,
}

/// What an optimisation can explain not doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    Inline,
    Unroll,
    Promote,
}

impl Inspection {
    /// Whether every pass must really have run on every function, so that no cache may be used.
    pub fn is_on(&self) -> bool {
        *self != Inspection::default()
    }

    /// What the bisection limit counts in a stage of functions: each optimisation, by its position,
    /// on each definition. Lowering is not optional, and the order in which threads get to the
    /// steps plays no part. An optimisation of the whole module is one step.
    pub fn steps<'a>(
        passes: &'a [&Pass],
        module: &'a Module,
    ) -> impl Iterator<Item = (usize, Symbol)> {
        let positions =
            (0..passes.len()).filter(|&position| passes[position].kind == Kind::Optimize);
        positions.flat_map(|position| {
            let definitions = module.functions.iter().filter(|it| it.item.is_definition());
            definitions.map(move |function| (position, function.item.name))
        })
    }
}

/// How many optimisation steps the bisection limit still allows, as the stages go by.
pub struct StepBudget(Option<usize>);

impl StepBudget {
    pub fn new(inspection: &Inspection) -> StepBudget {
        StepBudget(inspection.bisect_limit)
    }

    /// Whether a pass may work on the whole module.
    pub fn take_for_module(&mut self, pass: &Pass) -> bool {
        match &mut self.0 {
            Some(0) => pass.kind != Kind::Optimize,
            Some(left) if pass.kind == Kind::Optimize => {
                *left -= 1;
                true
            }
            _ => true,
        }
    }

    /// Where optimisation ends in a stage of functions, if it does.
    pub fn take_for_functions(&mut self, passes: &[&Pass], module: &Module) -> Option<Cutoff> {
        let left = self.0.as_mut()?;
        let mut steps = Inspection::steps(passes, module).peekable();
        *left -= steps.by_ref().take(*left).count();
        let &(position, _) = steps.peek()?;
        let of_this_pass = steps.take_while(|&(other, _)| other == position);
        Some(Cutoff { position, skipped: of_this_pass.map(|(_, function)| function).collect() })
    }
}

/// The pass in which optimisation ends, and the functions on which that pass does not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cutoff {
    position: usize,
    skipped: FxHashSet<Symbol>,
}

/// The checks and limits that act while a pass runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Probes {
    pub verify_each: bool,
    pub remarks: Vec<Remark>,
    pub bisection: Option<Cutoff>,
}

impl Probes {
    pub fn new(recipe: &Recipe, bisection: Option<Cutoff>) -> Probes {
        let remarks = recipe.inspection.remarks.clone();
        Probes { verify_each: recipe.verify_each, remarks, bisection }
    }

    /// Whether the optimisation at `position` may run on a function.
    pub fn allows(&self, position: usize, function: Symbol) -> bool {
        self.bisection.as_ref().is_none_or(|cutoff| {
            position < cutoff.position
                || position == cutoff.position && !cutoff.skipped.contains(&function)
        })
    }
}
