; LLVM accepts a debug intrinsic before a phi, and drops it.
; ARGS: --passes none

declare void @llvm.dbg.value(metadata, metadata, metadata)

define i32 @f() {
entry:
  br label %next
next:
  %a = phi i32 [ 0, %entry ]
  call void @llvm.dbg.value(metadata i32 %a, metadata !{}, metadata !DIExpression())
  %b = phi i32 [ 1, %entry ]
  call void @llvm.dbg.value(metadata i32 %b, metadata !{}, metadata !DIExpression())
  ret i32 %b
}

; CHECK: %a = phi
; CHECK-NEXT: %b = phi
; CHECK-NEXT: @llvm.dbg.value(metadata i32 %b
