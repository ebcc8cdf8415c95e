; ARGS: --passes igc-crossphaseconstprop,CrossPhaseConstProp
; NOT-RUN: the pass changes what one phase hands to the next, and the interpreter runs one function
; CHECK-NOT: call void @llvm.genx.GenISA.PHASE.
; CHECK: call void @sink(float 1.000000e+00)
define void @coarse(i1 %c) {
  br i1 %c, label %left, label %right
left:
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 0)
  ret void
right:
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 0)
  ret void
}

define void @pixel() {
  %s0 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 0)
  call void @sink(float %s0)
  ret void
}

declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)
declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)
declare void @sink(float)

!igc.functions = !{!100, !101}
!100 = !{ptr @coarse, !{!{!"function_type", i32 0}}}
!101 = !{ptr @pixel, !{!{!"function_type", i32 0}}}
!coarse_phase = !{!0}
!pixel_phase = !{!1}
!0 = !{ptr @coarse}
!1 = !{ptr @pixel}
