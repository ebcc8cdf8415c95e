//! Showing a batch as it runs.

use std::collections::BTreeMap;

use indicatif::{ProgressBar, ProgressStyle};

use super::summary::{Record, Summary};
use crate::cli::console::{Console, Shown};
use crate::cli::errors::is_about_setup;
use crate::config::{DROPPED_OPTION, INVALID_CONFIG};
use crate::driver::Located;
use crate::report::Format;

/// Takes modules as they end, and shows their diagnostics in the order of the batch.
pub struct Progress {
    console: Console,
    /// It draws only on a terminal.
    bar: ProgressBar,
    /// Those that ended before an earlier one.
    waiting: BTreeMap<usize, (Record, Vec<Located>)>,
    /// The first that has not been shown.
    next: usize,
    shown: Shown,
    summary: Summary,
}

impl Progress {
    pub fn new(console: Console, modules: usize) -> Progress {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}  {msg}  {eta} left");
        let bar = match console.format {
            Format::Json => ProgressBar::hidden(),
            _ => ProgressBar::new(modules as u64).with_style(style.expect("the template is valid")),
        };
        bar.tick();
        Progress {
            console,
            bar,
            waiting: BTreeMap::new(),
            next: 0,
            shown: Shown::default(),
            summary: Summary::new(modules),
        }
    }

    /// Module number `index` has ended.
    pub fn add(&mut self, index: usize, record: Record, diagnostics: Vec<Located>) {
        self.waiting.insert(index, (record, diagnostics));
        while let Some(next) = self.waiting.remove(&self.next) {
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
        for next in std::mem::take(&mut self.waiting).into_values() {
            self.show(next);
        }
        self.summary
    }

    fn show(&mut self, (record, mut diagnostics): (Record, Vec<Located>)) {
        let is_shared = |found: &Located| {
            is_about_setup(found) || [INVALID_CONFIG, DROPPED_OPTION].contains(&found.code)
        };
        self.shown.drop_repeats(&mut diagnostics, is_shared);
        if !diagnostics.is_empty() {
            self.bar.suspend(|| self.console.report(&diagnostics));
        }
        self.summary.add(record);
        self.next += 1;
    }
}
