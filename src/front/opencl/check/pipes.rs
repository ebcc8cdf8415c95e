//! The functions of pipes, as calls of the runtime functions that clang has for them.

use super::Checker;
use super::special_calls::runtime_callee;
use crate::builtins::Handle;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Scalar, Shape, Space, Ty};

impl Checker<'_> {
    /// Each gets the size and the alignment of a packet as further arguments.
    pub(super) fn pipe_call(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let text = name.text();
        let operation = text.trim_start_matches("work_group_").trim_start_matches("sub_group_");
        let (uint, reservation) =
            (Ty::from(Scalar::UInt), Ty::new(Shape::Handle(Handle::ReserveId)));
        let packet_pointer = Ty::VOID.in_space(Space::Generic).pointer();
        let (result, mut params) = match (operation, arguments.len()) {
            ("read_pipe" | "write_pipe", 4) => (Ty::INT, vec![reservation, uint, packet_pointer]),
            ("read_pipe" | "write_pipe", _) => (Ty::INT, vec![packet_pointer]),
            ("reserve_read_pipe" | "reserve_write_pipe", _) => (reservation, vec![uint]),
            ("commit_read_pipe" | "commit_write_pipe", _) => (Ty::VOID, vec![reservation]),
            ("get_pipe_num_packets" | "get_pipe_max_packets", _) => (uint, vec![]),
            _ => return None,
        };
        if arguments.len() != params.len() + 1 {
            return Some(self.wrong_count(name, params.len() + 1, arguments, span));
        }
        let pipe = self.tree[arguments[0]];
        let Shape::Pipe(packet, _) = pipe.ty.shape() else {
            return Some(
                self.error(pipe.span, format!("`{name}` needs a pipe, not {}", pipe.ty.quoted())),
            );
        };
        let is_read = pipe.ty.access_keyword() == Some("read_only");
        if operation.contains(if is_read { "write" } else { "read" }) {
            return Some(
                self.error(
                    pipe.span,
                    format!("`{name}` cannot be applied to {}", pipe.ty.quoted()),
                ),
            );
        }
        let mut arguments = arguments.to_vec();
        let mut symbol = format!("__{name}");
        if operation.starts_with("get_") {
            symbol += if is_read { "_ro" } else { "_wo" };
        } else if result == Ty::INT {
            symbol += &format!("_{}", arguments.len());
            let last = arguments.pop()?;
            if !self.tree[last]
                .ty
                .pointee()
                .is_some_and(|it| it.is_compatible(packet) && it.space != Space::Constant)
            {
                return Some(self.error(
                    self.tree[last].span,
                    format!("`{name}` needs a pointer to {}", packet.quoted()),
                ));
            }
            arguments.push(self.convert(last, packet_pointer));
        }
        for bytes in [self.environment.size(packet).unwrap_or(0), self.environment.align(packet)] {
            params.push(Ty::INT);
            arguments.push(self.integer(bytes.into(), Scalar::Int, span));
        }
        params.insert(0, pipe.ty);
        Some(self.call_of(runtime_callee(name, &symbol, result, &params, false), &arguments, span))
    }
}
