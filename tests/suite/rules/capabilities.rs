//! The rules and the verifier on a target that has as little as a target can.

use fastrand::Rng;
use respin::internal::ir::*;
use respin::internal::verify::{Lack, introduced_construct};

use super::notation::{self, Setting, Tree};

pub const LEAST: Capabilities = Capabilities {
    addressing: Addressing::Logical,
    branching: Branching::Structured,
    int_widths: SizeSet::of(&[]),
    lane_counts: SizeSet::of(&[4]),
    intrinsics: Intrinsics::empty(),
    phis: ValueClasses::empty(),
    selects: ValueClasses::empty(),
    ..Capabilities::LLVM
};

/// What the verifier holds against a pass that made `after` of `before`.
pub fn introduced(before: &Function, after: &Function, target: &Target) -> Option<Lack> {
    introduced_construct(after, target, before.name, |name| (name == before.name).then_some(before))
}

fn limited() -> Target {
    Target { capabilities: LEAST, ..Target::default() }
}

fn function_of(expression: &str) -> Function {
    notation::build(&Tree::parse(expression), &Setting::default()).expect(expression).0
}

#[test]
fn no_rule_introduces_what_the_target_lacks() {
    for mut example in super::examples() {
        example.setting.target.narrow_to(LEAST);
        let checked = super::check(&example.before, &example.setting, 32, &mut Rng::with_seed(0));
        assert_eq!(checked.err(), None, "{}", example.place);
    }
}

#[test]
fn the_verifier_finds_each_construct_unless_the_input_has_it() {
    let cases = [
        ("(zext:long x)", "the type `i64`"),
        ("(shuffle u v [0 1 2])", "a vector of 3 lanes"),
        ("(fshl x y 3)", "a funnel shift intrinsic"),
        ("(select b p null)", "a select of pointers"),
        ("(select b s (put s x 0))", "a select of aggregates"),
        ("(ptrtoint p)", "a cast of a pointer"),
        ("(gep:int p x)", "pointer arithmetic"),
    ];
    let plain = function_of("(add x y)");
    for (expression, lack) in cases {
        let function = function_of(expression);
        let found = introduced(&plain, &function, &limited());
        assert_eq!(found.map(|construct| construct.to_string()).as_deref(), Some(lack));
        assert_eq!(introduced(&function, &function, &limited()), None, "{expression}");
        assert_eq!(introduced(&plain, &function, &Target::default()), None, "{expression}");
    }
}

#[test]
fn what_a_callee_has_may_be_inlined() {
    let (caller, wide) = (function_of("(smin x y)"), function_of("(zext:long x)"));
    let input = |name| Some(if name == caller.name { &caller } else { &wide });
    assert_eq!(introduced_construct(&wide, &limited(), caller.name, input), None);
}

/// A function of a condition and a pointer, in which each block branches to one or two others.
fn graph(successors: &[&[u32]]) -> Editor {
    let signature = SignatureData::new(Type::VOID, &[Type::I1, Type::opaque_pointer(0)]).intern();
    let mut editor = Editor::new(Function::new(Symbol::new("graph"), signature));
    for targets in successors {
        let block = editor.add_block();
        let mut operands: Vec<Value> = targets.iter().map(|&next| BlockId(next).into()).collect();
        let op = if targets.len() == 1 { Op::Br } else { Op::CondBr };
        if op == Op::CondBr {
            operands.insert(0, Value::param(0));
        }
        editor.append(block, Inst::new(op, Type::VOID), &operands);
    }
    editor
}

#[test]
fn the_verifier_finds_cycles_with_two_entries_and_phis_of_pointers() {
    let one_loop: &[&[u32]] = &[&[1], &[2], &[1]];
    let before = graph(one_loop).finish();
    let entered_twice = graph(&[&[1, 2], &[2], &[1]]).finish();
    assert_eq!(introduced(&before, &entered_twice, &limited()), Some(Lack::IrreducibleCycle));
    assert_eq!(introduced(&before, &entered_twice, &Target::default()), None);

    let mut editor = graph(one_loop);
    let branch = editor.terminator(BlockId(2));
    let incoming = [Value::param(1), BlockId(1).into()];
    editor.before(branch).inst(Op::Phi, Type::opaque_pointer(0), &incoming);
    let found = introduced(&before, &editor.finish(), &limited());
    assert_eq!(found, Some(Lack::Phi(ValueClasses::POINTERS)));
}

#[test]
fn only_gpus_promise_disjoint_spaces() {
    let spaces = |triple: Option<&str>| {
        Target { triple: triple.map(String::from), ..Target::default() }.spaces()
    };
    let spir = spaces(Some("spir64-unknown-unknown"));
    assert!(spir.are_disjoint(1, 3) && !spir.are_disjoint(1, 4) && !spir.are_disjoint(1, 9));
    assert!(spir.is_never_written(2) && !spir.is_never_written(1));
    for gpu in [spaces(Some("nvptx64-nvidia-cuda")), spaces(Some("amdgcn-amd-amdhsa"))] {
        assert!(gpu.are_disjoint(1, 3) && gpu.are_disjoint(1, 5) && !gpu.are_disjoint(0, 3));
        assert!(gpu.is_never_written(4) && !gpu.is_never_written(2) && !gpu.has_generic());
    }
    for other in [spaces(None), spaces(Some("x86_64-linux-gnu"))] {
        assert!(!other.are_disjoint(1, 3) && !other.is_never_written(2));
        assert_eq!(other.kind(3), Some(SpaceKind::Local));
    }
}
