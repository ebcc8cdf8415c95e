//! Changing a function.
//!
//! | File | Job |
//! |--|--|
//! | this one | The [`Editor`], its protocol, and edits to single instructions and to the header |
//! | `blocks` | Where instructions stand, and where terminators lead |
//! | `phis` | The entries of phis |
//! | `markers` | Those of a shader's constructs |
//! | `tables` | Constants, attachments, names and declarations |
//! | `replacements` | Redirecting the uses of an instruction, without use lists |
//! | `finish` | The way back to canonical form |

mod blocks;
mod finish;
mod markers;
mod phis;
mod replacements;
mod tables;
#[cfg(test)]
mod tests;

use std::ops::{Deref, Index, IndexMut};

use self::blocks::Insertion;
use self::replacements::Replacements;
use self::tables::TableIndexes;
use super::*;

/// A function that is being changed. It dereferences to the [`Function`], for reading only.
///
/// There are no use lists. Three edits take constant time because they only leave a note:
///
/// | Edit | Stale until then | Brought up to date by |
/// |--|--|--|
/// | [`replace`](Editor::replace) | Its users' operands | [`refresh`](Editor::refresh) for one user, [`resolve`](Editor::resolve) for one value |
/// | [`remove`](Editor::remove) | Its block's list, which holds an [`Op::Nop`] | [`flush_blocks`](Editor::flush_blocks) |
/// | [`insert_before`](Editor::insert_before) | The anchor's block's list | The same |
///
/// [`flush`](Editor::flush) and [`finish`](Editor::finish) catch up with all three. Debug builds
/// panic if stale operands are read from the editor [unawares](Editor::allow_stale_reads), if a
/// removed instruction is edited, placed or left in use, and if an instruction stands twice or
/// before one that is in no block. An analysis that is given the `&Function` may meet stale
/// operands; it finds them to be `Nop`s, of which nothing is known.
///
/// The editor [counts](Editor::edit_count) the edits itself, so a pass cannot forget to report
/// one. Borrowing an instruction, its operands or a block mutably counts as an edit.
///
/// Ids stay valid until `finish`. Equal constants have equal [`Value`]s.
pub struct Editor {
    function: Function,
    indexes: TableIndexes,
    replacements: Replacements,
    insertions: Vec<Insertion>,
    edit_count: u64,
}

impl Editor {
    pub fn new(function: Function) -> Editor {
        Editor {
            function,
            indexes: TableIndexes::default(),
            replacements: Replacements::default(),
            insertions: Vec::new(),
            edit_count: 0,
        }
    }

    /// Edits a copy. It has room to grow, or the first new instruction would copy it all again.
    pub fn on_copy_of(function: &Function) -> Editor {
        fn roomy<T: Copy>(items: &[T]) -> Vec<T> {
            let mut copy = Vec::with_capacity(items.len() + items.len() / 4 + 16);
            copy.extend_from_slice(items);
            copy
        }
        Editor::new(Function {
            insts: roomy(&function.insts),
            pool: roomy(&function.pool),
            placement: function.placement.clone(),
            attachments: function.attachments.clone(),
            role: function.role.clone(),
            param_names: function.param_names.clone(),
            blocks: function.blocks.clone(),
            sites: function.sites.clone(),
            introduced: function.introduced.clone(),
            consts: function.consts.clone(),
            attachment_lists: function.attachment_lists.clone(),
            names: function.names.clone(),
            ..*function
        })
    }

    /// How often the code was edited. Debug records are not code, so that `-g` changes no decision.
    /// Nor is a constant or an instruction that was created but not placed.
    #[inline]
    pub fn edit_count(&self) -> u64 {
        self.edit_count
    }

    #[inline]
    fn count_edit_of(&mut self, inst: InstId) {
        self.edit_count += u64::from(!self.function[inst].op.is_debug());
    }

    /// Applies all pending insertions, removals and replacements.
    pub fn flush(&mut self) {
        self.flush_blocks();
        self.flush_operands();
    }

    /// Whether every insertion, removal and replacement has taken effect. It takes linear time.
    pub fn is_flushed(&self) -> bool {
        let is_current = |inst: InstId| {
            !self[inst].op.is_nop() && self.are_current(self.function.operands(inst))
        };
        self.insertions.is_empty() && self.placed_insts().all(is_current)
    }

    pub fn set_signature(&mut self, signature: Signature) {
        self.edit_count += 1;
        self.function.signature = signature;
    }

    pub fn param_names_mut(&mut self) -> &mut Vec<NameId> {
        &mut self.function.param_names
    }

    pub fn role_mut(&mut self) -> &mut Role {
        self.edit_count += 1;
        &mut self.function.role
    }

    /// The attachments of the function itself.
    pub fn attachments_mut(&mut self) -> &mut Vec<Attachment> {
        &mut self.function.attachments
    }

    pub fn sites_mut(&mut self) -> &mut Vec<Site> {
        &mut self.function.sites
    }

    /// Makes room for that many more instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.function.insts.reserve(insts);
        self.function.pool.reserve(insts * 2);
    }

    /// Creates an instruction that is in no block yet.
    #[inline]
    pub fn create(&mut self, inst: Inst, operands: &[Value]) -> InstId {
        let function = &mut self.function;
        let first = function.pool.len() as u32;
        function.pool.extend_from_slice(operands);
        function.insts.push(Inst { first, count: operands.len() as u32, ..inst });
        InstId(function.insts.len() as u32 - 1)
    }

    #[inline]
    pub fn operands_mut(&mut self, inst: InstId) -> &mut [Value] {
        self.count_edit_of(inst);
        self.function.operands_mut(inst)
    }

    #[inline]
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        debug_assert!(!self[inst].op.is_nop(), "a removed instruction is given operands");
        self.count_edit_of(inst);
        let function = &mut self.function;
        let fits = operands.len() <= function[inst].count as usize;
        function[inst].count = operands.len() as u32;
        if fits {
            function.operands_mut(inst).copy_from_slice(operands);
        } else {
            function[inst].first = function.pool.len() as u32;
            function.pool.extend_from_slice(operands);
        }
    }

    /// Gives a call another argument at that position.
    pub fn set_argument(&mut self, call: InstId, position: usize, argument: Value) {
        debug_assert!(position < self.function.arguments(call).len(), "no such argument");
        self.operands_mut(call)[1 + position] = argument;
    }

    /// Removes an instruction. Only debug records may still use it; they then get `poison`.
    #[inline]
    pub fn remove(&mut self, inst: InstId) {
        self.count_edit_of(inst);
        self.function[inst].op = Op::Nop;
        self.function[inst].count = 0;
    }
}

impl Deref for Editor {
    type Target = Function;

    #[inline]
    fn deref(&self) -> &Function {
        &self.function
    }
}

impl Index<InstId> for Editor {
    type Output = Inst;

    #[inline]
    fn index(&self, inst: InstId) -> &Inst {
        &self.function[inst]
    }
}

impl IndexMut<InstId> for Editor {
    #[inline]
    fn index_mut(&mut self, inst: InstId) -> &mut Inst {
        self.count_edit_of(inst);
        &mut self.function[inst]
    }
}

impl Index<BlockId> for Editor {
    type Output = Block;

    #[inline]
    fn index(&self, block: BlockId) -> &Block {
        &self.function[block]
    }
}

impl IndexMut<BlockId> for Editor {
    #[inline]
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        self.edit_count += 1;
        &mut self.function[block]
    }
}

impl Index<ConstId> for Editor {
    type Output = Const;

    #[inline]
    fn index(&self, constant: ConstId) -> &Const {
        &self.function[constant]
    }
}
