//! Running a program so that it can be stopped.

use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

/// The caller asked to stop, and the program was killed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stopped;

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Runs `command` to its end, or until `stop` returns true.
pub fn run(
    command: &mut Command,
    stop: &dyn Fn() -> bool,
) -> Result<io::Result<Finished>, Stopped> {
    run_or_kill(command, stop).transpose().ok_or(Stopped)
}

fn run_or_kill(command: &mut Command, stop: &dyn Fn() -> bool) -> io::Result<Option<Finished>> {
    // Unlike pipes, files need no reading threads, and a wrapper's children cannot hold them open.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let mut child = command.spawn()?;
    let status = loop {
        let status = child.try_wait()?;
        // Asked second, because Ctrl-C reaches the child too and is then not its fault.
        if stop() {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        }
        match status {
            Some(status) => break status,
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    };
    let contents = |mut file: std::fs::File| {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    };
    Ok(Some(Finished { status, stdout: contents(stdout)?, stderr: contents(stderr)? }))
}
