//! Keeps source variables visible to a debugger once they have no address.
//!
//! A record that *declares* a variable's address turns into one that gives its *value* after each
//! store and at each phi. A part that holds less than the whole variable describes a fragment.

use rustc_hash::FxHashMap;

use super::parts::Slice;
use crate::analysis::ssa::VarId;
use crate::ir::*;
use crate::passes::optimize::ssa::NewPhi;

#[derive(Default)]
pub struct DebugValues {
    descriptions: SecondaryMap<VarId, Vec<Description>>,
}

/// A source variable, or a fragment of one, that a part holds.
#[derive(Clone)]
struct Description {
    variable: Md,
    expression: Md,
    origin: Origin,
}

impl DebugValues {
    /// Notes what `var` holds of the source variable that a record declares to live in its `alloca`.
    pub fn declare(
        &mut self,
        function: &Function,
        record: InstId,
        var: VarId,
        part: Slice,
        alloca_size: u32,
    ) {
        if let Some(description) = Description::of(function, record, part, alloca_size) {
            self.descriptions[var].push(description);
        }
    }

    /// Likewise in a shader, where `var` holds the member with these indices.
    pub fn declare_member(
        &mut self,
        function: &Function,
        record: InstId,
        var: VarId,
        path: &[u32],
    ) {
        let operand = |which: DebugOperand| function.attachment(record, which.keyword());
        let is_whole = operand(DebugOperand::Expression) == Some(&Md::expression([]));
        if is_whole && let Some(variable) = operand(DebugOperand::Variable) {
            self.descriptions[var].push(Description {
                variable: variable.clone(),
                expression: Md::expression(
                    path.iter().map(|&index| Md::Int(index.into())).collect::<Vec<_>>(),
                ),
                origin: function[record].origin,
            });
        }
    }

    /// Says before `anchor` that the source variables in `var` now have this value.
    #[inline]
    pub fn describe(&self, editor: &mut Editor, anchor: InstId, var: VarId, value: Value) {
        for Description { variable, expression, origin } in &self.descriptions[var] {
            let mut builder = editor.before(anchor);
            builder.origin = *origin;
            builder.debug_value(value, variable.clone(), expression.clone());
        }
    }

    pub fn describe_phis(&self, editor: &mut Editor, phis: &[NewPhi]) {
        let mut after_phis = FxHashMap::default();
        for phi in phis.iter().filter(|phi| !self.descriptions[phi.var].is_empty()) {
            let anchor = *after_phis
                .entry(phi.block)
                .or_insert_with(|| editor[phi.block].insts[editor.phis(phi.block).count()]);
            self.describe(editor, anchor, phi.var, phi.inst.into());
        }
        if !after_phis.is_empty() {
            editor.flush_blocks();
        }
    }
}

impl Description {
    fn of(function: &Function, record: InstId, part: Slice, alloca_size: u32) -> Option<Self> {
        let variable = function.attachment(record, DebugOperand::Variable.keyword())?.clone();
        if !is_plain_address(function.attachment(record, DebugOperand::Expression.keyword())?) {
            return None;
        }
        let total_bits = size_in_bits(&variable).unwrap_or(u64::from(alloca_size) * 8);
        let start = u64::from(part.offset) * 8;
        if start >= total_bits {
            return None;
        }
        let bits = (u64::from(part.size) * 8).min(total_bits - start);
        let expression = if bits == total_bits {
            Md::expression([])
        } else {
            let fragment = Md::word("DW_OP_LLVM_fragment");
            Md::expression([fragment, Md::Int(start.into()), Md::Int(bits.into())])
        };
        Some(Description { variable, expression, origin: function[record].origin })
    }
}

/// Whether an expression says no more than that the variable lies at the address.
fn is_plain_address(expression: &Md) -> bool {
    match expression.operands() {
        [] => true,
        // clang spells the address space of an OpenCL variable like this. A value has none.
        [Md::Word(push), _, _, Md::Word(last)] => {
            *push == "DW_OP_constu" && *last == "DW_OP_xderef"
        }
        _ => false,
    }
}

fn size_in_bits(variable: &Md) -> Option<u64> {
    let Md::Slot(slot) = variable else { return None };
    let SlotFacts::Variable { bits, .. } = slot.facts else { return None };
    bits
}
