; ARGS: -O2 --target-env opencl1.2
; NOT-RUN: an atomic load becomes a volatile one, which the interpreter counts as a new event
; A load never writes, as its buffer may be read-only. It keeps its fences, and its place in a loop.
target triple = "spir64"

; CHECK-LABEL: @orders(
; CHECK-NEXT: load volatile i32, ptr addrspace(1) %p, align 4
; CHECK-NEXT: load volatile i32, ptr addrspace(1) %p, align 4
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
; CHECK-NEXT: load volatile i32, ptr addrspace(1) %p, align 4
; CHECK-NEXT: @_Z9mem_fencej(i32 3)
; CHECK-NEXT: ret void
define spir_kernel void @orders(ptr addrspace(1) readonly %p) {
  %relaxed = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 0, i32 2)
  %acquire = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 2, i32 1)
  %seq_cst = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 5, i32 1)
  ret void
}

; CHECK-LABEL: @other_spellings(
; CHECK-NEXT: load volatile double, ptr addrspace(3) %l, align 8
; CHECK-NEXT: load volatile i64, ptr addrspace(1) %p, align 8
; CHECK-NEXT: load volatile i64, ptr addrspace(1) %p, align 8
; CHECK-NEXT: ret void
define spir_kernel void @other_spellings(ptr addrspace(1) %p, ptr addrspace(3) %l) {
  %double = call spir_func double @_Z20atomic_load_explicitPU3AS3VU7_Atomicd12memory_order(ptr addrspace(3) %l, i32 0)
  %library = call spir_func i64 @__opencl_atomic_load_8(ptr addrspace(1) %p, i32 0, i32 2)
  %instruction = load atomic i64, ptr addrspace(1) %p syncscope("device") monotonic, align 8
  ret void
}

; CHECK-LABEL: @spins(
; CHECK: loop:
; CHECK-NEXT: load volatile i32, ptr addrspace(1) %p
; CHECK-NOT: atomic
define spir_kernel void @spins(ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  %flag = call spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1) %p, i32 0, i32 2)
  %waits = icmp eq i32 %flag, 0
  br i1 %waits, label %loop, label %exit
exit:
  ret void
}

declare spir_func i32 @_Z20atomic_load_explicitPU3AS1VU7_Atomici12memory_order12memory_scope(ptr addrspace(1), i32, i32)
declare spir_func double @_Z20atomic_load_explicitPU3AS3VU7_Atomicd12memory_order(ptr addrspace(3), i32)
declare spir_func i64 @__opencl_atomic_load_8(ptr addrspace(1), i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
