//! Which invocations run together, by the rules of `SPV_KHR_maximal_reconvergence`.
//!
//! A *tangle* splits at a branch on which it disagrees. Its parts meet again only at the merge block
//! of a construct, at a loop's continue target, and after a call.

use rspirv::spirv::Op;

use super::datum::{Datum, Number};
use super::module::{Block, Instruction};
use super::run::Run;
use super::{INVOCATIONS, Id};
use crate::evaluator::{Halt, undefined, unsupported, width};

#[derive(Clone, Copy)]
pub struct Tangle {
    /// A bit for each invocation.
    pub mask: u8,
    /// A switch may or may not keep apart those that come to a block with different selectors.
    pub is_certain: bool,
}

impl Tangle {
    pub fn members(self) -> impl Iterator<Item = usize> {
        (0..INVOCATIONS).filter(move |invocation| self.mask >> invocation & 1 == 1)
    }
}

/// A block at which invocations wait for the rest of their construct.
struct MeetingPoint {
    block: Id,
    mask: u8,
}

/// The state of one call.
#[derive(Default)]
struct Activation {
    /// From the outermost.
    meeting_points: Vec<MeetingPoint>,
    /// The blocks of each switch under way whose selector is not the same for all.
    contested_cases: Vec<Id>,
    /// The call's result.
    result: Id,
    returned: u8,
}

impl<'a> Run<'a> {
    /// Gives those that return. The parameters have their values already.
    pub fn call(&mut self, function: Id, result: Id, tangle: Tangle) -> Result<Tangle, Halt> {
        let Some(entry) = self.shader.functions.get(&function).and_then(|it| it.entry) else {
            return unsupported("a function without a body");
        };
        if self.depth == 64 {
            return unsupported("recursion");
        }
        self.depth += 1;
        let mut activation = Activation { result, ..Activation::default() };
        self.go_to(entry, tangle, &mut activation)?;
        self.depth -= 1;
        Ok(Tangle { mask: activation.returned, ..tangle })
    }

    /// Runs until all of the tangle waits at a meeting point of the constructs around, or has ended.
    fn go_to(
        &mut self,
        mut label: Id,
        mut tangle: Tangle,
        call: &mut Activation,
    ) -> Result<(), Halt> {
        while tangle.mask != 0 {
            if let Some(point) = call.meeting_points.iter_mut().rfind(|point| point.block == label)
            {
                point.mask |= tangle.mask;
                break;
            }
            let block = &self.shader.blocks[&label];
            tangle.is_certain &= !call.contested_cases.contains(&label);
            let Some(merge) = block.merge else {
                let mut parts = self.run_block(label, block, tangle, call)?;
                let Some(last) = parts.pop() else { break };
                for (target, part) in parts {
                    self.go_to(target, part, call)?;
                }
                (label, tangle) = last;
                continue;
            };
            call.meeting_points.push(MeetingPoint { block: merge, mask: 0 });
            match block.continue_target {
                Some(continue_target) => self.run_loop(label, continue_target, tangle, call)?,
                None => self.run_header(label, tangle, call)?,
            }
            tangle.mask = call.meeting_points.pop().unwrap().mask;
            label = merge;
        }
        Ok(())
    }

    fn run_loop(
        &mut self,
        header: Id,
        continue_target: Id,
        mut tangle: Tangle,
        call: &mut Activation,
    ) -> Result<(), Halt> {
        while tangle.mask != 0 {
            call.meeting_points.push(MeetingPoint { block: header, mask: 0 });
            call.meeting_points.push(MeetingPoint { block: continue_target, mask: 0 });
            self.run_header(header, tangle, call)?;
            tangle.mask = call.meeting_points.pop().unwrap().mask;
            self.go_to(continue_target, tangle, call)?;
            tangle.mask = call.meeting_points.pop().unwrap().mask;
        }
        Ok(())
    }

    fn run_header(&mut self, label: Id, tangle: Tangle, call: &mut Activation) -> Result<(), Halt> {
        let outer_cases = call.contested_cases.len();
        for (target, part) in self.run_block(label, &self.shader.blocks[&label], tangle, call)? {
            self.go_to(target, part, call)?;
        }
        call.contested_cases.truncate(outer_cases);
        Ok(())
    }

    /// Gives the blocks that the tangle goes to next, each with its part of the tangle.
    fn run_block(
        &mut self,
        label: Id,
        block: &'a Block,
        mut tangle: Tangle,
        call: &mut Activation,
    ) -> Result<Vec<(Id, Tangle)>, Halt> {
        let Some((terminator, code)) = block.code.split_last().filter(|_| !block.has_unknown)
        else {
            return unsupported("an instruction that the grammar lacks");
        };
        for instruction in code {
            tangle = self.execute(instruction, tangle)?;
        }
        self.spend_fuel(tangle)?;
        if !matches!(terminator.op, Op::Branch | Op::BranchConditional | Op::Switch) {
            self.leave(terminator, tangle, call)?;
            return Ok(Vec::new());
        }

        let mut parts: Vec<(Id, Tangle)> = Vec::new();
        let mut ways = Vec::new();
        for invocation in tangle.members() {
            let (selector, target) = self.way_of(terminator, invocation)?;
            self.set_phis(label, target, invocation)?;
            match parts.iter_mut().find(|(other, _)| *other == target) {
                Some((_, part)) => part.mask |= 1 << invocation,
                None => parts.push((target, Tangle { mask: 1 << invocation, ..tangle })),
            }
            if !ways.contains(&(selector, target)) {
                ways.push((selector, target));
            }
        }
        if terminator.op == Op::Switch && ways.len() > 1 {
            for &case in &terminator.ids[1..] {
                let selectors = ways.iter().filter(|(_, target)| *target == case).count();
                if selectors > 1 || self.shader.blocks[&case].predecessors > 1 {
                    call.contested_cases.push(case);
                }
            }
        }
        Ok(parts)
    }

    /// The selector or the condition, and the block that it leads to.
    fn way_of(&self, branch: &Instruction, invocation: usize) -> Result<(u64, Id), Halt> {
        let Instruction { op, ids, literals, .. } = branch;
        if *op == Op::Branch {
            return Ok((0, ids[0]));
        }
        let selector = self.value(ids[0], invocation)?.decisive_bits()?;
        if *op == Op::BranchConditional {
            return Ok((selector, if selector == 1 { ids[1] } else { ids[2] }));
        }
        let ty = self.value(ids[0], invocation)?.number()?.ty;
        let length = width(ty).div_ceil(32) as usize;
        for (words, &target) in literals.chunks(length).zip(&ids[2..]) {
            if Number::from_words(ty, words).bits() == Some(selector) {
                return Ok((selector, target));
            }
        }
        Ok((selector, ids[1]))
    }

    fn set_phis(&mut self, from: Id, to: Id, invocation: usize) -> Result<(), Halt> {
        let phis = &self.shader.blocks[&to].phis;
        let mut values: Vec<Datum> = Vec::new();
        for phi in phis {
            let Some(&[value, _]) = phi.ids.as_chunks().0.iter().find(|[_, block]| *block == from)
            else {
                return undefined(format!("%{} has no value for %{from}", phi.result));
            };
            values.push(self.value(value, invocation)?.clone());
        }
        for (phi, value) in phis.iter().zip(values) {
            self.set_result(phi, invocation, value);
        }
        Ok(())
    }

    fn leave(
        &mut self,
        terminator: &Instruction,
        tangle: Tangle,
        call: &mut Activation,
    ) -> Result<(), Halt> {
        match terminator.op {
            Op::Return | Op::ReturnValue => {
                call.returned |= tangle.mask;
                for invocation in tangle.members() {
                    let value = self.operands(terminator, invocation)?.pop();
                    self.invocations[invocation].results[call.result as usize] = value;
                }
            }
            Op::Kill | Op::TerminateInvocation => {
                for invocation in tangle.members() {
                    self.invocations[invocation].is_discarded = true;
                }
            }
            Op::Unreachable if tangle.mask != 0 => return undefined("OpUnreachable is reached"),
            _ => {
                self.execute(terminator, tangle)?;
            }
        }
        Ok(())
    }
}
