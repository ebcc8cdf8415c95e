; Needs `memset`.
; ARGS: --passes loop-idiom
; CHECK: call void @llvm.memset
define void @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds [20 x i32], ptr %p, i32 0, i32 %i
  store i32 0, ptr %element
  %next = add nsw i32 %i, 1
  %again = icmp slt i32 %next, 20
  br i1 %again, label %loop, label %done
done:
  ret void
}
