//! From a symbol to its row. Each symbol is looked up once, and the interner keeps the answer.

use std::sync::LazyLock;

use super::builtin::{MangledTypes, Overload};
use super::mangle::{base_name, demangle, split_mangled};
use super::row::Spelling;
use super::table::COLLECTIVE_FAMILIES;
use super::template::{self, NameFacts};
use super::{Builtin, Convergence, Declaration, Dialect, Operation, SpirvOp, prototype};
use crate::ir::{Function, MathIntrinsic, Symbol};

// What the interner keeps for a symbol that names no builtin. Other values are a `Builtin`'s.
const ORDINARY: u32 = u32::MAX;
const NAMED_LIKE_A_COLLECTIVE: u32 = u32::MAX - 1;

impl Symbol {
    /// The builtin that this name spells, mangled parameters included. Whether it is that builtin
    /// in a given module is for [`resolve`](super::resolve) to say.
    #[inline]
    pub fn builtin(self) -> Option<Builtin> {
        let meaning = self.meaning(look_up);
        (meaning < NAMED_LIKE_A_COLLECTIVE).then_some(Builtin(meaning))
    }

    /// The operation of [`Symbol::builtin`].
    #[inline]
    pub fn operation(self) -> Option<Operation> {
        self.builtin().map(Builtin::operation)
    }

    #[inline]
    pub fn math_intrinsic(self) -> Option<MathIntrinsic> {
        self.builtin()?.math_intrinsic()
    }
}

impl Function {
    /// Whether it says by tokens which work-items run a call together, as HLSL's IR does.
    pub fn has_convergence_tokens(&self) -> bool {
        self.mentions(|name| name.operation() == Some(Operation::ConvergenceToken))
    }
}

/// Whether a function is named like a barrier or a group operation, whatever its parameters,
/// attributes and body. To take one for an ordinary function would make wrong code, so this errs
/// the other way.
#[inline]
pub fn may_synchronize(function: Symbol) -> bool {
    match function.builtin() {
        Some(builtin) => matches!(builtin.convergence(), Convergence::Active | Convergence::All),
        None => function.meaning(look_up) == NAMED_LIKE_A_COLLECTIVE,
    }
}

fn look_up(symbol: Symbol) -> u32 {
    let text = symbol.as_str();
    if let Some(overload) = find(text) {
        return Builtin::new(overload).0;
    }
    let is_of = |family| template::matches(family, base_name(text), str::is_empty).is_some();
    if COLLECTIVE_FAMILIES.iter().copied().any(is_of) { NAMED_LIKE_A_COLLECTIVE } else { ORDINARY }
}

fn find(symbol: &'static str) -> Option<Overload> {
    if let Some(name) = symbol.strip_prefix("llvm.") {
        return Some(find_intrinsic(symbol, name));
    }
    match split_mangled(symbol) {
        // A program may overload any name that is not reserved.
        Some((name, _)) if !name.starts_with("__") => find_overloaded(symbol, name),
        _ => find_plain(base_name(symbol)).or_else(|| find_spirv(base_name(symbol))),
    }
}

/// Every `llvm.*` is some builtin, as no program may use such a name.
fn find_intrinsic(symbol: &'static str, name: &str) -> Overload {
    let found = candidates(name, |dialect| dialect == Dialect::Llvm).find_map(|entry| {
        Some((entry, template::matches(entry.spelling.name, name, is_type_suffix)?))
    });
    let (operation, spelling, facts) = match found {
        Some((entry, facts)) => (entry.operation, entry.spelling, facts),
        None => (Operation::OtherIntrinsic, &Spelling::INTRINSIC, NameFacts::default()),
    };
    Overload { operation, spelling, name: symbol, facts, types: None }
}

/// Whether this can follow an intrinsic's name: `.v4i32` can, but `.element.unordered` makes it
/// another intrinsic. Each type has a digit or an underscore in it.
fn is_type_suffix(rest: &str) -> bool {
    let Some(types) = rest.strip_prefix('.') else { return rest.is_empty() };
    let first = types.split('.').next().unwrap_or_default();
    !first.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn find_overloaded(symbol: &'static str, name: &'static str) -> Option<Overload> {
    candidates(name, |dialect| dialect == Dialect::OpenCl).find_map(|entry| {
        let Entry { operation, spelling, .. } = *entry;
        let facts = template::matches(spelling.name, name, str::is_empty)?;
        let (_, params) = demangle(symbol)?;
        let mut prototypes = Vec::new();
        for prototype in prototype::parse(spelling.prototypes) {
            if let Some(binding) = prototype.bind(spelling.elements, facts, &params) {
                prototypes.push((prototype, binding));
            }
        }
        if prototypes.is_empty() {
            return None;
        }
        let types = Some(MangledTypes { params, prototypes });
        Some(Overload { operation, spelling, name, facts, types })
    })
}

fn find_plain(name: &'static str) -> Option<Overload> {
    candidates(name, |dialect| matches!(dialect, Dialect::Intel | Dialect::Runtime)).find_map(
        |entry| {
            let Entry { operation, spelling, .. } = *entry;
            let facts = template::matches(spelling.name, name, str::is_empty)?;
            Some(Overload {
                operation,
                spelling,
                name: facts.source_name(name),
                facts,
                types: None,
            })
        },
    )
}

/// `__spirv_GroupIAdd`, `__spirv_ocl_fabs`, `__spirv_BuiltInWorkgroupId`, or any of these in the
/// form `__builtin_spirv_OpGroupIAdd_i32_i32_i32`.
fn find_spirv(name: &'static str) -> Option<Overload> {
    let wanted = name.strip_prefix("__spirv_").or_else(|| name.strip_prefix("__builtin_spirv_"))?;
    let wanted = wanted.strip_prefix("Op").unwrap_or(wanted);
    // The result's type may follow, as in `ocl_vloadn_Rfloat4`.
    let wanted = wanted.split_once("_R").map_or(wanted, |(stem, _)| stem);
    let is_wanted = |opcode: &SpirvOp| match opcode {
        SpirvOp::Core(opcode) => {
            // An instruction that has become core keeps its name from the extension too.
            let stem = wanted.split('_').next().unwrap_or(wanted);
            matches!(stem.strip_prefix(&format!("{opcode:?}")), Some("" | "KHR"))
        }
        SpirvOp::OpenCl(number) => wanted.strip_prefix("ocl_") == Some(&format!("{number:?}")),
        SpirvOp::Variable(variable) => {
            wanted.strip_prefix("BuiltIn") == Some(&format!("{variable:?}"))
        }
    };
    Operation::ALL.iter().find_map(|&operation| {
        let opcode = operation.spirv().into_iter().find(is_wanted)?;
        let facts = NameFacts::of_spirv(opcode, name);
        Some(Overload { operation, spelling: &Spelling::SPIRV, name, facts, types: None })
    })
}

/// Each overload in OpenCL C of what the source calls `name`, where `size_t` has so many bits.
pub fn declarations_named(name: &str, size_bits: u32) -> Vec<Declaration> {
    let mut declarations = Vec::new();
    let modelled = candidates(name, |dialect| dialect == Dialect::OpenCl).map(|it| it.spelling);
    for spelling in modelled.chain(super::vendors::SPELLINGS) {
        if let Some(facts) = template::matches(spelling.name, name, str::is_empty) {
            spelling.declare(name, facts, size_bits, &mut declarations);
        }
    }
    declarations
}

/// A spelling, filed under the start of its name.
#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    operation: Operation,
    spelling: &'static Spelling,
}

type Key = [u8; 3];

/// Sorted by key, and within one key in the order of the table.
static INDEX: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let mut index = Vec::with_capacity(2 * Operation::ALL.len());
    for &operation in Operation::ALL {
        for spelling in operation.row().spellings {
            index.push(Entry { key: template::start(spelling.name), operation, spelling });
        }
    }
    index.sort_by_key(|entry| entry.key);
    index
});

/// The spellings that start as this name does.
fn candidates(name: &str, is_wanted: fn(Dialect) -> bool) -> impl Iterator<Item = &'static Entry> {
    let key = name.as_bytes().first_chunk().copied().unwrap_or_default();
    let first = INDEX.partition_point(|entry| entry.key < key);
    let entries = INDEX[first..].iter().take_while(move |entry| entry.key == key);
    entries.filter(move |entry| is_wanted(entry.spelling.dialect))
}
