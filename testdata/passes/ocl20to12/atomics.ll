; ARGS: -O0 --target-env opencl1.2
; NOT-RUN @instructions: the atomic load becomes a volatile one, which the interpreter counts as a new event
; CHECK-LABEL: define spir_kernel void @orders(
define spir_kernel void @orders(ptr addrspace(3) %l, ptr addrspace(1) %g, i32 %order) {
; CHECK-NEXT: store i32 9,
  store i32 9, ptr addrspace(3) %l
  %p = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  %q = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
; Relaxed needs no fence, even across the device.
; CHECK-NEXT: @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %g, i32 1)
  call spir_func i32 @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(4) %q, i32 1, i32 0, i32 2)
; Release.
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
; CHECK-NEXT: @_Z10atomic_minPU3AS3Vjj(ptr addrspace(3) %l, i32 2)
  call spir_func i32 @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(4) %p, i32 2, i32 3, i32 3)
; Acquire.
; CHECK-NEXT: @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %g, i32 3)
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
  call spir_func i32 @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(4) %q, i32 3, i32 2, i32 1)
; Any order.
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
; CHECK-NEXT: @_Z10atomic_minPU3AS1Vjj(ptr addrspace(1) %g, i32 4)
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
; CHECK-NEXT: ret void
  call spir_func i32 @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(4) %q, i32 4, i32 %order, i32 1)
  ret void
}

; Without the generic space, 3.0 names the spaces. Shared memory is written only on failure.
; CHECK-LABEL: define spir_kernel void @expected(
; CHECK: [[WANTED:%[0-9]+]] = load i64, ptr addrspace(1) %e
; CHECK: [[OLD:%[0-9]+]] = call spir_func i64 @_Z12atom_cmpxchgPU3AS3Vlll(ptr addrspace(3) %l, i64 [[WANTED]], i64 7)
; CHECK: [[FAILED:%[0-9]+]] = icmp ne i64 [[OLD]], [[WANTED]]
; CHECK-NEXT: br i1 [[FAILED]],
; CHECK: store i64 [[OLD]], ptr addrspace(1) %e
define spir_kernel void @expected(ptr addrspace(3) %l, ptr addrspace(1) %e) {
  call spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS3VU7_AtomiclPU3AS1ll(ptr addrspace(3) %l, ptr addrspace(1) %e, i64 7)
  ret void
}

; CHECK-LABEL: define spir_kernel void @instructions(
; CHECK-NEXT: @_Z10atomic_maxPU3AS1Vjj(ptr addrspace(1) %g, i32 1)
; CHECK-NEXT: load volatile float, ptr addrspace(3) %l, align 4
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
; CHECK-NOT: U7_Atomic
define spir_kernel void @instructions(ptr addrspace(3) %l, ptr addrspace(1) %g) {
  atomicrmw umax ptr addrspace(1) %g, i32 1 syncscope("device") monotonic
  load atomic float, ptr addrspace(3) %l acquire, align 4
  ret void
}

declare spir_func i32 @_Z25atomic_fetch_min_explicitPU3AS4VU7_Atomicjj12memory_order12memory_scope(ptr addrspace(4), i32, i32, i32)
declare spir_func i1 @_Z30atomic_compare_exchange_strongPU3AS3VU7_AtomiclPU3AS1ll(ptr addrspace(3), ptr addrspace(1), i64)

!opencl.ocl.version = !{!0}
!0 = !{i32 3, i32 0}
