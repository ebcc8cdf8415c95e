//! Run-time unrolling: a *main* loop does several iterations for each test, while that many are
//! left, and the original loop stays as the *remainder*.
//!
//! ```text
//! do { body(i); } while (++i < n);    =>    while (i < n - 3) { body(i); ... body(i + 3); i += 4; }
//!                                           while (i < n) body(i++);
//! ```
//!
//! No trip count is worked out, so there is no division, and the step need not be a constant. The
//! main loop is entered only if its limit does not wrap, and then neither does its counter. Other
//! exits stay in each copy. Work-items with different counts would run different copies together,
//! so the loop may hold no convergent call.

use super::{Chain, decide_test, mark_unrolled};
use crate::ir::BinaryOp::{And, Mul, Sub};
use crate::ir::*;
use crate::passes::optimize::cfg;
use crate::passes::optimize::copier::Copier;
use crate::passes::optimize::loops::induction::Induction;

/// Whether the counter is one for which a main loop can be made.
pub fn is_possible(function: &Function, induction: &Induction, factor: usize) -> bool {
    let width = function.type_of(induction.bound).int_width().unwrap_or(64);
    let step = induction.constant_step(function);
    let suits_test = match (induction.counts_up(), step) {
        (None, _) => induction.predicate == IntPredicate::Ne && matches!(step, Some(1 | -1)),
        (Some(counts_up), Some(step)) => step != 0 && (step > 0) == counts_up,
        // The guard sees to it that the step is positive.
        (Some(counts_up), None) => counts_up,
    };
    let most_step = i128::from(most_step(width, factor));
    induction.exiting == induction.latch
        && induction.tests_next
        && suits_test
        && step.unwrap_or(1).abs() <= most_step
}

/// The greatest step of which `factor` fit a signed number.
fn most_step(width: u32, factor: usize) -> i64 {
    (low_bits(width - 1) / factor as u64) as i64
}

/// A loop that is ready to be copied.
pub struct RuntimeLoop {
    induction: Induction,
    factor: usize,
    preheader: BlockId,
    /// It follows the old latch, and holds nothing but its branch.
    pub test_block: BlockId,
    /// Whether the main loop can run at least once.
    guard: Value,
    room_test: RoomTest,
}

/// Tells from the counter whether a whole round of the main loop is left.
#[derive(Clone, Copy)]
enum RoomTest {
    /// `counter predicate limit`
    Ordered { predicate: IntPredicate, limit: Value },
    /// For a loop that counts by one until it meets the bound.
    Distance { bound: Value, counts_up: bool, factor: Value },
}

impl RoomTest {
    fn build(self, builder: &mut Builder, counter: Value) -> Value {
        match self {
            RoomTest::Ordered { predicate, limit } => builder.icmp(predicate, counter, limit),
            RoomTest::Distance { bound, counts_up, factor } => {
                let left = match counts_up {
                    true => builder.binary(Sub, bound, counter),
                    false => builder.binary(Sub, counter, bound),
                };
                builder.icmp(IntPredicate::Uge, left, factor)
            }
        }
    }
}

impl RuntimeLoop {
    /// Computes the guard in the preheader, and gives the loop's test a block of its own. Like
    /// [`unroll`](Self::unroll), it leaves its insertions pending.
    pub fn prepare(
        editor: &mut Editor,
        induction: Induction,
        factor: usize,
        preheader: BlockId,
    ) -> RuntimeLoop {
        let constant_step = induction.constant_step(editor);
        let mut builder = editor.before(editor.terminator(preheader));
        // The guard branches on these even where the loop would be left before its first test.
        let [start, step, bound] =
            [induction.start, induction.step, induction.bound].map(|it| frozen(&mut builder, it));
        builder.editor.replace_incoming(induction.phi, &[preheader], start, preheader);
        builder.editor.set_operands(induction.increment, &[induction.phi.into(), step]);

        let ty = builder.type_of(bound);
        let [start, step] = [start, step].map(|value| match induction.extension {
            Some(extension) => builder.cast(extension, value, ty),
            None => value,
        });
        let (room_test, is_valid) = match induction.counts_up() {
            Some(counts_up) => {
                let order = Order { predicate: induction.predicate, counts_up };
                ordered_test(&mut builder, order, bound, step, factor)
            }
            None => {
                let factor = builder.int(ty, factor as i64);
                let test = RoomTest::Distance { bound, counts_up: constant_step > Some(0), factor };
                (test, builder.int(Type::I1, 1))
            }
        };
        let has_room = room_test.build(&mut builder, start);
        let guard = builder.binary(And, is_valid, has_room);

        let test_block = split_off_terminator(editor, induction.latch);
        RuntimeLoop { induction, factor, preheader, test_block, guard, room_test }
    }

    /// `blocks` are the loop's in reverse postorder, and then the test block.
    pub fn unroll(&self, editor: &mut Editor, copier: &mut Copier, blocks: &[BlockId], hints: Md) {
        let header = blocks[0];
        let Chain { copies } = Chain::new(editor, copier, blocks, self.factor);
        let (last, earlier) = copies.split_last().expect("a factor is at least 2");
        for copy in earlier {
            decide_test(editor, copy.block_for(blocks, self.test_block), self.induction.stays_if);
        }

        // The last copy goes round again if there is room, and else on to its own test.
        let main_header = copies[0].head;
        let main_latch = last.block_for(blocks, self.induction.latch);
        let last_test = last.block_for(blocks, self.test_block);
        let comparison = editor.tested_value(editor.terminator(last_test)).and_then(Value::as_inst);
        let comparison = comparison.expect("the test is a comparison");
        let counter = editor.operands(comparison)[self.induction.counter_position];
        let back_branch = editor.terminator(main_latch);
        let has_room = self.room_test.build(&mut editor.before(back_branch), counter);
        let to_main = |condition, if_false| CondBr { condition, if_true: main_header, if_false };
        editor.make_cond_br(back_branch, to_main(has_room, last_test));
        editor.make_cond_br(editor.terminator(self.preheader), to_main(self.guard, header));
        for (phi, main_phi) in editor.phi_list(header).into_iter().zip(editor.phi_list(main_header))
        {
            let from = |source| editor.incoming_from(phi, source).expect("the edge is there");
            let entries = [(from(self.preheader), self.preheader), (from(last_test), main_latch)];
            editor.set_incoming(main_phi, &entries);
        }
        mark_unrolled(editor, &[main_latch, self.test_block], &hints);
    }
}

#[derive(Clone, Copy)]
struct Order {
    predicate: IntPredicate,
    counts_up: bool,
}

/// The test against `bound - (factor - 1) * step`, and whether nothing wraps in that.
fn ordered_test(
    builder: &mut Builder,
    Order { predicate, counts_up }: Order,
    bound: Value,
    step: Value,
    factor: usize,
) -> (RoomTest, Value) {
    use IntPredicate::*;
    let ty = builder.type_of(bound);
    let further_copies = builder.int(ty, factor as i64 - 1);
    let reach = builder.binary(Mul, step, further_copies);
    let limit = builder.binary(Sub, bound, reach);
    let comes_before = match (predicate.is_signed(), counts_up) {
        (true, true) => Slt,
        (true, false) => Sgt,
        (false, true) => Ult,
        (false, false) => Ugt,
    };
    let mut is_valid = builder.icmp(comes_before, limit, bound);
    if counts_up {
        let most = builder.int(ty, most_step(ty.int_width().unwrap_or(64), factor));
        let is_small = builder.icmp(Ule, step, most);
        is_valid = builder.binary(And, is_valid, is_small);
    }
    (RoomTest::Ordered { predicate, limit }, is_valid)
}

fn frozen(builder: &mut Builder, value: Value) -> Value {
    if builder.editor.as_int(value).is_some() {
        return value;
    }
    builder.inst(Op::Freeze, builder.type_of(value), &[value]).into()
}

/// Moves a block's terminator to a new block, which it returns.
fn split_off_terminator(editor: &mut Editor, block: BlockId) -> BlockId {
    let new = editor.add_block();
    let mut insts = editor.take_insts(block);
    let terminator = insts.pop().expect("a block ends in a terminator");
    editor.set_insts(block, &insts);
    editor.place_at_end(new, terminator);
    editor.append_branch(block, new, editor[terminator].origin);
    cfg::rename_source(editor, block, new);
    new
}
