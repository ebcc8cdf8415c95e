//! The library's API.

use std::io::ErrorKind;
use std::ops::Range;

use respin::cli::parse_options;
use respin::report::{Format, render};
use respin::{Cancelled, Excerpt, Located, Location, Options, Session, Span};

use crate::sandbox::{Sandbox, phase, returning};

fn output(session: &mut Session) -> String {
    let build = session.build().unwrap();
    assert_eq!(build.diagnostics, []);
    build.output.unwrap().text()
}

#[test]
fn texts_and_edits_stand_in_for_the_disk() {
    let sandbox = Sandbox::with(&[("in.ll", &returning(1))]);
    let input = sandbox.path("in.ll");
    let mut session = Session::open(&input, Options::default()).unwrap();
    assert!(output(&mut session).contains("ret i32 1\n"));

    let digit = returning(1).find("1\n").unwrap();
    session.edit(&input, digit..digit + 1, "23").unwrap();
    session.edit(sandbox.path("x/../in.ll"), digit..digit, "4").unwrap();
    for range in [0..1000, Range { start: 5, end: 4 }] {
        assert_eq!(session.edit(&input, range, "").unwrap_err().kind(), ErrorKind::InvalidInput);
    }
    let build = session.build().unwrap();
    assert!(build.output.unwrap().text().contains("ret i32 423\n"));
    assert_eq!((build.stats.functions, build.stats.parsed), (2, 1));
    assert_eq!(build.dependencies.paths().collect::<Vec<_>>(), [&input]);
    assert_eq!(sandbox.read("in.ll"), returning(1));

    session.set_text(&input, returning(5));
    assert!(output(&mut session).contains("ret i32 5\n"));
    session.use_disk(&input);
    assert!(output(&mut session).contains("ret i32 1\n"));
}

#[test]
fn an_edit_of_metadata_alone_changes_the_verdict() {
    let mut session = Session::open("unsaved.ll", Options::default()).unwrap();
    let function = "define void @f(ptr %p) {\n  store i8 0, ptr %p, !noalias !0\n  ret void\n}\n";
    let nodes = "!0 = !{!1}\n!1 = distinct !{!1, !2}\n!2 = distinct";
    for (domain, parsed, errors) in [("!{!2}", 1, 0), ("!{!1}", 0, 1), ("!{!2}", 0, 0)] {
        session.set_text("unsaved.ll", format!("{function}{nodes} {domain}\n"));
        let build = session.build().unwrap();
        assert_eq!((build.stats.parsed, build.diagnostics.len()), (parsed, errors), "{domain}");
    }
}

#[test]
fn diagnostics_quote_the_text_that_was_compiled() {
    let mut session = Session::open("unsaved.ll", Options::default()).unwrap();
    let build = session.build().unwrap();
    assert_eq!(build.diagnostics[0].code, "unreadable-input");
    assert!(build.dependencies.sought.contains(session.input()));

    session.set_text("unsaved.ll", returning("%nothing"));
    let build = session.build().unwrap();
    session.set_text("unsaved.ll", "");
    let span = &build.diagnostics[0].place.span;
    assert_eq!((span.file.to_str(), span.line), (Some("unsaved.ll"), 2));
    assert!(render(&build.diagnostics[0], Format::Human).contains("ret i32 %nothing"));
}

#[test]
fn options_may_change_between_builds() {
    let open = |options| {
        let mut session = Session::open("scale.ll", options).unwrap();
        session.set_text("scale.ll", include_str!("../../testdata/examples/scale.ll"));
        session
    };
    let mut session = open(Options::default());
    let mut last = output(&mut session);
    for words in [&["--passes", "none"][..], &["--target-env", "opencl1.2"], &["-O0"]] {
        let options = parse_options(words).unwrap();
        *session.options_mut() = options.clone();
        let text = output(&mut session);
        assert!(text != last && text == output(&mut open(options)), "{words:?}");
        last = text;
    }
}

#[test]
fn cancelling_lasts_until_it_is_reset() {
    let mut session = Session::open("in.ll", Options::default()).unwrap();
    session.set_text("in.ll", returning(1));
    session.canceller().cancel();
    assert_eq!([session.build().err(), session.build().err()], [Some(Cancelled); 2]);
    session.canceller().reset();
    assert!(output(&mut session).contains("ret i32 1"));
}

#[cfg(unix)]
#[test]
fn another_thread_can_cancel_clang() {
    let sandbox = Sandbox::with(&[("k.cl", "")]);
    let body = r#"[ "$1" = --version ] && exit; : >"$0.started"; exec sleep 100"#;
    let mut options = Options::default();
    options.clang.program = Some(sandbox.script("clang", body));
    let mut session = Session::open(sandbox.path("k.cl"), options).unwrap();
    let canceller = session.canceller();
    let build = std::thread::spawn(move || session.build().err());
    crate::sandbox::eventually(|| sandbox.path("clang.started").exists().then_some(())).unwrap();
    canceller.cancel();
    assert_eq!(build.join().unwrap(), Some(Cancelled));
}

#[test]
fn related_places_are_shown_on_their_own_lines() {
    let at = |file: &str, line, text: Option<&str>| {
        let excerpt = text.map(|text| Excerpt { text: text.into(), underline: 3..4 });
        let file = file.into();
        Location::from(Span { file, line, column: 4, underline: 4..5, excerpt, physical: None })
    };
    let diagnostic = Located::warning("example", at("k.cl", 9, Some("é b")), "look")
        .related(at("k.cl", 7, Some("   a")), "before")
        .related(at("gone.h", 2, None), "far away")
        .help("do better");
    let expected = "\
warning[example]: look
  ┌─ k.cl:9:4
  │
7 │    a
  │    - before
  ·
9 │ é b
  │   ^
  │
  = at gone.h:2:4: far away
  = help: do better

";
    assert_eq!(render(&diagnostic, Format::Human), expected);
}

#[test]
fn an_exported_phase_signature_is_in_the_text() {
    let mut options = Options::default();
    options.recipe.lowering.exports_phase_signature = true;
    let mut session = Session::open("coarse.ll", options).unwrap();
    session.set_text("coarse.ll", phase(Some("0.5")));
    let first = session.build().unwrap();
    let text = first.output.unwrap().text();
    assert!(!text.contains("call void") && text.contains("; phase signature: 0 float 0x3f000000"));
    session.set_text("coarse.ll", text);
    assert_eq!(session.build().unwrap().phase_signature, first.phase_signature);
}

/// `compile` frees the bodies between optimisations, which a session keeps.
#[test]
fn a_single_build_gives_what_a_session_gives_for_any_list_of_passes() {
    let (mut rng, sandbox, mut outputs) = (fastrand::Rng::with_seed(1), Sandbox::new(), 0);
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/passes");
    for folder in ["implicit-args", "cross-phase", "inline"] {
        let files = walkdir::WalkDir::new(root.join(folder)).sort_by_file_name();
        for file in files.into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
            sandbox.write("in.ll", std::fs::read(file.path()).unwrap());
            let names = (0..16).map(|_| rng.choice(respin::internal::passes::PASSES).unwrap().name);
            let list = names.collect::<Vec<_>>().join(",");
            let options = parse_options(&["--passes", &list]).unwrap();
            let build = Session::open(sandbox.path("in.ll"), options).unwrap().build().unwrap();
            let expected = build.output.map(|output| output.text());
            let cache = if rng.bool() { " --cache cache" } else { "" };
            let ran = sandbox.run(&format!("compile in.ll --passes {list}{cache}"));
            let status = i32::from(expected.is_none());
            outputs += usize::from(expected.is_some());
            let wanted = (status, expected.unwrap_or_default());
            assert_eq!((ran.status, ran.stdout), wanted, "{file:?}: {list}");
        }
    }
    assert!(outputs > 30, "{outputs}");
}

#[test]
fn one_function_is_taken_through_the_passes_after_a_module_pass() {
    let options = parse_options(&["--passes", "dce,globaldce,simplify"]).unwrap();
    let mut session = Session::open("in.ll", options).unwrap();
    session.set_text("in.ll", "define i32 @f() {\n  %x = add i32 1, 2\n  ret i32 %x\n}\n");
    session.check().unwrap();
    let symbol = session.definitions("f")[0].symbol;
    let text = session.optimize(symbol).unwrap().unwrap().text;
    assert!(text.contains("ret i32 3"), "{text}");
}
