//! The atomic builtins of GNU C and clang, which become LLVM's atomic instructions.
//!
//! Each has the scope of the whole system, whatever it asks for, and an order that is no constant
//! counts as the strongest.

use super::Checker;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::*;
use crate::front::opencl::types::{Qualifiers, Scalar, Shape, Space, Ty};
use crate::ir::{Ordering, RmwOp};

#[derive(Clone, Copy)]
pub struct AtomicBuiltin {
    family: Family,
    operation: AtomicOperation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// `__sync_*`, which take no order.
    Sync,
    /// `__atomic_*`, on plain numbers.
    Gnu,
    /// `__c11_atomic_*`, on atomic types.
    C11,
    /// `__opencl_atomic_*`, likewise, and with a scope.
    OpenCl,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum AtomicOperation {
    Load,
    Store,
    /// A store that takes no order and no scope.
    Init,
    /// Stores zero.
    Release,
    /// Gives the old value.
    FetchFirst(RmwOp),
    /// Gives the new value.
    FetchLast(RmwOp),
    /// Takes the expected value, and gives the old one.
    SwapValue,
    /// Likewise, but gives whether it succeeded.
    SwapTruth,
    /// Takes the address of the expected value, stores the old one there, and gives whether it succeeded.
    CompareExchange,
    Fence,
}

fn update_named(name: &str) -> Option<RmwOp> {
    Some(match name {
        "add" => RmwOp::Add,
        "sub" => RmwOp::Sub,
        "and" => RmwOp::And,
        "or" => RmwOp::Or,
        "xor" => RmwOp::Xor,
        "nand" => RmwOp::Nand,
        "min" => RmwOp::Min,
        "max" => RmwOp::Max,
        "umin" => RmwOp::UMin,
        "umax" => RmwOp::UMax,
        _ => return None,
    })
}

/// The operator that gives the new value of an update.
fn operator(update: RmwOp) -> Option<BinaryOp> {
    Some(match update {
        RmwOp::Add => BinaryOp::Add,
        RmwOp::Sub => BinaryOp::Subtract,
        RmwOp::And => BinaryOp::BitAnd,
        RmwOp::Or => BinaryOp::BitOr,
        RmwOp::Xor => BinaryOp::BitXor,
        _ => return None,
    })
}

impl AtomicBuiltin {
    pub fn named(name: &str) -> Option<AtomicBuiltin> {
        use {AtomicOperation::*, Family::*};
        let families = [
            ("__sync_", Sync),
            ("__atomic_", Gnu),
            ("__c11_atomic_", C11),
            ("__opencl_atomic_", OpenCl),
        ];
        let (family, rest) = families
            .into_iter()
            .find_map(|(prefix, family)| Some((family, name.strip_prefix(prefix)?)))?;
        let (before, after) =
            if family == Sync { ("fetch_and_", "_and_fetch") } else { ("fetch_", "_fetch") };
        let operation = match (family, rest) {
            (Sync, "val_compare_and_swap") => SwapValue,
            (Sync, "bool_compare_and_swap") => SwapTruth,
            (Sync, "lock_release") => Release,
            (Sync, "synchronize") | (Gnu | C11, "thread_fence") => Fence,
            (C11 | OpenCl, "init") => Init,
            (Gnu, "load_n") | (C11 | OpenCl, "load") => Load,
            (Gnu, "store_n") | (C11 | OpenCl, "store") => Store,
            (Sync, "lock_test_and_set" | "swap")
            | (Gnu, "exchange_n")
            | (C11 | OpenCl, "exchange") => FetchFirst(RmwOp::Xchg),
            (Gnu, "compare_exchange_n")
            | (C11 | OpenCl, "compare_exchange_strong" | "compare_exchange_weak") => {
                CompareExchange
            }
            _ if let Some(update) = rest.strip_prefix(before) => FetchFirst(update_named(update)?),
            (Sync | Gnu, _) => FetchLast(
                update_named(rest.strip_suffix(after)?).filter(|&it| operator(it).is_some())?,
            ),
            _ => return None,
        };
        Some(AtomicBuiltin { family, operation })
    }

    /// How many arguments precede its orders.
    fn operand_count(self) -> usize {
        use AtomicOperation::*;
        match self.operation {
            Fence => 0,
            Load | Release => 1,
            Init | Store | FetchFirst(_) | FetchLast(_) => 2,
            // The fourth says whether it may fail without reason, which it never does here.
            CompareExchange if self.family == Family::Gnu => 4,
            SwapValue | SwapTruth | CompareExchange => 3,
        }
    }

    fn argument_count(self) -> usize {
        let orders = match (self.family, self.operation) {
            (_, AtomicOperation::Init) => return self.operand_count(),
            (Family::Sync, _) => 0,
            (_, AtomicOperation::CompareExchange) => 2,
            _ => 1,
        };
        self.operand_count() + orders + usize::from(self.family == Family::OpenCl)
    }
}

impl Checker<'_> {
    /// What a plain use of an atomic object gives.
    pub(super) fn read_atomic(&mut self, object: ExprId, scalar: Scalar) -> ExprId {
        let Expr { ty, span, .. } = self.tree[object];
        let address = self.push(ExprKind::AddressOf(object), ty.pointer(), span, false);
        let load = Intrinsic::Atomic(AtomicAction::Load, Ordering::SeqCst);
        self.intrinsic(load, &[address], scalar.into(), span)
    }

    /// The arguments are values without errors.
    pub(super) fn atomic_call(
        &mut self,
        builtin: AtomicBuiltin,
        name: Name,
        arguments: &[ExprId],
        span: Span,
    ) -> ExprId {
        if arguments.len() != builtin.argument_count() {
            return self.wrong_count(name, builtin.argument_count(), arguments, span);
        }
        let (operands, orders) = arguments.split_at(builtin.operand_count());
        if let Some(&odd) = orders.iter().find(|&&it| !self.tree[it].ty.is_integer()) {
            return self.error(self.tree[odd].span, "an order or a scope must be an integer");
        }
        let ordering = self.ordering(orders.first());
        let call = match builtin.operation {
            AtomicOperation::Fence if ordering == Ordering::Monotonic => {
                self.convert(orders[0], Ty::VOID)
            }
            AtomicOperation::Fence => self.intrinsic(
                Intrinsic::Atomic(AtomicAction::Fence, ordering),
                &[],
                Ty::VOID,
                span,
            ),
            _ => match self.atomic_element(builtin, name, operands[0]) {
                Some(scalar) => {
                    self.atomic_access(builtin.operation, scalar, operands, orders, span)
                }
                None => return self.poison(span),
            },
        };
        self.after_effects_of(&arguments[operands.len().min(3)..], call)
    }

    fn ordering(&self, order: Option<&ExprId>) -> Ordering {
        match order.and_then(|&it| self.integer_value(it)) {
            Some(0) => Ordering::Monotonic,
            Some(1 | 2) => Ordering::Acquire,
            Some(3) => Ordering::Release,
            Some(4) => Ordering::AcqRel,
            _ => Ordering::SeqCst,
        }
    }

    /// The kind of number that the pointer leads to. `None` after an error.
    fn atomic_element(
        &mut self,
        builtin: AtomicBuiltin,
        name: Name,
        pointer: ExprId,
    ) -> Option<Scalar> {
        use AtomicOperation::*;
        let Expr { ty, span, .. } = self.tree[pointer];
        let pointee = ty.pointee().unwrap_or(Ty::VOID);
        let scalar = match (builtin.family, pointee.shape()) {
            (Family::C11 | Family::OpenCl, Shape::Atomic(scalar)) => Some(scalar),
            (Family::C11 | Family::OpenCl, _) => None,
            (_, Shape::Pointer(_) | Shape::Scalar(Scalar::Bool)) => {
                self.unsupported(span.main, &format!("`{name}` on {}", pointee.quoted()));
                return None;
            }
            _ => pointee.scalar(),
        };
        let takes_floats = builtin.family != Family::Sync
            && matches!(
                builtin.operation,
                Load | Store
                    | Init
                    | FetchFirst(RmwOp::Xchg | RmwOp::Add | RmwOp::Sub | RmwOp::Min | RmwOp::Max)
            );
        let is_writable = !pointee.qualifiers.contains(Qualifiers::CONST);
        let may_access =
            pointee.space != Space::Constant && (is_writable || builtin.operation == Load);
        let scalar = scalar.filter(|it| may_access && (takes_floats || !it.is_float()));
        if scalar.is_none() {
            self.error(span, format!("`{name}` cannot be applied to {}", ty.quoted()));
        }
        scalar
    }

    fn atomic_access(
        &mut self,
        operation: AtomicOperation,
        scalar: Scalar,
        operands: &[ExprId],
        orders: &[ExprId],
        span: Span,
    ) -> ExprId {
        use AtomicOperation::*;
        let (ty, pointer, ordering) =
            (Ty::from(scalar), operands[0], self.ordering(orders.first()));
        let last = match operation {
            Load | Release => self.integer(0, Scalar::Int, span),
            _ => operands[operands.len().min(3) - 1],
        };
        let value = self.converted_as_if_assigned(last, ty, "pass");
        let action = |action| Intrinsic::Atomic(action, ordering);
        let exchange =
            action(AtomicAction::CompareExchange(for_load(self.ordering(orders.get(1)))));
        match operation {
            Load => {
                let load = Intrinsic::Atomic(AtomicAction::Load, for_load(ordering));
                self.intrinsic(load, &[pointer], ty, span)
            }
            Init | Store | Release | Fence => {
                let ordering = match operation {
                    Init => Ordering::Monotonic,
                    Release => Ordering::Release,
                    _ => ordering,
                };
                let store = Intrinsic::Atomic(AtomicAction::Store, for_store(ordering));
                self.intrinsic(store, &[pointer, value], Ty::VOID, span)
            }
            FetchFirst(update) => {
                let update = action(AtomicAction::Update(for_type(update, scalar)));
                self.intrinsic(update, &[pointer, value], ty, span)
            }
            FetchLast(update) => self.with_reused(value, |it, value| {
                let old =
                    it.intrinsic(action(AtomicAction::Update(update)), &[pointer, value], ty, span);
                // It wraps, even if it is signed.
                let unsigned = Ty::from(Scalar::integer(scalar.bytes(), false));
                let [old, value] = [old, value].map(|operand| it.convert(operand, unsigned));
                let op = operator(update).expect("such a builtin has an operator");
                let new = it.binary(op, old, value, span);
                it.convert(new, ty)
            }),
            SwapValue | SwapTruth => {
                let expected = self.converted_as_if_assigned(operands[1], ty, "pass");
                self.with_reused(expected, |it, expected| {
                    let old = it.intrinsic(exchange, &[pointer, expected, value], ty, span);
                    if operation == SwapValue {
                        return old;
                    }
                    let succeeds = it.binary(BinaryOp::Equal, old, expected, span);
                    it.convert(succeeds, Ty::BOOL)
                })
            }
            CompareExchange => self.with_reused(operands[1], |it, address| {
                let object = it.dereference(address, span);
                let expected = it.converted_as_if_assigned(object, ty, "pass");
                it.with_reused(expected, |it, expected| {
                    let old = it.intrinsic(exchange, &[pointer, expected, value], ty, span);
                    it.with_reused(old, |it, old| {
                        it.stored_unless_equal(object, old, expected, span)
                    })
                })
            }),
        }
    }

    /// `old == expected || (object = old, false)`
    fn stored_unless_equal(
        &mut self,
        object: ExprId,
        old: ExprId,
        expected: ExprId,
        span: Span,
    ) -> ExprId {
        let is_equal = self.binary(BinaryOp::Equal, old, expected, span);
        let assignment = self.assign(object, old, span);
        let no = self.integer(0, Scalar::Int, span);
        let fails = self.push(ExprKind::Comma(assignment, no), Ty::INT, span, false);
        let succeeds = self.binary(BinaryOp::Or, is_equal, fails, span);
        self.convert(succeeds, Ty::BOOL)
    }
}

/// A load cannot release.
fn for_load(ordering: Ordering) -> Ordering {
    if matches!(ordering, Ordering::Release | Ordering::AcqRel) {
        Ordering::SeqCst
    } else {
        ordering
    }
}

/// A store cannot acquire.
fn for_store(ordering: Ordering) -> Ordering {
    if matches!(ordering, Ordering::Acquire | Ordering::AcqRel) {
        Ordering::SeqCst
    } else {
        ordering
    }
}

fn for_type(update: RmwOp, scalar: Scalar) -> RmwOp {
    match (update, scalar.is_float()) {
        (RmwOp::Add, true) => RmwOp::FAdd,
        (RmwOp::Sub, true) => RmwOp::FSub,
        (RmwOp::Min, true) => RmwOp::FMin,
        (RmwOp::Max, true) => RmwOp::FMax,
        (RmwOp::Min, _) if !scalar.is_signed() => RmwOp::UMin,
        (RmwOp::Max, _) if !scalar.is_signed() => RmwOp::UMax,
        _ => update,
    }
}
