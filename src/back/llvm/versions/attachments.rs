//! Metadata other than debug info. LLVM ignores a kind that it does not know, so this is only about
//! the newer forms of old kinds.

use crate::back::llvm::syntax::{Pointers, Syntax};
use crate::ir::*;

pub fn restate(editor: &mut Editor, syntax: Syntax) {
    let own = restate_list(&editor.attachments, syntax);
    *editor.attachments_mut() = own;

    let mut restated = filled_map(editor.attachment_list_count(), AttachmentsId::default());
    for id in (1..editor.attachment_list_count() as u32).map(AttachmentsId) {
        let list = restate_list(editor.attachment_list(id), syntax);
        restated[id] = editor.intern_attachments(&list);
    }
    for inst in editor.inst_ids() {
        let id = editor[inst].attachments;
        if id == AttachmentsId::default() {
            continue;
        }
        editor[inst].attachments = restated[id];
        if syntax.is_before(17) && editor[inst].ty.is_vector() {
            editor.detach(inst, "range");
        }
    }
}

fn restate_list(list: &[Attachment], syntax: Syntax) -> Vec<Attachment> {
    // A value outside its `!range` or the like is now poison, unless there is a `!noundef`. Up to
    // LLVM 16 it is undefined behaviour, which would be a promise that the input did not make.
    let would_promise_more =
        syntax.pointers == Pointers::MadeTyped && find_attachment(list, "noundef").is_none();
    let mut restated = Vec::new();
    for &(kind, ref md) in list {
        if would_promise_more && matches!(kind.as_str(), "range" | "nonnull" | "align") {
            continue;
        }
        restated.extend(restate_one(kind, md, syntax).map(|md| (kind, md)));
    }
    restated
}

fn restate_one(kind: Symbol, md: &Md, syntax: Syntax) -> Option<Md> {
    let says = |operand: &Md, word: &str| operand.as_str() == Some(word);
    match (kind.as_str(), md.operands()) {
        ("DIAssignID", _) if syntax.is_before(16) => None,
        // Before, it was only a list of strings.
        ("annotation", parts) if syntax.is_before(17) => {
            parts.iter().all(|part| part.as_str().is_some()).then(|| md.clone())
        }
        ("prof", [name, source, weights @ ..])
            if syntax.is_before(19) && says(source, "expected") =>
        {
            Some(Md::tuple([std::slice::from_ref(name), weights].concat()))
        }
        ("prof", [name, ..]) if syntax.is_before(22) && says(name, "unknown") => None,
        _ => Some(md.clone()),
    }
}

/// An entry of `!llvm.module.flags`, which is `!{behaviour, key, value}`.
pub fn module_flag(flag: &Md, metadata: &Metadata, syntax: Syntax) -> Md {
    /// When modules are linked, their values must agree.
    const AGREE: i64 = 1;
    /// When modules are linked, the least value holds.
    const MINIMUM: i64 = 8;
    match metadata.operands(flag) {
        [behaviour, key, value] if syntax.is_before(15) && behaviour.as_int() == Some(MINIMUM) => {
            Md::tuple([Md::i32(AGREE), key.clone(), value.clone()])
        }
        _ => flag.clone(),
    }
}
