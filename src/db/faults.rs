//! Turns respin's own faults, and results that it cannot vouch for, into diagnostics.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::inputs::{global, settings};
use super::{Database, is_cancellation, why};
use crate::diagnostic::LIMIT;
use crate::diagnostic::{Diagnostic, INTERNAL_ERROR, Place};
use crate::ir::{Function, Symbol};
use crate::verify;

/// The result of `work`, or else the message with which it panicked. A cancellation unwinds on.
pub fn catch_fault<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        if is_cancellation(&*payload) {
            resume_unwind(payload);
        }
        let text = payload.downcast_ref::<String>().map(String::as_str);
        text.or(payload.downcast_ref().copied()).unwrap_or("?").to_owned()
    })
}

/// One pass at work on one function.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    pub db: &'a dyn Database,
    pub pass: &'a str,
    pub function: Symbol,
}

impl Attempt<'_> {
    /// The result of `work`, unless it panics.
    pub fn run<T>(self, work: impl FnOnce() -> T) -> Result<T, Box<Diagnostic>> {
        catch_fault(work).map_err(|message| {
            // The panic may come from another query, whose dependencies are then lost.
            self.db.report_untracked_read();
            why::read(self.db, || why::FAULT);
            self.fault(&format!("panicked: {message}"))
        })
    }

    /// Checks a changed function: thoroughly under `--verify-each`.
    pub fn verify(self, result: &Function) -> Result<(), Box<Diagnostic>> {
        // The optimiser leaves these alone, and the calls that a lowering adds would lack a token.
        if result.has_convergence_tokens() {
            let (pass, function) = (self.pass, self.function);
            let message =
                format!("`{pass}` cannot lower `{function}`, which has convergence tokens");
            return Err(Diagnostic::error(LIMIT, Place::Global(function), message).into());
        }
        if !settings(self.db).probes(self.db).verify_each {
            return Ok(());
        }
        let target = settings(self.db).target(self.db);
        if let Some(error) = verify::function(result, target).iter().find(|it| it.is_error()) {
            return Err(self.fault(&format!("left invalid IR: {}", error.message)));
        }
        let input = |name| global(self.db, name).function(self.db).as_deref();
        match verify::introduced_construct(result, target, self.function, input) {
            Some(lack) => Err(self.fault(&format!("introduced {lack}, which the target lacks"))),
            None => Ok(()),
        }
    }

    fn fault(self, what: &str) -> Box<Diagnostic> {
        let message = format!("pass `{}` on `{}` {what}", self.pass, self.function);
        let error = Diagnostic::error(INTERNAL_ERROR, Place::Global(self.function), message);
        error.note("this is a fault in respin").into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::db::{Db, Interrupted};

    #[test]
    fn a_panic_is_a_diagnostic_and_a_cancellation_is_not() {
        let db = Db::new(Default::default());
        let attempt = Attempt { db: &db, pass: "p", function: Symbol::new("f") };
        let error = attempt.run(|| panic!("no way")).unwrap_err();
        assert_eq!(
            (error.code, &*error.message),
            (INTERNAL_ERROR, "pass `p` on `f` panicked: no way")
        );
        let cancelled = || attempt.run(|| resume_unwind(Box::new(Interrupted))).is_err();
        assert_eq!(Db::cancellable(cancelled), None);
    }
}
