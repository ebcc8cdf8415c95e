//! The builtins, images, pipes, queues and variables that the device lacks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DeviceCheck, LACKS};
use crate::analysis::KernelProperties;
use crate::builtins::ordering::{
    ACQ_REL, ACQUIRE, ALL_DEVICES, DEVICE, LOCAL_FENCE, RELEASE, SEQ_CST,
};
use crate::builtins::{
    Availability, Builtin, Handle, Param, Requirement, is_block, kernel_of_body, source_name,
};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, InstId, Op, Symbol};
use crate::passes::spaces::is_program_scope;

/// What is wrong with each call of a function.
#[derive(Clone, Copy)]
enum Objection {
    /// The device lacks a type that it takes. All its calls in one function are one mistake.
    Takes(Handle, Requirement),
    Needs(Requirement),
    /// It came with a later version of OpenCL.
    Since(u32, u32),
    /// Nothing, unless it is passed one of the [`OPTIONAL_VALUES`].
    Orders(Builtin),
}

/// A value of an enum that a device may lack.
struct OptionalValue {
    type_name: &'static str,
    value: u64,
    name: &'static str,
    requirement: Requirement,
    is_needed_by: fn(Ordered) -> bool,
}

/// What a call gives an order and a scope to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ordered {
    Atomic,
    /// A fence or a barrier on local memory alone, which ends with the work-group.
    LocalFence,
    OtherFence,
}

impl Ordered {
    /// An atomic starts with its pointer, and a fence or a barrier with its flags.
    fn by(function: &Function, call: InstId) -> Ordered {
        match *function.arguments(call) {
            [first, ..] if function.type_of(first).is_pointer() => Ordered::Atomic,
            [flags, ..] if matches!(function.as_int(flags), Some(0 | LOCAL_FENCE)) => {
                Ordered::LocalFence
            }
            _ => Ordered::OtherFence,
        }
    }
}

/// Every device has the fences that acquire and release.
const fn acquiring_or_releasing(value: u64, name: &'static str) -> OptionalValue {
    OptionalValue {
        type_name: "memory_order",
        value,
        name,
        requirement: Requirement("__opencl_c_atomic_order_acq_rel"),
        is_needed_by: |ordered| ordered == Ordered::Atomic,
    }
}

const OPTIONAL_VALUES: [OptionalValue; 6] = [
    acquiring_or_releasing(ACQUIRE, "`memory_order_acquire`"),
    acquiring_or_releasing(RELEASE, "`memory_order_release`"),
    acquiring_or_releasing(ACQ_REL, "`memory_order_acq_rel`"),
    OptionalValue {
        type_name: "memory_order",
        value: SEQ_CST,
        name: "`memory_order_seq_cst`",
        requirement: Requirement::SEQUENTIAL_ORDER,
        is_needed_by: |_| true,
    },
    OptionalValue {
        type_name: "memory_scope",
        value: DEVICE,
        name: "`memory_scope_device`",
        requirement: Requirement("__opencl_c_atomic_scope_device"),
        is_needed_by: |ordered| ordered != Ordered::LocalFence,
    },
    OptionalValue {
        type_name: "memory_scope",
        value: ALL_DEVICES,
        name: "`memory_scope_all_svm_devices`",
        requirement: Requirement("__opencl_c_atomic_scope_all_devices"),
        is_needed_by: |_| true,
    },
];

pub fn check_calls(check: &mut DeviceCheck) {
    let mut objections = FxHashMap::default();
    for function in check.module.functions.iter().map(|bound| &bound.item) {
        if !function.is_definition()
            && let Some(objection) = objection_to(function.name, check)
        {
            objections.insert(function.name, objection);
        }
    }
    if objections.is_empty() {
        return;
    }
    for function in check.bodies.clone() {
        if function.mentions(|name| objections.contains_key(&name)) {
            report_calls(function, &objections, check);
        }
    }
}

fn objection_to(callee: Symbol, check: &DeviceCheck) -> Option<Objection> {
    let Some(builtin) = callee.builtin() else {
        // Only a builtin is both overloaded and named like a vendor's.
        let name = source_name(callee);
        let requirement = Requirement::of_vendor_builtin(&name).filter(|_| name != callee.as_str());
        return requirement.filter(|&it| check.misses(it)).map(Objection::Needs);
    };
    if check.is_lowered && builtin.feature().is_some() {
        return None;
    }
    for handle in builtin.handles() {
        if let Some(requirement) = missed_by(handle, check) {
            return Some(Objection::Takes(handle, requirement));
        }
    }
    if let Some(requirement) =
        builtin.unmet_requirement(check.device).filter(|&it| check.misses(it))
    {
        return Some(Objection::Needs(requirement));
    }
    if let Availability::Since(major, minor) = builtin.availability()
        && !check.device.is_portable()
        && check.device.opencl_version().is_some_and(|version| version < (major, minor))
    {
        return Some(Objection::Since(major, minor));
    }
    let may_be_passed = |it: &OptionalValue| {
        builtin.params().contains(&Param::Named(it.type_name)) && check.misses(it.requirement)
    };
    OPTIONAL_VALUES.iter().any(may_be_passed).then_some(Objection::Orders(builtin))
}

fn missed_by(handle: Handle, check: &DeviceCheck) -> Option<Requirement> {
    handle.requirements().into_iter().find(|&requirement| check.misses(requirement))
}

fn report_calls(
    function: &Function,
    objections: &FxHashMap<Symbol, Objection>,
    check: &mut DeviceCheck,
) {
    let mut lacked_types = FxHashSet::default();
    for (call, callee) in function.direct_calls() {
        let Some(&objection) = objections.get(&callee) else { continue };
        let place = Place::of(function, call);
        let name = callee.builtin().map_or_else(|| source_name(callee), |it| it.name().into());
        match objection {
            Objection::Takes(handle, requirement) => {
                if lacked_types.insert(requirement) {
                    check.report(&format!("`{name}` on {}", in_words(handle)), requirement, place);
                }
            }
            Objection::Needs(requirement) => check.report(&format!("`{name}`"), requirement, place),
            Objection::Since(major, minor) => {
                let device = check.device_in_words();
                let message =
                    format!("`{name}` needs OpenCL {major}.{minor}, which {device} does not have");
                check.errors.push(Diagnostic::error(LACKS, place, message));
            }
            Objection::Orders(builtin) => report_optional_values(function, call, builtin, check),
        }
    }
}

fn report_optional_values(
    function: &Function,
    call: InstId,
    builtin: Builtin,
    check: &mut DeviceCheck,
) {
    for (param, &argument) in builtin.params().iter().zip(function.arguments(call)) {
        for optional in &OPTIONAL_VALUES {
            if *param == Param::Named(optional.type_name)
                && function.as_int(argument) == Some(optional.value)
                && (optional.is_needed_by)(Ordered::by(function, call))
                && check.misses(optional.requirement)
            {
                check.report(optional.name, optional.requirement, Place::of(function, call));
            }
        }
    }
}

/// A driver of OpenCL 1.x runs only the builtins. The SPIR-V writer has instructions for LLVM's own.
pub fn check_atomic_instructions(check: &mut DeviceCheck) {
    let reaches_driver = check.module.target.capabilities.has_all_atomic_operations;
    if !reaches_driver || check.device.is_portable() || !check.device.is_opencl1() {
        return;
    }
    let device = check.device_in_words();
    for function in &check.bodies {
        for inst in function.inst_ids() {
            let (name, builtin) = match function[inst].op {
                Op::AtomicRmw(..) => ("atomicrmw", "atomic_add"),
                Op::CmpXchg(..) => ("cmpxchg", "atomic_cmpxchg"),
                Op::Fence(_) => ("fence", "mem_fence"),
                _ => continue,
            };
            let message = format!("LLVM's `{name}` needs OpenCL 2.0, which {device} does not have");
            let error = Diagnostic::error(LACKS, Place::of(function, inst), message);
            check.errors.push(error.help(format!("call a builtin such as `{builtin}`")));
        }
    }
}

fn in_words(handle: Handle) -> String {
    use rspirv::spirv::AccessQualifier::{ReadWrite, WriteOnly};
    match (handle, handle.access()) {
        (Handle::Pipe(_), _) => "a `pipe`".into(),
        (_, Some(WriteOnly)) => format!("`write_only {}_t`", handle.stem()),
        (_, Some(ReadWrite)) => format!("`read_write {}_t`", handle.stem()),
        _ => format!("`{}_t`", handle.stem()),
    }
}

pub fn check_variables(check: &mut DeviceCheck) {
    let requirement = Requirement("__opencl_c_program_scope_global_variables");
    let module = check.module;
    if check.is_lowered || !module.target.spaces().has_generic() || !check.misses(requirement) {
        return;
    }
    for (bound, node) in module.variables.iter().zip(module.functions.len()..) {
        let variable = &bound.item;
        // clang keeps a block that captures nothing in such a variable.
        let mut is_of_block = false;
        if let Some(value) = &variable.value {
            value.for_each_global(&mut |name| is_of_block |= is_block(name));
        }
        if check.is_reached[node] && is_program_scope(variable) && !is_of_block {
            let subject = format!("the variable `{}` in global memory", variable.name);
            check.report(&subject, requirement, check.place_of_variable(variable.name));
        }
    }
}

pub fn check_parameters(check: &mut DeviceCheck) {
    let is_subroutine =
        |it: &&Function| !it.signature.is_kernel() && kernel_of_body(it.name).is_none();
    let subroutines = check.bodies.iter().copied().filter(is_subroutine);
    let functions: Vec<&Function> = check.kernels().chain(subroutines).collect();
    for function in functions {
        let properties = check.properties(function);
        for (index, &ty) in function.signature.params().iter().enumerate() {
            if let Some(handle) = Handle::of(ty).or_else(|| described_handle(&properties, index))
                && let Some(requirement) = missed_by(handle, check)
                && !check.reported.contains(&requirement)
            {
                check.report(&in_words(handle), requirement, Place::Global(function.name));
            }
        }
    }
}

/// With opaque pointers and no target types, only a kernel's metadata tells what a parameter is.
fn described_handle(kernel: &KernelProperties, index: usize) -> Option<Handle> {
    let text = |list| kernel.text(list, index);
    let access = match text("kernel_arg_access_qual")?.as_str() {
        "read_only" => "_ro",
        "write_only" => "_wo",
        "read_write" => "_rw",
        _ => "",
    };
    let is_pipe = text("kernel_arg_type_qual").is_some_and(|words| words.contains("pipe"));
    let base_type = text("kernel_arg_base_type")?;
    let stem = if is_pipe { "pipe" } else { base_type.strip_suffix("_t")? };
    Handle::from_name(&format!("{stem}{access}"))
}
