; Only a block's body is known to be called by name. Another module may call this one.
; ARGS: -O0 --abi intel
target triple = "spir64"

@handler = addrspace(1) constant ptr @my_block_invoker

declare spir_func i32 @_Z12get_work_dimv()

; CHECK: define internal spir_func i32 @my_block_invoker()
; CHECK-NEXT: call i32 @llvm.genx.GenISA.getWorkDim.i32()
define internal spir_func i32 @my_block_invoker() {
  %n = call spir_func i32 @_Z12get_work_dimv()
  ret i32 %n
}
