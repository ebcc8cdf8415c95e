//! What clang's options mean to the built-in front end.

use std::path::PathBuf;

use super::ClangCommand;
use crate::front::opencl::{Contraction, Rules, Settings, WarningLevels};
use crate::ir::Flags;
use crate::toolchain::flags::{Argument, Meaning, Takes};
use crate::toolchain::headers::folders_in_variable;
use crate::toolchain::{normalized, path_from_bytes};

/// Why the built-in front end cannot do as the options say.
pub enum Refusal {
    /// It names what only clang has, as in "the option `-fsanitize=address`".
    NeedsClang(String),
    /// It says what is wrong with an option, for clang too.
    Mistake(String),
}

/// What the options have said so far.
struct Draft {
    rules: Rules,
    macros: Vec<(String, bool)>,
    quote_dirs: Vec<PathBuf>,
    include_dirs: Vec<PathBuf>,
    system_dirs: Vec<PathBuf>,
    /// These are searched last.
    last_dirs: Vec<PathBuf>,
    forced_includes: Vec<PathBuf>,
    warnings: WarningLevels,
    contraction: Option<Contraction>,
}

impl ClangCommand {
    /// The ways to read the source, in order of preference.
    pub fn built_in_settings(&self) -> Result<Vec<Settings>, Refusal> {
        let mut all = vec![self.own_settings()?];
        if let Some(as_version2) = self.as_version2() {
            all.push(as_version2.own_settings()?);
        }
        if self.device.is_portable() && !self.device.has_fp64() {
            all = all.into_iter().flat_map(without_and_with_doubles).collect();
        }
        Ok(all)
    }

    fn own_settings(&self) -> Result<Settings, Refusal> {
        let options = &self.options;
        if let Some(standard) = &options.standard {
            check_standard(standard)?;
        }
        let mut draft = Draft {
            rules: Rules::new(self.device.clone(), self.language()),
            macros: options.defines.iter().map(|define| (define.clone(), true)).collect(),
            quote_dirs: Vec::new(),
            include_dirs: options.include_dirs.clone(),
            system_dirs: Vec::new(),
            last_dirs: Vec::new(),
            forced_includes: Vec::new(),
            warnings: WarningLevels::default(),
            contraction: None,
        };
        draft.rules.has_debug_info = options.wants_debug_info();
        for argument in options.flags() {
            draft.apply(&argument)?;
        }
        Ok(draft.finish())
    }
}

/// `--no-fp64` alone only warns of doubles, so code that has some keeps the precision of its literals.
fn without_and_with_doubles(settings: Settings) -> [Settings; 2] {
    let without = Rules { forbids_double: true, ..Rules::clone(&settings.rules) };
    let with = Rules { has_fp64: true, ..Rules::clone(&settings.rules) };
    [without, with].map(|rules| Settings { rules: rules.into(), ..settings.clone() })
}

impl Draft {
    fn apply(&mut self, argument: &Argument<[u8]>) -> Result<(), Refusal> {
        let word = String::from_utf8_lossy(argument.word);
        let needs_clang = || Refusal::NeedsClang(format!("the option `{word}`"));
        let flag = argument.flag.ok_or_else(needs_clang)?;
        if flag.takes != Takes::Nothing && argument.value.is_none() {
            return Err(Refusal::Mistake(format!("`{word}` needs a value")));
        }
        let value = String::from_utf8_lossy(argument.value.unwrap_or_default());
        let path = || path_from_bytes(argument.value.unwrap_or_default());
        match (flag.meaning, flag.name) {
            (Meaning::Define, _) => self.macros.push((value.into(), true)),
            (Meaning::Undefine, _) => self.macros.push((value.into(), false)),
            (Meaning::Include, _) => self.include_dirs.push(path()),
            (_, "-iquote") => self.quote_dirs.push(path()),
            (_, "-isystem") => self.system_dirs.push(path()),
            (_, "-idirafter") => self.last_dirs.push(path()),
            // It becomes an `#include`, in which nothing can be escaped.
            (_, "-include") if value.contains(['"', '\n', '\r']) => {
                return Err(Refusal::Mistake(format!("no `#include` can name {value:?}")));
            }
            (_, "-include") => self.forced_includes.push(path()),
            (Meaning::Target, _) => match value.split('-').next() {
                Some("spir" | "spirv32") => self.rules.address_bits = 32,
                Some("spir64" | "spirv64") => self.rules.address_bits = 64,
                _ => return Err(Refusal::NeedsClang(format!("the target `{value}`"))),
            },
            (Meaning::Standard, _) => check_standard(&value)?,
            // These pass options on to other programs.
            (Meaning::Warning, _) if value.contains(',') => return Err(needs_clang()),
            (Meaning::Warning, _) => self.warnings.apply(&word["-W".len()..]),
            (Meaning::NoWarnings, _) => self.warnings.silence(),
            (_, "-cl-") => return Err(Refusal::Mistake(format!("unknown option `{word}`"))),
            (_, "-ffp-contract=") => self.contraction = Some(contraction(&value)?),
            // The command's device, its options or the driver have these.
            (Meaning::Extensions | Meaning::DebugInfo | Meaning::NoDebugInfo, _) => {}
            (Meaning::OpenClHint | Meaning::NoOptimisation | Meaning::Depfile, _) => {}
            // These allow or ask for what the front end does anyway.
            (_, "-cl-mad-enable" | "-finclude-default-header" | "-fdeclare-opencl-builtins") => {}
            (_, name) => apply_switch(&mut self.rules, name).ok_or_else(needs_clang)?,
        }
        Ok(())
    }

    fn finish(self) -> Settings {
        let is_fast = self.rules.fast_math.contains(Flags::CONTRACT);
        let implied = if is_fast { Contraction::Fast } else { Contraction::On };
        let system_dirs =
            [self.system_dirs, folders_in_variable("C_INCLUDE_PATH"), self.last_dirs].concat();
        let mut own_dirs = [self.include_dirs, folders_in_variable("CPATH")].concat();
        // As in clang, a folder that is named both ways is a system's.
        own_dirs.retain(|own| system_dirs.iter().all(|it| normalized(it) != normalized(own)));
        Settings {
            rules: self.rules.into(),
            macros: self.macros,
            quote_dirs: self.quote_dirs,
            system_dir_count: system_dirs.len(),
            include_dirs: [own_dirs, system_dirs].concat(),
            forced_includes: self.forced_includes,
            warnings: self.warnings,
            contraction: self.contraction.unwrap_or(implied),
        }
    }
}

/// `None` if the front end has no such switch.
fn apply_switch(rules: &mut Rules, name: &str) -> Option<()> {
    match name {
        "-cl-fast-relaxed-math" | "-ffast-math" => rules.fast_math |= Flags::FAST,
        "-fno-fast-math" => rules.fast_math = Flags::empty(),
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
        "-fwrapv" | "-fno-strict-overflow" => rules.wraps = true,
        "-fno-wrapv" => rules.wraps = false,
        "-fstrict-aliasing" => rules.has_strict_aliasing = true,
        "-fno-strict-aliasing" => rules.has_strict_aliasing = false,
        _ => return None,
    }
    Some(())
}

fn contraction(name: &str) -> Result<Contraction, Refusal> {
    match name {
        "off" => Ok(Contraction::Off),
        "on" => Ok(Contraction::On),
        "fast" | "fast-honor-pragmas" => Ok(Contraction::Fast),
        _ => Err(Refusal::Mistake(format!("`-ffp-contract` takes off, on or fast, not `{name}`"))),
    }
}

fn check_standard(name: &str) -> Result<(), Refusal> {
    match name.to_ascii_uppercase().as_str() {
        "CL" | "CL1.0" | "CL1.1" | "CL1.2" | "CL2.0" | "CL3.0" => Ok(()),
        other if other.starts_with("CLC++") => Err(Refusal::NeedsClang("C++ for OpenCL".into())),
        _ => Err(Refusal::Mistake(format!("`{name}` is no version of OpenCL C"))),
    }
}
