; ARGS: --passes sroa,simplify
target datalayout = "E-p:32:32"

; CHECK-LABEL: define {{.*}}@reads(
; CHECK-NEXT: ret i8 2
define i8 @reads() {
  %a = alloca i32
  store i32 u0x01020304, ptr %a
  %e = getelementptr i8, ptr %a, i32 1
  %v = load i8, ptr %e
  ret i8 %v
}

; CHECK-LABEL: define {{.*}}@writes(
; CHECK-NEXT: ret i32 65536
define i32 @writes() {
  %a = alloca i32
  store i32 0, ptr %a
  store i16 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

; CHECK-LABEL: define {{.*}}@lanes(
; CHECK-NEXT: ret i16 3
define i16 @lanes() {
  %a = alloca <2 x i32>
  store <2 x i32> <i32 65538, i32 196612>, ptr %a
  %e = getelementptr i16, ptr %a, i32 2
  %v = load i16, ptr %e
  ret i16 %v
}
