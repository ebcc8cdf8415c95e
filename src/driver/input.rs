//! Reading the user's files, which may be of any size.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use bytesize::ByteSize;
use encoding_rs::{Encoding, UTF_8};
use rayon::prelude::*;

use super::files::Text;
use super::fork::Fork;
use super::workers::memory_cap;
use super::{Located, Location};

/// The code for an input that cannot be read.
pub const UNREADABLE_INPUT: &str = "unreadable-input";

pub const MAX_INPUT_BYTES: u64 = 1 << 30;
const CHUNK_BYTES: usize = 2 << 20;

/// The error for a file that cannot be read.
pub fn unreadable(file: &Path, why: impl Display) -> Located {
    let message = format!("cannot read `{}`: {why}", file.display());
    Located::error(UNREADABLE_INPUT, Location::file(file), message)
}

/// All of standard input.
///
/// # Errors
///
/// If it cannot be read, or is longer than an input may be.
pub fn read_stdin() -> io::Result<Vec<u8>> {
    read_stream(io::stdin(), 0, MAX_INPUT_BYTES)
}

/// A file, device or pipe of at most `limit` bytes.
pub fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    read_stream(&file, file.metadata()?.len(), limit)
}

fn read_stream(stream: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if expected <= limit {
        bytes.try_reserve_exact(expected as usize)?;
        let mut stream = stream.take(limit);
        stream.read_to_end(&mut bytes)?;
        if (bytes.len() as u64) < limit || stream.into_inner().read(&mut [0])? == 0 {
            return Ok(bytes);
        }
    }
    let message = format!("it is larger than the limit of {}", ByteSize(limit));
    Err(io::Error::new(ErrorKind::FileTooLarge, message))
}

/// A plain file, as a device or a pipe might never end. If it has the `expected` bytes, it is only
/// compared with them, which is much quicker than filling fresh memory.
pub fn read_header(path: &Path, expected: Option<&Text>) -> io::Result<Text> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(ErrorKind::InvalidInput.into());
    }
    match expected {
        Some(text) if text.len() as u64 == metadata.len() && holds(path, text)? => Ok(text.clone()),
        _ => read_up_to(path, MAX_INPUT_BYTES).map(Arc::new),
    }
}

/// Whether a file has just these bytes.
fn holds(path: &Path, mut bytes: &[u8]) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    loop {
        let chunk = file.fill_buf()?;
        let length = chunk.len();
        match bytes.strip_prefix(chunk) {
            Some(rest) if length == 0 => return Ok(rest.is_empty()),
            Some(rest) => bytes = rest,
            None => return Ok(false),
        }
        file.consume(length);
    }
}

/// Reads a large file in parts at once, as most of the time goes into touching fresh memory.
pub fn read_in_parts(path: &Path, pool: &rayon::ThreadPool) -> io::Result<Vec<u8>> {
    let identity = || path.metadata().and_then(|data| Ok((data.len(), data.modified()?)));
    let before = identity()?;
    let is_large = (2 * CHUNK_BYTES as u64..=MAX_INPUT_BYTES).contains(&before.0);
    // If `vec!` got no memory, it would end the process.
    if is_large && memory_cap().is_none() {
        let mut bytes = vec![0; before.0 as usize];
        let read_chunk = |(index, chunk): (usize, &mut [u8])| {
            let mut file = File::open(path)?;
            file.seek(SeekFrom::Start((index * CHUNK_BYTES) as u64))?;
            file.read_exact(chunk)
        };
        let result = Fork::run(|fork| {
            let chunks = bytes.par_chunks_mut(CHUNK_BYTES).enumerate();
            pool.install(|| chunks.try_for_each(|chunk| fork.job(|| read_chunk(chunk))))
        });
        // The parts of a file that changed meanwhile may not belong together.
        if result.is_ok() && identity()? == before {
            return Ok(bytes);
        }
    }
    read_up_to(path, MAX_INPUT_BYTES)
}

/// Whether a plain file begins like a Vulkan shader. A pipe is not asked, as it can be read only once.
pub fn holds_shader(path: &Path) -> bool {
    const START_BYTES: u64 = 4096;
    let mut start = Vec::with_capacity(START_BYTES as usize);
    path.is_file()
        && File::open(path).and_then(|file| file.take(START_BYTES).read_to_end(&mut start)).is_ok()
        && crate::front::spirv::is_shader(&start)
}

/// Converts what a byte order mark declares to be UTF-16. In any other IR, every byte counts.
pub fn without_utf16(text: Text) -> Text {
    match Encoding::for_bom(&text) {
        Some((encoding, _)) if encoding != UTF_8 => {
            Arc::new(encoding.decode(&text).0.into_owned().into_bytes())
        }
        _ => text,
    }
}

/// The text of a file of settings, without a byte order mark.
pub fn decode(bytes: &[u8]) -> String {
    UTF_8.decode(bytes).0.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_may_just_reach_the_limit() {
        assert_eq!(read_stream(&b"abc"[..], 0, 3).unwrap(), b"abc");
        let error = read_stream(io::repeat(0), 0, 3).unwrap_err();
        assert_eq!(error.to_string(), "it is larger than the limit of 3 B");
    }
}
