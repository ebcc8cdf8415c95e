//! Reads a private array that is only a copy of a constant from that constant.
//!
//! ```text
//! %t = alloca [256 x i32]
//! memcpy(%t, @table, 1024)    =>    %v = load i32, (@table + %i)
//! %v = load i32, (%t + %i)
//! ```
//!
//! clang initialises every local table like this. A load that comes before the copy would give
//! `undef`, so it may as well give the constant.

use rustc_hash::FxHashMap;

use crate::analysis::{Addresses, Root};
use crate::builtins::Operation;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::memory::{BlockWrite, LifetimeMarker, access_align, is_simple_access};

/// An `alloca` that one copy from a constant fills.
#[derive(Clone, Copy)]
struct Table {
    alloca: InstId,
    copy: InstId,
    source: Value,
    source_align: u64,
}

/// By `alloca`.
type Tables = FxHashMap<InstId, Table>;

/// An instruction that has a pointer into an `alloca` among its operands.
struct User {
    inst: InstId,
    alloca: InstId,
}

pub fn read_from_constants(pass: &mut PassState) {
    if !pass.editor.mentions(|name| name.operation() == Some(Operation::Memcpy)) {
        return;
    }
    let mut addresses = Addresses::default();
    let copies = pass.editor.placed_insts().filter_map(|it| Table::of(pass, &mut addresses, it));
    let mut tables: Tables = copies.map(|table| (table.alloca, table)).collect();
    if tables.is_empty() {
        return;
    }
    for user in keep_read_only(pass, &mut addresses, &mut tables) {
        if let Some(table) = tables.get(&user.alloca) {
            table.redirect(&mut pass.editor, pass.layout, user.inst);
        }
    }
    pass.editor.flush();
}

/// Drops the tables that anything else may write, and lists the users of the others among more.
fn keep_read_only(pass: &PassState, addresses: &mut Addresses, tables: &mut Tables) -> Vec<User> {
    let editor = &pass.editor;
    let mut users = Vec::new();
    for inst in editor.placed_insts() {
        let pointers = editor.operands(inst).iter().filter(|&&it| editor.type_of(it).is_pointer());
        for &pointer in pointers {
            let Some(alloca) = addresses.get(editor, pass.layout, pointer).alloca(editor) else {
                continue;
            };
            let Some(table) = tables.get(&alloca) else { continue };
            if inst == table.copy || only_reads(editor, inst) {
                users.push(User { inst, alloca });
            } else {
                tables.remove(&alloca);
            }
        }
    }
    users
}

/// Whether an instruction neither writes through its pointer nor minds its address space.
fn only_reads(function: &Function, inst: InstId) -> bool {
    match function[inst].op {
        Op::Gep(_) | Op::Cast(CastOp::BitCast) => function[inst].ty.is_pointer(),
        Op::Load(_) => is_simple_access(&function[inst]),
        Op::Debug(..) => true,
        _ => LifetimeMarker::of(function, inst).is_some(),
    }
}

impl Table {
    /// The table that an instruction fills, if it is such a copy.
    fn of(pass: &PassState, addresses: &mut Addresses, copy: InstId) -> Option<Table> {
        let PassState { editor, layout, .. } = pass;
        let write = BlockWrite::simple(editor, copy)?;
        let source = write.from()?;
        let to = addresses.get(editor, layout, write.to);
        let from = addresses.get(editor, layout, source);
        let alloca = to.alloca(editor)?;
        let Root::Global(name) = from.object else { return None };
        let (Op::Alloca(ty, _), []) = (editor[alloca].op, editor.operands(alloca)) else {
            return None;
        };
        let size = layout.alloc_size(ty)?;
        if editor.as_int(write.length) != Some(size) {
            return None;
        }
        // The copy may never run, so it proves nothing about its source.
        let variable = pass.context.variable(name)?;
        let is_whole_copy = variable.constant_value().is_some()
            && source.is_const()
            && to.object_offset() == Some(0)
            && from.object_offset() == Some(0)
            && layout.alloc_size(variable.ty) >= Some(size);
        let source_align = variable.placement.align().or(layout.align(variable.ty))?;
        is_whole_copy.then_some(Table { alloca, copy, source, source_align })
    }

    /// Makes one user of the `alloca` fit the constant, which may be in another address space.
    fn redirect(&self, editor: &mut Editor, layout: &DataLayout, user: InstId) {
        let source_type = editor.type_of(self.source);
        let moved = |ty: Type| ty.pointee().map_or(source_type, |it| source_type.repoint(it));
        let Inst { op, ty, .. } = editor[user];
        match op {
            Op::Load(access) => {
                let align = access_align(layout, access, ty).min(self.source_align);
                editor[user].op = Op::Load(Access::aligned(align));
            }
            Op::Gep(_) | Op::Cast(_) => editor[user].ty = moved(ty),
            _ => editor.remove(user),
        }
        if user == self.copy {
            let ty = moved(editor[self.alloca].ty);
            let start = editor.before(self.alloca).cast(CastOp::BitCast, self.source, ty);
            editor.replace(self.alloca, start);
        }
    }
}
