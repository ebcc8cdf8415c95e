; ARGS: -O0
; NOT-RUN: the pass changes what one phase hands to the next, and the interpreter runs one function
; The pixel phase comes first in the module. -0.0 and a NaN's payload survive; undef is no literal.
; CHECK-LABEL: define void @pixel(
; CHECK-NEXT: %s1 = call
; CHECK-NEXT: %s4 = call
; CHECK-NEXT: call void @sink(float 5.000000e-01, float %s1, float -0.000000e+00, float 0x7FF8000020000000, float %s4)
; CHECK-LABEL: define void @coarse(
; CHECK-NEXT: OUTPUT.f32(float %v, i32 1)
; CHECK-NEXT: OUTPUT.f32(float undef, i32 4)
; CHECK-NEXT: ret void
define void @pixel() {
  %s0 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 0)
  %s1 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 1)
  %s2 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 2)
  %s3 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 3)
  %s4 = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 4)
  call void @sink(float %s0, float %s1, float %s2, float %s3, float %s4)
  ret void
}

define void @coarse(float %v) {
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 0.5, i32 0)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float %v, i32 1)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float -0.0, i32 2)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 0x7FF8000020000000, i32 3)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float undef, i32 4)
  ret void
}

declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)
declare void @sink(float, float, float, float, float)
declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)

!igc.functions = !{!100, !101}
!100 = !{ptr @coarse, !{!{!"function_type", i32 0}}}
!101 = !{ptr @pixel, !{!{!"function_type", i32 0}}}
!coarse_phase = !{!0}
!pixel_phase = !{!1}
!0 = !{ptr @coarse}
!1 = !{ptr @pixel}
