; ARGS: --passes ocl20to12,igc-wi-func-analysis,igc-callgraphscc-analysis,igc-add-implicit-args,igc-wi-func-resolution
; NOT-RUN @f @_Z9mem_fencej: after lowering they call each other for ever, which is the point
; The lowered fence closes a cycle that the input does not have.
; CHECK: define void @f(i32 %workDim)
; CHECK-NEXT: call void @_Z9mem_fencej(i32 1, i32 %workDim)
; CHECK: define void @_Z9mem_fencej(i32 %flags, i32 %workDim)
; CHECK-NEXT: call void @f(i32 %workDim)
define void @f() {
  call void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 1, i32 0, i32 1)
  ret void
}

define void @_Z9mem_fencej(i32 %flags) {
  call void @f()
  call void @leaf()
  ret void
}

define void @leaf() {
  call i32 @__builtin_IB_get_work_dim()
  ret void
}

declare void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32, i32, i32)
declare i32 @__builtin_IB_get_work_dim()
