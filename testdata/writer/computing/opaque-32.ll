; ARGS: --emit spv -O0
; With opaque pointers, and a size_t of 32 bits.
target triple = "spir"

; CHECK-NOT: OpCapability Int64
; CHECK: OpLoad <3 x i32> @LocalInvocationId
; CHECK: %v = OpExtInst <2 x f32> vloadn %id {{%.+}} 2
; CHECK: OpExtInst <2 x f32> fract %v
; CHECK: OpCopyMemorySized {{%.+ %.+}} 8:i32 Aligned 4
define spir_kernel void @k(ptr addrspace(1) %p) {
  %whole = alloca <2 x float>
  %id = call spir_func i32 @_Z12get_local_idj(i32 1)
  %v = call spir_func <2 x float> @_Z6vload2jPU3AS1Kf(i32 %id, ptr addrspace(1) %p)
  %part = call spir_func <2 x float> @_Z5fractDv2_fPS_(<2 x float> %v, ptr %whole)
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align 4 %p, ptr align 8 %whole, i64 8, i1 false)
  ret void
}

declare spir_func i32 @_Z12get_local_idj(i32)
declare spir_func <2 x float> @_Z6vload2jPU3AS1Kf(i32, ptr addrspace(1))
declare spir_func <2 x float> @_Z5fractDv2_fPS_(<2 x float>, ptr)
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1), ptr, i64, i1)
