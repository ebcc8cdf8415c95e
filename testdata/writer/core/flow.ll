; ARGS: --emit spv -O0
target triple = "spir64"

; A block follows its dominator, and one that is never reached is left out.
; CHECK-LABEL: @order = OpFunction
; CHECK: %first = OpLabel
; CHECK: %second = OpLabel
; CHECK-NEXT: %r = OpPhi i32 %y %first{{$}}
; CHECK-NOT: %dead
; CHECK: OpFunctionEnd
define spir_func i32 @order(i32 %x) {
entry:
  br label %first
second:
  %r = phi i32 [ %y, %first ], [ 1, %dead ]
  ret i32 %r
dead:
  br label %second
first:
  %y = add i32 %x, 1
  br label %second
}

; A phi has one entry for each predecessor, and a case has as many words as its type.
; CHECK-LABEL: @edges = OpFunction
; CHECK: OpSwitch %x %other 1 [[CASES:%[0-9]+]] 4294967298 [[CASES]]
; CHECK: %other = OpLabel
; CHECK-NEXT: OpBranch %end
; CHECK: OpPhi i32 5:i32 [[CASES]] 6:i32 %other{{$}}
define spir_func i32 @edges(i64 %x, i1 %c) {
entry:
  switch i64 %x, label %other [ i64 1, label %end
                                i64 4294967298, label %end ]
other:
  br i1 %c, label %end, label %end
end:
  %r = phi i32 [ 5, %entry ], [ 5, %entry ], [ 6, %other ], [ 6, %other ]
  ret i32 %r
}

define spir_func i32 @narrow_cases(i8 %x) {
  switch i8 %x, label %no [ i8 -1, label %yes
                            i8 1, label %yes ]
yes:
  ret i32 1
no:
  ret i32 0
}

; The guard keeps the header from dominating the loop's exit, so the loop gets its own.
; CHECK-LABEL: @hinted = OpFunction
; CHECK: OpLoopMerge [[MERGE:%.+]] %loop DontUnroll
; CHECK-NEXT: OpBranchConditional %again %loop [[MERGE]]
; CHECK: OpPhi i32 0:i32 %entry %next [[MERGE]]
; BACK: llvm.loop.unroll.disable
define spir_func i32 @hinted(i8 %n) {
entry:
  %count = zext i8 %n to i32
  %any = icmp ne i32 %count, 0
  br i1 %any, label %loop, label %end
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 3
  %again = icmp ult i32 %next, %count
  br i1 %again, label %loop, label %end, !llvm.loop !0
end:
  %r = phi i32 [ 0, %entry ], [ %next, %loop ]
  ret i32 %r
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
