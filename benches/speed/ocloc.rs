//! From OpenCL C to a binary for an Intel GPU: through respin's SPIR-V, against ocloc by itself.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::process::{Contender, measure};
use crate::{Args, Fallible, median, ms};

pub fn run(args: &Args, source: &Path) -> Fallible {
    println!("\n{}", source.display());
    let words = args.build_options()?;
    let mut options = vec!["--device", &args.device];
    options.extend(words.iter().map(String::as_str));
    let respin = Contender::respin(args, &options);

    let scratch = tempfile::tempdir()?;
    let spirv = scratch.path().join("module.spv");
    let ocloc = |input: &Path, arguments: &[&str]| {
        let mut command = Command::new(&args.ocloc);
        command.args(["compile", "-device", &args.ocloc_device, "-file"]).arg(input);
        command.arg("-out_dir").arg(scratch.path()).args(arguments).stdout(Stdio::null());
        measure(&mut command).map(|cost| cost.wall)
    };
    let mut in_respin = Vec::new();
    let mut from_spirv = Vec::new();
    let mut from_source = Vec::new();
    for _ in 0..args.opt_runs.unwrap_or(args.runs) {
        in_respin.push(respin.run(source, &spirv)?.wall);
        from_spirv.push(ocloc(&spirv, &["-spirv_input"])?);
        from_source.push(ocloc(source, &["-options", &words.join(" ")])?);
    }

    let [in_respin, from_spirv, from_source] = [in_respin, from_spirv, from_source].map(median);
    println!(
        "  {:36} {:6.2}x as fast ({} in respin and {} in ocloc vs {})",
        "through respin vs ocloc alone",
        from_source.div_duration_f64(in_respin + from_spirv),
        ms(in_respin),
        ms(from_spirv),
        ms(from_source),
    );
    Ok(())
}
