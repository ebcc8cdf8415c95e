; Of two clauses of one kind, the last holds. An empty name stands for the next number.
; ARGS: --passes none

; CHECK: @g = global i32 0, align 4{{$}}
@g = global i32 0, align 16, align 4

; CHECK: @0 = global i8 1
; CHECK-NEXT: @1 = global i8 2
; CHECK-NEXT: @2 = global ptr @1
@"" = global i8 1
@"" = global i8 2
@2 = global ptr @1

; CHECK: define amdgpu_kernel void @k(ptr %p)
; CHECK-NEXT: load i8, ptr %p, align 1, !range !0{{$}}
define cc91 void @k(ptr %p) {
  %v = load i8, ptr %p, align 1, !range !0, !range !1
  ret void
}

; CHECK: declare void @early() align 4 section "s"{{$}}
declare void @early() align 4 section "s" align 8

; CHECK: !named = !{!DIExpression()}
; CHECK: !0 = !{i8 0, i8 9}
!named = !{!2}
!0 = !{i8 0, i8 2}
!1 = !{i8 0, i8 9}
!2 = distinct !DIExpression()
