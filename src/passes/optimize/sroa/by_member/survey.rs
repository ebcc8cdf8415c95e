//! Finds which members of each `alloca` are accessed, and how.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::is_resource;
use super::plan::Fate;
use crate::ir::shader::ShaderType;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::memory::is_simple_access;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MemberId(u32);
entity_impl!(MemberId);

/// An `alloca`, or a member of one at any depth. A lane is none.
pub struct Member {
    pub ty: ShaderType,
    pub root: MemberId,
    pub parent: Option<MemberId>,
    /// Its place in its parent.
    pub index: u32,
    /// Those that chains name. For a member that is split and accessed whole: all, in order.
    pub children: SmallVec<[MemberId; 4]>,
    /// Whether one load or store takes all of it.
    pub is_accessed_whole: bool,
    /// Whether it is an array that is indexed by a value.
    pub is_indexed: bool,
    /// Whether some member of it is stored to, or is indexed by a value.
    pub has_inner_write: bool,
    pub has_inner_index: bool,
    /// For a root: whether a pointer into it has a use that is not understood.
    pub escapes: bool,
    pub fate: Fate,
}

/// Where a pointer leads.
#[derive(Clone, Copy, Default)]
struct Place {
    member: PackedOption<MemberId>,
    depth: Depth,
}

#[derive(Clone, Copy, Default)]
enum Depth {
    #[default]
    Whole,
    Lane(Value),
    /// Somewhere in an array, past an index that is no constant.
    Indexed,
}

/// A load or a store.
pub struct MemberAccess {
    pub inst: InstId,
    pub member: MemberId,
    pub lane: Option<Value>,
}

/// A chain that indexes an array by a value.
pub struct Indexing {
    pub chain: InstId,
    pub array: MemberId,
    /// Where that value stands among its indices.
    pub position: usize,
}

#[derive(Default)]
pub struct Survey {
    pub members: PrimaryMap<MemberId, Member>,
    by_index: FxHashMap<(MemberId, u32), MemberId>,
    /// Each `alloca` with its member.
    pub roots: Vec<(InstId, MemberId)>,
    /// In reverse postorder, so a load comes before the stores of its value.
    pub accesses: Vec<MemberAccess>,
    pub indexings: Vec<Indexing>,
    /// The debug records that give the address of a root.
    pub declarations: Vec<(InstId, MemberId)>,
    places: InstMap<Place>,
}

impl Survey {
    pub fn new(pass: &PassState) -> Survey {
        let function: &Function = &pass.editor;
        let mut survey =
            Survey { places: function.inst_map(Place::default()), ..Survey::default() };
        for inst in function.code(BlockId::ENTRY).filter(|&inst| function[inst].op.is_alloca()) {
            survey.add_root(function, inst);
        }
        let graph = pass.graph();
        for &block in &graph.cfg.order {
            for &inst in &function[block].insts {
                survey.visit(function, inst);
            }
        }
        // A phi may use a pointer that is defined after it.
        let phis = graph.cfg.order.iter().flat_map(|&block| function.phis(block));
        for phi in phis.filter(|&phi| function[phi].ty.is_pointer()) {
            survey.escape_operands(function, phi);
        }
        survey
    }

    /// Whether promoting one variable may put the address of another where it is understood.
    pub fn may_reveal_more(&self) -> bool {
        let roots = || self.roots.iter().map(|&(_, root)| &self.members[root]);
        roots().any(|root| root.escapes) && roots().any(|root| is_resource(root.ty.ty))
    }

    fn add_root(&mut self, function: &Function, alloca: InstId) {
        if let Some(ty) = ShaderType::from(function[alloca].ty).pointee() {
            let root = self.members.push(Member::new(ty, self.members.next_key(), None, 0));
            self.roots.push((alloca, root));
            self.places[alloca].member = root.into();
        }
    }

    /// A member of a struct or an array. `None` if there is no such one.
    pub fn child(&mut self, parent: MemberId, index: u64) -> Option<MemberId> {
        let Member { ty: whole, root, .. } = self.members[parent];
        let ty = whole.member(index).filter(|_| Some(index) < whole.ty.member_count())?;
        let index = u32::try_from(index).ok()?;
        Some(*self.by_index.entry((parent, index)).or_insert_with(|| {
            let child = self.members.push(Member::new(ty, root, Some(parent), index));
            self.members[parent].children.push(child);
            child
        }))
    }

    /// The indices that lead from an ancestor to a member.
    pub fn path(&self, ancestor: MemberId, mut member: MemberId) -> SmallVec<[u32; 4]> {
        let mut path = SmallVec::new();
        while member != ancestor {
            path.push(self.members[member].index);
            member = self.members[member].parent.expect("the ancestor is on the way to the root");
        }
        path.reverse();
        path
    }

    #[inline]
    fn visit(&mut self, function: &Function, inst: InstId) {
        match (function[inst].op, function.operands(inst)) {
            (Op::Load(_), &[pointer]) if is_simple_access(&function[inst]) => {
                self.add_access(inst, pointer);
            }
            (Op::Store(_), &[value, pointer]) if is_simple_access(&function[inst]) => {
                if let Some(member) = self.add_access(inst, pointer) {
                    self.mark_ancestors(member, |ancestor| &mut ancestor.has_inner_write);
                }
                self.escape(value);
            }
            (Op::Gep(_), &[base, _, ref indices @ ..]) => {
                self.visit_chain(function, inst, base, indices)
            }
            // A debug record never keeps an `alloca`, or `-g` would change the code.
            (Op::Debug(DebugKind::Declare, _), &[pointer]) => {
                if let Some((member, Depth::Whole)) = self.place_of(pointer)
                    && self.members[member].parent.is_none()
                {
                    self.declarations.push((inst, member));
                }
            }
            (Op::Binary(_) | Op::Debug(..), _) => {}
            _ => self.escape_operands(function, inst),
        }
    }

    fn visit_chain(&mut self, function: &Function, chain: InstId, base: Value, indices: &[Value]) {
        let Some((mut member, mut depth)) = self.place_of(base) else { return };
        for (position, &index) in (1..).zip(indices) {
            if !matches!(depth, Depth::Whole) {
                break;
            }
            if self.members[member].ty.ty.is_vector() {
                depth = Depth::Lane(index);
            } else if let Some(child) = function.as_int(index).and_then(|it| self.child(member, it))
            {
                member = child;
            } else {
                depth = Depth::Indexed;
                self.members[member].is_indexed = true;
                self.mark_ancestors(member, |ancestor| &mut ancestor.has_inner_index);
                self.indexings.push(Indexing { chain, array: member, position });
            }
        }
        self.places[chain] = Place { member: member.into(), depth };
    }

    /// Returns the member, unless the access is of other memory or lies past an [`Indexing`].
    #[inline]
    fn add_access(&mut self, inst: InstId, pointer: Value) -> Option<MemberId> {
        let (member, depth) = self.place_of(pointer)?;
        let lane = match depth {
            Depth::Whole => None,
            Depth::Lane(lane) => Some(lane),
            Depth::Indexed => return None,
        };
        self.members[member].is_accessed_whole = true;
        self.accesses.push(MemberAccess { inst, member, lane });
        Some(member)
    }

    /// Sets a flag of each member that holds this one.
    #[inline]
    fn mark_ancestors(&mut self, member: MemberId, flag: fn(&mut Member) -> &mut bool) {
        let mut next = self.members[member].parent;
        while let Some(ancestor) = next {
            *flag(&mut self.members[ancestor]) = true;
            next = self.members[ancestor].parent;
        }
    }

    #[inline]
    fn place_of(&self, pointer: Value) -> Option<(MemberId, Depth)> {
        let place = self.places[pointer.as_inst()?];
        Some((place.member.expand()?, place.depth))
    }

    #[inline]
    fn escape(&mut self, value: Value) {
        if let Some((member, _)) = self.place_of(value) {
            let root = self.members[member].root;
            self.members[root].escapes = true;
        }
    }

    fn escape_operands(&mut self, function: &Function, inst: InstId) {
        for &operand in function.operands(inst) {
            self.escape(operand);
        }
    }
}

impl Member {
    fn new(ty: ShaderType, root: MemberId, parent: Option<MemberId>, index: u32) -> Member {
        Member {
            ty,
            root,
            parent,
            index,
            children: SmallVec::new(),
            is_accessed_whole: false,
            is_indexed: false,
            has_inner_write: false,
            has_inner_index: false,
            escapes: false,
            fate: Fate::Stays,
        }
    }
}
