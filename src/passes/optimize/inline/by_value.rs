//! Argument promotion: a shader's function takes values in place of pointers to its callers' variables.
//!
//! ```text
//! void f(float *x, float *y) { *y = *x * 2; }         float f(float x, float y) { return x * 2; }
//! t = a; f(&t, &b);                              =>   b = f(a, b);
//! ```
//!
//! GLSL's front ends pass every argument in a variable of its own. That takes words wherever the call
//! stays, and hides constants from the inliner. Here the callee copies each value to a variable, and
//! the caller loads it before the call; `sroa` then removes both variables. A function without a result
//! returns the first parameter that it writes. A function whose parameters may overlap keeps them.
//!
//! Both sides go by one [`Passing`], which is worked out for the whole module. So the pass must run
//! on all functions or on none. No control flow changes.

use serde::{Deserialize, Serialize};

use crate::analysis::Cfg;
use crate::ir::shader::attributes::{self, RELAXED, SIGNED};
use crate::ir::shader::{ShaderType, space_of_class};
use crate::ir::*;
use crate::passes::Context;

const FUNCTION_SPACE: u32 = space_of_class(rspirv::spirv::StorageClass::Function as u32);
/// A value with more members, at any depth, is not worth a copy.
const MAX_MEMBERS: usize = 64;

/// Which of a function's pointer parameters become values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passing {
    /// One bit for each position.
    by_value: u32,
    /// The one among them whose last value becomes the result.
    returned: Option<u8>,
}

impl Passing {
    /// The best for a function whose calls can all be changed.
    pub fn of(function: &Function) -> Passing {
        let signature = function.signature;
        let mut passing = Passing::default();
        let positions = 0..signature.params().len().min(u32::BITS as usize);
        let candidates: Vec<usize> = positions.filter(|&it| can_be_value(&signature, it)).collect();
        if candidates.is_empty() || signature.param_attributes.iter().any(may_overlap) {
            return passing;
        }
        let is_written = written_params(function);
        let has_no_result =
            signature.result() == Type::VOID && signature.result_attributes.is_empty();
        for position in candidates {
            if is_written[position] {
                if !has_no_result || passing.returned.is_some() {
                    continue;
                }
                passing.returned = Some(position as u8);
            }
            passing.by_value |= 1 << position;
        }
        passing
    }

    /// False also for a signature that an earlier run of the pass has changed.
    fn changes(self, signature: Signature) -> bool {
        self.positions().next().is_some_and(|first| signature.params()[first].is_pointer())
    }

    fn positions(self) -> impl Iterator<Item = usize> {
        (0..(u32::BITS - self.by_value.leading_zeros()) as usize)
            .filter(move |position| self.by_value >> position & 1 != 0)
    }

    /// For the function's header and for its calls.
    fn applied_to(self, signature: Signature) -> Signature {
        let mut data = signature.data();
        let (mut result, mut params) = (signature.result(), signature.params().to_vec());
        for position in self.positions() {
            let ShaderType { ty, is_signed } = pointee(params[position]);
            let sign = if is_signed { &[attributes::named(SIGNED)][..] } else { &[] };
            params[position] = ty;
            data.param_attributes[position] =
                Attributes::new(&[sign, signature.param_attributes[position].list()].concat());
            if self.returned == Some(position as u8) {
                result = ty;
                data.result_attributes = Attributes::new(sign);
            }
        }
        SignatureData { ty: Type::function(result, &params), ..data }.intern()
    }
}

fn pointee(pointer: Type) -> ShaderType {
    ShaderType::from(pointer).pointee().expect("only a pointer is passed by value")
}

fn may_overlap(param: &Attributes) -> bool {
    param.string(attributes::ALIASED).is_some()
}

fn can_be_value(signature: &SignatureData, position: usize) -> bool {
    let ty = signature.params()[position];
    ty.address_space() == Some(FUNCTION_SPACE)
        && ty.pointee().is_some_and(is_small_value)
        && signature.param_attributes[position].list().iter().all(|it| it.name == RELAXED)
}

/// Whether a type has only numbers, and no array that a variable index could keep in memory.
fn is_small_value(whole: Type) -> bool {
    let mut parts = vec![whole];
    let mut visited = 0;
    while let Some(&ty) = parts.get(visited) {
        visited += 1;
        let is_matrix = ty.declaration().is_some_and(|declaration| declaration.is_matrix);
        match ty.struct_body() {
            Some((fields, _)) if parts.len() + fields.len() <= MAX_MEMBERS => parts.extend(fields),
            None if is_matrix || ty.primitive_bits().is_some() => {}
            _ => return false,
        }
    }
    true
}

/// For each parameter, whether the function does anything with it but load through it.
fn written_params(function: &Function) -> Vec<bool> {
    let mut is_written = vec![false; function.signature.params().len()];
    let mut roots: InstMap<Option<u32>> = InstMap::new();
    for inst in Cfg::new(function).order.iter().flat_map(|&block| function.code(block)) {
        let op = function[inst].op;
        if matches!(op, Op::Load(_)) {
            continue;
        }
        let root_of = |value: &Value| value.as_param().or_else(|| roots[value.as_inst()?]);
        match function.as_gep(inst) {
            Some(chain) => roots[inst] = root_of(&chain.base),
            // A phi may stand before the chain that it takes.
            None if op.is_phi() && function[inst].ty.is_pointer() => is_written.fill(true),
            None => {
                for position in function.operands(inst).iter().filter_map(root_of) {
                    is_written[position as usize] = true;
                }
            }
        }
    }
    is_written
}

pub fn run(function: &Function, context: &dyn Context) -> Option<Function> {
    if !context.target().is_shader() {
        return None;
    }
    let passing_of = |name| context.lowering().uses(name).passing;
    let own = passing_of(function.name);
    let calls = function.direct_calls().map(|(call, callee)| (call, callee, passing_of(callee)));
    let is_changed = |&(call, _, passing): &(InstId, Symbol, Passing)| {
        function[call].op.signature().is_some_and(|signature| passing.changes(signature))
    };
    let calls: Vec<_> = calls.filter(is_changed).collect();
    if !own.changes(function.signature) && calls.is_empty() {
        return None;
    }
    let mut editor = Editor::on_copy_of(function);
    // The parameters go first, as a call may pass one on.
    take_values(&mut editor, own);
    for (call, callee, passing) in calls {
        give_values(&mut editor, call, callee, passing);
    }
    Some(editor.finish())
}

fn take_values(editor: &mut Editor, passing: Passing) {
    if !passing.changes(editor.signature) {
        return;
    }
    let old_signature = editor.signature;
    let old_insts = editor.inst_ids();
    editor.set_signature(passing.applied_to(old_signature));
    let mut variables = vec![None; old_signature.params().len()];
    let mut prologue = Vec::new();
    for position in passing.positions() {
        let pointer = old_signature.params()[position];
        let mut variable = Inst::new(Op::Alloca(pointee(pointer).ty, Align::UNSTATED), pointer);
        if old_signature.param_attributes[position].string(RELAXED).is_some() {
            variable.flags |= Flags::RELAXED;
        }
        let variable = editor.create(variable, &[]);
        let store = Inst::new(Op::Store(Access::default()), Type::VOID);
        let store = editor.create(store, &[Value::param(position as u32), variable.into()]);
        prologue.extend([variable, store]);
        variables[position] = Some(Value::from(variable));
    }
    editor.place_at_start(BlockId::ENTRY, &prologue);

    for inst in old_insts {
        for operand in editor.operands_mut(inst) {
            let variable = operand.as_param().and_then(|position| variables[position as usize]);
            *operand = variable.unwrap_or(*operand);
        }
        if editor[inst].op == Op::Ret
            && let Some(variable) = passing.returned.and_then(|it| variables[usize::from(it)])
        {
            let result = load_before(editor, inst, variable);
            editor.set_operands(inst, &[result]);
        }
    }
}

/// The new call goes before the old one, so that a store of its result can follow it.
fn give_values(editor: &mut Editor, call: InstId, callee: Symbol, passing: Passing) {
    let Inst { op, flags, .. } = editor[call];
    let signature = passing.applied_to(op.signature().expect("a call has a signature"));
    editor.refresh(call);
    let mut arguments = editor.arguments(call).to_vec();
    let destination = passing.returned.map(|position| arguments[usize::from(position)]);
    for position in passing.positions() {
        arguments[position] = load_before(editor, call, arguments[position]);
    }
    let address = editor.type_of(editor.operands(call)[0]).repoint(signature.ty);
    arguments.insert(0, editor.constant(Const::global(address, callee)));

    let mut builder = editor.before(call);
    let new_call = builder.inst(Op::Call(signature), signature.result(), &arguments);
    if let Some(destination) = destination {
        builder.inst(Op::Store(Access::default()), Type::VOID, &[new_call.into(), destination]);
        editor.remove(call);
    } else {
        editor[new_call].flags = flags;
        editor.replace(call, new_call.into());
    }
}

fn load_before(editor: &mut Editor, anchor: InstId, pointer: Value) -> Value {
    let ty = pointee(editor.type_of(pointer)).ty;
    editor.before(anchor).inst(Op::Load(Access::default()), ty, &[pointer]).into()
}
