; ARGS: --passes simplify
; Both entries of the cycle die during the walk. Its pointers must not come to define each other.
; CHECK-LABEL: @k(
; CHECK-NOT: store
; CHECK: ret void
define void @k(ptr %p, i32 %x, i64 %n) {
entry:
  %zero = sub i32 %x, %x
  switch i32 %zero, label %done [ i32 1, label %a
                                  i32 2, label %b ]
a:
  %pa = phi ptr [ %p, %entry ], [ %gb, %b ]
  %ga = getelementptr i32, ptr %pa, i64 %n
  store i32 1, ptr %ga
  br label %b
b:
  %pb = phi ptr [ %p, %entry ], [ %ga, %a ]
  %gb = getelementptr i32, ptr %pb, i64 %n
  br label %a
done:
  ret void
}
