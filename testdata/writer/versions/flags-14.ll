; ARGS: --passes none --no-lints --llvm-version 14
; LLVM: 14

; CHECK: %or = or i32
; CHECK: %wide = zext i32
; CHECK: %narrow = trunc i64
; CHECK: %real = uitofp i8
; CHECK: %less = icmp ult
; CHECK: %double = fpext float
; CHECK: %lanes = add nsw <2 x i32> <i32 1, i32 1>, <i32 2, i32 2>
; CHECK: %next = getelementptr inbounds i32
; CHECK: %address = ptrtoint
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

; Only where a value outside the range was undefined behaviour may it be so now.
; CHECK: %unsure = load i8, i8* %p{{$}}
; CHECK: %sure = load i8, i8* %p, !range
define i8 @ranges(ptr %p) {
  store i8 1, ptr %p
  %unsure = load i8, ptr %p, !range !0
  %sure = load i8, ptr %p, !range !0, !noundef !{}
  ret i8 %sure
}

!0 = !{i8 0, i8 2}
