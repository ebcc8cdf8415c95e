//! The built-in front end on real kernels, with clang 22 as the oracle.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use regex::Regex;

use crate::khronos;
use crate::manifest::{Module, modules};
use crate::support::*;

/// Compiles a module where no other program can be found.
fn from_source(module: &Module, options: &[&str]) -> Outcome<Vec<u8>> {
    let mut command = respin();
    command.env("PATH", "").env_remove("RESPIN_CLANG");
    command.args("compile --frontend builtin --no-cache --no-lints -x cl".split(' '));
    command.arg(module.source()).args(module.build_options());
    command.args(options).arg("--");
    for header in module.forced_includes() {
        command.arg("-include").arg(header);
    }
    pipe_bytes(&mut command, "")
}

fn text_from_source(module: &Module, options: &[&str]) -> Outcome<String> {
    String::from_utf8(from_source(module, options)?).map_err(|error| error.to_string())
}

/// Runs all cases of a set, or of each `step`th module, on what `compile` makes of the modules.
fn execute(set: &'static str, step: usize, compile: impl Fn(&Module) -> Outcome<String> + Sync) {
    let (chosen, outputs) = (sample(modules(set), step), scratch());
    for_each(&chosen, |module| {
        let path = outputs.path().join(format!("{}.ll", module.name));
        fs::write(path, compile(module)?).map_err(|error| error.to_string())
    });
    let names: Vec<String> = chosen.iter().map(|module| regex::escape(&module.name)).collect();
    let mut oracle = Command::new("python3");
    oracle.arg(shared("corpus/execute")).arg(corpus(set)).arg(outputs.path());
    oracle.arg("-k").arg(format!("^({})$", names.join("|")));
    let verdict = run(&mut oracle).unwrap_or_else(|error| panic!("{set}: {error}"));
    let passed = verdict.trim().strip_suffix(" passed, 0 failed").and_then(|it| it.parse().ok());
    assert!(passed >= Some(chosen.len()), "{set}: {verdict}");
}

#[test]
fn kernels_give_their_known_answers_from_source() {
    // One after the other: the oracle uses every core, and builds its runtime on first use.
    execute("exec", 1, |module| text_from_source(module, &["-O2", "--verify-each"]));
    execute("exec-cl20", 4, |module| {
        text_from_source(module, &["-O2", "--target-env", "opencl1.2", "--verify-each"])
    });
    execute("exec", 17, |module| {
        let spirv = from_source(module, &["--emit", "spv"])?;
        khronos::validate_with_recent(&spirv)?;
        pipe(respin().args(["compile", "-", "--passes", "none"]), spirv)
    });
}

/// Each kernel with its metadata written out, and each function that is only declared.
fn interface(module: &str) -> BTreeSet<String> {
    let name = Regex::new(r"@([\w.]+)\(").unwrap();
    let attachment = Regex::new(r" !(\w+) (!\d+)").unwrap();
    let node = |number: &str| {
        let start = format!("{number} = ");
        module.lines().find_map(|line| line.strip_prefix(&start)).unwrap()
    };
    let mut facts = BTreeSet::new();
    for line in module.lines() {
        if line.starts_with("declare ") && !line.contains("@llvm.") {
            facts.insert(format!("declare {}", &name.captures(line).unwrap()[1]));
        } else if line.starts_with("define ") && line.contains(" spir_kernel ") {
            let kernel = &name.captures(line).unwrap()[1];
            for found in attachment.captures_iter(line) {
                facts.insert(format!("{kernel}: {} {}", &found[1], node(&found[2])));
            }
        }
    }
    facts
}

#[test]
fn programs_have_the_interfaces_that_clang_gives() {
    let chosen = [modules("apps"), sample(modules("exec"), 5), sample(modules("hashcat"), 4)];
    for_each(&chosen.concat(), |module| {
        let own = interface(&text_from_source(module, &["--passes", "none"])?);
        let clangs = interface(&String::from_utf8_lossy(&read(&module.ir())));
        if own == clangs {
            return Ok(());
        }
        let (extra, missing) = (own.difference(&clangs), clangs.difference(&own));
        Err(format!("only here: {extra:#?}\nonly from clang: {missing:#?}"))
    });
}

/// Whether the built-in front end gives clang's verdict on a program, and if so which.
fn shared_verdict(source: &str, folder: &Path) -> Outcome<bool> {
    let mut clang = opencl_clang(22);
    clang.args(["-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion"]);
    clang.args(["-Wno-error=implicit-int", "-D__OPENCL_VERSION__=120", "-I"]).arg(folder);
    let expected = pipe(&mut clang, source);
    let mut own = respin();
    own.args("compile - -x cl --frontend builtin --no-lints --passes none -I".split(' '));
    match (pipe(own.arg(folder), source), expected) {
        (Ok(_), Ok(_)) => Ok(true),
        (Err(_), Err(_)) => Ok(false),
        (Err(error), _) => Err(format!("only clang accepts it: {error}")),
        (_, Err(error)) => Err(format!("only clang rejects it: {error}")),
    }
}

#[test]
fn piglits_build_tests_get_the_verdicts_that_clang_gives() {
    // The sources are unpacked with this set.
    let any = &modules("exec")[0];
    let tests = any.source().ancestors().find(|it| it.ends_with("program")).unwrap().join("build");
    let rejected = AtomicUsize::new(0);
    for_each(&files(&tests, "cl"), |path| {
        let is_accepted = shared_verdict(&String::from_utf8_lossy(&read(path)), &tests)?;
        rejected.fetch_add(usize::from(!is_accepted), Ordering::Relaxed);
        Ok(())
    });
    assert!(rejected.into_inner() >= 3, "those that must fail were not among them");
}

/// The instructions of a module, without what `-g` adds or renumbers.
fn code(module: &str) -> Vec<String> {
    let attachment = Regex::new(r",? ![\w.]+ !\d+").unwrap();
    let is_code = |line: &&str| line.starts_with("  ") && !line.contains("#dbg_");
    module.lines().filter(is_code).map(|line| attachment.replace_all(line, "").into()).collect()
}

#[test]
fn debug_info_is_valid_and_changes_no_code() {
    for_each(&sample(modules("apps"), 4), |module| {
        for level in ["-O0", "-O2"] {
            let described = text_from_source(module, &[level, "-g"])?;
            llvm_accepts(22, &described)?;
            if !described.contains("!DICompileUnit(") {
                return Err(format!("{level} -g gives no debug info"));
            }
            if code(&described) != code(&text_from_source(module, &[level])?) {
                return Err(format!("{level} -g changes the code"));
            }
        }
        Ok(())
    });
}
