; ARGS: --passes none --no-lints --llvm-version 19
; LLVM: 19

@g = global i64 0, align 8

; CHECK-LABEL: @in_phi(
; CHECK: [[LOW:%[0-9]+]] = and i64 ptrtoint (ptr @g to i64), 7
; CHECK-NEXT: [[SUM:%[0-9]+]] = add i64 [[LOW]], 1
; CHECK-NEXT: switch
; CHECK: phi i64 [ [[SUM]], %entry ], [ [[SUM]], %entry ]
define i64 @in_phi(i8 %c) {
entry:
  switch i8 %c, label %done [ i8 1, label %done ]
done:
  %x = phi i64 [ add (i64 and (i64 ptrtoint (i64* @g to i64), i64 7), i64 1), %entry ], [ add (i64 and (i64 ptrtoint (i64* @g to i64), i64 7), i64 1), %entry ]
  ret i64 %x
}

; CHECK-LABEL: @in_vector(
; CHECK-NEXT: [[IS:%[0-9]+]] = icmp eq ptr @g, null
; CHECK: insertelement <2 x i1> {{%[0-9]+}}, i1 [[IS]], i32 1
define <2 x i1> @in_vector() {
  ret <2 x i1> <i1 true, i1 icmp eq (i64* @g, i64* null)>
}
