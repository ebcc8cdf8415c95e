//! From a unit to a revision: deciding which bodies to lower, and reusing what is known of them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::assemble::assemble;
use super::bodies::{Body, BodySource};
use super::edits::Unit;
use super::entities::Traits;
use super::locate::UnitLocator;
use crate::builtins::kernel_of_body;
use crate::diagnostic::Diagnostic;
use crate::front::{Revision, Validity, map_largest_first};
use crate::ir::Symbol;
use crate::workers::Workers;

/// Remembers the last unit that it read.
#[derive(Default)]
pub struct Reader {
    last: Option<(Arc<Unit>, Vec<Arc<Body>>)>,
}

/// The bodies of one unit, as they are worked through.
struct Progress<'a> {
    unit: &'a Unit,
    /// What each function gave in the last unit, which may hold still.
    earlier: Vec<Option<Arc<Body>>>,
    /// Whether those were made from this very outline.
    has_same_outline: bool,
    /// The functions whose text is not that which the last unit had.
    edited: Vec<usize>,
    bodies: Vec<Option<Arc<Body>>>,
    parsed: usize,
}

impl Reader {
    /// With `salvages`, a function that has errors becomes a declaration.
    pub fn read(&mut self, unit: &Arc<Unit>, salvages: bool, workers: &impl Workers) -> Revision {
        let outline = &*unit.outline;
        let mut progress = Progress::new(unit, self.last.take());
        let is_lowered =
            if outline.has_errors() { Vec::new() } else { progress.lower_what_is_needed(workers) };
        // As in clang, a `static` function that nothing calls must still be right.
        let unused: Vec<usize> =
            (0..outline.functions.len()).filter(|&it| progress.bodies[it].is_none()).collect();
        progress.compile(&unused, false, workers);

        let bodies: Vec<Arc<Body>> = progress.bodies.into_iter().flatten().collect();
        let messages = outline.messages.iter().chain(bodies.iter().flat_map(|body| &body.messages));
        let mut diagnostics: Vec<Diagnostic> = messages.cloned().collect();
        diagnostics.extend(super::unused::functions(outline, &bodies));
        let validity = match diagnostics.iter().any(Diagnostic::is_error) {
            false => Validity::Valid,
            true if salvages && !outline.has_errors() => Validity::Salvaged,
            true => Validity::Invalid,
        };
        let mut module = assemble(outline, &bodies, &is_lowered);
        if outline.language.rules.has_debug_info {
            super::debug_info::describe(&mut module, unit, &bodies);
        }
        let locator = Box::new(UnitLocator::new(unit.clone(), bodies.clone()));
        self.last = Some((unit.clone(), bodies));
        let mut revision = Revision {
            module: module.into(),
            validity,
            diagnostics,
            pinned: Vec::new(),
            parsed: progress.parsed,
            locator,
        };
        if cfg!(debug_assertions) && validity == Validity::Valid {
            super::assemble::verify(&mut revision);
        }
        revision
    }
}

impl<'a> Progress<'a> {
    fn new(unit: &'a Unit, last: Option<(Arc<Unit>, Vec<Arc<Body>>)>) -> Progress<'a> {
        let count = unit.outline.functions.len();
        let mut progress = Progress {
            unit,
            earlier: vec![None; count],
            has_same_outline: false,
            edited: Vec::new(),
            bodies: vec![None; count],
            parsed: 0,
        };
        let Some((last, bodies)) =
            last.filter(|(last, _)| Arc::ptr_eq(&last.outline.language, &unit.outline.language))
        else {
            return progress;
        };
        progress.has_same_outline = Arc::ptr_eq(&last.outline, &unit.outline);
        progress.edited = last.edited.iter().chain(&unit.edited).map(|&(index, _)| index).collect();
        if progress.has_same_outline {
            progress.earlier = bodies.into_iter().map(Some).collect();
            return progress;
        }
        let symbols = last.outline.functions.iter().map(|function| function.header.callee.symbol);
        let by_symbol: FxHashMap<Symbol, Arc<Body>> = symbols.zip(bodies).collect();
        progress.earlier = unit
            .outline
            .functions
            .iter()
            .map(|it| by_symbol.get(&it.header.callee.symbol).cloned())
            .collect();
        progress
    }

    /// Lowers each function that others can call, and then what those call, and so on. Returns for each
    /// function whether it was.
    fn lower_what_is_needed(&mut self, workers: &impl Workers) -> Vec<bool> {
        let outline = &*self.unit.outline;
        let is_visible = |traits: Traits| {
            !traits.contains(Traits::STATIC) && traits.intersects(Traits::EXTERNAL | Traits::KERNEL)
        };
        let mut is_needed: Vec<bool> =
            outline.functions.iter().map(|it| is_visible(it.header.callee.traits)).collect();
        let mut wave: Vec<usize> = (0..is_needed.len()).filter(|&index| is_needed[index]).collect();
        while !wave.is_empty() {
            self.compile(&wave, true, workers);
            let lowered =
                wave.iter().filter_map(|&index| self.bodies[index].as_ref()?.lowered.as_ref());
            let callees = lowered.flat_map(|it| &it.mentions.callees).map(|callee| callee.name);
            let mut next = Vec::new();
            for index in callees
                .filter(|&it| kernel_of_body(it).is_none())
                .filter_map(|it| outline.function_symbols.get(&it))
            {
                if !std::mem::replace(&mut is_needed[*index], true) {
                    next.push(*index);
                }
            }
            wave = next;
        }
        is_needed
    }

    fn compile(&mut self, indices: &[usize], lowers: bool, workers: &impl Workers) {
        let mut jobs = Vec::new();
        for &index in indices {
            let earlier = self.earlier[index]
                .take()
                .filter(|body| body.is_portable() && (body.lowered.is_some() || !lowers));
            match earlier {
                Some(body) if self.has_same_outline && !self.edited.contains(&index) => {
                    self.bodies[index] = Some(body)
                }
                _ => jobs.push((index, earlier)),
            }
        }
        let source = |job: usize| BodySource::new(self.unit, jobs[job].0);
        let run = |job: usize| match &jobs[job] {
            (_, Some(earlier)) if source(job).gives(earlier) => (earlier.clone(), false),
            _ => (Arc::new(source(job).compile(lowers)), true),
        };
        let results: Vec<(Arc<Body>, bool)> =
            map_largest_first(workers, jobs.len(), |job| source(job).size(), run).collect();
        for (&(index, _), (body, is_new)) in jobs.iter().zip(results) {
            self.parsed += usize::from(is_new && lowers);
            self.bodies[index] = Some(body);
        }
    }
}
