//! The database's inputs, and keeping them equal to a module.

use std::sync::{Arc, PoisonError, RwLock, RwLockWriteGuard};

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::{Database, Db, lowering};
use crate::analysis::References;
use crate::ir::{Dialect, Function, Module, Signature, Symbol, Target, Variable};
use crate::passes::{Header, Pass, Recipe, lower};

/// A name in the module, and what it stands for. If the module lacks it, every field is empty.
#[salsa::input]
pub struct Global {
    /// Written when the input stops standing for its name, so that its users look again.
    lease: (),
    pub function: Option<Arc<Function>>,
    pub header: Option<Header>,
    pub variable: Option<Arc<Variable>>,
    /// The functions that refer to each other in a cycle with this one, itself included, by name.
    /// Empty if there is no such cycle.
    pub cycle: Arc<[Symbol]>,
    pub uses: lower::Uses,
}

#[salsa::input]
pub struct Settings {
    pub pipeline: Vec<&'static Pass>,
    pub target: Target,
    pub dialect: Dialect,
    pub lowering: lower::Options,
    pub module_facts: lower::ModuleFacts,
    pub verify_each: bool,
}

#[derive(Default)]
pub struct Globals(RwLock<Table>);

#[derive(Default)]
struct Table {
    by_name: FxHashMap<Symbol, Global>,
    /// salsa never frees an input, so those of removed globals serve new ones.
    spare: Vec<Global>,
}

impl Globals {
    fn write(&self) -> RwLockWriteGuard<'_, Table> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The input for a name. One that is absent gets an empty input, so that whoever asked depends on
/// its absence.
pub fn global(db: &dyn Database, name: Symbol) -> Global {
    let globals = &db.shared().globals;
    let known =
        globals.0.read().unwrap_or_else(PoisonError::into_inner).by_name.get(&name).copied();
    let input = known.unwrap_or_else(|| {
        let Table { by_name, spare } = &mut *globals.write();
        let empty =
            || Global::new(db, (), None, None, None, Arc::default(), lower::Uses::default());
        *by_name.entry(name).or_insert_with(|| spare.pop().unwrap_or_else(empty))
    });
    input.lease(db);
    input
}

// These two go by name, so that their answers stay equal when a declaration comes or goes.

#[salsa::tracked]
pub fn variable_named(db: &dyn Database, _: Settings, name: Symbol) -> Option<Arc<Variable>> {
    global(db, name).variable(db).clone()
}

#[salsa::tracked(returns(copy))]
pub fn header_unlike(
    db: &dyn Database,
    _: Settings,
    name: Symbol,
    signature: Signature,
) -> Option<Header> {
    global(db, name)
        .header(db)
        .filter(|header| header.is_definition || !header.signature.is_called_like(&signature))
}

pub fn settings(db: &dyn Database) -> Settings {
    *db.shared().settings.get().expect("a module is loaded before any query runs")
}

/// Sets a field only if it differs, as salsa treats every write as a change.
macro_rules! update {
    ($db:expr, $input:expr, $getter:ident, $setter:ident, $value:expr) => {
        let value = $value;
        if *$input.$getter($db) != value {
            $input.$setter($db).to(value);
        }
    };
}

impl Db {
    /// Makes the inputs equal to `module`, and returns the input of each of its functions.
    pub fn load(
        &mut self,
        module: &Module,
        recipe: &Recipe,
        references: &References,
    ) -> Vec<Global> {
        let pipeline = recipe.pipeline(&module.target);
        let (facts, mut uses) = lowering::survey(module, references, &pipeline, &recipe.lowering);
        let cycles = references.cycles(module.functions.len());
        let settings = *self.shared.settings.get_or_init(|| {
            let (target, options) = (Target::default(), lower::Options::default());
            Settings::new(
                self,
                Vec::new(),
                target,
                module.dialect,
                options,
                lower::ModuleFacts::default(),
                false,
            )
        });
        update!(self, settings, pipeline, set_pipeline, pipeline);
        update!(self, settings, target, set_target, module.target.clone());
        update!(self, settings, dialect, set_dialect, module.dialect);
        update!(self, settings, lowering, set_lowering, recipe.lowering.clone());
        update!(self, settings, module_facts, set_module_facts, facts);
        update!(self, settings, verify_each, set_verify_each, recipe.verify_each);

        self.remove_absent(module);
        for variable in &module.variables {
            let input = global(self, variable.item.name);
            self.set(input, None, Some(variable.item.clone()));
        }
        let load_function = |function: &Arc<Function>| {
            let input = global(self, function.name);
            self.set(input, Some(function.clone()), None);
            let cycle = cycles.get(&function.name).cloned().unwrap_or_default();
            update!(self, input, cycle, set_cycle, cycle);
            update!(self, input, uses, set_uses, uses.remove(&function.name).unwrap_or_default());
            input
        };
        module.functions.iter().map(|bound| &bound.item).map(load_function).collect()
    }

    fn set(&mut self, input: Global, function: Option<Arc<Function>>, data: Option<Arc<Variable>>) {
        update!(self, input, header, set_header, function.as_deref().map(Header::of));
        if function.is_none() {
            update!(self, input, cycle, set_cycle, Arc::<[Symbol]>::default());
            update!(self, input, uses, set_uses, lower::Uses::default());
        }
        update!(self, input, function, set_function, function);
        update!(self, input, variable, set_variable, data);
    }

    fn remove_absent(&mut self, module: &Module) {
        let variables = module.variables.iter().map(|bound| bound.item.name);
        let present: FxHashSet<Symbol> =
            module.functions.iter().map(|bound| bound.item.name).chain(variables).collect();
        let is_gone = |name: &Symbol, input: &mut Global| {
            !present.contains(name)
                && (input.header(self).is_some() || input.variable(self).is_some())
        };
        let gone: Vec<_> = self.shared.globals.write().by_name.extract_if(is_gone).collect();
        for &(_, input) in &gone {
            self.set(input, None, None);
            self.shared.globals.write().spare.push(input);
        }
        // A name that is gone may get any spare input. If that had last changed earlier, a query
        // on the name would seem to have changed then too, and its users would keep old results.
        if !gone.is_empty() {
            let spare = self.shared.globals.write().spare.clone();
            spare.into_iter().for_each(|input| input.set_lease(self).to(()));
        }
    }
}
