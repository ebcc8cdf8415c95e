//! A module, made ready to run.

use std::sync::Arc;

use respin::internal::front::llvm::Reader;
use respin::internal::front::{IrText, Validity};
use respin::internal::ir::{CastOp, Function, InstId, InstSet, Module, Symbol, Value};
use respin::internal::workers::Workers;
use rustc_hash::FxHashMap;

use super::convergence::BlockOrder;

pub struct Executable {
    pub module: Arc<Module>,
    functions: FxHashMap<Symbol, Arc<Function>>,
    routines: FxHashMap<Symbol, Routine>,
}

/// A function with a body.
pub struct Routine {
    pub function: Arc<Function>,
    pub order: BlockOrder,
    /// The allocas that are dead until their `llvm.lifetime.start`.
    pub dormant_allocas: InstSet,
}

struct OneThread;

impl Workers for OneThread {
    fn map<T: Sync, R: Send>(&self, items: &[T], job: impl Fn(&T) -> R + Sync) -> Vec<R> {
        items.iter().map(job).collect()
    }
}

impl Executable {
    /// Reads IR text, which must be valid.
    pub fn read(text: &str) -> Result<Executable, String> {
        let input = IrText { bytes: Arc::new(text.into()), hidden_lines: false };
        let revision = Reader::new(None).read(&input, false, &OneThread);
        if revision.validity != Validity::Valid {
            return Err(format!("the module is not valid: {:?}", revision.diagnostics));
        }
        let module = revision.module;
        let mut functions = FxHashMap::default();
        let mut routines = FxHashMap::default();
        for function in module.functions.iter().map(|bound| &bound.item) {
            functions.insert(function.name, function.clone());
            if function.is_definition() {
                let order = BlockOrder::new(function);
                let dormant_allocas = dormant_allocas(function);
                let routine = Routine { function: function.clone(), order, dormant_allocas };
                routines.insert(function.name, routine);
            }
        }
        Ok(Executable { module, functions, routines })
    }

    /// The functions that have bodies, in the module's order.
    pub fn definitions(&self) -> impl Iterator<Item = &Function> {
        let functions = self.module.functions.iter().map(|bound| &*bound.item);
        functions.filter(|function| function.is_definition())
    }

    /// A definition or a declaration.
    pub fn function(&self, name: Symbol) -> Option<&Function> {
        self.functions.get(&name).map(|function| &**function)
    }

    pub fn routine(&self, name: Symbol) -> Option<&Routine> {
        self.routines.get(&name)
    }

    pub fn has_opencl_spaces(&self) -> bool {
        let triple = self.module.target.triple.as_ref();
        triple.is_some_and(|triple| triple.starts_with("spir"))
    }
}

fn dormant_allocas(function: &Function) -> InstSet {
    let mut allocas = function.inst_set();
    for (call, callee) in function.direct_calls() {
        if callee.as_str().starts_with("llvm.lifetime.start")
            && let Some(&pointer) = function.arguments(call).last()
            && let Some(alloca) = without_casts(function, pointer)
        {
            allocas.insert(alloca);
        }
    }
    allocas
}

/// The instruction that gives this very address.
fn without_casts(function: &Function, pointer: Value) -> Option<InstId> {
    let inst = pointer.as_inst()?;
    if let Some(cast) = function.as_cast(inst)
        && matches!(cast.op, CastOp::BitCast | CastOp::AddrSpaceCast)
    {
        return without_casts(function, cast.value);
    }
    if let Some(gep) = function.as_gep(inst)
        && gep.base != pointer
        && gep.indices.iter().all(|&index| function.as_int(index) == Some(0))
    {
        return without_casts(function, gep.base);
    }
    Some(inst)
}
