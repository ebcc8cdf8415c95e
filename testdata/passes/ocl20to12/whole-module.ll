; ARGS: -O0 --target-env opencl1.2
; CHECK: call spir_func void @_Z9mem_fencej(i32 3)
; CHECK-NOT: atomic_
; CHECK: declare spir_func i32 @_Z10atomic_addPU3AS1Vii(
; CHECK-NOT: addrspace(4)
; CHECK: !opencl.ocl.version = !{[[VERSION:![0-9]+]]}
; CHECK: !opencl.spir.version = !{[[VERSION]]}
; CHECK: [[VERSION]] = !{i32 1, i32 2}
@table = addrspace(2) constant i32 7
@scratch = internal addrspace(3) global i32 undef

define spir_kernel void @k(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 1) %image) {
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 1)
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)
declare spir_func i32 @_Z10atomic_addPU3AS1Vii(ptr addrspace(1), i32)
declare spir_func float @_Z5fractfPU3AS4f(float, ptr addrspace(4))

!opencl.ocl.version = !{!0}
!opencl.spir.version = !{!0}
!0 = !{i32 3, i32 0}
