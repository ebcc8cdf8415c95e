; ARGS: --passes merge-branches
; UNCHANGED
target triple = "spir64"

declare spir_func void @_Z7barrierj(i32) convergent

define i32 @may_fault(ptr %p, i32 %x) {
entry:
  %a = icmp ne i32 %x, 0
  br i1 %a, label %second, label %end
second:
  %quotient = udiv i32 9, %x
  %b = icmp ult i32 %quotient, 4
  br i1 %b, label %store, label %end
store:
  store i32 1, ptr %p
  br label %end
end:
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @edges_differ(ptr %p, i1 %a, i1 %b) {
entry:
  br i1 %a, label %second, label %end
second:
  br i1 %b, label %store, label %end
store:
  store i32 1, ptr %p
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 1, %second ], [ 2, %store ]
  ret i32 %r
}

define void @only_leaves(ptr %p, i1 %a, i1 %b) {
entry:
  br i1 %a, label %second, label %end
second:
  br i1 %b, label %store, label %end
store:
  store i32 1, ptr %p
  br label %end
end:
  ret void
}

define void @barrier_between(ptr %p, i1 %c) {
entry:
  br i1 %c, label %first, label %again
first:
  store i32 1, ptr %p
  br label %again
again:
  call spir_func void @_Z7barrierj(i32 1)
  br i1 %c, label %second, label %end
second:
  store i32 2, ptr %p
  br label %end
end:
  ret void
}

define i32 @latch(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  %a = icmp ne i32 %i, %n
  br i1 %a, label %latch, label %end
latch:
  %b = icmp ult i32 %next, 8
  br i1 %b, label %loop, label %end
end:
  %r = add i32 %i, 2
  ret i32 %r
}

declare spir_func i32 @_Z20sub_group_reduce_addi(i32) convergent

; Outside the loop, the call would be shared by work-items that leave in different iterations.
define void @convergent_arm(ptr %p, i32 %turn) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %mine = icmp uge i32 %i, %turn
  br i1 %mine, label %arm, label %again
arm:
  %count = call spir_func i32 @_Z20sub_group_reduce_addi(i32 1)
  store i32 %count, ptr %p
  br label %again
again:
  br i1 %mine, label %end, label %latch
latch:
  %next = add i32 %i, 1
  br label %loop
end:
  ret void
}
