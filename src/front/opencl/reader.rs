//! From a unit to a revision: deciding which bodies to lower, and reusing what is known of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::assemble::assemble;
use super::bodies::{Body, BodySource};
use super::causes::{self, Reading};
use super::edits::Unit;
use super::entities::Traits;
use super::locate::UnitLocator;
use super::outline::DefinedFunction;
use crate::builtins::kernel_of_body;
use crate::diagnostic::Diagnostic;
use crate::front::{Revision, Validity, map_largest_first};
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
    /// So many of the first functions stand where they did, after the same declarations.
    unmoved: usize,
    /// The functions whose text is not that which the last unit had.
    edited: Vec<usize>,
    bodies: Vec<Option<Arc<Body>>>,
    parsed: usize,
    /// Whether some body's macros have gone past a limit. No more are then started.
    is_refused: AtomicBool,
}

impl Reader {
    /// With `salvages`, a function that has errors becomes a declaration.
    pub fn read(&mut self, unit: &Arc<Unit>, salvages: bool, workers: &impl Workers) -> Revision {
        let outline = &*unit.outline;
        let mut progress = Progress::new(unit, self.last.as_ref());
        let is_needed = match outline.has_errors() {
            true => vec![false; outline.functions.len()],
            false => progress.lower_what_is_needed(workers),
        };
        // As in clang, a `static` function that nothing calls must still be right.
        let unused: Vec<usize> =
            (0..outline.functions.len()).filter(|&it| progress.bodies[it].is_none()).collect();
        progress.compile(&unused, false, workers);
        if let Some(refusal) = progress.first_refusal() {
            return refused(unit, refusal);
        }

        let kept: Vec<Arc<Body>> = progress.bodies.into_iter().flatten().collect();
        // Code that is left from an earlier unit is kept for a later one, but must not show in this.
        let shown = |(body, is_needed): (&Arc<Body>, bool)| {
            if is_needed { body.clone() } else { body.without_code() }
        };
        let bodies: Vec<Arc<Body>> = kept.iter().zip(is_needed).map(shown).collect();
        let messages = outline.messages.iter().chain(bodies.iter().flat_map(|body| &body.messages));
        let mut diagnostics: Vec<Diagnostic> = messages.cloned().collect();
        diagnostics.extend(super::unused::functions(outline, &bodies));
        diagnostics.extend(super::linkage::conflicts(outline, &bodies));
        let validity = match diagnostics.iter().any(Diagnostic::is_error) {
            false => Validity::Valid,
            true if salvages && !outline.has_errors() => Validity::Salvaged,
            true => Validity::Invalid,
        };
        let mut module = assemble(outline, &bodies);
        if outline.language.rules.has_debug_info {
            super::debug_info::describe(&mut module, unit, &bodies);
        }
        let locator = Box::new(UnitLocator::new(unit.clone(), bodies));
        if let Some((last, last_bodies)) = &self.last {
            let last = Reading { unit: last, bodies: last_bodies };
            causes::emit(last, Reading { unit, bodies: &kept });
        }
        self.last = Some((unit.clone(), kept));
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

/// A body whose macros are past a limit ends the compilation, as each of the others could take as long.
fn refused(unit: &Arc<Unit>, refusal: Diagnostic) -> Revision {
    let mut diagnostics = unit.outline.messages.clone();
    diagnostics.push(refusal);
    Revision {
        module: assemble(&unit.outline, &[]).into(),
        validity: Validity::Invalid,
        diagnostics,
        pinned: Vec::new(),
        parsed: 0,
        locator: Box::new(UnitLocator::new(unit.clone(), Vec::new())),
    }
}

impl<'a> Progress<'a> {
    fn new(unit: &'a Unit, last: Option<&(Arc<Unit>, Vec<Arc<Body>>)>) -> Progress<'a> {
        let outline = &unit.outline;
        let count = outline.functions.len();
        let mut progress = Progress {
            unit,
            earlier: vec![None; count],
            unmoved: 0,
            edited: Vec::new(),
            bodies: vec![None; count],
            parsed: 0,
            is_refused: AtomicBool::new(false),
        };
        let Some((last, bodies)) =
            last.filter(|(last, _)| Arc::ptr_eq(&last.outline.language, &outline.language))
        else {
            return progress;
        };
        progress.edited = last.edited.iter().chain(&unit.edited).map(|&(index, _)| index).collect();
        progress.unmoved = outline.functions_in_common(&last.outline);
        let symbol = |function: &DefinedFunction| function.header.callee.symbol;
        let last_index = |index: usize| match index < progress.unmoved {
            true => Some(index),
            false => last.outline.function_symbols.get(&symbol(&outline.functions[index])).copied(),
        };
        progress.earlier =
            (0..count).map(|index| Some(bodies[last_index(index)?].clone())).collect();
        progress
    }

    /// Lowers each function that others can call, and then what those call, and so on. Returns for each
    /// function whether it was.
    fn lower_what_is_needed(&mut self, workers: &impl Workers) -> Vec<bool> {
        let outline = &*self.unit.outline;
        let is_visible = |traits: Traits| {
            !traits.contains(Traits::STATIC) && traits.intersects(Traits::EXTERNAL | Traits::KERNEL)
                || traits.contains(Traits::STATIC | Traits::USED)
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
        let source = |index: usize| BodySource::new(self.unit, index);
        let mut jobs = Vec::new();
        for &index in indices {
            let is_untouched = index < self.unmoved && !self.edited.contains(&index);
            match &self.earlier[index] {
                Some(body) if is_untouched && source(index).keeps(body, lowers) => {
                    self.bodies[index] = Some(body.clone());
                }
                _ => jobs.push(index),
            }
        }
        let parsed = AtomicUsize::new(0);
        let run = |job: usize| {
            let index = jobs[job];
            if self.is_refused.load(Ordering::Relaxed) {
                return None;
            }
            source(index).known_result(self.earlier[index].as_ref(), lowers).or_else(|| {
                parsed.fetch_add(usize::from(lowers), Ordering::Relaxed);
                let body = source(index).new_result(lowers);
                if body.refusal.is_some() {
                    self.is_refused.store(true, Ordering::Relaxed);
                }
                Some(body)
            })
        };
        let results: Vec<Option<Arc<Body>>> =
            map_largest_first(workers, jobs.len(), |job| source(jobs[job]).size(), run).collect();
        for (&index, body) in jobs.iter().zip(results) {
            self.bodies[index] = body;
        }
        self.parsed += parsed.into_inner();
    }

    /// The error of the first body whose macros are past a limit. Which bodies the threads got to
    /// must not show, so this goes through those that they left.
    fn first_refusal(&self) -> Option<Diagnostic> {
        if !self.is_refused.load(Ordering::Relaxed) {
            return None;
        }
        self.bodies.iter().enumerate().find_map(|(index, body)| match body {
            Some(body) => body.refusal.clone(),
            None => BodySource::new(self.unit, index).new_result(false).refusal.clone(),
        })
    }
}
