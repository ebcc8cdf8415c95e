//! The search through private structs and arrays.

use std::ops::Range;

use super::{Question, Uniformity};
use crate::ir::*;
use crate::lints::callee::Callee;
use crate::lints::causes::{Causes, Input};
use crate::lints::conditions::{required_by, tests_of_edge};
use crate::lints::definitions::Def;
use crate::lints::joins;
use crate::lints::objects::{ANYWHERE, Base, Kind, overlap, shifted};

impl<'a> Uniformity<'a> {
    /// Asks for what lies at a pointer just before `user`. MemorySummary that work-items share holds the
    /// same for all of them.
    pub(super) fn pointee(&mut self, pointer: Value, bytes: Range<i64>, user: InstId) {
        if let Some((object, bytes)) = self.form.target(pointer, &bytes) {
            self.contents(object, bytes, user);
        }
    }

    pub(super) fn contents(&mut self, object: u32, bytes: Range<i64>, user: InstId) {
        if let Some(slot) = self.slots.slot(object, bytes) {
            self.slot(slot, self.slots[slot].before(user), self.form.block(user));
        }
    }

    fn slot(&mut self, slot: usize, def: Def, user: BlockId) {
        self.ask(Question::Slot(slot, def));
        if let Def::Merge(merge) = def {
            let home = self.slots[slot].merges[merge as usize].block;
            self.loops_left(home, user).for_each(|number| self.ask(Question::Exit(number)));
        }
    }

    pub(super) fn visit_slot(&mut self, slot: usize, def: Def) {
        let (object, bytes) = (self.slots[slot].object, self.slots[slot].bytes.clone());
        match def {
            Def::Start => {
                if let Base::Param(index) = self.form.objects[object].base {
                    self.add_input(Input::MemorySummary(index, bytes));
                }
            }
            Def::Merge(merge) => {
                let merge = &self.slots[slot].merges[merge as usize];
                let (block, incoming) = (merge.block, merge.incoming.clone());
                let form = self.form;
                for &(from, def) in &incoming {
                    let guards = required_by(form, block, tests_of_edge(form, from, block));
                    self.provided(guards, |search| search.slot(slot, def, block));
                }
                let are_equal = |a, b| self.slots[slot].are_equal(form, a, b);
                let deciders = joins::deciders(&form.flow, block, &incoming, are_equal);
                deciders.into_iter().for_each(|block| self.branch(block));
            }
            Def::Write(inst) => {
                if !self.visit_write(inst, object, &bytes) {
                    self.slot(slot, self.slots[slot].before(inst), self.form.block(inst));
                }
            }
        }
    }

    /// Asks for what an instruction writes to those bytes. Returns whether nothing older remains.
    fn visit_write(&mut self, inst: InstId, object: u32, bytes: &Range<i64>) -> bool {
        let (form, function) = (self.form, self.form.function);
        let covers = |written: &Range<i64>| {
            *written != ANYWHERE && written.start <= bytes.start && bytes.end <= written.end
        };
        let Some(write) = self.slots.write_by(inst, object, bytes) else { return true };
        if write.kind == Kind::MayWrite {
            for (written, causes) in
                self.callee_writes(inst, object).filter(|write| overlap(&write.0, bytes))
            {
                self.through(inst, causes);
                if written == ANYWHERE {
                    let arguments = function.arguments(inst).iter().copied();
                    let is_into =
                        |&to: &Value| form.target(to, &ANYWHERE).is_some_and(|to| to.0 == object);
                    self.operands(&arguments.filter(is_into).collect::<Vec<_>>(), None, inst);
                }
            }
            // What cannot be followed may have put anything there.
            return true;
        }
        match function[inst].op {
            Op::Call(_)
                if form.callees.of(function, inst) == Callee::Copy && write.bytes != ANYWHERE =>
            {
                let (from, start) = (function.arguments(inst)[1], write.bytes.start);
                self.operands(&[from], None, inst);
                let copied = bytes.start.max(start) - start..bytes.end.min(write.bytes.end) - start;
                self.pointee(from, copied, inst);
            }
            _ => self.operands(function.operands(inst), None, inst),
        }
        covers(&write.bytes)
    }

    /// The bytes of an object that a call is known to write, and with what.
    pub(super) fn callee_writes(
        &self,
        call: InstId,
        object: u32,
    ) -> impl Iterator<Item = (Range<i64>, &'a Causes)> + use<'a> {
        let form = self.form;
        let is_plain = self.slots.is_plain_array(object);
        let callee = form.function.callee(call).filter(|&name| form.program.is_defined(name));
        let transfer = callee.and_then(|name| form.program.transfer(name, self.scope));
        transfer.into_iter().flat_map(|transfer| &transfer.writes).filter_map(
            move |(param, bytes, causes)| {
                let (target, at) =
                    form.target(*form.function.arguments(call).get(*param as usize)?, &(0..0))?;
                let bytes = shifted(bytes, (at != ANYWHERE).then_some(at.start));
                (target == object && (is_plain || bytes != ANYWHERE)).then_some((bytes, causes))
            },
        )
    }
}
