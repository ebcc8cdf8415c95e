//! The thread that compiles for one document.

mod answer;
mod check;
mod handle;
mod messages;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;

pub use self::handle::Handle;
pub use self::messages::{
    Answer, Checked, Configure, Event, FunctionName, Kind, Question, Setup, Snapshot, SourcePlace,
    Ticket,
};
use self::messages::{Asked, Order};
use super::stamps::Stamps;
use crate::cache::Cache;
use crate::config::Configured;
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{Cancelled, Canceller, Located, Location, Session};

/// How often an idle worker looks at the files that it depends on.
const POLL: Duration = Duration::from_millis(250);

struct Worker {
    setup: Setup,
    canceller: Arc<Mutex<Canceller>>,
    snapshot: Snapshot,
    questions: VecDeque<Asked>,
    /// A check is due.
    is_outdated: bool,
    session: Option<Session>,
    /// The options for an input, while the files that they came from stay the same.
    settings: Option<InputSettings>,
    /// The source that included the document last time.
    includer: Option<PathBuf>,
    /// The sources on disk that are still to be tried; `None` before the search.
    guesses: Option<VecDeque<PathBuf>>,
    stamps: Stamps,
    last: Option<Checked>,
}

struct InputSettings {
    input: PathBuf,
    configured: Configured,
}

impl Worker {
    fn new(setup: Setup, canceller: Arc<Mutex<Canceller>>) -> Worker {
        Worker {
            setup,
            canceller,
            snapshot: Snapshot::default(),
            questions: VecDeque::new(),
            is_outdated: false,
            session: None,
            settings: None,
            includer: None,
            guesses: None,
            stamps: Stamps::default(),
            last: None,
        }
    }

    fn run(mut self, inbox: &Receiver<Order>) {
        while let Some(orders) = self.receive(inbox) {
            for order in orders {
                match order {
                    Order::Check(snapshot) => self.accept(snapshot),
                    Order::Ask(asked) => self.questions.push_back(asked),
                    Order::LookAtDisk => {}
                    Order::Stop => return,
                }
            }
            if self.stamps.refresh() {
                self.is_outdated = true;
                self.settings = None;
            }
            if catch_unwind(AssertUnwindSafe(|| self.step())).is_err() {
                self.recover();
            }
            let cache = self.session.as_ref().and_then(Session::cache);
            for trouble in cache.into_iter().flat_map(Cache::take_troubles) {
                let _ = self.setup.events.send(Event::Trouble(trouble));
            }
        }
    }

    /// The orders that have come, for which an idle worker waits a while. `None` if the server is gone.
    fn receive(&self, inbox: &Receiver<Order>) -> Option<Vec<Order>> {
        let is_idle = !self.is_outdated && self.questions.is_empty();
        let first = match inbox.recv_timeout(if is_idle { POLL } else { Duration::ZERO }) {
            Ok(order) => Some(order),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return None,
        };
        // Under the lock, so that an order which is not among these cancels the next step.
        let canceller = self.canceller.lock();
        canceller.reset();
        Some(first.into_iter().chain(inbox.try_iter()).collect())
    }

    fn accept(&mut self, snapshot: Snapshot) {
        if let Some(session) = &mut self.session {
            for path in self.snapshot.texts.keys() {
                session.use_disk(path);
            }
        }
        self.snapshot = snapshot;
        self.is_outdated = true;
    }

    /// Does the most urgent thing. If that is cancelled, it is still to do.
    fn step(&mut self) -> Result<(), Cancelled> {
        self.questions.retain(|asked| asked.ticket.strong_count() > 0);
        if self.is_outdated {
            let checked = self.check()?;
            self.is_outdated = false;
            self.report(checked);
        } else if let Some(asked) = self.questions.front()
            // Holding it tells the server that withdrawing it needs an interrupt.
            && let Some(_ticket) = asked.ticket.upgrade()
        {
            let answer = self.answer(&asked.question.clone())?;
            self.reply(answer);
        }
        Ok(())
    }

    /// The engine reports a panic in a pass itself. After any other, its state is not to be trusted.
    fn recover(&mut self) {
        self.session = None;
        let path = self.setup.path.clone();
        let mut checked = self.last.take().unwrap_or_else(|| self.nothing(&path));
        let was_checking = std::mem::take(&mut self.is_outdated);
        if was_checking {
            checked.clock = self.snapshot.clock;
            checked.diagnostics.clear();
        } else {
            self.reply(Answer::Panicked);
        }
        checked.diagnostics.push(fault(&path, "respin panicked"));
        self.report(checked);
    }

    fn report(&mut self, checked: Checked) {
        let _ = self.setup.events.send(Event::Checked(self.setup.path.clone(), checked.clone()));
        self.last = Some(checked);
    }

    fn reply(&mut self, answer: Answer) {
        if let Some(Asked { ticket, .. }) = self.questions.pop_front() {
            let _ = self.setup.events.send(Event::Answered(ticket, answer));
        }
    }

    fn text(&self, path: &Path) -> Option<Arc<Vec<u8>>> {
        match self.snapshot.texts.get(path) {
            Some(text) => Some(text.clone()),
            None if path.is_file() => std::fs::read(path).ok().map(Arc::new),
            None => None,
        }
    }

    fn nothing(&self, input: &Path) -> Checked {
        Checked { clock: self.snapshot.clock, input: input.to_owned(), ..Checked::default() }
    }
}

fn fault(path: &Path, message: &str) -> Located {
    Located::error(INTERNAL_ERROR, Location::file(path), message).note("this is a fault in respin")
}
