//! Damaged source gets an output or a located error, and never a panic or a stale result.

use fastrand::Rng;
use respin::Session;
use respin::internal::diagnostic::INTERNAL_ERROR;

use super::edits::{Program, assert_alike};
use super::{HEADER, MAIN, compile, options};
use crate::files::case::cases;
use crate::support::seeds;

const FRAGMENTS: &str = "( ) { } [ ] , ; : ? * & # ## ... \\ ' \" /* */ // ??/ %: <% . -> = ^ 0 -1 0x 1e \
    99999999999999999999 1.0h '\\x' \"\\777\" '' .xyz .s0 \n \\\n \r \0 \u{e9} \n#if \n#else\n \n#endif\n \n#define \
    \n#undef \n#include \n#line \n#pragma defined _Pragma( __has_include( __VA_ARGS__ __VA_OPT__( __LINE__ \
    struct union enum typedef void float4 image2d_t sampler_t local constant kernel static extern sizeof \
    typeof( __attribute__(( case default goto return switch while ({ })";

fn mutate(text: &mut Vec<u8>, rng: &mut Rng) {
    let start = rng.usize(..=text.len());
    let end = text.len().min(start + rng.usize(..12));
    match rng.usize(..8) {
        0 => text.truncate(start),
        1 | 2 => _ = text.drain(start..end),
        3 => {
            let copy = text[start..end].to_vec();
            let at = rng.usize(..=text.len());
            text.splice(at..at, copy);
        }
        _ => {
            let fragments: Vec<&str> = FRAGMENTS.split(' ').collect();
            let fragment = rng.choice(fragments).unwrap();
            let at =
                start + text[start..].iter().take_while(|it| it.is_ascii_alphanumeric()).count();
            text.splice(at..at, format!(" {fragment} ").into_bytes());
        }
    }
}

#[test]
fn damaged_source_gets_a_located_error() {
    let samples = cases("frontend");
    for seed in seeds(400) {
        let mut rng = Rng::with_seed(seed);
        let mut program = Program::default();
        for _ in 0..20 {
            program.edit(&mut rng);
        }
        let [mut main, mut header] = program.texts().map(String::into_bytes);
        if rng.bool() {
            let lines = rng.choice(&samples).unwrap().text.lines();
            let code: Vec<&str> = lines.filter(|it| !it.trim_start().starts_with("//")).collect();
            main = code.join("\n").into_bytes();
        }
        let mut session = Session::open(MAIN, options("-O0", 1)).unwrap();
        let mut build_in_session = |main: &[u8], header: &[u8]| {
            session.set_text(MAIN, main);
            session.set_text(HEADER, header);
            session.build().unwrap()
        };
        let is_edit = rng.usize(..4) == 0;
        if is_edit {
            build_in_session(&main, &header);
        }
        for _ in 0..rng.usize(1..4) {
            mutate(if rng.usize(..4) == 0 { &mut header } else { &mut main }, &mut rng);
        }
        let [header_text, main_text] = [&header, &main].map(|it| String::from_utf8_lossy(it));
        let context = format!("seed {seed}:\n{header_text}\n{main_text}");
        let build = std::panic::catch_unwind(|| compile(&*main, &*header, "-O0"))
            .unwrap_or_else(|_| panic!("{context}"));
        assert!(build.output.is_some() || !build.diagnostics.is_empty(), "{context}");
        for diagnostic in &build.diagnostics {
            let is_proper = diagnostic.code != INTERNAL_ERROR && diagnostic.place.span.line > 0;
            assert!(is_proper, "{diagnostic:?}\n{context}");
        }
        if is_edit {
            assert_alike(&build_in_session(&main, &header), &build, &context);
        }
    }
}
