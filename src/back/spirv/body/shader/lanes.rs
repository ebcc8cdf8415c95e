//! The shortest way to write a vector that a chain of insertions and shuffles puts together.
//!
//! Each lane is traced to where it comes from. The vector can then be constructed from scalars and
//! shorter vectors, or patched: one vector, or a shuffle of two, with the other lanes inserted.

use smallvec::SmallVec;

use super::fusion::{Fusion, constant_lane};
use crate::ir::*;

/// The words of an instruction before its lanes or its parts.
pub const CONSTRUCT_WORDS: u32 = 3;
const SHUFFLE_WORDS: u32 = 5;
/// The words of an instruction that has one index.
pub const EXTRACT_WORDS: u32 = 5;
pub const INSERT_WORDS: u32 = 6;

/// Where a lane's value can be had. It is undefined if it has neither.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Lane {
    pub scalar: Option<Value>,
    pub source: Option<Source>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Source {
    pub vector: Value,
    pub index: u32,
}

pub type Lanes = SmallVec<[Lane; 4]>;

/// The lanes that are yet to be inserted, each with its place.
pub type MissingLanes = SmallVec<[(u32, Lane); 2]>;

pub enum VectorRecipe {
    Undefined,
    Construct(SmallVec<[Part; 4]>),
    Patch(Part, MissingLanes),
}

#[derive(Clone)]
pub enum Part {
    Scalar(Lane),
    Vector(Value),
    Shuffle(Shuffle),
}

#[derive(Clone)]
pub struct Shuffle {
    pub vectors: [Value; 2],
    pub picks: SmallVec<[u32; 4]>,
}

/// A recipe, and how many words it would add.
struct Offer {
    recipe: VectorRecipe,
    words: u32,
}

/// How far back a lane is traced.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// To a vector that something else uses too.
    Shared,
    Origins,
}

/// Makes recipes, given what is known to be written so far.
pub struct Tracer<'a> {
    pub function: &'a Function,
    pub fusion: &'a Fusion,
}

impl Lane {
    fn is_defined(self) -> bool {
        self != Lane::default()
    }

    /// Whether this lane of `vector` will do for it.
    fn accepts(self, vector: Value, index: u32) -> bool {
        !self.is_defined() || self.source == Some(Source { vector, index })
    }
}

impl Tracer<'_> {
    /// `root` is a shuffle, or an insertion at a constant place.
    pub fn recipe(&self, root: InstId) -> VectorRecipe {
        let near = self.lanes(root, Reach::Shared);
        let far = self.lanes(root, Reach::Origins);
        let mut best = self.best_offer(root, &far);
        if near != far {
            best = cheaper(best, Some(self.best_offer(root, &near)));
        }
        best.recipe
    }

    pub fn lanes(&self, root: InstId, reach: Reach) -> Lanes {
        let count = self.function[root].ty.lanes().unwrap_or_default();
        (0..count).map(|index| self.trace(Source { vector: root.into(), index }, reach)).collect()
    }

    fn trace(&self, mut source: Source, reach: Reach) -> Lane {
        const MAX_STEPS: usize = 24;
        let function = self.function;
        for step in 0..MAX_STEPS {
            let Some(inst) = source.vector.as_inst() else { break };
            if step > 0 && self.stops_at(inst, reach) {
                break;
            }
            match (function[inst].op, function.operands(inst)) {
                (Op::InsertElement, &[vector, scalar, index]) => match function.as_int(index) {
                    Some(index) if index == u64::from(source.index) => return self.lane_of(scalar),
                    Some(_) => source.vector = vector,
                    None => break,
                },
                (Op::ShuffleVector, &[left, right, mask]) => {
                    let mask = function.as_const(mask);
                    let pick = mask.and_then(|mask| mask.member(source.index.into())?.as_int());
                    let Some(pick) = pick else { return Lane::default() };
                    source = match (pick as u32).checked_sub(self.width(left)) {
                        None => Source { vector: left, index: pick as u32 },
                        Some(index) => Source { vector: right, index },
                    };
                }
                _ => break,
            }
        }
        match self.constant_at(source) {
            Some(lane) if lane.is_undefined() => Lane::default(),
            _ => Lane { scalar: None, source: Some(source) },
        }
    }

    fn stops_at(&self, inst: InstId, reach: Reach) -> bool {
        let is_shared = self.fusion.is_needed(inst) || self.fusion.use_counts[inst] > 1;
        reach == Reach::Shared && is_shared
            || self.function[inst].flags.contains(Flags::NON_UNIFORM)
    }

    fn lane_of(&self, scalar: Value) -> Lane {
        let function = self.function;
        if function.as_const(scalar).is_some_and(Const::is_undefined) {
            return Lane::default();
        }
        let source = scalar.as_inst().and_then(|inst| {
            let is_plain = !function[inst].flags.contains(Flags::NON_UNIFORM);
            constant_lane(function, inst).filter(|_| is_plain)
        });
        Lane { scalar: Some(scalar), source }
    }

    fn constant_at(&self, source: Source) -> Option<Const> {
        self.function.as_const(source.vector)?.member(source.index.into())
    }

    fn width(&self, vector: Value) -> u32 {
        self.function.type_of(vector).lanes().unwrap_or_default()
    }

    fn best_offer(&self, root: InstId, lanes: &[Lane]) -> Offer {
        let Some(&defined) = lanes.iter().find(|lane| lane.is_defined()) else {
            return Offer { recipe: VectorRecipe::Undefined, words: 0 };
        };
        let mut best = self.construction(lanes, defined);
        // A vector that is written as another has that one's decorations.
        if !self.function[root].flags.contains(Flags::NON_UNIFORM) {
            best = cheaper(best, self.patched_vector(lanes));
        }
        cheaper(best, self.patched_shuffle(lanes))
    }

    /// `filler` stands in for the undefined lanes.
    fn construction(&self, lanes: &[Lane], filler: Lane) -> Offer {
        let mut parts = SmallVec::new();
        let mut words = CONSTRUCT_WORDS;
        let mut rest = lanes;
        while let Some(&first) = rest.first() {
            // A vector is constructed from at least two parts.
            let most = rest.len().min(lanes.len() - 1);
            let (part, count) = self.leading_vector(&rest[..most]).unwrap_or_else(|| {
                (Part::Scalar(if first.is_defined() { first } else { filler }), 1)
            });
            words += 1 + self.words_of_part(&part);
            parts.push(part);
            rest = &rest[count..];
        }
        Offer { recipe: VectorRecipe::Construct(parts), words }
    }

    /// A part that is better than scalars for some of the first lanes, and for how many.
    fn leading_vector(&self, lanes: &[Lane]) -> Option<(Part, usize)> {
        let vector = lanes.first()?.source?.vector;
        let is_better = |part: &Part, lanes: &[Lane]| {
            let as_scalars: u32 = lanes.iter().map(|&lane| 1 + self.words_of_scalar(lane)).sum();
            1 + self.words_of_part(part) < as_scalars
        };
        if let Some(first) = lanes.get(..self.width(vector) as usize)
            && first.iter().zip(0..).all(|(lane, index)| lane.accepts(vector, index))
            && is_better(&Part::Vector(vector), first)
        {
            return Some((Part::Vector(vector), first.len()));
        }
        let (shuffle, missing) = self.shuffle(lanes)?;
        let count = missing.first().map_or(lanes.len(), |&(place, _)| place as usize);
        let part = Part::Shuffle(match count {
            ..2 => return None,
            _ if missing.is_empty() => shuffle,
            _ => self.shuffle(&lanes[..count])?.0,
        });
        is_better(&part, &lanes[..count]).then_some((part, count))
    }

    /// Starts from a vector that has some of the lanes in their places.
    fn patched_vector(&self, lanes: &[Lane]) -> Option<Offer> {
        let in_place = |(lane, place): (&Lane, u32)| {
            let Source { vector, index } = lane.source?;
            (index == place && self.width(vector) as usize == lanes.len()).then_some(vector)
        };
        let offers = lanes.iter().zip(0..).filter_map(in_place).map(|vector| {
            let all = (0..).zip(lanes.iter().copied());
            let missing = all.filter(|&(place, lane)| !lane.accepts(vector, place));
            self.patch(Part::Vector(vector), missing.collect())
        });
        offers.min_by_key(|offer| offer.words)
    }

    fn patched_shuffle(&self, lanes: &[Lane]) -> Option<Offer> {
        let (shuffle, missing) = self.shuffle(lanes)?;
        Some(self.patch(Part::Shuffle(shuffle), missing))
    }

    fn patch(&self, base: Part, missing: MissingLanes) -> Offer {
        let insertions = missing.iter().map(|&(_, lane)| INSERT_WORDS + self.words_of_scalar(lane));
        let words = self.words_of_part(&base) + insertions.sum::<u32>();
        Offer { recipe: VectorRecipe::Patch(base, missing), words }
    }

    /// A shuffle of the first two vectors that the lanes come from, and the lanes that it lacks.
    fn shuffle(&self, lanes: &[Lane]) -> Option<(Shuffle, MissingLanes)> {
        let mut vectors = lanes.iter().filter_map(|lane| Some(lane.source?.vector));
        let left = vectors.next()?;
        let right = vectors.find(|&vector| vector != left).unwrap_or(left);
        let mut shuffle = Shuffle { vectors: [left, right], picks: SmallVec::new() };
        let mut missing = SmallVec::new();
        for (place, &lane) in (0..).zip(lanes) {
            let pick = match lane.source {
                Some(Source { vector, index }) if vector == left => Some(index),
                Some(Source { vector, index }) if vector == right => Some(self.width(left) + index),
                _ => None,
            };
            if pick.is_none() && lane.is_defined() {
                missing.push((place, lane));
            }
            shuffle.picks.push(pick.unwrap_or(0));
        }
        Some((shuffle, missing))
    }

    fn words_of_part(&self, part: &Part) -> u32 {
        match *part {
            Part::Scalar(lane) => self.words_of_scalar(lane),
            Part::Vector(vector) => self.words_of_value(vector),
            Part::Shuffle(Shuffle { vectors: [left, right], ref picks }) => {
                let second = if left == right { 0 } else { self.words_of_value(right) };
                SHUFFLE_WORDS + picks.len() as u32 + self.words_of_value(left) + second
            }
        }
    }

    fn words_of_scalar(&self, lane: Lane) -> u32 {
        match (lane.scalar, lane.source) {
            (Some(scalar), _) => self.words_of_value(scalar),
            (None, Some(source)) if self.constant_at(source).is_none() => {
                EXTRACT_WORDS + self.words_of_value(source.vector)
            }
            _ => 0,
        }
    }

    /// This user's share of what it takes to have a value, beyond what is written anyway.
    fn words_of_value(&self, value: Value) -> u32 {
        let function = self.function;
        let Some(inst) = value.as_inst() else {
            // Half the time, something else needs the same constant.
            let is_plain_vector = function.as_const(value).is_some_and(|it| it.member(0).is_some());
            return if is_plain_vector { (CONSTRUCT_WORDS + self.width(value)) / 2 } else { 0 };
        };
        let words = match function[inst].op {
            _ if self.fusion.is_needed(inst) => return 0,
            Op::ExtractElement | Op::ExtractValue => EXTRACT_WORDS,
            Op::InsertElement => INSERT_WORDS,
            Op::ShuffleVector => SHUFFLE_WORDS + self.width(value),
            _ => return 0,
        };
        words.div_ceil(self.fusion.use_counts[inst].max(1))
    }
}

/// The first of two equal offers.
fn cheaper(first: Offer, second: Option<Offer>) -> Offer {
    match second {
        Some(second) if second.words < first.words => second,
        _ => first,
    }
}
