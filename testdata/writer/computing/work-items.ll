; ARGS: --emit spv -O0
; NOT-RUN @mask @named_axis: the interpreter lacks these functions
target triple = "spir64"

; CHECK-LABEL: @constant = OpFunction
; CHECK: [[ALL:%.+]] = OpLoad <3 x i64> @GlobalInvocationId
; CHECK: OpCompositeExtract i64 [[ALL]] 2
define spir_func i64 @constant() {
  %id = call spir_func i64 @_Z13get_global_idj(i32 2)
  ret i64 %id
}

; CHECK-LABEL: @beyond = OpFunction
; CHECK-NOT: OpLoad
; CHECK: OpIAdd i64 0:i64 1:i64
define spir_func i64 @beyond() {
  %id = call spir_func i64 @_Z13get_global_idj(i32 3)
  %size = call spir_func i64 @_Z14get_local_sizej(i32 -1)
  %sum = add i64 %id, %size
  ret i64 %sum
}

; CHECK-LABEL: @unknown = OpFunction
; CHECK: [[EXISTS:%.+]] = OpULessThan bool %d 3:i32
; CHECK: [[INDEX:%.+]] = OpSelect i32 [[EXISTS]] %d 0:i32
; CHECK: [[LANE:%.+]] = OpVectorExtractDynamic i64 {{%.+}} [[INDEX]]
; CHECK: OpSelect i64 [[EXISTS]] [[LANE]] 1:i64
define spir_func i64 @unknown(i32 %d) {
  %size = call spir_func i64 @_Z14get_local_sizej(i32 %d)
  ret i64 %size
}

; CHECK-LABEL: @mask = OpFunction
; CHECK: OpLoad <4 x i32> @SubgroupEqMask
; BACK: @_Z21get_sub_group_eq_maskv()
define spir_func <4 x i32> @mask() {
  %mask = call spir_func <4 x i32> @_Z21get_sub_group_eq_maskv()
  ret <4 x i32> %mask
}

; CHECK-LABEL: @named_axis = OpFunction
; CHECK: [[ALL:%.+]] = OpLoad <3 x i64> @LocalInvocationId
; CHECK: [[Y:%.+]] = OpCompositeExtract i64 [[ALL]] 1
; CHECK: OpUConvert i32 [[Y]]
define spir_func i32 @named_axis() {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  ret i32 %id
}

declare spir_func i64 @_Z13get_global_idj(i32)
declare spir_func i64 @_Z14get_local_sizej(i32)
declare spir_func <4 x i32> @_Z21get_sub_group_eq_maskv()
declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()
