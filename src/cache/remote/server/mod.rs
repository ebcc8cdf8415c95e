//! Rounds of requests through opendal, for callers that block. No other module knows tokio.

mod address;
pub mod aws;
mod connect;

use std::error::Error;
use std::time::Duration;

use futures::channel::oneshot;
use futures::{StreamExt, TryStreamExt, stream};
use opendal::{ErrorKind, Operator};
use tokio::runtime::Handle;

pub use self::address::Address;
use super::RemoteOptions;
use super::uploads::Round;
use crate::cache::{FORMAT_VERSION, Key};

const READS_AT_ONCE: usize = 32;
const WRITES_AT_ONCE: usize = 16;
const ATTEMPTS: usize = 3;

/// Each error is a phrase whose subject is the server.
pub struct Server {
    runtime: Runtime,
    operator: Operator,
    timeout: Duration,
}

impl Server {
    pub fn connect(options: &RemoteOptions) -> Result<Server, String> {
        let runtime = Runtime::start().map_err(cause)?;
        let timeout = options.timeout;
        let operator = runtime.run(within(timeout, connect::operator(options.clone())))?;
        Ok(Server { runtime, operator, timeout })
    }

    /// The round as a whole has one time-out.
    pub fn read(&self, keys: Vec<Key>) -> Result<Vec<Option<Vec<u8>>>, String> {
        let operator = self.operator.clone();
        let read = move |key| {
            let operator = operator.clone();
            let name = name(key);
            async move {
                match retried(|| operator.read(&name)).await {
                    Ok(value) => Ok(Some(value.to_vec())),
                    Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                    Err(error) => Err(cause(error)),
                }
            }
        };
        let round = stream::iter(keys).map(read).buffered(READS_AT_ONCE).try_collect();
        self.runtime.run(within(self.timeout, round))
    }

    /// No build waits for this, so each value has a time-out of its own, and another for each MiB.
    pub fn write(&self, round: Round) -> Result<(), String> {
        let operator = self.operator.clone();
        let timeout = self.timeout;
        let write = move |(key, sealed): (Key, std::sync::Arc<Vec<u8>>)| {
            let operator = operator.clone();
            let name = name(key);
            within(timeout.saturating_mul(1 + (sealed.len() >> 20) as u32), async move {
                retried(|| operator.write(&name, sealed.to_vec())).await.map(drop).map_err(cause)
            })
        };
        let writes = stream::iter(round).map(write).buffer_unordered(WRITES_AT_ONCE);
        self.runtime.run(writes.try_collect())
    }
}

fn name(key: Key) -> String {
    format!("respin-{FORMAT_VERSION}/{key:?}")
}

/// A server may close an idle connection, or ask for another try.
async fn retried<T, F: Future<Output = opendal::Result<T>>>(
    request: impl Fn() -> F,
) -> opendal::Result<T> {
    for _ in 1..ATTEMPTS {
        match request().await {
            Err(error) if error.is_temporary() => {}
            result => return result,
        }
    }
    request().await
}

async fn within<T>(
    limit: Duration,
    job: impl Future<Output = Result<T, String>>,
) -> Result<T, String> {
    let late = |_| format!("did not answer within {} s", limit.as_secs_f64());
    tokio::time::timeout(limit, job).await.map_err(late)?
}

/// Sorts an error. Its own text is never shown, as servers quote the credentials that they reject.
fn cause(error: impl Error + 'static) -> String {
    const CAUSES: [(&[&str], &str); 9] = [
        (&["connection refused"], "refused the connection"),
        (&["dns error", "failed to lookup"], "has a name that does not resolve"),
        (&["nosuchbucket"], "has no such bucket"),
        (&["permissiondenied", "noperm", "readonly"], "denied access"),
        (&["noauth", "wrongpass", "authentication"], "wants another password"),
        (&["credential"], "needs credentials, and none were found"),
        (&["certificate"], "has no trusted certificate"),
        (&["timed out"], "did not answer in time"),
        (&["oom command"], "is full"),
    ];
    let chain = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    let text = chain.map(|error| format!("{error} ").to_lowercase()).collect::<String>();
    let known = CAUSES.iter().find(|(signs, _)| signs.iter().any(|sign| text.contains(sign)));
    known.map_or("failed", |cause| cause.1).into()
}

/// A thread that runs futures until this is dropped.
struct Runtime {
    handle: Handle,
    _stop: oneshot::Sender<()>,
}

impl Runtime {
    fn start() -> std::io::Result<Runtime> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (handle, (_stop, stopped)) = (runtime.handle().clone(), oneshot::channel());
        std::thread::Builder::new()
            .name("remote".into())
            .spawn(move || runtime.block_on(stopped))?;
        Ok(Runtime { handle, _stop })
    }

    fn run<T: Send + 'static>(
        &self,
        job: impl Future<Output = Result<T, String>> + Send + 'static,
    ) -> Result<T, String> {
        let (sender, result) = crossbeam_channel::bounded(1);
        self.handle.spawn(async move { _ = sender.send(job.await) });
        result.recv().map_err(|_| "made its client panic")?
    }
}
