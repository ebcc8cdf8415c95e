//! The instructions that only shaders have.

use std::sync::LazyLock;

use rspirv::spirv::{GlslStd450Op as Glsl, Op as Opcode, StorageClass};
use smallvec::SmallVec;

use super::lanes::{LaneSource, lane_count};
use super::{InstPattern::*, Rewrite, Rewriter, Rule};
use crate::builtins::shader::Instruction::{self, Core, Extended};
use crate::ir::fold::{self, FloatFormat, Relations};
use crate::ir::shader::{
    OperandWord, ShaderOpData, ShaderType, is_float_arithmetic, storage_class_of,
};
use crate::ir::*;
use crate::passes::optimize::marks::pure_operation;

type Operands = SmallVec<[Value; 4]>;

static VECTOR_TIMES_SCALAR: LazyLock<Op> =
    LazyLock::new(|| pure_operation(Opcode::VectorTimesScalar, 2));

impl Rewriter<'_> {
    pub(super) fn shader_operation(&mut self, operation: ShaderOp) -> Rewrite {
        let instruction = Instruction::of(operation)?;
        let operands = Operands::from_slice(self.editor.operands(self.inst));
        let rewrite = match (instruction, &operands[..]) {
            // copy x  =>  x
            (Core(Opcode::CopyObject), &[x]) if self.type_of(x) == self.ty => {
                self.replace(Rule::Identity, x)
            }
            // image(sampled_image(x, y))  =>  x
            (Core(Opcode::Image), &[both]) => match self.as_instruction(both)? {
                (Core(Opcode::SampledImage), &[x, _]) if self.type_of(x) == self.ty => {
                    self.replace(Rule::Identity, x)
                }
                _ => None,
            },
            // transpose(transpose(x))  =>  x
            (Core(Opcode::Transpose), &[inner]) => match self.as_instruction(inner)? {
                (Core(Opcode::Transpose), &[x]) if self.type_of(x) == self.ty => {
                    self.replace(Rule::ReverseTwice, x)
                }
                _ => None,
            },
            (
                Extended(
                    Glsl::InterpolateAtCentroid
                    | Glsl::InterpolateAtSample
                    | Glsl::InterpolateAtOffset,
                ),
                _,
            ) => self.interpolate_in_place(operands.clone()),
            _ if self.is_exact_as_written() => return None,
            (Core(Opcode::VectorTimesScalar | Opcode::MatrixTimesScalar), &[x, factor]) => {
                self.times_scalar(x, factor)
            }
            (Extended(which), _) => self.extended(operation, which, &operands),
            _ => None,
        };
        rewrite.or_else(|| if instruction.is_lanewise() { self.of_splats() } else { None })
    }

    /// Whether the instruction is arithmetic that NoContraction or a rounding mode pins down.
    #[inline]
    pub(super) fn is_exact_as_written(&self) -> bool {
        let is_pinned = !self.flags.contains(Flags::CONTRACT) || self.float_mode().is_strict;
        self.state.is_shader && is_pinned && is_float_arithmetic(self.editor[self.inst].op, self.ty)
    }

    /// The instruction behind a value, if it has the same marks, and its operands.
    fn as_instruction(&self, value: Value) -> Option<(Instruction, &[Value])> {
        let inst = value.as_inst()?;
        let Op::Shader(_, operation) = self.editor[inst].op else { return None };
        let is_alike = !(self.editor[inst].flags ^ self.flags)
            .intersects(Flags::DECORATIONS | Flags::CONTRACT);
        Some((Instruction::of(operation).filter(|_| is_alike)?, self.editor.operands(inst)))
    }

    /// `interpolate(load p)  =>  interpolate(p)`: HLSL's front ends give the input's value, where SPIR-V
    /// needs its address
    fn interpolate_in_place(&mut self, mut operands: Operands) -> Rewrite {
        let interpolant = operands.first_mut()?;
        *interpolant = self.editor.as_load(interpolant.as_inst()?)?.pointer;
        let space = self.type_of(*interpolant).address_space()?;
        if storage_class_of(space) != StorageClass::Input as u32 {
            return None;
        }
        let op = self.editor[self.inst].op;
        self.rewrite_with(Rule::Identity, op, self.flags, &operands)
    }

    fn times_scalar(&mut self, x: Value, factor: Value) -> Rewrite {
        let format = FloatFormat::of(self.type_of(factor))?;
        let keeps_denormals = !self.float_mode().may_flush(self.type_of(factor));
        match self.literal(factor) {
            // x * 1.0  =>  x
            Some(c) if c == format.one() && keeps_denormals => {
                return self.replace(Rule::FloatIdentity, x);
            }
            // x * -1.0  =>  -x
            Some(c) if c ^ format.sign() == format.one() && keeps_denormals => {
                let flags = self.flags;
                self.ty.lanes()?;
                return self.rewrite_with(Rule::FloatToNegation, Op::FNeg, flags, &[x]);
            }
            _ => {}
        }
        // splat x * y  =>  splat (x * y)
        if !self.ty.is_vector() || !self.has_one_use(x) {
            return None;
        }
        let lane = self.splatted(x)?;
        let multiply = Op::Binary(BinaryOp::FMul);
        let product = self.emit(multiply, self.ty.scalar(), self.flags, &[lane, factor]);
        self.become_splat(product)
    }

    fn extended(&mut self, operation: ShaderOp, which: Glsl, operands: &[Value]) -> Rewrite {
        use Glsl::*;
        let keeps_denormals = !self.float_mode().may_flush(self.ty);
        match (which, operands) {
            // min(x, x)  =>  x
            (FMin | FMax | NMin | NMax | UMin | UMax | SMin | SMax, &[x, y])
                if x == y && keeps_denormals =>
            {
                self.replace(Rule::MinMaxKnown, x)
            }
            (FMin, &[x, greatest]) => self.clamp_of_bounds(operation, x, greatest),
            // abs(-x)  =>  abs(x)
            (FAbs, &[negated]) if let FNeg(x) = self.pattern(negated) => {
                let op = self.editor[self.inst].op;
                self.rewrite_with(Rule::AbsOfSign, op, self.flags, &[x])
            }
            // abs(abs(x))  =>  abs(x), and clamp(clamp(x, y, z), y, z)  =>  clamp(x, y, z)
            (FAbs | Floor | Ceil | Trunc | FSign | FClamp | NClamp, &[inner, ref bounds @ ..]) => {
                let (earlier, [_, earlier_bounds @ ..]) = self.as_instruction(inner)? else {
                    return None;
                };
                if earlier != Extended(which) || earlier_bounds != bounds {
                    return None;
                }
                self.replace(Rule::MinMaxNested, inner)
            }
            _ => None,
        }
    }

    /// `min(max(x, C), D)  =>  clamp(x, C, D)`, which is defined as just that if `C <= D`
    fn clamp_of_bounds(&mut self, minimum: ShaderOp, raised: Value, greatest: Value) -> Rewrite {
        let (Extended(Glsl::FMax), &[x, least]) = self.as_instruction(raised)? else { return None };
        let order =
            fold::float::relation(self.ty.scalar(), self.literal(least)?, self.literal(greatest)?)?;
        if order != Relations::LESS || !self.has_one_use(raised) {
            return None;
        }
        let clamp = ShaderOpData {
            extended: minimum.extended.map(|(set, _)| (set, Glsl::FClamp as u32)),
            words: vec![OperandWord::Operand { is_signed: false }; 3],
            ..(*minimum).clone()
        };
        let op = Op::Shader(Behavior::Pure, clamp.intern());
        self.rewrite_with(Rule::MinMaxNested, op, self.flags, &[x, least, greatest])
    }

    /// The rules on splats, for a binary operation on vectors.
    pub(super) fn binary_of_splats(&mut self, op: BinaryOp, a: Value, b: Value) -> Rewrite {
        if let Some(outcome) = self.of_splats() {
            return Some(outcome);
        }
        if op != BinaryOp::FMul {
            return None;
        }
        // x * splat y  =>  x * y, by `OpVectorTimesScalar`
        let operands = match self.splatted(b) {
            Some(factor) => [a, factor],
            None => [b, self.splatted(a)?],
        };
        self.rewrite_with(Rule::Scalarize, *VECTOR_TIMES_SCALAR, self.flags, &operands)
    }

    /// `splat x op splat y  =>  splat (x op y)`, for an operation that works lane by lane, if one of
    /// the splats goes
    pub(super) fn of_splats(&mut self) -> Rewrite {
        let vectors = Operands::from_slice(self.editor.operands(self.inst));
        let goes = |&vector: &Value| {
            self.has_one_use(vector) && matches!(self.pattern(vector), Insert(..) | Shuffle(..))
        };
        if !self.ty.is_vector() || !vectors.iter().any(goes) {
            return None;
        }
        let scalars: Operands =
            vectors.iter().map(|&vector| self.splatted(vector)).collect::<Option<_>>()?;
        let op = self.editor[self.inst].op;
        let lane = self.emit(op, self.ty.scalar(), self.flags, &scalars);
        self.become_splat(lane)
    }

    /// The scalar that is in every lane of a vector, if having it takes no instruction.
    fn splatted(&mut self, vector: Value) -> Option<Value> {
        if let Some(constant) = self.editor.as_const(vector) {
            let lane = match constant.kind {
                ConstKind::Zero if constant.ty.is_vector() => Const::zero(constant.ty.scalar()),
                _ => constant.repeated_lane()?.clone(),
            };
            return Some(self.editor.constant(lane));
        }
        let mut common = None;
        for lane in 0..lane_count(self.type_of(vector))? {
            let source @ LaneSource::Of(..) = self.trace(vector, lane) else { return None };
            let scalar = self.scalar_in(source)?;
            if *common.get_or_insert(scalar) != scalar {
                return None;
            }
        }
        common
    }

    /// `c ? x : y  =>  splat c ? x : y`, where SPIR-V needs that, so that such splats are numbered
    pub(super) fn select_by_lanes(&mut self, condition: Value, a: Value, b: Value) -> Rewrite {
        let is_needed = self.state.target.shader?.version < (1, 4);
        let count = self.ty.lanes().filter(|_| is_needed && self.type_of(condition) == Type::I1)?;
        let mask = self.emit_splat(self.ty.with_scalar(Type::I1), condition, count);
        self.rewrite(Rule::SelectToShuffle, Op::Select, &[mask, a, b])
    }

    /// A vector with the scalar in its first `count` lanes.
    fn emit_splat(&mut self, ty: Type, scalar: Value, count: u32) -> Value {
        let mut vector = self.editor.constant(Const::undef(ty));
        for lane in 0..count {
            let operands = [vector, scalar, self.editor.int(Type::I32, lane.into())];
            vector = self.emit(Op::InsertElement, ty, Flags::empty(), &operands);
        }
        vector
    }

    fn become_splat(&mut self, scalar: Value) -> Rewrite {
        let last = self.ty.lanes()? - 1;
        let vector = self.emit_splat(self.ty, scalar, last);
        let operands = [vector, scalar, self.editor.int(Type::I32, last.into())];
        self.rewrite(Rule::BinaryOfInserts, Op::InsertElement, &operands)
    }

    /// The rules for `whole.path` that only shaders need.
    pub(super) fn member_of_shader_value(&mut self, whole: Value, path: &[Value]) -> Rewrite {
        let source = whole.as_inst()?;
        match (self.editor[source].op, self.editor.operands(source)) {
            // x.a.b  =>  one instruction
            (Op::ExtractValue, inner) if !self.flags_of(whole).contains(Flags::NON_UNIFORM) => {
                let operands: Operands = inner.iter().chain(path).copied().collect();
                self.rewrite(Rule::ExtractPastInsert, Op::ExtractValue, &operands)
            }
            // copy_logical(x).a  =>  x.a, for a member that has no layout
            (Op::Shader(_, operation), &[x])
                if operation.opcode == Opcode::CopyLogical as u16 && !self.ty.is_aggregate() =>
            {
                let operands: Operands = [x].iter().chain(path).copied().collect();
                self.rewrite(Rule::ExtractPastInsert, Op::ExtractValue, &operands)
            }
            // (load p).a  =>  load &p.a, for a descriptor, which nothing writes
            (Op::Load(access), &[pointer])
                if ValueClasses::of(self.ty) == ValueClasses::HANDLES =>
            {
                let space = self.type_of(pointer).address_space()?;
                if !self.state.target.spaces().is_never_written(space) {
                    return None;
                }
                let flags = self.flags_of(whole) & Flags::DECORATIONS;
                let first = self.editor.int(Type::I32, 0);
                let operands: Operands = [pointer, first].iter().chain(path).copied().collect();
                let ty = ShaderType::from(self.ty).pointer(space);
                let member = self.emit(Op::Gep(self.type_of(whole)), ty, flags, &operands);
                self.rewrite_with(Rule::ExtractPastInsert, Op::Load(access), flags, &[member])
            }
            _ => None,
        }
    }
}
