//! The work-item functions as SPIR-V has them: built-in variables.

use rspirv::spirv::BuiltIn;

use super::Operation;
use super::row::Spirv;

/// The variable that answers a work-item function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Query {
    pub variable: BuiltIn,
    pub result: QueryResult,
}

/// What a built-in variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryResult {
    /// A `size_t` for each of three dimensions. For any other, the function returns `beyond`.
    PerDimension {
        beyond: u8,
    },
    /// A `size_t`.
    Size,
    Uint,
    /// A `uint4`, with a bit for each work-item of the sub-group.
    Mask,
}

impl Operation {
    #[inline]
    pub fn query(self) -> Option<Query> {
        match self.row().spirv {
            Spirv::Variable(query) => Some(query),
            _ => None,
        }
    }

    /// The work-item function that reads a variable.
    pub fn reading(variable: BuiltIn) -> Option<Operation> {
        let reads =
            |operation: &Operation| operation.query().is_some_and(|it| it.variable == variable);
        Operation::ALL.iter().copied().find(reads)
    }
}
