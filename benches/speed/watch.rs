//! The time from saving a file under `respin watch` to the new output.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Contender, race};
use crate::{Args, Comparison, Fallible, formats, median, ms};

pub fn run(args: &Args, module: &Path, edited: &Path) -> Fallible {
    println!("\n{} edited into {}", module.display(), edited.display());
    if args.wants(Comparison::Optimize) {
        against_opt(args, module, edited)?;
    }
    if args.wants(Comparison::Formats) {
        formats::edit(args, module, edited)?;
    }
    Ok(())
}

fn against_opt(args: &Args, module: &Path, edited: &Path) -> Fallible {
    let [EditCost { latency, first }] = time_edit(args, module, edited, ["ll"])?;
    let recompiled = first.stats["recompiled"].as_array().map_or(0, Vec::len);
    println!("  save to output: {} (the first time, {})", ms(latency), ms(first.latency));
    println!(
        "  recompiled {recompiled} of {} functions; the first time in ms: {}",
        first.stats["functions"], first.stats["ms"]
    );
    let [opt] = race([Contender::opt_o2(args)], &[edited.to_owned()], |_| Ok(()))?;
    let speed = opt.wall.div_duration_f64(latency);
    println!("  {speed:.1}x as fast as opt -O2 ({})", ms(opt.wall));
    Ok(())
}

pub struct EditCost {
    /// The median.
    pub latency: Duration,
    first: Rebuild,
}

/// The build that one save caused.
struct Rebuild {
    latency: Duration,
    stats: Value,
}

/// Times the edit under one `watch` for each format. They take turns.
pub fn time_edit<const N: usize>(
    args: &Args,
    module: &Path,
    edited: &Path,
    formats: [&str; N],
) -> Fallible<[EditCost; N]> {
    let mut watches = Vec::new();
    for format in formats {
        watches.push(Watch::start(args, module, format)?);
    }
    let mut rebuilds = formats.map(|_| Vec::new());
    for round in 0..args.runs {
        for (watch, rebuilds) in watches.iter_mut().zip(&mut rebuilds) {
            if round > 0 {
                watch.save(module)?;
            }
            rebuilds.push(watch.save(edited)?);
        }
    }
    for watch in &watches {
        watch.check_output(args, edited)?;
    }
    Ok(rebuilds.map(|mut rebuilds| EditCost {
        latency: median(rebuilds.iter().map(|rebuild| rebuild.latency).collect()),
        first: rebuilds.swap_remove(0),
    }))
}

/// `respin watch` on a copy of a module.
struct Watch {
    child: Child,
    folder: TempDir,
    output: PathBuf,
    builds: usize,
}

impl Watch {
    const INPUT: &str = "in.ll";
    const STATS: &str = "stats";

    /// Waits for the first build.
    fn start(args: &Args, module: &Path, format: &str) -> Fallible<Watch> {
        let folder = tempfile::tempdir()?;
        let input = folder.path().join(Watch::INPUT);
        let output = folder.path().join("out").with_extension(format);
        fs::copy(module, &input)?;
        let mut command = Command::new(&args.respin);
        command.arg("watch").arg(input).arg("-o").arg(&output).arg("--message-format=short");
        let child = command.arg("--stats").arg(folder.path().join(Watch::STATS)).spawn()?;
        let mut watch = Watch { child, folder, output, builds: 0 };
        watch.next_build()?;
        Ok(watch)
    }

    fn save(&mut self, version: &Path) -> Fallible<Rebuild> {
        let [draft, input] = ["draft", Watch::INPUT].map(|name| self.folder.path().join(name));
        fs::copy(version, &draft)?;
        // The editor's own work on the disk is not what is measured.
        fs::File::open(&draft)?.sync_all()?;
        let _replaced = fs::File::open(&input)?;
        std::thread::sleep(Duration::from_millis(200));
        let started = Instant::now();
        fs::rename(&draft, &input)?;
        let stats = self.next_build()?;
        Ok(Rebuild { latency: started.elapsed(), stats })
    }

    fn check_output(&self, args: &Args, module: &Path) -> Fallible {
        let fresh = self.output.with_file_name("fresh");
        let fresh = fresh.with_extension(self.output.extension().unwrap_or_default());
        Contender::respin(args, &[]).run(module, &fresh)?;
        if fs::read(&self.output)? != fs::read(&fresh)? {
            return Err("the output of watch differs from that of a fresh compile".into());
        }
        Ok(())
    }

    /// Waits for the next line of statistics, which is written once the output is in place.
    fn next_build(&mut self) -> Fallible<Value> {
        let stats = self.folder.path().join(Watch::STATS);
        let deadline = Instant::now() + Duration::from_secs(600);
        while self.child.try_wait()?.is_none() && Instant::now() < deadline {
            let log = fs::read_to_string(&stats).unwrap_or_default();
            if let Some(line) =
                log.split_inclusive('\n').nth(self.builds).filter(|l| l.ends_with('\n'))
            {
                self.builds += 1;
                let build: Value = serde_json::from_str(line)?;
                return if build["ok"] == true { Ok(build) } else { Err("a build failed".into()) };
            }
            std::thread::sleep(Duration::from_micros(300));
        }
        Err("respin watch gave no result".into())
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
