//! Reading OpenCL's SPIR-V into the IR that clang would have made.
//!
//! The module's types, constants and headers are read anew in each revision. Each function is cut
//! out as a stencil that knows nothing of ids and lines, and is translated only if that changed.

mod binary;
mod body;
mod constants;
mod decorations;
mod digests;
mod error;
mod features;
mod functions;
mod globals;
mod headers;
mod index;
mod kernels;
mod lines;
mod locate;
mod stencil;
mod symbols;
mod types;

use std::collections::BTreeMap;
use std::sync::Arc;

use self::body::{Environment, Settings};
use self::error::Result;
use self::globals::Globals;
use self::index::Index;
use self::locate::{Site, SourceMap};
use self::stencil::Stencil;
use self::symbols::Symbols;
use crate::builtins::{version2_builtin, version2_type};
use crate::diagnostic::Diagnostic;
use crate::front::{Revision, Validity};
use crate::ir::{DataLayout, Md, Module, Target, Type, escape};
use crate::workers::Workers;

/// The value for each specialisation constant's id, as a user writes it: `true`, `-3`, `0.5`.
pub type SpecConstants = BTreeMap<u32, String>;

const VECTOR_LAYOUT: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Reads successive versions of a module, and translates only the functions that changed.
#[derive(Default)]
pub struct Reader {
    memory: functions::Memory,
}

/// A module as far as it has been read.
#[derive(Default)]
struct Translation {
    module: Module,
    /// If any is an error, the module is incomplete.
    diagnostics: Vec<Diagnostic>,
    /// How many definitions had to be translated.
    parsed: usize,
    source_map: SourceMap,
}

impl Reader {
    /// Reads and verifies a module.
    pub fn read(
        &mut self,
        bytes: &[u8],
        values: &SpecConstants,
        workers: &impl Workers,
    ) -> Revision {
        let mut translation = Translation::default();
        let read = || {
            let words = binary::words(bytes).map_err(|error| vec![error])?;
            let features = features::check(&words)?;
            let index = tracing::info_span!("split").in_scope(|| Index::new(&words, features));
            let read = |index| self.read_indexed(&index, values, &mut translation, workers);
            index.and_then(read).map_err(|error| vec![error])
        };
        if let Err(errors) = { read }() {
            translation.diagnostics.extend(errors.into_iter().map(|error: error::Error| *error.0));
        }
        let Translation { module, diagnostics, parsed, source_map } = translation;
        let has_errors = diagnostics.iter().any(Diagnostic::is_error);
        Revision {
            module: Arc::new(module),
            validity: if has_errors { Validity::Invalid } else { Validity::Valid },
            diagnostics,
            pinned: Vec::new(),
            parsed,
            locator: Box::new(source_map),
        }
    }

    fn read_indexed(
        &mut self,
        index: &Index,
        spec_constants: &SpecConstants,
        translation: &mut Translation,
        workers: &impl Workers,
    ) -> Result {
        let span = tracing::info_span!("tables").entered();
        let stencils = workers.map(&index.functions, |f| Stencil::of_function(index, &f.words));
        let stencils = stencils.into_iter().collect::<Result<Vec<_>>>()?;
        let module = empty_module(index);
        let implied_version = if index.features.has_generic_pointers { (2, 0) } else { (1, 2) };
        let source_version = index.source_version.unwrap_or((1, 2));
        let settings = Settings {
            size_type: if index.features.is_64_bit { Type::I64 } else { Type::I32 },
            is_version1: index.source_version.unwrap_or(implied_version) < (2, 0),
            lacks_generic: source_version >= (3, 0) && !index.features.has_generic_pointers,
        };
        let target = module.target.clone();
        let environment = Environment { target, settings, declared: Default::default() };
        let mut globals = Globals {
            index,
            environment: &environment,
            spec_constants,
            symbols: Symbols::new(index)?,
            digests: digests::digests(index, spec_constants)?,
            meanings: Default::default(),
            sizes: Default::default(),
            named_types: Default::default(),
            type_names: Default::default(),
            has_generic_pointers: false,
            module,
            variable_ids: Vec::new(),
        };
        globals.check_spec_ids()?;
        globals.define_all()?;
        let headers = globals.headers(&stencils)?;
        translation.module = std::mem::take(&mut globals.module);
        for (variable, id) in translation.module.variables.iter().zip(&globals.variable_ids) {
            let (word, line) = (index.definition(*id)?.at, index.lines.get(id).copied());
            let site = Site { word, line, places: Arc::default() };
            translation.source_map.sites.insert(variable.item.name, site);
        }
        translation.source_map.files = index.strings.clone();
        drop(span);

        let builtins =
            translation.read_functions(&globals, headers, stencils, &mut self.memory, workers);
        let module = &mut translation.module;
        // The source's version may be too low for what its instructions became.
        let needs_version2 = globals.has_generic_pointers
            || builtins.iter().any(|name| version2_builtin(name.as_str()).is_some())
            || module.types.iter().any(|ty| version2_type(types::pointer(ty.1, 0), None).is_some());
        let version = source_version.max(if needs_version2 { (2, 0) } else { (1, 0) });
        module.target.opencl_version = Some(version);
        let node = Md::tuple([Md::i32(version.0.into()), Md::i32(version.1.into())]);
        module.metadata.set_named("opencl.ocl.version", vec![node.clone()]);
        module.metadata.set_named("opencl.spir.version", vec![node]);
        if globals.allows_contraction() {
            module.metadata.set_named("opencl.enable.FP_CONTRACT", Vec::new());
        }
        if !translation.diagnostics.iter().any(Diagnostic::is_error) {
            translation.diagnostics.extend(crate::verify::whole_module(module, workers));
        }
        Ok(())
    }
}

fn empty_module(index: &Index) -> Module {
    let (triple, pointers) =
        if index.features.is_64_bit { ("spir64", "") } else { ("spir", "p:32:32-") };
    let layout_text = format!("e-{pointers}{VECTOR_LAYOUT}");
    let target = Target {
        layout: DataLayout::parse(&layout_text).expect("the layout is clang's"),
        triple: Some(format!("{triple}-unknown-unknown")),
        typed_pointers: true,
        ..Target::default()
    };
    let source_filename = index.source_file.and_then(|id| index.strings.get(&id));
    let source_filename = source_filename.map(|name| escape(name));
    Module { target, source_filename, layout_text: Some(layout_text), ..Module::default() }
}
