; ARGS: --passes loop-rotate
; A lifetime marker must name an alloca, not a phi of two.
; UNCHANGED
define void @k(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %slot = alloca i32
  %go = icmp ult i32 %i, %n
  br i1 %go, label %body, label %done
body:
  call void @llvm.lifetime.start.p0(ptr %slot)
  store volatile i32 %i, ptr %slot
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
