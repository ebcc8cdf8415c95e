; ARGS: --emit spv -O0
target triple = "spir64"

; CHECK: OpSpecConstantOp
; CHECK: OpSpecConstantComposite
@numbers = addrspace(2) constant [2 x ptr addrspace(1)]
  [ptr addrspace(1) inttoptr (i64 16 to ptr addrspace(1)), ptr addrspace(1) null]

; Only a function is a block's body.
; CHECK-LABEL: @second = OpFunction
; CHECK: @my_block_invoke
@my_block_invoke = addrspace(2) constant [2 x i32] [i32 11, i32 22]
define spir_func i32 @second() {
  %p = getelementptr [2 x i32], ptr addrspace(2) @my_block_invoke, i64 0, i64 1
  %r = load i32, ptr addrspace(2) %p
  ret i32 %r
}
