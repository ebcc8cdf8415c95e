//! A function as the lints see it: in SSA form, with constants and pointers propagated.
//!
//! The passes would erase the very reads that a lint reports, so the function is left as it is and
//! the model is laid over it. It is built in these steps:
//!
//! 1. [`control_flow`] takes the edges, past the blocks in which clang ends a scope.
//! 2. [`variables`] says which store each load of a scalar variable sees.
//! 3. [`propagation`] works out constants, and the [object](objects) that each pointer points into,
//!    and lists the accesses to those objects.
//! 4. If that decides a branch, the other edges go and all is done again, as in conditional
//!    constant propagation. So no lint reports code that cannot run.
//!
//! The other files answer questions about the finished model.

mod accesses;
mod callees;
mod cleanups;
mod control_flow;

mod divisions;
mod equality;
mod induction;
mod known;
mod loads;
mod objects;
mod propagation;
mod values;
mod variables;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

pub use self::callees::CalleeKind;
use self::callees::CalleeTable;
pub use self::control_flow::ControlFlow;

use self::equality::Fingerprints;
pub use self::known::KnownValue;
use self::known::ValueFacts;
use self::objects::Objects;
pub use self::objects::{
    ANYWHERE, AccessAddress, AccessKind, Allocation, ByteRange, MemoryAccess, MemoryObject,
    MemoryRegion, ObjectBase, ObjectId, contains, hull, overlap, shifted, variable_name,
};
use self::propagation::Propagation;
pub use self::values::{LaneSource, PhiEntry, SsaValue};
use self::variables::Variables;
use super::LintContext;
use super::budget::StepBudget;
use crate::builtins::Builtin;
use crate::diagnostic::Place;
use crate::ir::*;

/// How often the model may be rebuilt because a branch turned out to be constant.
const MAX_ROUNDS: usize = 32;

pub struct FunctionModel<'a> {
    pub function: &'a Function,
    pub context: &'a dyn LintContext,
    pub layout: &'a DataLayout,
    pub flow: ControlFlow,
    pub variables: Variables,
    pub objects: Objects,
    /// The accesses to `objects`, in the order of [`FunctionModel::insts`].
    pub accesses: Vec<MemoryAccess>,
    pub budget: StepBudget,
    callees: CalleeTable,
    known: ValueFacts,
    blocks: InstMap<BlockId>,
    fingerprints: OnceCell<Fingerprints>,
    users: OnceCell<ListMap<InstId, InstId>>,
    /// For each object, places in `accesses`: of all, and of those that may write.
    accesses_by_object: OnceCell<ListMap<ObjectId, u32>>,
    writes_by_object: OnceCell<ListMap<ObjectId, u32>>,
}

/// The operand of the `ret` that ends a block.
pub struct Returned {
    pub block: BlockId,
    pub value: Value,
}

impl<'a> FunctionModel<'a> {
    /// `None` if the model would take more than linear time to build. The lints then pass over the
    /// function.
    pub fn new(function: &'a Function, context: &'a dyn LintContext) -> Option<FunctionModel<'a>> {
        let callees = CalleeTable::new(function, context);
        let flow = ControlFlow::new(function, cleanups::edges(function, &callees));
        if flow.nests_too_deep() {
            return None;
        }
        let model = FunctionModel {
            function,
            context,
            layout: &context.target().layout,
            variables: Variables::new(function, &flow, &callees)?,
            flow,
            objects: Objects::default(),
            accesses: Vec::new(),
            budget: StepBudget::new(function.inst_count()),
            callees,
            known: ValueFacts::default(),
            blocks: function.parent_blocks(),
            fingerprints: OnceCell::new(),
            users: OnceCell::new(),
            accesses_by_object: OnceCell::new(),
            writes_by_object: OnceCell::new(),
        };
        model.propagate()
    }

    /// Propagates until no branch is newly decided and no assumption about a loop is refuted.
    fn propagate(mut self) -> Option<FunctionModel<'a>> {
        let mut wandering = FxHashSet::default();
        for _ in 0..MAX_ROUNDS {
            self.context.poll();
            let known_to_wander = wandering.len();
            let decided = Propagation::run(&mut self, &mut wandering);
            if !decided.is_empty() {
                self.flow = self.flow.with_decided(self.function, &decided);
                self.variables = self.variables.rebuild(self.function, &self.flow)?;
                wandering.clear();
            } else if wandering.len() == known_to_wander {
                return Some(self);
            }
        }
        None
    }

    pub fn place(&self, inst: InstId) -> Place {
        Place::of(self.function, inst)
    }

    #[inline]
    pub fn block(&self, inst: InstId) -> BlockId {
        self.blocks[inst]
    }

    /// The reachable instructions, each after those that dominate it.
    pub fn insts(&self) -> impl Iterator<Item = InstId> {
        self.flow.dominators.preorder.iter().flat_map(|&block| &self.function[block].insts).copied()
    }

    /// Sorts instructions into the order of [`FunctionModel::insts`].
    pub fn rank(&self, inst: InstId) -> impl Ord + use<> {
        (self.flow.dominators.position(self.block(inst)), inst)
    }

    /// Whether `first` has always run when `second` does. True if they are the same.
    pub fn dominates(&self, first: InstId, second: InstId) -> bool {
        if self.block(first) == self.block(second) {
            first <= second
        } else {
            self.flow.dominators.dominates(self.block(first), self.block(second))
        }
    }

    /// Unknown for an instruction that is not a `call`.
    #[inline]
    pub fn callee(&self, inst: InstId) -> CalleeKind {
        self.callees.of(self.function, inst)
    }

    /// The function of the module that an instruction calls.
    pub fn defined_callee(&self, inst: InstId) -> Option<Symbol> {
        if let CalleeKind::Defined(name) = self.callee(inst) { Some(name) } else { None }
    }

    /// The builtin that an instruction calls.
    pub fn builtin(&self, inst: InstId) -> Option<Builtin> {
        if let CalleeKind::Builtin(builtin) = self.callee(inst) { Some(builtin) } else { None }
    }

    /// A call's first argument, if that is constant. For many builtins it is a scope.
    pub fn first_argument(&self, call: InstId) -> Option<u64> {
        self.int(*self.function.arguments(call).first()?)
    }

    /// The dimension that a call of a work-item function asks about.
    pub fn queried_dimension(&self, call: InstId, query: Builtin) -> Option<u64> {
        query.dimension().map(u64::from).or_else(|| self.first_argument(call))
    }

    /// Whether a type is that of a pointer into such an address space.
    pub fn points_into(&self, ty: Type, kind: SpaceKind) -> bool {
        ty.address_space().is_some_and(|space| self.context.target().spaces().is(space, kind))
    }

    /// Whether a pointer is in the address space of `alloca`s, or in the generic one.
    pub fn may_be_private(&self, pointer: Value) -> bool {
        let ty = self.function.type_of(pointer);
        ty.address_space() == Some(self.layout.alloca_space)
            || self.points_into(ty, SpaceKind::Generic)
    }

    /// What a function returns that has one reachable `ret`.
    pub fn sole_return(&self) -> Option<Returned> {
        let &[block] = &self.flow.returns[..] else { return None };
        let value = *self.function.operands(self.function.terminator(block)).first()?;
        Some(Returned { block, value })
    }

    /// The accesses that one instruction makes.
    pub fn accesses_by(&self, inst: InstId) -> impl Iterator<Item = &MemoryAccess> {
        let rank = self.rank(inst);
        let first = self.accesses.partition_point(|access| self.rank(access.inst) < rank);
        self.accesses[first..].iter().take_while(move |access| access.inst == inst)
    }

    pub fn accesses_to(&self, object: ObjectId) -> impl ExactSizeIterator<Item = &MemoryAccess> {
        let groups = self.accesses_by_object.get_or_init(|| self.group_accesses(|_| true));
        groups[object].iter().map(|&place| &self.accesses[place as usize])
    }

    /// The accesses that may write an object.
    pub fn writes_to(&self, object: ObjectId) -> impl ExactSizeIterator<Item = &MemoryAccess> {
        let groups =
            self.writes_by_object.get_or_init(|| self.group_accesses(AccessKind::may_write));
        groups[object].iter().map(|&place| &self.accesses[place as usize])
    }

    fn group_accesses(&self, is_wanted: impl Fn(AccessKind) -> bool) -> ListMap<ObjectId, u32> {
        let wanted = self.accesses.iter().enumerate().filter(|(_, access)| is_wanted(access.kind));
        ListMap::new(
            self.objects.count(),
            wanted.map(|(place, access)| (access.object, place as u32)),
        )
    }

    /// The reachable instructions that use a result. The first call takes a pass over the function.
    pub fn users(&self, inst: InstId) -> &[InstId] {
        let users = self.users.get_or_init(|| {
            let mut uses = Vec::new();
            for user in self.insts() {
                let used = self.function.operands(user).iter().filter_map(|value| value.as_inst());
                uses.extend(used.map(|used| (used, user)));
            }
            ListMap::new(self.function.inst_count(), uses.iter().copied())
        });
        &users[inst]
    }
}
