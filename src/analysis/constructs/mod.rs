//! The tree of a shader's [constructs](crate::ir::shader::constructs), and SPIR-V's rules for it.
//!
//! One walk in reverse postorder hands each block's construct on to its successors. An edge either
//! stays in its construct or is one of the exits that the rules allow:
//!
//! | Exit | Leads to | From |
//! |--|--|--|
//! | End of an arm | A selection's merge block | That selection, but no construct inside it |
//! | Break of a switch | The innermost switch's merge block | Anywhere in it, but in no inner loop |
//! | Fall-through | The next case | A case, but no construct inside it |
//! | Break | The innermost loop's merge block | Anywhere in its body, and its latch |
//! | Continue | The innermost loop's continue target | Anywhere in its body |
//! | Back edge | The innermost loop's header | Its latch, which ends the continue construct |
//!
//! A loop without a continue target, or a switch without cases, is a *scope*: it runs once, and is
//! there for the sake of its breaks. Invocations meet only at merge blocks and continue targets, so
//! a pass keeps reconvergence if each convergent operation stays in its construct.

mod walk;

use cranelift_entity::entity_impl;

use super::Cfg;
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConstructId(u32);
entity_impl!(ConstructId, "construct");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstructKind {
    /// Both arms of a conditional branch.
    Selection,
    Switch,
    /// Lies in a switch, and has its header, marker and merge block.
    Case,
    Loop,
    /// Lies in a loop, and has its header, marker and merge block.
    Continue,
}

#[derive(Clone, Copy, Debug)]
pub struct Construct {
    pub kind: ConstructKind,
    pub header: BlockId,
    pub marker: InstId,
    pub merge: Option<BlockId>,
    /// Of a loop.
    pub continue_target: Option<BlockId>,
    /// The block with a loop's back edge.
    pub latch: Option<BlockId>,
    pub parent: Option<ConstructId>,
    /// It may be this construct itself.
    pub innermost_loop: Option<ConstructId>,
    /// The same, but only within `innermost_loop`.
    pub innermost_switch: Option<ConstructId>,
    /// Whether it is a continue construct or lies in one, of any loop. Control must then get to
    /// that loop's latch: nothing there returns or kills, and each merge block is reached.
    pub is_in_continue: bool,
    /// Whether that is the continue construct of `innermost_loop`.
    is_past_body: bool,
    pub is_scope: bool,
    /// How many headers there are around its blocks.
    pub depth: u32,
}

/// What a header declares a block to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Landmark {
    #[default]
    None,
    MergeOf(ConstructId),
    /// A loop's header that is its own continue target does not count.
    ContinueTargetOf(ConstructId),
    /// With the switch.
    CaseOf(ConstructId),
}

#[derive(Clone, Copy, Default)]
struct BlockPlace {
    is_placed: bool,
    landmark: Landmark,
    /// The construct that edges to the block lead into.
    entered_in: Option<ConstructId>,
    heads_loop: Option<ConstructId>,
    heads_selection: Option<ConstructId>,
}

pub struct ConstructTree {
    /// Each comes after those around it.
    constructs: PrimaryMap<ConstructId, Construct>,
    places: BlockMap<BlockPlace>,
    has_loose_join: bool,
}

/// A rule that is broken at the end of a block.
#[derive(Clone, Copy, Debug)]
pub struct BrokenRule {
    pub block: BlockId,
    pub rule: StructureRule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StructureRule {
    OneMarkerOfEachKind,
    SelectionEndsInChoice,
    ChoiceHasMarker,
    LandmarkIsReached,
    LandmarkHasOneHeader,
    EdgeIsStructured,
    BackEdgeEndsContinue,
    OneBackEdge,
    ContinueReachesLatch,
    FallsToNextCase,
}

impl StructureRule {
    /// What is wrong if it is broken.
    pub fn complaint(self) -> &'static str {
        use StructureRule::*;
        match self {
            OneMarkerOfEachKind => "a block heads two loops or two selections",
            SelectionEndsInChoice => {
                "a selection's header must end in a conditional branch or a switch"
            }
            ChoiceHasMarker => {
                "this branch needs a merge instruction, as it is no break, continue or back edge"
            }
            LandmarkIsReached => "a merge instruction names a block that nothing reaches",
            LandmarkHasOneHeader => {
                "a merge block, continue target or case also belongs to another construct"
            }
            EdgeIsStructured => "this branch enters or leaves a construct in an unstructured way",
            BackEdgeEndsContinue => {
                "only the end of a loop's continue construct may branch back, to that loop's header"
            }
            OneBackEdge => "a loop has more than one back edge",
            ContinueReachesLatch => {
                "not every path through a continue construct gets to its back edge"
            }
            FallsToNextCase => {
                "a case may fall through only to the next, and no other may do so too"
            }
        }
    }
}

impl ConstructTree {
    /// The function's markers have operands of the right kinds.
    pub fn new(function: &Function, cfg: &Cfg) -> Result<ConstructTree, BrokenRule> {
        walk::build(function, cfg)
    }

    /// Whether the markers are as they were, in a function whose edges are.
    pub fn describes(&self, function: &Function) -> bool {
        self.constructs.values().all(|construct| {
            if let Some(marker) = function.as_loop_merge(construct.marker) {
                marker.merge == construct.merge
                    && marker.continue_target == construct.continue_target
            } else {
                let marker = function.as_selection_merge(construct.marker);
                marker.is_some_and(|marker| marker.merge == construct.merge)
            }
        })
    }

    /// All constructs, outer ones before those inside them.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = ConstructId> + use<> {
        self.constructs.keys()
    }

    /// A block that was added since is none.
    #[inline]
    pub fn landmark(&self, block: BlockId) -> Landmark {
        self.places[block].landmark
    }

    #[inline]
    pub fn loop_headed_by(&self, block: BlockId) -> Option<ConstructId> {
        self.places[block].heads_loop
    }

    /// A selection or a switch.
    #[inline]
    pub fn selection_headed_by(&self, block: BlockId) -> Option<ConstructId> {
        self.places[block].heads_selection
    }

    /// The innermost construct around a block's code. A loop holds its header, and a selection does not.
    #[inline]
    pub fn around(&self, block: BlockId) -> Option<ConstructId> {
        let place = &self.places[block];
        place.heads_loop.or(place.entered_in)
    }

    /// The innermost construct that a block's edges start in.
    #[inline]
    pub fn around_edges_from(&self, block: BlockId) -> Option<ConstructId> {
        self.selection_headed_by(block).or(self.around(block))
    }

    /// The constructs inside `outer` that an edge from a block to its end leaves, innermost first. The
    /// case of a switch does not count apart from it.
    pub fn left_by(
        &self,
        source: BlockId,
        outer: ConstructId,
    ) -> impl Iterator<Item = ConstructId> {
        let around = std::iter::successors(self.around_edges_from(source), |&id| self[id].parent);
        around.take_while(move |&id| id != outer).filter(|&id| self[id].kind != ConstructKind::Case)
    }

    /// Whether an edge from a block starts in a switch, with no loop in between.
    pub fn is_in_switch(&self, source: BlockId) -> bool {
        self.around_edges_from(source).is_some_and(|id| self[id].innermost_switch.is_some())
    }

    pub fn is_in_continue(&self, block: BlockId) -> bool {
        self.around(block).is_some_and(|id| self[id].is_in_continue)
    }

    /// Whether edges meet at a block that is neither a landmark nor a loop's header. SPIR-V allows
    /// that unless invocations reconverge maximally.
    pub fn has_loose_join(&self) -> bool {
        self.has_loose_join
    }

    /// How deep constructs nest.
    pub fn depth(&self) -> u32 {
        self.constructs.values().map(|construct| construct.depth).max().unwrap_or(0)
    }
}

impl std::ops::Index<ConstructId> for ConstructTree {
    type Output = Construct;

    #[inline]
    fn index(&self, id: ConstructId) -> &Construct {
        &self.constructs[id]
    }
}
