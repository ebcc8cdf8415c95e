//! Builds the tree of constructs, and stops at the first rule that is broken.

use rustc_hash::{FxHashMap, FxHashSet};

use super::StructureRule::*;
use super::{
    BlockPlace, BrokenRule, Construct, ConstructId, ConstructKind, ConstructTree, Landmark,
    StructureRule,
};
use crate::analysis::Cfg;
use crate::ir::shader::{LoopMerge, SelectionMerge};
use crate::ir::*;

type Checked<T = ()> = Result<T, StructureRule>;

fn require(holds: bool, rule: StructureRule) -> Checked {
    if holds { Ok(()) } else { Err(rule) }
}

pub(super) fn build(function: &Function, cfg: &Cfg) -> Result<ConstructTree, BrokenRule> {
    let mut walk = TreeWalk {
        function,
        cfg,
        tree: ConstructTree {
            constructs: PrimaryMap::new(),
            places: function.block_map(BlockPlace::default()),
            has_loose_join: false,
        },
        falls_to: FxHashMap::default(),
    };
    for &block in &cfg.order {
        walk.visit(block).map_err(|rule| BrokenRule { block, rule })?;
    }
    for construct in walk.tree.constructs.values() {
        walk.check_whole(construct).map_err(|rule| BrokenRule { block: construct.header, rule })?;
    }
    Ok(walk.tree)
}

struct TreeWalk<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    tree: ConstructTree,
    /// For each case that falls through, the first block of the one that it falls to.
    falls_to: FxHashMap<ConstructId, BlockId>,
}

/// Whether an edge is a break, a continue, a back edge or the end of an arm. A conditional branch
/// that has one of those needs no marker.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Heading {
    Exit,
    Onward,
}

impl TreeWalk<'_> {
    fn visit(&mut self, block: BlockId) -> Checked {
        let function = self.function;
        let terminator = function.terminator(block);
        self.open_constructs(block)?;
        let within = self.tree.around_edges_from(block);
        let has_marker = self.tree.selection_headed_by(block).is_some();
        match function[terminator].op {
            Op::Switch if has_marker => self.open_cases(block),
            Op::Switch => Err(ChoiceHasMarker),
            _ if let Some(branch) = function.as_cond_br(terminator) => {
                let first = self.follow(block, within, branch.if_true)?;
                let second = self.follow(block, within, branch.if_false)?;
                let is_choice =
                    [first, second] == [Heading::Onward; 2] && branch.if_true != branch.if_false;
                require(has_marker || !is_choice, ChoiceHasMarker)
            }
            _ if has_marker => Err(SelectionEndsInChoice),
            _ if let Some(target) = function.as_br(terminator) => {
                self.follow(block, within, target).map(drop)
            }
            _ => require(!self.tree.is_in_continue(block), ContinueReachesLatch),
        }
    }

    fn open_constructs(&mut self, block: BlockId) -> Checked {
        let function = self.function;
        for &inst in function[block].insts.iter().filter(|&&inst| function[inst].op.is_marker()) {
            require(self.tree.selection_headed_by(block).is_none(), OneMarkerOfEachKind)?;
            if let Some(marker) = function.as_selection_merge(inst) {
                self.open_selection(block, marker)?;
            } else if let Some(marker) = function.as_loop_merge(inst) {
                require(self.tree.loop_headed_by(block).is_none(), OneMarkerOfEachKind)?;
                self.open_loop(block, marker)?;
            }
        }
        Ok(())
    }

    fn open_selection(&mut self, header: BlockId, marker: SelectionMerge) -> Checked {
        let switch = self.function.as_switch(self.function.terminator(header));
        let kind = if switch.is_some() { ConstructKind::Switch } else { ConstructKind::Selection };
        let id = self.open(kind, header, marker.marker, marker.merge)?;
        self.tree.places[header].heads_selection = Some(id);
        if let Some(switch) = switch {
            let construct = &mut self.tree.constructs[id];
            construct.innermost_switch = Some(id);
            construct.is_scope = switch.cases().len() == 0;
        }
        Ok(())
    }

    fn open_loop(&mut self, header: BlockId, marker: LoopMerge) -> Checked {
        let id = self.open(ConstructKind::Loop, header, marker.marker, marker.merge)?;
        self.tree.places[header].heads_loop = Some(id);
        let construct = &mut self.tree.constructs[id];
        construct.continue_target = marker.continue_target;
        construct.innermost_loop = Some(id);
        construct.innermost_switch = None;
        construct.is_past_body = false;
        construct.is_scope = marker.continue_target.is_none();
        match marker.continue_target {
            Some(target) if target != header => {
                let inner = self.open_part(id, ConstructKind::Continue);
                self.tree.constructs[inner].is_in_continue = true;
                self.tree.constructs[inner].is_past_body = true;
                self.declare(target, Landmark::ContinueTargetOf(id), Some(inner))
            }
            _ => Ok(()),
        }
    }

    fn open(
        &mut self,
        kind: ConstructKind,
        header: BlockId,
        marker: InstId,
        merge: Option<BlockId>,
    ) -> Checked<ConstructId> {
        let parent = self.tree.around(header);
        let outer = parent.map(|id| self.tree[id]);
        let is_in_continue = outer.is_some_and(|it| it.is_in_continue);
        let id = self.tree.constructs.push(Construct {
            kind,
            header,
            marker,
            merge,
            continue_target: None,
            latch: None,
            parent,
            innermost_loop: outer.and_then(|it| it.innermost_loop),
            innermost_switch: outer.and_then(|it| it.innermost_switch),
            is_in_continue,
            is_past_body: outer.is_some_and(|it| it.is_past_body),
            is_scope: false,
            depth: outer.map_or(1, |it| it.depth + 1),
        });
        match merge {
            Some(merge) => self.declare(merge, Landmark::MergeOf(id), parent)?,
            None => require(!is_in_continue, ContinueReachesLatch)?,
        }
        Ok(id)
    }

    /// Adds a case to a switch, or the continue construct to a loop.
    fn open_part(&mut self, whole: ConstructId, kind: ConstructKind) -> ConstructId {
        let part = Construct { kind, parent: Some(whole), is_scope: false, ..self.tree[whole] };
        self.tree.constructs.push(part)
    }

    fn open_cases(&mut self, header: BlockId) -> Checked {
        let switch = self.tree.selection_headed_by(header).expect("the switch has a marker");
        for target in self.function.successors(header) {
            let landmark = self.tree.landmark(target);
            if landmark != Landmark::MergeOf(switch) && landmark != Landmark::CaseOf(switch) {
                let case = self.open_part(switch, ConstructKind::Case);
                self.declare(target, Landmark::CaseOf(switch), Some(case))?;
            }
        }
        Ok(())
    }

    fn declare(
        &mut self,
        block: BlockId,
        landmark: Landmark,
        entered_in: Option<ConstructId>,
    ) -> Checked {
        require(self.cfg.is_reachable(block), LandmarkIsReached)?;
        let place = &mut self.tree.places[block];
        require(!place.is_placed && block != BlockId::ENTRY, LandmarkHasOneHeader)?;
        *place = BlockPlace { is_placed: true, landmark, entered_in, ..*place };
        Ok(())
    }

    /// Checks an edge that starts in the construct `within`, and places its target.
    fn follow(
        &mut self,
        from: BlockId,
        within: Option<ConstructId>,
        to: BlockId,
    ) -> Checked<Heading> {
        if self.cfg.is_back_edge(from, to) {
            return self.close_loop(from, within, to).map(|()| Heading::Exit);
        }
        match (self.tree.landmark(to), within) {
            (Landmark::None, _) => self.go_on(from, within, to).map(|()| Heading::Onward),
            (Landmark::CaseOf(switch), Some(case)) => {
                require(self.tree[case].parent == Some(switch), EdgeIsStructured)?;
                require(*self.falls_to.entry(case).or_insert(to) == to, FallsToNextCase)?;
                Ok(Heading::Onward)
            }
            (Landmark::MergeOf(left) | Landmark::ContinueTargetOf(left), Some(within)) => {
                require(self.may_leave(from, within, left), EdgeIsStructured)?;
                Ok(Heading::Exit)
            }
            (_, None) => Err(EdgeIsStructured),
        }
    }

    fn go_on(&mut self, from: BlockId, within: Option<ConstructId>, to: BlockId) -> Checked {
        let place = &mut self.tree.places[to];
        if !place.is_placed {
            *place = BlockPlace { is_placed: true, entered_in: within, ..*place };
            return Ok(());
        }
        require(place.entered_in == within, EdgeIsStructured)?;
        let is_loose = self.cfg.predecessors(to).iter().any(|&other| other != from)
            && !self.tree.has_loose_join
            && self.function.loop_of(to).is_none();
        self.tree.has_loose_join |= is_loose;
        Ok(())
    }

    /// Whether a block may branch to the merge block or the continue target of `left`.
    fn may_leave(&self, from: BlockId, within: ConstructId, left: ConstructId) -> bool {
        let inner = &self.tree[within];
        match self.tree[left].kind {
            ConstructKind::Switch => inner.innermost_switch == Some(left),
            ConstructKind::Loop => {
                let Construct { header, continue_target, .. } = self.tree[left];
                let is_in_body = !inner.is_past_body && continue_target != Some(header);
                let is_latch = || self.function.successors(from).any(|next| next == header);
                inner.innermost_loop == Some(left) && (is_in_body || is_latch())
            }
            _ => within == left,
        }
    }

    fn close_loop(
        &mut self,
        latch: BlockId,
        within: Option<ConstructId>,
        header: BlockId,
    ) -> Checked {
        let id = self.tree.loop_headed_by(header).ok_or(BackEdgeEndsContinue)?;
        let target = self.tree[id].continue_target.ok_or(BackEdgeEndsContinue)?;
        let expected =
            if target == header { Some(id) } else { self.tree.places[target].entered_in };
        require(within == expected && (target != header || latch == header), BackEdgeEndsContinue)?;
        let stays = |next| next == header || Some(next) == self.tree[id].merge;
        require(self.function.successors(latch).all(stays), BackEdgeEndsContinue)?;
        require(*self.tree.constructs[id].latch.get_or_insert(latch) == latch, OneBackEdge)
    }

    /// Checks what takes all of a construct's blocks to tell.
    fn check_whole(&self, construct: &Construct) -> Checked {
        match construct.kind {
            ConstructKind::Loop => {
                require(construct.is_scope || construct.latch.is_some(), ContinueReachesLatch)
            }
            ConstructKind::Switch if !self.falls_to.is_empty() => self.check_case_order(construct),
            _ => Ok(()),
        }
    }

    fn check_case_order(&self, construct: &Construct) -> Checked {
        let function = self.function;
        let switch = function.as_switch(function.terminator(construct.header));
        let switch = switch.expect("a switch's header ends in one");
        let falls_to = |case: BlockId| match self.tree.landmark(case) {
            Landmark::CaseOf(_) => self.falls_to.get(&self.tree.places[case].entered_in?).copied(),
            _ => None,
        };
        let mut listed: Vec<BlockId> = switch.cases().map(|(_, target)| target).collect();
        listed.dedup();
        // A default that is no case too stands wherever it is fallen into.
        let floating_default = Some(switch.default).filter(|it| !listed.contains(it));
        for (position, &case) in listed.iter().enumerate() {
            let mut next = falls_to(case);
            if next.is_some() && next == floating_default {
                next = falls_to(switch.default);
            }
            require(next.is_none() || next == listed.get(position + 1).copied(), FallsToNextCase)?;
        }
        let cases: FxHashSet<BlockId> = function.successors(construct.header).collect();
        let fallen_into: Vec<BlockId> = cases.into_iter().filter_map(falls_to).collect();
        let distinct: FxHashSet<BlockId> = fallen_into.iter().copied().collect();
        require(distinct.len() == fallen_into.len(), FallsToNextCase)
    }
}
