//! The instructions that may write memory, and a bounded search for those between two points.

use std::ops::Range;

use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::effects::Effects;
use crate::passes::optimize::simplify::progress::WalkProgress;

/// How many writers and blocks one search may look at.
const MAX_STEPS: usize = 256;

pub struct Writer {
    pub inst: InstId,
    pub effects: Effects,
}

/// A place in a block, between two of its writers. Nothing else can change memory.
#[derive(Clone, Copy)]
pub struct Point {
    pub block: BlockId,
    /// An index into [`Writers::all`].
    next_writer: u32,
}

impl Point {
    #[inline]
    pub fn past_next_writer(self) -> Point {
        Point { next_writer: self.next_writer + 1, ..self }
    }
}

pub struct Writers {
    /// Block by block.
    all: Vec<Writer>,
    /// Each block's part of `all`.
    of_block: BlockMap<Range<u32>>,
    /// For each block, the last search that visited it.
    visited_in: BlockMap<u32>,
    search: u32,
    /// The blocks whose predecessors the running search has yet to visit.
    work: Vec<BlockId>,
}

impl Writers {
    pub fn new(pass: &PassState) -> Writers {
        let editor = &pass.editor;
        let mut all = Vec::new();
        let mut of_block = editor.block_map(0..0);
        for block in editor.block_ids() {
            let start = all.len() as u32;
            for &inst in &editor[block].insts {
                let effects = pass.calls.effects_of(editor, inst);
                if effects.writes_memory() {
                    all.push(Writer { inst, effects });
                }
            }
            of_block[block] = start..all.len() as u32;
        }
        Writers { all, of_block, visited_in: editor.block_map(0), search: 0, work: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn start_of(&self, block: BlockId) -> Point {
        Point { block, next_writer: self.of_block[block].start }
    }

    pub fn end_of(&self, block: BlockId) -> Point {
        Point { block, next_writer: self.of_block[block].end }
    }

    /// The next writer in the list. At the end of a block that is one of another block.
    #[inline]
    pub fn after(&self, point: Point) -> Option<InstId> {
        Some(self.all.get(point.next_writer as usize)?.inst)
    }

    /// Whether no writer on any path between two points `interferes`. The first point dominates the
    /// second, so a search backwards from the second ends there. False if it takes too long.
    pub fn none_between(
        &mut self,
        progress: &WalkProgress,
        since: Point,
        until: Point,
        mut interferes: impl FnMut(&Writer) -> bool,
    ) -> bool {
        let all = &self.all;
        let mut steps = 0;
        let mut are_harmless = |writers: Range<u32>| {
            steps += writers.len() + 1;
            let writers = &all[writers.start as usize..writers.end as usize];
            steps <= MAX_STEPS && !writers.iter().rev().any(&mut interferes)
        };
        if since.block == until.block {
            return are_harmless(since.next_writer..until.next_writer);
        }
        if !are_harmless(self.of_block[until.block].start..until.next_writer) {
            return false;
        }
        self.search += 1;
        self.work.clear();
        self.work.push(until.block);
        while let Some(block) = self.work.pop() {
            let sources = progress.cfg.predecessors(block);
            if sources.len() > MAX_STEPS {
                return false;
            }
            for &source in sources {
                if progress.is_dead(source) || self.visited_in[source] == self.search {
                    continue;
                }
                self.visited_in[source] = self.search;
                let mut writers = self.of_block[source].clone();
                if source == since.block {
                    writers.start = since.next_writer;
                } else {
                    self.work.push(source);
                }
                if !are_harmless(writers) {
                    return false;
                }
            }
        }
        true
    }
}
