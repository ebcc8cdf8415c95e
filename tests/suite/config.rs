//! `respin.toml` and `compile_commands.json` on the command line.

use respin::{Abi, Config, OptLevel, Options, PartialOptions};
use serde_json::json;

use crate::sandbox::{Ran, Sandbox, place};

const SUM: &str = "define i32 @f() {\n  %x = add i32 1, 2\n  ret i32 %x\n}\n";

fn is_optimised(sandbox: &Sandbox, line: &str) -> bool {
    sandbox.run(&format!("compile {line}")).ok().contains("ret i32 3")
}

/// The arguments that clang gets for `src/k.cl`, with a space before and after each.
fn clang_arguments(sandbox: &Sandbox, line: &str) -> String {
    let script =
        r#"[ "$1" = --version ] || printf '%s ' "" "$@" >arguments; echo '; clang version 22'"#;
    sandbox.write("src/k.cl", "");
    let mut command = sandbox.command(&format!("compile src/k.cl {line}"));
    let ran = Ran::of(command.env("RESPIN_CLANG", sandbox.script("clang", script)));
    assert_eq!(ran.status, 0, "{ran:?}");
    sandbox.read("arguments")
}

#[test]
fn the_nearest_file_counts_by_glob_and_the_command_line_wins() {
    let config = "version = 1\npasses = []\n\
                  [[override]]\nfiles = ['fast/*.ll', 'hot.ll']\nopt-level = 2\n\
                  [[override]]\nfiles = ['fast/not*']\nopt-level = 0\n";
    let sandbox = Sandbox::with(&[("respin.toml", config), ("own/respin.toml", "")]);
    let cases = [
        ("a/b/k.ll", false),
        ("a/b/hot.ll", true),
        ("fast/k.ll", true),
        ("fast/deep/k.ll", false),
        ("fast/not.ll", false),
        ("own/k.ll", true),
    ];
    for (input, expected) in cases {
        sandbox.write(input, SUM);
        assert_eq!(is_optimised(&sandbox, input), expected, "{input}");
    }
    assert!(
        is_optimised(&sandbox, "a/b/k.ll -O1") && is_optimised(&sandbox, "a/b/k.ll --no-config")
    );
    assert!(!is_optimised(&sandbox, "fast/k.ll -cl-opt-disable"));
    assert!(!is_optimised(&sandbox, "fast/k.ll --passes none"));
}

#[test]
fn every_mistake_is_reported_in_its_place() {
    let config = "opt-levle = 2\ntarget-env = 'opencl9'\nno-fp64 = 1\npasses = ['sroa', 'srao']\n\
                  define = ['A', '@file']\nclang = '/bin/sh'\n[lints]\nrecursoin = 'deny'\nall = 'never'\n\
                  [[override]]\nfiles = ['[']\n[[override]]\nopt-level = 7\n";
    let sandbox = Sandbox::with(&[("respin.toml", config), ("k.ll", SUM)]);
    let ran = sandbox.run("compile k.ll --message-format json");
    ran.fails(2, "did you mean `opt-level`?");
    ran.fails(2, "the values are opencl1.0, ");
    let places: Vec<_> = ran.diagnostics().iter().map(place).collect();
    let expected = "1:1 2:14 3:11 4:10 5:16 6:1 8:1 9:7 11:10 12:1 13:13";
    assert_eq!(places.join(" ").replace("respin.toml:", ""), expected);

    let cases = [
        (
            "version = 2\nnew-key = 1",
            "respin.toml:1:11: error[invalid-config]: this respin reads only version 1",
        ),
        ("\nabi = ", "respin.toml:2:"),
        ("compile-commands = 'none.json'", "cannot read `none.json`"),
        (
            "compile-commands = 'k.ll'",
            "k.ll:1:1: error[invalid-config]: this is no compilation database",
        ),
    ];
    for (config, message) in cases {
        sandbox.write("respin.toml", config);
        sandbox.run("compile k.ll --message-format short").fails(2, message);
    }
}

#[test]
fn each_bad_member_of_a_list_is_reported_in_plain_words() {
    let config = "define = ['@a', 'B', 3]\ninclude = 'dir'\nabi = ['intel', 'generic']\n\
                  local-memory-limit = -1\ndebug-info = 'yes'\ncl-std = 'CL9'\nlints = 1\n\
                  clang-args = ['-fplugin=p.so']\n";
    let sandbox = Sandbox::with(&[("respin.toml", config), ("k.ll", SUM)]);
    let found = sandbox.run("compile k.ll --message-format json").diagnostics();
    let show =
        |it: &serde_json::Value| format!("{} {}", place(it), it["message"].as_str().unwrap());
    let expected = [
        "1:11 `@a` does not start with the name of a macro",
        "1:22 expected a string",
        "2:11 expected a list",
        "3:7 expected a string",
        "4:22 expected a number that is not negative",
        "5:14 expected `true` or `false`",
        "6:10 `cl-std` cannot be `CL9`",
        "7:9 expected a table",
        "8:1 unknown key `clang-args`",
    ];
    let expected = expected.map(|line| format!("respin.toml:{line}"));
    assert_eq!(found.iter().map(show).collect::<Vec<_>>(), expected);
}

#[test]
fn the_library_reads_every_key_as_its_option() {
    let config = "version = 1\nopt-level = 1\npasses = ['sroa', 'inline']\ntarget-env = 'opencl1.2'\n\
                  assume-device-fences = true\nabi = 'intel'\nimplicit-ids = 2022\n\
                  bf16-select = 'compare'\nno-fp64 = true\nlocal-memory-limit = 0x100\n\
                  cl-std = '2.0'\ndebug-info = true\ndefine = ['A=1', 'B', 'A=2']\n\
                  build-options = ['-cl-ext=+all', '-w', '-Werror=vla']\ncompile-commands = false\n\
                  lints = { recursion = 'deny', all = 'allow' }\n";
    let words = "-O1 --passes sroa,inline --target-env opencl1.2 --assume-device-fences --abi intel \
                 --implicit-ids 2022 --bf16-select compare --no-fp64 --local-memory-limit 256 \
                 -cl-std=CL2.0 -g -DB -DA=2 -cl-ext=+all -w -Werror=vla --allow all --deny recursion";
    let sandbox = Sandbox::with(&[("respin.toml", config)]);
    let config = Config::find(sandbox.path("src/k.cl"));
    let expected = respin::cli::parse_options(&words.split(' ').collect::<Vec<_>>()).unwrap();
    assert_eq!(config.options(PartialOptions::default()).unwrap(), expected);
    assert!(config.files().read.contains(&sandbox.path("respin.toml")));
    assert!(config.files().sought.contains(&sandbox.path("src/respin.toml")));

    let given = PartialOptions::from_words(&["-O0", "--abi", "generic"]).unwrap();
    let recipe = config.options(given).unwrap().recipe;
    assert_eq!(
        (recipe.level, recipe.passes, recipe.device.abi()),
        (OptLevel::O0, None, Abi::Generic)
    );
    assert_eq!(PartialOptions::default().resolve(), Options::default());
}

#[test]
fn clangs_options_come_in_order_of_precedence() {
    let config = "cl-std = 'CL2.0'\ninclude = ['a', 'b']\ndefine = ['X=1', 'Y=1', 'Z=1']\n\
                  build-options = ['-cl-mad-enable', '-Wall', '-U', 'W']\ndebug-info = true\n\
                  [[override]]\nfiles = ['src']\ninclude = ['c']\ndefine = ['Y=2']\ndebug-info = false\n";
    let sandbox = Sandbox::with(&[("respin.toml", config)]);
    let arguments = clang_arguments(&sandbox, "-I d -D Z=3 -cl-std=CL3.0 -Wno-all");
    let expected =
        " -cl-std=CL3.0 -Id -Ic -Ia -Ib -DX=1 -DY=2 -DZ=3 -UW -cl-mad-enable -Wall -Wno-all -gline";
    assert!(arguments.contains(expected), "{arguments}");
}

#[test]
fn only_listed_options_reach_clang() {
    let refused = [
        &["-fplugin=bad.so"][..],
        &["-Xclang", "-load", "-Xclang", "bad.so"],
        &["@bad"],
        &["-D@bad"],
        &["-Wp,-load,bad.so"],
        &["--config=bad"],
        &["-o", "-Dbad"],
        &["-include-pch", "bad"],
        &["-Bbad"],
        &["--target=bad"],
        &["-cl-bad"],
    ];
    let sandbox = Sandbox::with(&[("k.ll", SUM)]);
    for words in refused {
        sandbox.write("respin.toml", format!("build-options = {words:?}"));
        sandbox.run("compile k.ll").fails(2, "error[invalid-config]");
    }
    sandbox.write("respin.toml", "compile-commands = 'build/db.json'\ndefine = ['B=2']");
    let command = format!(
        "./bad -I ../inc '-DA=1 + 1' -DB=1 {} -std=cl2.0 -c ../src/k.cl",
        refused.concat().join(" ")
    );
    let entry = |file, command: &str| json!({"directory": sandbox.path("build"), "file": file, "command": command});
    sandbox.write(
        "build/db.json",
        json!([entry("k.cl", "cc -Dbad"), entry("../src/k.cl", &command)]).to_string(),
    );
    let arguments = clang_arguments(&sandbox, "");
    assert!(arguments.contains(" -cl-std=CL2.0 -Iinc -DA=1 + 1 -DB=2 -gline"), "{arguments}");
    assert!(!arguments.contains("bad"), "{arguments}");
}

#[test]
fn a_name_that_clang_would_expand_is_refused() {
    let sandbox = Sandbox::with(&[("@k.cl", ""), ("k.cl", "-DX")]);
    sandbox.run("compile ./@k.cl --frontend clang").fails(2, "a list of arguments");
}

#[test]
fn watch_follows_the_file() {
    let sandbox = Sandbox::with(&[("a/k.ll", SUM)]);
    let mut watch = sandbox.watch("a/k.ll");
    watch.outputs("ret i32 3");
    sandbox.save("respin.toml", "opt-level = 0");
    watch.outputs("add i32 1, 2");
    sandbox.save("respin.toml", "opt-level = 'zero'");
    watch.fails("the values are 0, 1, 2, 3, s");
    std::fs::remove_file(sandbox.path("respin.toml")).unwrap();
    watch.outputs("ret i32 3");
}

#[test]
fn a_value_that_is_not_utf8_is_an_error() {
    let sandbox = Sandbox::with(&[("m.ll", "")]);
    sandbox.write("respin.toml", b"# caf\xe9\ndefine = ['NAME=caf\xe9']\n");
    sandbox.run("compile m.ll").fails(2, "respin.toml:2:11");
}

#[test]
fn only_a_command_that_respin_would_run_must_be_utf8() {
    let sandbox = Sandbox::with(&[("m.ll", SUM)]);
    let entry = |file: &str| {
        let start = format!("\n{{\"file\": \"{file}\", \"command\": \"cc -DA=caf");
        [start.as_bytes(), b"\xe9\"}"].concat()
    };
    let good = br#"{"file": "m.ll", "command": "cc"}"#;
    sandbox.write("c.json", [b"[", &good[..], b",", &entry("host.c"), b"]"].concat());
    assert_eq!(sandbox.batch("c.json -o out")["modules"], 1);
    sandbox.write("c.json", [b"[", &entry("m.ll")[..], b"]"].concat());
    let message =
        "c.json:2:10: error[invalid-config]: `m.ll` has an argument that is not valid UTF-8";
    sandbox.run("batch c.json -o out --message-format short").fails(2, message);
}
