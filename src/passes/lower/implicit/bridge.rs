//! intel-bridge: from clang's output to what Intel's passes expect.
//!
//! ```text
//! get_local_id(1)   =>  __builtin_IB_get_local_id_y()
//! get_global_id(d)  =>  group_id(d) * enqueued_local_size(d) + local_id(d) + global_offset(d)
//! ```
//!
//! It also lists each definition as an entry or a subroutine, and marks those whose address is
//! taken. In Intel's compiler, linking its library does this. The sub-group functions and
//! `enqueue_kernel` stay calls. The code has no branches, so convergence is as it was.

use super::super::calls::{
    Callee, Lowered, at_entry, builtin_calls, expand_calls, signature, wrong_signature,
};
use super::REFERENCED_INDIRECTLY;
use crate::builtins::{Builtin, Dialect, Operation};
use crate::diagnostic::Place;
use crate::ir::*;
use crate::passes::Context;

pub fn bridge(function: &Function, cx: &dyn Context) -> Option<Function> {
    let calls = builtin_calls(function, cx, Query::of);
    let mut changed = expand_calls(function, cx, calls, |builder, call, query| {
        Site { function, cx, call }.expand(builder, query)
    });
    // By the convention, not by `!kernel_arg_*`: clang 22 puts those on a kernel's body as well.
    let is_kernel = function.signature.is_kernel();
    if function.role.kind.is_none() {
        let kind = if is_kernel { FunctionKind::Entry } else { FunctionKind::Other };
        changed.get_or_insert_with(|| function.clone()).role.kind = Some(kind);
    }
    // What is called through a pointer must keep its signature, and so gets its ids from getters.
    let is_marked = function.signature.attributes.string(REFERENCED_INDIRECTLY).is_some();
    if !is_kernel && !is_marked && cx.lowering().uses(function.name).is_address_taken {
        changed.get_or_insert_with(|| function.clone()).signature = marked(function.signature);
    }
    changed
}

fn marked(signature: Signature) -> Signature {
    let value = AttributeValue::String(Symbol::new(""));
    let mark = Attribute { name: Symbol::new(REFERENCED_INDIRECTLY), value };
    SignatureData { attributes: signature.attributes.with(mark), ..signature.data() }.intern()
}

/// What a call asks for. Each operation is one of Intel's builtins, or `GlobalId`.
#[derive(Clone, Copy)]
enum Query {
    /// An id or a size, in the dimension that the argument names.
    InDimension(Operation),
    /// An id in all three dimensions.
    Vector(Operation),
    GlobalLinearId,
    LocalLinearId,
    WorkDim,
    DefaultQueue,
    /// A limit that is the same for every block, and so ignores its operands.
    Limit(Operation),
}

impl Query {
    fn of(builtin: Builtin) -> Option<Query> {
        use Operation::*;
        Some(match builtin.operation() {
            GlobalIds => Query::Vector(GlobalId),
            LocalIds => Query::Vector(LocalId),
            GroupIds => Query::Vector(GroupId),
            KernelWorkGroupSize if builtin.dialect() == Dialect::Runtime => {
                Query::Limit(MaxWorkgroupSize)
            }
            KernelPreferredMultiple if builtin.dialect() == Dialect::Runtime => {
                Query::Limit(PreferredWorkgroupMultiple)
            }
            _ if builtin.dialect() != Dialect::OpenCl => return None,
            quantity @ (GlobalId | LocalId | GroupId | GlobalOffset | GlobalSize | LocalSize
            | EnqueuedLocalSize | NumGroups) => Query::InDimension(quantity),
            GlobalLinearId => Query::GlobalLinearId,
            LocalLinearId => Query::LocalLinearId,
            WorkDim => Query::WorkDim,
            GetDefaultQueue => Query::DefaultQueue,
            _ => return None,
        })
    }

    /// For the error about a call of another type.
    fn expected(self) -> &'static str {
        match self {
            Query::InDimension(_) => "a `uint` and returns `size_t`",
            Query::Vector(_) => "nothing and returns three `size_t`s",
            Query::GlobalLinearId | Query::LocalLinearId => "nothing and returns `size_t`",
            Query::WorkDim => "nothing and returns `uint`",
            Query::DefaultQueue => "nothing and returns `queue_t`",
            Query::Limit(_) => "a block and returns `uint`",
        }
    }
}

/// One call that is being expanded.
struct Site<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    call: InstId,
}

impl Site<'_> {
    fn expand(&self, b: &mut Builder, query: Query) -> Lowered<Value> {
        let ty = self.function[self.call].ty;
        let is_size = |ty| ty == Type::I32 || ty == Type::I64;
        let is_queue = ty.is_pointer()
            || matches!(ty.kind(), TypeKind::Target { name, .. } if name == "spirv.Queue");
        match (query, self.function.arguments(self.call)) {
            (Query::InDimension(quantity), &[d]) if is_size(ty) && b.type_of(d) == Type::I32 => {
                self.in_any_dimension(b, quantity, d)
            }
            (Query::Vector(quantity), []) if ty.lanes() == Some(3) && is_size(ty.scalar()) => {
                self.vector(b, quantity, ty)
            }
            (Query::GlobalLinearId, []) if is_size(ty) => {
                self.linear(b, Operation::GlobalSize, |b, d| self.id_without_offset(b, d))
            }
            (Query::LocalLinearId, []) if is_size(ty) => {
                self.linear(b, Operation::LocalSize, |b, d| self.value(b, Operation::LocalId, d))
            }
            (Query::WorkDim, []) if ty == Type::I32 => self.ask(b, Operation::WorkDim, ty, &[]),
            (Query::Limit(limit), _) if ty == Type::I32 => self.ask(b, limit, ty, &[]),
            (Query::DefaultQueue, []) if is_queue => self.default_queue(b, ty),
            _ => Err(wrong_signature(self.function, self.call, query.expected())),
        }
    }

    /// Intel's builtins know three dimensions. In OpenCL all others have size 1 and id 0.
    fn in_any_dimension(&self, b: &mut Builder, quantity: Operation, d: Value) -> Lowered<Value> {
        use Operation::{EnqueuedLocalSize, GlobalSize, LocalSize, NumGroups};
        let is_size = matches!(quantity, GlobalSize | LocalSize | EnqueuedLocalSize | NumGroups);
        let outside = b.int(self.size_type(), is_size.into());
        if let Some(known) = b.editor.as_int(d) {
            return if known < 3 { self.value(b, quantity, d) } else { Ok(outside) };
        }
        let [zero, three] = [0, 3].map(|n| b.int(Type::I32, n));
        let is_inside = b.icmp(IntPredicate::Ult, d, three);
        let d = b.select(is_inside, d, zero);
        let inside = self.value(b, quantity, d)?;
        Ok(b.select(is_inside, inside, outside))
    }

    fn vector(&self, b: &mut Builder, quantity: Operation, ty: Type) -> Lowered<Value> {
        let mut vector = b.editor.constant(Const::undef(ty));
        for dimension in 0..3 {
            let d = b.int(Type::I32, dimension);
            let lane = self.value(b, quantity, d)?;
            vector = b.insert_element(vector, lane, d);
        }
        Ok(vector)
    }

    /// A quantity as `size_t`, in a dimension below 3.
    fn value(&self, b: &mut Builder, quantity: Operation, d: Value) -> Lowered<Value> {
        let narrow = match quantity {
            Operation::GlobalId => {
                let id = self.id_without_offset(b, d)?;
                let offset = self.value(b, Operation::GlobalOffset, d)?;
                return Ok(b.binary(BinaryOp::Add, id, offset));
            }
            Operation::LocalId => self.local_id(b, d)?,
            _ => self.ask(b, quantity, Type::I32, &[d])?,
        };
        Ok(b.cast(CastOp::ZExt, narrow, self.size_type()))
    }

    fn id_without_offset(&self, b: &mut Builder, d: Value) -> Lowered<Value> {
        let group = self.value(b, Operation::GroupId, d)?;
        let size = self.value(b, Operation::EnqueuedLocalSize, d)?;
        let start = b.binary(BinaryOp::Mul, group, size);
        let local = self.value(b, Operation::LocalId, d)?;
        Ok(b.binary(BinaryOp::Add, start, local))
    }

    /// Each dimension has a builtin of its own.
    fn local_id(&self, b: &mut Builder, d: Value) -> Lowered<Value> {
        let id_in = |b: &mut Builder, dimension: u32| {
            self.call_intel(b, Operation::LocalId.intel_name(Some(dimension)), Type::I32, &[])
        };
        if let Some(known) = b.editor.as_int(d) {
            return id_in(b, known as u32);
        }
        let mut chosen = id_in(b, 0)?;
        for dimension in [1, 2] {
            let id = id_in(b, dimension)?;
            let dimension = b.int(Type::I32, dimension.into());
            let is_wanted = b.icmp(IntPredicate::Eq, d, dimension);
            chosen = b.select(is_wanted, id, chosen);
        }
        Ok(chosen)
    }

    /// `(id(2) * size(1) + id(1)) * size(0) + id(0)`
    fn linear(
        &self,
        b: &mut Builder,
        size: Operation,
        id: impl Fn(&mut Builder, Value) -> Lowered<Value>,
    ) -> Lowered<Value> {
        let [x, y, z] = [0, 1, 2].map(|d| b.int(Type::I32, d));
        let mut linear = id(b, z)?;
        for d in [y, x] {
            let size = self.value(b, size, d)?;
            let start = b.binary(BinaryOp::Mul, linear, size);
            let inner = id(b, d)?;
            linear = b.binary(BinaryOp::Add, start, inner);
        }
        Ok(linear)
    }

    /// The queue's address, with the same bits, as a `queue_t`.
    fn default_queue(&self, b: &mut Builder, ty: Type) -> Lowered<Value> {
        const GLOBAL: u32 = 1;
        let target = self.cx.target();
        let pointer = target.pointer(Type::I8, GLOBAL);
        let address = self.ask(b, Operation::DefaultDeviceQueue, pointer, &[])?;
        let bits = target.layout.pointer_bits(GLOBAL);
        Ok(match ty.address_space() {
            Some(GLOBAL) => b.cast(CastOp::BitCast, address, ty),
            Some(_) => {
                let number = b.cast(CastOp::PtrToInt, address, Type::int(bits));
                b.cast(CastOp::IntToPtr, number, ty)
            }
            None => {
                let bytes = bits.max(target.layout.pointer_bits(0)).div_ceil(8);
                self.through_memory(b, address, ty, bytes.into())
            }
        })
    }

    /// No cast gives a target type, so the bits go through a variable of so many bytes.
    fn through_memory(&self, b: &mut Builder, value: Value, ty: Type, bytes: u64) -> Value {
        let target = self.cx.target();
        let room = Type::array(Type::I8, bytes);
        let pointer = target.pointer(room, target.layout.alloca_space);
        let alloca = Op::Alloca(room, Align::new(bytes));
        let variable = at_entry(b.editor, self.function).inst(alloca, pointer, &[]).into();
        let written = b.cast(CastOp::BitCast, variable, pointer.repoint(b.type_of(value)));
        let read = b.cast(CastOp::BitCast, variable, pointer.repoint(ty));
        b.store(value, written, bytes);
        b.load(ty, read, bytes)
    }

    fn size_type(&self) -> Type {
        self.function[self.call].ty.scalar()
    }

    /// Calls Intel's builtin for an operation.
    fn ask(
        &self,
        b: &mut Builder,
        operation: Operation,
        result: Type,
        arguments: &[Value],
    ) -> Lowered<Value> {
        self.call_intel(b, operation.intel_name(None), result, arguments)
    }

    fn call_intel(
        &self,
        b: &mut Builder,
        name: Option<String>,
        result: Type,
        arguments: &[Value],
    ) -> Lowered<Value> {
        let name = Symbol::new(&name.expect("the row has one of Intel's names"));
        let params = vec![Type::I32; arguments.len()];
        let mut wanted = signature(result, &params, &["nounwind", "readnone", "willreturn"]);
        wanted.convention = Some(Symbol::new("spir_func"));
        let place = Place::of(self.function, self.call);
        Ok(Callee::declare(b.editor, self.cx, name, &wanted, place)?.call(b, arguments).into())
    }
}
