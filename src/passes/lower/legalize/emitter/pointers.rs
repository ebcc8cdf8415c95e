//! Addresses and accesses, for typed and opaque pointers alike.

use super::Emitter;
use crate::ir::*;

impl Emitter<'_> {
    /// The same address, as a pointer to `pointee`.
    pub fn repoint(&mut self, pointer: Value, pointee: Type) -> Value {
        self.bitcast(pointer, self.type_of(pointer).repoint(pointee))
    }

    /// The integer in which offsets from a pointer are computed.
    pub fn offset_type(&self, pointer: Value) -> Type {
        let space = self.type_of(pointer).address_space().unwrap_or_default();
        Type::int(self.limits.layout.index_bits(space))
    }

    /// The address of the element at `index`, in an array of `element`s that starts at `pointer`.
    pub fn element_address(&mut self, element: Type, pointer: Value, index: Value) -> Value {
        let first = self.repoint(pointer, element);
        if self.as_number(index) == Some(0) {
            return first;
        }
        self.inst(Op::Gep(element), self.type_of(first), &[first, index])
    }

    /// The address that lies `bytes` after `pointer`.
    pub fn advance(&mut self, pointer: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let offset = self.int(self.offset_type(pointer), bytes as i64);
        self.element_address(Type::I8, pointer, offset)
    }

    pub fn load(&mut self, ty: Type, pointer: Value, access: Access, flags: Flags) -> Value {
        let pointer = self.repoint(pointer, ty);
        self.flagged(Op::Load(access), ty, flags, &[pointer])
    }

    pub fn store(&mut self, value: Value, pointer: Value, access: Access, flags: Flags) {
        let pointer = self.repoint(pointer, self.type_of(value));
        self.flagged(Op::Store(access), Type::VOID, flags, &[value, pointer]);
    }

    /// The address of a new private variable.
    pub fn temporary(&mut self, ty: Type, align: u64) -> Value {
        let pointer = self.context.target().pointer(ty, self.limits.layout.alloca_space);
        let alloca = self.editor.create(Inst::new(Op::Alloca(ty, Align::new(align)), pointer), &[]);
        self.temporaries.push(alloca);
        alloca.into()
    }
}
