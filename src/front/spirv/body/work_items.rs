//! Built-in variables, as calls of `get_global_id` and its kin.

use rspirv::spirv::{BuiltIn, Op as Code};

use super::calls::UNSIGNED;
use super::objects::MAX_STEPS;
use super::*;
use crate::builtins::{Operation, QueryResult};

fn function_of(builtin: BuiltIn) -> Result<(&'static str, QueryResult)> {
    let function =
        |operation: Operation| Some((operation.opencl_name()?, operation.query()?.result));
    let found = Operation::reading(builtin).and_then(function);
    found.ok_or_else(|| unsupported!("the built-in {builtin:?}"))
}

impl BodyTranslator<'_> {
    /// The built-in that a pointer is into, and the id of the component's index if it has one.
    pub(super) fn builtin_address(&self, mut id: Id) -> Option<(BuiltIn, Option<Id>)> {
        let mut component = None;
        for _ in 0..MAX_STEPS {
            if let Entity::BuiltIn(builtin, _) = *self.entity(id) {
                return Some((builtin, component));
            }
            let inst = self.definition(id)?;
            let base = self.derived_from(id)?;
            let is_zero = |id| matches!(self.entity(id), Entity::Const(own) if own.is_zero());
            let has_element =
                matches!(inst.code, Code::PtrAccessChain | Code::InBoundsPtrAccessChain);
            let is_scalar = || {
                self.ty(inst.ty)
                    .ok()
                    .and_then(Type::pointee)
                    .is_some_and(|own| own.is_int() && own != Type::I8)
            };
            match (has_element, inst.rest(1)) {
                (_, []) => {}
                (true, &[element]) if is_zero(element) => {}
                (_, &[index]) if component.is_none() && is_scalar() => component = Some(index),
                (true, &[element, index]) if component.is_none() && is_zero(element) => {
                    component = Some(index);
                }
                _ => return None,
            }
            id = base;
        }
        None
    }

    /// The built-in that a value is the whole of.
    pub(super) fn loaded_builtin(&self, id: Id) -> Option<BuiltIn> {
        let load = self.definition(id).filter(|inst| inst.code == Code::Load)?;
        let (builtin, component) = self.builtin_address(*load.operands.first()?)?;
        component.is_none().then_some(builtin)
    }

    /// Most such loads only have components taken from them, and each of those is its own call.
    pub(super) fn load_builtin(&mut self) -> Yield {
        let Some((builtin, component)) = self.builtin_address(self.inst.word(0)?) else {
            return Ok(None);
        };
        let ty = self.result()?;
        let index = component.map(|id| self.value(id)).transpose()?;
        // Through a cast, other widths would mean other bytes. Only the first few are the same.
        let Entity::BuiltIn(_, own) = *self.entity(self.object(self.inst.word(0)?)) else {
            return Ok(None);
        };
        let is_prefix = index.is_none() && ty.is_int() && ty.int_width() < own.int_width();
        if ty.scalar() != own && !is_prefix {
            return Err(unsupported!("reading the built-in {builtin:?} as a `{ty}`"));
        }
        self.if_needed(|body| body.work_item(builtin, index, ty)).map(Some)
    }

    /// A built-in's value, or that of one component, as a `ty`.
    pub(super) fn work_item(
        &mut self,
        builtin: BuiltIn,
        index: Option<Value>,
        ty: Type,
    ) -> Result<Value> {
        let (name, result) = function_of(builtin)?;
        let size_type = self.size_type();
        let value = match (result, index) {
            (QueryResult::PerDimension { .. }, None) => {
                let mut component = |lane| {
                    let index = self.i32(lane);
                    self.work_item(builtin, Some(index), ty.scalar())
                };
                let lanes = (0..ty.lanes().unwrap_or(1)).map(&mut component);
                let lanes = lanes.collect::<Result<Vec<_>>>()?;
                return self.assemble(ty, &lanes);
            }
            (QueryResult::PerDimension { .. }, Some(index)) => {
                let dimension = self.resize(index, Type::I32, false)?;
                self.builtin(name, size_type, &[(dimension, UNSIGNED)])?
            }
            (QueryResult::Mask, _) => {
                let mask = self.builtin(name, Type::vector(Type::I32, 4), &[])?;
                index.map_or(Ok(mask), |index| self.compute(Op::ExtractElement, &[mask, index]))?
            }
            (QueryResult::Size, None) => self.builtin(name, size_type, &[])?,
            (QueryResult::Uint, None) => self.builtin(name, Type::I32, &[])?,
            _ => return Err(invalid!("the built-in {builtin:?} has no components")),
        };
        self.resize(value, ty.scalar(), false)
    }
}
