use super::*;

/// `i32 f(i32 x)`, whose one block returns `second`.
struct Sample {
    editor: Editor,
    /// `x + x`
    first: InstId,
    /// `first + x`
    second: InstId,
    ret: InstId,
}

const X: Value = Value::param(0);

fn add() -> Inst {
    Inst::new(Op::Binary(BinaryOp::Add), Type::I32)
}

fn sample() -> Sample {
    let signature = SignatureData::new(Type::I32, &[Type::I32]).intern();
    let mut editor = Editor::new(Function::new(Symbol::new("f"), signature));
    let entry = editor.add_block();
    let first = editor.append(entry, add(), &[X, X]);
    let second = editor.append(entry, add(), &[first.into(), X]);
    let ret = editor.append(entry, Inst::new(Op::Ret, Type::VOID), &[second.into()]);
    Sample { editor, first, second, ret }
}

#[test]
fn a_chain_of_replacements_leads_to_its_end() {
    let Sample { mut editor, first, second, ret } = sample();
    editor.replace(second, first.into());
    editor.replace(first, X);
    assert!(!editor.is_flushed());
    editor.refresh(ret);
    assert_eq!(editor.operands(ret), [X]);
    editor.flush();
    assert!(editor.is_flushed());
    assert_eq!(editor[BlockId::ENTRY].insts, [ret]);
}

#[test]
fn instructions_stand_where_they_are_placed() {
    let Sample { mut editor, first, second, ret } = sample();
    let [early, late, last, after_phi] = [(); 4].map(|()| editor.create(add(), &[X, X]));
    let phi = editor.create_phi(Type::I32, &[]);
    editor.insert_before(second, early);
    editor.insert_before(second, late);
    editor.place_at_start(BlockId::ENTRY, &[phi]);
    editor.place_after_phis(BlockId::ENTRY, &[after_phi]);
    editor.place_before_terminator(BlockId::ENTRY, &[last]);
    editor.flush_blocks();
    let expected = [phi, after_phi, first, early, late, second, last, ret];
    assert_eq!(editor[BlockId::ENTRY].insts, expected);
}

#[test]
fn edits_leave_no_trace_in_the_finished_function() {
    let Sample { mut editor, first, second, .. } = sample();
    editor.int(Type::I32, 7);
    editor.add_block();
    let twin = editor.before(second).binary(BinaryOp::Add, X, X);
    editor.replace(first, twin);
    assert_eq!(editor.finish(), sample().editor.finish());
}

#[test]
fn what_changes_no_code_is_no_edit() {
    let Sample { mut editor, first, second, ret } = sample();
    let before = editor.edit_count();
    editor.create(add(), &[X, X]);
    editor.set_insts(BlockId::ENTRY, &[first, second, ret]);
    editor.take_insts_if(BlockId::ENTRY, |_, inst| inst.op.is_phi());
    editor.detach_all(first);
    let record = Inst::new(Op::Debug(DebugKind::Value, Attributes::NONE), Type::VOID);
    let record = editor.create(record, &[X]);
    editor.place_at_start(BlockId::ENTRY, &[record]);
    editor.remove(record);
    assert_eq!(editor.edit_count(), before);
    editor.set_operands(first, &[X, X]);
    assert!(editor.edit_count() > before);
}

#[cfg(debug_assertions)]
mod misuse {
    use super::*;

    #[test]
    #[should_panic = "are stale"]
    fn reading_stale_operands() {
        let Sample { mut editor, first, second, .. } = sample();
        editor.replace(first, X);
        editor.as_binary(second);
    }

    #[test]
    #[should_panic = "`ret` are stale"]
    fn reading_stale_operands_after_the_permission_has_ended() {
        let Sample { mut editor, first, second, ret } = sample();
        editor.allow_stale_reads();
        editor.replace(first, X);
        editor.operands(second);
        editor.flush();
        editor.replace(second, X);
        editor.operands(ret);
    }

    #[test]
    #[should_panic = "replaced twice"]
    fn replacing_twice() {
        let Sample { mut editor, first, second, .. } = sample();
        editor.replace(second, X);
        editor.replace(second, first.into());
    }

    #[test]
    #[should_panic = "a removed instruction is in use"]
    fn removing_what_is_used() {
        let Sample { mut editor, first, .. } = sample();
        editor.remove(first);
        editor.finish();
    }

    #[test]
    #[should_panic = "in no block"]
    fn inserting_before_an_unplaced_anchor() {
        let mut editor = sample().editor;
        let anchor = editor.create(add(), &[X, X]);
        editor.before(anchor).binary(BinaryOp::Add, X, X);
        editor.flush();
    }
}
