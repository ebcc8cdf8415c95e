//! Calls, and a function's own end of one.

use smallvec::SmallVec;

use super::places::Place;
use super::{Lowerer, signatures};
use crate::builtins::intrinsic_symbol;
use crate::front::opencl::check::FunctionHeader;
use crate::front::opencl::entities::{Callee, Traits};
use crate::front::opencl::tree::{AtomicAction, Expr, ExprId, Intrinsic, LocalId};
use crate::front::opencl::types::{Layouts, Qualifiers, Space, Ty};
use crate::ir::*;

/// The struct of a value and an `i1`.
fn with_truth(ty: Type) -> Type {
    Type::new(TypeKind::Struct { fields: &[ty, Type::I1], packed: false })
}

impl Lowerer<'_> {
    /// The address of a function, which the module must then have.
    fn declare(&mut self, symbol: Symbol, signature: Signature) -> Value {
        if self.mentioned.insert(symbol) {
            self.mentions.callees.push(Function::new(symbol, signature).into());
        }
        self.editor.constant(Const::global(Type::opaque_pointer(0), symbol))
    }

    pub(super) fn declared(&mut self, callee: &Callee) -> (Value, Signature) {
        if let Some(&known) = self.callees.get(callee) {
            return known;
        }
        self.mention_passed_types(callee);
        let signature = signatures::of_callee(callee, self.environment).intern();
        let is_kernel = callee.traits.contains(Traits::KERNEL);
        let symbol =
            if is_kernel { signatures::kernel_body_symbol(callee.symbol) } else { callee.symbol };
        let address = self.declare(symbol, signature);
        *self.callees.entry(*callee).or_insert((address, signature))
    }

    pub(super) fn mention_passed_types(&mut self, callee: &Callee) {
        for &ty in callee.ty.params.iter().chain([&callee.ty.result]).filter(|ty| ty.is_aggregate())
        {
            self.memory_type(ty);
        }
    }

    /// A struct's result goes to `result`, which nothing else may name meanwhile.
    pub(super) fn call(
        &mut self,
        callee: &Callee,
        arguments: &[ExprId],
        result: Option<Place>,
    ) -> Value {
        let (token, tree) = (self.token, self.tree);
        let (address, mut signature) = self.declared(callee);
        let mut operands = SmallVec::<[Value; 8]>::from_slice(&[address]);
        operands.extend(result.map(|place| place.address));
        for &argument in arguments {
            operands.push(if tree[argument].ty.is_aggregate() {
                self.copy_to_pass(argument)
            } else {
                self.value(argument)
            });
        }
        if callee.ty.is_variadic {
            let mut data = signature.data();
            let further = arguments[callee.ty.params.len()..].iter();
            data.param_attributes.extend(
                further
                    .map(|&it| signatures::passed(tree[it].ty, self.environment))
                    .map(|(_, attributes)| attributes),
            );
            signature = data.intern();
        }
        self.token = token;
        let ty = signature.result();
        let flags = if ty.scalar().is_float() { self.float_flags() } else { Flags::empty() };
        let call = self.emit(Op::Call(signature), ty, flags, &operands).into();
        if callee.traits.contains(Traits::BUILTIN) && callee.name == "sqrt" {
            self.allow_error(call, 3.0);
        }
        if callee.traits.contains(Traits::NO_RETURN) {
            self.end_with(Op::Unreachable, &[]);
        }
        if ty == Type::VOID { self.nothing() } else { call }
    }

    /// The call itself copies what is passed `byval`, so a private object need not be copied first.
    fn copy_to_pass(&mut self, argument: ExprId) -> Value {
        let (place, ty) = (self.place(argument), self.tree[argument].ty);
        if place.ty.space == Space::Private
            && place.align >= self.environment.align(ty)
            && place.flags().is_empty()
        {
            return place.address;
        }
        let copy = self.temporary(ty);
        self.copy(copy, place);
        copy.address
    }

    pub(super) fn call_intrinsic(
        &mut self,
        stem: &str,
        overloads: &[Type],
        ty: Type,
        flags: Flags,
        operands: &[Value],
    ) -> Value {
        self.aligned_intrinsic(stem, overloads, ty, flags, operands, &[]).into()
    }

    /// `aligns` are those of its first operands.
    pub(super) fn aligned_intrinsic(
        &mut self,
        stem: &str,
        overloads: &[Type],
        ty: Type,
        flags: Flags,
        operands: &[Value],
        aligns: &[u64],
    ) -> InstId {
        let types: SmallVec<[Type; 4]> = operands.iter().map(|&it| self.type_of(it)).collect();
        let mut signature = SignatureData::new(ty, &types);
        let address = self.declare(intrinsic_symbol(stem, overloads), signature.intern());
        for (attributes, &bytes) in signature.param_attributes.iter_mut().zip(aligns) {
            *attributes = Attributes::new(&[Attribute {
                name: Symbol::new("align"),
                value: AttributeValue::Int(bytes),
            }]);
        }
        let operands: SmallVec<[Value; 5]> =
            [address].into_iter().chain(operands.iter().copied()).collect();
        self.emit(Op::Call(signature.intern()), ty, flags, &operands)
    }

    pub(super) fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[ExprId],
        expr: &Expr,
    ) -> Value {
        let mut values: SmallVec<[Value; 4]> =
            operands.iter().map(|&it| self.operand(it, expr)).collect();
        let ty = self.environment.value_type(expr.ty);
        let no = self.editor.constant(Const::bool(false));
        let stem = match intrinsic {
            Intrinsic::Plain(stem) => {
                return self.call_intrinsic(stem, &[ty], ty, Flags::empty(), &values);
            }
            Intrinsic::Counting(stem) => {
                return self.call_intrinsic(stem, &[ty], ty, Flags::empty(), &[values[0], no]);
            }
            Intrinsic::Overflows(stem) => {
                let operand = self.type_of(values[0]);
                let pair = with_truth(operand);
                let result = self.call_intrinsic(stem, &[operand], pair, Flags::empty(), &values);
                return self.member_of(result, 1);
            }
            Intrinsic::Atomic(action, ordering) => {
                let pointee = operands.first().and_then(|&it| self.tree[it].ty.pointee());
                return self.atomic(action, ordering, pointee.unwrap_or(Ty::VOID), &values);
            }
            Intrinsic::Unreachable | Intrinsic::Trap => {
                if intrinsic == Intrinsic::Trap {
                    self.call_intrinsic("trap", &[], Type::VOID, Flags::empty(), &[]);
                }
                self.end_with(Op::Unreachable, &[]);
                return self.nothing();
            }
            Intrinsic::Copy => "memcpy",
            Intrinsic::Move => "memmove",
            Intrinsic::Fill => "memset",
        };
        let overloads: Vec<Type> =
            values.iter().map(|&it| self.type_of(it)).filter(|&it| it != Type::I8).collect();
        values.push(no);
        self.call_intrinsic(stem, &overloads, Type::VOID, Flags::empty(), &values);
        values[0]
    }

    /// `object` is the type that the first operand points at.
    fn atomic(
        &mut self,
        action: AtomicAction,
        ordering: Ordering,
        object: Ty,
        operands: &[Value],
    ) -> Value {
        let ty = self.environment.value_type(object);
        let size = self.environment.size(object).unwrap_or(1);
        let access = Access { ordering: Some(ordering), ..Access::aligned(size) };
        let is_volatile = object.qualifiers.contains(Qualifiers::VOLATILE);
        let flags = if is_volatile { Flags::VOLATILE } else { Flags::empty() };
        match action {
            AtomicAction::Load => self.emit(Op::Load(access), ty, flags, operands).into(),
            AtomicAction::Update(op) => {
                self.emit(Op::AtomicRmw(op, access), ty, flags, operands).into()
            }
            AtomicAction::CompareExchange(on_failure) => {
                let pair =
                    self.emit(Op::CmpXchg(on_failure, access), with_truth(ty), flags, operands);
                self.member_of(pair.into(), 0)
            }
            AtomicAction::Store => {
                self.emit(Op::Store(access), Type::VOID, flags, &[operands[1], operands[0]]);
                self.nothing()
            }
            AtomicAction::Fence => {
                let access = Access { ordering: Some(ordering), ..Access::default() };
                self.emit(Op::Fence(access), Type::VOID, flags, &[]);
                self.nothing()
            }
        }
    }

    /// Of a struct that an instruction gives.
    pub(super) fn member_of(&mut self, whole: Value, index: u64) -> Value {
        let ty = self.type_of(whole).member(index).expect("the struct has that member");
        let index = self.editor.int(Type::I32, index as i64);
        self.emit(Op::ExtractValue, ty, Flags::empty(), &[whole, index]).into()
    }

    pub(super) fn receive_parameters(&mut self, header: &FunctionHeader) {
        self.mention_passed_types(&header.callee);
        let first = u32::from(self.result.is_aggregate());
        for (parameter, index) in header.parameters.iter().zip(0..) {
            let value = Value::param(first + index);
            if parameter.ty.is_aggregate() {
                self.locals[index as usize] = Some(value);
            } else if parameter.name.is_some() {
                let place = self.local(LocalId(index));
                self.store(place, value);
            }
            if let (Some(_), Some(address)) = (parameter.name, self.locals[index as usize]) {
                self.describe_variable(LocalId(index), address);
            }
        }
    }
}
