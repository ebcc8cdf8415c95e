//! Images and samplers.

use super::*;

const MIPMAP: &str = "cl_khr_mipmap_image";
const MIPMAP_WRITES: &str = "cl_khr_mipmap_image_writes";
const MSAA: &str = "cl_khr_gl_msaa_sharing";

// After the coordinate comes a sample's number, a level of detail, or two gradients.

const READ_SAMPLED: &str = "T4 (ocl_image1d_ro, ocl_sampler, int)
    | T4 (ocl_image1d_ro, ocl_sampler, float)
    | T4 (ocl_image{1d_array/2d}_ro, ocl_sampler, int2)
    | T4 (ocl_image{1d_array/2d}_ro, ocl_sampler, float2)
    | T4 (ocl_image{2d_array/3d}_ro, ocl_sampler, int4)
    | T4 (ocl_image{2d_array/3d}_ro, ocl_sampler, float4)";
const READ_TEXEL: &str = "T4 (ocl_image{1d/1d_buffer}_{ro/rw}, int)
    | T4 (ocl_image{1d_array/2d}_{ro/rw}, int2)
    | T4 (ocl_image{2d_array/3d}_{ro/rw}, int4)";
const READ_DEPTH: &str = "float (ocl_image2d_depth_ro, ocl_sampler, int2)
    | float (ocl_image2d_depth_ro, ocl_sampler, float2)
    | float (ocl_image2d_array_depth_ro, ocl_sampler, int4)
    | float (ocl_image2d_array_depth_ro, ocl_sampler, float4)
    | float (ocl_image2d_depth_{ro/rw}, int2)
    | float (ocl_image2d_array_depth_{ro/rw}, int4)";
const READ_SAMPLE: &str = "T4 (ocl_image2d_msaa_{ro/rw}, int2, int)
    | T4 (ocl_image2d_array_msaa_{ro/rw}, int4, int)";
const READ_DEPTH_SAMPLE: &str = "float (ocl_image2d_msaa_depth_{ro/rw}, int2, int)
    | float (ocl_image2d_array_msaa_depth_{ro/rw}, int4, int)";
const READ_LEVEL: &str = "T4 (ocl_image1d_{ro/rw}, ocl_sampler, float, float)
    | T4 (ocl_image{1d_array/2d}_{ro/rw}, ocl_sampler, float2, float)
    | T4 (ocl_image{2d_array/3d}_{ro/rw}, ocl_sampler, float4, float)
    | T4 (ocl_image1d_{ro/rw}, ocl_sampler, float, float, float)
    | T4 (ocl_image1d_array_{ro/rw}, ocl_sampler, float2, float, float)
    | T4 (ocl_image2d_{ro/rw}, ocl_sampler, float2, float2, float2)
    | T4 (ocl_image2d_array_{ro/rw}, ocl_sampler, float4, float2, float2)
    | T4 (ocl_image3d_{ro/rw}, ocl_sampler, float4, float4, float4)";
const READ_DEPTH_LEVEL: &str = "float (ocl_image2d_depth_{ro/rw}, ocl_sampler, float2, float)
    | float (ocl_image2d_array_depth_{ro/rw}, ocl_sampler, float4, float)
    | float (ocl_image2d_depth_{ro/rw}, ocl_sampler, float2, float2, float2)
    | float (ocl_image2d_array_depth_{ro/rw}, ocl_sampler, float4, float2, float2)";
const WRITE_TEXEL: &str = "void (ocl_image{1d/1d_buffer}_{wo/rw}, int, T4)
    | void (ocl_image{1d_array/2d}_{wo/rw}, int2, T4)
    | void (ocl_image{2d_array/3d}_{wo/rw}, int4, T4)";
const WRITE_DEPTH: &str = "void (ocl_image2d_depth_{wo/rw}, int2, float)
    | void (ocl_image2d_array_depth_{wo/rw}, int4, float)";
const WRITE_LEVEL: &str = "void (ocl_image1d_{wo/rw}, int, int, T4)
    | void (ocl_image{1d_array/2d}_{wo/rw}, int2, int, T4)
    | void (ocl_image{2d_array/3d}_{wo/rw}, int4, int, T4)";
const WRITE_DEPTH_LEVEL: &str = "void (ocl_image2d_depth_{wo/rw}, int2, int, float)
    | void (ocl_image2d_array_depth_{wo/rw}, int4, int, float)";

const OF_ANY_IMAGE: &str = "int (ocl_image{1d/1d_array/1d_buffer/3d}_{ro/wo/rw})
    | int (ocl_image2d{/_array}{/_msaa}{/_depth}_{ro/wo/rw})";
const IMAGE_HEIGHT: &str = "int (ocl_image3d_{ro/wo/rw})
    | int (ocl_image2d{/_array}{/_msaa}{/_depth}_{ro/wo/rw})";
const IMAGE_DIM: &str = "int4 (ocl_image3d_{ro/wo/rw})
    | int2 (ocl_image2d{/_array}{/_msaa}{/_depth}_{ro/wo/rw})";
const IMAGE_ARRAY_SIZE: &str = "size_t (ocl_image1d_array_{ro/wo/rw})
    | size_t (ocl_image2d_array{/_msaa}{/_depth}_{ro/wo/rw})";
const IMAGE_LEVELS: &str = "int (ocl_image{1d/1d_array/3d}_{ro/wo/rw})
    | int (ocl_image2d{/_array}{/_depth}_{ro/wo/rw})";
const IMAGE_SAMPLES: &str = "int (ocl_image2d{/_array}_msaa{/_depth}_{ro/wo/rw})";

rows! {
    /// With a sampler, its opcode in SPIR-V is `ImageSampleExplicitLod`.
    ReadImage: using(ReadsImage, &[
        generic("read_image{texel}", TEXELS, READ_SAMPLED),
        generic("read_image{texel}", TEXELS, READ_TEXEL).since(1, 2),
        opencl("read_imagef", READ_DEPTH).extension("cl_khr_depth_images"),
        generic("read_image{texel}", WIDE_TEXELS, READ_SAMPLE).extension(MSAA),
        opencl("read_imagef", READ_DEPTH_SAMPLE).extension(MSAA),
        generic("read_image{texel}", WIDE_TEXELS, READ_LEVEL).extension(MIPMAP),
        opencl("read_imagef", READ_DEPTH_LEVEL).extension(MIPMAP),
    ]).core(&[Op::ImageRead]),
    WriteImage: using(Shared, &[
        generic("write_image{texel}", TEXELS, WRITE_TEXEL),
        opencl("write_imagef", WRITE_DEPTH).extension("cl_khr_depth_images"),
        generic("write_image{texel}", WIDE_TEXELS, WRITE_LEVEL).extension(MIPMAP_WRITES),
        opencl("write_imagef", WRITE_DEPTH_LEVEL).extension(MIPMAP_WRITES),
    ]).core(&[Op::ImageWrite]),
    ImageWidth: using(ReadsImage, &[opencl("get_image_width", OF_ANY_IMAGE)]),
    ImageHeight: using(ReadsImage, &[opencl("get_image_height", IMAGE_HEIGHT)]),
    ImageDepth: using(ReadsImage, &[opencl("get_image_depth", "int (ocl_image3d_{ro/wo/rw})")]),
    ImageDim: using(ReadsImage, &[opencl("get_image_dim", IMAGE_DIM)]),
    ImageArraySize: using(ReadsImage, &[
        opencl("get_image_array_size", IMAGE_ARRAY_SIZE).since(1, 2),
    ]),
    ImageChannelDataType: using(ReadsImage, &[opencl("get_image_channel_data_type", OF_ANY_IMAGE)])
        .core(&[Op::ImageQueryFormat]),
    ImageChannelOrder: using(ReadsImage, &[opencl("get_image_channel_order", OF_ANY_IMAGE)])
        .core(&[Op::ImageQueryOrder]),
    ImageNumMipLevels: using(ReadsImage, &[
        opencl("get_image_num_mip_levels", IMAGE_LEVELS).extension(MIPMAP),
    ]).core(&[Op::ImageQueryLevels]),
    ImageNumSamples: using(ReadsImage, &[
        opencl("get_image_num_samples", IMAGE_SAMPLES).extension(MSAA),
    ]).core(&[Op::ImageQuerySamples]),
    SamplerInitializer: using(AsDeclared, &[runtime("__translate_sampler_initializer")]),
    /// `__spirv_SampledImage` and its kin, which are only parts of OpenCL C's builtins.
    SpirvImage: opaque(&[]).core(&[
        Op::SampledImage, Op::Image, Op::ImageSampleExplicitLod, Op::ImageQuerySize,
        Op::ImageQuerySizeLod,
    ]),
}
