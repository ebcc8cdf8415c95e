//! WIFuncResolution and DeviceEnqueueFuncsResolution: replace builtin calls with parameters.
//!
//! ```text
//! %n = call i32 @__builtin_IB_get_num_groups(i32 1)
//!   =>  %numGroups = extractelement <3 x i32> %numWorkGroups, i32 1
//! ```
//!
//! The parameters must have been [added](super::parameters). A subroutine that has none, as it is
//! called through the stack, calls a *getter* intrinsic once at its start instead. None of this is
//! convergent.

use super::super::calls::{Callee, Lowered, at_entry, expand_calls, signature, wrong_signature};
use super::sources::{ENQUEUE, Part, Source, WORK_ITEM, calls_of};
use super::{ADD_PARAMETERS, AbiArgument, NUMBERING_ADVICE, checked_arguments, describe};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn resolve_work_items(function: &Function, cx: &dyn Context) -> Option<Function> {
    resolve(&WORK_ITEM, function, cx)
}

pub fn resolve_enqueue(function: &Function, cx: &dyn Context) -> Option<Function> {
    resolve(&ENQUEUE, function, cx)
}

fn resolve(family: &'static [Source], function: &Function, cx: &dyn Context) -> Option<Function> {
    let listed = checked_arguments(function, cx)?;
    let mut resolver = Resolver { function, cx, listed, getter_calls: Vec::new() };
    expand_calls(function, cx, calls_of(family, function, cx), |builder, call, source| {
        let argument = resolver.argument(builder.editor, call, source)?;
        let value = extract(builder, source.part, argument, function.arguments(call));
        widen(builder, value, function[call].ty).ok_or_else(|| {
            let expected = format!("these operands, but returns `{}`", builder.type_of(value));
            wrong_signature(function, call, &expected)
        })
    })
}

struct Resolver<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    /// What each entry of the function's list is.
    listed: Vec<&'static AbiArgument>,
    /// Those made so far.
    getter_calls: Vec<(Symbol, Value)>,
}

impl Resolver<'_> {
    /// The implicit argument that a call needs.
    fn argument(&mut self, editor: &mut Editor, call: InstId, source: &Source) -> Lowered<Value> {
        let (function, cx) = (self.function, self.cx);
        let entry = source.entry(function, call, cx)?;
        if let Some(index) = function.role.implicit_args.iter().position(|&it| it == entry) {
            let first = self.first_param().ok_or_else(|| self.lacks_parameter(call, entry))?;
            return Ok(Value::param((first + index) as u32));
        }
        let argument = AbiArgument::get(source.id);
        match argument.getter(cx.target()) {
            Some(getter) if !function.role.is_entry() => {
                self.call_getter(editor, getter, argument.ty(cx.target()), call)
            }
            _ => {
                let help = format!("run the builtin's analysis and `{ADD_PARAMETERS}` first");
                Err(self.missing(call, entry, "does not list").help(help).into())
            }
        }
    }

    /// The index of the first implicit parameter, if they can all be there.
    fn first_param(&self) -> Option<usize> {
        let params = self.function.signature.params();
        let first = params.len().checked_sub(self.listed.len())?;
        let mut pairs = self.listed.iter().zip(&params[first..]);
        let fit = pairs.all(|(argument, &ty)| argument.accepts(ty, self.cx.target()));
        (fit && self.function.role.has_implicit_params != Some(false)).then_some(first)
    }

    fn call_getter(
        &mut self,
        editor: &mut Editor,
        getter: Symbol,
        ty: Type,
        user: InstId,
    ) -> Lowered<Value> {
        if let Some(&(_, value)) = self.getter_calls.iter().find(|(name, _)| *name == getter) {
            return Ok(value);
        }
        let wanted = signature(ty, &[], &["nounwind", "readnone"]);
        let place = Place::of(self.function, user);
        let callee = Callee::declare(editor, self.cx, getter, &wanted, place)?;
        let value = callee.call(&mut at_entry(editor, self.function), &[]).into();
        self.getter_calls.push((getter, value));
        Ok(value)
    }

    fn lacks_parameter(&self, call: InstId, entry: ImplicitArg) -> Diagnostic {
        let error = self
            .missing(call, entry, "has no parameter for")
            .note("its last parameters must match its list in number and type")
            .help(format!("run `{ADD_PARAMETERS}` first"));
        let is_from_input = self.function.role.has_implicit_params.is_none();
        if is_from_input { error.help(NUMBERING_ADVICE) } else { error }
    }

    fn missing(&self, call: InstId, entry: ImplicitArg, problem: &str) -> Diagnostic {
        let message = format!("`{}` {problem} {}", self.function.name, describe(entry, self.cx));
        Diagnostic::error("implicit-arg-missing", Place::of(self.function, call), message)
    }
}

/// Takes a builtin's result out of its implicit argument. The names are those that IGC gives.
fn extract(b: &mut Builder, part: Part, argument: Value, operands: &[Value]) -> Value {
    match part {
        Part::Whole | Part::Numbered => argument,
        Part::Lane(name) => named_lane(b, argument, operands[0], name),
        Part::GroupId => {
            let index = group_id_lane(b, operands[0]);
            named_lane(b, argument, index, "groupId")
        }
        Part::LocalThreadId => {
            let index = b.int(Type::I32, 2);
            let lane = named_lane(b, argument, index, "r0second");
            let byte = b.cast(CastOp::Trunc, lane, Type::I8);
            b.editor.set_name(byte, "localThreadId");
            byte
        }
    }
}

fn named_lane(b: &mut Builder, vector: Value, index: Value, name: &str) -> Value {
    let lane = b.extract_element(vector, index);
    b.editor.set_name(lane, name);
    lane
}

/// The group's ids are lanes 1, 6 and 7 of `r0`.
fn group_id_lane(b: &mut Builder, dimension: Value) -> Value {
    if let Some(known @ 0..=2) = b.editor.as_int(dimension) {
        return b.int(Type::I32, [1, 6, 7][known as usize]);
    }
    let [zero, one, five] = [0, 1, 5].map(|n| b.int(Type::I32, n));
    let is_first = b.icmp(IntPredicate::Eq, dimension, zero);
    b.editor.set_name(is_first, "cmpDim");
    let skipped = b.select(is_first, one, five);
    b.editor.set_name(skipped, "tmpOffsetR0");
    let index = b.binary(BinaryOp::Add, dimension, skipped);
    b.editor.set_name(index, "offsetR0");
    index
}

/// Converts a value to the type of the call, if nothing is lost. The result keeps the name.
fn widen(b: &mut Builder, value: Value, to: Type) -> Option<Value> {
    let from = b.type_of(value);
    if from == to || from.is_pointer() && from.address_space() == to.address_space() {
        return Some(b.cast(CastOp::BitCast, value, to));
    }
    if from.int_width()? > to.int_width()? {
        return None;
    }
    let name = match value.as_param() {
        Some(index) => b.editor.param_names[index as usize],
        None => b.editor[value.as_inst()?].name,
    };
    let wide = b.cast(CastOp::ZExt, value, to);
    if let Some(name) = b.editor.name_text(name).map(str::to_owned) {
        b.editor.set_name(wide, &name);
    }
    Some(wide)
}
