; Each cause gets one remark, however many calls, variables and loops it holds up.
; ARGS: --remarks
; CHECK-LABEL: @passes(

define void @fill(ptr %p) noinline {
  store i32 1, ptr %p
  ret void
}

define void @tick(ptr %p) noinline {
  store i32 2, ptr %p
  ret void
}

define i32 @passes(ptr %p) {
  %a = alloca i32
  %b = alloca i32
  call void @fill(ptr %a) ; note: not-promoted: `a` stays in 4 bytes of private memory: its address is passed to `fill`
  call void @fill(ptr %b)
  call void @tick(ptr %p) ; note: not-inlined: `tick` is not inlined into `passes`
  call void @tick(ptr %p)
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  %sum = add i32 %x, %y
  ret i32 %sum
}

define i32 @indexes(i32 %n) {
entry:
  %first = alloca [64 x i32]
  %second = alloca [64 x i32]
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %first, i32 %i
  store i32 %i, ptr %p ; note: not-promoted: `first` stays in 256 bytes of private memory
  %q = getelementptr i32, ptr %second, i32 %i
  store i32 %n, ptr %q
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %end
end:
  %x = load i32, ptr %first
  %y = load i32, ptr %second
  %sum = add i32 %x, %y
  ret i32 %sum
}
