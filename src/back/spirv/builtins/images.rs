//! Reading, writing and asking about images.

use rspirv::spirv::{AccessQualifier, Capability, Dim, ImageOperands, Op as Opcode};
use smallvec::SmallVec;

use super::arguments::Arguments;
use super::grammar::opcode_of;
use super::ordering::lacks;
use super::samplers;
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::{Id, Word};
use crate::back::spirv::fragment::Item;
use crate::back::spirv::refusal::Result;
use crate::builtins::image_constants::{FIRST_CHANNEL_ORDER, FIRST_CHANNEL_TYPE};
use crate::builtins::{Element, Handle, ImageType, Operation, Param};
use crate::ir::{BinaryOp, Const, Flags, Type};

/// A call whose image has been taken from its arguments.
struct ImageCall<'a> {
    call: BuiltinCall<'a>,
    arguments: Arguments<'a>,
    image: Term,
    image_type: ImageType,
}

/// The optional operands of a read or a write.
#[derive(Default)]
struct Extras {
    mask: u32,
    values: SmallVec<[Term; 2]>,
}

impl Extras {
    fn new(kind: ImageOperands, values: &[Term]) -> Extras {
        Extras { mask: kind.bits(), values: values.into() }
    }

    fn words(&self) -> impl Iterator<Item = Word> {
        let mask = (self.mask != 0).then_some(Word::Literal(self.mask));
        mask.into_iter().chain(self.values.iter().map(|&value| value.into()))
    }
}

pub fn write(body: &mut Body, call: BuiltinCall) -> Result<Option<Term>> {
    use Operation::*;
    let mut arguments = Arguments::of(call);
    let operation = call.builtin.operation();
    if operation == SamplerInitializer {
        let bits = arguments.value()?;
        arguments.expect(arguments.is_empty() && Handle::of(call.ty) == Some(Handle::Sampler))?;
        return samplers::from_bits(body, bits, call.ty).map(Some);
    }
    let image = arguments.term(body)?;
    let Some(Handle::Image(image_type)) = Handle::of(image.ty) else {
        return Err(arguments.mistyped());
    };
    let mut access = ImageCall { call, arguments, image, image_type };
    let result = match operation {
        WriteImage => return access.write(body).map(|()| None),
        ReadImage => access.read(body)?,
        ImageWidth => access.size(body, 0)?,
        ImageHeight => access.size(body, 1)?,
        ImageDepth => access.size(body, 2)?,
        ImageArraySize => access.size(body, image_type.dimensions())?,
        ImageDim => access.dimensions(body)?,
        ImageChannelDataType => access.format(body, FIRST_CHANNEL_TYPE)?,
        ImageChannelOrder => access.format(body, FIRST_CHANNEL_ORDER)?,
        _ => body.emit(opcode_of(call.builtin)?, call.ty, &[image.into()]),
    };
    Ok(Some(result))
}

/// The operand that marks a texel as unsigned, if the device's SPIR-V has it. Without it the image's
/// format tells, as it does for a signed texel: OpenCL C leaves any other use undefined.
pub fn unsigned_texel(body: &mut Body) -> Result<ImageOperands> {
    const SINCE: (u8, u8) = (1, 4);
    if !body.allows_version(SINCE) {
        return Ok(ImageOperands::NONE);
    }
    body.require_version(SINCE, "an unsigned texel")?;
    Ok(ImageOperands::ZERO_EXTEND)
}

/// An image with its sampler. It must be used in the same block.
pub fn sampled_image(body: &mut Body, image: Term, image_type: ImageType, sampler: Id) -> Id {
    let type_id = body.item(Item::Handle(Handle::SampledImage(image_type)));
    body.emit_with_type_id(Opcode::SampledImage, type_id, &[image.into(), sampler.into()])
}

impl ImageCall<'_> {
    fn read(&mut self, body: &mut Body) -> Result<Term> {
        self.arguments.expect(self.image_type.access != AccessQualifier::WriteOnly)?;
        if matches!(self.call.builtin.params().get(1), Some(Param::Named(_))) {
            return self.sample(body);
        }
        let coordinate = self.arguments.term(body)?;
        let mut extras = Extras::default();
        if self.image_type.is_multisampled {
            extras = Extras::new(ImageOperands::SAMPLE, &[self.arguments.term(body)?]);
        }
        let operands = self.operands(body, &[self.image.into(), coordinate.into()], extras)?;
        Ok(body.emit(Opcode::ImageRead, self.call.ty, &operands))
    }

    fn sample(&mut self, body: &mut Body) -> Result<Term> {
        let sampler = self.sampler(body)?;
        let coordinate = self.arguments.term(body)?;
        let extras = match self.arguments.len() {
            0 => Extras::new(ImageOperands::LOD, &[body.constant(Const::zero(Type::FLOAT))]),
            1 => Extras::new(ImageOperands::LOD, &[self.arguments.term(body)?]),
            _ => Extras::new(ImageOperands::GRAD, &[self.gradient(body)?, self.gradient(body)?]),
        };
        let sampled = sampled_image(body, self.image, self.image_type, sampler);
        let operands = self.operands(body, &[sampled.into(), coordinate.into()], extras)?;
        // Sampling always gives four components, of which a depth is the first.
        let ty = self.call.ty;
        let texel =
            body.emit(Opcode::ImageSampleExplicitLod, Type::vector(ty.scalar(), 4), &operands);
        Ok(if ty.is_vector() { texel } else { body.lane(texel, 0) })
    }

    fn sampler(&mut self, body: &mut Body) -> Result<Id> {
        // SPIR 1.2 has samplers as numbers.
        if self.arguments.peek().is_some_and(|value| body.function.type_of(value).is_int()) {
            return Ok(samplers::from_bits(body, self.arguments.value()?, Handle::Sampler.ty())?.id);
        }
        Ok(self.arguments.handle(body, |handle| handle == Handle::Sampler)?.id)
    }

    /// OpenCL C has four components for three dimensions, and SPIR-V three.
    fn gradient(&mut self, body: &mut Body) -> Result<Term> {
        let gradient = self.arguments.term(body)?;
        Ok(match gradient.ty.lanes() {
            Some(4) => shuffle(body, gradient, gradient, &[0, 1, 2]),
            _ => gradient,
        })
    }

    fn write(&mut self, body: &mut Body) -> Result {
        const WRITES_3D: &str = "cl_khr_3d_image_writes";
        self.arguments.expect(self.image_type.access != AccessQualifier::ReadOnly)?;
        if self.image_type.dim == Dim::Dim3D && !body.target.device.has_extension(WRITES_3D) {
            return Err(lacks("writing to a 3D image", WRITES_3D));
        }
        let coordinate = self.arguments.term(body)?;
        let mut extras = Extras::default();
        if self.arguments.len() == 2 {
            let level = self.arguments.value()?;
            if body.function.as_int(level) != Some(0) {
                body.require(Capability::ImageMipmap)?;
                extras = Extras::new(ImageOperands::LOD, &[body.term(level)?]);
            }
        }
        let texel = self.arguments.term(body)?;
        let required = [self.image.into(), coordinate.into(), texel.into()];
        let operands = self.operands(body, &required, extras)?;
        body.emit_void(Opcode::ImageWrite, &operands);
        Ok(())
    }

    fn operands(
        &self,
        body: &mut Body,
        required: &[Word],
        mut extras: Extras,
    ) -> Result<SmallVec<[Word; 6]>> {
        if self.call.builtin.element() == Some(Element::UInt) {
            extras.mask |= unsigned_texel(body)?.bits();
        }
        Ok(required.iter().copied().chain(extras.words()).collect())
    }

    /// The width, the height and the depth, as far as it has them, and then the number of layers.
    fn sizes(&self, body: &mut Body) -> Term {
        let count = self.image_type.dimensions() + u32::from(self.image_type.is_array);
        let ty = if count == 1 { Type::I32 } else { Type::vector(Type::I32, count) };
        if self.image_type.dim == Dim::DimBuffer || self.image_type.is_multisampled {
            return body.emit(Opcode::ImageQuerySize, ty, &[self.image.into()]);
        }
        let level = body.int(Type::I32, 0);
        body.emit(Opcode::ImageQuerySizeLod, ty, &[self.image.into(), level.into()])
    }

    /// One of the [sizes](ImageCall::sizes).
    fn size(&self, body: &mut Body, index: u32) -> Result<Term> {
        let sizes = self.sizes(body);
        self.arguments.expect(index < sizes.ty.lanes().unwrap_or(1))?;
        let size = if sizes.ty.is_vector() { body.lane(sizes, index) } else { sizes };
        Ok(body.resize(size, self.call.ty, false))
    }

    /// `get_image_dim` leaves out the layers, and has a 0 after the depth.
    fn dimensions(&self, body: &mut Body) -> Result<Term> {
        let sizes = self.sizes(body);
        Ok(match (self.image_type.dim, self.call.ty.lanes()) {
            (Dim::Dim3D, Some(4)) => {
                let zeros = body.constant(Const::zero(sizes.ty));
                shuffle(body, sizes, zeros, &[0, 1, 2, 3])
            }
            (Dim::Dim2D, Some(2)) if self.image_type.is_array => {
                shuffle(body, sizes, sizes, &[0, 1])
            }
            (Dim::Dim2D, Some(2)) => sizes,
            _ => return Err(self.arguments.mistyped()),
        })
    }

    /// The channel order or type, which OpenCL C counts from `first`.
    fn format(&self, body: &mut Body, first: u32) -> Result<Term> {
        let number = body.emit(opcode_of(self.call.builtin)?, Type::I32, &[self.image.into()]);
        let first = body.int(Type::I32, first.into());
        Ok(body.binary(BinaryOp::Add, Flags::empty(), number, first))
    }
}

fn shuffle(body: &mut Body, first: Term, second: Term, lanes: &[u32]) -> Term {
    let mut operands = SmallVec::<[Word; 6]>::from_slice(&[first.into(), second.into()]);
    operands.extend(lanes.iter().map(|&lane| Word::Literal(lane)));
    body.emit(Opcode::VectorShuffle, Type::vector(first.ty.scalar(), lanes.len() as u32), &operands)
}
