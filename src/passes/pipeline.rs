//! Which passes run, and in what order.

use super::{Inspection, Pass, find, lower};
use crate::ir::Target;

/// How much to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum OptLevel {
    /// Only lowers.
    O0,
    /// `-O1`.
    O1,
    /// `-O2`, the default.
    #[default]
    O2,
}

/// How a kernel learns where it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Abi {
    /// Builtins stay calls.
    #[default]
    Generic,
    /// Work-item and device-enqueue builtins become implicit arguments.
    Intel,
}

/// What the user asked to have done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recipe {
    /// Exactly these passes, whatever the level and the ABI.
    pub passes: Option<Vec<&'static Pass>>,
    /// How much to optimise, unless `passes` are given.
    pub level: OptLevel,
    /// Whether builtins become implicit arguments.
    pub abi: Abi,
    /// The device, and the settings of the lowering passes.
    pub lowering: lower::Options,
    /// The result becomes SPIR-V. A session sets this from its format.
    pub for_spirv: bool,
    /// Verify each function after each pass.
    pub verify_each: bool,
    /// What to show of the passes' work.
    pub inspection: Inspection,
}

impl Recipe {
    /// Whether the module is made a 1.2 program before the pipeline runs.
    pub fn makes_version1(&self, target: &Target) -> bool {
        lower::ocl20to12::targets_version1(&self.lowering)
            && self.pipeline(target).iter().any(|pass| pass.name == lower::ocl20to12::NAME)
    }

    pub fn pipeline(&self, target: &Target) -> Vec<&'static Pass> {
        if let Some(passes) = &self.passes {
            return passes.clone();
        }
        let intel = self.abi == Abi::Intel;
        let debugger = intel && target.debug_info;
        let (o1, o2) = (self.level >= OptLevel::O1, self.level >= OptLevel::O2);
        let generic = target.is_spir() && target.opencl_version >= Some((2, 0));
        let steps = [
            ("ocl20to12", lower::ocl20to12::applies(target, &self.lowering)),
            ("igc-add-implicit-gid", debugger),
            ("intel-bridge", intel),
            ("igc-wi-func-analysis", intel),
            ("igc-device-enqueue-func-analysis", intel),
            ("igc-callgraphscc-analysis", intel),
            ("igc-add-implicit-args", intel),
            ("igc-wi-func-resolution", intel),
            ("igc-bfloat-funcs-resolution", true),
            ("igc-device-enqueue-func-resolution", intel),
            ("sroa", o1),
            ("simplify", o1),
            // After promotion, more of what a phase writes is a literal.
            ("igc-crossphaseconstprop", true),
            ("inline", o1),
            ("sroa", o1),
            ("infer-address-spaces", o1 && generic),
            // One `simplify` then tidies up after both. The next is skipped if no more loops turn.
            ("loop-rotate", o2),
            ("simplify", o1),
            ("sccp", o2),
            ("loop-idiom", o2),
            ("loop-unroll", o2),
            // Unrolling makes the indices of private arrays constant.
            ("sroa", o1),
            ("infer-address-spaces", o1 && generic),
            ("loop-rotate", o2),
            ("simplify", o1),
            ("licm", o2),
            ("dse", o1),
            ("loop-deletion", o2),
            ("sroa", o2),
            ("simplify", o2),
            ("globaldce", o1),
            ("igc-clear-implicit-ids", intel),
            ("igc-implicit-gid-restoring", intel),
            ("spirv-prepare", self.for_spirv && target.typed_pointers),
        ];
        let wanted = steps.into_iter().filter(|step| step.1);
        wanted.map(|step| find(step.0).expect("the pass is in the table")).collect()
    }
}
