//! The time from saving a file under `respin watch` to the new output.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use crate::process::{Contender, measure, race};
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
    let is_shader = module.extension().is_some_and(|extension| extension == "spv");
    let (format, name, peer) = match is_shader {
        true => ("spv", "spirv-opt -O", Contender::spirv_opt(args, "-O")),
        false => ("ll", "opt -O2", Contender::opt_o2(args)),
    };
    let [EditCost { latency, first }] = time_edit(args, module, edited, [format])?;
    let recompiled = first.recompiled();
    println!("  save to output: {} (the first time, {})", ms(latency), ms(first.latency));
    println!(
        "  recompiled {recompiled} of {} functions; the first time in ms: {}",
        first.stats["functions"], first.stats["ms"]
    );
    let [opt] = race([peer], &[edited.to_owned()], |_| Ok(()))?;
    let speed = opt.wall.div_duration_f64(latency);
    println!("  {speed:.1}x as fast as {name} ({})", ms(opt.wall));
    Ok(())
}

pub struct EditCost {
    /// The median.
    pub latency: Duration,
    first: Rebuild,
}

/// The build that one save caused.
pub struct Rebuild {
    pub latency: Duration,
    stats: Value,
}

impl Rebuild {
    pub fn recompiled(&self) -> usize {
        self.stats["recompiled"].as_array().map_or(0, Vec::len)
    }
}

/// Times the edit under one `watch` for each format. They take turns.
pub fn time_edit<const N: usize>(
    args: &Args,
    module: &Path,
    edited: &Path,
    formats: [&str; N],
) -> Fallible<[EditCost; N]> {
    let scratch = tempfile::tempdir()?;
    let extension = module.extension().unwrap_or_default();
    let inputs =
        formats.map(|it| scratch.path().join(format!("for-{it}")).with_extension(extension));
    let mut watches = Vec::new();
    for (format, input) in formats.iter().zip(&inputs) {
        fs::copy(module, input)?;
        let mut command = Command::new(&args.respin);
        command.arg("watch").arg(input);
        watches.push(Watch::start(command, format)?);
    }
    let mut rebuilds = formats.map(|_| Vec::new());
    for round in 0..args.runs {
        for ((watch, input), rebuilds) in watches.iter_mut().zip(&inputs).zip(&mut rebuilds) {
            if round > 0 {
                watch.save(input, fs::File::open(module)?)?;
            }
            rebuilds.push(watch.save(input, fs::File::open(edited)?)?);
        }
    }
    for watch in &watches {
        watch.check_output(|fresh| Contender::respin(args, &[]).command(edited, fresh))?;
    }
    Ok(rebuilds.map(|mut rebuilds| EditCost {
        latency: median(rebuilds.iter().map(|rebuild| rebuild.latency).collect()),
        first: rebuilds.swap_remove(0),
    }))
}

/// A running `respin watch`.
pub struct Watch {
    child: Child,
    folder: TempDir,
    output: PathBuf,
    builds: usize,
}

impl Watch {
    const STATS: &str = "stats";

    /// Gives the command its output, and waits for the first build.
    pub fn start(mut command: Command, format: &str) -> Fallible<Watch> {
        let folder = tempfile::tempdir()?;
        let output = folder.path().join("out").with_extension(format);
        command.arg("-o").arg(&output).arg("--stats").arg(folder.path().join(Watch::STATS));
        let child = command.stderr(Stdio::null()).spawn()?;
        let mut watch = Watch { child, folder, output, builds: 0 };
        watch.next_build()?;
        Ok(watch)
    }

    pub fn save(&mut self, file: &Path, mut version: impl Read) -> Fallible<Rebuild> {
        let draft = file.with_extension("draft");
        io::copy(&mut version, &mut fs::File::create(&draft)?)?;
        // The editor's own work on the disk is not what is measured.
        fs::File::open(&draft)?.sync_all()?;
        let _replaced = fs::File::open(file)?;
        std::thread::sleep(Duration::from_millis(200));
        let started = Instant::now();
        fs::rename(&draft, file)?;
        let stats = self.next_build()?;
        Ok(Rebuild { latency: started.elapsed(), stats })
    }

    /// `compile` gives the command that writes a fresh output to a path.
    pub fn check_output(&self, compile: impl FnOnce(&Path) -> Command) -> Fallible {
        let fresh = self.output.with_file_name("fresh");
        let fresh = fresh.with_extension(self.output.extension().unwrap_or_default());
        measure(&mut compile(&fresh))?;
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
