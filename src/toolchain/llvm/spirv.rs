//! From text to SPIR-V, through `llc` or `llvm-spirv`.

use std::ops::RangeInclusive;

use super::bitcode::assemble_with;
use super::failure::{Failure, ToolMessage};
use super::lines;
use super::run::{failed, run};
use super::text::{TYPED, Text};
use super::tools::{Program, Tool, VERSIONS};
use crate::toolchain::SPIRV_TARGET;

/// Before LLVM 20 the SPIR-V back end was experimental, and not built by default.
const BACK_END: RangeInclusive<u32> = 20..=*VERSIONS.end();
/// The translators that do not need typed pointers.
const OPAQUE_TRANSLATOR: RangeInclusive<u32> = 17..=*VERSIONS.end();

/// SPIR-V, from the translator for typed pointers and from LLVM's back end for opaque ones.
pub fn to_spirv(text: &Text, stop: &dyn Fn() -> bool) -> Result<Vec<u8>, Failure> {
    let triple = spirv_triple(text.triple)?;
    // Naming just one of the two programs chooses it.
    let uses_back_end = match (Tool::Llc.is_named(), Tool::Translator.is_named()) {
        (true, false) => true,
        (false, true) => false,
        _ => !text.typed_pointers,
    };
    if uses_back_end && let Some(llc) = Tool::Llc.find(BACK_END, stop)?.last() {
        return through_back_end(llc, text, &triple, stop);
    }
    let versions = if text.typed_pointers { TYPED } else { OPAQUE_TRANSLATOR };
    let translators = Tool::Translator.find(versions.clone(), stop)?;
    let Some(newest) = translators.last() else {
        let purpose = format!("SPIR-V from {} pointers", text.pointers());
        return Err(match uses_back_end {
            true => Tool::Llc.missing(&purpose, BACK_END, *BACK_END.end()).note(format!(
                "llvm-spirv {} or later would do as well",
                OPAQUE_TRANSLATOR.start()
            )),
            false => Tool::Translator.missing(&purpose, versions, text.best()),
        }
        .into());
    };
    through_translator(&translators, newest, text, stop)
}

fn through_back_end(
    llc: &Program,
    text: &Text,
    triple: &str,
    stop: &dyn Fn() -> bool,
) -> Result<Vec<u8>, Failure> {
    let options = ["-O0", &format!("-mtriple={triple}"), "-filetype=obj"];
    // LLVM promises to read older bitcode, but not older text.
    let readable = text.versions_up_to(llc.version);
    let is_older = llc.version > Some(text.best());
    if is_older && !Tool::As.find(readable.clone(), stop)?.is_empty() {
        let (_, bitcode) = assemble_with(text, readable, stop)?;
        return convert(llc, &options, &bitcode, stop);
    }
    convert(llc, &options, text.bytes, stop)
}

/// Takes the oldest of the `translators` that reads the bitcode.
fn through_translator(
    translators: &[Program],
    newest: &Program,
    text: &Text,
    stop: &dyn Fn() -> bool,
) -> Result<Vec<u8>, Failure> {
    let (version, bitcode) = assemble_with(text, text.versions_up_to(newest.version), stop)?;
    let translator = translators.iter().find(|it| it.version >= version).unwrap_or(newest);
    // The old translators choose 1.4 for any `nsw`, and then break its rules. This mostly gives 1.0.
    let limit = text.typed_pointers.then_some("--spirv-max-version=1.3");
    let binary = convert(translator, limit.as_slice(), &bitcode, stop)?;
    if text.typed_pointers && lines::has_only_lines(text.bytes) {
        return Ok(lines::without_debug_set(&binary).unwrap_or(binary));
    }
    Ok(binary)
}

fn spirv_triple(triple: Option<&str>) -> Result<String, Failure> {
    let architecture = triple.and_then(|triple| triple.split('-').next()).unwrap_or_default();
    match (architecture, triple) {
        ("spir", _) => Ok("spirv32".into()),
        ("spir64", _) => Ok("spirv64".into()),
        (_, Some(triple)) if triple.starts_with("spirv32") || triple.starts_with("spirv64") => {
            Ok(triple.into())
        }
        _ => {
            let target =
                triple.map_or("no target".into(), |triple| format!("the target `{triple}`"));
            let message = format!("SPIR-V needs a SPIR module, and this one has {target}");
            let help = "compile it with `--target=spir64`, or write bitcode";
            Err(ToolMessage::error(SPIRV_TARGET, (), message).help(help).into())
        }
    }
}

fn convert(
    program: &Program,
    options: &[&str],
    input: &[u8],
    stop: &dyn Fn() -> bool,
) -> Result<Vec<u8>, Failure> {
    let finished = run(program, options, input, stop)?;
    if finished.status.success() {
        return Ok(finished.stdout);
    }
    Err(failed(program, &finished, "cannot make SPIR-V of the compiled module").into())
}
