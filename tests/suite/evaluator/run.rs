//! One run of a function.

use respin::internal::ir::*;

use super::{Choices, Machine, OBJECT, Stop, Val, fill, floats, integers, width};

type Outcome = Result<Val, Stop>;

/// What a function stores and returns.
pub fn observed(function: &Function) -> impl Iterator<Item = Value> {
    let insts = function[BlockId(0)].insts.iter();
    let effects = insts.filter(|&&inst| matches!(function[inst].op, Op::Store(_) | Op::Ret));
    effects.map(|&inst| function.operands(inst)[0])
}

pub fn run(
    machine: Machine,
    function: &Function,
    inputs: &[Val],
    choices: &mut Choices,
) -> Outcome {
    let settled = vec![None; function.inst_count()];
    let mut run = Run { machine, function, inputs, choices, settled, undefs: 0 };
    observed(function).map(|value| run.value(value)).collect::<Result<_, _>>().map(Val::List)
}

struct Run<'a> {
    machine: Machine<'a>,
    function: &'a Function,
    inputs: &'a [Val],
    choices: &'a mut Choices,
    /// The results that depend on no `undef`. The others are computed anew for each use.
    settled: Vec<Option<Val>>,
    undefs: u32,
}

fn constant(value: &Const) -> Val {
    if let Some(count) = value.ty.member_count() {
        return Val::List((0..count).map(|i| constant(&value.member(i).unwrap())).collect());
    }
    match value.kind {
        ConstKind::Int(bits) | ConstKind::Float(bits) => Val::Bits(bits),
        ConstKind::Zero => Val::Bits(0),
        ConstKind::Undef => Val::Undef,
        ConstKind::Poison => Val::Poison,
        _ => panic!("cannot evaluate {value:?}"),
    }
}

fn members(value: &Val) -> &[Val] {
    match value {
        Val::List(members) => members,
        _ => std::slice::from_ref(value),
    }
}

fn member_mut<'a>(whole: &'a mut Val, path: &[Val]) -> &'a mut Val {
    path.iter().fold(whole, |part, index| match (part, index) {
        (Val::List(members), &Val::Bits(index)) => &mut members[index as usize],
        _ => unreachable!(),
    })
}

impl Run<'_> {
    fn value(&mut self, value: Value) -> Outcome {
        let ty = self.function.type_of(value);
        match value.kind() {
            ValueKind::Param(index) => self.pick(ty, &self.inputs[index as usize], &Val::Undef),
            ValueKind::Const(id) => self.pick(ty, &constant(&self.function[id]), &Val::Undef),
            ValueKind::Inst(inst) => {
                if let Some(result) = &self.settled[inst.index()] {
                    return Ok(result.clone());
                }
                let before = self.undefs;
                let result = self.instruction(inst)?;
                if self.function[inst].op == Op::Freeze {
                    self.undefs = before;
                }
                if self.undefs == before {
                    self.settled[inst.index()] = Some(result.clone());
                }
                Ok(result)
            }
            ValueKind::Block(_) => unreachable!(),
        }
    }

    /// Chooses bits for each scalar that is `open`.
    fn pick(&mut self, ty: Type, value: &Val, open: &Val) -> Outcome {
        match value {
            Val::List(members) => {
                let picked =
                    (0..).zip(members).map(|(i, m)| self.pick(ty.member(i).unwrap(), m, open));
                picked.collect::<Result<_, _>>().map(Val::List)
            }
            _ if value != open => Ok(value.clone()),
            _ if width(ty) > 4 => Err(Stop::TooOpen),
            _ => {
                self.undefs += 1;
                Ok(Val::Bits(self.choices.choose(1 << width(ty))))
            }
        }
    }

    fn instruction(&mut self, inst: InstId) -> Outcome {
        let (function, Inst { op, ty, .. }) = (self.function, self.function[inst]);
        let operands = match op {
            Op::Call(_) => function.arguments(inst),
            Op::ShuffleVector => &function.operands(inst)[..2],
            _ => function.operands(inst),
        };
        let mut inputs = operands.iter().map(|&v| self.value(v)).collect::<Result<Vec<_>, _>>()?;
        let from = function.type_of(operands[0]);
        let lane = |index: &Val| match *index {
            Val::Bits(index) if index < from.lanes().unwrap().into() => Some(index as usize),
            _ => None,
        };
        Ok(match op {
            Op::Freeze => self.pick(ty, &inputs[0], &Val::Poison)?,
            Op::ExtractElement => {
                lane(&inputs[1]).map_or(Val::Poison, |i| members(&inputs[0])[i].clone())
            }
            Op::InsertElement if lane(&inputs[2]).is_none() => fill(ty, &mut |_| Val::Poison),
            Op::InsertElement | Op::InsertValue => {
                let mut whole = inputs[0].clone();
                *member_mut(&mut whole, &inputs[2..]) = inputs[1].clone();
                whole
            }
            Op::ExtractValue => member_mut(&mut inputs[0].clone(), &inputs[1..]).clone(),
            Op::ShuffleVector => self.shuffle(inst, inputs)?,
            Op::Cast(CastOp::BitCast) => self.bitcast(from, ty, &inputs[0])?,
            Op::Gep(source) => self.gep(inst, source, &inputs),
            Op::Select if !from.is_vector() && !ty.scalar().is_float() => match inputs[0] {
                Val::Bits(bit) => inputs.swap_remove(2 - bit as usize),
                _ => fill(ty, &mut |_| Val::Poison),
            },
            _ => match ty.lanes() {
                None => self.scalar(inst, from, ty, &inputs)?,
                Some(lanes) => {
                    let results = (0..lanes as usize).map(|i| {
                        let lane = |input| members(input)[i % members(input).len()].clone();
                        let inputs: Vec<Val> = inputs.iter().map(lane).collect();
                        self.scalar(inst, from.scalar(), ty.scalar(), &inputs)
                    });
                    Val::List(results.collect::<Result<_, _>>()?)
                }
            },
        })
    }

    /// As in LLVM's own folder, two copies of one lane are two uses of it.
    fn shuffle(&mut self, inst: InstId, mut inputs: Vec<Val>) -> Outcome {
        let (function, count) = (self.function, members(&inputs[0]).len());
        let operands = function.operands(inst);
        let mask = constant(function.as_const(operands[2]).unwrap());
        let mut lanes = Vec::new();
        for (place, entry) in members(&mask).iter().enumerate() {
            lanes.push(match *entry {
                Val::Bits(index) => {
                    let (side, lane) = (index as usize / count, index as usize % count);
                    if members(&mask)[..place].contains(entry) {
                        inputs[side] = self.value(operands[side])?;
                    }
                    members(&inputs[side])[lane].clone()
                }
                Val::Undef if !self.machine.mask_gives_poison => Val::Undef,
                _ => Val::Poison,
            });
        }
        self.pick(function[inst].ty, &Val::List(lanes), &Val::Undef)
    }

    fn scalar(&mut self, inst: InstId, from: Type, ty: Type, inputs: &[Val]) -> Outcome {
        use BinaryOp::*;
        let Inst { op, flags, .. } = self.function[inst];
        let name = match self.function.callee(inst) {
            Some(name) => name.as_str()["llvm.".len()..].rsplit_once('.').unwrap().0,
            None => op.keyword(),
        };
        if op == Op::Select {
            return Ok(match inputs[0] {
                Val::Bits(bit) => inputs[2 - bit as usize].clone(),
                _ => Val::Poison,
            });
        }
        if let Op::Binary(op @ (UDiv | SDiv | URem | SRem)) = op {
            let (least, minus_one) = (1 << (width(ty) - 1), u64::MAX >> (64 - width(ty)));
            let may_overflow = matches!(op, SDiv | SRem)
                && inputs[1] == Val::Bits(minus_one)
                && [Val::Poison, Val::Bits(least)].contains(&inputs[0]);
            if may_overflow || matches!(inputs[1], Val::Poison | Val::Bits(0)) {
                return Err(Stop::UndefinedBehaviour);
            }
        }
        if inputs.contains(&Val::Poison) {
            return Ok(fill(ty, &mut |_| Val::Poison));
        }
        if from.is_float() || ty.is_float() {
            if let Some(result) = self.reassociated(inst, inputs) {
                return result;
            }
            return floats::evaluate(name, op, flags, from, ty, inputs, self.choices);
        }
        let bits = |input: &Val| if let Val::Bits(bits) = *input { bits } else { unreachable!() };
        let inputs: Vec<u64> = inputs.iter().map(bits).collect();
        if op == Op::Cast(CastOp::AddrSpaceCast) {
            let tag = |ty: Type| u64::from(ty.address_space().unwrap()) << 48;
            return Ok(Val::Bits(inputs[0] ^ tag(from) ^ tag(ty)));
        }
        Ok(integers::evaluate(name, op, flags, width(from), width(ty), &inputs))
    }

    /// With `reassoc` on both, a scalar `(x op a) op b` may also be `x op (a op b)`.
    fn reassociated(&mut self, inst: InstId, inputs: &[Val]) -> Option<Outcome> {
        let (function, Inst { op, ty, flags, .. }) = (self.function, self.function[inst]);
        let inner = function.operands(inst)[0].as_inst()?;
        let is_allowed =
            function[inner].op == op && (function[inner].flags & flags).contains(Flags::REASSOC);
        (is_allowed && self.choices.choose(2) == 1).then(|| {
            let [x, a] = [0, 1].map(|i| self.value(function.operands(inner)[i]));
            let joined = floats::evaluate(
                op.keyword(),
                op,
                flags,
                ty,
                ty,
                &[a?, inputs[1].clone()],
                self.choices,
            )?;
            match x? {
                Val::Poison => Ok(Val::Poison),
                x => floats::evaluate(op.keyword(), op, flags, ty, ty, &[x, joined], self.choices),
            }
        })
    }

    /// As a store and a load, bit by bit.
    fn bitcast(&self, from: Type, to: Type, value: &Val) -> Outcome {
        if from == to || to.is_pointer() {
            return Ok(value.clone());
        }
        let big_endian = self.machine.layout.big_endian;
        let order =
            |width: u32| (0..width).map(move |i| if big_endian { width - 1 - i } else { i });
        let mut memory = Vec::new();
        for lane in members(value) {
            for place in order(width(from.scalar())) {
                memory.push(match *lane {
                    Val::Bits(bits) => Some(bits >> place & 1),
                    Val::Poison => None,
                    _ => return Err(Stop::TooOpen),
                });
            }
        }
        let mut memory = memory.into_iter();
        Ok(fill(to, &mut |ty| {
            let bits: Vec<_> =
                order(width(ty)).map(|place| Some(memory.next()?? << place)).collect();
            bits.into_iter().sum::<Option<u64>>().map_or(Val::Poison, Val::Bits)
        }))
    }

    fn gep(&self, inst: InstId, source: Type, inputs: &[Val]) -> Val {
        let (layout, flags) = (self.machine.layout, self.function[inst].flags);
        let Val::Bits(base) = inputs[0] else { return Val::Poison };
        let (mut address, mut ty) = (i128::from(base), Type::array(source, 0));
        for (input, &operand) in inputs.iter().zip(self.function.operands(inst)).skip(1) {
            let Val::Bits(index) = *input else { return Val::Poison };
            let index = integers::signed(index, width(self.function.type_of(operand)));
            let member = ty.member(index as u64).unwrap();
            let offset = match ty.struct_body() {
                Some(_) => layout.field_offsets(ty).unwrap()[index as usize].into(),
                None => index * i128::from(layout.alloc_size(member).unwrap()),
            };
            let is_inside = |address| u64::try_from(address).is_ok_and(|a| OBJECT.contains(&a));
            let leaves = offset != 0 && !(is_inside(address) && is_inside(address + offset));
            let wraps = offset < 0 || address + offset > u64::MAX.into();
            if flags.contains(Flags::INBOUNDS) && leaves || flags.contains(Flags::NUW) && wraps {
                return Val::Poison;
            }
            (address, ty) = (((address + offset) as u64).into(), member);
        }
        Val::Bits(address as u64)
    }
}
