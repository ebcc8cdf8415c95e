//! Any instruction as a [`ShaderOp`], by the grammar alone.

use rspirv::grammar::GLSL_STD_450_INSTRUCTION_TABLE;
use rspirv::spirv::{Decoration, GlslStd450Op, ImageOperands};

use super::*;
use crate::builtins::shader::behavior;
use crate::front::spirv::binary::Environment;
use crate::front::spirv::shader::scope::content_symbol;
use crate::ir::shader::OperandWord;

/// A type or a string that is an operand.
pub struct Token {
    pub symbol: Symbol,
    /// In the stencil.
    pub id: Id,
}

pub fn empty_operation() -> ShaderOpData {
    ShaderOpData {
        opcode: 0,
        extended: None,
        words: Vec::new(),
        has_result: false,
        is_result_signed: false,
        decorations: Vec::new(),
    }
}

impl BodyTranslator<'_> {
    /// Without a `known` behaviour, it has its opcode's.
    pub(super) fn generic(&mut self, known: Option<Behavior>) -> Result<InstId> {
        let inst = self.inst;
        require!(can_stand_in_block(inst), "{inst} cannot stand in a function");
        if matches!(inst.code, Code::UntypedVariableKHR | Code::ExtInstWithForwardRefsKHR) {
            return Err(unsupported!("{inst} in a function"));
        }
        let result = if inst.ty == 0 { None } else { Some(self.type_info(inst.ty)?) };
        let ty = result.map_or(Type::VOID, |result| result.ty);
        let extended = self.extended()?;

        let mut words = SmallVec::<[(u32, bool); 16]>::new();
        inst.for_each_word(Environment::Vulkan, 1, &mut |word, is_id| words.push((word, is_id)))?;
        let mut operands = SmallVec::<[Value; 8]>::new();
        self.operation.words.clear();
        for &(word, is_id) in &words[if extended.is_some() { 2 } else { 0 }..] {
            let described = if is_id {
                let (value, is_signed) = self.any_operand(word)?;
                operands.push(value);
                OperandWord::Operand { is_signed }
            } else {
                OperandWord::Literal(word)
            };
            self.operation.words.push(described);
        }
        self.operation.opcode = inst.code as u16;
        self.operation.extended = extended;
        self.operation.has_result = result.is_some();
        self.operation.is_result_signed = result.is_some_and(|result| result.is_signed);
        self.operation.decorations = self.decorations.to_vec();
        let others = self.marks - Marks::RELAXED - Marks::NON_UNIFORM;
        if !others.is_empty() {
            self.add_marks_as_decorations(others, ty);
        }
        let behavior = known.unwrap_or_else(|| self.behavior(extended));
        Ok(self.emit(Op::Shader(behavior, self.operation.intern()), ty, &operands))
    }

    fn add_marks_as_decorations(&mut self, marks: Marks, ty: Type) {
        let op = Op::Shader(Behavior::Anything, self.operation.intern());
        let has_no_flag = marks.contains(Marks::NO_CONTRACTION) && !is_float_arithmetic(op, ty);
        let decorations =
            marks.decorations().chain(has_no_flag.then_some(Decoration::NoContraction));
        self.operation.decorations.extend(decorations.map(|decoration| vec![decoration as u32]));
    }

    /// The set and the number of an `OpExtInst`.
    fn extended(&mut self) -> Result<Option<(Symbol, u32)>> {
        if self.inst.code != Code::ExtInst {
            return Ok(None);
        }
        let &Meaning::Set(set, kind) = self.meaning(self.inst.word(0)?) else {
            return Err(invalid!("{} has something else where it needs a set", self.inst));
        };
        let number = self.inst.word(1)?;
        if kind == SetKind::Glsl {
            // The table is in order, and starts at 1.
            let entry = GLSL_STD_450_INSTRUCTION_TABLE.iter().nth(number.wrapping_sub(1) as usize);
            let entry = entry.ok_or_else(|| invalid!("{set} has no instruction {number}"))?;
            let (expected, found) = (entry.operands.len(), self.inst.rest(2).len());
            require!(found == expected, "{} takes {expected} operands, not {found}", entry.opname);
            if is_of_one_float_type(number) {
                let ty = self.result()?.ty;
                let fits = ty.scalar().is_float() || is_unmodelled(ty);
                require!(fits, "{} cannot give a `{ty}`", entry.opname);
                for &id in self.inst.rest(2) {
                    let operand = self.operand_of(id)?;
                    self.checked(operand, ty)?;
                }
            }
        }
        Ok(Some((set, number)))
    }

    /// A value, a function, a type or a string, and whether it is signed.
    #[inline]
    fn any_operand(&mut self, id: Id) -> Result<(Value, bool)> {
        let (name, digest) = match *self.meaning(id) {
            Meaning::Function(name, signature) => {
                return Ok((self.function_address(name, signature), false));
            }
            Meaning::Type(TypeInfo { digest, .. }) => ("type", digest),
            Meaning::Token(digest) => ("token", digest),
            _ => return self.operand_of(id).map(|operand| (operand.value, operand.is_signed)),
        };
        // Of the core's instructions, only an extended one has such an operand.
        let is_core = self.inst.code != Code::ExtInst && !self.inst.is_of_extension();
        require!(!is_core, "{} has something else where it needs a value", self.inst);
        let symbol = content_symbol(name, digest);
        self.tokens.push(Token { symbol, id });
        let kind = ConstKind::Declared { symbol, is_signed: false };
        Ok((self.editor.constant(Const { ty: Type::TOKEN, kind }), false))
    }

    fn behavior(&self, extended: Option<(Symbol, u32)>) -> Behavior {
        const ORDERED_TEXEL: ImageOperands = ImageOperands::VOLATILE_TEXEL
            .union(ImageOperands::MAKE_TEXEL_VISIBLE)
            .union(ImageOperands::NON_PRIVATE_TEXEL);
        if matches!(self.inst.code, Code::ImageRead | Code::ImageSparseRead) {
            let mask = self.inst.operands.get(2).copied().unwrap_or(0);
            if self.traits.has_ordered_images || mask & ORDERED_TEXEL.bits() != 0 {
                return Behavior::Ordered;
            }
        }
        behavior(self.inst.code as u16, extended)
    }
}

/// Whether the operands and the result of a function of GLSL's are all of one type of floats.
#[rustfmt::skip]
fn is_of_one_float_type(number: u32) -> bool {
    use GlslStd450Op::*;
    GlslStd450Op::from_u32(number).is_some_and(|function| matches!(function,
        Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Radians | Degrees | Sin
        | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh | Atan2 | Pow
        | Exp | Log | Exp2 | Log2 | Sqrt | InverseSqrt | FMin | FMax | FClamp | FMix | Step
        | SmoothStep | Fma | Cross | Normalize | FaceForward | Reflect | NMin | NMax | NClamp
    ))
}

fn can_stand_in_block(inst: Instruction) -> bool {
    use Code::*;
    let code = inst.code;
    let is_mode = matches!(
        code,
        Capability | Extension | MemoryModel | EntryPoint | ExecutionMode | ExecutionModeId
    );
    let has_only_id = inst.id != 0 && inst.ty == 0;
    let is_declaration = code.is_type() || code.is_constant() || has_only_id;
    !(is_mode || is_declaration || code.is_annotation() || code.is_debug())
}
