//! Sizes, alignments and offsets, as `target datalayout` defines them.

use std::hash::Hash;
use std::sync::OnceLock;

use super::{MAX_ADDRESS_SPACE, Simple, Type, TypeKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    pub big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub global_space: u32,
    pointers: Vec<PointerSpec>,
    /// The address spaces that have names.
    names: Vec<(String, u32)>,
    /// Width in bits and alignment in bytes, sorted by width.
    ints: Vec<(u64, u64)>,
    floats: Vec<(u64, u64)>,
    vectors: Vec<(u64, u64)>,
    aggregate_align: u64,
    /// Tells this layout's entries in a [`LayoutCache`] from those of others.
    key: u128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct PointerSpec {
    space: u32,
    bits: u32,
    align: u64,
    index_bits: u32,
}

/// How one type lies in memory.
#[derive(Debug)]
struct TypeLayout {
    store_size: u64,
    align: u64,
    offsets: Box<[u64]>,
}

/// What a compound type remembers: a list with one entry for each data layout that asked.
#[derive(Default)]
pub struct LayoutCache {
    first: OnceLock<Box<CacheEntry>>,
}

struct CacheEntry {
    key: u128,
    layout: Option<TypeLayout>,
    next: OnceLock<Box<CacheEntry>>,
}

impl Default for DataLayout {
    fn default() -> DataLayout {
        DataLayout {
            big_endian: false,
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
            pointers: vec![PointerSpec { space: 0, bits: 64, align: 8, index_bits: 64 }],
            names: Vec::new(),
            ints: vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)],
            floats: vec![(16, 2), (32, 4), (64, 8), (128, 16)],
            vectors: vec![(64, 8), (128, 16)],
            aggregate_align: 1,
            key: 0,
        }
    }
}

impl DataLayout {
    /// Reads a layout string. The error is the part that makes no sense.
    pub fn parse(text: &str) -> Result<DataLayout, &str> {
        let key = xxhash_rust::xxh3::xxh3_128(text.as_bytes());
        let mut layout = DataLayout { key, ..DataLayout::default() };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(part).ok_or(part)?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1).filter(|_| !part.contains('+'))?;
        let fields: Vec<&str> = rest.split(':').collect();
        let number = |i: usize| fields.get(i)?.parse::<u32>().ok().filter(|&n| n < 1 << 24);
        let align = |i: usize| {
            number(i)
                .filter(|bits| bits % 8 == 0 && bits.is_power_of_two())
                .map(|n| u64::from(n / 8))
        };
        let set = |table: &mut Vec<(u64, u64)>| {
            let width = u64::from(number(0).filter(|&width| width > 0)?);
            (fields.len() == 2 || fields.len() == 3 && align(2) >= align(1)).then_some(())?;
            table.retain(|entry| entry.0 != width);
            table.push((width, align(1)?));
            table.sort_unstable();
            Some(())
        };
        match letter {
            "e" | "E" if rest.is_empty() => self.big_endian = letter == "E",
            "A" => self.alloca_space = number(0)?,
            "P" => self.program_space = number(0)?,
            "G" => self.global_space = number(0)?,
            "S" if number(0) == Some(0) || align(0).is_some() => {}
            "i" => set(&mut self.ints)?,
            "f" => set(&mut self.floats)?,
            "v" => set(&mut self.vectors)?,
            "a" => {
                self.aggregate_align = if number(1)? == 0 { 1 } else { align(1)? };
                let is_unsized = fields[0].is_empty() || number(0) == Some(0);
                let preferred = if number(2) == Some(0) { Some(1) } else { align(2) };
                (is_unsized && (fields.len() < 3 || preferred >= Some(self.aggregate_align)))
                    .then_some(())?;
            }
            "p" => {
                let space = fields[0].trim_start_matches(['u', 'e']);
                let named = space.strip_suffix(')').and_then(|space| space.split_once('('));
                let space = named.map_or(space, |named| named.0);
                let space = if space.is_empty() { 0 } else { space.parse().ok()? };
                let is_plain = space > 0 || !rest.starts_with(['u', 'e']);
                (space <= MAX_ADDRESS_SPACE && is_plain).then_some(())?;
                self.names.extend(named.map(|named| (named.1.into(), space)));
                let bits = number(1).filter(|&bits| bits > 0)?;
                let index_bits = if fields.len() > 4 { number(4)? } else { bits };
                (1..=bits).contains(&index_bits).then_some(())?;
                (fields.len() < 4 || align(3) >= align(2)).then_some(())?;
                self.pointers.retain(|spec| spec.space != space);
                self.pointers.push(PointerSpec { space, bits, align: align(2)?, index_bits });
                self.pointers.sort_unstable_by_key(|spec| spec.space);
            }
            "n" => {
                let first = usize::from(rest.starts_with("i:"));
                (first..fields.len()).all(|i| number(i) > Some(0)).then_some(())?;
            }
            "m" if matches!(rest, ":e" | ":l" | ":m" | ":o" | ":x" | ":w" | ":a") => {}
            "F" => {
                let bits: u16 = rest.strip_prefix(['i', 'n'])?.parse().ok()?;
                (bits >= 8 && bits.is_power_of_two()).then_some(())?;
            }
            "s" => {}
            _ => return None,
        }
        Some(())
    }

    /// The meaning of `addrspace("name")`.
    pub fn named_space(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.alloca_space),
            "G" => Some(self.global_space),
            "P" => Some(self.program_space),
            _ => self.names.iter().find(|entry| entry.0 == name).map(|entry| entry.1),
        }
    }

    /// All that decides what [`named_space`](DataLayout::named_space) says.
    pub fn space_names(&self) -> impl Hash + Copy {
        (self.alloca_space, self.global_space, self.program_space, &self.names)
    }

    fn pointer(&self, space: u32) -> &PointerSpec {
        self.pointers.iter().find(|spec| spec.space == space).unwrap_or(&self.pointers[0])
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, space: u32) -> u32 {
        self.pointer(space).index_bits
    }

    /// The width of a scalar or a fixed vector, pointers included.
    #[inline]
    pub fn bits(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Int(width) => Some(width.into()),
            TypeKind::Pointer { space, .. } => Some(self.pointer_bits(space).into()),
            TypeKind::Vector { element, lanes, scalable: false } => {
                Some(self.bits(element)? * u64::from(lanes))
            }
            TypeKind::Simple(Simple::X86Mmx) => Some(64),
            _ => ty.float_width().map(u64::from),
        }
    }

    /// The bytes that a load or store touches. `None` if the type has no known fixed size.
    #[inline]
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        match self.bits(ty) {
            Some(bits) => Some(bits.div_ceil(8)),
            None => self.compound(ty).map(|layout| layout.store_size),
        }
    }

    /// The distance between array elements.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        self.store_size(ty)?.checked_next_multiple_of(self.align(ty)?)
    }

    /// The ABI alignment in bytes.
    pub fn align(&self, ty: Type) -> Option<u64> {
        let exact_or_natural = |table: &[(u64, u64)]| {
            let bits = self.bits(ty)?;
            let exact = table.iter().find(|entry| entry.0 == bits);
            Some(exact.map_or(bits.div_ceil(8).next_power_of_two(), |entry| entry.1))
        };
        match ty.kind() {
            TypeKind::Int(width) => {
                let wider = self.ints.iter().find(|entry| entry.0 >= u64::from(width));
                wider.or(self.ints.last()).map(|entry| entry.1)
            }
            TypeKind::Pointer { space, .. } => Some(self.pointer(space).align),
            TypeKind::Simple(_) => exact_or_natural(&self.floats),
            TypeKind::Vector { .. } => exact_or_natural(&self.vectors),
            _ => self.compound(ty).map(|layout| layout.align),
        }
    }

    /// The offset of each field of a struct.
    pub fn field_offsets(&self, ty: Type) -> Option<&'static [u64]> {
        self.compound(ty).map(|layout| &*layout.offsets)
    }

    fn compound(&self, ty: Type) -> Option<&'static TypeLayout> {
        let mut link = &ty.layout_cache()?.first;
        loop {
            let entry = link.get_or_init(|| {
                Box::new(CacheEntry {
                    key: self.key,
                    layout: self.lay_out(ty),
                    next: OnceLock::new(),
                })
            });
            if entry.key == self.key {
                return entry.layout.as_ref();
            }
            link = &entry.next;
        }
    }

    fn lay_out(&self, ty: Type) -> Option<TypeLayout> {
        let plain = |store_size, align| Some(TypeLayout { store_size, align, offsets: [].into() });
        match ty.kind() {
            TypeKind::Array { element, length } => {
                plain(self.alloc_size(element)?.checked_mul(length)?, self.align(element)?)
            }
            // LLVM lays SPIR-V's handle types out as pointers, apart from these.
            TypeKind::Target { name, .. } => {
                let special = ["Type", "IntegralConstant", "Literal", "Padding", "Layout"];
                name.as_str().strip_prefix("spirv.").filter(|rest| !special.contains(rest))?;
                plain(u64::from(self.pointer_bits(0)).div_ceil(8), self.pointer(0).align)
            }
            _ => {
                let (fields, packed) = ty.struct_body()?;
                let (mut size, mut align, mut offsets) = (0u64, 1, Vec::new());
                for &field in fields {
                    let field_align = if packed { 1 } else { self.align(field)? };
                    size = size.checked_next_multiple_of(field_align)?;
                    offsets.push(size);
                    size = size.checked_add(self.alloc_size(field)?)?;
                    align = align.max(field_align);
                }
                let store_size = size.checked_next_multiple_of(align)?;
                let align = if packed { 1 } else { align.max(self.aggregate_align) };
                Some(TypeLayout { store_size, align, offsets: offsets.into() })
            }
        }
    }
}
