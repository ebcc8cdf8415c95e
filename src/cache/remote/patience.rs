//! Noticing a server that answers each round in time, and yet slows the build down.

use std::ops::Range;
use std::time::{Duration, Instant};

/// Rounds may take this part of the time-out on average.
const SHARE: u32 = 20;

#[derive(Default)]
pub struct Patience {
    /// By how much the latest rounds have passed their share.
    overdue: Duration,
    /// The time before this is counted. Rounds that overlap delay the build only once.
    counted: Option<Instant>,
}

impl Patience {
    /// Counts a round. Returns whether the server is still worth waiting for.
    pub fn spend(&mut self, round: Range<Instant>, timeout: Duration) -> bool {
        let start = self.counted.replace(round.end).map_or(round.start, |it| it.max(round.start));
        let waited = round.end.saturating_duration_since(start);
        self.overdue = (self.overdue + waited).saturating_sub(timeout / SHARE);
        self.overdue <= timeout
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many rounds are borne, of a hundred that start `step` ms apart and take `length` ms.
    fn borne(step: u64, length: u64) -> usize {
        let mut patience = Patience::default();
        let now = Instant::now();
        let at = |ms| now + Duration::from_millis(ms);
        let rounds = (0..100).map(|index| at(index * step)..at(index * step + length));
        rounds.take_while(|round| patience.spend(round.clone(), Duration::from_secs(2))).count()
    }

    #[test]
    fn only_a_steady_delay_of_the_build_is_too_much() {
        assert_eq!([borne(100, 100), borne(10, 500), borne(500, 500)], [100, 100, 5]);
    }
}
