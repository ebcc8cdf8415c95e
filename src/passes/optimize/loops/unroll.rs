//! Unrolls loops whose trip count is a constant, and those that `#pragma unroll N` names.
//!
//! The trip count is found by running the loop on what is known, so any recurrence will do.

use super::refusal::Refusal;
use super::{Nest, can_copy, run_on_loops};
use crate::analysis::Addresses;
use crate::ir::*;
use crate::passes::optimize::copier::Copier;
use crate::passes::optimize::evaluate::{Evaluator, Known};
use crate::passes::optimize::memory::is_simple_access;
use crate::passes::optimize::ssa::Variables;
use crate::passes::optimize::{PassState, cfg, simplify};
use crate::passes::{Context, Remark};

/// What the unrolled loop may cost.
const THRESHOLD: usize = 160;
/// The same, if a private array could then live in registers.
const PRIVATE_THRESHOLD: usize = 1_200;
const PRAGMA_THRESHOLD: usize = 32_768;
/// How many instructions unrolling may copy in one function, without and with a pragma.
const GROWTH_BUDGET: usize = 16_384;
const PRAGMA_GROWTH_BUDGET: usize = 1 << 19;
/// Each round unrolls one level of a nest.
const MAX_ROUNDS: usize = 6;

struct Plan {
    number: usize,
    /// In reverse postorder.
    blocks: Vec<BlockId>,
    copies: usize,
    /// Whether the copies are all the iterations there can be.
    is_full: bool,
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        let mut growth = 0;
        for _ in 0..MAX_ROUNDS {
            let nest = Nest::new(&pass.editor);
            let mut refusals = Vec::new();
            let plans = choose(pass, &nest, &mut growth, &mut refusals);
            if plans.is_empty() {
                if context.wants(Remark::Unroll) {
                    refusals.iter().for_each(|(number, why)| why.remark(pass, &nest, *number));
                }
                break;
            }
            unroll(pass, &nest, &plans);
            pass.clean_up();
            simplify::simplify(pass);
        }
    })
}

/// Loops that do not contain each other, inner ones before outer ones.
fn choose(
    pass: &PassState,
    nest: &Nest,
    growth: &mut usize,
    refusals: &mut Vec<(usize, Refusal)>,
) -> Vec<Plan> {
    let (editor, loops) = (&pass.editor, &nest.loops);
    if loops.all.is_empty() {
        return Vec::new();
    }
    let mut evaluator = Evaluator::new(editor, pass.context);
    for (pointer, object) in promotable_pointers(pass, nest) {
        evaluator.values[pointer.index()] = Known::Private(object.0);
    }

    let mut plans = Vec::new();
    // Whether a loop holds one that is chosen or cannot be copied, and its size.
    let mut inner = vec![(false, 0); loops.all.len()];
    for number in (0..loops.all.len()).rev() {
        pass.context.poll();
        let own = || {
            loops.blocks(number).iter().take_while(|&&block| loops.around(block) == Some(number))
        };
        let mut is_blocked = inner[number].0 || !own().all(|&block| can_copy(pass, block));
        let size = inner[number].1 + own().map(|&block| pass.code(block).count()).sum::<usize>();
        let outcome = match is_blocked {
            true => Err(Refusal::CannotCopy),
            false => plan(pass, nest, number, size, *growth, &mut evaluator),
        };
        match outcome {
            Ok(plan) => {
                *growth += plan.copies * size;
                plans.push(plan);
                is_blocked = true;
            }
            Err(refusal) => refusals.push((number, refusal)),
        }
        if let Some(parent) = loops.all[number].parent {
            inner[parent] = (inner[parent].0 || is_blocked, inner[parent].1 + size);
        }
    }
    plans
}

/// Each pointer at a constant offset into an `alloca` that only loops keep in memory.
fn promotable_pointers(pass: &PassState, nest: &Nest) -> Vec<(InstId, InstId)> {
    let editor = &pass.editor;
    let mut addresses = Addresses::default();
    let mut alloca_of = |pointer: Value| {
        editor.type_of(pointer).is_pointer().then_some(())?;
        let address = addresses.get(editor, pass.layout, pointer);
        Some((address.alloca(editor)?, address.object_offset().is_some()))
    };
    let (mut pointers, mut stays) = (Vec::new(), vec![false; editor.inst_count()]);
    for &block in &nest.cfg.order {
        for inst in pass.code(block) {
            let operands = editor.operands(inst);
            let escaping = match (editor[inst].op, alloca_of(inst.into())) {
                (_, Some((object, true))) => {
                    pointers.push((inst, object));
                    continue;
                }
                (_, Some(_)) if nest.loops.around(block).is_some() => continue,
                (Op::Load(_) | Op::Store(_), _) if is_simple_access(&editor[inst]) => {
                    &operands[..operands.len() - 1]
                }
                _ if pass.calls.intrinsic(editor, inst).is_some() => continue,
                _ => operands,
            };
            escaping
                .iter()
                .filter_map(|&operand| alloca_of(operand))
                .for_each(|(object, _)| stays[object.index()] = true);
        }
    }
    pointers.retain(|pointer| !stays[pointer.1.index()]);
    pointers
}

fn plan(
    pass: &PassState,
    nest: &Nest,
    number: usize,
    size: usize,
    growth: usize,
    evaluator: &mut Evaluator,
) -> Result<Plan, Refusal> {
    let editor = &pass.editor;
    let hint = |name| nest.hint(editor, number, name);
    let count =
        hint("unroll.count").and_then(|values| usize::try_from(values.first()?.as_int()?).ok());
    let is_asked =
        count.is_some() || hint("unroll.full").is_some() || hint("unroll.enable").is_some();
    let is_small_code =
        ["optsize", "minsize"].iter().any(|name| editor.signature.attributes.has(name));
    if hint("unroll.disable").is_some()
        || count == Some(1)
        || !is_asked && hint("disable_nonforced").is_some()
    {
        return Err(Refusal::Disabled);
    } else if !is_asked && is_small_code {
        return Err(Refusal::SmallCode);
    }
    let most_copies =
        if is_asked { PRAGMA_GROWTH_BUDGET } else { GROWTH_BUDGET }.saturating_sub(growth) / size;
    if !is_asked && size > PRIVATE_THRESHOLD {
        return Err(Refusal::Large { limit: PRIVATE_THRESHOLD });
    } else if most_copies == 0 {
        return Err(Refusal::Growth);
    }
    let mut blocks = nest.loops.blocks(number).to_vec();
    blocks.sort_by_key(|&block| nest.cfg.position(block));

    let limit = if is_asked { PRAGMA_THRESHOLD } else { PRIVATE_THRESHOLD };
    let run = run_iterations(
        editor,
        nest,
        number,
        &blocks,
        evaluator,
        limit,
        count.unwrap_or(most_copies).min(most_copies),
    );
    let (removed, kept) = evaluator.take_private_accesses();
    // What the last iteration left must not pass for a constant in another loop.
    for &inst in blocks.iter().flat_map(|&block| &editor[block].insts) {
        evaluator.values[inst.index()] = Known::Nothing;
    }
    let refusal = match run {
        Ok((copies, cost)) => {
            let frees_array = removed > 0 && indexes_private(editor, &blocks, evaluator);
            let limit = if frees_array { PRIVATE_THRESHOLD } else { THRESHOLD };
            if is_asked || cost + kept <= limit {
                return Ok(Plan { number, blocks, copies, is_full: true });
            }
            Refusal::Costly { cost: cost + kept, limit }
        }
        Err(refusal) => refusal,
    };
    match count.filter(|&count| count > 1) {
        Some(count) if count <= most_copies && count * size <= PRAGMA_THRESHOLD => {
            Ok(Plan { number, blocks, copies: count - 1, is_full: false })
        }
        Some(_) => Err(Refusal::Large { limit }),
        None => Err(refusal),
    }
}

/// Whether the blocks index a private object by something other than a constant.
fn indexes_private(function: &Function, blocks: &[BlockId], evaluator: &Evaluator) -> bool {
    blocks.iter().flat_map(|&block| &function[block].insts).any(|&inst| {
        match (function[inst].op, function.operands(inst)) {
            (Op::Gep(_), [base, indices @ ..]) => {
                matches!(evaluator.value_of(*base), Known::Private(_))
                    && !indices.iter().all(|index| index.is_const())
            }
            _ => false,
        }
    })
}

/// How often the header can run at most, and the cost of all those iterations.
fn run_iterations(
    function: &Function,
    nest: &Nest,
    number: usize,
    blocks: &[BlockId],
    evaluator: &mut Evaluator,
    limit: usize,
    most: usize,
) -> Result<(usize, usize), Refusal> {
    let header = blocks[0];
    let latches = nest.loops.latches(&nest.cfg, number);
    let is_inside = |block| nest.loops.contains(number, block);
    let mut state: Vec<Known> =
        function.phis(header).map(|phi| evaluator.merge(phi, |from| !is_inside(from))).collect();
    let mut cost = 0;
    // A loop that tests at its top runs its header once more than its body.
    for iteration in 1..=most + 1 {
        function
            .phis(header)
            .zip(&state)
            .for_each(|(phi, known)| evaluator.values[phi.index()] = known.clone());
        let decided = evaluator.decided;
        let more = limit.checked_sub(cost).and_then(|left| evaluator.run(blocks, left));
        cost += more.ok_or(Refusal::Long { limit })?;
        if !latches.iter().any(|&latch| evaluator.may_take(latch, header)) {
            return Ok((iteration, cost));
        }
        let comes_back = |from| is_inside(from) && evaluator.may_take(from, header);
        let next: Vec<Known> =
            function.phis(header).map(|phi| evaluator.merge(phi, comes_back)).collect();
        (evaluator.decided > decided && next != state).then_some(()).ok_or(Refusal::TripCount)?;
        state = next;
    }
    Err(Refusal::Iterations { most })
}

fn unroll(pass: &mut PassState, nest: &Nest, plans: &[Plan]) {
    let editor = &mut pass.editor;
    let preheaders: Vec<BlockId> =
        plans.iter().map(|plan| nest.add_preheader(editor, plan.number)).collect();
    let mut regions = vec![None; editor.blocks.len()];
    for plan in plans {
        plan.blocks.iter().for_each(|block| regions[block.index()] = Some(plan.number));
    }
    let mut copier = Copier::new(Variables::demote(editor, |block| regions[block.index()]));
    for (plan, preheader) in plans.iter().zip(preheaders) {
        let latches = nest.loops.latches(&nest.cfg, plan.number);
        let mut kept_hints = vec![Md::tuple([Md::string("llvm.loop.unroll.disable")])];
        kept_hints.extend(
            nest.must_progress(editor, plan.number)
                .then(|| Md::tuple([Md::string("llvm.loop.mustprogress")])),
        );
        for &latch in &latches {
            let branch = editor.terminator(latch);
            editor.retain_attachments(branch, |attachment| attachment.0 != "llvm.loop");
        }
        // The original stays as it is until the last copy is made.
        let first = copier.copy(editor, &plan.blocks, None);
        let mut last_latches = first.latches.clone();
        for _ in 1..plan.copies {
            let copy = copier.copy(editor, &plan.blocks, None);
            copy.take_edges(editor, &last_latches);
            last_latches = copy.latches;
        }
        if plan.is_full {
            let nowhere = editor.add_block();
            editor.append(nowhere, Inst::new(Op::Unreachable, Type::VOID), &[]);
            cfg::retarget(editor, &last_latches, plan.blocks[0], nowhere);
            first.take_edges(editor, &[preheader]);
        } else {
            first.take_edges(editor, &latches);
            for latch in last_latches {
                editor.attach(
                    editor.terminator(latch),
                    Symbol::new("llvm.loop"),
                    Md::loop_id(kept_hints.clone()),
                );
            }
        }
    }
    copier.finish(pass);
}
