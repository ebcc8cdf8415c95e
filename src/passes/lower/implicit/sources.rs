//! Where the result of each `__builtin_IB_get_*` comes from: which implicit argument, and which part.

use super::super::calls::{Lowered, builtin_calls, wrong_signature};
use super::table::{AbiArgument, OBJECT_ID, PAYLOAD_HEADER, R0};
use crate::builtins::{Dialect, Operation};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Const, Function, ImplicitArg, InstId, Type};
use crate::passes::Context;

pub struct Source {
    operation: Operation,
    /// For a builtin that has a name for each dimension.
    dimension: Option<u32>,
    /// See [`AbiArgument::id`].
    pub id: u8,
    pub part: Part,
}

/// The part of an implicit argument that a builtin gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// The whole argument, of which there is one for each constant operand.
    Numbered,
    /// The lane that the operand selects, under this name.
    Lane(&'static str),
    GroupId,
    LocalThreadId,
}

const fn source(operation: Operation, id: u8, part: Part) -> Source {
    Source { operation, dimension: None, id, part }
}

const fn local_id(dimension: u32) -> Source {
    let id = LOCAL_IDS[dimension as usize];
    Source { dimension: Some(dimension), ..source(Operation::LocalId, id, Part::Whole) }
}

pub const LOCAL_IDS: [u8; 3] = [8, 9, 10];

/// In the order in which the analysis lists their arguments.
pub static WORK_ITEM: [Source; 18] = [
    source(Operation::GroupId, R0, Part::GroupId),
    source(Operation::LocalThreadId, R0, Part::LocalThreadId),
    source(Operation::GlobalOffset, PAYLOAD_HEADER, Part::Lane("globalOffset")),
    source(Operation::WorkDim, 3, Part::Whole),
    source(Operation::NumGroups, 4, Part::Lane("numGroups")),
    source(Operation::GlobalSize, 5, Part::Lane("globalSize")),
    source(Operation::LocalSize, 6, Part::Lane("localSize")),
    local_id(0),
    local_id(1),
    local_id(2),
    source(Operation::EnqueuedLocalSize, 7, Part::Lane("enqueuedLocalSize")),
    source(Operation::StageInGridOrigin, 47, Part::Lane("grid_origin")),
    source(Operation::StageInGridSize, 48, Part::Lane("grid_size")),
    source(Operation::SyncBuffer, 49, Part::Whole),
    source(Operation::AssertBuffer, 56, Part::Whole),
    source(Operation::RegionGroupSize, 59, Part::Lane("regionGroupSize")),
    source(Operation::RegionGroupWgCount, 60, Part::Whole),
    source(Operation::RegionGroupBarrierBuffer, 61, Part::Whole),
];

pub static ENQUEUE: [Source; 7] = [
    source(Operation::DefaultDeviceQueue, 37, Part::Whole),
    source(Operation::EventPool, 38, Part::Whole),
    source(Operation::MaxWorkgroupSize, 39, Part::Whole),
    source(Operation::ParentEvent, 40, Part::Whole),
    source(Operation::PreferredWorkgroupMultiple, 41, Part::Whole),
    source(Operation::ObjectId, OBJECT_ID, Part::Numbered),
    source(Operation::BlockSimdSize, 43, Part::Numbered),
];

/// The function's calls of one family of builtins.
pub fn calls_of(
    family: &'static [Source],
    function: &Function,
    cx: &dyn Context,
) -> Vec<(InstId, &'static Source)> {
    builtin_calls(function, cx, |builtin| {
        if builtin.dialect() != Dialect::Intel {
            return None;
        }
        family.iter().find(|source| {
            source.operation == builtin.operation() && source.dimension == builtin.dimension()
        })
    })
}

impl Source {
    /// Checks a call's operands, and returns the list entry that it needs.
    pub fn entry(
        &self,
        function: &Function,
        call: InstId,
        cx: &dyn Context,
    ) -> Lowered<ImplicitArg> {
        let number = self.number(function, call)?;
        let Some(id) = AbiArgument::get(self.id).id_in(cx.lowering().options()) else {
            let message = format!("the ids of 2022 have none for `{}`", self.name());
            return Err(
                Diagnostic::error("implicit-arg-id", Place::of(function, call), message).into()
            );
        };
        Ok(ImplicitArg { id, number, offset: None })
    }

    /// Which of a [numbered](Part::Numbered) argument a call asks for.
    fn number(&self, function: &Function, call: InstId) -> Lowered<Option<i64>> {
        match (self.part, function.arguments(call)) {
            (Part::Whole | Part::LocalThreadId, []) => Ok(None),
            (Part::Whole | Part::LocalThreadId, _) => {
                Err(wrong_signature(function, call, "no operand"))
            }
            (Part::Numbered, &[operand]) => {
                let number = function.as_const(operand).and_then(Const::as_signed);
                if number.is_some_and(|number| (0..=i32::MAX.into()).contains(&number)) {
                    return Ok(number);
                }
                let message =
                    format!("the operand of `{}` must be a constant, 0 or more", self.name());
                let place = Place::of(function, call);
                Err(Diagnostic::error("implicit-arg-number", place, message).into())
            }
            (_, &[dimension]) if function.type_of(dimension) == Type::I32 => Ok(None),
            _ => Err(wrong_signature(function, call, "one `i32`")),
        }
    }

    fn name(&self) -> String {
        self.operation.intel_name(self.dimension).unwrap_or_default()
    }
}
