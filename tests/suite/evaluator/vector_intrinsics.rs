//! The intrinsics that combine or move lanes, access memory under a mask, or have two results.

use respin::internal::ir::{Flags, Op, Type};

use super::accesses::Address;
use super::calls::Call;
use super::compute::Operation;
use super::run::Run;
use super::{Halt, Val, too_open};

impl Run<'_> {
    /// The result, unless the intrinsic is none of these.
    pub fn call_vector_intrinsic(&mut self, name: &str, call: &Call) -> Result<Option<Val>, Halt> {
        let result = match name {
            _ if let Some(step) = name.strip_prefix("vector.reduce.") => self.reduce(step, call)?,
            _ if let Some(access) = name.strip_prefix("masked.") => self.masked(access, call)?,
            "vector.reverse" => {
                Val::List(call.arguments[0].members().iter().rev().cloned().collect())
            }
            "vector.extract" => {
                let lanes = &call.arguments[0].members()[call.number(1)? as usize..];
                Val::List(lanes[..call.result().lanes().unwrap() as usize].to_vec())
            }
            "vector.insert" => {
                let mut lanes = call.arguments[0].members().to_vec();
                let part = call.arguments[1].members();
                lanes[call.number(2)? as usize..][..part.len()].clone_from_slice(part);
                Val::List(lanes)
            }
            "get.active.lane.mask" => {
                let [base, count] = [call.number(0)?, call.number(1)?].map(u128::from);
                let lanes = 0..u128::from(call.result().lanes().unwrap());
                Val::List(lanes.map(|lane| Val::Bits((base + lane < count).into())).collect())
            }
            "frexp" => self.two_results(["frexp.fraction", "frexp.exponent"], call)?,
            "modf" => self.two_results(["modf.fraction", "trunc"], call)?,
            _ if name.ends_with("overflow") && call.types[0].is_vector() => {
                self.overflow_of_lanes(name, call)?
            }
            _ => return Ok(None),
        };
        Ok(Some(result))
    }

    /// From the left. A start value is the first argument.
    fn reduce(&mut self, step: &str, call: &Call) -> Result<Val, Halt> {
        let step = match step {
            "fmin" => "minnum",
            "fmax" => "maxnum",
            "fminimum" => "minimum",
            "fmaximum" => "maximum",
            other => other,
        };
        let mut terms = call.arguments.iter().flat_map(Val::members).cloned();
        let first = terms.next().unwrap();
        terms.try_fold(first, |result, term| self.apply(step, call.result(), vec![result, term]))
    }

    fn two_results(&mut self, names: [&str; 2], call: &Call) -> Result<Val, Halt> {
        let mut results = Vec::new();
        for (index, name) in (0..).zip(names) {
            let result = call.result().member(index).unwrap();
            let operands = &call.types;
            let operation =
                Operation { name, op: Op::Nop, flags: Flags::empty(), operands, result };
            results.push(self.compute(operation, call.arguments.clone())?);
        }
        Ok(Val::List(results))
    }

    fn overflow_of_lanes(&mut self, name: &str, call: &Call) -> Result<Val, Halt> {
        use respin::internal::ir::TypeKind::Struct;
        let lane = call.types[0].scalar();
        let result = Type::new(Struct { fields: &[lane, Type::I1], packed: false });
        let operation =
            Operation { name, op: Op::Nop, flags: Flags::empty(), operands: &[lane; 2], result };
        let mut values = Vec::new();
        let mut overflows = Vec::new();
        for (a, b) in call.arguments[0].members().iter().zip(call.arguments[1].members()) {
            let pair = self.compute(operation, vec![a.clone(), b.clone()])?;
            values.push(pair.members()[0].clone());
            overflows.push(pair.members()[1].clone());
        }
        Ok(Val::List(vec![Val::List(values), Val::List(overflows)]))
    }

    /// A load ends with its mask and the lanes for where that is false; a store with its mask.
    fn masked(&mut self, access: &str, call: &Call) -> Result<Val, Halt> {
        let is_load = call.result() != Type::VOID;
        let last = call.arguments.len() - 1;
        let (data, pointer, mask) = if is_load { (last, 0, last - 1) } else { (0, 1, last) };
        let element = call.types[data].scalar();
        let size = self.layout().store_size(element).unwrap();
        let mut lanes = call.arguments[data].members().to_vec();
        let mut active_count = 0;
        for (index, lane) in lanes.iter_mut().enumerate() {
            match call.arguments[mask].members()[index] {
                Val::Bits(0) => continue,
                Val::Bits(_) => {}
                _ => return too_open("a mask with poison or undef"),
            }
            let pointers = call.arguments[pointer].members();
            let (mut address, steps) = match access {
                "gather" | "scatter" => (pointers[index].clone(), 0),
                "load" | "store" => (pointers[0].clone(), index as u64),
                _ => (pointers[0].clone(), active_count),
            };
            if let Val::Pointer(pointer) = &mut address {
                pointer.address = pointer.address.wrapping_add(steps * size);
            }
            let at = Address::new(&address, call.types[pointer].scalar());
            if is_load {
                *lane = self.load(at, element)?;
            } else {
                self.store(at, element, lane)?;
            }
            active_count += 1;
        }
        Ok(if is_load { Val::List(lanes) } else { Val::Poison })
    }
}
