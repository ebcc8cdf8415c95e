//! Each overload is written as valid instructions, which two readers take for what it was.
//!
//! A function that only calls the overload is compared with what comes back. That must call the
//! same operation, or else compute the same in the interpreter, as a cast does for a conversion.

use std::sync::LazyLock;

use regex::Regex;
use respin::internal::builtins::ordering::{DEVICE, SEQ_CST};
use respin::internal::builtins::{Builtin, Feature, Operation};
use respin::internal::ir::{Function, Symbol};

use super::{constant_argument, overloads};
use crate::evaluator::{Conditions, Executable, Reading, Verdict, compare};
use crate::header::{Header, Overload};
use crate::khronos::{self, Interface};
use crate::support::*;

const OVERLOADS_IN_A_MODULE: usize = 1500;
const INPUTS: u64 = 5;

/// Builtins that share an instruction, so that a reader may name one for the other. Each row has a
/// pattern for the symbol that is written, and one for the symbol that may come back.
const SYNONYMS: &[(&str, &str)] = &[
    // A stride of 1.
    ("^_Z21async_work_group_copy", "^_Z29async_work_group_strided_copy"),
    // SPIR-V subtracts a float by adding its negation.
    ("atomic_fetch_sub.*_Atomic(Dh|f|d)", "^_Z25atomic_fetch_add_explicit"),
    // One query gives all of an image's sizes.
    ("get_image_(width|height|depth)", "^_Z13get_image_dim"),
    ("get_image_dim", "^_Z16get_image_height"),
    // Where the translator knows no name in OpenCL C, it makes one of the instruction's.
    ("^_Z3max.*(Dh|f|d)", "^_Z11fmax_common"),
    ("^_Z3min.*(Dh|f|d)", "^_Z11fmin_common"),
    (r"^_Z\d+dot(_4x8|Dv4_[ch])", "__spirv_(S|U|SU)DotKHR"),
    (r"^_Z\d+dot_acc_sat", "__spirv_(S|U|SU)DotAccSatKHR"),
    // It takes the level of a write for the unsigned argument.
    ("write_imageui.*iDv4_j", "write_imageui.*j(Dv4_i|S0_)$"),
    // It also leaves a gradient with SPIR-V's three lanes.
    (r"read_imagef14ocl_image3d", r"read_imagef14ocl_image3d.*Dv3_f"),
    (r"read_imagei14ocl_image3d", r"read_imagei14ocl_image3d.*Dv3_f"),
    (r"read_imageui14ocl_image3d", r"read_imageui14ocl_image3d.*Dv3_f"),
];

const NEWEST: Header = Header { clang: 22, triple: "spir64", standard: "CL3.0" };
const TYPED_32_BITS: Header = Header { clang: 14, triple: "spir", standard: "CL2.0" };

#[test]
fn every_overload_comes_back() {
    check_overloads(NEWEST, overloads(NEWEST));
}

#[test]
fn every_overload_comes_back_from_typed_pointers_of_32_bits() {
    check_overloads(TYPED_32_BITS, sample(overloads(TYPED_32_BITS), 7));
}

/// clang declares these itself, for any type.
#[test]
fn pipes_enqueues_and_casts_come_back() {
    let source = String::from_utf8(read(&project("testdata/runtime/special.cl"))).unwrap();
    let headers = [Header { standard: "CL2.0", ..NEWEST }, TYPED_32_BITS];
    for_each(&headers, |header| check_module(&header.compile(&source)?, khronos::validate));
}

type Validator = fn(&[u8]) -> Outcome;

fn check_overloads(header: Header, mut overloads: Vec<Overload>) {
    let count = overloads.len();
    let level_writes: Vec<_> = overloads.extract_if(.., |it| writes_a_level(it)).collect();
    let clocks: Vec<_> = overloads.extract_if(.., |it| it.name.starts_with("clock_")).collect();
    // Debian's validator is older than `cl_khr_kernel_clock`.
    let mut modules: Vec<(&[Overload], Validator)> =
        vec![(&level_writes, validate_level_writes), (&clocks, khronos::validate_with_recent)];
    modules.retain(|(overloads, _)| !overloads.is_empty());
    for overloads in overloads.chunks(OVERLOADS_IN_A_MODULE) {
        modules.push((overloads, khronos::validate));
    }
    for_each(&Vec::from_iter(0..modules.len()), |&number| {
        let (overloads, validate) = modules[number];
        check_module(&callers(header, overloads)?, validate)
    });
    println!("{count} overloads come back");
}

fn writes_a_level(overload: &Overload) -> bool {
    overload.name.starts_with("write_image") && overload.params.len() == 4
}

/// OpenCL's environment specification gives `OpImageWrite` a `Lod` under
/// `cl_khr_mipmap_image_writes`, but the validator knows of that only for AMD's shaders.
fn validate_level_writes(module: &[u8]) -> Outcome {
    let known = "Image Operand Lod can only be used with ExplicitLod opcodes and OpImageFetch";
    khronos::validate(module).or_else(|why| if why.contains(known) { Ok(()) } else { Err(why) })
}

fn callers(header: Header, overloads: &[Overload]) -> Outcome<String> {
    let callers = overloads.iter().enumerate().map(|(number, it)| caller(it, number) + "\n");
    header.compile(&callers.collect::<String>())
}

/// A function that passes its parameters on to an overload.
fn caller(overload: &Overload, number: usize) -> String {
    let mut params = Vec::new();
    let mut arguments = Vec::new();
    for (position, ty) in overload.params.iter().enumerate() {
        if let Some(constant) = constant_argument(overload, position) {
            arguments.push(constant.to_owned());
        } else {
            params.push(format!("{ty} p{position}"));
            arguments.push(format!("p{position}"));
        }
    }
    let Overload { name, result, .. } = overload;
    let (params, arguments) = (params.join(", "), arguments.join(", "));
    format!("{result} test_{number}({params}) {{ return {name}({arguments}); }}")
}

fn check_module(ir: &str, validate: Validator) -> Outcome {
    // Other passes could replace a call before the writer sees it.
    let compile = ["compile", "-", "--passes", "sroa"];
    let original = Executable::read(&pipe(respin().args(compile), ir)?)?;
    let spirv = pipe_bytes(respin().args(compile).args(["--emit", "spv"]), ir)?;
    validate(&spirv)?;
    let imports = Interface::of(&spirv)?.imports;
    if !imports.is_empty() {
        return Err(format!("these are imports: {imports:?}"));
    }

    let mut faults = Vec::new();
    let readings = [
        ("respin", pipe(respin().args(["compile", "-", "--passes", "none"]), &spirv)),
        ("the translator", khronos::translate(&spirv)),
    ];
    for (reader, text) in readings {
        let back = Executable::read(&text?)?;
        let tests = original.definitions().filter(|it| it.name.as_str().starts_with("test_"));
        for function in tests {
            if let Err(why) = check_function(&original, &back, function.name) {
                faults.push(format!("by {reader}, {why}"));
            }
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n")) }
}

fn check_function(original: &Executable, back: &Executable, name: Symbol) -> Outcome {
    let mut wanted = calls(original.function(name).unwrap());
    wanted.retain(|call| call.builtin.is_some());
    let found = calls(back.function(name).ok_or_else(|| format!("@{name} is lost"))?);
    assert!(!wanted.is_empty(), "@{name} calls no builtin");
    if wanted.iter().all(|call| found.iter().any(|other| call.is_kept_as(other))) {
        return Ok(());
    }
    computes_the_same(original, back, name)
        .map_err(|why| format!("{wanted:?} comes back as {found:?}: {why}"))
}

/// A call of anything but an intrinsic.
struct Call {
    symbol: Symbol,
    builtin: Option<Builtin>,
    /// Its arguments that are constants, with the order and the scope that an atomic leaves unsaid.
    constants: Vec<u64>,
}

fn calls(function: &Function) -> Vec<Call> {
    let mut calls = Vec::new();
    for (inst, symbol) in function.direct_calls() {
        if symbol.as_str().starts_with("llvm.") {
            continue;
        }
        let arguments = function.arguments(inst).iter();
        let mut constants: Vec<u64> = arguments.filter_map(|&it| function.as_int(it)).collect();
        let builtin = symbol.builtin();
        if let Some(orders) = builtin.and_then(order_count) {
            constants.resize(constants.len().max(orders), SEQ_CST);
            constants.resize(constants.len().max(orders + 1), DEVICE);
        }
        calls.push(Call { symbol, builtin, constants });
    }
    calls
}

/// How many memory orders an atomic of OpenCL C 2.0 has.
fn order_count(builtin: Builtin) -> Option<usize> {
    match builtin.operation() {
        _ if builtin.feature() != Some(Feature::Atomics) => None,
        Operation::AtomicInit | Operation::Fence => None,
        Operation::AtomicCompareExchange => Some(2),
        _ => Some(1),
    }
}

impl Call {
    /// Whether another call does the same, if by another name or for a type of another sign.
    fn is_kept_as(&self, other: &Call) -> bool {
        let mut others = other.constants.iter();
        let has_constants = self.constants.iter().all(|own| others.any(|other| other == own));
        let has_meaning = self.symbol == other.symbol
            || self.builtin.zip(other.builtin).is_some_and(|(own, other)| is_same(own, other))
            || is_synonym(self.symbol.as_str(), other.symbol.as_str());
        has_constants && has_meaning
    }
}

fn is_same(first: Builtin, second: Builtin) -> bool {
    // What a conversion does depends on both of its types, so only its values can tell.
    !first.name().starts_with("convert_")
        && first.operation() == second.operation()
        && first.spirv() == second.spirv()
        && first.rounding() == second.rounding()
        && first.extent() == second.extent()
        && first.scope(None) == second.scope(None)
}

fn is_synonym(written: &str, read: &str) -> bool {
    static PATTERNS: LazyLock<Vec<[Regex; 2]>> = LazyLock::new(|| {
        let compile = |&(a, b): &(&str, &str)| [a, b].map(|it| Regex::new(it).unwrap());
        SYNONYMS.iter().map(compile).collect()
    });
    PATTERNS.iter().any(|[before, after]| before.is_match(written) && after.is_match(read))
}

impl std::fmt::Debug for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{:?}", self.symbol, self.constants)
    }
}

fn computes_the_same(original: &Executable, back: &Executable, name: Symbol) -> Outcome {
    let conditions = Conditions {
        items: 1,
        buffer_size: 1024,
        is_hostile: false,
        fuel: 1000,
        reading: Reading::OpenCl,
    };
    let mut undecided = None;
    let mut has_run = false;
    for seed in 0..INPUTS {
        match compare(original, back, name, conditions, seed) {
            Verdict::Refines => has_run = true,
            Verdict::Undecided(why) => undecided = Some(why),
            Verdict::Wrong(why) | Verdict::Unsupported(why) => {
                return Err(why.lines().next().unwrap_or_default().into());
            }
        }
    }
    undecided.filter(|_| !has_run).map_or(Ok(()), Err)
}
