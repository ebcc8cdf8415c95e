//! Reads of arrays, structs and local memory, which are compared with the writes of their object.
//!
//! A read of memory that starts out undefined is reported here. One through a parameter is *upward
//! exposed*: it goes into the summary, and each caller treats its call as that read.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Declarations, uses, warning};
use crate::analysis::is_in_local_memory;

use crate::builtins::source_name;
use crate::diagnostic::Place;
use crate::ir::*;
use crate::lints::finding::{Finding, Precondition};
use crate::lints::kernels::is_kernel_body;
use crate::lints::model::{
    AccessKind, Allocation, ByteRange, FunctionModel, MemoryAccess, MemoryObject, ObjectBase,
    contains, overlap,
};
use crate::lints::symbolic::{Guards, SymbolicExecution};

/// How many reads of each parameter a function leaves to its callers to check.
const MAX_EXPOSED: usize = 16;
/// Each read is compared with each write of its object, so one with more is passed over.
const MAX_WRITES: usize = 2048;

/// By the number of the parameter.
pub(super) type ExposedReads = BTreeMap<u32, Vec<ExposedRead>>;

/// A read through a parameter that happens if its guards hold, and before any write of those bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ExposedRead {
    bytes: ByteRange,
    guards: Guards,
    /// If not, more than the guards must hold. Only reads of local memory are kept then.
    is_certain: bool,
    place: Place,
}

/// Reports the reads of the function's own memory, and returns those of its callers'.
pub(super) fn check(
    model: &FunctionModel,
    declarations: &Declarations,
    findings: &mut Vec<Finding>,
) -> ExposedReads {
    let mut checker = Checker {
        model,
        declarations,
        findings,
        exposed: ExposedReads::new(),
        guards_of_blocks: FxHashMap::default(),
        reaching: None,
    };
    for access in model.accesses.iter().take_while(|_| !model.budget.is_exhausted()) {
        checker.check_access(access);
    }
    checker.exposed
}

struct Checker<'a> {
    model: &'a FunctionModel<'a>,
    declarations: &'a Declarations<'a>,
    findings: &'a mut Vec<Finding>,
    exposed: ExposedReads,
    /// By block, and whether unknown guards are left out.
    guards_of_blocks: FxHashMap<(BlockId, bool), Option<Guards>>,
    /// The block of the last read that needed them, and the blocks that lead to it.
    reaching: Option<(BlockId, BlockSet)>,
}

/// A read by the function itself, or by a callee.
struct Read<'a> {
    access: &'a MemoryAccess,
    bytes: ByteRange,
    in_callee: Option<&'a ExposedRead>,
}

/// Where the writes of some bytes stand, as seen from a read of them.
#[derive(Clone, Copy, PartialEq)]
enum Writes {
    None,
    OnlyLater,
    PerhapsEarlier,
}

impl Checker<'_> {
    fn check_access(&mut self, access: &MemoryAccess) {
        let is_read = match access.kind {
            AccessKind::Read | AccessKind::Update => true,
            // A copy between private variables may be of one that is not in use yet.
            AccessKind::CopyOut => self.copies_to_shared_memory(access.inst),
            AccessKind::Passed(index) => return self.check_argument(access, index),
            AccessKind::Write | AccessKind::MayWrite => false,
        };
        if is_read {
            self.check_read(&Read { access, bytes: access.bytes.clone(), in_callee: None });
        }
    }

    fn copies_to_shared_memory(&self, copy: InstId) -> bool {
        let destination = self.model.function.arguments(copy).first();
        destination.is_some_and(|&to| !self.model.may_be_private(to))
    }

    fn check_argument(&mut self, access: &MemoryAccess, index: u32) {
        let model = self.model;
        let callee = model.defined_callee(access.inst).and_then(|name| model.context.memory(name));
        let exposed = callee.and_then(|it| it.lints.uninitialized_read.exposed_reads.get(&index));
        let pointer = model.function.arguments(access.inst)[index as usize];
        for read in exposed.into_iter().flatten() {
            if let Some(region) = model.region_at(pointer, &read.bytes) {
                self.check_read(&Read { access, bytes: region.bytes, in_callee: Some(read) });
            }
        }
    }

    fn check_read(&mut self, read: &Read) {
        let model = self.model;
        let inst = read.access.inst;
        let object = &model.objects[read.access.object];
        let undefined_if = self.starts_undefined_if(object);
        let param = self.param_with_room(object);
        // What lies outside the object is another lint's business.
        let is_outside = object.allocation.is_some_and(|it| !overlap(&read.bytes, &it.bytes()));
        if is_outside || undefined_if.is_none() && param.is_none() {
            return;
        }
        let is_local = self.is_local(object);
        if undefined_if.is_none() && self.guards_of_block(inst, is_local).is_none() {
            return;
        }
        let writes = self.writes_of(read, is_local && undefined_if.is_some());
        if writes == Writes::PerhapsEarlier
            || read.in_callee.is_none() && !uses::is_used(model, inst, writes == Writes::OnlyLater)
        {
            return;
        }

        let execution = SymbolicExecution::first(model, model.block(inst));
        let Some(exposed) = self.in_own_terms(read, &execution, is_local) else { return };
        // Nobody passes local memory that is never filled so that it may go unread.
        let is_never_filled =
            is_local && model.writes_to(read.access.object).all(|write| write.inst == inst);
        if !exposed.is_certain && !is_never_filled {
            return;
        }
        if let Some(precondition) = undefined_if
            && (exposed.guards.is_empty() || is_never_filled)
        {
            // A guard that held in the first iteration counts only if the call is made then.
            if execution.iteration_is_certain() {
                self.report(read, object, precondition);
            }
        } else if let Some(param) = param {
            self.expose(param, exposed, inst, is_local);
        }
    }

    /// `None` for an object that may hold something when the function starts.
    fn starts_undefined_if(&self, object: &MemoryObject) -> Option<Precondition> {
        match object.base {
            ObjectBase::Alloca(_) => Some(Precondition::None),
            _ if !self.is_local(object) => None,
            ObjectBase::Global(name) => {
                let initializer = self.model.context.variable(name)?.value.as_ref()?;
                initializer.is_undefined().then_some(Precondition::SoleUserOf(name))
            }
            ObjectBase::Param(_) => {
                is_kernel_body(self.model.function).then_some(Precondition::Launched)
            }
        }
    }

    fn param_with_room(&self, object: &MemoryObject) -> Option<u32> {
        let ObjectBase::Param(index) = object.base else { return None };
        self.exposed.get(&index).is_none_or(|reads| reads.len() < MAX_EXPOSED).then_some(index)
    }

    fn is_local(&self, object: &MemoryObject) -> bool {
        let FunctionModel { function, context, .. } = self.model;
        match object.base {
            ObjectBase::Alloca(_) => false,
            ObjectBase::Global(name) => {
                context.variable(name).is_some_and(|it| is_in_local_memory(it, context.target()))
            }
            ObjectBase::Param(index) => self
                .model
                .points_into(function.signature.params()[index as usize], SpaceKind::Local),
        }
    }

    /// What must hold for an instruction to run, perhaps only as far as that is known.
    fn guards_of_block(&mut self, inst: InstId, known_only: bool) -> Option<&Guards> {
        let block = self.model.block(inst);
        let first = SymbolicExecution::first(self.model, block);
        let find = || if known_only { first.known_guards() } else { first.guards() };
        self.guards_of_blocks.entry((block, known_only)).or_insert_with(find).as_ref()
    }

    /// Memory that `is_shared` may be written by a work-item that took another path.
    fn writes_of(&mut self, read: &Read, is_shared: bool) -> Writes {
        let model = self.model;
        let inst = read.access.inst;
        let is_shared = is_shared || self.is_through_shared_param(read.access);
        let writes = model.writes_to(read.access.object);
        if writes.len() > MAX_WRITES {
            return Writes::PerhapsEarlier;
        }
        let mut found = Writes::None;
        for write in writes.filter(|write| overlap(&write.bytes, &read.bytes)) {
            if write.inst == inst && is_passed_twice(model, read.access) {
                return Writes::PerhapsEarlier;
            } else if model.dominates(inst, write.inst) {
                found = Writes::OnlyLater;
            } else if is_shared || self.may_run_before(write.inst, inst) {
                return Writes::PerhapsEarlier;
            }
        }
        found
    }

    fn is_through_shared_param(&self, access: &MemoryAccess) -> bool {
        let FunctionModel { function, layout, objects, .. } = self.model;
        matches!(objects[access.object].base, ObjectBase::Param(_))
            && access.address.is_some_and(|address| {
                function.type_of(address.pointer).address_space() != Some(layout.alloca_space)
            })
    }

    fn may_run_before(&mut self, write: InstId, read: InstId) -> bool {
        let model = self.model;
        if model.dominates(write, read) {
            return true;
        }
        let block = model.block(read);
        if self.reaching.as_ref().is_none_or(|&(known, _)| known != block) {
            self.reaching = model.flow.blocks_reaching(block, &model.budget).map(|it| (block, it));
        }
        self.reaching.as_ref().is_none_or(|(_, blocks)| blocks.contains(model.block(write)))
    }

    /// A read with its callee's guards, if it has any, in terms of this function's parameters.
    /// `None` if it does not happen, or may well not.
    fn in_own_terms(
        &self,
        read: &Read,
        execution: &SymbolicExecution,
        is_local: bool,
    ) -> Option<ExposedRead> {
        let inst = read.access.inst;
        let mut exposed = ExposedRead {
            bytes: read.bytes.clone(),
            guards: Guards::NONE,
            is_certain: true,
            place: self.model.place(inst),
        };
        if let Some(in_callee) = read.in_callee {
            exposed.is_certain = in_callee.is_certain;
            exposed.place = in_callee.place.clone();
            for guard in in_callee.guards.iter() {
                match execution.at_call(inst, guard) {
                    Some(guard) => exposed.guards = exposed.guards.and(guard)?,
                    None if is_local => exposed.is_certain = false,
                    None => return None,
                }
            }
        }
        Some(exposed)
    }

    /// Leaves a read, which `inst` makes, to the callers.
    fn expose(&mut self, param: u32, mut read: ExposedRead, inst: InstId, is_local: bool) {
        let around = self.guards_of_block(inst, is_local);
        let Some(guards) = around.and_then(|around| read.guards.clone().and_all(around)) else {
            return;
        };
        read.guards = guards;
        read.is_certain &= self.guards_of_block(inst, false).is_some();
        let reads = self.exposed.entry(param).or_default();
        if !reads.iter().any(|old| old.bytes == read.bytes && old.guards == read.guards) {
            reads.push(read);
        }
    }

    fn report(&mut self, read: &Read, object: &MemoryObject, precondition: Precondition) {
        let inst = read.access.inst;
        let what = match (object.allocation, object.base) {
            (Some(whole), _) => format!("{}{}", part_of(&whole, &read.bytes), whole.describe()),
            (None, ObjectBase::Param(index)) => {
                format!("the local memory of argument {}", index + 1)
            }
            _ => "memory".into(),
        };
        let diagnostic = match (read.in_callee, self.model.function.callee(inst)) {
            (Some(in_callee), Some(callee)) => {
                warning(self.model, inst, &format!("`{}`", source_name(callee)), &what)
                    .related(in_callee.place.clone(), "the read")
            }
            _ => warning(self.model, inst, "this", &what),
        };
        let diagnostic = match object.base {
            ObjectBase::Alloca(alloca) => self.declarations.point_out(alloca, diagnostic),
            _ => diagnostic.note("local memory is undefined when a work-group starts"),
        };
        self.findings.push(Finding { diagnostic, precondition });
    }
}

/// Whether a call gets an object more than once, so that it may write by one name and read by
/// another.
fn is_passed_twice(model: &FunctionModel, access: &MemoryAccess) -> bool {
    let arguments = model.function.arguments(access.inst);
    model.budget.spend(arguments.len());
    let is_into_it = |&&argument: &&Value| model.object_of(argument) == Some(access.object);
    arguments.iter().filter(is_into_it).nth(1).is_some()
}

/// "element 2 of ", or nothing for the whole object.
fn part_of(allocation: &Allocation, bytes: &ByteRange) -> String {
    if contains(bytes, &allocation.bytes()) {
        return String::new();
    }
    let last = bytes.end - 1;
    match allocation.length_and_stride() {
        Some((_, stride)) if bytes.start / stride == last / stride => {
            format!("element {} of ", bytes.start / stride)
        }
        _ => format!("bytes {} to {last} of ", bytes.start),
    }
}
