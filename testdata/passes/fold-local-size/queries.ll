; ARGS: --passes fold-local-size
; LLVM: 19

target triple = "spir64"

; CHECK-LABEL: @uniform(
; CHECK: [[X:%.*]] = and i64 {{.*}}, 3
; CHECK: @use(i64 4, i64 [[X]], i64 0)
define spir_kernel void @uniform() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %size = call spir_func i64 @_Z14get_local_sizej(i32 0)
  %x = call spir_func i64 @_Z12get_local_idj(i32 0)
  %y = call spir_func i64 @_Z12get_local_idj(i32 1)
  call void @use(i64 %size, i64 %x, i64 %y)
  ret void
}

; The last group may be smaller.
; CHECK-LABEL: @not_uniform(
; CHECK: @use(i64 %size, i64 {{.*}}, i64 0)
define spir_kernel void @not_uniform() !reqd_work_group_size !0 {
  %size = call spir_func i64 @_Z14get_local_sizej(i32 0)
  %x = call spir_func i64 @_Z12get_local_idj(i32 0)
  %y = call spir_func i64 @_Z12get_local_idj(i32 1)
  call void @use(i64 %size, i64 %x, i64 %y)
  ret void
}

; CHECK-LABEL: @called(
; CHECK: @use(i64 %size, i64 %x, i64 %y)
define spir_kernel void @called() "uniform-work-group-size"="true" !reqd_work_group_size !0 {
  %size = call spir_func i64 @_Z14get_local_sizej(i32 0)
  %x = call spir_func i64 @_Z12get_local_idj(i32 0)
  %y = call spir_func i64 @_Z12get_local_idj(i32 1)
  call void @use(i64 %size, i64 %x, i64 %y)
  ret void
}

define spir_kernel void @caller() {
  call spir_kernel void @called()
  ret void
}

declare void @use(i64, i64, i64)
declare spir_func i64 @_Z14get_local_sizej(i32)
declare spir_func i64 @_Z12get_local_idj(i32)

!0 = !{i32 4, i32 1, i32 1}
