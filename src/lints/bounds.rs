//! `out-of-bounds`

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::callee::Callee;
use super::expr::Expr;
use super::form::Form;
use super::guards::{Guards, require};
use super::kernels::{is_kernel_body, required_size};
use super::objects::{ANYWHERE, Access, Base, Kind, Shape, Span};
use super::witness::Witness;
use super::{Finding, Lint, Proviso, source_name};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// How many accesses a function leaves to its callers to check.
const MAX_TOUCHES: usize = 24;
/// How many loops around an access are tried at both of their ends.
const MAX_LOOPS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Within {
    /// Whatever this parameter points into.
    Param(u32),
    Object(Shape),
}

/// An access that happens if its guards hold, in terms of the parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Touch {
    within: Within,
    offset: Expr,
    size: u32,
    guards: Guards,
    writes: bool,
    place: Place,
}

struct Checker<'a> {
    form: &'a Form<'a>,
    findings: &'a mut Vec<Finding>,
    touches: Vec<Touch>,
    /// The guards of each block's first execution.
    guards: FxHashMap<BlockId, Option<Guards>>,
}

/// Reports what is out of bounds whatever the arguments, and returns what depends on them.
pub fn check(form: &Form, findings: &mut Vec<Finding>) -> Vec<Touch> {
    let mut checker = Checker { form, findings, touches: Vec::new(), guards: FxHashMap::default() };
    form.accesses.iter().for_each(|access| checker.access(access));
    for (call, _) in form.function.direct_calls() {
        if let Callee::Defined(name) = form.callees.of(form.function, call)
            && form.flow.cfg.is_reachable(form.block(call))
            && let Some(callee) = form.program.memory(name)
        {
            callee.touches.iter().for_each(|touch| checker.call(call, touch));
        }
    }
    checker.touches
}

impl Checker<'_> {
    fn within(&self, object: u32) -> Option<Within> {
        let object = self.form.objects[object];
        match (object.shape, object.base) {
            (Some(shape), _) => Some(Within::Object(shape)),
            (None, Base::Param(index)) => Some(Within::Param(index)),
            _ => None,
        }
    }

    fn access(&mut self, access: &Access) {
        let Some((Span { pointer, size, index }, within)) =
            access.span.zip(self.within(access.object))
        else {
            return;
        };
        if let Within::Object(shape) = within
            && access.bytes != ANYWHERE
            && is_inside(&shape, access.bytes.start, size)
        {
            return;
        }
        let (writes, place) =
            (matches!(access.kind, Kind::Write | Kind::Update), self.form.place(access.inst));
        self.probe(access.inst, |witness| {
            let mut offset = witness.offset(pointer)?;
            if let Some((index, stride)) = index {
                offset = witness.indexed(offset, index, stride.into())?;
            }
            Some(Touch {
                within,
                offset,
                size,
                guards: Guards::new(),
                writes,
                place: place.clone(),
            })
        });
    }

    fn call(&mut self, call: InstId, touch: &Touch) {
        let form = self.form;
        let pointer = match touch.within {
            Within::Param(index) => form.function.arguments(call).get(index as usize).copied(),
            Within::Object(_) => None,
        };
        let within = match touch.within {
            Within::Param(_) => {
                pointer.and_then(|pointer| self.within(form.target(pointer, &ANYWHERE)?.0))
            }
            within => Some(within),
        };
        let Some(within) = within else { return };
        self.probe(call, |witness| {
            let start = pointer.map_or(Some(Expr::Int(0)), |pointer| witness.offset(pointer))?;
            let offset = start.binary(BinaryOp::Add, witness.called(call, &touch.offset)?)?;
            let mut guards = Guards::new();
            for guard in &touch.guards {
                // One that fails in this iteration may hold in another.
                guards.push(witness.called(call, guard)?);
            }
            Some(Touch { within, offset, guards, place: touch.place.clone(), ..*touch })
        });
    }

    /// Tries an access in the first and the last iteration of the loops around it.
    fn probe(&mut self, inst: InstId, touch: impl Fn(&Witness) -> Option<Touch>) {
        let (form, block) = (self.form, self.form.block(inst));
        let first = Witness::new(form, block, &[]);
        let Some(in_first) = touch(&first) else { return };
        if self.judge(inst, in_first, &first) || !first.used_a_loop() {
            return;
        }
        let loops: Vec<usize> = form.flow.loops_around(block).take(MAX_LOOPS).collect();
        for choice in 1..1u32 << loops.len() {
            let chosen = loops.iter().zip(0..).filter(|(_, bit)| choice >> bit & 1 == 1);
            let last: Vec<usize> = chosen.map(|entry| *entry.0).collect();
            let witness = Witness::new(form, block, &last);
            if touch(&witness).is_some_and(|touch| self.judge(inst, touch, &witness)) {
                return;
            }
        }
    }

    /// Returns whether it reported the access.
    fn judge(&mut self, inst: InstId, mut touch: Touch, witness: &Witness) -> bool {
        let mut guards = Guards::new();
        if touch.guards.drain(..).try_for_each(|guard| require(&mut guards, guard)).is_none() {
            return false;
        }
        if let (Within::Object(shape), Some(offset)) = (touch.within, touch.offset.as_signed()) {
            if is_inside(&shape, offset, touch.size) {
                return false;
            }
            let happens = || witness.guards(false).is_some_and(|guards| guards.is_empty());
            if guards.is_empty() && (!witness.used_a_loop() || happens()) {
                self.findings.push(self.report(inst, &touch, &shape, offset).into());
                return true;
            }
        }
        if self.touches.len() >= MAX_TOUCHES && touch.offset.as_signed().is_none() {
            return false;
        }
        let around = match witness.used_a_loop() {
            true => &witness.guards(true),
            false => {
                let block = self.form.block(inst);
                let first = || Witness::new(self.form, block, &[]).guards(true);
                self.guards.entry(block).or_insert_with(first)
            }
        };
        if around
            .as_ref()
            .is_some_and(|all| all.iter().all(|g| require(&mut guards, g.clone()).is_some()))
        {
            touch.guards = guards;
            if let Some(finding) = self.in_some_work_item(inst, &touch) {
                self.findings.push(finding);
                return true;
            }
            self.keep(touch);
        }
        false
    }

    /// Every group has a work-item 0, and its last one is known if the kernel states its size.
    fn in_some_work_item(&self, inst: InstId, touch: &Touch) -> Option<Finding> {
        let (Within::Object(shape), function) = (touch.within, self.form.function) else {
            return None;
        };
        is_kernel_body(function).then_some(())?;
        let last = required_size(function).map(|size| size.map(|count| count.saturating_sub(1)));
        let overflows = |(id, which): ([u64; 3], &'static str)| {
            let happens = touch
                .guards
                .iter()
                .all(|guard| guard.in_work_item(id).is_some_and(|holds| holds != 0));
            let offset = touch.offset.in_work_item(id).filter(|_| happens)? as i64;
            (!is_inside(&shape, offset, touch.size)).then_some((offset, which))
        };
        let (offset, which) = [([0; 3], "first")]
            .into_iter()
            .chain(last.map(|id| (id, "last")))
            .find_map(overflows)?;
        let diagnostic = self
            .report(inst, touch, &shape, offset)
            .note(format!("it does so in the {which} work-item of each group"));
        Some(Finding { diagnostic, proviso: Proviso::Launched })
    }

    /// Of the accesses at constant offsets, only the lowest and the highest matter.
    fn keep(&mut self, touch: Touch) {
        let bytes = |touch: &Touch| {
            let start = touch.offset.as_signed()?;
            Some((start, start.saturating_add(touch.size.into())))
        };
        if let Some((start, end)) = bytes(&touch) {
            let alike =
                |other: &Touch| other.within == touch.within && other.guards == touch.guards;
            let (mut lowest, mut highest) = (i64::MAX, i64::MIN);
            for (start, end) in self.touches.iter().filter(|other| alike(other)).filter_map(bytes) {
                (lowest, highest) = (lowest.min(start), highest.max(end));
            }
            if lowest <= start && end <= highest {
                return;
            }
            let is_between = |(from, to)| from > lowest.min(start) && to < highest.max(end);
            self.touches.retain(|other| !(alike(other) && bytes(other).is_some_and(is_between)));
        }
        if self.touches.len() < MAX_TOUCHES && !self.touches.contains(&touch) {
            self.touches.push(touch);
        }
    }

    fn report(&self, inst: InstId, touch: &Touch, shape: &Shape, offset: i64) -> Diagnostic {
        let (place, verb) = (self.form.place(inst), if touch.writes { "writes" } else { "reads" });
        let subject = match self.form.function.callee(inst) {
            Some(callee) if place != touch.place => format!("`{}`", source_name(callee)),
            _ => "this".into(),
        };
        let (object, size) = (shape.describe(), i64::from(touch.size));
        let count =
            |count: u64, unit: &str| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
        let message = match shape.ty.kind() {
            TypeKind::Array { length: length @ 1.., .. }
                if let stride @ 1.. = (shape.size / length) as i64
                    && offset.rem_euclid(stride) + size <= stride =>
            {
                let (index, length) = (offset.div_euclid(stride), count(length, "element"));
                format!("{subject} {verb} element {index} of {object}, which has {length}")
            }
            _ => {
                let (size, total) = (count(size as u64, "byte"), count(shape.size, "byte"));
                format!("{subject} {verb} {size} at offset {offset} of {object}, which has {total}")
            }
        };
        let warning = Diagnostic::warning(Lint::OutOfBounds.code(), place.clone(), message);
        if place == touch.place {
            warning
        } else {
            warning.related(touch.place.clone(), "the access")
        }
    }
}

fn is_inside(shape: &Shape, offset: i64, size: u32) -> bool {
    u64::try_from(offset).is_ok_and(|offset| offset + u64::from(size) <= shape.size)
}
