//! From OpenCL C, against clang: cold, in a batch, and after a saved edit.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::process::{Cost, Tally, measure, median_of};
use crate::program::Program;
use crate::watch::Watch;
use crate::{Args, Comparison, Fallible, batch, median, ms, versus};

pub fn run(args: &Args, set: &Path) -> Fallible {
    let programs = Program::all(args, set)?;
    println!("\n{}: {} programs from source", set.display(), programs.len());
    if args.wants(Comparison::Optimize) {
        let [ours, clangs] = cold(args, &programs)?;
        versus::row("-O2 vs clang -O2", [ours, clangs]);
        for edit in args.save.chunks(3) {
            let edit = Edit { file: Path::new(&edit[0]), old: &edit[1], new: &edit[2] };
            saved_edit(args, &programs[0], &edit, clangs.typical_wall)?;
        }
    }
    if args.wants(Comparison::Batch) && programs.len() > 1 {
        in_a_batch(args, &programs)?;
    }
    Ok(())
}

/// One process for each program. respin and clang take turns.
fn cold(args: &Args, programs: &[Program]) -> Fallible<[Cost; 2]> {
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("out.ll");
    let clang_runs = args.opt_runs.unwrap_or(args.runs);
    let [mut ours, mut clangs] = [Tally::default(), Tally::default()];
    for program in programs {
        for round in 0..args.runs.max(clang_runs) {
            if round < args.runs {
                _ = fs::remove_file(&output);
                ours.add_run(measure(&mut program.compile(args, &output))?);
            }
            if round < clang_runs {
                _ = fs::remove_file(&output);
                clangs.add_run(measure(&mut program.clang_o2(args, &output))?);
            }
        }
        ours.end_module();
        clangs.end_module();
    }
    Ok([ours.total(), clangs.total()])
}

/// Against as many clangs at once as there are cores.
fn in_a_batch(args: &Args, programs: &[Program]) -> Fallible {
    let scratch = tempfile::tempdir()?;
    let database = Program::write_database(programs, scratch.path())?;
    let (mut empty, mut unchanged) = (Vec::new(), Vec::new());
    for _ in 0..args.runs {
        let folder = tempfile::tempdir()?;
        let mut command = batch::command(args, &database, folder.path());
        command.arg("--frontend=builtin");
        empty.push(measure(&mut command)?.wall);
        unchanged.push(measure(&mut command)?.wall);
    }
    let started = Instant::now();
    let compile = |(index, program): (usize, &Program)| {
        let output = scratch.path().join(format!("{index}.ll"));
        measure(&mut program.clang_o2(args, &output)).map(drop).map_err(|error| error.to_string())
    };
    programs.iter().enumerate().par_bridge().try_for_each(compile)?;
    let peer = started.elapsed();
    for (name, times) in [("a batch, empty cache", empty), ("a batch, nothing changed", unchanged)]
    {
        let time = median(times);
        let speed = peer.div_duration_f64(time);
        println!("  {name:36} {speed:6.1}x as fast ({} vs {})", ms(time), ms(peer));
    }
    Ok(())
}

/// The first `old` in a file becomes `new`.
struct Edit<'a> {
    file: &'a Path,
    old: &'a str,
    new: &'a str,
}

/// From saving an edit under `watch` to the new SPIR-V. It works on a copy of the file's folder,
/// which comes first among the include folders.
fn saved_edit(args: &Args, program: &Program, edit: &Edit, clang_o2: Duration) -> Fallible {
    let file = edit.file.canonicalize()?;
    let original = fs::read_to_string(&file)?;
    if !original.contains(edit.old) {
        return Err(format!("{} has no `{}`", file.display(), edit.old).into());
    }
    let edited = original.replacen(edit.old, edit.new, 1);
    let copy = tempfile::tempdir()?;
    let folder = file.with_file_name("");
    copy_folder(&folder, copy.path())?;
    let in_copy =
        |path: &Path| path.strip_prefix(&folder).map_or(path.into(), |it| copy.path().join(it));
    let mut program = Program { file: in_copy(&program.file.canonicalize()?), ..program.clone() };
    program.options.insert(0, format!("-I{}", copy.path().display()));

    let mut command = program.respin(args, "watch");
    command.arg(&program.file);
    let mut watch = Watch::start(command, "spv")?;
    let mut rebuilds = Vec::new();
    for round in 0..args.runs {
        if round > 0 {
            watch.save(&in_copy(&file), original.as_bytes())?;
        }
        rebuilds.push(watch.save(&in_copy(&file), edited.as_bytes())?);
    }
    watch.check_output(|fresh| program.compile(args, fresh))?;

    let latency = median(rebuilds.iter().map(|rebuild| rebuild.latency).collect());
    let syntax_only = median_of(args.runs, &mut program.clang_syntax_only(args))?;
    println!(
        "  `{}` becomes `{}`: {} functions recompiled",
        edit.old,
        edit.new,
        rebuilds[0].recompiled()
    );
    println!(
        "    save to SPIR-V: {}; {:.0}x as fast as clang -O2, {:.1}x as clang -fsyntax-only ({})",
        ms(latency),
        clang_o2.div_duration_f64(latency),
        syntax_only.div_duration_f64(latency),
        ms(syntax_only),
    );
    Ok(())
}

fn copy_folder(from: &Path, to: &Path) -> Fallible {
    for entry in walkdir::WalkDir::new(from).follow_links(true) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}
