//! `respin batch` and the cache, with clang and on real modules.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, returning};
use crate::support::{self, corpus, files, for_each, sample, shared};

const KERNEL: &str = "kernel void k(global int *out) { out[0] = VALUE; }\n";

/// Runs respin with a clang that logs its compiles. Returns the result and how many there were.
fn counting(sandbox: &Sandbox, line: &str) -> (Ran, usize) {
    sandbox.write("log", "");
    let ran = Ran::of(sandbox.command(line).env("RESPIN_CLANG", sandbox.path("clang")));
    (ran, sandbox.read("log").matches("-emit-llvm").count())
}

fn with_counting_clang(sandbox: Sandbox) -> Sandbox {
    sandbox.script("clang", r#"echo "$@" >>log; exec clang-22 "$@""#);
    sandbox
}

#[test]
fn headers_count_as_they_resolve_now() {
    let sandbox = with_counting_clang(Sandbox::new());
    for name in ["main.cl", "a/gain.h", "b/gain.h"] {
        sandbox.write(name, support::read(&shared("cases/stale-include").join(name)));
    }
    let stores = |options: &str, value: u32, compiles: usize| {
        for (line, compiles) in
            [("compile main.cl -o out/main.ll", compiles), ("batch main.cl -o out", 0)]
        {
            sandbox.write("out/main.ll", "");
            let (ran, count) = counting(&sandbox, &format!("{line} --cache cache {options}"));
            assert_eq!((ran.status, count), (0, compiles), "{line} {options}: {}", ran.stderr);
            assert!(sandbox.read("out/main.ll").contains(&format!("store i32 {value},")));
        }
    };
    stores("-Ia", 300, 1);
    stores("-Ib", 500, 1);
    stores("-Ia -DBIAS=1", 301, 1);
    let (header, old) = (sandbox.path("a/gain.h"), sandbox.read("a/gain.h"));
    let time = header.metadata().unwrap().modified().unwrap();
    sandbox.write("a/gain.h", old.replace('3', "4"));
    fs::File::open(&header).unwrap().set_modified(time).unwrap();
    stores("-Ia", 400, 1);
    sandbox.write("gain.h", "#define GAIN 6\n");
    stores("-Ia", 600, 1);
    fs::remove_file(sandbox.path("gain.h")).unwrap();
    fs::remove_file(header).unwrap();
    counting(&sandbox, "compile main.cl --cache cache -Ia").0.fails(1, "'gain.h' file not found");
    sandbox.write("a/gain.h", old);
    stores("-Ia", 300, 0);
}

#[test]
fn a_hit_replays_clangs_warnings_in_any_checkout_but_not_with_another_clang() {
    let source = "kernel void k(global int *out) { if (out[0] = 1) out[1] = 2; }\n";
    let [first, second] = [(); 2].map(|()| with_counting_clang(Sandbox::with(&[("k.cl", source)])));
    let line = format!("compile k.cl --cache {}", first.path("cache").display());
    let (fresh, _) = counting(&first, &line);
    let (again, compiles) = counting(&second, &line);
    assert!(fresh.stderr.contains("clang-warning"));
    assert_eq!((&again.stdout, &again.stderr, compiles), (&fresh.stdout, &fresh.stderr, 0));

    counting(&first, &format!("{line} -g"));
    let folder = second.path("").file_name().unwrap().to_str().unwrap().to_owned();
    assert!(counting(&second, &format!("{line} -g")).0.stdout.contains(&folder));

    second.script("clang", r#"echo "$@" >>log; exec clang-19 "$@""#);
    assert!(counting(&second, &line).0.stdout.contains("clang version 19"));
}

#[test]
fn clang_runs_again_where_its_result_cannot_be_foreseen() {
    let probe = "#if __has_include(NAME)\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n";
    let sandbox = Sandbox::with(&[("k.cl", &format!("{probe}{KERNEL}"))]);
    let line = "compile k.cl --cache cache -DNAME=\"late.h\"";
    assert!(sandbox.run(line).ok().contains("store i32 2,"));
    sandbox.write("late.h", "");
    assert!(sandbox.run(line).ok().contains("store i32 1,"));

    // This clang's header changes just after it has been read.
    sandbox.write("k.cl", format!("#include \"late.h\"\n{KERNEL}"));
    sandbox.write("late.h", "#define VALUE 3\n");
    let body = r#"clang-22 "$@"; case "$*" in *-emit-llvm*) echo '#define VALUE 4' >late.h;; esac"#;
    sandbox.script("clang", body);
    for value in [3, 4] {
        assert!(counting(&sandbox, line).0.ok().contains(&format!("store i32 {value},")));
    }
}

#[test]
fn no_trick_of_the_file_system_leaves_a_stale_translation() {
    // Each case has a set-up, what happens just after clang has run, and what happens later.
    let cases = [
        (r"mkdir 'a\b'; cp one/h.h 'a\b'", "", r"cp two/h.h 'a\b'", r"-Ia\b"),
        ("", "rm -f one/h.h", "", "-Ione -Itwo"),
        ("ln -s one link", "ln -sfn two link", "", "-Ilink"),
        ("", "if [ -d two ]; then mv one old; mv two one; fi", "", "-Ione"),
        (
            r#"printf '#pragma once\n#ifdef VALUE\n#undef VALUE\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n' >a.h
               ln -s a.h b.h; printf '#include "a.h"\n#include "b.h"\n' >h.h"#,
            "",
            "rm b.h; cp a.h b.h",
            "",
        ),
        (
            r"printf '#define VALUE (1 + FOUND)\n#if HAS\n#define FOUND 1\n#else\n#define FOUND 0\n#endif\n' >h.h",
            "",
            "touch new.h",
            r#"-DHAS=__has_include("new.h")"#,
        ),
    ];
    for_each(&cases, |&(before, during, later, options)| {
        let source = format!("#include \"h.h\"\n{KERNEL}");
        let headers = [("one/h.h", "#define VALUE 1"), ("two/h.h", "#define VALUE 2")];
        let sandbox = Sandbox::with(&[("k.cl", &source), headers[0], headers[1]]);
        let shell = |script| {
            support::run(Command::new("sh").args(["-c", script]).current_dir(sandbox.path("")))
        };
        shell(before)?;
        sandbox.script(
            "clang",
            &format!(r#"clang-22 "$@"; case "$*" in *-emit-llvm*) {during};; esac"#),
        );
        let compile =
            || counting(&sandbox, &format!("compile k.cl --cache cache {options}")).0.ok();
        assert!(compile().contains("store i32 1,"));
        shell(later)?;
        compile().contains("store i32 2,").then_some(()).ok_or("the result is stale".into())
    });
}

#[test]
fn permutations_come_from_the_project_file() {
    let config = "define = ['VALUE=9']\n[[override]]\nfiles = ['k.cl']\n\
                  permutations = { VALUE = [1, '2+1'], FAST = [true, false] }\n";
    let source =
        format!("#include \"h.h\"\n#ifdef FAST\nint fast(void) {{ return H; }}\n#endif\n{KERNEL}");
    let sandbox = Sandbox::with(&[
        ("in/respin.toml", config),
        ("in/k.cl", &source),
        ("in/h.h", "#define H 1"),
        ("in/plain.cl", KERNEL),
    ]);
    sandbox.batch("in -o out");
    let tree = sandbox.tree("out");
    let expected = [
        ("k.FAST-off.VALUE-1.ll", 1),
        ("k.FAST-off.VALUE-2%2B1.ll", 3),
        ("k.FAST-on.VALUE-1.ll", 1),
        ("k.FAST-on.VALUE-2%2B1.ll", 3),
        ("plain.ll", 9),
    ];
    assert_eq!(tree.keys().collect::<Vec<_>>(), expected.map(|it| it.0));
    for (name, value) in expected {
        assert!(tree[name].contains(&format!("store i32 {value},")), "{name}");
        assert_eq!(tree[name].contains("@fast"), name.contains("FAST-on"));
    }
    sandbox.batch("in/k.cl -o raw --frontend builtin -- -DVALUE=7 -DFAST");
    assert_eq!(sandbox.read("raw/k.FAST-off.VALUE-1.ll"), tree["k.FAST-off.VALUE-1.ll"]);
    sandbox.batch("in -o out");
    sandbox.write("in/h.h", "#define H 2");
    assert_eq!(sandbox.batch("in -o out")["module_miss_reasons"], json!({"header_changed": 4}));
    sandbox.write("in/h.h", "#define H oops");
    sandbox.run("batch in -o out --cache cache").fails(1, "in/k.cl with -DFAST -DVALUE=2+1");
    sandbox.write("in/respin.toml", "[permutations]\nVALUE = [1.5]\n");
    sandbox.run("batch in -o out --cache cache").fails(2, "respin.toml:2:10");
}

#[test]
fn a_compilation_database_gives_modules_and_options() {
    let sandbox = Sandbox::with(&[("src/a.cl", KERNEL), ("src/b.kernel", KERNEL)]);
    let entry = |file: &str, command: &str| -> Value {
        json!({"directory": sandbox.path("build"), "file": format!("../src/{file}"), "command": command})
    };
    let entries = json!([
        entry("a.cl", "touch -DVALUE=1 -o one/a.o ../src/a.cl"),
        entry("a.cl", "touch -DVALUE=2 -o two/a.o ../src/a.cl"),
        entry("b.kernel", "touch -x cl -D VALUE=3 -fplugin=evil.so ../src/b.kernel"),
        entry("host.c", "cc -c ../src/host.c"),
    ]);
    sandbox.write("build/compile_commands.json", entries.to_string());
    assert_eq!(sandbox.batch("build/compile_commands.json -o out")["modules"], 3);
    for (name, value) in [("build/one/a.ll", 1), ("build/two/a.ll", 2), ("src/b.ll", 3)] {
        assert!(sandbox.tree("out")[name].contains(&format!("store i32 {value},")), "{name}");
    }
}

#[test]
fn binary_formats_go_through_the_cache() {
    let sandbox = Sandbox::with(&[("in/k.cl", KERNEL)]);
    for format in ["bc", "spv"] {
        sandbox.batch(&format!("in -o {format} --emit {format} -DVALUE=7"));
        let again = sandbox.batch(&format!("in -o {format} --emit {format} -DVALUE=7"));
        assert_eq!([&again["module_hits"], &again["written"]], [1, 0]);
        for hits in [0, 1] {
            assert_eq!(sandbox.batch(&format!("{format} -o text"))["module_hits"], hits);
            let fresh = sandbox.run(&format!("compile {format}/k.{format}")).ok();
            assert_eq!(sandbox.read("text/k.ll"), fresh);
        }
    }
}

#[test]
fn a_clang_that_hangs_fails_its_module_alone() {
    let sandbox = Sandbox::with(&[("in/a.cl", KERNEL), ("in/b.ll", &returning(1))]);
    sandbox.script("clang", r#"[ "$1" = --version ] || exec sleep 600"#);
    let (ran, _) = counting(&sandbox, "batch in -o out --no-cache --time-limit 2");
    ran.fails(1, "`in/a.cl` took longer than 2 s");
    assert!(sandbox.read("out/b.ll").contains("ret i32 1"));
}

#[test]
fn a_read_only_cache_serves_hits() {
    let sandbox = Sandbox::with(&[("in/a.ll", &returning(1))]);
    sandbox.batch("in -o out");
    sandbox.write("in/b.ll", returning(2));
    let chmod =
        |mode| support::run(Command::new("chmod").args(["-R", mode]).arg(sandbox.path("cache")));
    chmod("a-w").unwrap();
    let before = sandbox.tree("cache");
    let mut command = Command::new("setpriv");
    if sandbox.path("").metadata().unwrap().uid() == 0 {
        // Otherwise root may write anywhere.
        command.args(["--bounding-set", "-dac_override"]);
    }
    command.arg(env!("CARGO_BIN_EXE_respin")).args("batch in -o other --cache cache".split(' '));
    let ran = Ran::of(command.current_dir(sandbox.path("")));
    chmod("u+w").unwrap();
    ran.fails(0, "1 built, 1 reused");
    ran.fails(0, "failed to write");
    assert_eq!(sandbox.tree("cache"), before);
    assert!(sandbox.read("other/b.ll").contains("ret i32 2"));
}

#[test]
fn functions_from_the_cache_give_the_bytes_of_a_fresh_compile() {
    let sets = [
        ("cache", ""),
        ("debug", ""),
        ("debug", "--abi intel"),
        ("dialects", "-O1"),
        ("exec-cl20", "--target-env opencl1.2"),
    ];
    for_each(&sets, |&(set, options)| {
        let sandbox = Sandbox::new();
        let modules = sample(files(&corpus(set), "ll"), if set == "debug" { 1 } else { 3 });
        // Each round is a process of its own. The comment makes every module miss.
        for (round, cache) in [(0, "--no-cache"), (1, ""), (2, "")] {
            for (index, module) in modules.iter().enumerate() {
                let text = [support::read(module), format!("; {round}\n").into()].concat();
                sandbox.write(&format!("in/{index}.ll"), text);
            }
            let stats = sandbox.batch(&format!("in -o out{round} {cache} {options}"));
            assert!(sandbox.tree(&format!("out{round}")) == sandbox.tree("out0"), "{set} differs");
            assert!(
                round < 2 || stats["function_misses"] == 0 && stats["function_hits"] != 0,
                "{stats}"
            );
        }
        Ok(())
    });
}
