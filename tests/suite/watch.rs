//! `respin watch` on IR.
#![cfg(unix)]

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, phase, returning};

#[test]
fn each_save_is_one_build_of_what_changed() {
    let sandbox = Sandbox::with(&[("in.ll", &returning(0))]);
    let mut watch = sandbox.watch("in.ll --passes igc-bfloat-funcs-resolution");
    assert_eq!(watch.next()["recompiled"], json!(["f", "other"]));
    for value in 1..=5 {
        // None of this is an edit.
        assert_eq!(sandbox.read("in.ll"), returning(value - 1));
        sandbox.write("unrelated.ll", "");
        // As clang saves, with the file still open.
        let mut draft = File::create(sandbox.path("draft")).unwrap();
        draft.write_all(returning(value).as_bytes()).unwrap();
        fs::rename(sandbox.path("draft"), sandbox.path("in.ll")).unwrap();
        assert_eq!(watch.next()["recompiled"], json!(["f"]));
        draft.set_permissions(draft.metadata().unwrap().permissions()).unwrap();
        drop(draft);
        assert!(sandbox.read("out.ll").contains(&format!("ret i32 {value}\n")));
    }
    assert_eq!(watch.builds().len(), 6);
}

#[test]
fn errors_and_deletions_are_survived() {
    let sandbox = Sandbox::new();
    let mut watch = sandbox.watch("a/b/in.ll");
    watch.fails("cannot read `a/b/in.ll`");
    sandbox.write("a/b/in.ll", returning(1));
    watch.outputs("ret i32 1");

    sandbox.write("a/b/in.ll", returning("%nothing"));
    watch.fails("%nothing");
    assert!(sandbox.read("out.ll").contains("ret i32 1"));
    sandbox.write("a/b/in.ll", returning(2));
    watch.outputs("ret i32 2");

    fs::remove_file(sandbox.path("a/b/in.ll")).unwrap();
    watch.fails("cannot read");
    sandbox.write("a/b/in.ll", returning(3));
    watch.outputs("ret i32 3");

    for value in 4..8 {
        fs::remove_dir_all(sandbox.path("a")).unwrap();
        sandbox.write("a/b/in.ll", returning(value));
        watch.outputs(&format!("ret i32 {value}"));
    }

    sandbox.write("new/b/in.ll", returning(8));
    fs::rename(sandbox.path("a"), sandbox.path("old")).unwrap();
    fs::rename(sandbox.path("new"), sandbox.path("a")).unwrap();
    watch.outputs("ret i32 8");
    sandbox.write("a/b/in.ll", returning(9));
    watch.outputs("ret i32 9");
}

#[test]
fn links_are_followed_to_where_they_point_now() {
    let sandbox = Sandbox::with(&[("one/in.ll", &returning(1)), ("two/in.ll", &returning(2))]);
    symlink("one", sandbox.path("current")).unwrap();
    symlink("current/in.ll", sandbox.path("link.ll")).unwrap();
    let mut watch = sandbox.watch("link.ll");
    watch.outputs("ret i32 1");
    sandbox.save("one/in.ll", returning(3));
    watch.outputs("ret i32 3");
    symlink("two", sandbox.path("next")).unwrap();
    fs::rename(sandbox.path("next"), sandbox.path("current")).unwrap();
    watch.outputs("ret i32 2");
    sandbox.write("two/in.ll", returning(4));
    watch.outputs("ret i32 4");
}

#[test]
fn the_last_of_many_quick_saves_wins() {
    let sandbox = Sandbox::with(&[("in.ll", &returning(0))]);
    let mut watch = sandbox.watch("in.ll");
    for round in 1..=10 {
        for value in round * 100..round * 100 + 30 {
            sandbox.write("in.ll", returning(value));
        }
        watch.outputs(&format!("ret i32 {}\n", round * 100 + 29));
    }
}

#[test]
fn a_writer_that_keeps_the_file_open_is_followed() {
    let sandbox = Sandbox::with(&[("in.ll", &returning(0))]);
    let mut watch = sandbox.watch("in.ll");
    watch.outputs("ret i32 0");
    let text = returning(1);
    let mut file = File::create(sandbox.path("in.ll")).unwrap();
    file.write_all(&text.as_bytes()[..25]).unwrap();
    watch.fails("error");
    file.write_all(&text.as_bytes()[25..]).unwrap();
    watch.outputs("ret i32 1");
}

#[test]
fn a_header_edited_during_the_build_that_first_reads_it_is_not_missed() {
    let sandbox =
        Sandbox::with(&[("k.cl", ""), ("far/h.h", &returning(1)), ("newer", &returning(2))]);
    let clang = sandbox.script(
        "clang",
        r#"[ "$1" = --version ] && exit
           while [ "$1" != -MF ]; do shift; done
           echo 'respin-output: k.cl far/h.h' >"$2"
           cat far/h.h
           if [ -e newer ]; then sleep 0.05; mv newer far/h.h; fi"#,
    );
    let mut watch = sandbox.watch_with("k.cl", |command| _ = command.env("RESPIN_CLANG", clang));
    watch.outputs("ret i32 2");
}

#[test]
fn the_phase_signature_is_followed() {
    let sandbox = Sandbox::with(&[("pixel.ll", &phase(None))]);
    let mut watch = sandbox.watch("pixel.ll --phase-signature sig");
    watch.fails("cannot read `sig`");
    for value in ["5.000000e-01", "2.000000e+00"] {
        sandbox.write("coarse.ll", phase(Some(value)));
        sandbox.run("compile coarse.ll --emit-phase-signature sig").ok();
        watch.outputs(&format!("@sink(float {value})"));
    }
}

#[test]
fn a_signal_completes_the_trace() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::with(&[("in.ll", &returning(0))]);
        let mut watch = sandbox.watch("in.ll --trace trace --message-format json");
        watch.next();
        sandbox.save("in.ll", returning(1));
        watch.next();
        assert!(watch.stop(signal).success());
        let events: Vec<Value> = serde_json::from_str(&sandbox.read("trace")).unwrap();
        assert_eq!(events.iter().filter(|e| e["args"]["module"] == "in.ll").count(), 2);
        assert_eq!(sandbox.read("stderr"), "");
    }
}
