//! What is known of one build of one module.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use super::critical_path;
use super::fields::Fields;
use super::slice::{Scope, Slice};
use super::summary::{Timed, as_ms, ms};

#[derive(Default, Serialize)]
pub struct BuildRecord {
    pub number: u64,
    pub module: Arc<str>,
    /// Summed over all threads, and without what the profile itself costs.
    #[serde(rename = "ms", serialize_with = "as_ms")]
    pub busy: Duration,
    /// The whole module came from the cache.
    pub is_cached: bool,
    pub has_failed: bool,
    /// It got far enough to know its causes.
    #[serde(skip)]
    pub is_explained: bool,
    /// Until the build is finished, also variables and declarations.
    pub functions: Vec<FunctionRecord>,
    /// How many were dropped to keep a page small.
    pub functions_left_out: usize,
    /// Where each name is in `functions`.
    #[serde(skip)]
    positions: FxHashMap<Arc<str>, usize>,
    /// The positions of the definitions, callees first.
    #[serde(skip)]
    callees_first: Vec<usize>,
    /// In the order of the module.
    #[serde(skip)]
    pub causes: Vec<Arc<Cause>>,
    #[serde(skip)]
    pub stops: Vec<Stop>,
    /// What the front end for source had to read again.
    #[serde(skip)]
    pub rereads: Vec<Reread>,
    /// The longest chain of functions that each wait for the one before.
    #[serde(skip)]
    pub critical_path: Vec<Timed>,
}

#[derive(Default, Serialize)]
pub struct FunctionRecord {
    pub name: Arc<str>,
    #[serde(rename = "ms", serialize_with = "as_ms")]
    pub time: Duration,
    /// Of that, what callers wait for: parsing comes before all passes, and lints beside them.
    #[serde(skip)]
    pub awaited_time: Duration,
    /// As it was read, and in the end.
    pub size: Option<Sizes>,
    pub is_kernel: bool,
    /// The pass that took longest in one run; `None` if no pass ran.
    #[serde(skip)]
    pub slowest_pass: Option<Timed>,
    /// `None` if it was not looked up.
    pub is_cached: Option<bool>,
    pub cause: Option<Arc<Cause>>,
    pub stop: Option<Arc<str>>,
    pub callees: Vec<Arc<str>>,
    pub steps: Vec<Step>,
    pub changes: Vec<Change>,
    /// Why `changes` is empty although passes ran: for `size`, or by a `filter`.
    pub omission: Option<Arc<str>>,
}

/// Why a function was recompiled.
#[derive(Serialize)]
pub struct Cause {
    pub function: Arc<str>,
    pub reason: Arc<str>,
    #[serde(rename = "cause")]
    pub code: Arc<str>,
    /// The same for all that have the same root.
    pub summary: Arc<str>,
    pub culprit: Option<Arc<str>>,
    /// The next global on the way to the culprit.
    pub via: Option<Arc<str>>,
}

/// Why a change went no further than a function.
#[derive(Serialize)]
pub struct Stop {
    pub function: Arc<str>,
    pub reason: Arc<str>,
}

/// Why a part of the source was read again.
#[derive(Serialize)]
pub struct Reread {
    /// `None` for the outline.
    pub function: Option<Arc<str>>,
    pub reason: Arc<str>,
}

/// Counts of instructions.
#[derive(Clone, Copy)]
pub struct Sizes {
    pub before: u64,
    pub after: u64,
}

/// A pass, or other work, on one function.
pub struct Step {
    label: Arc<str>,
    stage: Option<u64>,
    time: Duration,
    /// `None` unless it changed the function.
    sizes: Option<Sizes>,
}

/// The function as it was read, or the diff that a stage made.
#[derive(Serialize)]
pub struct Change {
    stage: Option<u64>,
    pass: Option<Arc<str>>,
    pub text: Arc<str>,
    lines_left_out: u64,
}

impl BuildRecord {
    pub fn new(scope: &Scope) -> BuildRecord {
        BuildRecord { number: scope.number, module: scope.module.clone(), ..BuildRecord::default() }
    }

    pub fn add_slice(&mut self, slice: &Slice, keeps_steps: bool) {
        if slice.span.is_profiling() {
            return;
        }
        self.busy += slice.own.wall;
        if let Some(name) = slice.fields.text("function") {
            let position = self.position_of(name);
            self.functions[position].add_slice(slice, keeps_steps);
        }
    }

    pub fn add_event(&mut self, event: &str, fields: &Fields) {
        self.is_explained |= event == "explained";
        if event == "reread" {
            let function = fields.text("body").cloned();
            self.rereads.push(Reread { function, reason: fields.text_or_empty("reason") });
        }
        let Some(name) = fields.text("function") else { return };
        let position = self.position_of(name);
        let function = &mut self.functions[position];
        match event {
            "function" => {
                function.size = Sizes::of(fields);
                function.is_kernel = fields.flag("is_kernel");
                self.callees_first.push(position);
            }
            "use" => function.callees.push(fields.text_or_empty("callee")),
            "cache" => function.is_cached = Some(fields.flag("hit")),
            "cause" => {
                let cause = Arc::new(Cause::of(fields));
                function.cause = Some(cause.clone());
                self.causes.push(cause);
            }
            "stop" => {
                let reason = fields.text_or_empty("reason");
                function.stop = Some(reason.clone());
                self.stops.push(Stop { function: name.clone(), reason });
            }
            "change" => function.changes.push(Change::of(fields)),
            "omission" => function.omission = fields.text("reason").cloned(),
            _ => {}
        }
    }

    /// Finds the critical path, and drops all that is no definition.
    pub fn finish(&mut self) {
        for function in &mut self.functions {
            function.callees.sort_unstable();
            function.callees.dedup();
        }
        let callees_first = std::mem::take(&mut self.callees_first);
        self.critical_path =
            critical_path::find(callees_first.iter().map(|&at| &self.functions[at]));
        self.functions.retain(FunctionRecord::is_definition);
        self.positions = FxHashMap::default();
    }

    fn position_of(&mut self, name: &Arc<str>) -> usize {
        *self.positions.entry(name.clone()).or_insert_with(|| {
            self.functions.push(FunctionRecord { name: name.clone(), ..FunctionRecord::default() });
            self.functions.len() - 1
        })
    }
}

impl FunctionRecord {
    pub fn ran_pass(&self) -> bool {
        self.slowest_pass.is_some()
    }

    /// Variables and declarations are parsed too, but nothing else is ever said of them.
    fn is_definition(&self) -> bool {
        self.size.is_some() || self.ran_pass() || self.cause.is_some() || self.is_cached.is_some()
    }

    fn add_slice(&mut self, slice: &Slice, keeps_steps: bool) {
        let time = slice.own.wall;
        self.time += time;
        if !matches!(slice.span.kind, "parse" | "lint") {
            self.awaited_time += time;
        }
        if let Some(pass) = slice.fields.text("pass")
            && self.slowest_pass.as_ref().is_none_or(|slowest| slowest.time < time)
        {
            self.slowest_pass = Some(Timed { name: pass.clone(), time });
        }
        if keeps_steps {
            self.add_step(slice);
        }
    }

    fn add_step(&mut self, slice: &Slice) {
        let label = slice.label();
        let stage = slice.fields.number("stage");
        match self.steps.iter_mut().find(|step| &*step.label == label && step.stage == stage) {
            Some(step) => step.time += slice.own.wall,
            None => {
                let sizes = Sizes::of(slice.fields).filter(|_| slice.fields.flag("changed"));
                self.steps.push(Step { label: label.into(), stage, time: slice.own.wall, sizes });
            }
        }
    }
}

impl Cause {
    fn of(fields: &Fields) -> Cause {
        Cause {
            function: fields.text_or_empty("function"),
            reason: fields.text_or_empty("reason"),
            code: fields.text_or_empty("code"),
            summary: fields.text_or_empty("summary"),
            culprit: fields.text("culprit").cloned(),
            via: fields.text("via").cloned(),
        }
    }
}

impl Change {
    fn of(fields: &Fields) -> Change {
        Change {
            stage: fields.number("stage"),
            pass: fields.text("pass").cloned(),
            text: fields.text_or_empty("text"),
            lines_left_out: fields.number("lines_left_out").unwrap_or(0),
        }
    }
}

impl Sizes {
    pub fn of(fields: &Fields) -> Option<Sizes> {
        Some(Sizes { before: fields.number("before")?, after: fields.number("after")? })
    }
}

// A page holds very many sizes and steps, so both are arrays there. `data.js` names their parts.

impl Serialize for Sizes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.before, self.after).serialize(serializer)
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.label, self.stage, ms(self.time), self.sizes).serialize(serializer)
    }
}
