//! The built-in front end for OpenCL C. What it makes of the language is in `testdata/frontend`.

mod build_tools;
mod commands;
mod edits;
mod limits;
mod mutations;
mod saved_files;

use respin::{Build, FrontEnd, Options, Session};

use crate::support;

const MAIN: &str = "unsaved/main.cl";
const HEADER: &str = "unsaved/sub/header.h";

fn options(words: &str, threads: usize) -> Options {
    let words: Vec<&str> = words.split_whitespace().collect();
    Options { threads, front_end: Some(FrontEnd::BuiltIn), ..support::options(&words) }
}

/// Compiles in a fresh session with one thread.
fn compile(main: impl Into<Vec<u8>>, header: impl Into<Vec<u8>>, words: &str) -> Build {
    let mut session = Session::open(MAIN, options(words, 1)).unwrap();
    session.set_text(MAIN, main);
    session.set_text(HEADER, header);
    session.build().unwrap()
}
