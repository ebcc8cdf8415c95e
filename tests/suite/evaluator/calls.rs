//! Calls and returns, and what attributes and metadata promise of the values that they pass.

use respin::internal::ir::*;

use super::accesses::Address;
use super::collectives::Collective;
use super::executable::Routine;
use super::memory::{Label, Life};
use super::opencl::Builtin;
use super::refinement::has_same_values;
use super::run::{Frame, Run, Status};
use super::value::{Pointer, mask, width};
use super::{Halt, Val, undefined};

/// A call of a function that has no body here.
pub struct Call {
    pub name: &'static str,
    pub flags: Flags,
    pub arguments: Vec<Val>,
    pub types: Vec<Type>,
    pub signature: Signature,
    /// That of the declaration, if it is of the type that is called.
    pub declared: Option<Signature>,
}

impl Call {
    pub fn result(&self) -> Type {
        self.signature.result()
    }

    /// The attributes of the call and of the declaration. Both hold.
    pub fn attributes(&self) -> impl Iterator<Item = Attributes> {
        self.signatures().map(|signature| signature.attributes)
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes().any(|attributes| attributes.has(attribute))
    }

    pub fn argument_attribute(&self, index: usize, name: &str) -> Option<AttributeValue> {
        self.signatures().find_map(|it| it.param_attributes.get(index)?.get(name))
    }

    fn signatures(&self) -> impl Iterator<Item = Signature> {
        [Some(self.signature), self.declared].into_iter().flatten()
    }

    /// A pointer argument, for an access that claims no more than the argument's attributes.
    pub fn address(&self, index: usize) -> Address<'_> {
        let align = self.signature.param_attributes[index].align();
        Address { align, ..Address::new(&self.arguments[index], self.types[index]) }
    }

    /// An argument that decides what the call does.
    pub fn number(&self, index: usize) -> Result<u64, Halt> {
        match self.arguments[index] {
            Val::Bits(number) => Ok(number),
            _ => undefined(format!("`{}` is given poison or undef", self.name)),
        }
    }
}

impl<'a> Run<'a> {
    pub fn call(&mut self, inst: InstId) -> Result<(), Halt> {
        let function = self.frame().function();
        let signature = function[inst].op.signature().unwrap();
        let types: Vec<Type> =
            function.arguments(inst).iter().map(|&it| function.type_of(it)).collect();
        let mut arguments = self.values(function.arguments(inst))?;
        self.hold_arguments(signature, &types, &mut arguments)?;

        let name = self.callee(function, inst)?;
        if let Some(routine) = self.executable.routine(name) {
            let defined = routine.function.signature;
            if !has_same_values(defined.ty, signature.ty)
                || defined.convention != signature.convention
            {
                return undefined("a call that does not fit its callee");
            }
            return self.enter(routine, arguments);
        }

        let declared = self.executable.function(name).map(|it| it.signature);
        let declared = declared.filter(|declared| declared.ty == signature.ty);
        if let Some(declared) = declared {
            self.hold_arguments(declared, &types, &mut arguments)?;
        }
        let flags = function[inst].flags;
        let call = Call { name: name.as_str(), flags, arguments, types, signature, declared };
        if let Some(result) = self.call_known(&call)? {
            return self.finish_call(result);
        }
        if Collective::of(&call).is_some() || call.has("convergent") {
            self.item().status = Status::Waiting(call);
            return Ok(());
        }
        self.call_external(&call, &[])
    }

    fn callee(&mut self, function: &Function, inst: InstId) -> Result<Symbol, Halt> {
        let callee = function.operands(inst)[0];
        if let Some(Const { kind: ConstKind::InlineAsm(text), .. }) = function.as_const(callee) {
            return Ok(Symbol::new(text));
        }
        let address = self.value(callee)?;
        match self.memory.object_of(&address).map(|id| self.memory[id].label) {
            Some(Label::Global(name)) if self.executable.function(name).is_some() => Ok(name),
            _ => undefined("a call of no function"),
        }
    }

    /// The result of an intrinsic, or of a builtin that involves no other work-item.
    fn call_known(&mut self, call: &Call) -> Result<Option<Val>, Halt> {
        if let Some(result) = self.call_intel(call)? {
            return Ok(Some(result));
        }
        match Builtin::of(call) {
            Some(builtin) => self.call_builtin(builtin, call),
            None => self.call_intrinsic(call),
        }
    }

    pub fn enter(&mut self, routine: &'a Routine, mut arguments: Vec<Val>) -> Result<(), Halt> {
        let function = &*routine.function;
        let signature = function.signature;
        self.hold_arguments(signature, signature.params(), &mut arguments)?;
        let mut stack_objects = Vec::new();
        let mut promises = Vec::new();
        for (index, &attributes) in signature.param_attributes.iter().enumerate() {
            let argument = &mut arguments[index];
            if attributes.has("byval") {
                let copy = self.copy_by_value(argument, signature.params()[index], attributes)?;
                stack_objects.push(copy.object);
                *argument = Val::Pointer(copy);
            } else if let Val::Pointer(pointer) = argument
                && attributes.has("noalias")
            {
                let promise = self.aliasing.promise(self.current, *pointer);
                pointer.based_on = Some(promise);
                promises.push(promise);
            }
        }
        self.item().frames.push(Frame {
            routine,
            arguments,
            results: function.inst_map(Val::Poison),
            block: BlockId(0),
            position: 0,
            iterations: BlockMap::new(),
            stack_objects,
            promises,
        });
        Ok(())
    }

    fn copy_by_value(
        &mut self,
        original: &Val,
        ty: Type,
        attributes: Attributes,
    ) -> Result<Pointer, Halt> {
        let Some(AttributeValue::Type(contents)) = attributes.get("byval") else { unreachable!() };
        let size = self.layout().alloc_size(contents).unwrap();
        let align = match attributes.get("align") {
            Some(_) => attributes.align(),
            None => self.layout().align(contents).unwrap(),
        };
        let from = Address::new(original, ty);
        let bytes = self.read(from, size)?;
        let copy = self.memory.allocate(Label::Stack, from.space, size, align);
        self.memory[copy.object].bytes = bytes;
        Ok(copy)
    }

    /// Returns from the running function.
    pub fn leave(&mut self, result: Val) -> Result<(), Halt> {
        let signature = self.frame().function().signature;
        if signature.attributes.has("noreturn") {
            return undefined("a return from a `noreturn` function");
        }
        let result =
            self.hold_to_attributes(signature.result_attributes, signature.result(), result)?;
        let frame = self.item().frames.pop().unwrap();
        for &object in &frame.stack_objects {
            self.memory[object].life = Life::Freed;
        }
        self.aliasing.end(&frame.promises);
        if self.item().frames.is_empty() {
            self.item().status = Status::Returned(result);
            return Ok(());
        }
        self.finish_call(result)
    }

    /// Gives the call that is under way its result.
    pub fn finish_call(&mut self, result: Val) -> Result<(), Halt> {
        let function = self.frame().function();
        let inst = self.frame().inst();
        let signature = function[inst].op.signature().unwrap();
        let result =
            self.hold_to_attributes(signature.result_attributes, signature.result(), result)?;
        let result = self.hold_to_metadata(function, inst, result)?;
        self.advance(result);
        self.item().status = Status::Running;
        Ok(())
    }

    fn hold_arguments(
        &self,
        signature: Signature,
        types: &[Type],
        arguments: &mut [Val],
    ) -> Result<(), Halt> {
        for (index, &attributes) in signature.param_attributes.iter().enumerate() {
            let argument = std::mem::replace(&mut arguments[index], Val::Poison);
            arguments[index] = self.hold_to_attributes(attributes, types[index], argument)?;
        }
        Ok(())
    }

    /// A value that breaks a promise becomes poison, and under `noundef` that is undefined.
    fn hold_to_attributes(
        &self,
        attributes: Attributes,
        ty: Type,
        mut value: Val,
    ) -> Result<Val, Halt> {
        if attributes.is_empty() {
            return Ok(value);
        }
        if let Some(AttributeValue::Arguments(text)) = attributes.get("range") {
            // `i32 0, 3`
            let numbers =
                text.as_str().split([' ', ',']).filter_map(|word| word.parse::<i128>().ok());
            let ends: Vec<u64> = numbers.map(|number| number as u64).collect();
            value = self.poison_unless(ty, &value, |ty, number| is_in_ranges(&ends, ty, number))?;
        }
        if attributes.has("nonnull") {
            value = self.poison_unless(ty, &value, |_, address| address != 0)?;
        }
        if attributes.align() > 1 {
            // An address may happen to be more aligned than its object promises.
            if let Val::Pointer(pointer) = value
                && self.memory[pointer.object].align < attributes.align()
            {
                value = Val::Poison;
            }
            value =
                self.poison_unless(ty, &value, |_, at| at.is_multiple_of(attributes.align()))?;
        }
        if let Some(AttributeValue::Int(size)) = attributes.get("dereferenceable") {
            self.locate(Address::new(&value, ty), size)?;
        }
        if attributes.has("noundef") && !value.is_defined() {
            return undefined("poison or undef where `noundef` is promised");
        }
        Ok(value)
    }

    /// The same for the result of a load or a call.
    pub fn hold_to_metadata(
        &self,
        function: &Function,
        inst: InstId,
        mut value: Val,
    ) -> Result<Val, Halt> {
        let ty = function[inst].ty;
        if let Some(range) = function.attachment(inst, "range") {
            let ends: Vec<u64> =
                range.operands().iter().filter_map(Md::as_int).map(|end| end as u64).collect();
            value = self.poison_unless(ty, &value, |ty, number| is_in_ranges(&ends, ty, number))?;
        }
        if function.attachment(inst, "nonnull").is_some() {
            value = self.poison_unless(ty, &value, |_, address| address != 0)?;
        }
        if function.attachment(inst, "noundef").is_some() && !value.is_defined() {
            return undefined("poison or undef where `!noundef` is promised");
        }
        Ok(value)
    }

    fn poison_unless(
        &self,
        ty: Type,
        value: &Val,
        holds: impl Fn(Type, u64) -> bool,
    ) -> Result<Val, Halt> {
        value.map_scalars(ty, &mut |ty, scalar| {
            let is_kept = match scalar.partial(ty) {
                // The target may choose zeros for the open bits, but the source anything.
                Some(known) => holds(ty, known.bits) && !(known.open != 0 && self.is_source()),
                None => false,
            };
            Ok(if is_kept { scalar.clone() } else { Val::Poison })
        })
    }
}

/// Each pair of `ends` is a half-open range, which may wrap.
fn is_in_ranges(ends: &[u64], ty: Type, number: u64) -> bool {
    let distance = |from: u64, to: u64| to.wrapping_sub(from) & mask(width(ty));
    ends.chunks_exact(2).any(|range| distance(range[0], number) < distance(range[0], range[1]))
}
