//! The lints, and their table.
//!
//! A new lint is a file here, with its `mod` line and its row below. Users read of it in
//! `src/report/explanations/lints.md` and `docs/lints.md`. The part of the table says what the file
//! must have:
//!
//! | Part | Runs on | The file has |
//! |--|--|--|
//! | `memory` | Each function that a kernel reaches | `check(&FunctionModel, &mut Vec<Finding>) -> Summary` |
//! | `divergence` | The functions for which `applies_to` holds, and their callers | The same, and `applies_to(&Function, &Outline) -> bool` |
//! | `module` | The whole module, in each build | `check(&LintedModule) -> Vec<Diagnostic>` |
//!
//! `Summary` is what the lint leaves to a function's callers, or `()`. A caller reads it as
//! `context.memory(callee)?.lints.FILE`, or `context.divergence(callee)?.lints.FILE`. Only the
//! lints of the part `divergence` may use [`Uniformity`](super::uniformity::Uniformity), as a batch
//! cannot share what depends on that. A `memory` lint's summary is stored, so it derives
//! `Serialize` and `Deserialize`.
//!
//! A loop over a function's instructions ends when `model.budget.is_exhausted()`, and any search of
//! the lint's own is paid for from that [budget](super::budget).

mod divergent_barrier;
mod local_memory_limit;
mod out_of_bounds;
mod recursion;
mod table;
mod uninitialized_read;
mod unsupported_fp64;

table::lints! {
    divergence {
        DivergentBarrier = "divergent-barrier" in divergent_barrier,
    }
    memory {
        OutOfBounds = "out-of-bounds" in out_of_bounds,
        UninitializedRead = "uninitialized-read" in uninitialized_read,
    }
    module {
        Recursion = "recursion" in recursion,
        LocalMemoryLimit = "local-memory-limit" in local_memory_limit,
        UnsupportedFp64 = "unsupported-fp64" in unsupported_fp64,
    }
}
