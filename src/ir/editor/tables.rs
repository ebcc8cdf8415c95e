//! The tables that instructions index: constants, attachment lists and names. Also the functions
//! that a pass introduces.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Editor;
use crate::ir::*;

/// Finds the entries of the tables by content. Most passes add to none, so each index is empty
/// until it is first needed.
#[derive(Default)]
pub(super) struct TableIndexes {
    consts: HashTable<ConstId>,
    attachment_lists: FxHashMap<Arc<[Attachment]>, AttachmentsId>,
    names: Option<FxHashSet<Arc<str>>>,
}

impl Editor {
    #[inline]
    pub fn constant(&mut self, constant: Const) -> Value {
        self.intern_constant(constant).into()
    }

    #[inline]
    pub(super) fn intern_constant(&mut self, constant: Const) -> ConstId {
        if self.indexes.consts.is_empty() {
            self.index_constants();
        }
        let consts = &mut self.function.consts;
        let entry = self.indexes.consts.entry(
            FxBuildHasher.hash_one(&constant),
            |id| consts[id.index()] == constant,
            |id| FxBuildHasher.hash_one(&consts[id.index()]),
        );
        let add = || {
            consts.push(constant);
            ConstId(consts.len() as u32 - 1)
        };
        *entry.or_insert_with(add).get()
    }

    #[cold]
    fn index_constants(&mut self) {
        let consts = &self.function.consts;
        let hash = |id: &ConstId| FxBuildHasher.hash_one(&consts[id.index()]);
        self.indexes.consts = HashTable::with_capacity(consts.len() + 8);
        for id in (0..consts.len() as u32).map(ConstId) {
            self.indexes.consts.insert_unique(hash(&id), id, hash);
        }
    }

    /// See [`Const::int`].
    #[inline]
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(Const::int(ty, value))
    }

    pub fn intern_attachments(&mut self, list: &[Attachment]) -> AttachmentsId {
        if list.is_empty() {
            return AttachmentsId::default();
        }
        let lists = &mut self.function.attachment_lists;
        let index = &mut self.indexes.attachment_lists;
        if index.is_empty() {
            index.extend(lists.iter().cloned().zip((1..).map(AttachmentsId)));
        }
        if let Some(&id) = index.get(list) {
            return id;
        }
        let list: Arc<[Attachment]> = list.into();
        lists.push(list.clone());
        let id = AttachmentsId(lists.len() as u32);
        index.insert(list, id);
        id
    }

    /// Attaches a node, in place of any of the same kind.
    pub fn attach(&mut self, inst: InstId, kind: Symbol, node: Md) {
        debug_assert!(!self[inst].op.is_nop(), "a removed instruction is given an attachment");
        let mut list = self.attachment_list(self[inst].attachments).to_vec();
        match list.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, old)) => *old = node,
            None => list.push((kind, node)),
        }
        self[inst].attachments = self.intern_attachments(&list);
    }

    /// Drops the attachment of that kind, if there is one.
    pub fn detach(&mut self, inst: InstId, kind: &str) {
        self.retain_attachments(inst, |(known, _)| *known != kind);
    }

    pub fn detach_all(&mut self, inst: InstId) {
        self.retain_attachments(inst, |_| false);
    }

    pub fn detach_all_but(&mut self, inst: InstId, kind: &str) {
        self.retain_attachments(inst, |(known, _)| *known == kind);
    }

    /// For an instruction that is to run on more paths than before. Attachments such as `!range` may
    /// state what only the branches around it made true; the accuracy that it needs stays the same.
    pub fn detach_path_facts(&mut self, inst: InstId) {
        self.detach_all_but(inst, "fpmath");
    }

    /// Drops the attachments that `keep` rejects.
    pub fn retain_attachments(&mut self, inst: InstId, keep: impl Fn(&Attachment) -> bool) {
        let list = self.attachment_list(self[inst].attachments);
        if !list.iter().all(&keep) {
            let kept: Vec<Attachment> = list.iter().filter(|it| keep(it)).cloned().collect();
            self[inst].attachments = self.intern_attachments(&kept);
        }
    }

    /// Adds a name that the caller knows to be free.
    pub fn add_name(&mut self, name: Arc<str>) -> NameId {
        if let Some(taken) = &mut self.indexes.names {
            taken.insert(name.clone());
        }
        self.function.names.push(name);
        NameId(self.function.names.len() as u32)
    }

    /// Adds `name`, with a number after it if it is taken. One counter serves the whole function.
    pub fn unique_name(&mut self, name: &str) -> NameId {
        let function = &mut self.function;
        let taken =
            self.indexes.names.get_or_insert_with(|| function.names.iter().cloned().collect());
        let mut unique: Arc<str> = name.into();
        while taken.contains(&unique) {
            function.last_suffix += 1;
            unique = format!("{name}{}", function.last_suffix).into();
        }
        self.add_name(unique)
    }

    /// Names an instruction; see [`unique_name`](Editor::unique_name). Other values stay as is.
    pub fn set_name(&mut self, value: Value, name: &str) {
        if let Some(inst) = value.as_inst() {
            self.function[inst].name = self.unique_name(name);
        }
    }

    /// The address of a function that a pass is about to call. If the module lacks the function,
    /// it is declared with `signature`; the caller checks that an existing one has that type.
    pub fn introduce(&mut self, name: Symbol, signature: Signature, target: &Target) -> Value {
        self.declare(name, signature);
        let ty = target.pointer(signature.ty, target.layout.program_space);
        self.constant(Const::global(ty, name))
    }

    /// Has the printer declare a function, if the module lacks it.
    pub fn declare(&mut self, name: Symbol, signature: Signature) {
        if self.introduced_signature(name).is_none() {
            self.function.introduced.push((name, signature));
        }
    }
}
