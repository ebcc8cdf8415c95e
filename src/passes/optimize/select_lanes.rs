//! Indexes a vector by selects, where the lane is not a constant.
//!
//! ```text
//! x = v[i];    =>    x = i == 1 ? v.y : i == 0 ? v.x : 0;
//! v[i] = x;    =>    v = (i == 0 ? x : v.x, i == 1 ? x : v.y);
//! ```
//!
//! A GPU cannot index its registers, so back ends store the vector to private memory. An index out of
//! range reads 0 and writes nothing, as it does when it is a constant. No branch is added.

use super::PassState;
use crate::analysis::KnownBits;
use crate::ir::*;
use crate::passes::Context;

const MAX_LANES: u32 = 16;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !function.inst_ids().any(|inst| VariableLane::of(function, inst).is_some()) {
        return None;
    }
    PassState::run(function, context, |pass| {
        let editor = &mut pass.editor;
        let mut bits = KnownBits::default();
        let accesses =
            editor.placed_insts().filter_map(|inst| Some((inst, VariableLane::of(editor, inst)?)));
        let accesses: Vec<(InstId, VariableLane)> = accesses.collect();
        let is_in_range: Vec<bool> = accesses
            .iter()
            .map(|(_, it)| bits.get(editor, it.index, it.index_width).max() < it.lanes.into())
            .collect();
        for ((inst, access), is_in_range) in accesses.into_iter().zip(is_in_range) {
            let result = access.expand(&mut editor.before(inst), is_in_range);
            editor.replace(inst, result);
        }
        editor.flush();
    })
}

/// An `extractelement` or an `insertelement`.
struct VariableLane {
    vector: Value,
    lanes: u32,
    index: Value,
    index_width: u32,
    inserted: Option<Value>,
}

impl VariableLane {
    fn of(function: &Function, inst: InstId) -> Option<VariableLane> {
        let (vector, inserted, index) = match (function[inst].op, function.operands(inst)) {
            (Op::ExtractElement, &[vector, index]) => (vector, None, index),
            (Op::InsertElement, &[vector, element, index]) => (vector, Some(element), index),
            _ => return None,
        };
        let ty = function.type_of(vector);
        let lanes = ty.lanes().filter(|&lanes| lanes <= MAX_LANES)?;
        let index_width = function.type_of(index).int_width().filter(|it| (8..=64).contains(it))?;
        let is_wanted = !index.is_const() && !ty.scalar().is_pointer();
        is_wanted.then_some(VariableLane { vector, lanes, index, index_width, inserted })
    }

    fn expand(&self, builder: &mut Builder, is_in_range: bool) -> Value {
        let [vector, index] = [self.vector, self.index].map(|value| builder.editor.resolve(value));
        let inserted = self.inserted.map(|value| builder.editor.resolve(value));
        let index_type = builder.type_of(index);
        // All comparisons must see the same index.
        let index = builder.inst(Op::Freeze, index_type, &[index]).into();
        let mut result = match inserted {
            Some(_) => vector,
            None => builder.editor.constant(Const::zero(builder.type_of(vector).scalar())),
        };
        for lane in 0..self.lanes {
            let position = builder.int(Type::I32, lane.into());
            let element = builder.extract_element(vector, position);
            if lane == 0 && is_in_range && inserted.is_none() {
                result = element;
                continue;
            }
            let number = builder.int(index_type, lane.into());
            let is_chosen = builder.icmp(IntPredicate::Eq, index, number);
            result = match inserted {
                Some(inserted) => {
                    let element = builder.select(is_chosen, inserted, element);
                    builder.insert_element(result, element, position)
                }
                None => builder.select(is_chosen, element, result),
            };
        }
        result
    }
}
