//! A case that is a Vulkan shader, as SPIR-V assembly.

use std::fs;
use std::path::Path;

use respin::Build;

use crate::assembler::{self, Assembly};
use crate::case::Case;
use crate::disassembly::disassemble;
use crate::support::compile_shader;
use crate::{check, diagnostics, execution, snapshot};

pub fn run(case: &Case) -> Result<(), String> {
    let assembly = assembler::try_assemble(&case.text)?;
    let input = assembler::bytes(&assembly.words);
    save(case, "in.spv", Some(&input));
    let build = compile_shader(&input, &case.arguments());
    let output = module_of(&build);
    save(case, "out.spv", output.as_deref());

    let expected = case.expected();
    diagnostics::compare(&expected, &build.diagnostics, |it| line_of(&it.message, &assembly))?;
    case.check_assertions(output.is_some(), check::has_directives(&case.text))?;
    let Some(output) = output else { return Ok(()) };
    let listing = disassemble(&output, &assembly.global_names)?;
    check_output(case, &input, &output, &listing)
        .map_err(|why| format!("{why}\nThe output is:\n{listing}"))
}

fn check_output(case: &Case, input: &[u8], output: &[u8], listing: &str) -> Result<(), String> {
    let read = |module: &[u8]| compile_shader(module, &["--passes", "none", "--verify-each"]);
    let again = read(output);
    if again.output.is_none() {
        return Err(format!("respin rejects its own output: {:?}", again.diagnostics));
    }
    if case.has("UNCHANGED") && module_of(&read(input)).as_deref() != Some(output) {
        return Err("the output differs from that of `--passes none`".into());
    }
    check::check(&case.text, listing)?;
    execution::check_shader(case, input, output)?;
    // Last, so that no output is blessed that fails another check.
    snapshot::check(case, listing)
}

fn module_of(build: &Build) -> Option<Vec<u8>> {
    build.output.as_ref().map(|output| output.bytes().to_vec())
}

/// The line of the word that a message names, unless the case only implies that word.
fn line_of(message: &str, assembly: &Assembly) -> Option<usize> {
    let (_, end) = message.rsplit_once("at word ")?;
    let word: usize = end.trim_end_matches(')').parse().ok()?;
    assembly.lines.get(word).copied().filter(|&line| line > 0)
}

/// Leaves a module below `target/tmp`, for other tools to look at.
fn save(case: &Case, extension: &str, module: Option<&[u8]>) {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(&case.path).with_extension(extension);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    match module {
        Some(module) => fs::write(path, module).unwrap(),
        None if path.exists() => fs::remove_file(path).unwrap(),
        None => {}
    }
}
