//! Reading SPIR-V. A Vulkan module goes to [`shader`], and one for OpenCL becomes the IR that clang
//! would have made:
//!
//! 1. [`features`] refuses a module that is for another environment, and [`index`] notes where each
//!    id is defined and what is said about it.
//! 2. Each function is cut out as a [`stencil`], which knows nothing of the module's ids and lines.
//! 3. [`globals`] translates the types, constants and variables, and [`headers`] the functions'
//!    signatures. Like the steps before, this is done anew in each revision.
//! 4. [`functions`] has [`body`] translate the stencils in parallel. It skips one that is as before,
//!    if its ids still mean the same.
//! 5. The builtins that the bodies call are declared, and the module is verified as a whole.

mod binary;
mod body;
mod constants;
mod decorations;
mod definitions;
mod digests;
mod error;
mod features;
mod functions;
mod globals;
mod headers;
mod index;
mod kernels;
mod lines;
mod literals;
mod locate;
mod opcodes;
mod shader;
mod stencil;
mod symbols;
mod types;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::binary::{RawInstruction, raw_instructions, unchecked_words};
use self::body::{ModuleContext, SourceTraits};
use self::error::{Error, Result};
use self::globals::GlobalScope;
use self::index::Index;
use self::locate::{GlobalPosition, SourceMap};
pub use self::shader::{SharedTranslations, is_shader};
use self::stencil::Stencil;
use crate::builtins::{Builtin, version2_type};
use crate::diagnostic::Diagnostic;
use crate::front::{Revision, Validity};
use crate::ir::{DataLayout, Md, Module, Symbol, Target, Type, escape};
use crate::workers::Workers;

/// The value for each specialisation constant's id, as a user writes it: `true`, `-3`, `0.5`.
pub type SpecConstants = BTreeMap<u32, String>;

const VECTOR_LAYOUT: &str =
    "i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024";

/// Reads successive versions of a module, and translates only the functions that changed.
pub struct Reader {
    previous: functions::PreviousFunctions,
    shader_functions: shader::EarlierFunctions,
}

/// A module as far as it has been read.
#[derive(Default)]
struct ModuleTranslation {
    module: Module,
    /// If any is an error, the module is incomplete.
    diagnostics: Vec<Diagnostic>,
    /// How many definitions had to be translated.
    parsed: usize,
    pinned: Vec<Symbol>,
    source_map: SourceMap,
}

impl Reader {
    pub fn new(shared: Option<Arc<SharedTranslations>>) -> Reader {
        let shader_functions = shader::EarlierFunctions::new(shared);
        Reader { previous: functions::PreviousFunctions::default(), shader_functions }
    }

    /// Reads and verifies a module.
    pub fn read(
        &mut self,
        bytes: &[u8],
        values: &SpecConstants,
        workers: &impl Workers,
    ) -> Revision {
        let mut translation = ModuleTranslation::default();
        if let Err(errors) = self.translate(bytes, values, &mut translation, workers) {
            translation.diagnostics.extend(errors.into_iter().map(Error::into_diagnostic));
        }
        let ModuleTranslation { module, diagnostics, parsed, pinned, source_map } = translation;
        let has_errors = diagnostics.iter().any(Diagnostic::is_error);
        Revision {
            module: Arc::new(module),
            validity: if has_errors { Validity::Invalid } else { Validity::Valid },
            diagnostics,
            pinned,
            parsed,
            locator: Box::new(source_map),
        }
    }

    /// An error in a function goes to `translation`. Any other ends the reading.
    fn translate(
        &mut self,
        bytes: &[u8],
        spec_constants: &SpecConstants,
        translation: &mut ModuleTranslation,
        workers: &impl Workers,
    ) -> std::result::Result<(), Vec<Error>> {
        let words = binary::words(bytes).map_err(|error| vec![error])?;
        if shader::declares_shader(&words) {
            let earlier = &mut self.shader_functions;
            let read = shader::read(words, spec_constants, earlier, translation, workers);
            return read.map_err(|error| vec![error]);
        }
        let features = features::check(&words)?;
        let index = tracing::info_span!("split").in_scope(|| Index::new(&words, features));
        index
            .and_then(|index| self.translate_indexed(&index, spec_constants, translation, workers))
            .map_err(|error| vec![error])
    }

    fn translate_indexed(
        &mut self,
        index: &Index,
        spec_constants: &SpecConstants,
        translation: &mut ModuleTranslation,
        workers: &impl Workers,
    ) -> Result {
        let span = tracing::info_span!("tables").entered();
        let stencils = workers.map(&index.functions, |f| Stencil::of_function(index, &f.words));
        let stencils = stencils.into_iter().collect::<Result<Vec<_>>>()?;
        let module = empty_module(index);
        let context = ModuleContext {
            target: module.target.clone(),
            source: source_traits(index),
            declared: Default::default(),
        };
        let mut globals = GlobalScope::new(index, &context, spec_constants, module)?;
        globals.check_spec_ids()?;
        globals.define_all()?;
        let headers = globals.headers(&stencils)?;
        translation.module = std::mem::take(&mut globals.module);
        translation.map_variables(index, &globals.variable_ids)?;
        drop(span);

        let builtins =
            translation.read_functions(&globals, headers, stencils, &mut self.previous, workers);
        let module = &mut translation.module;
        let version = opencl_version(module, &globals, &builtins);
        set_opencl_version(module, version);
        if globals.allows_contraction() {
            module.metadata.set_named("opencl.enable.FP_CONTRACT", Vec::new());
        }
        if !translation.diagnostics.iter().any(Diagnostic::is_error) {
            translation.diagnostics.extend(crate::verify::whole_module(module, workers));
        }
        Ok(())
    }
}

impl ModuleTranslation {
    /// Notes where each variable stands, given their ids.
    fn map_variables(&mut self, index: &Index, ids: &[binary::Id]) -> Result {
        for (variable, id) in self.module.variables.iter().zip(ids) {
            let position = GlobalPosition {
                word: index.definition(*id)?.at,
                line: index.lines.get(id).copied(),
                places: Arc::default(),
            };
            self.source_map.positions.insert(variable.item.name, position);
        }
        self.source_map.files = index.strings.clone();
        Ok(())
    }
}

fn source_traits(index: &Index) -> SourceTraits {
    let has_generic = index.features.has_generic_pointers;
    SourceTraits {
        size_type: if index.features.is_64_bit { Type::I64 } else { Type::I32 },
        is_opencl1: index.source_version.map_or(!has_generic, |version| version < (2, 0)),
        lacks_generic: index.source_version >= Some((3, 0)) && !has_generic,
    }
}

/// The source's version, unless that is too low for what its instructions became.
fn opencl_version(module: &Module, globals: &GlobalScope, builtins: &[Symbol]) -> (u32, u32) {
    let needs_version2 = globals.has_generic_pointers
        || builtins.iter().any(|name| name.builtin().and_then(Builtin::feature).is_some())
        || module.types.iter().any(|&(_, ty)| version2_type(types::pointer(ty, 0), None).is_some());
    let stated = globals.index.source_version.unwrap_or((1, 2));
    if needs_version2 { stated.max((2, 0)) } else { stated }
}

fn set_opencl_version(module: &mut Module, (major, minor): (u32, u32)) {
    module.target.opencl_version = Some((major, minor));
    let node = Md::tuple([Md::i32(major.into()), Md::i32(minor.into())]);
    module.metadata.set_named("opencl.ocl.version", vec![node.clone()]);
    module.metadata.set_named("opencl.spir.version", vec![node]);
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
