; ARGS: -O0 --no-lints --llvm-version 14
; LLVM: 14
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

%struct.item = type { i32, [3 x i16], <2 x float> }

; CHECK-LABEL: @members(
; CHECK: [[FIRST:%[0-9]+]] = getelementptr inbounds %struct.item, %struct.item* %s, i32 0, i32 0
; CHECK: store i32 1, i32* [[FIRST]]
; CHECK: %array = getelementptr inbounds %struct.item, %struct.item* %s, i64 0, i32 1, i64 0
; CHECK: %element = getelementptr inbounds %struct.item, %struct.item* %s, i64 0, i32 1, i64 2
; CHECK: %back = getelementptr inbounds i16, i16* %element, i64 -2
; A lane is no member, and neither is padding.
; CHECK: %lane = getelementptr inbounds float, float* {{%[0-9]+}}, i64 5
; CHECK: %padding = getelementptr inbounds i8, i8* {{%[0-9]+}}, i64 11
; CHECK: %odd = getelementptr inbounds i8, i8* {{%[0-9]+}}, i64 1
define i16 @members() {
  %s = alloca %struct.item
  store i32 1, ptr %s
  %array = getelementptr inbounds i8, ptr %s, i64 4
  store i16 2, ptr %array
  %element = getelementptr inbounds i8, ptr %s, i64 8
  store i16 3, ptr %element
  %back = getelementptr inbounds i8, ptr %element, i64 -4
  %lane = getelementptr inbounds i8, ptr %s, i64 20
  store float 4.0, ptr %lane
  %padding = getelementptr inbounds i8, ptr %s, i64 11
  store i8 5, ptr %padding
  %odd = getelementptr inbounds i8, ptr %s, i64 1
  %x = load i16, ptr %odd, align 1
  %y = load i16, ptr %back
  %sum = add i16 %x, %y
  ret i16 %sum
}

; An array of bytes stands for whatever is as large.
; CHECK-LABEL: @stride(
; CHECK: %other = getelementptr float, float* %first, i64 %i
define float @stride(ptr %p, i1 %c) {
  %i = zext i1 %c to i64
  %first = getelementptr float, ptr %p, i64 1
  %other = getelementptr [4 x i8], ptr %first, i64 %i
  %x = load float, ptr %other
  ret float %x
}
