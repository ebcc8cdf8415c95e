//! Integers as polynomials over ids, sizes, parameters and unknowns, so that ids can cancel and
//! common factors show.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

/// Besides the work-group's three, the dimension along a sub-group,
pub const LANES: usize = 3;
/// and the one across the sub-groups of a work-group.
pub const SUB_GROUPS: usize = 4;

const MAX_TERMS: usize = 16;
const MAX_DEGREE: usize = 6;

/// A variable of a polynomial. The first four have a dimension.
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
    /// The iteration of a loop whose counter may start at an id. It is numbered with the unknowns.
    Iteration(u32),
    /// Every integer in turn: `x / d` changes where `x + d * Multiple` passes 0.
    Multiple,
}

/// A product of atoms, sorted.
type Monomial = SmallVec<[Atom; 2]>;

/// Monomials and their coefficients: sorted, and without 0s. Arithmetic does not wrap, and gives
/// `None` for a result that is too large to be worth keeping.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Polynomial(Vec<(Monomial, i64)>);

/// `coefficient` times the product of `atoms`.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub atoms: &'a [Atom],
    pub coefficient: i64,
}

impl Term<'_> {
    pub fn is_constant(self) -> bool {
        self.atoms.is_empty()
    }

    /// The atom of a term that is nothing else.
    pub fn as_atom(self) -> Option<Atom> {
        match (self.atoms, self.coefficient) {
            (&[atom], 1) => Some(atom),
            _ => None,
        }
    }
}

impl From<i64> for Polynomial {
    fn from(value: i64) -> Polynomial {
        if value == 0 { Polynomial::default() } else { Polynomial([(smallvec![], value)].into()) }
    }
}

impl From<Atom> for Polynomial {
    fn from(atom: Atom) -> Polynomial {
        Polynomial([(smallvec![atom], 1)].into())
    }
}

impl Polynomial {
    /// The constant term, if there is one, comes first.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = Term<'_>> {
        self.0.iter().map(|&(ref atoms, coefficient)| Term { atoms, coefficient })
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.terms().flat_map(|term| term.atoms).copied()
    }

    pub fn has(&self, atom: Atom) -> bool {
        self.atoms().any(|each| each == atom)
    }

    pub fn has_id(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Atom::Id(_)))
    }

    pub fn subtracts_id(&self) -> bool {
        self.terms().any(|term| matches!(term.atoms, [Atom::Id(_)]) && term.coefficient < 0)
    }

    pub fn has_param(&self) -> bool {
        self.atoms().any(|atom| matches!(atom, Atom::Param(_)))
    }

    pub fn plus(mut self, other: impl Into<Polynomial>) -> Option<Polynomial> {
        let Polynomial(terms) = other.into();
        for (monomial, coefficient) in terms {
            self = self.plus_term(monomial, coefficient)?;
        }
        Some(self)
    }

    pub fn minus(self, other: impl Into<Polynomial>) -> Option<Polynomial> {
        self.plus(other.into().times(-1)?)
    }

    pub fn times(&self, other: impl Into<Polynomial>) -> Option<Polynomial> {
        let other = other.into();
        let mut product = Polynomial::default();
        for left in self.terms() {
            for right in other.terms() {
                let mut monomial: Monomial =
                    left.atoms.iter().chain(right.atoms).copied().collect();
                monomial.sort();
                let coefficient = left.coefficient.checked_mul(right.coefficient)?;
                product = product.plus_term(monomial, coefficient)?;
            }
        }
        Some(product)
    }

    fn plus_term(mut self, monomial: Monomial, coefficient: i64) -> Option<Polynomial> {
        if monomial.len() > MAX_DEGREE {
            return None;
        }
        match self.0.binary_search_by(|(other, _)| other.cmp(&monomial)) {
            Ok(place) => {
                let (_, total) = &mut self.0[place];
                *total = total.checked_add(coefficient)?;
                if *total == 0 {
                    self.0.remove(place);
                }
            }
            Err(place) => self.0.insert(place, (monomial, coefficient)),
        }
        (self.0.len() <= MAX_TERMS).then_some(self)
    }

    /// With each atom replaced.
    pub fn substitute(
        &self,
        mut value: impl FnMut(Atom) -> Option<Polynomial>,
    ) -> Option<Polynomial> {
        let mut sum = Polynomial::default();
        for term in self.terms() {
            let mut product = Polynomial::from(term.coefficient);
            for &atom in term.atoms {
                product = product.times(value(atom)?)?;
            }
            sum = sum.plus(product)?;
        }
        Some(sum)
    }

    /// Whether the sign can depend on the atoms that have a `count`, each of which runs from 0 to
    /// below it. The other atoms may be any integers.
    ///
    /// The constant and the counted terms span an interval. The other terms shift that by any
    /// multiple of the greatest common divisor of their coefficients. So the sign can change if
    /// some shift puts both -1 and 0 into it: never for `id + 64 * k` with 64 ids, but with 65.
    pub fn may_change_sign(&self, count: impl Fn(Atom) -> Option<u64>) -> bool {
        let mut lowest = 0i128;
        let mut highest = 0i128;
        let mut period = 0;
        for Term { atoms, coefficient } in self.terms() {
            match (atoms, atoms.iter().find_map(|&atom| count(atom))) {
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
            let term = |atom, factor: i64| Polynomial::from(atom).times(factor).unwrap();
            let sum = term(Atom::Id(0), scale).plus(term(Atom::Iteration(0), stride)).unwrap();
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
