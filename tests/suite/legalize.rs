//! Each operation in each kind of type, legalised and run against its input on edge values.

use std::fmt::Write;

use respin::internal::builtins::intrinsic_symbol;
use respin::internal::ir::{Symbol, Type, TypeFeatures};

use crate::evaluator::{Conditions, Executable, Reading, Verdict, compare};
use crate::support::{compile, output, seeds};

/// For SPIR-V, and for a driver that loads bitcode.
const TARGETS: [&[&str]; 2] = [
    &["--verify-each", "--passes", "legalize"],
    &["--verify-each", "--passes", "none", "--llvm-version", "22"],
];

fn integer_types() -> Vec<Type> {
    let scalars = [1, 3, 16, 24, 33, 64, 65, 128, 200].map(Type::int);
    let vectors =
        [(8, 4), (32, 5), (7, 2)].map(|(width, lanes)| Type::vector(Type::int(width), lanes));
    scalars.into_iter().chain(vectors).collect()
}

fn float_types() -> Vec<Type> {
    let vectors = [Type::vector(Type::BFLOAT, 2), Type::vector(Type::FLOAT, 1)];
    [Type::HALF, Type::BFLOAT, Type::FLOAT, Type::DOUBLE].into_iter().chain(vectors).collect()
}

/// A function round one operation, whose own signature has only usual types.
#[derive(Default)]
struct Wrapper {
    params: Vec<String>,
    body: String,
    declaration: String,
    value_count: usize,
    stored_words: usize,
}

impl Wrapper {
    fn emit(&mut self, instruction: String) -> String {
        self.value_count += 1;
        writeln!(self.body, "  %v{} = {instruction}", self.value_count).unwrap();
        format!("%v{}", self.value_count)
    }

    fn param(&mut self, ty: Type) -> String {
        let name = format!("%p{}", self.params.len());
        self.params.push(format!("{ty} {name}"));
        name
    }

    /// A value that is made of new parameters.
    fn input(&mut self, ty: Type) -> String {
        if !ty.features().intersects(TypeFeatures::all() - TypeFeatures::BOOLS) {
            return self.param(ty);
        }
        if let Some(count) = ty.lanes() {
            let mut vector = "poison".to_owned();
            for index in 0..count {
                let lane = self.input(ty.scalar());
                let element = ty.scalar();
                vector = self
                    .emit(format!("insertelement {ty} {vector}, {element} {lane}, i32 {index}"));
            }
            return vector;
        }
        let Some(width) = ty.int_width() else {
            // The top half of an interesting `float` is an interesting `bfloat`.
            let single = self.param(Type::FLOAT);
            let halves = self.emit(format!("bitcast float {single} to <2 x bfloat>"));
            return self.emit(format!("extractelement <2 x bfloat> {halves}, i32 1"));
        };
        let top = self.param(Type::I64);
        if width < 64 {
            return self.emit(format!("trunc i64 {top} to {ty}"));
        }
        let mut number = self.emit(format!("sext i64 {top} to {ty}"));
        for _ in 1..width.div_ceil(64) {
            let word = self.param(Type::I64);
            let word = self.emit(format!("sext i64 {word} to {ty}"));
            let raised = self.emit(format!("shl {ty} {number}, 64"));
            number = self.emit(format!("add {ty} {raised}, {word}"));
        }
        number
    }

    /// Stores a value in the buffer `%out`, a word at a time.
    fn observe(&mut self, ty: Type, value: &str) {
        if let Some(count) = ty.member_count() {
            for index in 0..count {
                let member = self.emit(match ty.is_vector() {
                    true => format!("extractelement {ty} {value}, i32 {index}"),
                    false => format!("extractvalue {ty} {value}, {index}"),
                });
                self.observe(ty.member(index).unwrap(), &member);
            }
            return;
        }
        match ty.int_width() {
            None | Some(64) => self.store(ty, value),
            Some(width) => {
                let cast = if width < 64 { "zext" } else { "trunc" };
                for start in (0..width).step_by(64) {
                    let shifted = self.emit(format!("lshr {ty} {value}, {start}"));
                    let word = self.emit(format!("{cast} {ty} {shifted} to i64"));
                    self.store(Type::I64, &word);
                }
            }
        }
    }

    fn store(&mut self, ty: Type, value: &str) {
        let address = self.emit(format!("getelementptr i64, ptr %out, i32 {}", self.stored_words));
        writeln!(self.body, "  store {ty} {value}, ptr {address}, align 1").unwrap();
        self.stored_words += 1;
    }

    /// `$0`, `$1` and `$2` stand for inputs of the `operands`' types.
    fn instruction(pattern: String, operands: &[Type], result: Type) -> Wrapper {
        let mut wrapper = Wrapper::default();
        let mut text = pattern;
        for (position, &ty) in operands.iter().enumerate() {
            text = text.replace(&format!("${position}"), &wrapper.input(ty));
        }
        let value = wrapper.emit(text);
        wrapper.observe(result, &value);
        wrapper
    }

    /// `last` is a constant argument that follows the `operands`, or empty.
    fn call(
        stem: &str,
        overloads: &[Type],
        operands: &[Type],
        last: &str,
        result: Type,
    ) -> Wrapper {
        let name = intrinsic_symbol(stem, overloads);
        let numbered =
            operands.iter().enumerate().map(|(position, ty)| format!("{ty} ${position}"));
        let mut arguments: Vec<String> = numbered.collect();
        let mut params: Vec<String> = operands.iter().map(Type::to_string).collect();
        if let Some((ty, _)) = last.split_once(' ') {
            arguments.push(last.into());
            params.push(ty.into());
        }
        let call = format!("call {result} @{name}({})", arguments.join(", "));
        let declaration = format!("declare {result} @{name}({})", params.join(", "));
        Wrapper { declaration, ..Wrapper::instruction(call, operands, result) }
    }

    fn lanewise(stem: &str, ty: Type, arity: usize) -> Wrapper {
        Wrapper::call(stem, &[ty], &vec![ty; arity], "", ty)
    }

    fn check(self) {
        let Wrapper { params, body, declaration, .. } = self;
        let params = params.join(", ");
        let text = format!(
            "target triple = \"spir64\"\n{declaration}\n\
             define spir_func void @f(ptr noundef %out, {params}) {{\n{body}  ret void\n}}\n"
        );
        let source = Executable::read(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let mut outputs: Vec<String> = Vec::new();
        for words in TARGETS {
            let build = compile(text.as_str(), words);
            outputs
                .push(output(&build).unwrap_or_else(|| panic!("{:?}\n{text}", build.diagnostics)));
        }
        outputs.dedup();
        for printed in outputs {
            let target = Executable::read(&printed).unwrap_or_else(|it| panic!("{it}\n{printed}"));
            assert!(has_only_usual_types(&target), "{printed}");
            if let Err(why) = compare_runs(&source, &target) {
                panic!("{why}\n{text}\n{printed}");
            }
        }
    }
}

fn has_only_usual_types(executable: &Executable) -> bool {
    let function = executable.function(Symbol::new("f")).unwrap();
    let results = function.inst_ids().map(|inst| function[inst].ty);
    let mut types = results.chain(function.consts().iter().map(|constant| constant.ty));
    types.all(|ty| TypeFeatures::BOOLS.contains(ty.features()))
}

fn compare_runs(source: &Executable, target: &Executable) -> Result<(), String> {
    let mut outcome = Err("no input gives a verdict".to_owned());
    for seed in seeds(16) {
        let conditions = Conditions {
            items: 1,
            buffer_size: 128,
            is_hostile: seed % 8 == 7,
            fuel: 100_000,
            reading: Reading::Llvm,
        };
        match compare(source, target, Symbol::new("f"), conditions, seed) {
            Verdict::Refines => outcome = Ok(()),
            Verdict::Undecided(_) => {}
            Verdict::Wrong(why) | Verdict::Unsupported(why) => return Err(why),
        }
    }
    outcome
}

fn pair(first: Type, second: Type) -> Type {
    Type::new(respin::internal::ir::TypeKind::Struct { fields: &[first, second], packed: false })
}

#[test]
fn integer_instructions() {
    for ty in integer_types().into_iter().filter(|&ty| ty != Type::I1) {
        let bool = ty.with_scalar(Type::I1);
        for op in "add sub mul udiv sdiv urem srem and xor".split(' ') {
            if !ty.is_vector() || !op.ends_with("div") && !op.ends_with("rem") {
                Wrapper::instruction(format!("{op} {ty} $0, $1"), &[ty, ty], ty).check();
            }
        }
        for op in ["shl", "lshr", "ashr"] {
            Wrapper::instruction(format!("{op} {ty} $0, $1"), &[ty, ty], ty).check();
        }
        for predicate in "eq ne ult uge sgt sle".split(' ') {
            Wrapper::instruction(format!("icmp {predicate} {ty} $0, $1"), &[ty, ty], bool).check();
        }
        Wrapper::instruction(format!("select {bool} $0, {ty} $1, {ty} $2"), &[bool, ty, ty], ty)
            .check();
    }
}

#[test]
fn integer_intrinsics() {
    for ty in integer_types() {
        let binary = "smin umax uadd.sat sadd.sat usub.sat ssub.sat ushl.sat sshl.sat";
        for (stems, arity) in [("ctpop bitreverse", 1), (binary, 2), ("fshl fshr", 3)] {
            for stem in stems.split(' ') {
                Wrapper::lanewise(stem, ty, arity).check();
            }
        }
        if ty.scalar().int_width().unwrap().is_multiple_of(16) {
            Wrapper::lanewise("bswap", ty, 1).check();
        }
        for stem in ["abs", "ctlz", "cttz"] {
            Wrapper::call(stem, &[ty], &[ty], "i1 false", ty).check();
        }
        for op in "uadd sadd usub ssub umul smul".split(' ') {
            let result = pair(ty, ty.with_scalar(Type::I1));
            Wrapper::call(&format!("{op}.with.overflow"), &[ty], &[ty, ty], "", result).check();
        }
        for stem in ["scmp", "ucmp"] {
            let result = ty.with_scalar(Type::int(2));
            Wrapper::call(stem, &[result, ty], &[ty, ty], "", result).check();
        }
    }
}

#[test]
fn conversions() {
    let integers = || integer_types().into_iter().filter(|ty| !ty.is_vector());
    let cast = |op: &str, from: Type, to: Type| {
        Wrapper::instruction(format!("{op} {from} $0 to {to}"), &[from], to).check();
    };
    for narrow in integers() {
        for wide in integers().filter(|wide| wide.int_width() > narrow.int_width()) {
            cast("zext", narrow, wide);
            cast("sext", narrow, wide);
            cast("trunc", wide, narrow);
        }
    }
    for float in float_types() {
        for width in [3, 32, 64, 65, 128] {
            let int = float.with_scalar(Type::int(width));
            for sign in ["s", "u"] {
                cast(&format!("{sign}itofp"), int, float);
                cast(&format!("fpto{sign}i"), float, int);
                Wrapper::call(&format!("fpto{sign}i.sat"), &[int, float], &[float], "", int)
                    .check();
            }
        }
    }
    for wider in [Type::FLOAT, Type::DOUBLE] {
        cast("fpext", Type::BFLOAT, wider);
        cast("fptrunc", wider, Type::BFLOAT);
    }
    let vector = |width, lanes| Type::vector(Type::int(width), lanes);
    for (first, second) in [
        (vector(1, 8), Type::I8),
        (vector(1, 3), Type::int(3)),
        (vector(1, 1), Type::I1),
        (vector(32, 4), Type::int(128)),
        (vector(32, 3), Type::int(96)),
        (vector(16, 6), vector(32, 3)),
        (vector(64, 5), Type::int(320)),
        (vector(12, 2), vector(8, 3)),
        (Type::vector(Type::BFLOAT, 2), Type::FLOAT),
        (Type::vector(Type::BFLOAT, 6), vector(48, 2)),
    ] {
        cast("bitcast", first, second);
        cast("bitcast", second, first);
    }
}

#[test]
fn float_operations() {
    for ty in float_types() {
        let bool = ty.with_scalar(Type::I1);
        let int = ty.with_scalar(Type::I32);
        for op in ["fadd", "fsub", "fmul", "fdiv", "frem"] {
            Wrapper::instruction(format!("{op} {ty} $0, $1"), &[ty, ty], ty).check();
        }
        Wrapper::instruction(format!("fneg {ty} $0"), &[ty], ty).check();
        Wrapper::instruction(format!("fcmp ult {ty} $0, $1"), &[ty, ty], bool).check();
        let unary = "fabs sqrt floor round roundeven canonicalize";
        let binary = "copysign minnum minimum maximum minimumnum maximumnum";
        for (stems, arity) in [(unary, 1), (binary, 2), ("fma fmuladd", 3)] {
            for stem in stems.split(' ') {
                Wrapper::lanewise(stem, ty, arity).check();
            }
        }
        for classes in [0, 1, 2, 3, 96, 144, 264, 504, 516, 613, 1023] {
            Wrapper::call("is.fpclass", &[ty], &[ty], &format!("i32 {classes}"), bool).check();
        }
        for exponent in [int, ty.with_scalar(Type::I64), ty.with_scalar(Type::I8)] {
            Wrapper::call("ldexp", &[ty, exponent], &[ty, exponent], "", ty).check();
        }
        Wrapper::call("frexp", &[ty, int], &[ty], "", pair(ty, int)).check();
        Wrapper::call("modf", &[ty], &[ty], "", pair(ty, ty)).check();
        for stem in ["lround", "lrint"] {
            Wrapper::call(stem, &[int, ty], &[ty], "", int).check();
        }
    }
}

#[test]
fn reductions() {
    for ty in [(1, 4), (32, 8), (16, 5)].map(|(width, lanes)| Type::vector(Type::int(width), lanes))
    {
        for op in "add mul and or xor smin smax umin umax".split(' ') {
            Wrapper::call(&format!("vector.reduce.{op}"), &[ty], &[ty], "", ty.scalar()).check();
        }
    }
    for ty in [Type::vector(Type::FLOAT, 4), Type::vector(Type::BFLOAT, 3)] {
        for op in ["fmin", "fmax", "fminimum", "fmaximum"] {
            Wrapper::call(&format!("vector.reduce.{op}"), &[ty], &[ty], "", ty.scalar()).check();
        }
        for op in ["fadd", "fmul"] {
            let stem = format!("vector.reduce.{op}");
            Wrapper::call(&stem, &[ty], &[ty.scalar(), ty], "", ty.scalar()).check();
        }
    }
}
