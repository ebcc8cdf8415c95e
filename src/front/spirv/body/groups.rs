//! Work-group and sub-group operations, and asynchronous copies.

use rspirv::spirv::{GroupOperation, Op as Code, Scope as SpirvScope};

use super::calls::{ParamTraits, SIGNED, UNSIGNED};
use super::*;
use crate::builtins::Scope;

/// A reduction or a scan.
struct GroupArithmetic {
    /// Whether the whole group takes part.
    is_uniform: bool,
    /// The last word of the builtin's name.
    operation: &'static str,
    traits: ParamTraits,
}

impl BodyTranslator<'_> {
    pub(super) fn group(&mut self) -> Option<Yield> {
        use Code::*;
        if let Some(arithmetic) = GroupArithmetic::of(self.inst.code) {
            return yields(self.group_arithmetic(arithmetic));
        }
        yields(match self.inst.code {
            GroupAll => self.group_value("all"),
            GroupAny => self.group_value("any"),
            GroupBroadcast => self.group_value("broadcast"),
            GroupNonUniformElect => self.sub_group_mask("elect", SIGNED),
            GroupNonUniformAll => self.sub_group_value("non_uniform_all"),
            GroupNonUniformAny => self.sub_group_value("non_uniform_any"),
            GroupNonUniformAllEqual => self.sub_group_value("non_uniform_all_equal"),
            GroupNonUniformBroadcast => self.sub_group_value("non_uniform_broadcast"),
            GroupNonUniformBroadcastFirst => self.sub_group_value("broadcast_first"),
            GroupNonUniformBallot => self.sub_group_mask("ballot", SIGNED),
            GroupNonUniformInverseBallot => self.sub_group_mask("inverse_ballot", UNSIGNED),
            GroupNonUniformBallotBitExtract => self.sub_group_mask("ballot_bit_extract", UNSIGNED),
            GroupNonUniformBallotFindLSB => self.sub_group_mask("ballot_find_lsb", UNSIGNED),
            GroupNonUniformBallotFindMSB => self.sub_group_mask("ballot_find_msb", UNSIGNED),
            GroupNonUniformBallotBitCount => self.ballot_count(),
            GroupNonUniformShuffle => self.sub_group_value("shuffle"),
            GroupNonUniformShuffleXor => self.sub_group_value("shuffle_xor"),
            GroupNonUniformShuffleUp => self.sub_group_value("shuffle_up"),
            GroupNonUniformShuffleDown => self.sub_group_value("shuffle_down"),
            GroupNonUniformRotateKHR => self.rotate(),
            SubgroupShuffleINTEL => self.intel_shuffle(""),
            SubgroupShuffleDownINTEL => self.intel_shuffle("_down"),
            SubgroupShuffleUpINTEL => self.intel_shuffle("_up"),
            SubgroupShuffleXorINTEL => self.intel_shuffle("_xor"),
            SubgroupBlockReadINTEL | SubgroupImageBlockReadINTEL => self.intel_block(false),
            SubgroupBlockWriteINTEL | SubgroupImageBlockWriteINTEL => self.intel_block(true),
            GroupAsyncCopy => self.async_copy(),
            GroupWaitEvents => self.wait_events(),
            _ => return None,
        })
    }

    /// The group that the first operand names.
    pub(super) fn execution_scope(&mut self) -> Result<Scope> {
        let scope = self.operand(0)?;
        match self.editor.as_int(scope).and_then(|scope| SpirvScope::from_u32(scope as u32)) {
            Some(SpirvScope::Workgroup) => Ok(Scope::WorkGroup),
            Some(SpirvScope::Subgroup) => Ok(Scope::SubGroup),
            _ => Err(unsupported!("{} for other than a work-group or a sub-group", self.inst)),
        }
    }

    fn require_group(&mut self, wanted: Scope) -> Result {
        match self.execution_scope()? {
            group if group == wanted => Ok(()),
            group => Err(unsupported!("{} for a {}", self.inst, group.name())),
        }
    }

    /// An operation on a value, and perhaps on the id of a work-item.
    fn group_value(&mut self, operation: &str) -> Result<Value> {
        let group = self.execution_scope()?;
        let value = self.operand(1)?;
        let indices = self.indices(group)?;
        self.by_lane(&format!("{}_{operation}", prefix(group)), value, SIGNED, &indices)
    }

    /// The same, where only sub-groups have the builtin.
    fn sub_group_value(&mut self, operation: &str) -> Result<Value> {
        self.require_group(Scope::SubGroup)?;
        self.group_value(operation)
    }

    /// An operation whose operand, if it has one, is a predicate or a whole ballot.
    fn sub_group_mask(&mut self, operation: &str, traits: ParamTraits) -> Result<Value> {
        self.require_group(Scope::SubGroup)?;
        let mut arguments = Vec::from_iter(self.operands(1)?.first().map(|&own| (own, traits)));
        arguments.extend(self.indices(Scope::SubGroup)?);
        self.call_with_ints(&format!("sub_group_{operation}"), self.result()?, &arguments)
    }

    fn rotate(&mut self) -> Result<Value> {
        self.require_group(Scope::SubGroup)?;
        let value = self.operand(1)?;
        let mut rest = vec![(self.operand_resized(2, Type::I32)?, SIGNED)];
        if self.inst.operands.len() == 3 {
            return self.by_lane("sub_group_rotate", value, SIGNED, &rest);
        }
        rest.push((self.operand_resized(3, Type::I32)?, UNSIGNED));
        self.by_lane("sub_group_clustered_rotate", value, SIGNED, &rest)
    }

    /// The operands after the value, with one argument for each dimension of an id.
    fn indices(&mut self, group: Scope) -> Result<Vec<(Value, ParamTraits)>> {
        let ty = if group == Scope::WorkGroup { self.size_type() } else { Type::I32 };
        let mut indices = Vec::new();
        for index in self.operands(2)? {
            let index = self.resize(index, ty, false)?;
            indices.extend(self.lanes_of(index)?.into_iter().map(|lane| (lane, UNSIGNED)));
        }
        Ok(indices)
    }

    /// These builtins take scalars, and SPIR-V's instructions vectors too.
    fn by_lane(
        &mut self,
        name: &str,
        value: Value,
        traits: ParamTraits,
        rest: &[(Value, ParamTraits)],
    ) -> Result<Value> {
        let ty = self.result()?;
        let mut results = Vec::new();
        for lane in self.lanes_of(value)? {
            let arguments = [&[(lane, traits)], rest].concat();
            results.push(self.call_with_ints(name, ty.scalar(), &arguments)?);
        }
        if self.inst.code != Code::GroupNonUniformAllEqual {
            return self.assemble(ty, &results);
        }
        let mut are_all_equal = results[0];
        for &is_equal in &results[1..] {
            are_all_equal = self.binary(BinaryOp::And, are_all_equal, is_equal);
        }
        Ok(are_all_equal)
    }

    /// Calls a builtin that has an `int` where SPIR-V has a Boolean.
    fn call_with_ints(
        &mut self,
        name: &str,
        ty: Type,
        arguments: &[(Value, ParamTraits)],
    ) -> Result<Value> {
        let mut arguments = arguments.to_vec();
        if let Some((first, _)) = arguments.first_mut()
            && self.type_of(*first) == Type::I1
        {
            *first = self.resize(*first, Type::I32, false)?;
        }
        let value = self.builtin(name, if ty == Type::I1 { Type::I32 } else { ty }, &arguments)?;
        if ty == Type::I1 { self.compare_with(IntPredicate::Ne, value, 0) } else { Ok(value) }
    }

    fn group_arithmetic(&mut self, arithmetic: GroupArithmetic) -> Result<Value> {
        let GroupArithmetic { is_uniform, operation, traits } = arithmetic;
        if !is_uniform {
            self.require_group(Scope::SubGroup)?;
        }
        let group = self.execution_scope()?;
        // Only work-groups have uniform builtins beyond these three.
        let has_uniform = group == Scope::WorkGroup || matches!(operation, "add" | "min" | "max");
        let uniformity = if is_uniform && has_uniform { "" } else { "non_uniform_" };
        let mut rest = Vec::new();
        let extent = match self.inst.choice(1, GroupOperation::from_u32)? {
            GroupOperation::Reduce => format!("{uniformity}reduce"),
            GroupOperation::InclusiveScan => format!("{uniformity}scan_inclusive"),
            GroupOperation::ExclusiveScan => format!("{uniformity}scan_exclusive"),
            GroupOperation::ClusteredReduce => {
                rest.push((self.operand_resized(3, Type::I32)?, UNSIGNED));
                "clustered_reduce".into()
            }
            other => return Err(unsupported!("the group operation {other:?}")),
        };
        let value = self.operand(2)?;
        self.by_lane(&format!("{}_{extent}_{operation}", prefix(group)), value, traits, &rest)
    }

    fn ballot_count(&mut self) -> Result<Value> {
        self.require_group(Scope::SubGroup)?;
        let name = match self.inst.choice(1, GroupOperation::from_u32)? {
            GroupOperation::Reduce => "sub_group_ballot_bit_count",
            GroupOperation::InclusiveScan => "sub_group_ballot_inclusive_scan",
            GroupOperation::ExclusiveScan => "sub_group_ballot_exclusive_scan",
            other => return Err(unsupported!("the group operation {other:?}")),
        };
        let ballot = self.operand(2)?;
        let count = self.builtin(name, Type::I32, &[(ballot, UNSIGNED)])?;
        self.resize(count, self.result()?, false)
    }

    fn intel_shuffle(&mut self, suffix: &str) -> Result<Value> {
        let mut arguments: Vec<_> = self.operands(0)?.iter().map(|&own| (own, SIGNED)).collect();
        let last = arguments.len() - 1;
        arguments[last] = (self.operand_resized(last, Type::I32)?, UNSIGNED);
        self.builtin(&format!("intel_sub_group_shuffle{suffix}"), self.result()?, &arguments)
    }

    fn intel_block(&mut self, writes: bool) -> Result<Value> {
        let mut places = self.operands(0)?;
        let data = if writes { places.pop() } else { None };
        let ty = match data {
            Some(data) => self.type_of(data),
            None => self.result()?,
        };
        let mut arguments = match places[..] {
            [image, coordinate] => vec![(image, SIGNED), (coordinate, SIGNED)],
            _ if writes => vec![(self.address(0, ty.scalar())?, UNSIGNED)],
            _ => vec![(self.address(0, ty.scalar())?, UNSIGNED.constant())],
        };
        arguments.extend(data.map(|data| (data, UNSIGNED)));
        let width = match ty.scalar() {
            Type::I8 => "_uc",
            Type::I16 => "_us",
            Type::I64 => "_ul",
            _ => "",
        };
        let lanes = ty.lanes().map(|lanes| lanes.to_string()).unwrap_or_default();
        let (verb, result) = if writes { ("write", Type::VOID) } else { ("read", ty) };
        self.builtin(&format!("intel_sub_group_block_{verb}{width}{lanes}"), result, &arguments)
    }

    fn async_copy(&mut self) -> Result<Value> {
        self.require_group(Scope::WorkGroup)?;
        let target = self.operand(1)?;
        let (element, _) = self.target_of(target)?;
        let source = self.address(2, element)?;
        let count = self.operand_resized(3, self.size_type())?;
        let stride = self.operand_resized(4, self.size_type())?;
        let event = self.operand(5)?;
        let mut arguments = vec![(target, SIGNED), (source, SIGNED.constant()), (count, UNSIGNED)];
        let is_strided = self.editor.as_int(stride) != Some(1);
        if is_strided {
            arguments.push((stride, UNSIGNED));
        }
        let ty = self.result()?;
        arguments.push((self.coerce(event, ty)?, SIGNED));
        let name =
            if is_strided { "async_work_group_strided_copy" } else { "async_work_group_copy" };
        self.builtin(name, ty, &arguments)
    }

    fn wait_events(&mut self) -> Result<Value> {
        self.require_group(Scope::WorkGroup)?;
        let count = self.operand_resized(1, Type::I32)?;
        let events = self.operand(2)?;
        self.builtin("wait_group_events", Type::VOID, &[(count, SIGNED), (events, SIGNED)])
    }
}

/// How the names of a group's builtins start.
pub fn prefix(group: Scope) -> &'static str {
    match group {
        Scope::WorkGroup => "work_group",
        Scope::SubGroup => "sub_group",
    }
}

impl GroupArithmetic {
    fn of(code: Code) -> Option<GroupArithmetic> {
        use Code::*;
        let (is_uniform, operation, traits) = match code {
            GroupIAdd | GroupFAdd => (true, "add", SIGNED),
            GroupSMin | GroupFMin => (true, "min", SIGNED),
            GroupSMax | GroupFMax => (true, "max", SIGNED),
            GroupUMin => (true, "min", UNSIGNED),
            GroupUMax => (true, "max", UNSIGNED),
            GroupIMulKHR | GroupFMulKHR => (true, "mul", SIGNED),
            GroupBitwiseAndKHR => (true, "and", SIGNED),
            GroupBitwiseOrKHR => (true, "or", SIGNED),
            GroupBitwiseXorKHR => (true, "xor", SIGNED),
            GroupLogicalAndKHR => (true, "logical_and", SIGNED),
            GroupLogicalOrKHR => (true, "logical_or", SIGNED),
            GroupLogicalXorKHR => (true, "logical_xor", SIGNED),
            GroupNonUniformIAdd | GroupNonUniformFAdd => (false, "add", SIGNED),
            GroupNonUniformIMul | GroupNonUniformFMul => (false, "mul", SIGNED),
            GroupNonUniformSMin | GroupNonUniformFMin => (false, "min", SIGNED),
            GroupNonUniformSMax | GroupNonUniformFMax => (false, "max", SIGNED),
            GroupNonUniformUMin => (false, "min", UNSIGNED),
            GroupNonUniformUMax => (false, "max", UNSIGNED),
            GroupNonUniformBitwiseAnd => (false, "and", SIGNED),
            GroupNonUniformBitwiseOr => (false, "or", SIGNED),
            GroupNonUniformBitwiseXor => (false, "xor", SIGNED),
            GroupNonUniformLogicalAnd => (false, "logical_and", SIGNED),
            GroupNonUniformLogicalOr => (false, "logical_or", SIGNED),
            GroupNonUniformLogicalXor => (false, "logical_xor", SIGNED),
            _ => return None,
        };
        Some(GroupArithmetic { is_uniform, operation, traits })
    }
}
