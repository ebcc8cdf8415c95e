//! If-conversion: turns a branch round a few cheap instructions into selects.
//!
//! ```text
//! if (c) x = a + 1; else x = b;    =>    t = a + 1; x = c ? t : b;
//! ```
//!
//! It takes a diamond, with a block on each side, or a triangle, with one. The arms then run on both
//! paths, so they may hold only what can neither fault nor have an effect. That rules out loads and
//! convergent calls. Inner branches go first, but an outer one must wait until its arms have been
//! merged into single blocks, in the next round.
//!
//! In a shader the arms must be a whole selection, and its `Flatten` or `DontFlatten` counts.

use rspirv::spirv::SelectionControl;
use smallvec::SmallVec;

use crate::analysis::Cfg;
use crate::ir::shader::SelectionMerge;
use crate::ir::*;
use crate::passes::optimize::PassState;

/// How much may run that did not before. A select costs 1, as do most instructions.
const MAX_COST: usize = 6;
/// For a shader that is to be small, or that asks for it: a selection takes more words than selects.
const MAX_FLATTENED_COST: usize = 32;
/// The cost of a division or a call.
const SLOW_COST: usize = 3;
/// Each conversion rewrites the phis of the block where the arms meet.
const MAX_JOIN_EDGES: usize = 64;

pub fn convert(pass: &mut PassState) {
    let graph = pass.graph();
    for &block in graph.cfg.order.iter().rev() {
        if let Some(conversion) = Conversion::plan(pass, &graph.cfg, block) {
            conversion.apply(&mut pass.editor);
        }
    }
}

/// A block that only a branch leads to, and that may run whichever way the branch goes.
#[derive(Clone, Copy)]
struct Arm {
    next: BlockId,
    cost: usize,
}

impl Arm {
    fn of(pass: &PassState, cfg: &Cfg, block: BlockId, max_cost: usize) -> Option<Arm> {
        let editor = &pass.editor;
        let mut code = editor.code(block);
        let next = editor.as_br(code.next_back()?)?;
        if cfg.predecessors(block).len() != 1 {
            return None;
        }
        let mut cost = 0;
        for inst in code {
            cost += speculation_cost(pass, editor[inst].op);
            if cost > max_cost || !pass.calls.is_speculatable(editor, inst) {
                return None;
            }
        }
        Some(Arm { next, cost })
    }
}

fn speculation_cost(pass: &PassState, op: Op) -> usize {
    use BinaryOp::*;
    match op {
        Op::Binary(UDiv | SDiv | URem | SRem | FDiv | FRem) | Op::Call(_) => SLOW_COST,
        Op::Shader(..) => SLOW_COST,
        // A GPU keeps each lane in a register of its own.
        Op::ExtractElement
        | Op::InsertElement
        | Op::ShuffleVector
        | Op::ExtractValue
        | Op::InsertValue
            if pass.has_constructs() =>
        {
            0
        }
        _ => 1,
    }
}

/// What converting a shader's selection may cost. `None` if it is to stay.
fn max_cost_of(selection: SelectionMerge, target: &Target) -> Option<usize> {
    let control = SelectionControl::from_bits_truncate(selection.control);
    if control.contains(SelectionControl::DONT_FLATTEN) {
        return None;
    }
    let is_wanted = control.contains(SelectionControl::FLATTEN) || target.wants_small_code;
    Some(if is_wanted { MAX_FLATTENED_COST } else { MAX_COST })
}

/// A phi of the join, and what it takes on each side.
struct Choice {
    phi: InstId,
    if_true: Value,
    if_false: Value,
}

struct Conversion {
    block: BlockId,
    condition: Value,
    /// The last block before the join on the true side and on the false one: an arm, or `block`.
    sides: [BlockId; 2],
    join: BlockId,
    /// In a shader.
    selection: Option<SelectionMerge>,
    choices: SmallVec<[Choice; 4]>,
}

impl Conversion {
    fn plan(pass: &PassState, cfg: &Cfg, block: BlockId) -> Option<Conversion> {
        let editor = &pass.editor;
        let CondBr { condition, if_true, if_false } =
            editor.as_cond_br(*editor[block].insts.last()?)?;
        let selection =
            if pass.has_constructs() { Some(editor.selection_of(block)?) } else { None };
        let max_cost =
            selection.map_or(Some(MAX_COST), |it| max_cost_of(it, pass.context.target()))?;
        let arms = (Arm::of(pass, cfg, if_true, max_cost), Arm::of(pass, cfg, if_false, max_cost));
        let (sides, Arm { next: join, cost: arm_cost }) = match arms {
            (Some(left), Some(right)) if left.next == right.next => {
                ([if_true, if_false], Arm { next: left.next, cost: left.cost + right.cost })
            }
            (Some(left), _) if left.next == if_false => ([if_true, block], left),
            (_, Some(right)) if right.next == if_true => ([block, if_false], right),
            _ => return None,
        };
        if cfg.predecessors(join).len() > MAX_JOIN_EDGES
            || cfg.is_back_edge(block, join)
            || selection.is_some_and(|it| it.merge != Some(join))
        {
            return None;
        }
        let mut choices = SmallVec::new();
        let mut cost = arm_cost;
        for phi in editor.phis(join) {
            let [if_true, if_false] = sides.map(|side| {
                editor.incoming_from(phi, side).expect("a phi has an entry for each edge")
            });
            if if_true != if_false {
                if !pass.capabilities().allows_select(editor[phi].ty) {
                    return None;
                }
                cost += 1;
            }
            choices.push(Choice { phi, if_true, if_false });
        }
        (cost <= max_cost).then_some(Conversion {
            block,
            condition,
            sides,
            join,
            selection,
            choices,
        })
    }

    fn apply(self, editor: &mut Editor) {
        let Conversion { block, condition, sides, join, selection, choices } = self;
        if let Some(selection) = selection {
            editor.take_insts_if(block, |inst, _| inst == selection.marker);
            editor.remove(selection.marker);
        }
        let branch = editor.terminator(block);
        let mut added = Vec::new();
        for arm in sides.into_iter().filter(|&side| side != block) {
            for inst in editor.take_insts(arm) {
                // A debug record would claim its value on both paths.
                if matches!(editor[inst].op, Op::Br | Op::Debug(..)) {
                    editor.remove(inst);
                } else {
                    editor.detach_path_facts(inst);
                    added.push(inst);
                }
            }
        }
        for Choice { phi, if_true, if_false } in choices {
            let mut value = if_true;
            if if_true != if_false {
                let select = Inst::new(Op::Select, editor[phi].ty)
                    .with_origin(editor[branch].origin)
                    .with_flags(editor[phi].flags & Flags::DECORATIONS);
                let select = editor.create(select, &[condition, if_true, if_false]);
                added.push(select);
                value = select.into();
            }
            editor.replace_incoming(phi, &sides, value, block);
        }
        editor.place_before_terminator(block, &added);
        editor.make_branch(branch, join);
        editor.detach_all(branch);
    }
}
