//! Integers as sums of products, so that ids can cancel and common factors show.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// Besides the work-group's three, the dimension along a sub-group,
pub const LANES: usize = 3;
/// and the one across the sub-groups of a work-group.
pub const SUB_GROUPS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Atom {
    /// A work-item's place in its group, from 0 to below `Size` of the same dimension.
    Id(usize),
    Size(usize),
    Group(usize),
    GroupCount(usize),
    Param(u32),
    /// Some integer. Whether work-items agree on it is a question of its own.
    Unknown(u32),
    /// The iteration of a loop whose counter may start at an id.
    Round(u32),
    /// Every integer in turn: `x / d` changes where `x + d * Multiple` passes 0.
    Multiple,
}

type Product = SmallVec<[Atom; 2]>;

/// Each product is sorted, and has a coefficient other than 0. Arithmetic does not wrap, and gives
/// `None` for a result that is too large to be worth keeping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sum(BTreeMap<Product, i64>);

impl From<i64> for Sum {
    fn from(value: i64) -> Sum {
        Sum((value != 0).then(|| (Product::new(), value)).into_iter().collect())
    }
}

impl From<Atom> for Sum {
    fn from(atom: Atom) -> Sum {
        Sum([([atom].into_iter().collect(), 1)].into())
    }
}

impl Sum {
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&[Atom], i64)> {
        self.0.iter().map(|(product, &coefficient)| (&product[..], coefficient))
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.0.keys().flatten().copied()
    }

    pub fn has_id(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Atom::Id(_)))
    }

    pub fn subtracts_id(&self) -> bool {
        self.terms().any(|term| matches!(term, ([Atom::Id(_)], ..0)))
    }

    pub fn has_param(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Atom::Param(_)))
    }

    pub fn plus(mut self, other: impl Into<Sum>) -> Option<Sum> {
        other.into().0.into_iter().try_for_each(|(product, factor)| self.add(product, factor))?;
        Some(self)
    }

    pub fn minus(self, other: impl Into<Sum>) -> Option<Sum> {
        self.plus(other.into().times(-1)?)
    }

    pub fn times(&self, other: impl Into<Sum>) -> Option<Sum> {
        let (other, mut result) = (other.into(), Sum::default());
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                let mut product: Product = left.iter().chain(right).copied().collect();
                product.sort();
                result.add(product, a.checked_mul(b)?)?;
            }
        }
        Some(result)
    }

    pub fn substitute(&self, mut value: impl FnMut(Atom) -> Option<Sum>) -> Option<Sum> {
        self.terms().try_fold(Sum::default(), |sum, (product, coefficient)| {
            let mut atoms = product.iter();
            sum.plus(atoms.try_fold(Sum::from(coefficient), |term, &a| term.times(value(a)?))?)
        })
    }

    /// Whether the sign can depend on the atoms that have a `count`, each of which runs from 0 to
    /// below it. The other atoms may be any integers.
    pub fn may_change_sign(&self, count: impl Fn(Atom) -> Option<u64>) -> bool {
        let (mut lowest, mut highest, mut period) = (0i128, 0i128, 0);
        for (product, coefficient) in self.terms() {
            match (product, product.iter().find_map(|&atom| count(atom))) {
                ([], _) => {
                    lowest += i128::from(coefficient);
                    highest += i128::from(coefficient);
                }
                (_, None) => period = gcd(period, coefficient.unsigned_abs()),
                ([_], Some(count)) => {
                    let reach = i128::from(coefficient) * (i128::from(count) - 1);
                    // So wide a range comes from a hash, which wraps.
                    if i32::try_from(reach).is_err() {
                        return true;
                    }
                    lowest += reach.min(0);
                    highest += reach.max(0);
                }
                _ => return true,
            }
        }
        match i128::from(period) {
            0 => lowest < 0 && 0 <= highest,
            period => lowest.div_euclid(period) != highest.div_euclid(period),
        }
    }

    fn add(&mut self, product: Product, coefficient: i64) -> Option<()> {
        const MAX_TERMS: usize = 16;
        const MAX_FACTORS: usize = 6;
        (product.len() <= MAX_FACTORS).then_some(())?;
        let total = self.0.remove(&product).unwrap_or(0).checked_add(coefficient)?;
        if total != 0 {
            self.0.insert(product, total);
        }
        (self.0.len() <= MAX_TERMS).then_some(())
    }
}

pub fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_change_of_sign_is_overlooked() {
        let (mut rng, mut settled) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let (scale, stride, offset) = (rng.i64(-3..4), rng.i64(-16..17), rng.i64(-20..21));
            let count = rng.i64(1..6);
            let term = |atom, factor: i64| Sum::from(atom).times(factor).unwrap();
            let sum = term(Atom::Id(0), scale).plus(term(Atom::Round(0), stride)).unwrap();
            let count_of = |atom| (atom == Atom::Id(0)).then_some(count as u64);
            let is_negative = |id, round| scale * id + stride * round + offset < 0;
            let changes =
                (-40..40).any(|round| is_negative(0, round) != is_negative(count - 1, round));
            assert_eq!(sum.plus(offset).unwrap().may_change_sign(count_of), changes);
            settled += usize::from(!changes);
        }
        assert!(settled > 500);
    }
}
