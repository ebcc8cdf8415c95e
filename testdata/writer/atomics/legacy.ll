; ARGS: --emit spv -O0 --target-env opencl1.2
; The atomics of OpenCL 1.x are relaxed (0) and for the device (1), in local memory too.
; CHECK: Version 1.0
; CHECK: OpCapability Int64Atomics
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @updates = OpFunction
; CHECK: OpAtomicIAdd i32 %p 1:i32 0:i32 %x
; CHECK: OpAtomicISub i32 %p 1:i32 0:i32
; CHECK: OpAtomicIIncrement i32 %p 1:i32 0:i32
; CHECK: OpAtomicIDecrement i32 %p 1:i32 0:i32
; CHECK: OpAtomicAnd i32
; CHECK: OpAtomicOr i32
; CHECK: OpAtomicXor i32
; BACK: @_Z10atomic_addPU3AS1Vii(
define spir_func i32 @updates(i32 addrspace(1)* %p, i32 %x) {
entry:
  %call = call spir_func i32 @_Z10atomic_addPU3AS1Vii(i32 addrspace(1)* %p, i32 %x)
  %mul = shl nsw i32 %call, 1
  %call1 = call spir_func i32 @_Z10atomic_subPU3AS1Vii(i32 addrspace(1)* %p, i32 %mul)
  %call2 = call spir_func i32 @_Z10atomic_incPU3AS1Vi(i32 addrspace(1)* %p)
  %call3 = call spir_func i32 @_Z10atomic_decPU3AS1Vi(i32 addrspace(1)* %p)
  %call4 = call spir_func i32 @_Z10atomic_andPU3AS1Vii(i32 addrspace(1)* %p, i32 %call3)
  %call5 = call spir_func i32 @_Z9atomic_orPU3AS1Vii(i32 addrspace(1)* %p, i32 9)
  %call6 = call spir_func i32 @_Z10atomic_xorPU3AS1Vii(i32 addrspace(1)* %p, i32 5)
  ret i32 %call6
}

; CHECK-LABEL: @signs = OpFunction
; CHECK: OpAtomicSMin i32 %s 1:i32 0:i32 %x
; CHECK: OpAtomicUMin i32 %u
; CHECK: OpAtomicSMax i64 %wide_s
; CHECK: OpAtomicUMax i64 %wide_u
; BACK: @_Z10atomic_minPU3AS3Vii(
; BACK: @_Z10atomic_minPU3AS3Vjj(
; BACK: @_Z8atom_maxPU3AS1Vll(
; BACK: @_Z8atom_maxPU3AS1Vmm(
define spir_func void @signs(i32 addrspace(3)* %s, i32 addrspace(3)* %u, i64 addrspace(1)* %wide_s, i64 addrspace(1)* %wide_u, i32 %x, i64 %y) {
entry:
  %call = call spir_func i32 @_Z10atomic_minPU3AS3Vii(i32 addrspace(3)* %s, i32 %x)
  %call1 = call spir_func i32 @_Z10atomic_minPU3AS3Vjj(i32 addrspace(3)* %u, i32 %x)
  %call2 = call spir_func i64 @_Z8atom_maxPU3AS1Vll(i64 addrspace(1)* %wide_s, i64 %y)
  %call3 = call spir_func i64 @_Z8atom_maxPU3AS1Vmm(i64 addrspace(1)* %wide_u, i64 %y)
  ret void
}

; SPIR-V has the new value before the expected one.
; CHECK-LABEL: @compare = OpFunction
; CHECK: OpAtomicCompareExchange i32 %p 1:i32 0:i32 0:i32 %desired %expected
; BACK: @_Z14atomic_cmpxchgPU3AS1Viii(i32 addrspace(1)* %p, i32 %expected, i32 %desired)
define spir_func i32 @compare(i32 addrspace(1)* %p, i32 %expected, i32 %desired) {
entry:
  %call = call spir_func i32 @_Z14atomic_cmpxchgPU3AS1Viii(i32 addrspace(1)* %p, i32 %expected, i32 %desired)
  ret i32 %call
}

; CHECK-LABEL: @exchange_float = OpFunction
; CHECK: [[BITS:%.+]] = OpBitcast i32 %x
; CHECK: [[OLD:%.+]] = OpAtomicExchange i32 {{%.+}} 1:i32 0:i32 [[BITS]]
; CHECK: OpBitcast f32 [[OLD]]
define spir_func float @exchange_float(float addrspace(1)* %p, float %x) {
entry:
  %call = call spir_func float @_Z11atomic_xchgPU3AS1Vff(float addrspace(1)* %p, float %x)
  ret float %call
}

declare spir_func i32 @_Z10atomic_subPU3AS1Vii(i32 addrspace(1)*, i32)
declare spir_func i32 @_Z10atomic_addPU3AS1Vii(i32 addrspace(1)*, i32)
declare spir_func i32 @_Z10atomic_incPU3AS1Vi(i32 addrspace(1)*)
declare spir_func i32 @_Z10atomic_decPU3AS1Vi(i32 addrspace(1)*)
declare spir_func i32 @_Z10atomic_andPU3AS1Vii(i32 addrspace(1)*, i32)
declare spir_func i32 @_Z9atomic_orPU3AS1Vii(i32 addrspace(1)*, i32)
declare spir_func i32 @_Z10atomic_xorPU3AS1Vii(i32 addrspace(1)*, i32)
declare spir_func i32 @_Z10atomic_minPU3AS3Vii(i32 addrspace(3)*, i32)
declare spir_func i32 @_Z10atomic_minPU3AS3Vjj(i32 addrspace(3)*, i32)
declare spir_func i64 @_Z8atom_maxPU3AS1Vll(i64 addrspace(1)*, i64)
declare spir_func i64 @_Z8atom_maxPU3AS1Vmm(i64 addrspace(1)*, i64)
declare spir_func i32 @_Z14atomic_cmpxchgPU3AS1Viii(i32 addrspace(1)*, i32, i32)
declare spir_func float @_Z11atomic_xchgPU3AS1Vff(float addrspace(1)*, float)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
