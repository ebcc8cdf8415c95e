//! A shader's constants: the input's where it has them, and otherwise new ones.

use rspirv::spirv::Op as Opcode;

use super::ShaderLinker;
use crate::back::spirv::code::number_words;
use crate::back::spirv::fragment::Sign;
use crate::back::spirv::link::constants::MAX_MEMBERS;
use crate::back::spirv::link::sections::Section;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::shader::ShaderType;
use crate::ir::*;

impl ShaderLinker<'_> {
    /// A constant with this sign, or with whichever adds the fewest words.
    pub(super) fn constant(&mut self, constant: &Const, sign: Option<Sign>) -> Result<u32> {
        let is_signed = match (sign, &constant.kind) {
            (Some(sign), _) => self.is_signed(constant.ty, sign),
            (None, &ConstKind::Declared { is_signed, .. }) => is_signed,
            (None, _) => {
                let is_usual = self.is_signed(constant.ty, Sign::Usual);
                let has = |is_signed| self.is_declared(&(constant.clone(), is_signed));
                if has(is_usual) || !has(!is_usual) { is_usual } else { !is_usual }
            }
        };
        let key = (constant.clone(), is_signed);
        if let Some(&known) = self.constants.get(&key) {
            return Ok(known);
        }
        if constant.ty.scalar() == Type::I32 {
            self.signed_lead += if is_signed { 1 } else { -1 };
        }
        let id = match self.input.constant_ids.get(&key) {
            Some(&id) if self.is_shortest(constant, id) => self.globals.mark(id),
            _ => self.declare_constant(constant, is_signed)?,
        };
        self.constants.insert(key, id);
        Ok(id)
    }

    fn is_declared(&self, key: &(Const, bool)) -> bool {
        let is_marked = |&id| self.globals.is_marked(id);
        self.constants.contains_key(key) || self.input.constant_ids.get(key).is_some_and(is_marked)
    }

    /// A composite of zeros is longer than `OpConstantNull`.
    fn is_shortest(&self, constant: &Const, id: u32) -> bool {
        constant.kind != ConstKind::Zero
            || self.globals.is_marked(id)
            || self.globals.is_declared_by(id, Opcode::ConstantNull)
    }

    fn declare_constant(&mut self, constant: &Const, is_signed: bool) -> Result<u32> {
        let ty = ShaderType { ty: constant.ty, is_signed };
        match constant.kind {
            ConstKind::Int(0) if ty.ty == Type::I1 => self.declare(Opcode::ConstantFalse, ty, []),
            ConstKind::Int(_) if ty.ty == Type::I1 => self.declare(Opcode::ConstantTrue, ty, []),
            ConstKind::Int(bits) | ConstKind::Float(bits) => {
                let width = ty.ty.primitive_bits().unwrap_or_default() as u32;
                let extended = if is_signed { sign_extend(bits, width) as u64 } else { bits };
                self.declare(Opcode::Constant, ty, number_words(extended, width))
            }
            ConstKind::Zero => self.declare(Opcode::ConstantNull, ty, []),
            ConstKind::Undef => self.declare(Opcode::Undef, ty, []),
            ConstKind::Poison => self.constant(&Const::undef(ty.ty), Some(Sign::new(is_signed))),
            ConstKind::Aggregate(_) | ConstKind::Bytes(_) => self.composite(constant, ty),
            ConstKind::Global(name) if self.function_ids.contains_key(&name) => self.function(name),
            ConstKind::Global(name) => self.declared(name),
            ConstKind::Declared { symbol, is_signed: was_signed } => {
                let id = self.declared(symbol)?;
                if was_signed == is_signed || !ty.ty.scalar().is_int() {
                    return Ok(id);
                }
                // A shader's specialisation constants have no `OpBitcast`.
                let zero = self.constant(&Const::zero(ty.ty), Some(Sign::new(is_signed)))?;
                self.declare(Opcode::SpecConstantOp, ty, [Opcode::IAdd as u32, id, zero])
            }
            _ => Err(Refusal::vulkan_lacks("constant expressions")),
        }
    }

    /// What the input declares under this name.
    fn declared(&mut self, name: Symbol) -> Result<u32> {
        match self.input.symbol_ids.get(&name) {
            Some(&id) => Ok(self.globals.mark(id)),
            None => Err(Refusal::new(format!("`{name}` is used, but the module lacks it"))),
        }
    }

    fn composite(&mut self, constant: &Const, ty: ShaderType) -> Result<u32> {
        let count = constant.ty.member_count().unwrap_or_default();
        if count > MAX_MEMBERS as u64 {
            return Err(Refusal::past_limit(MAX_MEMBERS, "members in a value"));
        }
        let mut members: Vec<Const> = (0..count).filter_map(|it| constant.member(it)).collect();
        // Any number will do for one that is undefined, and a neighbour is declared already.
        let defined = members.iter().find(|member| !member.is_undefined()).cloned();
        let mut ids = Vec::with_capacity(members.len());
        for (member, index) in members.iter_mut().zip(0..) {
            if member.is_undefined() && member.ty.primitive_bits().is_some() {
                let neighbour = defined.clone().filter(|defined| defined.ty == member.ty);
                *member = neighbour.unwrap_or_else(|| Const::zero(member.ty));
            }
            let is_signed = ty.member(index).is_some_and(|member| member.is_signed);
            ids.push(self.constant(member, Some(Sign::new(is_signed)))?);
        }
        let opcode = match is_specialized(constant) {
            true => Opcode::SpecConstantComposite,
            false => Opcode::ConstantComposite,
        };
        self.declare(opcode, ty, ids)
    }

    fn declare(
        &mut self,
        opcode: Opcode,
        ty: ShaderType,
        operands: impl IntoIterator<Item = u32>,
    ) -> Result<u32> {
        let (type_id, id) = (self.type_id(ty)?, self.new_id());
        self.added.put(Section::Declarations, opcode, [type_id, id].into_iter().chain(operands));
        Ok(id)
    }
}

fn is_specialized(constant: &Const) -> bool {
    matches!(constant.kind, ConstKind::Declared { .. })
        || constant.children().iter().any(is_specialized)
}
