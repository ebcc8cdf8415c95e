//! A folder in which tests run the binary as a user would. Both tiers use it.
#![allow(dead_code, reason = "each tier uses a part")]

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

/// What a finished command did.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Sandbox {
        let sandbox = Sandbox::new();
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    /// Saves as careful editors do, by renaming a finished copy into place.
    pub fn save(&self, name: &str, text: impl AsRef<[u8]>) {
        self.write("draft", text);
        fs::rename(self.path("draft"), self.path(name)).unwrap();
    }

    /// Writes a shell script. The shell does it, as a file that this process has open for writing
    /// while another test forks cannot be run.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        self.write(name, "");
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"rm "$0"; printf '#!/bin/sh\n%s\n' "$1" >"$0"; chmod +x "$0""#]);
        assert!(shell.arg(self.path(name)).arg(body).status().unwrap().success());
        self.path(name)
    }

    /// A file's text, which is empty if there is no such file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("")).unwrap();
        let mut names: Vec<_> =
            entries.map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// The text of every file in a folder, by its path there.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
        let read = |file: walkdir::DirEntry| {
            let name = file.path().strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
            (name, String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned())
        };
        entries.filter(|entry| entry.file_type().is_file()).map(read).collect()
    }

    /// Runs a batch that must succeed, with the cache in `cache`, and returns its statistics.
    #[track_caller]
    pub fn batch(&self, line: &str) -> Value {
        self.run(&format!("batch --cache cache --stats stats {line}")).fails(0, " 0 failed");
        json_lines(&self.read("stats")).pop().unwrap()
    }

    /// `respin` with the words of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_respin"));
        command.args(line.split_whitespace()).current_dir(self.path("")).stdin(Stdio::null());
        command
    }

    pub fn run(&self, line: &str) -> Ran {
        Ran::of(&mut self.command(line))
    }

    /// Starts `respin watch`, writing `out.ll`, `stats` and `stderr`.
    pub fn watch(&self, line: &str) -> Watch<'_> {
        self.watch_with(line, |_| {})
    }

    pub fn watch_with(&self, line: &str, adjust: impl FnOnce(&mut Command)) -> Watch<'_> {
        let mut command = self.command(&format!("watch -o out.ll --stats stats {line}"));
        adjust(command.stderr(fs::File::create(self.path("stderr")).unwrap()));
        Watch { sandbox: self, child: command.spawn().unwrap(), seen: 0 }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let (stdout, stderr) = (text(output.stdout), text(output.stderr));
        Ran { status: output.status.code().expect(&stderr), stdout, stderr }
    }

    /// The output of a command that must have succeeded in silence.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!((self.status, &*self.stderr), (0, ""));
        self.stdout
    }

    #[track_caller]
    pub fn fails(&self, status: i32, message: &str) {
        assert!(self.status == status && self.stderr.contains(message), "{self:#?}");
        assert_eq!(self.stdout, "");
    }

    pub fn diagnostics(&self) -> Vec<Value> {
        json_lines(&self.stderr)
    }
}

/// The complete lines of `text`.
pub fn json_lines(text: &str) -> Vec<Value> {
    let lines = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    lines.map(|line| serde_json::from_str(line).expect(line)).collect()
}

/// `FILE:LINE:COLUMN` of a diagnostic in JSON.
pub fn place(json: &Value) -> String {
    format!("{}:{}:{}", json["file"].as_str().unwrap(), json["line"], json["column"])
}

/// Waits for something that must happen. The limit only keeps a failure from hanging.
pub fn eventually<T>(mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + Duration::from_secs(60);
    while Instant::now() < deadline {
        if let Some(result) = poll() {
            return Some(result);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    None
}

pub fn signal(child: &Child, name: &str) {
    let kill = format!("kill -{name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

pub struct Watch<'a> {
    sandbox: &'a Sandbox,
    child: Child,
    seen: usize,
}

impl Watch<'_> {
    pub fn builds(&self) -> Vec<Value> {
        json_lines(&self.sandbox.read("stats"))
    }

    /// The statistics of the build after the last one that was waited for.
    #[track_caller]
    pub fn next(&mut self) -> Value {
        self.seen += 1;
        self.expect(|| self.builds().into_iter().nth(self.seen - 1))
    }

    /// Waits until the latest build is a new one that succeeded with `text` in its output.
    #[track_caller]
    pub fn outputs(&mut self, text: &str) {
        self.settles(true, || self.sandbox.read("out.ll").contains(text));
    }

    /// Waits until the latest build is a new one that failed, and `message` has been shown.
    #[track_caller]
    pub fn fails(&mut self, message: &str) {
        self.settles(false, || self.sandbox.read("stderr").contains(message));
    }

    #[track_caller]
    fn settles(&mut self, ok: bool, is_done: impl Fn() -> bool) {
        self.seen = self.expect(|| {
            let (is_done, builds) = (is_done(), self.builds());
            (is_done && builds.len() > self.seen && builds.last()?["ok"] == ok)
                .then_some(builds.len())
        });
    }

    #[track_caller]
    pub fn expect<T>(&self, poll: impl FnMut() -> Option<T>) -> T {
        let Some(result) = eventually(poll) else {
            panic!("{}{}", self.sandbox.read("stats"), self.sandbox.read("stderr"));
        };
        result
    }

    pub fn stop(mut self, name: &str) -> ExitStatus {
        signal(&self.child, name);
        self.child.wait().unwrap()
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A module whose function `f` returns `value`, beside one that never changes.
pub fn returning(value: impl std::fmt::Display) -> String {
    format!(
        "define i32 @f() {{\n  ret i32 {value}\n}}\n\n\
         define i32 @other(i32 %x) {{\n  %y = add i32 %x, 1\n  ret i32 %y\n}}\n"
    )
}

/// A coarse phase that writes `value` to slot 0, or a pixel phase that reads it.
pub fn phase(value: Option<&str>) -> String {
    let (kind, body) = match value {
        Some(value) => (
            "coarse",
            format!("call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float {value}, i32 0)"),
        ),
        None => (
            "pixel",
            "%a = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 0)\n  call void @sink(float %a)"
                .into(),
        ),
    };
    format!(
        "declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)\n\
         declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)\n\
         declare void @sink(float)\n\
         define void @main() {{\n  {body}\n  ret void\n}}\n\
         !{kind}_phase = !{{!0}}\n!igc.functions = !{{!1}}\n\
         !0 = !{{ptr @main}}\n!1 = !{{ptr @main, !2}}\n!2 = !{{!3}}\n\
         !3 = !{{!\"function_type\", i32 0}}\n"
    )
}
