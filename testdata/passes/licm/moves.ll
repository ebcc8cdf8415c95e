; ARGS: --passes licm
target triple = "spir64"

; CHECK-LABEL: define {{.*}}@arithmetic(
; CHECK: %v = mul
; CHECK: loop:
define void @arithmetic(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = mul i32 %n, %n
  call void @use(i32 %v)
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@load(
; CHECK: %v = load
; CHECK: loop:
define void @load(ptr noalias %p, ptr %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %e = getelementptr i32, ptr %q, i32 %i
  store i32 %v, ptr %e
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define {{.*}}@accumulator(
; CHECK: load i32, ptr %p
; CHECK: loop:
; CHECK-NOT: {{load|store}}
; CHECK: br i1 %go
; CHECK: store i32 %s, ptr %p
define void @accumulator(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = load i32, ptr %p
  %s = add i32 %v, %i
  store i32 %s, ptr %p
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

declare void @use(i32)
