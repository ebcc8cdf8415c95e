//! Servers on loopback, for as long as a test needs them.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use crate::sandbox::{Sandbox, eventually};
use crate::support::project;

/// Dropping it kills it.
pub struct Process(pub Child);

impl Process {
    /// Its output goes to the file `log`.
    pub fn start(sandbox: &Sandbox, log: &str, command: &mut Command) -> Process {
        let log = File::create(sandbox.path(log)).unwrap();
        command.stdin(Stdio::null()).stdout(log.try_clone().unwrap()).stderr(log);
        Process(command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")))
    }

    /// Starts a server on a free port, and waits until it listens.
    pub fn serve(sandbox: &Sandbox, log: &str, command: impl Fn(u16) -> Command) -> (Process, u16) {
        // Another test may take the port first.
        for _ in 0..3 {
            let port = listener().1;
            let mut server = Process::start(sandbox, log, &mut command(port));
            let is_up = eventually(|| match server.0.try_wait().unwrap() {
                Some(_) => Some(false),
                None => TcpStream::connect(("127.0.0.1", port)).ok().map(|_| true),
            });
            if is_up == Some(true) {
                return (server, port);
            }
        }
        panic!("{}", sandbox.read(log));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A URL on which nobody listens. As a proxy, it stops whatever is sent through it.
pub fn dead_end() -> &'static str {
    static CONNECTION: LazyLock<(TcpListener, TcpStream, String)> = LazyLock::new(|| {
        let (listener, port) = listener();
        // Nobody listens on the port of a connection, and nobody else can take it.
        let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        let url = format!("http://{}", stream.local_addr().unwrap());
        (listener, stream, url)
    });
    let (_, _, url) = &*CONNECTION;
    url
}

pub fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

/// Leaves a command none of the user's proxies, credentials and settings. If it runs Python, that
/// is kept on loopback, and its attempts to leave are in the file `stray`.
pub fn isolate<'a>(command: &'a mut Command, sandbox: &Sandbox) -> &'a mut Command {
    command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    command.env("HOME", sandbox.path("")).env("TMPDIR", sandbox.path(""));
    command.env("PYTHONPATH", project("tests/external/python")).env("PYTHONDONTWRITEBYTECODE", "1");
    command.env("STRAY_LOG", sandbox.path("stray")).current_dir(sandbox.path(""))
}

/// A program that `tests/external/python/install` installs, with the words of `line`.
pub fn python_tool(sandbox: &Sandbox, name: &str, line: &str) -> Command {
    let mut command = Command::new(project("target/python/bin").join(name));
    isolate(&mut command, sandbox).args(line.split_whitespace());
    command
}

pub fn redis(sandbox: &Sandbox, options: &str) -> (Process, u16) {
    Process::serve(sandbox, "redis.log", |port| {
        let line = format!("--bind 127.0.0.1 --port {port} {options} --save");
        let mut command = Command::new("redis-server");
        isolate(&mut command, sandbox).args(line.split_whitespace()).arg("");
        command
    })
}
