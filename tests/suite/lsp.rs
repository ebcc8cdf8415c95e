//! The language server over the raw protocol, on IR.

use std::sync::Arc;

use fastrand::Rng;
use lsp_server::{Connection, Message};
use respin::internal::config::Configured;
use respin::internal::passes::{Kind, Needs, Part, Pass};
use respin::{Options, Session};
use serde_json::{Value, json};

use crate::editor::{Editor, capable, codes, position, range, uri};
use crate::incremental::program::Program;
use crate::sandbox::{Ran, Sandbox, eventually};
use crate::support::seeds;

const MODULE: &str = r#"target triple = "spir64"
%pair = type { i32, i32 }
@tile = internal addrspace(3) global [16 x i32] undef, align 4
declare spir_func void @_Z7barrierj(i32) #0
define internal spir_func i32 @twice(i32 %x) {
entry:
  %y = add i32 %x, %x
  br label %done
done:
  ret i32 %y
}
define spir_kernel void @k(ptr addrspace(1) %out, i32 %x) {
  %p = alloca [4 x %pair], align 4
  %y = call spir_func i32 @twice(i32 21)
  store i32 %y, ptr addrspace(3) @tile
  call spir_func void @_Z7barrierj(i32 1)
  call spir_func void @fill(ptr %p), !note !0
  ret void
}
declare spir_func void @fill(ptr)
attributes #0 = { convergent }
!0 = !{}
"#;

/// Its second function has what only the bfloat pass objects to.
const TWO: &str = "define i32 @first(i32 %x) {
  %y = add i32 %x, 1
  ret i32 %y
}
define void @second() {
  %a = call i32 @first(i32 1)
  call void @_Z18__builtin_bf16_addtt()
  ret void
}
declare void @_Z18__builtin_bf16_addtt()
";

fn start(capabilities: Value, text: &str) -> (Sandbox, Editor, String) {
    let sandbox = Sandbox::new();
    let mut editor = Editor::start(&mut sandbox.command("lsp --stdio"), capabilities);
    let uri = uri(&sandbox.path("é t#%/k.ll"));
    editor.open(&uri, text);
    (sandbox, editor, uri)
}

fn ranges(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(range).collect()
}

fn error_code(editor: &mut Editor, method: &str, params: Value) -> i32 {
    editor.request(method, params).unwrap_err().code
}

#[test]
fn the_life_cycle_is_the_protocols() {
    let sandbox = Sandbox::new();
    let mut editor = Editor::spawn(&mut sandbox.command("lsp"));
    editor.open("file:///early.ll", "dropped");
    assert_eq!(error_code(&mut editor, "textDocument/hover", json!({})), -32002);
    let capabilities = editor.initialize(json!({"capabilities": {}}));
    assert_eq!(capabilities["positionEncoding"], "utf-16");
    assert_eq!(capabilities["textDocumentSync"]["change"], 2);
    assert_eq!(editor.ask("documentSymbol", "file:///early.ll", (0, 0)), Value::Null);
    assert_eq!(error_code(&mut editor, "initialize", json!({})), -32600);
    assert_eq!(error_code(&mut editor, "$/unheardOf", json!({})), -32601);
    assert_eq!(error_code(&mut editor, "textDocument/hover", json!({"position": 1})), -32602);
    editor.notify("$/cancelRequest", json!({"id": 999}));
    editor.notify("textDocument/didChange", json!({"nonsense": true}));
    editor.next("window/logMessage", |_| true);
    assert_eq!(editor.request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_eq!(error_code(&mut editor, "textDocument/hover", json!({})), -32600);
    assert!(editor.unread.is_empty(), "{:?}", editor.unread);
    assert_eq!(editor.exit(), 0);

    assert_eq!(Editor::spawn(&mut sandbox.command("lsp")).exit(), 1);
    assert_eq!(Editor::start(&mut sandbox.command("lsp"), capable()).exit(), 1);
    assert_eq!(Editor::start(&mut sandbox.command("lsp"), capable()).hang_up(), 1);
}

/// Runs a server on these bytes, and returns the messages that it wrote too.
fn serve_bytes(input: &[u8]) -> (Ran, Vec<Value>) {
    let sandbox = Sandbox::new();
    sandbox.write("input", input);
    let input = std::fs::File::open(sandbox.path("input")).unwrap();
    let ran = Ran::of(sandbox.command("lsp --clientProcessId=1").stdin(input));
    let content = |frame: &str| serde_json::from_str(frame.split_once("\r\n\r\n").unwrap().1);
    let frames = ran.stdout.split("Content-Length").skip(1);
    let messages = frames.map(content).map(Result::unwrap).collect();
    (ran, messages)
}

fn frame(fields: &str, content: &[u8]) -> Vec<u8> {
    [format!("{fields}content-length: {}\r\n\r\n", content.len()).as_bytes(), content].concat()
}

#[test]
fn a_malformed_message_is_refused_and_the_server_goes_on() {
    let open = [
        &br#"{"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "file:///k.ll",
            "languageId": "llvm", "version": 1, "text": "/*\ud83d "#[..],
        b"\xe9*/ declare void @f()\"}}}",
    ];
    let symbols = br#"{"id": "s", "method": "textDocument/documentSymbol",
        "params": {"textDocument": {"uri": "file:///k.ll"}}}"#;
    let input = [
        frame("Content-Type: x/y; charset=utf8\r\n", br#"{"id": 1, "method": "initialize"}"#),
        frame("", b"{\"id\": 2, "),
        frame("", b"[]"),
        frame("", br#"{"id": 3, "method": 5}"#),
        frame("", br#"{"id": 4.5, "method": "shutdown"}"#),
        frame("Content-Type: x/y; charset=utf-16\r\n", br#"{"id": 5, "method": "shutdown"}"#),
        frame("", br#"{"id": null, "error": {"code": -32700, "message": ""}}"#),
        frame("", &open.concat()),
        frame("", symbols),
        frame("", br#"{"id": 6, "method": "shutdown"}"#),
        frame("", br#"{"method": "exit"}"#),
        b"never read".into(),
    ];
    let (ran, messages) = serve_bytes(&input.concat());
    assert_eq!((ran.status, &*ran.stderr), (0, ""));
    let errors = messages.iter().filter(|it| it["error"].is_object());
    let errors: Vec<_> = errors.map(|it| format!("{} {}", it["id"], it["error"]["code"])).collect();
    assert_eq!(errors, ["null -32700", "null -32600", "3 -32600", "4.5 -32600", "5 -32600"]);
    let symbols = messages.iter().find(|message| message["id"] == "s").unwrap();
    assert_eq!(range(&symbols["result"][0]["location"]), "0:8-0:25");
}

#[test]
fn a_stream_that_cannot_be_followed_ends_the_server() {
    for (input, message) in [
        ("hello\r\n", "a malformed header"),
        ("Content-Length: -1\r\n\r\n", "no valid Content-Length"),
        ("Content-Length: 99999999999999\r\n\r\n{}", "ends inside a message"),
    ] {
        serve_bytes(input.as_bytes()).0.fails(1, message);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_server_ends_with_the_clients_process() {
    let sandbox = Sandbox::new();
    let mut client = Editor::spawn(&mut sandbox.command("lsp"));
    let mut editor = Editor::spawn(&mut sandbox.command("lsp"));
    editor.initialize(json!({"processId": client.child.as_ref().unwrap().id()}));
    client.notify("exit", Value::Null);
    client.child.take().unwrap().wait().unwrap();
    let server = editor.child.as_mut().unwrap();
    assert_eq!(eventually(|| server.try_wait().unwrap()).unwrap().code(), Some(1));
}

#[test]
fn a_change_that_cannot_be_applied_leaves_no_stale_diagnostics() {
    let (_sandbox, mut editor, uri) = start(json!({}), "what");
    editor.expect(&uri, &["syntax 0"]);
    editor.change(&uri, json!([{"range": {"start": {"line": -1}}, "text": "x"}]));
    editor.next("window/showMessage", |it| it["message"].as_str().unwrap().contains("lost track"));
    assert_eq!(editor.next("textDocument/publishDiagnostics", |_| true)["diagnostics"], json!([]));
    editor.open(&uri, "\nwhat");
    editor.expect(&uri, &["syntax 1"]);
}

#[test]
fn symbols_and_hovers_take_the_forms_that_the_client_prefers() {
    let later = json!({"textDocument": {
        "documentSymbol": {"symbolKind": {"valueSet": [23]}},
        "hover": {"contentFormat": ["plaintext", "markdown"]},
    }});
    for (capabilities, kind, markup) in [(capable(), 5, "markdown"), (later, 23, "plaintext")] {
        let (_sandbox, mut editor, uri) = start(capabilities, MODULE);
        assert_eq!(editor.ask("documentSymbol", &uri, (0, 0))[0]["kind"], kind);
        assert_eq!(editor.ask("hover", &uri, (11, 25))["contents"]["kind"], markup);
        editor.change(&uri, json!([{"text": "declare void @()\n@ = global i8 0\n% = type {}"}]));
        let symbols = editor.ask("documentSymbol", &uri, (0, 0));
        assert!(symbols.as_array().unwrap().iter().all(|symbol| symbol["name"] != ""));
    }
}

#[test]
fn a_cache_that_fails_is_reported_while_the_server_runs() {
    let sandbox = Sandbox::with(&[("file", "")]);
    let mut editor = Editor::start(&mut sandbox.command("lsp --cache file/cache"), json!({}));
    editor.open("file:///k.ll", MODULE);
    editor.hover("file:///k.ll", (11, 25));
    let shown = editor.next("window/showMessage", |shown| shown["type"] == 2);
    assert!(shown["message"].as_str().unwrap().starts_with("the cache in `file/cache`"), "{shown}");
}

#[test]
fn edits_and_diagnostics_count_in_the_agreed_encoding() {
    let text = "; é\r\ndefine i32 @f(i32 %\"é😀\") {\r\n  %\"😀\" = add i32 %\"é😀\", 1\r\n  ret i32 0\r\n}\r\n";
    for (offered, column) in [(json!([]), 26), (json!(["x", "utf-8"]), 31), (json!(["utf-32"]), 24)]
    {
        let (_sandbox, mut editor, uri) =
            start(json!({"general": {"positionEncodings": offered}}), text);
        assert_eq!(editor.diagnostics(&uri), [] as [Value; 0]);
        editor.edit(&uri, (2, column), (2, column + 1), "%z");
        let found = editor.diagnostics(&uri);
        assert_eq!(found[0]["message"], "`%z` is not defined");
        assert_eq!(range(&found[0]), format!("2:{column}-2:{}", column + 2));
        // The second change counts in the result of the first, and past the end of a line.
        let change = |start, end, text| json!({"range": {"start": position(start), "end": position(end)}, "text": text});
        editor
            .change(&uri, json!([change((0, 0), (1, 0), ""), change((1, column), (1, 999), "2")]));
        editor.expect(&uri, &[]);
        editor.change(&uri, json!([{"text": "\n\nwhat"}]));
        editor.expect(&uri, &["syntax 2"]);
        editor.close(&uri);
        let cleared = editor.next("textDocument/publishDiagnostics", |_| true);
        assert_eq!(cleared, json!({"uri": uri, "diagnostics": []}));
    }
}

#[test]
fn an_edit_reparses_one_function() {
    let (_sandbox, mut editor, uri) = start(capable(), MODULE);
    assert_eq!(editor.next("respin/checked", |_| true)["parsed"], 2);
    for (text, parsed) in [("7", 1), ("%", 0), ("8", 1)] {
        editor.edit(&uri, (6, 19), (6, 99), text);
        assert_eq!(editor.next("respin/checked", |_| true)["parsed"], parsed);
    }
}

#[test]
fn a_broken_function_leaves_the_others_checked() {
    let (_sandbox, mut editor, uri) = start(capable(), TWO);
    let [other] = &codes(&editor.diagnostics(&uri))[..] else { panic!() };
    assert!(other.ends_with(" 6"), "{other}");
    let damages = [
        (1, "  %y = ad", "syntax 1"),
        (1, "  %y = call i32 @\"half", "syntax 1"),
        (1, "  %y = add i32 %y, 1", "undominated-use 1"),
        (1, "  %y = call i32 @missing()", "undefined-name 1"),
        (0, "define i32 @first(i32 %x {", "syntax 0"),
        (3, "", "syntax 2"),
    ];
    for (line, text, error) in damages {
        let mut lines: Vec<&str> = TWO.lines().collect();
        lines[line] = text;
        editor.change(&uri, json!([{"text": lines.join("\n") + "\n!0 = !{!\"a string\"}\n"}]));
        assert_eq!(codes(&editor.diagnostics(&uri)), [error, other], "{text}");
        assert!(editor.hover(&uri, (4, 14)).contains("instructions: 3"), "{text}");
        assert_eq!(editor.hover(&uri, (0, 13)), "");
    }
}

#[test]
fn a_file_cut_short_has_just_its_syntax_error() {
    for (end, line) in [("  ret vo", 17), ("declare spir_func void @fill(", 19), ("!0 = !{", 21)] {
        let text = &MODULE[..MODULE.find(end).unwrap() + end.len()];
        let build = crate::support::compile(text, &["-O0"]);
        let found: Vec<_> = build.diagnostics.iter().map(|d| (d.code, d.place.span.line)).collect();
        assert_eq!(found, [("syntax", line + 1)]);
    }
}

#[test]
fn after_any_edits_the_diagnostics_are_those_of_a_fresh_check() {
    let pieces = ["", "}", "\"", "\n", "%x", "define ", "(", "@g", "0", "!9", "/*", "\n}\n"];
    for seed in seeds(6) {
        let rng = &mut Rng::with_seed(seed);
        let original = Program::random(rng).text();
        let mut lines: Vec<String> = original.split('\n').map(String::from).collect();
        let (_sandbox, mut editor, uri) = start(capable(), &original);
        for _ in 0..40 {
            let line = rng.usize(..lines.len());
            let (old, start) = (lines[line].clone(), rng.usize(..=lines[line].len()));
            let (end, piece) = (rng.usize(start..=old.len()), rng.choice(pieces).unwrap());
            editor.edit(&uri, (line, start), (line, end), piece);
            lines[line].replace_range(start..end, piece);
            let mut fresh =
                Session::open("k.ll", Options { threads: 1, ..Options::default() }).unwrap();
            fresh.set_text("k.ll", lines.join("\n"));
            let fresh = fresh.check().unwrap().diagnostics;
            let published = editor.diagnostics(&uri);
            let found: Vec<_> = published.iter().map(|d| d["code"].as_str().unwrap()).collect();
            assert_eq!(found, fresh.iter().map(|d| d.code).collect::<Vec<_>>(), "seed {seed}");
            assert!(!found.contains(&"internal-error"), "{}", lines.join("\n"));
            editor.ask("references", &uri, (line, start));
            for lens in editor.ask("codeLens", &uri, (0, 0)).as_array().unwrap().iter().take(3) {
                let resolved = editor.request("codeLens/resolve", lens.clone());
                assert!(resolved.is_ok(), "{resolved:?} in {}", lines.join("\n"));
            }
            editor.edit(&uri, (line, 0), (line + piece.matches('\n').count(), 9999), &old);
            lines[line] = old;
        }
    }
}

#[test]
fn nothing_is_published_for_a_version_that_the_server_has_left() {
    let (_sandbox, mut editor, uri) = start(json!({}), "what");
    let mut answers = Vec::new();
    for _ in 0..200 {
        editor.edit(&uri, (0, 0), (0, 0), "\n");
        answers.push(
            editor.send("textDocument/documentSymbol", json!({"textDocument": {"uri": uri}})),
        );
    }
    editor.response(&answers[199]).unwrap();
    // Each answer shows that the server has taken in one more edit.
    let mut taken_in = 1;
    for message in &editor.unread {
        match message {
            Message::Notification(published) => {
                let version = published.params["version"].as_u64().unwrap();
                assert!(version >= taken_in);
                assert_eq!(
                    published.params["diagnostics"][0]["range"]["start"]["line"],
                    version - 1
                );
            }
            _ => taken_in += 1,
        }
    }
    editor.expect(&uri, &["syntax 200"]);
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    let (_sandbox, mut editor, uri) = start(capable(), MODULE);
    let mut find = |method, at| ranges(&editor.ask(method, &uri, at));
    assert_eq!(find("definition", (13, 28)), ["4:30-4:36"]);
    assert_eq!(find("definition", (6, 21)), ["4:41-4:43"]);
    assert_eq!(find("definition", (7, 13)), ["8:0-8:4"]);
    assert_eq!(find("definition", (12, 21)), ["1:0-1:5"]);
    assert_eq!(find("definition", (3, 42)), ["20:11-20:13"]);
    assert_eq!(find("definition", (16, 44)), ["21:0-21:2"]);
    assert_eq!(find("definition", (17, 3)), [] as [&str; 0]);
    assert_eq!(find("references", (9, 11)), ["6:2-6:4", "9:10-9:12"]);
    assert_eq!(find("references", (8, 1)), ["7:11-7:16", "8:0-8:4"]);
    assert_eq!(find("references", (2, 0)), ["2:0-2:5", "14:33-14:38"]);
    let uses = json!({"textDocument": {"uri": uri}, "position": position((2, 0)), "context": {"includeDeclaration": false}});
    assert_eq!(ranges(&editor.request("textDocument/references", uses).unwrap()), ["14:33-14:38"]);

    let symbols = editor.ask("documentSymbol", &uri, (0, 0));
    let names: Vec<_> = symbols.as_array().unwrap().iter().map(|s| &s["name"]).collect();
    assert_eq!(names, ["pair", "tile", "_Z7barrierj", "twice", "k", "fill"]);
    assert_eq!((range(&symbols[3]), &symbols[3]["kind"]), ("4:0-10:1".into(), &json!(12)));

    let unnamed =
        "define i32 @f(i32 %0, i32) {\n  br label %3\n3:\n  %4 = phi i32 [ %0, %2 ]\n  ret";
    editor.change(&uri, json!([{"text": unnamed}]));
    assert_eq!(ranges(&editor.ask("definition", &uri, (3, 22))), ["0:27-0:28"]);
    assert_eq!(ranges(&editor.ask("definition", &uri, (1, 12))), ["2:0-2:1"]);
}

#[test]
fn hovers_and_lenses_describe_the_optimised_function() {
    let (_sandbox, mut editor, uri) = start(capable(), MODULE);
    let expected = "`k` after -O2\n\n- instructions: 5\n- private memory: 32 bytes\n\
                    - local memory: 64 bytes\n- barriers: 1\n- implicit arguments: none";
    assert_eq!(editor.hover(&uri, (11, 25)), expected);
    assert!(editor.hover(&uri, (13, 28)).starts_with("`twice` after -O2\n\n- instructions: 2\n"));
    assert_eq!(editor.ask("hover", &uri, (16, 24)), Value::Null);
    let lenses = editor.ask("codeLens", &uri, (0, 0));
    assert_eq!(ranges(&lenses), ["4:30-4:36", "11:24-11:26"]);
    editor.edit(&uri, (0, 0), (0, 0), &"\n".repeat(20));
    let command = editor.request("codeLens/resolve", lenses[1].clone()).unwrap()["command"].take();
    let title =
        "5 instructions after -O2, private memory: 32 bytes, local memory: 64 bytes, 1 barrier";
    assert_eq!(command["title"], title);
    assert_eq!(editor.request("workspace/executeCommand", command).unwrap()["function"], "k");
}

#[test]
fn the_optimised_ir_stays_current_in_a_file() {
    let (_sandbox, mut editor, uri) = start(capable(), MODULE);
    assert_eq!(editor.ask("codeAction", &uri, (1, 0)), json!([]));
    let command = editor.ask("codeAction", &uri, (14, 4))[0]["command"].take();
    let shown = editor.request("workspace/executeCommand", command).unwrap();
    assert_eq!(editor.next("window/showDocument", |_| true)["uri"], shown["uri"]);
    let file = shown["uri"].as_str().unwrap().strip_prefix("file://").unwrap();
    let holds = |part: &str| {
        eventually(|| std::fs::read_to_string(file).unwrap().contains(part).then_some(())).unwrap();
    };
    holds("store i32 42,");
    editor.edit(&uri, (6, 7), (6, 10), "mul");
    holds("store i32 441,");
    editor.edit(&uri, (17, 2), (17, 5), "rot");
    holds("; Out of date");
    editor.request("shutdown", Value::Null).unwrap();
    assert_eq!(editor.exit(), 0);
    assert!(!std::path::Path::new(file).exists());
}

#[test]
fn a_client_may_take_the_optimised_ir_as_text() {
    let (_sandbox, mut editor, uri) = start(json!({"experimental": {"optimizedIr": true}}), MODULE);
    let command = editor.ask("codeAction", &uri, (14, 4))[0].take();
    assert_eq!(editor.request("workspace/executeCommand", command).unwrap()["uri"], Value::Null);
    editor.edit(&uri, (13, 37), (13, 39), "4");
    for part in ["store i32 42,", "store i32 8,"] {
        let view = editor.next("respin/optimizedIr", |_| true);
        assert!(view["text"].as_str().unwrap().contains(part) && view["source"] == uri, "{view}");
    }
}

#[test]
fn a_client_without_capabilities_gets_the_plain_forms() {
    let text = "declare void @g()\ndefine void @f() {\n  call void @g(i32 1)\n  ret void\n}\n";
    let (_sandbox, mut editor, uri) = start(json!({}), text);
    let found = editor.expect(&uri, &["callee-type-mismatch 2"]).remove(0);
    assert!(found["message"].as_str().unwrap().contains("\nk.ll:1:14: it is declared here"));
    assert_eq!(found["relatedInformation"], Value::Null);
    assert_eq!(editor.ask("hover", &uri, (1, 13))["contents"]["kind"], "plaintext");
    assert_eq!(range(&editor.ask("documentSymbol", &uri, (0, 0))[1]["location"]), "1:0-4:1");
    let command = editor.ask("codeAction", &uri, (2, 0))[0].take();
    editor.request("workspace/executeCommand", command).unwrap();
    editor.next("window/showMessage", |shown| {
        shown["message"].as_str().unwrap().ends_with("k.opt.ll")
    });

    editor.open("untitled:Untitled-1", "what");
    editor.expect("untitled:Untitled-1", &["syntax 0"]);
}

#[test]
fn settings_are_reloaded() {
    let text = "target triple = \"spir64\"\ndeclare spir_func i64 @_Z12get_local_idj(i32)\n\
                define spir_kernel void @k(ptr addrspace(1) %out) {\n\
                %id = call spir_func i64 @_Z12get_local_idj(i32 0)\n\
                store i64 %id, ptr addrspace(1) %out\nret void\n}\n";
    let (sandbox, mut editor, uri) = start(capable(), text);
    editor.expect(&uri, &[]);
    sandbox.save("respin.toml", "\nabi = 'inter'\n");
    let found = editor.expect(&uri, &["invalid-config 0"]).remove(0);
    let place = &found["relatedInformation"][0]["location"];
    assert!(place["uri"].as_str().unwrap().ends_with("/respin.toml") && range(place) == "1:6-1:13");
    // A nearer file takes over.
    sandbox.write("é t#%/respin.toml", "abi = 'intel'\nopt-level = 1\n");
    editor.expect(&uri, &[]);
    let hover = editor.hover(&uri, (2, 25));
    assert!(hover.contains("after -O1") && hover.contains("`localIdX`"), "{hover}");
}

/// A server in this process, whose only pass is `run`.
fn with_pass(
    kind: Kind,
    run: fn(
        &respin::internal::ir::Function,
        &dyn respin::internal::passes::Context,
    ) -> Option<respin::internal::ir::Function>,
) -> Editor {
    let pass = Pass {
        name: "trial",
        aliases: &[],
        summary: "",
        kind,
        parts: vec![Part::Function(run)].leak(),
        needs: Needs::NOTHING,
    };
    let mut options = Options::default();
    options.recipe.passes = Some(vec![Box::leak(Box::new(pass))]);
    let configure =
        move |_: &_| Configured { options: Ok(options.clone()), files: Default::default() };
    let (near, far) = Connection::memory();
    std::thread::spawn(move || respin::internal::lsp::serve(far, Arc::new(configure)));
    let mut editor = Editor::over(near);
    editor.initialize(json!({"capabilities": {}}));
    editor
}

#[test]
fn a_panic_in_a_pass_is_a_diagnostic() {
    for kind in [Kind::Lower, Kind::Optimize] {
        let mut editor =
            with_pass(kind, |function, _| (function.name == "first").then(|| panic!("oops")));
        editor.open("file:///k.ll", TWO);
        editor.hover("file:///k.ll", (0, 13));
        let found = editor.expect("file:///k.ll", &["internal-error 0"]);
        assert!(found[0]["message"].as_str().unwrap().contains("`first` panicked: oops"));
        editor.change("file:///k.ll", json!([{"text": TWO.replace("first", "other")}]));
        editor.expect("file:///k.ll", &[]);
    }
}

#[test]
fn edits_and_cancellations_stop_endless_work() {
    fn endless(
        function: &respin::internal::ir::Function,
        context: &dyn respin::internal::passes::Context,
    ) -> Option<respin::internal::ir::Function> {
        if function.name != "first" {
            return None;
        }
        loop {
            context.poll();
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }
    let mut editor = with_pass(Kind::Lower, endless);
    editor.open("file:///k.ll", TWO);
    editor.ask("documentSymbol", "file:///k.ll", (0, 0));
    editor.change("file:///k.ll", json!([{"text": "what"}]));
    assert_eq!(editor.next("textDocument/publishDiagnostics", |_| true)["version"], 2);

    let mut editor = with_pass(Kind::Optimize, endless);
    editor.open("file:///k.ll", &format!("{TWO}define void @third() {{\n  ret void\n}}\n"));
    editor.expect("file:///k.ll", &[]);
    let place = json!({"textDocument": {"uri": "file:///k.ll"}, "position": position((0, 13))});
    let id = editor.send("textDocument/hover", place);
    editor.ask("documentSymbol", "file:///k.ll", (0, 0));
    editor.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.response(&id).unwrap_err().code, -32800);
    assert!(editor.hover("file:///k.ll", (10, 14)).starts_with("third after"));
}
