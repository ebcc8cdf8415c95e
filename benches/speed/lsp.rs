//! The time from an edit of IR in the editor to its diagnostics, and the server's memory over many edits.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::editor::{Editor, uri};
use crate::process::{Contender, race};
use crate::{Args, Fallible, median, ms};

struct Open {
    editor: Editor,
    uri: String,
}

pub fn run(args: &Args, file: &Path) -> Fallible {
    println!("\n{} in the editor", file.display());
    let text = std::fs::read_to_string(file)?;
    let mut command = Command::new(&args.respin);
    command.arg("lsp");
    let editor = Editor::start(&mut command, json!({"experimental": {"checkStats": true}}));
    let mut open = Open { editor, uri: uri(&std::path::absolute(file)?) };
    let started = Instant::now();
    open.editor.open(&open.uri, &text);
    open.checked(false)?;
    println!("  opening: {}", ms(started.elapsed()));
    let lines: Vec<&str> = text.lines().collect();
    ir(args, file, &lines, open)
}

fn ir(args: &Args, file: &Path, lines: &[&str], mut open: Open) -> Fallible {
    // The last operand of an `add i32`, from the middle of the file on.
    let mut order = (lines.len() / 2..lines.len()).chain(0..lines.len());
    let is_sum = |line: &str| line.contains("= add i32 ") && !line.contains('!');
    let line = order.find(|&line| is_sum(lines[line])).ok_or("there is no `add i32` to edit")?;
    let column = lines[line].rfind(' ').unwrap_or(0) + 1;
    let mut operand = |text: &str| open.edit((line, column), (line, 9999), text, text == "%");

    let mut whole = Vec::new();
    let mut half = Vec::new();
    for run in 0..args.runs {
        let (time, parsed) = operand(&(1000 + run).to_string())?;
        if parsed != 1 {
            return Err(format!("an edit to one function reparsed {parsed}").into());
        }
        whole.push(time);
    }
    for _ in 0..args.runs {
        half.push(operand("%")?.0);
        operand("1")?;
    }
    let latency = median(whole);
    println!("  edit to diagnostics: {}, with one function reparsed", ms(latency));
    println!("  the same for a syntax error: {}", ms(median(half)));
    let [opt] = race([Contender::opt_verify(args)], &[file.to_owned()], |_| Ok(()))?;
    let speed = opt.wall.as_secs_f64() / latency.as_secs_f64();
    println!("  {speed:.0}x as fast as opt -S -passes=verify ({})", ms(opt.wall));
    if args.edits > 0 { memory(args.edits, lines.len(), (line, column), open) } else { Ok(()) }
}

/// Edits the operand, and at the `end` of the file keeps replacing and renaming functions.
fn memory(edits: usize, end: usize, (line, column): (usize, usize), mut open: Open) -> Fallible {
    let pair = |definition: usize, call: usize| {
        format!(
            "define spir_func i32 @added{definition}(i32 %x) {{\n  %y{call} = mul i32 %x, {call}\n  \
             ret i32 %y{call}\n}}\ndefine spir_kernel void @kernel{call}(i32 %x) {{\n  \
             %y = call spir_func i32 @added{call}(i32 %x)\n  ret void\n}}\n"
        )
    };
    let mut sizes = Vec::new();
    for edit in 0..edits {
        // The rename breaks the caller, until the edit after it.
        let mut replace = |text: String, fails| open.edit((end, 0), (end + 9, 0), &text, fails);
        match edit % 4 {
            0 => replace(pair(edit, edit), false)?,
            1 => replace(pair(edit, edit - 1), true)?,
            2 => replace(pair(edit - 1, edit - 1), false)?,
            _ => open.edit((line, column), (line, 9999), &edit.to_string(), false)?,
        };
        if edit % 20 == 0 && !open.editor.hover(&open.uri, (end + 4, 26)).contains("instructions") {
            return Err("a new kernel has no hover".into());
        }
        if edit + 1 == edits / 10 || edit + 1 == edits {
            sizes.push(open.resident_kilobytes()? / 1024.0);
        }
    }
    let early = sizes[0];
    let late = sizes[sizes.len() - 1];
    let growth = (late / early - 1.0) * 100.0;
    println!(
        "  resident after {} edits: {early:.1} MB; after {edits}: {late:.1} MB ({growth:+.1}%)",
        edits / 10
    );
    Ok(())
}

impl Open {
    /// The time until the diagnostics, and how many functions were parsed.
    fn edit(
        &mut self,
        start: (usize, usize),
        end: (usize, usize),
        text: &str,
        fails: bool,
    ) -> Fallible<(Duration, u64)> {
        let started = Instant::now();
        self.editor.edit(&self.uri, start, end, text);
        let parsed = self.checked(fails)?;
        Ok((started.elapsed(), parsed))
    }

    fn checked(&mut self, fails: bool) -> Fallible<u64> {
        let found = self.editor.diagnostics(&self.uri);
        if found.iter().any(|diagnostic| diagnostic["severity"] == 1) != fails {
            return Err(format!("unexpected diagnostics: {found:?}").into());
        }
        Ok(self.editor.next("respin/checked", |_| true)["parsed"].as_u64().unwrap_or(0))
    }

    fn resident_kilobytes(&self) -> Fallible<f64> {
        let id = self.editor.child.as_ref().map_or(0, std::process::Child::id);
        let status = std::fs::read_to_string(format!("/proc/{id}/status"))?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
        Ok(line.trim_end_matches("kB").trim().parse()?)
    }
}
