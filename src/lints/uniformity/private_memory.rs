//! The search through private structs and arrays.
//!
//! Memory that work-items share holds the same for all of them, so a load from it differs only if
//! its address does. Private memory holds what each work-item put there, so the search goes on to
//! the writes that reach the load.

use super::causes::{CallerInput, Causes};
use super::fields::FieldId;
use super::joins::sync_dependences;
use super::search::{Question, Uniformity};
use crate::analysis::ssa::{Def, PhiId};
use crate::ir::*;
use crate::lints::model::{
    ANYWHERE, AccessKind, ByteRange, KnownValue, MemoryRegion, ObjectBase, ObjectId, contains,
    overlap, shifted,
};
use crate::lints::symbolic::conditions;

/// Bytes of an object that a call is known to write.
pub(super) struct WriteByCallee<'a> {
    pub bytes: ByteRange,
    /// Why what it writes may differ, in the callee's terms.
    causes: &'a Causes,
}

impl<'a> Uniformity<'a> {
    /// Asks for what lies at a pointer just before `user`.
    pub(super) fn ask_pointee(&mut self, pointer: Value, bytes: ByteRange, user: InstId) {
        if let Some(region) = self.model.region_at(pointer, &bytes) {
            self.ask_contents(region, user);
        }
    }

    /// Asks for what a region holds just before `user`.
    pub(super) fn ask_contents(&mut self, region: MemoryRegion, user: InstId) {
        if let Some(field) = self.fields.field(region) {
            self.ask_field(field, self.fields[field].before(user), self.model.block(user));
        }
    }

    fn ask_field(&mut self, field: FieldId, definition: Def, user: BlockId) {
        self.ask(Question::Field(field, definition));
        if let Def::Phi(phi) = definition {
            for id in self.model.flow.loops_left(self.fields[field].phi_block(phi), user) {
                self.ask(Question::LoopExit(id));
            }
        }
    }

    pub(super) fn visit_field(&mut self, field: FieldId, definition: Def) {
        let region = self.fields[field].region.clone();
        match definition {
            Def::Entry => {
                if let ObjectBase::Param(param) = self.model.objects[region.object].base {
                    self.found_input(CallerInput::Pointee { param, bytes: region.bytes });
                }
            }
            Def::Phi(phi) => self.visit_phi_of_field(field, phi),
            Def::Write(inst) => {
                let Some(write) = self.fields.write_by(inst, &region) else { return };
                // What cannot be followed may have put anything there, so nothing older counts.
                if write.kind == AccessKind::MayWrite {
                    return self.ask_written_by_callee(inst, &region);
                }
                self.ask_written(inst, &write.bytes, &region.bytes);
                if write.bytes == ANYWHERE || !contains(&write.bytes, &region.bytes) {
                    self.ask_field(field, self.fields[field].before(inst), self.model.block(inst));
                }
            }
        }
    }

    fn visit_phi_of_field(&mut self, field: FieldId, phi: PhiId) {
        let model = self.model;
        let block = self.fields[field].phi_block(phi);
        let incoming: Vec<_> = self.fields[field].incoming(phi).collect();
        for entry in &incoming {
            let conditions = conditions::of_edge(model, entry.from, block);
            let guards = conditions::as_guards(model, block, conditions);
            self.ask_under(guards, |it| it.ask_field(field, entry.value, block));
        }
        let are_equal = |a, b| self.fields[field].are_equal(model, a, b);
        for branch in sync_dependences(model, block, &incoming, are_equal) {
            self.ask_branch(branch);
        }
    }

    /// Asks for what an instruction, which writes the bytes `written`, puts into those `wanted`.
    fn ask_written(&mut self, inst: InstId, written: &ByteRange, wanted: &ByteRange) {
        match self.model.copy_source(inst) {
            Some(source) if *written != ANYWHERE => {
                self.ask_operands(&[source], None, inst);
                let start = wanted.start.max(written.start) - written.start;
                let end = wanted.end.min(written.end) - written.start;
                self.ask_pointee(source, start..end, inst);
            }
            _ => self.ask_operands(self.model.function.operands(inst), None, inst),
        }
    }

    fn ask_written_by_callee(&mut self, call: InstId, region: &MemoryRegion) {
        let model = self.model;
        for write in self.writes_by_callee(call, region.object) {
            if !overlap(&write.bytes, &region.bytes) {
                continue;
            }
            self.adopt(call, write.causes);
            // Where it writes depends on the pointers that it gets.
            if write.bytes == ANYWHERE {
                let mut pointers = model.function.arguments(call).to_vec();
                model.budget.spend(pointers.len());
                pointers.retain(|&pointer| model.object_of(pointer) == Some(region.object));
                self.ask_operands(&pointers, None, call);
            }
        }
    }

    pub(super) fn writes_by_callee(
        &self,
        call: InstId,
        object: ObjectId,
    ) -> Vec<WriteByCallee<'a>> {
        let Some(transfer) = self.transfer_function(call) else { return Vec::new() };
        let arguments = self.model.function.arguments(call);
        let mut writes = Vec::new();
        for write in &transfer.writes {
            if let Some(&pointer) = arguments.get(write.param as usize)
                && let KnownValue::Pointer { object: target, offset } = self.model.known(pointer)
                && target == object
            {
                let bytes = shifted(&write.bytes, offset);
                if bytes != ANYWHERE || self.fields.is_plain_array(object) {
                    writes.push(WriteByCallee { bytes, causes: &write.causes });
                }
            }
        }
        writes
    }
}
