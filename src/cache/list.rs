//! Entries that list the runs which share one key, such as those with different headers.

/// An item of such a list. Each is checked before it counts, so one that is lost is only a miss.
pub trait Listed: Sized {
    /// How many items a list keeps.
    const LIMIT: usize;

    /// Whether the two hold in the same cases, so that a list needs only one.
    fn is_like(&self, other: &Self) -> bool;

    /// `first`, and then as much of what `rest` adds as fits.
    fn joined(mut first: Vec<Self>, mut rest: Vec<Self>) -> Vec<Self> {
        rest.retain(|item| !first.iter().any(|known| known.is_like(item)));
        first.append(&mut rest);
        first.truncate(Self::LIMIT);
        first
    }
}
