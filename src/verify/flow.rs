//! Edges, phis and dominance.

use super::{Check, DOMINANCE, FLOW, PHI, fault, require};
use crate::analysis::{Cfg, Dominators};
use crate::diagnostic::Place;
use crate::ir::*;

/// Checks the instructions of one block at a time, in a function in canonical form.
pub(super) struct FlowChecker<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    homes: InstMap<BlockId>,
    block: BlockId,
    /// The block's first instruction, and its first that is no phi.
    start: InstId,
    after_phis: InstId,
    /// The entry block's instructions, if this is a later block; otherwise 0.
    entry_size: u32,
    /// For the phi being checked, by predecessor. Between phis, all are at their default.
    open_edges: BlockMap<OpenEdges>,
}

/// The edges from one predecessor that a phi has no entries for yet.
#[derive(Clone, Copy, Default)]
struct OpenEdges {
    count: u32,
    /// What its earlier entries for that predecessor give.
    value: Option<Value>,
}

impl<'a> FlowChecker<'a> {
    pub fn new(function: &'a Function) -> FlowChecker<'a> {
        let cfg = Cfg::new(function);
        FlowChecker {
            function,
            dominators: Dominators::new(&cfg),
            cfg,
            homes: function.parent_blocks(),
            block: BlockId(0),
            start: InstId(0),
            after_phis: InstId(0),
            entry_size: 0,
            open_edges: function.block_map(OpenEdges::default()),
        }
    }

    pub fn cfg(&self) -> &Cfg {
        &self.cfg
    }

    pub fn enter(&mut self, block: BlockId) {
        let function = self.function;
        let insts = &function[block].insts;
        let phis = insts.iter().take_while(|&&inst| function[inst].op == Op::Phi).count();
        self.block = block;
        self.start = insts[0];
        self.after_phis = insts[phis];
        // The terminator is left out, as the result of an `invoke` exists on one edge only.
        self.entry_size =
            if block == BlockId::ENTRY { 0 } else { function.terminator(BlockId::ENTRY).0 };
    }

    /// True for the definitions that plainly dominate `user`: those earlier in its block, and
    /// those of the entry block.
    #[inline(always)]
    pub fn is_just_before(&self, definition: InstId, user: InstId) -> bool {
        (definition.0 < self.entry_size) | (self.start <= definition) & (definition < user)
    }

    pub fn edges(&self, terminator: InstId) -> Check {
        let is_last = terminator == self.function.terminator(self.block);
        require!(is_last, FLOW, "a terminator stands in the middle of its block");
        if self.function.successors(self.block).any(|successor| successor == BlockId::ENTRY) {
            let fault = fault!(FLOW, "the entry block cannot be the target of a branch");
            return Err(fault.help("add a new entry block that branches to this one"));
        }
        Ok(())
    }

    /// Checks that the operands of an instruction other than a phi dominate it.
    pub fn uses(&self, user: InstId) -> Check {
        let function = self.function;
        if function[user].op.is_debug() || !self.cfg.is_reachable(self.block) {
            return Ok(());
        }
        for (at, value) in function.operands(user).iter().enumerate() {
            let Some(definition) = value.as_inst() else { continue };
            let home = self.homes[definition];
            let dominates = match home == self.block {
                true => definition < user,
                false => self.reaches(definition, self.block),
            };
            let is_metadata = || {
                let params = function[user].op.signature().map_or(&[][..], |call| call.params());
                params.get(at.wrapping_sub(1)) == Some(&Type::METADATA)
            };
            if !dominates && !is_metadata() {
                require!(definition != user, DOMINANCE, "only a phi may use its own value");
                return Err(self.undominated(definition, "this use"));
            }
        }
        Ok(())
    }

    pub fn phi(&mut self, phi: InstId) -> Check {
        require!(phi < self.after_phis, PHI, "a phi must stand at the top of its block");
        for &from in self.cfg.predecessors(self.block) {
            self.open_edges[from].count += 1;
        }
        let matched = self.match_entries_to_edges(phi);
        for &from in self.cfg.predecessors(self.block) {
            self.open_edges[from] = OpenEdges::default();
        }
        matched?;
        self.incoming_values(phi)
    }

    /// Checks that a phi has one entry for each edge, and one value for each predecessor.
    fn match_entries_to_edges(&mut self, phi: InstId) -> Check {
        let function = self.function;
        for (value, from) in function.incoming(phi) {
            let open = &mut self.open_edges[from];
            let label = || label(function, from);
            require!(
                open.count > 0 || open.value.is_some(),
                PHI,
                "{} does not branch here",
                label()
            );
            require!(open.count > 0, PHI, "the phi has more entries for {} than edges", label());
            let is_same = *open.value.get_or_insert(value) == value;
            require!(is_same, PHI, "the phi has different values for {}", label());
            open.count -= 1;
        }
        let predecessors = self.cfg.predecessors(self.block);
        if let Some(&from) = predecessors.iter().find(|&&from| self.open_edges[from].count > 0) {
            let fault = fault!(PHI, "the phi lacks an entry for {}", label(function, from));
            let branch = Place::of(function, function.terminator(from));
            return Err(fault.related(branch, "each edge from here needs one"));
        }
        Ok(())
    }

    /// Checks that each value of a phi exists on its edge.
    fn incoming_values(&self, phi: InstId) -> Check {
        let function = self.function;
        for (value, from) in function.incoming(phi) {
            let Some(definition) = value.as_inst() else { continue };
            let dominates = match self.homes[definition] == from {
                true => self.normal_target(definition).is_none_or(|normal| normal == self.block),
                false => self.reaches(definition, from),
            };
            if !dominates && self.cfg.is_reachable(from) {
                let edge = format!("the edge from {}", label(function, from));
                return Err(self.undominated(definition, &edge));
            }
        }
        Ok(())
    }

    /// Whether a value exists at the top of a block other than its own.
    #[inline]
    fn reaches(&self, definition: InstId, block: BlockId) -> bool {
        let home = self.homes[definition];
        let Some(normal) = self.normal_target(definition) else {
            return self.dominators.dominates(home, block);
        };
        let is_behind_edge = |&from: &BlockId| {
            from == home || !self.cfg.is_reachable(from) || self.dominators.dominates(normal, from)
        };
        self.dominators.dominates(normal, block)
            && self.cfg.predecessors(normal).iter().all(is_behind_edge)
    }

    /// Where an `invoke` continues with its result.
    #[inline]
    fn normal_target(&self, inst: InstId) -> Option<BlockId> {
        match self.function[inst].op {
            Op::Invoke(_) => self.function.operands(inst).iter().rev().nth(1)?.as_block(),
            _ => None,
        }
    }

    fn undominated(&self, definition: InstId, user: &str) -> super::Fault {
        let name = self.function.name_text(self.function[definition].name);
        let value = name.map_or("an operand".into(), |name| format!("`%{name}`"));
        fault!(DOMINANCE, "{value} is not defined on every path to {user}")
            .related(Place::of(self.function, definition), "it is defined here")
    }
}

/// How a message names a block.
fn label(function: &Function, block: BlockId) -> String {
    if let Some(name) = function.name_text(function[block].name) {
        return format!("`%{name}`");
    }
    // Unnamed parameters, blocks and results are numbered together.
    let unnamed = |name: NameId| usize::from(name == NameId(0));
    let results = |block: &Block| -> usize {
        let insts = block.insts.iter().map(|&inst| &function[inst]);
        insts.filter(|inst| inst.ty != Type::VOID).map(|inst| unnamed(inst.name)).sum()
    };
    let earlier = function.blocks[..block.index()].iter().map(|b| unnamed(b.name) + results(b));
    let params = function.param_names.iter().map(|&name| unnamed(name));
    format!("`%{}`", params.chain(earlier).sum::<usize>())
}
