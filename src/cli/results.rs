//! The files that the results of `compile` and `watch` go to.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::console::Console;
use super::depfile::Depfile;
use super::errors::{Fallible, wrong_call};
use super::output::{self, Guard, OutputFile, Product, Replaced, StagedFile};
use super::streams::DASH;
use crate::config::Named;
use crate::driver::{Build, Format, Located, Location, Preprocessed};
use crate::report;

#[derive(Args)]
pub struct ResultArgs {
    /// Where to write the result; `-` is standard output, the default of `compile`
    #[arg(short, long, value_name = "FILE", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// The output's format [default: by its extension, or spv for a shader, or the device's, or ll]
    #[arg(long, value_name = "FORMAT")]
    emit: Option<Named<Format>>,
    // Where `respell` puts `-MD` and its kin.
    #[arg(long = "MD", hide = true)]
    depfile: Vec<OsString>,
    /// Write each kernel's arguments and memory, or a shader's interface, as JSON
    #[arg(long, value_name = "FILE")]
    reflect: Option<PathBuf>,
    /// Write the signature of the module's coarse phase
    #[arg(long, value_name = "FILE", help_heading = "Lowering")]
    emit_phase_signature: Option<PathBuf>,
    /// Append one line of JSON for each build
    #[arg(long, value_name = "FILE", help_heading = "Reports")]
    stats: Option<PathBuf>,
}

pub struct Results {
    /// `None` if it is left to the input and the device.
    pub format: Option<Format>,
    pub module: OutputFile,
    pub signature: Option<OutputFile>,
    pub reflection: Option<OutputFile>,
    stats: Option<OutputFile>,
    depfile: Option<(Depfile, OutputFile)>,
}

impl ResultArgs {
    /// `product` is what goes to the output. A depfile may be asked for among `clang_arguments` too.
    pub fn claim(
        &self,
        product: Product,
        input: &Path,
        clang_arguments: &[OsString],
        guard: &Guard,
    ) -> Fallible<Results> {
        let path = self.output.as_deref().unwrap_or(Path::new(DASH));
        let format = match product {
            Product::Module => output::choose_format(path, self.emit.map(|Named(format)| format)),
            _ => Ok(Some(Format::Ir)),
        };
        let module = guard.claim(product, path);
        // Of two complaints, that about a file which exists is the graver.
        let (module, format) = match (module, format) {
            (Ok(module), Ok(format)) => (module, format),
            (Err(_), Err(error)) if !path.exists() => return Err(error),
            (Err(error), _) | (_, Err(error)) => return Err(error),
        };
        let signature = self.emit_phase_signature.as_deref();
        let mut depfile = None;
        let words = self.depfile.iter().chain(clang_arguments);
        if let Some(request) = Depfile::requested(words, input, path) {
            let file = guard.claim(Product::Depfile, &request.path)?;
            depfile = Some((request, file));
        }
        Ok(Results {
            depfile,
            format,
            module,
            reflection: guard.claim_if_given(Product::Reflection, self.reflect.as_deref())?,
            signature: guard.claim_if_given(Product::PhaseSignature, signature)?,
            stats: guard.claim_if_given(Product::Statistics, self.stats.as_deref())?,
        })
    }
}

impl Results {
    /// Keeps the module apart from the reflection and `others`.
    pub fn check_streams<'a>(
        &'a self,
        others: impl Iterator<Item = &'a OutputFile>,
    ) -> Fallible<()> {
        let depfile = self.depfile.iter().map(|(_, file)| file);
        let on_stdout =
            self.reflection.iter().chain(depfile).chain(others).find(|it| it.is_stdout());
        let Some(other) = on_stdout.filter(|_| self.module.is_stdout()) else { return Ok(()) };
        let role = other.product().role();
        let message = format!("the output and {role} cannot both go to standard output");
        Err(wrong_call(self.module.path(), message).help("name a file with `-o`").into())
    }

    /// Keeps binary output off a terminal.
    pub fn check_terminal(&self, format: Format) -> Fallible<()> {
        if !(format.language().is_binary() && self.module.is_terminal()) {
            return Ok(());
        }
        let error = wrong_call(self.module.path(), "binary output is not written to a terminal");
        Err(error.help("name a file with `-o`, or ask for text with `--emit ll`").into())
    }

    /// Replaces no file unless all can be written.
    pub fn write(&self, input: &Path, build: &Build, console: Console) -> Fallible<Vec<Replaced>> {
        let Some(output) = &build.output else { return Ok(Vec::new()) };
        if output.is_shader() {
            self.check_terminal(Format::SpirV)?;
        }
        let _span = tracing::info_span!("write").entered();
        // The signature goes first: a coarse phase whose writes were folded is useless without it.
        let mut staged = Vec::new();
        match (&self.signature, &build.phase_signature) {
            (Some(file), Some(signature)) => {
                staged.extend(file.stage_if_changed(signature.to_text().as_bytes())?);
            }
            (Some(file), None) => _ = console.report(&[no_signature(input, file.path())]),
            (None, _) => {}
        }
        // So does the reflection, for whoever loads the module as soon as it changes.
        if let Some(file) = &self.reflection {
            staged.extend(file.stage_if_changed(output.reflection().to_json().as_bytes())?);
        }
        staged.extend(self.stage_depfile(input, build)?);
        staged.push(self.module.stage(&|out| output.write_to(out))?);
        staged.into_iter().map(StagedFile::commit).collect()
    }

    /// The same for source that was only preprocessed.
    pub fn write_preprocessed(&self, input: &Path, done: &Preprocessed) -> Fallible<Vec<Replaced>> {
        let Some(text) = &done.text else { return Ok(Vec::new()) };
        let depfile = self.stage_depfile(input, &done.build)?;
        let output = self.module.stage(&|out| out.write_all(text))?;
        depfile.into_iter().chain([output]).map(StagedFile::commit).collect()
    }

    fn stage_depfile(&self, input: &Path, build: &Build) -> Fallible<Option<StagedFile>> {
        let Some((depfile, file)) = &self.depfile else { return Ok(None) };
        file.stage_if_changed(&depfile.text(input, &build.dependencies))
    }

    /// Appends the build's statistics.
    pub fn log(&self, build: &Build, is_ok: bool, time: Duration) -> Fallible<()> {
        let Some(file) = &self.stats else { return Ok(()) };
        file.append_line(&report::stats_line(is_ok, &build.stats, time))
    }
}

fn no_signature(input: &Path, path: &Path) -> Located {
    let message = format!("`{}` was not written", path.display());
    Located::warning("no-phase-signature", Location::file(input), message)
        .note("the module has no coarse phase, or the cross-phase pass did not run")
}
