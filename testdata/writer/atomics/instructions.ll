; ARGS: --emit spv -O0
; NOT-RUN @subtract_float @library: the interpreter lacks these builtins
; LLVM's own atomics order both local and global memory (768). Scopes: 0 all devices, 1 device,
; 2 work-group, 3 sub-group. Orders: 2 acquire, 4 release, 8 both, 16 sequentially consistent.
; CHECK: OpExtension "SPV_EXT_shader_atomic_float_add"
target triple = "spir64"

; CHECK-LABEL: @updates = OpFunction
; CHECK: OpAtomicIAdd i32 %p 0:i32 784:i32 %x
; CHECK: OpAtomicUMax i32 %p 1:i32 0:i32 %a
; CHECK: OpAtomicSMin i32 %p 2:i32 776:i32 %b
; CHECK: OpAtomicExchange i32 %p 3:i32 770:i32 %c
; CHECK: OpAtomicXor i32 %p 2:i32 772:i32 %d
define spir_func i32 @updates(i32 addrspace(1)* %p, i32 %x) {
  %a = atomicrmw add i32 addrspace(1)* %p, i32 %x seq_cst
  %b = atomicrmw umax i32 addrspace(1)* %p, i32 %a syncscope("agent") monotonic
  %c = atomicrmw min i32 addrspace(1)* %p, i32 %b syncscope("workgroup") acq_rel
  %d = atomicrmw xchg i32 addrspace(1)* %p, i32 %c syncscope("subgroup") acquire
  %e = atomicrmw xor i32 addrspace(1)* %p, i32 %d syncscope("singlethread") release
  ret i32 %e
}

; CHECK-LABEL: @subtract_float = OpFunction
; CHECK: [[NEGATED:%.+]] = OpFNegate f32 %x
; CHECK: OpAtomicFAddEXT f32 %p 0:i32 0:i32 [[NEGATED]]
define spir_func float @subtract_float(float addrspace(3)* %p, float %x) {
  %old = atomicrmw fsub float addrspace(3)* %p, float %x monotonic
  ret float %old
}

; SPIR-V lets no failure be more strongly ordered than a success.
; CHECK-LABEL: @compare = OpFunction
; CHECK: OpAtomicCompareExchange i32 %p 0:i32 776:i32 770:i32 %new %expected
define spir_func i32 @compare(i32 addrspace(1)* %p, i32 %expected, i32 %new) {
  %pair = cmpxchg i32 addrspace(1)* %p, i32 %expected, i32 %new release acquire
  %old = extractvalue { i32, i1 } %pair, 0
  %succeeded = extractvalue { i32, i1 } %pair, 1
  %result = select i1 %succeeded, i32 77, i32 %old
  ret i32 %result
}

; CHECK-LABEL: @copy = OpFunction
; CHECK: OpAtomicLoad i64 {{%.+}} 0:i32 770:i32
; CHECK: OpMemoryBarrier 2:i32 776:i32
; CHECK: OpAtomicStore {{%.+}} 0:i32 0:i32
define spir_func void @copy(double addrspace(1)* %from, double addrspace(1)* %to) {
  %x = load atomic double, double addrspace(1)* %from acquire, align 8
  fence syncscope("workgroup") acq_rel
  store atomic double %x, double addrspace(1)* %to unordered, align 8
  ret void
}

; clang 14 makes these calls of `__opencl_atomic_*`.
; CHECK-LABEL: @library = OpFunction
; CHECK: OpAtomicUMin i32 {{%.+}} 2:i32 770:i32 %x
define spir_func i32 @library(i8 addrspace(4)* %p, i32 %x) {
  %old = call spir_func i32 @__opencl_atomic_fetch_umin_4(i8 addrspace(4)* %p, i32 %x, i32 2, i32 1)
  ret i32 %old
}

declare spir_func i32 @__opencl_atomic_fetch_umin_4(i8 addrspace(4)*, i32, i32, i32)
