//! The spaces that each generic pointer of a function may come from.
//!
//! This is a sparse forward data-flow analysis. It starts from no spaces at all, so that a pointer
//! that goes round a loop keeps the one that it entered with.

use super::{GenericSpace, KnownSpaces};
use crate::analysis::derives_pointer;
use crate::ir::*;

/// What is known of a generic pointer.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PointerOrigin {
    /// A bit for each named space, by its number, or all bits if there is no telling.
    spaces: u8,
    /// The generic null need not be any space's own, so such a pointer is only dereferenced.
    may_be_null: bool,
}

impl PointerOrigin {
    const UNKNOWN: PointerOrigin = PointerOrigin { spaces: u8::MAX, may_be_null: true };
    const NULL: PointerOrigin = PointerOrigin { spaces: 0, may_be_null: true };

    fn exactly(space: u32) -> PointerOrigin {
        PointerOrigin { spaces: 1 << space, may_be_null: false }
    }

    fn cast_from(ty: Type, generic: GenericSpace) -> PointerOrigin {
        generic.named_space_of(ty).map_or(PointerOrigin::UNKNOWN, PointerOrigin::exactly)
    }

    pub fn of_constant(constant: &Const, generic: GenericSpace) -> PointerOrigin {
        let expr = match &constant.kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => return PointerOrigin::NULL,
            ConstKind::Expr(expr) => expr,
            _ => return PointerOrigin::UNKNOWN,
        };
        match (expr.op, &expr.operands[..]) {
            (Op::Cast(CastOp::AddrSpaceCast), [source]) => {
                PointerOrigin::cast_from(source.ty, generic)
            }
            (Op::Cast(CastOp::BitCast) | Op::Gep(_), [base, ..]) => {
                PointerOrigin::of_constant(base, generic).with_offset()
            }
            _ => PointerOrigin::UNKNOWN,
        }
    }

    /// An offset from null alone is an address in disguise.
    fn with_offset(self) -> PointerOrigin {
        if self.spaces == 0 { PointerOrigin::UNKNOWN } else { self }
    }

    fn join(self, other: PointerOrigin) -> PointerOrigin {
        PointerOrigin {
            spaces: self.spaces | other.spaces,
            may_be_null: self.may_be_null | other.may_be_null,
        }
    }

    /// The one space that the pointer is in, unless it is null.
    pub fn space(self) -> Option<u32> {
        self.spaces.is_power_of_two().then(|| self.spaces.ilog2())
    }

    /// Likewise, if it cannot be null either.
    pub fn space_without_null(self) -> Option<u32> {
        self.space().filter(|_| !self.may_be_null)
    }
}

pub struct Origins<'a> {
    generic: GenericSpace,
    known: &'a KnownSpaces,
    of_insts: InstMap<PointerOrigin>,
}

impl<'a> Origins<'a> {
    pub fn new(function: &Function, generic: GenericSpace, known: &'a KnownSpaces) -> Origins<'a> {
        let mut origins =
            Origins { generic, known, of_insts: function.inst_map(PointerOrigin::default()) };
        let mut work: Vec<InstId> =
            function.inst_ids().filter(|&inst| generic.holds(function[inst].ty)).collect();
        let mut edges = Vec::new();
        for &inst in &work {
            origins.of_insts[inst] = origins.first_guess(function, inst, &mut edges);
        }
        // A change goes along its own edges, so that a wide phi is not read again for each entry.
        let users = ListMap::new(function.inst_count(), edges.iter().copied());
        while let Some(inst) = work.pop() {
            let origin = origins.of(function, inst.into());
            for &user in &users[inst] {
                let joined = origins.of_insts[user].join(origin);
                if joined != origins.of_insts[user] {
                    origins.of_insts[user] = joined;
                    work.push(user);
                }
            }
        }
        origins
    }

    /// What is known of a pointer so far. Adds an edge from each instruction that may add to that.
    fn first_guess(
        &self,
        function: &Function,
        inst: InstId,
        edges: &mut Vec<(InstId, InstId)>,
    ) -> PointerOrigin {
        if let Some(Cast { op: CastOp::AddrSpaceCast, value }) = function.as_cast(inst) {
            return PointerOrigin::cast_from(function.type_of(value), self.generic);
        }
        if let Some(gep) = function.as_gep(inst).filter(|gep| gep.base.is_const()) {
            return self.of(function, gep.base).with_offset();
        }
        if !matches!(function[inst].op, Op::Phi | Op::Select) && !derives_pointer(function, inst) {
            return PointerOrigin::UNKNOWN;
        }
        let mut origin = PointerOrigin::default();
        for &operand in function.operands(inst) {
            if function.type_of(operand).is_pointer() {
                origin = origin.join(self.of(function, operand));
                edges.extend(operand.as_inst().map(|source| (source, inst)));
            }
        }
        origin
    }

    pub fn of(&self, function: &Function, value: Value) -> PointerOrigin {
        match value.kind() {
            _ if !self.generic.holds(function.type_of(value)) => PointerOrigin::UNKNOWN,
            // Its twin is a cast, which takes care of null.
            _ if let Some(&space) = self.known.get(&value) => PointerOrigin::exactly(space),
            ValueKind::Inst(inst) => self.of_insts[inst],
            ValueKind::Const(constant) => {
                PointerOrigin::of_constant(&function[constant], self.generic)
            }
            _ => PointerOrigin::UNKNOWN,
        }
    }
}
