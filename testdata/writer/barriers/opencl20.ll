; ARGS: --emit spv -O0
; Scopes: 0 all devices, 1 device, 2 work-group, 3 sub-group, 4 work-item. Orders: 2 acquire,
; 4 release, 8 both, 16 sequentially consistent. Memory: 256 local, 512 global, 2048 images.
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; The group that waits comes first, and the memory's scope second.
; CHECK-LABEL: @barriers = OpFunction
; CHECK: OpControlBarrier 2:i32 1:i32 528:i32
; CHECK: OpControlBarrier 2:i32 2:i32 2064:i32
; CHECK: OpControlBarrier 3:i32 3:i32 272:i32
; CHECK: OpControlBarrier 3:i32 1:i32 528:i32
; CHECK: OpControlBarrier 2:i32 0:i32 2832:i32
; BACK: @_Z18work_group_barrierj12memory_scope(i32 2, i32 2)
; BACK: @_Z18work_group_barrierj12memory_scope(i32 4, i32 1)
; BACK: @_Z17sub_group_barrierj12memory_scope(i32 1, i32 4)
; BACK: @_Z17sub_group_barrierj12memory_scope(i32 2, i32 2)
define spir_kernel void @barriers(i32 %flags, i32 %scope) {
entry:
  call spir_func void @_Z18work_group_barrierj12memory_scope(i32 2, i32 2)
  call spir_func void @_Z18work_group_barrierj(i32 4)
  call spir_func void @_Z17sub_group_barrierj(i32 1)
  call spir_func void @_Z17sub_group_barrierj12memory_scope(i32 2, i32 2)
  call spir_func void @_Z18work_group_barrierj12memory_scope(i32 %flags, i32 %scope)
  ret void
}

; CHECK-LABEL: @fences = OpFunction
; CHECK: OpMemoryBarrier 2:i32 776:i32
; CHECK: OpMemoryBarrier 2:i32 258:i32
; CHECK: OpMemoryBarrier 2:i32 516:i32
; CHECK: OpMemoryBarrier 1:i32 528:i32
; CHECK-NEXT: OpMemoryBarrier 4:i32 2056:i32
; BACK: @_Z9mem_fencej(i32 3)
; BACK: @_Z14read_mem_fencej(i32 1)
; BACK: @_Z15write_mem_fencej(i32 2)
; BACK: @_Z22atomic_work_item_fence{{.*}}(i32 2, i32 5, i32 2)
; BACK: @_Z22atomic_work_item_fence{{.*}}(i32 4, i32 4, i32 0)
define spir_kernel void @fences() {
entry:
  call spir_func void @_Z9mem_fencej(i32 3)
  call spir_func void @_Z14read_mem_fencej(i32 1)
  call spir_func void @_Z15write_mem_fencej(i32 2)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 2)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 0, i32 2)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 4, i32 4, i32 0)
  ret void
}

declare spir_func void @_Z18work_group_barrierj12memory_scope(i32, i32) convergent
declare spir_func void @_Z18work_group_barrierj(i32) convergent
declare spir_func void @_Z17sub_group_barrierj(i32) convergent
declare spir_func void @_Z17sub_group_barrierj12memory_scope(i32, i32) convergent
declare spir_func void @_Z9mem_fencej(i32)
declare spir_func void @_Z14read_mem_fencej(i32)
declare spir_func void @_Z15write_mem_fencej(i32)
declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
