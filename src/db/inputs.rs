//! The database's inputs, and keeping them equal to a module.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use macro_rules_attribute::apply;
use parking_lot::RwLock;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Setter;

use super::why::{self, Input, Key, Root, query};
use super::{Database, Db};
use crate::analysis::References;
use crate::cache;
use crate::ir::{Dialect, Function, Module, Signature, Symbol, Target, Variable};
use crate::passes::{Header, Needs, Pass, Probes, lower};

/// A name in the module, and what it stands for. If the module lacks it, every field is empty.
#[salsa::input]
pub struct Global {
    /// Written when the input stops standing for its name, so that its users look again.
    lease: (),
    #[get(stored_function)]
    pub function: Option<Arc<Function>>,
    #[get(stored_header)]
    pub header: Option<Header>,
    #[get(stored_variable)]
    pub variable: Option<Arc<Variable>>,
    /// The functions that refer to each other in a cycle with this one, itself included, by name.
    /// Empty if there is no such cycle.
    #[get(stored_cycle)]
    pub cycle: Arc<[Symbol]>,
    #[get(stored_uses)]
    pub uses: lower::Uses,
}

#[salsa::input]
pub struct Settings {
    #[get(stored_pipeline)]
    pub pipeline: Vec<&'static Pass>,
    #[get(stored_target)]
    pub target: Target,
    #[get(stored_dialect)]
    pub dialect: Dialect,
    #[get(stored_lowering)]
    pub lowering: lower::Options,
    #[get(stored_module_facts)]
    pub module_facts: lower::ModuleFacts,
    #[get(stored_probes)]
    pub probes: Probes,
    /// Stands for all of the above, if results go through the disk cache.
    #[get(stored_cache_key)]
    pub cache_key: Option<cache::Key>,
}

/// Defines the getters, which tell the journal of each read.
macro_rules! getters {
    ($input:ty { $($field:ident = $stored:ident: $ty:ty,)* }) => {
        impl $input {$(
            #[inline]
            pub fn $field(self, db: &dyn Database) -> &$ty {
                why::read(db, || Key::new(stringify!($field)).with(&self));
                self.$stored(db)
            }
        )*}
    };
}

getters!(Global {
    function = stored_function: Option<Arc<Function>>,
    header = stored_header: Option<Header>,
    variable = stored_variable: Option<Arc<Variable>>,
    cycle = stored_cycle: Arc<[Symbol]>,
    uses = stored_uses: lower::Uses,
});

getters!(Settings {
    pipeline = stored_pipeline: Vec<&'static Pass>,
    target = stored_target: Target,
    dialect = stored_dialect: Dialect,
    lowering = stored_lowering: lower::Options,
    module_facts = stored_module_facts: lower::ModuleFacts,
    probes = stored_probes: Probes,
    cache_key = stored_cache_key: Option<cache::Key>,
});

pub type Globals = RwLock<Table>;

#[derive(Default)]
pub struct Table {
    by_name: FxHashMap<Symbol, Global>,
    /// salsa never frees an input, so those of removed globals serve new ones.
    spare: Vec<Global>,
}

/// The input of a function that has a body.
pub fn definition(db: &dyn Database, name: Symbol) -> Option<Global> {
    let input = global(db, name);
    input.header(db).is_some_and(|header| header.is_definition).then_some(input)
}

/// The input for a name. One that is absent gets an empty input, so that whoever asked depends on
/// its absence.
pub fn global(db: &dyn Database, name: Symbol) -> Global {
    let globals = &db.shared().globals;
    let known = globals.read().by_name.get(&name).copied();
    let input = known.unwrap_or_else(|| {
        let Table { by_name, spare } = &mut *globals.write();
        let empty =
            || Global::new(db, (), None, None, None, Arc::default(), lower::Uses::default());
        let input = *by_name.entry(name).or_insert_with(|| spare.pop().unwrap_or_else(empty));
        if let Some(mut journal) = db.shared().journal() {
            journal.name(input, name);
        }
        input
    });
    why::read(db, || Key::lookup(name));
    input.lease(db);
    input
}

// These two go by name, so that their answers stay equal when a declaration comes or goes.

#[apply(query!)]
#[fact(Input)]
#[salsa::tracked]
pub fn variable_named(
    db: &dyn Database,
    settings: Settings,
    name: Symbol,
) -> Option<Arc<Variable>> {
    global(db, name).variable(db).clone()
}

#[apply(query!)]
#[fact(Input)]
#[salsa::tracked(returns(copy))]
pub fn header_unlike(
    db: &dyn Database,
    settings: Settings,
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
        let old = $input.$getter($db);
        if *old != value {
            if let Some(mut journal) = $db.shared.journal() {
                journal.set(Key::new(stringify!($getter)).with(&$input), old.change_to(&value));
            }
            $input.$setter($db).to(value);
        }
    };
}

/// What a database is told beside the module.
#[derive(Default)]
pub struct StageSettings {
    pub passes: Vec<&'static Pass>,
    /// How many function passes the earlier stages have. A profile numbers them all in one row.
    pub passes_before: usize,
    pub lowering: lower::Options,
    pub probes: Probes,
    /// Whether results go through the disk cache, if the database has one.
    pub may_cache: bool,
}

impl Db {
    /// Makes the inputs equal to `module`, and returns the input of each of its functions.
    pub fn load(
        &mut self,
        module: &Module,
        references: &References,
        stage: StageSettings,
    ) -> Vec<Global> {
        assert!(!self.shared.serves_one_build(), "this database was promised one build");
        let mut uses = lower::find_uses(module, references, Needs::of(&stage.passes));
        self.load_settings(module, references, stage);

        self.remove_absent(module);
        for variable in &module.variables {
            let input = global(self, variable.item.name);
            self.set(input, None, Some(variable.item.clone()));
        }
        let mut cycles = references.cycles(module.functions.len());
        let mut inputs = Vec::with_capacity(module.functions.len());
        for function in module.functions.iter().map(|bound| &bound.item) {
            let input = global(self, function.name);
            self.set(input, Some(function.clone()), None);
            update!(
                self,
                input,
                cycle,
                set_cycle,
                cycles.remove(&function.name).unwrap_or_default()
            );
            update!(self, input, uses, set_uses, uses.remove(&function.name).unwrap_or_default());
            inputs.push(input);
        }
        inputs
    }

    fn load_settings(&mut self, module: &Module, references: &References, stage: StageSettings) {
        let StageSettings { passes, passes_before, lowering, probes, may_cache } = stage;
        self.shared.passes_before.store(passes_before, Ordering::Relaxed);
        let Module { target, dialect, .. } = module;
        let facts = lower::ModuleFacts::new(module, references, Needs::of(&passes), &lowering);
        let is_cached =
            may_cache && !passes.is_empty() && self.shared.function_cache.get().is_some();
        let cache_key = is_cached.then(|| {
            let all = (&passes, &lowering, &probes, target, dialect, facts.has_implicit_params);
            cache::Key::of_settings(&all)
        });

        let settings = *self.shared.settings.get_or_init(|| self.blank_settings(*dialect));
        // The device decides whether an earlier stage has lowered the module.
        let old = settings.target(self);
        let is_remade = old.device.is_opencl1() != target.device.is_opencl1();
        let remade_by = is_remade.then(|| Root::Setting("the device".into()));
        if let Some(mut journal) = self.shared.journal() {
            journal.begin_load(remade_by);
        }
        update!(self, settings, probes, set_probes, probes);
        update!(self, settings, pipeline, set_pipeline, passes);
        update!(self, settings, target, set_target, target.clone());
        update!(self, settings, dialect, set_dialect, *dialect);
        update!(self, settings, lowering, set_lowering, lowering);
        update!(self, settings, module_facts, set_module_facts, facts);
        update!(self, settings, cache_key, set_cache_key, cache_key);
    }

    fn blank_settings(&self, dialect: Dialect) -> Settings {
        let StageSettings { passes, lowering, probes, .. } = StageSettings::default();
        let facts = lower::ModuleFacts::default();
        Settings::new(self, passes, Target::default(), dialect, lowering, facts, probes, None)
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
        for &(name, input) in &gone {
            if let Some(mut journal) = self.shared.journal() {
                journal.set(Key::lookup(name), Root::Removed);
            }
            self.set(input, None, None);
            self.shared.globals.write().spare.push(input);
        }
        // A name that is gone may get any spare input. If that had last changed earlier, a query
        // on the name would seem to have changed then too, and its users would keep old results.
        if !gone.is_empty() {
            let spare = self.shared.globals.write().spare.clone();
            for input in spare {
                input.set_lease(self).to(());
            }
        }
    }
}
