//! Checks that a pass has introduced nothing that the target lacks.
//!
//! The input may have such constructs, and passes copy, move and inline them. So a construct is a
//! pass's fault only if the function did not have its like in the input, and neither did any
//! function that could have been inlined into it.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::analysis::{Cfg, ConstructTree, Dominators};
use crate::builtins::Operation;
use crate::ir::*;

/// Something that not every target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lack {
    IntWidth(u32),
    LaneCount(u32),
    Intrinsic(Intrinsics),
    Phi(ValueClasses),
    Select(ValueClasses),
    PointerCast,
    PointerArithmetic,
    IrreducibleCycle,
    /// See [`ConstructTree::has_loose_join`].
    LooseJoin,
    /// Under logical addressing, a pointer argument is a variable or a parameter.
    ChainAsArgument,
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Lack::IntWidth(width) => write!(f, "the type `i{width}`"),
            Lack::LaneCount(count) => write!(f, "a vector of {count} lanes"),
            Lack::Intrinsic(group) => write!(f, "a {} intrinsic", in_words(group)),
            Lack::Phi(class) => write!(f, "a phi of {}", in_words(class)),
            Lack::Select(class) => write!(f, "a select of {}", in_words(class)),
            Lack::PointerCast => f.write_str("a cast of a pointer"),
            Lack::PointerArithmetic => f.write_str("pointer arithmetic"),
            Lack::IrreducibleCycle => f.write_str("a cycle with several entries"),
            Lack::LooseJoin => f.write_str("a join that is no merge block"),
            Lack::ChainAsArgument => f.write_str("an access chain as an argument"),
        }
    }
}

/// The name of a single flag, as `funnel shift` for `FUNNEL_SHIFT`.
fn in_words(flag: impl bitflags::Flags) -> String {
    flag.iter_names().map(|(name, _)| name.to_lowercase().replace('_', " ")).collect()
}

/// The first construct in a pass's `result` that the target lacks and the input does not account
/// for. The result is well formed, and stems from the function that the input calls `source`.
///
/// `input` looks a function up in the input. It is called only if the target lacks something.
pub fn introduced_construct<'a>(
    result: &Function,
    target: &Target,
    source: Symbol,
    input: impl Fn(Symbol) -> Option<&'a Function>,
) -> Option<Lack> {
    let mut unexplained = lacking_constructs(result, target);
    let mut seen = FxHashSet::from_iter([source]);
    let mut worklist = vec![source];
    while !unexplained.is_empty()
        && let Some(name) = worklist.pop()
    {
        let Some(function) = input(name) else { continue };
        let inherited = lacking_constructs(function, target);
        unexplained.retain(|construct| !inherited.contains(construct));
        function.for_each_global(&mut |mentioned| {
            if seen.insert(mentioned) {
                worklist.push(mentioned);
            }
        });
    }
    unexplained.first().copied()
}

/// Each construct that the function has and the target lacks, once.
fn lacking_constructs(function: &Function, target: &Target) -> Vec<Lack> {
    let capabilities = &target.capabilities;
    let mut finder =
        LackFinder { capabilities, seen_types: FxHashSet::default(), lacking: Vec::new() };
    finder.ty(function.signature.ty);
    for constant in function.consts() {
        finder.constant(constant);
    }
    for inst in function.inst_ids() {
        finder.instruction(function, inst);
    }
    if !capabilities.has_free_control_flow() && function.is_definition() && !is_reducible(function)
    {
        finder.note(Lack::IrreducibleCycle);
    }
    if target.is_shader() && function.is_definition() {
        finder.shader(function);
    }
    finder.lacking
}

struct LackFinder<'a> {
    capabilities: &'a Capabilities,
    seen_types: FxHashSet<Type>,
    lacking: Vec<Lack>,
}

impl LackFinder<'_> {
    fn note(&mut self, construct: Lack) {
        if !self.lacking.contains(&construct) {
            self.lacking.push(construct);
        }
    }

    fn shader(&mut self, function: &Function) {
        let tree = ConstructTree::new(function, &Cfg::new(function));
        if tree.is_ok_and(|tree| tree.has_loose_join()) {
            self.note(Lack::LooseJoin);
        }
        if function.direct_calls().any(|(call, _)| function.passes_access_chain(call)) {
            self.note(Lack::ChainAsArgument);
        }
    }

    /// Looks at the parts of a type too, as a pass may take it apart.
    fn ty(&mut self, whole: Type) {
        if self.seen_types.contains(&whole) {
            return;
        }
        let mut worklist = vec![whole];
        while let Some(ty) = worklist.pop() {
            if !self.seen_types.insert(ty) {
                continue;
            }
            if let Some(width) = ty.int_width()
                && !self.capabilities.allows_int_width(width)
            {
                self.note(Lack::IntWidth(width));
            }
            if let Some(count) = ty.lanes()
                && !self.capabilities.allows_lanes(count.into())
            {
                self.note(Lack::LaneCount(count));
            }
            match ty.kind() {
                TypeKind::Pointer { pointee, .. } => worklist.extend(pointee),
                TypeKind::Vector { element, .. } | TypeKind::Array { element, .. } => {
                    worklist.push(element);
                }
                TypeKind::Function { result, params, .. } => {
                    worklist.push(result);
                    worklist.extend(params);
                }
                _ => worklist.extend(ty.struct_body().map_or(&[][..], |(fields, _)| fields)),
            }
        }
    }

    fn constant(&mut self, constant: &Const) {
        self.ty(constant.ty);
        if let ConstKind::Expr(expr) = &constant.kind {
            let first_operand = expr.operands.first().map(|operand| operand.ty);
            let starts_at_zero = expr.operands.get(1).is_none_or(Const::is_zero);
            self.addressing(expr.op, constant.ty, first_operand, starts_at_zero);
        }
        for child in constant.children() {
            self.constant(child);
        }
    }

    fn instruction(&mut self, function: &Function, inst: InstId) {
        let Inst { op, ty, .. } = function[inst];
        self.ty(ty);
        match op {
            Op::Alloca(allocated, _) => self.ty(allocated),
            Op::Phi if !self.capabilities.allows_phi(ty) => {
                self.note(Lack::Phi(ValueClasses::of(ty)));
            }
            Op::Select if !self.capabilities.allows_select(ty) => {
                self.note(Lack::Select(ValueClasses::of(ty)));
            }
            _ if let Some(callee) = function.callee(inst) => self.call(callee),
            _ if let Some(cast) = function.as_cast(inst) => {
                self.addressing(op, ty, Some(function.type_of(cast.value)), true);
            }
            _ if let Some(gep) = function.as_gep(inst) => {
                let is_zero = |&index| function.as_const(index).is_some_and(Const::is_zero);
                self.addressing(op, ty, None, gep.indices.first().is_none_or(is_zero));
            }
            _ => {}
        }
    }

    /// Looks at a cast from the type `from`, or at a `getelementptr` whose first index may be zero.
    fn addressing(&mut self, op: Op, ty: Type, from: Option<Type>, starts_at_zero: bool) {
        if let Op::Gep(element) = op {
            self.ty(element);
        }
        if self.capabilities.has_physical_addresses() {
            return;
        }
        let is_pointer = |ty: Type| ty.scalar().is_pointer();
        match op {
            Op::Cast(_) if is_pointer(ty) || from.is_some_and(is_pointer) => {
                self.note(Lack::PointerCast);
            }
            Op::Gep(_) if !starts_at_zero => self.note(Lack::PointerArithmetic),
            _ => {}
        }
    }

    fn call(&mut self, callee: Symbol) {
        let group = match (callee.math_intrinsic(), callee.operation()) {
            (Some(intrinsic), _) => Intrinsics::of_math(intrinsic),
            (_, Some(Operation::Memcpy | Operation::Memmove | Operation::Memset)) => {
                Intrinsics::BLOCK_MEMORY
            }
            _ => return,
        };
        if !self.capabilities.may_create(group) {
            self.note(Lack::Intrinsic(group));
        }
    }
}

/// Whether each edge that closes a cycle leads to a block that dominates the cycle.
fn is_reducible(function: &Function) -> bool {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    cfg.order.iter().all(|&block| {
        let is_forward = |next| cfg.position(next) > cfg.position(block);
        function.successors(block).all(|next| is_forward(next) || dominators.dominates(next, block))
    })
}
