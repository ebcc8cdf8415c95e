//! What the passes on memory share: views of the memory intrinsics, facts about types as bytes,
//! and ways to build addresses and block writes, with typed or opaque pointers.

use crate::builtins::Operation;
use crate::ir::*;

/// A larger value that a fill gives is not worked out.
const MAX_FILLED_BYTES: u64 = 1024;

/// A call of `memcpy`, `memmove` or `memset`.
#[derive(Clone, Copy, Debug)]
pub struct BlockWrite {
    pub to: Value,
    pub contents: BlockContents,
    pub length: Value,
    pub is_volatile: bool,
    signature: Signature,
}

#[derive(Clone, Copy, Debug)]
pub enum BlockContents {
    Copy { from: Value },
    Fill { byte: Value },
}

impl BlockWrite {
    /// The position of the destination among the arguments.
    pub const TO: usize = 0;
    /// Likewise for the source of a copy.
    pub const FROM: usize = 1;

    #[inline]
    pub fn of(function: &Function, inst: InstId) -> Option<BlockWrite> {
        let (operation, signature) = called_operation(function, inst)?;
        let &[to, source, length, is_volatile] = function.arguments(inst) else { return None };
        let is_pointer = |value| function.type_of(value).is_pointer();
        let contents = match operation {
            Operation::Memcpy | Operation::Memmove if is_pointer(to) && is_pointer(source) => {
                BlockContents::Copy { from: source }
            }
            Operation::Memset if is_pointer(to) => BlockContents::Fill { byte: source },
            _ => return None,
        };
        let is_volatile = function.as_int(is_volatile) != Some(0);
        Some(BlockWrite { to, contents, length, is_volatile, signature })
    }

    /// Only one that is not volatile may be removed or split.
    #[inline]
    pub fn simple(function: &Function, inst: InstId) -> Option<BlockWrite> {
        BlockWrite::of(function, inst).filter(|write| !write.is_volatile)
    }

    /// The source, if it is a copy.
    pub fn from(&self) -> Option<Value> {
        match self.contents {
            BlockContents::Copy { from } => Some(from),
            BlockContents::Fill { .. } => None,
        }
    }

    /// The alignment that the call states for the pointer at [`BlockWrite::TO`] or
    /// [`BlockWrite::FROM`].
    pub fn align(&self, position: usize) -> u64 {
        self.signature.param_attributes[position].align()
    }
}

/// A call of `llvm.lifetime.start` or `llvm.lifetime.end`.
#[derive(Clone, Copy, Debug)]
pub struct LifetimeMarker {
    pub is_start: bool,
    pub pointer: Value,
    /// Before LLVM 22 a marker has a size, which may be that of a part of its object.
    pub size: Option<Value>,
}

impl LifetimeMarker {
    #[inline]
    pub fn of(function: &Function, inst: InstId) -> Option<LifetimeMarker> {
        let is_start = match called_operation(function, inst)? {
            (Operation::LifetimeStart, _) => true,
            (Operation::LifetimeEnd, _) => false,
            _ => return None,
        };
        match *function.arguments(inst) {
            [pointer] => Some(LifetimeMarker { is_start, pointer, size: None }),
            [size, pointer] => Some(LifetimeMarker { is_start, pointer, size: Some(size) }),
            _ => None,
        }
    }

    /// Whether it covers an object of that size, if it points at the object's start.
    pub fn covers(&self, function: &Function, object_size: Option<u64>) -> bool {
        self.size.is_none_or(|size| {
            function.as_int(size).zip(object_size).is_some_and(|(size, needed)| size >= needed)
        })
    }
}

/// An operand bundle may give any call further effects, so a call with one is not recognised.
#[inline]
fn called_operation(function: &Function, inst: InstId) -> Option<(Operation, Signature)> {
    let Op::Call(signature) = function[inst].op else { return None };
    let operation = function.callee(inst)?.operation()?;
    signature.bundles.is_empty().then_some((operation, signature))
}

/// Whether a load or store is neither volatile nor atomic.
#[inline]
pub fn is_simple_access(inst: &Inst) -> bool {
    matches!(
        inst.op,
        Op::Load(Access { ordering: None, .. }) | Op::Store(Access { ordering: None, .. })
    ) && !inst.flags.contains(Flags::VOLATILE)
}

/// The alignment that is left `offset` bytes past an address with alignment `align`.
pub fn align_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

/// The alignment that a load or store of `ty` states or implies.
pub fn access_align(layout: &DataLayout, access: Access, ty: Type) -> u64 {
    access.align.bytes().or(layout.align(ty)).unwrap_or(1)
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

/// What a `ty` is after each of its bytes was set to `byte`.
pub fn filled(layout: &DataLayout, ty: Type, byte: u8) -> Option<Const> {
    if byte == 0 && !matches!(ty.kind(), TypeKind::Target { .. }) {
        return Some(Const::zero(ty));
    }
    let size = layout.store_size(ty).filter(|&size| size <= MAX_FILLED_BYTES)?;
    fold::load(&Const::bytes(&vec![byte; size as usize]), 0, ty, layout)
}

/// A pointer to a `ty` that lies `offset` bytes into the object behind `pointer`. The target must
/// have physical addresses.
pub fn offset_pointer(
    builder: &mut Builder,
    layout: &DataLayout,
    mut pointer: Value,
    offset: u64,
    ty: Type,
) -> Value {
    let pointer_type = builder.type_of(pointer);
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

/// What a block of memory is set to.
pub enum Source {
    Zeros,
    /// A pointer and its alignment. The two blocks do not overlap.
    Memory((Value, u64)),
}

/// Calls `memcpy` or `memset` on `to`, which has the alignment `align`. The target must allow
/// [`Intrinsics::BLOCK_MEMORY`].
pub fn write_block(
    builder: &mut Builder,
    target: &Target,
    (to, align): (Value, u64),
    source: Source,
    bytes: u64,
) {
    let mut attributes = vec![Attributes::NONE; 4];
    let mut pointer_argument = |builder: &mut Builder, position: usize, pointer, align| {
        let align = Attribute { name: Symbol::new("align"), value: AttributeValue::Int(align) };
        attributes[position] = Attributes::new(&[align]);
        builder.cast(CastOp::BitCast, pointer, builder.type_of(pointer).repoint(Type::I8))
    };
    let to = pointer_argument(builder, BlockWrite::TO, to, align);
    let (operation, contents) = match source {
        Source::Zeros => (Operation::Memset, builder.int(Type::I8, 0)),
        Source::Memory((from, align)) => {
            (Operation::Memcpy, pointer_argument(builder, BlockWrite::FROM, from, align))
        }
    };
    let index_bits = target.layout.index_bits(builder.type_of(to).address_space().unwrap_or(0));
    let length = builder.int(if index_bits > 32 { Type::I64 } else { Type::I32 }, bytes as i64);
    let is_volatile = builder.int(Type::I1, 0);

    let arguments = [to, contents, length, is_volatile];
    let params = arguments.map(|argument| builder.type_of(argument));
    let overloads = match (operation, params) {
        (Operation::Memset, [to, _, length, _]) => vec![to, length],
        (_, [to, from, length, _]) => vec![to, from, length],
    };
    let name = operation.intrinsic_symbol(&overloads).expect("both operations are intrinsics");
    let declared = SignatureData::new(Type::VOID, &params);
    let callee = builder.editor.introduce(name, declared.intern(), target);
    let signature = SignatureData { param_attributes: attributes, ..declared }.intern();
    builder.call(callee, signature, &arguments);
}
