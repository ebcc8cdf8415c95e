//! Takes pointers apart into an object, a base, an index and a constant offset.
//!
//! ```text
//! %q = getelementptr [8 x i32], ptr %p, i64 1, i64 %i      %p + %i * 4 + 32
//! %r = getelementptr i32, ptr %q, i64 %j                   %r, within the object %p
//! ```
//!
//! An address has room for one variable index. A `getelementptr` that would add a second becomes
//! the base itself. Only `getelementptr`s and casts are followed, not phis, `select`s or loads.

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::PackedOption;

use crate::ir::*;

/// Where a pointer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Global(Symbol),
    Value(Value),
}

impl Root {
    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        match self {
            Root::Value(value) => value.as_inst(),
            Root::Global(_) => None,
        }
    }
}

/// `base + index * scale + offset`, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    /// What is left without all indexing and casts: the object, if it is known.
    pub object: Root,
    pub base: Root,
    /// It has no meaning if `scale` is 0.
    pub index: Value,
    pub scale: i64,
    pub offset: i64,
}

impl Address {
    const NO_INDEX: Value = Value::param(0);

    fn start_of(object: Root) -> Address {
        Address { object, base: object, index: Address::NO_INDEX, scale: 0, offset: 0 }
    }

    /// Whether the two differ only by a constant.
    #[inline]
    pub fn is_comparable(&self, other: &Address) -> bool {
        self.base == other.base && self.index == other.index && self.scale == other.scale
    }

    /// The object, if it is an `alloca`.
    #[inline]
    pub fn alloca(&self, function: &Function) -> Option<InstId> {
        self.object.as_inst().filter(|&object| function[object].op.is_alloca())
    }

    /// The offset from the start of the object, if it is constant.
    pub fn object_offset(&self) -> Option<i64> {
        (self.base == self.object && self.scale == 0).then_some(self.offset)
    }
}

/// What one index of a `getelementptr` does.
pub enum Step {
    /// It adds this offset.
    Field { offset: u64 },
    /// It is multiplied by this size.
    Element { size: u64 },
}

/// What each index of a `getelementptr` does; `None` for a type without a fixed size. `indices`
/// gives those that are constants.
#[inline]
pub fn gep_steps(
    layout: &DataLayout,
    source: Type,
    indices: impl Iterator<Item = Option<i64>>,
) -> impl Iterator<Item = Option<Step>> {
    // What the indices so far lead to. The first steps over whole values of `source`.
    let mut reached = None;
    indices.map(move |index| {
        let Some(outer) = reached else {
            reached = Some(source);
            return Some(Step::Element { size: layout.alloc_size(source)? });
        };
        let inner = outer.member(index.unwrap_or(0) as u64)?;
        reached = Some(inner);
        match outer.kind() {
            TypeKind::Array { .. } => Some(Step::Element { size: layout.alloc_size(inner)? }),
            TypeKind::Vector { .. } => {
                // Lanes lie packed, so only those without padding have addresses.
                let size = layout.alloc_size(inner)?;
                (layout.bits(inner) == Some(size * 8)).then_some(Step::Element { size })
            }
            _ => Some(Step::Field { offset: *layout.field_offsets(outer)?.get(index? as usize)? }),
        }
    })
}

/// The bytes that a `getelementptr` on a scalar `pointer` adds, if every index is constant.
#[inline]
pub fn constant_offset(
    layout: &DataLayout,
    source: Type,
    pointer: Type,
    indices: impl Iterator<Item = Option<i64>> + Clone,
) -> Option<i64> {
    let mut total = 0i64;
    for (step, index) in gep_steps(layout, source, indices.clone()).zip(indices) {
        total = total.wrapping_add(match step? {
            Step::Field { offset } => offset as i64,
            Step::Element { size } => index?.wrapping_mul(size as i64),
        });
    }
    Some(wrap_offset(layout, pointer.address_space()?, total))
}

/// Offsets wrap at the width of the address space's indices.
fn wrap_offset(layout: &DataLayout, space: u32, offset: i64) -> i64 {
    sign_extend(offset as u64, layout.index_bits(space).min(64))
}

/// The pointer from which an instruction derives another into the same object.
#[inline(always)]
pub fn derived_from(function: &Function, inst: InstId) -> Option<Value> {
    let source = match function[inst].op {
        Op::Gep(_) => function.as_gep(inst)?.base,
        Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => function.as_cast(inst)?.value,
        _ => return None,
    };
    (function[inst].ty.is_pointer() && function.type_of(source).is_pointer()).then_some(source)
}

/// Whether an instruction gives a pointer into the same object as its first operand.
#[inline(always)]
pub fn derives_pointer(function: &Function, inst: InstId) -> bool {
    derived_from(function, inst).is_some()
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct AddressId(u32);
entity_impl!(AddressId);

/// The address of each pointer of one function, worked out when first asked for.
#[derive(Default)]
pub struct Addresses {
    /// Addresses are large and most instructions have none, so these only refer to them.
    ids: InstMap<PackedOption<AddressId>>,
    known: PrimaryMap<AddressId, Address>,
    /// The derived pointers that the running look-up has gone through.
    chain: Vec<InstId>,
    /// Whether the layout is made up, so that two elements whose offsets wrap alike are still two.
    is_logical: bool,
}

impl Addresses {
    pub fn for_target(target: &Target) -> Addresses {
        Addresses { is_logical: target.is_shader(), ..Addresses::default() }
    }

    /// Has a pointer looked at again, now that its operands may be simpler.
    #[inline]
    pub fn forget(&mut self, pointer: InstId) {
        if let Some(id) = self.ids.get_mut(pointer) {
            *id = None.into();
        }
    }

    /// The function has no unreachable blocks, where a pointer could be derived from itself.
    pub fn get(&mut self, editor: &Editor, layout: &DataLayout, pointer: Value) -> Address {
        let mut address = self.follow_to_known(editor, layout, pointer);
        while let Some(inst) = self.chain.pop() {
            if let Some(gep) = editor.as_gep(inst) {
                let rebased =
                    Address { base: Root::Value(inst.into()), ..Address::start_of(address.object) };
                address = indexed(editor, layout, gep, address, self.is_logical).unwrap_or(rebased);
            }
            if self.ids.get(inst).is_none() {
                self.ids.resize(editor.inst_count());
            }
            self.ids[inst] = self.known.push(address).into();
        }
        address
    }

    /// The `alloca` that a value points into, if it is a pointer and that is known.
    pub fn alloca_behind(
        &mut self,
        editor: &Editor,
        layout: &DataLayout,
        value: Value,
    ) -> Option<InstId> {
        if !editor.type_of(value).is_pointer() {
            return None;
        }
        self.get(editor, layout, value).alloca(editor)
    }

    /// Goes back to a root, or to a pointer whose address is known, and notes the way in `chain`.
    #[inline]
    fn follow_to_known(&mut self, editor: &Editor, layout: &DataLayout, pointer: Value) -> Address {
        let mut pointer = editor.resolve(pointer);
        while let Some(inst) = pointer.as_inst() {
            if let Some(id) = self.ids[inst].expand() {
                return self.known[id];
            }
            let Some(source) = derived_from(editor, inst) else { break };
            self.chain.push(inst);
            pointer = editor.resolve(source);
        }
        let in_global = editor.as_const(pointer).and_then(|it| constant_address(layout, it));
        in_global.unwrap_or(Address::start_of(Root::Value(pointer)))
    }
}

/// What a `getelementptr` makes of the address of its base, if that still fits the form.
fn indexed(
    editor: &Editor,
    layout: &DataLayout,
    gep: Gep,
    mut address: Address,
    is_logical: bool,
) -> Option<Address> {
    let space = editor.type_of(gep.base).address_space()?;
    let indices = gep.indices.iter().map(|&index| editor.resolve(index));
    let constant = |index: Value| editor.as_const(index)?.as_signed();
    for (step, index) in gep_steps(layout, gep.element, indices.clone().map(constant)).zip(indices)
    {
        let added = match (step?, constant(index)) {
            (Step::Field { offset }, _) => offset as i64,
            (Step::Element { .. }, Some(index)) if is_logical && i32::try_from(index).is_err() => {
                return None;
            }
            (Step::Element { size }, Some(index)) => index.wrapping_mul(size as i64),
            (Step::Element { size: 0 }, None) => 0,
            (Step::Element { .. }, None) if address.scale != 0 => return None,
            (Step::Element { size }, None) => {
                let (variable, addend) = split_addend(editor, index, layout.index_bits(space));
                address.index = variable;
                address.scale = size as i64;
                addend.wrapping_mul(size as i64)
            }
        };
        let sum = address.offset.wrapping_add(added);
        address.offset = wrap_offset(layout, space, sum);
        if is_logical && address.offset != sum {
            return None;
        }
    }
    Some(address)
}

/// An index as a value and a constant that is added to it. Only at the full width of an index does
/// `a[i + 1]` wrap just as the address does.
#[inline]
fn split_addend(editor: &Editor, index: Value, index_bits: u32) -> (Value, i64) {
    if let Some(inst) = index.as_inst()
        && let Some(Binary { op: BinaryOp::Add, left, right }) = editor.as_binary(inst)
        && editor[inst].ty.int_width() == Some(index_bits)
        && let Some(addend) = editor.as_const(right).and_then(Const::as_signed)
    {
        return (editor.resolve(left), addend);
    }
    (index, 0)
}

/// The address of a constant that points into a global.
pub fn constant_address(layout: &DataLayout, constant: &Const) -> Option<Address> {
    let expr = match &constant.kind {
        ConstKind::Global(name) => return Some(Address::start_of(Root::Global(*name))),
        ConstKind::Expr(expr) => expr,
        _ => return None,
    };
    let (base, indices) = expr.operands.split_first()?;
    let address = constant_address(layout, base)?;
    let added = match expr.op {
        Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => 0,
        Op::Gep(source) => {
            constant_offset(layout, source, constant.ty, indices.iter().map(Const::as_signed))?
        }
        _ => return None,
    };
    Some(Address { offset: address.offset.wrapping_add(added), ..address })
}
