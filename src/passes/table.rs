//! Every pass, once.

use super::lower::{bfloat, cross_phase, gid, implicit, ocl20to12, spirv};
use super::optimize::{
    GLOBAL_DCE, SROA, cfg, dce, dse, globaldce, inline, loops, sccp, simplify, sroa,
};
use super::{Kind, Pass, spaces};

pub static PASSES: &[Pass] = &[
    Pass {
        name: ocl20to12::NAME,
        aliases: &["OCL20To12"],
        summary: "Lowers OpenCL 2.0 for a 1.2 device, or repairs the fences of a 1.x module",
        kind: Kind::Lower,
        run: ocl20to12::run,
    },
    Pass {
        name: gid::INSERT,
        aliases: &["ImplicitGlobalId"],
        summary: "Adds variables that show a work-item's ids in a debugger",
        kind: Kind::Lower,
        run: gid::insert,
    },
    Pass {
        name: implicit::BRIDGE,
        aliases: &["IntelBridge"],
        summary: "Lists kernels for Intel's ABI, and maps OpenCL's queries to its builtins",
        kind: Kind::Lower,
        run: implicit::bridge,
    },
    Pass {
        name: "igc-wi-func-analysis",
        aliases: &["WIFuncsAnalysis", "WIFuncAnalysis"],
        summary: "Lists the implicit arguments that work-item builtins need",
        kind: Kind::Lower,
        run: implicit::analyze_work_items,
    },
    Pass {
        name: "igc-device-enqueue-func-analysis",
        aliases: &["DeviceEnqueueFuncsAnalysis"],
        summary: "Lists the implicit arguments that device-enqueue builtins need",
        kind: Kind::Lower,
        run: implicit::analyze_enqueue,
    },
    Pass {
        name: implicit::PROPAGATE,
        aliases: &["BuiltinCallGraphAnalysis"],
        summary: "Adds the implicit arguments of callees to their callers' lists",
        kind: Kind::Lower,
        run: implicit::propagate,
    },
    Pass {
        name: implicit::ADD_PARAMETERS,
        aliases: &["AddImplicitArgs"],
        summary: "Appends the listed implicit arguments to signatures and calls",
        kind: Kind::Lower,
        run: implicit::add_parameters,
    },
    Pass {
        name: "igc-wi-func-resolution",
        aliases: &["WIFuncResolution", "WIFuncsResolution"],
        summary: "Replaces work-item builtins with implicit arguments",
        kind: Kind::Lower,
        run: implicit::resolve_work_items,
    },
    Pass {
        name: "igc-bfloat-funcs-resolution",
        aliases: &["BfloatFuncsResolution"],
        summary: "Expands __builtin_bf16_* calls into bfloat instructions",
        kind: Kind::Lower,
        run: bfloat::run,
    },
    Pass {
        name: "igc-device-enqueue-func-resolution",
        aliases: &["DeviceEnqueueFuncsResolution"],
        summary: "Replaces device-enqueue builtins with implicit arguments",
        kind: Kind::Lower,
        run: implicit::resolve_enqueue,
    },
    Pass {
        name: "igc-implicit-gid-restoring",
        aliases: &["ImplicitGIDRestoring"],
        summary: "Marks again the values that hold the debugger's work-item ids",
        kind: Kind::Lower,
        run: gid::restore,
    },
    Pass {
        name: "igc-clear-implicit-ids",
        aliases: &["CleanImplicitIds"],
        summary: "Merges the copies of the debugger's work-item ids that inlining made",
        kind: Kind::Lower,
        run: gid::clean,
    },
    Pass {
        name: cross_phase::NAME,
        aliases: &["CrossPhaseConstProp"],
        summary: "Moves constants from a shader's coarse phase into its pixel phase",
        kind: Kind::Lower,
        run: cross_phase::run,
    },
    Pass {
        name: "igc-serialize-metadata",
        aliases: &["SerializeMetadata"],
        summary: "Does nothing: Intel's metadata is always written to the output",
        kind: Kind::Lower,
        run: |_, _| None,
    },
    Pass {
        name: spirv::NAME,
        aliases: &[],
        summary: "Rewrites what the SPIR-V translators for typed pointers get wrong",
        kind: Kind::Lower,
        run: spirv::run,
    },
    Pass {
        name: SROA,
        aliases: &["mem2reg"],
        summary: "Splits private variables, structs and arrays into SSA values",
        kind: Kind::Optimize,
        run: sroa::run,
    },
    Pass {
        name: "simplify",
        aliases: &["instcombine", "gvn", "early-cse"],
        summary: "Folds, simplifies and numbers values, forwards memory, and tidies control flow",
        kind: Kind::Optimize,
        run: simplify::run,
    },
    Pass {
        name: "inline",
        aliases: &[],
        summary: "Inlines the calls that a cost model picks",
        kind: Kind::Optimize,
        run: inline::run,
    },
    Pass {
        name: spaces::accesses::NAME,
        aliases: &[],
        summary: "Accesses memory in its own address space instead of through generic pointers",
        kind: Kind::Optimize,
        run: spaces::accesses::run,
    },
    Pass {
        name: "sccp",
        aliases: &[],
        summary: "Finds the values that stay constant round loops",
        kind: Kind::Optimize,
        run: sccp::run,
    },
    Pass {
        name: "simplifycfg",
        aliases: &[],
        summary: "Merges blocks, threads jumps, and turns branches into selects",
        kind: Kind::Optimize,
        run: cfg::run,
    },
    Pass {
        name: "dce",
        aliases: &["adce"],
        summary: "Removes instructions that nothing needs",
        kind: Kind::Optimize,
        run: dce::run,
    },
    Pass {
        name: "dse",
        aliases: &[],
        summary: "Removes stores that nothing reads",
        kind: Kind::Optimize,
        run: dse::run,
    },
    Pass {
        name: "loop-idiom",
        aliases: &[],
        summary: "Turns loops that copy or clear an array into memcpy or memset",
        kind: Kind::Optimize,
        run: loops::idiom::run,
    },
    Pass {
        name: "loop-unroll",
        aliases: &[],
        summary: "Unrolls loops with a constant trip count or a pragma",
        kind: Kind::Optimize,
        run: loops::unroll::run,
    },
    Pass {
        name: "loop-rotate",
        aliases: &[],
        summary: "Moves each loop's test to its bottom",
        kind: Kind::Optimize,
        run: loops::rotate::run,
    },
    Pass {
        name: "licm",
        aliases: &[],
        summary: "Moves invariant code and repeated stores out of loops",
        kind: Kind::Optimize,
        run: loops::licm::run,
    },
    Pass {
        name: "loop-deletion",
        aliases: &[],
        summary: "Removes finite loops that do nothing",
        kind: Kind::Optimize,
        run: loops::delete::run,
    },
    Pass {
        name: GLOBAL_DCE,
        aliases: &[],
        summary: "Removes the functions and variables that nothing reaches",
        kind: Kind::Optimize,
        run: globaldce::run,
    },
];

/// The pass with that name or alias.
pub fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name || pass.aliases.contains(&name))
}
