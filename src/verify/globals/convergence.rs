//! Convergence tokens. They are checked with the module, as a callee may make a call convergent.

use rustc_hash::FxHashMap;

use super::{Global, Globals};
use crate::analysis::{Cfg, Dominators, LoopForest, LoopId};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::{CALL, Check, intrinsics, require};

/// The state of a walk over the blocks in reverse postorder.
struct Walk<'a> {
    globals: &'a Globals<'a>,
    function: &'a Function,
    loops: LoopForest,
    /// Each token's number, from 1 in the order met, and its block.
    tokens: FxHashMap<InstId, (usize, BlockId)>,
    /// Regions nest, so the live tokens are a chain: for each number the one around it, or 0.
    outer: Vec<usize>,
    innermost: usize,
    /// Whether the block has had a convergent call.
    has_converged: bool,
}

/// The first fault in a function that calls a convergence intrinsic.
#[cold]
pub(super) fn check(globals: &Globals, function: &Function) -> Result<(), Box<Diagnostic>> {
    let cfg = Cfg::new(function);
    let mut walk = Walk {
        globals,
        function,
        loops: LoopForest::new(&cfg, &Dominators::new(&cfg)),
        tokens: FxHashMap::default(),
        outer: vec![0],
        innermost: 0,
        has_converged: false,
    };
    let mut at_end = vec![None; function.blocks.len()];
    let unreachable = function.block_ids().filter(|&block| !cfg.is_reachable(block));
    for block in cfg.order.iter().copied().chain(unreachable) {
        let incoming = cfg.predecessors(block).iter().filter_map(|from| at_end[from.index()]);
        walk.innermost = incoming.reduce(|a, b| walk.common(a, b)).unwrap_or(0);
        walk.has_converged = false;
        for &inst in &function[block].insts {
            let verdict = walk.call(block, inst, cfg.is_reachable(block));
            verdict.map_err(|fault| fault.at(Place::of(function, inst)))?;
        }
        at_end[block.index()] = Some(walk.innermost);
    }
    Ok(())
}

impl Walk<'_> {
    /// The innermost token that two chains share.
    fn common(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (a.min(b), self.outer[a.max(b)]);
        }
        a
    }

    fn call(&mut self, block: BlockId, inst: InstId, is_reachable: bool) -> Check {
        let function = self.function;
        let Some(call) = function[inst].op.signature() else { return Ok(()) };
        let callee = function.callee(inst);
        let kind = callee.and_then(|name| name.as_str().strip_prefix(CONVERGENCE));
        let token = token(function, inst, &call);
        // LLVM replaces the attributes of an intrinsic, and of the known ones no other converges.
        let declared = callee.filter(|&name| !intrinsics::has_type(name));
        let is_convergent = kind.is_some()
            || call.attributes.has("convergent")
            || matches!(declared.and_then(|name| self.globals.by_name.get(&name)),
                Some(Global::Function(it)) if it.item.signature.attributes.has("convergent"));
        if let Some(kind) = kind {
            let (fits, needs) =
                (token.is_some() == (kind == "loop"), if kind == "loop" { "a" } else { "no" });
            require!(fits, CALL, "`@{CONVERGENCE}{kind}` takes {needs} \"convergencectrl\" bundle");
            let fits = kind == "anchor" || !self.has_converged;
            require!(
                fits,
                CALL,
                "`@{CONVERGENCE}{kind}` must be its block's first convergent call"
            );
            let fits =
                kind != "entry" || block.0 == 0 && function.signature.attributes.has("convergent");
            require!(fits, CALL, "this call belongs in the entry block of a `convergent` function");
        } else {
            let fits = token.is_some() || !is_convergent;
            require!(fits, CALL, "a function with convergence tokens must pass one to this call");
        }
        self.has_converged |= is_convergent;

        if let Some(&(number, home)) =
            token.filter(|_| is_reachable).and_then(|it| self.tokens.get(&it))
        {
            let fits = self.common(number, self.innermost) == number;
            require!(fits, CALL, "the use of an earlier token has ended this token's region");
            self.innermost = number;
            let lacks_token = |&id: &LoopId| !self.loops.contains(id, home);
            if let Some(around) = self.loops.around(block).filter(lacks_token) {
                let fits = kind == Some("loop")
                    && self.loops.header(around) == block
                    && self.loops.parent(around).filter(lacks_token).is_none();
                require!(
                    fits,
                    CALL,
                    "a token enters a loop only by `@{CONVERGENCE}loop` in its header"
                );
            }
        }
        if kind.is_some() {
            self.outer.push(self.innermost);
            self.innermost = self.outer.len() - 1;
            self.tokens.insert(inst, (self.innermost, block));
        }
        Ok(())
    }
}

/// What a call's "convergencectrl" bundle holds.
fn token(function: &Function, inst: InstId, call: &SignatureData) -> Option<InstId> {
    let at = call.bundles.iter().position(|bundle| bundle.0 == "convergencectrl")?;
    let before: usize = call.bundles[..at].iter().map(|bundle| bundle.1 as usize).sum();
    function.operands(inst).get(1 + call.param_attributes.len() + before)?.as_inst()
}
