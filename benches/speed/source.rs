//! From OpenCL C, with clang's front end counted in.

use std::path::{Path, PathBuf};

use crate::process::{Contender, race};
use crate::{Args, Fallible, versus};

pub fn run(args: &Args, source: &Path) -> Fallible {
    let words = args.build_options()?;
    let options: Vec<&str> = words.iter().map(String::as_str).collect();
    println!("\n{}", source.display());
    let contenders = [Contender::respin(args, &options), Contender::clang_o2(args, &options)];
    versus::row("-O2 vs clang -O2", race(contenders, &[PathBuf::from(source)], |_| Ok(()))?);
    Ok(())
}
