//! Which format an output's name asks for.

use std::path::Path;

use super::product::Product;
use crate::cli::errors::{Fallible, wrong_call};
use crate::driver::{Format, Language, has_extension};

/// The formats that respin does not write, with their extensions. Any other name, such as `out` or
/// `k.tmp`, promises nothing.
const OTHER_FORMATS: &[(&str, &[&str])] = &[
    ("PTX", &["ptx"]),
    ("an NVIDIA binary", &["cubin", "fatbin", "sass"]),
    ("an AMD code object", &["hsaco", "co"]),
    ("an Intel binary", &["zebin", "gen", "isa", "visa", "visaasm"]),
    ("an FPGA image", &["aocx", "xclbin"]),
    ("DirectX bytecode", &["dxil", "dxbc", "cso"]),
    ("Metal", &["metal", "msl", "air", "metallib"]),
    ("GLSL", &["glsl", "vert", "frag", "comp", "geom", "tesc", "tese"]),
    ("HLSL", &["hlsl"]),
    ("WGSL", &["wgsl"]),
    ("C or C++", &["c", "cc", "cpp", "cxx", "i"]),
    ("MLIR", &["mlir"]),
    ("WebAssembly", &["wasm", "wat"]),
    ("SPIR-V assembly", &["spvasm", "spt"]),
    ("SPIR 1.2", &["spir"]),
    ("assembly", &["s", "asm"]),
    ("an object file", &["o", "obj", "elf"]),
    ("a library", &["a", "lib", "so", "dll", "dylib"]),
    ("a program", &["exe"]),
    ("JSON", &["json"]),
];

/// The format for `output`, or `None` if that is left to the device. With `--emit`, the user has
/// said what the file holds, whatever its name.
pub fn choose_format(output: &Path, emit: Option<Format>) -> Fallible<Option<Format>> {
    if emit.is_some() {
        return Ok(emit);
    }
    let Some(promised) = other_format(output) else {
        return Ok(Language::of_path(output).and_then(Language::format));
    };
    let describe = |it: Format| format!("{} (.{})", it.language().title(), it.extension());
    let formats: Vec<_> = Format::all().map(describe).collect();
    let message =
        format!("the name `{}` promises {promised}, which respin does not write", output.display());
    let error = wrong_call(output, message).note(format!("it writes {}", formats.join(", ")));
    // The name of a source is refused even then.
    let help = match Product::Module.judge_name(output) {
        Some(_) => "use one of these extensions",
        None => "use one of these extensions, or choose the format with `--emit`",
    };
    Err(error.help(help).into())
}

fn other_format(output: &Path) -> Option<&'static str> {
    match Language::of_path(output) {
        Some(language) if language.format().is_none() => Some(language.title()),
        Some(_) => None,
        None => {
            let row =
                OTHER_FORMATS.iter().find(|(_, extensions)| has_extension(output, extensions));
            row.map(|&(title, _)| title)
        }
    }
}
