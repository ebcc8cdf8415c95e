//! Which object a pointer is into, and what follows from that for its accesses.

use rspirv::spirv::Op as Code;

use super::*;
use crate::front::spirv::decorations::Marks;
use crate::front::spirv::types::GENERIC;

/// How many casts and access chains are followed back to an object.
pub const MAX_STEPS: usize = 32;

#[derive(Default)]
pub struct ObjectFacts {
    /// The address spaces in which the function knows of a volatile object, as bits.
    volatile_spaces: u32,
    /// LLVM applies a marker to its whole variable, and a start that is left out keeps that dead.
    /// So one marker of anything else costs the function all of them.
    pub keeps_lifetimes: bool,
    /// The access chains so far that go through a packed struct.
    pub into_packed: FxHashSet<Id>,
}

#[derive(Clone, Copy, PartialEq)]
enum ObjectKind {
    ModuleVariable,
    LocalVariable,
    Parameter,
}

impl BodyTranslator<'_> {
    pub(super) fn find_object_facts(&mut self, code: &[Instruction]) {
        let is_marker =
            |inst: &&Instruction| matches!(inst.code, Code::LifetimeStart | Code::LifetimeStop);
        self.objects.keeps_lifetimes =
            code.iter().filter(is_marker).all(|&marker| self.marked_size(marker).is_some());
        self.objects.volatile_spaces = self.volatile_spaces();
    }

    pub(super) fn pointer_type(&self, id: Id) -> Option<Type> {
        match self.entity(id) {
            Entity::Variable { address, .. } => Some(address.ty),
            _ => self.ty(self.definition(id)?.ty).ok(),
        }
    }

    /// The size of the function's variable that a lifetime marker covers in full.
    pub(super) fn marked_size(&self, marker: Instruction) -> Option<u64> {
        let &[id, stated] = marker.operands else { return None };
        let size = |id| self.size(self.pointer_type(id)?.pointee()?).ok();
        let object = self.object(id);
        let marked = if stated == 0 { size(id)? } else { stated.into() };
        let whole = size(object)?;
        let is_local = self.object_kind(object) == Some(ObjectKind::LocalVariable);
        (is_local && marked >= whole).then_some(whole)
    }

    /// The alignment of an access that states none, unless it is that of the type.
    pub(super) fn implied_align(&self, id: Id) -> Option<u32> {
        let is_packed = || self.derivation(id).any(|id| self.objects.into_packed.contains(&id));
        self.decorations(id).alignment.or_else(|| is_packed().then_some(1))
    }

    /// The pointer from which an instruction derives its own.
    pub(super) fn derived_from(&self, id: Id) -> Option<Id> {
        use Code::*;
        let inst = self.definition(id)?;
        let derives =
            matches!(inst.code, Bitcast | CopyObject | PtrCastToGeneric | GenericCastToPtr)
                || matches!(inst.code, AccessChain | InBoundsAccessChain)
                || matches!(inst.code, PtrAccessChain | InBoundsPtrAccessChain);
        inst.operands.first().copied().filter(|_| derives)
    }

    /// The pointer itself, and those that it is derived from.
    fn derivation(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.derived_from(id)).take(MAX_STEPS)
    }

    /// The variable or parameter that a pointer is into, or else as far back as can be seen.
    pub(super) fn object(&self, id: Id) -> Id {
        self.derivation(id).last().unwrap_or(id)
    }

    fn object_kind(&self, id: Id) -> Option<ObjectKind> {
        if let Entity::Variable { .. } = self.entity(id) {
            return Some(ObjectKind::ModuleVariable);
        }
        match self.definition(id)?.code {
            Code::Variable => Some(ObjectKind::LocalVariable),
            Code::FunctionParameter => Some(ObjectKind::Parameter),
            _ => None,
        }
    }

    /// Whether two objects cannot overlap. A parameter may point at any but a local variable.
    pub(super) fn are_distinct(&self, first: Id, second: Id) -> bool {
        use ObjectKind::*;
        let kinds = self.object_kind(first).zip(self.object_kind(second));
        first != second
            && matches!(
                kinds,
                Some((LocalVariable, _) | (_, LocalVariable) | (ModuleVariable, ModuleVariable))
            )
    }

    fn volatile_spaces(&self) -> u32 {
        let ids = 0..self.meanings.len() as Id;
        let space = |id| self.pointer_type(id)?.address_space();
        let spaces = ids.filter(|&id| self.decorations(id).has(Marks::VOLATILE)).filter_map(space);
        let bits =
            |space: u32| if space == GENERIC { u32::MAX } else { 1u32 << space | 1 << GENERIC };
        spaces.fold(0, |all, space| all | bits(space))
    }

    /// Whether a pointer may be into an object that is decorated as volatile.
    pub(super) fn is_volatile(&self, id: Id, address: Value) -> bool {
        if self.objects.volatile_spaces == 0 {
            return false;
        }
        let object = self.object(id);
        let space = self.type_of(address).address_space().unwrap_or(GENERIC);
        match self.object_kind(object) {
            Some(_) => [id, object].iter().any(|&id| self.decorations(id).has(Marks::VOLATILE)),
            None => self.objects.volatile_spaces & 1 << space != 0,
        }
    }
}
