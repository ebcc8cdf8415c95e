//! Profiles of a batch, of builds that use the cache, and of the language server.

use std::fs::File;

use serde_json::{Value, json};

use super::program;
use super::reports::{data, events, list, named};
use crate::editor::{self, Editor};
use crate::sandbox::{Sandbox, json_lines, returning};

/// Module number `n` defines `n + 1` functions, with names of its own.
fn modules(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for module in 0..count {
        let function = |n| {
            format!(
                "define i32 @m{module}f{n}(i32 %x) {{\n  %y = add i32 %x, 0\n  ret i32 %y\n}}\n"
            )
        };
        sandbox
            .write(&format!("in/m{module:02}.ll"), String::from_iter((0..=module).map(function)));
    }
    sandbox
}

fn find<'a>(lines: &'a [Value], key: &str) -> &'a Value {
    lines.iter().find_map(|line| line.get(key)).unwrap_or_else(|| panic!("no {key} in {lines:?}"))
}

#[test]
fn a_batch_is_summed_and_each_function_stays_with_its_module() {
    let sandbox = modules(12);
    let options =
        "--cache cache -j4 --why --time-passes --message-format json --report page --trace trace";
    let run = || sandbox.run(&format!("batch in -o out {options}")).diagnostics();
    let lines = run();
    assert_eq!([&find(&lines, "times")["builds"], &find(&lines, "times")["functions"]], [12, 78]);
    assert_eq!(named(&find(&lines, "times")["passes"], "simplify")["removed"], 78);
    let times = find(&lines, "times");
    let is_one_thread = |it: &Value| it["ms"].as_f64() <= times["wall_ms"].as_f64();
    assert!(list(&times["threads"]).iter().all(is_one_thread), "{times}");
    assert_eq!(find(&lines, "why_in_all")["causes"], json!({"not-cached": 78}));
    let explained = lines.iter().filter_map(|line| line.get("why"));
    assert!(explained.map(|why| list(&why["recompiled"]).len()).eq(1..=12));
    for (build, module) in list(&data(&sandbox.read("page"))["builds"]).iter().zip(0..) {
        assert_eq!(list(&build["functions"]).len(), module + 1);
        for function in list(&build["functions"]) {
            assert!(function["name"].as_str().unwrap().starts_with(&format!("m{module}f")));
            assert!(list(&function["steps"]).iter().any(|step| step[0] == "simplify"));
        }
    }

    sandbox.write("in/m03.ll", sandbox.read("in/m03.ll") + &returning(1));
    let lines = run();
    let sum =
        json!({"modules": 12, "module_hits": 11, "function_hits": 4, "causes": {"not-cached": 2}});
    assert_eq!(*find(&lines, "why_in_all"), sum);
    assert_eq!(find(&lines, "why")["recompiled"][0]["reason"], "`f` is not in the cache");
    let events = events(&sandbox.read("trace"));
    let hits = |key: &str, hit: bool| {
        events.iter().filter(|it| it["args"]["hit"] == hit && it["args"][key].is_string()).count()
    };
    assert_eq!([hits("what", true), hits("what", false)], [11, 1]);
    assert_eq!([hits("function", true), hits("function", false)], [4, 2]);
}

#[test]
fn listings_of_a_batch_depend_on_neither_threads_nor_the_cache() {
    let sandbox = modules(8);
    let run = |threads: usize| {
        let options = "--cache cache --print-changed --dot-cfg cfg --message-format short";
        let said = sandbox.run(&format!("batch in -o out -j{threads} {options}")).stderr;
        (said[..said.rfind("\n }\n").unwrap()].to_owned(), sandbox.read("cfg"))
    };
    assert_eq!(sandbox.run("batch in -o out --cache cache").status, 0);
    let serial = run(1);
    assert_eq!(
        [serial.0.matches("After simplify").count(), serial.1.matches("digraph").count()],
        [36; 2]
    );
    assert_eq!(serial, run(4));
}

#[test]
fn a_chain_leads_through_functions_that_came_from_the_cache() {
    let sandbox = Sandbox::with(&[("in.ll", &program(3, 5))]);
    sandbox.run("compile in.ll -o out.ll --cache cache").ok();
    let said = sandbox.run("compile in.ll -o out.ll --cache cache --why").stderr;
    assert_eq!(said, "why in.ll: the whole module is in the cache\n");

    sandbox.write("in.ll", program(3, 5) + "; another module\n");
    let mut watch = sandbox.watch("in.ll --cache cache --why --message-format json");
    assert_eq!(watch.next()["recompiled"], json!([]));
    sandbox.save("in.ll", program(4, 5));
    watch.next();
    let lines = json_lines(&sandbox.read("stderr"));
    let reasons = list(&lines[1]["why"]["recompiled"]).iter().map(|cause| &cause["reason"]);
    let expected = [
        "the body of `rot` changed",
        "`mix` inlines `rot`, whose body changed",
        "`k` inlines `mix`, which inlines `rot`, whose body changed",
    ];
    assert_eq!(Vec::from_iter(reasons), expected);
}

#[test]
fn the_language_server_keeps_its_profile_off_the_protocol() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("lsp --why --time-passes --trace trace --report page");
    command.env("RESPIN_LOG", "info").stderr(File::create(sandbox.path("stderr")).unwrap());
    let mut editor = Editor::start(&mut command, editor::capable());
    let uri = editor::uri(&sandbox.path("in.ll"));
    editor.open(&uri, &returning(1));
    editor.expect(&uri, &[]);
    editor.edit(&uri, (1, 10), (1, 11), "2");
    editor.expect(&uri, &[]);
    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(editor.exit(), 0);
    let said = sandbox.read("stderr");
    for part in
        ["the first build", "the body of `f` changed", "finished goal=Diagnostics", "other work"]
    {
        assert!(said.contains(part), "{said}");
    }
    assert!(events(&sandbox.read("trace")).iter().any(|event| event["cat"] == "pass"));
    assert!(list(&data(&sandbox.read("page"))["builds"]).len() >= 2);
}

#[test]
fn a_miss_in_the_disk_cache_has_a_chain() {
    let sandbox = Sandbox::with(&[("m.ll", &crate::batch::shader(1, 1))]);
    let reasons = |options: &str| -> Vec<String> {
        let lines =
            sandbox.run(&format!("compile m.ll --cache cache --why=json {options}")).diagnostics();
        let causes = find(&lines, "why")["recompiled"].as_array().unwrap().clone();
        causes.iter().map(|cause| cause["reason"].as_str().unwrap().into()).collect()
    };
    assert_eq!(reasons("").len(), 3);
    sandbox.write("m.ll", crate::batch::shader(1, 2));
    assert_eq!(
        reasons(""),
        ["`leaf` is not in the cache", "`helper` inlines `leaf`, which is not in the cache"]
    );
    sandbox.write("m.ll", crate::batch::shader(1, 2).replace("i32 5", "i32 6"));
    assert_eq!(
        reasons(""),
        ["`helper` refers to `table`, which differs from what the cached result was made with"]
    );
    assert_eq!(reasons("-O1")[0], "`leaf` depends on an option, which changed");
}

#[test]
fn a_changed_variable_is_named_under_a_lowering_too() {
    let text = |value| {
        format!(
            "target triple = \"spir64\"\n@g = addrspace(2) constant i32 {value}\n\
         define spir_kernel void @k(ptr addrspace(1) %p) {{\n  %x = load i32, ptr addrspace(2) @g\n  \
         store i32 %x, ptr addrspace(1) %p\n  ret void\n}}\n"
        )
    };
    let sandbox = Sandbox::with(&[("m.ll", &text(7))]);
    let mut watch = sandbox.watch("m.ll --target-env opencl1.2 --why");
    watch.next();
    sandbox.save("m.ll", text(8));
    watch.expect(|| {
        sandbox.read("stderr").contains("`k` refers to `g`, whose definition changed").then_some(())
    });
}

#[test]
fn a_profile_destroys_neither_a_source_nor_an_old_graph() {
    let files =
        [("m.ll", &*returning(1)), ("bad.ll", "oops"), ("h.h", "#define A"), ("g.dot", "old")];
    let sandbox = Sandbox::with(&files);
    for option in ["--trace", "--report", "--dot-cfg", "--dot-callgraph"] {
        sandbox.run(&format!("compile m.ll {option} h.h")).fails(2, "which is no profile");
    }
    sandbox.run("compile bad.ll --dot-cfg g.dot").fails(1, "error");
    assert_eq!([sandbox.read("h.h"), sandbox.read("g.dot")], ["#define A", "old"]);
    sandbox.batch("m.ll -o out --trace out/t.json");
    assert!(sandbox.read("out/t.json").ends_with("]\n"));
}

#[test]
fn the_time_of_a_module_leaves_out_the_profiles_own() {
    let sandbox = modules(6);
    sandbox.batch("in -o out --report page");
    let page = data(&sandbox.read("page"));
    let summary = &page["summary"];
    let total = |rows: &Value, key: &str| -> f64 {
        list(rows).iter().map(|row| row[key].as_f64().unwrap()).sum()
    };
    let own = named(&summary["phases"], "profile")["self_ms"].as_f64().unwrap();
    let work = total(&summary["passes"], "self_ms") + total(&summary["phases"], "self_ms") - own;
    // The rest is the cache's last commit, which is no module's.
    let rest = named(&summary["phases"], "cache")["self_ms"].as_f64().unwrap();
    const ROUNDING: f64 = 0.05;
    for modules in [&page["builds"], &summary["slowest_modules"]] {
        let time = total(modules, "ms");
        assert!(work - rest - ROUNDING <= time && time <= work + ROUNDING, "{summary}");
    }
}
