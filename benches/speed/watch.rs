//! The time from saving a file under `respin watch` to the new output.

use std::fs;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::process::{Contender, race};
use crate::{Args, Fallible, median, ms};

pub fn run(args: &Args, module: &Path, edited: &Path) -> Fallible {
    println!("\n{} edited into {}", module.display(), edited.display());
    let scratch = tempfile::tempdir()?;
    let [input, draft, output, stats, fresh] =
        ["in.ll", "draft", "out.ll", "stats", "fresh.ll"].map(|name| scratch.path().join(name));
    fs::copy(module, &input)?;
    let mut command = Command::new(&args.respin);
    command.arg("watch").arg(&input).arg("-o").arg(&output).arg("--stats").arg(&stats);
    let mut watch = Watch { child: command.arg("--message-format=short").spawn()?, builds: 0 };
    watch.next_build(&stats)?;

    let mut save = |version: &Path| -> Fallible<(Duration, Value)> {
        fs::copy(version, &draft)?;
        // The editor's own work on the disk is not what is measured.
        fs::File::open(&draft)?.sync_all()?;
        let _replaced = fs::File::open(&input)?;
        std::thread::sleep(Duration::from_millis(200));
        let started = Instant::now();
        fs::rename(&draft, &input)?;
        let build = watch.next_build(&stats)?;
        Ok((started.elapsed(), build))
    };
    let (first, build) = save(edited)?;
    let mut times = vec![first];
    for _ in 1..args.runs {
        save(module)?;
        times.push(save(edited)?.0);
    }
    drop(watch);

    Contender::respin(args, &[]).run(edited, &fresh)?;
    if fs::read(&output)? != fs::read(&fresh)? {
        return Err("the output of watch differs from that of a fresh compile".into());
    }
    let latency = median(times);
    let recompiled = build["recompiled"].as_array().map_or(0, Vec::len);
    println!("  save to output: {} (the first time, {})", ms(latency), ms(first));
    println!(
        "  recompiled {recompiled} of {} functions; the first time in ms: {}",
        build["functions"], build["ms"]
    );
    let [opt] = race([Contender::opt_o2(args)], &[edited.to_owned()], |_| Ok(()))?;
    let speed = opt.wall.as_secs_f64() / latency.as_secs_f64();
    println!("  {speed:.1}x as fast as opt -O2 ({})", ms(opt.wall));
    Ok(())
}

struct Watch {
    child: Child,
    builds: usize,
}

impl Watch {
    /// Waits for the next line of statistics, which is written once the output is in place.
    fn next_build(&mut self, stats: &Path) -> Fallible<Value> {
        let deadline = Instant::now() + Duration::from_secs(600);
        while self.child.try_wait()?.is_none() && Instant::now() < deadline {
            let log = fs::read_to_string(stats).unwrap_or_default();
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
