; ARGS: --passes sccp
; CHECK-LABEL: define {{.*}}@stays(
; CHECK-NOT: phi
; CHECK: ret i32 1
define i32 @stays(i32 %n) {
entry:
  br label %head
head:
  %x = phi i32 [ 1, %entry ], [ %y, %latch ]
  %odd = icmp ne i32 %x, 1
  br i1 %odd, label %change, label %latch
change:
  br label %latch
latch:
  %y = phi i32 [ 2, %change ], [ %x, %head ]
  %go = call i1 @more()
  fence seq_cst
  br i1 %go, label %head, label %done
done:
  ret i32 %y
}

; CHECK-LABEL: define {{.*}}@varies(
; CHECK: ret i32 %i
define i32 @varies(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret i32 %i
}

; CHECK-LABEL: define {{.*}}@undefined_start(
; CHECK: ret i32 {{%z|2}}
define i32 @undefined_start() {
entry:
  br label %loop
loop:
  %x = phi i32 [ undef, %entry ], [ 0, %loop ]
  %y = and i32 %x, 1
  %z = or i32 %y, 2
  %go = call i1 @more()
  br i1 %go, label %loop, label %done
done:
  ret i32 %z
}

declare i1 @more()
