//! Variables, loads, stores and access chains, and what passes from a pointer to those made of it.

use rspirv::spirv::{MemoryAccess, StorageClass};

use super::*;
use crate::ir::shader::space_of_class;

const FUNCTION: u32 = space_of_class(StorageClass::Function as u32);
const PRIVATE: u32 = space_of_class(StorageClass::Private as u32);
const UNIFORM_CONSTANT: u32 = space_of_class(StorageClass::UniformConstant as u32);

impl BodyTranslator<'_> {
    pub(super) fn variable(&mut self) -> Result<Value> {
        self.refuse_decorations()?;
        if self.marks.intersects(Marks::ORDERED) {
            return Err(unsupported!("a volatile or coherent variable in a function"));
        }
        require!(self.block == BlockId::ENTRY, "OpVariable must stand in the first block");
        let pointer = self.result()?.ty;
        // Old versions of glslang declare a variable for a `void` result, and never use it.
        if is_unmodelled(pointer) {
            return Ok(self.editor.constant(Const::undef(pointer)));
        }
        let is_local = pointer.address_space() == Some(FUNCTION)
            && self.inst.word(0)? == StorageClass::Function as u32;
        let Some(ty) = pointer.pointee().filter(|_| is_local) else {
            return Err(invalid!("a function's variable cannot have type `{pointer}`"));
        };
        let alloca = self.create(Op::Alloca(ty, Align::UNSTATED), pointer, &[]);
        self.allocas.push(alloca);
        if self.inst.operands.len() > 1 {
            let initializer = self.operand(1)?.value;
            self.emit(Op::Store(Access::default()), Type::VOID, &[initializer, alloca.into()]);
        }
        Ok(alloca.into())
    }

    pub(super) fn load(&mut self) -> Result<Option<Value>> {
        let pointer = self.operand(0)?;
        let ty = self.result()?.ty;
        let inst = match self.plain_access(pointer, self.inst.rest(1)) {
            Some(_) if hides_contents(pointer.ty, ty) => self.generic(Some(Behavior::Reads))?,
            Some(access) => self.emit(Op::Load(access), ty, &[pointer.value]),
            None => {
                self.check_contents(pointer.ty, ty)?;
                return Ok(None);
            }
        };
        Ok(Some(inst.into()))
    }

    pub(super) fn store(&mut self) -> Result {
        let pointer = self.operand(0)?;
        let stored = self.operand(1)?;
        // Nothing but a store may use a conversion with `FPRoundingMode`, so no load may be given it.
        let is_decorated = stored.value.as_inst().is_some_and(|inst| {
            matches!(self.editor[inst].op, Op::Shader(_, operation) if !operation.decorations.is_empty())
        });
        match self.plain_access(pointer, self.inst.rest(2)) {
            Some(access) if !hides_contents(pointer.ty, stored.ty) && !is_decorated => {
                self.emit(Op::Store(access), Type::VOID, &[stored.value, pointer.value])
            }
            _ => {
                self.check_contents(pointer.ty, stored.ty)?;
                self.generic(None)?
            }
        };
        Ok(())
    }

    /// For an access that the verifier will not look into.
    fn check_contents(&self, pointer: Type, ty: Type) -> Result {
        let fits = pointer.pointee() == Some(ty) || hides_contents(pointer, ty);
        require!(fits, "{} needs a pointer to `{ty}`, not a `{pointer}`", self.inst);
        Ok(())
    }

    /// As a load and a store where those are valid, so that the variables can become values.
    pub(super) fn copy_memory(&mut self) -> Result {
        let to = self.operand(0)?;
        let from = self.operand(1)?;
        let are_pointers =
            [to.ty, from.ty].into_iter().all(|ty| ty.is_pointer() || is_unmodelled(ty));
        require!(are_pointers, "{} needs two pointers", self.inst);
        let is_plain = self.inst.rest(2).is_empty()
            && !(to.is_ordered || from.is_ordered || self.traits.has_storage_only_numbers);
        let ty = from.ty.pointee().filter(|&ty| !is_unmodelled(ty) && to.ty.pointee() == Some(ty));
        match ty {
            Some(ty) if is_plain => {
                let value = self.emit(Op::Load(Access::default()), ty, &[from.value]);
                self.emit(Op::Store(Access::default()), Type::VOID, &[value.into(), to.value])
            }
            _ => self.generic(None)?,
        };
        Ok(())
    }

    /// `None` if the access must stay as it is.
    #[inline]
    fn plain_access(&self, pointer: Operand, memory_operands: &[u32]) -> Option<Access> {
        const ALIGNED: u32 = MemoryAccess::ALIGNED.bits();
        match *memory_operands {
            _ if pointer.is_ordered => None,
            [] | [0] => Some(Access::default()),
            [ALIGNED, bytes] if bytes.is_power_of_two() => Some(Access::aligned(bytes.into())),
            _ => None,
        }
    }

    pub(super) fn access_chain(&mut self) -> Result<Option<Value>> {
        let base = self.operand(0)?;
        let result = self.result()?.ty;
        let Some(source) = base.ty.pointee() else {
            require!(is_unmodelled(base.ty), "{} needs a pointer, not `{}`", self.inst, base.ty);
            return Ok(None);
        };
        let mut operands = SmallVec::<[Value; 8]>::new();
        operands.extend([base.value, self.i32(0)]);
        let mut reached = source;
        for &id in self.inst.rest(1) {
            let index = self.operand_of(id)?;
            if is_unmodelled(reached) {
                return Ok(None);
            }
            // Any index gives an array's element, and none is past every struct's last field.
            let member = reached.member(self.editor.as_int(index.value).unwrap_or(u64::MAX));
            let missing = || invalid!("{} names no member of `{reached}`", self.inst);
            reached = member.ok_or_else(missing)?;
            operands.push(index.value);
        }
        if hides_contents(result, reached) {
            return Ok(None);
        }
        let fits = result.pointee() == Some(reached);
        require!(fits, "{} leads to a `{reached}`, but has type `{result}`", self.inst);
        let fits = result.address_space() == base.ty.address_space();
        require!(fits, "{} changes the storage class of its pointer", self.inst);
        Ok(Some(self.emit(Op::Gep(source), result, &operands).into()))
    }

    /// Gives a pointer or a handle what it takes over from the operands that it is made of.
    ///
    /// NonUniform belongs on the operand that an access uses. Producers put it on the index, which
    /// passes may replace by an equal value, so it is spread to all that the index leads to.
    pub(super) fn inherit_from_source(&mut self, defined: &mut Operand, result: TypeInfo) {
        use Code::*;
        let space = defined.ty.address_space();
        if space.is_none() && !result.traits.contains(TypeTraits::HANDLE) {
            return;
        }
        let inst = self.inst;
        let known = |id: &Id| self.operands.get(*id as usize).copied().flatten();
        let sources = match inst.code {
            AccessChain | InBoundsAccessChain | CopyObject | SampledImage | Image => inst.operands,
            Load | ImageTexelPointer => &inst.operands[..1],
            _ => &[],
        };
        if !matches!(space, Some(FUNCTION | PRIVATE)) {
            defined.is_non_uniform |= sources.iter().filter_map(known).any(|it| it.is_non_uniform);
        }
        defined.is_ordered |= match inst.code {
            AccessChain | InBoundsAccessChain | CopyObject => {
                sources.first().and_then(known).is_some_and(|base| base.is_ordered)
            }
            _ if matches!(space, Some(FUNCTION | UNIFORM_CONSTANT)) => false,
            // An untyped pointer may lead into a block of any type.
            _ if space.is_none() => true,
            _ => self.traits.has_ordered_memory,
        };
    }
}

/// Whether the type of a pointer does not say that it leads to a `ty`, and may do so all the same.
#[inline]
fn hides_contents(pointer: Type, ty: Type) -> bool {
    match pointer.pointee() {
        Some(pointee) => pointee != ty && is_unmodelled(pointee),
        None => is_unmodelled(pointer),
    }
}
