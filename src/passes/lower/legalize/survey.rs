//! One quick look at a function, which tells the steps that it needs. Mostly it needs none.

use super::intrinsics::{self, CalledIntrinsics};
use super::limits::Limits;
use super::{atomics, handles};
use crate::ir::*;

#[derive(Default, PartialEq, Eq)]
pub struct Survey {
    pub has_lacking_types: bool,
    /// Intrinsics and atomic operations.
    pub has_lacking_operations: bool,
    /// Images or samplers that come out of a phi or a select.
    pub has_merged_handles: bool,
    pub has_late_allocas: bool,
}

impl Survey {
    pub fn of(function: &Function, limits: Limits) -> Survey {
        let mut survey = Survey::default();
        let mut features = signature_features(function.signature);
        for constant in function.consts() {
            features |= constant_features(constant);
        }
        let called = CalledIntrinsics::of(function);
        let lacks_handles = !limits.capabilities.phis.contains(ValueClasses::HANDLES);
        // In canonical form, the entry block has the first numbers.
        let entry_length = function[BlockId::ENTRY].insts.len();

        for inst in function.inst_ids() {
            let Inst { op, ty, .. } = function[inst];
            features |= ty.features();
            survey.has_lacking_operations |= !atomics::is_taken(function, inst, limits)
                || atomics::is_needlessly_atomic(function, inst, limits);
            match op {
                Op::Load(_) => features |= ty.features().stored(),
                Op::Store(_) if let Some(store) = function.as_store(inst) => {
                    features |= function.type_of(store.value).features().stored();
                }
                Op::Gep(source) => features |= source.features().stored(),
                Op::Alloca(contents, _) => {
                    features |= contents.features().stored();
                    survey.has_late_allocas |=
                        inst.index() >= entry_length && !limits.capabilities.has_late_allocas;
                }
                Op::Cast(CastOp::BitCast) if let Some(cast) = function.as_cast(inst) => {
                    let from = function.type_of(cast.value);
                    if from.scalar() == Type::I1 || ty.scalar() == Type::I1 {
                        features |= TypeFeatures::STORED_BOOLS;
                    }
                }
                Op::Phi | Op::Select if lacks_handles => {
                    survey.has_merged_handles |= handles::is_image_or_sampler(ty);
                }
                Op::Call(signature) => {
                    features |= signature_features(signature);
                    survey.has_lacking_operations |= called
                        .by(function, inst)
                        .is_some_and(|it| !intrinsics::is_taken(function, inst, it, limits));
                    survey.has_merged_handles |=
                        lacks_handles && handles::merged_argument(function, inst).is_some();
                }
                _ => {}
            }
        }
        survey.has_lacking_types = limits.lacks(features);
        survey
    }
}

/// Those of its types, and of the memory that `byval` and the like describe.
pub fn signature_features(signature: Signature) -> TypeFeatures {
    let mut features = signature.ty.features();
    for attribute in signature.param_attributes.iter().flat_map(|set| set.list()) {
        if let AttributeValue::Type(contents) = attribute.value {
            features |= contents.features().stored();
        }
    }
    features
}

pub fn constant_features(constant: &Const) -> TypeFeatures {
    let mut features = constant.ty.features();
    if let ConstKind::Expr(expr) = &constant.kind
        && let Op::Gep(source) = expr.op
    {
        features |= source.features().stored();
    }
    for child in constant.children() {
        features |= constant_features(child);
    }
    features
}
