//! A stage that is one pass on the whole module, and the context that the pass gets.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::databases::{Databases, Purpose};
use crate::analysis::References;
use crate::db::{Db, StageSettings, catch_fault};
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR, Place};
use crate::driver::schedule;
use crate::ir::{Function, Module, Program, Symbol};
use crate::passes::lower::ocl20to12::LoweredFunction;
use crate::passes::module::{ModuleContext, ModulePass, Pointers, Specialization};
use crate::passes::spaces::{self, Instance, Summary, Variant};
use crate::passes::{Pass, Probes, Recipe, lower};
use crate::verify;

pub struct ModuleStage<'a> {
    pub pass: &'static Pass,
    pub program: &'a Program,
    pub recipe: &'a Recipe,
    pub databases: &'a mut Databases,
    /// The database that this stage gets if it asks for one.
    pub database: Purpose,
    /// The last database that a stage has used, which becomes this stage's if it asks for one.
    pub last_database: &'a mut Option<Purpose>,
    pub inference: Option<Inference>,
}

impl ModuleStage<'_> {
    /// The program after the pass. A pass that panics or breaks a function is an error.
    pub fn run(mut self, run: ModulePass) -> Result<Program, Vec<Diagnostic>> {
        let program = self.program;
        let result = catch_fault(|| run(program, &mut self))
            .map_err(|message| self.fault(Place::Module, &format!("panicked: {message}")))?;
        let Some(new) = result? else { return Ok(program.clone()) };
        if self.recipe.verify_each {
            self.verify(&new.module)?;
        }
        Ok(program.with_globals(new.module, &new.copies))
    }

    /// Verifies the functions that the pass has made.
    fn verify(&self, module: &Module) -> Result<(), Vec<Diagnostic>> {
        let old: FxHashSet<_> =
            self.program.module.functions.iter().map(|bound| Arc::as_ptr(&bound.item)).collect();
        let functions = module.functions.iter().map(|bound| &bound.item);
        for function in functions.filter(|function| !old.contains(&Arc::as_ptr(function))) {
            let verdict = verify::function(function, &module.target);
            if let Some(error) = verdict.into_iter().find(Diagnostic::is_error) {
                let what = format!("left invalid IR in `{}`: {}", function.name, error.message);
                return Err(self.fault(Place::Module, &what));
            }
        }
        Ok(())
    }

    fn fault(&self, place: Place, what: &str) -> Vec<Diagnostic> {
        let message = format!("pass `{}` {what}", self.pass.name);
        vec![Diagnostic::error(INTERNAL_ERROR, place, message).note("this is a fault in respin")]
    }
}

impl ModuleContext for ModuleStage<'_> {
    fn options(&self) -> &lower::Options {
        &self.recipe.lowering
    }

    fn any_function(&self, test: fn(&Function) -> bool) -> bool {
        self.program.module.functions.par_iter().any(|function| test(&function.item))
    }

    fn infer_pointers(&mut self, purpose: spaces::Purpose) -> &dyn Pointers {
        // A database cannot be loaded while there is a handle on it.
        self.inference = None;
        let module = &*self.program.module;
        let maker = self.last_database.replace(self.database).filter(|&it| it != self.database);
        let db = self.databases.downstream_of(maker, self.database);
        let references = References::new(module);
        let settings = StageSettings {
            passes: vec![self.pass],
            lowering: self.recipe.lowering.clone(),
            probes: Probes::new(self.recipe, None),
            ..StageSettings::default()
        };
        db.load(module, &references, settings);
        schedule::callees_first(module, &references, db.clone(), |db, index| {
            db.pointer_summary(module.functions[index].item.name, purpose);
        });
        self.inference.insert(Inference { db: db.clone(), purpose })
    }
}

/// A database in which the pointers of all functions are summed up.
pub struct Inference {
    db: Db,
    purpose: spaces::Purpose,
}

impl Pointers for Inference {
    fn summary(&self, function: Symbol) -> Option<&Summary> {
        self.db.pointer_summary(function, self.purpose)
    }

    fn lower(&self, instances: &[&Instance]) -> Vec<Option<Arc<LoweredFunction>>> {
        let lower = |db: &Db, instance: &&Instance| db.lowered_function(instance);
        schedule::each_function(instances, self.db.clone(), |instance| instance.original, lower)
    }

    fn specialize(&self, variants: &[Variant]) -> Vec<Specialization> {
        let specialize = |db: &Db, variant: &Variant| db.specialized_function(variant);
        schedule::each_function(variants, self.db.clone(), |variant| variant.original, specialize)
    }
}
