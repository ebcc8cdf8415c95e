//! Choosing a sign for each integer, so that few have to be cast.
//!
//! Most of SPIR-V's arithmetic takes and gives either sign. But a load gives just its pointee's, a store
//! needs it, and a phi, a `select` or a shuffle has that of its operands. Results that are free to
//! choose, and tied to each other in that last way, form a class. Each class goes by the majority of
//! what it is tied to and what is needed of it.

use rspirv::spirv::{GlslStd450Op, Op as Opcode};

use super::layout::Layout;
use crate::back::spirv::fragment::Sign;
use crate::builtins::shader::GLSL_SET;
use crate::ir::shader::attributes::SIGNED;
use crate::ir::shader::{OperandWord, ShaderOpData, ShaderType};
use crate::ir::*;

/// What an instruction needs of an operand's sign.
#[derive(Clone, Copy)]
pub enum Need {
    Any,
    Exactly(Sign),
    OfResult,
}

pub struct Signs(InstMap<Sign>);

impl Signs {
    pub fn new(function: &Function, layout: &Layout) -> Signs {
        let mut election = Election::new(function);
        for inst in layout.code(function) {
            election.enrol(inst);
        }
        if !election.free.is_empty() {
            election.join_classes();
            for inst in layout.code(function) {
                election.count_votes_at(inst);
            }
        }
        election.decide()
    }

    /// What is no integer counts as unsigned.
    #[inline]
    pub fn of(&self, inst: InstId) -> Sign {
        self.0[inst]
    }
}

/// Whether a type has a sign in SPIR-V.
#[inline]
pub fn has_sign(ty: Type) -> bool {
    let scalar = ty.scalar();
    scalar.is_int() && scalar != Type::I1
}

/// That of a parameter or a result.
pub fn stated_sign(attributes: Attributes) -> Sign {
    Sign::new(attributes.string(SIGNED).is_some())
}

/// The sign that a result cannot but have. `None` if it is free to choose.
pub fn fixed_sign(function: &Function, inst: InstId) -> Option<Sign> {
    let Inst { op, flags, .. } = function[inst];
    let operands = function.operands(inst);
    match op {
        Op::Load(_) => Some(pointee_sign(function, operands[0])),
        Op::ExtractValue => Some(member_sign(function, operands[0], &operands[1..])),
        Op::Call(signature) => Some(stated_sign(signature.result_attributes)),
        Op::Binary(BinaryOp::UDiv | BinaryOp::URem) => Some(Sign::Unsigned),
        Op::Cast(CastOp::FpToUi | CastOp::PtrToInt) => Some(Sign::Unsigned),
        Op::Cast(CastOp::ZExt) if has_sign(function.type_of(operands[0])) => Some(Sign::Unsigned),
        Op::Shader(_, op) if flags.contains(Flags::RELAXED) || !gives_any_sign(&op) => {
            Some(Sign::new(op.is_result_signed))
        }
        _ if flags.contains(Flags::RELAXED | Flags::SIGNED) => Some(Sign::Signed),
        _ if flags.contains(Flags::RELAXED | Flags::UNSIGNED) => Some(Sign::Unsigned),
        _ => None,
    }
}

/// The operand is an integer, or a vector of them.
pub fn need(function: &Function, inst: InstId, position: usize) -> Need {
    let operands = function.operands(inst);
    let ty = function.type_of(operands[position]);
    match (function[inst].op, position) {
        (Op::Phi | Op::Select | Op::Freeze, _) => Need::OfResult,
        (Op::ExtractElement, 0) | (Op::InsertElement | Op::ShuffleVector, 0 | 1) => Need::OfResult,
        (Op::Cast(_), _) if ty == function[inst].ty => Need::OfResult,
        (Op::Binary(BinaryOp::UDiv | BinaryOp::URem), _) => Need::Exactly(Sign::Unsigned),
        (Op::Store(_), _) => Need::Exactly(pointee_sign(function, operands[1])),
        (Op::InsertValue, 1) => Need::Exactly(member_sign(function, operands[0], &operands[2..])),
        (Op::Call(signature), 1..) => {
            Need::Exactly(stated_sign(signature.param_attributes[position - 1]))
        }
        (Op::Ret, _) => Need::Exactly(stated_sign(function.signature.result_attributes)),
        // The literals of a narrow switch are extended by its selector's sign.
        (Op::Switch, 0) if ty.int_width() < Some(32) => Need::Exactly(Sign::Unsigned),
        (Op::Shader(_, op), _) if first_index(&op).is_some_and(|first| position >= first) => {
            sign_of_index(function, operands[position]).map_or(Need::Any, Need::Exactly)
        }
        (Op::Shader(_, op), _) => need_of_operation(&op, position, ty),
        _ => Need::Any,
    }
}

/// An index may not be a negative constant, not even in code that never runs. Unsigned, it is as far
/// out of bounds as before, which matters to a robust buffer access.
pub fn sign_of_index(function: &Function, index: Value) -> Option<Sign> {
    let number = function.as_const(index)?.as_signed()?;
    (number < 0).then_some(Sign::Unsigned)
}

/// The position of the first index into a composite, if it is an access chain.
fn first_index(op: &ShaderOpData) -> Option<usize> {
    use Opcode::*;
    match Opcode::from_u32(op.opcode.into())? {
        AccessChain | InBoundsAccessChain => Some(1),
        PtrAccessChain | InBoundsPtrAccessChain => Some(2),
        UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => Some(2),
        UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR => Some(3),
        _ => None,
    }
}

fn need_of_operation(op: &ShaderOpData, position: usize, ty: Type) -> Need {
    use Opcode::*;
    match (Opcode::from_u32(op.opcode.into()), position) {
        (Some(BitFieldSExtract | BitFieldUExtract | BitReverse | CopyObject), 0)
        | (Some(BitFieldInsert), 0 | 1) => Need::OfResult,
        _ if gives_any_sign(op) => Need::Any,
        // A narrow coordinate would be extended by its sign.
        (Some(ImageFetch | ImageRead | ImageWrite | ImageQuerySizeLod), 1)
            if ty.scalar() == Type::I32 =>
        {
            Need::Any
        }
        _ => {
            let mut signs = op.words.iter().filter_map(|&word| match word {
                OperandWord::Operand { is_signed } => Some(Sign::new(is_signed)),
                OperandWord::Literal(_) => None,
            });
            signs.nth(position).map_or(Need::Any, Need::Exactly)
        }
    }
}

/// Whether it is arithmetic whose opcode alone says how it reads and gives integers.
fn gives_any_sign(op: &ShaderOpData) -> bool {
    use GlslStd450Op::*;
    use Opcode::*;
    let Some((set, number)) = op.extended else {
        return Opcode::from_u32(op.opcode.into()).is_some_and(|opcode| {
            matches!(opcode, SMod | SNegate | Not | BitCount | BitReverse | CopyObject)
                || matches!(opcode, BitFieldSExtract | BitFieldUExtract | BitFieldInsert)
        });
    };
    let is_signless = GlslStd450Op::from_u32(number).is_some_and(|function| {
        matches!(function, SAbs | SSign | SMin | SMax | SClamp | UMin | UMax | UClamp)
            || matches!(function, FindILsb | FindSMsb | FindUMsb)
    });
    is_signless && set == GLSL_SET
}

fn pointee_sign(function: &Function, pointer: Value) -> Sign {
    let pointee = ShaderType::from(function.type_of(pointer)).pointee();
    Sign::new(pointee.is_some_and(|pointee| pointee.is_signed))
}

fn member_sign(function: &Function, whole: Value, path: &[Value]) -> Sign {
    let whole = ShaderType::from(function.type_of(whole));
    let member = path.iter().try_fold(whole, |outer, &index| outer.member(function.as_int(index)?));
    Sign::new(member.is_some_and(|member| member.is_signed))
}

struct Election<'a> {
    function: &'a Function,
    /// Of the results that have no choice.
    fixed: InstMap<Option<Sign>>,
    /// The integer results that have one, in order.
    free: Vec<InstId>,
    /// A forest whose trees are the classes. A root has `None`.
    parents: InstMap<Option<InstId>>,
    /// For each root: the votes for signed, less those for unsigned. `None` if it has none at all.
    balances: InstMap<Option<i32>>,
    /// The results that have voted for each sign. One cast would serve all their uses.
    voted_signed: InstSet,
    voted_unsigned: InstSet,
}

impl<'a> Election<'a> {
    fn new(function: &'a Function) -> Election<'a> {
        Election {
            function,
            fixed: function.inst_map(None),
            free: Vec::new(),
            parents: InstMap::new(),
            balances: InstMap::new(),
            voted_signed: InstSet::new(),
            voted_unsigned: InstSet::new(),
        }
    }

    fn enrol(&mut self, inst: InstId) {
        let function = self.function;
        if !has_sign(function[inst].ty) {
            return;
        }
        let mut sign = fixed_sign(function, inst);
        if sign.is_none() && matches!(function[inst].op, Op::ExtractElement) {
            sign = self.sign_of(function.operands(inst)[0]);
        }
        self.fixed[inst] = sign;
        if sign.is_none() {
            self.free.push(inst);
        }
    }

    /// `None` for a free result, and for a constant that can be declared with either sign.
    fn sign_of(&self, value: Value) -> Option<Sign> {
        match value.kind() {
            ValueKind::Inst(inst) => self.fixed[inst],
            ValueKind::Param(index) => {
                Some(stated_sign(self.function.signature.param_attributes[index as usize]))
            }
            _ => match self.function.as_const(value)?.kind {
                ConstKind::Declared { is_signed, .. } => Some(Sign::new(is_signed)),
                _ => None,
            },
        }
    }

    fn as_free(&self, value: Value) -> Option<InstId> {
        let is_free =
            |&inst: &InstId| self.fixed[inst].is_none() && has_sign(self.function[inst].ty);
        value.as_inst().filter(is_free)
    }

    fn root(&mut self, mut inst: InstId) -> InstId {
        while let Some(parent) = self.parents[inst] {
            if let Some(grandparent) = self.parents[parent] {
                self.parents[inst] = Some(grandparent);
            }
            inst = parent;
        }
        inst
    }

    fn join_classes(&mut self) {
        let function = self.function;
        for index in 0..self.free.len() {
            let inst = self.free[index];
            for (position, &operand) in function.operands(inst).iter().enumerate() {
                if let Some(operand) = self.as_free(operand)
                    && let Need::OfResult = need(function, inst, position)
                {
                    let (own, other) = (self.root(inst), self.root(operand));
                    if own != other {
                        self.parents[own] = Some(other);
                    }
                }
            }
        }
    }

    fn count_votes_at(&mut self, user: InstId) {
        let function = self.function;
        let is_free = self.as_free(user.into()).is_some();
        for (position, &operand) in function.operands(user).iter().enumerate() {
            if let Some(operand) = self.as_free(operand) {
                let needed = match need(function, user, position) {
                    Need::Any => None,
                    Need::Exactly(sign) => Some(sign),
                    Need::OfResult => self.fixed[user],
                };
                if let Some(sign) = needed {
                    self.vote_once(operand, sign);
                }
            } else if is_free
                && has_sign(function.type_of(operand))
                && let Some(sign) = self.sign_of(operand)
                && let Need::OfResult = need(function, user, position)
            {
                self.vote(user, sign);
            }
        }
    }

    fn vote_once(&mut self, inst: InstId, sign: Sign) {
        let voted =
            if sign == Sign::Signed { &mut self.voted_signed } else { &mut self.voted_unsigned };
        if voted.insert(inst) {
            self.vote(inst, sign);
        }
    }

    fn vote(&mut self, inst: InstId, sign: Sign) {
        let root = self.root(inst);
        *self.balances[root].get_or_insert(0) += if sign == Sign::Signed { 1 } else { -1 };
    }

    fn decide(mut self) -> Signs {
        let mut signs = self.function.inst_map(Sign::Unsigned);
        for (inst, &sign) in self.fixed.iter() {
            signs[inst] = sign.unwrap_or(Sign::Unsigned);
        }
        for inst in std::mem::take(&mut self.free) {
            let root = self.root(inst);
            if self.fixed[root].is_none() {
                let voted = self.balances[root].map(|balance| Sign::new(balance > 0));
                self.fixed[root] =
                    voted.or(self.inherited_sign(inst, &signs)).or(Some(Sign::Usual));
            }
            signs[inst] = self.fixed[root].unwrap_or(Sign::Usual);
        }
        Signs(signs)
    }

    /// A vector type is declared already with the sign of an operand that has it.
    fn inherited_sign(&self, inst: InstId, signs: &InstMap<Sign>) -> Option<Sign> {
        let function = self.function;
        let Inst { op, ty, .. } = function[inst];
        if !ty.is_vector() || op.is_phi() {
            return None;
        }
        let mut operands = function.operands(inst).iter().filter_map(|value| value.as_inst());
        operands.find(|&operand| function[operand].ty == ty).map(|operand| signs[operand])
    }
}
