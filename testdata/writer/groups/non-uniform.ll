; ARGS: --emit spv -O0
; NOT-RUN: the interpreter lacks these builtins
; The extensions for the active work-items of a sub-group (3) came with SPIR-V 1.3.
; CHECK: Version 1.3
; CHECK: OpCapability GroupNonUniformClustered
; CHECK: OpExtension "SPV_KHR_subgroup_rotate"
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @votes = OpFunction
; CHECK: OpGroupNonUniformElect bool 3:i32
; CHECK: OpGroupNonUniformAllEqual bool 3:i32 %x
define spir_func i32 @votes(float %x) {
entry:
  %call = call spir_func i32 @_Z15sub_group_electv()
  %call1 = call spir_func i32 @_Z31sub_group_non_uniform_all_equalf(float %x)
  %add = add nsw i32 %call1, %call
  ret i32 %add
}

; CHECK-LABEL: @ballots = OpFunction
; CHECK: [[IS_SET:%.+]] = OpINotEqual bool %x 0:i32
; CHECK: [[MASK:%.+]] = OpGroupNonUniformBallot <4 x i32> 3:i32 [[IS_SET]]
; CHECK: OpGroupNonUniformBallotBitCount i32 3:i32 ExclusiveScan [[MASK]]
; CHECK: OpGroupNonUniformBallotBitExtract bool 3:i32 [[MASK]] 1:i32
; BACK: @_Z31sub_group_ballot_exclusive_scanDv4_j(
define spir_func i32 @ballots(i32 %x) {
entry:
  %call = call spir_func <4 x i32> @_Z16sub_group_balloti(i32 %x)
  %call1 = call spir_func i32 @_Z31sub_group_ballot_exclusive_scanDv4_j(<4 x i32> %call)
  %call2 = call spir_func i32 @_Z28sub_group_ballot_bit_extractDv4_jj(<4 x i32> %call, i32 1)
  %add = add i32 %call2, %call1
  ret i32 %add
}

; A broadcast from an id that is not constant would need SPIR-V 1.5.
; CHECK-LABEL: @broadcasts = OpFunction
; CHECK: OpGroupNonUniformBroadcast i16 3:i32 %x 1:i32
; CHECK: OpGroupNonUniformShuffle i16 3:i32 {{%.+}} %id
define spir_func signext i16 @broadcasts(i16 signext %x, i32 %id) {
entry:
  %call = call spir_func signext i16 @_Z31sub_group_non_uniform_broadcastsj(i16 signext %x, i32 1)
  %call1 = call spir_func signext i16 @_Z31sub_group_non_uniform_broadcastsj(i16 signext %call, i32 %id)
  ret i16 %call1
}

; CHECK-LABEL: @moves = OpFunction
; CHECK: OpGroupNonUniformShuffleXor i32 3:i32 %x 1:i32
; CHECK: OpGroupNonUniformShuffleUp i32 3:i32
; CHECK: OpGroupNonUniformRotateKHR i32 3:i32 {{%.+}} 3:i32
; CHECK: OpGroupNonUniformRotateKHR i32 3:i32 {{%.+}} 1:i32 2:i32
; BACK: @_Z26sub_group_clustered_rotateiij({{.*}}, i32 1, i32 2)
define spir_func i32 @moves(i32 %x) {
entry:
  %call = call spir_func i32 @_Z21sub_group_shuffle_xorij(i32 %x, i32 1)
  %call1 = call spir_func i32 @_Z20sub_group_shuffle_upij(i32 %call, i32 0)
  %call2 = call spir_func i32 @_Z16sub_group_rotateii(i32 %call1, i32 3)
  %call3 = call spir_func i32 @_Z26sub_group_clustered_rotateiij(i32 %call2, i32 1, i32 2)
  ret i32 %call3
}

; CHECK-LABEL: @arithmetic = OpFunction
; CHECK: OpGroupNonUniformUMin i32 3:i32 InclusiveScan %x
; CHECK: OpGroupNonUniformLogicalAnd bool 3:i32 ClusteredReduce {{%.+}} 2:i32
; CHECK: OpGroupLogicalXorKHR bool 2:i32 Reduce
; BACK: @_Z40sub_group_non_uniform_scan_inclusive_minj(
; BACK: @_Z38sub_group_clustered_reduce_logical_andij(
; BACK: @_Z29work_group_reduce_logical_xori(
define spir_func i32 @arithmetic(i32 %x) {
entry:
  %call = call spir_func i32 @_Z40sub_group_non_uniform_scan_inclusive_minj(i32 %x)
  %call1 = call spir_func i32 @_Z38sub_group_clustered_reduce_logical_andij(i32 %call, i32 2)
  %call2 = call spir_func i32 @_Z29work_group_reduce_logical_xori(i32 %call1)
  ret i32 %call2
}

declare spir_func i32 @_Z15sub_group_electv() convergent
declare spir_func i32 @_Z31sub_group_non_uniform_all_equalf(float) convergent
declare spir_func <4 x i32> @_Z16sub_group_balloti(i32) convergent
declare spir_func i32 @_Z31sub_group_ballot_exclusive_scanDv4_j(<4 x i32>) convergent
declare spir_func i32 @_Z28sub_group_ballot_bit_extractDv4_jj(<4 x i32>, i32) convergent
declare spir_func signext i16 @_Z31sub_group_non_uniform_broadcastsj(i16 signext, i32) convergent
declare spir_func i32 @_Z26sub_group_clustered_rotateiij(i32, i32, i32) convergent
declare spir_func i32 @_Z16sub_group_rotateii(i32, i32) convergent
declare spir_func i32 @_Z20sub_group_shuffle_upij(i32, i32) convergent
declare spir_func i32 @_Z21sub_group_shuffle_xorij(i32, i32) convergent
declare spir_func i32 @_Z29work_group_reduce_logical_xori(i32) convergent
declare spir_func i32 @_Z38sub_group_clustered_reduce_logical_andij(i32, i32) convergent
declare spir_func i32 @_Z40sub_group_non_uniform_scan_inclusive_minj(i32) convergent

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
