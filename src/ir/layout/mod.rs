//! Sizes, alignments and offsets, as `target datalayout` defines them.
//!
//! Numbers and pointers are measured on the spot. The layout of a struct or an array is worked out
//! once, and kept with the interned type. A process may compile for several targets at once, so
//! each type keeps one entry for every data layout that has asked.

mod parse;

use std::hash::Hash;
use std::sync::OnceLock;

use super::{Simple, Type, TypeKind};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    pub big_endian: bool,
    pub alloca_space: u32,
    pub program_space: u32,
    pub global_space: u32,
    /// Sorted by space. The first is space 0, and serves the spaces that are not listed.
    pointers: Vec<PointerSpec>,
    space_names: Vec<(String, u32)>,
    /// Each of these three is sorted by width.
    ints: Vec<WidthAlign>,
    floats: Vec<WidthAlign>,
    vectors: Vec<WidthAlign>,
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

/// The alignment in bytes of the values of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct WidthAlign {
    bits: u64,
    align: u64,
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

/// What LLVM assumes where the layout string is silent.
impl Default for DataLayout {
    fn default() -> DataLayout {
        let table = |rows: &[(u64, u64)]| {
            rows.iter().map(|&(bits, align)| WidthAlign { bits, align }).collect()
        };
        DataLayout {
            big_endian: false,
            alloca_space: 0,
            program_space: 0,
            global_space: 0,
            pointers: vec![PointerSpec { space: 0, bits: 64, align: 8, index_bits: 64 }],
            space_names: Vec::new(),
            ints: table(&[(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)]),
            floats: table(&[(16, 2), (32, 4), (64, 8), (128, 16)]),
            vectors: table(&[(64, 8), (128, 16)]),
            aggregate_align: 1,
            key: 0,
        }
    }
}

impl DataLayout {
    /// The meaning of `addrspace("name")`.
    pub fn named_space(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.alloca_space),
            "G" => Some(self.global_space),
            "P" => Some(self.program_space),
            _ => self.space_names.iter().find(|(known, _)| known == name).map(|&(_, space)| space),
        }
    }

    /// All that decides what [`named_space`](DataLayout::named_space) says.
    pub fn space_names(&self) -> impl Hash + Copy {
        (self.alloca_space, self.global_space, self.program_space, &self.space_names)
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
        let exact_or_natural = |table: &[WidthAlign]| {
            let bits = self.bits(ty)?;
            let exact = table.iter().find(|entry| entry.bits == bits);
            Some(exact.map_or(bits.div_ceil(8).next_power_of_two(), |entry| entry.align))
        };
        match ty.kind() {
            TypeKind::Int(width) => {
                let wider = self.ints.iter().find(|entry| entry.bits >= u64::from(width));
                wider.or(self.ints.last()).map(|entry| entry.align)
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

    /// The distance between the elements of an array, or the lanes of a vector that are whole bytes.
    pub fn stride(&self, ty: Type) -> Option<u64> {
        match ty.kind() {
            TypeKind::Array { element, .. } => self.alloc_size(element),
            TypeKind::Vector { element, .. } => {
                self.bits(element).filter(|bits| bits.is_multiple_of(8)).map(|bits| bits / 8)
            }
            _ => None,
        }
    }

    /// Where a field, an element or a lane starts.
    pub fn member_offset(&self, ty: Type, index: u64) -> Option<u64> {
        match ty.struct_body() {
            Some(_) => self.field_offsets(ty)?.get(index as usize).copied(),
            None => self.stride(ty)?.checked_mul(index),
        }
    }

    /// The layout of a type that is no number, pointer or vector.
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
            TypeKind::Target { name, .. } if is_laid_out_as_pointer(name.as_str()) => {
                let pointer = self.pointer(0);
                plain(u64::from(pointer.bits).div_ceil(8), pointer.align)
            }
            _ => self.lay_out_struct(ty),
        }
    }

    fn lay_out_struct(&self, ty: Type) -> Option<TypeLayout> {
        let (fields, is_packed) = ty.struct_body()?;
        let mut end = 0u64;
        let mut strictest = 1;
        let mut offsets = Vec::with_capacity(fields.len());
        for &field in fields {
            let align = if is_packed { 1 } else { self.align(field)? };
            let offset = end.checked_next_multiple_of(align)?;
            offsets.push(offset);
            end = offset.checked_add(self.alloc_size(field)?)?;
            strictest = strictest.max(align);
        }
        Some(TypeLayout {
            store_size: end.checked_next_multiple_of(strictest)?,
            align: if is_packed { 1 } else { strictest.max(self.aggregate_align) },
            offsets: offsets.into(),
        })
    }
}

/// Whether a target type is one of SPIR-V's handles, which LLVM gives the size of a pointer.
fn is_laid_out_as_pointer(name: &str) -> bool {
    let others = ["Type", "IntegralConstant", "Literal", "Padding", "Layout"];
    name.strip_prefix("spirv.").is_some_and(|rest| !others.contains(&rest))
}
