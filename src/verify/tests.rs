//! Faults that no text can spell, and only a pass can make. The rest is in `testdata/verifier`.

use crate::ir::*;

/// The messages about a function whose entry block is one instruction and `unreachable`.
fn messages(op: Op, ty: Type, operands: impl FnOnce(&mut Editor) -> Vec<Value>) -> Vec<String> {
    let typed = Type::new(TypeKind::Pointer { space: 0, pointee: Some(Type::I32) });
    let signature = SignatureData::new(Type::VOID, &[Type::I32, Type::I64, typed]).intern();
    let mut editor = Editor::new(Function::new(Symbol::new("f"), signature));
    let (entry, other) = (editor.add_block(), editor.add_block());
    let operands = operands(&mut editor);
    editor.append(entry, Inst::new(op, ty), &operands);
    if !op.is_terminator() {
        editor.append(entry, Inst::new(Op::Unreachable, Type::VOID), &[]);
    }
    editor.append(other, Inst::new(Op::Unreachable, Type::VOID), &[]);
    let found = super::function(&editor.finish(), &Target::default());
    found.into_iter().map(|diagnostic| diagnostic.message).collect()
}

const INT: Value = Value::param(0);
const LONG: Value = Value::param(1);
const POINTER: Value = Value::param(2);

#[test]
fn operands_and_results_must_fit() {
    let (add, access, label) = (Op::Binary(BinaryOp::Add), Access::default(), BlockId(1).into());
    let callee = SignatureData::new(Type::VOID, &[]).intern();
    let cases: &[(Op, Type, &[Value], &str)] = &[
        (add, Type::I32, &[INT], "`add` cannot have 1 operands"),
        (add, Type::I32, &[INT, LONG], "`add` mixes `i32` and `i64`"),
        (add, Type::I64, &[INT, INT], "this `add` gives `i32`, not `i64`"),
        (add, Type::LABEL, &[label, label], "`add` needs integers, not `label`"),
        (Op::Load(access), Type::I64, &[POINTER], "`load` needs a pointer to `i64`, not `i32*`"),
        (Op::Store(access), Type::I32, &[INT, POINTER], "this `store` gives `void`, not `i32`"),
        (Op::Gep(Type::I32), Type::I32, &[POINTER], "this `getelementptr` gives `i32*`, not `i32`"),
        (Op::Fence(access), Type::VOID, &[], "this `fence` needs an ordering"),
        (
            Op::Call(callee),
            Type::VOID,
            &[POINTER],
            "`call` needs a pointer to `void ()`, not `i32*`",
        ),
        (Op::Phi, Type::I32, &[INT, INT], "a phi's entry needs a label"),
        (Op::Br, Type::VOID, &[INT], "`br` has a value for a label, or the reverse"),
    ];
    for &(op, ty, operands, expected) in cases {
        assert_eq!(messages(op, ty, |_| operands.to_vec()), [expected]);
    }
    assert!(messages(add, Type::I32, |_| vec![INT, INT]).is_empty());
}

#[test]
fn any_operands_give_one_error_at_most() {
    use Op::*;
    let access = Access { ordering: Some(Ordering::SeqCst), ..Access::aligned(4) };
    let call = SignatureData::new(Type::I32, &[Type::I32]).intern();
    let pair = Type::new(TypeKind::Struct { fields: &[Type::I32, Type::I1], packed: false });
    let ops = [
        &[Binary(BinaryOp::FAdd), Cast(CastOp::BitCast), ICmp(IntPredicate::Eq), FNeg, Freeze][..],
        &[FCmp(FloatPredicate::Oeq), Select, Phi, ExtractElement, InsertElement, ShuffleVector],
        &[ExtractValue, InsertValue, Alloca(pair, Align::UNSTATED), Load(access), Store(access)],
        &[Gep(pair), AtomicRmw(RmwOp::Add, access), CmpXchg(Ordering::SeqCst, access), VaArg],
        &[Fence(access), Call(call), Debug(DebugKind::Value, Attributes::NONE), LandingPad],
        &[CatchPad, CleanupPad, Ret, Br, CondBr, Switch, IndirectBr, Invoke(call), CallBr(call)],
        &[Resume, CatchSwitch, CatchRet, CleanupRet, Unreachable],
    ];
    let vector = Type::vector(Type::I32, 2);
    let types =
        [Type::VOID, Type::I1, Type::I32, Type::TOKEN, Type::opaque_pointer(0), vector, pair];
    let mut rng = fastrand::Rng::with_seed(1);
    for op in ops.concat() {
        let mut rejected = 0;
        for _ in 0..500 {
            let found = messages(op, rng.choice(types).unwrap(), |editor| {
                let constants = types[1..].iter().map(|&ty| editor.constant(Const::zero(ty)));
                let mut values: Vec<Value> = constants.collect();
                values.extend([POINTER, InstId(0).into(), BlockId(0).into(), BlockId(1).into()]);
                (0..rng.u8(..5)).map(|_| *rng.choice(&values).unwrap()).collect()
            });
            assert!(found.len() <= 1, "{op:?}: {found:?}");
            rejected += found.len();
        }
        assert!(rejected > 0, "{op:?}");
    }
}
