//! Known bits against the reference evaluator.

use fastrand::Rng;
use respin::internal::analysis::{Bits, KnownBits, lane_width};
use respin::internal::ir::*;

use super::notation::{self, Setting, Tree};
use crate::evaluator::{self, Machine, Reading, Val};
use crate::support::seeds;

fn random_tree(depth: u32, width: u32, rng: &mut Rng) -> String {
    let forms = [
        "(add _ _)",
        "(sub _ _)",
        "(mul _ _)",
        "(udiv _ _)",
        "(urem _ _)",
        "(shl _ _)",
        "(lshr _ _)",
        "(ashr _ _)",
        "(and _ #)",
        "(or _ #)",
        "(and _ _)",
        "(xor _ _)",
        "(shl _ 2)",
        "(lshr _ 1)",
        "(ashr _ 2)",
        "(select b _ _)",
        "(zext (trunc _))",
        "(sext (trunc _))",
        "(umin _ _)",
        "(umax _ _)",
        "(smin _ _)",
        "(smax _ _)",
        "(ctpop _)",
        "(fshl _ _ #)",
        "(add.nsw _ _)",
        "(shl.nuw _ _)",
    ];
    let form = if depth == 0 { rng.choice(["x", "y", "#"]) } else { rng.choice(forms) };
    let expand = |letter| match letter {
        '_' => random_tree(rng.u32(..depth), width, rng),
        '#' => (evaluator::interesting(Type::int(width), rng) as i64).to_string(),
        _ => letter.to_string(),
    };
    form.unwrap().chars().map(expand).collect()
}

#[test]
fn known_bits_hold_even_when_flags_are_dropped() {
    let mut informative = 0;
    for seed in seeds(1500) {
        let rng = &mut Rng::with_seed(seed);
        let widths = rng.choice([[2, 4, 8], [4, 8, 16], [8, 32, 64], [32, 64, 64]]).unwrap();
        let setting = Setting { widths, ..Setting::default() };
        let tree = Tree::parse(&random_tree(4, widths[1], rng));
        let (mut function, _) = notation::build(&tree, &setting).unwrap();
        let result = function.operands(function.terminator(BlockId(0)))[0];
        let width = lane_width(function.type_of(result)).unwrap();
        let bits = KnownBits::default().get(&Editor::new(function.clone()), result, width);
        informative += usize::from(bits != Bits::unknown(width));
        for inst in function.inst_ids() {
            function[inst].flags = Flags::empty();
        }
        // A shift or a division that is out of range then gives any value, where that can be tried.
        let reading = if width <= 4 { Reading::OpenCl } else { Reading::Llvm };
        let machine = Machine { layout: &setting.target.layout, reading };
        for input in super::inputs(&function, 128, rng) {
            for outcome in evaluator::outcomes(machine, &function, &input).unwrap_or_default() {
                let Val::List(values) = outcome else { unreachable!() };
                let Val::Bits(value) = values[0] else { continue };
                let signed = sign_extend(value, width);
                let holds = value & bits.zeros == 0
                    && value & bits.ones == bits.ones
                    && matches!(signed >> (width - bits.signs), 0 | -1)
                    && (bits.signed_min()..=bits.signed_max()).contains(&signed);
                assert!(holds, "seed {seed}: {tree} at i{width} is {value:x}, not {bits:x?}");
            }
        }
    }
    assert!(informative > 0);
}

#[test]
fn a_phi_is_known_through_a_cycle_and_through_replaced_operands() {
    let signature = SignatureData::new(Type::VOID, &[Type::I32]).intern();
    let mut editor = Editor::new(Function::new(Symbol::new("test"), signature));
    let block = editor.add_block().into();
    let [one, mask] = [1, 15].map(|number| editor.int(Type::I32, number));
    let binary = |op| Inst::new(Op::Binary(op), Type::I32);
    let stale = editor.create(binary(BinaryOp::Add), &[Value::param(0), one]);
    let phi = editor.create(Inst::new(Op::Phi, Type::I32), &[one, block, stale.into(), block]);
    let next = editor.create(binary(BinaryOp::Add), &[phi.into(), one]);
    let wrapped = editor.create(binary(BinaryOp::And), &[next.into(), mask]);
    assert_eq!(KnownBits::default().get(&editor, phi.into(), 32), Bits::unknown(32));
    editor.replace(stale, wrapped.into());
    assert_eq!(KnownBits::default().get(&editor, phi.into(), 32).max(), 15);
}

#[test]
fn a_range_counts_only_with_noundef() {
    let signature = SignatureData::new(Type::VOID, &[Type::opaque_pointer(0)]).intern();
    let mut editor = Editor::new(Function::new(Symbol::new("test"), signature));
    let load =
        editor.create(Inst::new(Op::Load(Access::aligned(4)), Type::I32), &[Value::param(0)]);
    editor.attach(load, Symbol::new("range"), Md::tuple([Md::i32(0), Md::i32(2)]));
    assert_eq!(KnownBits::default().get(&editor, load.into(), 32), Bits::unknown(32));
    editor.attach(load, Symbol::new("noundef"), Md::tuple([]));
    assert_eq!(KnownBits::default().get(&editor, load.into(), 32).max(), 1);
}
