OpCapability Kernel
OpCapability Addresses
OpCapability Linkage
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Int64Atomics
OpCapability Float16
OpCapability Float64
OpCapability Vector16
OpCapability GenericPointer
OpCapability ImageBasic
OpCapability ImageReadWrite
OpCapability ImageMipmap
OpCapability LiteralSampler
OpCapability Groups
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
