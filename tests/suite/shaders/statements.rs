//! Random statements that do not jump.

use super::builder::{Builder, Value, Variable};
use super::program::Parameter;
use super::types::{BOOL, FLOAT, Scalar, Ty, UINT};

/// The most instructions that a call may add to those that its caller runs.
const CALL_COST: u32 = 700;

impl Builder<'_> {
    pub fn statement(&mut self) {
        self.budget = self.budget.saturating_sub(1);
        self.emit_line_number();
        let has_room = self.budget > 1;
        match self.rng.u8(..24) {
            0..4 if has_room => self.if_statement(),
            4..7 if has_room && self.trips < 8 => self.loop_statement(),
            7 | 8 if has_room && self.program.style.has_switches => self.switch_statement(),
            9 | 10 => self.conditional_exit(),
            12..15 if self.program.style.is_mostly_control => self.conditional_exit(),
            15..18 if self.program.style.is_mostly_control && has_room => self.if_statement(),
            11 => self.declare_variable(),
            _ => self.plain_statement(),
        }
    }

    /// It may stand in a continue construct.
    pub fn plain_statement(&mut self) {
        match self.rng.u8(..16) {
            0..2 => self.call_any(),
            2..5 => self.risky_value(),
            5..9 => self.show_something(),
            9 => self.write_outside(),
            10 => self.assign_members(),
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) {
        let Some(variable) = self.rng.choice(&self.variables) else { return };
        let mut ty = variable.ty.clone();
        while !ty.members().is_empty() && !self.one_in(3) {
            ty = self.pick(&ty.members());
        }
        let to = self.place(&ty).unwrap();
        if self.one_in(12) {
            let from = self.place(&ty).unwrap();
            return self.emit(format!("OpCopyMemory {to} {from}"));
        }
        let value = self.expression(&ty, 2);
        self.emit(format!("OpStore {to} {value}"));
    }

    /// Copies to the members of a variable or a buffer's row one by one, with other things between.
    fn assign_members(&mut self) {
        let mut target = self.pick(&self.variables.clone());
        if target.ty.members().is_empty() {
            let lane = self.op("Load", UINT, "%lane");
            let index = self.op("IAdd", UINT, format!("{lane} %uint_100"));
            let (ty, class) = (Ty::Lanes(Scalar::Uint, 4), "StorageBuffer");
            let id =
                self.op("AccessChain", ty.pointer(class), format!("%row_buffer %int_0 {index}"));
            target = Variable { id, ty, class };
        }
        let value = self.expression(&target.ty, 1);
        let mut members: Vec<(usize, Ty)> = target.ty.members().into_iter().enumerate().collect();
        self.rng.shuffle(&mut members);
        members.truncate(self.rng.usize(2..6));
        self.scoped(|builder| {
            builder.variables.push(target.clone());
            for (position, ty) in members {
                let chain = format!("{} %int_{position}", target.id);
                let pointer = builder.op("AccessChain", ty.pointer(target.class), chain);
                let member = match builder.rng.u8(..4) {
                    0 => builder.expression(&ty, 1),
                    _ => builder.op("CompositeExtract", &ty, format!("{value} {position}")),
                };
                builder.emit(format!("OpStore {pointer} {member}"));
                if builder.one_in(8) {
                    builder.call_any();
                }
            }
        });
    }

    fn write_outside(&mut self) {
        let value = self.expression(&UINT, 1);
        match self.rng.u8(..4) {
            0 if self.program.style.is_fragment => self.emit(format!("OpStore %out_uint {value}")),
            1 => {
                let pointer = self.slot("%buffer", &UINT, 0, 3);
                self.op("AtomicIAdd", UINT, format!("{pointer} %uint_1 %uint_0 {value}"));
            }
            _ => {
                let pointer = self.slot("%other_buffer", &UINT, 0, 3);
                self.emit(format!("OpStore {pointer} {value}"));
            }
        }
    }

    /// Defines a value that depends on where it stands, for this statement or a later one to show.
    fn risky_value(&mut self) {
        let is_fragment = self.program.style.is_fragment;
        let (id, ty) = match self.rng.u8(..8) {
            0 => {
                let condition = self.expression(&BOOL, 0);
                let variable = self.new_variable(&UINT, "");
                let value = self.expression(&UINT, 0);
                self.when(&condition, |builder| {
                    builder.emit(format!("OpStore {variable} {value}"))
                });
                (self.op("Load", UINT, variable), UINT)
            }
            1 | 2 if is_fragment => {
                let value = self.expression(&FLOAT, 1);
                let name = self.pick(&["DPdx", "DPdy", "Fwidth"]);
                (self.op(name, FLOAT, value), FLOAT)
            }
            3 | 4 => (self.sample(), Ty::Lanes(Scalar::Float, 4)),
            5 if is_fragment => {
                if self.rng.bool() {
                    let condition = self.expression(&BOOL, 1);
                    self.when(&condition, |builder| builder.emit("OpDemoteToHelperInvocation"));
                }
                (self.op("IsHelperInvocationEXT", BOOL, ""), BOOL)
            }
            _ => {
                let value = self.expression(&UINT, 0);
                (self.subgroup_operation(&UINT, &value), UINT)
            }
        };
        let value = Value { id, ty, is_risky: true };
        if self.rng.bool() {
            self.show(&value);
        }
        self.values.push(value);
    }

    fn sample(&mut self) -> String {
        let place = self.expression(&Ty::Lanes(Scalar::Float, 2), 0);
        let texture = match self.rng.u8(..3) {
            0 => self.op("Load", "%SampledImage", "%texture"),
            1 => {
                let image = self.op("Load", "%Image", "%image");
                let sampler = self.op("Load", "%Sampler", "%sampler");
                self.op("SampledImage", "%SampledImage", format!("{image} {sampler}"))
            }
            _ => {
                let index = self.index_below(4);
                let copy = self.op("CopyObject", UINT, index);
                let pointer = self.op(
                    "AccessChain",
                    "%_ptr_UniformConstant_SampledImage",
                    format!("%textures {copy}"),
                );
                let texture = self.op("Load", "%SampledImage", &pointer);
                for id in [&copy, &pointer, &texture] {
                    self.decorate(id, "NonUniform");
                }
                texture
            }
        };
        if self.program.style.is_fragment && self.rng.bool() {
            return self.op("ImageSampleImplicitLod", "%v4float", format!("{texture} {place}"));
        }
        self.op("ImageSampleExplicitLod", "%v4float", format!("{texture} {place} Lod %float_0"))
    }

    pub fn show_something(&mut self) {
        let risky: Vec<Value> = self.values.iter().filter(|it| it.is_risky).cloned().collect();
        let value = match self.rng.choice(risky) {
            Some(value) if self.rng.bool() => value,
            _ => {
                let ty = self.program.random_type(&mut self.rng);
                Value { id: self.expression(&ty, 2), ty, is_risky: false }
            }
        };
        self.show(&value);
    }

    /// Adds some scalars of a value to buffers. Those that may be undefined have slots of their own.
    pub fn show(&mut self, value: &Value) {
        let Ty::Lanes(scalar, 1) = value.ty else {
            let members = value.ty.members();
            for _ in 0..members.len().div_ceil(2) {
                let position = self.rng.usize(..members.len());
                let ty = members[position].clone();
                let id = self.op("CompositeExtract", &ty, format!("{} {position}", value.id));
                self.show(&Value { id, ty, ..*value });
            }
            return;
        };
        if scalar == Scalar::Float {
            let pointer = self.slot("%float_buffer", &FLOAT, 2 + u32::from(value.is_risky), 16);
            return self.emit(format!("OpStore {pointer} {}", value.id));
        }
        let word = self.converted(&value.id, scalar, Scalar::Uint, 1);
        let pointer = self.slot("%buffer", &UINT, value.is_risky.into(), 16);
        let old = self.op("Load", UINT, &pointer);
        let scaled = self.op("IMul", UINT, format!("{old} %uint_5"));
        let sum = self.op("IAdd", UINT, format!("{scaled} {word}"));
        self.emit(format!("OpStore {pointer} {sum}"));
    }

    /// Each invocation gets a number from its neighbour, between two barriers.
    pub fn exchange(&mut self) {
        let pointer = UINT.pointer("Workgroup");
        let value = self.expression(&UINT, 1);
        let lane = self.op("Load", UINT, "%lane");
        let own = self.op("AccessChain", &pointer, format!("%shared {lane}"));
        self.emit(format!("OpStore {own} {value}"));
        self.emit("OpControlBarrier %uint_2 %uint_2 %uint_264");
        let neighbour = self.op("BitwiseXor", UINT, format!("{lane} %uint_1"));
        let other = self.op("AccessChain", &pointer, format!("%shared {neighbour}"));
        let id = self.op("Load", UINT, other);
        self.emit("OpControlBarrier %uint_2 %uint_2 %uint_264");
        self.values.push(Value { id, ty: UINT, is_risky: false });
    }

    fn affordable_callees(&self) -> Vec<usize> {
        let is_affordable = |&callee: &usize| self.callee_costs[callee] * self.trips < CALL_COST;
        let has_room = self.cost < 2 * CALL_COST;
        (0..self.callee_costs.len()).filter(|callee| has_room && is_affordable(callee)).collect()
    }

    pub fn call_any(&mut self) {
        let callees = self.affordable_callees();
        let Some(callee) = self.rng.choice(callees) else { return };
        let id = self.call(callee);
        if let Some(ty) = self.program.functions[callee].result.clone() {
            self.show(&Value { id, ty, is_risky: false });
        }
    }

    pub fn call_for(&mut self, ty: &Ty) -> Option<String> {
        let mut callees = self.affordable_callees();
        callees.retain(|&callee| self.program.functions[callee].result.as_ref() == Some(ty));
        let callee = self.rng.choice(callees)?;
        Some(self.call(callee))
    }

    /// A pointer argument is a variable, and no other argument is the same.
    fn call(&mut self, callee: usize) -> String {
        let routine = &self.program.functions[callee];
        let mut arguments: Vec<String> = Vec::new();
        for Parameter { ty, is_pointer } in &routine.parameters {
            let mut variables = self.variables.iter();
            let own = variables
                .find(|it| it.ty == *ty && it.class == "Function" && !arguments.contains(&it.id));
            arguments.push(match own {
                Some(variable) if *is_pointer => variable.id.clone(),
                _ if *is_pointer => {
                    let (value, copy) = (self.expression(ty, 0), self.new_variable(ty, ""));
                    self.emit(format!("OpStore {copy} {value}"));
                    copy
                }
                _ => self.expression(ty, 0),
            });
        }
        self.cost += self.trips * self.callee_costs[callee];
        let result = routine.result.as_ref().map_or("%void".into(), Ty::to_string);
        self.op("FunctionCall", result, format!("%f{callee} {}", arguments.join(" ")))
    }
}
