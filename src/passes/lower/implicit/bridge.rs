//! From clang's output to what Intel's passes expect: a role for each definition, and
//! `__builtin_IB_*` calls in place of OpenCL's queries.

use super::super::calls::{
    Callee, Expansion, builtin_calls, expand_calls, signature, wrong_signature,
};
use super::super::gid::ID_FUNCTIONS;
use super::REFERENCED_INDIRECTLY;
use super::builtins::PREFIX;
use crate::diagnostic::Place;
use crate::ir::*;
use crate::passes::Context;

#[derive(Clone, Copy)]
enum Query {
    /// One value for each dimension.
    Of(Quantity),
    /// The values of all three dimensions.
    Vector(Quantity),
    GlobalLinearId,
    LocalLinearId,
    WorkDim,
    DefaultQueue,
    /// A limit that is the same for every block, and so ignores its operands.
    Limit(&'static str),
}

#[derive(Clone, Copy)]
enum Quantity {
    GlobalId,
    LocalId,
    /// The builtin of that name, and the value outside the three dimensions.
    Builtin(&'static str, i64),
}

const GROUP_ID: Quantity = Quantity::Builtin("group_id", 0);
const GLOBAL_OFFSET: Quantity = Quantity::Builtin("global_offset", 0);
const GLOBAL_SIZE: Quantity = Quantity::Builtin("global_size", 1);
const LOCAL_SIZE: Quantity = Quantity::Builtin("local_size", 1);
const ENQUEUED_LOCAL_SIZE: Quantity = Quantity::Builtin("enqueued_local_size", 1);

fn query(symbol: &str) -> Option<Query> {
    Some(match symbol {
        "_Z13get_global_idj" => Query::Of(Quantity::GlobalId),
        "_Z12get_local_idj" => Query::Of(Quantity::LocalId),
        "_Z12get_group_idj" => Query::Of(GROUP_ID),
        "_Z17get_global_offsetj" => Query::Of(GLOBAL_OFFSET),
        "_Z15get_global_sizej" => Query::Of(GLOBAL_SIZE),
        "_Z14get_local_sizej" => Query::Of(LOCAL_SIZE),
        "_Z23get_enqueued_local_sizej" => Query::Of(ENQUEUED_LOCAL_SIZE),
        "_Z14get_num_groupsj" => Query::Of(Quantity::Builtin("num_groups", 1)),
        "_Z20get_global_linear_idv" => Query::GlobalLinearId,
        "_Z19get_local_linear_idv" => Query::LocalLinearId,
        "_Z12get_work_dimv" => Query::WorkDim,
        "_Z17get_default_queuev" => Query::DefaultQueue,
        "__get_kernel_work_group_size_impl" => Query::Limit("max_workgroup_size"),
        "__get_kernel_preferred_work_group_size_multiple_impl" => {
            Query::Limit("prefered_workgroup_multiple")
        }
        _ => {
            let index = ID_FUNCTIONS.iter().position(|&name| name == symbol)?;
            Query::Vector([Quantity::GlobalId, Quantity::LocalId, GROUP_ID][index])
        }
    })
}

pub fn bridge(function: &Function, cx: &dyn Context) -> Option<Function> {
    let calls = builtin_calls(function, cx, query);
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
    let attributes = function.signature.attributes;
    if !is_kernel
        && attributes.string(REFERENCED_INDIRECTLY).is_none()
        && cx.lowering().uses(function.name).is_address_taken
    {
        let value = AttributeValue::String(Symbol::new(""));
        let attributes =
            attributes.with(Attribute { name: Symbol::new(REFERENCED_INDIRECTLY), value });
        let signature = SignatureData { attributes, ..function.signature.data() };
        changed.get_or_insert_with(|| function.clone()).signature = signature.intern();
    }
    changed
}

struct Site<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    call: InstId,
}

impl Site<'_> {
    fn expand(&self, b: &mut Builder, query: Query) -> Expansion {
        let (ty, arguments) = (self.function[self.call].ty, self.function.arguments(self.call));
        let is_size = |ty| ty == Type::I32 || ty == Type::I64;
        let wrong = |expected| Err(wrong_signature(self.function, self.call, expected));
        match (query, arguments) {
            (Query::Of(quantity), &[d]) if is_size(ty) && b.type_of(d) == Type::I32 => {
                self.guarded(b, quantity, d)
            }
            (Query::Of(_), _) => wrong("a `uint` and returns `size_t`"),
            (Query::Vector(quantity), []) if ty.lanes() == Some(3) && is_size(ty.scalar()) => {
                (0..3).try_fold(b.editor.constant(Const::undef(ty)), |vector, d| {
                    let d = b.int(Type::I32, d);
                    let lane = self.value(b, quantity, d)?;
                    Ok(b.insert_element(vector, lane, d))
                })
            }
            (Query::Vector(_), _) => wrong("nothing and returns three `size_t`s"),
            (Query::GlobalLinearId, []) if is_size(ty) => {
                self.linear(b, GLOBAL_SIZE, |b, d| self.id_without_offset(b, d))
            }
            (Query::LocalLinearId, []) if is_size(ty) => {
                self.linear(b, LOCAL_SIZE, |b, d| self.value(b, Quantity::LocalId, d))
            }
            (Query::GlobalLinearId | Query::LocalLinearId, _) => {
                wrong("nothing and returns `size_t`")
            }
            (Query::WorkDim, []) if ty == Type::I32 => self.builtin(b, "work_dim", ty, &[]),
            (Query::WorkDim, _) => wrong("nothing and returns `uint`"),
            (Query::Limit(name), _) if ty == Type::I32 => self.builtin(b, name, ty, &[]),
            (Query::Limit(_), _) => wrong("a block and returns `uint`"),
            (Query::DefaultQueue, [])
                if ty.is_pointer()
                    || matches!(ty.kind(), TypeKind::Target { name, .. } if name == "spirv.Queue") =>
            {
                self.default_queue(b, ty)
            }
            (Query::DefaultQueue, _) => wrong("nothing and returns `queue_t`"),
        }
    }

    /// OpenCL defines the queries for every dimension, and the builtins only for three.
    fn guarded(&self, b: &mut Builder, quantity: Quantity, d: Value) -> Expansion {
        let outside = if let Quantity::Builtin(_, outside) = quantity { outside } else { 0 };
        let outside = b.int(self.size_type(), outside);
        if let Some(known) = b.editor.as_int(d) {
            return if known < 3 { self.value(b, quantity, d) } else { Ok(outside) };
        }
        let [zero, three] = [0, 3].map(|n| b.int(Type::I32, n));
        let is_inside = b.icmp(IntPredicate::Ult, d, three);
        let d = b.select(is_inside, d, zero);
        let inside = self.value(b, quantity, d)?;
        Ok(b.select(is_inside, inside, outside))
    }

    /// A quantity as `size_t`, in a dimension below 3.
    fn value(&self, b: &mut Builder, quantity: Quantity, d: Value) -> Expansion {
        let narrow = match quantity {
            Quantity::Builtin(name, _) => self.builtin(b, name, Type::I32, &[d])?,
            Quantity::LocalId => self.local_id(b, d)?,
            Quantity::GlobalId => {
                let id = self.id_without_offset(b, d)?;
                let offset = self.value(b, GLOBAL_OFFSET, d)?;
                return Ok(b.binary(BinaryOp::Add, id, offset));
            }
        };
        Ok(b.cast(CastOp::ZExt, narrow, self.size_type()))
    }

    fn id_without_offset(&self, b: &mut Builder, d: Value) -> Expansion {
        let group = self.value(b, GROUP_ID, d)?;
        let size = self.value(b, ENQUEUED_LOCAL_SIZE, d)?;
        let start = b.binary(BinaryOp::Mul, group, size);
        let local = self.value(b, Quantity::LocalId, d)?;
        Ok(b.binary(BinaryOp::Add, start, local))
    }

    fn local_id(&self, b: &mut Builder, d: Value) -> Expansion {
        let names = ["local_id_x", "local_id_y", "local_id_z"];
        if let Some(known) = b.editor.as_int(d) {
            return self.builtin(b, names[known as usize], Type::I32, &[]);
        }
        (1..3).try_fold(self.builtin(b, names[0], Type::I32, &[])?, |other, dimension| {
            let id = self.builtin(b, names[dimension], Type::I32, &[])?;
            let dimension = b.int(Type::I32, dimension as i64);
            let is_wanted = b.icmp(IntPredicate::Eq, d, dimension);
            Ok(b.select(is_wanted, id, other))
        })
    }

    /// `(id(2) * size(1) + id(1)) * size(0) + id(0)`
    fn linear(
        &self,
        b: &mut Builder,
        size: Quantity,
        id: impl Fn(&mut Builder, Value) -> Expansion,
    ) -> Expansion {
        let [x, y, z] = [0, 1, 2].map(|d| b.int(Type::I32, d));
        [y, x].into_iter().try_fold(id(b, z)?, |outer, d| {
            let size = self.value(b, size, d)?;
            let start = b.binary(BinaryOp::Mul, outer, size);
            let inner = id(b, d)?;
            Ok(b.binary(BinaryOp::Add, start, inner))
        })
    }

    /// The queue's address, with the same bits, as a `queue_t`.
    fn default_queue(&self, b: &mut Builder, ty: Type) -> Expansion {
        let target = self.cx.target();
        let address = self.builtin(b, "default_device_queue", target.pointer(Type::I8, 1), &[])?;
        let bits = target.layout.pointer_bits(1);
        match ty.address_space() {
            Some(1) => Ok(b.cast(CastOp::BitCast, address, ty)),
            Some(_) => {
                let bits = b.cast(CastOp::PtrToInt, address, Type::int(bits));
                Ok(b.cast(CastOp::IntToPtr, bits, ty))
            }
            // No cast gives a target type, so the bits go through memory.
            None => {
                let bytes = u64::from(bits.max(target.layout.pointer_bits(0)).div_ceil(8));
                let room = Type::array(Type::I8, bytes);
                let mut top = b.editor.before(self.function[BlockId(0)].insts[0]);
                top.origin = Origin::NONE;
                let pointer = target.pointer(room, target.layout.alloca_space);
                let variable = top.inst(Op::Alloca(room, Align::new(bytes)), pointer, &[]).into();
                let [written, read] = [b.type_of(address), ty]
                    .map(|ty| b.cast(CastOp::BitCast, variable, pointer.repoint(ty)));
                b.store(address, written, bytes);
                Ok(b.load(ty, read, bytes))
            }
        }
    }

    fn size_type(&self) -> Type {
        self.function[self.call].ty.scalar()
    }

    fn builtin(&self, b: &mut Builder, name: &str, result: Type, operands: &[Value]) -> Expansion {
        let wanted = SignatureData {
            convention: Some(Symbol::new("spir_func")),
            ..signature(
                result,
                &[Type::I32][..operands.len()],
                &["nounwind", "readnone", "willreturn"],
            )
        };
        let (name, place) = (format!("{PREFIX}{name}"), Place::of(self.function, self.call));
        Ok(Callee::declare(b.editor, self.cx, &name, &wanted, place)?.call(b, operands).into())
    }
}
