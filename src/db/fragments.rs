//! Each finished function in an output format.

use super::inputs::settings;
use super::steps::finished;
use super::{Database, Global};
use crate::back::{Fragment, Writer};

#[salsa::tracked]
pub fn fragment(db: &dyn Database, input: Global, writer: Writer) -> Option<Fragment> {
    let function = &finished(db, input).as_ref()?.function;
    let write = || {
        let _span = tracing::info_span!("template", function = %function.name).entered();
        writer.fragment(function, settings(db).target(db), *settings(db).dialect(db))
    };
    // The modules of a batch have a database each, but get the same bodies from the cache.
    Some(match (db.shared().function_cache.get(), settings(db).cache_key(db)) {
        (Some(cache), Some(settings_key)) if function.is_definition() => {
            cache.fragment(function, writer, *settings_key, write)
        }
        _ => write(),
    })
}
