//! Ending tidily on Ctrl-C, SIGTERM and SIGHUP.

use std::io;

/// Calls `stop` on the first signal, so that the main thread can end clang and remove temporary
/// files. If that thread is stuck, as on a pipe, the process ends without it, after `last_resort`.
#[cfg(unix)]
pub fn on_signal(
    stop: impl FnOnce() + Send + 'static,
    last_resort: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    const GRACE: std::time::Duration = std::time::Duration::from_secs(2);

    // A handler would undo `nohup`.
    let hang_up = (is_ignored(SIGHUP) == Some(false)).then_some(SIGHUP);
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up))?;
    let wait = move || {
        let Some(signal) = signals.forever().next() else { return };
        let _ = RECEIVED.set(signal);
        stop();
        std::thread::sleep(GRACE);
        last_resort();
        die_if_signalled();
    };
    std::thread::Builder::new().name("signals".into()).spawn(wait).map(drop)
}

/// `None` where the system does not say, which only Linux does without `unsafe`.
#[cfg(unix)]
fn is_ignored(signal: i32) -> Option<bool> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    Some(u128::from_str_radix(mask.trim(), 16).ok()? >> (signal - 1) & 1 == 1)
}

/// Makes a write past `ulimit -f` fail like one to a full disk. By default it kills the process.
pub fn outlive_size_limit() {
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
}

#[cfg(unix)]
static RECEIVED: std::sync::OnceLock<i32> = std::sync::OnceLock::new();

/// Ends the process as the signal would have, which tells a shell or make to stop too.
#[cfg(unix)]
pub fn die_if_signalled() {
    if let Some(&signal) = RECEIVED.get() {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

#[cfg(not(unix))]
pub fn on_signal(
    _: impl FnOnce() + Send + 'static,
    _: impl FnOnce() + Send + 'static,
) -> io::Result<()> {
    Ok(())
}

#[cfg(not(unix))]
pub fn die_if_signalled() {}
