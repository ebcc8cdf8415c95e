//! What clang's options mean to the built-in front end.

use std::path::PathBuf;

use super::ClangCommand;
use crate::diagnostic::{Diagnostic, Place};
use crate::front::opencl::{Contraction, Rules, Settings, WarningLevels, unsupported};
use crate::ir::Flags;
use crate::toolchain::flags::Meaning;

/// What the options have said so far.
struct Draft {
    rules: Rules,
    macros: Vec<(String, bool)>,
    quote_dirs: Vec<PathBuf>,
    include_dirs: Vec<PathBuf>,
    /// These are searched last.
    system_dirs: Vec<PathBuf>,
    forced_includes: Vec<PathBuf>,
    warnings: WarningLevels,
    contraction: Option<Contraction>,
}

impl ClangCommand {
    pub fn built_in_settings(&self) -> Result<Settings, Box<Diagnostic>> {
        let options = &self.options;
        let mut draft = Draft {
            rules: Rules::new(self.device.clone(), self.language()),
            macros: options.defines.iter().map(|define| (define.clone(), true)).collect(),
            quote_dirs: Vec::new(),
            include_dirs: options.include_dirs.clone(),
            system_dirs: Vec::new(),
            forced_includes: Vec::new(),
            warnings: WarningLevels::default(),
            contraction: None,
        };
        draft.rules.has_debug_info = options.wants_debug_info();
        for argument in options.flags() {
            let word = options.arguments[*argument.positions().start()].to_string_lossy();
            let value = String::from_utf8_lossy(argument.value.unwrap_or_default());
            if !draft.apply(argument.meaning(), &word, &value) {
                return Err(unsupported(Place::Module, &format!("the option `{word}`")).into());
            }
        }
        let Draft {
            rules,
            macros,
            quote_dirs,
            include_dirs,
            system_dirs,
            forced_includes,
            warnings,
            contraction,
        } = draft;
        let implied = if rules.fast_math.contains(Flags::CONTRACT) {
            Contraction::Fast
        } else {
            Contraction::On
        };
        let (include_dirs, contraction) =
            ([include_dirs, system_dirs].concat(), contraction.unwrap_or(implied));
        Ok(Settings {
            rules: rules.into(),
            macros,
            quote_dirs,
            include_dirs,
            forced_includes,
            warnings,
            contraction,
        })
    }
}

impl Draft {
    /// Returns whether the front end can do as the option says.
    fn apply(&mut self, meaning: Meaning, word: &str, value: &str) -> bool {
        match meaning {
            Meaning::Define | Meaning::Undefine => {
                self.macros.push((value.into(), meaning == Meaning::Define))
            }
            Meaning::Include => self.include_dirs.push(value.into()),
            Meaning::SearchFolder if word.starts_with("-iquote") => {
                self.quote_dirs.push(value.into())
            }
            Meaning::SearchFolder => self.system_dirs.push(value.into()),
            Meaning::ForcedHeader if word.starts_with("-include") => {
                self.forced_includes.push(value.into())
            }
            Meaning::Target => match value.split('-').next() {
                Some("spir" | "spirv32") => self.rules.address_bits = 32,
                Some("spir64" | "spirv64") => self.rules.address_bits = 64,
                _ => return false,
            },
            Meaning::Standard => return !value.contains("++"),
            Meaning::Warning => self.warnings.apply(word.trim_start_matches("-W")),
            Meaning::NoWarnings => self.warnings.silence(),
            Meaning::Extensions
            | Meaning::OpenClHint
            | Meaning::NoOptimisation
            | Meaning::DebugInfo
            | Meaning::NoDebugInfo => {}
            _ => return self.apply_by_name(word),
        }
        true
    }

    fn apply_by_name(&mut self, word: &str) -> bool {
        let rules = &mut self.rules;
        match word {
            "-cl-fast-relaxed-math" | "-ffast-math" => rules.fast_math |= Flags::FAST,
            "-cl-unsafe-math-optimizations" => {
                rules.fast_math |= Flags::FAST - Flags::NNAN - Flags::NINF
            }
            "-cl-finite-math-only" => rules.fast_math |= Flags::NNAN | Flags::NINF,
            "-cl-no-signed-zeros" => rules.fast_math |= Flags::NSZ,
            "-cl-denorms-are-zero" => rules.flushes_denormals = true,
            "-cl-fp32-correctly-rounded-divide-sqrt" => rules.rounds_division_correctly = true,
            "-cl-single-precision-constant" => rules.has_single_precision_constants = true,
            "-cl-kernel-arg-info" => rules.names_kernel_arguments = true,
            "-cl-uniform-work-group-size" => rules.has_uniform_work_groups = true,
            "-fwrapv" => rules.wraps = true,
            "-fno-wrapv" => rules.wraps = false,
            "-fstrict-aliasing" => rules.has_strict_aliasing = true,
            "-fno-strict-aliasing" => rules.has_strict_aliasing = false,
            "-ffp-contract=off" => self.contraction = Some(Contraction::Off),
            "-ffp-contract=on" => self.contraction = Some(Contraction::On),
            "-ffp-contract=fast" => self.contraction = Some(Contraction::Fast),
            // These allow or ask for what the front end does anyway.
            "-cl-mad-enable"
            | "-finclude-default-header"
            | "-fdeclare-opencl-builtins"
            | "-Xclang" => {}
            _ => return false,
        }
        true
    }
}
