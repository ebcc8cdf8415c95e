//! Measuring whole processes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use wait4::Wait4;

use crate::{Args, Fallible, median};

/// A command that turns a module into another, and how often to run it.
pub struct Contender<'a> {
    program: &'a Path,
    arguments: Vec<&'a str>,
    runs: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub wall: Duration,
    /// For several modules, the geometric mean of their times.
    pub typical_wall: Duration,
    /// In bytes. Linux counts the parent's peak too, so the benchmark must stay small until here.
    pub peak_memory: u64,
}

impl<'a> Contender<'a> {
    pub fn respin(args: &'a Args, options: &[&'a str]) -> Contender<'a> {
        let arguments = [&["compile"], options].concat();
        Contender { program: &args.respin, arguments, runs: args.runs }
    }

    pub fn run_by(self, program: &'a Path) -> Contender<'a> {
        Contender { program, ..self }
    }

    pub fn opt_verify(args: &Args) -> Contender<'_> {
        Contender { program: &args.opt, arguments: vec!["-S", "-passes=verify"], runs: args.runs }
    }

    pub fn opt_o2(args: &Args) -> Contender<'_> {
        let runs = args.opt_runs.unwrap_or(args.runs);
        Contender { program: &args.opt, arguments: vec!["-S", "-O2"], runs }
    }

    /// `level` is `-O` or `-Os`.
    pub fn spirv_opt(args: &'a Args, level: &'a str) -> Contender<'a> {
        let arguments = vec!["--scalar-block-layout", level];
        Contender { program: &args.spirv_opt, arguments, ..Contender::opt_o2(args) }
    }

    /// The classic passes once each, which is nearer to what respin does.
    pub fn opt_plain(args: &Args) -> Contender<'_> {
        const PASSES: &str = "-passes=cgscc(inline,function(sroa,early-cse,\
            instcombine<no-verify-fixpoint>,simplifycfg,sccp,gvn,loop-mssa(licm),adce)),globaldce";
        Contender { arguments: vec!["-S", PASSES], ..Contender::opt_o2(args) }
    }

    pub fn command(&self, input: &Path, output: &Path) -> Command {
        let mut command = Command::new(self.program);
        command.args(&self.arguments).arg(input).arg("-o").arg(output);
        command
    }

    pub fn run(&self, input: &Path, output: &Path) -> Fallible<Cost> {
        // Nobody is charged for deleting what the run before wrote.
        let _ = std::fs::remove_file(output);
        measure(&mut self.command(input, output))
    }
}

/// One side's runs on a set of modules.
#[derive(Default)]
pub struct Tally {
    /// Those on the current module.
    runs: Vec<Duration>,
    medians: Vec<Duration>,
    peak_memory: u64,
}

impl Tally {
    pub fn add_run(&mut self, cost: Cost) {
        self.runs.push(cost.wall);
        self.peak_memory = self.peak_memory.max(cost.peak_memory);
    }

    pub fn end_module(&mut self) {
        self.medians.push(median(std::mem::take(&mut self.runs)));
    }

    /// The sum of the modules' median times, and the highest peak of memory.
    pub fn total(self) -> Cost {
        let logarithms = self.medians.iter().map(|time| time.as_secs_f64().ln());
        let mean = (logarithms.sum::<f64>() / self.medians.len() as f64).exp();
        Cost {
            wall: self.medians.iter().sum(),
            typical_wall: Duration::from_secs_f64(mean),
            peak_memory: self.peak_memory,
        }
    }
}

/// The time for all modules, with one process for each core.
pub fn side_by_side(contender: &Contender, modules: &[PathBuf]) -> Fallible<Duration> {
    let scratch = tempfile::tempdir()?;
    let started = Instant::now();
    let compile = |module: &PathBuf| {
        let output = scratch.path().join(module.file_name().unwrap_or_default());
        contender.run(module, &output).map(drop).map_err(|error| error.to_string())
    };
    modules.iter().par_bridge().try_for_each(compile)?;
    Ok(started.elapsed())
}

pub fn median_of(runs: u32, command: &mut Command) -> Fallible<Duration> {
    let times = (0..runs).map(|_| Ok(measure(command)?.wall));
    Ok(median(times.collect::<Fallible<_>>()?))
}

/// Runs a command that must succeed.
pub fn measure(command: &mut Command) -> Fallible<Cost> {
    // opt warns on every run that it has no back end for SPIR.
    command.stdin(Stdio::null()).stderr(Stdio::null());
    let started = Instant::now();
    let child = command.spawn().map_err(|error| format!("cannot run {command:?}: {error}"))?;
    let used = child.wait4()?;
    let wall = started.elapsed();
    if !used.status.success() {
        return Err(format!("{command:?} failed: {}", used.status).into());
    }
    Ok(Cost { wall, typical_wall: wall, peak_memory: used.rusage.maxrss })
}

/// The [total](Tally::total) of each contender. `inspect` is given the outputs for each module.
pub fn race<const N: usize>(
    contenders: [Contender; N],
    modules: &[PathBuf],
    mut inspect: impl FnMut(&[PathBuf; N]) -> Fallible,
) -> Fallible<[Cost; N]> {
    let scratch = tempfile::tempdir()?;
    let extension = modules.first().and_then(|module| module.extension()).unwrap_or_default();
    let outputs =
        std::array::from_fn(|it| scratch.path().join(it.to_string()).with_extension(extension));
    let mut tallies: [Tally; N] = std::array::from_fn(|_| Tally::default());
    for module in modules {
        for round in 0..contenders.iter().map(|contender| contender.runs).max().unwrap_or(0) {
            for index in (0..N).filter(|&index| round < contenders[index].runs) {
                tallies[index].add_run(contenders[index].run(module, &outputs[index])?);
            }
        }
        for tally in &mut tallies {
            tally.end_module();
        }
        inspect(&outputs)?;
    }
    Ok(tallies.map(Tally::total))
}
