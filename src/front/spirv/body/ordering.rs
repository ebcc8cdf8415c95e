//! SPIR-V's memory scopes and semantics, as OpenCL C's scopes, orders and fence flags.

use rspirv::spirv::{MemorySemantics, Op as Code};

use super::*;
use crate::builtins::ordering::*;

/// A scope and semantics as OpenCL C's three arguments. Each is constant if SPIR-V's is.
#[derive(Clone, Copy)]
pub struct OrderingArguments {
    pub scope: Value,
    pub order: Value,
    pub flags: Value,
}

/// A row of a conversion. It applies to a value whose bits under `mask` are `key`.
#[derive(Clone, Copy)]
struct Rule {
    mask: u32,
    key: u32,
    answer: u64,
}

impl Rule {
    fn if_all_set(bits: MemorySemantics, answer: u64) -> Rule {
        Rule { mask: bits.bits(), key: bits.bits(), answer }
    }
}

impl BodyTranslator<'_> {
    /// Converts the operands at these two positions.
    pub(super) fn ordering(&mut self, scope: usize, semantics: usize) -> Result<OrderingArguments> {
        let scope = self.operand_resized(scope, Type::I32)?;
        let semantics = self.operand_resized(semantics, Type::I32)?;
        let flags = self.if_needed(|body| body.fence_flags(semantics))?;
        let fences_only_images =
            self.inst.code == Code::MemoryBarrier && self.editor.as_int(flags) == Some(IMAGE_FENCE);
        let scope = self.if_needed(|body| body.memory_scope(scope, fences_only_images))?;
        let order = self.if_needed(|body| body.memory_order(semantics))?;
        Ok(OrderingArguments { scope, order, flags })
    }

    fn memory_scope(&mut self, scope: Value, fences_only_images: bool) -> Result<Value> {
        let mut rules = Vec::new();
        for (answer, own) in SPIRV_SCOPES {
            let answer = match answer {
                ALL_DEVICES => continue,
                // OpenCL C has a work-item's scope for nothing else, and a wider one is right too.
                WORK_ITEM if !fences_only_images => WORK_GROUP,
                _ => answer,
            };
            rules.push(Rule { mask: u32::MAX, key: own as u32, answer });
        }
        self.convert_by(&rules, scope, ALL_DEVICES)
    }

    /// The strongest order that the semantics name.
    fn memory_order(&mut self, semantics: Value) -> Result<Value> {
        let mut rules = Vec::new();
        for (order, bits) in SPIRV_ORDERS {
            if order == ACQ_REL {
                let both_halves = MemorySemantics::ACQUIRE | MemorySemantics::RELEASE;
                rules.push(Rule::if_all_set(both_halves, ACQ_REL));
            }
            if order != RELAXED {
                rules.push(Rule::if_all_set(bits, order));
            }
        }
        self.convert_by(&rules, semantics, RELAXED)
    }

    /// The answer of the last rule that applies.
    fn convert_by(&mut self, rules: &[Rule], value: Value, default: u64) -> Result<Value> {
        if let Some(known) = self.editor.as_int(value) {
            let rule = rules.iter().rfind(|rule| known as u32 & rule.mask == rule.key);
            return Ok(self.i32(rule.map_or(default, |rule| rule.answer) as u32));
        }
        let mut result = self.i32(default as u32);
        for rule in rules {
            let masked = self.binary_with(BinaryOp::And, value, rule.mask.into())?;
            let applies = self.compare_with(IntPredicate::Eq, masked, rule.key.into())?;
            let answer = self.i32(rule.answer as u32);
            result = self.select(applies, answer, result);
        }
        Ok(result)
    }

    /// The `CLK_*_MEM_FENCE` flags for the memory that the semantics name.
    fn fence_flags(&mut self, semantics: Value) -> Result<Value> {
        if let Some(known) = self.editor.as_int(semantics) {
            let named = SPIRV_FENCES.iter().filter(|(_, bit)| known as u32 & bit.bits() != 0);
            return Ok(self.i32(named.map(|&(flag, _)| flag as u32).sum()));
        }
        let mut flags = None;
        for (flag, bit) in SPIRV_FENCES {
            let distance = bit.bits().ilog2() - flag.ilog2();
            let shifted = self.binary_with(BinaryOp::LShr, semantics, distance.into())?;
            let own = self.binary_with(BinaryOp::And, shifted, flag as i64)?;
            flags = Some(flags.map_or(own, |others| self.binary(BinaryOp::Or, others, own)));
        }
        Ok(flags.expect("there are three flags"))
    }
}
