//! All that clang is told: the user's options, and the device.
//!
//! For SPIR, clang assumes a device that has everything. Three things make it the real one:
//!
//! | Means | Does |
//! |--|--|
//! | `-cl-ext` | Switches the types and the parts of the language that clang knows |
//! | `-D` | Defines the device's macros. clang declares most builtins if their macro is defined |
//! | The prelude, a header that is never on disk | Undefines what clang's own header defined regardless, and declares the builtins that clang does not |
//!
//! The user's arguments come last, and a macro that they name is left to them.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::sync::Arc;

use super::options::ClangOptions;
use crate::device::Device;
use crate::toolchain::{CLANG_ARGUMENT, ClangMessage, messages};

/// They need a pragma, and tell nothing of the device.
const CLANG_EXTENSIONS: [&str; 5] = [
    "cl_clang_storage_class_specifiers",
    "__cl_clang_bitfields",
    "__cl_clang_function_pointers",
    "__cl_clang_non_portable_kernel_param_types",
    "__cl_clang_variadic_functions",
];

/// Warnings that clang 15 to 22 made errors, although drivers build such code and it is right.
const TOLERATED: [&str; 4] = [
    "incompatible-pointer-types",
    "incompatible-function-pointer-types",
    "int-conversion",
    "implicit-int",
];

/// One way to run clang.
#[derive(Clone)]
pub struct ClangCommand {
    pub options: ClangOptions,
    pub(super) device: Arc<Device>,
    /// Extensions and features that the device lacks, but whose types and builtins are declared all
    /// the same. Their macros stay undefined.
    pub(super) overlooked: Vec<&'static str>,
    /// Whether `0.5` is a `float` although `double` is declared.
    pub(super) narrows_literals: bool,
}

impl ClangCommand {
    pub fn new(options: &ClangOptions, device: &Arc<Device>) -> ClangCommand {
        let device = options.with_switched_extensions(device);
        ClangCommand {
            options: options.clone(),
            device,
            overlooked: Vec::new(),
            narrows_literals: false,
        }
    }

    /// The version of OpenCL C that the source is read as.
    pub(super) fn language(&self) -> (u32, u32) {
        self.options.named_language().unwrap_or_else(|| self.newest_opencl1())
    }

    /// What a driver takes where no version is named.
    fn newest_opencl1(&self) -> (u32, u32) {
        if self.device.is_portable() {
            return (1, 2);
        }
        self.device.opencl_c_versions().filter(|&version| version < (2, 0)).max().unwrap_or((1, 2))
    }

    /// The command to try if this one fails. Whoever gives `--target-env`, or a device for which 2.0
    /// is lowered to 1.2, may well have 2.0 source and not have said so.
    pub fn as_version2(&self) -> Option<ClangCommand> {
        let device = &self.device;
        let has_language = device.opencl_c_versions().any(|language| language == (1, 2));
        let version = device.opencl_version()?;
        let is_lowered = version == (1, 2) && has_language;
        if self.options.names_standard() || !(device.is_portable() || is_lowered) {
            return None;
        }
        let mut command = self.clone();
        command.options.standard = Some("CL2.0".into());
        Some(command)
    }

    /// Why the device cannot have this version of the language. Later ones are lowered only to 1.2.
    pub fn objection(&self) -> Option<ClangMessage> {
        let (major, minor) = self.newest_opencl1();
        let language = self.language();
        let is_listed = self.device.opencl_c_versions().any(|version| version == language);
        if (major, minor) == (1, 2) || language <= (major, minor) || is_listed {
            return None;
        }
        let name = self.device.name();
        let (named_major, named_minor) = language;
        let text = format!("the device `{name}` has no OpenCL C {named_major}.{named_minor}");
        let error = ClangMessage::error(CLANG_ARGUMENT, None, text);
        Some(error.help(format!("pass `-cl-std=CL{major}.{minor}`, or no `-cl-std`")))
    }

    /// Whether respin describes the device. For a target such as `nvptx64`, clang knows more of it
    /// than the portable device does.
    pub(super) fn describes_device(&self) -> bool {
        !self.device.is_portable() || self.options.targets_spir()
    }

    /// The extensions and the features whose macros the source sees.
    pub(super) fn offered(&self) -> BTreeSet<String> {
        self.device.offers(self.language(), &[])
    }

    /// Those whose types and builtins it can use.
    pub(super) fn declared(&self) -> BTreeSet<String> {
        self.device.offers(self.language(), &self.overlooked)
    }

    /// All of clang's arguments but the action, the prelude and the files.
    pub(super) fn words(&self) -> Vec<OsString> {
        let target = if self.device.address_bits() == Some(32) { "spir" } else { "spir64" };
        let (major, minor) = self.newest_opencl1();
        let standard =
            self.options.standard.clone().unwrap_or_else(|| format!("CL{major}.{minor}"));
        let mut own = vec![format!("--target={target}")];
        // -O2 gives alias and lifetime information and no `optnone`, but its passes must not run.
        own.extend(["-O2", "-Xclang", "-disable-llvm-passes", "-ferror-limit=0"].map(String::from));
        own.extend(self.device_words());
        if !self.options.arguments.iter().any(|word| word == "-Werror") {
            own.extend(TOLERATED.map(|warning| format!("-Wno-error={warning}")));
        }
        // See `is_about_offered_pragma`.
        own.push("-Wno-error=ignored-pragmas".into());
        own.push(format!("-cl-std={standard}"));

        let mut words: Vec<OsString> = own.into_iter().map(OsString::from).collect();
        words.extend(self.options.words());
        if !self.options.wants_debug_info() {
            // Only to place diagnostics, so paths stay as the user spelled them.
            words.extend(["-gline-tables-only", "-fdebug-compilation-dir=."].map(OsString::from));
        }
        // In one process, so that killing it ends the work; and leaving no crash report behind.
        words.extend(["-fintegrated-cc1", "-fno-crash-diagnostics"].map(OsString::from));
        // Some clangs have no use for a valid option such as -cl-denorms-are-zero.
        words.push("-Qunused-arguments".into());
        words.extend(messages::FORMAT.iter().map(OsString::from));
        words
    }

    fn device_words(&self) -> Vec<String> {
        let mut words = Vec::new();
        let mut macros = self.device.predefined_macros(self.language());
        if self.describes_device() {
            let declared = self.declared();
            let names: Vec<&str> =
                declared.iter().map(|it| &**it).chain(CLANG_EXTENSIONS).collect();
            words.extend(["-Xclang".into(), format!("-cl-ext=-all,+{}", names.join(",+"))]);
            macros.extend(declared.into_iter().map(|name| (name, "1".into())));
        } else {
            macros.retain(|name, _| name == "__OPENCL_VERSION__");
        }
        let given = self.options.given_macros();
        macros.retain(|name, _| !given.contains_key(name));
        words.extend(macros.iter().map(|(name, value)| format!("-D{name}={value}")));
        if self.narrows_literals {
            words.push("-cl-single-precision-constant".into());
        }
        words
    }

    /// The header that clang reads after its own, and before the user's.
    pub(super) fn prelude(&self) -> Option<String> {
        if !self.describes_device() {
            return None;
        }
        let given = self.options.given_macros();
        let declared = self.declared();
        let portable = Device::portable();
        // clang's header defines some of these on any SPIR target, even against a `-U`.
        let is_stray = |name: &&str| !declared.contains(*name) || given.contains_key(*name);
        let images = "__IMAGE_SUPPORT__";
        let has_images = self.device.has("__opencl_c_images");
        let mut strays: Vec<&str> = portable.names().filter(is_stray).collect();
        strays.extend((!has_images).then_some(images));

        let mut text = String::from("#pragma clang system_header\n#line 1 \"<built-in>\"\n");
        text += &undefining(strays.iter().copied(), &given);
        // With -cl-no-stdinc there are no types to declare anything with.
        text += "#ifdef _OPENCL_BASE_H_\n";
        text += include_str!("declarations.h");
        if !self.overlooked.is_empty() {
            // The builtins inside clang would go with their macros. Those of this header stay.
            text += "#include <opencl-c.h>\n";
            // That header has strays of its own.
            text += &undefining(strays.into_iter(), &given);
            text += &undefining(self.macros_of_overlooked_types(), &given);
        }
        text += "#endif\n";
        text += &undefining(declared.difference(&self.offered()).map(|it| &**it), &given);
        Some(text)
    }

    /// Whether this warns of `#pragma OPENCL EXTENSION` for an extension whose macro is defined.
    /// clang has its own list of those that take one.
    pub(super) fn is_about_offered_pragma(&self, message: &ClangMessage) -> bool {
        let text = &message.message;
        !message.is_error()
            && text.contains("OpenCL extension '")
            && text.split('\'').nth(1).is_some_and(|name| self.offered().contains(name))
    }
}

/// Directives that undefine those of `names` that the user does not define.
fn undefining<'a>(names: impl Iterator<Item = &'a str>, given: &BTreeMap<String, bool>) -> String {
    let names = names.filter(|&name| given.get(name) != Some(&true));
    names.flat_map(|name| ["#undef ", name, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(line: &str) -> ClangCommand {
        let arguments = line.split(' ').map(OsString::from).collect();
        let options = ClangOptions { arguments, ..ClangOptions::default() };
        ClangCommand::new(&options, &Device::portable())
    }

    fn has_word(line: &str, word: &str) -> bool {
        command(line).words().contains(&word.into())
    }

    #[test]
    fn the_users_own_arguments_win() {
        assert!(has_word("-w", "-D__OPENCL_VERSION__=120"));
        assert!(has_word("-std=cl3.0", "-D__OPENCL_VERSION__=300"));
        assert!(!has_word("-D __OPENCL_VERSION__=110", "-D__OPENCL_VERSION__=120"));
        assert!(!has_word("-Xclang -cl-ext=-cl_khr_fp16", "-Dcl_khr_fp16=1"));
        assert!(has_word("-Xclang -cl-ext=-all,+cl_amd_media_ops", "-Dcl_amd_media_ops=1"));
        assert!(!has_word("--target=nvptx64", "-Dcl_khr_fp16=1"));
        let undefines =
            |line| command(line).prelude().unwrap().contains("#undef cl_khr_subgroups\n");
        assert!(undefines("-Ucl_khr_subgroups") && !undefines("-w"));
        assert!(!undefines("-Xclang -cl-ext=-all -Dcl_khr_subgroups"));
    }

    #[test]
    fn the_language_is_the_newest_of_1x_that_the_profile_lists() {
        let profile = "opencl = '3.0'\nopencl-c = ['1.0', '1.1', '3.0']";
        let mut profile: crate::device::Profile = toml::from_str(profile).unwrap();
        profile.name = Some("old".into());
        let device = Arc::new(Device::new(profile));
        let command = |standard: Option<&str>| {
            let options = ClangOptions { standard: standard.map(Into::into), ..Default::default() };
            ClangCommand::new(&options, &device)
        };
        assert!(command(None).words().contains(&"-cl-std=CL1.1".into()));
        assert!(command(Some("CL3.0")).objection().is_none());
        assert!(command(Some("CL1.2")).objection().unwrap().message.ends_with("no OpenCL C 1.2"));
    }

    #[test]
    fn hints_to_a_vendors_driver_do_not_reach_clang() {
        let plain = command("-w").words();
        assert_eq!(command("-cl-nv-arch sm_70 -w -cl-intel-gtpin-rera").words(), plain);
    }
}
