//! Every overload of every builtin of OpenCL C and of Khronos's extensions, through the SPIR-V writer.
//!
//! The overloads are those of clang's header, so respin's own table has no say in which are tried.

mod effects;
mod numbers;
mod round_trip;
mod values;

use regex::Regex;

use crate::header::{Header, Overload};

/// Vendors' builtins, and what clang 14 declares for `half` by mistake.
const NOT_KHRONOS_S: &str = r"^\S+ (amd_|arm_|intel_)|^half\d* (fast_|vload\()|^void vstore\(half";

fn overloads(header: Header) -> Vec<Overload> {
    let others = Regex::new(NOT_KHRONOS_S).unwrap();
    let mut overloads = header.overloads().unwrap();
    overloads.retain(|overload| !others.is_match(&format!("{overload:?}")));
    assert!(overloads.len() > 7000, "{header:?}");
    overloads
}

/// The argument for a parameter that programs give a constant. None is the default of its kind, so
/// that one which is lost shows.
fn constant_argument(overload: &Overload, position: usize) -> Option<&'static str> {
    let Overload { name, params, .. } = overload;
    let is_last = position + 1 == params.len();
    let is_second_order = position > 0 && params[position - 1].ends_with("memory_order");
    Some(match params[position].trim_start_matches("__private ") {
        "memory_order" if is_second_order || name.contains("load") => "memory_order_acquire",
        "memory_order" if name.contains("store") || name.contains("clear") => {
            "memory_order_release"
        }
        "memory_order" => "memory_order_acq_rel",
        "memory_scope" => "memory_scope_work_group",
        "cl_mem_fence_flags" => "CLK_GLOBAL_MEM_FENCE",
        "clk_profiling_info" => "CLK_PROFILING_COMMAND_EXEC_TIME",
        _ if is_last && name.contains("_clustered_") => "4u",
        _ if is_last && name == "sub_group_non_uniform_broadcast" => "1u",
        _ if name == "printf" => "\"text\"",
        _ => return None,
    })
}
