//! What `noalias` and `!tbaa` promise.
//!
//! Only the source is held to these. A pass may move a load to where it breaks such a promise, as
//! long as nothing then uses the result.

use cranelift_entity::{PrimaryMap, entity_impl};
use respin::internal::ir::Md;
use rustc_hash::FxHashMap;

use super::accesses::Place;
use super::memory::ObjectId;
use super::value::Pointer;
use super::{Halt, too_open, undefined};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PromiseId(u32);
entity_impl!(PromiseId);

/// One `noalias` parameter, during one call: a byte that is written is accessed either only
/// through pointers based on it, or only through others.
struct Promise {
    /// What the argument was itself based on.
    parent: Option<PromiseId>,
    item: usize,
    object: ObjectId,
    /// By offset.
    uses: FxHashMap<usize, Uses>,
}

#[derive(Default)]
struct Uses {
    through_parameter: bool,
    through_others: bool,
    is_written: bool,
}

#[derive(Default)]
pub struct Aliasing {
    promises: PrimaryMap<PromiseId, Promise>,
    in_force: Vec<PromiseId>,
    /// The tag with which each byte has been accessed.
    tags: FxHashMap<(ObjectId, usize), Md>,
}

impl Aliasing {
    /// Starts the promise of a parameter that is given this pointer.
    pub fn promise(&mut self, item: usize, argument: Pointer) -> PromiseId {
        let Pointer { object, based_on: parent, .. } = argument;
        let id = self.promises.push(Promise { parent, item, object, uses: FxHashMap::default() });
        self.in_force.push(id);
        id
    }

    pub fn end(&mut self, promises: &[PromiseId]) {
        self.in_force.retain(|id| !promises.contains(id));
    }

    pub fn check(
        &mut self,
        item: usize,
        place: &Place,
        writes: bool,
        tbaa: Option<&Md>,
    ) -> Result<(), Halt> {
        for &id in &self.in_force {
            if self.promises[id].item != item || self.promises[id].object != place.object {
                continue;
            }
            let mut bases = std::iter::successors(place.based_on, |&id| self.promises[id].parent);
            let is_based = bases.any(|base| base == id);
            for offset in place.bytes.clone() {
                let uses = self.promises[id].uses.entry(offset).or_default();
                uses.through_parameter |= is_based;
                uses.through_others |= !is_based;
                uses.is_written |= writes;
                if uses.through_parameter && uses.through_others && uses.is_written {
                    return undefined("an access that breaks `noalias`");
                }
            }
        }
        match tbaa {
            Some(tag) if !is_char(tag) => self.check_tag(place, tag),
            _ => Ok(()),
        }
    }

    /// Stricter than LLVM, which lets some different tags alias. Such a run gives no verdict.
    fn check_tag(&mut self, place: &Place, tag: &Md) -> Result<(), Halt> {
        for offset in place.bytes.clone() {
            if self.tags.entry((place.object, offset)).or_insert_with(|| tag.clone()) != tag {
                return too_open("one byte is accessed with two `!tbaa` tags");
            }
        }
        Ok(())
    }
}

/// A tag is `{base type, access type, offset}`, and a type starts with its name.
fn is_char(tag: &Md) -> bool {
    let name = tag.operands().get(1).and_then(|ty| ty.operands().first());
    name.and_then(Md::as_str) == Some("omnipotent char")
}
