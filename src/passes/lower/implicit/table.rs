//! Every implicit argument of Intel's ABI.

use ArgumentType::*;

use crate::builtins;
use crate::ir::{ImplicitArg, Symbol, Target, Type};
use crate::passes::lower::Options;

/// One kind of implicit argument.
pub struct AbiArgument {
    /// Today's id, by which the passes know the argument whatever the module's numbering.
    pub id: u8,
    id_in_2022: Option<u8>,
    /// The name of the parameter. Some are misspelled in the ABI.
    pub name: &'static str,
    ty: ArgumentType,
    /// Empty if there is none.
    getter: &'static str,
}

#[derive(Clone, Copy)]
enum ArgumentType {
    Int(u32),
    Float,
    /// A vector of `i32`.
    Ints(u32),
    Pointer(u32),
    PointerPair,
}

const fn row(
    id: u8,
    id_in_2022: Option<u8>,
    name: &'static str,
    ty: ArgumentType,
    getter: &'static str,
) -> AbiArgument {
    AbiArgument { id, id_in_2022, name, ty, getter }
}

pub const R0: u8 = 0;
pub const PAYLOAD_HEADER: u8 = 1;
pub const OBJECT_ID: u8 = 42;

/// Each is at the index of its id.
static ROWS: [AbiArgument; 63] = [
    row(0, Some(0), "r0", Ints(8), "getR0"),
    row(1, Some(1), "payloadHeader", Ints(8), "getPayloadHeader"),
    row(2, None, "globalOffset", Ints(3), "getGlobalOffset"),
    row(3, Some(2), "workDim", Int(32), "getWorkDim"),
    row(4, Some(3), "numWorkGroups", Ints(3), "getNumWorkGroups"),
    row(5, Some(4), "globalSize", Ints(3), "getGlobalSize"),
    row(6, Some(5), "localSize", Ints(3), "getLocalSize"),
    row(7, Some(6), "enqueuedLocalSize", Ints(3), "getEnqueuedLocalSize"),
    row(8, Some(7), "localIdX", Int(16), "getLocalID.X"),
    row(9, Some(8), "localIdY", Int(16), "getLocalID.Y"),
    row(10, Some(9), "localIdZ", Int(16), "getLocalID.Z"),
    row(11, Some(10), "constBase", Pointer(2), ""),
    row(12, Some(11), "globalBase", Pointer(1), ""),
    row(13, Some(12), "privateBase", Pointer(0), "getPrivateBase"),
    row(14, Some(13), "printfBuffer", Pointer(1), "getPrintfBuffer"),
    row(15, Some(14), "bufferOffset", Int(32), ""),
    row(16, Some(15), "const_reg_fp32", Float, ""),
    row(17, Some(16), "const_reg_qword", Int(64), ""),
    row(18, Some(17), "const_reg_dword", Int(32), ""),
    row(19, Some(18), "const_reg_word", Int(16), ""),
    row(20, Some(19), "const_reg_byte", Int(8), ""),
    row(21, Some(20), "imageHeigt", Int(32), ""),
    row(22, Some(21), "imageWidth", Int(32), ""),
    row(23, Some(22), "imageDepth", Int(32), ""),
    row(24, Some(23), "imageNumMipLevels", Int(32), ""),
    row(25, Some(24), "imageDataType", Int(32), ""),
    row(26, Some(25), "imageOrder", Int(32), ""),
    row(27, Some(27), "imageArrSize", Int(32), ""),
    row(28, Some(28), "imageNumSamples", Int(32), ""),
    row(29, Some(29), "smpAddress", Int(32), ""),
    row(30, Some(30), "smpNormalized", Int(32), ""),
    row(31, Some(31), "smpSnapWA", Int(32), ""),
    row(32, None, "inlineSampler", Int(64), ""),
    row(33, Some(36), "vmeMbBlockType", Int(32), ""),
    row(34, Some(37), "vmeSubpixelMode", Int(32), ""),
    row(35, Some(38), "vmeSadAdjustMode", Int(32), ""),
    row(36, Some(39), "vmeSearchPathType", Int(32), ""),
    row(37, Some(40), "deviceEnqueueDefaultDeviceQueue", Pointer(1), ""),
    row(38, Some(41), "deviceEnqueueEventPool", Pointer(1), ""),
    row(39, Some(42), "deviceEnqueueMaxWorkgroupSize", Int(32), ""),
    row(40, Some(43), "deviceEnqueueParentEvent", Int(32), ""),
    row(41, Some(44), "deviceEnqueuePreferedWorkgroupMultiple", Int(32), ""),
    row(42, Some(45), "deviceEnqueueGetObjectId", Int(32), ""),
    row(43, Some(46), "deviceEnqueueGetBlockSimdSize", Int(32), ""),
    row(44, Some(47), "localMemStatelessWindowStartAddr", Pointer(1), ""),
    row(45, Some(48), "localMemStatelessWindowSize", Int(32), ""),
    row(46, Some(49), "PrivateMemStatelessSize", Int(32), ""),
    row(47, Some(50), "stageInGridOrigin", Ints(3), "getStageInGridOrigin"),
    row(48, Some(51), "stageInGridSize", Ints(3), "getStageInGridSize"),
    row(49, Some(52), "syncBuffer", Pointer(1), "getSyncBuffer"),
    row(50, Some(53), "globalPointer", Pointer(1), "getRtGlobalBufferPtr"),
    row(51, Some(54), "localPointer", Pointer(1), ""),
    row(52, Some(55), "inlinedData", PointerPair, ""),
    row(53, Some(56), "stackID", Int(16), ""),
    row(54, Some(57), "bindlessOffset", Int(32), ""),
    row(55, Some(58), "implicitArgBuffer", Pointer(1), ""),
    row(56, None, "assertBufferPointer", Pointer(1), "getAssertBufferPtr"),
    row(57, None, "indirectDataPointer", Pointer(1), "getIndirectDataPtr"),
    row(58, None, "scratchPointer", Pointer(1), "getScratchPtr"),
    row(59, None, "regionGroupSize", Ints(3), "getRegionGroupSize"),
    row(60, None, "regionGroupWGCount", Int(32), "getRegionGroupWGCount"),
    row(61, None, "regionGroupBarrierBuffer", Pointer(1), "getRegionGroupBarrierBufferPtr"),
    row(62, None, "bufferSize", Int(64), ""),
];

impl AbiArgument {
    pub fn get(id: u8) -> &'static AbiArgument {
        &ROWS[usize::from(id)]
    }

    /// What a list entry stands for.
    pub fn of(arg: ImplicitArg, options: &Options) -> Option<&'static AbiArgument> {
        ROWS.iter().find(|row| row.id_in(options) == Some(arg.id))
    }

    /// The id in the module's numbering.
    pub fn id_in(&self, options: &Options) -> Option<i64> {
        if options.implicit_ids_2022 { self.id_in_2022 } else { Some(self.id) }.map(i64::from)
    }

    pub fn ty(&self, target: &Target) -> Type {
        match self.ty {
            Int(width) => Type::int(width),
            Float => Type::FLOAT,
            Ints(lanes) => Type::vector(Type::I32, lanes),
            Pointer(space) => target.pointer(Type::I8, space),
            PointerPair => Type::vector(target.pointer(Type::I8, 1), 2),
        }
    }

    /// Whether a parameter of this type can be the argument. What a pointer points at is free.
    pub fn accepts(&self, ty: Type, target: &Target) -> bool {
        match self.ty {
            Pointer(space) => ty.address_space() == Some(space),
            _ => ty == self.ty(target),
        }
    }

    pub fn has_getter(&self) -> bool {
        !self.getter.is_empty()
    }

    /// The intrinsic that gives the value without a parameter.
    pub fn getter(&self, target: &Target) -> Option<Symbol> {
        let stem = || format!("genx.GenISA.{}", self.getter);
        self.has_getter().then(|| builtins::intrinsic_symbol(&stem(), &[self.ty(target)]))
    }

    pub fn is_struct_field(&self) -> bool {
        matches!(self.id, 16..=20)
    }

    /// Whether the entry's number is the index of a parameter, and so differs in each caller. That
    /// of an inline sampler is its value, and that of a block's SIMD size names the block.
    pub fn describes_parameter(&self) -> bool {
        matches!(self.id, 15..=31 | OBJECT_ID | 54 | 62)
    }
}
