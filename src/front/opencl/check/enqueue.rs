//! `enqueue_kernel` and the kernel queries, as calls of the runtime functions that clang has for them.

use super::Checker;
use super::blocks::invoked;
use super::special_calls::runtime_callee;
use crate::builtins::Handle;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Layouts, Scalar, Shape, Space, Ty};

/// The operands of a runtime function, or the expression that stands for an error.
type Operands = Result<Vec<ExprId>, ExprId>;

impl Checker<'_> {
    /// The arguments are values without errors. `None` if the name is none of these.
    pub(super) fn enqueue_call(
        &mut self,
        name: Name,
        arguments: &[ExprId],
        span: Span,
    ) -> Option<ExprId> {
        let (symbol, result, operands) = match name.bytes() {
            _ if !self.has_blocks() => return None,
            b"enqueue_kernel" => {
                let has_events = arguments.len() >= 7 && self.tree[arguments[3]].ty.is_integer();
                let has_sizes = arguments.len() > if has_events { 7 } else { 4 };
                let form = match (has_events, has_sizes) {
                    (false, false) => "basic",
                    (true, false) => "basic_events",
                    (false, true) => "varargs",
                    (true, true) => "events_varargs",
                };
                let operands = self.enqueue_operands(arguments, has_events, span);
                (format!("__{name}_{form}"), Scalar::Int, operands)
            }
            b"get_kernel_work_group_size" | b"get_kernel_preferred_work_group_size_multiple" => {
                let operands = match *arguments {
                    [closure] => self.kernel_and_literal(closure),
                    _ => Err(self.wrong_count(name, 1, arguments, span)),
                };
                (format!("__{name}_impl"), Scalar::UInt, operands)
            }
            b"get_kernel_max_sub_group_size_for_ndrange"
            | b"get_kernel_sub_group_count_for_ndrange" => {
                let operands = match *arguments {
                    [range, closure] => self.query_operands(range, closure),
                    _ => Err(self.wrong_count(name, 2, arguments, span)),
                };
                (format!("__{name}_impl"), Scalar::UInt, operands)
            }
            _ => return None,
        };
        let operands = match operands {
            Ok(operands) => operands,
            Err(error) => return Some(error),
        };
        let params: Vec<Ty> = operands.iter().map(|&it| self.tree[it].ty).collect();
        let callee = runtime_callee(name, &symbol, result.into(), &params, false);
        Some(self.call_of(callee, &operands, span))
    }

    fn query_operands(&mut self, range: ExprId, closure: ExprId) -> Operands {
        let mut operands = vec![self.range_address(range)?];
        operands.extend(self.kernel_and_literal(closure)?);
        Ok(operands)
    }

    fn enqueue_operands(&mut self, arguments: &[ExprId], has_events: bool, span: Span) -> Operands {
        let Some((leading, &[closure, ref sizes @ ..])) =
            arguments.split_at_checked(if has_events { 6 } else { 3 })
        else {
            let text = "`enqueue_kernel` needs a queue, flags, a range and a block";
            return Err(self.error(span, text));
        };
        let queue = Ty::new(Shape::Handle(Handle::Queue));
        let mut operands = vec![
            self.converted_as_if_assigned(leading[0], queue, "pass"),
            self.converted_as_if_assigned(leading[1], Ty::INT, "pass"),
            self.range_address(leading[2])?,
        ];
        if let [_, _, _, count, list, new] = *leading {
            operands.push(self.converted_as_if_assigned(count, Scalar::UInt.into(), "pass"));
            operands.extend([self.event_address(list)?, self.event_address(new)?]);
        }
        operands.extend(self.kernel_and_literal(closure)?);
        let Shape::Closure(ty, _) = self.tree[closure].ty.shape() else { return Ok(operands) };
        if ty.params.len() != sizes.len() {
            let (wanted, given) = (ty.params.len(), sizes.len());
            let text = format!("each parameter of the block needs a size: {wanted}, not {given}");
            return Err(self.error(span, text));
        }
        if !sizes.is_empty() {
            operands.push(self.integer(sizes.len() as i128, Scalar::Int, span));
            operands.push(self.local_sizes(sizes, span)?);
        }
        Ok(operands)
    }

    /// That of a copy.
    fn range_address(&mut self, range: ExprId) -> Result<ExprId, ExprId> {
        let Expr { ty, span, .. } = self.tree[range];
        if !self.prelude_type("ndrange_t").is_some_and(|it| it.is(ty)) {
            return Err(self.error(span, format!("this needs an `ndrange_t`, not {}", ty.quoted())));
        }
        let copy = self.temporary(ty, Initializer::Value(range), span);
        Ok(self.address_of(copy, span))
    }

    fn event_address(&mut self, pointer: ExprId) -> Result<ExprId, ExprId> {
        let Expr { ty, span, .. } = self.tree[pointer];
        let event = Ty::new(Shape::Handle(Handle::DeviceEvent)).in_space(Space::Generic);
        let is_fit = ty.pointee().is_some_and(|it| it.is(event) && it.space != Space::Constant);
        if !is_fit && !self.is_null(pointer) {
            let text = format!("this needs a pointer to `clk_event_t`, not {}", ty.quoted());
            return Err(self.error(span, text));
        }
        Ok(self.convert(pointer, event.pointer()))
    }

    /// The address of an array of them.
    fn local_sizes(&mut self, sizes: &[ExprId], span: Span) -> Result<ExprId, ExprId> {
        let element = Ty::from(self.environment.size_type(false));
        let mut members = Vec::new();
        for (index, &size) in (0..).zip(sizes) {
            if !self.tree[size].ty.is_integer() {
                return Err(self.error(self.tree[size].span, "this size must be an integer"));
            }
            members.push((index, Initializer::Value(self.convert(size, element))));
        }
        let ty = element.array(Some(sizes.len() as u64));
        let array = self.temporary(ty, Initializer::Members(members), span);
        Ok(self.value(array))
    }

    fn kernel_and_literal(&mut self, closure: ExprId) -> Operands {
        let Expr { ty, span, .. } = self.tree[closure];
        let Shape::Closure(function, Some(symbol)) = ty.shape() else {
            return Err(self.error(span, format!("this needs a block, not {}", ty.quoted())));
        };
        let is_local_memory =
            |param: &Ty| param.pointee().is_some_and(|it| it.is_void() && it.space == Space::Local);
        if !function.params.iter().all(is_local_memory) || function.result.is_aggregate() {
            let text = "a block that is a kernel takes only `local void *`, and returns no struct";
            return Err(self.error(span, text));
        }
        let kernel = self.closure_function(invoked(function, symbol), true, span);
        Ok(vec![kernel, self.literal_of(closure)])
    }
}
