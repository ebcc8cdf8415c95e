//! Loop idiom recognition: turns a loop that copies or clears an array into `memcpy` or `memset`.
//!
//! ```text
//! for (i = 0; i < 64; i++) a[i] = 0;       =>    memset(a, 0, 256);
//! for (i = 0; i < 64; i++) a[i] = b[i];    =>    memcpy(a, b, 256);
//! ```
//!
//! The loop must count by one between constants, and have no branch but its test. Each address must
//! grow by just the size of its access. All of the stores then happen before the loop, so nothing
//! else in it may touch their memory or have a side effect, as a barrier has. Other fill values and
//! run-time counts are not recognised. The loop itself stays, for `loop-deletion`.

use super::counter::{BoundTest, increment};
use super::survey::{LoopAccess, LoopSurvey};
use super::{ValueLoops, add_preheader, run_on_loops};
use crate::analysis::{LoopId, Step, gep_steps};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::PassState;
use crate::passes::optimize::alias::Aliases;
use crate::passes::optimize::memory::{
    Source, access_align, is_plain_bits, is_simple_access, write_block,
};

/// Shorter loops are better unrolled, so that each element can be forwarded.
const MIN_TRIPS: i64 = 17;
/// How far an address is followed back.
const MAX_DEPTH: u32 = 6;
/// The length must fit an `i32`.
const MAX_BYTES: u64 = i32::MAX as u64;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        if !pass.can_write_blocks() {
            return;
        }
        let graph = pass.graph();
        let homes = ValueLoops::new(&pass.editor, &graph);
        let counted: Vec<CountedLoop> = graph
            .loops()
            .ids()
            .filter_map(|id| CountedLoop::of(&pass.editor, &homes, id))
            .collect();
        if counted.is_empty() {
            return;
        }
        let survey = LoopSurvey::new(pass, &graph, |it| it.has_flags() || it.reads_memory());
        let mut aliases = Aliases::new(&pass.editor, &pass.calls, context);
        for each in counted {
            if let Some(accesses) = survey.accesses(each.id) {
                each.replace_idioms(pass, &mut aliases, accesses);
            }
        }
        if pass.has_changed() {
            pass.editor.flush_blocks();
            pass.clean_up();
        }
    })
}

/// A loop whose `body` runs once for each value of `counter` from `start` on.
struct CountedLoop<'h> {
    id: LoopId,
    homes: &'h ValueLoops<'h>,
    counter: InstId,
    start: Value,
    trips: u64,
    body: BlockId,
}

/// A store that fills an array from end to end.
struct Idiom {
    inst: InstId,
    store: Store,
    /// The load whose value it stores. Without one it stores zeros.
    source: Option<Load>,
    bytes: u64,
}

impl<'h> CountedLoop<'h> {
    /// Knows a test followed by a body, and one block that ends in the test.
    fn of(function: &Function, homes: &'h ValueLoops<'h>, id: LoopId) -> Option<CountedLoop<'h>> {
        let loops = homes.graph.loops();
        let (header, body) = match *loops.blocks(id) {
            [only] => (only, only),
            [header, body] if function.as_br(function.terminator(body)).is_some() => (header, body),
            _ => return None,
        };
        let test = BoundTest::of(function, loops, id, header)?;
        // A test at the bottom sees the counter of the next iteration.
        let is_counter = |&phi: &InstId| {
            increment(function, phi, body)
                .is_some_and(|next| test.tested == if header == body { next } else { phi.into() })
        };
        let counter = function.phis(header).find(is_counter)?;
        if function.incoming_count(counter) != 2 {
            return None;
        }
        let (start, _) = function.incoming(counter).find(|&(_, source)| source != body)?;
        let first = signed_constant(function, start).filter(|&first| first >= 0)?;
        let trips = signed_constant(function, test.bound)?.checked_sub(first)?;
        (trips >= MIN_TRIPS).then_some(CountedLoop {
            id,
            homes,
            counter,
            start,
            trips: trips.unsigned_abs(),
            body,
        })
    }

    fn replace_idioms(&self, pass: &mut PassState, aliases: &mut Aliases, accesses: &[LoopAccess]) {
        let mut idioms = Vec::new();
        for inst in pass.code(self.body) {
            if let Some(idiom) = self.as_idiom(pass, inst)
                && !idiom.is_disturbed(&pass.editor, aliases, accesses)
            {
                idioms.push(idiom);
            }
        }
        if idioms.is_empty() {
            return;
        }
        let preheader = add_preheader(&mut pass.editor, self.homes.graph, self.id);
        for idiom in idioms {
            self.replace(pass, preheader, &idiom);
        }
    }

    fn as_idiom(&self, pass: &PassState, inst: InstId) -> Option<Idiom> {
        let editor = &pass.editor;
        let store = editor.as_store(inst)?;
        let ty = editor.type_of(store.value);
        let size = pass.layout.store_size(ty).filter(|_| is_plain_bits(ty))?;
        let bytes = size.checked_mul(self.trips).filter(|&bytes| bytes <= MAX_BYTES)?;
        let is_dense = |access: InstId, pointer| {
            is_simple_access(&editor[access])
                && self.stride(pass, pointer, MAX_DEPTH) == Some(size as i64)
        };
        if !is_dense(inst, store.pointer) {
            return None;
        }
        if editor.as_const(store.value).is_some_and(Const::is_zero) {
            return Some(Idiom { inst, store, source: None, bytes });
        }
        let stored = self.definition_inside(store.value)?;
        let load = editor.as_load(stored)?;
        is_dense(stored, load.pointer).then_some(Idiom { inst, store, source: Some(load), bytes })
    }

    fn definition_inside(&self, value: Value) -> Option<InstId> {
        value.as_inst().filter(|_| !self.homes.is_invariant(value, self.id))
    }

    /// How much a value grows in each iteration. An integer is read as signed and does not wrap,
    /// or is poison.
    fn stride(&self, pass: &PassState, value: Value, depth: u32) -> Option<i64> {
        let Some(inst) = self.definition_inside(value) else { return Some(0) };
        if inst == self.counter {
            return Some(1);
        }
        let editor = &pass.editor;
        let depth = depth.checked_sub(1)?;
        let stride = |operand| self.stride(pass, operand, depth);
        let is_pointer = editor[inst].ty.is_pointer();
        if let Some(gep) = editor.as_gep(inst) {
            return if is_pointer { self.gep_stride(pass, gep, depth) } else { None };
        }
        if let Some(Binary { op, left, right }) = editor.as_binary(inst)
            && editor[inst].flags.contains(Flags::NSW)
        {
            match (op, signed_constant(editor, right)) {
                (BinaryOp::Add, _) => return stride(left)?.checked_add(stride(right)?),
                (BinaryOp::Mul, Some(factor)) => return stride(left)?.checked_mul(factor),
                _ => {}
            }
        }
        if let Some(Cast { op, value }) = editor.as_cast(inst) {
            match op {
                CastOp::SExt => return stride(value),
                CastOp::BitCast if is_pointer => return stride(value),
                // The counter is never negative.
                CastOp::ZExt if value == self.counter.into() => return Some(1),
                _ => {}
            }
        }
        // Any other arithmetic will do if it is the same each time, and can be done before the loop.
        let is_fixed = matches!(editor[inst].op, Op::Binary(_) | Op::Cast(_))
            && pass.calls.is_speculatable(editor, inst)
            && editor.operands(inst).iter().all(|&operand| stride(operand) == Some(0));
        is_fixed.then_some(0)
    }

    fn gep_stride(&self, pass: &PassState, gep: Gep, depth: u32) -> Option<i64> {
        let constants = gep.indices.iter().map(|&index| signed_constant(&pass.editor, index));
        let mut total = self.stride(pass, gep.base, depth)?;
        for (step, &index) in gep_steps(pass.layout, gep.element, constants).zip(gep.indices) {
            if let Step::Element { size } = step? {
                let growth = self.stride(pass, index, depth)?.checked_mul(size.try_into().ok()?)?;
                total = total.checked_add(growth)?;
            }
        }
        Some(total)
    }

    fn replace(&self, pass: &mut PassState, preheader: BlockId, idiom: &Idiom) {
        let (editor, layout) = (&mut pass.editor, pass.layout);
        let ty = editor.type_of(idiom.store.value);
        let mut builder = editor.before(editor.terminator(preheader));
        builder.origin = builder.editor[idiom.inst].origin;
        let mut first_address = |pointer: Value, access: Access| {
            (self.at_start(&mut builder, pointer), access_align(layout, access, ty))
        };
        let source = match idiom.source {
            Some(load) => Source::Memory(first_address(load.pointer, load.access)),
            None => Source::Zeros,
        };
        let to = first_address(idiom.store.pointer, idiom.store.access);
        write_block(&mut builder, pass.context.target(), to, source, idiom.bytes);
        editor.remove(idiom.inst);
    }

    /// Computes what a value with a known stride is in the first iteration.
    fn at_start(&self, builder: &mut Builder, value: Value) -> Value {
        let Some(inst) = self.definition_inside(value) else { return value };
        if inst == self.counter {
            return self.start;
        }
        let mut operands = builder.editor.operands(inst).to_vec();
        for operand in &mut operands {
            *operand = self.at_start(builder, *operand);
        }
        let Inst { op, ty, flags, .. } = builder.editor[inst];
        let copy = builder.inst(op, ty, &operands);
        builder.editor[copy].flags = flags;
        copy.into()
    }
}

impl Idiom {
    /// Whether something in the loop could tell that all elements were written before it.
    fn is_disturbed(
        &self,
        editor: &Editor,
        aliases: &mut Aliases,
        accesses: &[LoopAccess],
    ) -> bool {
        let read = self.source.map(|load| aliases.location(editor, load.pointer, None));
        let written = aliases.location(editor, self.store.pointer, None);
        accesses.iter().any(|&LoopAccess { inst, ref effects }| {
            effects.has_side_effects()
                || read.is_some_and(|read| aliases.may_write(editor, inst, effects, &read))
                || aliases.may_read(editor, inst, effects, &written)
                || inst != self.inst && aliases.may_write(editor, inst, effects, &written)
        })
    }
}

fn signed_constant(function: &Function, value: Value) -> Option<i64> {
    function.as_const(value)?.as_signed()
}
