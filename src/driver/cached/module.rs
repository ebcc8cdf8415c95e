//! Whole modules, by the bytes of their IR.
//!
//! An entry holds reports whose places are not yet looked up in any file. So it serves the same IR
//! under any name, and follows the comments that allow a lint.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use super::{CacheStats, Ingredients, MissReason};
use crate::cache::{Cache, Key, Kind};
use crate::diagnostic::Report;
use crate::driver::Compiled;
use crate::driver::output::{Output, TextSource, ToolChoice};
use crate::ir::encoding;
use crate::passes::lower::PhaseSignature;
use crate::reflect::Reflection;
use crate::toolchain::ClangOptions;

/// In an entry this follows what the writer made, and its length follows it.
#[derive(Serialize, Deserialize)]
pub(super) struct Trailer {
    reports: Vec<Report>,
    phase_signature: Option<PhaseSignature>,
    functions: usize,
    tool_choice: ToolChoice,
    reflection: Option<Reflection>,
}

/// The search for one module.
pub struct Lookup<'a> {
    cache: &'a Cache,
    key: Key,
    ingredients: Ingredients,
}

impl<'a> Lookup<'a> {
    /// `settings` is all that the engine is told. `front_end` made `ir` of `input`.
    pub fn new(
        cache: &'a Cache,
        input: &[u8],
        ir: &[u8],
        settings: &impl Debug,
        front_end: Option<(&ClangOptions, Option<Key>)>,
    ) -> Lookup<'a> {
        let _span = tracing::info_span!("cache", what = "key").entered();
        let digest = Key::of_bytes(ir);
        let (options, clang) = front_end.unzip();
        let settings = Key::of_settings(settings);
        let ingredients = Ingredients {
            compilers: Key::of_settings(&clang),
            options: Key::of_settings(&(settings, options)),
            input: if std::ptr::eq(input, ir) { digest } else { Key::of_bytes(input) },
            ir: digest,
        };
        Lookup { cache, key: Key::of(&("module", settings, digest)), ingredients }
    }

    /// The module from the cache, or else from `compile`, which the cache then gets. A miss is
    /// explained by the last build that had this `name`. A hit gets `text` for its output.
    pub fn get_or<E>(
        self,
        name: Key,
        text: TextSource,
        compile: impl FnOnce(Option<MissReason>) -> Result<Compiled, E>,
    ) -> Result<(Compiled, CacheStats), E> {
        let Lookup { cache, key, ingredients } = self;
        cache.read_ahead(vec![key, name]);
        let found = get(cache, key, text);
        let missed = Some(ingredients.replace_last(cache, name)).filter(|_| found.is_none());
        let stats = CacheStats { is_hit: found.is_some(), missed, ..CacheStats::default() };
        let mut compiled = found.map_or_else(|| compile(missed), Ok)?;
        if !stats.is_hit {
            put(cache, key, &mut compiled);
        }
        Ok((compiled, stats))
    }
}

fn get(cache: &Cache, key: Key, text: TextSource) -> Option<Compiled> {
    let span = tracing::info_span!("cache", what = "module", hit = false).entered();
    let mut bytes = cache.get_shared(key, Kind::Module)?;
    let (rest, length) = bytes.split_last_chunk()?;
    let start = rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?;
    let Trailer { reports, phase_signature, functions, tool_choice, reflection } =
        encoding::decode(&rest[start..])?;
    bytes.truncate(start);
    let output = Some(Output::recalled(bytes, text, reflection, tool_choice));
    span.record("hit", true);
    Some(Compiled { output, reports, phase_signature, functions, ..Compiled::default() })
}

/// Stores a build that has an output. The output keeps its bytes, which had to be put together.
fn put(cache: &Cache, key: Key, compiled: &mut Compiled) -> Option<()> {
    let _span = tracing::info_span!("cache", what = "module").entered();
    let output = compiled.output.as_mut()?;
    let trailer = Trailer {
        reports: compiled.reports.clone(),
        phase_signature: compiled.phase_signature.clone(),
        functions: compiled.functions,
        tool_choice: output.tool_choice,
        reflection: output.reflection_to_store(),
    };
    let encoded = encoding::encode(&trailer)?;
    let trailer_length = u32::try_from(encoded.len()).ok()?;
    let mut bytes = output.take_bytes();
    let output_length = bytes.len();
    bytes.extend(&encoded);
    bytes.extend(trailer_length.to_le_bytes());
    cache.put_bytes(key, Kind::Module, &bytes);
    bytes.truncate(output_length);
    output.set_bytes(bytes);
    Some(())
}
