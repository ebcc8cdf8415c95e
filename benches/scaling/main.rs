//! Compiles awkward shapes of code at two sizes, to show work that grows faster than its input.

mod lint_shapes;
mod shapes;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use clap::Parser;
use wait4::Wait4;

/// Prints the CPU time of `respin compile -O2` on each shape at size N and at 2N. A ratio near 2
/// is linear, and one near 4 quadratic.
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench scaling --")]
struct Args {
    /// Only the shapes whose names contain one of these
    names: Vec<String>,
    /// N: how often a shape repeats its part
    #[arg(long, default_value_t = 10_000)]
    size: usize,
    /// Write the modules to this folder, and keep them
    #[arg(long)]
    keep: Option<PathBuf>,
    /// The binary to measure [default: this build's]
    #[arg(long, default_value = env!("CARGO_BIN_EXE_respin"), hide_default_value = true)]
    respin: PathBuf,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn cpu_time(respin: &Path, input: &Path, output: &Path) -> Result<Duration, Box<dyn Error>> {
    let mut command = Command::new(respin);
    // The lints run all the same, but their thousands of findings are not printed.
    let used = command
        .args(["compile", "-O2", "-j1", "--allow", "all"])
        .arg(input)
        .arg("-o")
        .arg(output)
        .spawn()?
        .wait4()?;
    if !used.status.success() {
        return Err(format!("{command:?} failed: {}", used.status).into());
    }
    Ok(used.rusage.utime + used.rusage.stime)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (args, scratch) = (Args::parse(), tempfile::tempdir()?);
    let is_wanted =
        |name: &str| args.names.is_empty() || args.names.iter().any(|part| name.contains(part));
    println!("{:24} {:>9} {:>9} {:>6}", "shape", "ms at N", "ms at 2N", "ratio");
    let general = shapes::ALL.iter().map(|shape| (shape, shapes::PRELUDE));
    let for_lints = lint_shapes::ALL.iter().map(|shape| (shape, lint_shapes::DECLARATIONS));
    for ((name, generate), prelude) in general.chain(for_lints) {
        if !is_wanted(name) {
            continue;
        }
        let measure = |size: usize| {
            let input =
                args.keep.as_deref().unwrap_or(scratch.path()).join(format!("{name}-{size}.ll"));
            std::fs::write(&input, [prelude, &generate(size)].concat())?;
            cpu_time(&args.respin, &input, &scratch.path().join("out.ll"))
                .map(|time| time.as_secs_f64() * 1e3)
        };
        let (small, large) = (measure(args.size)?, measure(2 * args.size)?);
        println!("{name:24} {small:9.0} {large:9.0} {:6.1}", large / small);
    }
    Ok(())
}
