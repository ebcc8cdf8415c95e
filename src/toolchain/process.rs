//! Running a program so that it can be stopped, and cannot hang for ever.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

const TIMEOUT: &str = "RESPIN_TOOL_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// The caller asked to stop, and the program was killed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Finished {
    /// The first lines of standard error that say something.
    pub fn complaints(&self) -> Vec<String> {
        const LINES_SHOWN: usize = 8;
        const LONGEST_LINE: usize = 400;
        // Stack frames and the long command line would bury the place of a crash.
        let is_noise = |line: &str| {
            line.is_empty()
                || line.starts_with('#')
                || line.starts_with("PLEASE submit")
                || line.contains("Program arguments:")
        };
        let stderr = String::from_utf8_lossy(&self.stderr);
        let lines = stderr.lines().map(str::trim);
        let lines = lines.take_while(|line| !line.starts_with("Stack dump without symbol names"));
        let shown = |line: &str| {
            line.chars().filter(|c| *c == '\t' || !c.is_control()).take(LONGEST_LINE).collect()
        };
        lines.filter(|line| !is_noise(line)).take(LINES_SHOWN).map(shown).collect()
    }
}

/// Runs `command` to its end, or until `stop` returns true. Running out of time is an error.
pub fn run(
    command: &mut Command,
    stop: &dyn Fn() -> bool,
) -> Result<io::Result<Finished>, Stopped> {
    feed(command, &[], stop)
}

/// The same, with `input` as its standard input.
pub fn feed(
    command: &mut Command,
    input: &[u8],
    stop: &dyn Fn() -> bool,
) -> Result<io::Result<Finished>, Stopped> {
    run_or_kill(command, input, stop).transpose().ok_or(Stopped)
}

fn run_or_kill(
    command: &mut Command,
    input: &[u8],
    stop: &dyn Fn() -> bool,
) -> io::Result<Option<Finished>> {
    // Unlike pipes, files need no reading threads, and a wrapper's children cannot hold them open.
    let stdout = temporary(&[])?;
    let stderr = temporary(&[])?;
    let stdin = if input.is_empty() { Stdio::null() } else { temporary(input)?.into() };
    // Symbols make a crash take seconds and leave files behind, and its frames are not shown.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("LLVM_DISABLE_CRASH_REPORT", "1");
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    tracing::debug!("running {command:?}");
    let limit = time_limit()?;
    let Some(status) = wait_or_kill(command.spawn()?, limit, stop)? else { return Ok(None) };
    if !status.success() && stderr.metadata()?.len() == 0 {
        // With the folder full, the program could not even complain of that.
        temporary(&vec![0; 64 << 10])?;
    }
    Ok(Some(Finished { status, stdout: contents(stdout)?, stderr: contents(stderr)? }))
}

/// `None` if it was stopped.
fn wait_or_kill(
    mut child: Child,
    limit: Duration,
    stop: &dyn Fn() -> bool,
) -> io::Result<Option<ExitStatus>> {
    let mut waited = Duration::ZERO;
    let mut last_look = Instant::now();
    loop {
        let status = child.try_wait()?;
        // Asked second, because Ctrl-C reaches the child too and is then not its fault.
        if stop() {
            kill(child)?;
            return Ok(None);
        }
        if status.is_some() {
            return Ok(status);
        }
        if waited > limit {
            kill(child)?;
            let message = format!("it did not finish in {limit:?}, the limit that {TIMEOUT} sets");
            return Err(io::Error::new(io::ErrorKind::TimedOut, message));
        }
        std::thread::sleep(Duration::from_millis(1));
        // A long gap means that both were suspended, as by Ctrl-Z.
        let now = Instant::now();
        waited += (now - last_look).min(Duration::from_secs(1));
        last_look = now;
    }
}

fn kill(mut child: Child) -> io::Result<()> {
    child.kill()?;
    child.wait().map(drop)
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A file without a name, open at its start.
fn temporary(contents: &[u8]) -> io::Result<File> {
    let fill = |mut file: File| file.write_all(contents).and(file.rewind()).map(|()| file);
    tempfile::tempfile().and_then(fill).map_err(in_temporary_folder)
}

/// Says where an error arose, as the program would otherwise get the blame.
pub fn in_temporary_folder(error: io::Error) -> io::Error {
    let folder = std::env::temp_dir();
    let message = format!("cannot write to the temporary folder `{}`: {error}", folder.display());
    io::Error::new(error.kind(), message)
}

fn time_limit() -> io::Result<Duration> {
    let Some(text) = std::env::var_os(TIMEOUT).filter(|text| !text.is_empty()) else {
        return Ok(DEFAULT_TIMEOUT);
    };
    let seconds = text.to_str().and_then(|text| text.parse().ok());
    match seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
        Some(Duration::ZERO) => Ok(Duration::MAX),
        Some(limit) => Ok(limit),
        None => Err(io::Error::other(format!("{TIMEOUT} must be a number of seconds"))),
    }
}
