; ARGS: --passes version-alignment
; LLVM: 19

; CHECK-LABEL: @pairs(
; CHECK: ptrtoint ptr %p
; CHECK: and i32 %any, 3
; CHECK-NOT: %unrelated
; CHECK: br i1
; CHECK: store i16 1, ptr %first, align 8
; CHECK-NEXT: store i16 2, ptr %second, align 2
define spir_kernel void @pairs(ptr noundef %p, i32 noundef %any, i32 noundef %unrelated) {
entry:
  %stride = and i32 %any, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = getelementptr i16, ptr %p, i32 %i
  %second = getelementptr i16, ptr %first, i32 1
  store i16 1, ptr %first, align 2
  store i16 2, ptr %second, align 2
  call void @_Z7barrierj(i32 %unrelated)
  %next = add i32 %i, %stride
  %go = icmp eq i32 %i, 0
  %moves = icmp ne i32 %stride, 0
  %again = and i1 %go, %moves
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @odd_start(
; CHECK-NOT: ptrtoint
define spir_kernel void @odd_start(ptr noundef %p, i32 noundef %any, i32 noundef %unrelated) {
entry:
  %stride = and i32 %any, 7
  br label %loop
loop:
  %i = phi i32 [ 1, %entry ], [ %next, %loop ]
  %first = getelementptr i16, ptr %p, i32 %i
  %second = getelementptr i16, ptr %first, i32 1
  store i16 1, ptr %first, align 2
  store i16 2, ptr %second, align 2
  call void @_Z7barrierj(i32 %unrelated)
  %next = add i32 %i, %stride
  %go = icmp eq i32 %i, 1
  %moves = icmp ne i32 %stride, 0
  %again = and i1 %go, %moves
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Its arguments may differ between work-items.
; CHECK-LABEL: @called(
; CHECK-NOT: ptrtoint
define spir_kernel void @called(ptr noundef %p, i32 noundef %any, i32 noundef %unrelated) {
entry:
  %stride = and i32 %any, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %first = getelementptr i16, ptr %p, i32 %i
  %second = getelementptr i16, ptr %first, i32 1
  store i16 1, ptr %first, align 2
  store i16 2, ptr %second, align 2
  call void @_Z7barrierj(i32 %unrelated)
  %next = add i32 %i, %stride
  %go = icmp eq i32 %i, 0
  %moves = icmp ne i32 %stride, 0
  %again = and i1 %go, %moves
  br i1 %again, label %loop, label %done
done:
  ret void
}

define spir_kernel void @caller(ptr noundef %p, i32 noundef %n) {
  call spir_kernel void @called(ptr %p, i32 %n, i32 1)
  ret void
}

declare void @_Z7barrierj(i32)
