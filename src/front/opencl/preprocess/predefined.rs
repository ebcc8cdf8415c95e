//! The text that precedes a program's first line.

use std::fmt::Write;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::front::opencl::settings::Settings;
use crate::front::opencl::text::File;
use crate::ir::Flags;

/// The macros and types that the specification gives every program. It has no function.
const PRELUDE: &str = include_str!("prelude.h");

pub fn prelude(settings: &Settings) -> File {
    let rules = &settings.rules;
    let mut text = String::with_capacity(PRELUDE.len() + 4096);
    let (major, minor) = rules.version;
    _ = writeln!(text, "#define __OPENCL_C_VERSION__ {}", 100 * major + 10 * minor);
    _ = writeln!(text, "#define __POINTER_WIDTH__ {}", rules.address_bits);
    let is_finite = rules.fast_math.contains(Flags::NNAN | Flags::NINF);
    _ = writeln!(text, "#define __FINITE_MATH_ONLY__ {}", u8::from(is_finite));
    if rules.fast_math.contains(Flags::FAST) {
        text.push_str("#define __FAST_RELAXED_MATH__ 1\n");
    }
    for (name, value) in rules.device.predefined_macros(rules.version) {
        _ = writeln!(text, "#define {name} {value}");
    }
    text.push_str(PRELUDE);
    let mut given = FxHashSet::default();
    for (definition, is_defined) in &settings.macros {
        // As in clang, a definition ends at its first line break.
        let definition = definition.split(['\n', '\r']).next().unwrap_or_default();
        let (name, value) = definition.split_once('=').unwrap_or((definition, "1"));
        // The user overrules a predefined macro, and is warned only of their own second definition.
        let bare_name = name.split('(').next().unwrap_or_default();
        if *is_defined && given.insert(bare_name) && is_name(bare_name) {
            _ = writeln!(text, "#undef {bare_name}");
        }
        _ = match is_defined {
            // The comment keeps a last backslash from joining the next line.
            true => writeln!(text, "#define {name} {value} /**/"),
            false => writeln!(text, "#undef {name}"),
        };
    }
    for path in &settings.forced_includes {
        _ = writeln!(text, "#include \"{}\"", path.display());
    }
    File::new("<built-in>".into(), Arc::new(text.into_bytes()))
}

/// Any other would be a mistake twice.
fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first == '_' || first.is_ascii_alphabetic())
        && text.chars().all(|it| it == '_' || it.is_ascii_alphanumeric())
}
