//! Constants, and the variables that hold them.

use std::sync::Arc;

use super::{Lowerer, PlacedVariable};
use crate::front::opencl::entities::StaticVariable;
use crate::front::opencl::interned::Interned;
use crate::front::opencl::messages;
use crate::front::opencl::text::Name;
use crate::front::opencl::tree::{ExprKind, Initializer, Number};
use crate::front::opencl::types::{Layouts, Qualifiers, Shape, Space, Ty};
use crate::ir::*;

/// A longer run of zeros in an array becomes one constant, which takes no room.
const MOST_LISTED_ZEROS: u64 = 4096;

#[inline]
pub fn number(number: Number, ty: Type) -> Const {
    match number {
        Number::Float(bits) => Const::float(ty, bits),
        Number::Integer { low, high } if ty.int_width() == Some(128) => {
            let bits = u128::from(high as u64) << 64 | u128::from(low);
            Const { ty, kind: ConstKind::Wide(Arc::new(bits.into())) }
        }
        Number::Integer { low, .. } => Const::int(ty, low as i64),
    }
}

fn variable(
    name: Symbol,
    ty: Type,
    space: Space,
    align: u64,
    linkage: Linkage,
    value: Option<Const>,
) -> Variable {
    let placement = Placement {
        linkage,
        properties: vec![Property::Align(Align::new(align))],
        ..Placement::external(space.number())
    };
    let kind = if space == Space::Constant { VariableKind::Constant } else { VariableKind::Global };
    Variable {
        name,
        kind,
        placement,
        externally_initialized: false,
        ty,
        value,
        attributes: Attributes::NONE,
        attachments: Vec::new(),
    }
}

impl Lowerer<'_> {
    pub(super) fn define_statics(&mut self) {
        let tree = self.tree;
        self.mentioned.extend(tree.statics.iter().map(|definition| definition.variable.symbol));
        for definition in &tree.statics {
            let StaticVariable { symbol, ty, align, .. } = *definition.variable;
            self.token = definition.token;
            let value = match &definition.initializer {
                Some(initializer) => self.constant(ty, initializer),
                None if ty.space == Space::Local => Some(Const::undef(self.memory_type(ty))),
                None => Some(Const::zero(self.memory_type(ty))),
            };
            let Some(value) = value else {
                let place = self.tokens.place(definition.token, definition.token);
                self.messages
                    .push(messages::error(place, "this variable's initialiser must be a constant"));
                continue;
            };
            let mut variable =
                variable(symbol, value.ty, ty.space, align, definition.linkage, Some(value));
            if ty.qualifiers == Qualifiers::CONST && ty.space == Space::Global {
                variable.kind = VariableKind::Constant;
            }
            self.add_variable(variable, Some(definition.variable));
        }
    }

    fn add_variable(&mut self, variable: Variable, declared: Option<Interned<StaticVariable>>) {
        self.mention_type(variable.ty);
        let offset = self.offset_of(self.token);
        self.mentions.variables.push(PlacedVariable {
            variable: variable.into(),
            declared,
            offset,
        });
    }

    pub(super) fn address_of_static(&mut self, own: &StaticVariable) -> Value {
        if self.mentioned.insert(own.symbol) {
            let ty = self.memory_type(own.ty);
            self.mentions.externs.push(
                variable(own.symbol, ty, own.ty.space, own.align, Linkage::External, None).into(),
            );
        }
        self.editor.constant(Const::global(Type::opaque_pointer(own.ty.space.number()), own.symbol))
    }

    pub(super) fn string(&mut self, text: Name) -> Value {
        self.nameless(".str", Const::bytes(&[text.bytes(), b"\0"].concat()), 1)
    }

    /// The first contents of a private struct or array.
    pub(super) fn table(&mut self, contents: Const, align: u64) -> Value {
        self.nameless("__const", contents, align)
    }

    /// Its symbol stands for its contents, so that its users stay the same when others come and go.
    fn nameless(&mut self, stem: &str, contents: Const, align: u64) -> Value {
        let encoded = encoding::encode(&(&contents, align))
            .expect("a constant of the front end's is not too deep");
        let digest = xxhash_rust::xxh3::xxh3_128(&encoded);
        let symbol = Symbol::new(&format!("{stem}{CONTENT_MARK}{digest:032x}"));
        if self.mentioned.insert(symbol) {
            let mut variable = variable(
                symbol,
                contents.ty,
                Space::Constant,
                align,
                Linkage::Private,
                Some(contents),
            );
            variable.placement.unnamed_addr = Some(Symbol::new("unnamed_addr"));
            self.add_variable(variable, None);
        }
        self.editor.constant(Const::global(Type::opaque_pointer(Space::Constant.number()), symbol))
    }

    /// The contents of an object. Their type is the object's own, unless it holds a union or a flexible
    /// array, or is mostly zeros. `None` if they are not constant after all.
    pub(super) fn constant(&mut self, ty: Ty, initializer: &Initializer) -> Option<Const> {
        let memory = self.memory_type(ty);
        let members = match *initializer {
            Initializer::Members(ref members) if members.is_empty() => {
                return Some(Const::zero(memory));
            }
            Initializer::Members(ref members) => members,
            Initializer::Value(id) => {
                return match self.tree[id].kind {
                    ExprKind::Number(value) => Some(number(value, memory)),
                    ExprKind::String(text) => Some(self.padded_string(text, memory)),
                    _ => self.computed_constant(id, memory),
                };
            }
        };
        let mut parts = Vec::with_capacity(members.len());
        let mut is_extended = false;
        for (index, member) in members {
            let (mut own, offset, position) = match ty.shape() {
                Shape::Array(element, _) => {
                    (element, index * self.environment.size(element)?, *index)
                }
                Shape::Record(id) => {
                    let field = self.environment.record(id)?.fields[*index as usize];
                    (field.ty, field.offset, if id.is_union { 0 } else { field.ir_index.into() })
                }
                _ => return None,
            };
            if let Shape::Array(element, None) = own.shape() {
                own = element.array(Some(self.tree.length_given_by(member)?));
                is_extended = true;
            }
            parts.push(Part { offset, position, value: self.constant(own, member)? });
        }
        Some(if is_extended { self.packed(memory, parts) } else { self.assembled(memory, parts) })
    }

    fn computed_constant(
        &mut self,
        id: crate::front::opencl::tree::ExprId,
        memory: Type,
    ) -> Option<Const> {
        if self.tree[id].ty.is_aggregate() || self.tree[id].ty.handle().is_some() {
            return None;
        }
        let token = self.token;
        (self.wants_constant, self.has_failed_to_fold) = (true, false);
        let value = self.value(id);
        let value = self.cast(CastOp::ZExt, value, memory);
        (self.wants_constant, self.token) = (false, token);
        self.editor.as_const(value).filter(|_| !self.has_failed_to_fold).cloned()
    }

    fn padded_string(&self, text: Name, array: Type) -> Const {
        let length = array.member_count().unwrap_or_default();
        let bytes = text.bytes();
        let parts = bytes.iter().zip(0..length).map(|(&byte, position)| Part {
            offset: position,
            position,
            value: Const::int(Type::I8, byte.into()),
        });
        self.assembled(array, parts.collect())
    }

    fn assembled(&self, whole: Type, parts: Vec<Part>) -> Const {
        let count = whole.member_count().unwrap_or_default();
        let fits = parts.iter().all(|part| whole.member(part.position) == Some(part.value.ty));
        if parts.iter().all(|part| part.value.is_zero()) {
            return Const::zero(whole);
        }
        if !fits || whole.struct_body().is_none() && count - parts.len() as u64 > MOST_LISTED_ZEROS
        {
            return self.packed(whole, parts);
        }
        let mut parts = parts.into_iter().peekable();
        let members =
            (0..count).map(|position| match parts.next_if(|part| part.position == position) {
                Some(part) => part.value,
                None => {
                    Const::zero(whole.member(position).expect("the position is that of a member"))
                }
            });
        Const::aggregate(whole, members.collect())
    }

    /// A packed struct with the same bytes. Neighbours of one type make an array.
    fn packed(&self, whole: Type, parts: Vec<Part>) -> Const {
        let size = |ty| self.environment.data_layout().alloc_size(ty).unwrap_or(0);
        let mut runs: Vec<Vec<Const>> = Vec::new();
        let mut end = 0;
        for Part { offset, value, .. } in parts {
            if offset > end {
                runs.push(vec![Const::zero(Type::array(Type::I8, offset - end))]);
            }
            end = offset + size(value.ty);
            match runs.last_mut() {
                Some(run) if run[0].ty == value.ty => run.push(value),
                _ => runs.push(vec![value]),
            }
        }
        if size(whole) > end {
            runs.push(vec![Const::zero(Type::array(Type::I8, size(whole) - end))]);
        }
        let joined = |mut run: Vec<Const>| match run.len() {
            1 => run.remove(0),
            length => Const::aggregate(Type::array(run[0].ty, length as u64), run),
        };
        let members: Vec<Const> = runs.into_iter().map(joined).collect();
        let fields: Vec<Type> = members.iter().map(|member| member.ty).collect();
        Const::aggregate(Type::new(TypeKind::Struct { fields: &fields, packed: true }), members)
    }
}

/// One member of a constant.
struct Part {
    offset: u64,
    /// Its index in the IR's type.
    position: u64,
    value: Const,
}
