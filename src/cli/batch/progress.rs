//! Showing a batch as it runs.

use std::collections::BTreeMap;

use indicatif::{ProgressBar, ProgressStyle};

use super::super::console::Console;
use super::summary::{Record, Summary};
use crate::driver::Located;
use crate::report::Format;

/// Takes modules as they end, and shows their diagnostics in the order of the batch.
pub struct Progress {
    console: Console,
    /// It draws only on a terminal.
    bar: ProgressBar,
    /// Those that ended before an earlier one.
    waiting: BTreeMap<usize, (Record, Vec<Located>)>,
    shown: usize,
    summary: Summary,
}

impl Progress {
    pub fn new(console: Console, modules: usize) -> Progress {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}  {msg}  {eta} left");
        let bar = match console.0 {
            Format::Json => ProgressBar::hidden(),
            _ => ProgressBar::new(modules as u64).with_style(style.expect("the template is valid")),
        };
        bar.tick();
        Progress {
            console,
            bar,
            waiting: BTreeMap::new(),
            shown: 0,
            summary: Summary::new(modules),
        }
    }

    /// Module number `index` has ended.
    pub fn add(&mut self, index: usize, record: Record, diagnostics: Vec<Located>) {
        self.waiting.insert(index, (record, diagnostics));
        while let Some(next) = self.waiting.remove(&self.shown) {
            self.show(next);
        }
        self.bar.set_message(self.summary.counts());
        self.bar.inc(1);
    }

    /// Hides the bar while something else is shown.
    pub fn suspend(&self, show: impl FnOnce()) {
        self.bar.suspend(show);
    }

    pub fn finish(mut self) -> Summary {
        self.bar.finish_and_clear();
        std::mem::take(&mut self.waiting).into_values().for_each(|next| self.show(next));
        self.summary
    }

    fn show(&mut self, (record, diagnostics): (Record, Vec<Located>)) {
        if !diagnostics.is_empty() {
            self.bar.suspend(|| self.console.report(&diagnostics));
        }
        self.summary.add(record);
        self.shown += 1;
    }
}
