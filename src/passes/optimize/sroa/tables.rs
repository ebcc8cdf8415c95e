//! Reads a private array that is only a copy of a constant from that constant.

use rustc_hash::FxHashMap;

use crate::analysis::{Addresses, Root};
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::effects::Intrinsic;
use crate::passes::optimize::memory::{access_align, is_simple_access};

/// The copy that fills a whole `alloca`.
#[derive(Clone, Copy)]
struct Table {
    copy: InstId,
    source: Value,
    align: u64,
}

pub fn share(pass: &mut PassState) {
    let (editor, layout) = (&pass.editor, pass.layout);
    if !editor.mentions(|name| name.as_str().starts_with("llvm.memcpy.")) {
        return;
    }
    let insts = || editor.blocks.iter().flat_map(|block| &block.insts).copied();
    let mut addresses = Addresses::default();
    let mut tables: FxHashMap<InstId, Table> =
        insts().filter_map(|inst| table(pass, &mut addresses, inst)).collect();
    if tables.is_empty() {
        return;
    }
    let mut users = Vec::new();
    for user in insts() {
        for &operand in
            editor.operands(user).iter().filter(|&&operand| editor.type_of(operand).is_pointer())
        {
            let alloca = addresses.get(editor, layout, operand).alloca(editor);
            let Some(alloca) = alloca.filter(|alloca| tables.contains_key(alloca)) else {
                continue;
            };
            let only_reads = match editor[user].op {
                Op::Gep(_) | Op::Cast(CastOp::BitCast) => editor[user].ty.is_pointer(),
                Op::Load(_) => is_simple_access(&editor[user]),
                Op::Debug(..) => true,
                _ => {
                    user == tables[&alloca].copy
                        || matches!(
                            pass.calls.intrinsic(editor, user),
                            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
                        )
                }
            };
            if only_reads {
                users.push((user, alloca))
            } else {
                tables.remove(&alloca);
            }
        }
    }

    let editor = &mut pass.editor;
    for (user, alloca) in users {
        let Some(&Table { copy, source, align }) = tables.get(&alloca) else { continue };
        let (pointer, ty) = (editor.type_of(source), editor[user].ty);
        let moved = |ty: Type| ty.pointee().map_or(pointer, |pointee| pointer.repoint(pointee));
        match editor[user].op {
            Op::Load(access) => {
                editor[user].op =
                    Op::Load(Access::aligned(access_align(layout, access, ty).min(align)))
            }
            Op::Gep(_) | Op::Cast(_) => editor[user].ty = moved(ty),
            _ => editor.remove(user),
        }
        if user == copy {
            let ty = moved(editor[alloca].ty);
            let start = editor.before(alloca).cast(CastOp::BitCast, source, ty);
            editor.replace(alloca, start);
        }
    }
    editor.flush();
}

fn table(pass: &PassState, addresses: &mut Addresses, copy: InstId) -> Option<(InstId, Table)> {
    let (editor, layout) = (&pass.editor, pass.layout);
    let (Some(Intrinsic::Copy), &[to, source, length, _]) =
        (pass.calls.intrinsic(editor, copy), editor.arguments(copy))
    else {
        return None;
    };
    let (to, from) = (addresses.get(editor, layout, to), addresses.get(editor, layout, source));
    let (alloca, Root::Global(name)) = (to.alloca(editor)?, from.object) else { return None };
    let (Op::Alloca(ty, _), []) = (editor[alloca].op, editor.operands(alloca)) else { return None };
    let length = editor.as_int(length).filter(|&length| Some(length) == layout.alloc_size(ty))?;
    // The copy may never run, so it proves nothing about its source.
    let variable =
        pass.context.variable(name).filter(|variable| variable.constant_value().is_some())?;
    let fits = source.is_const()
        && [to, from].iter().all(|address| address.object_offset() == Some(0))
        && layout.alloc_size(variable.ty) >= Some(length);
    let align = variable.placement.align().or(layout.align(variable.ty))?;
    fits.then_some((alloca, Table { copy, source, align }))
}
