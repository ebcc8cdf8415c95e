//! The expansions of intrinsics: to plain instructions, to simpler intrinsics or to OpenCL's builtins.

mod bits;
mod blocks;
mod floats;
mod integers;
mod lanes;

use super::bfloat;
use super::emitter::{Emitter, Signedness};
use super::limits::{Limits, lane_width};
use crate::builtins::Intrinsic::{self, *};
use crate::builtins::kernel_of_body;
use crate::ir::*;

/// The intrinsic that each of a function's constants names.
pub struct CalledIntrinsics {
    /// Takes no memory in a function that calls none.
    by_callee: ConstMap<Option<Intrinsic>>,
}

impl CalledIntrinsics {
    pub fn of(function: &Function) -> CalledIntrinsics {
        let mut by_callee = ConstMap::new();
        for (id, constant) in (0..).map(ConstId).zip(function.consts()) {
            if let Some(intrinsic) = constant.as_global().and_then(Intrinsic::named) {
                by_callee[id] = Some(intrinsic);
            }
        }
        CalledIntrinsics { by_callee }
    }

    /// The intrinsic that an instruction calls.
    #[inline]
    pub fn by(&self, function: &Function, inst: InstId) -> Option<Intrinsic> {
        let Op::Call(_) = function[inst].op else { return None };
        self.by_callee[function.operands(inst)[0].as_const()?]
    }
}

/// Whether the target has an intrinsic as it is called here.
pub fn is_taken(function: &Function, call: InstId, intrinsic: Intrinsic, limits: Limits) -> bool {
    let arguments = function.arguments(call);
    let ty = function[call].ty;
    let lacks_type = |&argument: &Value| limits.lacks_value(function.type_of(argument));
    if !intrinsic.is_within(limits.capabilities)
        || limits.lacks_value(ty)
        || arguments.iter().any(lacks_type)
    {
        return false;
    }
    if limits.capabilities.intrinsics.is_all() {
        return true;
    }
    match (intrinsic, arguments) {
        (Memset | MemsetInline, _) => blocks::is_fill_taken(function, arguments, limits),
        (Ldexp, &[_, exponent]) => function.type_of(exponent).scalar() == Type::I32,
        _ => ty.scalar() != Type::I1 || intrinsic.group() == Intrinsics::HINTS,
    }
}

pub fn expand(e: &mut Emitter, call: InstId, intrinsic: Intrinsic) -> Option<Value> {
    if is_taken(&e.editor, call, intrinsic, e.limits) {
        return None;
    }
    let ty = e.editor[call].ty;
    let arguments = e.editor.arguments(call).to_vec();
    let mut types = arguments.iter().map(|&argument| e.type_of(argument)).chain([ty]);
    if types.any(|ty| ty.restrictions().contains(Restrictions::SCALABLE)) {
        return None;
    }
    if is_primitive(intrinsic) && e.limits.is_split(ty) {
        return e.lane_by_lane(ty, &arguments, |e, lanes| Some(e.intrinsic(intrinsic, lanes)));
    }
    if is_primitive(intrinsic) && e.limits.is_bfloat(ty) {
        return Some(bfloat::intrinsic(e, intrinsic, &arguments));
    }
    let callee = e.editor.callee(call)?;
    let call = IntrinsicCall {
        intrinsic,
        callee,
        ty,
        arguments,
        signature: e.editor[call].op.signature()?,
    };
    let families =
        [hint, bits::expand, integers::expand, floats::expand, lanes::expand, blocks::expand];
    families.into_iter().find_map(|expand| expand(e, &call))
}

pub struct IntrinsicCall {
    pub intrinsic: Intrinsic,
    pub callee: Symbol,
    pub signature: Signature,
    /// The type of the result.
    pub ty: Type,
    pub arguments: Vec<Value>,
}

impl IntrinsicCall {
    /// The first `N` arguments, for an expansion that uses each several times.
    fn frozen<const N: usize>(&self, e: &mut Emitter) -> [Value; N] {
        std::array::from_fn(|position| e.freeze(self.arguments[position]))
    }

    /// The alignment that a pointer argument is stated to have.
    fn align(&self, position: usize) -> u64 {
        self.signature.param_attributes[position].align()
    }
}

/// Whether it works lane by lane, and is best left to the device once its types are usual ones.
fn is_primitive(intrinsic: Intrinsic) -> bool {
    let groups = Intrinsics::MIN_MAX | Intrinsics::ABS | Intrinsics::LIBRARY;
    groups.intersects(intrinsic.group()) || matches!(intrinsic, FMulAdd | Powi)
}

/// What only informs a compiler or a debugger.
fn hint(e: &mut Emitter, call: &IntrinsicCall) -> Option<Value> {
    Some(match call.intrinsic {
        Assume | DoNothing | SideEffect | FakeUse | PseudoProbe | Prefetch | ScopeDeclaration
        | InvariantEnd | VarAnnotation | DebugTrap => e.nothing(),
        PtrAnnotation
        | Annotation
        | Expect
        | ExpectWithProbability
        | SsaCopy
        | LaunderInvariantGroup
        | StripInvariantGroup
        | ArithmeticFence
        | ThreadLocalAddress => call.arguments[0],
        // Variables then last until the function returns.
        StackRestore => e.nothing(),
        StackSave | InvariantStart | IsConstant => e.editor.constant(Const::zero(call.ty)),
        // The size is unknown: the least is asked for if the second argument is true.
        ObjectSize => {
            let wants_least = e.as_number(call.arguments[1]) == Some(1);
            e.int(call.ty, if wants_least { 0 } else { -1 })
        }
        // Before `unreachable` alone, a driver would delete the test that guards the trap.
        // Only a kernel's return ends the work-item: a caller would go on to the guarded code.
        Trap | UbsanTrap if is_kernel_or_its_body(&e.editor) => {
            e.leave_function();
            e.nothing()
        }
        _ => return None,
    })
}

fn is_kernel_or_its_body(function: &Function) -> bool {
    function.signature.is_kernel() || kernel_of_body(function.name).is_some()
}

/// Calls the function of OpenCL C that the table of builtins lists with the intrinsic.
fn as_builtin(e: &mut Emitter, call: &IntrinsicCall, arguments: &[Value]) -> Option<Value> {
    let operation = call.callee.operation()?;
    let signedness = Signedness::signed_if(call.ty.scalar().is_float());
    e.builtin(operation, signedness, call.ty, arguments)
}

/// Whether OpenCL C has this integer type, or this vector of one.
fn is_opencl_integer(ty: Type) -> bool {
    matches!(lane_width(ty), 8 | 16 | 32 | 64)
}
