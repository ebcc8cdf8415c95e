//! One run of a function, by the work-items of one work-group.
//!
//! Each work-item runs by itself until it ends or comes to a convergent call. Then those that are
//! least far on execute their call together; see `convergence`. So such calls see the same lanes as
//! on a device that runs in lockstep, while nothing else can rely on lockstep.

use std::sync::Arc;

use fastrand::Rng;
use respin::internal::ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::aliasing::{Aliasing, PromiseId};
use super::behaviour::{Behaviour, Ending, Event};
use super::calls::Call;
use super::choices::Choices;
use super::compute::{Computer, Operation};
use super::executable::{Executable, Routine};
use super::launch::{Launch, random_bytes};
use super::memory::{CONSTANT, LOCAL, Label, Memory, ObjectId, encode};
use super::races::{Races, Read};
use super::{Halt, Val, too_open, undefined, unsupported};

pub struct Run<'a> {
    pub executable: &'a Executable,
    pub launch: &'a Launch,
    /// What the source did, if this is a run of the target.
    pub source: Option<&'a Behaviour>,
    pub choices: Choices,
    pub memory: Memory,
    /// The address of each function and variable.
    pub globals: FxHashMap<Symbol, Val>,
    pub aliasing: Aliasing,
    pub races: Races,
    pub items: Vec<WorkItem<'a>>,
    /// The work-item that is running.
    pub current: usize,
    /// Counts all that changes the state outside the frames.
    pub effects: u64,
    steps: u64,
}

pub struct WorkItem<'a> {
    pub frames: Vec<Frame<'a>>,
    pub status: Status,
    pub events: Vec<Event>,
    /// The pointer that an external function has last kept.
    pub kept_outside: Option<Val>,
}

pub enum Status {
    Running,
    /// At a convergent call.
    Waiting(Call),
    Returned(Val),
    /// An external function has not returned.
    Exited,
}

pub struct Frame<'a> {
    pub routine: &'a Routine,
    pub arguments: Vec<Val>,
    pub results: InstMap<Val>,
    pub block: BlockId,
    /// The place in the block of the instruction that runs next, or of the call that is under way.
    pub position: usize,
    /// By the loop's header.
    pub iterations: BlockMap<u32>,
    pub stack_objects: Vec<ObjectId>,
    pub promises: Vec<PromiseId>,
}

impl<'a> Frame<'a> {
    pub fn function(&self) -> &'a Function {
        &self.routine.function
    }

    pub fn inst(&self) -> InstId {
        self.function()[self.block].insts[self.position]
    }
}

/// Runs the launch's function: as the source, or as the target if given what the source did.
pub fn run(executable: &Executable, launch: &Launch, source: Option<&Behaviour>) -> Behaviour {
    const MAX_REPEATS: usize = 4;
    let mut overtaken = FxHashSet::default();
    for repeats in 0.. {
        let known = overtaken.len();
        let mut run = Run::new(executable, launch, source, overtaken);
        let mut ending = run.start().and_then(|()| run.schedule());
        overtaken = std::mem::take(&mut run.races.overtaken);
        if overtaken.len() > known {
            if repeats < MAX_REPEATS {
                continue;
            }
            ending = too_open("races that lead to more races");
        }
        let ending = ending.unwrap_or_else(|halt| Ending::Halted(run.with_place(halt)));
        let events = run.items.into_iter().map(|item| item.events).collect();
        return Behaviour { events, ending, steps: run.steps };
    }
    unreachable!()
}

impl<'a> Run<'a> {
    fn new(
        executable: &'a Executable,
        launch: &'a Launch,
        source: Option<&'a Behaviour>,
        overtaken: FxHashSet<Read>,
    ) -> Run<'a> {
        let count = launch.conditions.items;
        let item = |_| WorkItem {
            frames: Vec::new(),
            status: Status::Running,
            events: Vec::new(),
            kept_outside: None,
        };
        Run {
            executable,
            launch,
            source,
            choices: match source {
                None => Choices::Cover,
                Some(_) => Choices::Sample(Rng::with_seed(launch.seed)),
            },
            memory: launch.memory.clone(),
            globals: FxHashMap::default(),
            aliasing: Aliasing::default(),
            races: Races::new(count, overtaken),
            items: (0..count).map(item).collect(),
            current: 0,
            effects: 0,
            steps: 0,
        }
    }

    pub fn is_source(&self) -> bool {
        self.source.is_none()
    }

    pub fn layout(&self) -> &'a DataLayout {
        &self.executable.module.target.layout
    }

    pub fn item(&mut self) -> &mut WorkItem<'a> {
        &mut self.items[self.current]
    }

    pub fn frame(&self) -> &Frame<'a> {
        self.items[self.current].frames.last().unwrap()
    }

    pub fn frame_mut(&mut self) -> &mut Frame<'a> {
        self.item().frames.last_mut().unwrap()
    }

    pub fn compute(&mut self, operation: Operation, inputs: Vec<Val>) -> Result<Val, Halt> {
        let layout = self.layout();
        let reading = self.launch.conditions.reading;
        let mut computer =
            Computer { layout, reading, memory: &self.memory, choices: &mut self.choices };
        computer.compute(operation, inputs)
    }

    /// The instruction or intrinsic of that name, without flags, on operands of its result's type.
    pub fn apply(&mut self, name: &str, ty: Type, inputs: Vec<Val>) -> Result<Val, Halt> {
        let operands = &[ty; 3][..inputs.len()];
        let operation =
            Operation { name, op: Op::Nop, flags: Flags::empty(), operands, result: ty };
        self.compute(operation, inputs)
    }

    fn start(&mut self) -> Result<(), Halt> {
        self.create_globals()?;
        let routine = self.executable.routine(self.launch.function).unwrap();
        let function = &routine.function;
        for (item, arguments) in self.launch.arguments.iter().enumerate() {
            self.current = item;
            let mut arguments = arguments.clone();
            // Lowering to Intel's ABI appends parameters.
            let params = function.param_names.iter().zip(function.signature.params());
            for (&name, &ty) in params.skip(arguments.len()) {
                arguments.push(self.implicit_argument(function.name_text(name).unwrap_or(""), ty));
            }
            self.enter(routine, arguments)?;
        }
        Ok(())
    }

    fn create_globals(&mut self) -> Result<(), Halt> {
        let module = &self.executable.module;
        for Bound { item: function, .. } in &module.functions {
            let label = Label::Global(function.name);
            let address = self.memory.allocate(label, function.placement.address_space, 0, 1);
            self.globals.insert(function.name, Val::Pointer(address));
        }
        let all = module.variables.iter().map(|bound| &bound.item);
        let (aliases, variables): (Vec<&Arc<Variable>>, Vec<_>) = all.partition(|it| it.is_alias());
        let mut objects = Vec::new();
        for variable in &variables {
            let size = self.layout().alloc_size(variable.ty).unwrap_or(0);
            let align =
                variable.placement.align().or(self.layout().align(variable.ty)).unwrap_or(1);
            let space = variable.placement.address_space;
            let address = self.memory.allocate(Label::Global(variable.name), space, size, align);
            self.globals.insert(variable.name, Val::Pointer(address));
            objects.push(address.object);
        }
        for alias in aliases {
            let address = self.constant(alias.value.as_ref().unwrap())?;
            self.globals.insert(alias.name, address);
        }
        for (variable, object) in variables.into_iter().zip(objects) {
            self.initialize(variable, object)?;
        }
        Ok(())
    }

    fn initialize(&mut self, variable: &Variable, id: ObjectId) -> Result<(), Halt> {
        let space = variable.placement.address_space;
        let is_opencl = self.memory.has_opencl_spaces;
        let is_writable =
            variable.kind != VariableKind::Constant && !(is_opencl && space == CONSTANT);
        let is_public = !variable.placement.linkage.is_discardable()
            && variable.placement.linkage != Linkage::Appending
            && !(is_opencl && space == LOCAL);
        // Earlier calls may have changed it.
        let has_changed = is_writable && is_public && self.launch.has_history;
        let bytes = match &variable.value {
            Some(value) if !has_changed => {
                encode(self.layout(), variable.ty, &self.constant(value)?)?
            }
            _ => random_bytes(
                self.memory[id].bytes.len(),
                &mut self.launch.rng(variable.name.as_str()),
            ),
        };
        let object = &mut self.memory[id];
        object.bytes[..bytes.len()].copy_from_slice(&bytes);
        object.is_writable = is_writable;
        object.is_public = is_public;
        Ok(())
    }

    fn schedule(&mut self) -> Result<Ending, Halt> {
        // A pass may lengthen a run, but not without bound.
        let given = self.launch.conditions.fuel;
        let fuel = self.source.map_or(given, |source| 10 * source.steps + given.max(10_000));
        loop {
            for item in 0..self.items.len() {
                self.current = item;
                while matches!(self.items[item].status, Status::Running) {
                    if self.steps == fuel {
                        return self.tell_endless_from_long();
                    }
                    self.steps += 1;
                    self.step()?;
                }
                if matches!(self.items[item].status, Status::Exited) {
                    return Ok(Ending::Exited);
                }
            }
            let group = self.least_advanced()?;
            if group.is_empty() {
                return Ok(Ending::Returned(self.final_observations()));
            }
            self.call_together(&group)?;
        }
    }

    /// Those of the waiting work-items that are least far on.
    fn least_advanced(&self) -> Result<Vec<usize>, Halt> {
        let mut waiting = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let Status::Waiting(call) = &item.status else { continue };
            let mut progress = Vec::new();
            for Frame { routine, block, position, iterations, .. } in &item.frames {
                if routine.order.is_irreducible(*block) && self.items.len() > 1 {
                    return too_open("a convergent call in a loop with several entries");
                }
                progress.extend(routine.order.progress(*block, iterations));
                progress.push(*position as u32);
            }
            waiting.push(((progress, call.name), index));
        }
        let least = waiting.iter().map(|(progress, _)| progress).min();
        let group = waiting.iter().filter(|(progress, _)| Some(progress) == least);
        Ok(group.map(|&(_, index)| index).collect())
    }

    /// A run is endless if a lone work-item comes back to the very state that it is in.
    fn tell_endless_from_long(&mut self) -> Result<Ending, Halt> {
        const LONGEST_CYCLE: usize = 200;
        if self.items.len() > 1 {
            return Ok(Ending::OutOfFuel);
        }
        let state = |run: &Run| {
            let frames = run.items[0].frames.iter();
            let frames: Vec<_> = frames.map(|it| (it.inst(), it.results.clone())).collect();
            (run.effects, frames)
        };
        let first = state(self);
        let mut must_end = false;
        for _ in 0..LONGEST_CYCLE {
            must_end |= self.promises_progress();
            self.step()?;
            if !matches!(self.items[0].status, Status::Running) || self.items[0].frames.len() > 8 {
                break;
            }
            if state(self) == first {
                if must_end && self.is_source() {
                    return undefined("an endless loop that must make progress");
                }
                return Ok(Ending::Endless);
            }
        }
        Ok(Ending::OutOfFuel)
    }

    /// Whether a running function, or the branch that runs next, promises not to spin.
    fn promises_progress(&self) -> bool {
        let promises = |frame: &Frame| {
            let attributes = frame.function().signature.attributes;
            attributes.has("mustprogress") || attributes.has("willreturn")
        };
        let loop_id = self.frame().function().attachment(self.frame().inst(), "llvm.loop");
        let mut names = loop_id.iter().flat_map(|id| id.loop_properties()).flat_map(Md::operands);
        self.items[self.current].frames.iter().any(promises)
            || names.any(|name| name.as_str() == Some("llvm.loop.mustprogress"))
    }

    pub fn address_of(&self, global: Symbol) -> Result<Val, Halt> {
        match self.globals.get(&global) {
            Some(address) => Ok(address.clone()),
            None => unsupported("an alias of a later alias"),
        }
    }

    fn with_place(&self, halt: Halt) -> Halt {
        let Some(frame) = self.items[self.current].frames.last() else { return halt };
        let function = frame.function();
        let inst = &function[frame.inst()];
        let name = function.name_text(inst.name).map(|name| format!("%{name} = "));
        let block = match function.name_text(function[frame.block].name) {
            Some(name) => format!("%{name}"),
            None => format!("number {}", frame.block.index()),
        };
        let cause = format!(
            "{}, at `{}{}`, instruction {} of block {block} in @{}",
            halt.cause,
            name.unwrap_or_default(),
            inst.op.keyword(),
            frame.position + 1,
            function.name,
        );
        Halt { cause, ..halt }
    }
}
