//! Decides how far each `alloca` is taken apart.

use super::is_resource;
use super::survey::{MemberId, Survey};

/// How many members a struct or an array may have, to be split although it is also accessed whole.
const MAX_CHILDREN: u64 = 128;
/// How many members that no chain names one `alloca` may get.
const MAX_UNNAMED: u64 = 1024;

/// What becomes of a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// Its `alloca` stays as it is.
    Stays,
    /// Each of its children has a fate of its own.
    Split,
    /// It is this part, which becomes SSA values, or lies in it.
    InValue(MemberId),
    /// It is this part, which gets an `alloca` of its own, or lies in it.
    InMemory(MemberId),
}

pub fn choose_parts(survey: &mut Survey) {
    for position in 0..survey.roots.len() {
        let (_, root) = survey.roots[position];
        if !survey.members[root].escapes {
            Planner { survey, unnamed_left: MAX_UNNAMED }.choose(root, false);
        }
    }
}

struct Planner<'a> {
    survey: &'a mut Survey,
    unnamed_left: u64,
}

impl Planner<'_> {
    /// `is_covered` says whether something that holds the member is accessed whole.
    fn choose(&mut self, id: MemberId, is_covered: bool) {
        let member = &self.survey.members[id];
        let is_covered = is_covered || member.is_accessed_whole;
        if !self.pays_to_split(id, is_covered) {
            let fate = match member.is_indexed || member.has_inner_index {
                true if member.parent.is_none() => Fate::Stays,
                true => Fate::InMemory(id),
                false => Fate::InValue(id),
            };
            return self.assign(id, fate);
        }
        if is_covered {
            let count = member.ty.ty.member_count().unwrap_or(0);
            self.unnamed_left -= count;
            let all = (0..count).filter_map(|index| self.survey.child(id, index)).collect();
            self.survey.members[id].children = all;
        }
        self.survey.members[id].fate = Fate::Split;
        for child in self.survey.members[id].children.clone() {
            self.choose(child, is_covered);
        }
    }

    fn pays_to_split(&self, id: MemberId, is_covered: bool) -> bool {
        let member = &self.survey.members[id];
        let ty = member.ty.ty;
        if !ty.is_aggregate() || member.is_indexed {
            return false;
        }
        let is_named_inside = !member.children.is_empty();
        let is_worth_it = match ty.struct_body() {
            Some(_) => is_named_inside || is_resource(ty),
            // One phi of a whole matrix is shorter than one for each column.
            None => member.has_inner_write || is_named_inside && (!is_covered || is_resource(ty)),
        };
        let is_small = ty.member_count() <= Some(MAX_CHILDREN.min(self.unnamed_left));
        is_worth_it && (is_small || !is_covered)
    }

    /// Gives a member and all that lies in it one fate.
    fn assign(&mut self, id: MemberId, fate: Fate) {
        self.survey.members[id].fate = fate;
        for position in 0..self.survey.members[id].children.len() {
            self.assign(self.survey.members[id].children[position], fate);
        }
    }
}
