//! The thread that compiles for one document.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, SystemTime};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::stamps::Stamps;
use super::text::{Encoding, Text};
use super::{Configure, includers, opencl};
use crate::diagnostic::INTERNAL_ERROR;
use crate::driver::{
    Cancelled, Canceller, Configured, Language, Located, Location, Optimized, Session, normalized,
};
use crate::ir::Symbol;
use crate::passes::Recipe;

/// How often an idle worker looks at the files that it depends on.
const POLL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Ir,
    /// OpenCL C that can be compiled by itself, if nothing includes it.
    OpenClC,
    /// Any other text. It may well be the host's C, so it is checked only if a kernel includes it.
    Header,
}

/// The open documents at one moment.
#[derive(Default)]
pub struct Snapshot {
    /// The server's count of changes.
    pub clock: u64,
    pub texts: Vec<(PathBuf, Arc<Vec<u8>>)>,
    /// The open sources that include the document.
    pub includers: Vec<PathBuf>,
}

/// A function, in terms that later edits leave valid.
#[derive(Clone)]
pub enum Target {
    Symbol(Symbol),
    /// A name in OpenCL C, and the line of the definition if only that overload is meant.
    Named(String, Option<u32>),
}

pub enum Question {
    Optimize(Target),
    Define(String),
}

pub enum Answer {
    /// Empty if there is no such function, or it cannot be compiled.
    Optimized(Vec<Optimized>, Recipe),
    /// Files, lines and columns, as the compiler counts them.
    Places(Vec<(PathBuf, u32, Range<u32>)>),
    Panicked,
}

/// A question lapses when the last of these is dropped.
pub type Ticket = Arc<()>;

#[derive(Clone, Default)]
pub struct Checked {
    pub clock: u64,
    /// The document, or the source through which it was checked.
    pub input: PathBuf,
    pub diagnostics: Vec<Located>,
    /// The files that were read, and those that were looked for.
    pub read: BTreeSet<PathBuf>,
    pub sought: BTreeSet<PathBuf>,
    /// How many functions were parsed.
    pub parsed: usize,
}

pub enum Event {
    Checked(PathBuf, Checked),
    Answered(Weak<()>, Answer),
}

enum Order {
    Check(Snapshot),
    Ask(Weak<()>, Question),
    LookAtDisk,
    Stop,
}

/// The server's end of a worker. Dropping it ends the work, clang included.
pub struct Handle {
    orders: Sender<Order>,
    canceller: Arc<Mutex<Canceller>>,
    thread: Option<JoinHandle<()>>,
}

pub struct Setup {
    pub path: PathBuf,
    pub kind: Kind,
    pub folders: Vec<PathBuf>,
    pub configure: Configure,
    pub events: Sender<Event>,
}

impl Handle {
    pub fn start(setup: Setup) -> std::io::Result<Handle> {
        let (orders, inbox) = crossbeam_channel::unbounded();
        let canceller = Arc::new(Mutex::new(Canceller::default()));
        let shared = canceller.clone();
        let work = move || Worker::new(setup, shared).run(&inbox);
        let thread = std::thread::Builder::new().name("document".into()).spawn(work)?;
        Ok(Handle { orders, canceller, thread: Some(thread) })
    }

    /// Abandons the work in flight for these newer texts.
    pub fn check(&self, snapshot: Snapshot) {
        self.interrupt(Order::Check(snapshot));
    }

    pub fn ask(&self, ticket: &Ticket, question: Question) {
        let _ = self.orders.send(Order::Ask(Arc::downgrade(ticket), question));
    }

    /// Drops a question, and stops the work on it if that has begun.
    pub fn withdraw(&self, ticket: Ticket) {
        // The worker holds the ticket while it answers.
        if Arc::into_inner(ticket).is_none() {
            self.interrupt(Order::LookAtDisk);
        }
    }

    pub fn look_at_disk(&self) {
        let _ = self.orders.send(Order::LookAtDisk);
    }

    /// Under the lock, so that the worker either sees the order or is cancelled afterwards.
    fn interrupt(&self, order: Order) {
        let canceller = self.canceller.lock().unwrap_or_else(PoisonError::into_inner);
        canceller.cancel();
        let _ = self.orders.send(order);
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.interrupt(Order::Stop);
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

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
            let canceller = self.canceller.lock().unwrap_or_else(PoisonError::into_inner);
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

    fn check(&mut self) -> Result<Checked, Cancelled> {
        let (path, kind) = (self.setup.path.clone(), self.setup.kind);
        if kind == Kind::Ir {
            return self.check_input(&path);
        }
        let mut includers = self.snapshot.includers.clone();
        if let Some(last) = self.includer.clone() {
            let is_open = includers.contains(&last);
            includers.retain(|includer| *includer != last);
            includers.insert(if is_open { 0 } else { includers.len() }, last);
        }
        for includer in includers {
            if let Some(checked) = self.check_through(includer)? {
                return Ok(checked);
            }
        }
        if self.guesses.is_none() {
            let is_source = Language::of_path(&path).is_some()
                && self.text(&path).is_some_and(|text| opencl::has_kernel(&text));
            let search = || includers::guess(&path, &self.setup.folders);
            self.guesses = Some(if is_source { Vec::new() } else { search() });
        }
        while let Some(guess) = self.guesses.iter().flatten().next().cloned() {
            if let Some(checked) = self.check_through(guess)? {
                return Ok(checked);
            }
            self.guesses.iter_mut().for_each(|guesses| _ = guesses.remove(0));
        }
        if kind == Kind::Header {
            self.session = None;
            return Ok(self.nothing(&path));
        }
        self.check_input(&path)
    }

    /// `None` if `includer` turns out not to include the document.
    fn check_through(&mut self, includer: PathBuf) -> Result<Option<Checked>, Cancelled> {
        let checked = self.check_input(&includer)?;
        let is_unconfigured = self.configured.as_ref().is_some_and(|c| c.1.options.is_err());
        let counts = is_unconfigured || checked.read.contains(&self.setup.path);
        self.includer = counts.then_some(includer);
        Ok(counts.then_some(checked))
    }

    fn check_input(&mut self, input: &Path) -> Result<Checked, Cancelled> {
        let (mut checked, started) = (self.nothing(input), SystemTime::now());
        self.configured.take_if(|configured| configured.0 != input);
        self.session.take_if(|session| session.input() != input);
        let is_new = self.configured.is_none();
        let configure = || (input.to_owned(), (self.setup.configure)(input));
        let (_, Configured { options, files }) = self.configured.get_or_insert_with(configure);
        let settings: Vec<PathBuf> = files.paths().map(normalized).collect();
        let options = options.clone();
        if is_new {
            // Now, as the check may be cancelled.
            self.stamps.add(settings.iter().cloned(), started);
        }
        match options.and_then(|options| self.open(input, options)) {
            Ok(session) => {
                let build = session.check()?;
                checked.read = build.dependencies.read.iter().map(|p| normalized(p)).collect();
                checked.sought = build.dependencies.sought.iter().map(|p| normalized(p)).collect();
                (checked.diagnostics, checked.parsed) = (build.diagnostics, build.stats.parsed);
            }
            Err(errors) => (checked.diagnostics, self.session) = (errors, None),
        }
        let is_on_disk = |path: &&PathBuf| self.snapshot.texts.iter().all(|open| open.0 != **path);
        let sources = checked.read.iter().chain(&checked.sought).filter(is_on_disk).cloned();
        self.stamps.follow(sources.chain(settings), started);
        Ok(checked)
    }

    fn open(
        &mut self,
        input: &Path,
        mut options: crate::Options,
    ) -> Result<&mut Session, Vec<Located>> {
        let is_ir = self.setup.kind == Kind::Ir;
        options.language = Some(if is_ir { Language::Ir } else { Language::OpenClC });
        if Language::of_path(input).is_none() {
            options.clang.arguments.push("-Wno-pragma-once-outside-header".into());
        }
        let mut session = match self.session.take() {
            Some(session) => session,
            None => {
                let session = Session::open(input, options.clone()).map_err(|error| {
                    vec![fault(input, &format!("cannot start threads: {error}"))]
                })?;
                let mut canceller = self.canceller.lock().unwrap_or_else(PoisonError::into_inner);
                if std::mem::replace(&mut *canceller, session.canceller()).is_cancelled() {
                    canceller.cancel();
                }
                session
            }
        };
        *session.options_mut() = options;
        for (path, text) in &self.snapshot.texts {
            session.share_text(path, text.clone());
        }
        Ok(self.session.insert(session))
    }

    fn answer(&mut self) -> Result<Answer, Cancelled> {
        let target = match &self.questions[0].1 {
            Question::Define(name) => return Ok(Answer::Places(self.places(name))),
            Question::Optimize(target) => target.clone(),
        };
        let Some(session) = &self.session else {
            return Ok(Answer::Optimized(Vec::new(), Recipe::default()));
        };
        let symbols = match target {
            Target::Symbol(symbol) => vec![symbol],
            Target::Named(name, line) => {
                let mut found = session.definitions(&name);
                if let Some(line) = line {
                    let here = Some((self.setup.path.clone(), line));
                    found.retain(|definition| {
                        definition.source.is_none() || definition.source == here
                    });
                }
                found.into_iter().map(|definition| definition.symbol).collect()
            }
        };
        let mut found = Vec::new();
        for symbol in symbols {
            found.extend(session.optimize(symbol)?);
        }
        let recipe = session.options().recipe.clone();
        // A check stops before the optimiser, so only now can its faults be known.
        for message in found.iter().flat_map(|function| &function.faults) {
            let is_new =
                |last: &mut Checked| last.diagnostics.iter().all(|d| d.message != *message);
            if let Some(mut checked) = self.last.take_if(is_new) {
                checked.diagnostics.push(fault(&self.setup.path, message));
                self.report(checked);
            }
        }
        Ok(Answer::Optimized(found, recipe))
    }

    /// Where a function of OpenCL C is defined: as compiled or, failing that, as it looks.
    fn places(&self, name: &str) -> Vec<(PathBuf, u32, Range<u32>)> {
        let text = |path| Some(Text::new(self.text(path)?.to_vec(), Encoding::Utf8));
        let place = |path: &PathBuf, text: &Text, span: Range<usize>| {
            let range = text.range(span);
            (path.clone(), range.start.line + 1, range.start.character + 1..range.end.character + 1)
        };
        let compiled = self.session.iter().flat_map(|session| session.definitions(name));
        let compiled: Vec<_> = compiled.filter_map(|definition| definition.source).collect();
        let headers = self.last.iter().flat_map(|last| &last.read);
        let mut files: BTreeSet<_> = compiled.iter().map(|source| &source.0).collect();
        if files.is_empty() {
            files.extend(headers.chain([&self.setup.path]));
        }
        let mut places = Vec::new();
        for (path, text) in files.into_iter().filter_map(|path| Some((path, text(path)?))) {
            let functions = opencl::functions(text.bytes()).into_iter();
            let named = functions.filter(|f| text.bytes()[f.name.clone()] == *name.as_bytes());
            let found: Vec<_> = named.map(|function| place(path, &text, function.name)).collect();
            if compiled.is_empty() {
                places.extend(found);
                continue;
            }
            for &(_, line) in compiled.iter().filter(|source| source.0 == *path) {
                // A macro may have made the function.
                let exact = found.iter().find(|place| place.1 == line).cloned();
                places.push(exact.unwrap_or((path.clone(), line, 1..1)));
            }
        }
        places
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
