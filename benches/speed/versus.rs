//! Comparisons on a set of modules.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use crate::process::{Contender, Cost, race};
use crate::{Args, Comparison, Fallible, ms};

pub fn run(args: &Args, set: &Path) -> Fallible {
    let modules = modules(set, "ll").map_err(|error| format!("{}: {error}", set.display()))?;
    let bytes = modules.iter().map(|module| Ok(module.metadata()?.len())).sum::<Fallible<u64>>()?;
    println!("\n{}: {} modules, {:.1} MB", set.display(), modules.len(), bytes as f64 / 1e6);
    let respin = |options: &[&'static str]| Contender::respin(args, options);

    if args.wants(Comparison::Read) {
        let contenders = [respin(&["--passes", "none"]), Contender::opt_verify(args)];
        row("--passes none vs opt -passes=verify", race(contenders, &modules, |_| Ok(()))?);
    }
    if args.wants(Comparison::Optimize) || args.wants(Comparison::Size) {
        let mut sizes = Vec::new();
        let costs = race([respin(&["-O2"]), Contender::opt_o2(args)], &modules, |[ours, opts]| {
            sizes.push((instructions(ours)?, instructions(opts)?));
            Ok(())
        })?;
        if args.wants(Comparison::Optimize) {
            row("-O2 vs opt -O2", costs);
        }
        if args.wants(Comparison::Size) {
            size_row("instructions vs opt -O2", &sizes);
        }
    }
    if args.wants(Comparison::Plain) {
        let contenders = [respin(&["-O2"]), Contender::opt_plain(args)];
        row("-O2 vs opt's plain list", race(contenders, &modules, |_| Ok(()))?);
    }
    if args.wants(Comparison::Threads) {
        for work in ["--passes=none", "-O2"] {
            let contenders = [respin(&[work, "-j2"]), respin(&[work, "-j1"])];
            row(&format!("{work} -j2 vs -j1"), race(contenders, &modules, |_| Ok(()))?);
        }
    }
    if args.wants(Comparison::Formats) {
        crate::formats::cold(args, &modules)?;
    }
    if args.wants(Comparison::Profiling) {
        crate::profiling::run(args, &modules)?;
    }
    Ok(())
}

pub fn modules(set: &Path, extension: &str) -> Fallible<Vec<PathBuf>> {
    if set.is_file() {
        return Ok(vec![set.to_owned()]);
    }
    let mut modules =
        fs::read_dir(set)?.map(|entry| Ok(entry?.path())).collect::<Fallible<Vec<_>>>()?;
    modules.retain(|path| path.extension().is_some_and(|own| own == extension));
    modules.sort();
    if modules.is_empty() {
        Err(format!("there is no .{extension} file").into())
    } else {
        Ok(modules)
    }
}

pub fn row(name: &str, [ours, theirs]: [Cost; 2]) {
    let speed = theirs.wall.as_secs_f64() / ours.wall.as_secs_f64();
    let [our_peak, their_peak] = [ours, theirs].map(|cost| cost.peak_memory as f64 / 1e6);
    println!(
        "  {name:36} {speed:6.2}x as fast ({} vs {}); {:.2}x the memory ({our_peak:.0} vs {their_peak:.0} MB)",
        ms(ours.wall),
        ms(theirs.wall),
        our_peak / their_peak,
    );
    if ours.typical_wall < ours.wall.mul_f64(0.9) {
        let speed = theirs.typical_wall.div_duration_f64(ours.typical_wall);
        let [ours, theirs] = [ours, theirs].map(|cost| ms(cost.typical_wall));
        println!("  {:36} {speed:6.2}x as fast ({ours} vs {theirs})", "  by geometric mean");
    }
}

pub fn size_row(name: &str, sizes: &[(usize, usize)]) {
    let log_ratio = |&(ours, opts): &(usize, usize)| (ours.max(1) as f64 / opts.max(1) as f64).ln();
    let mean = (sizes.iter().map(log_ratio).sum::<f64>() / sizes.len() as f64).exp();
    let (ours, opts) = sizes.iter().fold((0, 0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
    println!("  {name:36} {mean:6.3}x as many, by geometric mean ({ours} vs {opts} in all)");
}

/// Counts the instructions of a module that is laid out as LLVM prints it, with each indented by
/// two spaces. The cases of a switch, debug records and debug intrinsics do not count.
fn instructions(module: &Path) -> Fallible<usize> {
    let mut count = 0;
    for line in BufReader::new(File::open(module)?).split(b'\n') {
        if let [b' ', b' ', b'%' | b'a'..=b'z', rest @ ..] = &line?[..] {
            count += usize::from(memchr::memmem::find(rest, b"@llvm.dbg.").is_none());
        }
    }
    Ok(count)
}
