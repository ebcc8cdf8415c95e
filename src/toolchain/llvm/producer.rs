//! Which LLVM wrote a bitcode file. Its first block says so, in a form that has never changed.

const MAGIC: &[u8] = b"BC\xc0\xde";
/// Apple's targets put a header first, whose third word is the offset of the bitcode.
const WRAPPER: &[u8] = b"\xde\xc0\x17\x0b";
const ENTER_BLOCK: u64 = 1;
const IDENTIFICATION_BLOCK: u64 = 13;
const MODULE_BLOCK: u64 = 8;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER)
}

/// The major version. `None` if the file is damaged, or its producer has a name of its own.
pub fn version(mut bytes: &[u8]) -> Option<u32> {
    if bytes.starts_with(WRAPPER) {
        bytes = bytes.get(u32::from_le_bytes(*bytes.get(8..)?.first_chunk()?) as usize..)?;
    }
    let mut bits = BitReader { bytes: bytes.strip_prefix(MAGIC)?, position: 0 };
    if bits.fixed(2)? != ENTER_BLOCK {
        return None;
    }
    match bits.variable(8)? {
        IDENTIFICATION_BLOCK => {}
        // The block came with LLVM 3.8.
        MODULE_BLOCK => return Some(3),
        _ => return None,
    }
    let width = bits.variable(4)?;
    // Past the padding and the block's length.
    bits.position = 64;
    let name = bits.first_record(width)?;
    name.strip_prefix("LLVM")?.split('.').next()?.parse().ok()
}

struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl BitReader<'_> {
    /// The producer's name: in six-bit characters if they can spell it, and otherwise unabbreviated.
    fn first_record(&mut self, width: u64) -> Option<String> {
        const DEFINE: u64 = 2;
        const UNABBREVIATED: u64 = 3;
        const CHARACTERS: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        // Three operands: the record's code as a literal, an array, and its element type.
        if self.fixed(width)? != DEFINE || self.variable(5)? != 3 {
            return None;
        }
        self.position += (1 + 8) + (1 + 3) + (1 + 3);
        let is_abbreviated = self.fixed(width)? != UNABBREVIATED;
        if !is_abbreviated {
            self.variable(6)?;
        }
        let length = self.variable(6)?;
        let character = |_| match is_abbreviated {
            true => Some(char::from(CHARACTERS[self.fixed(6)? as usize])),
            false => u8::try_from(self.variable(6)?).ok().map(char::from),
        };
        (0..length).map(character).collect()
    }

    fn fixed(&mut self, width: u64) -> Option<u64> {
        if width > 32 {
            return None;
        }
        let mut value = 0;
        for place in 0..width {
            let bit = self.bytes.get(self.position / 8)? >> (self.position % 8) & 1;
            self.position += 1;
            value |= u64::from(bit) << place;
        }
        Some(value)
    }

    /// A number in chunks, each of whose top bit says that another follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let more = 1 << (width - 1);
        let mut value = 0;
        for shift in (0..32).step_by(width as usize - 1) {
            let chunk = self.fixed(width)?;
            value |= (chunk & !more) << shift;
            if chunk & more == 0 {
                return Some(value);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LLVM_14: &[u8] = b"BC\xc0\xde\x35\x14\0\0\x05\0\0\0\x62\x0c\x30\x24\x4a\x59\
        \xbe\x66\x8d\xfb\xb4\xaf\x0b\x51\x80\x4c\x01\0\0\0";
    const LLVM_22: &[u8] = b"BC\xc0\xde\x35\x14\0\0\x05\0\0\0\x62\x0c\x30\x24\x4a\x59\
        \xbe\xa6\x6d\xfb\xb5\xcf\x0b\x51\x80\x4c\x01\0\0\0";
    /// rustc's name has a dash, which six bits cannot spell.
    const RUSTC: &[u8] = b"\
        \x42\x43\xc0\xde\x35\x14\x00\x00\x0e\x00\x00\x00\x62\x0c\x30\x1c\x41\xc7\x0a\xac\x60\x0b\
        \xad\x20\x07\x72\xe0\x06\x71\xe0\x06\x72\xd0\x06\xf2\x50\x0f\xf3\x40\x0f\x6d\x10\x07\x6e\
        \x90\x07\x75\xe0\x06\x70\xd0\x06\xf3\x40\x0f\xe1\x20\x0e\xec\x50\x0e\x42\x14\x20\x53\x00\
        \x00\x00";

    #[test]
    fn real_headers_give_their_versions() {
        let wrapped = [WRAPPER, &[0; 4], &[20, 0, 0, 0], &[0; 8], LLVM_22].concat();
        let before_3_8 = b"BC\xc0\xde\x21\x0c\0\0";
        let files = [LLVM_14, LLVM_22, RUSTC, &wrapped, before_3_8];
        assert_eq!(files.map(version), [14, 22, 22, 22, 3].map(Some));
    }

    #[test]
    fn damage_is_no_panic() {
        for length in 0..24 {
            assert_eq!(version(&LLVM_14[..length]), None);
        }
        for bit in 0..LLVM_14.len() * 8 {
            let mut damaged = LLVM_14.to_vec();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(version(&damaged).is_none_or(|version| version < 10_000));
        }
    }
}
