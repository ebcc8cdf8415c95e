//! Linking the program so that it starts quickly. This is a module of `build.rs`.
//!
//! A small build spends a fifth of its time on mapping and relocating the program. So the
//! program gets a fixed address, and the functions that `names.txt` lists stand together. That list
//! changes no behaviour: a function that it lacks only costs a page fault.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const HOT_CODE: &str = include_str!("names.txt");

pub fn for_quick_start() -> io::Result<()> {
    let is_optimised_for_linux = variable("CARGO_CFG_TARGET_OS") == "linux"
        && variable("OPT_LEVEL") == "3"
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if !is_optimised_for_linux {
        return Ok(());
    }
    let folder = PathBuf::from(variable("OUT_DIR"));
    let script = folder.join("hot-code.ld");
    fs::write(&script, linker_script())?;
    for argument in ["-no-pie".to_owned(), format!("-T{}", script.display())] {
        if linker_takes(&argument, &folder)? {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
    Ok(())
}

/// Each function has a section of its own, whose name may also say that it is seldom run.
fn linker_script() -> String {
    let mut script = String::from("SECTIONS { .text.hot : {\n");
    for group in HOT_CODE.split("\n\n") {
        script.push_str("*(\n");
        for name in group.lines() {
            script.push_str(&format!(".text.{name}* .text.unlikely.{name}*\n"));
        }
        script.push_str(")\n");
    }
    script + "} } INSERT BEFORE .text;\n"
}

/// Tries it on an empty program, as not every linker reads such a script.
fn linker_takes(argument: &str, folder: &Path) -> io::Result<bool> {
    fs::write(folder.join("empty.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(folder.join("empty.rs")).arg("--out-dir").arg(folder);
    rustc.args(["--target", &variable("TARGET"), &format!("-Clink-arg={argument}")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    Ok(rustc.output()?.status.success())
}

/// One that Cargo sets.
fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
