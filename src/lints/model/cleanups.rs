//! Jump threading past the blocks in which clang ends a scope.
//!
//! clang sends `break`, `continue` and `return` through shared blocks that end the lifetimes of
//! variables and then switch on a number stored before:
//!
//! ```text
//! leave:    store i32 2, ptr %way            cleanup:  call @llvm.lifetime.end(ptr %x)
//!           br label %cleanup                          %n = load i32, ptr %way
//!                                                      switch i32 %n, ... [i32 2, label %end]
//! ```
//!
//! Taken literally, any way out of the scope could end up as any other. So the lints' edge from
//! `leave` goes straight to `end`.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::callees::CalleeTable;
use super::control_flow::Edges;
use crate::ir::*;

/// Deeper than any nest of scopes. It ends a cycle of empty blocks.
const MAX_HOPS: usize = 256;

/// A function's edges, with each way out of a scope leading straight to where it ends up.
pub fn edges(function: &Function, callees: &CalleeTable) -> Edges {
    let mut threader = Threader { function, callees, cleanups: FxHashMap::default() };
    let mut edges = function.block_map(SmallVec::new());
    for block in function.block_ids() {
        edges[block] = match threader.target_past_cleanups(block) {
            Some(target) => smallvec![target],
            None => function.successors(block).collect(),
        };
    }
    edges
}

/// What a block does besides ending lifetimes.
enum Cleanup {
    Jump(BlockId),
    /// It switches on what a variable holds.
    Dispatch {
        variable: Value,
        ty: Type,
        cases: FxHashMap<u64, BlockId>,
        default: BlockId,
    },
    RealWork,
}

struct Threader<'a> {
    function: &'a Function,
    callees: &'a CalleeTable,
    /// Each block is looked at once, as very many may lead to it.
    cleanups: FxHashMap<BlockId, Cleanup>,
}

impl Threader<'_> {
    fn target_past_cleanups(&mut self, block: BlockId) -> Option<BlockId> {
        let function = self.function;
        let mut code = self.code_backwards(block);
        let mut at = function.as_br(code.next()?)?;
        let store = function.as_store(code.next()?)?;
        let number = function.as_int(store.value)?;
        if !function[store.pointer.as_inst()?].op.is_alloca() {
            return None;
        }
        drop(code);

        let mut target = None;
        for _ in 0..MAX_HOPS {
            match self.cleanup(at) {
                Cleanup::Jump(next) => at = *next,
                Cleanup::Dispatch { variable, ty, cases, default }
                    if *variable == store.pointer && *ty == function.type_of(store.value) =>
                {
                    at = *cases.get(&number).unwrap_or(default);
                    // A phi has no entry for the new edge.
                    if function.phis(at).next().is_none() {
                        target = Some(at);
                    }
                }
                _ => break,
            }
        }
        target
    }

    fn cleanup(&mut self, block: BlockId) -> &Cleanup {
        if !self.cleanups.contains_key(&block) {
            let cleanup = self.classify(block).unwrap_or(Cleanup::RealWork);
            self.cleanups.insert(block, cleanup);
        }
        &self.cleanups[&block]
    }

    fn classify(&self, block: BlockId) -> Option<Cleanup> {
        let function = self.function;
        let code: SmallVec<[InstId; 3]> = self.code_backwards(block).take(3).collect();
        match code[..] {
            [jump] => function.as_br(jump).map(Cleanup::Jump),
            [switch, load] => {
                let switch = function.as_switch(switch).filter(|it| it.value == load.into())?;
                let variable = function.as_load(load)?.pointer;
                let cases = switch
                    .cases()
                    .filter_map(|(number, target)| Some((function.as_int(number)?, target)))
                    .collect();
                let ty = function[load].ty;
                Some(Cleanup::Dispatch { variable, ty, cases, default: switch.default })
            }
            _ => None,
        }
    }

    /// A block's instructions from the last to the first, without markers and their casts.
    fn code_backwards(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        let function = self.function;
        function[block].insts.iter().rev().copied().filter(move |&inst| match function[inst].op {
            Op::Debug(..) => false,
            Op::Cast(CastOp::BitCast) => !function[inst].ty.is_pointer(),
            Op::Call(_) => !self.callees.of(function, inst).is_marker(),
            _ => true,
        })
    }
}
