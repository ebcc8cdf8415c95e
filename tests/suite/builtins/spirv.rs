//! The builtins that compute, through the SPIR-V writer and back through the reader.

use std::collections::BTreeSet;
use std::fmt::Write;

use rayon::prelude::*;
use respin::internal::builtins::{self, Declaration, Element, Operation, Param, SpirvOp, Topic};
use respin::internal::ir::{Symbol, Type, TypeKind};
use rspirv::spirv::OpenclStd100Op;

use crate::evaluator::{Conditions, Executable, Reading, Verdict, compare, floats, width};
use crate::support::{compile, read_spirv};

const OPTIONS: &[&str] = &["--emit", "spv", "--passes", "none"];

struct Overload {
    symbol: String,
    result: Type,
    params: Vec<Type>,
}

impl Overload {
    fn new(declaration: &Declaration) -> Overload {
        Overload {
            symbol: builtins::mangle(&declaration.name, &declaration.params),
            result: ir_type(&declaration.result),
            params: declaration.params.iter().map(ir_type).collect(),
        }
    }

    /// The length of its longest vector.
    fn lanes(&self) -> u32 {
        self.params.iter().chain([&self.result]).filter_map(|ty| ty.lanes()).max().unwrap_or(1)
    }

    fn declaration(&self) -> String {
        let params: Vec<String> = self.params.iter().map(Type::to_string).collect();
        format!("declare spir_func {} @{}({})\n", self.result, self.symbol, params.join(", "))
    }

    /// A function that passes its parameters on, and returns the result.
    fn wrapper(&self) -> String {
        let Overload { symbol, result, .. } = self;
        let params = self.params.iter().enumerate().map(|(index, ty)| format!("{ty} %p{index}"));
        let params = params.collect::<Vec<_>>().join(", ");
        let call = format!("call spir_func {result} @{symbol}({params})");
        let body = match *result {
            Type::VOID => format!("{call}\nret void"),
            _ => format!("%r = {call}\nret {result} %r"),
        };
        format!("define spir_func {result} @f{symbol}({params}) {{\n{body}\n}}\n")
    }

    /// A function that returns the result for each of these lists of arguments.
    fn caller(&self, argument_lists: &[String]) -> String {
        let Overload { symbol, result, .. } = self;
        let all = Type::array(*result, argument_lists.len() as u64);
        let mut text = format!("define spir_func {all} @f{symbol}() {{\n");
        let mut so_far = "undef".to_owned();
        for (index, arguments) in argument_lists.iter().enumerate() {
            _ = writeln!(text, "%r{index} = call spir_func {result} @{symbol}({arguments})");
            _ = writeln!(
                text,
                "%a{index} = insertvalue {all} {so_far}, {result} %r{index}, {index}"
            );
            so_far = format!("%a{index}");
        }
        text + &format!("ret {all} {so_far}\n}}\n")
    }
}

fn ir_type(param: &Param) -> Type {
    match (param, param.pointee()) {
        (_, Some(to)) => {
            Type::new(TypeKind::Pointer { space: to.space, pointee: Some(ir_type(to.ty)) })
        }
        (Param::Vector(lanes, lane), _) => Type::vector(ir_type(lane), *lanes),
        _ => param.element().map_or(Type::VOID, Element::ty),
    }
}

fn overloads(operation: Operation) -> impl Iterator<Item = Overload> {
    operation.declarations(64).into_iter().map(|declaration| Overload::new(&declaration))
}

fn module(overloads: &[Overload], function: impl Fn(&Overload) -> String) -> String {
    let functions = overloads.iter().map(|overload| overload.declaration() + &function(overload));
    format!("target triple = \"spir64\"\n{}", functions.collect::<String>())
}

fn there_and_back(text: &str) -> Executable {
    let build = compile(text, OPTIONS);
    let output = build.output.as_ref().unwrap_or_else(|| panic!("{:?}", build.diagnostics));
    let bytes = output.bytes();
    let module = rspirv::dr::load_bytes(&bytes).unwrap();
    assert!(module.functions.iter().all(|it| !it.blocks.is_empty()), "a builtin is imported");
    Executable::read(&read_spirv(&bytes).unwrap()).unwrap()
}

/// Each function must do after the round trip what it did before, on this many inputs.
fn assert_same_values(text: &str, inputs: u64) {
    let before = Executable::read(text).unwrap();
    let after = there_and_back(text);
    let conditions = Conditions {
        items: 1,
        buffer_size: 64,
        is_hostile: false,
        fuel: 1000,
        reading: Reading::OpenCl,
    };
    let mut faults = Vec::new();
    for function in before.definitions() {
        let mut verdicts =
            (0..inputs).map(|seed| compare(&before, &after, function.name, conditions, seed));
        let fault = verdicts.find(|verdict| !matches!(verdict, Verdict::Refines));
        faults.extend(fault.map(|verdict| format!("{}: {verdict:?}", function.name)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The ends of the range of each integer type, their neighbours, and integers that floats round.
fn edge_integers() -> Vec<i128> {
    let mut edges = vec![0, 1, 2049, 2051, 65519, 65520, (1 << 24) + 1, (1 << 53) + 3];
    edges.extend(
        [7, 8, 15, 16, 31, 32, 63, 64].iter().flat_map(|bits| [(1 << bits) - 1, 1 << bits]),
    );
    edges.iter().flat_map(|&edge| [edge, -edge - 1]).collect()
}

/// Constants of a scalar type, as the IR spells them.
fn edge_values(ty: Type) -> BTreeSet<String> {
    if ty.is_int() {
        let cut = |edge: &i128| edge.rem_euclid(1 << width(ty)).to_string();
        return edge_integers().iter().map(cut).collect();
    }
    let fractions = [0.0, 0.1, 0.5, 1.5, 2.5, 127.5, 255.5, 1e-7, 1e-42, 1e300, f64::INFINITY];
    let numbers = fractions.iter().flat_map(|&number| [number, -number]).chain([f64::NAN]);
    let spell = |number: f64| match floats::encode(ty, number) {
        bits if ty == Type::HALF => format!("0xH{bits:04X}"),
        bits => format!("0x{:016X}", floats::decode(ty, bits).to_bits()),
    };
    numbers.chain(edge_integers().iter().map(|&edge| edge as f64)).map(spell).collect()
}

/// Arguments for a function of one parameter, which together hold every edge value.
fn edge_arguments(ty: Type) -> Vec<String> {
    let scalar = ty.scalar();
    let values: Vec<String> =
        edge_values(scalar).iter().map(|it| format!("{scalar} {it}")).collect();
    let Some(lanes) = ty.lanes().map(|lanes| lanes as usize) else { return values };
    let vector = |first| {
        let lanes: Vec<&str> =
            values.iter().cycle().skip(first).take(lanes).map(|it| &**it).collect();
        format!("{ty} <{}>", lanes.join(", "))
    };
    (0..values.len()).step_by(lanes).map(vector).collect()
}

fn assert_same_on_edge_values(overloads: &[Overload]) {
    overloads.par_chunks(64).for_each(|overloads| {
        let caller = |overload: &Overload| overload.caller(&edge_arguments(overload.params[0]));
        assert_same_values(&module(overloads, caller), 1);
    });
}

#[test]
fn every_conversion_keeps_its_edge_values() {
    let vectors: Vec<_> = overloads(Operation::Convert).filter(|it| it.lanes() == 16).collect();
    // Eleven types, to eight integers in ten ways and to three floats in five.
    assert_eq!(vectors.len(), 11 * (8 * 10 + 3 * 5));
    assert_same_on_edge_values(&vectors);
    // The length has no part in the choice of an instruction.
    let scalars = overloads(Operation::Convert).filter(|it| it.lanes() == 1);
    assert_same_on_edge_values(&scalars.step_by(13).collect::<Vec<_>>());
}

#[test]
fn tests_of_one_operand_keep_their_edge_values() {
    use Operation::*;
    let operations = [IsFinite, IsInf, IsNan, IsNormal, Signbit, Any, All, BitReverse];
    let all = operations.into_iter().flat_map(overloads);
    assert_same_on_edge_values(&all.filter(|it| it.lanes() <= 2).collect::<Vec<_>>());
}

#[test]
fn functions_of_numbers_keep_their_values() {
    let topics = [Topic::WorkItems, Topic::Math, Topic::Integers, Topic::Relations];
    let operations = Operation::ALL.iter().filter(|it| topics.contains(&it.topic()));
    let all = operations.flat_map(|&operation| overloads(operation));
    let is_of_numbers = |it: &Overload| !it.params.iter().any(|ty| ty.is_pointer());
    // The interpreter has no masks of sub-groups.
    let is_known = |it: &Overload| !it.symbol.ends_with("_maskv");
    let chosen = all.filter(|it| matches!(it.lanes(), 1 | 4) && is_of_numbers(it) && is_known(it));
    let chosen: Vec<Overload> = chosen.collect();
    assert!(chosen.len() > 1000, "{}", chosen.len());
    chosen.par_chunks(64).for_each(|some| assert_same_values(&module(some, Overload::wrapper), 8));
}

#[test]
fn each_instruction_of_opencl_std_has_one_row() {
    for entry in rspirv::grammar::OPENCL_STD_100_INSTRUCTION_TABLE.iter() {
        let opcode = SpirvOp::OpenCl(OpenclStd100Op::from_u32(entry.opcode.into()).unwrap());
        let rows = Operation::ALL.iter().filter(|operation| operation.spirv().contains(&opcode));
        assert_eq!(rows.count(), 1, "{}", entry.opname);
    }
}

/// This takes in what the interpreter cannot run: the forms for `half`, and the clocks.
#[test]
fn calls_come_back_with_their_operation_sign_and_rounding() {
    let is_one_call = |operation: &&Operation| {
        matches!(operation.spirv().first(), Some(SpirvOp::OpenCl(_)))
            || operation.topic() == Topic::Services
    };
    let all = Operation::ALL.iter().filter(is_one_call).flat_map(|&it| overloads(it));
    let chosen: Vec<Overload> = all.filter(|it| it.lanes() <= 3).collect();
    assert!(chosen.len() > 2000, "{}", chosen.len());
    chosen.par_chunks(256).for_each(|overloads| {
        let after = there_and_back(&module(overloads, Overload::wrapper));
        for Overload { symbol, .. } in overloads {
            let function = after.function(Symbol::new(&format!("f{symbol}"))).unwrap();
            let callees: Vec<Symbol> = function.direct_calls().map(|(_, name)| name).collect();
            let meaning = |name: Symbol| {
                let builtin = name.builtin().unwrap_or_else(|| panic!("{symbol} became {name}"));
                (builtin.operation(), builtin.spirv(), builtin.rounding())
            };
            let found: Vec<_> = callees.iter().copied().map(meaning).collect();
            assert_eq!(found, [meaning(Symbol::new(symbol))], "{symbol} became {callees:?}");
        }
    });
}
