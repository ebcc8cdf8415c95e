//! Runs the expansion of each bfloat builtin, and compares it with software floating point.

use std::fmt::Write;
use std::process::Command;

use rustc_apfloat::ieee::{BFloat, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::support::{Outcome, for_each, pipe, respin, spawn};

/// Zeros, denormals, neighbours of 1, terms that put a sum or a product on a tie, the largest
/// numbers, infinities and NaNs.
const SPECIAL: [u16; 20] = [
    0x0000, 0x8000, 0x0001, 0x807f, 0x0080, 0x3f80, 0x3f81, 0xbf80, 0x3f7f, 0x3b80, 0x3fc0, 0x3f00,
    0x4100, 0x7f7f, 0xff7f, 0x7f80, 0xff80, 0x7fc0, 0xffc1, 0x7f81,
];
const ROWS: usize = 1536;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Half,
    Single,
    Int,
}

impl Kind {
    fn name(self, lanes: usize) -> String {
        let scalar = ["i16", "float", "i32"][self as usize];
        if lanes == 1 { scalar.into() } else { format!("<{lanes} x {scalar}>") }
    }

    fn bytes(self) -> usize {
        if self == Kind::Half { 2 } else { 4 }
    }

    /// The value as a `float`, which holds every bfloat.
    fn widen(self, bits: u32) -> f32 {
        f32::from_bits(if self == Kind::Half { bits << 16 } else { bits })
    }
}

#[derive(Debug)]
struct Case {
    name: String,
    result: Kind,
    params: Vec<Kind>,
}

fn cases() -> Vec<Case> {
    use Kind::{Half as H, Int as I, Single as F};
    let mut cases = Vec::new();
    let mut add = |name: &str, result, params: &[Kind]| {
        cases.push(Case { name: name.into(), result, params: params.into() });
    };
    for name in "equal notequal greater greaterequal less lessequal unordered".split(' ') {
        add(&format!("is{name}"), I, &[H, H]);
    }
    add("select", H, &[I, H, H]);
    add("select", H, &[H, H, H]);
    add("min", H, &[H, H]);
    add("max", H, &[H, H]);
    for name in ["log", "exp", "sqrt", "sin", "cos"] {
        add(name, H, &[H]);
    }
    for (suffix, result) in [("", H), ("f", F)] {
        for params in [[H, H], [F, H], [H, F]] {
            for name in ["add", "sub", "mul"] {
                add(&format!("{name}{suffix}"), result, &params);
            }
        }
        for params in [[H, H, H], [F, H, H], [H, F, H], [H, H, F]] {
            add(&format!("mad{suffix}"), result, &params);
        }
    }
    cases
}

/// Every pair of special values, then random ones that are close enough to round in a sum.
fn column(position: usize, kind: Kind) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(position as u64);
    let value = |row: usize| {
        let count = SPECIAL.len();
        let half = u32::from(match position {
            _ if row >= count * count => random.u16(0x3c00..0x4300) | random.u16(0..2) << 15,
            0 => SPECIAL[row / count],
            1 => SPECIAL[row % count],
            _ => SPECIAL[random.usize(..count)],
        });
        match kind {
            Kind::Half => half,
            Kind::Single => {
                half << 16 | [0, 0x8000, 0x7fff, 0x8001, random.u32(..0x10000)][row % 5]
            }
            Kind::Int => [0, 1, 2, u32::MAX, random.u32(..)][row % 5],
        }
    };
    (0..ROWS).map(value).collect()
}

fn narrow(value: f32) -> u32 {
    let wide = Single::from_bits(value.to_bits().into());
    let narrow: BFloat = wide.convert(&mut false).value;
    narrow.to_bits() as u32
}

fn arithmetic<T: Float>(name: &str, x: &[T]) -> T {
    match &name[..3] {
        "add" => (x[0] + x[1]).value,
        "sub" => (x[0] - x[1]).value,
        "mul" => (x[0] * x[1]).value,
        _ => ((x[0] * x[1]).value + x[2]).value,
    }
}

/// The right bits, and by how much the result may miss them.
fn expected(case: &Case, bits: &[u32], lanes: usize, compares: bool) -> (u32, u32) {
    let x: Vec<f32> = case.params.iter().zip(bits).map(|(kind, &bits)| kind.widen(bits)).collect();
    let near = |function: fn(f64) -> f64| (narrow(function(x[0].into()) as f32), 1);
    let pick = |is_first| bits[bits.len() - if is_first { 2 } else { 1 }];
    let exact = match case.name.as_str() {
        "log" => return near(f64::log2),
        "exp" => return near(f64::exp2),
        "sin" => return near(f64::sin),
        "cos" => return near(f64::cos),
        "sqrt" => narrow(x[0].sqrt()),
        "isequal" => (x[0] == x[1]).into(),
        "isnotequal" => (x[0] != x[1]).into(),
        "isgreater" => (x[0] > x[1]).into(),
        "isgreaterequal" => (x[0] >= x[1]).into(),
        "isless" => (x[0] < x[1]).into(),
        "islessequal" => (x[0] <= x[1]).into(),
        "isunordered" => (x[0].is_nan() || x[1].is_nan()).into(),
        "select" if !compares => pick(bits[0] & 1 == 1),
        "select" if lanes == 1 => pick(bits[0] != 0),
        "select" => pick(bits[0] >> (case.params[0].bytes() * 8 - 1) == 1),
        "min" => pick(x[0] < x[1] || x[1].is_nan()),
        "max" => pick(x[0] > x[1] || x[1].is_nan()),
        name if case.result == Kind::Half && !case.params.contains(&Kind::Single) => {
            let x: Vec<_> = bits.iter().map(|&bits| BFloat::from_bits(bits.into())).collect();
            arithmetic(name, &x).to_bits() as u32
        }
        name => {
            let x: Vec<_> = x.iter().map(|x| Single::from_bits(x.to_bits().into())).collect();
            let wide = arithmetic(name, &x).to_bits() as u32;
            if case.result == Kind::Half { narrow(f32::from_bits(wide)) } else { wide }
        }
    };
    (exact, 0)
}

/// x86 code calls this to round, and Debian 12's libgcc lacks it.
const RUNTIME: &str = "
declare i64 @write(i32, ptr, i64)
define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %is_nan = fcmp uno float %x, 0.0
  %result = select i1 %is_nan, i32 32704, i32 %rounded
  %short = trunc i32 %result to i16
  %half = bitcast i16 %short to bfloat
  ret bfloat %half
}
";

/// A program that applies the builtin to the columns, and writes the results to standard output.
fn program(case: &Case, columns: &[Vec<u32>], lanes: usize) -> String {
    let mut text = RUNTIME.to_owned();
    let mut loads = String::new();
    let mut arguments = Vec::new();
    for (i, (kind, column)) in case.params.iter().zip(columns).enumerate() {
        let (int, ty) = (format!("i{}", kind.bytes() * 8), kind.name(lanes));
        let values: Vec<String> = column.iter().map(|bits| format!("{int} {bits}")).collect();
        writeln!(text, "@in{i} = global [{ROWS} x {int}] [{}]", values.join(", ")).unwrap();
        writeln!(loads, "  %at{i} = getelementptr {int}, ptr @in{i}, i64 %row").unwrap();
        writeln!(loads, "  %x{i} = load {ty}, ptr %at{i}, align 2").unwrap();
        arguments.push(format!("{ty} %x{i}"));
    }
    let name = format!("__builtin_bf16_{}", case.name);
    let arguments = arguments.join(", ");
    let result = case.result.name(lanes);
    let element = case.result.name(1);
    let bytes = case.result.bytes();
    text + &format!(
        "@out = global [{ROWS} x {element}] zeroinitializer
declare {result} @{name}({arguments})
define i32 @main() {{
entry:
  br label %loop
loop:
  %row = phi i64 [ 0, %entry ], [ %next, %loop ]
{loads}  %result = call {result} @{name}({arguments})
  %at = getelementptr {element}, ptr @out, i64 %row
  store {result} %result, ptr %at, align 2
  %next = add i64 %row, {lanes}
  %more = icmp ult i64 %next, {ROWS}
  br i1 %more, label %loop, label %done
done:
  call i64 @write(i32 1, ptr @out, i64 {})
  ret i32 0
}}
",
        ROWS * bytes
    )
}

fn check(case: &Case, lanes: usize, compares: bool) -> Outcome {
    let columns: Vec<_> =
        case.params.iter().enumerate().map(|(i, &kind)| column(i, kind)).collect();
    let select = if compares { "compare" } else { "bit0" };
    let arguments = ["compile", "-", "--passes", "BfloatFuncsResolution", "--bf16-select", select];
    let lowered = pipe(respin().args(arguments), program(case, &columns, lanes))?;
    // The bfloat instructions of newer CPUs flush denormals.
    let ran =
        spawn(Command::new("lli-22").arg("-mattr=-avx512bf16,-avxneconvert"), lowered.as_bytes());
    if !ran.status.success() || ran.stdout.len() != ROWS * case.result.bytes() {
        return Err(format!("lli-22: {}\n{}", ran.status, String::from_utf8_lossy(&ran.stderr)));
    }
    for (row, bytes) in ran.stdout.chunks(case.result.bytes()).enumerate() {
        let got = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
        let inputs: Vec<u32> = columns.iter().map(|column| column[row]).collect();
        let (right, slack) = expected(case, &inputs, lanes, compares);
        let is_nan = |bits| case.result != Kind::Int && case.result.widen(bits).is_nan();
        if is_nan(got) != is_nan(right) || !is_nan(got) && got.abs_diff(right) > slack {
            return Err(format!("{inputs:x?} in {lanes} lanes gives {got:#x}, not {right:#x}"));
        }
    }
    Ok(())
}

#[test]
fn expansions_compute_the_right_values() {
    for_each(&cases(), |case| {
        [1, 3, 16].into_iter().try_for_each(|lanes| check(case, lanes, false))
    });
}

#[test]
fn select_can_test_its_condition_as_opencl_does() {
    let selects: Vec<Case> = cases().into_iter().filter(|case| case.name == "select").collect();
    for_each(&selects, |case| [1, 4].into_iter().try_for_each(|lanes| check(case, lanes, true)));
}
