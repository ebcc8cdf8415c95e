//! The critical path of a build: the longest path through its call graph, by time.
//!
//! A function's passes wait for those of its callees, so more threads cannot shorten that path.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::build::FunctionRecord;
use super::summary::Timed;

/// The slowest chain of callees that ends with a function.
struct Chain<'a> {
    last: &'a FunctionRecord,
    time: Duration,
    /// The callee with which the rest of it ends.
    previous: Option<&'a str>,
}

/// The path, from the innermost callee outwards. A callee that comes after its caller is in a
/// cycle with it, and nobody waits for that.
pub fn find<'a>(callees_first: impl Iterator<Item = &'a FunctionRecord>) -> Vec<Timed> {
    let mut chains: FxHashMap<&str, Chain> = FxHashMap::default();
    for function in callees_first {
        let of_callees = function.callees.iter().filter_map(|callee| chains.get(&**callee));
        let slowest = of_callees.max_by_key(|chain| chain.time);
        let chain = Chain {
            last: function,
            time: function.awaited_time + slowest.map_or(Duration::ZERO, |chain| chain.time),
            previous: slowest.map(|chain| &*chain.last.name),
        };
        chains.entry(&function.name).or_insert(chain);
    }

    let mut path = Vec::new();
    let mut next = chains.values().max_by_key(|chain| (chain.time, chain.previous));
    while let Some(chain) = next {
        path.push(Timed { name: chain.last.name.clone(), time: chain.last.awaited_time });
        next = chain.previous.map(|callee| &chains[callee]);
    }
    path.reverse();
    path
}
