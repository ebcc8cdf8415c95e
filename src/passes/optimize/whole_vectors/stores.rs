//! Stores in one block that together write all of a vector become one, where the last of them is.

use rspirv::spirv::StorageClass;
use smallvec::SmallVec;

use super::{VectorAccess, VectorPlace, become_extraction};
use crate::ir::shader::storage_class_of;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::alias::{Aliases, Location};

/// How many vectors are followed at once.
const MAX_OPEN: usize = 8;

pub fn merge(pass: &mut PassState) {
    let mut aliases = Aliases::new(&pass.editor, &pass.calls, pass.context);
    let editor = &mut pass.editor;
    let mut open: Vec<OpenVector> = Vec::new();
    for block in editor.block_ids() {
        open.clear();
        for position in 0..editor[block].insts.len() {
            let inst = editor[block].insts[position];
            let effects = pass.calls.effects_of(editor, inst);
            if effects.has_side_effects() {
                open.clear();
                continue;
            }
            if !effects.reads_memory() && !effects.writes_memory() {
                continue;
            }
            let access =
                VectorAccess::of(editor, inst).filter(|it| is_mergeable(editor, &it.place));
            let own = access.as_ref().and_then(|access| {
                Some(open.remove(open.iter().position(|it| it.place == access.place)?))
            });
            open.retain(|vector| {
                !vector.stores.iter().any(|(_, written)| {
                    aliases.may_read(editor, inst, &effects, written)
                        || aliases.may_write(editor, inst, &effects, written)
                })
            });
            let Some(access) = access else { continue };
            if open.len() == MAX_OPEN {
                open.remove(0);
            }
            if editor.as_store(inst).is_some() {
                let mut vector = own.unwrap_or_else(|| OpenVector::at(access.place.clone()));
                vector.add_store(editor, &mut aliases, &access);
                open.push(vector);
            } else if let (Some(vector), Some(lane)) = (own, access.lane)
                && let Some(whole) = vector.whole
            {
                become_extraction(editor, inst, whole, lane);
                open.push(vector);
            }
        }
    }
    editor.flush_blocks();
}

/// A buffer may end within a vector, and then a store of a lane may count where one of all does not.
fn is_mergeable(function: &Function, place: &VectorPlace) -> bool {
    use StorageClass::*;
    let class = function.type_of(place.start).address_space().map(storage_class_of);
    matches!(class.and_then(StorageClass::from_u32), Some(Output | Function | Private | Workgroup))
}

/// A vector that was stored to, and that nothing else has touched since.
struct OpenVector {
    place: VectorPlace,
    stores: SmallVec<[(InstId, Location); 4]>,
    /// What it holds, if one store wrote all of it.
    whole: Option<Value>,
    /// Otherwise, what each lane holds.
    lanes: SmallVec<[Option<Value>; 4]>,
}

impl OpenVector {
    fn at(place: VectorPlace) -> OpenVector {
        let lanes = SmallVec::from_elem(None, place.ty.ty.lanes().unwrap_or(0) as usize);
        OpenVector { place, stores: SmallVec::new(), whole: None, lanes }
    }

    fn add_store(&mut self, editor: &mut Editor, aliases: &mut Aliases, access: &VectorAccess) {
        let store = access.inst;
        let Some(Store { value, .. }) = editor.as_store(store) else { return };
        self.whole = match access.lane {
            Some(lane) => self.with_lane(&mut editor.before(store), lane, value),
            None => Some(value),
        };
        if let Some(whole) = self.whole {
            for (earlier, _) in self.stores.drain(..) {
                editor.remove(earlier);
            }
            if access.lane.is_some() {
                let pointer = self.place.address(&mut editor.before(store));
                editor.set_operands(store, &[whole, pointer]);
                aliases.forget(store);
            }
        }
        self.stores.push((store, aliases.accessed(editor, store)));
    }

    /// The whole vector after a store of one lane, if all its lanes are now known.
    fn with_lane(&mut self, builder: &mut Builder, lane: u64, value: Value) -> Option<Value> {
        if let Some(whole) = self.whole {
            let index = builder.int(Type::I32, lane as i64);
            return Some(builder.insert_element(whole, value, index));
        }
        self.lanes[lane as usize] = Some(value);
        let lanes: SmallVec<[Value; 4]> = self.lanes.iter().copied().collect::<Option<_>>()?;
        let mut whole = builder.editor.constant(Const::undef(self.place.ty.ty));
        for (index, lane) in (0..).zip(lanes) {
            let index = builder.int(Type::I32, index);
            whole = builder.insert_element(whole, lane, index);
        }
        Some(whole)
    }
}
