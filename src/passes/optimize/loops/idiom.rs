//! Turns a loop that copies or clears an array into `memcpy` or `memset`.

use super::licm::Survey;
use super::{Nest, run_on_loops};
use crate::analysis::{Step, gep_steps};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::PassState;
use crate::passes::optimize::alias::Aliases;
use crate::passes::optimize::effects::{Does, Effects};
use crate::passes::optimize::memory::{
    Source, access_align, is_plain_bits, is_simple_access, write_block,
};

/// Shorter loops are better unrolled, so that each element can be forwarded.
const MIN_TRIPS: i64 = 17;
/// How far an address is followed back.
const MAX_DEPTH: u32 = 6;

/// A loop whose `body` runs once for each value of `phi` from `start` on.
struct Counted<'a> {
    nest: &'a Nest,
    blocks: &'a [BlockId],
    number: usize,
    phi: InstId,
    start: Value,
    trips: u64,
    body: BlockId,
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    run_on_loops(function, context, |pass| {
        let nest = Nest::new(&pass.editor);
        let blocks = pass.editor.inst_blocks();
        let counted = |number| Counted::of(&pass.editor, &nest, &blocks, number);
        let loops: Vec<Counted> = (0..nest.loops.all.len()).filter_map(counted).collect();
        if loops.is_empty() {
            return;
        }
        let survey =
            Survey::new(pass, &nest, |effects| !effects.does.is_empty() || effects.reads_memory());
        let mut aliases = Aliases::new(&pass.editor, &pass.calls, context);
        for each in loops {
            let Some(accesses) = &survey.accesses[each.number] else { continue };
            let is_idiom =
                |&store: &InstId| each.is_idiom(pass, &mut aliases, accesses, store) == Some(true);
            let stores: Vec<InstId> = pass.code(each.body).filter(is_idiom).collect();
            if !stores.is_empty() {
                let preheader = nest.add_preheader(&mut pass.editor, each.number);
                stores.into_iter().for_each(|store| each.replace(pass, preheader, store));
            }
        }
        if pass.has_changed() {
            pass.editor.flush_blocks();
            pass.clean_up();
        }
    })
}

impl<'a> Counted<'a> {
    /// Knows a test followed by a body, and one block that ends in the test.
    fn of(
        function: &Function,
        nest: &'a Nest,
        blocks: &'a [BlockId],
        number: usize,
    ) -> Option<Counted<'a>> {
        let (header, body) = match *nest.loops.blocks(number) {
            [only] => (only, only),
            [header, body] if function.operands(function.terminator(body)) == [header.into()] => {
                (header, body)
            }
            _ => return None,
        };
        let branch = function.terminator(header);
        let (Op::CondBr, &[condition, if_true, if_false]) =
            (function[branch].op, function.operands(branch))
        else {
            return None;
        };
        let compare = condition
            .as_inst()
            .filter(|_| if_true != if_false && [if_true, if_false].contains(&body.into()))?;
        let (Op::ICmp(predicate), &[tested, bound]) =
            (function[compare].op, function.operands(compare))
        else {
            return None;
        };
        let stays_if = if if_true == body.into() { predicate } else { predicate.inverse() };
        matches!(stays_if, IntPredicate::Slt | IntPredicate::Ult | IntPredicate::Ne)
            .then_some(())?;
        function.phis(header).find_map(|phi| {
            let &[a, from, b, _] = function.operands(phi) else { return None };
            let (start, next) = if from == body.into() { (b, a) } else { (a, b) };
            let add =
                next.as_inst().filter(|&add| function[add].op == Op::Binary(BinaryOp::Add))?;
            let steps_by_one = function.operands(add)[0] == phi.into()
                && function.as_int(function.operands(add)[1]) == Some(1);
            let first = function.as_const(start)?.as_signed().filter(|&first| first >= 0)?;
            let trips = function
                .as_const(bound)?
                .as_signed()?
                .checked_sub(first)
                .filter(|&trips| trips >= MIN_TRIPS)?;
            (steps_by_one && tested == if header == body { next } else { phi.into() })
                .then_some(Counted { nest, blocks, number, phi, start, trips: trips as u64, body })
        })
    }

    fn definition(&self, value: Value) -> Option<InstId> {
        let is_inside = |inst: &InstId| {
            self.blocks
                .get(inst.index())
                .is_some_and(|&block| self.nest.loops.contains(self.number, block))
        };
        value.as_inst().filter(is_inside)
    }

    /// How much a value grows in each iteration. An integer is read as signed and does not wrap,
    /// or is poison.
    fn stride(&self, pass: &PassState, value: Value, depth: u32) -> Option<i64> {
        let Some(inst) = self.definition(value) else { return Some(0) };
        if inst == self.phi {
            return Some(1);
        }
        let (editor, depth) = (&pass.editor, depth.checked_sub(1)?);
        let operands = editor.operands(inst);
        let stride = |value| self.stride(pass, value, depth);
        let is_exact = editor[inst].flags.contains(Flags::NSW);
        let factor = || editor.as_const(operands[1])?.as_signed();
        match editor[inst].op {
            Op::Binary(BinaryOp::Add) if is_exact => {
                stride(operands[0])?.checked_add(stride(operands[1])?)
            }
            Op::Binary(BinaryOp::Mul) if is_exact && factor().is_some() => {
                stride(operands[0])?.checked_mul(factor()?)
            }
            Op::Cast(CastOp::SExt) => stride(operands[0]),
            Op::Cast(CastOp::ZExt) if operands[0] == self.phi.into() => Some(1),
            Op::Cast(CastOp::BitCast) if editor[inst].ty.is_pointer() => stride(operands[0]),
            Op::Gep(source) if editor[inst].ty.is_pointer() => {
                let constants = operands[1..]
                    .iter()
                    .map(|&index| editor.as_const(index).and_then(Const::as_signed));
                gep_steps(pass.layout, source, constants).zip(&operands[1..]).try_fold(
                    stride(operands[0])?,
                    |total, (step, &index)| match step? {
                        Step::Field { .. } => Some(total),
                        Step::Element { size } => {
                            total.checked_add(stride(index)?.checked_mul(size.try_into().ok()?)?)
                        }
                    },
                )
            }
            Op::Binary(_) | Op::Cast(_) if pass.calls.is_speculatable(editor, inst) => {
                operands.iter().all(|&operand| stride(operand) == Some(0)).then_some(0)
            }
            _ => None,
        }
    }

    /// Whether a store, and the load that it copies if any, can happen before the loop all at once.
    fn is_idiom(
        &self,
        pass: &PassState,
        aliases: &mut Aliases,
        accesses: &[(InstId, Effects)],
        store: InstId,
    ) -> Option<bool> {
        let editor = &pass.editor;
        let (Op::Store(_), &[value, pointer]) = (editor[store].op, editor.operands(store)) else {
            return None;
        };
        let size = pass
            .layout
            .store_size(editor.type_of(value))
            .filter(|_| is_plain_bits(editor.type_of(value)))?;
        size.checked_mul(self.trips).filter(|&bytes| bytes < 1 << 31)?;
        let is_dense = |access: InstId, pointer| {
            is_simple_access(&editor[access])
                && self.stride(pass, pointer, MAX_DEPTH) == Some(size as i64)
        };
        is_dense(store, pointer).then_some(())?;
        let source = match editor.as_const(value) {
            Some(constant) => constant.is_zero().then_some(None)?,
            None => {
                let load = self
                    .definition(value)
                    .filter(|&load| matches!(editor[load].op, Op::Load(_)))?;
                let pointer = editor.operands(load)[0];
                Some(is_dense(load, pointer).then(|| aliases.location(editor, pointer, None))?)
            }
        };
        let written = aliases.location(editor, pointer, None);
        Some(!accesses.iter().any(|(inst, effects)| {
            effects.does.contains(Does::ACT)
                || source.is_some_and(|source| aliases.may_write(editor, *inst, effects, &source))
                || aliases.may_read(editor, *inst, effects, &written)
                || *inst != store && aliases.may_write(editor, *inst, effects, &written)
        }))
    }

    fn replace(&self, pass: &mut PassState, preheader: BlockId, store: InstId) {
        let (editor, layout) = (&mut pass.editor, pass.layout);
        let (value, origin) = (editor.operands(store)[0], editor[store].origin);
        let (ty, end) = (editor.type_of(value), editor.terminator(preheader));
        let mut builder = editor.before(end);
        builder.origin = origin;
        let mut first_address = |access: InstId| {
            let (Op::Load(how) | Op::Store(how)) = builder.editor[access].op else {
                unreachable!("only accesses are idioms")
            };
            let pointer = builder.editor.operands(access)[usize::from(access == store)];
            (self.at_start(&mut builder, pointer), access_align(layout, how, ty))
        };
        let source =
            value.as_inst().map_or(Source::Zeros, |load| Source::Memory(first_address(load)));
        let to = first_address(store);
        write_block(
            &mut builder,
            pass.context.target(),
            to,
            source,
            self.trips * layout.store_size(ty).unwrap_or(0),
        );
        editor.remove(store);
    }

    /// What a value with a known stride is in the first iteration.
    fn at_start(&self, builder: &mut Builder, value: Value) -> Value {
        match self.definition(value) {
            None => value,
            Some(inst) if inst == self.phi => self.start,
            Some(inst) => {
                let (Inst { op, ty, flags, .. }, operands) =
                    (builder.editor[inst], builder.editor.operands(inst).to_vec());
                let operands: Vec<Value> =
                    operands.into_iter().map(|operand| self.at_start(builder, operand)).collect();
                let copy = builder.inst(op, ty, &operands);
                builder.editor[copy].flags = flags;
                copy.into()
            }
        }
    }
}
