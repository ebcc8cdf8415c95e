//! Finding lines without listing them all, which takes too long in a large module.

use std::ops::Range;

use crate::driver::files::Text;

pub struct Lines {
    pub text: Text,
    /// How many lines end before each chunk of the text.
    counts: Vec<usize>,
}

impl Lines {
    const CHUNK: usize = 8 << 10;

    pub fn new(text: Text) -> Lines {
        let mut lines = Lines { text, counts: vec![0] };
        let mut total = 0;
        for (index, chunk) in lines.text.chunks(Lines::CHUNK).enumerate() {
            let start = index * Lines::CHUNK;
            total += match memchr::memchr(b'\r', chunk) {
                None => memchr::memchr_iter(b'\n', chunk).count(),
                Some(_) => lines.ends(start..start + chunk.len()).count(),
            };
            lines.counts.push(total);
        }
        lines
    }

    /// The last byte of each line ending. As in clang, a carriage return on its own is one too.
    fn ends(&self, span: Range<usize>) -> impl Iterator<Item = usize> {
        let start = span.start;
        let ends = memchr::memchr2_iter(b'\n', b'\r', &self.text[span]).map(move |at| start + at);
        ends.filter(|&end| !self.text[end..].starts_with(b"\r\n"))
    }

    /// The number of the line that holds a byte.
    pub fn number(&self, offset: usize) -> usize {
        let chunk = offset / Lines::CHUNK;
        self.counts[chunk] + self.ends(chunk * Lines::CHUNK..offset).count() + 1
    }

    /// The offset of a line's first byte. Lines count from 1.
    pub fn start(&self, line: usize) -> Option<usize> {
        // It follows the ending with this index, counted from 0.
        let ending = match line {
            0 => return None,
            1 => return Some(0),
            _ => line - 2,
        };
        let chunk = self.counts.partition_point(|&count| count <= ending) - 1;
        let rest = (chunk * Lines::CHUNK).min(self.text.len())..self.text.len();
        Some(self.ends(rest).nth(ending - self.counts[chunk])? + 1)
    }

    /// Each line in turn: its offset, and its text without the ending.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let starts = std::iter::once(0).chain(self.ends(0..self.text.len()).map(|end| end + 1));
        starts.map(|start| (start, self.line_from(start)))
    }

    /// The line of that number, without its ending.
    pub fn get(&self, line: usize) -> Option<&[u8]> {
        Some(self.line_from(self.start(line)?))
    }

    fn line_from(&self, start: usize) -> &[u8] {
        let rest = &self.text[start..];
        &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())]
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn lines_are_found_across_chunks() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut text = Vec::new();
        let mut expected = Vec::new();
        for index in 0..20_000 {
            let line = "x".repeat(if index == 99 { 3 * Lines::CHUNK } else { rng.usize(1..9) });
            let ending = if index < 9000 { "\n" } else { ["\n", "\r", "\r\n"][rng.usize(..3)] };
            expected.push((text.len(), line.len()));
            text.extend([&line, ending].concat().bytes());
        }
        expected.push((text.len(), 0));
        let lines = Lines::new(Arc::new(text));
        for (&(start, length), number) in expected.iter().zip(1..).step_by(10) {
            assert_eq!([lines.number(start), lines.number(start + length)], [number; 2]);
            assert_eq!(
                (lines.start(number), lines.get(number).unwrap().len()),
                (Some(start), length)
            );
        }
        assert!(lines.iter().map(|(start, line)| (start, line.len())).eq(expected.clone()));
        assert_eq!([lines.get(0), lines.get(expected.len() + 1)], [None; 2]);
    }
}
