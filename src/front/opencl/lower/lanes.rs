//! The components of vectors, as values and as what is assigned to.

use smallvec::SmallVec;

use super::Lowerer;
use super::aliasing::Path;
use super::places::Place;
use crate::front::opencl::tree::{ExprId, ExprKind};
use crate::front::opencl::types::{Layouts, Scalar, Space, Ty};
use crate::ir::*;

type Lanes = SmallVec<[u8; 16]>;

/// Any lvalue that is no struct or array.
pub enum Target {
    Whole(Place),
    /// The fourth lane of a vector of three may be among them, and is no lane at all.
    Lanes(Place, Lanes),
    Lane(Place, Value),
}

pub fn unpacked(packed: u64, ty: Ty) -> Lanes {
    let count = ty.lanes().map_or(1, |(_, count)| count);
    (0..count).map(|index| (packed >> (4 * index)) as u8 & 15).collect()
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn target(&mut self, id: ExprId) -> Target {
        let (ExprKind::Lanes(vector, _) | ExprKind::Lane(vector, _)) = self.tree[id].kind else {
            self.check_bounds(id);
            return Target::Whole(self.place(id));
        };
        let (place, outer) = match self.nested(|it| it.target(vector)) {
            Some(Target::Lanes(place, outer)) => (place, Some(outer)),
            Some(Target::Whole(place) | Target::Lane(place, _)) => (place, None),
            None => (self.temporary(self.tree[vector].ty), None),
        };
        match (self.tree[id].kind, outer) {
            (ExprKind::Lanes(_, packed), outer) => {
                let through = |lane: u8| {
                    outer
                        .as_ref()
                        .map_or(lane, |it| it.get(usize::from(lane)).copied().unwrap_or(u8::MAX))
                };
                Target::Lanes(
                    place,
                    unpacked(packed, self.tree[id].ty).into_iter().map(through).collect(),
                )
            }
            (ExprKind::Lane(_, index), outer) => {
                let mut index = self.lane_index(index);
                if let Some(outer) = outer {
                    let table = self.mask(outer.iter().map(|&lane| Some(lane.into())));
                    index = self.compute(
                        Op::ExtractElement,
                        Type::I32,
                        Flags::empty(),
                        &[table, index],
                    );
                }
                Target::Lane(place, index)
            }
            _ => unreachable!("the expression picks lanes"),
        }
    }

    pub(super) fn lane_index(&mut self, index: ExprId) -> Value {
        let value = self.value(index);
        self.convert_number(
            value,
            self.tree[index].ty.scalar().expect("an index is an integer"),
            Scalar::Int,
        )
    }

    #[inline]
    pub(super) fn read(&mut self, target: &Target) -> Value {
        match *target {
            Target::Whole(place) => self.load(place),
            Target::Lanes(place, ref lanes) => {
                let vector = self.load_vector(place);
                self.picked(vector, lanes)
            }
            Target::Lane(place, index) => {
                let vector = self.load_vector(place);
                self.extract(vector, index)
            }
        }
    }

    fn load_vector(&mut self, place: Place) -> Value {
        self.load_as(Place { path: Path::Untyped, ..place }, self.environment.memory_type(place.ty))
    }

    #[inline]
    pub(super) fn write(&mut self, target: &Target, value: Value) {
        let place = match *target {
            Target::Whole(place) => return self.store(place, value),
            Target::Lanes(place, _) | Target::Lane(place, _) => {
                Place { path: Path::Untyped, ..place }
            }
        };
        let count = place.ty.lanes().map_or(0, |(_, count)| count);
        let mut parts = SmallVec::<[(Value, Value); 4]>::new();
        match target {
            Target::Lanes(_, lanes) => {
                for (source, &lane) in (0..).zip(lanes).filter(|&(_, &lane)| lane < count) {
                    let part = if lanes.len() == 1 { value } else { self.picked(value, &[source]) };
                    parts.push((self.editor.int(Type::I32, lane.into()), part));
                }
            }
            &Target::Lane(_, index) => parts.push((index, value)),
            Target::Whole(_) => {}
        }
        // Another work-item may be writing the other lanes.
        if place.ty.space != Space::Private {
            for (index, part) in parts {
                self.store_lane(place, index, part);
            }
            return;
        }
        let mut vector = self.load_vector(place);
        for (index, part) in parts {
            vector = self.insert(vector, part, index);
        }
        self.store_as_is(place, vector);
    }

    fn store_lane(&mut self, vector: Place, index: Value, value: Value) {
        let element = self.type_of(value);
        let bytes = element.primitive_bits().unwrap_or(8) / 8;
        let address = self.gep(element, &[vector.address, index]);
        self.store_as_is(
            vector.part(address, vector.ty, bytes * self.editor.as_int(index).unwrap_or(1)),
            value,
        );
    }

    pub(super) fn extract(&mut self, vector: Value, index: Value) -> Value {
        self.compute(
            Op::ExtractElement,
            self.type_of(vector).scalar(),
            Flags::empty(),
            &[vector, index],
        )
    }

    fn insert(&mut self, vector: Value, lane: Value, index: Value) -> Value {
        self.compute(
            Op::InsertElement,
            self.type_of(vector),
            Flags::empty(),
            &[vector, lane, index],
        )
    }

    fn mask(&mut self, lanes: impl Iterator<Item = Option<u32>>) -> Value {
        let index = |lane: Option<u32>| {
            lane.map_or(Const::poison(Type::I32), |it| Const::int(Type::I32, it.into()))
        };
        let indices: Vec<Const> = lanes.map(index).collect();
        self.editor
            .constant(Const::aggregate(Type::vector(Type::I32, indices.len() as u32), indices))
    }

    /// A scalar for one lane. A lane that the vector lacks has some value.
    pub(super) fn picked(&mut self, vector: Value, lanes: &[u8]) -> Value {
        let ty = self.type_of(vector);
        let count = ty.lanes().unwrap_or_default();
        if let [lane] = *lanes {
            let index = self.editor.int(Type::I32, lane.into());
            return if u32::from(lane) < count {
                self.extract(vector, index)
            } else {
                self.undefined(ty.scalar())
            };
        }
        let is_within = lanes.iter().all(|&lane| u32::from(lane) < count);
        let other =
            self.editor.constant(if is_within { Const::poison(ty) } else { Const::undef(ty) });
        let mask = self.mask(lanes.iter().map(|&lane| Some(u32::from(lane).min(count))));
        self.compute(
            Op::ShuffleVector,
            Type::vector(ty.scalar(), lanes.len() as u32),
            Flags::empty(),
            &[vector, other, mask],
        )
    }

    /// Between three lanes and four.
    pub(super) fn resized(&mut self, vector: Value, count: usize) -> Value {
        self.picked(vector, &[0, 1, 2, 3][..count])
    }

    pub(super) fn splat(&mut self, lane: Value, ty: Type) -> Value {
        if let Some(constant) = self.editor.as_const(lane) {
            return self.editor.constant(Const::splat(ty, constant.clone()));
        }
        let (empty, first) =
            (self.editor.constant(Const::poison(ty)), self.editor.int(Type::I32, 0));
        let single = self.insert(empty, lane, first);
        let mask = self.zero(ty.with_scalar(Type::I32));
        self.compute(Op::ShuffleVector, ty, Flags::empty(), &[single, empty, mask])
    }

    /// From scalars and shorter vectors.
    pub(super) fn vector(&mut self, ty: Type, parts: &[ExprId]) -> Value {
        let token = self.token;
        let parts: SmallVec<[Value; 16]> = parts.iter().map(|&part| self.value(part)).collect();
        self.token = token;
        let mut lanes = SmallVec::<[Value; 16]>::new();
        for part in parts {
            match self.type_of(part).lanes() {
                Some(count) => {
                    lanes.extend((0..count as u8).map(|lane| self.picked(part, &[lane])))
                }
                None => lanes.push(part),
            }
        }
        let known = lanes
            .iter()
            .map(|&lane| self.editor.as_const(lane).cloned().unwrap_or(Const::poison(ty.scalar())));
        let mut vector = self.editor.constant(Const::aggregate(ty, known.collect()));
        for (index, &lane) in (0..).zip(&lanes).filter(|(_, lane)| !lane.is_const()) {
            let index = self.editor.int(Type::I32, index);
            vector = self.insert(vector, lane, index);
        }
        vector
    }
}
