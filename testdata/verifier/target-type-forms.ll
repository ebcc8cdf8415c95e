; The parameters and zeros of the types of targets.
; ARGS: --passes none

declare void @tuple(target("riscv.vector.tuple", <vscale x 8 x i8>, 2))
@sampler = global target("spirv.Sampler") zeroinitializer

declare void @count(target("aarch64.svcount", 1)) ; error: syntax: takes no parameters

declare void @barrier(target("amdgcn.named.barrier")) ; error: syntax: takes one integer

declare void @short(target("riscv.vector.tuple", 2)) ; error: syntax: takes a type and an integer

@image = global target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) zeroinitializer ; error: type-mismatch: is not a value

@other = global target("spirv.Type", 1, 4, 4) zeroinitializer ; error: type-mismatch: is not a value
