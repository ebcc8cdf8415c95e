//! Writes one function, and knows what is in scope.

use std::fmt::Display;

use fastrand::Rng;

use super::program::{Parameter, Program, Routine};
use super::types::{Scalar, Ty, UINT};
use crate::evaluator::shader::Precision;

pub struct Builder<'a> {
    pub program: &'a Program,
    pub rng: Rng,
    pub code: String,
    /// The block that is being written.
    pub block: String,
    pub variables: Vec<Variable>,
    /// The results that dominate this point.
    pub values: Vec<Value>,
    pub exits: Exits,
    /// The merge block and the continue target of the innermost loop.
    pub loop_exits: Vec<String>,
    pub result: Option<Ty>,
    pub is_main: bool,
    /// How many more statements it may have.
    pub budget: u32,
    /// How often this point may run in one call.
    pub trips: u32,
    /// The most instructions that one call runs.
    pub cost: u32,
    /// That of each function that it may call.
    pub callee_costs: Vec<u32>,
    name: String,
    ids: u32,
    declarations: String,
}

#[derive(Clone)]
pub struct Variable {
    pub id: String,
    pub ty: Ty,
    pub class: &'static str,
}

#[derive(Clone)]
pub struct Value {
    pub id: String,
    pub ty: Ty,
    /// It may be undefined, so it is only shown.
    pub is_risky: bool,
}

/// Where a statement may jump.
#[derive(Clone, Default)]
pub struct Exits {
    /// Merge blocks and continue targets.
    pub blocks: Vec<String>,
    pub may_return: bool,
}

impl<'a> Builder<'a> {
    pub fn new(program: &'a Program, name: String, seed: u64) -> Builder<'a> {
        Builder {
            program,
            rng: Rng::with_seed(seed),
            code: String::new(),
            block: String::new(),
            variables: Vec::new(),
            values: Vec::new(),
            exits: Exits::default(),
            loop_exits: Vec::new(),
            result: None,
            is_main: false,
            budget: 0,
            trips: 1,
            cost: 0,
            callee_costs: Vec::new(),
            name,
            ids: 0,
            declarations: String::new(),
        }
    }

    pub fn function(&mut self, routine: &Routine, is_main: bool) -> String {
        let name = self.name.clone();
        let result = routine.result.as_ref().map_or("%void".into(), Ty::to_string);
        let mut header = format!("\nOpName %{name} \"{name}\"\n");
        header += &format!("%{name} = OpFunction {result} {} %_\n", routine.control);
        for Parameter { ty, is_pointer } in routine.parameters.iter().cloned() {
            let id = self.new_id();
            let own_type = if is_pointer { ty.pointer("Function") } else { ty.to_string() };
            header += &format!("{id} = OpFunctionParameter {own_type}\n");
            match is_pointer {
                true => self.variables.push(Variable { id, ty, class: "Function" }),
                false => self.values.push(Value { id, ty, is_risky: false }),
            }
        }
        self.block = self.new_id();
        header += &format!("{} = OpLabel\n", self.block);
        self.result = routine.result.clone();
        self.is_main = is_main;
        // All of a compute shader must reach its barriers.
        self.exits.may_return = !is_main || self.program.style.is_fragment;
        self.budget = self.rng.u32(3..12) + if is_main { 6 } else { 0 };
        if self.program.style.is_mostly_control {
            self.budget *= 2;
        }
        self.body();
        format!("{header}{}{}OpFunctionEnd\n", self.declarations, self.code)
    }

    fn body(&mut self) {
        for (number, private) in self.program.privates.iter().enumerate() {
            let id = format!("%private{number}");
            if self.is_main && private.initializer.is_none() {
                let value = self.constant(&private.ty);
                self.emit(format!("OpStore {id} {value}"));
            }
            self.variables.push(Variable { id, ty: private.ty.clone(), class: "Private" });
        }
        if self.is_main && self.program.style.is_fragment {
            self.emit("OpStore %out %null_v4float");
        }
        if self.program.style.is_fragment {
            let ty = Ty::Lanes(Scalar::Float, 4);
            self.variables.push(Variable { id: "%out".into(), ty, class: "Output" });
        }
        for _ in 0..self.rng.u8(1..4) {
            self.declare_variable();
        }
        while self.budget > 0 {
            if self.is_main && !self.program.style.is_fragment && self.one_in(8) {
                self.exchange();
            }
            self.statement();
        }
        if self.is_main {
            self.call_any();
            for variable in self.variables.clone() {
                let id = self.op("Load", &variable.ty, &variable.id);
                self.show(&Value { id, ty: variable.ty, is_risky: false });
            }
        }
        self.return_now();
    }

    pub fn new_id(&mut self) -> String {
        self.ids += 1;
        format!("%{}_{}", self.name, self.ids)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    pub fn emit(&mut self, line: impl Display) {
        self.code += &format!("  {line}\n");
        self.cost += self.trips;
    }

    pub fn emit_line_number(&mut self) {
        if let Some(first) = self.program.first_line {
            self.code += &format!("  OpLine %file {} 1\n", first + self.ids);
        }
    }

    pub fn op(&mut self, name: &str, ty: impl Display, operands: impl Display) -> String {
        let id = self.new_id();
        self.emit(format!("{id} = Op{name} {ty} {operands}"));
        id
    }

    /// Float arithmetic, which may get a mark.
    pub fn float_op(&mut self, name: &str, ty: &Ty, operands: impl Display) -> String {
        let id = self.op(name, ty, operands);
        let marks = self.program.style.marks;
        match marks {
            Precision::UnlessRelaxed if self.one_in(4) => self.decorate(&id, "RelaxedPrecision"),
            Precision::OnlyIfPrecise if !self.one_in(5) => self.decorate(&id, "NoContraction"),
            _ => {}
        }
        id
    }

    pub fn decorate(&mut self, id: &str, decoration: &str) {
        self.code += &format!("  OpDecorate {id} {decoration}\n");
    }

    pub fn start_block(&mut self, label: &str) {
        self.code += &format!("{label} = OpLabel\n");
        self.block = label.into();
    }

    /// What `write` defines is out of scope afterwards.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (values, variables) = (self.values.len(), self.variables.len());
        let result = write(self);
        self.values.truncate(values);
        self.variables.truncate(variables);
        result
    }

    /// It is not in scope, and undefined unless it has an initialiser.
    pub fn new_variable(&mut self, ty: &Ty, initializer: &str) -> String {
        let id = self.new_id();
        let pointer = ty.pointer("Function");
        self.declarations += &format!("  {id} = OpVariable {pointer} Function {initializer}\n");
        id
    }

    pub fn declare_variable(&mut self) {
        let ty = self.program.random_type(&mut self.rng);
        let id = if self.one_in(5) {
            // The constant must be declared before the variable.
            let code = std::mem::take(&mut self.code);
            let value = self.constant(&ty);
            self.declarations += &std::mem::replace(&mut self.code, code);
            self.new_variable(&ty, &value)
        } else {
            let value = self.expression(&ty, 1);
            let id = self.new_variable(&ty, "");
            self.emit(format!("OpStore {id} {value}"));
            id
        };
        let is_float = matches!(ty, Ty::Lanes(Scalar::Float, _));
        if is_float && self.program.style.marks == Precision::UnlessRelaxed && self.one_in(3) {
            self.decorate(&id, "RelaxedPrecision");
        }
        self.variables.push(Variable { id, ty, class: "Function" });
    }

    pub fn constant(&mut self, ty: &Ty) -> String {
        if let Ty::Lanes(scalar, 1) = ty {
            let value = match self.rng.u8(..8) {
                0 if *scalar != Scalar::Float => self.pick(&[255, 1 << 15, 1 << 31, (1 << 31) - 1]),
                1 => self.pick(&[0, 0, 4, 8, -1]),
                _ => self.rng.i64(-3..9),
            };
            return scalar.constant(value);
        }
        if self.one_in(8) {
            return self.op("ConstantNull", ty, "");
        }
        let members: Vec<String> =
            ty.members().iter().map(|member| self.constant(member)).collect();
        self.op("ConstantComposite", ty, members.join(" "))
    }

    /// The same number in each lane.
    pub fn splat(&mut self, scalar: Scalar, lanes: u32, value: i64) -> String {
        if lanes == 1 {
            return scalar.constant(value);
        }
        let members = vec![scalar.constant(value); lanes as usize];
        self.op("ConstantComposite", Ty::Lanes(scalar, lanes), members.join(" "))
    }

    /// The indices from `whole` down to some `part` in it.
    pub fn path(&mut self, whole: &Ty, part: &Ty, is_for_chain: bool) -> String {
        if whole == part {
            return String::new();
        }
        let members = whole.members();
        let fitting: Vec<usize> =
            (0..members.len()).filter(|&at| members[at].holds(part)).collect();
        let position = self.pick(&fitting);
        let index = match whole {
            _ if !is_for_chain => position.to_string(),
            Ty::Struct { .. } => format!("%int_{position}"),
            _ if self.one_in(3) => self.index_below(members.len() as u32),
            _ => format!("%uint_{position}"),
        };
        format!(" {index}{}", self.path(&members[position], part, is_for_chain))
    }

    pub fn index_below(&mut self, count: u32) -> String {
        let any = self.value_in_scope(&UINT).unwrap_or_else(|| self.op("Load", UINT, "%lane"));
        self.op("UMod", UINT, format!("{any} %uint_{count}"))
    }

    /// A pointer to something of this type, if a variable in scope has one.
    pub fn place(&mut self, ty: &Ty) -> Option<String> {
        let fitting: Vec<Variable> =
            self.variables.iter().filter(|it| it.ty.holds(ty)).cloned().collect();
        let variable = self.rng.choice(fitting)?;
        let path = self.path(&variable.ty, ty, true);
        if path.is_empty() {
            return Some(variable.id);
        }
        Some(self.op("AccessChain", ty.pointer(variable.class), format!("{}{path}", variable.id)))
    }

    /// Mostly from one of the latest results, as rules look for operands that are the same.
    pub fn value_in_scope(&mut self, ty: &Ty) -> Option<String> {
        let fitting = self.values.iter().filter(|value| !value.is_risky && value.ty.holds(ty));
        let count = if self.rng.bool() { 3 } else { usize::MAX };
        let value = self.rng.choice(fitting.rev().take(count).cloned().collect::<Vec<Value>>())?;
        let path = self.path(&value.ty, ty, false);
        if path.is_empty() {
            return Some(value.id);
        }
        Some(self.op("CompositeExtract", ty, format!("{}{path}", value.id)))
    }

    /// A pointer to one of this invocation's own elements, in one of four parts of a buffer.
    pub fn slot(&mut self, buffer: &str, ty: &Ty, part: u32, slots: u32) -> String {
        let lane = self.op("Load", UINT, "%lane");
        let first = 64 * part + 4 * self.rng.u32(..slots);
        let index = self.op("IAdd", UINT, format!("{lane} %uint_{first}"));
        self.op("AccessChain", ty.pointer("StorageBuffer"), format!("{buffer} %int_0 {index}"))
    }
}
