//! SPIR-V output in each command and in the library: its errors, its cache and its text.

use std::fs;
use std::sync::Arc;

use respin::internal::driver::{Engine, IrText};
use respin::{Build, CacheOptions, Format, Options, Session};
use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, place};
use crate::support::{self, read_spirv};

const MAGIC: &[u8] = b"\x03\x02\x23\x07";
/// SPIR-V has no such instruction.
const INEXPRESSIBLE: &str = "call void asm sideeffect \"nop\", \"\"()";
const HARMLESS: &str = "%unused = add i32 %x, %x";

/// A kernel that stores `own` more than a helper gives it. `extra` is line 3, in a function that is
/// inlined into that helper.
fn module(own: u32, extra: &str) -> String {
    format!(
        "target triple = \"spir64\"\n\
         define internal spir_func i32 @leaf(i32 %x) {{\n  {extra}\n  \
         %y = mul i32 %x, 3\n  ret i32 %y\n}}\n\
         define spir_func i32 @helper(i32 %x) noinline {{\n  \
         %y = call spir_func i32 @leaf(i32 %x)\n  ret i32 %y\n}}\n\
         define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {{\n  \
         %y = call spir_func i32 @helper(i32 %x)\n  %z = add i32 %y, {own}\n  \
         store i32 %z, ptr addrspace(1) %out\n  ret void\n}}\n"
    )
}

fn bytes(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

/// The places of the errors of a command that must fail for its input.
#[track_caller]
fn errors(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let ran = sandbox.run(&format!("{line} --message-format json"));
    assert_eq!(ran.status, 1, "{ran:#?}");
    ran.diagnostics().iter().map(place).collect()
}

#[test]
fn spirv_needs_no_other_program() {
    let sandbox = Sandbox::with(&[("m.ll", &module(77, HARMLESS))]);
    Ran::of(sandbox.command("compile m.ll -o m.spv").env("PATH", "")).ok();
    assert!(read_spirv(&bytes(&sandbox, "m.spv")).unwrap().contains(", 77"));
}

#[test]
fn a_batch_shares_fragments_and_keeps_finished_modules() {
    let sandbox = Sandbox::new();
    for own in 1..=3 {
        sandbox.write(&format!("in/{own}.ll"), module(own, HARMLESS));
    }
    let written = || {
        let stats = sandbox.batch("in -o out --emit spv -j1 --trace trace");
        for own in 1..=3 {
            sandbox.run(&format!("compile in/{own}.ll -o fresh.spv")).ok();
            assert_eq!(bytes(&sandbox, &format!("out/{own}.spv")), bytes(&sandbox, "fresh.spv"));
        }
        fs::remove_dir_all(sandbox.path("out")).unwrap();
        let events: Vec<Value> = serde_json::from_str(&sandbox.read("trace")).unwrap();
        let fragments = |function: &str| {
            let is_it =
                |it: &&Value| it["name"] == "template" && it["args"]["function"] == function;
            events.iter().filter(is_it).count()
        };
        json!({"hits": stats["module_hits"], "helper": fragments("helper"), "k": fragments("k")})
    };
    assert_eq!(written(), json!({"hits": 0, "helper": 1, "k": 3}));
    assert_eq!(written(), json!({"hits": 3, "helper": 0, "k": 0}));
}

#[test]
fn an_edit_rewrites_only_the_fragments_that_it_changes() {
    for words in [["--emit", "spv"], ["--llvm-version", "14"]] {
        let recipe = support::recipe(&words);
        let mut engine = Engine::new(1).unwrap();
        let mut rewritten = |text: String| -> Vec<String> {
            let input = IrText { bytes: Arc::new(text.into()), hidden_lines: false };
            let compiled = engine.build(&input, &recipe).unwrap();
            assert!(compiled.output.is_some(), "{:#?}", compiled.reports);
            compiled.rewritten.iter().map(ToString::to_string).collect()
        };
        assert_eq!(rewritten(module(1, HARMLESS)), ["helper", "k"]);
        assert_eq!(rewritten(module(2, HARMLESS)), ["k"]);
        assert_eq!(rewritten(module(2, HARMLESS).replace("%x, 3", "%x, 5")), ["helper"]);
        // A new type and a new constant, ahead of all others, change every id.
        let first = "define spir_func i16 @first() {\n  ret i16 9\n}\ndefine internal";
        let text = module(2, HARMLESS).replace("%x, 3", "%x, 5").replace("define internal", first);
        assert_eq!(rewritten(text), ["first"]);
    }
}

#[test]
fn the_writers_errors_have_their_place_with_any_cache_and_in_a_batch() {
    let faulty = module(1, INEXPRESSIBLE);
    let sandbox = Sandbox::with(&[("in/a.ll", &faulty), ("in/b.ll", &format!("\n\n{faulty}"))]);
    sandbox.write("in/c.ll", module(1, HARMLESS));
    sandbox.run("compile in/a.ll --cache cache").ok();
    for cache in ["--no-cache", "--cache cache", "--cache cache"] {
        assert_eq!(errors(&sandbox, &format!("compile in/a.ll -o a.spv {cache}")), ["in/a.ll:3:3"]);
        let of_batch = errors(&sandbox, &format!("batch in -o out --emit spv -j1 {cache}"));
        assert_eq!(of_batch, ["in/a.ll:3:3", "in/b.ll:5:3"]);
        assert_eq!(sandbox.tree("out").into_keys().collect::<Vec<_>>(), ["c.spv"]);
    }
    assert!(!sandbox.path("a.spv").exists());
}

#[test]
fn the_writers_errors_follow_edits_under_watch() {
    let sandbox = Sandbox::with(&[("m.ll", &module(1, HARMLESS))]);
    let mut watch = sandbox.watch("m.ll --emit spv --message-format short");
    assert_eq!(watch.next()["ok"], true);
    let first = bytes(&sandbox, "out.ll");
    assert!(first.starts_with(MAGIC));

    sandbox.save("m.ll", module(2, INEXPRESSIBLE));
    watch.fails("m.ll:3:3: error");
    sandbox.save("m.ll", format!("\n{}", module(2, INEXPRESSIBLE)));
    watch.fails("m.ll:4:3: error");
    assert_eq!(bytes(&sandbox, "out.ll"), first);

    sandbox.save("m.ll", module(2, HARMLESS));
    sandbox.run("compile m.ll -o fresh.spv").ok();
    watch.expect(|| (bytes(&sandbox, "out.ll") == bytes(&sandbox, "fresh.spv")).then_some(()));
}

fn session(format: Format, cache: Option<CacheOptions>, text: &str) -> Session {
    let options = Options { format, cache, threads: 1, ..Options::default() };
    let mut session = Session::open("m.ll", options).unwrap();
    session.set_text("m.ll", text);
    session
}

#[test]
fn a_check_finds_what_the_build_would() {
    let is_dead =
        format!("br i1 false, label %a, label %b\na:\n  {INEXPRESSIBLE}\n  br label %b\nb:");
    for (format, extra, errors) in [
        (Format::SpirV, INEXPRESSIBLE, 1),
        (Format::SpirV, &is_dead, 0),
        (Format::Ir, INEXPRESSIBLE, 0),
    ] {
        let mut session = session(format, None, &module(1, extra));
        let check = session.check().unwrap();
        assert!(check.output.is_none());
        assert_eq!(check.diagnostics.len(), errors, "{:#?}", check.diagnostics);
        // The editor can still show a function that is not in the output.
        let leaf = session.definitions("leaf")[0].symbol;
        assert!(session.optimize(leaf).unwrap().unwrap().text.contains("mul"));

        let build = session.build().unwrap();
        assert_eq!(build.diagnostics, check.diagnostics);
        assert_eq!(build.stats.recompiled.is_empty(), format == Format::SpirV);
    }
}

#[test]
fn spirv_has_its_text_and_reflection_also_from_the_cache() {
    let folder = tempfile::tempdir().unwrap();
    let cache = Some(CacheOptions::new(folder.path()));
    // Each output outlives its session.
    let build = |cache| session(Format::SpirV, cache, &module(77, HARMLESS)).build().unwrap();
    let [fresh, miss, hit] = [None, cache.clone(), cache].map(build);
    assert_eq!([&miss, &hit].map(|build| build.stats.cache.unwrap().is_hit), [false, true]);

    let views = |build: &Build| {
        let output = build.output.as_ref().unwrap();
        (output.bytes().into_owned(), output.text(), output.reflection().to_json())
    };
    let (spirv, text, reflection) = views(&fresh);
    assert!(spirv.starts_with(MAGIC) && reflection.contains("\"k\""), "{reflection}");
    assert!(text.contains(", 77") && !text.contains("@leaf"), "{text}");
    assert_eq!(views(&miss), views(&fresh));
    assert_eq!(views(&hit), views(&fresh));
}
