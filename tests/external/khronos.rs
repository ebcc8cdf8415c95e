//! Khronos's validator and translator, as judges of SPIR-V.

use std::process::Command;

use crate::support::*;

/// Whether Debian's `spirv-val` and a recent one accept a module.
pub fn validate(module: &[u8]) -> Outcome {
    validate_with(module, &[])
}

/// The same, in an environment such as `opencl1.2`.
pub fn validate_for(environment: &str, module: &[u8]) -> Outcome {
    validate_with(module, &["--target-env", environment])
}

/// Whether the recent `spirv-val` accepts a module.
pub fn validate_with_recent(module: &[u8]) -> Outcome {
    pipe(recent("spirv-val").arg("-"), module).map(drop)
}

fn validate_with(module: &[u8], options: &[&str]) -> Outcome {
    pipe(Command::new("spirv-val").args(options).arg("-"), module)?;
    pipe(recent("spirv-val").args(options).arg("-"), module).map(drop)
}

/// A tool of the recent SPIRV-Tools.
pub fn recent(tool: &str) -> Command {
    Command::new(conda("envs/validator/bin").join(tool))
}

/// The IR text that the translator reads from a module, with the builtins of OpenCL C 2.0.
pub fn translate(module: &[u8]) -> Outcome<String> {
    let folder = scratch();
    let input = folder.path().join("in.spv");
    std::fs::write(&input, module).unwrap();
    let mut translator = Command::new(conda("bin/llvm-spirv-19"));
    translator.args(["-r", "-o", "-", "--spirv-target-env=CL2.0"]).arg(input);
    translator.arg("--spirv-gen-kernel-arg-name-md");
    translator.arg("--preserve-ocl-kernel-arg-type-metadata-through-string");
    let bitcode = pipe_bytes(&mut translator, "")?;
    pipe(&mut Command::new("llvm-dis-19"), bitcode)
}

/// The names by which a module meets its host and other modules.
#[derive(Default)]
pub struct Interface {
    pub entry_points: Vec<String>,
    /// Without the built-in variables.
    pub imports: Vec<String>,
}

impl Interface {
    pub fn of(module: &[u8]) -> Outcome<Interface> {
        let listing = pipe(recent("spirv-dis").args(["--raw-id", "-"]), module)?;
        let mut interface = Interface::default();
        let mut built_ins = Vec::new();
        let mut imports = Vec::new();
        for line in listing.lines().take_while(|line| !line.contains(" = OpFunction ")) {
            let unquoted = |name: &str| name.trim_matches('"').to_owned();
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["OpEntryPoint", _, _, name, ..] => interface.entry_points.push(unquoted(name)),
                ["OpDecorate", id, "BuiltIn", _] => built_ins.push(id),
                ["OpDecorate", id, "LinkageAttributes", name, "Import"] => {
                    imports.push((id, unquoted(name)));
                }
                _ => {}
            }
        }
        imports.retain(|(id, _)| !built_ins.contains(id));
        interface.imports = imports.into_iter().map(|(_, name)| name).collect();
        Ok(interface)
    }
}
