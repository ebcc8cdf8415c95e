//! Declaring constants.

use rspirv::spirv::{Capability, Op as Opcode};

use super::Linker;
use super::sections::Section;
use crate::analysis::{Step, gep_steps};
use crate::back::spirv::body::{binary_opcode, conversion_opcode, space_cast_opcode};
use crate::back::spirv::code::{MAX_INSTRUCTION_WORDS, number_words};
use crate::back::spirv::nulls::{is_computed, is_written_as_null};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{Handle, is_block};
use crate::ir::*;

/// As many as fit in an `OpConstantComposite`.
pub const MAX_MEMBERS: usize = MAX_INSTRUCTION_WORDS - 3;

impl Linker<'_> {
    /// Its type has typed pointers. Any variable that it mentions is declared on the way.
    pub(super) fn constant(&mut self, constant: &Const) -> Result<u32> {
        if let Some(&known) = self.constants.get(constant) {
            return Ok(known);
        }
        let id = self.declare_constant(constant)?;
        self.constants.insert(constant.clone(), id);
        Ok(id)
    }

    /// A variable may have such a name too.
    pub(super) fn is_block_body(&self, name: Symbol) -> bool {
        is_block(name) && !self.variables.contains(name)
    }

    fn declare_constant(&mut self, constant: &Const) -> Result<u32> {
        let ty = constant.ty;
        match &constant.kind {
            ConstKind::Int(0) if ty == Type::I1 => self.declare(Opcode::ConstantFalse, ty, []),
            ConstKind::Int(_) if ty == Type::I1 => self.declare(Opcode::ConstantTrue, ty, []),
            ConstKind::Int(bits) | ConstKind::Float(bits) => {
                let width = ty.primitive_bits().unwrap_or_default() as u32;
                self.declare(Opcode::Constant, ty, number_words(*bits, width))
            }
            ConstKind::Undef | ConstKind::Poison => self.declare(Opcode::Undef, ty, []),
            _ if constant.is_zero()
                || is_written_as_null(constant, &|name| self.is_block_body(name)) =>
            {
                let opcode = if has_null(ty) { Opcode::ConstantNull } else { Opcode::Undef };
                self.declare(opcode, ty, [])
            }
            ConstKind::Aggregate(_) | ConstKind::Bytes(_) => self.composite(constant),
            ConstKind::Global(name) => {
                let variable = self.variable(*name)?;
                if variable.pointer_type == self.value_type(ty)? {
                    return Ok(variable.id);
                }
                self.operation(Opcode::Bitcast, ty, &[variable.id])
            }
            ConstKind::Expr(expr) => self.expression(ty, expr),
            ConstKind::Wide(_) | ConstKind::Splat(_) => {
                Err(Refusal::lacks(format_args!("type `{ty}`")))
            }
            _ => Err(Refusal::lacks("addresses of code")),
        }
    }

    fn declare(
        &mut self,
        opcode: Opcode,
        ty: Type,
        operands: impl IntoIterator<Item = u32>,
    ) -> Result<u32> {
        let (type_id, id) = (self.value_type(ty)?, self.new_id());
        self.sections.put(Section::Declarations, opcode, [type_id, id].into_iter().chain(operands));
        Ok(id)
    }

    fn composite(&mut self, constant: &Const) -> Result<u32> {
        let count = constant.ty.member_count().unwrap_or_default();
        if count > MAX_MEMBERS as u64 {
            return Err(Refusal::past_limit(MAX_MEMBERS, "members in a value"));
        }
        let mut members = Vec::with_capacity(count as usize);
        for member in (0..count).filter_map(|index| constant.member(index)) {
            // Some consumers take no `OpUndef` among constants.
            let member = if member.is_undefined() { Const::zero(member.ty) } else { member };
            members.push(self.constant(&member)?);
        }
        let is_specialized = is_computed(constant, &|name| self.is_block_body(name));
        let opcode =
            if is_specialized { Opcode::SpecConstantComposite } else { Opcode::ConstantComposite };
        self.declare(opcode, constant.ty, members)
    }

    /// Only an initialiser has one: a function computes its own.
    fn expression(&mut self, ty: Type, expr: &ConstExpr) -> Result<u32> {
        let involves_boolean = expr.operands.iter().any(|it| it.ty.scalar() == Type::I1);
        match (expr.op, &expr.operands[..]) {
            (Op::Cast(CastOp::BitCast), [value]) => self.bitcast(value, ty),
            (Op::Cast(CastOp::AddrSpaceCast), [pointer]) => {
                let opcode = space_cast_opcode(pointer.ty, ty, self.target)?;
                let alike = pointer.ty.repoint(ty.pointee().unwrap_or(Type::I8));
                let pointer = self.bitcast(pointer, alike)?;
                self.operation(opcode, ty, &[pointer])
            }
            (Op::Cast(op), [value]) if !involves_boolean && ty.scalar() != Type::I1 => {
                let value = self.constant(value)?;
                self.operation(conversion_opcode(op), ty, &[value])
            }
            (Op::Binary(op), [left, right]) if !involves_boolean => {
                let operands = [self.constant(left)?, self.constant(right)?];
                self.operation(binary_opcode(op), ty, &operands)
            }
            (Op::Gep(element), [base, indices @ ..]) if ty.is_pointer() => {
                self.address(ty, element, base, indices)
            }
            (op, _) => Err(Refusal::lacks(format_args!("`{}` in an initialiser", op.keyword()))),
        }
    }

    fn operation(&mut self, opcode: Opcode, ty: Type, operands: &[u32]) -> Result<u32> {
        let words = [opcode as u32].into_iter().chain(operands.iter().copied());
        self.declare(Opcode::SpecConstantOp, ty, words)
    }

    fn bitcast(&mut self, value: &Const, ty: Type) -> Result<u32> {
        if let Some(name) = value.as_global() {
            return self.constant(&Const::global(ty, name));
        }
        let id = self.constant(value)?;
        if self.value_type(value.ty)? == self.value_type(ty)? {
            return Ok(id);
        }
        self.operation(Opcode::Bitcast, ty, &[id])
    }

    /// A `getelementptr`, as a number of bytes from its base. That suits stand-ins too.
    fn address(&mut self, ty: Type, element: Type, base: &Const, indices: &[Const]) -> Result<u32> {
        let numbers = indices.iter().map(Const::as_signed);
        let steps = gep_steps(&self.target.layout, element, numbers.clone());
        let mut offset = 0i64;
        for (step, number) in steps.zip(numbers) {
            offset = offset.wrapping_add(match (step, number) {
                (Some(Step::Field { offset }), _) => offset as i64,
                (Some(Step::Element { size }), Some(number)) => number.wrapping_mul(size as i64),
                _ => return Err(Refusal::lacks("such address in an initialiser")),
            });
        }
        if offset == 0 {
            return self.bitcast(base, ty);
        }
        let byte_pointer = base.ty.repoint(Type::I8);
        let offset = Const::int(Type::int(self.target.layout.pointer_bits(0)), offset);
        let operands = [self.bitcast(base, byte_pointer)?, self.constant(&offset)?];
        let moved = self.operation(Opcode::PtrAccessChain, byte_pointer, &operands)?;
        if self.value_type(byte_pointer)? == self.value_type(ty)? {
            return Ok(moved);
        }
        self.operation(Opcode::Bitcast, ty, &[moved])
    }

    pub(super) fn sampler(&mut self, operands: [u32; 3]) -> Result<u32> {
        self.require(Capability::LiteralSampler)?;
        let (type_id, id) = (self.handle_type(Handle::Sampler)?, self.new_id());
        let words = [type_id, id].into_iter().chain(operands);
        self.sections.put(Section::Declarations, Opcode::ConstantSampler, words);
        Ok(id)
    }
}

/// Whether `OpConstantNull` can have the type.
fn has_null(ty: Type) -> bool {
    match (Handle::of(ty), ty.kind()) {
        (Some(handle), _) => {
            matches!(
                handle,
                Handle::Event | Handle::DeviceEvent | Handle::ReserveId | Handle::Queue
            )
        }
        (None, TypeKind::Array { element, .. }) => has_null(element),
        (None, _) => {
            ty.struct_body().is_none_or(|(fields, _)| fields.iter().all(|&it| has_null(it)))
        }
    }
}

/// The same bytes, with each array that is too long for one instruction cut into a struct of
/// shorter ones. `None` if there is no such array.
pub fn in_chunks(constant: &Const) -> Option<Const> {
    const CHUNK: u64 = 1 << 15;
    let count = constant.ty.member_count()?;
    let as_struct = |members: Vec<Const>, packed| {
        let fields: Vec<Type> = members.iter().map(|member| member.ty).collect();
        Const::aggregate(Type::new(TypeKind::Struct { fields: &fields, packed }), members)
    };
    if count > MAX_MEMBERS as u64 && !constant.is_zero() && !constant.is_undefined() {
        let chunk = |start: u64| {
            let indices = start..count.min(start + CHUNK);
            let members: Vec<Const> = indices.filter_map(|index| constant.member(index)).collect();
            Const::aggregate(Type::array(members[0].ty, members.len() as u64), members)
        };
        return Some(as_struct((0..count).step_by(CHUNK as usize).map(chunk).collect(), false));
    }
    let ConstKind::Aggregate(members) = &constant.kind else { return None };
    let cut: Vec<Option<Const>> = members.iter().map(in_chunks).collect();
    if cut.iter().all(Option::is_none) {
        return None;
    }
    let members = cut.into_iter().zip(&**members).map(|(cut, whole)| cut.unwrap_or(whole.clone()));
    let is_packed = constant.ty.struct_body().is_some_and(|(_, is_packed)| is_packed);
    Some(as_struct(members.collect(), is_packed))
}
