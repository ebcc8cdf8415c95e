//! `--report`: one page that holds its data, style and script.
//!
//! All text from the input stands in one block of JSON, and the script only ever sets it as text.

use std::cmp::Reverse;

use serde::Serialize;

use super::Record;
use super::build::{BuildRecord, FunctionRecord};
use super::failures::Failures;
use super::summary::Summary;
use super::timeline::Timeline;

/// Roughly how much of each kind of data a page holds. That of the quickest work goes first.
const IR_BYTES: usize = 12 << 20;
const STEPS: usize = 150_000;
const FUNCTIONS: usize = 50_000;
const BUILDS: usize = 20_000;

/// The files make one script, in which each may use what an earlier one defines. A function may
/// also call those of later files, as nothing runs before `start.js`.
const SCRIPT: &str = concat!(
    include_str!("data.js"),
    include_str!("elements.js"),
    include_str!("selection.js"),
    include_str!("timeline.js"),
    include_str!("overview.js"),
    include_str!("list.js"),
    include_str!("detail.js"),
    include_str!("start.js"),
);

/// As much of the finished builds as a page holds.
#[derive(Default, Serialize)]
pub struct Builds {
    builds: Vec<BuildRecord>,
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
    failures: &'a Failures,
    #[serde(flatten)]
    builds: &'a Builds,
}

fn ir_bytes(function: &FunctionRecord) -> usize {
    function.changes.iter().map(|change| change.text.len()).sum()
}

/// The sum of the shares that a build takes of each limit.
fn share_of_limits(build: &BuildRecord) -> f64 {
    let share = |part: usize, limit: usize| part as f64 / limit as f64;
    let functions = &build.functions;
    share(functions.iter().map(ir_bytes).sum(), IR_BYTES)
        + share(functions.iter().map(|function| function.steps.len()).sum(), STEPS)
        + share(functions.len(), FUNCTIONS)
        + share(1, BUILDS)
}

impl Builds {
    pub fn add(&mut self, mut build: BuildRecord) {
        // The page has these with each function, or in the summary.
        build.causes = Vec::new();
        build.stops = Vec::new();
        build.critical_path = Vec::new();
        self.growth += share_of_limits(&build);
        self.builds.push(build);
        if self.growth > 1.0 {
            self.enforce_limits();
        }
    }

    fn enforce_limits(&mut self) {
        self.growth = 0.0;
        self.builds.sort_by_key(|build| Reverse(build.busy));
        self.builds_left_out += self.builds.len().saturating_sub(BUILDS);
        self.builds.truncate(BUILDS);
        self.limit_functions();
        self.limit_details();
    }

    /// A module is listed whole or not at all, and the slowest always is.
    fn limit_functions(&mut self) {
        let mut listed = 0;
        for build in &mut self.builds {
            if listed > FUNCTIONS {
                build.functions_left_out += std::mem::take(&mut build.functions).len();
            }
            listed += build.functions.len();
        }
    }

    /// The slowest functions keep their steps and their IR.
    fn limit_details(&mut self) {
        let mut functions: Vec<&mut FunctionRecord> =
            self.builds.iter_mut().flat_map(|build| &mut build.functions).collect();
        functions.sort_by_key(|function| Reverse(function.time));
        let mut steps = 0;
        let mut bytes = 0;
        for function in functions {
            steps += function.steps.len();
            bytes += ir_bytes(function);
            if steps > STEPS {
                function.steps = Vec::new();
            }
            if (steps > STEPS || bytes > IR_BYTES) && !function.changes.is_empty() {
                function.changes = Vec::new();
                function.omission = Some("size".into());
            }
        }
    }
}

impl Record {
    /// The report as HTML.
    pub fn page(&mut self) -> String {
        self.builds.enforce_limits();
        self.builds.builds.sort_by(|a, b| (&a.module, a.number).cmp(&(&b.module, b.number)));
        let data = Data {
            version: env!("CARGO_PKG_VERSION"),
            summary: self.summarize(),
            timeline: &self.timeline,
            failures: &self.failures,
            builds: &self.builds,
        };
        let json = serde_json::to_string(&data).expect("texts and numbers serialize");
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            // Only a `<` could end the element or start a comment. JSON has them only in strings.
            data = json.replace('<', "\\u003c"),
            script = SCRIPT,
        )
    }
}
