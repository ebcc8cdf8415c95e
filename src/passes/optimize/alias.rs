//! Alias analysis: whether two accesses, or an access and a call, may touch the same memory.
//!
//! It combines what LLVM calls basic and type-based alias analysis. Two locations are apart if
//!
//! - their addresses differ only by a constant, and their bytes do not overlap;
//! - they lie in objects that cannot be the same, as the table in [`Object::may_be`] says;
//! - they lie in address spaces that the target keeps disjoint; or
//! - their `!tbaa` tags say so.
//!
//! It is not flow-sensitive: an `alloca` that escapes anywhere has escaped everywhere. It follows
//! no pointer through a phi, a `select` or memory, and ignores alias scopes. A barrier counts as
//! writing all that other work-items can see, so no access of such memory moves across one.
//!
//! A shader's offsets are those of a made-up layout. They tell the members of one object apart, which
//! is all that is asked of them.

use std::ops::Range;

use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

use super::calls::Calls;
use super::effects::{Effects, only_handles_pointers};
use super::memory::BlockWrite;
use crate::analysis::{Address, Addresses, Root, tbaa};
use crate::ir::shader::attributes::ALIASED;
use crate::ir::shader::{space_of_class, storage_class_of};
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
    /// A global variable.
    Variable,
    /// A shader's variable that may be bound to the same memory as others of its kind.
    Bound,
    /// Memory that nothing writes.
    Constant,
    /// Any other parameter.
    Param,
    /// The pointer was loaded, returned by a call, or chosen at run time.
    Unknown,
}

impl Object {
    fn of_param(attributes: &Attributes) -> Object {
        if attributes.has("byval") {
            Object::Escaped
        } else if attributes.has("noalias") {
            Object::Restricted
        } else {
            Object::Param
        }
    }

    fn of_variable(variable: &Variable) -> Object {
        match variable.kind {
            VariableKind::Constant => Object::Constant,
            VariableKind::Global if variable.attributes.string(ALIASED).is_some() => Object::Bound,
            VariableKind::Global => Object::Variable,
            VariableKind::Alias | VariableKind::IFunc => Object::Unknown,
        }
    }

    /// Whether two pointers with different roots, of these kinds, may point into one object.
    #[inline]
    fn may_be(self, other: Object) -> bool {
        use Object::*;
        match (self, other) {
            (Private, _) | (_, Private) => false,
            // A pointer of unknown origin may be a copy of any that has escaped.
            (Unknown, _) | (_, Unknown) => true,
            (Escaped | Restricted, _) | (_, Escaped | Restricted) => false,
            (Variable, Variable | Bound) | (Bound, Variable) => false,
            _ => true,
        }
    }
}

/// Some bytes of memory.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub address: Address,
    /// [`Location::ANYWHERE`] means any part of the object, even before the address.
    pub size: u64,
    pub object: Object,
    /// Its address space, if that is one which shares no memory with the others.
    space: Option<u32>,
    /// The attachments of the access, among which `!tbaa` may be.
    tags: AttachmentsId,
}

impl Location {
    pub const ANYWHERE: u64 = u64::MAX;

    /// The same bytes, whatever their type.
    pub fn untyped(self) -> Location {
        Location { tags: AttachmentsId::default(), ..self }
    }

    #[inline]
    pub fn is_sized(&self) -> bool {
        self.size != Location::ANYWHERE
    }

    /// Whether every byte of `inner` is known to be one of this location's.
    pub fn covers(&self, inner: &Location) -> bool {
        let Some(start) = self.distance_to(inner) else { return false };
        start >= 0 && start + i128::from(inner.size) <= i128::from(self.size)
    }

    /// How many bytes after this one the other starts, if that and both sizes are known.
    #[inline]
    fn distance_to(&self, other: &Location) -> Option<i128> {
        let is_known =
            self.address.is_comparable(&other.address) && self.is_sized() && other.is_sized();
        is_known.then(|| i128::from(other.address.offset) - i128::from(self.address.offset))
    }

    /// The `alloca`, if the location lies in an [`Object::Private`].
    pub fn private_alloca(&self) -> Option<InstId> {
        self.address.object.as_inst().filter(|_| self.object == Object::Private)
    }
}

/// A location that an instruction reads or writes through one of its operands.
#[derive(Clone, Copy)]
struct Touch {
    location: Location,
    access: ModRef,
}

/// The analysis of one function. It remembers its answers; see [`Aliases::forget`].
pub struct Aliases<'a> {
    context: &'a dyn Context,
    layout: &'a DataLayout,
    spaces: AddressSpaces,
    is_shader: bool,
    addresses: Addresses,
    /// Each instruction's part of `touches`, once it was asked for. One is held against many others.
    touched: InstMap<Option<Range<u32>>>,
    touches: Vec<Touch>,
    /// The `alloca`s that are [`Object::Private`].
    private: InstSet,
    params: Vec<Object>,
    globals: FxHashMap<Symbol, Object>,
    tag_answers: FxHashMap<(AttachmentsId, AttachmentsId), bool>,
}

impl<'a> Aliases<'a> {
    /// The function has no unreachable blocks.
    pub fn new(editor: &Editor, calls: &Calls, context: &'a dyn Context) -> Aliases<'a> {
        let mut aliases = Aliases {
            context,
            layout: &context.target().layout,
            spaces: context.target().spaces(),
            is_shader: context.target().is_shader(),
            addresses: Addresses::for_target(context.target()),
            touched: InstMap::new(),
            touches: Vec::new(),
            private: InstSet::new(),
            params: editor.signature.param_attributes.iter().map(Object::of_param).collect(),
            globals: FxHashMap::default(),
            tag_answers: FxHashMap::default(),
        };
        aliases.find_private_allocas(editor, calls);
        aliases
    }

    /// Escape analysis: an `alloca` is private unless some instruction may keep a pointer into it.
    fn find_private_allocas(&mut self, editor: &Editor, calls: &Calls) {
        for &inst in &editor[BlockId::ENTRY].insts {
            if editor[inst].op.is_alloca() {
                self.private.insert(inst);
            }
        }
        if self.private.is_empty() {
            return;
        }
        for inst in editor.placed_insts() {
            let op = editor[inst].op;
            let is_plain_load = matches!(op, Op::Load(Access { ordering: None, .. }));
            if is_plain_load || only_handles_pointers(editor, inst) {
                continue;
            }
            let effects = calls.effects_of(editor, inst);
            // The effects of a call count its arguments, which follow the callee.
            let first = usize::from(op.signature().is_some());
            for (index, &operand) in editor.operands(inst).iter().enumerate() {
                if (index < first || effects.captures(index - first))
                    && operand.as_inst().is_some_and(|operand| editor[operand].ty.is_pointer())
                    && let Some(alloca) = self.address(editor, operand).alloca(editor)
                    && self.private.contains(alloca)
                {
                    self.private.remove(alloca);
                }
            }
        }
    }

    /// Has an instruction looked at again, now that its operands may be simpler.
    #[inline]
    pub fn forget(&mut self, inst: InstId) {
        self.addresses.forget(inst);
        if let Some(touched) = self.touched.get_mut(inst) {
            *touched = None;
        }
    }

    #[inline]
    pub fn address(&mut self, editor: &Editor, pointer: Value) -> Address {
        self.addresses.get(editor, self.layout, pointer)
    }

    /// That many bytes from `pointer` on or, without a size, any part of its object.
    pub fn location(&mut self, editor: &Editor, pointer: Value, size: Option<u64>) -> Location {
        let address = self.address(editor, pointer);
        let mut object = self.classify(editor, address.object);
        let mut space = self.disjoint_space(editor, pointer).or_else(|| match address.object {
            // A generic pointer may have been cast from a named space.
            Root::Value(root) => self.disjoint_space(editor, root),
            Root::Global(_) => None,
        });
        if space.is_some_and(|space| self.spaces.is_never_written(space)) {
            // One buffer may be passed both as `constant` and as `global`.
            space = None;
            if matches!(object, Object::Param | Object::Restricted | Object::Unknown) {
                object = Object::Constant;
            }
        }
        let size = size.unwrap_or(Location::ANYWHERE);
        Location { address, size, object, space, tags: AttachmentsId::default() }
    }

    #[inline]
    fn classify(&mut self, function: &Function, root: Root) -> Object {
        match root {
            Root::Global(name) => *self.globals.entry(name).or_insert_with(|| {
                self.context.variable(name).map_or(Object::Unknown, |it| Object::of_variable(it))
            }),
            Root::Value(value) => match value.kind() {
                ValueKind::Param(index) => self.params[index as usize],
                ValueKind::Inst(inst) if !function[inst].op.is_alloca() => Object::Unknown,
                ValueKind::Inst(inst) if self.private.contains(inst) => Object::Private,
                ValueKind::Inst(_) => Object::Escaped,
                _ => Object::Unknown,
            },
        }
    }

    #[inline]
    fn disjoint_space(&self, function: &Function, pointer: Value) -> Option<u32> {
        let space = function.type_of(pointer).address_space()?;
        if self.is_shader {
            return memory_of_class(storage_class_of(space)).map(space_of_class);
        }
        self.spaces.is_disjoint(space).then_some(space)
    }

    /// What a load or a store accesses.
    #[inline]
    pub fn accessed(&mut self, editor: &Editor, inst: InstId) -> Location {
        let (ty, pointer) = match editor.as_store(inst) {
            Some(store) => (editor.type_of(store.value), store.pointer),
            None => (editor[inst].ty, editor.accessed_pointer(inst).expect("it is a load")),
        };
        let location = self.location(editor, pointer, self.layout.store_size(ty));
        Location { tags: editor[inst].attachments, ..location }
    }

    /// What a copy or a fill accesses through one of its pointers.
    pub fn block(&mut self, editor: &Editor, write: &BlockWrite, pointer: Value) -> Location {
        self.location(editor, pointer, editor.as_int(editor.resolve(write.length)))
    }

    #[inline]
    fn may_alias(&mut self, function: &Function, left: &Location, right: &Location) -> bool {
        if left.address.object != right.address.object {
            let are_apart = left.space.zip(right.space).is_some_and(|(left, right)| left != right);
            if are_apart || !left.object.may_be(right.object) {
                return false;
            }
        } else if let Some(distance) = left.distance_to(right) {
            // Tags are not asked, as programs do write a union as one type and read it as another.
            return distance < i128::from(left.size) && -distance < i128::from(right.size);
        }
        self.tags_may_alias(function, left.tags, right.tags)
    }

    #[inline]
    fn tags_may_alias(
        &mut self,
        function: &Function,
        left: AttachmentsId,
        right: AttachmentsId,
    ) -> bool {
        let none = AttachmentsId::default();
        if left == right || left == none || right == none {
            return true;
        }
        *self.tag_answers.entry((left, right)).or_insert_with(|| {
            let tag = |id| find_attachment(function.attachment_list(id), "tbaa");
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
            && self.may_access(editor, inst, effects, ModRef::WRITE, location)
    }

    /// Whether `inst`, which has these effects, may see what the location holds.
    #[inline]
    pub fn may_read(
        &mut self,
        editor: &Editor,
        inst: InstId,
        effects: &Effects,
        location: &Location,
    ) -> bool {
        self.may_access(editor, inst, effects, ModRef::READ, location)
    }

    fn may_access(
        &mut self,
        editor: &Editor,
        inst: InstId,
        effects: &Effects,
        access: ModRef,
        location: &Location,
    ) -> bool {
        // Whatever may do that captures its pointer operands, which are then not private.
        if effects.on_other_memory().contains(access) && location.object != Object::Private {
            return true;
        }
        let arguments = if access == ModRef::READ { effects.reads } else { effects.writes };
        if arguments.is_empty() {
            return false;
        }
        let mut touched = match &self.touched[inst] {
            Some(touched) => touched.clone(),
            None => self.list_touches(editor, inst, effects),
        };
        touched.any(|index| {
            let touch = self.touches[index as usize];
            touch.access.contains(access) && self.may_alias(editor, &touch.location, location)
        })
    }

    fn list_touches(&mut self, editor: &Editor, inst: InstId, effects: &Effects) -> Range<u32> {
        let start = self.touches.len() as u32;
        if matches!(editor[inst].op, Op::Load(_) | Op::Store(_)) {
            // Which of the two it does, the effects have already told.
            let location = self.accessed(editor, inst);
            self.touches.push(Touch { location, access: ModRef::all() });
        }
        let write = BlockWrite::simple(editor, inst);
        for (position, &argument) in editor.arguments(inst).iter().enumerate() {
            let access = effects.on_argument(position);
            if !access.is_empty() && editor.type_of(argument).is_pointer() {
                let location = match &write {
                    Some(write) => self.block(editor, write, argument),
                    None => self.location(editor, argument, None),
                };
                self.touches.push(Touch { location, access });
            }
        }
        let touched = start..self.touches.len() as u32;
        if self.touched.get(inst).is_none() {
            self.touched.resize(editor.inst_count());
        }
        self.touched[inst] = Some(touched.clone());
        touched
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
        let Some(object) = self.allocation(editor, location.address.object) else { return false };
        let Some(Ok(offset)) = location.address.object_offset().map(u64::try_from) else {
            return false;
        };
        // A cast to another named space is valid only behind the test that guards it.
        let is_reachable = space.is_some_and(|space| self.spaces.encloses(space, object.space));
        let is_aligned = offset.is_multiple_of(align) && object.align >= align;
        let is_within = offset.checked_add(location.size).is_some_and(|end| end <= object.size);
        is_reachable && is_aligned && is_within
    }

    /// What is certain of an `alloca`, or of a variable that no other module can replace.
    fn allocation(&self, function: &Function, root: Root) -> Option<Allocation> {
        let (ty, stated_align, space) = match root {
            Root::Global(name) => {
                let variable = self.context.variable(name)?;
                let placement = &variable.placement;
                if variable.value.is_none()
                    || variable.is_alias()
                    || placement.linkage.is_interposable()
                {
                    return None;
                }
                (variable.ty, placement.align(), placement.address_space)
            }
            Root::Value(value) => {
                let inst = value.as_inst()?;
                let (Op::Alloca(ty, align), []) = (function[inst].op, function.operands(inst))
                else {
                    return None;
                };
                (ty, align.bytes(), function[inst].ty.address_space()?)
            }
        };
        let align = stated_align.or(self.layout.align(ty))?;
        Some(Allocation { size: self.layout.alloc_size(ty)?, align, space })
    }
}

/// One storage class for all that may reach the same memory, unless that is not known.
fn memory_of_class(class: u32) -> Option<u32> {
    use StorageClass::*;
    match StorageClass::from_u32(class)? {
        Uniform | StorageBuffer | PhysicalStorageBuffer | ShaderRecordBufferKHR => {
            Some(StorageBuffer as u32)
        }
        Function | Private | Workgroup | Input | Output | UniformConstant | PushConstant => {
            Some(class)
        }
        _ => None,
    }
}

struct Allocation {
    size: u64,
    align: u64,
    space: u32,
}
