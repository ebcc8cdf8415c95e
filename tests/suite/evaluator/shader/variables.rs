//! Gives values to a module's constants, and memory to its variables.

use respin::internal::ir::Type;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use super::Id;
use super::datum::{Address, Datum, Number};
use super::memory::{Access, Object, arbitrary, device_address, rng_for};
use super::module::Instruction;
use super::run::Run;
use super::types::{DataType, Leaf};
use crate::evaluator::{Halt, unsupported};

/// These tell a variable of the interface from the others of its storage class.
const IDENTITY: [Decoration; 6] = [
    Decoration::BuiltIn,
    Decoration::Location,
    Decoration::Component,
    Decoration::Index,
    Decoration::DescriptorSet,
    Decoration::Binding,
];

impl Run<'_> {
    pub fn declare_globals(&mut self) -> Result<(), Halt> {
        for global in &self.shader.globals {
            let value = match global.op {
                Op::Variable | Op::UntypedVariableKHR => {
                    Datum::Pointer(self.global_variable(global)?)
                }
                _ if global.ty != 0 => self.constant(global)?,
                _ => {
                    let length = match global.op {
                        Op::TypeArray => Some(self.value(global.ids[1], 0)?.decisive_bits()?),
                        _ => None,
                    };
                    self.types.declare(self.shader, global, length);
                    // A type or a string may be an operand.
                    Number::new(Type::I64, rng_for(&global.literals).u64(..)).into()
                }
            };
            self.constants[global.result as usize] = Some(value);
        }
        for &function in self.shader.functions.keys() {
            self.constants[function as usize] = Some(false.into());
        }
        Ok(())
    }

    fn constant(&mut self, constant: &Instruction) -> Result<Datum, Halt> {
        let Instruction { op, ty, ref literals, .. } = *constant;
        let default = match (op, self.types.get(ty)) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => true.into(),
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => false.into(),
            (Op::Constant | Op::SpecConstant, &DataType::Number { ty, .. }) => {
                Number::from_words(ty, literals).into()
            }
            (Op::ConstantNull, _) => self.types.build(ty, 0, &mut |leaf, _| {
                Ok(match leaf {
                    Leaf::Number(ty) => Number::new(ty, 0).into(),
                    Leaf::Opaque => Number::new(Type::I64, 0).into(),
                    Leaf::Pointer => device_address(0),
                })
            })?,
            (Op::SpecConstantOp, _) => {
                let op = Op::from_u32(literals[0]).unwrap();
                let (name, literals) = (format!("{op:?}"), literals[1..].to_vec());
                self.value_of_constant(&Instruction { op, name, literals, ..constant.clone() })?
            }
            _ => self.value_of_constant(constant)?,
        };
        match self.shader.parameter(constant.result, None, Decoration::SpecId) {
            Some(id) => self.specialised(id, default.number()?),
            None => Ok(default),
        }
    }

    fn value_of_constant(&mut self, constant: &Instruction) -> Result<Datum, Halt> {
        let operands = self.operands(constant, 0)?;
        match self.compute(constant, &operands)? {
            Some(value) => Ok(value),
            None => self.uninterpreted(constant, &operands, 0),
        }
    }

    fn specialised(&self, id: u32, default: &Number) -> Result<Datum, Halt> {
        let ty = default.ty;
        let mut rng = rng_for((self.dispatch.seed, id));
        Ok(match self.fixed_constants.get(&id).map(|text| parse_number(ty, text)) {
            Some(Some(number)) => number.into(),
            Some(None) => return unsupported("that spelling of a specialisation constant"),
            None if rng.u8(..3) == 0 => default.clone().into(),
            None if ty.is_float() || ty == Type::I1 => arbitrary(Leaf::Number(ty), false, &mut rng),
            // It may be the length of an array.
            None => Number::new(ty, rng.u64(1..8)).into(),
        })
    }

    fn global_variable(&mut self, variable: &Instruction) -> Result<Address, Halt> {
        let id = variable.result;
        let object = self.describe(variable);
        let same = self.memory.objects.iter().position(|other| other.label == object.label);
        let is_volatile =
            self.shader.has(id, Decoration::Volatile) || self.shader.has(id, Decoration::Coherent);
        let place = same.unwrap_or(self.memory.objects.len());
        if same.is_none() {
            self.memory.objects.push(object);
        }
        let address = Address { object: place, offset: 0, is_valid: true, is_volatile };

        let built_in =
            self.shader.parameter(id, None, Decoration::BuiltIn).and_then(BuiltIn::from_u32);
        let pointee = self.types.pointee(variable.ty);
        if built_in == Some(BuiltIn::HelperInvocation) {
            self.helper_variable = Some(address);
        }
        for invocation in 0..self.dispatch.invocations {
            let value = match built_in {
                Some(BuiltIn::HelperInvocation) => false.into(),
                Some(built_in) if numbers_invocations(built_in) => {
                    self.types.build(pointee, 0, &mut |_, offset| {
                        Ok(Number::new(Type::I32, if offset == 0 { invocation as u64 } else { 0 })
                            .into())
                    })?
                }
                _ if variable.op == Op::Variable && !variable.ids.is_empty() => {
                    self.value(variable.ids[0], invocation)?.clone()
                }
                _ => continue,
            };
            self.write_value(invocation, address, pointee, value, Access::Untracked)?;
        }
        Ok(address)
    }

    /// Variables whose objects have the same label are the same memory.
    fn describe(&self, variable: &Instruction) -> Object {
        use StorageClass::*;
        let (shader, id) = (self.shader, variable.result);
        let class = StorageClass::from_u32(variable.literals[0]).unwrap();
        let block = self.innermost_struct(self.types.pointee(variable.ty));
        let is_storage = class == StorageBuffer || shader.has(block, Decoration::BufferBlock);
        let is_restricted = shader.has(id, Decoration::Restrict)
            || shader.member_has(block, 0, Decoration::Restrict);
        let is_aliased = is_storage && self.dispatch.has_aliases && !is_restricted;

        let mut identity = String::new();
        for decoration in IDENTITY {
            if let Some(number) = shader.parameter(id, None, decoration) {
                identity += &format!(" {decoration:?} {number}");
            }
        }
        let label = match class {
            _ if is_aliased => "the buffer".into(),
            _ if is_storage => format!("buffer{identity}"),
            Workgroup if shader.has(block, Decoration::Block) => "Workgroup".into(),
            PushConstant => "PushConstant".into(),
            _ if identity.is_empty() => format!("{class:?} %{id}"),
            _ => format!("{class:?}{identity}"),
        };
        let is_payload = matches!(
            class,
            RayPayloadKHR | IncomingRayPayloadKHR | CallableDataKHR | IncomingCallableDataKHR
        );
        let shares_outputs = matches!(
            self.model,
            ExecutionModel::TessellationControl | ExecutionModel::MeshEXT | ExecutionModel::MeshNV
        );
        let is_own = is_payload || matches!(class, Private | Input | HitAttributeKHR);
        Object {
            label,
            is_shared: if class == Output { shares_outputs } else { !is_own },
            is_public: !matches!(class, Private | Workgroup | Input),
            is_filled: !matches!(class, Private | Workgroup | Output),
            is_buffer: matches!(class, StorageBuffer | Uniform),
            has_one_descriptor: is_aliased,
            is_payload,
            is_relaxed: variable.is_relaxed,
            ..Object::default()
        }
    }

    fn innermost_struct(&self, ty: Id) -> Id {
        match *self.types.get(ty) {
            DataType::Row { element, .. } => self.innermost_struct(element),
            _ => ty,
        }
    }

    /// There is no recursion, so each call of a function can have the same object.
    pub fn local_variable(
        &mut self,
        variable: &Instruction,
        invocation: usize,
    ) -> Result<Datum, Halt> {
        let next = self.memory.objects.len();
        let object = *self.local_objects.entry(variable.result).or_insert(next);
        if object == next {
            self.memory
                .objects
                .push(Object { is_relaxed: variable.is_relaxed, ..Object::default() });
        }
        self.memory.objects[object].cells[invocation].clear();
        let address = Address { object, offset: 0, is_valid: true, is_volatile: false };
        if let Some(&initializer) = variable.ids.first() {
            let value = self.value(initializer, invocation)?.clone();
            let pointee = self.types.pointee(variable.ty);
            self.write_value(invocation, address, pointee, value, Access::Untracked)?;
        }
        Ok(Datum::Pointer(address))
    }
}

fn numbers_invocations(built_in: BuiltIn) -> bool {
    use BuiltIn::*;
    matches!(built_in, LocalInvocationIndex | LocalInvocationId | GlobalInvocationId)
        || matches!(built_in, InvocationId | SubgroupLocalInvocationId)
}

fn parse_number(ty: Type, text: &str) -> Option<Number> {
    if ty.is_float() {
        return Some(Number::float(ty, text.parse().ok()?));
    }
    let whole = match text.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => text.parse().ok().or(text.parse::<bool>().ok().map(i128::from)),
    };
    Some(Number::new(ty, whole? as u64))
}
