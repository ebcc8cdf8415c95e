//! Writes the text of one function, as clang does without optimisation: variables are allocas.

use std::collections::BTreeSet;
use std::fmt;

use fastrand::Rng;
use respin::internal::ir::{DataLayout, Type, TypeKind};

use super::module::Helper;
use super::storage::Region;

pub const PRIVATE: u32 = 0;
pub const GLOBAL: u32 = 1;
pub const CONSTANT: u32 = 2;
pub const LOCAL: u32 = 3;
pub const GENERIC: u32 = 4;

/// A value, which is shown with its type.
#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    pub text: String,
}

impl Operand {
    pub fn new(ty: Type, text: impl ToString) -> Operand {
        Operand { ty, text: text.to_string() }
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

/// Only a clean value may decide a branch, an address or a divisor. That keeps a program defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purity {
    Clean,
    /// It may be poison or `undef`, in whole or in part.
    Tainted,
}

/// What all the functions of a program share.
pub struct Program {
    pub rng: Rng,
    pub layout: DataLayout,
    /// Typed pointers, and none of the flags that LLVM 14 lacks.
    pub is_typed: bool,
    pub has_generic_space: bool,
    /// Whether it uses barriers and sub-groups.
    pub is_collective: bool,
    pub helpers: Vec<Helper>,
    pub declarations: BTreeSet<String>,
    /// The properties of each loop that has an id.
    pub loop_ids: Vec<String>,
    /// Counts the places in the output that statements have taken.
    pub outputs: u64,
}

impl Program {
    pub fn pointer(&self, pointee: Type, space: u32) -> Type {
        Type::new(TypeKind::Pointer { space, pointee: self.is_typed.then_some(pointee) })
    }
}

pub struct Builder<'a> {
    pub program: &'a mut Program,
    /// The memory that statements may use here.
    pub regions: Vec<Region>,
    /// Variables that hold a pointer to a clean region.
    pub pointer_variables: Vec<PointerVariable>,
    /// Those of the loops around this point.
    pub counters: Vec<Counter>,
    /// Clean `i32` values that are known here, so that expressions come to share operands.
    pub known: Vec<Operand>,
    /// How many statements may still be written.
    pub budget: u32,
    pub has_collectives: bool,
    allocas: String,
    body: String,
    names: u32,
}

#[derive(Clone)]
pub struct PointerVariable {
    pub address: Operand,
    pub space: u32,
}

#[derive(Clone)]
pub struct Counter {
    pub address: Operand,
    pub ty: Type,
    /// In the loop's body, it is from 0 up to this.
    pub most: u64,
    /// Whether all work-items count alike.
    pub is_uniform: bool,
}

impl<'a> Builder<'a> {
    pub fn new(program: &'a mut Program, budget: u32) -> Builder<'a> {
        Builder {
            program,
            regions: Vec::new(),
            pointer_variables: Vec::new(),
            counters: Vec::new(),
            known: Vec::new(),
            budget,
            has_collectives: false,
            allocas: String::new(),
            body: String::new(),
            names: 0,
        }
    }

    pub fn finish(self) -> String {
        format!("entry:\n{}{}", self.allocas, self.body)
    }

    pub fn below(&mut self, end: u64) -> u64 {
        self.program.rng.u64(..end)
    }

    pub fn one_in(&mut self, count: u64) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.program.rng.usize(..items.len())].clone()
    }

    pub fn size_of(&self, ty: Type) -> u64 {
        self.program.layout.alloc_size(ty).unwrap()
    }

    pub fn align_of(&self, ty: Type) -> u64 {
        self.program.layout.align(ty).unwrap()
    }

    /// An instruction without a result.
    pub fn line(&mut self, text: impl fmt::Display) {
        self.body += &format!("  {text}\n");
    }

    /// An instruction with a result.
    pub fn emit(&mut self, ty: Type, text: impl fmt::Display) -> Operand {
        let result = Operand::new(ty, format!("%{}", self.name("v")));
        self.line(format!("{} = {text}", result.text));
        result
    }

    pub fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    pub fn start_block(&mut self, label: &str) {
        self.body += &format!("{label}:\n");
    }

    pub fn jump(&mut self, label: &str) {
        self.line(format!("br label %{label}"));
    }

    pub fn branch(&mut self, condition: &Operand, if_true: &str, if_false: &str) {
        self.line(format!("br {condition}, label %{if_true}, label %{if_false}"));
    }

    pub fn alloca(&mut self, ty: Type, align: u64) -> Operand {
        let name = self.name("a");
        self.allocas += &format!("  %{name} = alloca {ty}, align {align}\n");
        Operand::new(self.program.pointer(ty, PRIVATE), format!("%{name}"))
    }

    /// A new variable with this value.
    pub fn variable(&mut self, value: &Operand) -> Operand {
        let address = self.alloca(value.ty, self.align_of(value.ty));
        self.line(format!("store {value}, {address}"));
        address
    }

    pub fn load(&mut self, ty: Type, address: &Operand) -> Operand {
        self.emit(ty, format!("load {ty}, {address}"))
    }

    /// `op` may have flags.
    pub fn binary(&mut self, op: &str, left: &Operand, right: impl fmt::Display) -> Operand {
        self.emit(left.ty, format!("{op} {left}, {right}"))
    }

    /// `op` is `icmp` or `fcmp`, with its predicate.
    pub fn compare(&mut self, op: &str, left: &Operand, right: impl fmt::Display) -> Operand {
        self.emit(left.ty.with_scalar(Type::I1), format!("{op} {left}, {right}"))
    }

    pub fn select(&mut self, condition: &Operand, a: &Operand, b: &Operand) -> Operand {
        self.emit(a.ty, format!("select {condition}, {a}, {b}"))
    }

    /// The value itself, if it has that type already.
    pub fn cast(&mut self, op: &str, value: &Operand, to: Type) -> Operand {
        if value.ty == to { value.clone() } else { self.emit(to, format!("{op} {value} to {to}")) }
    }

    /// An integer of another width.
    pub fn resize(&mut self, value: &Operand, to: Type, extension: &str) -> Operand {
        let narrows = to.scalar().int_width() < value.ty.scalar().int_width();
        self.cast(if narrows { "trunc" } else { extension }, value, to)
    }

    /// The same address, for an access of another type.
    pub fn repoint(&mut self, pointer: &Operand, pointee: Type) -> Operand {
        self.cast("bitcast", pointer, pointer.ty.repoint(pointee))
    }

    /// Calls a function outside the module, and declares it.
    pub fn call(
        &mut self,
        result: Type,
        name: &str,
        arguments: &[&Operand],
        attributes: &str,
    ) -> Operand {
        let types: Vec<String> = arguments.iter().map(|it| it.ty.to_string()).collect();
        let declaration = format!("declare {result} @{name}({}) {attributes}", types.join(", "));
        self.program.declarations.insert(declaration);
        let arguments: Vec<String> = arguments.iter().map(|it| it.to_string()).collect();
        self.emit_call(result, format!("@{name}({})", arguments.join(", ")))
    }

    pub fn emit_call(&mut self, result: Type, callee_and_arguments: String) -> Operand {
        let text = format!("call {result} {callee_and_arguments}");
        if result == Type::VOID {
            self.line(text);
            return Operand::new(result, "");
        }
        self.emit(result, text)
    }

    pub fn local_id(&mut self) -> Operand {
        let first = Operand::new(Type::I32, 0);
        self.call(
            Type::I64,
            "_Z12get_local_idj",
            &[&first],
            "convergent nounwind readnone willreturn",
        )
    }
}

/// How a type is spelled in the name of an intrinsic.
pub fn suffix(ty: Type) -> String {
    match ty.kind() {
        TypeKind::Vector { element, lanes, .. } => format!("v{lanes}{}", suffix(element)),
        TypeKind::Pointer { space, pointee } => {
            format!("p{space}{}", pointee.map(suffix).unwrap_or_default())
        }
        _ if ty == Type::FLOAT => "f32".into(),
        _ => ty.to_string(),
    }
}
