; ARGS: --passes simplifycfg
; CHECK-LABEL: define {{.*}}@select(
; CHECK-NOT: br
; CHECK: select i1 %c, i32 %v, i32 0
define i32 @select(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %v = add i32 %x, 1
  br label %join
join:
  %r = phi i32 [ %v, %then ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@threads(
; CHECK: br i1 %c, label %then, label %no
; CHECK: br i1 %d, label %yes, label %no
define void @threads(i1 %c) {
entry:
  br i1 %c, label %then, label %join
then:
  %d = call i1 @more()
  br label %join
join:
  %e = phi i1 [ %d, %then ], [ false, %entry ]
  br i1 %e, label %yes, label %no
yes:
  call void @use(i32 1)
  ret void
no:
  ret void
}

; CHECK-LABEL: define {{.*}}@constant_switch(
; CHECK-NOT: phi
; CHECK: ret i32 1
define i32 @constant_switch() {
entry:
  switch i32 2, label %a [ i32 1, label %b i32 2, label %b ]
a:
  br label %b
b:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %a ]
  ret i32 %r
}

; CHECK-LABEL: define {{.*}}@unreachable_cycle(
; CHECK-NOT: store
; CHECK: }
define void @unreachable_cycle() {
entry:
  ret void
dead:
  %p = getelementptr i8, ptr %p, i64 1
  store i8 0, ptr %p
  br label %dead
}

declare void @use(i32)
declare i1 @more()
