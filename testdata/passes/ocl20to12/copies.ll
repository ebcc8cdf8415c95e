; ARGS: -O0 --target-env opencl1.2
; NOT-RUN @get @unbox @sum: only their copies remain, which run as part of the kernel
; NOT-RUN @unreached_generic @unreached_writer: the lowering drops them
; CHECK: %struct.box = type { ptr, i32 }
; CHECK: @table = addrspace(2) constant [2 x i32]
; CHECK-NEXT: @k.collectives = internal addrspace(3) global [32 x i64] undef, align 8
; CHECK-NOT: addrspace(4)
%struct.box = type { ptr addrspace(4), i32 }
@table = addrspace(1) global [2 x i32] [i32 1, i32 2]
@unused = addrspace(1) global ptr addrspace(4) addrspacecast (ptr addrspace(1) @table to ptr addrspace(4))

; CHECK: define internal spir_func i32 @get.constant(ptr addrspace(2) %p)
; CHECK: define internal spir_func i32 @get.global(ptr addrspace(1) %p)
; CHECK: define internal spir_func i32 @get.local(ptr addrspace(3) %p)
; CHECK-NOT: addrspace(4)
define spir_func i32 @get(ptr addrspace(4) %p) {
  %v = load i32, ptr addrspace(4) %p
  ret i32 %v
}

; CHECK: define internal spir_func i32 @unbox.local(ptr byval(%struct.box) %box)
; CHECK-NEXT: %p = load ptr addrspace(3), ptr %box
define spir_func i32 @unbox(ptr byval(%struct.box) %box) {
  %p = load ptr addrspace(4), ptr %box
  %v = call spir_func i32 @get(ptr addrspace(4) %p)
  ret i32 %v
}

; CHECK: define internal spir_func i32 @sum.scratch(i32 %v, ptr addrspace(3) %scratch)
; CHECK-NOT: @unreached
define spir_func i32 @sum(i32 %v) {
  %sum = call spir_func i32 @_Z21work_group_reduce_addi(i32 %v)
  ret i32 %sum
}

define spir_func void @unreached_generic(ptr addrspace(4) %p) {
  ret void
}

define spir_func void @unreached_writer() {
  store i32 0, ptr addrspace(1) @table
  ret void
}

; CHECK: define spir_func i32 @exported(i32 %v)
; CHECK: @_Z8popcounti(
define spir_func i32 @exported(i32 %v) {
  %zeros = call spir_func i32 @_Z3ctzi(i32 %v)
  ret i32 %zeros
}

; CHECK-LABEL: define spir_kernel void @k(
; CHECK: @get.global(ptr addrspace(1) %g)
; CHECK: @get.constant(ptr addrspace(2) @table)
; CHECK: @llvm.memset.p1.i64(ptr addrspace(1) %g,
; CHECK: @sum.scratch(i32 1, ptr addrspace(3) @k.collectives)
; CHECK-NOT: addrspace(4)
; CHECK: "uniform-work-group-size"="true"
define spir_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %l) "uniform-work-group-size"="false" {
  %box = alloca %struct.box
  %p = addrspacecast ptr addrspace(1) %g to ptr addrspace(4)
  %q = addrspacecast ptr addrspace(3) %l to ptr addrspace(4)
  store ptr addrspace(4) %q, ptr %box
  call spir_func i32 @get(ptr addrspace(4) %p)
  call spir_func i32 @get(ptr addrspace(4) addrspacecast (ptr addrspace(1) @table to ptr addrspace(4)))
  call spir_func i32 @unbox(ptr byval(%struct.box) %box)
  call void @llvm.memset.p4.i64(ptr addrspace(4) %p, i8 0, i64 4, i1 false)
  call spir_func i32 @sum(i32 1)
  ret void
}

declare void @llvm.memset.p4.i64(ptr addrspace(4), i8, i64, i1)
declare spir_func i32 @_Z21work_group_reduce_addi(i32)
declare spir_func i32 @_Z3ctzi(i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
