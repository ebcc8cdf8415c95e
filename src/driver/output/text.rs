//! The IR text of an output that is not text itself.

use std::sync::Arc;

use super::contents::joined;
use crate::back::Writer;
use crate::driver::workers::CurrentPool;
use crate::driver::{Canceller, Engine, Goal, Resources, fork};
use crate::front::Input;
use crate::ir::{Bound, Function, Module, Program};
use crate::passes::Recipe;
use crate::workers::Workers;

/// The module's own dialect, in which all IR can be printed.
const PRINTER: Writer = Writer::LlvmText { version: None };

/// Where an output's text comes from.
pub enum TextSource {
    /// The output is text.
    Contents,
    /// The text had to be made anyway, as for `llvm-as`.
    Kept(Vec<u8>),
    /// It can be printed from what the writer was given.
    Program { program: Program, pool: Arc<rayon::ThreadPool> },
    /// The cache keeps only what the writer made. But the same input gives the same program again.
    Input { input: Input, recipe: Box<Recipe>, pool: Arc<rayon::ThreadPool> },
}

impl TextSource {
    /// For what `writer` makes of a program.
    pub fn of_program(writer: Writer, program: &Program, pool: &Arc<rayon::ThreadPool>) -> Self {
        if writer.writes_text() {
            return TextSource::Contents;
        }
        TextSource::Program { program: program.clone(), pool: pool.clone() }
    }

    /// For what the cache has of a build that ends in `writer`.
    pub fn of_input(writer: Writer, input: &Input, recipe: &Recipe, resources: &Resources) -> Self {
        if writer.writes_text() {
            return TextSource::Contents;
        }
        let pool = resources.pool.clone();
        TextSource::Input { input: input.clone(), recipe: Box::new(recipe.clone()), pool }
    }
}

pub fn print(program: &Program, pool: &rayon::ThreadPool) -> Vec<u8> {
    let Module { functions, target, dialect, .. } = &*program.module;
    fork::install(pool, || {
        let fragment =
            |function: &Bound<Function>| PRINTER.fragment(&function.item, target, *dialect);
        let fragments = CurrentPool.map(functions, fragment);
        let pieces = PRINTER.link(program, fragments, &CurrentPool);
        joined(&pieces.expect("a module's own dialect can say all of it"))
    })
}

pub fn compile(input: &Input, recipe: &Recipe, pool: &Arc<rayon::ThreadPool>) -> Vec<u8> {
    let mut engine = Engine::with(&Resources::without_cache(pool.clone()), Canceller::default());
    engine.build_only_once();
    let compiled = engine.run(input, recipe, Goal::Output(PRINTER)).expect("nobody cancels");
    compiled.output.expect("this input and recipe gave an output before").take_bytes()
}
