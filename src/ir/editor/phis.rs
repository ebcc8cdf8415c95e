//! The entries of phis. An entry is a value and the block that it comes from, as
//! [`Function::incoming`] lists them. A phi has one for each edge, so a source may repeat.

use smallvec::SmallVec;

use super::Editor;
use crate::ir::*;

impl Editor {
    /// Creates a phi that is in no block yet.
    pub fn create_phi(&mut self, ty: Type, entries: &[(Value, BlockId)]) -> InstId {
        self.create(Inst::new(Op::Phi, ty), &as_operands(entries))
    }

    /// Gives a phi just these entries.
    pub fn set_incoming(&mut self, phi: InstId, entries: &[(Value, BlockId)]) {
        debug_assert!(self[phi].op.is_phi(), "only a phi has entries");
        self.set_operands(phi, &as_operands(entries));
    }

    /// Adds entries after a phi's others. That may copy them all, so add many at once.
    pub fn add_incoming(&mut self, phi: InstId, entries: &[(Value, BlockId)]) {
        debug_assert!(self[phi].op.is_phi(), "only a phi has entries");
        let mut operands = SmallVec::<[Value; 8]>::from_slice(self.unresolved_operands(phi));
        operands.extend(as_operands(entries));
        self.set_operands(phi, &operands);
    }

    /// Removes a phi's entries for the sources that `is_taken` accepts, and returns them.
    pub fn take_incoming(
        &mut self,
        phi: InstId,
        is_taken: impl Fn(BlockId) -> bool,
    ) -> Vec<(Value, BlockId)> {
        let (taken, kept): (Vec<_>, Vec<_>) =
            self.incoming(phi).partition(|&(_, source)| is_taken(source));
        self.set_incoming(phi, &kept);
        taken
    }

    /// Gives a phi one entry, after its others, in place of all those for the `old` sources.
    pub fn replace_incoming(&mut self, phi: InstId, old: &[BlockId], value: Value, new: BlockId) {
        let others = self.incoming(phi).filter(|(_, source)| !old.contains(source));
        let entries: SmallVec<[_; 4]> = others.chain([(value, new)]).collect();
        self.set_incoming(phi, &entries);
    }

    /// A block's phis, in a list that does not borrow the editor.
    pub fn phi_list(&self, block: BlockId) -> SmallVec<[InstId; 8]> {
        self.phis(block).collect()
    }
}

fn as_operands(entries: &[(Value, BlockId)]) -> SmallVec<[Value; 8]> {
    entries.iter().flat_map(|&(value, source)| [value, source.into()]).collect()
}
