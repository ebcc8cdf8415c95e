//! Convergence tokens. They are checked with the module, as a callee may make a call convergent.
//!
//! A token's *region* runs from its definition to its last use, and regions must nest. So the tokens
//! that are live at any point form a chain in a tree, and the walk keeps only the innermost.

use rustc_hash::FxHashMap;

use super::{GlobalChecker, GlobalRef};
use crate::analysis::{Cfg, Dominators, LoopForest};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::verify::{CALL, Check, intrinsics, require};

/// Starts the name of each intrinsic that makes a token.
const CONVERGENCE: &str = "llvm.experimental.convergence.";

/// A token's region. They are numbered as they are met, so one comes after those around it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RegionId(u32);
cranelift_entity::entity_impl!(RegionId);

#[derive(Clone, Copy)]
struct Token {
    region: RegionId,
    block: BlockId,
}

/// The state of a walk over the blocks in reverse postorder.
struct TokenWalk<'a> {
    globals: &'a GlobalChecker<'a>,
    function: &'a Function,
    cfg: &'a Cfg,
    loops: LoopForest,
    tokens: FxHashMap<InstId, Token>,
    /// The region around each. `None` stands for the whole function.
    outer: PrimaryMap<RegionId, Option<RegionId>>,
    innermost: Option<RegionId>,
    /// Whether the block has had a convergent call.
    has_converged: bool,
}

/// The first fault in a function that calls a convergence intrinsic.
#[cold]
pub(super) fn check(globals: &GlobalChecker, function: &Function) -> Result<(), Box<Diagnostic>> {
    let cfg = Cfg::new(function);
    let mut walk = TokenWalk {
        globals,
        function,
        cfg: &cfg,
        loops: LoopForest::new(&cfg, &Dominators::new(&cfg)),
        tokens: FxHashMap::default(),
        outer: PrimaryMap::new(),
        innermost: None,
        has_converged: false,
    };
    // The innermost region at the end of each block that has been visited.
    let mut at_end = function.block_map(None);
    let unreachable = function.block_ids().filter(|&block| !cfg.is_reachable(block));
    for block in cfg.order.iter().copied().chain(unreachable) {
        let incoming = cfg.predecessors(block).iter().filter_map(|&from| at_end[from]);
        walk.innermost = incoming.reduce(|a, b| walk.common(a, b)).flatten();
        walk.has_converged = false;
        for &inst in &function[block].insts {
            walk.visit(block, inst).map_err(|fault| fault.at(Place::of(function, inst)))?;
        }
        at_end[block] = Some(walk.innermost);
    }
    Ok(())
}

impl TokenWalk<'_> {
    /// The innermost region that holds both of these.
    fn common(&self, mut a: Option<RegionId>, mut b: Option<RegionId>) -> Option<RegionId> {
        while a != b {
            let later = a.max(b)?;
            (a, b) = (a.min(b), self.outer[later]);
        }
        a
    }

    fn visit(&mut self, block: BlockId, inst: InstId) -> Check {
        let Some(call) = self.function[inst].op.signature() else { return Ok(()) };
        let callee = self.function.callee(inst);
        // `anchor`, `entry` or `loop`, if the call makes a token.
        let kind = callee.and_then(|name| name.as_str().strip_prefix(CONVERGENCE));
        let passed = passed_token(self.function, inst, &call);
        let is_convergent = kind.is_some() || self.is_convergent(&call, callee);
        if let Some(kind) = kind {
            self.check_definition(kind, block, passed.is_some())?;
        } else {
            let fits = passed.is_some() || !is_convergent;
            require!(fits, CALL, "a function with convergence tokens must pass one to this call");
        }
        self.has_converged |= is_convergent;

        if self.cfg.is_reachable(block)
            && let Some(&token) = passed.and_then(|passed| self.tokens.get(&passed))
        {
            self.check_use(token, block, kind == Some("loop"))?;
            // The regions inside it end here.
            self.innermost = Some(token.region);
        }
        if kind.is_some() {
            let region = self.outer.push(self.innermost);
            self.innermost = Some(region);
            self.tokens.insert(inst, Token { region, block });
        }
        Ok(())
    }

    fn is_convergent(&self, call: &SignatureData, callee: Option<Symbol>) -> bool {
        // LLVM replaces the attributes of an intrinsic, and of the known ones no other converges.
        let declared = callee.filter(|&name| !intrinsics::has_type(name));
        let is_declared_so = match declared.and_then(|name| self.globals.by_name.get(&name)) {
            Some(GlobalRef::Function(callee)) => callee.item.signature.attributes.has("convergent"),
            _ => false,
        };
        is_declared_so || call.attributes.has("convergent")
    }

    fn check_definition(&self, kind: &str, block: BlockId, has_bundle: bool) -> Check {
        let needs_bundle = kind == "loop";
        let article = if needs_bundle { "a" } else { "no" };
        let fits = has_bundle == needs_bundle;
        require!(fits, CALL, "`@{CONVERGENCE}{kind}` takes {article} \"convergencectrl\" bundle");
        let fits = kind == "anchor" || !self.has_converged;
        require!(fits, CALL, "`@{CONVERGENCE}{kind}` must be its block's first convergent call");
        let is_convergent = self.function.signature.attributes.has("convergent");
        let fits = kind != "entry" || block == BlockId::ENTRY && is_convergent;
        require!(fits, CALL, "this call belongs in the entry block of a `convergent` function");
        Ok(())
    }

    /// `is_heart` tells whether the user is the `loop` intrinsic.
    fn check_use(&self, token: Token, block: BlockId, is_heart: bool) -> Check {
        let is_live = self.common(Some(token.region), self.innermost) == Some(token.region);
        require!(is_live, CALL, "the use of an earlier token has ended this token's region");
        let mut entered =
            self.loops.all_around(block).take_while(|&it| !self.loops.contains(it, token.block));
        if let Some(innermost) = entered.next() {
            let fits =
                is_heart && self.loops.header(innermost) == block && entered.next().is_none();
            require!(
                fits,
                CALL,
                "a token enters a loop only by `@{CONVERGENCE}loop` in its header"
            );
        }
        Ok(())
    }
}

/// What a call's "convergencectrl" bundle holds.
fn passed_token(function: &Function, inst: InstId, call: &SignatureData) -> Option<InstId> {
    let mut position = 1 + call.param_attributes.len();
    for &(tag, count) in &call.bundles {
        if tag == "convergencectrl" {
            return function.operands(inst).get(position)?.as_inst();
        }
        position += count as usize;
    }
    None
}
