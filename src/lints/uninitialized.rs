//! `uninitialized-read`
//!
//! A read is reported if its first execution cannot come after any write of what it reads. A write
//! that runs only after the read, as in `sum += x`, does not count.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::callee::Callee;
use super::definitions::Def;
use super::form::{Form, Node};
use super::guards::{Guards, require};
use super::kernels::is_kernel_body;
use super::objects::{ANYWHERE, Access, Base, Kind, Object, Shape, hull, overlap};
use super::witness::Witness;
use super::{Finding, Lint, Proviso, source_name};
use crate::analysis::{Adjacency, LOCAL_SPACE};
use crate::builtins::GENERIC_SPACE;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;

/// How many reads of each parameter a function leaves to its callers to check.
const MAX_NEEDS: usize = 16;
/// Each read is compared with each write of its object.
const MAX_WRITES: usize = 2048;

/// A read through a parameter that happens if its guards hold, and before any write of those bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Need {
    param: u32,
    bytes: Range<i64>,
    guards: Guards,
    /// If not, more must hold. Only reads of local memory are kept then.
    is_certain: bool,
    place: Place,
}

struct Checker<'a> {
    form: &'a Form<'a>,
    findings: &'a mut Vec<Finding>,
    /// For each object, the accesses that may write it.
    writes: Adjacency<u32>,
    needs: Vec<Need>,
    need_counts: Vec<usize>,
    guards: FxHashMap<(BlockId, bool), Option<Guards>>,
    /// The blocks that lead to the block of the last read.
    reaching: Option<(BlockId, Vec<bool>)>,
    users: OnceCell<Adjacency<InstId>>,
}

/// Reports the reads of the function's own memory, and returns those of its callers'.
pub fn check(form: &Form, findings: &mut Vec<Finding>) -> Vec<Need> {
    let numbered = form.accesses.iter().zip(0..).filter(|entry| entry.0.kind.may_write());
    let pairs: Vec<_> = numbered.map(|(write, number)| (write.object, number)).collect();
    let (needs, guards, reaching, users) = Default::default();
    let writes = Adjacency::new(form.objects.all.len(), &pairs);
    let need_counts = vec![0; form.function.signature.params().len()];
    let mut checker =
        Checker { form, findings, writes, needs, need_counts, guards, reaching, users };
    form.insts().for_each(|inst| checker.variable(inst));
    form.accesses.iter().for_each(|access| checker.access(access));
    checker.needs
}

impl Checker<'_> {
    fn variable(&mut self, inst: InstId) {
        let (form, function) = (self.form, self.form.function);
        let (load, part) = match form.variables.read_by(inst) {
            Some(Def::Write(_)) => return,
            Some(def) if self.is_unwritten(inst, def) && self.is_used(inst, def != Def::Start) => {
                (inst, "")
            }
            None if let Some(load) = self.unwritten_lane(inst) => (load, "a component of "),
            _ => return,
        };
        let Some(alloca) = function.operands(load)[0].as_inst() else { return };
        let name = function.name_text(function[alloca].name).map(Symbol::new);
        let shape = Shape { ty: function[load].ty, size: 0, space: "private", name };
        let warning = self.warning(inst, &format!("{part}{}", shape.describe()), None);
        self.findings.push(self.with_declaration(warning, alloca).into());
    }

    /// Whether each write that `load` may see comes after it.
    fn is_unwritten(&self, load: InstId, def: Def) -> bool {
        let merges = &self.form.variables.definitions.merges;
        let is_earlier = |def| matches!(def, Def::Write(store) if !self.form.precedes(load, store));
        let Def::Merge(first) = def else { return true };
        if merges[first as usize].incoming.iter().any(|entry| is_earlier(entry.1)) {
            return false;
        }
        let (mut seen, mut work) = (FxHashSet::default(), vec![def]);
        while let Some(def) = work.pop() {
            match def {
                Def::Merge(merge) if seen.insert(merge) => {
                    work.extend(merges[merge as usize].incoming.iter().map(|entry| entry.1));
                }
                _ if is_earlier(def) => return false,
                _ => {}
            }
        }
        true
    }

    /// For `v.y`, when only other components of `v` were written: the first load of `v`.
    fn unwritten_lane(&self, extract: InstId) -> Option<InstId> {
        /// Enough to set each lane of the widest vector.
        const MAX_STEPS: usize = 128;
        let (form, function) = (self.form, self.form.function);
        (function[extract].op == Op::ExtractElement).then_some(())?;
        let &[mut vector, index] = function.operands(extract) else { return None };
        let mut lane = form.int(index)? as u32;
        for step in 0..MAX_STEPS {
            let inst = vector.as_inst()?;
            match form.variables.read_by(inst) {
                // If no lane was written, the load itself is reported.
                Some(Def::Start) => return (step > 0).then_some(inst),
                Some(Def::Write(store)) => vector = function.operands(store)[0],
                Some(Def::Merge(_)) => return None,
                None => {
                    (vector, lane) =
                        form.lane_source(inst, lane).and_then(|(v, lane)| Some((v, lane?)))?
                }
            }
        }
        None
    }

    /// Whether a load is more than the first half of writing a component or a bit field. With
    /// `may_copy`, storing the value does not count either: loops warm up that way.
    fn is_used(&self, load: InstId, may_copy: bool) -> bool {
        let function = self.form.function;
        let may_copy = may_copy && self.form.flow.loops().around(self.form.block(load)).is_some();
        let users = self.users.get_or_init(|| {
            let used = |user| {
                function.operands(user).iter().filter_map(move |v| Some((v.as_inst()?.0, user)))
            };
            Adjacency::new(
                function.inst_count(),
                &self.form.insts().flat_map(used).collect::<Vec<_>>(),
            )
        });
        let is_stored_back = |value: InstId| {
            users[value.index()].iter().all(|&store| {
                matches!(function[store].op, Op::Store(_))
                    && function.operands(store)[1] == function.operands(load)[0]
            })
        };
        let only_sets_bits = |masked: InstId| {
            let is_or =
                |&or: &InstId| function[or].op == Op::Binary(BinaryOp::Or) && is_stored_back(or);
            function.operands(masked)[1].is_const() && users[masked.index()].iter().all(is_or)
        };
        let is_use = |&user: &InstId| match function[user].op {
            Op::InsertElement | Op::InsertValue => function.operands(user)[0] != load.into(),
            Op::Binary(BinaryOp::And) => !only_sets_bits(user),
            Op::ShuffleVector | Op::Debug(..) | Op::Freeze | Op::Select => false,
            // An optimiser loads what a loop will store before it is known whether the loop runs.
            Op::Phi => !may_copy && self.form.recurrence(Node::Value(user.into())).is_none(),
            Op::Store(_) => !may_copy,
            Op::Call(_) => !(may_copy && function.callee(user).map(source_name) == Some("select")),
            _ => true,
        };
        !matches!(function[load].op, Op::Load(_))
            || !function[load].ty.is_aggregate() && users[load.index()].iter().any(is_use)
    }

    fn access(&mut self, access: &Access) {
        let (form, inst) = (self.form, access.inst);
        match access.kind {
            Kind::Read | Kind::Update => self.read(access, access.bytes.clone(), None),
            // A copy between variables may be of one that is not in use yet.
            Kind::CopyOut if self.copies_to_shared_memory(inst) => {
                self.read(access, access.bytes.clone(), None);
            }
            Kind::Passed(index) => {
                let Callee::Defined(name) = form.callees.of(form.function, inst) else { return };
                let needs = form.program.memory(name).into_iter().flat_map(|callee| &callee.needs);
                let pointer = form.function.arguments(inst)[index as usize];
                for need in needs.filter(|need| need.param == index) {
                    if let Some((_, bytes)) = form.target(pointer, &need.bytes) {
                        self.read(access, bytes, Some(need));
                    }
                }
            }
            _ => {}
        }
    }

    fn copies_to_shared_memory(&self, copy: InstId) -> bool {
        let function = self.form.function;
        let space = function.type_of(function.arguments(copy)[0]).address_space();
        space != Some(self.form.layout.alloca_space) && space != Some(GENERIC_SPACE)
    }

    /// What must hold for a read of an object in this block to count.
    fn guards(&mut self, block: BlockId, is_local: bool) -> &Option<Guards> {
        let first = Witness::new(self.form, block, &[]);
        let find = || if is_local { first.known_guards() } else { first.guards(true) };
        self.guards.entry((block, is_local)).or_insert_with(find)
    }

    fn is_local(&self, object: &Object) -> bool {
        let space = match object.base {
            Base::Private(_) => None,
            Base::Global(name) => {
                self.form.program.variable(name).map(|v| v.placement.address_space)
            }
            Base::Param(index) => {
                self.form.function.signature.params()[index as usize].address_space()
            }
        };
        space == Some(LOCAL_SPACE)
    }

    /// A read by the function itself, or else by a callee that has this `need`.
    fn read(&mut self, access: &Access, bytes: Range<i64>, need: Option<&Need>) {
        let (form, inst, object) = (self.form, access.inst, self.form.objects[access.object]);
        let proviso = self.proviso(&object);
        let param = match object.base {
            Base::Param(index) if self.need_counts[index as usize] < MAX_NEEDS => Some(index),
            _ => None,
        };
        // What lies outside the object is another lint's business.
        let is_outside =
            object.shape.is_some_and(|shape| !overlap(&bytes, &(0..shape.size as i64)));
        if proviso.is_none() && param.is_none() || is_outside {
            return;
        }
        let block = form.block(inst);
        let is_local = self.is_local(&object);
        if proviso.is_none() && self.guards(block, is_local).is_none() {
            return;
        }
        let is_shared = !matches!(proviso, Some(Proviso::None) | None);
        let Some(is_written_later) = self.later_writes(access, &bytes, is_shared) else { return };
        if need.is_none() && !self.is_used_quickly(inst, is_written_later) {
            return;
        }
        let (mut guards, witness) = (Guards::new(), Witness::new(form, block, &[]));
        let mut is_certain = need.is_none_or(|need| need.is_certain);
        for guard in need.iter().flat_map(|need| &need.guards) {
            match witness.called(inst, guard) {
                Some(guard) => {
                    let Some(()) = require(&mut guards, guard) else { return };
                }
                None if is_local => is_certain = false,
                None => return,
            }
        }
        // Nobody passes local memory that is never filled so that it may go unread.
        let writes = &self.writes[access.object as usize];
        let is_blank = is_local && writes.iter().all(|&w| form.accesses[w as usize].inst == inst);
        if !is_certain && !is_blank {
            return;
        }
        if let Some(proviso) = proviso.filter(|_| guards.is_empty() || is_blank) {
            // A guard that held in the first iteration counts only if the call is made then.
            if !witness.used_a_loop() || witness.guards(false).is_some_and(|g| g.is_empty()) {
                self.report(inst, &object, &bytes, need, proviso);
            }
        } else if let Some(param) = param
            && let Some(around) = self.guards(block, is_local)
            && around.iter().all(|guard| require(&mut guards, guard.clone()).is_some())
        {
            let is_known =
                |old: &Need| (old.param, &old.bytes, &old.guards) == (param, &bytes, &guards);
            if !self.needs.iter().any(is_known) {
                let place = need.map_or_else(|| form.place(inst), |need| need.place.clone());
                self.need_counts[param as usize] += 1;
                is_certain &= self.guards(block, false).is_some();
                self.needs.push(Need { param, bytes, guards, is_certain, place });
            }
        }
    }

    /// Spares most functions the table of users: only some instructions can be less than a use.
    fn is_used_quickly(&self, load: InstId, may_copy: bool) -> bool {
        let function = self.form.function;
        let rest = function[self.form.block(load)].insts.last().map_or(0, |last| last.0);
        let mut near = (load.0 + 1..=rest).take(32).map(InstId);
        match near
            .find(|&user| function.operands(user).contains(&load.into()))
            .map(|user| function[user].op)
        {
            Some(Op::Binary(op)) if op != BinaryOp::And => true,
            Some(Op::ICmp(_) | Op::FCmp(_)) => true,
            Some(Op::Call(_)) if !may_copy => true,
            Some(Op::Store(_)) if !may_copy && !function[load].ty.is_aggregate() => true,
            _ => self.is_used(load, may_copy),
        }
    }

    /// `None` for an object that may hold something when the function starts.
    fn proviso(&self, object: &Object) -> Option<Proviso> {
        let function = self.form.function;
        match object.base {
            Base::Private(_) => Some(Proviso::None),
            Base::Global(name) => {
                let variable = self.form.program.variable(name)?;
                let is_blank = variable.value.as_ref().is_some_and(Const::is_undefined);
                (is_blank && self.is_local(object)).then_some(Proviso::SoleUser(name))
            }
            Base::Param(_) => {
                (self.is_local(object) && is_kernel_body(function)).then_some(Proviso::Launched)
            }
        }
    }

    /// Whether the bytes are written after the read; `None` if they may be written before it.
    /// MemorySummary that `is_shared` may be written by a work-item that took another path.
    fn later_writes(&mut self, read: &Access, bytes: &Range<i64>, is_shared: bool) -> Option<bool> {
        let (form, block) = (self.form, self.form.block(read.inst));
        let is_shared = is_shared
            || read.span.is_some_and(|span| {
                matches!(form.objects[read.object].base, Base::Param(_))
                    && form.function.type_of(span.pointer).address_space()
                        != Some(form.layout.alloca_space)
            });
        (self.writes[read.object as usize].len() <= MAX_WRITES).then_some(())?;
        let mut is_written_later = false;
        for &write in &self.writes[read.object as usize] {
            let write = &form.accesses[write as usize];
            if !overlap(&write.bytes, bytes) {
                continue;
            }
            if form.precedes(read.inst, write.inst)
                && (write.inst != read.inst || !is_aliased(form, read))
            {
                is_written_later = true;
                continue;
            }
            (!is_shared && !form.precedes(write.inst, read.inst)).then_some(())?;
            self.reaching.take_if(|known| known.0 != block);
            if self.reaching.is_none() {
                self.reaching = Some((block, form.flow.reaching(block)?));
            }
            (!self.reaching.as_ref()?.1[form.block(write.inst).index()]).then_some(())?;
        }
        Some(is_written_later)
    }

    fn report(
        &mut self,
        inst: InstId,
        object: &Object,
        bytes: &Range<i64>,
        need: Option<&Need>,
        proviso: Proviso,
    ) {
        let what = match (object.shape, object.base) {
            (Some(shape), _) => format!("{}{}", part(&shape, bytes), shape.describe()),
            (None, Base::Param(index)) => format!("the local memory of argument {}", index + 1),
            _ => "memory".into(),
        };
        let mut diagnostic = self.warning(inst, &what, need);
        match object.base {
            Base::Private(alloca) => diagnostic = self.with_declaration(diagnostic, alloca),
            _ => diagnostic = diagnostic.note("local memory is undefined when a work-group starts"),
        }
        self.findings.push(Finding { diagnostic, proviso });
    }

    fn warning(&self, inst: InstId, what: &str, need: Option<&Need>) -> Diagnostic {
        let callee = need.and(self.form.function.callee(inst));
        let subject = callee.map_or("this".into(), |callee| format!("`{}`", source_name(callee)));
        let message = format!("{subject} reads {what} before anything has written it");
        let warning =
            Diagnostic::warning(Lint::UninitializedRead.code(), self.form.place(inst), message);
        need.into_iter()
            .fold(warning, |warning, need| warning.related(need.place.clone(), "the read"))
    }

    /// The first marker of a variable's lifetime stands at its declaration.
    fn with_declaration(&self, warning: Diagnostic, alloca: InstId) -> Diagnostic {
        let (form, function) = (self.form, self.form.function);
        let is_it = |pointer: &Value| {
            let cast = pointer.as_inst().filter(|&cast| matches!(function[cast].op, Op::Cast(_)));
            cast.map_or(*pointer, |cast| function.operands(cast)[0]) == alloca.into()
        };
        let marker = function.direct_calls().find(|(call, callee)| {
            callee.as_str().starts_with("llvm.lifetime.start")
                && function.arguments(*call).last().is_some_and(is_it)
        });
        marker
            .into_iter()
            .fold(warning, |warning, (call, _)| warning.related(form.place(call), "declared here"))
    }
}

/// Whether a call gets the object more than once, so that it may write by one name and read by another.
fn is_aliased(form: &Form, read: &Access) -> bool {
    let is_same = |&&argument: &&Value| {
        form.target(argument, &ANYWHERE).is_some_and(|to| to.0 == read.object)
    };
    form.function.arguments(read.inst).iter().filter(is_same).count() > 1
}

/// "element 2 of ", or nothing for the whole object.
fn part(shape: &Shape, bytes: &Range<i64>) -> String {
    if hull(bytes, &(0..shape.size as i64)) == *bytes {
        return String::new();
    }
    match shape.ty.kind() {
        TypeKind::Array { length: length @ 1.., .. }
            if let stride @ 1.. = (shape.size / length) as i64
                && bytes.start / stride == (bytes.end - 1) / stride =>
        {
            format!("element {} of ", bytes.start / stride)
        }
        _ => format!("bytes {} to {} of ", bytes.start, bytes.end - 1),
    }
}
