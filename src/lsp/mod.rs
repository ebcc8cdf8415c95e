//! The language server.
//!
//! One thread speaks the protocol and owns the texts. Each open document has a worker thread with
//! a [`Session`](crate::Session), which checks the newest texts and answers what needs a compiler.
//!
//! A message passes from `transport` through `lifecycle` to `server`. The other modules know nothing
//! of the server: they get the `client` and the documents that they need.

mod client;
mod diagnostics;
mod document;
mod facts;
mod includers;
mod lifecycle;
mod opencl;
mod pending;
mod protocol;
mod server;
mod stamps;
mod text;
mod transport;
mod uri;
mod view;
mod worker;

pub use self::lifecycle::serve;
pub use self::transport::serve_stdio;
pub use self::worker::Configure;
