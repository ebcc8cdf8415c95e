//! What each pass changed, for as many of the recompiled functions as a page can hold.

use std::sync::Arc;

use tracing::info;

use super::listing::{self, CONTEXT_LINES, FUNCTIONS_AT_ONCE, Style, Versions};
use super::{HISTORY, Observed};
use crate::back::llvm::Lister;
use crate::db::before;
use crate::driver::workers::CurrentPool;
use crate::ir::Symbol;
use crate::passes::Pass;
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

pub fn emit(observed: &Observed) {
    let passes = observed.passes;
    let mut functions = Vec::new();
    for index in observed.definitions().filter(|&index| was_recompiled(observed, index)) {
        if observed.is_chosen(observed.name(index)) {
            functions.push(index);
        } else {
            emit_omission(observed.name(index), "filter");
        }
    }
    sort_by_interest(observed, &mut functions, passes.len());
    let most_lines = line_limit(observed, &functions);

    let mut lister = Lister::new(&observed.stage.program);
    let mut bytes = 0;
    let mut listed = 0;
    'listing: for chunk in functions.chunks(FUNCTIONS_AT_ONCE) {
        let versions = listing::versions(observed, &mut lister, chunk, passes.len(), Style::Steady);
        let histories = CurrentPool.map(&versions, |texts| changes(texts, most_lines));
        for (&index, history) in chunk.iter().zip(histories) {
            for change in history {
                bytes += change.text.len();
                change.emit(observed.name(index), passes);
            }
            listed += 1;
            if bytes > MODULE_BYTES {
                break 'listing;
            }
        }
    }
    for &index in &functions[listed..] {
        emit_omission(observed.name(index), "size");
    }
}

/// Says why a recompiled function has no history, so that the page need not guess.
fn emit_omission(function: Symbol, reason: &str) {
    info!(name: "omission", target: HISTORY, %function, reason);
}

fn was_recompiled(observed: &Observed, index: usize) -> bool {
    observed.db.has_recompiled(observed.name(index))
        && !observed.db.is_cached(observed.inputs[index])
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
    stage: Option<usize>,
    text: String,
    lines_left_out: usize,
}

fn changes(texts: &Versions, most: usize) -> Vec<Change> {
    let mut changes = vec![Change::new(None, &texts[0], most)];
    for (stage, pair) in texts.windows(2).enumerate() {
        if !Arc::ptr_eq(&pair[0], &pair[1]) {
            // A function that fits is shown whole.
            let lines = pair.iter().map(|text| text.lines().count()).sum::<usize>();
            let context = if lines < most.min(SMALL_MODULE_LINES) { lines } else { CONTEXT_LINES };
            let diff = listing::diff(&pair[0], &pair[1], context);
            changes.push(Change::new(Some(stage), &diff, most));
        }
    }
    changes
}

impl Change {
    fn new(stage: Option<usize>, whole: &str, most: usize) -> Change {
        let (mut lines, mut text) = (whole.lines(), String::new());
        for line in lines.by_ref().take(most) {
            let kept = &line[..line.floor_char_boundary(LINE_BYTES)];
            text.extend([kept, if kept.len() < line.len() { "...\n" } else { "\n" }]);
        }
        Change { stage, text, lines_left_out: lines.count() }
    }

    fn emit(&self, function: Symbol, passes: &[&Pass]) {
        let Change { stage, text, lines_left_out } = self;
        let pass = stage.map(|stage| passes[stage].name);
        info!(name: "change", target: HISTORY, %function, stage, pass, text, lines_left_out);
    }
}
