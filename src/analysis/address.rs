//! Pointers as an object, a base, an index and a constant offset.

use crate::ir::*;

/// Where a pointer comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Global(Symbol),
    Value(Value),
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

    fn of_root(object: Root, base: Root) -> Address {
        Address { object, base, index: Address::NO_INDEX, scale: 0, offset: 0 }
    }

    /// Whether the two differ only by a constant.
    #[inline]
    pub fn is_comparable(&self, other: &Address) -> bool {
        self.base == other.base && self.index == other.index && self.scale == other.scale
    }

    /// The object, if it is an `alloca`.
    pub fn alloca(&self, function: &Function) -> Option<InstId> {
        let Root::Value(object) = self.object else { return None };
        object.as_inst().filter(|&object| function[object].op.is_alloca())
    }

    /// The offset from the start of the object, if it is constant.
    pub fn object_offset(&self) -> Option<i64> {
        (self.base == self.object && self.scale == 0).then_some(self.offset)
    }
}

/// One index of a `getelementptr`.
pub enum Step {
    Field { offset: u64 },
    Element { size: u64 },
}

/// What each index of a `getelementptr` does; `None` for a type without a fixed size.
#[inline]
pub fn gep_steps(
    layout: &DataLayout,
    source: Type,
    indices: impl Iterator<Item = Option<i64>>,
) -> impl Iterator<Item = Option<Step>> {
    let mut ty = None;
    indices.map(move |index| {
        let Some(outer) = ty.replace(source) else {
            return Some(Step::Element { size: layout.alloc_size(source)? });
        };
        let inner = outer.member(index.unwrap_or(0) as u64)?;
        ty = Some(inner);
        match outer.kind() {
            TypeKind::Array { .. } => Some(Step::Element { size: layout.alloc_size(inner)? }),
            TypeKind::Vector { .. } => {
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
    Some(wrap(layout, pointer.address_space()?, total))
}

fn wrap(layout: &DataLayout, space: u32, offset: i64) -> i64 {
    sign_extend(offset as u64, layout.index_bits(space).min(64))
}

/// The address of each pointer of one function, worked out when first asked for.
#[derive(Default)]
pub struct Addresses {
    /// For each instruction, one more than its index in `known`.
    slots: Vec<u32>,
    known: Vec<Address>,
    chain: Vec<InstId>,
}

impl Addresses {
    /// Has a pointer looked at again, now that its operands may be simpler.
    #[inline]
    pub fn forget(&mut self, pointer: InstId) {
        if let Some(slot) = self.slots.get_mut(pointer.index()) {
            *slot = 0;
        }
    }

    /// The function has no unreachable blocks, where a pointer could be derived from itself.
    pub fn get(&mut self, editor: &Editor, layout: &DataLayout, pointer: Value) -> Address {
        let mut at = editor.resolve(pointer);
        let mut address = loop {
            let Some(inst) = at.as_inst() else {
                let address =
                    editor.as_const(at).and_then(|constant| of_constant(layout, constant));
                break address.unwrap_or(Address::of_root(Root::Value(at), Root::Value(at)));
            };
            if let Some(&slot @ 1..) = self.slots.get(inst.index()) {
                break self.known[slot as usize - 1];
            }
            if !derives_pointer(editor, inst) {
                break Address::of_root(Root::Value(at), Root::Value(at));
            }
            self.chain.push(inst);
            at = editor.resolve(editor.operands(inst)[0]);
        };
        while let Some(inst) = self.chain.pop() {
            if let Op::Gep(source) = editor[inst].op {
                let rebased = Address::of_root(address.object, Root::Value(inst.into()));
                address = indexed(editor, layout, inst, source, address).unwrap_or(rebased);
            }
            if self.slots.len() <= inst.index() {
                self.slots.resize(editor.inst_count(), 0);
            }
            self.known.push(address);
            self.slots[inst.index()] = self.known.len() as u32;
        }
        address
    }
}

/// Whether an instruction gives a pointer into the same object as its first operand.
#[inline(always)]
pub fn derives_pointer(function: &Function, inst: InstId) -> bool {
    matches!(function[inst].op, Op::Gep(_) | Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast))
        && function[inst].ty.is_pointer()
        && function.type_of(function.operands(inst)[0]).is_pointer()
}

fn indexed(
    editor: &Editor,
    layout: &DataLayout,
    gep: InstId,
    source: Type,
    mut address: Address,
) -> Option<Address> {
    let space = editor[gep].ty.address_space()?;
    let indices = editor.operands(gep)[1..].iter().map(|&index| editor.resolve(index));
    let constant = |index: Value| editor.as_const(index).and_then(Const::as_signed);
    for (step, mut index) in gep_steps(layout, source, indices.clone().map(constant)).zip(indices) {
        let added = match (step?, constant(index)) {
            (Step::Field { offset }, _) => offset as i64,
            (Step::Element { size }, Some(index)) => index.wrapping_mul(size as i64),
            (Step::Element { size: 0 }, None) => 0,
            (Step::Element { .. }, None) if address.scale != 0 => return None,
            (Step::Element { size }, None) => {
                // At full width, `a[i + 1]` wraps just as the address does.
                let mut addend = 0;
                if let Some(add) =
                    index.as_inst().filter(|&add| editor[add].op == Op::Binary(BinaryOp::Add))
                    && editor[add].ty.int_width() == Some(layout.index_bits(space))
                    && let Some(right) = constant(editor.operands(add)[1])
                {
                    (index, addend) = (editor.resolve(editor.operands(add)[0]), right);
                }
                (address.index, address.scale) = (index, size as i64);
                addend.wrapping_mul(size as i64)
            }
        };
        address.offset = wrap(layout, space, address.offset.wrapping_add(added));
    }
    Some(address)
}

/// The address of a constant that points into a global.
pub fn of_constant(layout: &DataLayout, constant: &Const) -> Option<Address> {
    let expr = match &constant.kind {
        ConstKind::Global(name) => {
            return Some(Address::of_root(Root::Global(*name), Root::Global(*name)));
        }
        ConstKind::Expr(expr) => expr,
        _ => return None,
    };
    let mut address = of_constant(layout, expr.operands.first()?)?;
    match expr.op {
        Op::Cast(CastOp::BitCast | CastOp::AddrSpaceCast) => {}
        Op::Gep(source) => {
            let indices = expr.operands[1..].iter().map(Const::as_signed);
            address.offset =
                address.offset.wrapping_add(constant_offset(layout, source, constant.ty, indices)?);
        }
        _ => return None,
    }
    Some(address)
}
