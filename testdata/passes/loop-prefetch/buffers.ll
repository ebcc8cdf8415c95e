; ARGS: --passes loop-prefetch

target triple = "spir64"

; CHECK-LABEL: @plain(
; CHECK: load i32
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load i32
; CHECK: select i1 %go, i32 %next, i32 %i
; CHECK: load i32
; CHECK-NOT: !noundef
; CHECK: !nontemporal
; CHECK-NOT: !noundef
; CHECK: load i32
define spir_kernel void @plain(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a, !nontemporal !{i32 1}, !noundef !{}
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @short(
; CHECK-NOT: load i32
; CHECK: loop:
; CHECK-NOT: select
; CHECK: ret void
define spir_kernel void @short(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 6
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_be_short(
; CHECK-NOT: load i32
; CHECK: loop:
; CHECK-NOT: select
; CHECK: ret void
define spir_kernel void @may_be_short(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, %n
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @past_another_element(
; CHECK: load i32
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load i32
; CHECK: select i1 %go, i32 %next, i32 %i
; CHECK: load i32
; CHECK: load i32
define spir_kernel void @past_another_element(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  store i32 0, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @same_element(
; CHECK-NOT: load i32
; CHECK: loop:
; CHECK-NOT: select
; CHECK: ret void
define spir_kernel void @same_element(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  store i32 0, ptr addrspace(1) %b
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK-NOT: load i32
; CHECK: loop:
; CHECK-NOT: select
; CHECK: ret void
define spir_kernel void @may_overlap(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  store i32 0, ptr addrspace(1) %out
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @barrier(
; CHECK-NOT: load i32
; CHECK: loop:
; CHECK-NOT: select
; CHECK: ret void
define spir_kernel void @barrier(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  call void @_Z7barrierj(i32 2)
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @barrier_and_read_only(
; CHECK: load i32
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load i32
; CHECK: select i1 %go, i32 %next, i32 %i
; CHECK: load i32
; CHECK: load i32
define spir_kernel void @barrier_and_read_only(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  call void @_Z7barrierj(i32 2)
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @may_not_return(
; CHECK-NOT: load i32
; CHECK: loop:
; CHECK-NOT: select
; CHECK: ret void
define spir_kernel void @may_not_return(ptr addrspace(1) noalias readonly %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 %id
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  call void @unknown()
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @same_for_all(
; CHECK-NOT: load i32
; CHECK: loop:
; CHECK-NOT: select
; CHECK: ret void
define spir_kernel void @same_for_all(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @first()
  %row = getelementptr i32, ptr addrspace(1) %in, i32 0
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  %a = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  %j = add i32 %i, 1
  %wide.j = sext i32 %j to i64
  %b = getelementptr i32, ptr addrspace(1) %row, i64 %wide.j
  %x = load i32, ptr addrspace(1) %a
  %y = load i32, ptr addrspace(1) %b
  %sum = add i32 %x, %y
  store i32 %sum, ptr addrspace(1) %out
  %next = add nsw i32 %i, 2
  %go = icmp slt i32 %next, 64
  br i1 %go, label %loop, label %done
done:
  ret void
}

declare i32 @first()
declare void @unknown()
declare void @_Z7barrierj(i32) convergent
