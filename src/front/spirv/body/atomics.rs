//! Atomics: OpenCL 1.2's builtins where they promise as much, else 2.0's.

use rspirv::spirv::Op as Code;

use super::calls::{ORDER, ParamTraits, SCOPE, SIGNED};
use super::ordering::OrderingArguments;
use super::*;
use crate::builtins::ordering::*;
use crate::front::spirv::types::{GENERIC, GLOBAL, LOCAL, pointer};

/// What OpenCL C calls an atomic instruction, after `atomic_`.
#[derive(Clone, Copy)]
struct AtomicNames {
    legacy: Option<&'static str>,
    c11: &'static str,
}

/// The operands of an atomic instruction.
struct AtomicOperands {
    /// The type of the object.
    ty: Type,
    address: Value,
    /// What it stores, adds and so on.
    value: Option<Value>,
    comparison: Option<Comparison>,
    ordering: OrderingArguments,
    traits: ParamTraits,
}

/// What only a compare-exchange has.
#[derive(Clone, Copy)]
struct Comparison {
    expected: Value,
    failure_order: Value,
}

impl AtomicNames {
    fn of(code: Code) -> Option<AtomicNames> {
        use Code::*;
        let (legacy, c11) = match code {
            AtomicLoad => (None, "load"),
            AtomicStore => (None, "store"),
            AtomicFlagTestAndSet => (None, "flag_test_and_set"),
            AtomicFlagClear => (None, "flag_clear"),
            AtomicFAddEXT => (None, "fetch_add"),
            AtomicFMinEXT => (None, "fetch_min"),
            AtomicFMaxEXT => (None, "fetch_max"),
            AtomicExchange => (Some("xchg"), "exchange"),
            // SPIR-V's weak form may not fail spuriously either.
            AtomicCompareExchange | AtomicCompareExchangeWeak => {
                (Some("cmpxchg"), "compare_exchange_strong")
            }
            AtomicIIncrement => (Some("inc"), "fetch_add"),
            AtomicIDecrement => (Some("dec"), "fetch_sub"),
            AtomicIAdd => (Some("add"), "fetch_add"),
            AtomicISub => (Some("sub"), "fetch_sub"),
            AtomicSMin | AtomicUMin => (Some("min"), "fetch_min"),
            AtomicSMax | AtomicUMax => (Some("max"), "fetch_max"),
            AtomicAnd => (Some("and"), "fetch_and"),
            AtomicOr => (Some("or"), "fetch_or"),
            AtomicXor => (Some("xor"), "fetch_xor"),
            _ => return None,
        };
        Some(AtomicNames { legacy, c11 })
    }
}

impl BodyTranslator<'_> {
    pub(super) fn atomic(&mut self) -> Option<Yield> {
        let names = AtomicNames::of(self.inst.code)?;
        yields(self.atomic_operation(names))
    }

    fn atomic_operation(&mut self, names: AtomicNames) -> Result<Value> {
        let operands = self.atomic_operands()?;
        match names.legacy {
            Some(name) if self.fits_legacy_atomic(&operands)? => {
                self.legacy_atomic(name, &operands)
            }
            _ => self.c11_atomic(names.c11, &operands),
        }
    }

    fn atomic_operands(&mut self) -> Result<AtomicOperands> {
        use Code::*;
        let code = self.inst.code;
        let compares = matches!(code, AtomicCompareExchange | AtomicCompareExchangeWeak);
        let is_flag = matches!(code, AtomicFlagTestAndSet | AtomicFlagClear);
        // The pointer, the scope and the semantics come first. A comparison has two semantics.
        let value = self.operands(if compares { 4 } else { 3 })?.first().copied();
        let ty = match value {
            Some(value) => self.type_of(value),
            None if is_flag => Type::I32,
            None => self.result()?,
        };
        if !(matches!(ty, Type::I32 | Type::I64) || ty.is_float()) {
            return Err(unsupported!("an atomic `{ty}`"));
        }
        let address = self.address(0, ty)?;
        let ordering = self.ordering(1, 2)?;
        let mut comparison = None;
        if compares {
            let expected = self.operand_as(5, ty)?;
            comparison = Some(Comparison { expected, failure_order: self.ordering(1, 3)?.order });
        }
        let traits = SIGNED.signed(!matches!(code, AtomicUMin | AtomicUMax));
        Ok(AtomicOperands { ty, address, value, comparison, ordering, traits })
    }

    /// The atomics of 1.2 are relaxed, and atomic for the whole device. In later versions they
    /// promise only the work-group.
    fn fits_legacy_atomic(&self, operands: &AtomicOperands) -> Result<bool> {
        let AtomicOperands { ty, address, comparison, ordering, .. } = *operands;
        let is_relaxed = |order| self.editor.as_int(order) == Some(RELAXED);
        let (_, space) = self.target_of(address)?;
        let is_within_reach = match (space, self.editor.as_int(ordering.scope)) {
            (LOCAL, _) | (GLOBAL, Some(SUB_GROUP | WORK_GROUP)) => true,
            (GLOBAL, Some(DEVICE)) => self.context.source.is_opencl1,
            _ => false,
        };
        Ok(is_within_reach
            && is_relaxed(ordering.order)
            && comparison.is_none_or(|comparison| is_relaxed(comparison.failure_order))
            && (ty.is_int() || ty == Type::FLOAT && self.inst.code == Code::AtomicExchange))
    }

    fn legacy_atomic(&mut self, name: &str, operands: &AtomicOperands) -> Result<Value> {
        let AtomicOperands { ty, address, value, comparison, traits, .. } = *operands;
        let mut arguments = vec![(address, traits.volatile())];
        arguments.extend(comparison.map(|comparison| (comparison.expected, traits)));
        arguments.extend(value.map(|value| (value, traits)));
        let prefix = if ty == Type::I64 { "atom" } else { "atomic" };
        self.builtin(&format!("{prefix}_{name}"), self.result()?, &arguments)
    }

    fn c11_atomic(&mut self, name: &str, operands: &AtomicOperands) -> Result<Value> {
        let AtomicOperands { ty, address, value, comparison, ordering, traits } = *operands;
        let mut arguments = vec![(self.atomic_address(address)?, traits.atomic())];
        // C11 takes the expected value in memory, and leaves the old one there.
        let mut old_value = None;
        if let Some(Comparison { expected, .. }) = comparison {
            let place = self.temporary(ty);
            self.store(expected, place);
            arguments.push((self.atomic_address(place)?, traits));
            old_value = Some(place);
        }
        arguments.extend(value.map(|value| (value, traits)));
        if matches!(self.inst.code, Code::AtomicIIncrement | Code::AtomicIDecrement) {
            arguments.push((self.int(ty, 1)?, traits));
        }
        arguments.push((ordering.order, ORDER));
        arguments.extend(comparison.map(|comparison| (comparison.failure_order, ORDER)));
        arguments.push((ordering.scope, SCOPE));

        let returned = if comparison.is_some() { Type::I1 } else { self.result_or_void()? };
        let space = self.object_space(address)?;
        self.order_other_memory(ordering, space, RELEASE)?;
        let result = self.builtin(&format!("atomic_{name}_explicit"), returned, &arguments)?;
        self.order_other_memory(ordering, space, ACQUIRE)?;
        Ok(old_value.map_or(result, |place| self.load(ty, place)))
    }

    /// The pointer as C11's atomics take it: generic, if the source's language had that space.
    fn atomic_address(&mut self, address: Value) -> Result<Value> {
        if self.context.source.lacks_generic {
            return Ok(address);
        }
        let (pointee, _) = self.target_of(address)?;
        Ok(self.pointer_cast(address, pointer(pointee, GENERIC)))
    }

    /// The address space of the instruction's object, as far as can be seen behind a generic pointer.
    fn object_space(&self, address: Value) -> Result<u32> {
        let (_, space) = self.target_of(address)?;
        if space != GENERIC {
            return Ok(space);
        }
        let origin = self.pointer_type(self.object(self.inst.word(0)?));
        Ok(origin.and_then(Type::address_space).unwrap_or(GENERIC))
    }

    /// An atomic of OpenCL C orders only the memory that its object is in. If the semantics name
    /// more, a fence does the rest: the `half` that releases before it, the one that acquires after.
    fn order_other_memory(&mut self, ordering: OrderingArguments, space: u32, half: u64) -> Result {
        let Some(flags) = self.editor.as_int(ordering.flags) else { return Ok(()) };
        let Some(order) = self.editor.as_int(ordering.order) else { return Ok(()) };
        let is_covered = match flags {
            0 => true,
            LOCAL_FENCE => space == LOCAL,
            GLOBAL_FENCE => space == GLOBAL,
            _ => false,
        };
        if !is_covered && (order == half || order >= ACQ_REL) {
            let order = self.i32(if order == SEQ_CST { order } else { half } as u32);
            self.fence(OrderingArguments { order, ..ordering })?;
        }
        Ok(())
    }
}
