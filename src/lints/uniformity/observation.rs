//! Whether an expression of ids differs within a group, once the kernel is known.
//!
//! `lid < 64` differs in a group of 128 work-items, but not in one of 64. A helper does not know
//! the size, so it reports what its branch *observes*: here, the sign of `lid - 64`. That is judged
//! when the findings are gathered, for each kernel that reaches the helper.

use serde::{Deserialize, Serialize};

use super::polynomial::{Atom, LANES, Polynomial, SUB_GROUPS, gcd};
use crate::builtins::Scope;

/// What is known of the size of a kernel's groups, in each dimension of an [`Atom::Id`].
pub type GroupSizes = [Option<u64>; 5];

/// What holds for sizes this large, with no factor in common, holds for any.
const ARBITRARY_SIZES: [u64; 5] = [1021, 251, 61, 59, 53];
/// The size of a real group is a multiple of this.
pub const GRANULE: u64 = 8;

/// Something on which work-items may disagree. They agree on all its atoms but the ids.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Observation {
    pub polynomial: Polynomial,
    pub aspect: Aspect,
}

/// What matters about a polynomial.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    Value,
    /// Whether it is negative.
    Sign,
    /// Whether it is 0.
    Zero,
    /// Whether an address is null, which no offset changes.
    Null,
}

impl Observation {
    /// A size that the kernel does not state may be any, unless the expression suggests one
    /// or, failing that, another makes one `likely`.
    pub fn differs(&self, scope: Scope, stated: GroupSizes, likely: Option<GroupSizes>) -> bool {
        let is_unstated = |atom| matches!(atom, Atom::Id(dimension) if stated[dimension].is_none());
        let is_exact = !self.polynomial.atoms().any(is_unstated);
        let differs_with = |assumed: GroupSizes| {
            self.differs_for(scope, self.complete_sizes(scope, stated, assumed), is_exact)
        };
        differs_with([None; 5]) && self.suggested_sizes().or(likely).is_none_or(differs_with)
    }

    fn complete_sizes(&self, scope: Scope, stated: GroupSizes, assumed: GroupSizes) -> [u64; 5] {
        let mut sizes: [u64; 5] = std::array::from_fn(|dimension| {
            stated[dimension].or(assumed[dimension]).unwrap_or(ARBITRARY_SIZES[dimension])
        });
        if scope == Scope::SubGroup {
            // `if (lid < 32)` is meant to pick whole sub-groups.
            if stated[LANES].is_none() && !self.polynomial.has(Atom::Id(LANES)) {
                sizes[LANES] = GRANULE;
            }
            sizes[0] = stated[0].unwrap_or(sizes[LANES].saturating_mul(ARBITRARY_SIZES[0]));
        }
        sizes
    }

    /// Unless the sizes are exact, an id may equal any number.
    fn differs_for(&self, scope: Scope, sizes: [u64; 5], is_exact: bool) -> bool {
        let Some(polynomial) = self.within_one_group(scope, sizes) else { return true };
        let count = |atom| match atom {
            Atom::Id(dimension) => Some(sizes[dimension]),
            _ => None,
        };
        match self.aspect {
            Aspect::Sign => polynomial.may_change_sign(count),
            // x = 0 just if x >= 0 and x - 1 < 0
            Aspect::Zero if is_exact => {
                polynomial.may_change_sign(count)
                    || polynomial.minus(1).is_none_or(|less| less.may_change_sign(count))
            }
            Aspect::Value | Aspect::Zero => polynomial.has_id(),
            Aspect::Null => false,
        }
    }

    /// The polynomial with the sizes filled in, and with only those ids that vary in a group.
    fn within_one_group(&self, scope: Scope, sizes: [u64; 5]) -> Option<Polynomial> {
        let size = |dimension: usize| i64::try_from(sizes[dimension]).ok().map(Polynomial::from);
        // Numbered from the top, to stay clear of the polynomial's own.
        let shared =
            |dimension: usize| Polynomial::from(Atom::Unknown(u32::MAX - dimension as u32));
        self.polynomial.substitute(|atom| match (atom, scope) {
            (Atom::Size(dimension), _) => size(dimension),
            (Atom::Id(dimension), _) if sizes[dimension] <= 1 => Some(0.into()),
            // lid = some sub-group * lanes + lane
            (Atom::Id(0), Scope::SubGroup) if sizes[0] > sizes[LANES] => {
                shared(0).times(size(LANES)?)?.plus(Atom::Id(LANES))
            }
            // A sub-group usually lies within one row.
            (Atom::Id(dimension @ (1 | 2 | SUB_GROUPS)), Scope::SubGroup) => {
                Some(shared(dimension))
            }
            _ => Some(atom.into()),
        })
    }

    /// The group whose ids just fill the constant stride of a loop, or the distance between groups:
    /// 16 by 16 for `for (i = 16 * y + x; i < 1024; i += 256)`.
    pub fn suggested_sizes(&self) -> Option<GroupSizes> {
        let is_global = self.polynomial.atoms().any(|atom| matches!(atom, Atom::Group(_)));
        // `(256 - lid + 63) / 64` counts the iterations of such a loop.
        let is_divided_by_size = is_global || self.polynomial.subtracts_id();
        let mut stride = 0;
        let mut scaled_ids = Vec::new();
        for term in self.polynomial.terms() {
            let scale = term.coefficient.unsigned_abs();
            match *term.atoms {
                [Atom::Id(dimension), ..] => scaled_ids.push((scale, dimension)),
                [Atom::Iteration(_) | Atom::Group(_)] => stride = gcd(stride, scale),
                [Atom::Multiple] if is_divided_by_size => stride = gcd(stride, scale),
                _ => {}
            }
        }
        // Each id fills the scale of the next larger one, and the largest fills the stride.
        scaled_ids.sort_by_key(|&(scale, dimension)| (std::cmp::Reverse(scale), dimension));
        let &(smallest_scale, _) = scaled_ids.last()?;
        let work_items = stride / smallest_scale;
        let mut sizes = [None; 5];
        for (scale, dimension) in scaled_ids {
            sizes[dimension] = Some((stride / scale).max(1));
            stride = scale;
        }
        (work_items > 0 && work_items % GRANULE == 0).then_some(sizes)
    }
}
