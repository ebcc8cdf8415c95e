//! What a type has that the types of OpenCL C do not.
//!
//! Each compound type remembers its features, so finding out that a function has none costs one
//! look-up for each type in it.

use rustc_hash::FxHashSet;

use super::{Type, TypeKind};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct TypeFeatures: u8 {
        /// `i1` in a value, which every target has.
        const BOOLS = 1;
        /// `i1` in memory. A vector of them is packed there, as it is by a `bitcast`.
        const STORED_BOOLS = 1 << 1;
        /// Widths other than 1, 8, 16, 32 and 64.
        const ODD_INTEGERS = 1 << 2;
        /// Lengths other than 2, 3, 4, 8 and 16.
        const ODD_VECTORS = 1 << 3;
        const POINTER_VECTORS = 1 << 4;
        const BFLOAT = 1 << 5;
    }
}

impl TypeFeatures {
    /// The features of memory that holds a value with these.
    #[inline]
    pub fn stored(self) -> TypeFeatures {
        if self.contains(Self::BOOLS) { self | Self::STORED_BOOLS } else { self }
    }

    #[inline]
    pub(super) fn of_scalar(ty: Type) -> TypeFeatures {
        match ty.int_width() {
            Some(1) => Self::BOOLS,
            Some(8 | 16 | 32 | 64) => Self::empty(),
            Some(_) => Self::ODD_INTEGERS,
            None if ty == Type::BFLOAT => Self::BFLOAT,
            None => Self::empty(),
        }
    }

    /// Those of a fixed vector's length and lanes, without what the lanes point at.
    pub fn of_vector(ty: Type) -> TypeFeatures {
        let Some(lanes) = ty.lanes() else { return Self::empty() };
        let mut features = Self::of_scalar(ty.scalar());
        features.set(Self::ODD_VECTORS, !matches!(lanes, 2 | 3 | 4 | 8 | 16));
        features.set(Self::POINTER_VECTORS, ty.scalar().is_pointer());
        features
    }

    /// Works out what [`Type::features`] remembers. Typed pointers make cycles, so it is a search.
    pub(super) fn of_compound(whole: Type) -> TypeFeatures {
        let mut features = Self::empty();
        let mut seen = FxHashSet::default();
        let mut worklist = vec![(whole, false)];
        while let Some((ty, is_stored)) = worklist.pop() {
            if !seen.insert((ty, is_stored)) {
                continue;
            }
            let own = Self::of_scalar(ty) | Self::of_vector(ty);
            features |= if is_stored { own.stored() } else { own };
            match ty.kind() {
                TypeKind::Pointer { pointee: Some(pointee), .. } => worklist.push((pointee, true)),
                TypeKind::Vector { element, scalable: false, .. }
                | TypeKind::Array { element, .. } => worklist.push((element, is_stored)),
                TypeKind::Function { result, params, .. } => {
                    worklist.extend(params.iter().chain([&result]).map(|&part| (part, false)));
                }
                _ if let Some((fields, _)) = ty.struct_body() => {
                    worklist.extend(fields.iter().map(|&field| (field, is_stored)));
                }
                _ => {}
            }
        }
        features
    }
}
