//! Building addresses and conversions, with typed or opaque pointers.

use crate::ir::*;

/// A pointer to a `ty` that lies `offset` bytes into the object behind `pointer`.
pub fn offset_pointer(
    builder: &mut Builder,
    layout: &DataLayout,
    pointer: Value,
    offset: u64,
    ty: Type,
) -> Value {
    let pointer_type = builder.type_of(pointer);
    let mut pointer = pointer;
    if offset != 0 {
        let bytes = builder.cast(CastOp::BitCast, pointer, pointer_type.repoint(Type::I8));
        let index_type = Type::int(layout.index_bits(pointer_type.address_space().unwrap_or(0)));
        let index = builder.int(index_type, offset as i64);
        let gep = builder.inst(Op::Gep(Type::I8), builder.type_of(bytes), &[bytes, index]);
        builder.editor[gep].flags = Flags::INBOUNDS;
        pointer = gep.into();
    }
    builder.cast(CastOp::BitCast, pointer, pointer_type.repoint(ty))
}

/// The alignment that is left `offset` bytes past an address with alignment `align`.
pub fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

/// The alignment that a load or store of `ty` states or implies.
pub fn access_align(layout: &DataLayout, access: Access, ty: Type) -> u64 {
    access.align.bytes().or(layout.align(ty)).unwrap_or(1)
}

/// Whether a load or store is neither volatile nor atomic.
#[inline]
pub fn is_simple_access(inst: &Inst) -> bool {
    matches!(
        inst.op,
        Op::Load(Access { ordering: None, .. }) | Op::Store(Access { ordering: None, .. })
    ) && !inst.flags.contains(Flags::VOLATILE)
}

/// Whether every bit of the type's bytes in memory belongs to its value, as a number or numbers.
pub fn is_plain_bits(ty: Type) -> bool {
    let lane = ty.scalar().primitive_bits();
    lane.is_some_and(|bits| bits % 8 == 0 && bits.is_power_of_two())
        && ty.primitive_bits().is_some()
}

/// Whether loading `to` where `from` was stored is a `bitcast`.
pub fn is_reinterpretable(from: Type, to: Type) -> bool {
    match (from.address_space(), to.address_space()) {
        (Some(from), Some(to)) => from == to,
        _ => {
            is_plain_bits(from) && is_plain_bits(to) && from.primitive_bits() == to.primitive_bits()
        }
    }
}

/// Whether SPIR-V has a vector of that length.
pub fn is_usual_lane_count(lanes: u64) -> bool {
    matches!(lanes, 2 | 3 | 4 | 8 | 16)
}

/// What a `ty` is after each of its bytes was set to `byte`.
pub fn filled(layout: &DataLayout, ty: Type, byte: u8) -> Option<Const> {
    if byte == 0 && !matches!(ty.kind(), TypeKind::Target { .. }) {
        return Some(Const::zero(ty));
    }
    let size = layout.store_size(ty).filter(|&size| size <= 1024)?;
    crate::ir::fold::load(&Const::bytes(&vec![byte; size as usize]), 0, ty, layout)
}

/// What a block of memory is set to.
pub enum Source {
    Zeros,
    /// A pointer and its alignment. The two blocks do not overlap.
    Memory((Value, u64)),
}

/// Calls `memcpy` or `memset` on `to`, which is a pointer and its alignment.
pub fn write_block(
    builder: &mut Builder,
    target: &Target,
    to: (Value, u64),
    source: Source,
    bytes: u64,
) {
    let space = |builder: &Builder, pointer| builder.type_of(pointer).address_space().unwrap_or(0);
    let length =
        if target.layout.index_bits(space(builder, to.0)) > 32 { Type::I64 } else { Type::I32 };
    let (mut name, pointers) = match source {
        Source::Zeros => ("llvm.memset".to_string(), vec![to]),
        Source::Memory(from) => ("llvm.memcpy".to_string(), vec![to, from]),
    };
    let (mut arguments, mut attributes) = (Vec::new(), vec![Attributes::NONE; 4]);
    for (position, (pointer, align)) in pointers.into_iter().enumerate() {
        name += &format!(
            ".p{}{}",
            space(builder, pointer),
            if target.typed_pointers { "i8" } else { "" }
        );
        arguments.push(builder.cast(
            CastOp::BitCast,
            pointer,
            builder.type_of(pointer).repoint(Type::I8),
        ));
        attributes[position] = Attributes::new(&[Attribute {
            name: Symbol::new("align"),
            value: AttributeValue::Int(align),
        }]);
    }
    if arguments.len() == 1 {
        arguments.push(builder.int(Type::I8, 0));
    }
    arguments.extend([builder.int(length, bytes as i64), builder.int(Type::I1, 0)]);
    let types: Vec<Type> = arguments.iter().map(|&argument| builder.type_of(argument)).collect();
    let declared = SignatureData::new(Type::VOID, &types);
    let callee = builder.editor.introduce(
        Symbol::new(&format!("{name}.{length}")),
        declared.intern(),
        target,
    );
    builder.call(
        callee,
        SignatureData { param_attributes: attributes, ..declared }.intern(),
        &arguments,
    );
}
