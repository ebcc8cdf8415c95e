//! The library on a generated module, which needs only Rust.

use std::fmt::Write;
use std::time::{Duration, Instant};

use respin::{Session, cli, report};

use crate::{Args, Fallible, median, ms};

const FUNCTIONS: usize = 1000;
const STATEMENTS: usize = 60;
const INPUT: &str = "generated.ll";

pub fn run(args: &Args) -> Fallible {
    let text = module(None);
    println!("\ngenerated: {FUNCTIONS} functions, {:.1} MB", text.len() as f64 / 1e6);
    let row = |name: &str, measure: &mut dyn FnMut() -> Fallible<(Duration, usize)>| -> Fallible {
        let samples = (0..args.runs).map(|_| measure()).collect::<Fallible<Vec<_>>>()?;
        let time = ms(median(samples.iter().map(|sample| sample.0).collect()));
        println!("  {name:28} {time:>10}; {} recompiled", samples[0].1);
        Ok(())
    };
    let open = |options: &str| -> Fallible<Session> {
        let words: Vec<_> = options.split(' ').collect();
        Ok(Session::open(INPUT, cli::parse_options(&words)?)?)
    };

    for options in ["--passes none -j1", "--passes none", "-O0", "-O2 -j1", "-O2"] {
        row(&format!("cold, {options}"), &mut || build(&mut open(options)?, &text))?;
    }
    let mut session = open("-O2")?;
    for (name, edited) in [
        ("no change", text.clone()),
        ("a new comment", format!("; a comment\n{text}")),
        ("an edit to a kernel", module(Some(0))),
        ("an edit to a leaf", module(Some(FUNCTIONS - 1))),
    ] {
        row(name, &mut || build(&mut session, &text).and_then(|_| build(&mut session, &edited)))?;
    }
    Ok(())
}

/// The time from text to text, and how many functions were recompiled.
fn build(session: &mut Session, text: &str) -> Fallible<(Duration, usize)> {
    session.set_text(INPUT, text);
    let started = Instant::now();
    let build = session.build().map_err(|_| "cancelled")?;
    let Some(output) = &build.output else {
        return Err(report::render(&build.diagnostics[0], report::Format::Human).into());
    };
    output.write_to(&mut std::io::sink())?;
    Ok((started.elapsed(), build.stats.recompiled.len()))
}

/// A tree of calls, in which each function mixes variables in a loop as unoptimised C does.
fn module(edited: Option<usize>) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from("target triple = \"spir64\"\n");
    let mut line = |line: &str| writeln!(text, "{line}").expect("a string has room");
    for function in 0..FUNCTIONS {
        let kind = if function == 0 { "spir_kernel" } else { "spir_func" };
        line(&format!(
            "\ndefine {kind} void @f{function}(ptr addrspace(1) %out, i32 %n) {{\nentry:"
        ));
        for variable in 0..4 {
            let start = variable + usize::from(edited == Some(function));
            line(&format!("  %v{variable} = alloca i32, align 4"));
            line(&format!("  store i32 {start}, ptr %v{variable}, align 4"));
        }
        line("  br label %loop\n\nloop:\n  %i = phi i32 [ 0, %entry ], [ %next, %loop ]");
        for s in 0..STATEMENTS {
            let operation = ["add", "xor", "mul", "sub"][random.usize(..4)];
            let to = s % 4;
            let from = (s + random.usize(1..4)) % 4;
            line(&format!("  %a{s} = load i32, ptr %v{to}, align 4"));
            line(&format!("  %b{s} = load i32, ptr %v{from}, align 4"));
            line(&format!("  %c{s} = add i32 %b{s}, {}", random.u16(..)));
            line(&format!("  %d{s} = {operation} i32 %a{s}, %c{s}"));
            line(&format!("  store i32 %d{s}, ptr %v{to}, align 4"));
        }
        line("  %next = add i32 %i, 1\n  %more = icmp slt i32 %next, %n");
        line("  br i1 %more, label %loop, label %exit\n\nexit:");
        line("  %result = load i32, ptr %v0, align 4");
        line("  store volatile i32 %result, ptr addrspace(1) %out, align 4");
        for callee in (4 * function + 1..=4 * function + 4).filter(|&callee| callee < FUNCTIONS) {
            line(&format!("  call spir_func void @f{callee}(ptr addrspace(1) %out, i32 %result)"));
        }
        line("  ret void\n}");
    }
    text
}
