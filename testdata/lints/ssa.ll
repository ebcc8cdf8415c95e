; Input that an optimiser has seen: phis, rotated loops, several returns.
target triple = "spir64"

declare i64 @_Z12get_local_idj(i32)
declare void @_Z7barrierj(i32)

define spir_kernel void @leaves_at_different_times(i64 %n) {
entry:
  %id = call i64 @_Z12get_local_idj(i32 0)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %invariant = add i64 %n, 1
  %more = icmp ult i64 %next, %id
  br i1 %more, label %loop, label %after
after:
  %a = icmp eq i64 %invariant, 4
  br i1 %a, label %safe, label %middle
safe:
  call void @_Z7barrierj(i32 1)
  br label %middle
middle:
  %b = icmp eq i64 %next, 4
  br i1 %b, label %unsafe, label %end
unsafe:
  call void @_Z7barrierj(i32 1) ; warning: divergent-barrier: only some work-items of a work-group
  br label %end
end:
  ret void
}

define i1 @is_first() {
  %id = call i64 @_Z12get_local_idj(i32 0)
  switch i64 %id, label %no [ i64 0, label %yes ]
yes:
  ret i1 true
no:
  ret i1 false
}

define spir_kernel void @two_entries(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  call void @_Z7barrierj(i32 1) ; warning: divergent-barrier: `barrier`
  br label %right
right:
  %again = call i1 @is_first()
  br i1 %again, label %left, label %end
end:
  call void @_Z7barrierj(i32 1)
  ret void
}

define spir_kernel void @an_atomic(ptr addrspace(1) %p) {
entry:
  br label %loop
loop:
  call void @_Z7barrierj(i32 1) ; warning: divergent-barrier: equally often
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic
  %more = icmp ult i32 %old, 9
  br i1 %more, label %loop, label %end
end:
  ret void
}

define spir_kernel void @a_pointer_changes_objects(ptr addrspace(1) %out, i1 %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  br label %loop
loop:
  %p = phi ptr [ %a, %entry ], [ %b, %loop ]
  store i32 1, ptr %p
  br i1 %c, label %loop, label %end
end:
  %x = load i32, ptr %b
  store i32 %x, ptr addrspace(1) %out
  ret void
}
