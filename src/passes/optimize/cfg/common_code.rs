//! Merges what both sides of a branch do: equal first instructions, and last stores to one place.

use crate::analysis::Cfg;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::effects::Does;
use crate::passes::optimize::memory::is_simple_access;

pub fn merge(pass: &mut PassState) {
    let cfg = Cfg::new(&pass.editor);
    for &block in &cfg.order {
        let branch = pass.editor.terminator(block);
        if let (Op::CondBr, &[_, left, right]) =
            (pass.editor[branch].op, pass.editor.operands(branch))
            && let Some(arms) = left.as_block().zip(right.as_block())
            && [arms.0, arms.1].iter().all(|&arm| cfg.predecessors(arm).len() == 1)
        {
            hoist(pass, block, arms);
        }
        if let &[left, right] = cfg.predecessors(block)
            && left != right
            && [left, right].iter().all(|&arm| cfg.position(arm) < cfg.position(block))
        {
            sink_store(pass, [left, right], block);
        }
    }
    if pass.has_changed() {
        pass.editor.flush();
    }
}

/// Nothing changes order, so even instructions with effects may move.
fn hoist(pass: &mut PassState, block: BlockId, (left, right): (BlockId, BlockId)) {
    let editor = &mut pass.editor;
    let (mut positions, mut moved) = ([0, 0], Vec::new());
    loop {
        let [a, b] = [(left, 0), (right, 1)].map(|(arm, side)| {
            let insts = &editor[arm].insts;
            positions[side] += insts[positions[side]..]
                .iter()
                .take_while(|&&inst| matches!(editor[inst].op, Op::Debug(..) | Op::Nop))
                .count();
            positions[side] += 1;
            insts[positions[side] - 1]
        });
        editor.refresh(a);
        editor.refresh(b);
        let (first, second) = (editor[a], editor[b]);
        let unshared = Flags::VOLATILE | Flags::MUSTTAIL;
        let is_same = (first.op, first.ty, first.attachments)
            == (second.op, second.ty, second.attachments)
            && editor.operands(a) == editor.operands(b)
            && !(first.op.is_terminator()
                || matches!(first.op, Op::Phi | Op::Alloca(..))
                || first.ty == Type::TOKEN)
            && !(first.flags | second.flags).intersects(unshared)
            && !pass.calls.effects_of(editor, a).does.intersects(Does::ACT | Does::CONVERGE);
        if !is_same {
            break;
        }
        editor[a].flags &= second.flags;
        if first.ty == Type::VOID {
            editor.remove(b)
        } else {
            editor.replace(b, a.into())
        }
        moved.push(a);
    }
    if moved.is_empty() {
        return;
    }
    let mut remaining = moved.iter().peekable();
    editor[left].insts.retain(|inst| remaining.next_if_eq(&inst).is_none());
    let end = editor[block].insts.len() - 1;
    editor[block].insts.splice(end..end, moved);
}

/// The arms may then be empty, or cheap enough for a select.
fn sink_store(pass: &mut PassState, arms: [BlockId; 2], join: BlockId) -> Option<()> {
    let last_store = |arm| {
        let mut code = pass.code(arm).rev();
        let (branch, store) = (code.next()?, code.next()?);
        let editor = &pass.editor;
        (editor[branch].op == Op::Br
            && matches!(editor[store].op, Op::Store(_))
            && is_simple_access(&editor[store]))
        .then_some(store)
    };
    let (a, b) = (last_store(arms[0])?, last_store(arms[1])?);
    let editor = &mut pass.editor;
    editor.refresh(a);
    editor.refresh(b);
    let (&[left, pointer], &[right, other]) = (editor.operands(a), editor.operands(b)) else {
        return None;
    };
    let (store, ty) = (editor[a], editor.type_of(left));
    let is_same = pointer == other
        && ty == editor.type_of(right)
        && (store.op, store.attachments) == (editor[b].op, editor[b].attachments);
    // SPIR-V has no phis of its handle types.
    (is_same && ty.primitive_bits().is_some()).then_some(())?;
    let phi = editor.create(Inst::new(Op::Phi, ty), &[left, arms[0].into(), right, arms[1].into()]);
    let merged = editor.create(store, &[phi.into(), pointer]);
    editor.remove(a);
    editor.remove(b);
    let after_phis = editor[join]
        .insts
        .iter()
        .position(|&inst| !matches!(editor[inst].op, Op::Phi | Op::Nop))?;
    editor[join].insts.splice(after_phis..after_phis, [phi, merged]);
    Some(())
}
