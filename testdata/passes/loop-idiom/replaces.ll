; ARGS: --passes loop-idiom
; CHECK-LABEL: define {{.*}}@copy(
; CHECK: call void @llvm.memcpy{{.*}} 4000, i1 false)
; CHECK-NOT: store
define void @copy(ptr noalias %p, ptr %q) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i32, ptr %q, i32 %i
  %to = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 1000
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@clear(
; CHECK: call void @llvm.memset{{.*}} 4000, i1 false)
; CHECK-NOT: store
define void @clear(ptr %p) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %go = icmp ult i32 %i, 1000
  br i1 %go, label %body, label %done
body:
  %to = getelementptr i32, ptr %p, i32 %i
  store i32 0, ptr %to
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
