; ARGS: --passes spirv-prepare
target triple = "spir64"

; CHECK-LABEL: @selects(
; CHECK-NEXT: [[ONE:%[0-9]+]] = insertelement <4 x i1> undef, i1 %c, i32 0
; CHECK-NEXT: [[ALL:%[0-9]+]] = shufflevector <4 x i1> [[ONE]], <4 x i1> undef, <4 x i32> zeroinitializer
; CHECK-NEXT: %wide = select <4 x i1> [[ALL]], <4 x float> %a, <4 x float> %b
; CHECK-NEXT: %lanes = select <4 x i1> %each, <4 x float> %wide, <4 x float> %b
define spir_func <4 x float> @selects(i1 %c, <4 x i1> %each, <4 x float> %a, <4 x float> %b) {
  %wide = select i1 %c, <4 x float> %a, <4 x float> %b
  %lanes = select <4 x i1> %each, <4 x float> %wide, <4 x float> %b
  ret <4 x float> %lanes
}

; CHECK-LABEL: @repeated_edges(
; CHECK: i32 1, label %[[BETWEEN:[0-9]+]]
; CHECK-NEXT: i32 2, label %[[BETWEEN]]
; CHECK: %r = phi i32 [ 0, %other ], [ 7, %[[BETWEEN]] ]
define spir_func i32 @repeated_edges(i32 %x) {
entry:
  switch i32 %x, label %other [
    i32 1, label %end
    i32 2, label %end
  ]
other:
  br label %end
end:
  %r = phi i32 [ 7, %entry ], [ 7, %entry ], [ 0, %other ]
  ret i32 %r
}

; CHECK-LABEL: @hinted_loops(
; CHECK: br i1 %more, label %{{[0-9]+}}, label %second{{$}}
; CHECK: br label %first, !llvm.loop
; CHECK: br i1 %again, label %second, label %end{{$}}
define spir_func void @hinted_loops(i32 %n) {
entry:
  br label %first
first:
  %i = phi i32 [ 0, %entry ], [ %next, %first ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %first, label %second, !llvm.loop !0
second:
  %j = phi i32 [ 0, %first ], [ %later, %second ]
  %later = add i32 %j, 1
  %again = icmp ult i32 %later, %n
  br i1 %again, label %second, label %end
end:
  ret void
}

; CHECK-LABEL: @layout(
; CHECK: early:
; CHECK: late:
define spir_func i32 @layout(i32 %x) {
entry:
  br label %early
late:
  ret i32 %y
early:
  %y = add i32 %x, 1
  br label %late
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
