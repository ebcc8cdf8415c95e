//! Device-side enqueue and its events, as the calls that clang makes of their builtins.

use rspirv::spirv::Op as Code;

use super::calls::{ParamTraits, SIGNED, UNSIGNED};
use super::*;
use crate::front::spirv::types::{GENERIC, PRIVATE, pointer};

impl BodyTranslator<'_> {
    pub(super) fn enqueue(&mut self) -> Option<Yield> {
        use Code::*;
        yields(match self.inst.code {
            GetDefaultQueue => self.as_builtin("get_default_queue", &[]),
            CreateUserEvent => self.as_builtin("create_user_event", &[]),
            RetainEvent => self.as_builtin("retain_event", &[SIGNED]),
            ReleaseEvent => self.as_builtin("release_event", &[SIGNED]),
            IsValidEvent => self.as_builtin("is_valid_event", &[SIGNED]),
            SetUserEventStatus => self.as_builtin("set_user_event_status", &[SIGNED; 2]),
            CaptureEventProfilingInfo => self.capture_profile(),
            EnqueueMarker => self.enqueue_marker(),
            BuildNDRange => self.build_range(),
            EnqueueKernel => self.enqueue_kernel(),
            GetKernelWorkGroupSize => self.kernel_query("work_group_size", false),
            GetKernelPreferredWorkGroupSizeMultiple => {
                self.kernel_query("preferred_work_group_size_multiple", false)
            }
            GetKernelNDrangeSubGroupCount => self.kernel_query("sub_group_count_for_ndrange", true),
            GetKernelNDrangeMaxSubGroupSize => {
                self.kernel_query("max_sub_group_size_for_ndrange", true)
            }
            _ => return None,
        })
    }

    fn as_builtin(&mut self, name: &str, traits: &[ParamTraits]) -> Result<Value> {
        let arguments: Vec<_> = self.operands(0)?.into_iter().zip(traits.iter().copied()).collect();
        let result = self.result_or_void()?;
        self.builtin(name, result, &arguments)
    }

    fn capture_profile(&mut self) -> Result<Value> {
        let event = self.operand(0)?;
        let kind = self.operand(1)?;
        let place = self.address(2, Type::I8)?;
        let arguments = [(event, SIGNED), (kind, SIGNED), (place, SIGNED.void())];
        self.builtin("capture_event_profiling_info", Type::VOID, &arguments)
    }

    /// The count, the wait list and the place for the new event, from operand `first` on.
    fn events(&mut self, first: usize) -> Result<[Value; 3]> {
        let count = self.operand_resized(first, Type::I32)?;
        let list = self.operand(first + 1)?;
        let new = self.operand(first + 2)?;
        let (event_type, _) = self.target_of(new)?;
        let ty = pointer(event_type, GENERIC);
        Ok([count, self.pointer_cast(list, ty), self.pointer_cast(new, ty)])
    }

    fn enqueue_marker(&mut self) -> Result<Value> {
        let queue = self.operand(0)?;
        let [count, list, new] = self.events(1)?;
        let arguments =
            [(queue, SIGNED), (count, UNSIGNED), (list, SIGNED.constant()), (new, SIGNED)];
        self.builtin("enqueue_marker", Type::I32, &arguments)
    }

    /// The address of an operand. `llvm-spirv` passes a range by address already.
    fn spilled(&mut self, value: Value) -> Value {
        if self.type_of(value).is_pointer() {
            return value;
        }
        let place = self.temporary(self.type_of(value));
        self.store(value, place);
        place
    }

    fn build_range(&mut self) -> Result<Value> {
        let ty = self.result()?;
        let [global, local, offset] = [self.operand(0)?, self.operand(1)?, self.operand(2)?];
        // Zeros stand for those that the source left out.
        let given: &[Value] = match (self.is_zero(local), self.is_zero(offset)) {
            (true, true) => &[global],
            (false, true) => &[global, local],
            _ => &[offset, global, local],
        };
        let dimensions = self.type_of(global).member_count().unwrap_or(1);
        require!((1..=3).contains(&dimensions), "a range cannot have {dimensions} dimensions");
        let mut arguments = Vec::new();
        for mut size in given.iter().copied() {
            if dimensions > 1 {
                size = self.spilled(size);
                size = self.pointer_cast(size, pointer(self.size_type(), PRIVATE));
            }
            arguments.push((size, UNSIGNED.constant()));
        }
        let name = self.mangled(&format!("ndrange_{dimensions}D"), &arguments)?;
        let range = self.temporary(ty);
        let mut values = vec![range];
        values.extend(arguments.iter().map(|&(size, _)| size));
        self.call_named(&name, &values, |body| {
            let mut signature = body.signature_of(Type::VOID, &values);
            let sret = Attribute { name: Symbol::new("sret"), value: AttributeValue::Type(ty) };
            signature.param_attributes[0] = Attributes::new(&[sret]);
            signature
        })?;
        Ok(self.load(ty, range))
    }

    /// The kernel at operand `first`, and the block that it takes.
    fn block_operands(&mut self, first: usize) -> Result<[Value; 2]> {
        let (name, signature) = self.function(first)?;
        let kernel = self.function_address(name, signature);
        Ok([
            self.pointer_cast(kernel, pointer(Type::I8, GENERIC)),
            self.generic_operand(first + 1)?,
        ])
    }

    fn enqueue_kernel(&mut self) -> Result<Value> {
        // Where the groups of operands start
        const RANGE: usize = 2;
        const EVENTS: usize = 3;
        const NEW_EVENT: usize = 5;
        const BLOCK: usize = 6;
        const LOCAL_SIZES: usize = 10;
        let queue = self.operand(0)?;
        let flags = self.operand(1)?;
        let range = self.operand(RANGE)?;
        let range = self.spilled(range);
        let mut arguments = vec![queue, flags, range];
        let event_count = self.operand(EVENTS)?;
        let new_event = self.operand(NEW_EVENT)?;
        let has_events = !self.is_zero(event_count) || !self.is_zero(new_event);
        if has_events {
            arguments.extend(self.events(EVENTS)?);
        }
        arguments.extend(self.block_operands(BLOCK)?);
        let has_sizes = self.inst.operands.len() > LOCAL_SIZES;
        if has_sizes {
            arguments.extend(self.local_sizes(LOCAL_SIZES)?);
        }
        let name = match (has_events, has_sizes) {
            (false, false) => "__enqueue_kernel_basic",
            (true, false) => "__enqueue_kernel_basic_events",
            (false, true) => "__enqueue_kernel_varargs",
            (true, true) => "__enqueue_kernel_events_varargs",
        };
        let call = self.library(name, Type::I32, &arguments)?;
        if !has_events && !has_sizes {
            // The one form to which clang passes the range by value.
            let (range_type, _) = self.target_of(range)?;
            let value = AttributeValue::Type(range_type);
            self.add_attribute(call, RANGE, Attribute { name: Symbol::new("byval"), value });
        }
        Ok(call)
    }

    /// The sizes of local memory from operand `first` on, as their count and an array of `size_t`.
    fn local_sizes(&mut self, first: usize) -> Result<[Value; 2]> {
        let size_type = self.size_type();
        let mut sizes = self.operands(first)?;
        for size in &mut sizes {
            // `llvm-spirv` passes the address of each size.
            if let Some(pointee) = self.type_of(*size).pointee() {
                *size = self.load(pointee, *size);
            }
            *size = self.resize(*size, size_type, false)?;
        }
        let array = self.assemble(Type::array(size_type, sizes.len() as u64), &sizes)?;
        let count = self.i32(sizes.len() as u32);
        let array = self.spilled(array);
        Ok([count, self.pointer_cast(array, pointer(size_type, PRIVATE))])
    }

    fn kernel_query(&mut self, name: &str, has_range: bool) -> Result<Value> {
        let mut arguments = Vec::new();
        if has_range {
            let range = self.operand(0)?;
            arguments.push(self.spilled(range));
        }
        arguments.extend(self.block_operands(has_range.into())?);
        self.library(&format!("__get_kernel_{name}_impl"), Type::I32, &arguments)
    }
}
