//! Fusing chains of insertions, extractions and shuffles into the fewest words.
//!
//! ```text
//! %a = insertelement undef, %x, 0
//! %b = insertelement %a, %y, 1        %b = OpCompositeConstruct %x %y
//! ```
//!
//! Such an instruction is written only if it is needed: by some other kind of instruction, or by the
//! recipe of one that is needed. So the recipes are made from the last instruction to the first.

use rustc_hash::FxHashMap;

use super::arithmetic::SELECTS_COMPOSITES;
use super::lanes::{
    CONSTRUCT_WORDS, EXTRACT_WORDS, INSERT_WORDS, Lane, Part, Reach, Source, Tracer, VectorRecipe,
};
use super::layout::Layout;
use crate::ir::*;

#[derive(Default)]
pub struct Fusion {
    /// Debug records do not count.
    pub use_counts: InstMap<u32>,
    needed: InstSet,
    /// How many extractions take a member of each `extractvalue`. They can add its path to theirs.
    member_counts: InstMap<u32>,
    pub vectors: FxHashMap<InstId, VectorRecipe>,
    /// An `insertvalue` that has none is written as it is.
    pub aggregates: FxHashMap<InstId, AggregateRecipe>,
    /// For a `select` whose condition has the same scalar in all lanes.
    conditions: FxHashMap<InstId, Value>,
}

pub enum AggregateRecipe {
    /// The members that are `None` are those of `rest`, which is a constant.
    Construct { members: Vec<Option<Value>>, rest: Value },
    /// The inserted vector is the old one with another scalar in this lane.
    InsertLane { scalar: Value, index: u32 },
}

#[inline]
fn is_fusible(op: Op) -> bool {
    use Op::*;
    matches!(op, ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue)
}

/// The lane that an `extractelement` takes, if that is a constant and within the vector.
pub fn constant_lane(function: &Function, inst: InstId) -> Option<Source> {
    let (Op::ExtractElement, &[vector, index]) = (function[inst].op, function.operands(inst))
    else {
        return None;
    };
    let index = function.as_int(index)?;
    let is_within = Some(index) < function.type_of(vector).member_count();
    is_within.then_some(Source { vector, index: index as u32 })
}

impl Fusion {
    pub fn new(function: &Function, layout: &Layout, version: (u8, u8)) -> Fusion {
        let mut fusion = Fusion { use_counts: function.inst_map(0), ..Fusion::default() };
        let mut fusible = Vec::new();
        for inst in layout.code(function) {
            let op = function[inst].op;
            let mut operands = function.operands(inst);
            for operand in operands.iter().filter_map(|value| value.as_inst()) {
                fusion.use_counts[operand] += 1;
            }
            if is_fusible(op) {
                fusible.push(inst);
                continue;
            }
            if matches!(op, Op::Select) && version >= SELECTS_COMPOSITES {
                fusion.plan_condition(function, inst);
                operands = &operands[1..];
            }
            fusion.need_all(operands);
        }
        for &inst in fusible.iter().rev() {
            fusion.plan(function, inst);
        }
        fusion
    }

    #[inline]
    pub fn is_needed(&self, inst: InstId) -> bool {
        self.needed.contains(inst)
    }

    #[inline]
    pub fn is_fused_away(&self, function: &Function, inst: InstId) -> bool {
        is_fusible(function[inst].op) && !self.is_needed(inst)
    }

    /// What to write as the condition of a `select`.
    pub fn condition_of(&self, function: &Function, select: InstId) -> Value {
        self.conditions.get(&select).copied().unwrap_or(function.operands(select)[0])
    }

    #[inline]
    fn need(&mut self, value: Value) {
        if let Some(inst) = value.as_inst() {
            self.needed.insert(inst);
        }
    }

    #[inline]
    fn need_all(&mut self, values: &[Value]) {
        for &value in values {
            self.need(value);
        }
    }

    /// Notes that `count` extractions take members of a value.
    fn need_members(&mut self, function: &Function, whole: Value, count: u32) {
        let Some(inst) = whole.as_inst() else { return };
        let Inst { op, flags, .. } = function[inst];
        if matches!(op, Op::ExtractValue) && !flags.contains(Flags::NON_UNIFORM) {
            self.member_counts[inst] += count;
        } else {
            self.need(whole);
        }
    }

    fn plan_condition(&mut self, function: &Function, select: InstId) {
        let is_chain =
            |&inst: &InstId| matches!(function[inst].op, Op::InsertElement | Op::ShuffleVector);
        if let Some(mask) = function.operands(select)[0].as_inst().filter(is_chain) {
            let lanes = Tracer { function, fusion: self }.lanes(mask, Reach::Origins);
            if let Some(scalar) = lanes[0].scalar
                && lanes.iter().all(|lane| lane.scalar == Some(scalar))
            {
                self.conditions.insert(select, scalar);
            }
        }
        self.need(self.condition_of(function, select));
    }

    fn plan(&mut self, function: &Function, inst: InstId) {
        let operands = function.operands(inst);
        match function[inst].op {
            Op::ExtractValue => self.plan_extraction(function, inst),
            _ if !self.is_needed(inst) => {}
            Op::ExtractElement if constant_lane(function, inst).is_some() => {
                self.need_members(function, operands[0], 1);
            }
            Op::InsertElement if function.as_int(operands[2]).is_some() => {
                self.plan_vector(function, inst);
            }
            Op::ShuffleVector => self.plan_vector(function, inst),
            Op::InsertValue => self.plan_insertion(function, inst),
            _ => self.need_all(operands),
        }
    }

    fn plan_extraction(&mut self, function: &Function, inst: InstId) {
        let (&whole, path) = function.operands(inst).split_first().expect("it has an aggregate");
        let (users, indices) = (self.member_counts[inst], path.len() as u32);
        if users * indices > EXTRACT_WORDS - 1 + indices {
            self.needed.insert(inst);
        }
        match users {
            _ if self.is_needed(inst) => self.need_members(function, whole, 1),
            0 => {}
            _ => self.need_members(function, whole, users),
        }
    }

    fn plan_vector(&mut self, function: &Function, inst: InstId) {
        let recipe = Tracer { function, fusion: self }.recipe(inst);
        match &recipe {
            VectorRecipe::Undefined => {}
            VectorRecipe::Construct(parts) => {
                for part in parts {
                    self.need_part(function, part);
                }
            }
            VectorRecipe::Patch(base, missing) => {
                self.need_part(function, base);
                for &(_, lane) in missing {
                    self.need_part(function, &Part::Scalar(lane));
                }
            }
        }
        self.vectors.insert(inst, recipe);
    }

    fn need_part(&mut self, function: &Function, part: &Part) {
        match *part {
            Part::Scalar(Lane { scalar: Some(value), .. }) | Part::Vector(value) => {
                self.need(value)
            }
            Part::Scalar(Lane { source: Some(source), .. }) => {
                self.need_members(function, source.vector, 1);
            }
            Part::Scalar(_) => {}
            Part::Shuffle(ref shuffle) => self.need_all(&shuffle.vectors),
        }
    }

    fn plan_insertion(&mut self, function: &Function, inst: InstId) {
        let recipe =
            self.construction(function, inst).or_else(|| self.lane_insertion(function, inst));
        let operands = function.operands(inst);
        match &recipe {
            Some(AggregateRecipe::Construct { members, .. }) => {
                for &member in members.iter().flatten() {
                    self.need(member);
                }
            }
            Some(AggregateRecipe::InsertLane { scalar, .. }) => {
                self.need_all(&[operands[0], *scalar]);
            }
            None => self.need_all(operands),
        }
        self.aggregates.extend(recipe.map(|recipe| (inst, recipe)));
    }

    /// All the members at once, if the chain gives them and that is shorter.
    fn construction(&self, function: &Function, root: InstId) -> Option<AggregateRecipe> {
        /// It bounds the time that the chains of a long array take.
        const MAX_MEMBERS: u64 = 1024;
        let count = function[root].ty.member_count().filter(|&count| count <= MAX_MEMBERS)? as u32;
        let mut members = vec![None; count as usize];
        let (mut missing, mut saved_words) = (count, 0);
        let (mut rest, mut is_shared) = (Value::from(root), false);
        while missing > 0
            && let Some(link) = rest.as_inst()
            && let (Op::InsertValue, &[whole, member, index]) =
                (function[link].op, function.operands(link))
        {
            is_shared |= link != root && self.is_needed(link);
            if !is_shared {
                saved_words += INSERT_WORDS;
            } else if saved_words < CONSTRUCT_WORDS + count {
                return None;
            }
            let slot = members.get_mut(function.as_int(index)? as usize)?;
            if slot.is_none() {
                *slot = Some(member);
                missing -= 1;
            }
            rest = whole;
        }
        let has_rest = function.as_const(rest).is_some_and(|rest| rest.member(0).is_some());
        let is_shorter = CONSTRUCT_WORDS + count <= saved_words;
        ((missing == 0 || has_rest) && is_shorter)
            .then_some(AggregateRecipe::Construct { members, rest })
    }

    /// `insertvalue a, (insertelement (extractvalue a, path), x, i), path` inserts `x` at `path, i`.
    fn lane_insertion(&self, function: &Function, inst: InstId) -> Option<AggregateRecipe> {
        let [whole, vector, path @ ..] = function.operands(inst) else { return None };
        let vector = vector.as_inst().filter(|&vector| !self.is_needed(vector))?;
        let (Op::InsertElement, &[old, scalar, index]) =
            (function[vector].op, function.operands(vector))
        else {
            return None;
        };
        let old = old.as_inst().filter(|&old| matches!(function[old].op, Op::ExtractValue))?;
        let index = function.as_int(index)?;
        let is_same_place = function.operands(old).split_first() == Some((whole, path));
        (is_same_place && Some(index) < function[vector].ty.member_count())
            .then_some(AggregateRecipe::InsertLane { scalar, index: index as u32 })
    }
}
