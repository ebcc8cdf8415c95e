; ARGS: --passes ocl20to12
; CHECK-LABEL: define spir_kernel void @k(
define spir_kernel void @k(i32 %flags, i32 %order, i32 %scope) {
; The pair that upstream documents.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 3)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 1)
; Any order within a work-group; 4 is acq_rel.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 2)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 4, i32 1)
; An unknown order within a sub-group.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 3)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 %order, i32 4)
; One work-item.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 2)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 2, i32 5, i32 0)
; Only local memory.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 1)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 1, i32 5, i32 3)
; Only local memory, at an unknown scope.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 1)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 1, i32 5, i32 %scope)
; A relaxed fence has no effect.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 3)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 3, i32 0, i32 3)
; Unknown flags pass through.
; CHECK-NEXT: call spir_func void @_Z9mem_fencej(i32 %flags)
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 %flags, i32 3, i32 1)
  ret void
}

declare spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}
