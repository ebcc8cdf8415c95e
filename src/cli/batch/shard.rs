//! One of several shares of a batch.

use std::ops::Range;
use std::str::FromStr;

/// `I/N`. Share 0 is share N, so that both ways of counting cover the batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    /// A stretch of the tasks, as neighbours tend to be alike. It depends on their number alone, so
    /// an edit between two shards' runs leaves nothing out.
    pub fn range(self, tasks: usize) -> Range<usize> {
        self.index * tasks / self.count..(self.index + 1) * tasks / self.count
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Shard, &'static str> {
        let number = |text: &str| text.parse::<u32>().ok().map(|number| number as usize);
        match text.split_once('/').and_then(|(i, n)| number(i).zip(number(n))) {
            Some((number, count @ 1..)) if number <= count => {
                Ok(Shard { index: (number + count - 1) % count, count })
            }
            _ => Err("write I/N with I from 1 to N, as in 2/8"),
        }
    }
}
