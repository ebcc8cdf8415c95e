//! What the work-items of a work-group or a sub-group do together.
//!
//! Nearly all of these instructions have the builtin's arguments in their order, after the group and
//! the extent of a reduction or a scan. SPIR-V has a Boolean where OpenCL C has an `int`.

use rspirv::spirv::{Capability, GroupOperation, Op as Opcode};
use smallvec::SmallVec;

use super::arguments::Arguments;
use super::barriers::scope_of_group;
use super::grammar::{self, capability_of, opcode_of};
use super::ordering::scope_operand;
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::Word;
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::{Builtin, Extent, Handle, Operation, Scope};
use crate::ir::{IntPredicate, Type};

type Operands = SmallVec<[Word; 6]>;

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    use Operation::*;
    match call.builtin.operation() {
        SubGroupBlockRead | SubGroupBlockWrite => block_access(body, call),
        IntelShuffle | IntelShuffleXor | IntelShuffleUp | IntelShuffleDown => {
            let mut operands = Operands::new();
            for &argument in call.arguments {
                operands.push(body.term(argument)?.into());
            }
            grammar::emit(body, opcode_of(call.builtin)?, call.ty, &operands)
        }
        NonUniformBroadcast if body.function.as_int(call.arguments[1]).is_none() => {
            broadcast_from_variable_id(body, call).map(Some)
        }
        _ => collective(body, call).map(Some),
    }
}

/// The operand for the group in which a builtin takes place.
pub fn group_operand(body: &mut Body, builtin: Builtin) -> Word {
    scope_operand(body, scope_of_group(builtin.scope(None).unwrap_or(Scope::WorkGroup)))
}

fn collective(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    let BuiltinCall { builtin, ty, .. } = call;
    let operation = builtin.operation();
    let opcode = opcode_of(builtin)?;
    let extent = builtin.extent().map(group_operation);
    require_for(body, opcode, extent)?;
    check_cluster_size(body, call)?;

    let mut terms = SmallVec::<[Term; 4]>::new();
    for &argument in call.arguments {
        terms.push(body.term(argument)?);
    }
    if takes_predicate(operation) {
        let zero = body.int(Type::I32, 0);
        terms[0] = body.icmp(IntPredicate::Ne, terms[0], zero);
    }
    if operation == Operation::GroupBroadcast && terms.len() > 2 {
        // An id in two or three dimensions is a vector.
        let id_type = Type::vector(terms[1].ty, terms.len() as u32 - 1);
        terms[1] = body.assemble(id_type, &terms[1..]);
        terms.truncate(2);
    }
    let mut operands = Operands::from_elem(group_operand(body, builtin), 1);
    operands.extend(extent.map(|extent| Word::Literal(extent as u32)));
    operands.extend(terms.into_iter().map(Word::from));
    if !gives_predicate(operation) {
        return Ok(body.emit(opcode, ty, &operands));
    }
    let truth = body.emit(opcode, Type::I1, &operands);
    Ok(body.boolean_to_int(truth, ty, 1))
}

/// Before SPIR-V 1.5, a broadcast among the active work-items takes only a constant id. A shuffle
/// does the same with any id, for one lane at a time.
fn broadcast_from_variable_id(body: &mut Body, call: BuiltinCall) -> Result<Term> {
    if !body.allows(Capability::GroupNonUniformShuffle) {
        body.require_version((1, 5), "a broadcast from an id that is not constant")?;
        return collective(body, call);
    }
    body.require(Capability::GroupNonUniformShuffle)?;
    let [value, id] = body.terms(call.arguments)?;
    let group = group_operand(body, call.builtin);
    let shuffle = |body: &mut Body, scalar: Term| {
        body.emit(Opcode::GroupNonUniformShuffle, scalar.ty, &[group, scalar.into(), id.into()])
    };
    let Some(lane_count) = value.ty.lanes() else { return Ok(shuffle(body, value)) };
    let mut lanes = SmallVec::<[Term; 16]>::new();
    for index in 0..lane_count {
        let lane = body.lane(value, index);
        lanes.push(shuffle(body, lane));
    }
    Ok(body.assemble(value.ty, &lanes))
}

/// Declares the capability of an instruction, which may depend on its extent.
pub fn require_for(body: &mut Body, opcode: Opcode, extent: Option<GroupOperation>) -> Result {
    match extent {
        Some(GroupOperation::ClusteredReduce) => body.require(Capability::GroupNonUniformClustered),
        _ => body.require(capability_of(opcode)),
    }
}

fn check_cluster_size(body: &Body, call: BuiltinCall) -> Result {
    let size = match (call.builtin.operation(), call.builtin.extent(), call.arguments) {
        (Operation::SubGroupRotate, _, &[_, _, size]) => size,
        (_, Some(Extent::ClusteredReduce), &[_, size]) => size,
        _ => return Ok(()),
    };
    if body.function.as_int(size).is_some_and(u64::is_power_of_two) {
        return Ok(());
    }
    let name = call.builtin.name();
    Err(Refusal::new(format!("the cluster size of `{name}` must be a constant power of two")))
}

fn group_operation(extent: Extent) -> GroupOperation {
    match extent {
        Extent::Reduce => GroupOperation::Reduce,
        Extent::InclusiveScan => GroupOperation::InclusiveScan,
        Extent::ExclusiveScan => GroupOperation::ExclusiveScan,
        Extent::ClusteredReduce => GroupOperation::ClusteredReduce,
    }
}

fn takes_predicate(operation: Operation) -> bool {
    operation == Operation::Ballot || combines_predicates(operation)
}

fn gives_predicate(operation: Operation) -> bool {
    use Operation::*;
    matches!(operation, Elect | NonUniformAllEqual | InverseBallot | BallotBitExtract)
        || combines_predicates(operation)
}

fn combines_predicates(operation: Operation) -> bool {
    use Operation::*;
    matches!(operation, GroupAll | GroupAny | NonUniformAll | NonUniformAny)
        || matches!(operation, GroupLogicalAnd | GroupLogicalOr | GroupLogicalXor)
        || matches!(operation, NonUniformLogicalAnd | NonUniformLogicalOr | NonUniformLogicalXor)
}

/// Intel's reads and writes of a block, in a buffer or in an image.
fn block_access(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    let writes = call.builtin.operation() == Operation::SubGroupBlockWrite;
    let mut arguments = Arguments::of(call);
    let is_in_buffer = call.builtin.params().first().is_some_and(|it| it.pointee().is_some());
    let mut operands = Operands::new();
    let opcode = if is_in_buffer {
        let element = call.builtin.element().ok_or_else(|| arguments.mistyped())?;
        operands.push(arguments.pointer(body, element.ty())?.into());
        opcode_of(call.builtin)?
    } else {
        operands.push(arguments.handle(body, |it| matches!(it, Handle::Image(_)))?.into());
        operands.push(arguments.term(body)?.into());
        if writes {
            Opcode::SubgroupImageBlockWriteINTEL
        } else {
            Opcode::SubgroupImageBlockReadINTEL
        }
    };
    if writes {
        operands.push(arguments.term(body)?.into());
    }
    grammar::emit(body, opcode, call.ty, &operands)
}
