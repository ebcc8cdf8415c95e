//! The `__builtin_IB_get_*` functions, and the implicit argument behind each.

use super::super::calls::{builtin_calls, wrong_signature};
use super::table::{OBJECT_ID, PAYLOAD_HEADER, R0, Row};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::{Function, ImplicitArg, InstId};
use crate::passes::Context;

pub const PREFIX: &str = "__builtin_IB_get_";

pub struct Builtin {
    name: &'static str,
    /// See [`Row::id`].
    pub id: u8,
    pub form: Form,
}

/// How a builtin's result comes from its argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Whole,
    /// The whole argument, of which there is one for each constant operand.
    Numbered,
    /// The lane that the operand selects, under this name.
    Lane(&'static str),
    GroupId,
    LocalThreadId,
}

const fn builtin(name: &'static str, id: u8, form: Form) -> Builtin {
    Builtin { name, id, form }
}

pub const LOCAL_IDS: [u8; 3] = [8, 9, 10];

/// In the order in which the analysis lists their arguments.
pub static WORK_ITEM: [Builtin; 18] = [
    builtin("group_id", R0, Form::GroupId),
    builtin("local_thread_id", R0, Form::LocalThreadId),
    builtin("global_offset", PAYLOAD_HEADER, Form::Lane("globalOffset")),
    builtin("work_dim", 3, Form::Whole),
    builtin("num_groups", 4, Form::Lane("numGroups")),
    builtin("global_size", 5, Form::Lane("globalSize")),
    builtin("local_size", 6, Form::Lane("localSize")),
    builtin("local_id_x", LOCAL_IDS[0], Form::Whole),
    builtin("local_id_y", LOCAL_IDS[1], Form::Whole),
    builtin("local_id_z", LOCAL_IDS[2], Form::Whole),
    builtin("enqueued_local_size", 7, Form::Lane("enqueuedLocalSize")),
    builtin("stage_in_grid_origin", 47, Form::Lane("grid_origin")),
    builtin("stage_in_grid_size", 48, Form::Lane("grid_size")),
    builtin("sync_buffer", 49, Form::Whole),
    builtin("assert_buffer", 56, Form::Whole),
    builtin("region_group_size", 59, Form::Lane("regionGroupSize")),
    builtin("region_group_wg_count", 60, Form::Whole),
    builtin("region_group_barrier_buffer", 61, Form::Whole),
];

pub static ENQUEUE: [Builtin; 7] = [
    builtin("default_device_queue", 37, Form::Whole),
    builtin("event_pool", 38, Form::Whole),
    builtin("max_workgroup_size", 39, Form::Whole),
    builtin("parent_event", 40, Form::Whole),
    builtin("prefered_workgroup_multiple", 41, Form::Whole),
    builtin("object_id", OBJECT_ID, Form::Numbered),
    builtin("block_simd_size", 43, Form::Numbered),
];

/// The function's calls of one family of builtins.
pub fn calls_of(
    family: &'static [Builtin],
    function: &Function,
    cx: &dyn Context,
) -> Vec<(InstId, &'static Builtin)> {
    builtin_calls(function, cx, |name| {
        let name = name.strip_prefix(PREFIX)?;
        family.iter().find(|builtin| builtin.name == name)
    })
}

impl Builtin {
    /// Checks a call's operands, and returns the list entry that it needs.
    pub fn entry(
        &self,
        function: &Function,
        call: InstId,
        cx: &dyn Context,
    ) -> Result<ImplicitArg, Box<Diagnostic>> {
        let error = |code, message| Diagnostic::error(code, Place::of(function, call), message);
        let name = self.name;
        let number = match (self.form, function.arguments(call)) {
            (Form::Whole | Form::LocalThreadId, []) => None,
            (Form::Whole | Form::LocalThreadId, _) => {
                return Err(wrong_signature(function, call, "no operand"));
            }
            (Form::Numbered, &[operand]) => {
                let number = function.as_const(operand).and_then(|c| c.as_signed());
                let number = number.filter(|number| (0..=i32::MAX.into()).contains(number));
                Some(number.ok_or_else(|| {
                    let message =
                        format!("the operand of `{PREFIX}{name}` must be a constant, 0 or more");
                    error("implicit-arg-number", message)
                })?)
            }
            (_, &[dimension]) if function.type_of(dimension) == crate::ir::Type::I32 => None,
            _ => return Err(wrong_signature(function, call, "one `i32`")),
        };
        let id = Row::get(self.id).id_in(cx.lowering().options()).ok_or_else(|| {
            error("implicit-arg-id", format!("the ids of 2022 have none for `{PREFIX}{name}`"))
        })?;
        Ok(ImplicitArg { id, number, offset: None })
    }
}
