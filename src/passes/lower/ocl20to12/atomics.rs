//! C11's atomics as those of 1.2, with fences for their ordering.

use super::super::calls::wrong_signature;
use super::emit::{Emitter, Lowered, Outcome, is_signed};
use super::fence::{BOTH_FENCES, objection};
use super::{builtin_error, feature_error};
use crate::builtins::ordering::*;
use crate::builtins::{Param, Space, demangle};
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::passes::spaces::has_spir_spaces;

/// What an atomic does to its object.
#[derive(Clone, Copy)]
enum Action {
    Load(Type),
    /// By the name that 1.2 gives the operation.
    Update(&'static str, Value),
    /// With the expected and the desired value.
    Swap(Value, Value),
}

struct Atomic {
    object: Value,
    is_signed: bool,
    /// `None` stands for any value.
    orders: Vec<Option<u64>>,
    scope: Option<u64>,
}

/// A call of `atomic_*`, or of clang's `__opencl_atomic_*`. `name` is the source's.
pub fn lower_call(out: &mut Emitter, symbol: &str, name: &str) -> Lowered<Outcome> {
    let (arguments, result) = (out.arguments(), out.result_type());
    let operation = name.trim_start_matches("atomic_").trim_end_matches("_explicit");
    let (operands, orders) = match operation {
        "init" => (2, 0),
        "load" | "flag_test_and_set" | "flag_clear" => (1, 1),
        _ if operation.starts_with("compare_exchange") => (3, 2),
        _ => (2, 1),
    };
    let mismatch = |out: &Emitter| {
        wrong_signature(out.editor, out.inst, "the operands that OpenCL C gives it")
    };
    let (operands, rest) = arguments.split_at_checked(operands).ok_or_else(|| mismatch(out))?;
    let (object, value) = (operands[0], operands[operands.len() - 1]);
    let has_result = !matches!(operation, "init" | "store" | "flag_clear");
    let expected_result = match operation {
        _ if !has_result => Type::VOID,
        "load" => result,
        _ if operands.len() != 2 => Type::I1,
        _ => out.type_of(value),
    };
    if !operands[..1 + operands.len() / 3].iter().all(|&it| out.type_of(it).is_pointer())
        || ![0, orders, orders + 1].contains(&rest.len())
        || rest.iter().any(|&it| out.type_of(it) != Type::I32)
        || result != expected_result
    {
        return Err(mismatch(out));
    }
    if operation == "init" {
        out.store(value, object);
        return Ok(Outcome::Removed);
    }

    let constant =
        |index: usize, default| rest.get(index).map_or(Some(default), |&it| out.editor.as_int(it));
    let atomic = Atomic {
        object,
        is_signed: match demangle(symbol) {
            Some((_, params)) => params.first().and_then(Param::scalar).is_some_and(is_signed),
            None => !operation.starts_with("fetch_u"),
        },
        orders: (0..orders).map(|index| constant(index, SEQ_CST)).collect(),
        scope: constant(orders, DEVICE),
    };
    let error = builtin_error(name, out.place());
    let action = match operation {
        "load" => Action::Load(result),
        "store" | "exchange" => Action::Update("xchg", value),
        "flag_test_and_set" | "flag_clear" => {
            Action::Update("xchg", out.editor.int(Type::I32, has_result.into()))
        }
        _ if operands.len() == 3 => {
            check_type(out.type_of(value), &error)?;
            Action::Swap(out.load(out.type_of(value), operands[1]), value)
        }
        _ => {
            let wanted = operation.trim_start_matches("fetch_").trim_start_matches('u');
            let known = ["add", "sub", "and", "or", "xor", "min", "max"]
                .into_iter()
                .find(|it| *it == wanted);
            Action::Update(known.ok_or_else(|| error.clone().help(NO_SUCH_OPERATION))?, value)
        }
    };
    let old = atomic.perform(out, action, error)?;
    Ok(match action {
        _ if !has_result => Outcome::Removed,
        Action::Swap(expected, _) => {
            let has_failed = differ(out, old, expected);
            // Other work-items may be using memory that is not private.
            if has_spir_spaces(out.cx.target())
                && Space::of(out.type_of(operands[1])) == Some(Space::Private)
            {
                out.store(old, operands[1]);
            } else {
                out.when(has_failed, |out| {
                    out.store(old, operands[1]);
                    None
                });
            }
            Outcome::Replaced(out.binary_with(BinaryOp::Xor, has_failed, 1))
        }
        _ if operation == "flag_test_and_set" => Outcome::Replaced(out.is_nonzero(old)),
        _ => Outcome::Replaced(old),
    })
}

const NO_SUCH_OPERATION: &str = "1.2 has no such operation; write a loop around `atomic_cmpxchg`";

/// LLVM's atomic instructions, which clang makes of `__opencl_atomic_*`. Others are kept.
pub fn lower_instruction(out: &mut Emitter) -> Lowered<Outcome> {
    let (op, ty) = (out.editor[out.inst].op, out.result_type());
    let (Op::Load(access)
    | Op::Store(access)
    | Op::AtomicRmw(_, access)
    | Op::CmpXchg(_, access)
    | Op::Fence(access)) = op
    else {
        return Ok(Outcome::Kept);
    };
    let Some(ordering) = access.ordering else { return Ok(Outcome::Kept) };
    let operands = out.editor.operands(out.inst).to_vec();
    let mut error = feature_error(&format!("atomic operation `{}`", op.keyword()), out.place());
    let scope = match access.scope.name().map(Symbol::as_str) {
        Some("singlethread") => Some(WORK_ITEM),
        Some("subgroup" | "wavefront") => Some(SUB_GROUP),
        Some("workgroup") => Some(WORK_GROUP),
        Some("device" | "agent") => Some(DEVICE),
        _ => {
            error = error.note(
                "clang drops the scope of `__opencl_atomic_*`, but not that of `atomic_*_explicit`",
            );
            None
        }
    };
    let order = |ordering| match ordering {
        Ordering::Unordered | Ordering::Monotonic => Some(RELAXED),
        Ordering::Acquire => Some(ACQUIRE),
        Ordering::Release => Some(RELEASE),
        Ordering::AcqRel | Ordering::SeqCst => Some(SEQ_CST),
    };
    let (mut orders, mut is_signed) = (vec![order(ordering)], true);
    let (object, action) = match op {
        Op::Load(_) => (operands[0], Action::Load(ty)),
        Op::Store(_) => (operands[1], Action::Update("xchg", operands[0])),
        Op::CmpXchg(failure, _) => {
            orders.push(order(failure));
            (operands[0], Action::Swap(operands[1], operands[2]))
        }
        Op::AtomicRmw(op, _) => {
            use RmwOp::*;
            is_signed = !matches!(op, UMin | UMax);
            let name = match op {
                Xchg | Add | Sub | And | Or | Xor | Min | Max => op.keyword(),
                UMin | UMax | FAdd | FSub | FMin | FMax => &op.keyword()[1..],
                _ => return Err(error.help(NO_SUCH_OPERATION).into()),
            };
            (operands[0], Action::Update(name, operands[1]))
        }
        _ => {
            if let Some(help) = objection(Some(BOTH_FENCES), orders[0], scope, out.cx) {
                return Err(error.help(help).into());
            }
            out.synchronize("mem_fence", BOTH_FENCES)?;
            return Ok(Outcome::Removed);
        }
    };
    let old = Atomic { object, is_signed, orders, scope }.perform(out, action, error)?;
    Ok(match action {
        _ if ty == Type::VOID => Outcome::Removed,
        Action::Swap(expected, _) => {
            let members = [old, out.icmp(IntPredicate::Eq, old, expected)];
            let empty = out.editor.constant(Const::poison(ty));
            Outcome::Replaced(members.into_iter().zip(0..).fold(empty, |pair, (member, index)| {
                let index = out.editor.int(Type::I32, index);
                out.emit(Op::InsertValue, ty, &[pair, member, index])
            }))
        }
        _ => Outcome::Replaced(old),
    })
}

/// The integer type of the same width.
fn check_type(ty: Type, error: &Diagnostic) -> Lowered<Type> {
    match ty {
        Type::I32 | Type::FLOAT => Ok(Type::I32),
        Type::I64 | Type::DOUBLE => Ok(Type::I64),
        _ => Err(error.clone().help("the atomics of 1.2 work on numbers of 32 or 64 bits").into()),
    }
}

fn as_bits(out: &mut Emitter, value: Value) -> Value {
    let width = out.type_of(value).float_width();
    width.map_or(value, |width| out.bitcast(value, Type::int(width)))
}

fn differ(out: &mut Emitter, left: Value, right: Value) -> Value {
    let (left, right) = (as_bits(out, left), as_bits(out, right));
    out.icmp(IntPredicate::Ne, left, right)
}

impl Atomic {
    /// Why 1.2 promises less than this, as advice.
    fn objection(&self, out: &Emitter) -> Option<&'static str> {
        let strongest = self.orders.iter().copied().find(|&order| order != Some(RELAXED));
        // Even a relaxed operation is atomic only within the device.
        let is_within_device =
            matches!(self.scope, Some(WORK_ITEM | WORK_GROUP | SUB_GROUP | DEVICE));
        let order = if is_within_device { strongest.unwrap_or(Some(RELAXED)) } else { None };
        match Space::of(out.type_of(self.object)) {
            Some(Space::Local) => None,
            // The write to a variable in constant memory has its own error.
            Some(Space::Constant) => None,
            Some(Space::Global) => objection(Some(GLOBAL_FENCE), order, self.scope, out.cx),
            _ => Some("the atomics of 1.2 work only on `global` and `local` memory"),
        }
    }

    /// Returns the value that the object had.
    fn perform(&self, out: &mut Emitter, action: Action, error: Diagnostic) -> Lowered<Value> {
        let ty = match action {
            Action::Load(ty) => ty,
            Action::Update(_, value) | Action::Swap(_, value) => out.type_of(value),
        };
        let bits = check_type(ty, &error)?;
        if let Some(help) = self.objection(out) {
            return Err(error.help(help).into());
        }
        let is_beyond =
            |weak| self.orders.iter().any(|&it| it != Some(RELAXED) && it != Some(weak));
        if is_beyond(ACQUIRE) {
            out.synchronize("mem_fence", BOTH_FENCES)?;
        }
        let old = match action {
            Action::Load(_) => self.read(out, bits)?,
            Action::Swap(expected, desired) => {
                let values = [as_bits(out, expected), as_bits(out, desired)];
                self.call(out, "cmpxchg", &values)?
            }
            Action::Update("xchg", value) if ty == Type::DOUBLE => {
                let value = as_bits(out, value);
                self.call(out, "xchg", &[value])?
            }
            Action::Update(name, value) if ty.is_int() || name == "xchg" => {
                self.call(out, name, &[value])?
            }
            Action::Update("and" | "or" | "xor", _) => {
                return Err(error.help(NO_SUCH_OPERATION).into());
            }
            Action::Update(name, value) => self.update_float(out, name, value, bits)?,
        };
        if is_beyond(RELEASE) {
            out.synchronize("mem_fence", BOTH_FENCES)?;
        }
        Ok(out.bitcast(old, ty))
    }

    fn read(&self, out: &mut Emitter, bits: Type) -> Lowered<Value> {
        let zero = out.editor.int(bits, 0);
        self.call(out, "add", &[zero])
    }

    fn update_float(
        &self,
        out: &mut Emitter,
        name: &str,
        value: Value,
        bits: Type,
    ) -> Lowered<Value> {
        let first = self.read(out, bits)?;
        let [last] = out.repeat([first], |out, [expected]| {
            let old = out.bitcast(expected, out.type_of(value));
            let new = match name {
                "add" => out.binary(BinaryOp::FAdd, old, value),
                "sub" => out.binary(BinaryOp::FSub, old, value),
                _ => out.extreme(name == "max", true, old, value),
            };
            let new = out.bitcast(new, bits);
            let found = self.call(out, "cmpxchg", &[expected, new])?;
            Ok(([found], differ(out, found, expected)))
        })?;
        Ok(last)
    }

    /// Calls `atomic_NAME` or, for 64 bits, `atom_NAME`.
    fn call(&self, out: &mut Emitter, name: &str, values: &[Value]) -> Lowered<Value> {
        let ty = out.type_of(values[0]);
        let (family, code) = match (ty, self.is_signed) {
            (Type::FLOAT, _) => ("atomic", "f"),
            (Type::I32, true) => ("atomic", "i"),
            (Type::I32, false) => ("atomic", "j"),
            (_, true) => ("atom", "l"),
            (_, false) => ("atom", "m"),
        };
        let object = out.point_at(self.object, ty);
        let space = out.type_of(object).address_space().unwrap_or(0);
        let mut params = vec![Param::Scalar(code); 1 + values.len()];
        params[0] = Param::pointer(space, "V", Param::Scalar(code));
        out.builtin(&format!("{family}_{name}"), &params, ty, &[&[object], values].concat())
    }
}
