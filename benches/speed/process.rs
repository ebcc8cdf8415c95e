//! Measuring whole processes.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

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

    /// The classic passes once each, which is nearer to what respin does.
    pub fn opt_plain(args: &Args) -> Contender<'_> {
        const PASSES: &str = "-passes=cgscc(inline,function(sroa,early-cse,\
            instcombine<no-verify-fixpoint>,simplifycfg,sccp,gvn,loop-mssa(licm),adce)),globaldce";
        Contender { arguments: vec!["-S", PASSES], ..Contender::opt_o2(args) }
    }

    pub fn clang_o2(args: &'a Args, options: &[&'a str]) -> Contender<'a> {
        let arguments =
            [&["--target=spir64", "-cl-std=CL1.2", "-O2", "-S", "-emit-llvm"], options].concat();
        Contender { program: &args.clang, arguments, ..Contender::opt_o2(args) }
    }

    pub fn run(&self, input: &Path, output: &Path) -> Fallible<Cost> {
        // Nobody is charged for deleting what the run before wrote.
        let _ = std::fs::remove_file(output);
        let mut command = Command::new(self.program);
        command.args(&self.arguments).arg(input).arg("-o").arg(output);
        measure(&mut command)
    }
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
    Ok(Cost { wall, peak_memory: used.rusage.maxrss })
}

/// For each contender, the sum of its median times on `modules` and its highest peak of memory.
/// `inspect` is given the outputs for each module.
pub fn race<const N: usize>(
    contenders: [Contender; N],
    modules: &[PathBuf],
    mut inspect: impl FnMut(&[PathBuf; N]) -> Fallible,
) -> Fallible<[Cost; N]> {
    let scratch = tempfile::tempdir()?;
    let outputs = std::array::from_fn(|index| scratch.path().join(format!("{index}.ll")));
    let mut totals = [Cost::default(); N];
    for module in modules {
        let mut times = [const { Vec::new() }; N];
        for round in 0..contenders.iter().map(|contender| contender.runs).max().unwrap_or(0) {
            for index in (0..N).filter(|&index| round < contenders[index].runs) {
                let cost = contenders[index].run(module, &outputs[index])?;
                times[index].push(cost.wall);
                totals[index].peak_memory = totals[index].peak_memory.max(cost.peak_memory);
            }
        }
        for (total, times) in totals.iter_mut().zip(times) {
            total.wall += median(times);
        }
        inspect(&outputs)?;
    }
    Ok(totals)
}
