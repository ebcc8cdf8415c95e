; ARGS: --passes none --no-lints --llvm-version 19
; LLVM: 19

; CHECK: %or = or disjoint i32
; CHECK: %wide = zext nneg i32
; CHECK: %narrow = trunc nuw nsw i64
; CHECK: %real = uitofp nneg i8
; CHECK: %less = icmp ult
; CHECK: %double = fpext float
; CHECK: %next = getelementptr inbounds nuw i32, ptr
define i64 @f(i32 %a, float %x, ptr %p) {
  %or = or disjoint i32 %a, 1
  %wide = zext nneg i32 %or to i64
  %narrow = trunc nuw nsw i64 %wide to i8
  %real = uitofp nneg i8 %narrow to float
  %less = icmp samesign ult i32 %a, 5
  %double = fpext nnan float %real to double
  %lanes = add nsw <2 x i32> splat (i32 1), splat (i32 2)
  %next = getelementptr inbounds nuw i32, ptr %p, i64 1
  %address = ptrtoaddr ptr null to i64
  ret i64 %wide
}
