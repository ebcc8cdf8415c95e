//! Address space inference within one function: accesses use a named space instead of the generic
//! one, wherever a pointer's origin is known.
//!
//! ```text
//! %g = addrspacecast local %p to generic
//! %q = getelementptr %g, %i                  =>    %q.local = getelementptr %p, %i
//! load generic %q                                  load local %q.local
//! ```
//!
//! The [`origins`] flow only forwards, so a pointer that is also merged with one of another space
//! keeps its own. Each pointer that an access needs gets a *twin* in the named space, and the
//! original stays for its other users. Pointers from parameters, memory and calls are left alone,
//! unless the inference over the whole program knows them. No access moves, so convergent code is
//! safe.

mod origins;

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use self::origins::{Origins, PointerOrigin};
use super::{argument_operand, intrinsic_for};
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::memory::BlockWrite;
use crate::passes::optimize::{PassState, dce};

/// Parameters, loads and calls whose generic pointers are null or in the space with that number.
pub type KnownSpaces = FxHashMap<Value, u32>;

/// A target's generic address space.
#[derive(Clone, Copy)]
struct GenericSpace {
    number: u32,
    spaces: AddressSpaces,
}

impl GenericSpace {
    fn of(target: &Target) -> Option<GenericSpace> {
        let spaces = target.spaces();
        Some(GenericSpace { number: spaces.number(SpaceKind::Generic)?, spaces })
    }

    /// Whether the type is a generic pointer.
    fn holds(self, ty: Type) -> bool {
        ty.address_space() == Some(self.number)
    }

    /// The number of a pointer's space, if that is one of the others that the target names.
    fn named_space_of(self, ty: Type) -> Option<u32> {
        let is_named = |&space: &u32| {
            space != self.number && space < u8::BITS && self.spaces.kind(space).is_some()
        };
        ty.address_space().filter(is_named)
    }
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let generic = GenericSpace::of(context.target())?;
    let known = pointers_from_host(function, generic, context.target());
    if known.is_empty() && !has_named_origin(function, generic) {
        return None;
    }
    run_knowing(function, context, &known)
}

/// On AMDGPU only the host fills constant memory, which holds a kernel's struct arguments too, and the
/// host has only global addresses. LLVM assumes the same.
fn pointers_from_host(function: &Function, generic: GenericSpace, target: &Target) -> KnownSpaces {
    let global = generic.spaces.number(SpaceKind::Global);
    let Some(global) = global.filter(|_| target.is_amdgpu()) else { return KnownSpaces::default() };
    let nothing_known = KnownSpaces::default();
    let origins = LazyCell::new(|| Origins::new(function, generic, &nothing_known));
    let is_from_host = |&inst: &InstId| {
        let load = function.as_load(inst).filter(|_| generic.holds(function[inst].ty));
        // HIP reads a `__constant__` variable through a generic pointer.
        let space = load.and_then(|load| {
            let named = generic.named_space_of(function.type_of(load.pointer));
            named.or_else(|| origins.of(function, load.pointer).space())
        });
        space.is_some_and(|space| generic.spaces.is(space, SpaceKind::Constant))
    };
    function.inst_ids().filter(is_from_host).map(|load| (load.into(), global)).collect()
}

fn has_named_origin(function: &Function, generic: GenericSpace) -> bool {
    let is_cast = |inst: InstId| {
        matches!(function[inst].op, Op::Cast(CastOp::AddrSpaceCast))
            && generic.holds(function[inst].ty)
    };
    let is_named = |constant: &Const| {
        generic.holds(constant.ty)
            && PointerOrigin::of_constant(constant, generic).space().is_some()
    };
    function.consts().iter().any(is_named) || function.inst_ids().any(is_cast)
}

pub fn run_knowing(
    function: &Function,
    context: &dyn Context,
    known: &KnownSpaces,
) -> Option<Function> {
    let generic = GenericSpace::of(context.target())?;
    PassState::run(function, context, |pass| {
        let original_insts = pass.editor.inst_ids();
        let mut twins = Twins {
            origins: Origins::new(&pass.editor, generic, known),
            generic,
            editor: &mut pass.editor,
            target: context.target(),
            made: FxHashMap::default(),
            unfinished: Vec::new(),
        };
        if !known.is_empty() {
            twins.cast_known_pointers(known);
        }
        for inst in original_insts {
            twins.visit(inst);
        }
        twins.finish();
        if pass.has_changed() {
            pass.editor.flush();
            dce::sweep(pass);
        }
    })
}

/// Makes twins of generic pointers, in the spaces that they point into.
struct Twins<'a> {
    editor: &'a mut Editor,
    target: &'a Target,
    generic: GenericSpace,
    origins: Origins<'a>,
    made: FxHashMap<(Value, u32), Value>,
    /// Twins that still have their originals' operands.
    unfinished: Vec<(InstId, u32)>,
}

impl Twins<'_> {
    /// The twin of a known pointer is a cast, as soon as it exists. Unused ones are swept up later.
    fn cast_known_pointers(&mut self, known: &KnownSpaces) {
        let editor = &*self.editor;
        let mut places: Vec<(Value, InstId)> = Vec::new();
        if let Some(first) = editor.code(BlockId::ENTRY).find(|&it| !editor[it].op.is_alloca()) {
            let params = (0..editor.signature.params().len() as u32).map(Value::param);
            places.extend(params.map(|param| (param, first)));
        }
        for code in editor.block_ids().map(|block| editor.code(block)) {
            places.extend(code.clone().map(Value::from).zip(code.skip(1)));
        }
        for (pointer, next) in places {
            if let Some(&space) = known.get(&pointer) {
                let ty = in_space(self.editor.type_of(pointer), space);
                let cast = self.editor.before(next).cast(CastOp::AddrSpaceCast, pointer, ty);
                self.made.insert((pointer, space), cast);
            }
        }
    }

    fn visit(&mut self, inst: InstId) {
        let editor = &*self.editor;
        let space_of = |pointer| self.origins.of(editor, pointer).space_without_null();
        if let Some(position) = editor[inst].op.pointer_position() {
            self.use_twin_if_named(inst, position);
        } else if let Some(compare) = editor.as_icmp(inst)
            && let Some(space) = space_of(compare.left)
            && space_of(compare.right) == Some(space)
        {
            self.use_twins(inst, space);
        } else if let Some(Cast { op: CastOp::AddrSpaceCast, value }) = editor.as_cast(inst)
            && let Some(space) = space_of(value)
            && editor[inst].ty.address_space() == Some(space)
        {
            // A cast back to where it came from.
            self.use_twins(inst, space);
            self.editor[inst].op = Op::Cast(CastOp::BitCast);
        } else if BlockWrite::of(editor, inst).is_some() {
            self.visit_block_write(inst);
        }
    }

    /// The spaces of a copy or a fill are a part of its name, so it may need another overload.
    fn visit_block_write(&mut self, call: InstId) {
        let mut has_changed = false;
        for argument in [BlockWrite::TO, BlockWrite::FROM] {
            has_changed |= self.use_twin_if_named(call, argument_operand(argument));
        }
        let editor = &mut *self.editor;
        if has_changed
            && let Some(callee) = editor.callee(call)
            && let Op::Call(signature) = editor[call].op
        {
            let params: Vec<Type> =
                editor.arguments(call).iter().map(|&it| editor.type_of(it)).collect();
            let declared = SignatureData::new(signature.result(), &params);
            let name = Symbol::new(&intrinsic_for(callee.as_str(), &params));
            editor.operands_mut(call)[0] = editor.introduce(name, declared.intern(), self.target);
            editor[call].op =
                Op::Call(SignatureData { ty: declared.ty, ..signature.data() }.intern());
        }
    }

    /// For an operand that is dereferenced, and so is not null. Says whether it has a named space.
    fn use_twin_if_named(&mut self, user: InstId, position: usize) -> bool {
        let pointer = self.editor.operands(user)[position];
        let Some(space) = self.origins.of(self.editor, pointer).space() else { return false };
        // AMDGPU's generic space has constant memory too, but no write or atomic access of that.
        let is_plain_read = match self.editor[user].op {
            Op::Call(_) => position == argument_operand(BlockWrite::FROM),
            op => matches!(op, Op::Load(Access { ordering: None, .. })),
        };
        if !is_plain_read && self.generic.spaces.is(space, SpaceKind::Constant) {
            return false;
        }
        self.editor.operands_mut(user)[position] = self.twin(pointer, space);
        true
    }

    /// Replaces each generic operand.
    fn use_twins(&mut self, user: InstId, space: u32) {
        for position in 0..self.editor.operands(user).len() {
            let operand = self.editor.operands(user)[position];
            if self.generic.holds(self.editor.type_of(operand)) {
                self.editor.operands_mut(user)[position] = self.twin(operand, space);
            }
        }
    }

    fn twin(&mut self, pointer: Value, space: u32) -> Value {
        let editor = &mut *self.editor;
        if let Some(constant) = editor.as_const(pointer) {
            return editor.constant(constant_in_space(constant, space));
        }
        if let Some(&twin) = self.made.get(&(pointer, space)) {
            return twin;
        }
        let inst = pointer.as_inst().expect("a parameter's twin is made in advance");
        let ty = in_space(editor[inst].ty, space);
        let twin = match editor.as_cast(inst) {
            Some(Cast { op: CastOp::AddrSpaceCast, value }) => {
                editor.before(inst).cast(CastOp::BitCast, value, ty)
            }
            _ => {
                let operands = editor.operands(inst).to_vec();
                let Inst { op, flags, .. } = editor[inst];
                let copy = editor.before(inst).inst(op, ty, &operands);
                editor[copy].flags = flags;
                self.unfinished.push((copy, space));
                copy.into()
            }
        };
        self.made.insert((pointer, space), twin);
        twin
    }

    /// Gives the twins their operands. A worklist ends the cycles that phis make.
    fn finish(mut self) {
        while let Some((twin, space)) = self.unfinished.pop() {
            self.use_twins(twin, space);
        }
    }
}

fn in_space(ty: Type, space: u32) -> Type {
    Type::new(TypeKind::Pointer { space, pointee: ty.pointee() })
}

/// The twin of a generic constant that is null or comes from `space`.
fn constant_in_space(constant: &Const, space: u32) -> Const {
    let ty = in_space(constant.ty, space);
    let ConstKind::Expr(expr) = &constant.kind else { return Const { ty, ..constant.clone() } };
    let mut operands = expr.operands.clone();
    match expr.op {
        Op::Cast(CastOp::AddrSpaceCast) if operands[0].ty == ty => operands.remove(0),
        Op::Cast(CastOp::AddrSpaceCast) => {
            Const::expr(ty, Op::Cast(CastOp::BitCast), expr.flags, operands)
        }
        op => {
            operands[0] = constant_in_space(&operands[0], space);
            Const::expr(ty, op, expr.flags, operands)
        }
    }
}
