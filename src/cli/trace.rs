//! `--trace`.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// Records the process's spans until it is finished, which any thread may do.
pub struct Trace {
    pub path: PathBuf,
    guard: Mutex<Option<FlushGuard>>,
    error: Arc<OnceLock<io::Error>>,
}

impl Trace {
    pub fn start(path: &Path) -> io::Result<Trace> {
        let error = Arc::default();
        let file = Forgiving { file: File::create(path)?, error: Arc::clone(&error) };
        let builder = ChromeLayerBuilder::new().include_args(true).include_locations(false);
        let (layer, guard) = builder.writer(file).build();
        // salsa has a span for each query.
        let ours = Targets::new().with_target("respin", LevelFilter::INFO);
        tracing::subscriber::set_global_default(
            tracing_subscriber::registry().with(layer).with(ours),
        )
        .map_err(io::Error::other)?;
        Ok(Trace { path: path.to_owned(), guard: Mutex::new(Some(guard)), error })
    }

    /// Completes the file.
    pub fn finish(&self) -> Result<(), &io::Error> {
        // Whoever comes second waits for the lock, and so for the file.
        *self.guard.lock().unwrap_or_else(PoisonError::into_inner) = None;
        self.error.get().map_or(Ok(()), Err)
    }
}

/// Keeps the first error for later, because tracing-chrome would panic on it.
struct Forgiving {
    file: File,
    error: Arc<OnceLock<io::Error>>,
}

impl Write for Forgiving {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Err(error) = self.file.write_all(bytes) {
            let _ = self.error.set(error);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
