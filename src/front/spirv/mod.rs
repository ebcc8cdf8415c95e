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
use self::locate::{Atlas, Site};
use self::stencil::Stencil;
use self::symbols::Symbols;
use crate::builtins::{version2_builtin, version2_type};
use crate::diagnostic::{Diagnostic, Report};
use crate::ir::{DataLayout, Md, Module, Target, Type, escape};
use crate::workers::Workers;

/// The value for each specialisation constant's id, as a user writes it: `true`, `-3`, `0.5`.
pub type SpecConstants = BTreeMap<u32, String>;

const VECTOR_LAYOUT: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Reads successive versions of a module, and translates only the functions that changed.
pub struct Reader {
    memory: functions::Memory,
}

/// One version of a module.
#[derive(Default)]
pub struct Revision {
    pub module: Module,
    /// If any is an error, the module is incomplete.
    pub diagnostics: Vec<Diagnostic>,
    /// How many definitions had to be translated.
    pub parsed: usize,
    atlas: Atlas,
}

impl Revision {
    /// The diagnostics with their source lines, in the order of the file. One that has no line
    /// names its function and its word offset instead.
    pub fn locate(&self, diagnostics: Vec<Diagnostic>) -> Vec<Report> {
        self.atlas.locate(diagnostics)
    }
}

impl Reader {
    pub fn new() -> Reader {
        Reader { memory: functions::Memory::default() }
    }

    /// Reads and verifies a module.
    pub fn read(
        &mut self,
        bytes: &[u8],
        values: &SpecConstants,
        workers: &impl Workers,
    ) -> Revision {
        let mut revision = Revision::default();
        let read = || {
            let words = binary::words(bytes).map_err(|error| vec![error])?;
            let features = features::check(&words)?;
            let index = tracing::info_span!("split").in_scope(|| Index::new(&words, features));
            let read = |index| self.read_indexed(&index, values, &mut revision, workers);
            index.and_then(read).map_err(|error| vec![error])
        };
        if let Err(errors) = { read }() {
            revision.diagnostics.extend(errors.into_iter().map(|error: error::Error| *error.0));
        }
        revision
    }

    fn read_indexed(
        &mut self,
        index: &Index,
        spec_constants: &SpecConstants,
        revision: &mut Revision,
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
        revision.module = std::mem::take(&mut globals.module);
        for (variable, id) in revision.module.variables.iter().zip(&globals.variable_ids) {
            let (word, line) = (index.definition(*id)?.at, index.lines.get(id).copied());
            let site = Site { word, line, places: Arc::default() };
            revision.atlas.sites.insert(variable.item.name, site);
        }
        revision.atlas.files = index.strings.clone();
        drop(span);

        let builtins =
            revision.read_functions(&globals, headers, stencils, &mut self.memory, workers);
        let module = &mut revision.module;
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
        if !revision.diagnostics.iter().any(Diagnostic::is_error) {
            revision.diagnostics.extend(crate::verify::whole_module(module, workers));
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
