//! The `OpenCL.std` instructions.

use rspirv::spirv::{FPRoundingMode, OpenclStd100Op};

use super::calls::{ParamTraits, SIGNED, UNSIGNED};
use super::*;
use crate::builtins::{MemoryUse, Operation, Rounding, StdFunction};
use crate::front::spirv::binary::extended;
use crate::front::spirv::types::{CONSTANT, GLOBAL, pointer};

/// The index of an extended instruction's first operand.
const FIRST: usize = 2;

impl BodyTranslator<'_> {
    pub(super) fn extended(&mut self) -> Yield {
        let number = self.inst.word(1)?;
        let name = extended(number)?.opname;
        let function = OpenclStd100Op::from_u32(number).and_then(Operation::of_instruction);
        let function = function.ok_or_else(|| unsupported!("`{name}` of OpenCL.std"))?;
        match (function.operation, function.operation.memory_use()) {
            (Operation::Prefetch, _) => self.prefetch(),
            (Operation::Printf, _) => self.printf().map(Some),
            (_, MemoryUse::VectorLoad(_)) => self.vector_load(name).map(Some),
            (_, MemoryUse::VectorStore(_)) => self.vector_store(name).map(Some),
            _ => self.math(function).map(Some),
        }
    }

    fn math(&mut self, StdFunction { operation, is_unsigned }: StdFunction) -> Result<Value> {
        use Operation::*;
        let name = operation.opencl_name().expect("OpenCL C has each function of OpenCL.std");
        let ty = self.result()?;
        require!(ty.primitive_bits().is_some(), "`{name}` cannot make a `{ty}`");
        let traits = SIGNED.signed(!is_unsigned);
        let mut arguments: Vec<(Value, ParamTraits)> =
            self.operands(FIRST)?.into_iter().map(|value| (value, traits)).collect();
        if let Some((last, last_traits)) = arguments.last_mut() {
            if matches!(operation, Nan | Upsample | Shuffle | Shuffle2) {
                *last_traits = UNSIGNED;
            }
            if let Some(second_result) = operation.second_result(ty) {
                *last = self.repoint(*last, second_result)?;
            }
        }
        let value = self.builtin(name, ty, &arguments)?;
        if ty.scalar().is_float() { self.set_flags(value, Flags::FAST) } else { Ok(value) }
    }

    fn vector_load(&mut self, name: &str) -> Result<Value> {
        let ty = self.result()?;
        let (name, element) = sized_name(name, ty);
        let offset = self.operand_resized(FIRST, self.size_type())?;
        let address = self.address(FIRST + 1, element)?;
        self.builtin(&name, ty, &[(offset, UNSIGNED), (address, SIGNED.constant())])
    }

    fn vector_store(&mut self, name: &str) -> Result<Value> {
        let data = self.operand(FIRST)?;
        let unrounded = name.strip_suffix("_r");
        let (mut name, element) = sized_name(unrounded.unwrap_or(name), self.type_of(data));
        if unrounded.is_some() {
            let mode = self.inst.choice(FIRST + 3, FPRoundingMode::from_u32)?;
            name += Rounding::from_spirv(mode).suffix();
        }
        let offset = self.operand_resized(FIRST + 1, self.size_type())?;
        let address = self.address(FIRST + 2, element)?;
        self.builtin(&name, Type::VOID, &[(data, SIGNED), (offset, UNSIGNED), (address, SIGNED)])
    }

    /// A hint, so one that OpenCL C cannot give is dropped.
    fn prefetch(&mut self) -> Yield {
        let address = self.operand(FIRST)?;
        let count = self.operand_resized(FIRST + 1, self.size_type())?;
        let (pointee, space) = self.target_of(address)?;
        if space == GLOBAL && pointee.primitive_bits().is_some() {
            self.builtin(
                "prefetch",
                Type::VOID,
                &[(address, SIGNED.constant()), (count, UNSIGNED)],
            )?;
        }
        Ok(None)
    }

    fn printf(&mut self) -> Result<Value> {
        let mut arguments = self.operands(FIRST)?;
        let format = pointer(Type::I8, CONSTANT);
        arguments[0] = self.coerce(arguments[0], format)?;
        let ty =
            Type::new(TypeKind::Function { result: Type::I32, params: &[format], variadic: true });
        let signature = SignatureData { ty, ..SignatureData::new(Type::I32, &[format]) };
        self.call_named("printf", &arguments, |_| signature)
    }
}

/// `vload4` for `vloadn` of four lanes, and the type of the elements in memory.
fn sized_name(name: &str, ty: Type) -> (String, Type) {
    let lanes = ty.lanes().map(|lanes| lanes.to_string()).unwrap_or_default();
    let element = if name.contains("half") { Type::HALF } else { ty.scalar() };
    (format!("{}{lanes}", name.trim_end_matches('n')), element)
}
