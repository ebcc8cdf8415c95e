//! The least caller of the simplifier: it numbers values, and removes what is dead.

use respin::internal::ir::*;
use respin::internal::passes::optimize::rules::{Outcome, Rule, Simplifier};

/// The simplified form of a function of one block, and the rules that fired.
pub fn simplify(function: &Function, target: &Target) -> (Function, Vec<Rule>) {
    let simplifier = Simplifier::new(function, target);
    let editor = Editor::new(function.clone());
    let mut walk = Walk { editor, simplifier, placed: Vec::new(), fired: Vec::new() };
    function[BlockId(0)].insts.iter().for_each(|&inst| walk.visit(inst));

    let Walk { mut editor, placed, fired, .. } = walk;
    let mut is_used = vec![false; editor.inst_count()];
    for &inst in placed.iter().rev() {
        if is_used[inst.index()] || matches!(editor[inst].op, Op::Store(_) | Op::Ret) {
            let used = editor.operands(inst).iter().filter_map(|value| value.as_inst());
            used.for_each(|inst| is_used[inst.index()] = true);
        } else {
            editor.remove(inst);
        }
    }
    editor[BlockId(0)].insts = placed;
    (editor.finish(), fired)
}

struct Walk {
    editor: Editor,
    simplifier: Simplifier,
    placed: Vec<InstId>,
    fired: Vec<Rule>,
}

impl Walk {
    fn visit(&mut self, inst: InstId) {
        self.editor.refresh(inst);
        if self.editor[inst].ty == Type::VOID {
            return self.placed.push(inst);
        }
        loop {
            let (mut created, count) = (Vec::new(), self.editor.inst_count());
            let outcome = self.simplifier.simplify(&mut self.editor, inst, &mut created);
            assert_eq!(self.editor.inst_count(), count + created.len());
            assert!(outcome == Outcome::Changed || created.is_empty());
            if outcome == Outcome::Unchanged {
                break;
            }
            self.fired.extend(self.simplifier.last_rule());
            assert!(self.fired.len() < 200, "the rules do not end: {:?}", &self.fired[180..]);
            if let Outcome::Replace(value) = outcome {
                return self.replace(inst, value);
            }
            created.into_iter().for_each(|helper| self.visit(helper));
            self.editor.refresh(inst);
        }
        let key =
            |inst: InstId| (self.editor[inst].op, self.editor[inst].ty, self.editor.operands(inst));
        match self.placed.iter().find(|&&earlier| key(earlier) == key(inst)) {
            Some(&earlier) => {
                let flags = self.editor[inst].flags;
                self.editor[earlier].flags &= flags;
                self.replace(inst, earlier.into());
            }
            None => self.placed.push(inst),
        }
    }

    fn replace(&mut self, inst: InstId, value: Value) {
        self.simplifier.note_replaced(inst, value);
        self.editor.replace(inst, value);
    }
}
