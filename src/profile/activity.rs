//! Clocks that run only while something is being built.
//!
//! `watch` and the language server mostly wait, and even that takes CPU time: they look at each
//! change in the folders that they watch.

use std::time::Duration;

use cpu_time::ProcessTime;

use super::slice::Times;

#[derive(Default)]
pub struct Activity {
    /// How many spans without a parent are open.
    open_roots: usize,
    /// When that last became more than none.
    since: Times,
    /// The time with a root open. The CPU time is that of all threads.
    pub total: Times,
    /// The time with none, up to `since`.
    pub idle: Duration,
}

impl Activity {
    pub fn enter_root(&mut self, now: Duration) {
        if self.open_roots == 0 {
            self.since = read_clocks(now);
            self.idle = now.saturating_sub(self.total.wall);
        }
        self.open_roots += 1;
    }

    pub fn exit_root(&mut self, now: Duration) {
        self.open_roots -= 1;
        if self.open_roots == 0 {
            self.total += read_clocks(now) - self.since;
        }
    }

    /// Clocks at zero, which go on with the roots that are open.
    pub fn continued(&self) -> Activity {
        Activity { open_roots: self.open_roots, since: self.since, ..Activity::default() }
    }
}

fn read_clocks(wall: Duration) -> Times {
    Times { wall, cpu: ProcessTime::try_now().map_or(Duration::ZERO, |cpu| cpu.as_duration()) }
}
