//! `out-of-bounds`: an access outside an object of known size.
//!
//! ```c
//! float taps[4];
//! for (int i = 0; i <= 4; i++)
//!     taps[i] = 0;
//! ```
//!
//! Each access is executed symbolically in the first and the last iteration of the loops around it,
//! and in a kernel also for the first and the last work-item. It is reported if its offset comes
//! out as a constant outside the object. This is not range analysis: nothing is proved to be in
//! bounds.
//!
//! An access whose object, offset or guards depend on parameters is deferred to the callers.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Lint;
use crate::analysis::LoopId;
use crate::builtins::source_name;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::lints::finding::{Finding, Precondition};
use crate::lints::kernels::{is_kernel_body, required_size};
use crate::lints::model::{
    ANYWHERE, AccessAddress, AccessKind, Allocation, ByteRange, FunctionModel, MemoryAccess,
    ObjectBase, ObjectId, contains, hull,
};
use crate::lints::symbolic::{Expr, Guards, SymbolicExecution};

/// How many accesses a function leaves to its callers to check.
const MAX_DEFERRED: usize = 24;
/// How many loops around an access are tried at both of their ends.
const MAX_LOOPS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    deferred: Vec<SymbolicAccess>,
}

/// An access that happens if its guards hold, in terms of the parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct SymbolicAccess {
    within: Within,
    offset: Expr,
    size: u32,
    guards: Guards,
    writes: bool,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Within {
    /// Whatever this parameter points into.
    Param(u32),
    Object(Allocation),
}

/// What becomes of an access in one execution.
enum Evaluated {
    Access(SymbolicAccess),
    /// A callee's guard fails, but may hold in another iteration.
    Skipped,
}

pub fn check(model: &FunctionModel, findings: &mut Vec<Finding>) -> Summary {
    let mut checker = Checker {
        model,
        findings,
        summary: Summary::default(),
        guards_of_blocks: FxHashMap::default(),
    };
    for access in &model.accesses {
        checker.check_own(access);
    }
    for (call, _) in model.function.direct_calls() {
        if let Some(callee) = model.defined_callee(call)
            && model.flow.cfg.is_reachable(model.block(call))
            && let Some(summary) = model.context.memory(callee)
        {
            for access in &summary.lints.out_of_bounds.deferred {
                checker.check_deferred(call, access);
            }
        }
    }
    checker.summary
}

struct Checker<'a> {
    model: &'a FunctionModel<'a>,
    findings: &'a mut Vec<Finding>,
    summary: Summary,
    /// Of each block's first execution.
    guards_of_blocks: FxHashMap<BlockId, Option<Guards>>,
}

impl Checker<'_> {
    fn within(&self, object: ObjectId) -> Option<Within> {
        let object = &self.model.objects[object];
        match (object.allocation, object.base) {
            (Some(allocation), _) => Some(Within::Object(allocation)),
            (None, ObjectBase::Param(index)) => Some(Within::Param(index)),
            _ => None,
        }
    }

    fn check_own(&mut self, access: &MemoryAccess) {
        let Some(AccessAddress { pointer, size, index }) = access.address else { return };
        let Some(within) = self.within(access.object) else { return };
        if let Within::Object(allocation) = within
            && access.bytes != ANYWHERE
            && is_inside(&allocation, access.bytes.start, size)
        {
            return;
        }
        let writes = matches!(access.kind, AccessKind::Write | AccessKind::Update);
        let model = self.model;
        self.try_iterations(access.inst, |execution| {
            let mut offset = execution.offset(pointer)?;
            if let Some(index) = index {
                offset = execution.indexed(offset, index.value, index.stride.into())?;
            }
            let place = model.place(access.inst);
            let guards = Guards::NONE;
            Some(Evaluated::Access(SymbolicAccess { within, offset, size, guards, writes, place }))
        });
    }

    /// Checks an access that a callee has deferred, with the arguments of one call.
    fn check_deferred(&mut self, call: InstId, access: &SymbolicAccess) {
        let (pointer, within) = match access.within {
            Within::Object(_) => (None, access.within),
            Within::Param(index) => {
                let pointer = self.model.function.arguments(call).get(index as usize).copied();
                let object = pointer.and_then(|pointer| self.model.object_of(pointer));
                let Some(within) = object.and_then(|object| self.within(object)) else { return };
                (pointer, within)
            }
        };
        self.try_iterations(call, |execution| {
            let start = pointer.map_or(Some(Expr::Int(0)), |pointer| execution.offset(pointer))?;
            let offset = start.binary(BinaryOp::Add, execution.at_call(call, &access.offset)?)?;
            let mut guards = Some(Guards::NONE);
            for guard in access.guards.iter() {
                let guard = execution.at_call(call, guard)?;
                guards = guards.and_then(|guards| guards.and(guard));
            }
            let Some(guards) = guards else { return Some(Evaluated::Skipped) };
            let place = access.place.clone();
            Some(Evaluated::Access(SymbolicAccess { within, offset, guards, place, ..*access }))
        });
    }

    /// Tries an access in each combination of first and last iterations, until it is reported.
    /// `evaluate` gives `None` if it cannot tell.
    fn try_iterations(
        &mut self,
        inst: InstId,
        evaluate: impl Fn(&SymbolicExecution) -> Option<Evaluated>,
    ) {
        let model = self.model;
        if model.budget.is_exhausted() {
            return;
        }
        let block = model.block(inst);
        let first = SymbolicExecution::first(model, block);
        let Some(evaluated) = evaluate(&first) else { return };
        if self.report_or_defer(inst, evaluated, &first) || !first.depends_on_iteration() {
            return;
        }
        let loops: Vec<LoopId> = model.flow.loops().all_around(block).take(MAX_LOOPS).collect();
        for subset in 1..1u32 << loops.len() {
            let chosen = (0..loops.len()).filter(|bit| subset >> bit & 1 == 1);
            let in_last_iteration: Vec<LoopId> = chosen.map(|bit| loops[bit]).collect();
            let execution = SymbolicExecution::new(model, block, &in_last_iteration);
            if let Some(evaluated) = evaluate(&execution)
                && self.report_or_defer(inst, evaluated, &execution)
            {
                return;
            }
        }
    }

    /// Returns whether it reported the access.
    fn report_or_defer(
        &mut self,
        inst: InstId,
        evaluated: Evaluated,
        execution: &SymbolicExecution,
    ) -> bool {
        let Evaluated::Access(mut access) = evaluated else { return false };
        match (access.within, access.offset.as_signed()) {
            (Within::Object(allocation), Some(offset)) => {
                if is_inside(&allocation, offset, access.size) {
                    return false;
                }
                if access.guards.is_empty() && execution.iteration_is_certain() {
                    self.findings.push(self.warning(inst, &access, &allocation, offset).into());
                    return true;
                }
            }
            // Only one at a constant offset could take the place of another.
            (_, None) if self.summary.deferred.len() >= MAX_DEFERRED => return false,
            _ => {}
        }
        let Some(guards) = self.add_guards_of_block(access.guards, inst, execution) else {
            return false;
        };
        access.guards = guards;
        if let Some(finding) = self.in_some_work_item(inst, &access) {
            self.findings.push(finding);
            return true;
        }
        self.summary.defer(access);
        false
    }

    fn add_guards_of_block(
        &mut self,
        guards: Guards,
        inst: InstId,
        execution: &SymbolicExecution,
    ) -> Option<Guards> {
        if execution.depends_on_iteration() {
            return guards.and_all(&execution.guards()?);
        }
        let block = self.model.block(inst);
        let find = || SymbolicExecution::first(self.model, block).guards();
        guards.and_all(self.guards_of_blocks.entry(block).or_insert_with(find).as_ref()?)
    }

    /// Every group has a work-item 0, and its last one is known if the kernel states its size.
    fn in_some_work_item(&self, inst: InstId, access: &SymbolicAccess) -> Option<Finding> {
        let Within::Object(allocation) = access.within else { return None };
        if !is_kernel_body(self.model.function) {
            return None;
        }
        let size = required_size(self.model.function);
        let last = size.map(|size| size.map(|count| count.saturating_sub(1)));
        for (which, id) in [("first", Some([0; 3])), ("last", last)] {
            if let Some(offset) = id.and_then(|id| access.offset_in_work_item(id))
                && !is_inside(&allocation, offset, access.size)
            {
                let diagnostic = self
                    .warning(inst, access, &allocation, offset)
                    .note(format!("it does so in the {which} work-item of each group"));
                return Some(Finding { diagnostic, precondition: Precondition::Launched });
            }
        }
        None
    }

    fn warning(
        &self,
        inst: InstId,
        access: &SymbolicAccess,
        allocation: &Allocation,
        offset: i64,
    ) -> Diagnostic {
        let place = self.model.place(inst);
        let is_in_callee = place != access.place;
        let subject = match self.model.function.callee(inst) {
            Some(callee) if is_in_callee => format!("`{}`", source_name(callee)),
            _ => "this".into(),
        };
        let verb = if access.writes { "writes" } else { "reads" };
        let object = allocation.describe();
        let message = match allocation.length_and_stride() {
            Some((length, stride))
                if offset.rem_euclid(stride) + i64::from(access.size) <= stride =>
            {
                let (index, length) = (offset.div_euclid(stride), counted(length, "element"));
                format!("{subject} {verb} element {index} of {object}, which has {length}")
            }
            _ => {
                let size = counted(access.size.into(), "byte");
                let total = counted(allocation.size, "byte");
                format!("{subject} {verb} {size} at offset {offset} of {object}, which has {total}")
            }
        };
        let warning = Diagnostic::warning(Lint::OutOfBounds.code(), place, message);
        if is_in_callee { warning.related(access.place.clone(), "the access") } else { warning }
    }
}

impl Summary {
    /// Of the accesses at constant offsets into one object, only the lowest and the highest matter.
    fn defer(&mut self, access: SymbolicAccess) {
        if let Some(bytes) = access.constant_bytes() {
            let bytes_if_alike = |other: &SymbolicAccess| {
                let is_alike = other.within == access.within && other.guards == access.guards;
                other.constant_bytes().filter(|_| is_alike)
            };
            let alike = self.deferred.iter().filter_map(bytes_if_alike);
            if let Some(span) = alike.reduce(|a, b| hull(&a, &b)) {
                if contains(&span, &bytes) {
                    return;
                }
                let span = hull(&span, &bytes);
                let is_between = |it: ByteRange| span.start < it.start && it.end < span.end;
                self.deferred.retain(|other| !bytes_if_alike(other).is_some_and(is_between));
            }
        }
        if self.deferred.len() < MAX_DEFERRED && !self.deferred.contains(&access) {
            self.deferred.push(access);
        }
    }
}

impl SymbolicAccess {
    fn constant_bytes(&self) -> Option<ByteRange> {
        let start = self.offset.as_signed()?;
        Some(start..start.saturating_add(self.size.into()))
    }

    /// `None` unless that work-item is known to make the access, and where.
    fn offset_in_work_item(&self, id: [u64; 3]) -> Option<i64> {
        for guard in self.guards.iter() {
            if guard.in_work_item(id)? == 0 {
                return None;
            }
        }
        Some(self.offset.in_work_item(id)? as i64)
    }
}

fn is_inside(allocation: &Allocation, offset: i64, size: u32) -> bool {
    u64::try_from(offset).is_ok_and(|offset| offset + u64::from(size) <= allocation.size)
}

fn counted(count: u64, unit: &str) -> String {
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}
