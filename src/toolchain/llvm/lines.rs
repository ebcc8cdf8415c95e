//! Line tables in the SPIR-V of the translators for LLVM 14 and 15.

use rspirv::spirv::Op;

const HEADER_BYTES: usize = 20;

/// Whether a module's debug info has only lines.
pub fn has_only_lines(text: &[u8]) -> bool {
    let has = |kind: &str| memchr::memmem::find(text, kind.as_bytes()).is_some();
    has("emissionKind: LineTablesOnly") && !has("emissionKind: FullDebug")
}

/// Keeps `OpLine`, and drops the extended instructions, which break the rules of their set.
pub fn without_debug_set(binary: &[u8]) -> Option<Vec<u8>> {
    let (header, mut rest) = binary.split_at_checked(HEADER_BYTES)?;
    let mut kept = header.to_vec();
    // The id of the debug set, once it has been imported.
    let mut set = None;
    while let &[a, b, c, d, ..] = rest {
        let length = 4 * usize::from(u16::from_le_bytes([c, d]).max(1));
        let instruction = rest.split_off(..length)?;
        match Op::from_u32(u16::from_le_bytes([a, b]).into()) {
            Some(Op::ExtInstImport) if instruction.get(8..)?.starts_with(b"OpenCL.DebugInfo.") => {
                set = instruction.get(4..8)
            }
            Some(Op::ExtInst) if instruction.get(12..16) == set => {}
            _ => kept.extend_from_slice(instruction),
        }
    }
    Some(kept)
}
