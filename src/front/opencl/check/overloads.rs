//! Choosing among overloads, by the rules that clang takes from C++.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::Checker;
use super::conversions::{PointerFit, pointer_fit};
use crate::front::opencl::tree::ExprId;
use crate::front::opencl::types::{FunctionType, Scalar, Shape, Ty};

/// How well an argument fits a parameter. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    GainsQualifiers,
    BecomesGeneric,
    Promotion,
    Conversion,
    /// A pointer becomes one to `void`, and also gains qualifiers or becomes generic.
    ToQualifiedVoid,
    /// The same, with both.
    ToQualifiedGenericVoid,
    ToBool,
    /// A scalar becomes a vector.
    Widening,
    /// C allows it, but C++ does not.
    OnlyInC,
    /// It needs a warning. Any overload without one is better, whatever its other parameters.
    Doubtful,
}

type Ranks = SmallVec<[Rank; 4]>;

pub enum Choice {
    Best(usize),
    /// Those of which none is better than another.
    Ambiguous(Vec<usize>),
    Nothing,
}

impl Checker<'_> {
    /// The arguments are values.
    pub(super) fn choose<'t>(
        &self,
        candidates: impl Iterator<Item = &'t FunctionType>,
        arguments: &[ExprId],
    ) -> Choice {
        let mut viable: Vec<(usize, Ranks)> = Vec::new();
        for (index, candidate) in candidates.enumerate() {
            let count = candidate.params.len();
            if count == arguments.len() || candidate.is_variadic && count < arguments.len() {
                let ranks = arguments
                    .iter()
                    .zip(&candidate.params)
                    .map(|(&it, &param)| self.rank(it, param));
                viable.extend(ranks.collect::<Option<Ranks>>().map(|ranks| (index, ranks)));
            }
        }
        if viable.iter().any(|(_, ranks)| !ranks.contains(&Rank::Doubtful)) {
            viable.retain(|(_, ranks)| !ranks.contains(&Rank::Doubtful));
        }
        let is_beaten = |own: &Ranks| viable.iter().any(|(_, other)| is_better(other, own));
        let unbeaten: Vec<usize> =
            viable.iter().filter(|(_, own)| !is_beaten(own)).map(|&(index, _)| index).collect();
        match unbeaten[..] {
            [] => Choice::Nothing,
            [only] => Choice::Best(only),
            _ => Choice::Ambiguous(unbeaten),
        }
    }

    /// `None` if it does not fit at all.
    fn rank(&self, argument: ExprId, to: Ty) -> Option<Rank> {
        let from = self.tree[argument].ty;
        Some(match (from.shape(), to.shape()) {
            _ if from.is(to) => Rank::Exact,
            (Shape::Scalar(own) | Shape::Enum(_, own), Shape::Scalar(other)) => {
                let is_promotion = match own {
                    Scalar::Half => other == Scalar::Float,
                    Scalar::Float => other == Scalar::Double,
                    _ => other == own.promoted(),
                };
                if is_promotion { Rank::Promotion } else { Rank::Conversion }
            }
            (Shape::Scalar(_) | Shape::Enum(..), Shape::Enum(..)) => Rank::OnlyInC,
            (Shape::Scalar(_) | Shape::Enum(..), Shape::Vector(..)) => Rank::Widening,
            (_, Shape::Handle(handle)) if self.becomes_handle(argument, handle) => Rank::Exact,
            (Shape::Pointer(own), Shape::Pointer(other)) => match pointer_fit(own, other) {
                PointerFit::Same => Rank::Exact,
                PointerFit::Qualified if own.space == other.space => Rank::GainsQualifiers,
                PointerFit::Qualified => Rank::BecomesGeneric,
                PointerFit::Void if other.is_void() => {
                    match (own.qualifiers == other.qualifiers, own.space == other.space) {
                        (true, true) => Rank::Conversion,
                        (false, false) => Rank::ToQualifiedGenericVoid,
                        _ => Rank::ToQualifiedVoid,
                    }
                }
                PointerFit::Void => Rank::OnlyInC,
                _ if self.is_null(argument) => Rank::OnlyInC,
                PointerFit::LosesQualifiers => Rank::OnlyInC,
                PointerFit::OtherPointee => Rank::Doubtful,
                PointerFit::OtherSpace => return None,
            },
            (_, Shape::Pointer(_)) if self.is_null(argument) => Rank::Conversion,
            (Shape::Pointer(_), Shape::Scalar(Scalar::Bool)) => Rank::ToBool,
            _ => return None,
        })
    }
}

/// Better for some argument, and worse for none.
fn is_better(own: &Ranks, other: &Ranks) -> bool {
    let mut orders = own.iter().zip(other).map(|(own, other)| own.cmp(other));
    orders.clone().all(Ordering::is_le) && orders.any(Ordering::is_lt)
}
