; ARGS: --emit spv -O0
; NOT-RUN: the arguments are promoted, and the interpreter does not know that to be the same
target triple = "spir64"

@x = private addrspace(2) constant [2 x i8] c"x\00"
@format = private addrspace(2) constant [15 x i8] c"%s %d %f %v2hd\00"

; CHECK-NOT: LinkageAttributes "printf"
; CHECK-LABEL: @k = OpFunction
; CHECK: OpExtInst i32 printf {{%[^ ]+$}}
; CHECK: [[TEXT:%.+]] = OpBitcast ptr<UniformConstant, i8> @x
; CHECK: [[INT:%.+]] = OpSConvert i32 %c
; CHECK: OpExtInst i32 printf {{%[^ ]+}} [[TEXT]] [[INT]] %d %v
; BACK: call spir_func i32 (i8 addrspace(2)*, ...) @printf(
define spir_kernel void @k(i8 %c, double %d, <2 x i16> %v) {
  %a = call spir_func i32 (i8 addrspace(2)*, ...) @printf(i8 addrspace(2)* getelementptr inbounds ([2 x i8], [2 x i8] addrspace(2)* @x, i64 0, i64 0))
  %b = call spir_func i32 (i8 addrspace(2)*, ...) @printf(i8 addrspace(2)* getelementptr inbounds ([15 x i8], [15 x i8] addrspace(2)* @format, i64 0, i64 0), [2 x i8] addrspace(2)* @x, i8 signext %c, double %d, <2 x i16> %v)
  ret void
}

declare spir_func i32 @printf(i8 addrspace(2)*, ...)
