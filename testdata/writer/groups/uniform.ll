; ARGS: --emit spv -O0
; What a whole work-group (2) or sub-group (3) does needs no later version.
; CHECK: Version 1.0
; CHECK: OpCapability Groups
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @votes = OpFunction
; CHECK: [[IS_SET:%.+]] = OpINotEqual bool %x 0:i32
; CHECK: [[ALL:%.+]] = OpGroupAll bool 2:i32 [[IS_SET]]
; CHECK: OpSelect i32 [[ALL]] 1:i32 0:i32
; CHECK: OpGroupAny bool 3:i32
define spir_func i32 @votes(i32 %x) {
entry:
  %call = call spir_func i32 @_Z14work_group_alli(i32 %x)
  %call1 = call spir_func i32 @_Z13sub_group_anyi(i32 %call)
  ret i32 %call1
}

; CHECK-LABEL: @broadcasts = OpFunction
; CHECK: OpGroupBroadcast f32 2:i32 %x 1:i64
; CHECK: OpCompositeInsert <3 x i64> %c
; CHECK: OpGroupBroadcast f32 2:i32
; CHECK: OpGroupBroadcast f32 3:i32 {{%.+}} 0:i32
; BACK: @_Z20work_group_broadcastfmmm(
define spir_func float @broadcasts(float %x, i64 %a, i64 %b, i64 %c) {
entry:
  %call = call spir_func float @_Z20work_group_broadcastfm(float %x, i64 1)
  %call1 = call spir_func float @_Z20work_group_broadcastfmmm(float %call, i64 %a, i64 %b, i64 %c)
  %call2 = call spir_func float @_Z19sub_group_broadcastfj(float %call1, i32 0)
  ret float %call2
}

; CHECK-LABEL: @arithmetic = OpFunction
; CHECK: OpGroupSMin i32 2:i32 Reduce %x
; CHECK: OpGroupUMax i32 2:i32 InclusiveScan
; CHECK: OpGroupIAdd i32 3:i32 ExclusiveScan
; BACK: @_Z21work_group_reduce_mini(
; BACK: @_Z29work_group_scan_inclusive_maxj(
; BACK: @_Z28sub_group_scan_exclusive_addi(
define spir_func i32 @arithmetic(i32 %x) {
entry:
  %call = call spir_func i32 @_Z21work_group_reduce_mini(i32 %x)
  %call1 = call spir_func i32 @_Z29work_group_scan_inclusive_maxj(i32 %call)
  %call2 = call spir_func i32 @_Z28sub_group_scan_exclusive_addi(i32 %call1)
  ret i32 %call2
}

declare spir_func i32 @_Z13sub_group_anyi(i32) convergent
declare spir_func i32 @_Z14work_group_alli(i32) convergent
declare spir_func float @_Z19sub_group_broadcastfj(float, i32) convergent
declare spir_func float @_Z20work_group_broadcastfmmm(float, i64, i64, i64) convergent
declare spir_func float @_Z20work_group_broadcastfm(float, i64) convergent
declare spir_func i32 @_Z28sub_group_scan_exclusive_addi(i32) convergent
declare spir_func i32 @_Z29work_group_scan_inclusive_maxj(i32) convergent
declare spir_func i32 @_Z21work_group_reduce_mini(i32) convergent

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
