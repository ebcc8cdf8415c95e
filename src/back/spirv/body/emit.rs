//! Appending instructions, and noting what they need of the device.

use rspirv::spirv::{BuiltIn, Capability, Decoration, Op as Opcode, OpenclStd100Op, StorageClass};

use super::{Body, Term};
use crate::back::spirv::code::{Id, IdKind, Word, literal_string, string_words};
use crate::back::spirv::environment::{self, Version};
use crate::back::spirv::fragment::Item;
use crate::back::spirv::refusal::Result;
use crate::ir::*;

impl Body<'_> {
    /// An id for a result or a label.
    #[inline]
    pub fn new_id(&mut self) -> Id {
        self.fragment.local_count += 1;
        Id::local(self.fragment.local_count - 1)
    }

    /// Appends an instruction that has a result.
    #[inline]
    pub fn emit(&mut self, opcode: Opcode, ty: Type, operands: &[Word]) -> Term {
        let type_id = self.type_id(ty);
        Term { id: self.emit_with_type_id(opcode, type_id, operands), ty }
    }

    /// For a result whose type the IR lacks, such as a sampled image.
    #[inline]
    pub fn emit_with_type_id(&mut self, opcode: Opcode, type_id: Id, operands: &[Word]) -> Id {
        let id = self.new_id();
        let code = &mut self.fragment.code;
        code.open(opcode, operands.len() + 2);
        code.push(type_id.into());
        code.push(id.into());
        for &operand in operands {
            code.push(operand);
        }
        id
    }

    /// Appends an instruction that has no result.
    #[inline]
    pub fn emit_void(&mut self, opcode: Opcode, operands: &[Word]) {
        self.fragment.code.instruction(opcode, operands);
    }

    /// Appends an instruction of OpenCL.std. `ty` may be `void`.
    pub fn emit_std(&mut self, instruction: OpenclStd100Op, ty: Type, operands: &[Word]) -> Term {
        let mut all = smallvec::SmallVec::<[Word; 8]>::new();
        all.extend([self.item(Item::OpenClStd).into(), Word::Literal(instruction as u32)]);
        all.extend_from_slice(operands);
        self.emit(Opcode::ExtInst, ty, &all)
    }

    /// `id` is one of the function's own.
    pub fn decorate(&mut self, id: Id, decoration: Decoration, literals: &[u32]) {
        let decorations = &mut self.fragment.decorations;
        decorations.open(Opcode::Decorate, literals.len() + 2);
        decorations.push(id.into());
        decorations.push(Word::Literal(decoration as u32));
        for &literal in literals {
            decorations.push(Word::Literal(literal));
        }
    }

    /// Names an id, unless it is older than `first_new`, and so stands for another value too.
    #[inline]
    pub(super) fn name_if_new(&mut self, id: Id, first_new: u32, name: NameId) {
        let Some(escaped) = self.function.name_text(name) else { return };
        let is_new = matches!(id.kind(), IdKind::Local(number) if number >= first_new);
        if is_new && let Some(text) = literal_string(escaped) {
            let words = string_words(&text).map(Word::Literal);
            let operands: Vec<Word> = std::iter::once(id.into()).chain(words).collect();
            self.fragment.names.instruction(Opcode::Name, &operands);
        }
    }

    /// The address of a new private variable that holds a `ty`.
    pub fn temporary(&mut self, ty: Type) -> Term {
        let pointer = Type::new(TypeKind::Pointer { space: 0, pointee: Some(ty) });
        Term { id: self.variable_of_type(pointer), ty: pointer }
    }

    pub(super) fn variable_of_type(&mut self, pointer: Type) -> Id {
        let (type_id, id) = (self.type_id(pointer), self.new_id());
        let class = Word::Literal(StorageClass::Function as u32);
        self.fragment.head.instruction(Opcode::Variable, &[type_id.into(), id.into(), class]);
        id
    }

    /// The value of a built-in variable, which has type `ty`.
    pub fn load_built_in(&mut self, variable: BuiltIn, ty: Type) -> Term {
        let address = self.item(Item::BuiltIn(variable, ty));
        self.emit(Opcode::Load, ty, &[address.into()])
    }

    /// Declares a capability, with the version and the extension that it takes. Those of types are
    /// declared by linking.
    pub fn require(&mut self, capability: Capability) -> Result {
        self.fragment.needs.require(capability, &self.target.device)
    }

    /// `what` is the subject of the error, as in "an unsigned texel".
    pub fn require_version(&mut self, version: Version, what: &str) -> Result {
        self.fragment.needs.require_version(version, what, &self.target.device)
    }

    /// Whether [`require`](Body::require) would succeed.
    pub fn allows(&self, capability: Capability) -> bool {
        environment::has_capability(capability, &self.target.device)
    }

    pub fn allows_version(&self, version: Version) -> bool {
        environment::has_version(version, &self.target.device)
    }

    /// `size_t`.
    pub fn size_type(&self) -> Type {
        Type::int(self.target.layout.pointer_bits(0))
    }
}
