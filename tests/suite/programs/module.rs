//! A whole random program: some helpers, and the kernel `@k` that calls them.
//!
//! Each function is handed `%uniform`, a number that all work-items share, `%out`, the work-item's
//! part of the output, and `%work`, global memory of its own.

use std::collections::BTreeSet;

use fastrand::Rng;
use respin::internal::ir::{DataLayout, Type};

use super::builder::{
    Builder, CONSTANT, GENERIC, GLOBAL, LOCAL, Operand, PRIVATE, Program, Purity,
};
use super::statements::Scope;
use super::storage::{Region, SHARED_ALIGN, SHARED_SIZE, large_type, named_types, shared_type};

const LAYOUT: &str = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512";

/// The most work-items that may run the kernel.
pub const ITEMS: u64 = 4;
/// How many values each work-item can put in the output.
pub const OUTPUT_SLOTS: u64 = 16;
/// What each of the kernel's pointers must point to.
pub const BUFFER_SIZE: u64 = ITEMS * OUTPUT_SLOTS * SHARED_SIZE;

pub struct Generated {
    pub text: String,
    /// Whether its work-items work together. If not, one is enough to run it.
    pub is_collective: bool,
}

#[derive(Clone)]
pub struct Helper {
    name: String,
    result: Type,
    params: Vec<Param>,
    /// Whether all work-items must call it together.
    is_uniform: bool,
    has_collectives: bool,
}

#[derive(Clone, Copy)]
enum Param {
    Value(Type, Purity),
    /// To clean memory of the shared size, in this space.
    Pointer(u32),
    /// The same in private memory, which the caller does not use meanwhile: `noalias`.
    Restricted,
    /// A tainted struct, by `byval`.
    Copy(Type),
}

pub fn generate(seed: u64) -> Generated {
    let mut rng = Rng::with_seed(seed);
    let mut program = Program {
        layout: DataLayout::parse(LAYOUT).unwrap(),
        is_typed: rng.u8(..3) == 0,
        has_generic_space: rng.bool(),
        is_collective: rng.u8(..3) == 0,
        rng,
        helpers: Vec::new(),
        declarations: BTreeSet::new(),
        loop_ids: Vec::new(),
        outputs: 0,
    };
    let mut text = program.preamble();
    for _ in 0..program.rng.u8(..3) {
        text += &program.helper();
    }
    text += &program.kernel();
    text += &program.postamble();
    Generated { text, is_collective: program.is_collective }
}

impl Program {
    pub fn output_pointer(&self) -> Operand {
        Operand::new(self.pointer(shared_type(), GLOBAL), "%out")
    }

    fn work_pointer(&self) -> Operand {
        Operand::new(self.pointer(large_type(), GLOBAL), "%work")
    }

    fn preamble(&mut self) -> String {
        let mut text = format!("target datalayout = \"{LAYOUT}\"\ntarget triple = \"spir64\"\n");
        for ty in named_types() {
            let (fields, _) = ty.struct_body().unwrap();
            let fields: Vec<String> = fields.iter().map(Type::to_string).collect();
            text += &format!("{ty} = type {{ {} }}\n", fields.join(", "));
        }
        let numbers: Vec<String> = (0..16).map(|_| format!("i32 {}", self.rng.i8(..))).collect();
        text += &format!(
            "@table = private addrspace(2) constant {} [{}], align 4\n",
            large_type(),
            numbers.join(", ")
        );
        text += "@total = addrspace(1) global i32 0\n";
        text += &format!("@mailboxes = internal addrspace(3) global [{ITEMS} x i32] undef\n");
        text += &format!(
            "@tiles = internal addrspace(3) global [{ITEMS} x {}] undef, align 4\n",
            shared_type()
        );
        text + "define internal void @fail() {\n  unreachable\n}\n"
    }

    fn postamble(&self) -> String {
        let mut text = String::new();
        for declaration in &self.declarations {
            text += &format!("{declaration}\n");
        }
        let version =
            if self.has_generic_space || self.is_collective { "2, i32 0" } else { "1, i32 2" };
        text += &format!("!opencl.ocl.version = !{{!0}}\n!0 = !{{i32 {version}}}\n");
        for (number, property) in (1..).zip(&self.loop_ids) {
            text += &format!("!{number} = distinct !{{!{number}, !{{{property}}}}}\n");
        }
        text
    }

    fn helper(&mut self) -> String {
        let name = format!("helper{}", self.helpers.len());
        let budget = self.rng.u32(..7);
        let mut header =
            format!("i32 noundef %uniform, {}, {}", self.output_pointer(), self.work_pointer());
        let mut builder = Builder::new(self, budget);
        builder.begin();
        let mut params = Vec::new();
        for index in 0..builder.below(4) {
            let param = builder.random_param();
            header += &format!(", {}", builder.receive(param, format!("%p{index}")));
            params.push(param);
        }
        let result = builder.value_type();
        let is_uniform = builder.program.is_collective && builder.one_in(2);
        builder.body(is_uniform);
        let value = builder.value(result, Purity::Clean, 1);
        builder.line(format!("ret {value}"));

        let has_collectives = builder.has_collectives;
        let linkage = builder.pick(&["internal ", "internal ", ""]);
        let inlining = builder.pick(&["", "", " alwaysinline", " alwaysinline", " noinline"]);
        let convergent = if has_collectives || builder.one_in(2) { " convergent" } else { "" };
        let body = builder.finish();
        let text = format!(
            "define {linkage}{result} @{name}({header}){inlining}{convergent} nounwind {{\n{body}}}\n"
        );
        self.helpers.push(Helper { name, result, params, is_uniform, has_collectives });
        text
    }

    fn kernel(&mut self) -> String {
        let [out, work] = [self.output_pointer(), self.work_pointer()];
        let restrict = if self.rng.bool() { " noalias" } else { "" };
        let header =
            format!("{}{restrict} %all.out, {} %all.work, i32 noundef %uniform", out.ty, work.ty);
        let budget = self.rng.u32(4..16);
        let mut builder = Builder::new(self, budget);

        let id = builder.local_id();
        let first_slot = builder.binary("mul", &id, OUTPUT_SLOTS);
        builder.line(format!(
            "%out = getelementptr inbounds {}, {} %all.out, {first_slot}",
            shared_type(),
            out.ty
        ));
        builder.line(format!(
            "%work = getelementptr inbounds {}, {} %all.work, {id}",
            large_type(),
            work.ty
        ));
        let short_id = builder.cast("trunc", &id, Type::I32);
        builder.known.push(short_id);
        builder.begin();
        if builder.one_in(2) {
            builder.claim_tile(&id);
        }
        let is_uniform = builder.program.is_collective;
        builder.body(is_uniform);
        builder.line("ret void");
        // clang 22 marks the body of every kernel so.
        let inlining = builder.pick(&["", " alwaysinline"]);
        let items = if builder.program.is_collective { ITEMS } else { 1 };
        let required_size = format!(
            r#" "uniform-work-group-size"="true" !reqd_work_group_size !{{i32 {items}, i32 1, i32 1}}"#
        );
        let launch = builder.pick(&["", &required_size]);
        format!(
            "define spir_kernel void @k({header}){inlining} convergent nounwind{launch} {{\n{}}}\n",
            builder.finish()
        )
    }
}

impl Builder<'_> {
    /// Sets up what every function has.
    fn begin(&mut self) {
        self.known.push(Operand::new(Type::I32, "%uniform"));
        self.regions.push(Region::new(self.program.work_pointer(), large_type(), SHARED_SIZE));
        let table = Operand::new(self.program.pointer(large_type(), CONSTANT), "@table");
        self.regions.push(Region { is_writable: false, ..Region::new(table, large_type(), 4) });
        let spare =
            Region::new(self.alloca(shared_type(), SHARED_SIZE), shared_type(), SHARED_SIZE);
        self.regions.push(Region { purity: Purity::Tainted, ..spare });
    }

    /// Gives the work-item some local memory of its own.
    fn claim_tile(&mut self, id: &Operand) {
        let array = Type::array(shared_type(), ITEMS);
        let tiles = self.program.pointer(array, LOCAL);
        let text = format!("getelementptr inbounds {array}, {tiles} @tiles, i64 0, {id}");
        let tile = self.emit(tiles.repoint(shared_type()), text);
        self.line(format!("store {} zeroinitializer, {tile}", shared_type()));
        self.regions.push(Region::new(tile, shared_type(), SHARED_ALIGN));
    }

    /// Declares variables, changes them, and shows what they hold in the end.
    fn body(&mut self, is_uniform: bool) {
        let mut variables = Vec::new();
        for _ in 0..1 + self.budget / 6 {
            variables.push(self.declare_as(Type::I32, Purity::Clean, true));
            let purity = self.pick(&[Purity::Clean, Purity::Clean, Purity::Tainted]);
            variables.push(self.declare(purity, true));
        }
        if self.one_in(3) {
            let space = self.pointer_space();
            self.declare_pointer(space);
        }
        let end = self.name("return");
        let scope = Scope { is_uniform, is_structured: true, exits: vec![end.clone()], depth: 0 };
        while self.budget > 0 {
            self.budget -= 1;
            self.statement(&scope);
        }
        self.jump(&end);
        self.start_block(&end);
        // The values made since the start do not dominate this block.
        self.known = vec![Operand::new(Type::I32, "%uniform")];
        for variable in &variables {
            self.output_from(variable);
        }
    }

    fn pointer_space(&mut self) -> u32 {
        if self.program.has_generic_space && self.below(3) > 0 {
            GENERIC
        } else {
            self.pick(&[PRIVATE, PRIVATE, GLOBAL])
        }
    }

    fn random_param(&mut self) -> Param {
        match self.below(7) {
            0 | 1 => Param::Pointer(self.pointer_space()),
            2 => Param::Copy(self.pick(&named_types())),
            3 => Param::Value(self.value_type(), Purity::Tainted),
            4 => Param::Restricted,
            _ => Param::Value(self.value_type(), Purity::Clean),
        }
    }

    /// A parameter's type and attributes.
    fn param_type(&self, param: Param) -> String {
        match param {
            Param::Value(ty, Purity::Clean) => format!("{ty} noundef"),
            Param::Value(ty, Purity::Tainted) => ty.to_string(),
            Param::Pointer(space) => self.program.pointer(shared_type(), space).to_string(),
            Param::Restricted => {
                let pointer = self.program.pointer(shared_type(), PRIVATE);
                format!(
                    "{pointer} noalias noundef align {SHARED_ALIGN} dereferenceable({SHARED_SIZE})"
                )
            }
            Param::Copy(ty) => format!(
                "{} byval({ty}) align {}",
                self.program.pointer(ty, PRIVATE),
                self.align_of(ty)
            ),
        }
    }

    /// Makes a parameter available to statements, and returns its declaration.
    fn receive(&mut self, param: Param, name: String) -> String {
        let region = match param {
            Param::Value(ty, purity) => {
                let address = self.variable(&Operand::new(ty, &name));
                // The padding after three lanes is not set.
                let purity = if ty.lanes() == Some(3) { Purity::Tainted } else { purity };
                Region { purity, ..Region::new(address, ty, self.align_of(ty)) }
            }
            Param::Pointer(space) => {
                let pointer = Operand::new(self.program.pointer(shared_type(), space), &name);
                Region::new(pointer, shared_type(), SHARED_ALIGN)
            }
            Param::Restricted => {
                let pointer = Operand::new(self.program.pointer(shared_type(), PRIVATE), &name);
                Region::new(pointer, shared_type(), SHARED_ALIGN)
            }
            Param::Copy(ty) => {
                let pointer = Operand::new(self.program.pointer(ty, PRIVATE), &name);
                Region { purity: Purity::Tainted, ..Region::new(pointer, ty, self.align_of(ty)) }
            }
        };
        self.regions.push(region);
        format!("{} {name}", self.param_type(param))
    }

    pub fn call_helper(&mut self, scope: &Scope) {
        let fits = |helper: &&Helper| {
            (scope.is_uniform || !helper.is_uniform)
                && (scope.is_structured || !helper.has_collectives)
        };
        let helpers: Vec<Helper> = self.program.helpers.iter().filter(fits).cloned().collect();
        let Some(helper) = self.program.rng.choice(helpers) else { return self.update() };
        self.has_collectives |= helper.has_collectives;

        let mut arguments = format!(
            "i32 %uniform, {}, {}",
            self.program.output_pointer(),
            self.program.work_pointer()
        );
        let mut temporaries = Vec::new();
        for param in helper.params {
            let argument = match param {
                Param::Value(ty, purity) => self.value(ty, purity, 1),
                Param::Pointer(space) => self.shared_pointer(space),
                Param::Restricted | Param::Copy(_) => {
                    let temporary = match param {
                        Param::Copy(ty) => self.declare_as(ty, Purity::Tainted, false),
                        _ => self.declare_as(shared_type(), Purity::Clean, false),
                    };
                    temporaries.push(temporary.clone());
                    temporary.pointer
                }
            };
            arguments += &format!(", {} {}", self.param_type(param), argument.text);
        }
        let result = self.emit_call(helper.result, format!("@{}({arguments})", helper.name));
        for temporary in &temporaries {
            self.output_from(temporary);
            self.end_lifetime(temporary);
        }
        if self.one_in(2) { self.output(&result) } else { self.write(&result, Purity::Clean) }
    }
}
