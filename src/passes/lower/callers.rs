//! What the calls in a shader say of each function: how often it is called, and how it may be.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Uses;
use crate::analysis::References;
use crate::ir::*;
use crate::passes::module::globaldce::is_root;
use crate::passes::optimize::inline::by_value::Passing;

/// More make next to no difference, and so need not recompile the other callers.
const MAX_CALL_COUNT: u8 = 16;

/// Fills in [`Uses::call_count`] and [`Uses::passing`].
pub(super) fn survey(module: &Module, references: &References, uses: &mut FxHashMap<Symbol, Uses>) {
    let functions = || module.functions.iter().map(|bound| &*bound.item).enumerate();
    let roots = functions().filter(|(_, function)| is_root(function)).map(|(node, _)| node);
    let is_reached = references.reached_from(roots);
    let mut calls = CallSurvey::default();
    for (node, caller) in functions() {
        calls.scan(caller, is_reached[node]);
    }
    for (_, function) in functions() {
        let name = function.name;
        if !function.is_definition() || is_root(function) || calls.operands.contains(&name) {
            continue;
        }
        let count = calls.counts.get(&name).copied().unwrap_or(0);
        let uses = uses.entry(name).or_default();
        uses.call_count = Some(count);
        // One that is called once is inlined as it is.
        if count > 1 && !calls.given_one_pointer_twice.contains(&name) {
            uses.passing = Passing::of(function);
        }
    }
}

#[derive(Default)]
struct CallSurvey {
    counts: FxHashMap<Symbol, u8>,
    /// The globals that are operands of SPIR-V's own instructions, some of which call a function.
    operands: FxHashSet<Symbol>,
    given_one_pointer_twice: FxHashSet<Symbol>,
}

impl CallSurvey {
    fn scan(&mut self, caller: &Function, is_reached: bool) {
        for inst in caller.inst_ids() {
            if let Op::Shader(..) = caller[inst].op {
                let constants = caller.operands(inst).iter().filter_map(|&it| caller.as_const(it));
                self.operands.extend(constants.filter_map(Const::as_global));
            } else if let Some(callee) = caller.callee(inst) {
                let count = self.counts.entry(callee).or_default();
                *count = MAX_CALL_COUNT.min(*count + u8::from(is_reached));
                if may_repeat_pointer(caller, inst) {
                    self.given_one_pointer_twice.insert(callee);
                }
            }
        }
    }
}

/// Two of the caller's own parameters may be one pointer too.
fn may_repeat_pointer(caller: &Function, call: InstId) -> bool {
    let arguments = caller.arguments(call).iter().copied();
    let mut pointers: smallvec::SmallVec<[Value; 16]> =
        arguments.filter(|&argument| caller.type_of(argument).is_pointer()).collect();
    pointers.sort_unstable();
    pointers
        .windows(2)
        .any(|pair| pair[0] == pair[1] || pair.iter().all(|it| it.as_param().is_some()))
}
