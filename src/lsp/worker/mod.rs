//! The thread that compiles for one document.

mod answer;
mod check;
mod handle;
mod messages;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError};
use parking_lot::Mutex;

pub use self::handle::{Handle, Setup};
use self::messages::Order;
pub use self::messages::{Answer, Checked, Event, Kind, Question, Snapshot, Target, Ticket};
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
    questions: VecDeque<(Weak<()>, Question)>,
    is_outdated: bool,
    is_prepared: bool,
    session: Option<Session>,
    /// The options for an input, while the files that they came from stay the same.
    configured: Option<(PathBuf, Configured)>,
    /// The source that included the document last time.
    includer: Option<PathBuf>,
    /// The sources on disk that are still to be tried; `None` before the search.
    guesses: Option<Vec<PathBuf>>,
    stamps: Stamps,
    last: Option<Checked>,
}

impl Worker {
    fn new(setup: Setup, canceller: Arc<Mutex<Canceller>>) -> Worker {
        Worker {
            setup,
            canceller,
            snapshot: Snapshot::default(),
            questions: VecDeque::new(),
            is_outdated: false,
            is_prepared: true,
            session: None,
            configured: None,
            includer: None,
            guesses: None,
            stamps: Stamps::default(),
            last: None,
        }
    }

    fn run(mut self, inbox: &Receiver<Order>) {
        loop {
            let is_idle = !self.is_outdated && self.is_prepared && self.questions.is_empty();
            let first = match inbox.recv_timeout(if is_idle { POLL } else { Duration::ZERO }) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.ok(),
            };
            let canceller = self.canceller.lock();
            canceller.reset();
            let orders: Vec<Order> = first.into_iter().chain(inbox.try_iter()).collect();
            drop(canceller);
            for order in orders {
                match order {
                    Order::Check(snapshot) => self.accept(snapshot),
                    Order::Ask(ticket, question) => self.questions.push_back((ticket, question)),
                    Order::LookAtDisk => {}
                    Order::Stop => return,
                }
            }
            if self.stamps.refresh() {
                (self.is_outdated, self.configured) = (true, None);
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

    fn accept(&mut self, snapshot: Snapshot) {
        if let Some(session) = &mut self.session {
            self.snapshot.texts.iter().for_each(|(path, _)| session.use_disk(path));
        }
        (self.snapshot, self.is_outdated) = (snapshot, true);
    }

    /// Does the most urgent thing. If that is cancelled, it is still to do.
    fn step(&mut self) -> Result<(), Cancelled> {
        self.questions.retain(|(ticket, _)| ticket.strong_count() > 0);
        if self.is_outdated {
            let checked = self.check()?;
            (self.is_outdated, self.is_prepared) = (false, false);
            self.report(checked);
        } else if let Some(_ticket) = self.questions.front().and_then(|first| first.0.upgrade()) {
            let answer = self.answer()?;
            self.reply(answer);
        } else if !self.is_prepared {
            self.session.as_mut().map_or(Ok(()), Session::prepare)?;
            self.is_prepared = true;
        }
        Ok(())
    }

    /// The engine reports a panic in a pass itself. After any other, its state is not to be trusted.
    fn recover(&mut self) {
        (self.session, self.is_prepared) = (None, true);
        let path = self.setup.path.clone();
        let mut checked = self.last.take().unwrap_or_else(|| self.nothing(&path));
        if std::mem::take(&mut self.is_outdated) {
            (checked.clock, checked.diagnostics) = (self.snapshot.clock, Vec::new());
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
        if let Some((ticket, _)) = self.questions.pop_front() {
            let _ = self.setup.events.send(Event::Answered(ticket, answer));
        }
    }

    fn text(&self, path: &Path) -> Option<Arc<Vec<u8>>> {
        match self.snapshot.texts.iter().find(|open| open.0 == path) {
            Some((_, text)) => Some(text.clone()),
            None => path.is_file().then(|| std::fs::read(path).ok().map(Arc::new))?,
        }
    }

    fn nothing(&self, input: &Path) -> Checked {
        Checked { clock: self.snapshot.clock, input: input.to_owned(), ..Checked::default() }
    }
}

fn fault(path: &Path, message: &str) -> Located {
    Located::error(INTERNAL_ERROR, Location::file(path), message).note("this is a fault in respin")
}
