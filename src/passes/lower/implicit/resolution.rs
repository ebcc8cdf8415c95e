//! WIFuncResolution and DeviceEnqueueFuncsResolution: replace builtin calls with parameters.

use super::super::calls::{Callee, Expansion, GENX, expand_calls, signature, wrong_signature};
use super::builtins::{Builtin, ENQUEUE, Form, WORK_ITEM, calls_of};
use super::{ADD_PARAMETERS, NUMBERING_ADVICE, Row, checked_rows, describe};
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::*;
use crate::passes::Context;

pub fn resolve_work_items(function: &Function, cx: &dyn Context) -> Option<Function> {
    resolve(&WORK_ITEM, function, cx)
}

pub fn resolve_enqueue(function: &Function, cx: &dyn Context) -> Option<Function> {
    resolve(&ENQUEUE, function, cx)
}

fn resolve(family: &'static [Builtin], function: &Function, cx: &dyn Context) -> Option<Function> {
    let rows = checked_rows(function, cx)?;
    let mut resolver = Resolver { function, cx, rows, getters: Vec::new() };
    expand_calls(function, cx, calls_of(family, function, cx), |builder, call, builtin| {
        let argument = resolver.argument(builder.editor, call, builtin)?;
        let value = extract(builder, builtin.form, argument, function.arguments(call));
        fit(builder, value, function[call].ty).ok_or_else(|| {
            let expected = format!("these operands, but returns `{}`", builder.type_of(value));
            wrong_signature(function, call, &expected)
        })
    })
}

struct Resolver<'a> {
    function: &'a Function,
    cx: &'a dyn Context,
    rows: Vec<&'static Row>,
    /// The getter calls made so far, by [`Row::id`].
    getters: Vec<(u8, Value)>,
}

impl Resolver<'_> {
    /// The implicit argument that a call needs.
    fn argument(&mut self, editor: &mut Editor, call: InstId, builtin: &Builtin) -> Expansion {
        let (function, cx) = (self.function, self.cx);
        let entry = builtin.entry(function, call, cx)?;
        let missing = |problem: &str| {
            let message = format!("`{}` {problem} {}", function.name, describe(entry, cx));
            Diagnostic::error("implicit-arg-missing", Place::of(function, call), message)
        };
        if let Some(index) = function.role.implicit_args.iter().position(|&arg| arg == entry) {
            let first = self.first_param().ok_or_else(|| {
                let error = missing("has no parameter for")
                    .note("its last parameters must match its list in number and type")
                    .help(format!("run `{ADD_PARAMETERS}` first"));
                let is_from_input = function.role.has_implicit_params.is_none();
                if is_from_input { error.help(NUMBERING_ADVICE) } else { error }
            })?;
            return Ok(Value::param((first + index) as u32));
        }

        let row = Row::get(builtin.id);
        let Some(getter) = row.getter(cx.target()).filter(|_| !function.role.is_entry()) else {
            let help = format!("run the builtin's analysis and `{ADD_PARAMETERS}` first");
            return Err(missing("does not list").help(help).into());
        };
        if let Some(known) = self.getters.iter().find(|known| known.0 == row.id) {
            return Ok(known.1);
        }
        let wanted = signature(row.ty(cx.target()), &[], &["nounwind", "readnone"]);
        let (name, place) = (format!("{GENX}{getter}"), Place::of(function, call));
        let getter = Callee::declare(editor, cx, &name, &wanted, place)?;
        let mut top = editor.before(function[BlockId(0)].insts[0]);
        top.origin = Origin::NONE;
        let value = getter.call(&mut top, &[]).into();
        self.getters.push((row.id, value));
        Ok(value)
    }

    /// The index of the first implicit parameter, if they can all be there.
    fn first_param(&self) -> Option<usize> {
        let params = self.function.signature.params();
        let first = params.len().checked_sub(self.rows.len())?;
        let mut pairs = self.rows.iter().zip(&params[first..]);
        let fit = pairs.all(|(row, &ty)| row.accepts(ty, self.cx.target()));
        (fit && self.function.role.has_implicit_params != Some(false)).then_some(first)
    }
}

fn extract(b: &mut Builder, form: Form, argument: Value, operands: &[Value]) -> Value {
    let named = |b: &mut Builder, value, name| {
        b.editor.set_name(value, name);
        value
    };
    let (index, name) = match form {
        Form::Whole | Form::Numbered => return argument,
        Form::Lane(name) => (operands[0], name),
        Form::LocalThreadId => (b.int(Type::I32, 2), "r0second"),
        // The group ids are lanes 1, 6 and 7.
        Form::GroupId => match b.editor.as_int(operands[0]) {
            Some(dimension @ 0..=2) => (b.int(Type::I32, [1, 6, 7][dimension as usize]), "groupId"),
            _ => {
                let [zero, one, five] = [0, 1, 5].map(|n| b.int(Type::I32, n));
                let is_first = b.icmp(IntPredicate::Eq, operands[0], zero);
                named(b, is_first, "cmpDim");
                let skipped = b.select(is_first, one, five);
                named(b, skipped, "tmpOffsetR0");
                let index = b.binary(BinaryOp::Add, operands[0], skipped);
                (named(b, index, "offsetR0"), "groupId")
            }
        },
    };
    let lane = b.extract_element(argument, index);
    named(b, lane, name);
    if form != Form::LocalThreadId {
        return lane;
    }
    let byte = b.cast(CastOp::Trunc, lane, Type::I8);
    named(b, byte, "localThreadId")
}

/// Converts a value to the type of the call, if nothing is lost.
fn fit(b: &mut Builder, value: Value, to: Type) -> Option<Value> {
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
