//! Work-group and sub-group operations, and asynchronous copies.

use rspirv::spirv::{GroupOperation, Op as Code, Scope};

use super::calls::{ParamTraits, SIGNED, UNSIGNED};
use super::*;

impl BodyTranslator<'_> {
    pub(super) fn group(&mut self) -> Option<Yield> {
        use Code::*;
        if let Some((is_uniform, name, traits)) = arithmetic(self.inst.code) {
            return yields(self.group_arithmetic(is_uniform, name, traits));
        }
        yields(match self.inst.code {
            GroupAll => self.collective("all", SIGNED),
            GroupAny => self.collective("any", SIGNED),
            GroupBroadcast => self.collective("broadcast", SIGNED),
            GroupNonUniformElect => self.collective("elect", SIGNED),
            GroupNonUniformAll => self.collective("non_uniform_all", SIGNED),
            GroupNonUniformAny => self.collective("non_uniform_any", SIGNED),
            GroupNonUniformAllEqual => self.collective("non_uniform_all_equal", SIGNED),
            GroupNonUniformBroadcast => self.collective("non_uniform_broadcast", SIGNED),
            GroupNonUniformBroadcastFirst => self.collective("broadcast_first", SIGNED),
            GroupNonUniformBallot => self.collective("ballot", SIGNED),
            GroupNonUniformInverseBallot => self.collective("inverse_ballot", UNSIGNED),
            GroupNonUniformBallotBitExtract => self.collective("ballot_bit_extract", UNSIGNED),
            GroupNonUniformBallotFindLSB => self.collective("ballot_find_lsb", UNSIGNED),
            GroupNonUniformBallotFindMSB => self.collective("ballot_find_msb", UNSIGNED),
            GroupNonUniformBallotBitCount => self.ballot_count(),
            GroupNonUniformShuffle => self.collective("shuffle", SIGNED),
            GroupNonUniformShuffleXor => self.collective("shuffle_xor", SIGNED),
            GroupNonUniformShuffleUp => self.collective("shuffle_up", SIGNED),
            GroupNonUniformShuffleDown => self.collective("shuffle_down", SIGNED),
            GroupNonUniformRotateKHR if self.inst.operands.len() > 3 => {
                self.collective("clustered_rotate", SIGNED)
            }
            GroupNonUniformRotateKHR => self.collective("rotate", SIGNED),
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

    /// `work_group` or `sub_group`, by an operand that is an execution scope.
    pub(super) fn group_name(&mut self, index: usize) -> Result<&'static str> {
        let scope = self.operand(index)?;
        match self.editor.as_int(scope).and_then(|scope| Scope::from_u32(scope as u32)) {
            Some(Scope::Workgroup) => Ok("work_group"),
            Some(Scope::Subgroup) => Ok("sub_group"),
            _ => Err(unsupported!("{} for other than a work-group or a sub-group", self.inst)),
        }
    }

    fn require_group(&mut self, wanted: &str) -> Result {
        match self.group_name(0)? {
            group if group == wanted => Ok(()),
            group => Err(unsupported!("{} for a {}", self.inst, group.replace('_', "-"))),
        }
    }

    /// An operation on a value, if any, and on indices of invocations or bits.
    fn collective(&mut self, operation: &str, traits: ParamTraits) -> Result<Value> {
        if !matches!(operation, "all" | "any" | "broadcast") {
            self.require_group("sub_group")?;
        }
        let group = self.group_name(0)?;
        let values = self.operands(1)?;
        let name = format!("{group}_{operation}");
        let index_type = if group == "work_group" { self.size_type() } else { Type::I32 };
        let mut indices = Vec::new();
        for &value in values.iter().skip(1) {
            let value = self.resize(value, index_type, false)?;
            let traits = SIGNED.signed(operation.ends_with("rotate") && indices.is_empty());
            indices.extend(self.lanes_of(value)?.into_iter().map(|lane| (lane, traits)));
        }
        match values.first() {
            None => self.call_with_ints(&name, self.result()?, &[]),
            Some(&value) if operation.contains("ballot") => self.call_with_ints(
                &name,
                self.result()?,
                &[&[(value, traits)], &indices[..]].concat(),
            ),
            Some(&value) => self.by_lane(&name, (value, traits), &indices),
        }
    }

    /// These builtins take scalars, and SPIR-V's instructions vectors too.
    fn by_lane(
        &mut self,
        name: &str,
        value: (Value, ParamTraits),
        rest: &[(Value, ParamTraits)],
    ) -> Result<Value> {
        let ty = self.result()?;
        let mut results = Vec::new();
        for lane in self.lanes_of(value.0)? {
            let arguments = [&[(lane, value.1)], rest].concat();
            results.push(self.call_with_ints(name, ty.scalar(), &arguments)?);
        }
        if self.inst.code == Code::GroupNonUniformAllEqual {
            let first = results[0];
            return Ok(results[1..]
                .iter()
                .fold(first, |all, &own| self.binary(BinaryOp::And, all, own)));
        }
        self.assemble(ty, &results)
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

    fn group_arithmetic(
        &mut self,
        is_uniform: bool,
        operation: &str,
        traits: ParamTraits,
    ) -> Result<Value> {
        let group = self.group_name(0)?;
        let mut rest = Vec::new();
        let prefix = if is_uniform { "" } else { "non_uniform_" };
        // Only work-groups have uniform builtins beyond these three.
        let is_basic = matches!(operation, "add" | "min" | "max");
        let prefix = if group == "sub_group" && !is_basic { "non_uniform_" } else { prefix };
        if !is_uniform {
            self.require_group("sub_group")?;
        }
        let kind = match self.inst.choice(1, GroupOperation::from_u32)? {
            GroupOperation::Reduce => format!("{prefix}reduce"),
            GroupOperation::InclusiveScan => format!("{prefix}scan_inclusive"),
            GroupOperation::ExclusiveScan => format!("{prefix}scan_exclusive"),
            GroupOperation::ClusteredReduce => {
                rest.push((self.operand_resized(3, Type::I32)?, UNSIGNED));
                "clustered_reduce".into()
            }
            other => return Err(unsupported!("the group operation {other:?}")),
        };
        let value = self.operand(2)?;
        self.by_lane(&format!("{group}_{kind}_{operation}"), (value, traits), &rest)
    }

    fn ballot_count(&mut self) -> Result<Value> {
        self.require_group("sub_group")?;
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
        let values = self.operands(0)?;
        let (data, places) = values.split_last().filter(|_| writes).unzip();
        let ty = data.map_or_else(|| self.result(), |&data| Ok(self.type_of(data)))?;
        let mut arguments = match places.unwrap_or(&values) {
            &[image, coordinate] => vec![(image, SIGNED), (coordinate, SIGNED)],
            _ if writes => vec![(self.address(0, ty.scalar())?, UNSIGNED)],
            _ => vec![(self.address(0, ty.scalar())?, UNSIGNED.constant())],
        };
        arguments.extend(data.map(|&data| (data, UNSIGNED)));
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
        self.require_group("work_group")?;
        let target = self.operand(1)?;
        let source = self.address(2, self.target_of(target)?.0)?;
        let count = self.operand_resized(3, self.size_type())?;
        let stride = self.operand_resized(4, self.size_type())?;
        let event = self.operand(5)?;
        let mut arguments = vec![(target, SIGNED), (source, SIGNED.constant()), (count, UNSIGNED)];
        let is_strided = self.editor.as_int(stride) != Some(1);
        arguments.extend(is_strided.then_some((stride, UNSIGNED)));
        let ty = self.result()?;
        arguments.push((self.coerce(event, ty)?, SIGNED));
        let name =
            if is_strided { "async_work_group_strided_copy" } else { "async_work_group_copy" };
        self.builtin(name, ty, &arguments)
    }

    fn wait_events(&mut self) -> Result<Value> {
        self.require_group("work_group")?;
        let count = self.operand_resized(1, Type::I32)?;
        let events = self.operand(2)?;
        self.builtin("wait_group_events", Type::VOID, &[(count, SIGNED), (events, SIGNED)])
    }
}

/// For a reduction or scan: whether the whole group takes part, and the operation.
fn arithmetic(code: Code) -> Option<(bool, &'static str, ParamTraits)> {
    use Code::*;
    Some(match code {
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
    })
}
