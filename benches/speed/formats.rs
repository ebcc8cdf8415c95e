//! What the binary formats cost, against text in the same run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::process::{Contender, measure, race};
use crate::{Args, Fallible, batch, median, ms, watch};

/// Compiles each module in a process of its own.
pub fn cold(args: &Args, modules: &[PathBuf]) -> Fallible {
    let contenders = ["spv", "ll"].map(|format| Contender::respin(args, &["--emit", format]));
    let [spirv, text] = race(contenders, modules, |_| Ok(()))?;
    row("to .spv vs .ll", spirv.wall, text.wall);
    Ok(())
}

/// Repeats a batch whose cache and outputs are up to date.
pub fn unchanged_batch(args: &Args, set: &Path) -> Fallible {
    let scratch = tempfile::tempdir()?;
    let run = |format: &str| {
        let mut command = batch::command(args, set, &scratch.path().join(format));
        measure(command.args(["--emit", format])).map(|cost| cost.wall)
    };
    const FORMATS: [&str; 3] = ["spv", "bc", "ll"];
    for format in FORMATS {
        run(format)?;
    }
    let mut times = FORMATS.map(|_| Vec::new());
    for _ in 0..args.runs {
        for (format, times) in FORMATS.iter().zip(&mut times) {
            times.push(run(format)?);
        }
    }
    let [spirv, bitcode, text] = times.map(median);
    row("nothing changed, to .spv vs .ll", spirv, text);
    row("nothing changed, to .bc vs .ll", bitcode, text);
    Ok(())
}

/// Saves the same edit under one `watch` for each format.
pub fn edit(args: &Args, module: &Path, edited: &Path) -> Fallible {
    let [spirv, text] = watch::time_edit(args, module, edited, ["spv", "ll"])?;
    row("save to output, .spv vs .ll", spirv.latency, text.latency);
    Ok(())
}

fn row(name: &str, binary: Duration, text: Duration) {
    let ratio = binary.div_duration_f64(text);
    println!("  {name:36} {ratio:6.2}x the time ({} vs {})", ms(binary), ms(text));
}
