; ARGS: --passes igc-crossphaseconstprop
; NOT-RUN: the pass changes what one phase hands to the next, and the interpreter runs one function
; A vector read, a callee and the sample phase each keep a write. Slot 3 has no such reader.
; CHECK-LABEL: define void @coarse(
; CHECK-NEXT: i32 0)
; CHECK-NEXT: i32 1)
; CHECK-NEXT: i32 2)
; CHECK-NEXT: ret void
define void @coarse() {
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 0)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 1)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 2)
  call void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float 1.0, i32 3)
  ret void
}

define void @pixel() {
  %element = call float @llvm.genx.GenISA.PHASE.INPUTVEC.f32(i32 0, i16 0, i16 1)
  %plain = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 3)
  call void @callee()
  ret void
}

define void @callee() {
  %v = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 1)
  ret void
}

define void @sample() {
  %v = call float @llvm.genx.GenISA.PHASE.INPUT.f32(i32 2)
  ret void
}

declare void @llvm.genx.GenISA.PHASE.OUTPUT.f32(float, i32)
declare float @llvm.genx.GenISA.PHASE.INPUTVEC.f32(i32, i16, i16)
declare float @llvm.genx.GenISA.PHASE.INPUT.f32(i32)

!igc.functions = !{!100, !101}
!100 = !{ptr @coarse, !{!{!"function_type", i32 0}}}
!101 = !{ptr @pixel, !{!{!"function_type", i32 0}}}
!coarse_phase = !{!0}
!pixel_phase = !{!1}
!sample_phase = !{!2}
!0 = !{ptr @coarse}
!1 = !{ptr @pixel}
!2 = !{ptr @sample}
