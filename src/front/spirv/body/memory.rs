//! Variables, addresses, loads, stores and copies.

use rspirv::spirv::{MemoryAccess, Op as Code};

use super::*;
use crate::front::spirv::binary::memory_operand_words;
use crate::front::spirv::decorations::{Marks, alignment};
use crate::front::spirv::types::{CONSTANT, GENERIC, PRIVATE, pointer};

/// The memory operands of one access.
#[derive(Clone, Copy, Default)]
struct MemoryOperands {
    is_volatile: bool,
    is_nontemporal: bool,
    align: Option<u32>,
}

/// The target or the source of a copy.
#[derive(Clone, Copy)]
struct CopyEnd {
    /// The variable or parameter that it is into.
    object: Id,
    address: Value,
    space: u32,
    align: Align,
    is_volatile: bool,
}

impl BodyTranslator<'_> {
    pub(super) fn memory(&mut self) -> Option<Yield> {
        use Code::*;
        match self.inst.code {
            Load => yields(self.load_operation()),
            Store => done(self.store_operation()),
            Variable => yields(self.variable()),
            AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain => {
                yields(self.access_chain())
            }
            CopyMemory | CopyMemorySized => done(self.copy()),
            LifetimeStart | LifetimeStop => done(self.lifetime()),
            PtrDiff => yields(self.difference()),
            SizeOf => yields(self.size_of()),
            _ => None,
        }
    }

    /// What a pointer points at, and its address space.
    pub(super) fn target_of(&self, address: Value) -> Result<(Type, u32)> {
        let ty = self.type_of(address);
        let target = ty.pointee().zip(ty.address_space());
        target.ok_or_else(|| invalid!("{} has a `{ty}` where it needs a pointer", self.inst))
    }

    /// A pointer operand, as a pointer to `pointee`.
    pub(super) fn address(&mut self, index: usize, pointee: Type) -> Result<Value> {
        let address = self.operand(index)?;
        self.repoint(address, pointee)
    }

    pub(super) fn repoint(&mut self, address: Value, pointee: Type) -> Result<Value> {
        require!(pointee.is_sized(), "there is no value of type `{pointee}`");
        let (_, space) = self.target_of(address)?;
        let ty = pointer(pointee, space);
        Ok(self.cast(CastOp::BitCast, address, ty))
    }

    pub(super) fn size(&self, ty: Type) -> Result<u64> {
        let size = is_defined(ty).then(|| self.layout().alloc_size(ty)).flatten();
        size.ok_or_else(|| invalid!("`{ty}` has no size"))
    }

    fn align(&self, ty: Type, stated: Option<u32>) -> Align {
        let natural = || is_defined(ty).then(|| self.layout().align(ty)).flatten();
        Align::new(stated.map(u64::from).or_else(natural).unwrap_or(1))
    }

    pub(super) fn load(&mut self, ty: Type, address: Value) -> Value {
        let access = Access { align: self.align(ty, None), ..Access::default() };
        self.emit(Op::Load(access), ty, &[address]).into()
    }

    pub(super) fn store(&mut self, value: Value, address: Value) {
        let access = Access { align: self.align(self.type_of(value), None), ..Access::default() };
        self.emit(Op::Store(access), Type::VOID, &[value, address]);
    }

    /// Private memory for a builtin to use.
    pub(super) fn temporary(&mut self, ty: Type) -> Value {
        let op = Op::Alloca(ty, self.align(ty, None));
        self.in_prologue(|body| body.emit(op, pointer(ty, PRIVATE), &[])).into()
    }

    fn variable(&mut self) -> Result<Value> {
        let ty = self.result()?;
        let Some(pointee) = ty.pointee().filter(|_| ty.address_space() == Some(PRIVATE)) else {
            return Err(invalid!("a function's variable has type `{ty}`"));
        };
        let decorations = self.decorations(self.inst.id);
        let align = self.align(pointee, decorations.alignment);
        let address = self.emit(Op::Alloca(pointee, align), ty, &[]).into();
        if self.inst.operands.len() > 1 {
            let value = self.operand_as(1, pointee)?;
            let access = Access { align, ..Access::default() };
            let store = self.emit(Op::Store(access), Type::VOID, &[value, address]);
            self.editor[store].flags.set(Flags::VOLATILE, decorations.has(Marks::VOLATILE));
        }
        Ok(address)
    }

    /// Reads the memory operands at `next`, if there are any, and moves past them.
    fn memory_operands(&self, next: &mut usize) -> Result<Option<MemoryOperands>> {
        let Some(&word) = self.inst.operands.get(*next) else { return Ok(None) };
        let mask = MemoryAccess::from_bits_retain(word);
        let is_aligned = mask.contains(MemoryAccess::ALIGNED);
        let align = if is_aligned { alignment(self.inst.word(*next + 1)?) } else { None };
        *next += memory_operand_words(mask);
        let is_volatile = mask.contains(MemoryAccess::VOLATILE);
        let is_nontemporal = mask.contains(MemoryAccess::NONTEMPORAL);
        Ok(Some(MemoryOperands { is_volatile, is_nontemporal, align }))
    }

    fn load_operation(&mut self) -> Result<Value> {
        if let Some(value) = self.load_builtin()? {
            return Ok(value);
        }
        self.access(self.result()?, None).map(Value::from)
    }

    fn store_operation(&mut self) -> Result<InstId> {
        let value = self.operand(1)?;
        self.access(self.type_of(value), Some(value))
    }

    fn access(&mut self, ty: Type, stored: Option<Value>) -> Result<InstId> {
        let id = self.inst.word(0)?;
        let address = self.address(0, ty)?;
        let mut next = 1 + usize::from(stored.is_some());
        let operands = self.memory_operands(&mut next)?.unwrap_or_default();
        let align = self.align(ty, operands.align.or_else(|| self.implied_align(id)));
        let access = Access { align, ..Access::default() };
        let inst = match stored {
            Some(value) => self.emit(Op::Store(access), Type::VOID, &[value, address]),
            None => self.emit(Op::Load(access), ty, &[address]),
        };
        if operands.is_volatile || self.is_volatile(id, address) {
            self.editor[inst].flags |= Flags::VOLATILE;
        }
        if operands.is_nontemporal {
            self.editor.attach(inst, Symbol::new("nontemporal"), Md::tuple([Md::i32(1)]));
        }
        Ok(inst)
    }

    fn access_chain(&mut self) -> Result<Value> {
        use Code::*;
        let mut operands = self.operands(0)?;
        let (source, _) = self.target_of(operands[0])?;
        require!(is_defined(source), "`{source}` has no size");
        if matches!(self.inst.code, AccessChain | InBoundsAccessChain) {
            operands.insert(1, self.i32(0));
        }
        // LLVM wants a field's number as an `i32`.
        let mut ty = Some(source);
        for index in operands.iter_mut().skip(2) {
            if let Some((_, is_packed)) = ty.and_then(Type::struct_body) {
                *index = self.resize(*index, Type::I32, false)?;
                self.objects.into_packed.extend(is_packed.then_some(self.inst.id));
            }
            ty = ty.and_then(|ty| ty.member(self.editor.as_int(*index).unwrap_or(0)));
        }
        let address = self.compute(Op::Gep(source), &operands)?;
        if let (Some(inst), InBoundsAccessChain | InBoundsPtrAccessChain) =
            (address.as_inst(), self.inst.code)
        {
            self.editor[inst].flags |= Flags::INBOUNDS;
        }
        Ok(address)
    }

    fn difference(&mut self) -> Result<Value> {
        let [left, right] = [self.operand(0)?, self.operand(1)?];
        let stride = self.pointee_size(left)?;
        let [left, right] =
            [left, right].map(|address| self.cast(CastOp::PtrToInt, address, self.size_type()));
        let bytes = self.binary(BinaryOp::Sub, left, right);
        let count = self.binary_with(BinaryOp::SDiv, bytes, stride as i64)?;
        self.resize(count, self.result()?, true)
    }

    fn size_of(&mut self) -> Result<Value> {
        let address = self.operand(0)?;
        self.int(self.result()?, self.pointee_size(address)? as i64)
    }

    fn pointee_size(&self, address: Value) -> Result<u64> {
        let (pointee, _) = self.target_of(address)?;
        self.size(pointee)
    }

    fn lifetime(&mut self) -> Result {
        let Some(size) = self.marked_size(self.inst).filter(|_| self.objects.keeps_lifetimes)
        else {
            return Ok(());
        };
        let size = self.int(Type::I64, size as i64)?;
        let bytes = self.address(0, Type::I8)?;
        let name = if self.inst.code == Code::LifetimeStart { "start" } else { "end" };
        let overload = [self.type_of(bytes)];
        self.intrinsic(&format!("lifetime.{name}"), &overload, Type::VOID, &[size, bytes]).map(drop)
    }

    fn copy(&mut self) -> Result {
        let is_sized = self.inst.code == Code::CopyMemorySized;
        let target = self.operand(0)?;
        let (pointee, _) = self.target_of(target)?;
        let unit = if is_sized { Type::I8 } else { pointee };
        let size = match is_sized {
            true => self.operand_resized(2, self.size_type())?,
            false => self.int(self.size_type(), self.size(pointee)? as i64)?,
        };
        // A second set of operands is the source's.
        let mut next = if is_sized { 3 } else { 2 };
        let first = self.memory_operands(&mut next)?.unwrap_or_default();
        let second = self.memory_operands(&mut next)?.unwrap_or(first);
        let to = self.copy_end(0, unit, first)?;
        let from = self.copy_end(1, unit, second)?;
        let is_volatile = to.is_volatile || from.is_volatile;
        let volatile = self.editor.constant(Const::bool(is_volatile));

        let target = self.repoint(to.address, Type::I8)?;
        let is_from_zeros =
            matches!(self.entity(from.object), Entity::Variable { is_zero: true, .. });
        // SPIR-V has no `memset`, so producers copy from a constant of zeros.
        let call = if is_from_zeros && !is_volatile {
            let overloads = [self.type_of(target), self.size_type()];
            let zero = self.int(Type::I8, 0)?;
            self.intrinsic("memset", &overloads, Type::VOID, &[target, zero, size, volatile])?
        } else {
            let source = self.repoint(from.address, Type::I8)?;
            let overloads = [self.type_of(target), self.type_of(source), self.size_type()];
            // Nor has it a `memmove`, and `llc` writes one as a copy.
            let name = if self.may_overlap(to, from) { "memmove" } else { "memcpy" };
            let call =
                self.intrinsic(name, &overloads, Type::VOID, &[target, source, size, volatile])?;
            self.state_align(call, 1, from.align);
            call
        };
        self.state_align(call, 0, to.align);
        Ok(())
    }

    /// The pointer operand at `index`, through which values of type `unit` are copied.
    fn copy_end(&mut self, index: usize, unit: Type, operands: MemoryOperands) -> Result<CopyEnd> {
        let id = self.inst.word(index)?;
        let address = self.value(id)?;
        let (_, space) = self.target_of(address)?;
        Ok(CopyEnd {
            object: self.object(id),
            address,
            space,
            align: self.align(unit, operands.align.or_else(|| self.implied_align(id))),
            is_volatile: operands.is_volatile || self.is_volatile(id, address),
        })
    }

    fn may_overlap(&self, to: CopyEnd, from: CopyEnd) -> bool {
        let may_share_space =
            to.space == from.space || to.space == GENERIC || from.space == GENERIC;
        may_share_space && from.space != CONSTANT && !self.are_distinct(to.object, from.object)
    }

    fn state_align(&mut self, call: Value, argument: usize, align: Align) {
        let value = AttributeValue::Int(align.bytes().unwrap_or(1));
        self.add_attribute(call, argument, Attribute { name: Symbol::new("align"), value });
    }
}

/// Whether a type has a size, without asking so of a struct that is only declared yet: the answer
/// would be remembered.
fn is_defined(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Array { element, .. } => is_defined(element),
        TypeKind::Named { .. } => ty.struct_body().is_some(),
        _ => true,
    }
}
