//! Vulkan shaders, against spirv-opt.

use std::fs;
use std::path::{Path, PathBuf};

use crate::process::{Contender, Cost, measure, race, side_by_side};
use crate::versus::{modules, row, size_row};
use crate::{Args, Comparison, Fallible, batch, median, ms};

pub fn run(args: &Args, set: &Path) -> Fallible {
    let modules = modules(set, "spv").map_err(|error| format!("{}: {error}", set.display()))?;
    println!("\n{}: {} shaders", set.display(), modules.len());
    if args.wants(Comparison::Optimize) {
        compare(args, &modules, "-O2", "-O")?;
    }
    if args.wants(Comparison::Size) {
        compare(args, &modules, "-Os", "-Os")?;
    }
    if args.wants(Comparison::Batch) {
        as_batch(args, set, &modules)?;
    }
    Ok(())
}

/// Time, memory and words of output, with one process for each shader.
fn compare(args: &Args, modules: &[PathBuf], ours: &'static str, theirs: &'static str) -> Fallible {
    let words = |output: &Path| output.metadata().map(|file| file.len() as usize / 4);
    let mut sizes = Vec::new();
    let contenders = [Contender::respin(args, &[ours]), Contender::spirv_opt(args, theirs)];
    let costs = race(contenders, modules, |[ours, theirs]| {
        sizes.push((words(ours)?, words(theirs)?));
        Ok(())
    })?;
    row(&format!("{ours} vs spirv-opt {theirs}"), costs);
    size_row("  words", &sizes);
    Ok(())
}

fn as_batch(args: &Args, set: &Path, modules: &[PathBuf]) -> Fallible {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path().join("batch");
    let (mut empty, mut unchanged) = (Vec::new(), Vec::new());
    for _ in 0..args.runs {
        _ = fs::remove_dir_all(&folder);
        empty.push(measure(&mut batch::command(args, set, &folder))?);
        unchanged.push(measure(&mut batch::command(args, set, &folder))?);
    }
    let peer = side_by_side(&Contender::spirv_opt(args, "-O"), modules)?;
    for (name, costs) in [("a batch, empty cache", empty), ("a batch, nothing changed", unchanged)]
    {
        let time = median(costs.iter().map(|cost: &Cost| cost.wall).collect());
        let speed = peer.div_duration_f64(time);
        println!("  {name:36} {speed:6.1}x as fast ({} vs {})", ms(time), ms(peer));
    }
    Ok(())
}
