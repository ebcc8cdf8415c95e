//! What each calling convention asks of a function and of its calls.

use super::{ATTRIBUTE, CALL, Check, GLOBAL, require};
use crate::ir::*;

/// Each rule includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strictness {
    Free,
    NotVariadic,
    NoStructResult,
    /// Nor any argument on the stack.
    NoStack,
}

/// A convention's rule, and whether it returns `void`. Some may be spelled by number.
fn rules(convention: &str) -> (Strictness, bool) {
    match convention {
        "spir_kernel" => (Strictness::NoStructResult, true),
        "amdgpu_kernel" | "amdgpu_cs_chain" | "amdgpu_cs_chain_preserve" => {
            (Strictness::NoStack, true)
        }
        "amdgpu_vs" | "amdgpu_gs" | "amdgpu_ps" | "amdgpu_cs" | "amdgpu_hs" | "cc87" | "cc88"
        | "cc89" | "cc90" | "cc93" => (Strictness::NoStack, false),
        "fastcc"
        | "coldcc"
        | "ptx_kernel"
        | "ptx_device"
        | "amdgpu_gfx_whole_wave"
        | "intel_ocl_bicc"
        | "cc77" => (Strictness::NotVariadic, false),
        _ => (Strictness::Free, false),
    }
}

/// Only for a signature with `byref` does the verdict depend on the layout.
pub(super) fn header(signature: &SignatureData, layout: &DataLayout) -> Check {
    let Some(convention) = signature.convention.map(Symbol::as_str) else { return Ok(()) };
    let (rule, is_void) = rules(convention);
    let what = if signature.is_kernel() { "a kernel" } else { "a chain function" };
    require!(!is_void || signature.result() == Type::VOID, GLOBAL, "{what} must return `void`");
    let mut params = signature.params().iter().zip(&signature.param_attributes);
    for (ty, attributes) in params.clone().filter(|_| rule >= Strictness::NoStructResult) {
        let in_memory = ["sret", "byval", "inalloca", "preallocated"];
        for name in &in_memory[..if rule == Strictness::NoStack { 4 } else { 1 }] {
            require!(!attributes.has(name), ATTRIBUTE, "`{convention}` does not allow `{name}`");
        }
        let is_on_stack =
            attributes.has("byref") && ty.address_space() == Some(layout.alloca_space);
        let fits = rule < Strictness::NoStack || !is_on_stack;
        require!(fits, ATTRIBUTE, "`{convention}` does not allow `byref` in the stack's space");
    }
    let fits = rule == Strictness::Free || !signature.is_variadic();
    require!(fits, GLOBAL, "`{convention}` cannot be variadic");
    let (fits, wanted) = match convention {
        "amdgpu_gfx_whole_wave" => (
            params.next().is_some_and(|(&ty, set)| ty == Type::I1 && !set.has("inreg")),
            "an `i1` that is not `inreg`",
        ),
        "x86_intrcc" | "cc83" => (params.next().is_none_or(|(_, set)| set.has("byval")), "`byval`"),
        _ => return Ok(()),
    };
    require!(fits, ATTRIBUTE, "the first parameter under `{convention}` must be {wanted}");
    Ok(())
}

/// Kernels and shaders are left out, as LLVM 19 lets them be called.
pub(super) fn call(call: &SignatureData) -> Check {
    let convention = call.convention.map_or("", Symbol::as_str);
    let fits = !convention.starts_with("amdgpu_cs_chain") && convention != "amdgpu_gfx_whole_wave";
    require!(fits, CALL, "only an intrinsic can call a function of `{convention}`");
    Ok(())
}
