//! What is known of one build of one module.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::fields::Fields;
use super::layer::{Scope, Slice};
use super::summary::as_ms;

#[derive(Default, Serialize)]
pub struct Build {
    pub number: u64,
    pub module: Arc<str>,
    /// Summed over all threads.
    #[serde(rename = "ms", serialize_with = "as_ms")]
    pub busy: Duration,
    /// The whole module came from the cache.
    pub is_cached: bool,
    /// It got far enough to know its causes.
    #[serde(skip)]
    pub is_explained: bool,
    /// Until the build is finished, also variables and declarations.
    pub functions: Vec<Function>,
    /// How many were dropped to keep a page small.
    pub functions_left_out: usize,
    #[serde(skip)]
    numbers: FxHashMap<Arc<str>, usize>,
    /// The definitions, callees first.
    #[serde(skip)]
    order: Vec<usize>,
    /// In the order of the module.
    #[serde(skip)]
    pub causes: Vec<Arc<Cause>>,
    #[serde(skip)]
    pub stops: Vec<(Arc<str>, Arc<str>)>,
    /// The longest chain of functions that each wait for the one before.
    #[serde(skip)]
    pub critical_path: Vec<(Arc<str>, Duration)>,
}

#[derive(Default, Serialize)]
pub struct Function {
    pub name: Arc<str>,
    #[serde(rename = "ms", serialize_with = "as_ms")]
    pub time: Duration,
    /// Of that, what no caller waits for: parsing comes before all passes, and lints beside them.
    #[serde(skip)]
    off_path: Duration,
    /// Its instructions as it was read, and in the end.
    pub size: Option<(u64, u64)>,
    pub is_kernel: bool,
    #[serde(skip)]
    pub ran_pass: bool,
    /// `None` if it was not looked up.
    pub is_cached: Option<bool>,
    pub cause: Option<Arc<Cause>>,
    pub stop: Option<Arc<str>>,
    pub callees: Vec<Arc<str>>,
    /// The pass that took longest in one run.
    #[serde(skip)]
    pub slowest_pass: Option<(Duration, Arc<str>)>,
    pub steps: Vec<Step>,
    pub changes: Vec<Change>,
}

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

/// The pass or other work, its stage, its time, and the sizes before and after if it changed any.
#[derive(Serialize)]
pub struct Step(
    Arc<str>,
    Option<u64>,
    #[serde(serialize_with = "as_ms")] Duration,
    Option<(u64, u64)>,
);

/// The function as it was read, or the diff that a stage made.
#[derive(Serialize)]
pub struct Change {
    stage: Option<u64>,
    pass: Option<Arc<str>>,
    pub text: Arc<str>,
    lines_left_out: u64,
}

impl Build {
    pub fn new(scope: &Scope) -> Build {
        Build { number: scope.number, module: scope.module.clone(), ..Build::default() }
    }

    fn number_of(&mut self, name: &Arc<str>) -> usize {
        *self.numbers.entry(name.clone()).or_insert_with(|| {
            self.functions.push(Function { name: name.clone(), ..Function::default() });
            self.functions.len() - 1
        })
    }

    pub fn add(&mut self, slice: &Slice, keeps_steps: bool) {
        let (kind, fields, time) = (slice.span.kind, slice.fields, slice.own.wall);
        self.busy += time;
        let Some(name) = fields.text("function") else { return };
        let number = self.number_of(name);
        let function = &mut self.functions[number];
        function.time += time;
        if matches!(kind, "parse" | "lint") {
            function.off_path += time;
        }
        if let Some(pass) = fields.text("pass") {
            function.ran_pass = true;
            function.slowest_pass = function.slowest_pass.take().max(Some((time, pass.clone())));
        }
        if !keeps_steps {
            return;
        }
        let (label, stage) = (slice.span.label(fields), fields.number("stage"));
        let sizes = fields.number("before").zip(fields.number("after"));
        match function.steps.iter_mut().find(|step| &*step.0 == label && step.1 == stage) {
            Some(step) => step.2 += time,
            None => {
                let sizes = sizes.filter(|_| fields.flag("changed"));
                function.steps.push(Step(label.into(), stage, time, sizes));
            }
        }
    }

    pub fn note(&mut self, event: &str, fields: &Fields) {
        let text = |name| fields.text(name).cloned().unwrap_or_default();
        self.is_explained |= event == "explained";
        let Some(name) = fields.text("function") else { return };
        let number = self.number_of(name);
        let function = &mut self.functions[number];
        match event {
            "function" => {
                function.size = fields.number("before").zip(fields.number("after"));
                function.is_kernel = fields.flag("is_kernel");
                self.order.push(number);
            }
            "use" => function.callees.push(text("callee")),
            "cache" => function.is_cached = Some(fields.flag("hit")),
            "cause" => {
                let [culprit, via] = ["culprit", "via"].map(|name| fields.text(name).cloned());
                let [reason, code, summary] = ["reason", "code", "summary"].map(text);
                let cause =
                    Arc::new(Cause { function: name.clone(), reason, code, summary, culprit, via });
                function.cause = Some(cause.clone());
                self.causes.push(cause);
            }
            "stop" => {
                function.stop = Some(text("reason"));
                self.stops.push((name.clone(), text("reason")));
            }
            "change" => function.changes.push(Change {
                stage: fields.number("stage"),
                pass: fields.text("pass").cloned(),
                text: text("text"),
                lines_left_out: fields.number("lines_left_out").unwrap_or(0),
            }),
            _ => {}
        }
    }

    /// Finds the critical path, and drops all that is no definition.
    pub fn finish(&mut self) {
        // For each function, the longest chain that ends with it, and the callee before it there.
        let mut chains = vec![None::<(Duration, Option<usize>)>; self.functions.len()];
        let work = |function: &Function| function.time - function.off_path;
        for &number in &self.order {
            let function = &mut self.functions[number];
            function.callees.sort_unstable();
            function.callees.dedup();
            let callees = function.callees.iter().filter_map(|name| self.numbers.get(name));
            let longest = callees.filter_map(|&callee| Some((chains[callee]?.0, callee))).max();
            let before = longest.map_or(Duration::ZERO, |longest| longest.0);
            chains[number].get_or_insert((before + work(function), longest.map(|it| it.1)));
        }
        let last = self.order.iter().copied().max_by_key(|&number| chains[number]);
        let path = std::iter::successors(last, |&number| chains[number]?.1);
        let path = path.map(|number| &self.functions[number]);
        self.critical_path = path.map(|it| (it.name.clone(), work(it))).collect();
        self.critical_path.reverse();

        self.functions.retain(|it| {
            it.size.is_some() || it.ran_pass || it.cause.is_some() || it.is_cached.is_some()
        });
        (self.numbers, self.order) = Default::default();
    }
}
