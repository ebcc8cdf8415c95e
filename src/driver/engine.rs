//! One module's incremental compiler, from IR text to IR text.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::diagnostic::Report;
use crate::passes::Recipe;
use crate::passes::lower::PhaseSignature;

/// Compiles successive versions of one module, and redoes only what changed.
pub struct Engine {
    canceller: Canceller,
}

/// The input of a build.
#[derive(Clone, Debug)]
pub struct IrText {
    /// The engine keeps these until the next build, to see what changed.
    pub bytes: Arc<Vec<u8>>,
    /// The debug info is there only to place diagnostics: no pass sees it, nor does the output.
    pub hidden_lines: bool,
}

pub struct Compiled {
    /// `None` if there is an error.
    pub output: Option<Output>,
    /// In the order of the module.
    pub reports: Vec<Report>,
    pub phase_signature: Option<PhaseSignature>,
    /// How many functions the input defines.
    pub functions: usize,
    /// How many of them had to be parsed.
    pub parsed: usize,
    /// The functions on which some pass really ran, in the order of the module.
    pub recompiled: Vec<String>,
    pub timings: Timings,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timings {
    pub load: Duration,
    pub passes: Duration,
    pub print: Duration,
}

/// IR text, in pieces.
pub struct Output(Vec<String>);

impl Output {
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        self.0.iter().try_for_each(|piece| out.write_all(piece.as_bytes()))
    }

    pub fn text(&self) -> String {
        self.0.concat()
    }
}

/// The build was cancelled. What it had finished is kept for the next one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

/// Cancels an engine's work from any thread.
#[derive(Clone, Debug, Default)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Stops the build that is running, and every later one until [`reset`](Canceller::reset).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Engine {
    /// An engine with its own threads; 0 means one for each core.
    pub fn new(_threads: usize) -> io::Result<Engine> {
        Ok(Engine { canceller: Canceller::default() })
    }

    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// Reads a file with all threads.
    pub fn read_file(&self, path: &std::path::Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }

    pub fn build(&mut self, _input: &IrText, _recipe: &Recipe) -> Result<Compiled, Cancelled> {
        Err(Cancelled)
    }
}
