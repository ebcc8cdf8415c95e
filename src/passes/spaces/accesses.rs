//! Uses named address spaces instead of the generic one, wherever a pointer's origin is known.
//!
//! Facts flow only forwards, so a pointer that is also merged with one of another space keeps its
//! own. After the pipeline, the inference through calls and memory supplies more origins.

use rustc_hash::FxHashMap;

use super::{has_spir_spaces, intrinsic_for, is_generic};
use crate::analysis::{Adjacency, derives_pointer};
use crate::builtins::Space;
use crate::ir::*;
use crate::passes::Context;
use crate::passes::optimize::{PassState, dce};

/// Parameters, loads and calls whose generic pointers are null or in the given space.
pub type Known = FxHashMap<Value, Space>;

/// What is known of a generic pointer.
#[derive(Clone, Copy, Default, PartialEq)]
struct Source {
    /// A bit for each [`Space`], or all bits if there is no telling.
    spaces: u8,
    /// The generic null need not be any space's own, so such a pointer is only dereferenced.
    may_be_null: bool,
}

impl Source {
    const UNKNOWN: Source = Source { spaces: u8::MAX, may_be_null: true };

    fn cast_from(ty: Type) -> Source {
        Space::of(ty).map_or(Source::UNKNOWN, Source::exactly)
    }

    fn exactly(space: Space) -> Source {
        Source { spaces: 1 << space as u8, may_be_null: false }
    }

    fn of_constant(constant: &Const) -> Source {
        match &constant.kind {
            ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => {
                Source { spaces: 0, may_be_null: true }
            }
            ConstKind::Expr(expr) => match expr.op {
                Op::Cast(CastOp::AddrSpaceCast) => Source::cast_from(expr.operands[0].ty),
                Op::Cast(CastOp::BitCast) | Op::Gep(_) => {
                    Source::of_constant(&expr.operands[0]).derived()
                }
                _ => Source::UNKNOWN,
            },
            _ => Source::UNKNOWN,
        }
    }

    /// An offset from null alone is an address in disguise.
    fn derived(self) -> Source {
        if self.spaces == 0 { Source::UNKNOWN } else { self }
    }

    fn or(self, other: Source) -> Source {
        Source {
            spaces: self.spaces | other.spaces,
            may_be_null: self.may_be_null | other.may_be_null,
        }
    }

    fn space(self) -> Option<u32> {
        self.spaces.is_power_of_two().then(|| self.spaces.trailing_zeros())
    }
}

fn source_of(function: &Function, known: &Known, sources: &[Source], value: Value) -> Source {
    match value.kind() {
        _ if !is_generic(function.type_of(value)) => Source::UNKNOWN,
        // Its twin is a cast, which takes care of null.
        _ if let Some(&space) = known.get(&value) => Source::exactly(space),
        ValueKind::Inst(inst) => sources[inst.index()],
        ValueKind::Const(constant) => Source::of_constant(&function[constant]),
        _ => Source::UNKNOWN,
    }
}

/// By instruction.
fn find_sources(function: &Function, known: &Known) -> Vec<Source> {
    let mut pending: Vec<InstId> =
        function.inst_ids().filter(|&inst| is_generic(function[inst].ty)).collect();
    let mut sources = vec![Source::default(); function.inst_count()];
    let mut edges = Vec::new();
    for &inst in &pending {
        let (op, operands) = (function[inst].op, function.operands(inst));
        let source = |value| source_of(function, known, &sources, value);
        sources[inst.index()] = match op {
            Op::Cast(CastOp::AddrSpaceCast) => Source::cast_from(function.type_of(operands[0])),
            Op::Gep(_) if operands[0].is_const() => source(operands[0]).derived(),
            _ if matches!(op, Op::Phi | Op::Select) || derives_pointer(function, inst) => {
                let pointers =
                    operands.iter().filter(|&&value| function.type_of(value).is_pointer());
                edges.extend(pointers.clone().filter_map(|it| Some((it.as_inst()?.0, inst))));
                pointers.map(|&value| source(value)).fold(Source::default(), Source::or)
            }
            _ => Source::UNKNOWN,
        };
    }
    // A change goes along its own edges, so that a wide phi is not read again for each entry.
    let users = Adjacency::new(function.inst_count(), &edges);
    while let Some(inst) = pending.pop() {
        let source = source_of(function, known, &sources, inst.into());
        for &user in &users[inst.index()] {
            let wider = sources[user.index()].or(source);
            if std::mem::replace(&mut sources[user.index()], wider) != wider {
                pending.push(user);
            }
        }
    }
    sources
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    let is_cast = |inst: InstId| {
        function[inst].op == Op::Cast(CastOp::AddrSpaceCast) && is_generic(function[inst].ty)
    };
    let is_named = |constant: &Const| {
        is_generic(constant.ty) && Source::of_constant(constant).space().is_some()
    };
    (has_spir_spaces(context.target())
        && (function.consts().iter().any(is_named) || function.inst_ids().any(is_cast)))
    .then_some(())?;
    run_knowing(function, context, &Known::default())
}

pub fn run_knowing(function: &Function, context: &dyn Context, known: &Known) -> Option<Function> {
    PassState::run(function, context, |pass| {
        let (insts, sources) = (pass.editor.inst_ids(), find_sources(&pass.editor, known));
        let named = cast_known(pass, known);
        let mut namer = Namer { pass, known, sources, named, unfinished: Vec::new() };
        insts.for_each(|inst| namer.visit(inst));
        namer.finish();
    })
}

/// Casts each known pointer to its space as soon as it exists. Unused casts are swept up later.
fn cast_known(pass: &mut PassState, known: &Known) -> FxHashMap<(Value, u32), Value> {
    let mut places = Vec::new();
    if !known.is_empty() {
        let editor = &pass.editor;
        let is_code = |&inst: &InstId| !matches!(editor[inst].op, Op::Alloca(..));
        let params = (0..editor.signature.params().len() as u32).map(Value::param);
        places.extend(params.zip(pass.code(BlockId(0)).find(is_code).into_iter().cycle()));
        for code in editor.block_ids().map(|block| pass.code(block)) {
            places.extend(code.clone().map(Value::from).zip(code.skip(1)));
        }
    }
    let cast = |(pointer, next): (Value, InstId)| {
        let space = *known.get(&pointer)? as u32;
        let ty = in_space(pass.editor.type_of(pointer), space);
        Some(((pointer, space), pass.editor.before(next).cast(CastOp::AddrSpaceCast, pointer, ty)))
    };
    places.into_iter().filter_map(cast).collect()
}

/// Makes twins of generic pointers, in the spaces that they point into.
struct Namer<'s, 'a> {
    pass: &'s mut PassState<'a>,
    known: &'s Known,
    sources: Vec<Source>,
    named: FxHashMap<(Value, u32), Value>,
    /// Twins that still have their originals' operands.
    unfinished: Vec<(InstId, u32)>,
}

fn in_space(ty: Type, space: u32) -> Type {
    Type::new(TypeKind::Pointer { space, pointee: ty.pointee() })
}

fn named_constant(constant: &Const, space: u32) -> Const {
    let ty = in_space(constant.ty, space);
    let ConstKind::Expr(expr) = &constant.kind else { return Const { ty, ..constant.clone() } };
    let mut operands = expr.operands.clone();
    match expr.op {
        Op::Cast(CastOp::AddrSpaceCast) if operands[0].ty == ty => operands.remove(0),
        Op::Cast(CastOp::AddrSpaceCast) => {
            Const::expr(ty, Op::Cast(CastOp::BitCast), expr.flags, operands)
        }
        op => {
            operands[0] = named_constant(&operands[0], space);
            Const::expr(ty, op, expr.flags, operands)
        }
    }
}

impl Namer<'_, '_> {
    fn source(&self, user: InstId, index: usize) -> Source {
        let editor = &self.pass.editor;
        source_of(editor, self.known, &self.sources, editor.operands(user)[index])
    }

    fn visit(&mut self, inst: InstId) {
        let Inst { op, ty, .. } = self.pass.editor[inst];
        let exact = |index| Some(self.source(inst, index)).filter(|it| !it.may_be_null)?.space();
        match op {
            Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => self.access(inst, 0),
            Op::Store(_) => self.access(inst, 1),
            Op::ICmp(_) if let Some(space) = exact(0).filter(|&it| exact(1) == Some(it)) => {
                (0..2).for_each(|index| self.rename(inst, index, space));
            }
            Op::Cast(CastOp::AddrSpaceCast)
                if let Some(space) = exact(0).filter(|&it| ty.address_space() == Some(it)) =>
            {
                self.rename(inst, 0, space);
                self.pass.editor[inst].op = Op::Cast(CastOp::BitCast);
            }
            Op::Call(signature) => self.call(inst, signature),
            _ => {}
        }
    }

    fn access(&mut self, inst: InstId, index: usize) {
        if let Some(space) = self.source(inst, index).space() {
            self.rename(inst, index, space);
        }
    }

    fn call(&mut self, call: InstId, signature: Signature) {
        let name = self.pass.editor.callee(call).map_or("", Symbol::as_str);
        let is_block =
            ["llvm.memcpy.", "llvm.memmove.", "llvm.memset."].iter().any(|it| name.starts_with(it));
        if !is_block
            || signature.params().len() != 4
            || (1..=2).all(|index| self.source(call, index).space().is_none())
        {
            return;
        }
        (1..=2).for_each(|index| self.access(call, index));
        let PassState { editor, context, .. } = self.pass;
        let params: Vec<Type> =
            editor.arguments(call).iter().map(|&it| editor.type_of(it)).collect();
        let declared = SignatureData::new(signature.result(), &params);
        let name = Symbol::new(&intrinsic_for(name, &params));
        editor.operands_mut(call)[0] = editor.introduce(name, declared.intern(), context.target());
        editor[call].op = Op::Call(SignatureData { ty: declared.ty, ..signature.data() }.intern());
    }

    /// Replaces a generic operand with its twin.
    fn rename(&mut self, user: InstId, index: usize, space: u32) {
        let editor = &mut self.pass.editor;
        let value = editor.operands(user)[index];
        let ty = in_space(editor.type_of(value), space);
        editor.operands_mut(user)[index] = match value.kind() {
            ValueKind::Const(id) => editor.constant(named_constant(&editor[id], space)),
            ValueKind::Inst(inst) => *self.named.entry((value, space)).or_insert_with(|| {
                let (original, operands) = (editor[inst], editor.operands(inst).to_vec());
                if original.op == Op::Cast(CastOp::AddrSpaceCast) {
                    return editor.before(inst).cast(CastOp::BitCast, operands[0], ty);
                }
                let twin = editor.before(inst).inst(original.op, ty, &operands);
                editor[twin].flags = original.flags;
                self.unfinished.push((twin, space));
                twin.into()
            }),
            _ => self.named[&(value, space)],
        };
    }

    fn finish(mut self) {
        while let Some((twin, space)) = self.unfinished.pop() {
            for index in 0..self.pass.editor.operands(twin).len() {
                let editor = &self.pass.editor;
                if is_generic(editor.type_of(editor.operands(twin)[index])) {
                    self.rename(twin, index, space);
                }
            }
        }
        if self.pass.has_changed() {
            self.pass.editor.flush();
            dce::sweep(self.pass);
        }
    }
}
