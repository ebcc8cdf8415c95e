//! Vectors, matrices, arrays and structs as values.

use super::*;

/// An `OpVectorShuffle`'s number for a lane that is undefined.
const UNDEFINED_LANE: u32 = u32::MAX;

/// The indices of an extraction or an insertion.
struct Path {
    /// Through structs and arrays, as constants.
    members: SmallVec<[Value; 4]>,
    /// What those lead to.
    reached: Type,
    /// A last one into a vector.
    lane: Option<Value>,
}

impl BodyTranslator<'_> {
    pub(super) fn construct(&mut self) -> Result<Option<Value>> {
        let result = self.result()?;
        let ty = result.ty;
        if is_unmodelled(ty) {
            return Ok(None);
        }
        let Some(count) = ty.member_count() else {
            return Err(invalid!("{} cannot make a `{ty}`", self.inst));
        };
        let mut whole = self.editor.constant(Const::undef(ty));
        let mut filled = 0;
        for &id in self.inst.operands {
            let part = self.operand_of(id)?;
            let lanes = part.ty.lanes().filter(|_| ty.is_vector());
            let end = filled + lanes.unwrap_or(1);
            require!(u64::from(end) <= count, "`{ty}` does not have {end} members");
            whole = if lanes.is_some() {
                self.place_lanes(whole, part, filled..end)
            } else {
                let op = if ty.is_vector() { Op::InsertElement } else { Op::InsertValue };
                let index = self.i32(filled);
                self.emit(op, ty, &[whole, part.value, index]).into()
            };
            filled = end;
        }
        require!(u64::from(filled) == count, "`{ty}` has more than {filled} members");
        // The writer makes one instruction of the chain again, which has one precision.
        let precision = self.precision(result);
        for inst in (self.first_new.0..self.editor.inst_count() as u32).map(InstId) {
            self.editor[inst].flags |= precision;
        }
        Ok(Some(whole))
    }

    /// `whole` with `part` in these lanes. Those after them are undefined.
    fn place_lanes(&mut self, whole: Value, part: Operand, place: std::ops::Range<u32>) -> Value {
        let lanes = self.editor.type_of(whole).lanes().unwrap_or(0);
        let widened = self.widen(part, lanes);
        if place.start == 0 {
            return widened;
        }
        let source = |lane| match lane {
            _ if lane < place.start => lane,
            _ if lane < place.end => lanes + lane - place.start,
            _ => UNDEFINED_LANE,
        };
        self.emit_shuffle(whole, widened, (0..lanes).map(source))
    }

    /// A vector with more lanes, of which the new ones are undefined.
    fn widen(&mut self, vector: Operand, lanes: u32) -> Value {
        let own = vector.ty.lanes().unwrap_or(0);
        if own >= lanes {
            return vector.value;
        }
        let undef = self.editor.constant(Const::undef(vector.ty));
        let source = |lane| if lane < own { lane } else { UNDEFINED_LANE };
        self.emit_shuffle(vector.value, undef, (0..lanes).map(source))
    }

    fn emit_shuffle(
        &mut self,
        left: Value,
        right: Value,
        mask: impl Iterator<Item = u32>,
    ) -> Value {
        let lane = |lane: u32| match lane {
            UNDEFINED_LANE => Const::undef(Type::I32),
            _ => Const::int(Type::I32, lane.into()),
        };
        let lanes: Vec<Const> = mask.map(lane).collect();
        let mask_type = Type::vector(Type::I32, lanes.len() as u32);
        let mask = self.editor.constant(Const::aggregate(mask_type, lanes));
        let ty = mask_type.with_scalar(self.editor.type_of(left).scalar());
        self.emit(Op::ShuffleVector, ty, &[left, right, mask]).into()
    }

    /// Unlike LLVM's, the two vectors may differ in length.
    pub(super) fn shuffle(&mut self) -> Result<Option<Value>> {
        let left = self.operand(0)?;
        let right = self.operand(1)?;
        let ty = self.result()?.ty;
        if [left.ty, right.ty, ty].into_iter().any(is_unmodelled) {
            return Ok(None);
        }
        let (Some(first), Some(second)) = (left.ty.lanes(), right.ty.lanes()) else {
            return Err(invalid!("OpVectorShuffle needs two vectors"));
        };
        let mask = self.inst.rest(2);
        require!(
            ty.lanes() == Some(mask.len() as u32)
                && mask.iter().all(|&lane| lane < first + second || lane == UNDEFINED_LANE),
            "the components of OpVectorShuffle do not fit its vectors"
        );
        let lanes = first.max(second);
        let left = self.widen(left, lanes);
        let right = self.widen(right, lanes);
        let moved = |&lane: &u32| match lane {
            _ if lane < first || lane == UNDEFINED_LANE => lane,
            _ => lane - first + lanes,
        };
        Ok(Some(self.emit_shuffle(left, right, mask.iter().map(moved))))
    }

    /// `None` if the indices enter a type that the IR does not model.
    fn path(&mut self, whole: Type, indices: &[u32]) -> Result<Option<Path>> {
        require!(!indices.is_empty(), "{} has no index", self.inst);
        let mut path = Path { members: SmallVec::new(), reached: whole, lane: None };
        let mut ty = whole;
        for &index in indices {
            if is_unmodelled(ty) {
                return Ok(None);
            }
            let member = ty.member(index.into()).filter(|_| Some(index.into()) < ty.member_count());
            let member = member.ok_or_else(|| invalid!("`{ty}` has no member {index}"))?;
            let index = self.i32(index);
            if ty.is_vector() {
                path.lane = Some(index);
            } else {
                path.members.push(index);
                path.reached = member;
            }
            ty = member;
        }
        Ok(Some(path))
    }

    /// What the path's members lead to.
    fn descend(&mut self, whole: Value, path: &Path) -> Value {
        if path.members.is_empty() {
            return whole;
        }
        let mut operands = path.members.clone();
        operands.insert(0, whole);
        self.emit(Op::ExtractValue, path.reached, &operands).into()
    }

    pub(super) fn extract(&mut self) -> Result<Option<Value>> {
        let whole = self.operand(0)?;
        let Some(path) = self.path(whole.ty, self.inst.rest(1))? else { return Ok(None) };
        let member = self.descend(whole.value, &path);
        Ok(Some(match path.lane {
            Some(lane) => {
                self.emit(Op::ExtractElement, path.reached.scalar(), &[member, lane]).into()
            }
            None => member,
        }))
    }

    pub(super) fn insert(&mut self) -> Result<Option<Value>> {
        let mut member = self.operand(0)?.value;
        let whole = self.operand(1)?;
        let Some(path) = self.path(whole.ty, self.inst.rest(2))? else { return Ok(None) };
        if let Some(lane) = path.lane {
            let vector = self.descend(whole.value, &path);
            member = self.emit(Op::InsertElement, path.reached, &[vector, member, lane]).into();
        }
        if path.members.is_empty() {
            return Ok(Some(member));
        }
        let mut operands = path.members;
        operands.insert_from_slice(0, &[whole.value, member]);
        Ok(Some(self.emit(Op::InsertValue, whole.ty, &operands).into()))
    }

    /// `OpVectorExtractDynamic` or `OpVectorInsertDynamic`.
    pub(super) fn dynamic_lane(&mut self) -> Result<Option<Value>> {
        let vector = self.operand(0)?;
        if is_unmodelled(vector.ty) {
            return Ok(None);
        }
        let ty = self.result()?.ty;
        let second = self.operand(1)?.value;
        let inst = if self.inst.code == Code::VectorExtractDynamic {
            self.emit(Op::ExtractElement, ty, &[vector.value, second])
        } else {
            let index = self.operand(2)?.value;
            self.emit(Op::InsertElement, ty, &[vector.value, second, index])
        };
        Ok(Some(inst.into()))
    }
}
