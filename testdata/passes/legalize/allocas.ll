; ARGS: --passes legalize
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @in_a_loop(
; CHECK-NEXT: entry:
; CHECK-NEXT: %scratch = alloca i32
; CHECK-NOT: llvm.stack
define spir_func i32 @in_a_loop(i32 %x) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ %x, %entry ], [ %next, %loop ]
  %is_first = phi i1 [ true, %entry ], [ false, %loop ]
  %stack = call ptr @llvm.stacksave.p0()
  %scratch = alloca i32
  store i32 %sum, ptr %scratch
  %loaded = load i32, ptr %scratch
  %next = add i32 %loaded, 1
  call void @llvm.stackrestore.p0(ptr %stack)
  br i1 %is_first, label %loop, label %end
end:
  ret i32 %next
}

; The second iteration reads the first one's variable, so the two cannot be one.
; CHECK-LABEL: @outlives(
; CHECK: loop:
; CHECK: %own = alloca i32
define spir_func i32 @outlives(ptr %p) {
entry:
  br label %loop
loop:
  %earlier = phi ptr [ %p, %entry ], [ %own, %loop ]
  %count = phi i32 [ 0, %entry ], [ 1, %loop ]
  %own = alloca i32
  store i32 %count, ptr %own
  %is_first = icmp eq i32 %count, 0
  br i1 %is_first, label %loop, label %end
end:
  %r = load i32, ptr %earlier
  ret i32 %r
}

declare ptr @llvm.stacksave.p0()
declare void @llvm.stackrestore.p0(ptr)
