; Shapes that SPIR-V has no direct form for. The interpreter compares what is read back.
; ARGS: --emit spv -O0
; CHECK: OpSelect
; CHECK: OpSwitch
target triple = "spir64"

define spir_func <4 x float> @selects(i1 %c, <4 x i1> %each, <4 x float> %a, <4 x float> %b) {
  %wide = select i1 %c, <4 x float> %a, <4 x float> %b
  %lanes = select <4 x i1> %each, <4 x float> %wide, <4 x float> %b
  ret <4 x float> %lanes
}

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
