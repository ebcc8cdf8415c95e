//! The OpenCL and Intel lowering passes.

pub(crate) mod bfloat;
mod callers;
mod calls;
pub(crate) mod cross_phase;
pub(crate) mod gid;
pub(crate) mod implicit;
pub(crate) mod inline_definitions;
pub(crate) mod legalize;
pub(crate) mod ocl20to12;
mod survey;

use std::collections::BTreeSet;

pub use cross_phase::{PhaseInputs, PhaseSignature, SignatureError};
pub use survey::{find_uses, has_phases};

use serde::{Deserialize, Serialize};

use crate::ir::{Function, ImplicitArg, Signature, Symbol};
use crate::passes::optimize::inline::by_value::Passing;

/// The settings of the lowering passes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Number implicit arguments as IGC did in 2022.
    pub implicit_ids_2022: bool,
    /// Test the condition of `__builtin_bf16_select` as OpenCL's `select` does, not by bit 0.
    pub bf16_select_compare: bool,
    /// The signature of a coarse phase that was compiled separately.
    pub phase_signature: Option<PhaseSignature>,
    /// The caller keeps the build's phase signature, and gives it to the phases that are compiled
    /// separately. Otherwise a write goes only if all phases are defined in this module.
    pub exports_phase_signature: bool,
}

/// How the rest of the module uses one function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Uses {
    /// Something other than a direct call of the right type refers to it.
    pub is_address_taken: bool,
    /// It, or a transitive caller, keeps its signature because it is called through the stack.
    pub is_under_stack_call: bool,
    /// It is part of the module's own definition of the debugger's id functions.
    pub computes_debugger_ids: bool,
    /// It is a kernel or the body of one, and no other code refers to it.
    pub is_only_launched: bool,
    /// And that kernel requires such work-groups.
    pub group_shape: Option<GroupShape>,
    /// How many calls of a shader's function its entry points lead to, up to 16. `None` if it would
    /// stay without any.
    pub call_count: Option<u8>,
    /// What `pass-by-value` makes of it and of its calls.
    pub passing: Passing,
}

/// What `reqd_work_group_size` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupShape {
    pub size: [u32; 3],
    /// From OpenCL 2.0 on, the last group in each dimension may otherwise be smaller.
    pub is_uniform: bool,
}

/// What the lowering passes need to know of the module as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ModuleFacts {
    /// The input has been through `igc-add-implicit-args` already.
    pub has_implicit_params: bool,
    /// Every definition, callees first, if the module has anything to do with shader phases.
    pub phase_functions: Vec<Symbol>,
    /// Whether a later phase is only declared, so that its reads cannot be seen.
    pub declares_phase: bool,
}

/// What the lowering passes may ask about other functions. Unless it says otherwise, each answer
/// is about the module as the running pass finds it.
pub trait LoweringContext {
    fn options(&self) -> &Options;

    fn uses(&self, function: Symbol) -> Uses;

    /// See [`ModuleFacts::has_implicit_params`].
    fn input_has_implicit_params(&self) -> bool;

    /// The signature of a definition, which earlier passes may have extended.
    fn signature(&self, definition: Symbol) -> Option<Signature>;

    /// The implicit arguments of a function that `caller` calls, as this pass leaves them.
    fn propagated_args(&self, caller: &Function, callee: Symbol) -> &[ImplicitArg];

    /// The parameters that `igc-add-implicit-args` gives a function.
    fn added_params(&self, function: Symbol) -> &[ImplicitArg];

    /// What is known of the phase slots, if there is a coarse phase here or elsewhere.
    fn phase_inputs(&self) -> Option<&PhaseInputs>;

    /// The constant slots that no reader needs once this pass has run.
    fn freed_slots(&self) -> &BTreeSet<u32>;
}
