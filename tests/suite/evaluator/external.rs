//! Functions of which nothing is known but their attributes.
//!
//! Each does, by the launch's seed, some of what its attributes allow: it reads and writes the
//! memory that it can reach, keeps a pointer for a later call, or does not return. If it is
//! convergent, it sees which lanes are active and what they pass.
//!
//! A call that may write is an *event*, which the target must repeat. Any other may be removed or
//! merged with an equal one, so it shows only through its result, a hash of all that it can see.

use fastrand::Rng;
use respin::internal::ir::{AttributeValue, Attributes, Type};

use super::accesses::Address;
use super::behaviour::{Event, Observation, Seen};
use super::calls::Call;
use super::collectives::Lane;
use super::memory::{Byte, Label, Life};
use super::run::{Run, Status};
use super::value::{Pointer, fill, plausible, poison, undef};
use super::{Halt, Val, too_open};

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Rights: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// What a function may do to each kind of memory.
#[derive(Clone, Copy)]
struct Permissions {
    arguments: Rights,
    /// Memory that the module cannot reach.
    hidden: Rights,
    other: Rights,
}

/// An object that a call accesses. The source's run finds these, and the target's follows them.
#[derive(Clone, Copy)]
pub struct Visit {
    route: Route,
    rights: Rights,
}

#[derive(Clone, Copy)]
enum Route {
    Argument(usize),
    /// The pointer that an earlier call has kept.
    Kept,
    Public(Label),
    /// A pointer that is stored at this offset in the object of an earlier visit.
    Stored {
        visit: usize,
        offset: usize,
    },
}

impl Run<'_> {
    /// `group` is empty unless the call is convergent.
    pub fn call_external(&mut self, call: &Call, group: &[Lane]) -> Result<(), Halt> {
        let permissions = Permissions::of(call);
        let is_event = (permissions.arguments | permissions.hidden | permissions.other)
            .contains(Rights::WRITE);
        let number = self.items[self.current].events.len();
        let visits = match self.source.and_then(|it| it.events[self.current].get(number)) {
            Some(event) if is_event => event.visits.clone(),
            _ => self.plan_visits(call, permissions, is_event)?,
        };
        let mut pointers = Vec::new();
        for visit in &visits {
            pointers.push(self.follow(call, visit.route, &pointers));
        }

        let mut observations = self.observe_arguments(call, group);
        for (visit, &pointer) in visits.iter().zip(&pointers) {
            if visit.rights.contains(Rights::READ) {
                observations.push(self.observe_object(visit.route, pointer)?);
            }
        }

        let mut rng;
        let mut is_determined = true;
        if is_event {
            rng = self.launch.rng((self.current, number));
            for (visit, &pointer) in visits.iter().zip(&pointers) {
                if visit.rights.contains(Rights::WRITE) {
                    self.scribble(pointer, &mut rng)?;
                }
            }
            if let Some(kept) = captured_argument(call) {
                self.item().kept_outside = Some(kept.clone());
            }
            self.note_event(Event { name: call.name.into(), observations, visits });
        } else {
            let seen: Vec<Seen> = observations.into_iter().flat_map(|it| it.values).collect();
            is_determined = !self.is_source() || seen.iter().all(Seen::is_definite);
            // What is hidden changes with each event.
            let era = if permissions.hidden.is_empty() { 0 } else { number };
            rng = self.launch.rng((call.name, era, seen));
        }

        // One work-item that stops would strand the others.
        let may_stop =
            !call.has("willreturn") && !call.has("mustprogress") && self.items.len() == 1;
        if may_stop && !is_determined {
            return too_open("whether a call returns depends on a choice");
        }
        let stops = self.launch.has_quitting_externals && rng.bool();
        if call.has("noreturn") || call.name == "llvm.trap" || may_stop && stops {
            self.item().status = Status::Exited;
            return Ok(());
        }
        let result =
            if is_determined { seeded_result(call, &mut rng) } else { undef(call.result()) };
        self.finish_call(result)
    }

    /// A pure function of the arguments that are no pointers.
    pub fn uninterpreted(&self, name: &str, call: &Call, result: Type) -> Val {
        let mut seen = Vec::new();
        for (argument, &ty) in call.arguments.iter().zip(&call.types) {
            if !ty.is_pointer() {
                seen.extend(self.observe(ty, argument));
            }
        }
        if self.is_source() && !seen.iter().all(Seen::is_definite) {
            return poison(result);
        }
        let mut rng = self.launch.rng((name, seen));
        fill(result, &mut |ty| plausible(ty, &mut rng))
    }

    fn observe_arguments(&self, call: &Call, group: &[Lane]) -> Vec<Observation> {
        let mut observations = Vec::new();
        let mut observe_call = |call: &Call, whose: &str| {
            for (index, (argument, &ty)) in call.arguments.iter().zip(&call.types).enumerate() {
                // The address of a copy is the callee's own.
                if call.argument_attribute(index, "byval").is_none() {
                    let what = format!("argument {index}{whose}");
                    observations.push(Observation { what, values: self.observe(ty, argument) });
                }
            }
        };
        observe_call(call, "");
        for lane in group {
            observe_call(&lane.call, &format!(" of lane {}", lane.id));
        }
        let active = group.iter().map(|lane| 1 << lane.id).sum();
        let values = self.observe(Type::I64, &Val::Bits(active));
        observations.insert(0, Observation { what: "the mask of active lanes".into(), values });
        observations
    }

    fn observe_object(
        &mut self,
        route: Route,
        pointer: Option<Pointer>,
    ) -> Result<Observation, Halt> {
        let what = match route {
            Route::Argument(index) => format!("the memory of argument {index}"),
            Route::Kept => "the memory that an earlier call was given".into(),
            Route::Public(label) => format!("the memory of {label:?}"),
            Route::Stored { .. } => "memory that a stored pointer leads to".into(),
        };
        let Some(pointer) = pointer else { return Ok(Observation { what, values: Vec::new() }) };
        let object = &self.memory[pointer.object];
        let start = Val::Pointer(Pointer { address: object.start, ..pointer });
        let at = Address::new(&start, Type::opaque_pointer(object.space));
        let bytes = self.read(at, object.bytes.len() as u64)?;
        Ok(Observation { what, values: self.observe_bytes(&bytes) })
    }

    /// Perhaps writes a small number where the pointer points.
    fn scribble(&mut self, pointer: Option<Pointer>, rng: &mut Rng) -> Result<(), Halt> {
        let bytes = [rng.u8(..8), 0, 0, 0].map(Byte::known);
        let (Some(pointer), true) = (pointer, rng.u8(..4) > 0) else { return Ok(()) };
        let object = &self.memory[pointer.object];
        if !object.bounds().contains(&pointer.address) {
            return Ok(());
        }
        let room = (object.bounds().end() - pointer.address).min(4) as usize;
        let space = Type::opaque_pointer(object.space);
        self.write(Address::new(&Val::Pointer(pointer), space), &bytes[..room])
    }

    fn plan_visits(
        &self,
        call: &Call,
        permissions: Permissions,
        is_event: bool,
    ) -> Result<Vec<Visit>, Halt> {
        let mut candidates = Vec::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            if call.types[index].is_pointer() {
                if self.is_source() && !argument.is_defined() {
                    return too_open("a pointer that is poison or undef leaves the module");
                }
                let rights = argument_rights(call, index, permissions);
                candidates.push(Visit { route: Route::Argument(index), rights });
            }
        }
        // A call without an event has no route to record, and what is kept may be dead in the
        // source, yet alive in a target that has inlined its function.
        if is_event {
            candidates.push(Visit { route: Route::Kept, rights: permissions.other });
        }
        if self.launch.has_nosy_externals {
            for object in self.memory.objects.values().filter(|object| object.is_public) {
                candidates
                    .push(Visit { route: Route::Public(object.label), rights: permissions.other });
            }
        }

        let mut visits = Vec::new();
        let mut pointers: Vec<Option<Pointer>> = Vec::new();
        let mut candidates = std::collections::VecDeque::from(candidates);
        while let Some(Visit { route, mut rights }) = candidates.pop_front() {
            let Some(pointer) = self.follow(call, route, &pointers) else { continue };
            let object = &self.memory[pointer.object];
            if !object.is_writable {
                rights -= Rights::WRITE;
            }
            let is_argument = matches!(route, Route::Argument(_));
            let is_visited = pointers.iter().flatten().any(|it| it.object == pointer.object);
            // The accesses of several work-items to one object would all race.
            let is_shared = object.label != Label::Stack && self.items.len() > 1;
            if rights.is_empty()
                || object.life != Life::Live
                || is_shared
                || is_visited && !is_argument
            {
                continue;
            }
            for (offset, byte) in object.bytes.iter().enumerate() {
                if is_event
                    && rights.contains(Rights::READ)
                    && matches!(byte, Byte::OfPointer { index: 0, .. })
                {
                    let route = Route::Stored { visit: visits.len(), offset };
                    candidates.push_back(Visit { route, rights: permissions.other });
                }
            }
            visits.push(Visit { route, rights });
            pointers.push(Some(pointer));
        }
        Ok(visits)
    }

    /// Where a route leads, given where the earlier visits did.
    fn follow(&self, call: &Call, route: Route, earlier: &[Option<Pointer>]) -> Option<Pointer> {
        let as_pointer = |value: Option<&Val>| match value {
            Some(&Val::Pointer(pointer)) => Some(pointer),
            _ => None,
        };
        match route {
            Route::Argument(index) => as_pointer(call.arguments.get(index)),
            Route::Kept => as_pointer(self.items[self.current].kept_outside.as_ref()),
            Route::Public(label) => {
                let (object, found) =
                    self.memory.objects.iter().find(|(_, it)| it.label == label)?;
                Some(Pointer { object, address: found.start, based_on: None })
            }
            Route::Stored { visit, offset } => {
                match self.memory[earlier[visit]?.object].bytes.get(offset)? {
                    Byte::OfPointer { pointer, .. } => Some(*pointer),
                    _ => None,
                }
            }
        }
    }
}

fn argument_rights(call: &Call, index: usize, permissions: Permissions) -> Rights {
    let has = |name| call.argument_attribute(index, name).is_some();
    if has("byval") {
        return Rights::READ;
    }
    let mut rights = permissions.arguments;
    if has("readnone") || has("readonly") {
        rights -= Rights::WRITE;
    }
    if has("readnone") || has("writeonly") || has("sret") {
        rights -= Rights::READ;
    }
    rights
}

/// The first pointer that the callee may keep or return.
fn captured_argument(call: &Call) -> Option<&Val> {
    let may_escape = |&index: &usize| {
        let limits = ["nocapture", "captures", "byval", "sret", "noalias"];
        call.types[index].is_pointer()
            && limits.iter().all(|it| call.argument_attribute(index, it).is_none())
    };
    (0..call.types.len()).find(may_escape).map(|index| &call.arguments[index])
}

fn seeded_result(call: &Call, rng: &mut Rng) -> Val {
    let ty = call.result();
    let mut indices = 0..call.arguments.len();
    if let Some(index) = indices.find(|&it| call.argument_attribute(it, "returned").is_some()) {
        return call.arguments[index].clone();
    }
    let is_fresh = call.declared.is_none_or(|it| it.result_attributes.has("noalias"));
    match captured_argument(call) {
        Some(pointer) if !is_fresh && call.types.iter().all(|it| !it.is_pointer() || *it == ty) => {
            pointer.clone()
        }
        _ => fill(ty, &mut |ty| plausible(ty, rng)),
    }
}

impl Permissions {
    fn everywhere(rights: Rights) -> Permissions {
        Permissions { arguments: rights, hidden: rights, other: rights }
    }

    fn of(call: &Call) -> Permissions {
        let mut permissions = Permissions::everywhere(Rights::all());
        for attributes in call.attributes() {
            permissions.obey_memory(attributes);
            permissions.obey_keywords(attributes);
        }
        permissions
    }

    /// `memory(read, argmem: readwrite)`
    fn obey_memory(&mut self, attributes: Attributes) {
        let Some(AttributeValue::Arguments(text)) = attributes.get("memory") else { return };
        let mut stated = Permissions::everywhere(Rights::empty());
        for part in text.as_str().split(',') {
            let (location, word) = part.split_once(':').unwrap_or(("", part));
            let mut rights = Rights::empty();
            rights.set(Rights::READ, word.contains("read"));
            rights.set(Rights::WRITE, word.contains("write"));
            match location.trim() {
                "" => stated = Permissions::everywhere(rights),
                "argmem" => stated.arguments = rights,
                "inaccessiblemem" => stated.hidden = rights,
                _ => {}
            }
        }
        self.limit(stated);
    }

    /// The attributes that `memory` replaced in LLVM 16.
    fn obey_keywords(&mut self, attributes: Attributes) {
        let nothing = Permissions::everywhere(Rights::empty());
        let all = Rights::all();
        for (keyword, stated) in [
            ("readnone", nothing),
            ("readonly", Permissions::everywhere(Rights::READ)),
            ("writeonly", Permissions::everywhere(Rights::WRITE)),
            ("argmemonly", Permissions { arguments: all, ..nothing }),
            ("inaccessiblememonly", Permissions { hidden: all, ..nothing }),
            (
                "inaccessiblemem_or_argmemonly",
                Permissions { arguments: all, hidden: all, ..nothing },
            ),
        ] {
            if attributes.has(keyword) {
                self.limit(stated);
            }
        }
    }

    fn limit(&mut self, to: Permissions) {
        self.arguments &= to.arguments;
        self.hidden &= to.hidden;
        self.other &= to.other;
    }
}
