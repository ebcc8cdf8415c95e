//! `uninitialized-read`: a read of private or local memory before anything can have written it.
//!
//! ```c
//! float sum;
//! for (int i = 0; i < count; i++)
//!     sum += data[i];
//! ```
//!
//! A read is reported if its first execution cannot come after any write of what it reads. So a
//! write that the read dominates, as here, does not count. What is written on only some paths is
//! not reported.
//!
//! [`variables`] checks the scalars that are in SSA form, and [`memory`] all other objects. Neither
//! reports a load whose value is not really [used](uses). [`results`] checks calls of functions
//! that end without `return`.

mod memory;
mod results;
mod uses;
mod variables;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::memory::ExposedReads;
use self::results::MissingReturn;
use super::Lint;
use crate::builtins::Operation;
use crate::diagnostic::Diagnostic;
use crate::ir::*;
use crate::lints::finding::Finding;
use crate::lints::model::FunctionModel;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    exposed_reads: ExposedReads,
    missing_return: Option<MissingReturn>,
}

pub fn check(model: &FunctionModel, findings: &mut Vec<Finding>) -> Summary {
    let declarations = Declarations { model, markers: OnceCell::new() };
    variables::check(model, &declarations, findings);
    Summary {
        exposed_reads: memory::check(model, &declarations, findings),
        missing_return: results::check(model, &declarations, findings),
    }
}

/// "`subject` reads `what` before anything has written it"
fn warning(model: &FunctionModel, inst: InstId, subject: &str, what: &str) -> Diagnostic {
    let message = format!("{subject} reads {what} before anything has written it");
    Diagnostic::warning(Lint::UninitializedRead.code(), model.place(inst), message)
}

/// Where the source declares each `alloca`. The first marker of its lifetime stands there.
struct Declarations<'a> {
    model: &'a FunctionModel<'a>,
    markers: OnceCell<FxHashMap<InstId, InstId>>,
}

impl Declarations<'_> {
    fn of(&self, alloca: InstId) -> Option<InstId> {
        self.markers.get_or_init(|| first_markers(self.model.function)).get(&alloca).copied()
    }

    fn point_out(&self, alloca: InstId, warning: Diagnostic) -> Diagnostic {
        match self.of(alloca) {
            Some(marker) => warning.related(self.model.place(marker), "declared here"),
            None => warning,
        }
    }
}

fn first_markers(function: &Function) -> FxHashMap<InstId, InstId> {
    let mut markers = FxHashMap::default();
    for (call, callee) in function.direct_calls() {
        if callee.operation() == Some(Operation::LifetimeStart)
            && let Some(pointer) = function.arguments(call).last().and_then(|it| it.as_inst())
        {
            // With typed pointers, a marker takes a cast.
            let uncast = function.as_cast(pointer).and_then(|cast| cast.value.as_inst());
            markers.entry(uncast.unwrap_or(pointer)).or_insert(call);
        }
    }
    markers
}
