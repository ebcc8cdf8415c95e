//! Each overload is written as valid instructions, which two readers take for what it was.
//!
//! A function that only calls the overload is compared with what comes back. That must call the
//! same operation, or else compute the same in the interpreter, as a cast does for a conversion.

use std::fmt::Write;

use respin::internal::builtins::ordering::{DEVICE, SEQ_CST};
use respin::internal::builtins::{Builtin, Feature, Operation};
use respin::internal::ir::{Function, Symbol};

use super::{constant_argument, overloads};
use crate::evaluator::{Conditions, Executable, Reading, Verdict, compare};
use crate::header::{Header, Overload};
use crate::khronos::{self, Interface};
use crate::support::*;

const OVERLOADS_IN_A_MODULE: usize = 1500;
const INPUTS: u64 = 16;

const NEWEST: Header = Header { clang: 22, triple: "spir64", standard: "CL3.0" };
const TYPED_32_BITS: Header = Header { clang: 14, triple: "spir", standard: "CL2.0" };

#[test]
fn every_overload_comes_back() {
    check_overloads(NEWEST, &overloads(NEWEST));
}

#[test]
fn every_overload_comes_back_from_typed_pointers_of_32_bits() {
    check_overloads(TYPED_32_BITS, &sample(overloads(TYPED_32_BITS), 7));
}

/// clang declares these itself, for any type.
#[test]
fn pipes_enqueues_and_casts_come_back() {
    let source = String::from_utf8(read(&project("testdata/runtime/special.cl"))).unwrap();
    let headers = [Header { standard: "CL2.0", ..NEWEST }, TYPED_32_BITS];
    for_each(&headers, |header| check_module(&header.compile(&source)?));
}

fn check_overloads(header: Header, overloads: &[Overload]) {
    let firsts: Vec<usize> = (0..overloads.len()).step_by(OVERLOADS_IN_A_MODULE).collect();
    for_each(&firsts, |&first| {
        let mut source = String::new();
        for (number, overload) in
            overloads.iter().enumerate().skip(first).take(OVERLOADS_IN_A_MODULE)
        {
            _ = writeln!(source, "{}", caller(overload, number));
        }
        check_module(&header.compile(&source)?)
    });
    println!("{} overloads come back", overloads.len());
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

fn check_module(ir: &str) -> Outcome {
    // Other passes could replace a call before the writer sees it.
    let compile = ["compile", "-", "--passes", "sroa"];
    let original = Executable::read(&pipe(respin().args(compile), ir)?)?;
    let spirv = pipe_bytes(respin().args(compile).args(["--emit", "spv"]), ir)?;
    khronos::validate(&spirv)?;
    let imports = Interface::of(&spirv)?.imports;
    if !imports.is_empty() {
        return Err(format!("these are imports: {imports:?}"));
    }

    let mut faults = Vec::new();
    let readings = [
        ("respin", pipe(respin().args(["compile", "-", "--passes", "none"]), &spirv)),
        ("the translator", khronos::translate(&spirv, "2.0")),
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
    let wanted = calls(original.function(name).unwrap());
    let found = calls(back.function(name).ok_or_else(|| format!("@{name} is lost"))?);
    assert!(!wanted.is_empty(), "@{name} calls no builtin");
    if wanted.iter().all(|call| found.iter().any(|other| call.is_kept_as(other))) {
        return Ok(());
    }
    computes_the_same(original, back, name)
        .map_err(|why| format!("{wanted:?} comes back as {found:?}: {why}"))
}

/// A call of a builtin.
struct Call {
    symbol: Symbol,
    builtin: Builtin,
    /// Its arguments that are constants, with the order and the scope that an atomic leaves unsaid.
    constants: Vec<u64>,
}

fn calls(function: &Function) -> Vec<Call> {
    let mut calls = Vec::new();
    for (inst, symbol) in function.direct_calls() {
        let Some(builtin) = symbol.builtin() else { continue };
        if symbol.as_str().starts_with("llvm.") {
            continue;
        }
        let arguments = function.arguments(inst).iter();
        let mut constants: Vec<u64> = arguments.filter_map(|&it| function.as_int(it)).collect();
        let operation = builtin.operation();
        let has_orders = builtin.feature() == Some(Feature::Atomics)
            && !matches!(operation, Operation::AtomicInit | Operation::Fence);
        if has_orders {
            let orders = if operation == Operation::AtomicCompareExchange { 2 } else { 1 };
            constants.resize(constants.len().max(orders), SEQ_CST);
            constants.resize(constants.len().max(orders + 1), DEVICE);
        }
        calls.push(Call { symbol, builtin, constants });
    }
    calls
}

impl Call {
    /// Whether another call does the same, if by another name or for a type of another sign.
    fn is_kept_as(&self, other: &Call) -> bool {
        let mut others = other.constants.iter();
        let has_constants = self.constants.iter().all(|own| others.any(|other| other == own));
        let (own, other_builtin) = (self.builtin, other.builtin);
        // What a conversion does depends on both of its types.
        let is_conversion = own.converted_element().is_some() && own.name().starts_with("convert_");
        let is_same_operation = !is_conversion
            && own.operation() == other_builtin.operation()
            && own.spirv() == other_builtin.spirv()
            && own.rounding() == other_builtin.rounding()
            && own.extent() == other_builtin.extent()
            && own.scope(None) == other_builtin.scope(None);
        has_constants && (self.symbol == other.symbol || is_same_operation)
    }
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
