; Every case that includes anything has this. A declaration is left out unless the case uses it.
OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450

%words = OpTypeRuntimeArray %uint
OpDecorate %words ArrayStride 4
%Buffer = OpTypeStruct %words
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
%buffer = OpVariable %_ptr_StorageBuffer_Buffer StorageBuffer
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%other_buffer = OpVariable %_ptr_StorageBuffer_Buffer StorageBuffer
OpDecorate %other_buffer DescriptorSet 0
OpDecorate %other_buffer Binding 1

%Uniforms = OpTypeStruct %v4float %float %int %uint
OpDecorate %Uniforms Block
OpMemberDecorate %Uniforms 0 Offset 0
OpMemberDecorate %Uniforms 1 Offset 16
OpMemberDecorate %Uniforms 2 Offset 20
OpMemberDecorate %Uniforms 3 Offset 24
%uniforms = OpVariable %_ptr_Uniform_Uniforms Uniform
OpDecorate %uniforms DescriptorSet 0
OpDecorate %uniforms Binding 2

%Image = OpTypeImage %float 2D 0 0 0 1 Unknown
%Sampler = OpTypeSampler
%SampledImage = OpTypeSampledImage %Image
%image = OpVariable %_ptr_UniformConstant_Image UniformConstant
OpDecorate %image DescriptorSet 0
OpDecorate %image Binding 3
%sampler = OpVariable %_ptr_UniformConstant_Sampler UniformConstant
OpDecorate %sampler DescriptorSet 0
OpDecorate %sampler Binding 4
%texture = OpVariable %_ptr_UniformConstant_SampledImage UniformConstant
OpDecorate %texture DescriptorSet 0
OpDecorate %texture Binding 5
