//! The `OpenCL.std` instructions.

use rspirv::spirv::FPRoundingMode;

use super::calls::{ParamTraits, SIGNED, UNSIGNED};
use super::conversions::rounding_suffix;
use super::*;
use crate::front::spirv::binary::extended;
use crate::front::spirv::types::{CONSTANT, GLOBAL, pointer};

/// The index of an extended instruction's first operand.
const FIRST: usize = 2;

impl BodyTranslator<'_> {
    pub(super) fn extended(&mut self) -> Yield {
        let name = extended(self.inst.word(1)?)?.opname;
        match name {
            "prefetch" => self.prefetch(),
            "printf" => self.printf().map(Some),
            _ if name.starts_with("vload") => self.vector_load(name).map(Some),
            _ if name.starts_with("vstore") => self.vector_store(name).map(Some),
            _ => self.math(name).map(Some),
        }
    }

    fn math(&mut self, name: &str) -> Result<Value> {
        let (name, traits) = match (name, name.split_at_checked(2)) {
            ("fclamp", _) => ("clamp", SIGNED),
            ("fmax_common", _) => ("max", SIGNED),
            ("fmin_common", _) => ("min", SIGNED),
            ("nan", _) => (name, UNSIGNED),
            (_, Some(("s_", rest))) => (rest, SIGNED),
            (_, Some(("u_", rest))) => (rest, UNSIGNED),
            _ => (name, SIGNED),
        };
        let ty = self.result()?;
        let values = self.operands(FIRST)?;
        require!(ty.primitive_bits().is_some(), "`{name}` cannot make a `{ty}`");
        let mut arguments: Vec<(Value, ParamTraits)> =
            values.iter().map(|&value| (value, traits)).collect();
        let last = arguments.len() - 1;
        match name {
            "upsample" | "shuffle" | "shuffle2" => arguments[last].1 = UNSIGNED,
            "fract" | "modf" | "sincos" => arguments[last].0 = self.address(FIRST + last, ty)?,
            "frexp" | "lgamma_r" | "remquo" => {
                arguments[last].0 = self.address(FIRST + last, ty.with_scalar(Type::I32))?;
            }
            _ => {}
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
            name += rounding_suffix(self.inst.choice(FIRST + 3, FPRoundingMode::from_u32)?);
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
