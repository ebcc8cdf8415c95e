//! Starting `driver.py`.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use crossbeam_channel::Receiver;
use tempfile::TempDir;

use crate::cli::remote::URL_VARIABLE;

const SOURCE: &str = include_str!("driver.py");

/// Dropping it cancels the work on the cluster.
pub struct Driver {
    pub lines: Receiver<String>,
    child: Child,
    folder: TempDir,
}

pub fn program() -> OsString {
    env::var_os("RESPIN_PYTHON").filter(|it| !it.is_empty()).unwrap_or_else(|| "python3".into())
}

impl Driver {
    /// The shards get the arguments of this process.
    pub fn start(settings: &serde_json::Value) -> io::Result<Driver> {
        // Python imports from the script's folder, and with `-c` from the current one.
        let folder = tempfile::Builder::new().prefix("respin-").tempdir()?;
        let script = folder.path().join("respin_driver.py");
        fs::write(&script, SOURCE)?;
        let mut words = crate::cli::args::command_line().words[2..].to_vec();
        take_option(&mut words, "--scheduler");
        take_option(&mut words, "--shards");
        take_option(&mut words, "--worker-timeout");
        take_option(&mut words, "--stats");
        // Unlike a command line, the environment is hidden from other users.
        let url = take_option(&mut words, "--remote-cache");

        let mut command = Command::new(program());
        command.arg(script).arg(settings.to_string()).arg(env::current_exe()?);
        // A task has one thread of its worker. A later `-j` overrides this one.
        command.arg("-j1").args(words).envs(url.map(|url| (URL_VARIABLE, url)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(File::create(folder.path().join("stderr"))?);
        // Ctrl-C is for this process to handle.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;

        let output = BufReader::new(child.stdout.take().expect("it is a pipe"));
        let (sender, lines) = crossbeam_channel::bounded(64);
        let driver = Driver { lines, child, folder };
        let pass_on =
            move || output.lines().map_while(Result::ok).try_for_each(|it| sender.send(it));
        std::thread::Builder::new().name("driver".into()).spawn(pass_on).map(|_| driver)
    }

    /// The end of its standard error.
    pub fn last_words(&self) -> String {
        let said = fs::read(self.folder.path().join("stderr")).unwrap_or_default();
        let said = String::from_utf8_lossy(&said);
        let lines: Vec<_> = said.lines().collect();
        lines[lines.len().saturating_sub(8)..].join("\n")
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // The kill would reach only a wrapper, and the end of the input would not end what hangs.
        drop(self.child.stdin.take());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Removes each use of an option from arguments that clap has accepted. Returns its last value.
fn take_option(words: &mut Vec<OsString>, name: &str) -> Option<OsString> {
    let mut index = 0;
    let mut value = None;
    while let Some(word) = words.get(index).filter(|word| *word != "--") {
        match word.to_string_lossy().strip_prefix(name) {
            Some("") => value = words.drain(index..index + 2).next_back(),
            Some(rest) if rest.starts_with('=') => {
                value = Some(OsStr::new(&rest[1..]).to_owned());
                words.remove(index);
            }
            _ => index += 1,
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_option_is_taken_in_both_forms_but_not_from_clang() {
        let split = |line: &str| line.split(' ').map(OsString::from).collect::<Vec<_>>();
        let mut words = split("a --shard 1 --shards 2 --shard=3 b -- --shard 4");
        assert_eq!(take_option(&mut words, "--shard"), Some("3".into()));
        assert_eq!(words, split("a --shards 2 b -- --shard 4"));
    }
}
