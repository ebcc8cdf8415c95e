//! Whether inlining a call is worth the code.
//!
//! A call is judged by an [`Estimate`]: the [`cost`] of what is left of the callee once the call's
//! constant arguments are folded in. It is inlined in any of four cases:
//!
//! 1. It is `alwaysinline`.
//! 2. The estimate is no more than the cost of the call itself, so that the caller does not grow.
//! 3. The caller is within its [`Budget`], and the estimate is at most [`MAX_COST`] and at most
//!
//!    ```text
//!    threshold (× 1.5 in a loop) + the cost of the call + 2 × the private accesses that it frees
//!    ```
//!
//! 4. It is [hot](super::hot), and frees the private variables that it is given. The estimate may
//!    then be up to [`MAX_HOT_COST`], while the kernel has [`MAX_HOT_GROWTH`] left for such calls.
//!
//! Nothing here knows about register pressure, or how often a call runs beyond "in a loop".

use super::refusal::Refusal;
use crate::ir::*;
use crate::passes::optimize::cost::cost;
use crate::passes::optimize::wants_small_code;

const THRESHOLD: usize = 50;
/// For a callee that the source calls `inline`.
const HINTED_THRESHOLD: usize = 90;
/// For a cold callee, or a caller that is optimised for size.
const SMALL_CODE_THRESHOLD: usize = 8;
/// The threshold of a call in a loop.
const IN_LOOP_PERCENT: usize = 150;
/// What each access of the caller's `alloca`s earns, if promotion can then remove it.
const FREED_ACCESS_BONUS: usize = 2;
/// No callee may cost more than this, whatever it earns.
pub const MAX_COST: usize = 400;
/// For a call in a kernel's loop that frees at least [`MIN_HOT_ACCESSES`], and keeps none.
const MAX_HOT_COST: usize = 1_500;
const MIN_HOT_ACCESSES: usize = 8;
const MAX_HOT_GROWTH: usize = 3_000;
/// A callee that costs more than this, before folding, is not expected to shrink to [`MAX_COST`].
const LARGE_COST: usize = 4 * MAX_COST;

/// A caller stops growing at this many times its size, or at the floor.
const GROWTH_FACTOR: usize = 12;
const GROWTH_FLOOR: usize = 8_000;
/// Even `alwaysinline` stops here, as a chain of such calls can double at each level.
const MAX_SIZE: usize = 1 << 19;
/// A function that may leave `alwaysinline` calls to its callers leaves those of more instructions.
pub const MAX_SIZE_NOT_LEFT: usize = 128;
/// How many blocks of large callees one caller looks through, as it does so for each call.
const MAX_EVALUATED_BLOCKS: usize = 1 << 20;

/// What a callee is expected to become at one call.
pub struct Estimate {
    pub cost: usize,
    /// Its loads and stores of the caller's `alloca`s that promotion can remove. They cost nothing.
    pub freed_accesses: usize,
    /// Those of `alloca`s that escape, which are a part of the cost.
    pub kept_accesses: usize,
}

/// What counts about a call, apart from the callee's code.
pub struct CallTraits {
    pub is_forced: bool,
    pub is_in_loop: bool,
    /// It stands in a kernel's loop, and is given a private variable.
    pub is_hot: bool,
    pub threshold: usize,
    /// Of the call instruction, which inlining saves.
    pub cost: usize,
}

impl CallTraits {
    /// The cost at which an estimate may be given up.
    pub fn max_cost(&self) -> usize {
        match (self.is_forced, self.is_hot) {
            (true, _) => MAX_SIZE,
            (false, true) => MAX_HOT_COST,
            (false, false) => MAX_COST,
        }
    }

    fn limit(&self, estimate: &Estimate) -> usize {
        let percent = if self.is_in_loop { IN_LOOP_PERCENT } else { 100 };
        let earned = self.threshold * percent / 100 + estimate.freed_accesses * FREED_ACCESS_BONUS;
        (earned + self.cost).min(MAX_COST + estimate.kept_accesses)
    }
}

/// For a callee with these attributes, in a kernel.
pub fn threshold(caller: &Function, callee: Attributes, target: &Target) -> usize {
    if wants_small_code(caller, target) || callee.has("cold") {
        SMALL_CODE_THRESHOLD
    } else if callee.has("inlinehint") {
        HINTED_THRESHOLD
    } else {
        THRESHOLD
    }
}

/// Whether only decided branches could make a function cheap enough. Loads and stores do not count,
/// as they may turn out to be of the caller's `alloca`s.
pub fn is_large(function: &Function) -> bool {
    let is_access = |inst: InstId| matches!(function[inst].op, Op::Load(_) | Op::Store(_));
    let others = function.inst_ids().filter(|&inst| !is_access(inst));
    others.map(|inst| cost(function, inst)).sum::<usize>() > LARGE_COST
}

/// What one caller has spent on inlining, in code and in compile time.
pub struct Budget {
    /// In instructions, with the calls that are planned so far.
    size: usize,
    /// Past this size, only the calls that are forced or free are inlined.
    max_size: usize,
    evaluated_blocks: usize,
    hot_growth: usize,
}

impl Budget {
    pub fn new(size: usize) -> Budget {
        Budget {
            size,
            max_size: (size * GROWTH_FACTOR).max(GROWTH_FLOOR),
            evaluated_blocks: 0,
            hot_growth: 0,
        }
    }

    /// Pays for the estimate of a callee with so many blocks.
    pub fn spend_on_estimate(&mut self, call: &CallTraits, blocks: usize) -> Result<(), Refusal> {
        if blocks <= MAX_COST || call.is_forced {
            return Ok(());
        }
        self.evaluated_blocks += blocks;
        if self.evaluated_blocks > MAX_EVALUATED_BLOCKS { Err(Refusal::Effort) } else { Ok(()) }
    }

    /// The decision itself.
    pub fn judge(&mut self, call: &CallTraits, estimate: &Estimate) -> Result<(), Refusal> {
        let limit = call.limit(estimate);
        if call.is_forced || estimate.cost <= call.cost {
            Ok(())
        } else if estimate.cost > limit {
            let fits = self.spend_on_hot_call(call, estimate);
            if fits { Ok(()) } else { Err(Refusal::Costly { cost: estimate.cost, limit }) }
        } else if self.size > self.max_size {
            Err(self.too_large())
        } else {
            Ok(())
        }
    }

    fn spend_on_hot_call(&mut self, call: &CallTraits, estimate: &Estimate) -> bool {
        let is_worth_it = call.is_hot
            && estimate.freed_accesses >= MIN_HOT_ACCESSES
            && estimate.kept_accesses == 0
            && call.threshold > SMALL_CODE_THRESHOLD
            && self.hot_growth + estimate.cost <= MAX_HOT_GROWTH;
        if is_worth_it {
            self.hot_growth += estimate.cost;
        }
        is_worth_it
    }

    /// Pays for so many copied instructions.
    pub fn spend_on_code(&mut self, insts: usize) -> Result<(), Refusal> {
        if self.size + insts > MAX_SIZE {
            return Err(self.too_large());
        }
        self.size += insts;
        Ok(())
    }

    pub fn too_large(&self) -> Refusal {
        Refusal::Growth { size: self.size }
    }
}
