//! Images and samplers.

use rspirv::spirv::{AccessQualifier, ImageOperands, Op as Code};

use super::calls::{ParamTraits, SIGNED};
use super::objects::MAX_STEPS;
use super::*;
use crate::builtins::image_constants::{FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE};
use crate::builtins::{Handle, ImageType};

/// The image operands, as a builtin takes them after the coordinate.
struct Extras {
    arguments: Vec<(Value, ParamTraits)>,
    is_signed: bool,
}

impl<'a> BodyTranslator<'a> {
    pub(super) fn image(&mut self) -> Option<Yield> {
        use Code::*;
        yields(match self.inst.code {
            // Its users take the two parts.
            SampledImage => return Some(Ok(None)),
            Image => self.sampled_image().map(|parts| parts[0]),
            ImageSampleExplicitLod => {
                self.sampled_image().and_then(|parts| self.read_image(&parts))
            }
            ImageRead | ImageFetch => self.operand(0).and_then(|image| self.read_image(&[image])),
            ImageWrite => self.write_image(),
            ImageQuerySize | ImageQuerySizeLod => self.if_needed(BodyTranslator::image_size),
            ImageQueryFormat => self.query("get_image_channel_data_type", FIRST_CHANNEL_TYPE),
            ImageQueryOrder => self.query("get_image_channel_order", FIRST_CHANNEL_ORDER),
            ImageQueryLevels => self.query("get_image_num_mip_levels", 0),
            ImageQuerySamples => self.query("get_image_num_samples", 0),
            _ => return None,
        })
    }

    pub(super) fn literal_sampler(&mut self, ty: Type, bits: u32) -> Result<Value> {
        let bits = self.i32(bits);
        self.in_prologue(|body| body.library("__translate_sampler_initializer", ty, &[bits]))
    }

    /// The `OpSampledImage` that a value is, or is a copy of.
    pub(super) fn combination(&self, id: Id) -> Option<Instruction<'a>> {
        let copied = |inst: &Instruction| {
            self.definition(*inst.operands.first().filter(|_| inst.code == Code::CopyObject)?)
        };
        let origin = std::iter::successors(self.definition(id), copied).take(MAX_STEPS).last();
        origin.filter(|inst| inst.code == Code::SampledImage)
    }

    /// The image and the sampler of the first operand.
    fn sampled_image(&mut self) -> Result<[Value; 2]> {
        if let Some(&[image, sampler]) = self.combination(self.inst.word(0)?).map(|it| it.operands)
        {
            return Ok([self.value(image)?, self.value(sampler)?]);
        }
        let pair = self.operand(0)?;
        Ok([self.extract(pair, 0)?, self.extract(pair, 1)?])
    }

    fn image_type(&self, image: Value) -> Result<ImageType> {
        let ty = self.type_of(image);
        match Handle::of(ty) {
            Some(Handle::Image(image_type)) => Ok(image_type),
            _ => Err(invalid!("{} has a `{ty}` where it needs an image", self.inst)),
        }
    }

    /// OpenCL C has no coordinate of three components.
    fn coordinate(&mut self) -> Result<Value> {
        let coordinate = self.operand(1)?;
        let lanes = self.type_of(coordinate).lanes();
        if lanes == Some(3) { self.widen(coordinate, 4) } else { Ok(coordinate) }
    }

    /// A level of 0 is left out, unless the builtin `needs_level`.
    fn extras(&mut self, at: usize, needs_level: bool) -> Result<Extras> {
        use ImageOperands as I;
        let mask = I::from_bits_retain(self.inst.operands.get(at).copied().unwrap_or(0));
        let known = I::LOD | I::GRAD | I::SAMPLE | I::SIGN_EXTEND | I::ZERO_EXTEND | I::NONTEMPORAL;
        if !known.contains(mask) {
            return Err(unsupported!("the image operand {:#x}", (mask - known).bits()));
        }
        let mut values = self.operands(at + 1)?;
        // Sampling always has a level, yet only mipmapped images have builtins that take one.
        let is_base = values.first().is_some_and(|&level| self.is_zero(level));
        if mask.contains(I::LOD) && is_base && !needs_level {
            values.remove(0);
        }
        let mut arguments = Vec::new();
        for value in values {
            let is_short = self.type_of(value).lanes() == Some(3);
            arguments.push((if is_short { self.widen(value, 4)? } else { value }, SIGNED));
        }
        Ok(Extras { arguments, is_signed: !mask.contains(I::ZERO_EXTEND) })
    }

    /// `handles` is the image, and perhaps a sampler.
    fn read_image(&mut self, handles: &[Value]) -> Result<Value> {
        let ty = self.result()?;
        let ImageType { is_depth, access, .. } = self.image_type(handles[0])?;
        // Only the builtins for mipmaps sample a `read_write` image.
        let needs_level = handles.len() == 2 && access == AccessQualifier::ReadWrite;
        let mut arguments: Vec<_> = handles.iter().map(|&handle| (handle, SIGNED)).collect();
        arguments.push((self.coordinate()?, SIGNED));
        let extras = self.extras(2, needs_level)?;
        arguments.extend(extras.arguments);
        let name = format!("read_image{}", self.texel_suffix(ty, extras.is_signed)?);
        if is_depth {
            let depth = self.builtin(&name, ty.scalar(), &arguments)?;
            return self.assemble(ty, &[depth]);
        }
        let texel = self.builtin(&name, Type::vector(ty.scalar(), 4), &arguments)?;
        match ty.lanes() {
            Some(4) => Ok(texel),
            lanes => {
                let all = self.lanes_of(texel)?;
                self.assemble(ty, &all[..lanes.unwrap_or(1).min(4) as usize])
            }
        }
    }

    fn write_image(&mut self) -> Result<Value> {
        let image = self.operand(0)?;
        let coordinate = self.coordinate()?;
        let texel = self.operand(2)?;
        let ty = self.type_of(texel);
        let extras = self.extras(3, false)?;
        let name = format!("write_image{}", self.texel_suffix(ty, extras.is_signed)?);
        let texel = match (self.image_type(image)?.is_depth, ty.lanes()) {
            (true, Some(_)) => self.extract(texel, 0)?,
            (true, None) => texel,
            (false, Some(_)) => self.widen(texel, 4)?,
            (false, None) => self.assemble(Type::vector(ty, 4), &[texel])?,
        };
        let mut arguments = vec![(image, SIGNED), (coordinate, SIGNED)];
        arguments.extend(extras.arguments);
        arguments.push((texel, SIGNED.signed(extras.is_signed)));
        self.builtin(&name, Type::VOID, &arguments)
    }

    fn texel_suffix(&self, ty: Type, is_signed: bool) -> Result<&'static str> {
        match ty.scalar() {
            Type::FLOAT => Ok("f"),
            Type::HALF => Ok("h"),
            Type::I32 => Ok(if is_signed { "i" } else { "ui" }),
            _ => Err(unsupported!("a texel of type `{ty}`")),
        }
    }

    fn query(&mut self, name: &str, first: u32) -> Result<Value> {
        let image = self.operand(0)?;
        self.image_type(image)?;
        let mut value = self.builtin(name, Type::I32, &[(image, SIGNED)])?;
        if first != 0 {
            value = self.binary_with(BinaryOp::Sub, value, first.into())?;
        }
        self.resize(value, self.result()?, false)
    }

    fn image_size(&mut self) -> Result<Value> {
        let image = self.operand(0)?;
        let ty = self.result()?;
        let image_type = self.image_type(image)?;
        let dimensions = image_type.dimensions() as usize;
        let level = self.operands(1)?.first().copied().filter(|&level| !self.is_zero(level));
        let mut sizes = Vec::new();
        for name in &["get_image_width", "get_image_height", "get_image_depth"][..dimensions] {
            let mut size = self.builtin(name, Type::I32, &[(image, SIGNED)])?;
            if let Some(level) = level {
                let level = self.resize(level, Type::I32, false)?;
                let one = self.i32(1);
                let halved = self.binary(BinaryOp::LShr, size, level);
                size = self.builtin("max", Type::I32, &[(halved, SIGNED), (one, SIGNED)])?;
            }
            sizes.push(self.resize(size, ty.scalar(), false)?);
        }
        if image_type.is_array {
            let layers =
                self.builtin("get_image_array_size", self.size_type(), &[(image, SIGNED)])?;
            sizes.push(self.resize(layers, ty.scalar(), false)?);
        }
        self.assemble(ty, &sizes)
    }
}
