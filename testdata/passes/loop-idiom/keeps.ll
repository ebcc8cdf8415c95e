; ARGS: --passes loop-idiom
; UNCHANGED

define void @may_overlap(ptr %p, ptr %q) {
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

define void @gaps(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i64, ptr %p, i32 %i
  store i32 0, ptr %to
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 1000
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @negative_zero(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i32 %i
  store float -0.0, ptr %to
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 1000
  br i1 %go, label %loop, label %done
done:
  ret void
}

define void @volatile(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %to = getelementptr i32, ptr %p, i32 %i
  store volatile i32 0, ptr %to
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 1000
  br i1 %go, label %loop, label %done
done:
  ret void
}

define i32 @read_meanwhile(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v = call i32 @peek(ptr %p)
  %to = getelementptr i32, ptr %p, i32 %i
  store i32 0, ptr %to
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 1000
  br i1 %go, label %loop, label %done
done:
  ret i32 %v
}

declare i32 @peek(ptr) speculatable nounwind willreturn memory(argmem: read)
