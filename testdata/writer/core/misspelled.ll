; ARGS: --emit spv -O0 --no-lints
target triple = "spir64"

@huge = addrspace(1) global { i32, [0 x i8], [1099511627776 x i8] } { i32 1, [0 x i8] zeroinitializer, [1099511627776 x i8] zeroinitializer } ; error: not-in-spirv:

declare spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiil(ptr addrspace(1), i32, i32, i64)
declare spir_func float @_Z17__spirv_GroupIAddiif(i32, i32, float)
declare spir_func void @_Z22__spirv_ControlBarrieriii(i32, i32, i32)

define spir_kernel void @k(ptr addrspace(1) %p) {
  call spir_func i32 @_Z18__spirv_AtomicIAddPU3AS1iiil(ptr addrspace(1) %p, i32 1, i32 0, i64 1) ; error: not-in-spirv: AtomicIAdd
  call spir_func float @_Z17__spirv_GroupIAddiif(i32 2, i32 0, float 1.0) ; error: not-in-spirv: GroupIAdd
  call spir_func void @_Z22__spirv_ControlBarrieriii(i32 3, i32 1, i32 6) ; error: not-in-spirv: more than one order
  ret void
}
