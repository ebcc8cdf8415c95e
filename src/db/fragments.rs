//! Each finished function in an output format.

use super::inputs::settings;
use super::steps::finished;
use super::{Database, Global, catch_fault};
use crate::back::{Fragment, Writer};
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR, Place};

/// `None` if the input is no function. What the format cannot say is part of the fragment, so the
/// only error is that the writer panicked.
#[salsa::tracked]
pub fn fragment(
    db: &dyn Database,
    input: Global,
    writer: Writer,
) -> Option<Result<Fragment, Box<Diagnostic>>> {
    let function = &finished(db, input).as_ref()?.function;
    let target = settings(db).target(db);
    let dialect = *settings(db).dialect(db);
    let write = || {
        let _span = tracing::info_span!("template", function = %function.name).entered();
        db.shared().rewritten.lock().insert(function.name);
        writer.fragment(function, target, dialect)
    };
    // The modules of a batch have a database each, but get the same bodies from the cache.
    let result = match (db.shared().function_cache.get(), settings(db).cache_key(db)) {
        (Some(cache), Some(settings_key)) if function.is_definition() => {
            catch_fault(|| cache.fragment(function, writer, *settings_key, write))
        }
        _ => catch_fault(write),
    };
    Some(result.map_err(|panic| writer_fault(Place::Global(function.name), &panic).into()))
}

/// The error for a writer that panicked with that message.
pub fn writer_fault(place: Place, panic: &str) -> Diagnostic {
    let error = Diagnostic::error(INTERNAL_ERROR, place, format!("the writer panicked: {panic}"));
    error.note("this is a fault in respin")
}
