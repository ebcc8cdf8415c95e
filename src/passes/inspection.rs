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

    /// What the bisection limit counts: each optimisation on each definition, stage by stage.
    /// Lowering is not optional, and the order in which threads get to the steps plays no part.
    pub fn steps<'a>(
        pipeline: &'a [&Pass],
        module: &'a Module,
    ) -> impl Iterator<Item = (usize, Symbol)> {
        let stages = (0..pipeline.len()).filter(|&stage| pipeline[stage].kind == Kind::Optimize);
        stages.flat_map(|stage| {
            let definitions = module.functions.iter().filter(|it| it.item.is_definition());
            definitions.map(move |function| (stage, function.item.name))
        })
    }

    /// After those steps, one more optimises the module as a whole.
    pub fn allows_last_step(&self, pipeline: &[&Pass], module: &Module) -> bool {
        self.bisect_limit.is_none_or(|limit| limit > Inspection::steps(pipeline, module).count())
    }
}

/// The checks and limits that act while a pass runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Probes {
    pub verify_each: bool,
    pub remarks: Vec<Remark>,
    /// The stage in which optimisation ends, and the functions on which that stage does not run.
    pub bisection: Option<(usize, FxHashSet<Symbol>)>,
}

impl Probes {
    pub fn new(recipe: &Recipe, pipeline: &[&Pass], module: &Module) -> Probes {
        let bisection = recipe.inspection.bisect_limit.and_then(|limit| {
            let mut skipped = Inspection::steps(pipeline, module).skip(limit).peekable();
            let last = skipped.peek()?.0;
            Some((last, skipped.take_while(|step| step.0 == last).map(|step| step.1).collect()))
        });
        let remarks = recipe.inspection.remarks.clone();
        Probes { verify_each: recipe.verify_each, remarks, bisection }
    }

    /// Whether the optimisation at `stage` may run on a function.
    pub fn allows(&self, stage: usize, function: Symbol) -> bool {
        self.bisection.as_ref().is_none_or(|(last, skipped)| {
            stage < *last || stage == *last && !skipped.contains(&function)
        })
    }
}
