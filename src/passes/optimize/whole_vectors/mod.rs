//! Has a shader load and store whole vectors in place of their lanes.
//!
//! ```text
//! %x = load &@position[0]               %v = load @position
//! store %x, &@color[0]          =>      store (insertelement (extractelement %v, 0) ...), @color
//! store %y, &@color[1]
//! ```
//!
//! In SPIR-V an extraction is shorter than a chain and a load, and a shuffle than several stores.
//! [`loads`] are widened only where nothing writes, and [`stores`] only to lanes that the same block
//! writes anyway, so no race is added. `simplify` then merges what is equal. No control flow changes.

mod loads;
mod stores;

use smallvec::SmallVec;

use super::memory::is_simple_access;
use super::{PassState, dce};
use crate::ir::shader::ShaderType;
use crate::ir::*;
use crate::passes::Context;

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !context.target().is_shader() {
        return None;
    }
    let mut loads_lane = false;
    let mut stores_lane = false;
    for inst in function.inst_ids() {
        if let Some(VectorAccess { place, lane: Some(_), .. }) = VectorAccess::of(function, inst) {
            let is_store = function.as_store(inst).is_some();
            stores_lane |= is_store;
            loads_lane |= !is_store && place.start.is_const();
        }
    }
    if !loads_lane && !stores_lane {
        return None;
    }
    PassState::run(function, context, |pass| {
        if loads_lane {
            pass.step(loads::widen);
        }
        if stores_lane {
            pass.step(stores::merge);
        }
        if pass.has_changed() {
            dce::sweep(pass);
        }
    })
}

/// A pointer, and the indices that lead from what it points at to a vector.
#[derive(Clone, PartialEq, Eq, Hash)]
struct VectorPlace {
    start: Value,
    indices: SmallVec<[Value; 4]>,
    ty: ShaderType,
}

/// A load or a store of a vector, or of one lane of it.
struct VectorAccess {
    inst: InstId,
    place: VectorPlace,
    /// It is within the vector.
    lane: Option<u64>,
}

impl VectorAccess {
    #[inline]
    fn of(function: &Function, inst: InstId) -> Option<VectorAccess> {
        let pointer = function.accessed_pointer(inst)?;
        let chain = pointer.as_inst().and_then(|chain| function.as_gep(chain));
        let (start, mut indices) = match chain {
            Some(chain) => (chain.base, chain.indices.get(1..)?),
            None => (pointer, &[][..]),
        };
        let mut ty = ShaderType::from(function.type_of(start)).pointee()?;
        let mut lane = None;
        for (position, &index) in indices.iter().enumerate() {
            if let Some(count) = ty.ty.lanes() {
                lane = Some(function.as_int(index).filter(|&lane| lane < count.into())?);
                indices = &indices[..position];
                break;
            }
            ty = ty.member(function.as_int(index).unwrap_or(0))?;
        }
        let is_non_uniform = |inst: InstId| function[inst].flags.contains(Flags::NON_UNIFORM);
        let is_plain = is_simple_access(&function[inst])
            && !is_non_uniform(inst)
            && !pointer.as_inst().is_some_and(is_non_uniform);
        (ty.ty.is_vector() && is_plain).then(|| {
            let place = VectorPlace { start, indices: SmallVec::from_slice(indices), ty };
            VectorAccess { inst, place, lane }
        })
    }
}

impl VectorPlace {
    /// A pointer to the whole vector.
    fn address(&self, builder: &mut Builder) -> Value {
        let start_type = builder.type_of(self.start);
        match (start_type.pointee(), start_type.address_space()) {
            (Some(contents), Some(space)) if !self.indices.is_empty() => {
                let operands =
                    [&[self.start, builder.int(Type::I32, 0)], &self.indices[..]].concat();
                builder.inst(Op::Gep(contents), self.ty.pointer(space), &operands).into()
            }
            _ => self.start,
        }
    }
}

/// Turns the load of a lane into its extraction from `vector`.
fn become_extraction(editor: &mut Editor, load: InstId, vector: Value, lane: u64) {
    let operands = [vector, editor.int(Type::I32, lane as i64)];
    editor[load].op = Op::ExtractElement;
    editor.set_operands(load, &operands);
}
