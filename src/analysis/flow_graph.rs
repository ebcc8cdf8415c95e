//! A control-flow graph together with the analyses that follow from it alone.

use std::cell::OnceCell;

use super::{Cfg, Dominators, LoopForest};
use crate::ir::Function;

/// The dominators and the loops are worked out when they are first asked for. All three stay right
/// for as long as the function keeps its edges, whatever else happens to its code.
pub struct FlowGraph {
    pub cfg: Cfg,
    dominators: OnceCell<Dominators>,
    loops: OnceCell<LoopForest>,
}

impl FlowGraph {
    pub fn new(function: &Function) -> FlowGraph {
        FlowGraph { cfg: Cfg::new(function), dominators: OnceCell::new(), loops: OnceCell::new() }
    }

    #[inline]
    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(&self.cfg))
    }

    #[inline]
    pub fn loops(&self) -> &LoopForest {
        self.loops.get_or_init(|| LoopForest::new(&self.cfg, self.dominators()))
    }
}
