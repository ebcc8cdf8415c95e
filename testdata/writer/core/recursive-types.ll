; ARGS: --emit spv -O0
target triple = "spir"

%list = type { %list addrspace(1)*, %holder addrspace(1)*, i32 }
%holder = type <{ i8, %list }>

; CHECK: OpMemoryModel Physical32 OpenCL
; CHECK: OpDecorate %holder CPacked
; CHECK: OpTypeForwardPointer
; CHECK: OpTypeForwardPointer
; CHECK: %list = OpTypeStruct
; CHECK: %holder = OpTypeStruct i8 %list
define spir_func i32 @count(%list addrspace(1)* %p) {
  %q = getelementptr %list, %list addrspace(1)* %p, i32 0, i32 2
  %r = load i32, i32 addrspace(1)* %q, align 1
  ret i32 %r
}
