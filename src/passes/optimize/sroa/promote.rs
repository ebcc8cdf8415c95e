//! Makes a variable of each part of the `alloca`s that have only plain loads and stores, and then
//! SSA values of the variables.

use smallvec::SmallVec;

use super::debug_info::DebugValues;
use super::parts::{Slice, Slices, partition};
use super::projection::Projection;
use super::survey::{Candidate, Survey, UseKind};
use crate::analysis::ssa::VarId;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::ssa::Variables;

/// Each start of a lifetime writes every part; an `alloca` with more starts does without.
const MAX_RESTARTS: usize = 64;

pub fn run(pass: &mut PassState, survey: &Survey) {
    let target = pass.context.target();
    // A store may be of a load that is already replaced. Its value is only passed on.
    pass.editor.allow_stale_reads();
    let mut promoter = Promoter {
        editor: &mut pass.editor,
        target,
        variables: Variables::default(),
        debug_values: DebugValues::default(),
    };
    for candidate in survey.candidates().filter(|candidate| !candidate.has_compound_use) {
        if let Some(parts) = partition(target, candidate.uses.iter().filter_map(Slice::of))
            && parts.iter().all(|part| can_be_variable(target, candidate, part))
        {
            promoter.replace_alloca(candidate, &parts);
        }
    }
    let Promoter { variables, debug_values, .. } = promoter;
    if !pass.has_changed() {
        return;
    }
    let graph = pass.graph();
    pass.editor.flush_blocks();
    let phis = variables.promote_along(&mut pass.editor, &graph);
    debug_values.describe_phis(&mut pass.editor, &phis);
}

/// A part that is stored to more than once may need a phi, which not every type can pass through.
fn can_be_variable(target: &Target, candidate: Candidate, part: &Slice) -> bool {
    let is_store = |access: &Slice| access.writes && part.range().contains(&access.offset);
    target.capabilities.allows_phi(part.ty)
        || candidate.uses.iter().filter_map(Slice::of).filter(is_store).count() <= 1
}

struct Promoter<'a> {
    editor: &'a mut Editor,
    target: &'a Target,
    variables: Variables,
    debug_values: DebugValues,
}

/// A part, and the variable that holds it.
#[derive(Clone, Copy)]
struct Part {
    slice: Slice,
    var: VarId,
}

impl Promoter<'_> {
    fn replace_alloca(&mut self, candidate: Candidate, parts: &Slices) {
        let parts: SmallVec<[Part; 4]> =
            parts.iter().map(|&slice| Part { slice, var: self.variables.add(slice.ty) }).collect();
        let uses_of = |kind| candidate.uses.iter().filter(move |each| each.kind == kind);
        for declare in uses_of(UseKind::Declare) {
            for part in &parts {
                let Part { slice, var } = *part;
                self.debug_values.declare(self.editor, declare.inst, var, slice, candidate.size);
            }
        }
        let restarts = uses_of(UseKind::LifetimeStart).count() <= MAX_RESTARTS;
        for each in candidate.uses {
            if let Some(access) = Slice::of(each) {
                let after = parts.partition_point(|part| part.slice.offset <= access.offset);
                self.replace_access(each.inst, access, parts[after - 1]);
                continue;
            }
            if each.kind == UseKind::LifetimeStart && restarts {
                self.restart(each.inst, &parts);
            }
            self.editor.remove(each.inst);
        }
        // What was derived from it is dead too, and must not be seen by the next round.
        let poison = self.editor.constant(Const::poison(self.editor[candidate.inst].ty));
        self.editor.replace(candidate.inst, poison);
    }

    /// Makes all parts undefined, which keeps a value from being carried round a loop for nothing.
    fn restart(&mut self, marker: InstId, parts: &[Part]) {
        for part in parts {
            let undef = self.editor.constant(Const::undef(part.slice.ty));
            let write = self.variables.write(self.editor, part.var, undef);
            self.editor.insert_before(marker, write);
        }
    }

    /// Turns a load or store into an access of the whole variable.
    #[inline]
    fn replace_access(&mut self, inst: InstId, access: Slice, part: Part) {
        if access.ty == part.slice.ty {
            self.variables.mark(inst, part.var);
        } else {
            self.project_access(inst, access, part);
        }
        if let Some(store) = self.editor.as_store(inst) {
            self.debug_values.describe(self.editor, inst, part.var, store.value);
        }
    }

    fn project_access(&mut self, inst: InstId, access: Slice, part: Part) {
        let projection = Projection::of(self.target, part.slice, access)
            .expect("the part's type fits every access");
        let editor = &mut *self.editor;
        let whole = self.variables.read(editor, part.var);
        editor.insert_before(inst, whole);
        match editor.as_store(inst) {
            Some(store) => {
                let written = projection.write(&mut editor.before(inst), whole.into(), store.value);
                editor.set_operands(inst, &[written, store.pointer]);
                self.variables.mark(inst, part.var);
            }
            None => {
                let value = projection.read(&mut editor.before(inst), whole.into(), access.ty);
                editor.replace(inst, value);
            }
        }
    }
}
