//! Dead lanes and members: removes what a shader puts into a vector, a struct or an array and never
//! reads from it.
//!
//! ```text
//! %v = insertelement %a, %costly, 3
//! %w = fmul %v, %b                         =>    %w = fmul %a, %b
//! %x = extractelement %w, 0                      %x = extractelement %w, 0
//! ```
//!
//! A backward data-flow analysis finds the lanes of each value that some effect depends on. It follows
//! them through phis, insertions, shuffles and operations that work lane by lane. Of an aggregate it
//! tracks only the outermost members. A dead lane may then hold anything, so nothing that could fault
//! or that other invocations read passes deadness on. No control flow changes.

use super::calls::Calls;
use super::{PassState, dce};
use crate::builtins::shader::Instruction;
use crate::ir::*;
use crate::passes::Context;

/// One bit for each lane or member. The highest stands for all later ones too. A scalar is live if any
/// is set.
type LaneSet = u64;

const ALL: LaneSet = LaneSet::MAX;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let moves_lanes = |inst: InstId| {
        matches!(function[inst].op, Op::InsertElement | Op::InsertValue | Op::ShuffleVector)
    };
    if !context.target().is_shader() || !function.inst_ids().any(moves_lanes) {
        return None;
    }
    let live = LiveLanes::of(function, &Calls::new(context));
    let is_wasteful = |inst: InstId| {
        let is_unread = |operand: &Value| operand.as_inst().is_some_and(|it| live[it] == 0);
        live[inst] != 0
            && moves_lanes(inst)
            && (function.operands(inst).iter().any(is_unread)
                || with_same_live_lanes(function, inst, live[inst]).is_some())
    };
    if !function.inst_ids().any(is_wasteful) {
        return None;
    }
    PassState::run(function, context, |pass| {
        // The editor may already differ from the input.
        let live = LiveLanes::of(&pass.editor, &pass.calls);
        let editor = &mut pass.editor;
        editor.allow_stale_reads();
        for inst in editor.inst_ids().filter(|&inst| live[inst] != 0) {
            if let Some(kept) = with_same_live_lanes(editor, inst, live[inst]) {
                editor.replace(inst, kept);
            }
        }
        forget_unread_operands(editor, &live);
        editor.flush();
        dce::sweep(pass);
    })
}

fn only(lane: u64) -> LaneSet {
    1 << lane.min(63)
}

/// The lane or the outermost member that an insertion or an extraction names, if that is a constant.
fn named_lane(function: &Function, inst: InstId) -> Option<u64> {
    match (function[inst].op, function.operands(inst)) {
        (Op::ExtractElement | Op::ExtractValue, &[_, index, ..])
        | (Op::InsertElement | Op::InsertValue, &[_, _, index, ..]) => function.as_int(index),
        _ => None,
    }
}

/// Where each live lane of a shuffle comes from.
struct ShuffleReads {
    of_operand: [LaneSet; 2],
    /// Whether each stays in its place.
    are_unmoved: bool,
}

impl ShuffleReads {
    fn of(function: &Function, shuffle: InstId, live: LaneSet) -> Option<ShuffleReads> {
        let &[first, _, mask] = function.operands(shuffle) else { return None };
        let count = u64::from(function.type_of(first).lanes()?);
        let mask = function.as_const(mask)?;
        let mut reads = ShuffleReads { of_operand: [0; 2], are_unmoved: true };
        for lane in (0..u64::from(mask.ty.lanes()?)).filter(|&lane| live & only(lane) != 0) {
            if let Some(source) = mask.member(lane)?.as_int() {
                reads.of_operand[usize::from(source >= count)] |= only(source % count);
                reads.are_unmoved &= source % count == lane;
            }
        }
        Some(reads)
    }
}

struct LiveLanes<'a> {
    function: &'a Function,
    live: InstMap<LaneSet>,
    /// The instructions that have more live lanes than their operands know of.
    worklist: Vec<InstId>,
}

impl LiveLanes<'_> {
    fn of(function: &Function, calls: &Calls) -> InstMap<LaneSet> {
        let mut analysis = LiveLanes { function, live: function.inst_map(0), worklist: Vec::new() };
        for inst in function.placed_insts() {
            if function[inst].op.is_code() && !calls.is_removable(function, inst) {
                analysis.add(inst.into(), ALL);
            }
        }
        while let Some(inst) = analysis.worklist.pop() {
            analysis.visit(inst);
        }
        analysis.live
    }

    #[inline]
    fn add(&mut self, value: Value, lanes: LaneSet) {
        let Some(inst) = value.as_inst() else { return };
        if lanes & !self.live[inst] != 0 {
            self.live[inst] |= lanes;
            self.worklist.push(inst);
        }
    }

    fn visit(&mut self, inst: InstId) {
        let function = self.function;
        let live = self.live[inst];
        let op = function[inst].op;
        match (op, function.operands(inst), named_lane(function, inst)) {
            (Op::ExtractElement | Op::ExtractValue, &[whole, ..], Some(lane)) => {
                self.add(whole, only(lane));
            }
            (
                Op::InsertElement | Op::InsertValue,
                &[whole, member, _, ref deeper @ ..],
                Some(lane),
            ) => {
                let overwrites = deeper.is_empty() && lane < 63;
                let count = function[inst].ty.member_count().unwrap_or(64).clamp(1, 64) as u32;
                let kept = if overwrites { low_bits(count) & !only(lane) } else { ALL };
                self.add(whole, live & kept);
                self.add(member, if live & only(lane) != 0 { ALL } else { 0 });
            }
            (Op::ShuffleVector, &[first, second, _], _)
                if let Some(reads) = ShuffleReads::of(function, inst, live) =>
            {
                self.add(first, reads.of_operand[0]);
                self.add(second, reads.of_operand[1]);
            }
            (_, operands, _) => {
                let lanes = if is_lanewise(op) { live } else { ALL };
                for &operand in operands {
                    self.add(operand, lanes);
                }
            }
        }
    }
}

/// Whether each lane of the result needs only that lane of each operand that has lanes.
fn is_lanewise(op: Op) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    match op {
        Op::Binary(UDiv | SDiv | URem | SRem) | Op::Cast(CastOp::BitCast) => false,
        Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg => true,
        Op::Phi | Op::Select => true,
        Op::Shader(_, operation) => Instruction::of(operation).is_some_and(|instruction| {
            instruction.is_lanewise()
                || instruction == Instruction::Core(rspirv::spirv::Op::VectorTimesScalar)
        }),
        _ => false,
    }
}

/// An operand that agrees with an insertion or a shuffle in its live lanes.
fn with_same_live_lanes(function: &Function, inst: InstId, live: LaneSet) -> Option<Value> {
    match (function[inst].op, function.operands(inst)) {
        _ if function[inst].flags.contains(Flags::NON_UNIFORM) => None,
        (Op::InsertElement | Op::InsertValue, &[whole, ..]) => {
            (live & only(named_lane(function, inst)?) == 0).then_some(whole)
        }
        (Op::ShuffleVector, &[first, second, _]) => {
            let source = match ShuffleReads::of(function, inst, live)? {
                ShuffleReads { of_operand: [_, 0], are_unmoved: true } => first,
                ShuffleReads { of_operand: [0, _], are_unmoved: true } => second,
                _ => return None,
            };
            (function.type_of(source) == function[inst].ty).then_some(source)
        }
        _ => None,
    }
}

/// Puts `undef` for each vector or aggregate that is used although it has no live lane.
fn forget_unread_operands(editor: &mut Editor, live: &InstMap<LaneSet>) {
    for user in editor.inst_ids().filter(|&user| live[user] != 0) {
        for position in 0..editor.operands(user).len() {
            let operand = editor.resolve(editor.operands(user)[position]);
            if let Some(unread) = operand.as_inst().filter(|&inst| live[inst] == 0) {
                let undef = editor.constant(Const::undef(editor[unread].ty));
                editor.operands_mut(user)[position] = undef;
            }
        }
    }
}
