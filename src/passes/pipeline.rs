//! Which passes run, and in what order.

use std::sync::Arc;

use super::module::{ModulePass, device_check};
use super::{Inspection, Kind, Part, Pass, Promises, find, lower};
use crate::builtins::kernel_of_body;
use crate::device::{Abi, Device, VulkanEnv};
use crate::ir::shader::Strip;
use crate::ir::{Capabilities, Format, Module};

/// How much to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum OptLevel {
    /// Only lowers.
    O0,
    /// `-O1`.
    O1,
    /// `-O2`, the default.
    #[default]
    O2,
    /// `-Os`, which is `-O2` without what makes code larger.
    Os,
    /// `-O3`, which spends compile time and code size on run time.
    O3,
}

/// What the user asked to have done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// Exactly these passes, whatever the level and the ABI. `--passes` sets it, through
    /// [`parse_options`](crate::cli::parse_options).
    pub passes: Option<Vec<&'static Pass>>,
    /// How much to optimise, unless `passes` are given.
    pub level: OptLevel,
    /// What the module is compiled for, with all adjustments made.
    pub device: Arc<Device>,
    /// The version of LLVM that must be able to read text and bitcode output. The default is the
    /// input's own dialect. `--llvm-version` sets it, or else the device that `--device` names.
    pub llvm_version: Option<u32>,
    /// Keep only the kernels and what they reach.
    pub whole_program: bool,
    /// The Vulkan that must load a shader. The default is any that loads the input.
    pub vulkan: Option<VulkanEnv>,
    /// What to leave out of a shader.
    pub strip: Strip,
    /// What the host promises of its launches.
    pub promises: Promises,
    /// The device, and the settings of the lowering passes.
    pub lowering: lower::Options,
    /// What the result is written as. A session sets this from its own options.
    #[doc(hidden)]
    pub format: Format,
    /// Narrows what the passes may create, beyond what the input and the format do.
    #[doc(hidden)]
    pub limits: Capabilities,
    /// Verify each function after each pass.
    pub verify_each: bool,
    /// What to show of the passes' work, which only the command line does.
    #[doc(hidden)]
    pub inspection: Inspection,
}

/// A part of the pipeline that finishes before the next begins.
#[derive(Clone, Debug)]
pub enum Stage {
    /// Passes that each function goes through by itself, callees first.
    Functions(Vec<&'static Pass>),
    /// One pass's work on the whole module.
    Module(&'static Pass, ModulePass),
}

impl Stage {
    /// How many of the leading stages a check runs to their end. Of the next, which is a stage of
    /// functions, it runs only the passes that can object to the input.
    pub fn checked_in_full(stages: &[Stage]) -> usize {
        let lowers =
            |stage: &Stage| matches!(stage, Stage::Module(pass, _) if pass.kind == Kind::Lower);
        let after_lowering = stages.iter().rposition(lowers).map_or(0, |last| last + 1);
        let modules = stages[after_lowering..].iter();
        after_lowering + modules.take_while(|stage| matches!(stage, Stage::Module(..))).count()
    }

    /// The pipeline as a check sees it. Its last stage has all the function passes that it does not
    /// run in full, so that it can take one function to the end. The optimisations of the whole
    /// module between them are left out.
    pub fn for_check(mut stages: Vec<Stage>) -> Vec<Stage> {
        let mut rest = Vec::new();
        for stage in stages.split_off(Stage::checked_in_full(&stages)) {
            if let Stage::Functions(passes) = stage {
                rest.extend(passes);
            }
        }
        stages.push(Stage::Functions(rest));
        stages
    }
}

impl Recipe {
    /// The pipeline for a module. It has a stage of functions, if only an empty one, and one
    /// follows each lowering of the whole module.
    #[doc(hidden)]
    pub fn stages(&self, module: &Module) -> Vec<Stage> {
        let mut stages = Vec::new();
        match &self.passes {
            Some(passes) => self.add_listed_stages(&mut stages, passes, module),
            None if module.target.is_shader() => self.add_shader_stages(&mut stages),
            None => self.add_default_stages(&mut stages, module),
        }
        if Stage::checked_in_full(&stages) == stages.len() {
            stages.push(Stage::Functions(Vec::new()));
        }
        stages
    }

    /// The passes of a list, between those that other options ask for.
    fn add_listed_stages(
        &self,
        stages: &mut Vec<Stage>,
        passes: &[&'static Pass],
        module: &Module,
    ) {
        let [whole_program, legalize] = ["whole-program", "legalize"].map(named);
        if self.whole_program {
            add_parts(stages, whole_program, is_module_part);
        }
        for &pass in passes {
            add_parts(stages, pass, |_| true);
        }
        if self.whole_program {
            add_parts(stages, whole_program, |_| true);
        }
        if module.target.capabilities.is_enforced && passes.last() != Some(&legalize) {
            add_parts(stages, legalize, |_| true);
        }
    }

    fn add_default_stages(&self, stages: &mut Vec<Stage>, module: &Module) {
        let target = &module.target;
        let intel = self.device.abi() == Abi::Intel;
        let debugger = intel && target.debug_info;
        let o1 = self.level >= OptLevel::O1;
        let o2 = self.level >= OptLevel::O2;
        let o3 = self.level >= OptLevel::O3;
        let to_opencl12 = lower::ocl20to12::lowers(module);
        // Only disjoint spaces are worth knowing.
        let has_generic_space = target.spaces().has_generic() && target.spaces().is_disjoint(0);
        let generic = has_generic_space && target.opencl_version >= Some((2, 0)) && !to_opencl12;
        // AMDGPU's back end leaves this to the middle-end, while NVPTX's does it itself.
        let infers_spaces = generic || target.is_amdgpu();
        let has_kernel_bodies =
            module.functions.iter().any(|function| kernel_of_body(function.item.name).is_some());
        // Elsewhere a kernel converts its arguments for its body, which the optimiser must see through.
        let defers_kernel_bodies = o1 && has_kernel_bodies && target.passes_declared_types();

        let first = [
            ("whole-program", self.whole_program),
            ("ocl20to12", to_opencl12),
            ("check-device", device_check::applies(target)),
        ];
        let on_functions = [
            ("ocl20to12", lower::ocl20to12::repairs_fences(target)),
            ("define-inline-functions", target.is_opencl()),
            ("igc-add-implicit-gid", debugger),
            ("intel-bridge", intel),
            ("igc-wi-func-analysis", intel),
            ("igc-device-enqueue-func-analysis", intel),
            ("igc-callgraphscc-analysis", intel),
            ("igc-add-implicit-args", intel),
            ("igc-wi-func-resolution", intel),
            ("igc-bfloat-funcs-resolution", true),
            ("igc-device-enqueue-func-resolution", intel),
            ("whole-program", self.whole_program),
            ("defer-kernel-bodies", defers_kernel_bodies),
            ("sroa", o1),
            ("simplify", o1),
            // Without it the optimisations are one run, and each callee is summed up only once.
            ("igc-crossphaseconstprop", lower::has_phases(module)),
            ("flatten", o3),
            ("inline", o1),
            ("inline-hot", o2),
            ("sroa", o1),
            ("fold-local-size", o2),
            ("expand-builtins", o2),
            ("expand-mul24", o3),
            ("infer-address-spaces", o1 && infers_spaces),
            // One `simplify` then tidies up after both. The next is skipped if no more loops turn.
            ("loop-rotate", o2),
            ("simplify", o1),
            ("sccp", o2),
            // The back ends of GPUs copy and fill blocks byte by byte.
            ("loop-idiom", o2 && !target.is_gpu()),
            ("loop-unroll-tiles", o3 && target.is_gpu()),
            ("loop-unroll", o2),
            ("loop-unroll-arrays", o3),
            ("sroa", o1),
            ("infer-address-spaces", o1 && infers_spaces),
            ("loop-rotate", o2),
            ("simplify", o1),
            ("licm", o2),
            ("dse", o1),
            ("loop-deletion", o2),
            ("select-elements", o3),
            ("sroa", o2),
            ("simplify", o2),
            ("loop-unroll-speed", o3),
            ("select-lanes", o3 && target.is_gpu()),
            ("sroa", o3),
            ("simplify", o3),
            ("infer-read-only", o2),
            ("loop-prefetch", o3 && target.is_gpu()),
            ("dce", o3),
            ("merge-branches", o2 && target.is_gpu()),
            ("version-alignment", o3 && target.is_gpu()),
            ("globaldce", o1),
            ("merge-kernel-bodies", o1 && has_kernel_bodies),
            ("igc-clear-implicit-ids", intel),
            ("igc-implicit-gid-restoring", intel),
            ("legalize", target.capabilities.is_enforced),
        ];
        // These depend on a function's callers, so they follow all that is done to it by itself.
        let last = [
            ("legalize", target.capabilities.is_enforced),
            ("whole-program", self.whole_program),
            ("merge-kernel-bodies", !o1 && has_kernel_bodies),
            ("globaldce", o1),
            ("infer-address-spaces", o1 && generic),
            ("globaldce", o1 && generic),
        ];

        add_listed(stages, &first, is_module_part);
        add_listed(stages, &on_functions, is_function_part);
        add_listed(stages, &last, is_module_part);
    }

    /// A shader needs no lowering, and its driver optimises it again for the GPU. So the passes are
    /// those that make it smaller and simpler.
    fn add_shader_stages(&self, stages: &mut Vec<Stage>) {
        let o1 = self.level >= OptLevel::O1;
        let o2 = self.level >= OptLevel::O2;
        let on_functions = [
            ("pass-by-value", o1),
            ("merge-returns", o1),
            ("sroa", o1),
            // It sharpens the inliner's estimates, which is worth its time only for small code.
            ("simplify", self.level == OptLevel::Os),
            ("inline", o1),
            ("private-to-function", o1),
            ("sroa", o1),
            ("whole-vectors", o2),
            ("simplify", o1),
            ("sccp", o2),
            ("loop-unroll", o2),
            ("sroa", o2),
            ("simplify", o2),
            ("dse", o1),
            ("dead-lanes", o2),
            ("hoist", self.level == OptLevel::Os),
            ("loop-deletion", o2),
            ("share-locals", o2),
            ("simplify", self.level == OptLevel::Os),
            ("check-resources", o1),
            ("globaldce", o1),
        ];
        add_listed(stages, &on_functions, is_function_part);
        add_listed(stages, &[("globaldce", o1)], is_module_part);
    }
}

impl Pass {
    /// Whether it keeps a shader's structure and its logical addressing.
    pub fn takes_shaders(&self) -> bool {
        let mut stages = Vec::new();
        Recipe { level: OptLevel::Os, ..Recipe::default() }.add_shader_stages(&mut stages);
        let is_run = |stage: &Stage| match stage {
            Stage::Functions(passes) => passes.contains(&self),
            Stage::Module(pass, _) => *pass == self,
        };
        // The first two are steps of `simplify`, and drivers do the third.
        stages.iter().any(is_run) || ["dce", "simplifycfg", "licm"].contains(&self.name)
    }
}

fn is_module_part(part: &Part) -> bool {
    matches!(part, Part::Module(_))
}

fn is_function_part(part: &Part) -> bool {
    matches!(part, Part::Function(_))
}

/// Appends the wanted parts of each pass that is marked to run.
fn add_listed(stages: &mut Vec<Stage>, list: &[(&str, bool)], is_wanted: fn(&Part) -> bool) {
    for &(name, runs) in list {
        if runs {
            add_parts(stages, named(name), is_wanted);
        }
    }
}

fn named(name: &str) -> &'static Pass {
    find(name).expect("the pass is in the table")
}

/// Appends the wanted parts of a pass. Function passes in a row share a stage.
fn add_parts(stages: &mut Vec<Stage>, pass: &'static Pass, is_wanted: fn(&Part) -> bool) {
    for part in pass.parts.iter().filter(|part| is_wanted(part)) {
        match (part, stages.last_mut()) {
            (Part::Function(_), Some(Stage::Functions(passes))) => passes.push(pass),
            (Part::Function(_), _) => stages.push(Stage::Functions(vec![pass])),
            (Part::Module(run), _) => stages.push(Stage::Module(pass, *run)),
            (Part::Remarks(_), _) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::device::Adjustments;
    use crate::ir::{Bound, Function, SignatureData, Symbol, Type};

    /// Where both run, the first run of one pass precedes the last run of the other, and why.
    const ORDER: &[(&str, &str, &str)] = &[
        ("ocl20to12", "check-device", "the device need not have what is lowered"),
        ("check-device", "sroa", "what is accepted must not depend on the level"),
        ("ocl20to12", "intel-bridge", "the lowering adds calls of work-item builtins"),
        ("igc-add-implicit-gid", "intel-bridge", "the debugger's ids call work-item builtins"),
        ("intel-bridge", "igc-wi-func-analysis", "the analysis knows only Intel's builtins"),
        ("igc-wi-func-analysis", "igc-callgraphscc-analysis", "callers inherit the lists"),
        ("igc-callgraphscc-analysis", "igc-add-implicit-args", "the lists become parameters"),
        ("igc-add-implicit-args", "igc-wi-func-resolution", "builtins become those parameters"),
        ("igc-wi-func-resolution", "inline", "the lists are those of functions before inlining"),
        ("sroa", "igc-crossphaseconstprop", "more of what a phase writes is then a literal"),
        ("simplify", "inline", "a call's cost depends on its constant arguments"),
        ("inline", "sroa", "inlining reveals the accesses of the caller's variables"),
        ("inline", "infer-address-spaces", "inlining reveals where pointers come from"),
        ("inline", "igc-clear-implicit-ids", "inlining copies the debugger's ids"),
        ("flatten", "inline", "a tree of calls is judged whole"),
        ("inline", "inline-hot", "a wrapper brings its calls into the kernel's loop"),
        ("infer-read-only", "version-alignment", "the test of an address counts as its capture"),
        ("infer-read-only", "loop-prefetch", "only a read-only buffer is loaded across a barrier"),
        ("loop-unroll-speed", "merge-branches", "a loop's counter is found by its own test"),
        ("loop-unroll-tiles", "loop-unroll", "a bounded loop would keep a test in each copy"),
        ("inline", "fold-local-size", "a helper does not know its kernel's work-groups"),
        ("fold-local-size", "loop-unroll", "many loops count up to the local size"),
        (
            "expand-builtins",
            "loop-unroll",
            "an array that a builtin gets is not worth unrolling for",
        ),
        ("loop-unroll-arrays", "select-elements", "a constant index needs no select"),
        ("licm", "loop-unroll-speed", "a remainder loop needs an invariant bound"),
        ("loop-unroll", "sroa", "unrolling makes the indices of private arrays constant"),
        ("loop-rotate", "licm", "a rotated loop's body is sure to run"),
        ("dse", "loop-deletion", "a loop may do nothing but dead stores"),
        ("whole-program", "ocl20to12", "what no kernel reaches need not be lowered"),
        ("defer-kernel-bodies", "inline", "the inliner would have the body optimised twice"),
        ("merge-kernel-bodies", "igc-clear-implicit-ids", "stub and body each have the ids"),
        ("igc-bfloat-funcs-resolution", "legalize", "the builtins become bfloat instructions"),
        ("inline", "globaldce", "inlining frees callees"),
        ("infer-address-spaces", "globaldce", "copies free their originals"),
    ];

    fn names(recipe: &Recipe, module: &Module) -> Vec<&'static str> {
        let passes = recipe.stages(module).into_iter().flat_map(|stage| match stage {
            Stage::Functions(passes) => passes,
            Stage::Module(pass, _) => vec![pass],
        });
        passes.map(|pass| pass.name).collect()
    }

    #[test]
    fn the_default_pipelines_keep_the_order_that_passes_rely_on() {
        let mut phase =
            Function::new(Symbol::new("f"), SignatureData::new(Type::VOID, &[]).intern());
        phase.role.is_coarse_phase = true;
        let mut module = Module::default();
        module.functions.push(Bound { item: phase.into(), binding: Default::default() });
        let body = Function::new(
            Symbol::new("__clang_ocl_kern_imp_k"),
            SignatureData::new(Type::VOID, &[]).intern(),
        );
        module.functions.push(Bound { item: body.into(), binding: Default::default() });
        module.target.narrow_to(Capabilities::OPENCL_SPIRV);
        module.target.triple = Some("spir64".into());
        module.target.opencl_version = Some((2, 0));
        module.target.debug_info = true;
        let pipelines = [None, Some((1, 2))].map(|target_env| {
            let adjustments =
                Adjustments { abi: Some(Abi::Intel), target_env, ..Adjustments::default() };
            let device = Device::portable().adjusted(&adjustments);
            module.target.device = device.clone();
            let level = OptLevel::O3;
            names(&Recipe { device, level, whole_program: true, ..Recipe::default() }, &module)
        });
        for &(earlier, later, reason) in ORDER {
            let places = pipelines.iter().filter_map(|names| {
                let first = names.iter().position(|&name| name == earlier)?;
                Some((first, names.iter().rposition(|&name| name == later)?))
            });
            let places: Vec<_> = places.collect();
            assert!(!places.is_empty(), "no pipeline has both `{earlier}` and `{later}`");
            for (first, last) in places {
                assert!(first < last, "`{earlier}` must precede `{later}`: {reason}");
            }
        }
    }
}
