//! An engine's databases: one for each stage that needs one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Canceller;
use crate::db::{Db, FunctionCache};

/// What a database is for. A stage keeps its database when other stages come or go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// The stage of functions that has so many others before it.
    Functions(usize),
    /// The module pass with that name, where it has run so often before.
    Module(&'static str, usize),
    /// The lints, if no stage of functions gets the input as it was read.
    Lints,
    /// The fragments of the functions that a module pass made last.
    Fragments,
}

/// A database takes a twentieth of a small build to make, so none is made before it is needed.
pub struct Databases {
    made: BTreeMap<Purpose, Db>,
    canceller: Canceller,
    function_cache: Option<Arc<FunctionCache>>,
    records_causes: bool,
}

impl Databases {
    pub fn new(canceller: Canceller, function_cache: Option<Arc<FunctionCache>>) -> Databases {
        Databases { made: BTreeMap::new(), canceller, function_cache, records_causes: false }
    }

    pub fn get_or_make(&mut self, purpose: Purpose) -> &mut Db {
        let db = self.made.entry(purpose).or_insert_with(|| {
            let db = Db::new(self.canceller.0.clone());
            if let (Purpose::Functions(_), Some(cache)) = (purpose, &self.function_cache) {
                db.use_function_cache(cache.clone());
            }
            db
        });
        if self.records_causes && purpose.runs_passes() {
            db.record_causes();
        }
        db
    }

    /// The database of a stage that has run.
    pub fn get(&self, purpose: Purpose) -> &Db {
        &self.made[&purpose]
    }

    /// The database for a stage whose module is what the stage with the database `maker` made.
    /// `--why` can then follow a change from one into the other.
    pub fn downstream_of(&mut self, maker: Option<Purpose>, purpose: Purpose) -> &mut Db {
        let maker = maker.map(|maker| self.get(maker).clone());
        let db = self.get_or_make(purpose);
        if let Some(maker) = maker {
            db.inherit_causes(&maker);
        }
        db
    }

    /// Those of the stages of functions come first.
    pub fn all(&self) -> Vec<&Db> {
        self.made.values().collect()
    }

    /// Has each database keep a journal, from its next use on.
    pub fn record_causes(&mut self) {
        self.records_causes = true;
    }
}

impl Purpose {
    fn runs_passes(self) -> bool {
        matches!(self, Purpose::Functions(_) | Purpose::Module(..))
    }
}
