; ARGS: --emit spv -O0
; What SPIR-V cannot declare, or would lay out differently, is bytes behind its pointer.
target datalayout = "e-i64:32"
target triple = "spir64"

%flexible = type { i32, [0 x i16] }
%tight = type { i32, i64 }

; CHECK: @table = OpVariable ptr<UniformConstant, [3 x i32]> UniformConstant (1:i32, 3:i32, 2:i32)
@table = internal addrspace(2) constant %tight { i32 1, i64 8589934595 }

; CHECK-LABEL: @member = OpFunction
; CHECK-NEXT: OpFunctionParameter ptr<CrossWorkgroup, i32>
; CHECK: OpInBoundsPtrAccessChain ptr<CrossWorkgroup, i8>
define spir_func i16 @member(%flexible addrspace(1)* %p, i8 %n) {
  %i = and i8 %n, 7
  %q = getelementptr inbounds %flexible, %flexible addrspace(1)* %p, i64 1, i32 1, i8 %i
  %r = load i16, i16 addrspace(1)* %q, align 1
  ret i16 %r
}

; CHECK-LABEL: @field = OpFunction
; CHECK: OpPtrAccessChain ptr<UniformConstant, i8> {{%.+}} 4:i64
define spir_func i64 @field() {
  %r = load i64, i64 addrspace(2)* getelementptr (%tight, %tight addrspace(2)* @table, i32 0, i32 1)
  ret i64 %r
}
