//! Loads from constants, against an image of their bytes.

use fastrand::Rng;
use respin::internal::ir::fold;
use respin::internal::ir::*;

use crate::support::seeds;

fn random_type(depth: u32, rng: &mut Rng) -> Type {
    let scalars =
        [Type::I8, Type::I16, Type::I32, Type::I64, Type::HALF, Type::FLOAT, Type::DOUBLE];
    match if depth == 0 { 0 } else { rng.u8(..4) } {
        0 => rng.choice(scalars).unwrap(),
        1 => Type::vector(random_type(0, rng), rng.u32(2..5)),
        2 => Type::array(random_type(depth - 1, rng), rng.u64(..4)),
        _ => {
            let fields: Vec<Type> = (0..rng.u8(..4)).map(|_| random_type(depth - 1, rng)).collect();
            Type::new(TypeKind::Struct { fields: &fields, packed: rng.u8(..4) == 0 })
        }
    }
}

/// A constant, from the bits that `scalar` gives for each offset and size.
fn lay_out(
    ty: Type,
    at: u64,
    layout: &DataLayout,
    scalar: &mut impl FnMut(usize, usize) -> u64,
) -> Const {
    let Some(count) = ty.member_count() else {
        let bits = scalar(at as usize, layout.store_size(ty).unwrap() as usize);
        return if ty.is_int() { Const::int(ty, bits as i64) } else { Const::float(ty, bits) };
    };
    let member = |index: u64| {
        let member = ty.member(index).unwrap();
        let offset = match ty.kind() {
            TypeKind::Struct { .. } => layout.field_offsets(ty).unwrap()[index as usize],
            _ => index * layout.alloc_size(member).unwrap(),
        };
        lay_out(member, at + offset, layout, scalar)
    };
    Const::aggregate(ty, (0..count).map(member).collect())
}

#[test]
fn a_load_reads_the_initialiser_s_bytes() {
    for seed in seeds(600) {
        let rng = &mut Rng::with_seed(seed);
        let layout = DataLayout::parse(rng.choice(["e-i64:64", "E"]).unwrap()).unwrap();
        let shift = |i: usize, size: usize| 8 * if layout.big_endian { size - 1 - i } else { i };
        let whole = random_type(3, rng);
        let mut image = vec![0; layout.store_size(whole).unwrap() as usize];
        let initializer = lay_out(whole, 0, &layout, &mut |at, size| {
            let bits = if rng.u8(..4) == 0 { 0 } else { rng.u64(..) >> (64 - 8 * size) };
            (0..size).for_each(|i| image[at + i] = (bits >> shift(i, size)) as u8);
            bits
        });
        for offset in 0..image.len() as u64 + 2 {
            let ty = random_type(1, rng);
            let is_inside = offset + layout.store_size(ty).unwrap() <= image.len() as u64;
            let mut read = |at: usize, size| {
                (0..size).map(|i| u64::from(image[at + i]) << shift(i, size)).sum()
            };
            let expected = is_inside.then(|| lay_out(ty, offset, &layout, &mut read));
            let loaded = fold::load(&initializer, offset, ty, &layout);
            assert_eq!(loaded, expected, "seed {seed}: {ty} at {offset} of {whole}");
        }
    }
}

#[test]
fn pointers_are_loaded_only_whole_and_booleans_only_as_such() {
    let (layout, pointer) = (DataLayout::default(), Type::opaque_pointer(1));
    let global = Const::global(pointer, Symbol::new("a"));
    let members =
        vec![Const::int(Type::I64, 7), global.clone(), Const::bool(true), Const::undef(Type::I32)];
    let fields: Vec<Type> = members.iter().map(|member| member.ty).collect();
    let whole =
        Const::aggregate(Type::new(TypeKind::Struct { fields: &fields, packed: false }), members);
    let load = |offset, ty| fold::load(&whole, offset, ty, &layout);
    assert_eq!(load(8, pointer), Some(global));
    assert_eq!(load(16, Type::I1), Some(Const::bool(true)));
    assert_eq!(load(20, Type::I16), Some(Const::undef(Type::I16)));
    for (offset, ty) in [
        (8, Type::I64),
        (8, Type::opaque_pointer(0)),
        (0, pointer),
        (6, Type::I32),
        (16, Type::I8),
        (0, Type::I1),
        (u64::MAX, Type::I8),
    ] {
        assert_eq!(load(offset, ty), None, "{ty} at {offset}");
    }
    let huge = Const::zero(Type::array(Type::I32, 1 << 40));
    assert_eq!(fold::load(&huge, 1 << 41, Type::I64, &layout), Some(Const::zero(Type::I64)));
}
