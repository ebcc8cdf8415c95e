//! From a keystroke in OpenCL C to its diagnostics, against clangd and `clang -fsyntax-only`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::editor::{Editor, uri};
use crate::process::median_of;
use crate::program::Program;
use crate::{Args, Fallible, median, ms};

/// A line that is typed. Each keystroke puts another number in place of its `@`.
struct Typing {
    title: &'static str,
    spot: Spot,
    line: &'static str,
    is_error: bool,
}

#[derive(Clone, Copy)]
enum Spot {
    FirstLine,
    BeforeFirstBody,
    InLastBody,
    LastLine,
}

const TYPINGS: &[Typing] = &[
    Typing {
        title: "in a body",
        spot: Spot::InLastBody,
        line: "volatile int typed = @;",
        is_error: false,
    },
    Typing {
        title: "in a body, with a warning",
        spot: Spot::InLastBody,
        line: "char typed = 1000@;",
        is_error: false,
    },
    Typing {
        title: "in a body, with an error",
        spot: Spot::InLastBody,
        line: "int typed = unknown@;",
        is_error: true,
    },
    Typing {
        title: "in a body, with an open brace",
        spot: Spot::InLastBody,
        line: "if (@) {",
        is_error: true,
    },
    Typing {
        title: "outside functions",
        spot: Spot::LastLine,
        line: "constant int typed = @;",
        is_error: false,
    },
    Typing {
        title: "in a macro",
        spot: Spot::BeforeFirstBody,
        line: "#define TYPED @",
        is_error: false,
    },
    Typing {
        title: "in a macro before the headers",
        spot: Spot::FirstLine,
        line: "#define TYPED @",
        is_error: false,
    },
];

/// The file is built with the options of the first `--source`, if there is one.
pub fn run(args: &Args, file: &Path) -> Fallible {
    println!("\n{} in the editor", file.display());
    let program = match args.source.first() {
        Some(set) => Program { file: file.canonicalize()?, ..Program::all(args, set)?.remove(0) },
        None => Program::of_file(args, file)?,
    };
    let ours = time_typings(args, &program, &mut program.respin(args, "lsp"))?;

    let scratch = tempfile::tempdir()?;
    Program::write_database(std::slice::from_ref(&program), scratch.path())?;
    let mut clangd = Command::new(&args.clangd);
    clangd.arg("--compile-commands-dir").arg(scratch.path());
    clangd.args(["--background-index=0", "--clang-tidy=0"]).stderr(Stdio::null());
    let clangds = time_typings(args, &program, &mut clangd)?;

    let syntax_only = median_of(args.runs, &mut program.clang_syntax_only(args))?;
    for ((typing, ours), clangds) in TYPINGS.iter().zip(ours).zip(clangds) {
        println!(
            "  {:30} {:>8}; {:5.1}x as fast as clangd ({}), {:.0}x as clang -fsyntax-only ({})",
            typing.title,
            ms(ours),
            clangds.div_duration_f64(ours),
            ms(clangds),
            syntax_only.div_duration_f64(ours),
            ms(syntax_only),
        );
    }
    Ok(())
}

/// The median time of each.
fn time_typings(args: &Args, program: &Program, server: &mut Command) -> Fallible<Vec<Duration>> {
    let text = std::fs::read_to_string(&program.file)?;
    let lines: Vec<&str> = text.lines().collect();
    let uri = uri(&program.file);
    let capabilities = json!({"textDocument": {"publishDiagnostics": {"versionSupport": true}}});
    let mut editor = Editor::start(server, capabilities);
    editor.open(&uri, &text);
    editor.diagnostics(&uri);
    let mut medians = Vec::new();
    for typing in TYPINGS {
        let at = typing
            .spot
            .line(&lines)
            .ok_or("there is no function with its braces on lines of their own")?;
        let mut times = Vec::new();
        for run in 0..args.runs {
            let line = typing.line.replace('@', &run.to_string()) + "\n";
            let replaced = usize::from(run > 0);
            // What a server does after it has answered is done by the next keystroke.
            std::thread::sleep(Duration::from_millis(50));
            let started = Instant::now();
            editor.edit(&uri, (at, 0), (at + replaced, 0), &line);
            let found = editor.diagnostics(&uri);
            times.push(started.elapsed());
            if found.iter().any(|diagnostic| diagnostic["severity"] == 1) != typing.is_error {
                return Err(format!("{server:?} gave {found:?} for `{line}`").into());
            }
        }
        editor.edit(&uri, (at, 0), (at + 1, 0), "");
        editor.diagnostics(&uri);
        medians.push(median(times));
    }
    Ok(medians)
}

impl Spot {
    /// The line before which it is.
    fn line(self, lines: &[&str]) -> Option<usize> {
        match self {
            Spot::FirstLine => Some(0),
            Spot::BeforeFirstBody => lines.iter().position(|line| *line == "{"),
            Spot::InLastBody => lines.iter().rposition(|line| *line == "}"),
            Spot::LastLine => Some(Spot::InLastBody.line(lines)? + 1),
        }
    }
}
