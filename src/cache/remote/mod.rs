//! A cache on a server, behind the local one. `docs/cluster.md` describes it.
//!
//! Values travel sealed, so damage is a miss. The first failure ends the use of the server.

#[cfg_attr(not(feature = "remote-cache"), path = "absent.rs")]
#[cfg_attr(feature = "remote-cache", path = "server/mod.rs")]
mod server;

mod patience;
mod shared;
mod uploads;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use self::patience::Patience;
pub use self::server::Address;
use self::server::Server;
#[cfg(feature = "remote-cache")]
pub use self::server::aws;
use self::uploads::{Upload, Uploads};
use super::{Key, Kind};

/// Where a remote cache is, and how it is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteOptions {
    pub address: Address,
    pub is_read_only: bool,
    /// Whether S3 credentials may come from the metadata service of a cloud machine.
    pub uses_cloud_metadata: bool,
    /// How long one round of requests may take.
    pub timeout: Duration,
}

impl RemoteOptions {
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

    pub fn new(address: Address) -> RemoteOptions {
        let timeout = RemoteOptions::DEFAULT_TIMEOUT;
        RemoteOptions { address, is_read_only: false, uses_cloud_metadata: false, timeout }
    }
}

/// Clones share the connections, the uploads and the decision to give up.
#[derive(Clone)]
pub struct RemoteCache(Arc<Inner>);

struct Inner {
    options: RemoteOptions,
    /// Connected at the first need, which a build with only local hits does not have.
    server: OnceLock<Result<Server, String>>,
    uploads: Uploads,
    health: Mutex<Health>,
}

/// What has been learned of the server.
#[derive(Default)]
struct Health {
    has_given_up: bool,
    /// What the server is known not to have.
    absent: FxHashSet<Key>,
    patience: Patience,
    trouble: Option<String>,
    has_warned: bool,
}

impl RemoteCache {
    /// Contacts nobody yet.
    pub fn new(options: RemoteOptions) -> RemoteCache {
        RemoteCache(Arc::new(Inner {
            options,
            server: OnceLock::new(),
            uploads: Uploads::default(),
            health: Mutex::default(),
        }))
    }

    pub fn options(&self) -> &RemoteOptions {
        &self.0.options
    }

    /// Waits for the uploads, for at most five time-outs. Call this before the process ends.
    pub fn drain(&self) {
        if !self.0.uploads.drain(self.options().timeout.saturating_mul(5)) {
            self.note("did not take the uploads in time, so some results were not shared".into());
        }
    }

    /// What went wrong, as a sentence for the user. Only one is ever given.
    pub fn take_trouble(&self) -> Option<String> {
        let mut health = self.0.health.lock();
        let trouble = health.trouble.take().filter(|_| !health.has_warned)?;
        health.has_warned = true;
        Some(format!("the remote cache `{}` {trouble}", self.options().address))
    }

    /// One round of requests. Returns the sealed values that the server has.
    fn download(&self, mut keys: Vec<Key>) -> Vec<(Key, Vec<u8>)> {
        let health = self.0.health.lock();
        keys.retain(|key| !health.has_given_up && !health.absent.contains(key));
        drop(health);
        if keys.is_empty() {
            return Vec::new();
        }
        let _span = tracing::info_span!("cache", what = "download").entered();
        let Some(server) = self.server() else { return Vec::new() };
        let started = Instant::now();
        let values = match server.read(keys.clone()) {
            Ok(values) => values,
            Err(why) => {
                self.give_up(&why);
                return Vec::new();
            }
        };
        let mut health = self.0.health.lock();
        let mut found = Vec::new();
        for (key, value) in keys.into_iter().zip(values) {
            match value.filter(|sealed| key.packed(sealed).is_some()) {
                Some(sealed) => found.push((key, sealed)),
                None => _ = health.absent.insert(key),
            }
        }
        let is_in_time = health.patience.spend(started..Instant::now(), self.options().timeout);
        drop(health);
        if !is_in_time {
            self.give_up("answers too slowly");
        }
        found
    }

    /// Returns at once.
    pub(super) fn upload(&self, key: Key, kind: Kind, sealed: &Arc<Vec<u8>>) {
        if self.options().is_read_only {
            return;
        }
        match self.0.uploads.push(key, Upload { kind, sealed: sealed.clone() }) {
            uploads::Pushed::Left => {}
            uploads::Pushed::Full => {
                self.note("did not keep up, so some results were not shared".into());
            }
            uploads::Pushed::NeedsSender => {
                let this = self.clone();
                let sender = thread::Builder::new().name("uploads".into());
                if sender.spawn(move || this.send_all()).is_err() {
                    self.give_up("cannot have a thread");
                }
            }
        }
    }

    fn send_all(&self) {
        let Some(server) = self.server() else { return };
        while let Some(rounds) = self.0.uploads.next() {
            if let Err(why) = rounds.into_iter().try_for_each(|round| server.write(round)) {
                // Whoever may not write may well read.
                self.note(format!("{why} on upload, so some results were not shared"));
                self.0.uploads.close();
            }
        }
    }

    fn server(&self) -> Option<&Server> {
        let server = self.0.server.get_or_init(|| Server::connect(self.options()));
        if let Err(why) = server {
            self.give_up(why);
        }
        server.as_ref().ok()
    }

    fn give_up(&self, why: &str) {
        let mut health = self.0.health.lock();
        if !std::mem::replace(&mut health.has_given_up, true) {
            health.trouble = Some(format!("{why}; going on without it"));
        }
        self.0.uploads.close();
    }

    fn note(&self, trouble: String) {
        self.0.health.lock().trouble.get_or_insert(trouble);
    }
}

impl PartialEq for RemoteCache {
    fn eq(&self, other: &RemoteCache) -> bool {
        self.options() == other.options()
    }
}

impl Eq for RemoteCache {}

impl fmt::Debug for RemoteCache {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.options().fmt(f)
    }
}
