//! Functions as text, pass by pass.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use similar::TextDiff;
use tracing::info;

use super::{Observed, TEXTS};
use crate::back::llvm::{Lister, Template};
use crate::db::before;
use crate::driver::engine::Extent;
use crate::driver::workers::CurrentPool;
use crate::ir::{Dialect, Editor, Function, NameId, Origin, Symbol, Type};
use crate::passes::{Changes, Inspection, Kind, Stage};
use crate::workers::Workers;

/// How many functions have all their versions in memory as text.
pub const FUNCTIONS_AT_ONCE: usize = 32;
pub const CONTEXT_LINES: usize = 3;

/// A function before each pass, and after the last. Passes that change nothing share the text.
pub type Versions = Vec<Arc<str>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// As in the output.
    Plain,
    /// Without what would make untouched lines differ: see [`with_steady_names`].
    Steady,
}

/// Emits what `--print-*` asks for. `previous` is the stage of functions before this one.
pub fn emit(observed: &Observed, previous: Option<&Observed>) {
    let inspection = &observed.recipe.inspection;
    let pipeline = observed.passes;
    let Inspection { print_before, print_after, print_changed, .. } = inspection;
    if print_before.is_empty() && print_after.is_empty() && print_changed.is_none() {
        return;
    }
    let style = if *print_changed == Some(Changes::Diff) { Style::Steady } else { Style::Plain };
    let untouched = previous.map(|it| untouched_since(it, observed)).unwrap_or_default();
    let mut lister = Lister::new(&observed.stage.program);
    for chunk in Vec::from_iter(observed.chosen()).chunks(FUNCTIONS_AT_ONCE) {
        let versions = versions(observed, &mut lister, chunk, pipeline.len(), style);
        let jobs: Vec<_> = chunk.iter().map(|&index| observed.name(index)).zip(versions).collect();
        let list = |(name, texts): &(Symbol, Versions)| {
            let mut out = String::new();
            let mut dump = |when: &str, text: &str| {
                let _ = write!(out, "; *** IR Dump {when} on {} ***\n{text}", name.as_str());
            };
            if print_changed.is_some() && !untouched.contains(name) {
                dump("At Start", &texts[0]);
            }
            for (pass, pair) in pipeline.iter().zip(texts.windows(2)) {
                if print_before.contains(pass) {
                    dump(&format!("Before {}", pass.name), &pair[0]);
                }
                let after = format!("After {}", pass.name);
                let is_changed = pair[0] != pair[1];
                match print_changed.filter(|_| is_changed) {
                    _ if print_after.contains(pass) => dump(&after, &pair[1]),
                    Some(Changes::Full) => dump(&after, &pair[1]),
                    Some(Changes::Diff) => dump(&after, &diff(&pair[0], &pair[1], CONTEXT_LINES)),
                    None => {}
                }
            }
            out
        };
        for text in CurrentPool.map(&jobs, list) {
            info!(name: "listing", target: TEXTS, text);
        }
    }
}

/// The functions that no module pass has made or changed between two stages.
fn untouched_since(previous: &Observed, next: &Observed) -> FxHashSet<Symbol> {
    let result = |index| &previous.stage.result(previous.db, index, Extent::Finish).function;
    let results: FxHashMap<Symbol, &Arc<Function>> =
        previous.definitions().map(|index| (previous.name(index), result(index))).collect();
    let inputs = next.module.functions.iter().map(|bound| &bound.item);
    inputs.filter(|input| results.get(&input.name) == Some(input)).map(|it| it.name).collect()
}

/// Lists the numbered optimisation steps, as `--opt-bisect-limit` counts them.
pub fn emit_bisection(stages: &[Observed], past: &[Stage], limit: usize) {
    let mut text = String::new();
    let mut number = 0;
    let mut count = |pass: &str, subject: &str, is_shown: bool| {
        number += 1;
        if is_shown {
            let not = if number > limit { "NOT " } else { "" };
            let _ = writeln!(text, "BISECT: {not}running pass ({number}) {pass} on {subject}");
        }
    };
    let mut stages = stages.iter();
    for stage in past {
        match stage {
            Stage::Functions(passes) => {
                let observed = stages.next().expect("each stage of functions is observed");
                for (position, function) in Inspection::steps(passes, observed.module) {
                    count(passes[position].name, function.as_str(), observed.is_chosen(function));
                }
            }
            Stage::Module(pass, _) if pass.kind == Kind::Optimize => {
                count(pass.name, "[module]", true)
            }
            Stage::Module(..) => {}
        }
    }
    info!(name: "listing", target: TEXTS, text);
}

/// The hunks of a unified diff.
pub fn diff(old: &str, new: &str, context: usize) -> String {
    TextDiff::from_lines(old, new).unified_diff().context_radius(context).to_string()
}

/// The versions of some of the module's functions, through the first `count` passes.
pub fn versions(
    observed: &Observed,
    lister: &mut Lister,
    functions: &[usize],
    count: usize,
    style: Style,
) -> Vec<Versions> {
    let bodies = |&index: &usize| {
        let body = |position| before(observed.db, observed.inputs[index], position).cloned();
        (0..=count).filter_map(body).collect::<Vec<_>>()
    };
    let bodies: Vec<_> = functions.iter().map(bodies).collect();
    let distinct = bodies.iter().flat_map(|all| all.chunk_by(Arc::ptr_eq).map(|same| &same[0]));
    let distinct: Vec<&Arc<Function>> = distinct.collect();
    let target = &observed.module.target;
    let dialect = observed.module.dialect;
    let templates = CurrentPool.map(&distinct, |function| match style {
        Style::Plain => Template::new(function, target, dialect),
        Style::Steady => {
            let dialect = Dialect { locations: false, ..dialect };
            Template::new(&with_steady_names(function), target, dialect)
        }
    });
    // One thread fills the holes, in order, as that gives the metadata its numbers.
    let mut texts = (distinct.iter().zip(templates))
        .map(|(function, template)| Arc::<str>::from(lister.text(function, template.into())));
    let share = |all: &Vec<Arc<Function>>| {
        let runs = all.chunk_by(Arc::ptr_eq).zip(&mut texts);
        runs.flat_map(|(same, text)| std::iter::repeat_n(text, same.len())).collect()
    };
    bodies.iter().map(share).collect()
}

/// Names the unnamed values and blocks after their places in the input. Their numbers would change
/// with every instruction that is removed above them.
fn with_steady_names(function: &Function) -> Function {
    let mut editor = Editor::on_copy_of(function);
    let named = function.inst_ids().map(|inst| function[inst].name);
    let named = named.chain(function.blocks.iter().map(|block| block.name));
    let named = named.chain(function.param_names.iter().copied());
    let taken: FxHashSet<&str> = named.filter_map(|name| function.name_text(name)).collect();
    let mut copies = FxHashMap::<String, usize>::default();
    let mut add = |editor: &mut Editor, stem: String| {
        let count = copies.entry(stem.clone()).or_default();
        let spell = |copy| if copy == 0 { stem.clone() } else { format!("{stem}.{copy}") };
        while taken.contains(&*spell(*count)) {
            *count += 1;
        }
        *count += 1;
        editor.add_name(spell(*count - 1).into())
    };
    let place = |letter: char, origin: Origin| match origin {
        _ if origin.ordinal >= Origin::FUNCTION_LINE.ordinal => letter.to_string(),
        Origin { site: 0, ordinal } => format!("{letter}{ordinal}"),
        Origin { site, ordinal } => format!("{letter}{ordinal}.i{site}"),
    };
    // Of the values that an instruction became, the last is most likely the one that replaces it.
    for block in function.block_ids().rev() {
        if function[block].name == NameId(0) && block.index() > 0 {
            let stem = match function[block].ordinal {
                Some(ordinal) => format!("b{ordinal}"),
                None => place('l', function[function.terminator(block)].origin),
            };
            editor[block].name = add(&mut editor, stem);
        }
        for &inst in function[block].insts.iter().rev() {
            if function[inst].name == NameId(0) && function[inst].ty != Type::VOID {
                editor[inst].name = add(&mut editor, place('v', function[inst].origin));
            }
        }
    }
    editor.finish()
}
