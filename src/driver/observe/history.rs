//! What each pass changed, for as many of the recompiled functions as a page can hold.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tracing::info;

use super::listing::{self, CONTEXT_LINES, FUNCTIONS_AT_ONCE, Style, Versions};
use super::{HISTORY, Observed};
use crate::back::llvm::Lister;
use crate::db::before;
use crate::driver::workers::CurrentPool;
use crate::ir::Symbol;
use crate::workers::Workers;

const MODULE_BYTES: usize = 8 << 20;
/// So many of the largest functions go first, as they tend to be the slowest. Then the smallest do.
const LARGEST: usize = 40;
/// How many lines of a version are kept, if the user named the function, if the module is small,
/// and otherwise.
const CHOSEN_LINES: usize = 20_000;
const SMALL_MODULE_LINES: usize = 3_000;
const LINES: usize = 300;
/// About what all the versions of a function take for each instruction.
const BYTES_PER_INSTRUCTION: usize = 300;
const LINE_BYTES: usize = 400;

pub fn emit(stages: &[Observed]) {
    let mut histories = Histories { stages, begun: FxHashSet::default(), bytes: 0 };
    for stage in stages {
        histories.add(stage);
    }
}

/// The histories of one module, to which each stage of functions adds its passes.
struct Histories<'a> {
    stages: &'a [Observed<'a>],
    /// The functions whose first version has been emitted.
    begun: FxHashSet<Symbol>,
    bytes: usize,
}

impl Histories<'_> {
    fn add(&mut self, observed: &Observed) {
        let count = observed.passes.len();
        let mut functions = Vec::new();
        for index in observed.definitions().filter(|&index| self.is_listed(observed, index)) {
            if observed.is_chosen(observed.name(index)) {
                functions.push(index);
            } else {
                emit_omission(observed.name(index), "filter");
            }
        }
        sort_by_interest(observed, &mut functions, count);
        let most_lines = line_limit(observed, &functions);

        let mut lister = Lister::new(&observed.stage.program);
        let mut listed = 0;
        for chunk in functions.chunks(FUNCTIONS_AT_ONCE) {
            if self.is_full() {
                break;
            }
            let versions = listing::versions(observed, &mut lister, chunk, count, Style::Steady);
            let histories = CurrentPool.map(&versions, |texts| changes(texts, most_lines));
            for (&index, history) in chunk.iter().zip(histories) {
                if self.is_full() {
                    break;
                }
                self.emit_changes(observed, observed.name(index), history);
                listed += 1;
            }
        }
        for &index in &functions[listed..] {
            emit_omission(observed.name(index), "size");
        }
    }

    /// A result from the cache has no versions to show.
    fn is_listed(&self, observed: &Observed, index: usize) -> bool {
        let name = observed.name(index);
        self.stages.iter().any(|stage| stage.db.has_recompiled(name))
            && !observed.db.is_cached(observed.inputs[index])
    }

    fn is_full(&self) -> bool {
        self.bytes > MODULE_BYTES
    }

    fn emit_changes(&mut self, observed: &Observed, function: Symbol, history: Vec<Change>) {
        let is_first = self.begun.insert(function);
        for change in history.into_iter().filter(|it| is_first || it.position.is_some()) {
            self.bytes += change.text.len();
            change.emit(function, observed);
        }
    }
}

/// Says why a recompiled function has no history, so that the page need not guess.
fn emit_omission(function: Symbol, reason: &str) {
    info!(name: "omission", target: HISTORY, %function, reason);
}

/// Puts the [`LARGEST`] first, and then the rest from the smallest up.
fn sort_by_interest(observed: &Observed, functions: &mut [usize], count: usize) {
    // Inlining and unrolling make work of a function that was small, so every version counts.
    functions.sort_by_cached_key(|&index| {
        let body = |position| before(observed.db, observed.inputs[index], position);
        (0..=count).filter_map(body).map(|body| body.inst_count()).sum::<usize>()
    });
    let largest = LARGEST.min(functions.len());
    functions.rotate_right(largest);
    functions[..largest].reverse();
}

fn line_limit(observed: &Observed, functions: &[usize]) -> usize {
    if !observed.recipe.inspection.functions.is_empty() {
        return CHOSEN_LINES;
    }
    let size = |&index: &usize| observed.module.functions[index].item.inst_count();
    let instructions: usize = functions.iter().map(size).sum();
    if instructions * BYTES_PER_INSTRUCTION <= MODULE_BYTES { SMALL_MODULE_LINES } else { LINES }
}

/// The function as it was read, or a diff.
struct Change {
    /// That of the pass, in its stage.
    position: Option<usize>,
    text: String,
    lines_left_out: usize,
}

fn changes(texts: &Versions, most: usize) -> Vec<Change> {
    let mut changes = vec![Change::new(None, &texts[0], most)];
    for (position, pair) in texts.windows(2).enumerate() {
        if !Arc::ptr_eq(&pair[0], &pair[1]) {
            // A function that fits is shown whole.
            let lines = pair.iter().map(|text| text.lines().count()).sum::<usize>();
            let context = if lines < most.min(SMALL_MODULE_LINES) { lines } else { CONTEXT_LINES };
            let diff = listing::diff(&pair[0], &pair[1], context);
            changes.push(Change::new(Some(position), &diff, most));
        }
    }
    changes
}

impl Change {
    fn new(position: Option<usize>, whole: &str, most: usize) -> Change {
        let mut lines = whole.lines();
        let mut text = String::new();
        for line in lines.by_ref().take(most) {
            let kept = &line[..line.floor_char_boundary(LINE_BYTES)];
            text.extend([kept, if kept.len() < line.len() { "...\n" } else { "\n" }]);
        }
        Change { position, text, lines_left_out: lines.count() }
    }

    fn emit(&self, function: Symbol, observed: &Observed) {
        let Change { position, text, lines_left_out } = self;
        let pass = position.map(|position| observed.passes[position].name);
        let stage = position.map(|position| observed.stage.passes_before + position);
        info!(name: "change", target: HISTORY, %function, stage, pass, text, lines_left_out);
    }
}
