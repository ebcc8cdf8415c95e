//! A shader's types: the input's where it has them, and otherwise new ones.

use rspirv::spirv::Op as Opcode;
use rustc_hash::FxHashMap;

use super::ShaderLinker;
use super::globals::{opcode_of, words_in};
use crate::back::spirv::fragment::Sign;
use crate::back::spirv::link::sections::Section;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::ir::shader::{ShaderModule, ShaderType, storage_class_of};
use crate::ir::*;

/// The input's types that SPIR-V lets no module declare twice, by their opcodes and operands.
pub fn definitions(input: &ShaderModule) -> FxHashMap<Vec<u32>, u32> {
    use Opcode::*;
    let mut definitions = FxHashMap::default();
    for global in &input.globals {
        let words = words_in(input, &global.words);
        if let Some(opcode @ (TypeInt | TypeFloat | TypeVector | TypeMatrix | TypeFunction)) =
            opcode_of(words)
            && let [_, id, operands @ ..] = words
        {
            definitions.entry([&[opcode as u32], operands].concat()).or_insert(*id);
        }
    }
    definitions
}

impl ShaderLinker<'_> {
    pub(super) fn type_id(&mut self, ty: ShaderType) -> Result<u32> {
        if let Some(&id) = self.input.type_ids.get(&ty).or_else(|| self.types.get(&ty)) {
            return Ok(self.globals.mark(id));
        }
        let id = self.declare_type(ty)?;
        self.types.insert(ty, id);
        Ok(id)
    }

    /// `signs` has that of the result, and then those of the parameters.
    pub(super) fn function_type(&mut self, ty: Type, signs: &[Sign]) -> Result<u32> {
        let (result, params, _) = ty.as_function().expect("a function has a function type");
        let mut operands = Vec::new();
        for (&ty, &sign) in std::iter::once(&result).chain(params).zip(signs) {
            let is_signed = self.is_signed(ty, sign);
            operands.push(self.type_id(ShaderType { ty, is_signed })?);
        }
        Ok(self.define_type(Opcode::TypeFunction, &operands))
    }

    pub(super) fn is_signed(&mut self, ty: Type, sign: Sign) -> bool {
        let scalar = ty.scalar();
        match sign {
            _ if !scalar.is_int() || scalar == Type::I1 => false,
            Sign::Usual => self.is_usually_signed(scalar),
            _ => sign == Sign::Signed,
        }
    }

    /// The sign whose type is declared anyway or, if that leaves a choice, that of most constants.
    fn is_usually_signed(&mut self, ty: Type) -> bool {
        if let Some(&known) = self.usual_signs.get(&ty) {
            return known;
        }
        let [has_unsigned, has_signed] = [false, true].map(|is_signed| {
            let ty = ShaderType { ty, is_signed };
            let is_marked = |&id| self.globals.is_marked(id);
            self.types.contains_key(&ty) || self.input.type_ids.get(&ty).is_some_and(is_marked)
        });
        let is_signed = if has_signed == has_unsigned { self.signed_lead >= 0 } else { has_signed };
        self.usual_signs.insert(ty, is_signed);
        is_signed
    }

    fn declare_type(&mut self, whole: ShaderType) -> Result<u32> {
        let ShaderType { ty, is_signed } = whole;
        let lacks = || Refusal::vulkan_lacks(format_args!("type `{ty}` in this module"));
        let (opcode, operands) = match ty.kind() {
            _ if ty == Type::VOID => (Opcode::TypeVoid, Vec::new()),
            _ if ty == Type::I1 => (Opcode::TypeBool, Vec::new()),
            _ if ty == Type::FLOAT => (Opcode::TypeFloat, vec![32]),
            // Any other width takes a capability, which the input has if it has either sign.
            TypeKind::Int(width) => {
                let other = ShaderType { ty, is_signed: !is_signed };
                if width != 32 && !self.input.type_ids.contains_key(&other) {
                    return Err(lacks());
                }
                (Opcode::TypeInt, vec![width, is_signed.into()])
            }
            TypeKind::Vector { lanes, .. }
                if lanes <= 4 && lanes > 1 || self.has_vector_of(lanes) =>
            {
                (Opcode::TypeVector, vec![self.member_type(whole, 0)?, lanes])
            }
            TypeKind::Array { length: length @ 1..=0xffff_ffff, .. } => {
                let element = self.member_type(whole, 0)?;
                if ty.declaration().is_some_and(|declaration| declaration.is_matrix) {
                    (Opcode::TypeMatrix, vec![element, length as u32])
                } else {
                    let length = Const::int(Type::I32, length as i64);
                    (
                        Opcode::TypeArray,
                        vec![element, self.constant(&length, Some(Sign::Unsigned))?],
                    )
                }
            }
            TypeKind::Pointer { space, .. } => {
                let pointee = self.type_id(whole.pointee().ok_or_else(lacks)?)?;
                (Opcode::TypePointer, vec![storage_class_of(space), pointee])
            }
            TypeKind::Struct { fields, .. } => {
                let fields = (0..fields.len() as u64).map(|index| self.member_type(whole, index));
                (Opcode::TypeStruct, fields.collect::<Result<_>>()?)
            }
            _ => return Err(lacks()),
        };
        Ok(self.define_type(opcode, &operands))
    }

    fn has_vector_of(&self, lanes: u32) -> bool {
        self.input.type_ids.keys().any(|known| known.ty.lanes() == Some(lanes))
    }

    fn member_type(&mut self, whole: ShaderType, index: u64) -> Result<u32> {
        self.type_id(whole.member(index).expect("the type has this member"))
    }

    fn define_type(&mut self, opcode: Opcode, operands: &[u32]) -> u32 {
        let definition = [&[opcode as u32], operands].concat();
        if let Some(&id) = self.definitions.get(&definition) {
            return self.globals.mark(id);
        }
        let id = self.new_id();
        self.added.put(
            Section::Declarations,
            opcode,
            [id].into_iter().chain(operands.iter().copied()),
        );
        self.definitions.insert(definition, id);
        id
    }
}
