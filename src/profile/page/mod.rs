//! `--report`: one page that holds its data, style and script.
//!
//! All text from the input stands in one block of JSON, and the script only ever sets it as text.

use std::cmp::Reverse;
use std::time::Duration;

use serde::Serialize;

use super::Record;
use super::build::{Build, Function};
use super::summary::Summary;
use super::timeline::Timeline;

/// Roughly how much of each kind of data a page holds. That of the quickest work goes first.
const IR_BYTES: usize = 12 << 20;
const STEPS: usize = 150_000;
const FUNCTIONS: usize = 50_000;
const BUILDS: usize = 20_000;

#[derive(Default, Serialize)]
pub struct Builds {
    builds: Vec<Build>,
    builds_left_out: usize,
    /// The share of the limits that was added since they were last enforced.
    #[serde(skip)]
    growth: f64,
}

#[derive(Serialize)]
struct Data<'a> {
    version: &'static str,
    summary: Summary<'a>,
    timeline: &'a Timeline,
    #[serde(flatten)]
    builds: &'a Builds,
}

fn ir_bytes(function: &Function) -> usize {
    function.changes.iter().map(|change| change.text.len()).sum()
}

impl Builds {
    pub fn add(&mut self, mut build: Build) {
        (build.causes, build.stops, build.critical_path) = Default::default();
        let total =
            |weight: fn(&Function) -> usize| build.functions.iter().map(weight).sum::<usize>();
        let shares = [
            (total(ir_bytes), IR_BYTES),
            (total(|function| function.steps.len()), STEPS),
            (build.functions.len(), FUNCTIONS),
            (1, BUILDS),
        ];
        self.growth += shares.iter().map(|&(part, whole)| part as f64 / whole as f64).sum::<f64>();
        self.builds.push(build);
        if self.growth > 1.0 {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.growth = 0.0;
        self.builds.sort_by_key(|build| Reverse(build.busy));
        self.builds_left_out += self.builds.drain(BUILDS.min(self.builds.len())..).count();
        // A module is listed whole or not at all, and the slowest always is.
        let mut listed = 0;
        for build in &mut self.builds {
            if listed > FUNCTIONS {
                build.functions_left_out += std::mem::take(&mut build.functions).len();
            }
            listed += build.functions.len();
        }
        let mut functions: Vec<&mut Function> =
            self.builds.iter_mut().flat_map(|build| &mut build.functions).collect();
        functions.sort_by_key(|function| Reverse::<Duration>(function.time));
        let (mut steps, mut bytes) = (0, 0);
        for function in functions {
            (steps, bytes) = (steps + function.steps.len(), bytes + ir_bytes(function));
            if steps > STEPS {
                function.steps = Vec::new();
            }
            if steps > STEPS || bytes > IR_BYTES {
                function.changes = Vec::new();
            }
        }
    }
}

impl Record {
    /// The report as HTML.
    pub fn page(&mut self) -> String {
        self.builds.trim();
        self.builds.builds.sort_by(|a, b| (&a.module, a.number).cmp(&(&b.module, b.number)));
        let (version, summary) = (env!("CARGO_PKG_VERSION"), self.summarize());
        let data = Data { version, summary, timeline: &self.timeline, builds: &self.builds };
        let data = serde_json::to_string(&data).expect("strings and numbers always serialize");
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            // Only a `<` could end the element or start a comment. JSON has them only in strings.
            data = data.replace('<', "\\u003c"),
            script = concat!(
                include_str!("common.js"),
                include_str!("timeline.js"),
                include_str!("functions.js"),
                include_str!("overview.js"),
            ),
        )
    }
}
