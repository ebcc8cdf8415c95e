//! The constant folder against the reference evaluator.

use fastrand::Rng;
use respin::internal::ir::MathIntrinsic;
use respin::internal::ir::fold;
use respin::internal::ir::*;

use super::notation::intrinsic_name;
use crate::evaluator::{self, Machine, Reading, floats};
use crate::support::seeds;

const FLOATS: [Type; 4] = [Type::HALF, Type::BFLOAT, Type::FLOAT, Type::DOUBLE];

/// An operation, with the types of its result and operands.
#[derive(Clone, Debug)]
struct Case {
    op: Op,
    callee: Option<String>,
    ty: Type,
    operands: Vec<Type>,
}

fn case(op: Op, ty: Type, operands: &[Type]) -> Case {
    Case { op, callee: None, ty, operands: operands.into() }
}

/// Every operation whose first operand has that type.
fn cases(ty: Type) -> Vec<Case> {
    use CastOp::*;
    let (scalar, boolean) = (ty.scalar(), ty.with_scalar(Type::I1));
    let (is_float, width) = (scalar.is_float(), evaluator::width(scalar));
    let mut cases = vec![case(Op::Freeze, ty, &[ty]), case(Op::Select, ty, &[boolean, ty, ty])];
    let binaries = BinaryOp::ALL.iter().filter(|op| op.is_float() == is_float);
    cases.extend(binaries.map(|&op| case(Op::Binary(op), ty, &[ty, ty])));
    if is_float {
        cases.push(case(Op::FNeg, ty, &[ty]));
        cases.extend(FloatPredicate::ALL.iter().map(|&p| case(Op::FCmp(p), boolean, &[ty, ty])));
    } else {
        cases.extend(IntPredicate::ALL.iter().map(|&p| case(Op::ICmp(p), boolean, &[ty, ty])));
    }
    for to in [1, 3, 8, 16, 32, 64].map(Type::int).into_iter().chain(FLOATS) {
        let ops: &[CastOp] = match (is_float, to.is_float(), evaluator::width(to).cmp(&width)) {
            (true, false, _) => &[FpToSi, FpToUi],
            (false, true, _) => &[SiToFp, UiToFp],
            (.., std::cmp::Ordering::Equal) => &[],
            (true, _, order) => {
                if order.is_lt() {
                    &[FpTrunc]
                } else {
                    &[FpExt]
                }
            }
            (false, _, order) => {
                if order.is_lt() {
                    &[Trunc]
                } else {
                    &[ZExt, SExt]
                }
            }
        };
        cases.extend(ops.iter().map(|&op| case(Op::Cast(op), ty.with_scalar(to), &[ty])));
        let (total, part) = (ty.primitive_bits().unwrap() as u32, evaluator::width(to));
        if total % part == 0 {
            let to = if total == part { to } else { Type::vector(to, total / part) };
            cases.push(case(Op::Cast(BitCast), to, &[ty]));
        }
    }
    if ty.is_vector() {
        cases.push(case(Op::ExtractElement, scalar, &[ty, Type::int(2)]));
        cases.push(case(Op::InsertElement, ty, &[ty, scalar, Type::int(2)]));
    }
    for &which in MathIntrinsic::ALL.iter().filter(|which| which.is_float() == is_float) {
        let pair = Type::new(TypeKind::Struct { fields: &[ty, boolean], packed: false });
        let result = if which.reports_overflow() { pair } else { ty };
        let mut operands = vec![ty; which.value_count()];
        operands.resize(which.arity(), Type::I1);
        let op = Op::Call(SignatureData::new(result, &operands).intern());
        if (which != MathIntrinsic::Bswap || width % 16 == 0) && (result == ty || ty == scalar) {
            cases.push(Case { op, callee: Some(intrinsic_name(which, ty)), ty: result, operands });
        }
    }
    cases
}

/// The function that returns the operation's result, or else the one operand.
fn returning(case: Option<&Case>, operands: &[Const], target: &Target) -> Function {
    let signature = SignatureData::new(Type::VOID, &[]).intern();
    let mut editor = Editor::new(Function::new(Symbol::new("test"), signature));
    let block = editor.add_block();
    let mut values: Vec<Value> = operands.iter().map(|c| editor.constant(c.clone())).collect();
    if let Some(case) = case {
        if let Some(name) = &case.callee {
            values.insert(0, editor.introduce(Symbol::new(name), signature, target));
        }
        values = vec![editor.append(block, Inst::new(case.op, case.ty), &values).into()];
    }
    editor.append(block, Inst::new(Op::Ret, Type::VOID), &values);
    (*editor).clone()
}

fn check(case: &Case, operands: &[Const], target: &Target) {
    let borrowed: Vec<&Const> = operands.iter().collect();
    let folded = match &case.callee {
        Some(name) => {
            fold::intrinsic(Symbol::new(name).math_intrinsic().unwrap(), case.ty, &borrowed)
        }
        None => fold::fold(case.op, case.ty, &borrowed, target),
    };
    let machine = Machine { layout: &target.layout, reading: Reading::OldLlvm };
    let before = returning(Some(case), operands, target);
    let expected = || evaluator::outcomes(machine, &before, &[]);
    let is_right = match &folded {
        Some(result) => {
            let after = returning(None, std::slice::from_ref(result), target);
            // These only move their operands about.
            let may_be_poison = matches!(case.op, Op::Select | Op::InsertElement)
                || case.op == Op::Cast(CastOp::BitCast) && case.operands == [case.ty];
            result.ty == case.ty
                && (may_be_poison || fold::without_poison(result).is_none())
                && evaluator::refines(machine, &before, &after, &[]) != Some(false)
        }
        // These are left alone on NaNs and negative numbers.
        None if case.callee.as_ref().is_some_and(|n| n.contains("sqrt") || n.contains("num.")) => {
            true
        }
        None => false,
    };
    assert!(is_right, "{case:?} of {operands:x?} is {:x?}, not {folded:x?}", expected());
}

fn number(ty: Type, bits: u64) -> Const {
    if ty.is_int() { Const::int(ty, bits as i64) } else { Const::float(ty, bits) }
}

fn random(ty: Type, rng: &mut Rng) -> Const {
    match (ty.lanes(), rng.u8(..30)) {
        (Some(lanes), _) => {
            Const::aggregate(ty, (0..lanes).map(|_| random(ty.scalar(), rng)).collect())
        }
        (_, 0) => Const::poison(ty),
        (_, 1) => Const::undef(ty),
        _ => number(ty, evaluator::interesting(ty, rng)),
    }
}

#[test]
fn folding_is_right_for_all_narrow_integers() {
    let target = Target::default();
    for case in (1..=4).flat_map(|width| cases(Type::int(width))) {
        let mut lists = vec![Vec::new()];
        for &ty in &case.operands {
            let numbers = (0..1 << evaluator::width(ty)).map(|bits| number(ty, bits));
            let all: Vec<Const> = numbers.chain([Const::poison(ty), Const::undef(ty)]).collect();
            let longer = |list: &Vec<Const>| {
                all.iter().map(|c| [list.clone(), vec![c.clone()]].concat()).collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(longer).collect();
        }
        // Several `undef`s of four bits take too long to try.
        lists.retain(|list| {
            list.len() < 3 || list.iter().filter(|c| c.kind == ConstKind::Undef).count() < 2
        });
        lists.iter().for_each(|operands| check(&case, operands, &target));
    }
}

#[test]
fn folding_is_right_for_edge_and_random_values() {
    let scalars = [3, 8, 16, 32, 33, 64].map(Type::int).into_iter().chain(FLOATS);
    let cases: Vec<Case> =
        scalars.flat_map(|ty| [ty, Type::vector(ty, 3)]).flat_map(cases).collect();
    let targets = ["e", "E"]
        .map(|text| Target { layout: DataLayout::parse(text).unwrap(), ..Target::default() });
    for seed in seeds(30) {
        let rng = &mut Rng::with_seed(seed);
        for case in &cases {
            let operands: Vec<Const> = case.operands.iter().map(|&ty| random(ty, rng)).collect();
            check(case, &operands, &targets[rng.usize(..2)]);
        }
    }
}

fn convert(op: CastOp, value: &Const, ty: Type) -> u64 {
    match fold::fold(Op::Cast(op), ty, &[value], &Target::default()).unwrap().kind {
        ConstKind::Float(bits) => bits,
        other => panic!("{other:?}"),
    }
}

#[test]
fn conversions_round_to_nearest_even_around_every_half_and_bfloat() {
    for ty in [Type::HALF, Type::BFLOAT] {
        for bits in 0..floats::encode(ty, f64::INFINITY) {
            let (low, step) = (
                floats::decode(ty, bits),
                floats::decode(ty, bits | 1) - floats::decode(ty, bits & !1),
            );
            assert_eq!(
                convert(CastOp::FpExt, &Const::float(ty, bits), Type::FLOAT),
                u64::from((low as f32).to_bits())
            );
            let middle = low + step / 2.0;
            for (number, nearest) in [
                (middle.next_down(), bits),
                (middle, bits + bits % 2),
                (middle.next_up(), bits + 1),
            ] {
                let wide = Const::float(Type::DOUBLE, number.to_bits());
                assert_eq!(convert(CastOp::FpTrunc, &wide, ty), nearest, "{number:e} to {ty}");
                assert_eq!(floats::encode(ty, number), nearest);
            }
        }
        for nan in [0x7fff_ffff, 0x7f80_0001, 0xff80_0100] {
            let bits = convert(CastOp::FpTrunc, &Const::float(Type::FLOAT, nan), ty);
            assert!(floats::decode(ty, bits).is_nan());
        }
    }
}

#[test]
fn what_only_the_target_or_the_linker_knows_is_left() {
    let fold = |op, ty, operands: &[&Const]| fold::fold(op, ty, operands, &Target::default());
    let (local, generic) = (Type::opaque_pointer(3), Type::opaque_pointer(4));
    let (null, a, b) = (
        Const::zero(local),
        Const::global(local, Symbol::new("a")),
        Const::global(local, Symbol::new("b")),
    );
    let equal = Op::ICmp(IntPredicate::Eq);
    assert_eq!(fold(Op::Cast(CastOp::AddrSpaceCast), generic, &[&null]), None);
    assert_eq!(fold(equal, Type::I1, &[&a, &null]), None);
    assert_eq!(fold(equal, Type::I1, &[&a, &b]), None);
    assert_eq!(fold(equal, Type::I1, &[&a, &a]), Some(Const::bool(true)));
    assert_eq!(fold(Op::Gep(Type::I8), local, &[&a, &Const::int(Type::I64, 1)]), None);
    assert_eq!(fold(Op::Cast(CastOp::PtrToInt), Type::I64, &[&a]), None);
    let wide = Const::int(Type::int(128), -1);
    assert_eq!(fold(Op::Binary(BinaryOp::Add), wide.ty, &[&wide, &wide]), None);
    assert_eq!(fold::intrinsic(MathIntrinsic::SMin, Type::I32, &[&wide]), None);
}
