; ARGS: --passes loop-unroll-arrays
; UNCHANGED

define i32 @unknown_count(ptr %in, i32 %any) {
entry:
  %v = alloca [5 x i32]
  call void @llvm.memset.p0.i64(ptr %v, i8 0, i64 20, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %v, ptr %in, i64 20, i1 false)
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %next, %placed ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %before, %swap ]
  %before = add nsw i32 %j, -1
  %at.low = getelementptr inbounds i32, ptr %v, i32 %before
  %at.high = getelementptr inbounds i32, ptr %v, i32 %j
  %low = load i32, ptr %at.low
  %high = load i32, ptr %at.high
  %is.wrong = icmp sgt i32 %low, %high
  br i1 %is.wrong, label %swap, label %placed
swap:
  store i32 %high, ptr %at.low
  store i32 %low, ptr %at.high
  %has.more = icmp sgt i32 %before, 0
  br i1 %has.more, label %inner, label %placed
placed:
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, %any
  br i1 %go, label %outer, label %done
done:
  %at.middle = getelementptr inbounds i32, ptr %v, i32 2
  %middle = load i32, ptr %at.middle
  ret i32 %middle
}

define i32 @too_large(ptr %in, i32 %any) {
entry:
  %v = alloca [300 x i32]
  call void @llvm.memset.p0.i64(ptr %v, i8 0, i64 1200, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %v, ptr %in, i64 20, i1 false)
  br label %outer
outer:
  %i = phi i32 [ 1, %entry ], [ %next, %placed ]
  br label %inner
inner:
  %j = phi i32 [ %i, %outer ], [ %before, %swap ]
  %before = add nsw i32 %j, -1
  %at.low = getelementptr inbounds i32, ptr %v, i32 %before
  %at.high = getelementptr inbounds i32, ptr %v, i32 %j
  %low = load i32, ptr %at.low
  %high = load i32, ptr %at.high
  %is.wrong = icmp sgt i32 %low, %high
  br i1 %is.wrong, label %swap, label %placed
swap:
  store i32 %high, ptr %at.low
  store i32 %low, ptr %at.high
  %has.more = icmp sgt i32 %before, 0
  br i1 %has.more, label %inner, label %placed
placed:
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, 5
  br i1 %go, label %outer, label %done
done:
  %at.middle = getelementptr inbounds i32, ptr %v, i32 2
  %middle = load i32, ptr %at.middle
  ret i32 %middle
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
