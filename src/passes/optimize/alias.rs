//! Whether two accesses, or an access and a call, may touch the same memory.

use rustc_hash::FxHashMap;

use super::calls::Calls;
use super::effects::{Does, Effects, Intrinsic, only_handles_pointers};
use crate::analysis::{Address, Addresses, Root, tbaa};
use crate::builtins::{GENERIC_SPACE, Space};
use crate::ir::*;
use crate::passes::Context;

/// What kind of object a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    /// An `alloca` that is reached only through pointers derived from it in plain sight.
    Private,
    /// Any other `alloca`, or a `byval` parameter.
    Escaped,
    /// A `noalias` parameter.
    Restricted,
    Variable,
    /// Memory that nothing writes.
    Constant,
    /// Any other parameter.
    Param,
    Unknown,
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub address: Address,
    /// [`Location::ANYWHERE`] means any part of the object, even before the address.
    pub size: u64,
    pub object: Object,
    /// Locations in different spaces are disjoint.
    space: Option<Space>,
    tags: AttachmentsId,
}

impl Location {
    pub const ANYWHERE: u64 = u64::MAX;

    /// The same bytes, whatever their type.
    pub fn untyped(self) -> Location {
        Location { tags: AttachmentsId(0), ..self }
    }

    /// Whether every byte of `inner` is known to be one of this location's.
    pub fn covers(&self, inner: &Location) -> bool {
        let start = i128::from(inner.address.offset) - i128::from(self.address.offset);
        self.address.is_comparable(&inner.address)
            && self.size != Location::ANYWHERE
            && start >= 0
            && start + i128::from(inner.size) <= i128::from(self.size)
    }
}

/// A location that an instruction reads or writes through one of its operands.
#[derive(Clone, Copy)]
struct Touch {
    location: Location,
    does: Does,
}

pub struct Aliases<'a> {
    context: &'a dyn Context,
    layout: &'a DataLayout,
    /// Whether address spaces have OpenCL's meaning.
    knows_spaces: bool,
    addresses: Addresses,
    /// By [`InstId`], its part of `touches`; empty until asked for. Each is held against many others.
    touched: Vec<(u32, u32)>,
    touches: Vec<Touch>,
    /// By [`InstId`]; empty if the function has no `alloca`.
    is_private: Vec<bool>,
    params: Vec<Object>,
    globals: FxHashMap<Symbol, Object>,
    tag_answers: FxHashMap<(AttachmentsId, AttachmentsId), bool>,
}

impl<'a> Aliases<'a> {
    /// The function has no unreachable blocks.
    pub fn new(editor: &Editor, calls: &Calls, context: &'a dyn Context) -> Aliases<'a> {
        let classify = |attributes: &Attributes| match () {
            _ if attributes.is_empty() => Object::Param,
            _ if attributes.has("byval") => Object::Escaped,
            _ if attributes.has("noalias") => Object::Restricted,
            _ => Object::Param,
        };
        let mut aliases = Aliases {
            context,
            layout: &context.target().layout,
            knows_spaces: context.target().is_spir(),
            addresses: Addresses::default(),
            touched: Vec::new(),
            touches: Vec::new(),
            is_private: Vec::new(),
            params: editor.signature.param_attributes.iter().map(classify).collect(),
            globals: FxHashMap::default(),
            tag_answers: FxHashMap::default(),
        };
        aliases.find_private(editor, calls);
        aliases
    }

    fn find_private(&mut self, editor: &Editor, calls: &Calls) {
        let allocas = editor[BlockId(0)].insts.iter().filter(|&&inst| editor[inst].op.is_alloca());
        for alloca in allocas {
            self.is_private.resize(editor.inst_count(), false);
            self.is_private[alloca.index()] = true;
        }
        if self.is_private.is_empty() {
            return;
        }
        for &inst in editor.blocks.iter().flat_map(|block| &block.insts) {
            let op = editor[inst].op;
            if only_handles_pointers(editor, inst)
                || matches!(op, Op::Load(Access { ordering: None, .. }))
            {
                continue;
            }
            let keeps = calls.effects_of(editor, inst).keeps;
            let first = usize::from(op.signature().is_some());
            for (index, &operand) in editor.operands(inst).iter().enumerate() {
                if (index < first || keeps.has(index - first))
                    && operand.as_inst().is_some_and(|operand| editor[operand].ty.is_pointer())
                    && let Root::Value(object) = self.address(editor, operand).object
                    && let Some(object) = object.as_inst()
                {
                    self.is_private[object.index()] = false;
                }
            }
        }
    }

    /// Has an instruction looked at again, now that its operands may be simpler.
    #[inline]
    pub fn forget(&mut self, inst: InstId) {
        self.addresses.forget(inst);
        if let Some(touched) = self.touched.get_mut(inst.index()) {
            *touched = (0, 0);
        }
    }

    #[inline]
    pub fn address(&mut self, editor: &Editor, pointer: Value) -> Address {
        self.addresses.get(editor, self.layout, pointer)
    }

    pub fn location(&mut self, editor: &Editor, pointer: Value, size: Option<u64>) -> Location {
        let address = self.address(editor, pointer);
        let mut object = match address.object {
            Root::Global(name) => *self.globals.entry(name).or_insert_with(|| {
                match self.context.variable(name).map(|variable| variable.kind) {
                    Some(VariableKind::Constant) => Object::Constant,
                    Some(VariableKind::Global) => Object::Variable,
                    _ => Object::Unknown,
                }
            }),
            Root::Value(value) => match value.kind() {
                ValueKind::Param(index) => self.params[index as usize],
                ValueKind::Inst(inst) if self.is_private.get(inst.index()) == Some(&true) => {
                    Object::Private
                }
                ValueKind::Inst(inst) if editor[inst].op.is_alloca() => Object::Escaped,
                _ => Object::Unknown,
            },
        };
        let mut space = None;
        if self.knows_spaces {
            let space_of = |value| Space::of(editor.type_of(value));
            let inner =
                || if let Root::Value(object) = address.object { space_of(object) } else { None };
            space = space_of(pointer).or_else(inner);
            if space.take_if(|space| *space == Space::Constant).is_some()
                && matches!(object, Object::Param | Object::Restricted | Object::Unknown)
            {
                object = Object::Constant;
            }
        }
        Location {
            address,
            size: size.unwrap_or(Location::ANYWHERE),
            object,
            space,
            tags: AttachmentsId(0),
        }
    }

    /// What a load or a store accesses.
    #[inline]
    pub fn accessed(&mut self, editor: &Editor, inst: InstId) -> Location {
        let (ty, pointer) = match *editor.operands(inst) {
            [value, pointer] => (editor.type_of(value), pointer),
            ref operands => (editor[inst].ty, operands[0]),
        };
        Location {
            tags: editor[inst].attachments,
            ..self.location(editor, pointer, self.layout.store_size(ty))
        }
    }

    /// What a call accesses through one of its arguments.
    pub fn argument(
        &mut self,
        editor: &Editor,
        call: InstId,
        effects: &Effects,
        position: usize,
    ) -> Location {
        let arguments = editor.arguments(call);
        let has_length = matches!(effects.intrinsic, Some(Intrinsic::Copy | Intrinsic::Fill));
        let size = has_length.then(|| editor.as_int(editor.resolve(arguments[2]))).flatten();
        self.location(editor, arguments[position], size)
    }

    #[inline]
    pub fn may_alias(&mut self, editor: &Editor, left: &Location, right: &Location) -> bool {
        use Object::*;
        if left.address.object != right.address.object {
            let may_be_same = match (left.object, right.object) {
                (Private, _) | (_, Private) => false,
                (Unknown, _) | (_, Unknown) => true,
                (Escaped | Restricted, _) | (_, Escaped | Restricted) => false,
                (Variable, Variable) => false,
                _ => true,
            };
            if !may_be_same
                || left.space.zip(right.space).is_some_and(|(left, right)| left != right)
            {
                return false;
            }
        } else if left.address.is_comparable(&right.address)
            && left.size.max(right.size) != Location::ANYWHERE
        {
            let distance = i128::from(right.address.offset) - i128::from(left.address.offset);
            return distance < i128::from(left.size) && -distance < i128::from(right.size);
        }
        self.tags_may_alias(editor, left.tags, right.tags)
    }

    #[inline]
    fn tags_may_alias(
        &mut self,
        editor: &Editor,
        left: AttachmentsId,
        right: AttachmentsId,
    ) -> bool {
        if left == right || left == AttachmentsId(0) || right == AttachmentsId(0) {
            return true;
        }
        *self.tag_answers.entry((left, right)).or_insert_with(|| {
            let tag = |id| find_attachment(editor.attachment_list(id), "tbaa");
            tag(left).zip(tag(right)).is_none_or(|(left, right)| tbaa::may_alias(left, right))
        })
    }

    /// Whether `inst`, which has these effects, may change the location.
    #[inline]
    pub fn may_write(
        &mut self,
        editor: &Editor,
        inst: InstId,
        effects: &Effects,
        location: &Location,
    ) -> bool {
        location.object != Object::Constant
            && self.may_access(editor, inst, effects, Does::WRITE, location)
    }

    #[inline]
    pub fn may_read(
        &mut self,
        editor: &Editor,
        inst: InstId,
        effects: &Effects,
        location: &Location,
    ) -> bool {
        self.may_access(editor, inst, effects, Does::READ, location)
    }

    fn may_access(
        &mut self,
        editor: &Editor,
        inst: InstId,
        effects: &Effects,
        access: Does,
        location: &Location,
    ) -> bool {
        // Whatever may do that keeps its pointer operands, which are then not private.
        if effects.does.contains(access) && location.object != Object::Private {
            return true;
        }
        let arguments = if access == Does::READ { effects.reads } else { effects.writes };
        if arguments.is_empty() {
            return false;
        }
        let (start, end) = match self.touched.get(inst.index()) {
            Some(&touched) if touched != (0, 0) => touched,
            _ => self.list_touches(editor, inst, effects),
        };
        (start..end).any(|index| {
            let touch = self.touches[index as usize];
            touch.does.contains(access) && self.may_alias(editor, &touch.location, location)
        })
    }

    fn list_touches(&mut self, editor: &Editor, inst: InstId, effects: &Effects) -> (u32, u32) {
        let start = self.touches.len() as u32;
        if matches!(editor[inst].op, Op::Load(_) | Op::Store(_)) {
            let location = self.accessed(editor, inst);
            self.touches.push(Touch { location, does: Does::READ | Does::WRITE });
        }
        for (position, &argument) in editor.arguments(inst).iter().enumerate() {
            let does = effects.through(position);
            if !does.is_empty() && editor.type_of(argument).is_pointer() {
                let location = self.argument(editor, inst, effects, position);
                self.touches.push(Touch { location, does });
            }
        }
        self.touched.resize(editor.inst_count(), (0, 0));
        self.touched[inst.index()] = (start, self.touches.len() as u32);
        self.touched[inst.index()]
    }

    /// Whether a load of the location, through a pointer of that address space and with that
    /// alignment, is defined wherever it stands.
    pub fn is_always_loadable(
        &self,
        editor: &Editor,
        location: &Location,
        space: Option<u32>,
        align: u64,
    ) -> bool {
        let (ty, stated, home) = match location.address.object {
            Root::Global(name) => {
                match self.context.variable(name).filter(|v| v.value.is_some() && !v.is_alias()) {
                    Some(variable) if !variable.placement.linkage.is_interposable() => (
                        variable.ty,
                        variable.placement.align(),
                        Some(variable.placement.address_space),
                    ),
                    _ => return false,
                }
            }
            Root::Value(object) => {
                match object.as_inst().map(|inst| (editor[inst].op, editor.operands(inst))) {
                    Some((Op::Alloca(ty, align), [])) => {
                        (ty, align.bytes(), editor.type_of(object).address_space())
                    }
                    _ => return false,
                }
            }
        };
        let Some(offset) =
            location.address.object_offset().and_then(|offset| u64::try_from(offset).ok())
        else {
            return false;
        };
        // A cast to another named space is valid only behind the test that guards it.
        (space == home || self.knows_spaces && space == Some(GENERIC_SPACE))
            && offset % align == 0
            && stated.or(self.layout.align(ty)) >= Some(align)
            && offset
                .checked_add(location.size)
                .is_some_and(|end| Some(end) <= self.layout.alloc_size(ty))
    }
}
