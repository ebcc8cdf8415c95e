//! The last step of a build: a fragment for each function of the output, and linking them.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::databases::{Databases, Purpose};
use super::function_stage::{Extent, FunctionStage};
use crate::analysis::References;
use crate::back::{Fragment, Piece, Writer};
use crate::db::{self, Db, Global, StageSettings, catch_fault, writer_fault};
use crate::diagnostic::{Diagnostic, Place};
use crate::driver::fork::Fork;
use crate::driver::workers::CurrentPool;
use crate::ir::{Bound, Function, Module, Program, Symbol, role_metadata};

/// A function's fragment, unless the writer panicked on it.
type Written = Result<Fragment, Box<Diagnostic>>;

/// The output, or the writer's errors. `last` is the last stage of functions, whose database has
/// most of the fragments.
pub fn link(
    program: &mut Program,
    writer: Writer,
    last: &FunctionStage,
    databases: &mut Databases,
) -> Result<Vec<Piece>, Vec<Diagnostic>> {
    let written = fragments(&program.module, writer, last, databases);
    let fragments = written.into_iter().collect::<Result<_, _>>().map_err(|fault| vec![*fault])?;
    role_metadata::encode(Arc::make_mut(&mut program.module));
    catch_fault(|| writer.link(program, fragments, &CurrentPool))
        .map_err(|panic| vec![writer_fault(Place::Module, &panic)])?
}

fn fragments(
    module: &Module,
    writer: Writer,
    last: &FunctionStage,
    databases: &mut Databases,
) -> Vec<Written> {
    let db = databases.get(last.database);
    let names = last.module().functions.iter().map(|function| function.item.name);
    let indices: FxHashMap<Symbol, usize> = names.zip(0..).collect();
    let mut finished = Vec::new();
    let mut remade = Vec::new();
    let mut is_remade = Vec::new();
    for function in &module.functions {
        let is_same = |&&index: &&usize| {
            Arc::ptr_eq(&last.result(db, index, Extent::Finish).function, &function.item)
        };
        let index = indices.get(&function.item.name).filter(is_same);
        match index {
            Some(&index) => finished.push(last.inputs[index]),
            None => remade.push(function.clone()),
        }
        is_remade.push(index.is_none());
    }

    let mut finished = ask_for(db, &finished, writer).into_iter();
    let mut remade = remade_fragments(module, remade, writer, databases).into_iter();
    let next = |is_remade| if is_remade { remade.next() } else { finished.next() };
    is_remade.into_iter().filter_map(next).collect()
}

/// The fragments of functions that a module pass made. They are queries too, in a database of their
/// own.
fn remade_fragments(
    module: &Module,
    functions: Vec<Bound<Function>>,
    writer: Writer,
    databases: &mut Databases,
) -> Vec<Written> {
    if functions.is_empty() {
        return Vec::new();
    }
    let target = module.target.clone();
    let part = Module { functions, target, dialect: module.dialect, ..Module::default() };
    let db = databases.get_or_make(Purpose::Fragments);
    let inputs = db.load(&part, &References::new(&part), StageSettings::default());
    ask_for(db, &inputs, writer)
}

fn ask_for(db: &Db, inputs: &[Global], writer: Writer) -> Vec<Written> {
    let db = db.clone();
    Fork::run(|fork| {
        let fragment = |db: &mut Db, &input: &Global| {
            fork.job(|| db::fragment(db, input, writer).clone().expect("the input is a function"))
        };
        inputs.par_iter().map_with(db, fragment).collect()
    })
}
