//! The trace, the table, the page's data and the logs.

use serde_json::Value;

use super::program;
use crate::sandbox::{Ran, Sandbox, json_lines};

fn sandbox() -> Sandbox {
    Sandbox::with(&[("in.ll", &program(3, 5))])
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no array"))
}

pub fn named<'a>(rows: &'a Value, name: &str) -> &'a Value {
    list(rows)
        .iter()
        .find(|row| row["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {rows}"))
}

/// The events of a trace, checked as the Trace Event Format asks: each has the fields of its
/// phase, each thread has a name, and the spans of a thread nest.
pub fn events(text: &str) -> Vec<Value> {
    let events: Vec<Value> = serde_json::from_str(text).unwrap();
    let nanos = |time: &Value| (time.as_f64().unwrap() * 1000.0).round() as i64;
    let mut spans = Vec::new();
    for event in &events {
        assert!(event["name"].is_string() && event["pid"].is_u64() && event["args"].is_object());
        let thread = event["tid"].as_u64().unwrap();
        match event["ph"].as_str().unwrap() {
            "M" => assert!(event["args"]["name"].is_string()),
            "i" => assert!(nanos(&event["ts"]) >= 0),
            "X" => spans.push((thread, nanos(&event["ts"]), -nanos(&event["dur"]))),
            other => panic!("the phase {other}"),
        }
    }
    spans.sort_unstable();
    for spans in spans.chunk_by(|a, b| a.0 == b.0) {
        assert!(events.iter().any(|it| it["name"] == "thread_name" && it["tid"] == spans[0].0));
        let mut ends = Vec::new();
        for &(_, start, negated) in spans {
            ends.retain(|&end| end > start);
            assert!(negated <= 0 && ends.iter().all(|&end| end >= start - negated));
            ends.push(start - negated);
        }
    }
    events
}

#[test]
fn the_trace_has_each_pass_on_each_function() {
    let sandbox = sandbox();
    sandbox.run("compile in.ll -o out.ll -j3 --passes sroa,inline --trace trace").ok();
    let events = events(&sandbox.read("trace"));
    let passes: Vec<_> = events.iter().filter(|event| event["cat"] == "pass").collect();
    assert_eq!(passes.len(), 2 * 5);
    let on_mix = |event: &&&Value| event["name"] == "sroa" && event["args"]["function"] == "mix";
    let expected = serde_json::json!(
        {"pass": "sroa", "function": "mix", "stage": 0, "before": 6, "after": 3, "changed": true}
    );
    assert_eq!(passes.iter().find(on_mix).unwrap()["args"], expected);
    for name in ["open", "read", "parse", "load", "template", "print", "write"] {
        assert!(events.iter().any(|event| event["name"] == name), "no {name}");
    }
}

#[test]
fn the_table_counts_runs_reuses_and_instructions() {
    let sandbox = sandbox();
    let mut watch = sandbox.watch("in.ll --passes sroa,inline --time-passes --message-format json");
    let times = |count: usize| json_lines(&sandbox.read("stderr")).into_iter().nth(count);
    watch.next();
    let first = &watch.expect(|| times(0))["times"];
    let counts = |times: &Value, pass| {
        ["runs", "changes", "reuses", "removed"]
            .map(|it| named(&times["passes"], pass)[it].as_i64().unwrap())
    };
    assert_eq!([counts(first, "sroa"), counts(first, "inline")], [[5, 1, 0, 3], [5, 2, 0, -1]]);
    assert_eq!([&first["builds"], &first["functions"], &first["recompiled"]], [1, 5, 5]);
    assert_eq!(named(&first["phases"], "parse")["runs"], 5);
    let mix = named(&first["slowest_functions"], "mix");
    assert_eq!([&mix["before"], &mix["after"]], [6, 3]);
    // Whichever chain took longest, each function in it calls the one before.
    let path =
        list(&first["critical_path"]["functions"]).iter().map(|it| it["name"].as_str().unwrap());
    assert!(
        ["rot mix k", "wide k", "alone"].contains(&&*Vec::from_iter(path).join(" ")),
        "{first}"
    );
    assert!(first["accounted_cpu_ms"].as_f64() <= first["cpu_ms"].as_f64());

    sandbox.save("in.ll", program(4, 5));
    let second = &watch.expect(|| times(1))["times"];
    assert_eq!([counts(second, "sroa"), counts(second, "inline")], [[1, 0, 4, 0], [3, 2, 2, -1]]);
    assert!(second["queries_validated"].as_u64() > Some(0));
    sandbox.save("in.ll", program(4, 5) + "; a comment\n");
    assert_eq!(counts(&watch.expect(|| times(2))["times"], "inline"), [0, 0, 5, 0]);
}

#[test]
fn the_cpu_time_of_a_build_leaves_out_the_wait_for_it() {
    let sandbox = sandbox();
    let mut watch = sandbox.watch("in.ll -j1 --time-passes --message-format json");
    let times = |count: usize| json_lines(&sandbox.read("stderr")).into_iter().nth(count);
    watch.next();
    watch.expect(|| times(0));
    // respin has to look at each change in the folder, to find that it does not matter.
    for _ in 0..4000 {
        sandbox.write("unrelated", "x");
    }
    sandbox.save("in.ll", program(3, 5) + "; a comment\n");
    let times = &watch.expect(|| times(1))["times"];
    // However slow the machine, no thread gets more time than passes. A clock may lag by a tick.
    const THREADS: f64 = 3.0;
    const TICK_MS: f64 = 10.0;
    let most = THREADS * (times["wall_ms"].as_f64().unwrap() + TICK_MS);
    assert!(times["cpu_ms"].as_f64().unwrap() <= most, "{times}");
}

#[test]
fn a_function_that_is_linted_counts_once() {
    let text = "target triple = \"spir64\"\ndefine spir_kernel void @k() {\n  ret void\n}\n";
    let ran = Sandbox::with(&[("in.ll", text)]).run("compile in.ll --time-passes=json");
    let phases = &ran.diagnostics()[0]["times"]["phases"];
    assert!(named(phases, "lint")["runs"].as_u64() > Some(0));
    assert_eq!(named(phases, "queries")["runs"], 1);
}

#[test]
fn the_table_is_for_people_unless_json_is_asked_for() {
    let ran = sandbox().run("compile in.ll --time-passes");
    assert!(ran.stdout.contains("define i32 @k") && !ran.stdout.contains("self ms"));
    for part in
        ["reuses   removed  pass", "  sroa\n", "slowest functions", "critical path: ", "busy: main"]
    {
        assert!(ran.stderr.contains(part), "{}", ran.stderr);
    }
    let ran = sandbox().run("check in.ll in.ll --time-passes=json");
    assert_eq!(ran.diagnostics()[0]["times"]["builds"], 2);
}

#[test]
fn no_name_reaches_the_terminal_or_the_page_as_markup() {
    let text = r#"define i32 @"</script><!--\1B[2J"(i32 %x) {
  %"<b>" = add i32 %x, 0
  ret i32 %"<b>"
}"#;
    let sandbox = Sandbox::with(&[("<i>.ll", text)]);
    let ran =
        sandbox.run("compile <i>.ll -o out.ll --why --time-passes --trace trace --report page");
    assert!(ran.stderr.contains(r"\u{1b}[2J") && !ran.stderr.contains('\x1b'), "{ran:?}");
    events(&sandbox.read("trace"));
    let page = sandbox.read("page");
    assert!(!page.contains("<!--") && !page.contains("<i>.ll") && !page.contains("\"<b>"));
    assert_eq!(data(&page)["builds"][0]["functions"][0]["name"], "</script><!--\x1b[2J");
}

pub fn data(page: &str) -> Value {
    let start = page.split_once(r#"<script id="data" type="application/json">"#).unwrap().1;
    serde_json::from_str(start.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_page_lists_every_function_and_bounds_its_ir() {
    let body = String::from_iter((0..3100).map(|n| format!("  %v{} = add i32 %v{n}, 0\n", n + 1)));
    let long = format!("define i32 @long(i32 %v0) {{\n{body}  ret i32 %v3100\n}}\n");
    let sandbox = Sandbox::with(&[("in.ll", &(program(3, 5) + &long))]);
    let functions = |options: &str| {
        sandbox.run(&format!("compile in.ll -o out.ll --report page {options}")).ok();
        data(&sandbox.read("page"))["builds"][0]["functions"].clone()
    };
    let all = functions("");
    assert_eq!(list(&all).len(), 6);
    assert_eq!(named(&all, "long")["changes"][0]["lines_left_out"], 103);
    assert!(
        named(&all, "mix")["changes"][1]["text"].as_str().unwrap().contains("-  %p = alloca i32")
    );
    let chosen = functions("--filter-print-funcs long");
    assert_eq!(named(&chosen, "long")["changes"][0]["lines_left_out"], 0);
    assert!(list(&named(&chosen, "mix")["changes"]).is_empty());
    assert_eq!(named(&chosen, "mix")["omission"], "filter");
    assert!(list(&all).iter().all(|function| function["omission"].is_null()));
}

#[test]
fn a_failed_build_has_a_profile_and_a_failed_profile_is_an_error() {
    let sandbox = Sandbox::with(&[("bad.ll", "nonsense"), ("in.ll", &program(3, 5))]);
    sandbox.run("compile bad.ll --trace trace --report page --time-passes").fails(1, "other work");
    assert!(events(&sandbox.read("trace")).iter().any(|event| event["name"] == "read"));
    let page = data(&sandbox.read("page"));
    assert_eq!(page["builds"][0]["module"], "bad.ll");
    assert_eq!(page["builds"][0]["has_failed"], true);
    assert_eq!(page["failures"]["bad.ll"]["errors"][0]["place"], "bad.ll:1:1");
    sandbox.run("compile in.ll -o out.ll --report page").ok();
    assert_eq!(data(&sandbox.read("page"))["failures"], serde_json::json!({}));
    sandbox
        .run("compile in.ll -o out.ll --report nowhere/page")
        .fails(2, "cannot write `nowhere/page`");
    sandbox.run("check in.ll --report in.ll").fails(2, "would overwrite the input");
    sandbox.run("compile in.ll --dot-cfg -").fails(2, "cannot both go to standard output");
    sandbox.run("compile in.ll --trace - -o out.ll").fails(2, "needs a file");
    sandbox.run("lsp --report -").fails(2, "standard output");
}

#[test]
fn under_watch_the_page_follows_failures_that_start_no_build() {
    let sandbox = Sandbox::with(&[("in.ll", &program(3, 5)), ("respin.toml", "")]);
    let mut watch = sandbox.watch("in.ll --report page");
    watch.next();
    for (settings, has_failed) in [("nonsense", true), ("", false)] {
        sandbox.save("respin.toml", settings);
        watch.expect(|| {
            let page = Some(sandbox.read("page")).filter(|page| !page.is_empty())?;
            (data(&page)["failures"]["in.ll"].is_object() == has_failed).then_some(())
        });
    }
}

#[test]
fn logs_go_to_standard_error_and_are_filtered() {
    let sandbox = sandbox();
    let run = |filter: &str| Ran::of(sandbox.command("compile in.ll").env("RESPIN_LOG", filter));
    let output = run("").ok();
    let logged = run("trace");
    assert_eq!(logged.stdout, output);
    assert!(logged.stderr.contains("finished goal=Output functions=5"), "{}", logged.stderr);
    assert!(!logged.stderr.contains("salsa") && !logged.stderr.contains("profile::"));
    assert!(run("salsa=info").stderr.contains("executing query"));
    assert_eq!(run("warn,respin::toolchain=debug").ok(), output);
    run("respin=loud").fails(2, "RESPIN_LOG is malformed");
}

#[test]
fn the_page_follows_a_function_past_a_module_pass() {
    let sandbox = sandbox();
    sandbox.run("compile in.ll -o out.ll --report page --passes dce,globaldce,sroa,inline").ok();
    let page = data(&sandbox.read("page"));
    let mix = named(&page["builds"][0]["functions"], "mix");
    let changes = list(&mix["changes"]).iter().map(|it| format!("{} {}", it["stage"], it["pass"]));
    assert_eq!(Vec::from_iter(changes), ["null null", r#"2 "sroa""#, r#"3 "inline""#]);
    // The page pairs each change with the run that has its number.
    let inline = list(&mix["steps"]).iter().find(|step| step[0] == "inline").unwrap();
    assert_eq!(inline[1], 3);
}
