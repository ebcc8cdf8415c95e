//! Software pipelining of loads: each iteration ends by loading what the next one begins with.
//!
//! ```text
//! do { use(in[i]); } while (++i < n);    =>    x = in[i];
//!                                              do { use(x); x = in[i + 1 < n ? i + 1 : i]; } while (++i < n);
//! ```
//!
//! A load from global memory takes hundreds of cycles. To save registers a back end issues only a few
//! at a time, but it cannot sink one round the loop, so these are all in flight at once.
//!
//! Only loads of the header move, past nothing that may write their memory or fail to return. The
//! last iteration loads its own address again, so no address is read that was not before. No branch
//! is added and no convergent call moves. A loop with a barrier needs a `noalias readonly` buffer.

use rustc_hash::{FxHashMap, FxHashSet};

use super::induction::Induction;
use super::{ValueLoops, add_preheader, elements, run_on_loops};
use crate::analysis::{Addresses, LoopId, Root};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::alias::Aliases;
use crate::passes::optimize::memory::{is_plain_bits, is_simple_access};
use crate::passes::optimize::{PassState, is_kernel_code, wants_small_code};

/// How much one loop may load ahead: a quarter of the registers that a work-item can have.
const MAX_BYTES: u64 = 256;
/// The last iteration loads in vain, which a short loop does not make up for. One that waits at a
/// barrier does.
const MIN_TRIPS: usize = 4;
/// How many values are looked at for one address.
const MAX_STEPS: usize = 64;
/// How many writes a load may pass.
const MAX_WRITERS: usize = 32;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !is_kernel_code(function) || wants_small_code(function, context.target()) {
        return None;
    }
    run_on_loops(function, context, |pass| {
        let graph = pass.graph();
        let homes = ValueLoops::new(&pass.editor, &graph);
        let mut aliases = Aliases::new(&pass.editor, &pass.calls, pass.context);
        let mut plans = Vec::new();
        for id in graph.loops().ids() {
            plans.extend(Plan::of(pass, &homes, &mut aliases, id));
        }
        let editor = &mut pass.editor;
        let preheaders: Vec<BlockId> =
            plans.iter().map(|plan| add_preheader(editor, &graph, plan.id)).collect();
        let mut replacements = Vec::new();
        for (plan, preheader) in plans.iter().zip(preheaders) {
            replacements.extend(plan.load_ahead(editor, &homes, preheader));
        }
        // Only now, as one loop may start from what another has loaded.
        for (load, phi) in replacements {
            editor.replace(load, phi.into());
        }
        editor.flush();
    })
}

struct Plan {
    id: LoopId,
    header: BlockId,
    latch: BlockId,
    /// The latch's.
    test: CondBr,
    loads: Vec<InstId>,
    /// The header's phis that the addresses depend on.
    counters: Vec<InstId>,
}

impl Plan {
    fn of(pass: &PassState, homes: &ValueLoops, aliases: &mut Aliases, id: LoopId) -> Option<Plan> {
        let (editor, loops) = (&pass.editor, homes.graph.loops());
        let [latch] = loops.latches(&homes.graph.cfg, id)[..] else { return None };
        let test = editor.as_cond_br(editor.terminator(latch))?;
        let header = loops.header(id);
        if test.if_true == test.if_false {
            return None;
        }
        let mut plan = Plan { id, header, latch, test, loads: Vec::new(), counters: Vec::new() };

        // Behind a barrier or a call, the memory may be another work-item's, or gone.
        let is_obstacle = |inst: InstId| {
            let effects = pass.calls.effects_of(editor, inst);
            !editor[inst].op.is_terminator()
                && (effects.has_side_effects() || effects.is_convergent())
        };
        let has_obstacle = loops.blocks(id).iter().any(|&it| editor.code(it).any(is_obstacle));
        let trips = Induction::of(editor, homes, id).and_then(|it| it.exact_trips(pass));
        if !has_obstacle && trips.is_none_or(|trips| trips < MIN_TRIPS) {
            return None;
        }
        let mut addresses = Addresses::default();
        let mut writers = Vec::new();
        let mut bytes = 0;
        for inst in editor.code(header).take_while(|&inst| !is_obstacle(inst)) {
            let effects = pass.calls.effects_of(editor, inst);
            if effects.writes_memory() {
                writers.push((inst, effects));
            }
            let Some(load) = BufferLoad::of(pass, &mut addresses, inst) else { continue };
            let Some(counters) = plan.counters_behind(pass, homes, load.pointer) else { continue };
            let location = aliases.accessed(editor, inst);
            let may_change = has_obstacle
                || writers.len() > MAX_WRITERS
                || writers.iter().any(|&(writer, ref effects)| {
                    aliases.may_write(editor, writer, effects, &location)
                        && !elements::are_distinct(editor, pass.layout, inst, writer)
                });
            if may_change && !load.is_read_only || !may_differ_by_item(editor, load.pointer) {
                continue;
            }
            bytes += load.size;
            if bytes > MAX_BYTES {
                break;
            }
            plan.loads.push(inst);
            plan.counters.extend(counters);
        }
        plan.counters.sort_unstable();
        plan.counters.dedup();
        (plan.loads.len() > 1).then_some(plan)
    }

    /// The header's phis that an address is computed from. `None` if there are none, or if it takes
    /// more than those, invariants and instructions that may run anywhere.
    fn counters_behind(
        &self,
        pass: &PassState,
        homes: &ValueLoops,
        pointer: Value,
    ) -> Option<Vec<InstId>> {
        let editor = &pass.editor;
        let mut phis = Vec::new();
        let mut pending = vec![pointer];
        for _ in 0..MAX_STEPS {
            let Some(value) = pending.pop() else { return (!phis.is_empty()).then_some(phis) };
            let Some(inst) = value.as_inst().filter(|_| !homes.is_invariant(value, self.id)) else {
                continue;
            };
            match editor[inst].op {
                // What an instruction of the header uses of the loop is in the header too.
                Op::Phi if editor[inst].ty.is_int() => phis.push(inst),
                // A copy of a `freeze` might choose another value.
                Op::Phi | Op::Freeze => return None,
                _ if pass.calls.is_speculatable(editor, inst) => {
                    pending.extend(editor.operands(inst));
                }
                _ => return None,
            }
        }
        None
    }

    /// Returns each load with the phi that is to replace it.
    fn load_ahead(
        &self,
        editor: &mut Editor,
        homes: &ValueLoops,
        preheader: BlockId,
    ) -> Vec<(InstId, InstId)> {
        let [mut first, mut next] = [preheader, self.latch].map(|block| Iteration {
            homes,
            id: self.id,
            anchor: editor.terminator(block),
            known: FxHashMap::default(),
        });
        for &phi in &self.counters {
            let [start, stepped] = [preheader, self.latch]
                .map(|source| editor.incoming_from(phi, source).expect("the edge is there"));
            let mut builder = editor.before(next.anchor);
            let ahead = match self.test.if_true == self.header {
                true => builder.select(self.test.condition, stepped, phi.into()),
                false => builder.select(self.test.condition, phi.into(), stepped),
            };
            first.known.insert(phi, start);
            next.known.insert(phi, ahead);
        }

        let mut replacements = Vec::new();
        for &load in &self.loads {
            let entries = [
                (first.compute(editor, load.into()), preheader),
                (next.compute(editor, load.into()), self.latch),
            ];
            replacements.push((load, editor.create_phi(editor[load].ty, &entries)));
        }
        let phis: Vec<InstId> = replacements.iter().map(|&(_, phi)| phi).collect();
        editor.place_at_start(self.header, &phis);
        replacements
    }
}

/// A plain load of numbers from a buffer that the kernel is given.
struct BufferLoad {
    pointer: Value,
    size: u64,
    /// Whether nothing changes the buffer while the kernel runs.
    is_read_only: bool,
}

impl BufferLoad {
    fn of(pass: &PassState, addresses: &mut Addresses, inst: InstId) -> Option<BufferLoad> {
        let editor = &pass.editor;
        let pointer = editor.as_load(inst)?.pointer;
        let Root::Value(object) = addresses.get(editor, pass.layout, pointer).object else {
            return None;
        };
        let attributes = editor.signature.param_attributes[object.as_param()? as usize];
        let space = editor.type_of(object).address_space()?;
        if pass.context.target().spaces().is(space, SpaceKind::Local)
            || attributes.has("byval")
            || attributes.has("byref")
            || !is_simple_access(&editor[inst])
            || !is_plain_bits(editor[inst].ty)
        {
            return None;
        }
        let is_read_only = attributes.has("noalias") && attributes.has("readonly");
        Some(BufferLoad { pointer, size: pass.layout.store_size(editor[inst].ty)?, is_read_only })
    }
}

/// An address that all work-items share is in the cache for all but the first. This may err.
fn may_differ_by_item(function: &Function, pointer: Value) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending: Vec<InstId> = pointer.as_inst().into_iter().collect();
    while let Some(inst) = pending.pop() {
        if matches!(function[inst].op, Op::Call(_) | Op::Load(_)) || seen.len() > MAX_STEPS {
            return true;
        }
        if seen.insert(inst) {
            pending.extend(function.operands(inst).iter().filter_map(|it| it.as_inst()));
        }
    }
    false
}

/// Computes a loop's values as they are in one iteration, by copying their instructions.
struct Iteration<'h> {
    homes: &'h ValueLoops<'h>,
    id: LoopId,
    /// The copies go before it.
    anchor: InstId,
    /// It starts with the counters.
    known: FxHashMap<InstId, Value>,
}

impl Iteration<'_> {
    fn compute(&mut self, editor: &mut Editor, value: Value) -> Value {
        let Some(inst) = value.as_inst().filter(|_| !self.homes.is_invariant(value, self.id))
        else {
            return value;
        };
        if let Some(&known) = self.known.get(&inst) {
            return known;
        }
        let mut operands = editor.operands(inst).to_vec();
        for operand in &mut operands {
            *operand = self.compute(editor, *operand);
        }
        let Inst { op, ty, flags, origin, attachments, .. } = editor[inst];
        let copy = editor.before(self.anchor).inst(op, ty, &operands);
        editor[copy].flags = flags;
        editor[copy].origin = origin;
        editor[copy].attachments = attachments;
        // What is said of the value need not hold: the last copy may follow a store to its address.
        let of_access = ["tbaa", "nontemporal", "invariant.load"];
        editor.retain_attachments(copy, |(kind, _)| of_access.contains(&kind.as_str()));
        self.known.insert(inst, copy.into());
        copy.into()
    }
}
