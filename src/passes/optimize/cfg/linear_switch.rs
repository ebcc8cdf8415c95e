//! Turns a `switch` into arithmetic, when its cases differ only in a number that follows the case
//! in a straight line: a result, or how far the same values are shifted.

use super::remove_unreachable;
use super::switches::possible_cases;
use crate::analysis::{Cfg, KnownBits};
use crate::ir::*;
use crate::passes::optimize::PassState;

const MAX_PHIS: usize = 2;
const MAX_JOIN_EDGES: usize = 128;

/// What every case computes, but for the number.
#[derive(Clone, Copy)]
enum Form {
    Number,
    Shift(BinaryOp, Value),
    /// `llvm.fshl`, by the instruction that calls it.
    Funnel(InstId),
}

/// `base + step * case`
#[derive(Clone, Copy)]
struct Line {
    base: i64,
    step: i64,
}

pub fn convert(pass: &mut PassState) {
    let is_switch =
        |block: &Block| block.insts.last().is_some_and(|&last| pass.editor[last].op == Op::Switch);
    if !pass.editor.blocks.iter().any(is_switch) {
        return;
    }
    let cfg = Cfg::new(&pass.editor);
    let mut known = KnownBits::default();
    for &block in &cfg.order {
        let switch = pass.editor.terminator(block);
        if pass.editor[switch].op == Op::Switch {
            convert_switch(pass, &cfg, &mut known, block, switch);
        }
    }
    if pass.has_changed() {
        pass.editor.flush_blocks();
        remove_unreachable(pass);
    }
}

fn convert_switch(
    pass: &mut PassState,
    cfg: &Cfg,
    known: &mut KnownBits,
    block: BlockId,
    switch: InstId,
) -> Option<()> {
    let editor = &pass.editor;
    // Where each case meets the others, from which block, and what it computes on the way.
    let arm = |(case, target): (u64, BlockId)| {
        let mut code = pass.code(target).rev();
        let (branch, inst, more) = (code.next()?, code.next(), code.next());
        let is_arm = editor[branch].op == Op::Br
            && more.is_none()
            && cfg.predecessors(target).iter().all(|&from| from == block);
        Some(if is_arm {
            (editor.successors(target).next()?, case, target, inst)
        } else {
            (target, case, block, None)
        })
    };
    let arms: Vec<_> =
        possible_cases(editor, known, switch)?.into_iter().map(arm).collect::<Option<_>>()?;
    let join = arms[0].0;
    let phis: Vec<InstId> = editor.phis(join).collect();
    let is_small = phis.len() <= MAX_PHIS && cfg.predecessors(join).len() <= MAX_JOIN_EDGES;
    let is_harmless = |inst: InstId| pass.calls.is_speculatable(editor, inst);
    (is_small
        && arms.iter().any(|arm| arm.2 != arms[0].2)
        && arms.iter().all(|arm| arm.0 == join && arm.3.is_none_or(is_harmless)))
    .then_some(())?;

    let plan = |&phi: &InstId| {
        let value_from = |source| Some(editor.incoming(phi).find(|entry| entry.1 == source)?.0);
        let values: Vec<(u64, Value)> =
            arms.iter().map(|arm| Some((arm.1, value_from(arm.2)?))).collect::<Option<_>>()?;
        let is_own = |inst: InstId| arms.iter().any(|arm| arm.3 == Some(inst));
        let model = values.iter().find_map(|entry| entry.1.as_inst().filter(|&inst| is_own(inst)));
        let form = model.map_or(Some(Form::Number), |model| Form::of(editor, model))?;
        let points: Vec<_> = values
            .iter()
            .map(|&(case, value)| Some((case.try_into().ok()?, form.number(editor, value)?)))
            .collect::<Option<_>>()?;
        let width = i64::from(
            editor[phi].ty.scalar().int_width().filter(|&width| (8..=64).contains(&width))?,
        );
        let has = |number| points.iter().any(|point| point.1 == number);
        let is_in_range = match form {
            Form::Number => true,
            Form::Shift(..) => points.iter().all(|point| (0..width).contains(&point.1)),
            Form::Funnel(_) => {
                points.iter().all(|point| (0..=width).contains(&point.1)) && !(has(0) && has(width))
            }
        };
        Some((phi, form, Line::through(&points).filter(|_| is_in_range)?, has(width)))
    };
    let plans: Vec<_> = phis.iter().map(plan).collect::<Option<_>>()?;

    let target = pass.context.target();
    let editor = &mut pass.editor;
    let case = editor.operands(switch)[0];
    for (phi, form, line, reaches_width) in plans {
        let ty = editor[phi].ty;
        let mut builder = editor.before(switch);
        let value = match form {
            Form::Number => line.build(&mut builder, case, ty),
            Form::Shift(op, shifted) => {
                let amount = line.build(&mut builder, case, ty);
                builder.binary(op, shifted, amount)
            }
            Form::Funnel(model) => funnel(&mut builder, target, model, line, reaches_width, case),
        };
        let others = editor.incoming(phi).filter(|entry| entry.1 != block).chain([(value, block)]);
        let operands: Vec<Value> =
            others.flat_map(|(value, source)| [value, source.into()]).collect();
        editor.set_operands(phi, &operands);
    }
    editor[switch].op = Op::Br;
    editor.retain_attachments(switch, |attachment| attachment.0 == "llvm.loop");
    editor.set_operands(switch, &[join.into()]);
    Some(())
}

impl Form {
    fn of(function: &Function, inst: InstId) -> Option<Form> {
        if let Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)) =
            function[inst].op
        {
            return Some(Form::Shift(op, function.operands(inst)[0]));
        }
        // A case that passes one value on does not look at the other, which must not be poison.
        let is_defined = |value: &Value| match value.as_param() {
            Some(index) => function.signature.param_attributes[index as usize].has("noundef"),
            None => function.as_const(*value).and_then(Const::lane_int).is_some(),
        };
        let is_funnel =
            MathIntrinsic::from_name(function.callee(inst)?.as_str()) == Some(MathIntrinsic::Fshl);
        let &[high, low, _] = function.arguments(inst) else { return None };
        (is_funnel && (high == low || [high, low].iter().all(is_defined)))
            .then_some(Form::Funnel(inst))
    }

    /// The number with which this form gives `value`.
    fn number(self, function: &Function, value: Value) -> Option<i64> {
        let lane = |value| {
            let constant = function.as_const(value)?;
            Some(sign_extend(constant.lane_int()?, constant.ty.scalar().int_width()?))
        };
        let (op, fixed) = match self {
            Form::Number => return lane(value),
            Form::Shift(_, shifted) if value == shifted => return Some(0),
            Form::Shift(op, ref shifted) => (Op::Binary(op), std::slice::from_ref(shifted)),
            Form::Funnel(model) => match *function.operands(model) {
                [_, high, ..] if value == high => return Some(0),
                [_, _, low, _] if value == low => {
                    return function[model].ty.scalar().int_width().map(i64::from);
                }
                ref operands => (function[model].op, &operands[..3]),
            },
        };
        let inst = value.as_inst().filter(|&inst| function[inst].op == op)?;
        let (&amount, others) = function.operands(inst).split_last()?;
        let width = i64::from(function[inst].ty.scalar().int_width()?);
        lane(amount).filter(|amount| others == fixed && (0..width).contains(amount))
    }
}

impl Line {
    fn through(points: &[(i64, i64)]) -> Option<Line> {
        let &[(x0, y0), (x1, y1), ..] = points else { return None };
        let step = y1.checked_sub(y0)?.checked_div(x1 - x0)?;
        let base = y0.checked_sub(step.checked_mul(x0)?)?;
        let is_on = |&(x, y): &(i64, i64)| {
            step.checked_mul(x).and_then(|rise| rise.checked_add(base)) == Some(y)
        };
        points.iter().all(is_on).then_some(Line { base, step })
    }

    /// The number for `case`, in every lane of `ty`.
    fn build(self, builder: &mut Builder, case: Value, ty: Type) -> Value {
        let lane = ty.scalar();
        let resize = if builder.type_of(case).int_width() < lane.int_width() {
            CastOp::ZExt
        } else {
            CastOp::Trunc
        };
        let case = builder.cast(resize, case, lane);
        let (step, base) = (builder.int(lane, self.step), builder.int(lane, self.base));
        let rise = builder.binary(BinaryOp::Mul, case, step);
        let number = builder.binary(BinaryOp::Add, rise, base);
        if !ty.is_vector() {
            return number;
        }
        let (poison, first) =
            (builder.editor.constant(Const::poison(ty)), builder.int(Type::I32, 0));
        let single = builder.insert_element(poison, number, first);
        let mask = builder.editor.constant(Const::zero(ty.with_scalar(Type::I32)));
        builder.inst(Op::ShuffleVector, ty, &[single, poison, mask]).into()
    }
}

/// A funnel shift by the whole width is one to the right by nothing.
fn funnel(
    builder: &mut Builder,
    target: &Target,
    model: InstId,
    line: Line,
    reaches_width: bool,
    case: Value,
) -> Value {
    let (Inst { op, ty, .. }, mut operands) =
        (builder.editor[model], builder.editor.operands(model).to_vec());
    let mut line = line;
    if let (true, Some(name), Some(signature)) =
        (reaches_width, builder.editor.callee(model), op.signature())
    {
        let name = Symbol::new(&name.as_str().replacen("fshl", "fshr", 1));
        operands[0] = builder.editor.introduce(
            name,
            SignatureData::new(ty, signature.params()).intern(),
            target,
        );
        line = Line {
            base: i64::from(ty.scalar().int_width().unwrap_or(0)) - line.base,
            step: -line.step,
        };
    }
    operands[3] = line.build(builder, case, ty);
    builder.inst(op, ty, &operands).into()
}
