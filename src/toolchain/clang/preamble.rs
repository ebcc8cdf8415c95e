//! Precompiling the `#include`s that a source begins with.
//!
//! They are precompiled once a second build finds them and all their headers unchanged, and used
//! for as long as that holds. Contents are compared, never times.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use memchr::memmem;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::Xxh3Default;

use super::job::{Failure, Job, Translation};
use super::options::operand;
use crate::toolchain::{CLANG_ARGUMENT, CLANG_FAILED, ClangMessage, Dependencies, normalized};

/// Pragmas whose effect a precompiled header forgets.
const FORGOTTEN: [&str; 4] = ["push_macro", "visibility push", "clang section", "clang attribute"];

/// What is known of the block that the last source began with.
pub struct Preamble {
    program: PathBuf,
    words: Vec<OsString>,
    prelude: Option<String>,
    block: Block,
    /// Until it is precompiled, these are the headers of the whole source.
    headers: Dependencies,
    digest: u128,
    state: Precompilation,
}

enum Precompilation {
    Seen,
    Precompiled { file: NamedTempFile, messages: Vec<ClangMessage> },
    Unusable,
}

/// The block as a file of its own, which lies beside the source and is never on disk.
#[derive(PartialEq, Eq)]
struct Block {
    path: PathBuf,
    text: Vec<u8>,
}

/// Runs `job`, with the same result whether or not its preamble is precompiled.
pub(super) fn translate(known: &mut Option<Preamble>, job: &Job) -> Result<Translation, Failure> {
    let Some((block, rest)) = split(job) else {
        *known = None;
        return job.clone().run();
    };
    known.take_if(|known| !known.holds(job, &block));
    if let Some(known) = known {
        known.precompile(job)?;
        return known.run(job, &rest)?.map_or_else(|| job.clone().run(), Ok);
    }
    let translation = job.clone().run()?;
    let headers = without(&translation.dependencies, job.source);
    *known = Some(Preamble {
        program: job.program.into(),
        words: job.words.clone(),
        prelude: job.prelude.map(String::from),
        block,
        digest: digest(job, &headers),
        headers,
        state: Precompilation::Seen,
    });
    Ok(translation)
}

/// Does now what the next [`translate`] would otherwise begin with.
pub(super) fn prepare(known: &mut Preamble, job: &Job) -> Result<(), Failure> {
    let is_due = matches!(known.state, Precompilation::Seen)
        && split(job).is_some_and(|(block, _)| known.holds(job, &block));
    if is_due { known.precompile(job) } else { Ok(()) }
}

impl Preamble {
    fn holds(&self, job: &Job, block: &Block) -> bool {
        (&*self.program, &self.words, &self.block) == (job.program, &job.words, block)
            && self.prelude.as_deref() == job.prelude
            && digest(job, &self.headers) == self.digest
    }

    /// The headers must just have been found unchanged.
    fn precompile(&mut self, job: &Job) -> Result<(), Failure> {
        if !matches!(self.state, Precompilation::Seen) {
            return Ok(());
        }
        let _span = tracing::info_span!("precompile").entered();
        let path = normalized(&self.block.path);
        let unsaved = [&[(&*path, &*self.block.text)], job.unsaved].concat();
        let mut words = job.words.clone();
        words.extend(["-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp"].map(OsString::from));
        let result = tolerate(Job { source: &self.block.path, words, unsaved: &unsaved, ..*job })?;
        self.state = Precompilation::Unusable;
        let Some(Translation { ir: Some(bytes), messages, dependencies, .. }) = result else {
            return Ok(());
        };
        let headers = without(&dependencies, &self.block.path);
        let new_digest = digest(job, &headers);
        let forgets =
            |text: &[u8]| FORGOTTEN.iter().any(|p| memmem::find(text, p.as_bytes()).is_some());
        // A header that includes the source is no subset, and one that just changed has no digest.
        let is_usable = headers.read.is_subset(&self.headers.read)
            && digest(job, &self.headers) == self.digest
            && !headers.read.iter().filter_map(|file| job.contents(file)).any(|t| forgets(&t));
        if is_usable
            && let Ok(file) = NamedTempFile::with_prefix("respin-")
            && std::fs::write(&file, bytes).is_ok()
        {
            self.headers = headers;
            self.digest = new_digest;
            self.state = Precompilation::Precompiled { file, messages };
        }
        Ok(())
    }

    /// `None` if there is no precompiled header, or clang will not have it.
    fn run(&mut self, job: &Job, rest: &[u8]) -> Result<Option<Translation>, Failure> {
        let Precompilation::Precompiled { file, messages } = &self.state else { return Ok(None) };
        let source = normalized(job.source);
        let block = normalized(&self.block.path);
        let mut unsaved = vec![(&*source, rest), (&*block, &*self.block.text)];
        unsaved.extend(job.unsaved.iter().filter(|(path, _)| *path != source));
        let mut words = job.words.clone();
        words.extend(["-Xclang", "-include-pch", "-Xclang"].map(OsString::from));
        words.push(file.path().into());
        let is_refusal = |message: &ClangMessage| {
            let names_it = ["precompiled", "PCH", "AST file"].map(|w| message.message.contains(w));
            message.is_error()
                && (message.place.is_none()
                    || names_it.contains(&true)
                    || [CLANG_ARGUMENT, CLANG_FAILED].contains(&message.code))
        };
        let result = tolerate(Job { words, unsaved: &unsaved, ..*job })?;
        let Some(mut translation) = result.filter(|done| !done.messages.iter().any(is_refusal))
        else {
            self.state = Precompilation::Unusable;
            return Ok(None);
        };
        translation.messages.splice(..0, messages.iter().cloned());
        // clang now lists the headers by other paths than it did when it read them.
        let listed = self.headers.read.iter().map(|header| normalized(header));
        let listed: Vec<_> = listed.chain([block.clone(), file.path().into()]).collect();
        let Dependencies { read, sought } = &mut translation.dependencies;
        read.retain(|path| !listed.contains(&normalized(path)));
        sought.retain(|path| path.file_name() != block.file_name());
        read.extend(self.headers.read.iter().cloned());
        sought.extend(self.headers.sought.iter().cloned());
        Ok(Some(translation))
    }
}

/// What goes wrong only with a precompiled header is no error: the plain way is left.
fn tolerate(job: Job) -> Result<Option<Translation>, Failure> {
    match job.run() {
        Err(Failure::Io(_)) => Ok(None),
        result => result.map(Some),
    }
}

fn without(dependencies: &Dependencies, file: &Path) -> Dependencies {
    let mut rest = dependencies.clone();
    let whole = normalized(file);
    rest.read.retain(|path| normalized(path) != whole);
    rest.sought.retain(|path| normalized(path) != whole);
    rest
}

fn digest(job: &Job, files: &Dependencies) -> u128 {
    let mut hasher = Xxh3Default::new();
    for text in files.paths().map(|file| job.contents(file)) {
        hasher.update(&text.as_ref().map_or(usize::MAX, Vec::len).to_le_bytes());
        hasher.update(&text.unwrap_or_default());
    }
    hasher.digest128()
}

/// The source's leading block, and the source with that block blanked out.
fn split(job: &Job) -> Option<(Block, Vec<u8>)> {
    let mut text = job.contents(job.source)?;
    let length = block_length(&text)?;
    let mut path = operand(job.source).into_os_string();
    let name = path.to_str().filter(|name| !name.contains(char::is_control))?;
    let line = format!("#line 1 \"{}\"\n", name.replace('\\', "\\\\").replace('"', "\\\""));
    path.push(".preamble");
    let block = Block { path: path.into(), text: [line.as_bytes(), &text[..length]].concat() };
    // Line ends stay, so that the rest keeps its places.
    for byte in text[..length].iter_mut().filter(|byte| !b"\r\n".contains(byte)) {
        *byte = b' ';
    }
    Some((block, text))
}

/// How many bytes of directives and comments there are up to the last leading `#include`, and on
/// to the end of any `#if` around it.
fn block_length(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    let mut depth = 0usize;
    let mut has_include = false;
    let mut length = None;
    while let Some((line, end)) = logical_line(text, at) {
        at = end;
        let directive = match line.trim_ascii() {
            [] => continue,
            [b'#', directive @ ..] => directive.trim_ascii_start(),
            _ => break,
        };
        let (word, rest) =
            directive.split_at(directive.iter().take_while(|b| b.is_ascii_alphabetic()).count());
        match word {
            b"if" | b"ifdef" | b"ifndef" => depth += 1,
            b"endif" if depth > 0 => depth -= 1,
            b"include" => has_include = true,
            b"define" | b"undef" | b"elif" | b"else" | b"error" => {}
            b"pragma" if rest.trim_ascii_start().starts_with(b"OPENCL") => {}
            _ => break,
        }
        if depth == 0 && std::mem::take(&mut has_include) {
            length = Some(end);
        }
    }
    length
}

/// The line at `at` without comments, strings and continuations, and where the next one starts.
fn logical_line(text: &[u8], mut at: usize) -> Option<(Vec<u8>, usize)> {
    let mut line = Vec::new();
    let mut quote = None;
    let mut is_comment = false;
    loop {
        at += match &text[at..] {
            [] => return None,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', b'\n', ..] => 2,
            [b'\r', b'\n', ..] => return Some((line, at + 2)),
            [b'\n' | b'\r', ..] => return Some((line, at + 1)),
            // clang takes a backslash before trailing blanks for a continuation too.
            [b'\\', b' ' | b'\t', ..] => return None,
            _ if is_comment => 1,
            [b'\\', _, ..] if quote.is_some() => 2,
            [byte, ..] if quote.is_some() => {
                quote.take_if(|quote| quote == byte);
                1
            }
            [b'/', b'*', rest @ ..] => {
                line.push(b' ');
                memmem::find(rest, b"*/")? + 4
            }
            [b'/', b'/', ..] => {
                is_comment = true;
                2
            }
            [byte, ..] => {
                quote = Some(*byte).filter(|byte| b"\"'".contains(byte));
                line.push(*byte);
                1
            }
        };
    }
}

#[cfg(test)]
mod tests {
    use super::block_length;

    #[test]
    fn the_block_ends_after_the_last_leading_include() {
        let cases = [
            "/* a\n b */\n#define A \\\n 1\n # include \"a.h\" // x\n|#define B\nint x;\n#include <b.h>\n",
            "#ifdef A\n#include M(a.h)\n#endif\r\n|\nint x;\n",
            "#include \"a.h\"\n|#ifndef GUARD\n#include \"b.h\"\nint x;\n#endif\n",
            "#define S \"/*\"\n#include \"a.h\" /* two\nlines */\n|#line 7\n#include \"b.h\"\n",
            "// continued \\\n#include \"a.h\"\n",
            "#include \"a.h\" /* never closed\n",
            "#pragma once\n#include \"a.h\"\n",
        ];
        for case in cases {
            assert_eq!(block_length(case.replace('|', "").as_bytes()), case.find('|'), "{case}");
        }
    }
}
