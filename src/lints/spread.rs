//! Whether an expression of ids differs within a group, once the kernel is known.

use serde::{Deserialize, Serialize};

use super::groups::Scope;
use super::sum::{Atom, LANES, SUB_GROUPS, Sum, gcd};

/// What a kernel says of the size of its groups, in each dimension of an [`Atom::Id`].
pub type Sizes = [Option<u64>; 5];

/// What holds for sizes this large, with no factor in common, holds for any.
const ARBITRARY: [u64; 5] = [1021, 251, 61, 59, 53];
/// The size of a real group is a multiple of this.
pub const GRANULE: u64 = 8;

/// Something on which work-items may disagree. They agree on all its atoms but the ids.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spread {
    pub sum: Sum,
    pub aspect: Aspect,
}

/// What matters about a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    Value,
    /// Whether it is negative.
    Sign,
    Zero,
    /// Whether an address is null, which no offset changes.
    Null,
}

impl Spread {
    /// A size that the kernel does not state may be any, unless the expression suggests one
    /// or, failing that, another makes one `likely`.
    pub fn differs(&self, scope: Scope, stated: Sizes, likely: Option<Sizes>) -> bool {
        let is_exact =
            self.sum.atoms().all(|atom| !matches!(atom, Atom::Id(d) if stated[d].is_none()));
        let differs_with = |assumed: Sizes| {
            let mut sizes: [u64; 5] =
                std::array::from_fn(|d| stated[d].or(assumed[d]).unwrap_or(ARBITRARY[d]));
            if scope == Scope::SubGroup {
                // `if (lid < 32)` is meant to pick whole sub-groups.
                let names_lane = self.sum.atoms().any(|atom| atom == Atom::Id(LANES));
                sizes[LANES] =
                    stated[LANES].unwrap_or(if names_lane { sizes[LANES] } else { GRANULE });
                sizes[0] = stated[0].unwrap_or(sizes[LANES].saturating_mul(ARBITRARY[0]));
            }
            self.differs_for(scope, sizes, is_exact)
        };
        differs_with([None; 5]) && self.suggested_sizes().or(likely).is_none_or(differs_with)
    }

    /// Unless the sizes are exact, an id may equal any number.
    fn differs_for(&self, scope: Scope, sizes: [u64; 5], is_exact: bool) -> bool {
        let size = |dimension: usize| Some(Sum::from(i64::try_from(sizes[dimension]).ok()?));
        // Numbered from the top, to stay clear of the sum's own.
        let unknown = |dimension: usize| Sum::from(Atom::Unknown(u32::MAX - dimension as u32));
        let sum = self.sum.substitute(|atom| match (atom, scope) {
            (Atom::Size(dimension), _) => size(dimension),
            (Atom::Id(dimension), _) if sizes[dimension] <= 1 => Some(0.into()),
            (Atom::Id(0), Scope::SubGroup) if sizes[0] > sizes[LANES] => {
                unknown(0).times(size(LANES)?)?.plus(Atom::Id(LANES))
            }
            // A sub-group usually lies within one row.
            (Atom::Id(dimension @ (1 | 2 | SUB_GROUPS)), Scope::SubGroup) => {
                Some(unknown(dimension))
            }
            _ => Some(atom.into()),
        });
        let count =
            |atom| if let Atom::Id(dimension) = atom { Some(sizes[dimension]) } else { None };
        sum.is_none_or(|sum| match self.aspect {
            Aspect::Sign => sum.may_change_sign(count),
            Aspect::Zero if is_exact => {
                sum.may_change_sign(count) || sum.minus(1).is_none_or(|s| s.may_change_sign(count))
            }
            Aspect::Value | Aspect::Zero => sum.has_id(),
            Aspect::Null => false,
        })
    }

    /// The group whose ids just fill the constant stride of a loop, or the distance between groups:
    /// 16 by 16 for `for (i = 16 * y + x; i < 1024; i += 256)`.
    pub fn suggested_sizes(&self) -> Option<Sizes> {
        let is_global = self.sum.atoms().any(|atom| matches!(atom, Atom::Group(_)));
        // `(256 - lid + 63) / 64` counts the iterations of such a loop.
        let is_divided_by_size = is_global || self.sum.subtracts_id();
        let (mut stride, mut ids) = (0, Vec::new());
        for (product, coefficient) in self.sum.terms() {
            let coefficient = coefficient.unsigned_abs();
            match *product {
                [Atom::Id(dimension), ..] => ids.push((coefficient, dimension)),
                [Atom::Round(_) | Atom::Group(_)] => stride = gcd(stride, coefficient),
                [Atom::Multiple] if is_divided_by_size => stride = gcd(stride, coefficient),
                _ => {}
            }
        }
        ids.sort_by_key(|&(coefficient, dimension)| (std::cmp::Reverse(coefficient), dimension));
        let (mut sizes, count) = ([None; 5], stride / ids.last()?.0);
        for (coefficient, dimension) in ids {
            sizes[dimension] = Some((stride / coefficient).max(1));
            stride = coefficient;
        }
        (count > 0 && count % GRANULE == 0).then_some(sizes)
    }
}
