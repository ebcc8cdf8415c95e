; ARGS: -O0 --abi intel
; A function whose address is taken keeps its signature, and so do its callees.
; CHECK: define internal void @block() [[MARKED:#[0-9]+]]
; CHECK: define internal i32 @helper()
; CHECK-NEXT: call i32 @llvm.genx.GenISA.getWorkDim.i32()
; CHECK: attributes [[MARKED]] = { "referenced-indirectly" }
@literal = constant ptr @block

define internal void @block() {
  call i32 @helper()
  ret void
}

define internal i32 @helper() {
  %n = call i32 @_Z12get_work_dimv()
  ret i32 %n
}

declare i32 @_Z12get_work_dimv()
