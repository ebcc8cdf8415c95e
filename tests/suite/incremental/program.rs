//! A random module, as a front end sees it: easy to edit, and printed anew after each edit.

use fastrand::Rng;

/// Functions are called by number. One that has no definition is declared.
pub const NAMES: u32 = 9;
/// How many structs, strings, tables, attribute groups and phase slots there are of each.
pub const ITEMS: usize = 3;

#[derive(Clone)]
pub struct Program {
    pub functions: Vec<Function>,
    /// The fields after each struct's first, which is an `i32`.
    pub structs: [&'static str; ITEMS],
    pub strings: [&'static str; ITEMS],
    pub tables: [Table; ITEMS],
    pub groups: [&'static str; ITEMS],
    pub settings: Settings,
    pub look: Look,
    pub damage: Option<Damage>,
}

#[derive(Clone)]
pub struct Function {
    pub number: u32,
    pub role: Role,
    pub linkage: &'static str,
    pub group: usize,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Helper,
    Kernel,
    Coarse,
    Pixel,
}

#[derive(Clone, Copy)]
pub struct Table {
    pub kind: &'static str,
    pub values: [u8; 2],
}

#[derive(Clone, Copy)]
pub struct Settings {
    pub typed_pointers: bool,
    pub debug_info: bool,
    /// `None` without Intel's metadata; otherwise whether it has the old encoding.
    pub intel: Option<bool>,
    pub version: (u8, u8),
    pub layout: &'static str,
    /// The name of the TBAA type of `int`.
    pub int_name: &'static str,
}

/// What a front end changes because of edits elsewhere. No pass may notice it.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub metadata: usize,
    pub structs: usize,
    pub strings: usize,
    pub groups: usize,
    pub source_lines: usize,
    pub comments: usize,
}

/// A mistake in the function with that number, or in the text around the functions.
#[derive(Clone, Copy)]
pub enum Damage {
    Inside(u32, &'static str),
    Outside(&'static str),
}

/// Each reads and writes one local variable, and some touch the function's buffer.
#[derive(Clone)]
pub enum Statement {
    Arithmetic(&'static str, u8),
    Call(u32),
    TakeAddress(u32),
    Store(u8),
    Load(u8),
    Field(usize),
    Print(usize),
    Table(usize, u8),
    If(Box<Statement>),
    /// The count, the loop's hint, and its body.
    Loop(u8, &'static str, Box<Statement>),
    Bfloat(&'static str),
    /// The order and the scope.
    Fence(u8, u8),
    /// One of Intel's builtins, and its argument if it takes one.
    Builtin(&'static str, Option<u8>),
    /// A slot, and the constant that is written if it is one.
    PhaseOutput(usize, Option<u8>),
    PhaseInput(usize),
}

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub fn random_struct(rng: &mut Rng) -> &'static str {
    pick(rng, &["i8", "i64", "[3 x i16], float", "%struct.inner", "{ i8, i64 }"])
}

pub fn random_string(rng: &mut Rng) -> &'static str {
    pick(rng, &["%d", "%x", "n = %d", "}; !0 #0 @f1"])
}

pub fn random_group(rng: &mut Rng) -> &'static str {
    let rare = ["noinline nounwind", "noinline optnone", "alwaysinline", "inlinehint \"a\"=\"b\""];
    if rng.bool() { "convergent nounwind" } else { pick(rng, &rare) }
}

pub fn random_linkage(rng: &mut Rng) -> &'static str {
    pick(rng, &["dso_local", "dso_local", "internal", "internal", "linkonce_odr", "weak"])
}

impl Table {
    pub fn random(rng: &mut Rng) -> Table {
        let kinds = ["private unnamed_addr", "internal", "dso_local", "weak"];
        Table { kind: pick(rng, &kinds), values: [rng.u8(..3), rng.u8(..3)] }
    }
}

impl Settings {
    pub fn random(rng: &mut Rng) -> Settings {
        Settings {
            typed_pointers: rng.u8(..4) == 0,
            debug_info: rng.bool(),
            intel: pick(rng, &[None, Some(false), Some(true)]),
            version: pick(rng, &[(1, 2), (2, 0)]),
            layout: pick(rng, &["e-i64:64", "e-p:32:32-i64:32"]),
            int_name: pick(rng, &["int", "word"]),
        }
    }
}

impl Statement {
    pub fn random(rng: &mut Rng, role: Role) -> Statement {
        use Statement::*;
        let (item, small) = (rng.usize(..ITEMS), rng.u8(..2));
        match (rng.u8(..24), role) {
            (0..10, Role::Coarse) => PhaseOutput(item, (rng.u8(..4) > 0).then_some(small)),
            (0..10, Role::Pixel) => PhaseInput(item),
            (0..3, _) => Arithmetic(pick(rng, &["add nsw", "mul", "xor", "lshr"]), rng.u8(..8)),
            (3..11, _) => Call(rng.u32(..NAMES)),
            (11, _) => Store(small),
            (12, _) => Load(small),
            (13 | 14, _) => Field(item),
            (15, _) => Print(item),
            (16, _) => Table(item, small),
            (17, _) => If(Box::new(Statement::random(rng, role))),
            (18, _) => {
                let hint = pick(rng, &["mustprogress", "unroll.full", "unroll.disable"]);
                Loop(pick(rng, &[2, 3, 200]), hint, Box::new(Statement::random(rng, role)))
            }
            (19, _) => Bfloat(pick(rng, &["add", "mul", "min"])),
            (20, _) if rng.u8(..6) == 0 => Fence(5, 2),
            (20, _) => Fence(0, 1),
            (21, _) if rng.u8(..6) == 0 => TakeAddress(rng.u32(..NAMES)),
            _ => {
                let plain = ["local_id_x", "work_dim", "parent_event", "max_workgroup_size"];
                let numbered = ["group_id", "global_size", "block_simd_size"];
                match rng.bool() {
                    true => Builtin(pick(rng, &plain), None),
                    false => Builtin(pick(rng, &numbered), Some(small)),
                }
            }
        }
    }
}

impl Program {
    pub fn random(rng: &mut Rng) -> Program {
        let mut program = Program {
            functions: Vec::new(),
            structs: std::array::from_fn(|_| random_struct(rng)),
            strings: std::array::from_fn(|_| random_string(rng)),
            tables: std::array::from_fn(|_| Table::random(rng)),
            groups: std::array::from_fn(|_| random_group(rng)),
            settings: Settings::random(rng),
            look: Look::default(),
            damage: None,
        };
        (0..rng.u8(4..8)).for_each(|_| program.add_function(rng));
        program
    }

    pub fn function(&self, number: u32) -> Option<&Function> {
        self.functions.iter().find(|function| function.number == number)
    }

    pub fn free_number(&self, rng: &mut Rng) -> Option<u32> {
        rng.choice((0..NAMES).filter(|&n| self.function(n).is_none()).collect::<Vec<_>>())
    }

    /// A role for one more function. There is one of each phase at most.
    pub fn free_role(&self, rng: &mut Rng) -> Role {
        use Role::*;
        let role = pick(rng, &[Helper, Helper, Helper, Kernel, Kernel, Coarse, Pixel]);
        let is_taken = role != Kernel && self.functions.iter().any(|other| other.role == role);
        if is_taken { Helper } else { role }
    }

    pub fn add_function(&mut self, rng: &mut Rng) {
        let Some(number) = self.free_number(rng) else { return };
        let role = self.free_role(rng);
        let body = (0..rng.u8(1..5)).map(|_| Statement::random(rng, role)).collect();
        let (linkage, group) = (random_linkage(rng), rng.usize(..ITEMS));
        let place = rng.usize(..=self.functions.len());
        self.functions.insert(place, Function { number, role, linkage, group, body });
    }

    /// Takes out most of what an OpenCL device cannot run: a shader's phases, and recursion. A
    /// little stays, so that writers have something to refuse.
    pub fn keep_to_opencl(&mut self) {
        fn mend(statement: &mut Statement, caller: u32) {
            match statement {
                Statement::If(inner) | Statement::Loop(_, _, inner) => mend(inner, caller),
                Statement::Call(callee) if *callee > caller || caller == 0 => {}
                Statement::Call(_) | Statement::PhaseOutput(..) | Statement::PhaseInput(_) => {
                    *statement = Statement::Arithmetic("xor", 5);
                }
                _ => {}
            }
        }
        self.settings.layout = "e-i64:64";
        for function in &mut self.functions {
            if function.role != Role::Helper {
                function.role = Role::Kernel;
            }
            for statement in &mut function.body {
                mend(statement, function.number);
            }
        }
    }

    /// Whether the reader or the verifier must reject the text.
    pub fn is_broken(&self) -> bool {
        self.damage.is_some_and(|damage| match damage {
            Damage::Inside(number, _) => self.function(number).is_some(),
            Damage::Outside(_) => true,
        })
    }
}
