//! The disk cache: what hits, and what must never hurt.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Stdio};
use std::sync::Arc;

use fastrand::Rng;
use respin::internal::cache::{Cache, CacheOptions, Key, Kind};
use respin::internal::driver::{Engine, IrText};
use serde_json::{Value, json};

use crate::batch::{expected, shader, shaders};
use crate::sandbox::{Ran, Sandbox, json_lines};
use crate::support::seeds;

const FILE: &str = "cache/respin-cache-1.sqlite";

fn ask(sandbox: &Sandbox, action: &str) -> Value {
    json_lines(&sandbox.run(&format!("cache {action} --cache cache --json")).stdout).remove(0)
}

#[test]
fn compile_shares_functions_across_processes_and_modules() {
    let sandbox = Sandbox::with(&[("a.ll", &shader(1, 1))]);
    // Other names come first, so this process numbers its symbols differently.
    sandbox.write(
        "b.ll",
        format!("%first = type {{ i8 }}\n%second = type {{ i16 }}\n{}", shader(2, 1)),
    );
    for (name, recompiled) in
        [("a", json!(["leaf", "helper", "kernel"])), ("b", json!(["kernel"])), ("b", json!([]))]
    {
        let output = sandbox.run(&format!("compile {name}.ll --cache cache --stats stats")).ok();
        assert_eq!(output, sandbox.run(&format!("compile {name}.ll")).ok());
        assert_eq!(json_lines(&sandbox.read("stats")).pop().unwrap()["recompiled"], recompiled);
    }
}

#[test]
fn watch_starts_from_the_cache_and_follows_edits() {
    let sandbox = Sandbox::with(&[("a.ll", &shader(1, 1))]);
    sandbox.run("compile a.ll --cache cache").ok();
    let mut watch = sandbox.watch("a.ll --cache cache");
    assert_eq!(watch.next()["recompiled"], json!([]));
    for (leaf, recompiled) in [(3, json!(["leaf", "helper"])), (1, json!([]))] {
        sandbox.save("a.ll", shader(1, leaf));
        assert_eq!(watch.next()["recompiled"], recompiled);
        assert_eq!(sandbox.read("out.ll"), sandbox.run("compile a.ll").ok());
    }
}

#[test]
fn every_ingredient_is_in_the_key() {
    let base = shader(1, 1);
    let sandbox = Sandbox::new();
    let changes = [
        (base.clone(), ""),
        (base.replace("i32 5,", "i32 9,"), ""),
        (base.replace("= constant", "= global"), ""),
        (base.replace("{ i32, i32 }", "{ i64, i32 }"), ""),
        (base.replace("@leaf(i32 %x) {", "@leaf(i32 %x) noinline {"), ""),
        (base.replace("define i32 @leaf", "define weak i32 @leaf"), ""),
        (format!("target datalayout = \"e-p:32:32-i32:64\"\n{base}"), ""),
        (base.clone(), "-O0"),
        (base.clone(), "--passes simplify"),
        (base.clone(), "--abi intel"),
    ];
    for (text, options) in changes {
        sandbox.write("m.ll", &text);
        let fresh = sandbox.run(&format!("compile m.ll {options}")).ok();
        assert_eq!(
            sandbox.run(&format!("compile m.ll --cache cache {options}")).ok(),
            fresh,
            "{text}"
        );
    }
}

/// The exit status, the diagnostics and the bytes of the output.
fn outcome(sandbox: &Sandbox, line: &str) -> (i32, String, Option<Vec<u8>>) {
    let _ = fs::remove_file(sandbox.path("out"));
    let ran = sandbox.run(&format!("compile m.ll -o out {line}"));
    (ran.status, ran.stderr, fs::read(sandbox.path("out")).ok())
}

#[test]
fn the_format_the_dialect_and_the_device_are_in_the_key() {
    // The optimiser makes a rotation of this, unless the output has none.
    let module = "target triple = \"spir64\"\n\
        define spir_kernel void @k(ptr addrspace(1) %p, i32 %x, double %d) {\n  \
        %high = shl i32 %x, 7\n  %low = lshr i32 %x, 25\n  %y = or i32 %high, %low\n  \
        %n = fptosi double %d to i32\n  %z = add nsw i32 %y, %n\n  \
        store i32 %z, ptr addrspace(1) %p\n  ret void\n}\n";
    let sandbox = Sandbox::with(&[("m.ll", module)]);
    let mut lines = Vec::new();
    for output in ["--emit ll", "--emit ll --llvm-version 14", "--emit spv"] {
        for device in
            ["", "--no-fp64", "--device opencl1.2", "--device pocl", "--device intel-tgllp"]
        {
            lines.push(format!("{output} {device}"));
        }
    }
    let fresh: Vec<_> = lines.iter().map(|line| outcome(&sandbox, line)).collect();
    assert!(fresh.iter().collect::<BTreeSet<_>>().len() >= 6, "too many of them are alike");
    for seed in seeds(2) {
        let mut order: Vec<usize> = (0..lines.len()).collect();
        Rng::with_seed(seed).shuffle(&mut order);
        for index in order {
            let line = format!("{} --cache cache", lines[index]);
            assert!(outcome(&sandbox, &line) == fresh[index], "seed {seed}: {line}");
        }
    }
}

#[test]
fn a_hit_replays_diagnostics_under_its_own_name_and_reflects() {
    let text = "target triple = \"spir64\"\ndefine spir_kernel void @k(ptr addrspace(1) %out) {\n  \
                %a = alloca i32\n  %x = load i32, ptr %a\n  store i32 %x, ptr addrspace(1) %out\n  \
                ret void\n}\n";
    let sandbox = Sandbox::with(&[("a.ll", text), ("elsewhere/b.ll", text)]);
    for name in ["a.ll", "a.ll", "elsewhere/b.ll"] {
        let run = |cache| {
            let Ran { status, stdout, stderr } =
                sandbox.run(&format!("compile {name} --reflect r.json {cache}"));
            (status, stdout, stderr, sandbox.read("r.json"))
        };
        let fresh = run("");
        assert!(fresh.2.contains("uninitialized-read") && fresh.2.contains(name), "{}", fresh.2);
        assert_eq!(run("--cache cache"), fresh);
    }
    assert_eq!(ask(&sandbox, "stats")["modules"], 1);
    sandbox.run("compile a.ll --cache cache --deny all").fails(1, "uninitialized-read");
}

/// A kernel that writes its array through two calls. Each function is long enough for a batch to
/// store its parse and its accesses.
fn long_functions() -> String {
    let padding: String =
        (1..200).map(|n| format!("  %v{n} = xor i32 %v{}, {n}\n", n - 1)).collect();
    format!(
        "target triple = \"spir64\"\n%row = type [4 x i32]\n\
         @index = constant i32 1\n\
         define void @leaf(ptr %p, i32 %v0) #0 {{\n{padding}  %seed = add i32 %v199, 777\n  \
         %q = getelementptr i32, ptr %p, i32 2\n  store i32 %seed, ptr %q, !nontemporal !0\n  \
         ret void\n}}\n\
         define void @middle(ptr %p, i32 %v0) {{\n{padding}  %i = load i32, ptr @index\n  \
         %q = getelementptr i32, ptr %p, i32 %i\n  \
         call void @leaf(ptr %q, i32 %v199)\n  ret void\n}}\n\
         define spir_kernel void @k(i32 %v0) {{\n  %a = alloca %row\n{padding}  \
         call void @middle(ptr %a, i32 %v199)\n  ret void\n}}\n\
         attributes #0 = {{ noinline }}\n!0 = !{{i32 1}}\n"
    )
}

#[test]
fn a_batch_parses_and_lints_only_what_differs_from_earlier_ones() {
    let sandbox = Sandbox::with(&[("in/m.ll", &long_functions())]);
    sandbox.batch("in -o out");
    sandbox.write("in/m.ll", long_functions().replace("777", "778").replace("!0", "!5"));
    sandbox.batch("in -o out --trace trace");
    let events: Vec<Value> = serde_json::from_str(&sandbox.read("trace")).unwrap();
    let count = |name: &str, function: &str| {
        events.iter().filter(|it| it["name"] == name && it["args"]["function"] == function).count()
    };
    assert_eq!(["leaf", "middle", "k"].map(|it| count("parse", it)), [1, 0, 0]);
    // Each has its outline made. The edit leaves the accesses of `leaf` as they were.
    assert_eq!(["leaf", "middle", "k"].map(|it| count("lint", it)), [2, 1, 1]);
    assert_eq!(sandbox.tree("out"), expected(&sandbox));
}

#[test]
fn stored_parses_and_lints_follow_what_their_functions_refer_to() {
    let sandbox = Sandbox::new();
    let changes = [
        ("", "", false),
        ("ptr %p, i32 2", "ptr %p, i32 3", true),
        ("constant i32 1", "constant i32 2", true),
        ("[4 x i32]", "[3 x i32]", true),
        ("define void @leaf", "define weak void @leaf", false),
        ("{ noinline }", "{ noinline readnone }", false),
        ("!{i32 1}", "distinct !{i32 1}", false),
        ("\"spir64\"", "\"spir\"", false),
    ];
    for (old, new, is_faulty) in changes {
        sandbox.write("in/m.ll", long_functions().replace(old, new));
        let run = |cache| {
            let ran = sandbox.run(&format!("batch in -o out --message-format json {cache}"));
            (ran.status, ran.stderr, sandbox.tree("out"))
        };
        let fresh = run("--no-cache");
        assert_eq!(fresh.1.contains("out-of-bounds"), is_faulty, "{new}: {}", fresh.1);
        assert_eq!(run("--cache cache"), fresh, "{new}");
    }
}

#[test]
fn a_known_parse_hides_no_error() {
    let module = |group: &str, attachments: &str, nodes: &str| {
        let padding = "-".repeat(4096);
        format!("define void @f() {group} {{ ;{padding}\n  ret void{attachments}\n}}\n{nodes}")
    };
    let (both, second) = ("!0 = !{}\n!1 = !{}\n", "!1 = !{}\n");
    let long = format!(", !a !{:020}", 1);
    let pairs = [
        (module("#1", "", ""), module("#3000000000", "", "")),
        (module("", ", !a !1", second), module("", &long, second)),
        (module("", ", !dbg !0, !dbg !1", both), module("", ", !dbg !0, !dbg !1", second)),
    ];
    for (valid, faulty) in pairs {
        let sandbox = Sandbox::with(&[("in/m.ll", &valid)]);
        sandbox.batch("in -o out");
        sandbox.write("in/m.ll", &faulty);
        sandbox.run("batch in -o out --cache cache").fails(1, "error[");

        let (mut engine, recipe) = (Engine::new(1).unwrap(), Default::default());
        let has_output = [valid, faulty].map(|text| {
            let input = IrText { bytes: Arc::new(text.into()), hidden_lines: false };
            engine.build(&input, &recipe).unwrap().output.is_some()
        });
        assert_eq!(has_output, [true, false]);
    }
}

#[test]
fn a_struct_follows_what_its_layout_calls_a_space() {
    let module = |space: u8| {
        format!(
            "target datalayout = \"p{space}(own):32:32\"\n\
             %T = type {{ ptr addrspace(\"own\") }}\n@g = global %T zeroinitializer\n"
        )
    };
    let sandbox = Sandbox::with(&[("in/1.ll", &module(1)), ("in/2.ll", &module(2))]);
    sandbox.batch("in -o out");
    for space in [1, 2] {
        let output = sandbox.read(&format!("out/{space}.ll"));
        assert!(output.contains(&format!("{{ ptr addrspace({space}) }}")), "{output}");
    }
}

/// Writes the cache's file as `whole`, but for one of several kinds of damage.
fn write_damaged(sandbox: &Sandbox, whole: &[u8], seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let mut bytes = whole.to_vec();
    let anywhere = rng.usize(..whole.len());
    match seed % 6 {
        0 => bytes.truncate(anywhere),
        1 => bytes[rng.usize(..100)] ^= 1 << rng.u8(..8),
        2 => rng.fill(&mut bytes[anywhere..whole.len().min(anywhere + 4096)]),
        3 => sandbox.write(&format!("{FILE}-journal"), &whole[anywhere..]),
        _ => {
            let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();
            for _ in 0..20 {
                bytes[*rng.choice(&used).unwrap()] ^= 1 << rng.u8(..8);
            }
        }
    }
    sandbox.write(FILE, bytes);
}

#[test]
fn damage_is_a_miss_and_heals() {
    let sandbox = shaders(6);
    let expected = expected(&sandbox);
    sandbox.batch("in -o out");
    let whole = fs::read(sandbox.path(FILE)).unwrap();
    let mut harmful = 0;
    for seed in seeds(60) {
        write_damaged(&sandbox, &whole, seed);
        let hits_all = || {
            fs::remove_dir_all(sandbox.path("out")).unwrap();
            let hits = sandbox.batch("in -o out -j1")["module_hits"].clone();
            assert_eq!(sandbox.tree("out"), expected, "seed {seed}");
            hits == 6
        };
        let runs = [hits_all(), hits_all(), hits_all()];
        let slow_runs = runs.iter().filter(|&&hit_all| !hit_all).count();
        assert!(slow_runs <= 1, "seed {seed}: {runs:?}");
        harmful += slow_runs;
    }
    assert!(harmful > 0);
}

#[test]
fn damage_to_small_entries_also_slows_down_only_one_run() {
    let sandbox = Sandbox::new();
    // Most of this file is keys and structure, whose damage no checksum shows.
    let run = || {
        let cache = Cache::new(CacheOptions::new(sandbox.path("cache")));
        let mut hits_all = true;
        for number in 0..120 {
            let key = Key::of_bytes(&[number]);
            match cache.get_bytes(key) {
                Some(value) => assert_eq!(value, [number]),
                None => {
                    hits_all = false;
                    cache.put_bytes(key, Kind::Module, &[number]);
                }
            }
            if number % 40 == 0 {
                cache.finish();
            }
        }
        hits_all
    };
    run();
    let whole = fs::read(sandbox.path(FILE)).unwrap();
    for seed in seeds(60) {
        write_damaged(&sandbox, &whole, seed);
        let runs = [run(), run(), run(), run()];
        assert!(runs.iter().filter(|&&hit_all| !hit_all).count() <= 1, "seed {seed}: {runs:?}");
    }
}

#[test]
fn verify_finds_and_removes_damage() {
    let sandbox = shaders(2);
    sandbox.batch("in -o out");
    assert!(sandbox.run("cache verify --cache cache").ok().contains("whole"));
    let mut bytes = fs::read(sandbox.path(FILE)).unwrap();
    let at = bytes.windows(6).position(|it| it == b"define").unwrap();
    bytes[at] ^= 1;
    sandbox.write(FILE, bytes);
    assert_eq!(ask(&sandbox, "verify")["damaged"], 1);
    assert_eq!(ask(&sandbox, "verify")["damaged"], 0);
    sandbox.write(FILE, "no database ".repeat(100));
    assert_eq!(sandbox.run("cache verify --cache cache").status, 1);
    sandbox.run("cache verify --cache cache").ok();
}

#[cfg(unix)]
#[test]
fn writers_may_race_and_be_killed() {
    let sandbox = shaders(24);
    let (expected, mut rng) = (expected(&sandbox), Rng::with_seed(1));
    let start = |options: &str| {
        let mut command = sandbox.command(&format!("batch in --cache cache {options}"));
        command.stderr(Stdio::null()).spawn().unwrap()
    };
    for round in 0..6 {
        sandbox.run("cache clear --cache cache").ok();
        let outputs = ["a", "b", "a"].map(|name| format!("{name}{round}"));
        let [mut victim, others @ ..] = outputs.each_ref().map(|name| start(&format!("-o {name}")));
        std::thread::sleep(std::time::Duration::from_millis(rng.u64(5..120)));
        victim.kill().unwrap();
        victim.wait().unwrap();
        others.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
        for folder in &outputs[..2] {
            let mut tree = sandbox.tree(folder);
            tree.retain(|name, _| !name.ends_with(".partial"));
            assert_eq!(tree, expected);
        }
        sandbox.run("cache verify --cache cache").ok();
    }
    assert_eq!(sandbox.batch("in -o last")["module_hits"], 24);
}

#[cfg(unix)]
#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    let sandbox = shaders(24);
    let expected = expected(&sandbox);
    // No file may pass 24 KiB, as if the disk were full.
    let script = r#"trap '' XFSZ; ulimit -f 48; exec "$0" batch in -o out --cache cache"#;
    let mut shell = Command::new("sh");
    let full = Ran::of(
        shell.args(["-c", script, env!("CARGO_BIN_EXE_respin")]).current_dir(sandbox.path("")),
    );
    full.fails(0, "warning: the cache in `cache` failed to write");
    assert_eq!(sandbox.tree("out"), expected);
    sandbox.run("cache verify --cache cache").ok();

    sandbox.write("file", "precious");
    sandbox.run("batch in -o other --cache file").fails(0, "failed to write");
    let ran = sandbox.run("batch in -o other --cache file --message-format json --stats -");
    assert_eq!(ran.diagnostics()[0]["code"], "cache-unavailable");
    assert_eq!(json_lines(&ran.stdout)[0]["ok"], true);
    assert_eq!((sandbox.tree("other"), &*sandbox.read("file")), (expected, "precious"));
}

/// Makes `name` another user's. Only root can give a file away; for anybody else, a link to root's
/// own folder takes its place. Returns whether its content is still there.
#[cfg(unix)]
fn give_away(sandbox: &Sandbox, name: &str) -> bool {
    const NOBODY: u32 = 65534;
    let is_given = std::os::unix::fs::lchown(sandbox.path(name), Some(NOBODY), None).is_ok();
    if !is_given {
        fs::rename(sandbox.path(name), sandbox.path("aside")).unwrap();
        std::os::unix::fs::symlink("/", sandbox.path(name)).unwrap();
    }
    is_given
}

#[cfg(unix)]
#[test]
fn another_users_cache_is_not_used_unless_it_is_listed() {
    for name in ["cache", FILE, &format!("{FILE}-journal"), &format!("{FILE}-wal")] {
        let sandbox = shaders(2);
        sandbox.batch("in -o out");
        if !sandbox.path(name).exists() {
            sandbox.write(name, "");
        }
        let has_content = give_away(&sandbox, name);
        let before = fs::read(sandbox.path(FILE)).ok();

        let refusal = format!("`{name}` belongs to another user");
        let ran = sandbox.run("batch in -o again --cache cache");
        ran.fails(0, &refusal);
        ran.fails(0, "RESPIN_SAFE_DIRECTORIES");
        assert_eq!(sandbox.tree("again"), sandbox.tree("out"));
        assert_eq!(sandbox.batch("in -o again")["module_hits"], 0);
        sandbox.run("cache clear --cache cache").fails(2, &refusal);
        assert_eq!(fs::read(sandbox.path(FILE)).ok(), before);

        let mut shared = sandbox.command("batch in -o again --cache cache --stats -");
        let list = format!("/:{}", sandbox.path("cache").display());
        let ran = Ran::of(shared.env("RESPIN_SAFE_DIRECTORIES", list));
        assert!(!ran.stderr.contains("another user"), "{ran:?}");
        assert!(!has_content || json_lines(&ran.stdout)[0]["module_hits"] == 2, "{ran:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_folder_that_another_user_makes_meanwhile_is_not_used() {
    let sandbox = Sandbox::new();
    let cache = Cache::new(CacheOptions::new(sandbox.path("cache")));
    assert_eq!(cache.get_bytes(Key::default()), None);
    fs::create_dir(sandbox.path("cache")).unwrap();
    give_away(&sandbox, "cache");
    cache.put_bytes(Key::default(), Kind::Module, b"private");
    cache.finish();
    assert!(cache.take_troubles()[0].contains("belongs to another user"));
    assert!(!sandbox.path(FILE).exists());
}

#[test]
fn a_locked_cache_fails_no_module() {
    let sandbox = shaders(2);
    sandbox.batch("in -o out");
    let other = rusqlite::Connection::open(sandbox.path(FILE)).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    let ran = sandbox.run("batch in -o again --cache cache --time-limit 8");
    ran.fails(0, "database is locked");
    assert_eq!(sandbox.tree("again"), sandbox.tree("out"));
}

#[test]
fn the_entries_used_longest_ago_are_evicted() {
    let sandbox = Sandbox::new();
    let options = CacheOptions::new(sandbox.path("cache"));
    let cache = Cache::new(CacheOptions { size_limit: Some(200_000), ..options });
    let (mut rng, key) = (Rng::with_seed(1), |number: u8| Key::of_bytes(&[number]));
    for number in 0..40 {
        let value: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(20_000).collect();
        cache.put_bytes(key(number), Kind::Module, &value);
        cache.finish();
        assert!(cache.get_bytes(key(0)).is_some());
        cache.finish();
        assert!(sandbox.path(FILE).metadata().unwrap().len() <= 200_000);
    }
    assert_eq!(
        [1, 25, 38, 39].map(|it| cache.get_bytes(key(it)).is_some()),
        [false, false, true, true]
    );
    assert_eq!(cache.take_troubles(), [""; 0]);
}

#[test]
fn entries_of_one_commit_are_evicted_by_age_and_not_by_size() {
    let sandbox = Sandbox::new();
    let options = CacheOptions::new(sandbox.path("cache"));
    let cache = Cache::gathering(CacheOptions { size_limit: Some(200_000), ..options });
    let (mut rng, key) = (Rng::with_seed(1), |number: u8| Key::of_bytes(&[number]));
    for number in 0..20 {
        let size = 20_000 + usize::from(number) * 100;
        let value: Vec<u8> = std::iter::repeat_with(|| rng.u8(..)).take(size).collect();
        cache.put_bytes(key(number), Kind::Module, &value);
    }
    cache.finish();
    assert_eq!([0, 19].map(|it| cache.get_bytes(key(it)).is_some()), [false, true]);
}

#[test]
fn maintenance_touches_only_the_caches_own() {
    let sandbox = shaders(40);
    assert_eq!(ask(&sandbox, "stats")["modules"], 0);
    assert!(!sandbox.path("cache").exists());
    sandbox.write("cache/notes.sqlite", "precious");
    sandbox.batch("in -o out");
    let stats = ask(&sandbox, "stats");
    assert_eq!([&stats["modules"], &stats["functions"], &stats["format"]], [40, 42, 1]);
    assert_eq!(ask(&sandbox, "gc")["removed"], 0);
    assert!(ask(&sandbox, "gc --cache-size 50kB")["bytes"].as_u64().unwrap() <= 50_000);
    assert!((1..40).contains(&ask(&sandbox, "stats")["modules"].as_u64().unwrap()));
    assert_eq!(ask(&sandbox, "stats")["size_limit"], 50_000);
    ask(&sandbox, "clear");
    assert_eq!(ask(&sandbox, "verify")["entries"], 0);
    assert_eq!(sandbox.read("cache/notes.sqlite"), "precious");
    assert_eq!(sandbox.batch("in -o out")["module_hits"], 0);
}

#[test]
#[cfg(not(feature = "remote-cache"))]
fn a_remote_cache_needs_its_feature() {
    let ran = Sandbox::new().run("batch in -o out --remote-cache redis://:hunter2@127.0.0.1");
    ran.fails(2, "--features remote-cache");
    assert!(!ran.stderr.contains("hunter2"));
}

#[test]
fn a_misplaced_password_is_neither_shown_nor_stored() {
    let sandbox = Sandbox::new();
    for line in ["batch -o out --remote-read-only URL", "compile m.ll --cache=URL"] {
        let ran = sandbox.run(&line.replace("URL", "redis://:SECRET@127.0.0.1:1"));
        ran.fails(2, "must follow `--remote-cache`");
        assert!(!ran.stderr.contains("SECRET") && sandbox.names().is_empty());
    }
}

#[test]
fn a_file_of_format_1_opens() {
    let (sandbox, key) = (Sandbox::with(&[(FILE, "")]), [7; 32]);
    let mut value = b"\x05\0\0\0\x50hello".to_vec();
    value.extend(xxhash_rust::xxh3::xxh3_128(&[&key[..], &value].concat()).to_le_bytes());
    let file = rusqlite::Connection::open(sandbox.path(FILE)).unwrap();
    let tables = "CREATE TABLE entries (key BLOB PRIMARY KEY, value BLOB);
        CREATE TABLE uses (key BLOB PRIMARY KEY, kind, size, time) WITHOUT ROWID;
        CREATE TABLE settings (name PRIMARY KEY, value) WITHOUT ROWID";
    file.execute_batch(tables).unwrap();
    file.execute("INSERT INTO entries VALUES (?, ?)", (key, &value)).unwrap();
    file.execute("INSERT INTO uses VALUES (?, 1, 26, 0)", [key]).unwrap();

    let cache = Cache::new(CacheOptions::new(sandbox.path("cache")));
    assert_eq!(cache.get_bytes(Key(key)).as_deref(), Some(&b"hello"[..]));
    assert_eq!(cache.census().unwrap().modules, 1);
}
