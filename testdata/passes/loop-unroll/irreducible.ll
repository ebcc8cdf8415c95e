; ARGS: --passes loop-unroll
; The first iteration reaches the latch only through the edge from %second back to %first.
; CHECK-LABEL: @k(
; CHECK: {{icmp ult i32 %next, 3|@more\(i32 2\)}}
; CHECK: ret void
define void @k() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %starts = icmp eq i32 %i, 0
  br i1 %starts, label %second, label %first
first:
  %again = call i1 @more(i32 %i)
  br i1 %again, label %second, label %latch
second:
  call i1 @more(i32 9)
  br label %first
latch:
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 3
  br i1 %go, label %head, label %done
done:
  ret void
}

declare i1 @more(i32)
