//! How divergence passes through a function: the summary that spares callers a search of it.

use super::causes::Causes;
use super::expansion::{IdExpansion, IdFormula};
use super::search::Uniformity;
use crate::builtins::Scope;
use crate::ir::*;
use crate::lints::LintContext;
use crate::lints::model::{
    ANYWHERE, AccessKind, ByteRange, FunctionModel, MemoryAccess, MemoryRegion, ObjectBase,
};

/// How many parts of its callers' private memory a function's summary describes.
const MAX_WRITES: usize = 32;

/// Why each output of a function may differ, in terms of its inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TransferFunction {
    pub(super) result: Causes,
    pub(super) formula: Option<ResultFormula>,
    pub(super) writes: Vec<ParamWrite>,
}

/// The result as a polynomial, which a caller can make part of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ResultFormula {
    pub formula: IdFormula,
    pub causes_of_unknowns: Causes,
}

/// What a function leaves in some bytes of the private memory that a parameter points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ParamWrite {
    pub param: u32,
    pub bytes: ByteRange,
    pub causes: Causes,
}

impl TransferFunction {
    /// `None` if nothing is known.
    pub fn of(
        function: &Function,
        context: &dyn LintContext,
        scope: Scope,
    ) -> Option<TransferFunction> {
        let model = FunctionModel::new(function, context)?;
        let returns: Vec<InstId> =
            model.flow.returns.iter().map(|&block| function.terminator(block)).collect();
        let mut uniformity = Uniformity::new(&model, scope);
        Some(TransferFunction {
            result: uniformity.search(|it| it.ask_result(&returns)),
            formula: uniformity.result_formula(&returns),
            writes: uniformity.param_writes(&returns),
        })
    }
}

impl Uniformity<'_> {
    fn ask_result(&mut self, returns: &[InstId]) {
        let model = self.model;
        let mut values = Vec::new();
        for &ret in returns {
            let operands = model.function.operands(ret);
            self.ask_operands(operands, None, ret);
            values.extend_from_slice(operands);
        }
        // Several `ret`s are like the entries of a phi.
        if values.iter().any(|&value| !model.are_equal(value, values[0])) {
            self.ask_controlling_branches(&model.flow.returns, |_| true);
        }
    }

    fn result_formula(&mut self, returns: &[InstId]) -> Option<ResultFormula> {
        let &[ret] = returns else { return None };
        let expansion = IdExpansion::of_returned(self.model, self.scope, ret)?;
        let causes_of_unknowns = self.search(|it| it.ask_unknowns(&expansion, ret));
        Some(ResultFormula { formula: expansion.formula, causes_of_unknowns })
    }

    fn param_writes(&mut self, returns: &[InstId]) -> Vec<ParamWrite> {
        let mut writes = Vec::new();
        for (param, region) in self.written_regions() {
            let causes = self.search(|it| {
                for &ret in returns {
                    it.ask_contents(region.clone(), ret);
                }
            });
            writes.push(ParamWrite { param, bytes: region.bytes, causes });
        }
        writes
    }

    /// The parts of its callers' private memory that the function writes, each with its parameter.
    fn written_regions(&self) -> Vec<(u32, MemoryRegion)> {
        let mut regions = Vec::new();
        for access in self.model.accesses.iter().filter(|access| access.kind.may_write()) {
            let object = access.object;
            let ObjectBase::Param(param) = self.model.objects[object].base else { continue };
            if !self.fields.is_private(object) {
                continue;
            }
            // A callee's writes are known one by one, and not just as a whole.
            let by_callee = self.writes_by_callee(access.inst, object).into_iter();
            let own = if access.kind == AccessKind::Write { self.parts_of(access) } else { vec![] };
            for bytes in by_callee.map(|write| write.bytes).chain(own) {
                let written = (param, MemoryRegion { object, bytes });
                if regions.len() < MAX_WRITES && !regions.contains(&written) {
                    regions.push(written);
                }
            }
        }
        regions
    }

    /// The bytes of a write. Those of a copy are cut where the writes of its source begin and end, so
    /// that the members of a struct which is returned stay apart.
    fn parts_of(&self, write: &MemoryAccess) -> Vec<ByteRange> {
        let model = self.model;
        let ByteRange { start, end } = write.bytes;
        let mut cuts = vec![start, end];
        if write.bytes != ANYWHERE
            && let Some(pointer) = model.copy_source(write.inst)
            && let Some(source) = model.region_at(pointer, &(0..end - start))
            && source.bytes != ANYWHERE
        {
            for earlier in model.writes_to(source.object).take(MAX_WRITES) {
                let ends = [earlier.bytes.start, earlier.bytes.end];
                let inner = ends.into_iter().filter(|at| source.bytes.contains(at));
                cuts.extend(inner.map(|at| at - source.bytes.start + start));
            }
        }
        cuts.sort_unstable();
        cuts.dedup();
        cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }
}
