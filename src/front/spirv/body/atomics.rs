//! Atomics, barriers and fences: OpenCL 1.2's builtins where they promise as much, else 2.0's.

use rspirv::spirv::{MemorySemantics, Op as Code, Scope};

use super::calls::{ORDER, ParamTraits, SCOPE, SIGNED, UNSIGNED};
use super::*;
use crate::builtins::ordering::*;
use crate::front::spirv::types::{GENERIC, GLOBAL, LOCAL, pointer};

/// From `CLK_LOCAL_MEM_FENCE` and `CLK_GLOBAL_MEM_FENCE` to their bits in the semantics.
pub const FENCE_SHIFT: i64 = 8;

/// A scope and semantics as OpenCL C's three arguments. Each is constant if SPIR-V's is.
#[derive(Clone, Copy)]
struct Sync {
    scope: Value,
    order: Value,
    flags: Value,
}

impl BodyTranslator<'_> {
    pub(super) fn atomic(&mut self) -> Option<Yield> {
        use Code::*;
        let (old, new, is_signed) = match self.inst.code {
            ControlBarrier => return done(self.control_barrier()),
            MemoryBarrier => return done(self.sync(0, 1).and_then(|sync| self.fence(sync))),
            AtomicLoad => (None, "load", true),
            AtomicStore => (None, "store", true),
            AtomicFlagTestAndSet => (None, "flag_test_and_set", true),
            AtomicFlagClear => (None, "flag_clear", true),
            AtomicFAddEXT => (None, "fetch_add", true),
            AtomicFMinEXT => (None, "fetch_min", true),
            AtomicFMaxEXT => (None, "fetch_max", true),
            AtomicExchange => (Some("xchg"), "exchange", true),
            // SPIR-V's weak form may not fail spuriously either.
            AtomicCompareExchange | AtomicCompareExchangeWeak => {
                (Some("cmpxchg"), "compare_exchange_strong", true)
            }
            AtomicIIncrement => (Some("inc"), "fetch_add", true),
            AtomicIDecrement => (Some("dec"), "fetch_sub", true),
            AtomicIAdd => (Some("add"), "fetch_add", true),
            AtomicISub => (Some("sub"), "fetch_sub", true),
            AtomicSMin => (Some("min"), "fetch_min", true),
            AtomicUMin => (Some("min"), "fetch_min", false),
            AtomicSMax => (Some("max"), "fetch_max", true),
            AtomicUMax => (Some("max"), "fetch_max", false),
            AtomicAnd => (Some("and"), "fetch_and", true),
            AtomicOr => (Some("or"), "fetch_or", true),
            AtomicXor => (Some("xor"), "fetch_xor", true),
            _ => return None,
        };
        yields(self.atomic_operation(old, new, SIGNED.signed(is_signed)))
    }

    /// `old` and `new` are the operation's names in 1.2 and in 2.0.
    fn atomic_operation(
        &mut self,
        old: Option<&str>,
        new: &str,
        traits: ParamTraits,
    ) -> Result<Value> {
        let exchanges = old == Some("cmpxchg");
        let mut values = self.operands(if exchanges { 4 } else { 3 })?;
        // OpenCL C has the comparator first.
        values.reverse();
        let result = if self.inst.ty == 0 { Type::VOID } else { self.result()? };
        let ty = match values.first() {
            Some(&value) => self.type_of(value),
            None if new.starts_with("flag") => Type::I32,
            None => result,
        };
        if !(matches!(ty, Type::I32 | Type::I64) || ty.is_float()) {
            return Err(unsupported!("an atomic `{ty}`"));
        }
        let address = self.address(0, ty)?;
        let sync = self.sync(1, 2)?;
        let failure = if exchanges { Some(self.sync(1, 3)?.order) } else { None };
        let space = self.target_of(address)?.1;

        // The atomics of 1.2 are relaxed, and atomic for the whole device. In later versions they
        // promise only the work-group.
        let is_relaxed = |order| self.editor.as_int(order) == Some(RELAXED);
        let is_within_reach = match self.editor.as_int(sync.scope) {
            Some(DEVICE) => self.context.source.is_opencl1,
            scope => matches!(scope, Some(SUB_GROUP | WORK_GROUP)),
        };
        let is_old = is_relaxed(sync.order)
            && failure.is_none_or(is_relaxed)
            && (space == LOCAL || space == GLOBAL && is_within_reach)
            && (ty.is_int() || ty == Type::FLOAT && old == Some("xchg"));
        if let Some(name) = old.filter(|_| is_old) {
            let name = format!("{}_{name}", if ty == Type::I64 { "atom" } else { "atomic" });
            let mut arguments = vec![(address, traits.volatile())];
            arguments.extend(values.iter().map(|&value| (value, traits)));
            return self.builtin(&name, result, &arguments);
        }

        let mut arguments = vec![(self.atomic_address(address)?, traits.atomic())];
        let expected = exchanges.then(|| self.temporary(ty));
        if let Some(expected) = expected {
            self.store(values[0], expected);
            values[0] = self.atomic_address(expected)?;
        } else if matches!(old, Some("inc" | "dec")) {
            values.push(self.int(ty, 1)?);
        }
        arguments.extend(values.iter().map(|&value| (value, traits)));
        arguments.extend([sync.order].into_iter().chain(failure).map(|order| (order, ORDER)));
        arguments.push((sync.scope, SCOPE));
        let origin = self.pointer_type(self.object(self.inst.word(0)?));
        let space =
            origin.and_then(Type::address_space).filter(|_| space == GENERIC).unwrap_or(space);
        self.order_other_memory(sync, space, RELEASE)?;
        let returned = if exchanges { Type::I1 } else { result };
        let value = self.builtin(&format!("atomic_{new}_explicit"), returned, &arguments)?;
        self.order_other_memory(sync, space, ACQUIRE)?;
        Ok(expected.map_or(value, |expected| self.load(ty, expected)))
    }

    fn atomic_address(&mut self, address: Value) -> Result<Value> {
        if self.context.source.lacks_generic {
            return Ok(address);
        }
        Ok(self.pointer_cast(address, pointer(self.target_of(address)?.0, GENERIC)))
    }

    /// An atomic of OpenCL C orders only the memory that its object is in. If the semantics name
    /// more, a fence does the rest: the `half` that releases before it, the one that acquires after.
    fn order_other_memory(&mut self, sync: Sync, space: u32, half: u64) -> Result {
        let Some((flags, order)) =
            self.editor.as_int(sync.flags).zip(self.editor.as_int(sync.order))
        else {
            return Ok(());
        };
        let is_covered = match flags {
            0 => true,
            LOCAL_FENCE => space == LOCAL,
            GLOBAL_FENCE => space == GLOBAL,
            _ => false,
        };
        if !is_covered && (order == half || order >= ACQ_REL) {
            let order = self.i32(if order == SEQ_CST { order } else { half } as u32);
            self.fence(Sync { order, ..sync })?;
        }
        Ok(())
    }

    fn control_barrier(&mut self) -> Result<Value> {
        let group = self.group_name(0)?;
        let sync = self.sync(1, 2)?;
        let flags = self.editor.as_int(sync.flags);
        let scope = self.editor.as_int(sync.scope);
        // Local memory ends with the work-group, so no scope is wider for it.
        let is_old = flags.is_some_and(|flags| flags & !LOCAL_FENCE == 0)
            || matches!(scope, Some(SUB_GROUP | WORK_GROUP)) && self.lacks_images(sync);
        if group == "work_group" && is_old {
            return self.builtin("barrier", Type::VOID, &[(sync.flags, UNSIGNED)]);
        }
        let arguments = [(sync.flags, UNSIGNED), (sync.scope, SCOPE)];
        self.builtin(&format!("{group}_barrier"), Type::VOID, &arguments)
    }

    fn lacks_images(&self, sync: Sync) -> bool {
        let flags = self.editor.as_int(sync.flags);
        flags.map_or(self.context.source.is_opencl1, |flags| flags & IMAGE_FENCE == 0)
    }

    fn fence(&mut self, sync: Sync) -> Result<Value> {
        let is_old = self.editor.as_int(sync.scope) == Some(WORK_GROUP) && self.lacks_images(sync);
        let name = match self.editor.as_int(sync.order).filter(|_| is_old) {
            Some(ACQUIRE) => "read_mem_fence",
            Some(RELEASE) => "write_mem_fence",
            Some(ACQ_REL) => "mem_fence",
            // The 1.2 environment writes its one fence as sequentially consistent.
            Some(_) if self.context.source.is_opencl1 => "mem_fence",
            _ => {
                let arguments = [(sync.flags, UNSIGNED), (sync.order, ORDER), (sync.scope, SCOPE)];
                return self.builtin("atomic_work_item_fence", Type::VOID, &arguments);
            }
        };
        self.builtin(name, Type::VOID, &[(sync.flags, UNSIGNED)])
    }

    fn sync(&mut self, scope: usize, semantics: usize) -> Result<Sync> {
        use MemorySemantics as M;
        let scope = self.operand_resized(scope, Type::I32)?;
        let semantics = self.operand_resized(semantics, Type::I32)?;
        let flags = self.if_needed(|body| body.fence_flags(semantics))?;
        // OpenCL C has a work-item's scope for nothing else, and a wider one is always right.
        let fences_only_images =
            self.inst.code == Code::MemoryBarrier && self.editor.as_int(flags) == Some(IMAGE_FENCE);
        let scopes = [
            (Scope::Device, DEVICE),
            (Scope::Workgroup, WORK_GROUP),
            (Scope::Subgroup, SUB_GROUP),
            (Scope::Invocation, if fences_only_images { WORK_ITEM } else { WORK_GROUP }),
        ];
        let orders = [
            (M::ACQUIRE, ACQUIRE),
            (M::RELEASE, RELEASE),
            (M::ACQUIRE | M::RELEASE, ACQ_REL),
            (M::ACQUIRE_RELEASE, ACQ_REL),
            (M::SEQUENTIALLY_CONSISTENT, SEQ_CST),
        ];
        let scopes = scopes.map(|(own, to)| (u32::MAX, own as u32, to));
        let orders = orders.map(|(bits, to)| (bits.bits(), bits.bits(), to));
        let scope = self.if_needed(|body| body.look_up(scope, &scopes, ALL_DEVICES))?;
        let order = self.if_needed(|body| body.look_up(semantics, &orders, RELAXED))?;
        Ok(Sync { scope, order, flags })
    }

    /// The answer of the last row whose mask leaves its key of `value`.
    fn look_up(&mut self, value: Value, rows: &[(u32, u32, u64)], default: u64) -> Result<Value> {
        if let Some(known) = self.editor.as_int(value) {
            let row = rows.iter().rfind(|(mask, key, _)| known as u32 & mask == *key);
            return Ok(self.i32(row.map_or(default, |row| row.2) as u32));
        }
        rows.iter().try_fold(self.i32(default as u32), |otherwise, &(mask, key, answer)| {
            let masked = self.binary_with(BinaryOp::And, value, mask.into())?;
            let matches = self.compare_with(IntPredicate::Eq, masked, key.into())?;
            let answer = self.i32(answer as u32);
            Ok(self.select(matches, answer, otherwise))
        })
    }

    fn fence_flags(&mut self, semantics: Value) -> Result<Value> {
        let parts = [(FENCE_SHIFT, LOCAL_FENCE | GLOBAL_FENCE), (FENCE_SHIFT + 1, IMAGE_FENCE)];
        if let Some(known) = self.editor.as_int(semantics) {
            return Ok(self.i32(parts.iter().map(|(by, mask)| (known >> by & mask) as u32).sum()));
        }
        let [buffers, images] = parts.map(|(by, mask)| {
            let shifted = self.binary_with(BinaryOp::LShr, semantics, by)?;
            self.binary_with(BinaryOp::And, shifted, mask as i64)
        });
        Ok(self.binary(BinaryOp::Or, buffers?, images?))
    }
}
