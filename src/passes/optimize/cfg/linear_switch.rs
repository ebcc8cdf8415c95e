//! Turns a `switch` into arithmetic, when its cases differ only in a number that follows the case
//! in a straight line: a result, or how far the same values are shifted.
//!
//! ```text
//! switch (i & 3) { case 0: r = x;       case 1: r = x << 8;
//!                  case 2: r = x << 16; case 3: r = x << 24; }    =>    r = x << (i & 3) * 8;
//! ```
//!
//! Known bits must leave the tested value only a few possibilities, so that no range check is needed.
//! Results that follow no line get no look-up table. A case holds one instruction at most, which has
//! no effect and is not convergent, so work-items that no longer diverge here cannot tell.

use super::remove_unreachable;
use super::switches::{PossibleCase, possible_cases};
use crate::analysis::{Cfg, KnownBits};
use crate::builtins::intrinsic_symbol;
use crate::ir::*;
use crate::passes::optimize::PassState;
use crate::passes::optimize::loop_hints::LOOP_ID;

/// Each phi gets arithmetic of its own.
const MAX_PHIS: usize = 2;
/// Each case is looked for among the entries of each phi.
const MAX_JOIN_EDGES: usize = 128;

pub fn convert(pass: &mut PassState) {
    let has_switch = pass.editor.terminators().any(|it| matches!(pass.editor[it].op, Op::Switch));
    // In a shader, what the cases lead to need not be their merge block.
    if !has_switch || pass.has_constructs() {
        return;
    }
    let graph = pass.graph();
    let mut known = KnownBits::default();
    for &block in &graph.cfg.order {
        if let Some(conversion) = Conversion::plan(pass, &graph.cfg, &mut known, block) {
            conversion.apply(&mut pass.editor, pass.context.target());
        }
    }
    if pass.has_changed() {
        pass.editor.flush_blocks();
        remove_unreachable(pass);
    }
}

/// How one value that the `switch` can see gets to the block where all cases meet.
struct CasePath {
    case: u64,
    join: BlockId,
    /// The last block before the join: the case's own, or that of the `switch`.
    source: BlockId,
    /// What it computes on the way.
    inst: Option<InstId>,
}

impl CasePath {
    fn follow(function: &Function, cfg: &Cfg, block: BlockId, case: PossibleCase) -> CasePath {
        let PossibleCase { value: case, target } = case;
        let mut backwards = function.code(target).rev();
        let next = backwards.next().and_then(|terminator| function.as_br(terminator));
        let inst = backwards.next();
        let is_short = backwards.next().is_none();
        match next {
            Some(join) if is_short && cfg.predecessors(target).iter().all(|&it| it == block) => {
                CasePath { case, join, source: target, inst }
            }
            _ => CasePath { case, join: target, source: block, inst: None },
        }
    }
}

struct Conversion {
    block: BlockId,
    tested: Value,
    join: BlockId,
    results: Vec<LinearResult>,
}

impl Conversion {
    fn plan(
        pass: &PassState,
        cfg: &Cfg,
        known: &mut KnownBits,
        block: BlockId,
    ) -> Option<Conversion> {
        let editor = &pass.editor;
        let switch = editor.as_switch(editor.terminator(block))?;
        let cases = possible_cases(editor, known, switch)?.into_iter();
        let paths: Vec<CasePath> =
            cases.map(|it| CasePath::follow(editor, cfg, block, it)).collect();
        let first = paths.first()?;
        let join = first.join;
        let phis = editor.phi_list(join);
        let is_harmless = |inst: InstId| pass.calls.is_speculatable(editor, inst);
        let is_candidate = phis.len() <= MAX_PHIS
            && cfg.predecessors(join).len() <= MAX_JOIN_EDGES
            && paths.iter().any(|path| path.source != first.source)
            && paths.iter().all(|path| path.join == join && path.inst.is_none_or(is_harmless));
        if !is_candidate {
            return None;
        }
        let results = phis.iter().map(|&phi| LinearResult::fit(editor, phi, &paths));
        let results: Vec<LinearResult> = results.collect::<Option<_>>()?;
        let has_funnel = results.iter().any(|result| matches!(result.formula, Formula::Funnel(_)));
        if has_funnel && !pass.capabilities().may_create(Intrinsics::FUNNEL_SHIFT) {
            return None;
        }
        Some(Conversion { block, tested: switch.value, join, results })
    }

    /// Leaves the blocks of the cases unreachable.
    fn apply(self, editor: &mut Editor, target: &Target) {
        let switch = editor.terminator(self.block);
        for result in self.results {
            let value = result.build(&mut editor.before(switch), target, self.tested);
            editor.replace_incoming(result.phi, &[self.block], value, self.block);
        }
        editor.make_branch(switch, self.join);
        editor.detach_all_but(switch, LOOP_ID);
    }
}

/// A phi of the join, as a formula whose number follows the case.
struct LinearResult {
    phi: InstId,
    formula: Formula,
    line: Line,
    /// Whether some case's number is the width of the result.
    reaches_width: bool,
}

impl LinearResult {
    fn fit(function: &Function, phi: InstId, paths: &[CasePath]) -> Option<LinearResult> {
        let width = lane_width(function[phi].ty).filter(|width| (8..=64).contains(width))?;
        let values = paths.iter().map(|path| function.incoming_from(phi, path.source));
        let values: Vec<Value> = values.collect::<Option<_>>()?;
        let is_of_a_case = |&inst: &InstId| paths.iter().any(|path| path.inst == Some(inst));
        let formula = match values.iter().filter_map(|value| value.as_inst()).find(is_of_a_case) {
            Some(model) => Formula::of(function, model)?,
            None => Formula::Number,
        };
        let mut points = Vec::with_capacity(paths.len());
        for (path, &value) in paths.iter().zip(&values) {
            let case = i64::try_from(path.case).ok()?;
            points.push(Point { case, number: formula.number_for(function, value)? });
        }
        let has_number = |number| points.iter().any(|point| point.number == number);
        let reaches_width = has_number(width);
        // The amount counts modulo the width, so one funnel shift cannot give both of its inputs.
        if matches!(formula, Formula::Funnel(_)) && reaches_width && has_number(0) {
            return None;
        }
        Some(LinearResult { phi, formula, line: Line::through(&points)?, reaches_width })
    }

    fn build(&self, builder: &mut Builder, target: &Target, case: Value) -> Value {
        let ty = builder.editor[self.phi].ty;
        match self.formula {
            Formula::Number => self.line.build(builder, case, ty),
            Formula::Shift { op, shifted } => {
                let amount = self.line.build(builder, case, ty);
                builder.binary(op, shifted, amount)
            }
            Formula::Funnel(Funnel { mut callee, signature, high, low }) => {
                let mut line = self.line;
                // fshl(high, low, n) = fshr(high, low, width - n), which also holds for the width.
                if self.reaches_width {
                    let declared = SignatureData::new(ty, signature.params()).intern();
                    let name = intrinsic_symbol(MathIntrinsic::Fshr.stem(), &[ty]);
                    callee = builder.editor.introduce(name, declared, target);
                    line = Line { base: lane_width(ty).unwrap_or(0) - line.base, step: -line.step };
                }
                let amount = line.build(builder, case, ty);
                builder.inst(Op::Call(signature), ty, &[callee, high, low, amount]).into()
            }
        }
    }
}

/// What every case computes, but for the number.
#[derive(Clone, Copy)]
enum Formula {
    /// The number itself.
    Number,
    /// A shift by the number.
    Shift {
        op: BinaryOp,
        shifted: Value,
    },
    Funnel(Funnel),
}

/// A call of `llvm.fshl`, but for its amount.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Funnel {
    callee: Value,
    signature: Signature,
    high: Value,
    low: Value,
}

impl Funnel {
    /// Also returns the amount.
    fn of(function: &Function, inst: InstId) -> Option<(Funnel, Value)> {
        let Op::Call(signature) = function[inst].op else { return None };
        if function.callee(inst)?.math_intrinsic() != Some(MathIntrinsic::Fshl) {
            return None;
        }
        let &[callee, high, low, amount] = function.operands(inst) else { return None };
        Some((Funnel { callee, signature, high, low }, amount))
    }
}

impl Formula {
    fn of(function: &Function, model: InstId) -> Option<Formula> {
        if let Some(Binary { op, left: shifted, .. }) = function.as_binary(model) {
            let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr);
            return is_shift.then_some(Formula::Shift { op, shifted });
        }
        let (funnel, _) = Funnel::of(function, model)?;
        // A case that passes one value on does not look at the other, which must not be poison.
        let is_defined = |value: Value| match value.as_param() {
            Some(index) => function.signature.param_attributes[index as usize].has("noundef"),
            None => function.as_const(value).and_then(Const::lane_int).is_some(),
        };
        let is_safe =
            funnel.high == funnel.low || is_defined(funnel.high) && is_defined(funnel.low);
        is_safe.then_some(Formula::Funnel(funnel))
    }

    /// The number with which this formula gives `value`.
    fn number_for(self, function: &Function, value: Value) -> Option<i64> {
        let width = lane_width(function.type_of(value))?;
        let amount = match self {
            Formula::Number => return signed_lane(function, value),
            Formula::Shift { shifted, .. } if value == shifted => return Some(0),
            Formula::Funnel(funnel) if value == funnel.high => return Some(0),
            Formula::Funnel(funnel) if value == funnel.low => return Some(width),
            Formula::Shift { op, shifted } => {
                let shift = function.as_binary(value.as_inst()?)?;
                (shift.op == op && shift.left == shifted).then_some(shift.right)
            }
            Formula::Funnel(funnel) => {
                let (own, amount) = Funnel::of(function, value.as_inst()?)?;
                (own == funnel).then_some(amount)
            }
        };
        signed_lane(function, amount?).filter(|amount| (0..width).contains(amount))
    }
}

fn lane_width(ty: Type) -> Option<i64> {
    ty.scalar().int_width().map(i64::from)
}

/// The number that a constant has in every lane.
fn signed_lane(function: &Function, value: Value) -> Option<i64> {
    let constant = function.as_const(value)?;
    Some(sign_extend(constant.lane_int()?, constant.ty.scalar().int_width()?))
}

#[derive(Clone, Copy)]
struct Point {
    case: i64,
    number: i64,
}

/// `number = base + step * case`
#[derive(Clone, Copy)]
struct Line {
    base: i64,
    step: i64,
}

impl Line {
    fn through(points: &[Point]) -> Option<Line> {
        let &[first, second, ..] = points else { return None };
        let step =
            second.number.checked_sub(first.number)?.checked_div(second.case - first.case)?;
        let line = Line { base: first.number.checked_sub(step.checked_mul(first.case)?)?, step };
        points.iter().all(|point| line.at(point.case) == Some(point.number)).then_some(line)
    }

    fn at(self, case: i64) -> Option<i64> {
        self.step.checked_mul(case)?.checked_add(self.base)
    }

    /// The number for `case`, in every lane of `ty`.
    fn build(self, builder: &mut Builder, case: Value, ty: Type) -> Value {
        let lane = ty.scalar();
        let is_narrower = builder.type_of(case).int_width() < lane.int_width();
        let case = builder.cast(if is_narrower { CastOp::ZExt } else { CastOp::Trunc }, case, lane);
        let step = builder.int(lane, self.step);
        let rise = builder.binary(BinaryOp::Mul, case, step);
        let base = builder.int(lane, self.base);
        let number = builder.binary(BinaryOp::Add, rise, base);
        if ty.is_vector() { builder.splat(number, ty) } else { number }
    }
}
