//! The calls that several work-items execute together.
//!
//! A work-group function must be reached by the whole work-group. A sub-group function works on the
//! lanes that are active, so that its result shows which those are.

use respin::internal::ir::Type;

use super::calls::Call;
use super::opencl::Builtin;
use super::run::{Run, Status};
use super::value::{fill, mask, poison, undef, width};
use super::{Halt, Val, floats, undefined};

#[derive(Clone, Copy)]
pub struct Collective {
    is_of_work_group: bool,
    kind: Kind,
}

#[derive(Clone, Copy)]
enum Kind {
    Barrier,
    All,
    Any,
    Elect,
    Ballot,
    /// The value of the lane that the second argument names.
    Broadcast,
    /// Combines the values of some lanes with the operation of this name.
    Combine(Span, &'static str),
}

/// Whose values a lane combines.
#[derive(Clone, Copy)]
enum Span {
    Everyone,
    UpToItself,
    BeforeItself,
}

impl Collective {
    pub fn of(call: &Call) -> Option<Collective> {
        let builtin = Builtin::of(call)?;
        let (is_of_work_group, name) = match builtin.name.split_once("_group_") {
            Some(("work", name)) => (true, name),
            Some(("sub", name)) => (false, name.trim_start_matches("non_uniform_")),
            _ if builtin.name == "barrier" => (true, "barrier"),
            _ => return None,
        };
        let result = call.result();
        let kind = match (name, &call.types[..]) {
            ("barrier", _) => Kind::Barrier,
            ("all", [Type::I32]) => Kind::All,
            ("any", [Type::I32]) => Kind::Any,
            ("elect", []) => Kind::Elect,
            ("ballot", [Type::I32]) if result.is_vector() => Kind::Ballot,
            ("broadcast" | "shuffle", [ty, _, ..]) if *ty == result => Kind::Broadcast,
            (_, [ty]) if *ty == result && !ty.is_vector() => {
                let (span, operation) = name.rsplit_once('_')?;
                let span = match span {
                    "reduce" => Span::Everyone,
                    "scan_inclusive" => Span::UpToItself,
                    "scan_exclusive" => Span::BeforeItself,
                    _ => return None,
                };
                Kind::Combine(span, builtin.operation(operation, result)?)
            }
            _ => return None,
        };
        Some(Collective { is_of_work_group, kind })
    }
}

/// A work-item that takes part in a call.
pub struct Lane {
    pub item: usize,
    /// Its number within the work-group or the sub-group.
    pub id: u64,
    pub call: Call,
}

impl Run<'_> {
    /// Executes the call at which these work-items wait.
    pub fn call_together(&mut self, items: &[usize]) -> Result<(), Halt> {
        let mut lanes = Vec::new();
        for &item in items {
            let status = std::mem::replace(&mut self.items[item].status, Status::Running);
            let Status::Waiting(call) = status else { unreachable!() };
            lanes.push(Lane { item, id: 0, call });
        }
        self.current = items[0];
        let collective = Collective::of(&lanes[0].call);
        let is_of_work_group = collective.is_some_and(|it| it.is_of_work_group);
        if is_of_work_group && lanes.len() < self.items.len() {
            return undefined("only a part of the work-group reaches this call");
        }
        let size = if is_of_work_group { self.items.len() } else { self.launch.sub_group_size };
        for lane in &mut lanes {
            lane.id = (lane.item % size) as u64;
        }
        for group in lanes.chunk_by(|a, b| a.item / size == b.item / size) {
            self.call_in_group(collective, group)?;
        }
        Ok(())
    }

    fn call_in_group(
        &mut self,
        collective: Option<Collective>,
        group: &[Lane],
    ) -> Result<(), Halt> {
        if let Some(Collective { kind: Kind::Barrier, .. }) = collective {
            let items: Vec<usize> = group.iter().map(|lane| lane.item).collect();
            self.races.barrier(&items);
        }
        for lane in group {
            self.current = lane.item;
            match collective {
                Some(collective) => {
                    let result = self.collective_result(collective, group, lane)?;
                    self.finish_call(result)?;
                }
                None => self.call_external(&lane.call, group)?,
            }
        }
        Ok(())
    }

    fn collective_result(
        &mut self,
        collective: Collective,
        group: &[Lane],
        own: &Lane,
    ) -> Result<Val, Halt> {
        let ty = own.call.result();
        match collective.kind {
            Kind::Barrier => Ok(Val::Poison),
            Kind::Elect => Ok(Val::Bits((own.id == group[0].id).into())),
            Kind::All | Kind::Any | Kind::Ballot => {
                let mut active = 0;
                let mut votes = 0;
                for lane in group {
                    match self.choices.settle(Type::I32, &lane.call.arguments[0])? {
                        Val::Bits(vote) => votes |= u64::from(vote != 0) << lane.id,
                        _ => return Ok(poison(ty)),
                    }
                    active |= 1 << lane.id;
                }
                let mut answer = match collective.kind {
                    Kind::All => (votes == active).into(),
                    Kind::Any => (votes != 0).into(),
                    _ => votes,
                };
                // Only the first element of a ballot has bits set.
                Ok(fill(ty, &mut |_| Val::Bits(std::mem::take(&mut answer))))
            }
            Kind::Broadcast => {
                let id = own.call.number(1)?;
                match group.iter().find(|lane| lane.id == id) {
                    Some(lane) => Ok(lane.call.arguments[0].clone()),
                    None if collective.is_of_work_group => {
                        undefined("a broadcast from no work-item")
                    }
                    None => Ok(undef(ty)),
                }
            }
            // The order of a sum of floats is the device's choice.
            Kind::Combine(_, "fadd" | "fmul") if self.is_source() && group.len() > 1 => {
                Ok(poison(ty))
            }
            Kind::Combine(span, operation) => {
                let takes_part = |lane: &&Lane| match span {
                    Span::Everyone => true,
                    Span::UpToItself => lane.id <= own.id,
                    Span::BeforeItself => lane.id < own.id,
                };
                let mut values =
                    group.iter().filter(takes_part).map(|it| it.call.arguments[0].clone());
                let mut combined = values.next().unwrap_or(identity(operation, ty));
                for value in values {
                    combined = self.apply(operation, ty, vec![combined, value])?;
                }
                Ok(combined)
            }
        }
    }
}

fn identity(operation: &str, ty: Type) -> Val {
    let all = mask(width(ty));
    Val::Bits(match operation {
        "mul" => 1,
        "and" | "umin" => all,
        "smin" => all >> 1,
        "smax" => all ^ all >> 1,
        "fmul" => floats::encode(ty, 1.0),
        "minnum" => floats::encode(ty, f64::INFINITY),
        "maxnum" => floats::encode(ty, f64::NEG_INFINITY),
        _ => 0,
    })
}
