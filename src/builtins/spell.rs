//! From a row to its symbols, for code that makes calls.

use std::fmt::Write;

use rspirv::spirv::OpenclStd100Op;

use super::row::{Spelling, Spirv};
use super::template::NameFacts;
use super::{
    Availability, Builtin, Dialect, MemoryUse, Operation, Param, SpirvOp, mangle, prototype,
    template,
};
use crate::ir::{Symbol, Type, TypeKind};

/// One overload of a builtin of OpenCL C, as a header would declare it for SPIR.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub result: Param<'static>,
    pub params: Vec<Param<'static>>,
    pub availability: Availability,
}

/// What an instruction of `OpenCL.std` is in OpenCL C.
#[derive(Clone, Copy, Debug)]
pub struct StdFunction {
    pub operation: Operation,
    /// Whether it is the overload for unsigned integers, and another has the signed ones.
    pub is_unsigned: bool,
}

impl Operation {
    fn spellings(self, dialect: Dialect) -> impl Iterator<Item = &'static Spelling> {
        self.row().spellings.iter().filter(move |spelling| spelling.dialect == dialect)
    }

    /// What stands for it in SPIR-V: nothing, one opcode, or one each for signed integers, unsigned
    /// ones and floats.
    pub fn spirv(self) -> Vec<SpirvOp> {
        self.row().spirv.opcodes()
    }

    /// What its names in OpenCL C do to memory. [`Builtin::memory_use`] knows more of an overload.
    pub fn memory_use(self) -> MemoryUse {
        self.row().memory
    }

    /// The type that it stores through its last argument, if it returns a `result`.
    pub fn second_result(self, result: Type) -> Option<Type> {
        let MemoryUse::SecondResult { is_int } = self.memory_use() else { return None };
        Some(if is_int { result.with_scalar(Type::I32) } else { result })
    }

    /// The function that an instruction of `OpenCL.std` stands for.
    pub fn of_instruction(instruction: OpenclStd100Op) -> Option<StdFunction> {
        Operation::ALL.iter().find_map(|&operation| {
            let Spirv::OpenCl(list) = operation.row().spirv else { return None };
            let position = list.iter().position(|&listed| listed == instruction)?;
            Some(StdFunction { operation, is_unsigned: position == Spirv::UNSIGNED })
        })
    }

    /// Its first name in OpenCL C, for an operation whose names have no variants.
    pub fn opencl_name(self) -> Option<&'static str> {
        self.spellings(Dialect::OpenCl).next().map(|spelling| spelling.name)
    }

    /// The symbol of the first overload in OpenCL C that takes these parameters. Rows list their
    /// oldest names first.
    pub fn opencl_symbol(self, params: &[Param]) -> Option<Symbol> {
        let names = self.spellings(Dialect::OpenCl).flat_map(|it| template::expand(it.name));
        let mut symbols = names.map(|(name, _)| Symbol::new(&mangle(&name, params)));
        symbols.find(|symbol| symbol.operation() == Some(self))
    }

    /// Whether some overload in OpenCL C has these types. This reads the prototypes anew, so ask
    /// [`Builtin::is_called_directly`] of a name that spells its parameters.
    pub fn has_opencl_overload(self, result: Type, params: &[Type]) -> bool {
        self.spellings(Dialect::OpenCl).any(|spelling| {
            prototype::parse(spelling.prototypes).any(|prototype| {
                let mut bindings = prototype.bindings(spelling.elements, NameFacts::default());
                bindings.any(|binding| prototype.has_exactly(binding, result, params))
            })
        })
    }

    /// The symbol of its first intrinsic, for these overloaded types: `llvm.memcpy.p0.p1.i64`.
    pub fn intrinsic_symbol(self, overloads: &[Type]) -> Option<Symbol> {
        Some(intrinsic_symbol(self.spellings(Dialect::Llvm).next()?.name, overloads))
    }

    /// Intel's first name for it. `dimension` chooses among names that differ by one.
    pub fn intel_name(self, dimension: Option<u32>) -> Option<String> {
        let mut names = self.spellings(Dialect::Intel).flat_map(|it| template::expand(it.name));
        names.find(|(_, facts)| facts.dimension == dimension).map(|(name, _)| name)
    }

    /// All its overloads in OpenCL C, where `size_t` has so many bits.
    pub fn declarations(self, size_bits: u32) -> Vec<Declaration> {
        let mut declarations = Vec::new();
        for spelling in self.spellings(Dialect::OpenCl) {
            for (name, facts) in template::expand(spelling.name) {
                spelling.declare(&name, facts, size_bits, &mut declarations);
            }
        }
        declarations
    }
}

impl Spelling {
    /// Adds the overloads of one of its names.
    pub(super) fn declare(
        &self,
        name: &str,
        facts: NameFacts,
        size_bits: u32,
        into: &mut Vec<Declaration>,
    ) {
        for prototype in prototype::parse(self.prototypes) {
            for binding in prototype.bindings(self.elements, facts) {
                let (result, lists) = prototype.instantiate(binding, size_bits);
                into.extend(lists.into_iter().map(|params| Declaration {
                    name: name.into(),
                    result: result.clone(),
                    params,
                    availability: self.availability,
                }));
            }
        }
    }
}

impl Builtin {
    /// The symbol of the same function of OpenCL C, with its pointers in the spaces of these types.
    pub fn symbol_in_spaces(self, types: &[Type]) -> Option<Symbol> {
        let mut params = self.params().to_vec();
        if self.dialect() != Dialect::OpenCl || params.len() != types.len() {
            return None;
        }
        for (param, ty) in params.iter_mut().zip(types) {
            if let Some(space) = ty.address_space() {
                param.set_space(space);
            }
        }
        Some(Symbol::new(&mangle(self.name(), &params)))
    }
}

/// `llvm.`, the stem, and then each overloaded type.
pub fn intrinsic_symbol(stem: &str, overloads: &[Type]) -> Symbol {
    let mut name = format!("llvm.{stem}");
    for &ty in overloads {
        name.push('.');
        write_suffix(&mut name, ty);
    }
    Symbol::new(&name)
}

/// How LLVM spells a type in the name of an intrinsic.
fn write_suffix(name: &mut String, ty: Type) {
    match ty.kind() {
        TypeKind::Vector { element, lanes, scalable } => {
            _ = write!(name, "{}v{lanes}", if scalable { "nx" } else { "" });
            write_suffix(name, element);
        }
        TypeKind::Pointer { space, pointee } => {
            _ = write!(name, "p{space}");
            if let Some(pointee) = pointee {
                write_suffix(name, pointee);
            }
        }
        _ if ty == Type::BFLOAT => name.push_str("bf16"),
        _ => match ty.float_width() {
            Some(width) => _ = write!(name, "f{width}"),
            None => _ = write!(name, "{ty}"),
        },
    }
}
