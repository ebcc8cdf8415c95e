; ARGS: --passes intel-bridge
; CHECK-LABEL: @global_id(
; CHECK-NEXT: %1 = call spir_func i32 @__builtin_IB_get_group_id(i32 1)
; CHECK-NEXT: %2 = zext i32 %1 to i64
; CHECK-NEXT: %3 = call spir_func i32 @__builtin_IB_get_enqueued_local_size(i32 1)
; CHECK-NEXT: %4 = zext i32 %3 to i64
; CHECK-NEXT: %5 = mul i64 %2, %4
; CHECK-NEXT: %6 = call spir_func i32 @__builtin_IB_get_local_id_y()
; CHECK-NEXT: %7 = zext i32 %6 to i64
; CHECK-NEXT: %8 = add i64 %5, %7
; CHECK-NEXT: %9 = call spir_func i32 @__builtin_IB_get_global_offset(i32 1)
; CHECK-NEXT: %10 = zext i32 %9 to i64
; CHECK-NEXT: %11 = add i64 %8, %10
; CHECK-NEXT: ret i64 %11
define i64 @global_id() {
  %id = call i64 @_Z13get_global_idj(i32 1)
  ret i64 %id
}

; CHECK-LABEL: @any_dimension(
; CHECK-NEXT: %1 = icmp ult i32 %d, 3
; CHECK-NEXT: %2 = select i1 %1, i32 %d, i32 0
; CHECK-NEXT: %3 = call spir_func i32 @__builtin_IB_get_num_groups(i32 %2)
; CHECK-NEXT: %4 = zext i32 %3 to i64
; CHECK-NEXT: %5 = select i1 %1, i64 %4, i64 1
define i64 @any_dimension(i32 %d) {
  %n = call i64 @_Z14get_num_groupsj(i32 %d)
  ret i64 %n
}

; CHECK-LABEL: @fourth_dimension(
; CHECK-NEXT: call void @use(i64 0, i64 1)
define void @fourth_dimension() {
  %offset = call i64 @_Z17get_global_offsetj(i32 3)
  %size = call i64 @_Z14get_local_sizej(i32 -1)
  call void @use(i64 %offset, i64 %size)
  ret void
}

; CHECK-LABEL: @limit(
; CHECK-NEXT: call spir_func i32 @__builtin_IB_get_max_workgroup_size()
define i32 @limit() {
  %n = call i32 @__get_kernel_work_group_size_impl(ptr addrspace(4) null, ptr addrspace(4) null)
  ret i32 %n
}

declare i64 @_Z13get_global_idj(i32)
declare i64 @_Z14get_num_groupsj(i32)
declare i64 @_Z17get_global_offsetj(i32)
declare i64 @_Z14get_local_sizej(i32)
declare void @use(i64, i64)
declare i32 @__get_kernel_work_group_size_impl(ptr addrspace(4), ptr addrspace(4))
