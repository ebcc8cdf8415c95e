; ARGS: --passes inline

target triple = "nvptx64-nvidia-nvcl"

; CHECK-LABEL: @f(
; CHECK-NOT: call i32 @library(
; CHECK-NOT: call i32 @any_mode(
; CHECK: call i32 @flushes(
; CHECK: ret i32
define i32 @f(i32 %x0) "target-cpu"="sm_90" "target-features"="+ptx88,+sm_90" {
  %x1 = call i32 @library(i32 %x0)
  %x2 = call i32 @any_mode(i32 %x1)
  %x3 = call i32 @flushes(i32 %x2)
  ret i32 %x3
}

define i32 @library(i32 %x) "target-cpu"="sm_90" "target-features"="+ptx42,+ptx88,+sm_90" {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @any_mode(i32 %x) "denormal-fp-math"="dynamic,dynamic" {
  %y = add i32 %x, 1
  ret i32 %y
}

define i32 @flushes(i32 %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %y = add i32 %x, 1
  ret i32 %y
}
