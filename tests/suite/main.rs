//! The first tier of tests, which needs only Rust. One binary, as linking is slow.
