//! A random shader, in parts that an edit can change one at a time.

use fastrand::Rng;

use super::builder::Builder;
use super::types::{Scalar, Ty};
use crate::evaluator::shader::Precision;

#[derive(Clone)]
pub struct Program {
    pub style: Style,
    pub structs: Vec<Ty>,
    /// Its Private variables.
    pub privates: Vec<Private>,
    /// Each calls only those before it. The last is the entry point.
    pub functions: Vec<Routine>,
    /// What the specialisation constant is, unless the host says otherwise.
    pub default_of_special: i64,
    /// The number of the first line, if it has `OpLine`s.
    pub first_line: Option<u32>,
    /// Unused declarations that come first, and so change all ids.
    pub padding: u32,
}

#[derive(Clone, Copy)]
pub struct Style {
    /// Otherwise it is a compute shader.
    pub is_fragment: bool,
    pub minor_version: u8,
    pub has_other_widths: bool,
    /// Whether floats decide integers and branches. They are then computed exactly.
    pub has_decisive_floats: bool,
    /// Otherwise what a subgroup computes is defined, and may decide anything.
    pub has_switches: bool,
    /// If nearly all its scalars are of one type, more of its operations meet.
    pub favourite: Option<Scalar>,
    /// Whether it has many statements, with next to no arithmetic.
    pub is_mostly_control: bool,
    pub has_second_entry_point: bool,
    /// The run that shows the marks that it has.
    pub marks: Precision,
}

#[derive(Clone)]
pub struct Private {
    pub ty: Ty,
    /// The seed of its initialiser. Without one, the entry point starts by storing to it.
    pub initializer: Option<u64>,
}

#[derive(Clone)]
pub struct Routine {
    pub result: Option<Ty>,
    pub parameters: Vec<Parameter>,
    pub control: &'static str,
    pub seed: u64,
}

#[derive(Clone)]
pub struct Parameter {
    pub ty: Ty,
    pub is_pointer: bool,
}

const DECLARATIONS: &str = r#"
OpCapability ShaderNonUniform
OpCapability SampledImageArrayNonUniformIndexing
OpExtension "SPV_EXT_descriptor_indexing"
%lane = OpVariable %_ptr_Input_uint Input
OpDecorate %lane BuiltIn SubgroupLocalInvocationId
%floats = OpTypeRuntimeArray %float
OpDecorate %floats ArrayStride 4
%FloatBuffer = OpTypeStruct %floats
OpDecorate %FloatBuffer Block
OpMemberDecorate %FloatBuffer 0 Offset 0
%float_buffer = OpVariable %_ptr_StorageBuffer_FloatBuffer StorageBuffer
OpDecorate %float_buffer DescriptorSet 0
OpDecorate %float_buffer Binding 6
%textures = OpVariable %_ptr_UniformConstant__arr_SampledImage_uint_4 UniformConstant
OpDecorate %textures DescriptorSet 0
OpDecorate %textures Binding 7
%rows = OpTypeRuntimeArray %v4uint
OpDecorate %rows ArrayStride 16
%RowBuffer = OpTypeStruct %rows
OpDecorate %RowBuffer Block
OpMemberDecorate %RowBuffer 0 Offset 0
%row_buffer = OpVariable %_ptr_StorageBuffer_RowBuffer StorageBuffer
OpDecorate %row_buffer DescriptorSet 0
OpDecorate %row_buffer Binding 8
OpDecorate %special SpecId 0
%special_flag = OpSpecConstantTrue %bool
OpDecorate %special_flag SpecId 1
"#;

const OF_FRAGMENTS: &str = r#"
OpCapability DemoteToHelperInvocation
OpExtension "SPV_EXT_demote_to_helper_invocation"
OpExtension "SPV_KHR_terminate_invocation"
OpDecorate %lane Flat
"#;

pub const CONTROLS: [&str; 6] = ["None", "None", "None", "None", "Inline", "DontInline"];

impl Program {
    pub fn random(rng: &mut Rng) -> Program {
        let has_decisive_floats = rng.u8(..3) == 0;
        let marks = [Precision::Full, Precision::UnlessRelaxed, Precision::OnlyIfPrecise];
        let style = Style {
            is_fragment: rng.bool(),
            minor_version: rng.u8(3..=6),
            has_other_widths: rng.u8(..4) == 0,
            has_decisive_floats,
            has_switches: rng.u8(..4) > 0,
            favourite: rng
                .choice([None, Some(Scalar::Int), Some(Scalar::Uint), Some(Scalar::Float)])
                .unwrap(),
            is_mostly_control: rng.u8(..3) == 0,
            has_second_entry_point: rng.u8(..8) == 0,
            marks: if has_decisive_floats { Precision::Full } else { rng.choice(marks).unwrap() },
        };
        let mut program = Program {
            style,
            structs: Vec::new(),
            privates: Vec::new(),
            functions: Vec::new(),
            default_of_special: rng.i64(0..8),
            first_line: rng.bool().then_some(1),
            padding: 0,
        };
        for number in 0..rng.usize(..3) {
            let members = (0..rng.u8(1..4)).map(|_| program.random_type(rng)).collect();
            program.structs.push(Ty::Struct { number, members });
        }
        for _ in 0..rng.u8(..3) {
            let ty = program.random_type(rng);
            program.privates.push(Private { ty, initializer: rng.bool().then(|| rng.u64(..)) });
        }
        for _ in 0..rng.u8(..4) {
            let result = (rng.u8(..4) > 0).then(|| program.random_type(rng));
            let count = rng.u8(..3);
            let parameter = |_| Parameter { ty: program.random_type(rng), is_pointer: rng.bool() };
            let parameters = (0..count).map(parameter).collect();
            let control = rng.choice(CONTROLS).unwrap();
            program.functions.push(Routine { result, parameters, control, seed: rng.u64(..) });
        }
        let main =
            Routine { result: None, parameters: Vec::new(), control: "None", seed: rng.u64(..) };
        program.functions.push(main);
        program
    }

    pub fn random_scalar(&self, rng: &mut Rng) -> Scalar {
        if let Some(favourite) = self.style.favourite.filter(|_| rng.u8(..8) > 0) {
            return favourite;
        }
        match rng.u8(..12) {
            0 | 1 if self.style.has_other_widths => Scalar::Short,
            2 if self.style.has_other_widths => Scalar::Ulong,
            0..4 => Scalar::Int,
            4..7 => Scalar::Uint,
            7 => Scalar::Bool,
            _ => Scalar::Float,
        }
    }

    pub fn random_type(&self, rng: &mut Rng) -> Ty {
        match rng.u8(..14) {
            0..3 => Ty::Lanes(self.random_scalar(rng), rng.u32(2..=4)),
            3 => Ty::Matrix { columns: rng.u32(2..=3), rows: rng.u32(2..=3) },
            4 | 5 => Ty::Array(Box::new(self.random_type(rng)), rng.u32(1..=3)),
            6 | 7 if !self.structs.is_empty() => rng.choice(&self.structs).unwrap().clone(),
            _ => Ty::Lanes(self.random_scalar(rng), 1),
        }
    }

    pub fn text(&self) -> String {
        let Style { is_fragment, minor_version, has_other_widths, .. } = self.style;
        let stage = if is_fragment { "fragment" } else { "compute" };
        let mut text = format!("; INCLUDE: {stage} subgroups\n; Version: 1.{minor_version}\n");
        for number in 0..self.padding {
            text += &format!("%padding{number} = OpString \"{number}\"\n");
        }
        text += DECLARATIONS;
        text += &format!("%special = OpSpecConstant %int {}\n", self.default_of_special);
        text += "%special_sum = OpSpecConstantOp %int IAdd %special %int_1\n";
        if is_fragment {
            text += OF_FRAGMENTS;
        }
        if has_other_widths {
            text += "OpCapability Int16\nOpCapability Int64\n";
        }
        if self.first_line.is_some() {
            text += "%file = OpString \"random.glsl\"\n";
        }
        for ty in &self.structs {
            let members: Vec<String> = ty.members().iter().map(Ty::to_string).collect();
            text += &format!("{ty} = OpTypeStruct {}\n", members.join(" "));
        }
        for (number, Private { ty, initializer }) in self.privates.iter().enumerate() {
            let mut builder =
                Builder::new(self, format!("private{number}"), initializer.unwrap_or(0));
            let value = initializer.map(|_| builder.constant(ty)).unwrap_or_default();
            text += &builder.code;
            text += &format!(
                "%private{number} = OpVariable {} Private {value}\n",
                ty.pointer("Private")
            );
        }
        let mut costs = Vec::new();
        for (number, routine) in self.functions.iter().enumerate() {
            let is_main = number + 1 == self.functions.len();
            let name = if is_main { "main".into() } else { format!("f{number}") };
            let mut builder = Builder::new(self, name, routine.seed);
            builder.callee_costs = costs.clone();
            text += &builder.function(routine, is_main);
            costs.push(builder.cost);
        }
        if self.style.has_second_entry_point {
            let main = self.functions.last().unwrap();
            let mut builder = Builder::new(self, "second".into(), !main.seed);
            builder.callee_costs = costs[..costs.len() - 1].to_vec();
            text += &builder.function(main, true);
            let (model, mode) = if is_fragment {
                ("Fragment", "OriginUpperLeft")
            } else {
                ("GLCompute", "LocalSize 4 1 1")
            };
            text += &format!(
                "OpEntryPoint {model} %second \"second\"\nOpExecutionMode %second {mode}\n"
            );
        }
        text
    }
}
