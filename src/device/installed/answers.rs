//! What a driver says of a platform or a device. Nothing is assumed of the bytes of an answer.

use crate::device::Version;
use crate::device::values::{is_identifier, is_printable};

const MAX_TITLE_CHARACTERS: usize = 200;

/// The numbers of `CL/cl.h`. Without the prefix `Platform` they are its `CL_DEVICE_*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    PlatformVersion = 0x0901,
    PlatformName = 0x0902,
    MaxWorkGroupSize = 0x1004,
    MaxWorkItemSizes = 0x1005,
    AddressBits = 0x100d,
    ImageSupport = 0x1016,
    MaxParameterSize = 0x1017,
    MaxConstantBufferSize = 0x1020,
    MaxConstantArgs = 0x1021,
    LocalMemSize = 0x1023,
    Name = 0x102b,
    DriverVersion = 0x102d,
    Profile = 0x102e,
    Version = 0x102f,
    Extensions = 0x1030,
    OpenClCVersion = 0x103d,
    MaxGlobalVariableSize = 0x104d,
    IlVersion = 0x105b,
    OpenClCAllVersions = 0x1066,
    OpenClCFeatures = 0x106f,
}

/// Gives the bytes of the answer to a query, if there is one.
#[derive(Clone, Copy)]
pub struct Answers<'a>(pub &'a dyn Fn(Query) -> Option<Vec<u8>>);

/// A `cl_name_version`.
pub struct NameVersion {
    pub name: String,
    pub version: Version,
}

impl Answers<'_> {
    fn bytes(self, query: Query) -> Vec<u8> {
        let Answers(ask) = self;
        ask(query).unwrap_or_default()
    }

    fn text(self, query: Query) -> String {
        c_string(&self.bytes(query))
    }

    /// A string, as one short line that is safe to show.
    pub fn title(self, query: Query) -> String {
        let text = self.text(query);
        let words: Vec<&str> = text.split_whitespace().collect();
        let shown = |character| if is_printable(character) { character } else { '?' };
        words.join(" ").chars().take(MAX_TITLE_CHARACTERS).map(shown).collect()
    }

    /// Those words of a string that can be the names of macros.
    pub fn names(self, query: Query) -> Vec<String> {
        let text = self.text(query);
        text.split_whitespace().filter(|name| is_identifier(name)).map(String::from).collect()
    }

    /// The versions that follow a `prefix` in a string, as 1.2 follows `OpenCL C `.
    pub fn versions_after(self, prefix: &str, query: Query) -> Vec<Version> {
        let leading_version = |rest: &str| {
            let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
            let parts: Vec<&str> = number.split('.').take(2).collect();
            Version::parse(&parts.join("."))
        };
        self.text(query).split(prefix).skip(1).filter_map(leading_version).collect()
    }

    /// An integer of either width. TOML has none above `i64::MAX`.
    pub fn number(self, query: Query) -> Option<u64> {
        integer(&self.bytes(query))
    }

    /// An array of `size_t`.
    pub fn sizes(self, query: Query) -> Vec<u64> {
        self.bytes(query).chunks_exact(size_of::<usize>()).filter_map(integer).collect()
    }

    /// An array of `cl_name_version`.
    pub fn name_versions(self, query: Query) -> Vec<NameVersion> {
        const NAME_BYTES: usize = 64;
        let bytes = self.bytes(query);
        bytes.chunks_exact(size_of::<u32>() + NAME_BYTES).filter_map(name_version).collect()
    }
}

fn name_version(entry: &[u8]) -> Option<NameVersion> {
    let (packed, name) = entry.split_first_chunk()?;
    // From the top: 10 bits of the major version, 10 of the minor one and 12 of the patch level.
    let packed = u32::from_ne_bytes(*packed);
    let major = u8::try_from(packed >> 22).ok()?;
    let minor = u8::try_from(packed >> 12 & 0x3ff).ok()?;
    Some(NameVersion { name: c_string(name), version: Version::new(major, minor) })
}

fn integer(bytes: &[u8]) -> Option<u64> {
    let value = match bytes.len() {
        4 => u32::from_ne_bytes(bytes.try_into().ok()?).into(),
        _ => u64::from_ne_bytes(bytes.try_into().ok()?),
    };
    Some(value.min(i64::MAX.cast_unsigned()))
}

/// The text before the first zero, if there is one.
fn c_string(bytes: &[u8]) -> String {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    String::from_utf8_lossy(&bytes[..end]).into_owned()
}
