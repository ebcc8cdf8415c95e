//! `--time-passes` as text.

use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use super::printable;
use super::record::Counts;
use super::summary::{MOST_NAMED, Row, SlowFunction, Summary, Timed, ms};

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write_rows(f)?;
        self.write_slowest_functions(f)?;
        self.write_slowest_modules(f)?;
        self.write_critical_path(f)?;
        self.write_threads(f)?;
        write_counts(f, &self.counts)?;
        let share = percent(self.accounted, self.cpu);
        writeln!(f, "CPU: the rows account for {share:.0}% of {:.1} ms", ms(self.cpu))
    }
}

impl Summary<'_> {
    fn write_rows(&self, f: &mut Formatter) -> fmt::Result {
        let total = self.passes.iter().chain(&self.phases).map(|row| row.wall).sum();
        let times = |row: &Row| {
            let share = percent(row.wall, total);
            format!("{:9.1} {share:5.1}% {:9.1} {:8}", ms(row.wall), ms(row.cpu), row.runs)
        };
        if !self.passes.is_empty() {
            writeln!(f, "  self ms  share    CPU ms     runs  changes   reuses   removed  pass")?;
            for row in &self.passes {
                let Row { name, changes, reuses, removed, .. } = row;
                writeln!(f, "{} {changes:8} {reuses:8} {removed:9}  {name}", times(row))?;
            }
            writeln!(f)?;
        }
        writeln!(f, "  self ms  share    CPU ms     runs  other work")?;
        for row in &self.phases {
            writeln!(f, "{}  {}", times(row), row.name)?;
        }
        writeln!(f)
    }

    fn write_slowest_functions(&self, f: &mut Formatter) -> fmt::Result {
        if self.slowest.functions.is_empty() {
            return Ok(());
        }
        let size = |count: &Option<u64>| count.map_or("-".into(), |count| count.to_string());
        writeln!(f, "       ms   before    after  slowest functions")?;
        for SlowFunction { timed, module, before, after, slowest_pass } in &self.slowest.functions {
            write!(f, "{:9.1} {:>8} {:>8}  ", ms(timed.time), size(before), size(after))?;
            let name = printable(&timed.name);
            writeln!(f, "{name}{} (longest: {slowest_pass})", self.in_module(module))?;
        }
        writeln!(f)
    }

    fn write_slowest_modules(&self, f: &mut Formatter) -> fmt::Result {
        if !self.has_several_modules() {
            return Ok(());
        }
        writeln!(f, "       ms  slowest modules")?;
        for module in &self.slowest.modules {
            writeln!(f, "{:9.1}  {}", ms(module.time), printable(&module.name))?;
        }
        writeln!(f)
    }

    fn write_critical_path(&self, f: &mut Formatter) -> fmt::Result {
        let path = &self.slowest.critical_path;
        if path.functions.is_empty() {
            return Ok(());
        }
        let step = |step: &Timed| format!("{} ({:.1})", printable(&step.name), ms(step.time));
        let mut steps: Vec<String> = path.functions.iter().map(step).collect();
        if steps.len() > MOST_NAMED + 1 {
            let middle = MOST_NAMED / 2..steps.len() - MOST_NAMED / 2;
            steps.splice(middle.clone(), [format!("{} more", middle.len())]);
        }
        let place = self.in_module(&path.module);
        writeln!(f, "critical path: {:.1} ms{place}: {}", ms(path.time), steps.join(" -> "))
    }

    fn write_threads(&self, f: &mut Formatter) -> fmt::Result {
        let busy = |thread: &Timed| {
            format!("{} {:.0}%", printable(&thread.name), percent(thread.time, self.wall))
        };
        let threads: Vec<String> = self.threads.iter().map(busy).collect();
        writeln!(f, "busy: {} of {:.1} ms", threads.join(", "), ms(self.wall))
    }

    fn has_several_modules(&self) -> bool {
        let modules = &self.slowest.modules;
        modules.iter().any(|module| module.name != modules[0].name)
    }

    /// Nothing, if there is only one.
    fn in_module(&self, module: &str) -> String {
        if self.has_several_modules() {
            format!(" in {}", printable(module))
        } else {
            String::new()
        }
    }
}

fn write_counts(f: &mut Formatter, counts: &Counts) -> fmt::Result {
    let Counts { functions, recompiled, queries_run, queries_validated, .. } = counts;
    writeln!(
        f,
        "work: passes ran on {recompiled} of {functions} functions; \
         {queries_run} queries ran, and {queries_validated} were still valid"
    )?;
    let Counts { builds, module_hits, function_hits, function_misses, .. } = counts;
    let looked_up = function_hits + function_misses;
    if module_hits + looked_up > 0 {
        writeln!(
            f,
            "cache: {module_hits} of {builds} modules hit, and in the others \
             {function_hits} of {looked_up} functions"
        )?;
    }
    Ok(())
}

fn percent(part: Duration, whole: Duration) -> f64 {
    if whole.is_zero() { 0.0 } else { 100.0 * part.div_duration_f64(whole) }
}
