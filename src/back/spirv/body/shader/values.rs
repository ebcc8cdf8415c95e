//! The ids of operands, with the signs that their users need.

use rspirv::spirv::Op as Opcode;
use rustc_hash::FxHashMap;

use super::ShaderBody;
use super::signs::{Need, has_sign, need, stated_sign};
use crate::back::spirv::body::Term;
use crate::back::spirv::code::{Code, Id};
use crate::back::spirv::fragment::{Item, ShaderItem, Sign};
use crate::back::spirv::refusal::Result;
use crate::ir::*;

/// The result of an instruction that has been written.
#[derive(Clone, Copy)]
pub struct Written {
    pub id: Id,
    pub block: BlockId,
    /// The offset in the code from which it can be used.
    pub end: u32,
}

/// The values that are also needed with another sign. Each is cast once, just after its definition.
#[derive(Default)]
pub struct SignCasts {
    ids: FxHashMap<(Value, Sign), Id>,
    casts: Vec<SignCast>,
}

struct SignCast {
    source: Written,
    type_id: Id,
    id: Id,
}

impl ShaderBody<'_> {
    /// Notes the value of an instruction that has just been written.
    #[inline]
    pub(super) fn define(&mut self, inst: InstId, id: Id) {
        let end = self.body.fragment.code.len() as u32;
        self.written[inst] = Some(Written { id, block: self.block, end });
    }

    #[inline]
    pub(super) fn type_id(&mut self, ty: Type, sign: Sign) -> Id {
        match sign {
            Sign::Unsigned => self.body.type_id(ty),
            _ => self.body.item(Item::Shader(ShaderItem::Type(ty, sign))),
        }
    }

    /// An operand of an instruction, with a sign that suits it.
    #[inline]
    pub(super) fn operand(&mut self, inst: InstId, position: usize) -> Result<Id> {
        let function = self.function;
        let value = function.operands(inst)[position];
        if !has_sign(function.type_of(value)) {
            return self.value(value, Some(Sign::Unsigned));
        }
        let sign = match need(function, inst, position) {
            Need::Any => None,
            Need::Exactly(sign) => Some(sign),
            Need::OfResult => Some(self.signs.of(inst)),
        };
        self.value(value, sign)
    }

    /// The first `N` operands, for what [`Body`](super::Body) writes as it does for kernels.
    pub(super) fn terms<const N: usize>(&mut self, inst: InstId) -> Result<[Term; N]> {
        let mut terms = [Term { id: Id::default(), ty: Type::VOID }; N];
        for (position, term) in terms.iter_mut().enumerate() {
            let ty = self.function.type_of(self.function.operands(inst)[position]);
            *term = Term { id: self.operand(inst, position)?, ty };
        }
        Ok(terms)
    }

    /// A value with this sign, or with any.
    #[inline]
    pub(super) fn value(&mut self, value: Value, sign: Option<Sign>) -> Result<Id> {
        let (written, own_sign) = match value.kind() {
            ValueKind::Inst(inst) => match self.written[inst] {
                Some(written) => (written, self.signs.of(inst)),
                None => return self.unwritten(inst),
            },
            ValueKind::Param(index) => {
                let attributes = self.function.signature.param_attributes[index as usize];
                (
                    Written { id: Id::local(index), block: BlockId::ENTRY, end: 0 },
                    stated_sign(attributes),
                )
            }
            ValueKind::Const(constant) => return Ok(self.function_constant(constant, sign)),
            ValueKind::Block(block) => return Ok(self.body.blocks.label(block)),
        };
        Ok(match sign {
            Some(sign) if sign != own_sign && has_sign(self.function.type_of(value)) => {
                self.with_sign(value, written, sign)
            }
            _ => written.id,
        })
    }

    fn function_constant(&mut self, id: ConstId, sign: Option<Sign>) -> Id {
        let constant = &self.function[id];
        if has_sign(constant.ty) {
            return self.constant(constant.clone(), sign);
        }
        if let Some(known) = self.body.const_ids[id] {
            return known;
        }
        let hole = self.constant(constant.clone(), None);
        self.body.const_ids[id] = Some(hole);
        hole
    }

    pub(super) fn constant(&mut self, mut constant: Const, sign: Option<Sign>) -> Id {
        if constant.is_undefined()
            && constant.ty.primitive_bits().is_some()
            && self.body.has_freeze()
        {
            constant = Const::zero(constant.ty);
        }
        let sign = if has_sign(constant.ty) { sign } else { Some(Sign::Unsigned) };
        self.body.item(match sign {
            Some(Sign::Unsigned) => Item::Const(constant),
            _ => Item::Shader(ShaderItem::Const(constant, sign)),
        })
    }

    fn with_sign(&mut self, value: Value, source: Written, sign: Sign) -> Id {
        if let Some(&known) = self.casts.ids.get(&(value, sign)) {
            return known;
        }
        let type_id = self.type_id(self.function.type_of(value), sign);
        let id = self.body.new_id();
        self.casts.ids.insert((value, sign), id);
        self.casts.casts.push(SignCast { source, type_id, id });
        if value.as_inst().is_some_and(|inst| self.non_uniform.contains(inst)) {
            self.mark_non_uniform(id);
        }
        id
    }

    /// Puts the casts into the finished code.
    pub(super) fn place_casts(&mut self) {
        const CAST_WORDS: usize = 4;
        let mut casts = std::mem::take(&mut self.casts.casts);
        if casts.is_empty() {
            return;
        }
        casts.sort_by_key(|cast| cast.source.end);
        let fragment = &mut self.body.fragment;
        let mut code = Code::with_capacity(fragment.code.len() + casts.len() * CAST_WORDS + 1);
        let mut done = 0;
        for &SignCast { source, type_id, id } in &casts {
            code.extend_from(&fragment.code, done..source.end as usize);
            code.instruction(Opcode::Bitcast, &[type_id.into(), id.into(), source.id.into()]);
            done = source.end as usize;
        }
        code.extend_from(&fragment.code, done..fragment.code.len());
        fragment.code = code;
        for mark in &mut fragment.line_marks {
            let casts_before = casts.partition_point(|cast| cast.source.end <= mark.offset);
            mark.offset += (casts_before * CAST_WORDS) as u32;
        }
    }
}
