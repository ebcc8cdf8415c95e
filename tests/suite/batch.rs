//! `respin batch` on IR.

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Sandbox, eventually, json_lines, returning, signal};

/// A kernel that adds `own` to what a shared helper returns, which inlines a leaf that adds `leaf`.
pub fn shader(own: usize, leaf: usize) -> String {
    format!(
        "%pair = type {{ i32, i32 }}\n@table = constant [2 x i32] [i32 5, i32 7]\n\
         define i32 @leaf(i32 %x) {{\n  %y = add i32 %x, {leaf}\n  ret i32 %y\n}}\n\
         define i32 @helper(ptr %p) noinline {{\n  %q = getelementptr %pair, ptr %p, i32 0, i32 1\n  \
         %x = load i32, ptr %q\n  %t = load i32, ptr @table\n  %y = call i32 @leaf(i32 %x)\n  \
         %z = mul i32 %y, %t\n  ret i32 %z\n}}\n\
         define i32 @kernel(ptr %p) {{\n  %x = call i32 @helper(ptr %p)\n  \
         %y = add i32 %x, {own}\n  ret i32 %y\n}}\n"
    )
}

pub fn shaders(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for n in 0..count {
        sandbox.write(&format!("in/{}/m{n}.ll", n % 2), shader(n + 1, 1));
    }
    sandbox
}

/// What `compile` makes of each module in `in`.
pub fn expected(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let compile = |name: String| (name.clone(), sandbox.run(&format!("compile in/{name}")).ok());
    sandbox.tree("in").into_keys().map(compile).collect()
}

#[test]
fn outputs_mirror_the_inputs_and_equal_those_of_compile() {
    let sandbox = shaders(4);
    let expected = expected(&sandbox);
    sandbox.write("in/notes.txt", "no module");
    sandbox.write("in/.hidden/a.ll", "no module");
    let stats = sandbox.batch("in -o out -j1");
    assert_eq!(sandbox.tree("out"), expected);
    let counts =
        ["modules", "module_hits", "function_hits", "function_misses"].map(|it| &stats[it]);
    assert_eq!(counts, [4, 0, 6, 6]);
    assert_eq!((&stats["ok"], &stats["failed"]), (&json!(true), &json!([])));

    assert_eq!(sandbox.batch("in -o again -j3")["module_hits"], 4);
    assert_eq!(sandbox.tree("again"), expected);
    assert_eq!(sandbox.batch("in -o plain --no-cache")["module_hits"], 0);
    assert_eq!(sandbox.tree("plain"), expected);
    sandbox.batch("in/1/m1.ll in/1/m1.ll in/0 --exclude m2.* -o some");
    assert_eq!(sandbox.tree("some").into_keys().collect::<Vec<_>>(), ["m0.ll", "m1.ll"]);
}

#[test]
fn an_unchanged_output_is_not_touched_and_a_damaged_one_is_mended() {
    let sandbox = shaders(2);
    sandbox.batch("in -o out");
    let (good, time) = (sandbox.tree("out"), std::time::UNIX_EPOCH);
    fs::File::open(sandbox.path("out/0/m0.ll")).unwrap().set_modified(time).unwrap();
    sandbox.write("out/1/m1.ll", good["1/m1.ll"].replace("add", "sub"));
    assert_eq!(sandbox.batch("in -o out")["written"], 1);
    assert_eq!(sandbox.batch("in -o out --no-cache")["written"], 0);
    assert_eq!(sandbox.path("out/0/m0.ll").metadata().unwrap().modified().unwrap(), time);
    assert_eq!(sandbox.tree("out"), good);
}

#[test]
fn the_summary_says_why_things_missed() {
    let sandbox = shaders(2);
    let reasons = |line: &str| {
        let stats = sandbox.batch(line);
        (stats["module_miss_reasons"].clone(), stats["function_miss_reasons"].clone())
    };
    assert_eq!(reasons("in -o out").0, json!({"new": 2}));
    // The helper inlines the leaf. The kernel learns only of the helper's effects, which stay.
    sandbox.write("in/0/m0.ll", shader(1, 2));
    let functions = json!({"new": 1, "affected": 1, "lost": 0});
    assert_eq!(reasons("in -o out"), (json!({"input_changed": 1}), functions));
    assert_eq!(sandbox.tree("out"), expected(&sandbox));
    assert_eq!(reasons("in -o out -O1").0, json!({"options_changed": 2}));

    sandbox.write("in/0/m0.ll", shader(1, 2).replace("i32 5", "i32 6"));
    let summary = sandbox.run("batch in -o out --cache cache").stderr;
    for part in
        ["1 built, 1 reused, 0 failed", "2 reused, 1 compiled", "different callee or variable"]
    {
        assert!(summary.contains(part), "{summary}");
    }
    assert_eq!(sandbox.tree("out"), expected(&sandbox));
}

#[test]
fn a_broken_module_fails_alone_and_keeps_its_old_output() {
    let sandbox = shaders(3);
    sandbox.batch("in -o out");
    let good = sandbox.tree("out");
    fs::remove_file(sandbox.path("out/0/m2.ll")).unwrap();
    sandbox.write("in/0/m0.ll", "define void @f() {\n  oops\n}\n");
    let ran = sandbox.run("batch in -o out --cache cache --stats stats");
    ran.fails(1, "in/0/m0.ll:2:3");
    ran.fails(1, "0 built, 2 reused, 1 failed");
    let stats = json_lines(&sandbox.read("stats")).pop().unwrap();
    assert_eq!((&stats["ok"], &stats["failed"]), (&json!(false), &json!(["in/0/m0.ll"])));
    assert_eq!(sandbox.tree("out"), good);
}

#[test]
fn conflicts_are_refused_before_anything_is_written() {
    let text = returning(1);
    let sandbox = Sandbox::with(&[("a/m.ll", &text), ("a/z.ll", &text), ("b/m.ll", &text)]);
    let refuses = |line: &str, message: &str| {
        sandbox.run(&format!("batch --cache cache {line}")).fails(2, message);
        assert_eq!(sandbox.names(), ["a", "b"]);
        assert_eq!([sandbox.read("a/m.ll"), sandbox.read("b/m.ll")], [&*text; 2]);
    };
    refuses("a b -o out", "the output of `b/m.ll` would overwrite the output of `a/m.ll`");
    refuses("a b -o out --shard 2/2", "would overwrite the output");
    refuses("a -o a", "would overwrite the input `a/m.ll`");
    refuses("a -o new/../a", "would overwrite the input `a/m.ll`");
    refuses("a -o out --stats a/m.ll", "would overwrite the input `a/m.ll`");
    refuses("a missing -o out", "cannot read `missing`");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../a/m.ll", sandbox.path("b/z.ll")).unwrap();
        refuses("a/z.ll a/m.ll -o b", "the output of `a/z.ll` would overwrite the input `a/m.ll`");
    }
    sandbox.write("a/m.CL", "");
    refuses("a -o out", "would overwrite the output");
    sandbox.write("a/x.cl", "");
    sandbox.write("a/x.ll/y.ll", "");
    refuses("a -o out", "needs a folder in place of the output of `a/x.cl`");
}

#[test]
fn an_output_folder_among_the_inputs_is_no_input() {
    let sandbox = shaders(2);
    for _ in 0..2 {
        assert_eq!(sandbox.batch("in -o in/out")["modules"], 2);
    }
    sandbox.write("in/m0.ll", returning(1));
    sandbox.run("batch in -o in/0 --no-cache").fails(2, "holds modules that respin did not write");
    assert_eq!(sandbox.read("in/0/m0.ll"), shader(1, 1));
    sandbox.run("batch in -o in --emit bc --no-cache").fails(2, "both an input and the output");
    sandbox.run("batch in -o out --exclude *.ll --no-cache").fails(0, "nothing to compile");
}

#[test]
fn shards_cover_the_batch_once_however_they_are_counted() {
    let sandbox = shaders(7);
    let expected = expected(&sandbox);
    for (folder, numbers) in [("ones", 1..4), ("zeros", 0..3)] {
        let run = |number| sandbox.batch(&format!("in -o {folder} --shard {number}/3"));
        assert_eq!(numbers.map(|number| run(number)["modules"].as_u64().unwrap()).sum::<u64>(), 7);
        assert_eq!(sandbox.tree(folder), expected);
    }
    sandbox.batch("in -o first --shard 1/3");
    assert_eq!(sandbox.tree("first").into_keys().collect::<Vec<_>>(), ["0/m0.ll", "0/m2.ll"]);
    sandbox.run("batch in -o out --shard 4/3").fails(2, "I from 1 to N");
}

#[cfg(unix)]
#[test]
fn outputs_may_be_dropped_but_not_streamed() {
    let sandbox = shaders(2);
    let stats = sandbox.batch("in -o /dev/null");
    assert_eq!([&stats["built"], &stats["written"]], [2, 0]);
    assert_eq!(sandbox.batch("in -o out")["module_hits"], 2);
    sandbox.run("batch in -o /dev/stdout").fails(2, "a batch needs a folder");
}

/// Reading it waits for a writer that never comes.
#[cfg(unix)]
fn add_pipe(sandbox: &Sandbox, name: &str) {
    assert!(
        std::process::Command::new("mkfifo").arg(sandbox.path(name)).status().unwrap().success()
    );
}

#[cfg(unix)]
#[test]
fn a_module_that_hangs_fails_alone() {
    let sandbox = shaders(2);
    let expected = expected(&sandbox);
    add_pipe(&sandbox, "a.ll");
    add_pipe(&sandbox, "in/skipped.ll");
    let ran = sandbox.run("batch a.ll in -o out --no-cache -j1 --time-limit 3");
    ran.fails(1, "`a.ll` took longer than 3 s");
    assert_eq!(sandbox.tree("out"), expected);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_resumes() {
    for name in ["INT", "KILL"] {
        let sandbox = shaders(4);
        let expected = expected(&sandbox);
        // In the order of the outputs, this comes between the two folders.
        add_pipe(&sandbox, "0.ll");
        let mut command = sandbox.command("batch in 0.ll -o out --cache cache -j1");
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        eventually(|| sandbox.path("out/0/m2.ll").exists().then_some(())).unwrap();
        let stats = || json_lines(&sandbox.run("cache stats --cache cache --json").stdout);
        eventually(|| (name == "INT" || stats()[0]["modules"] == 2).then_some(())).unwrap();
        signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), None);
        sandbox.write("out/0/.respin-left.partial", "half a module");
        assert_eq!(sandbox.batch("in -o out")["module_hits"], 2);
        assert_eq!(sandbox.tree("out"), expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_cache_is_in_the_users_folder() {
    let sandbox = shaders(1);
    for line in ["compile in/0/m0.ll -o m.ll", "batch in -o out --no-cache", "batch in -o out"] {
        assert!(!sandbox.path("home").exists());
        let mut command = sandbox.command(line);
        command.env("XDG_CACHE_HOME", sandbox.path("home")).env_remove("RESPIN_CACHE_DIR");
        assert!(command.output().unwrap().status.success());
    }
    assert!(sandbox.path("home/respin/respin-cache-1.sqlite").is_file());
}
