; CHECK-LABEL: define {{.*}}@scalable(
; CHECK: %v = load
define <vscale x 4 x i32> @scalable(ptr %p, <vscale x 4 x i32> %x) {
  store <vscale x 4 x i32> %x, ptr %p
  %q = getelementptr i32, ptr %p, i64 9
  store i32 1, ptr %q
  %v = load <vscale x 4 x i32>, ptr %p
  ret <vscale x 4 x i32> %v
}

; CHECK-LABEL: define {{.*}}@handle(
; CHECK-NEXT: ret target("spirv.Event") %x
define target("spirv.Event") @handle(target("spirv.Event") %x) {
  %a = alloca target("spirv.Event")
  store target("spirv.Event") %x, ptr %a
  %v = load target("spirv.Event"), ptr %a
  ret target("spirv.Event") %v
}

; CHECK-LABEL: define {{.*}}@bit_as_byte(
; CHECK: %v = load i8
define i8 @bit_as_byte(ptr %p, i1 %c) {
  store i1 %c, ptr %p
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: define {{.*}}@empty(
; CHECK-NEXT: ret void
define void @empty(ptr %p) {
  %a = alloca [0 x i32]
  %v = load [0 x i32], ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 0, i1 false)
  ret void
}

; CHECK-LABEL: define {{.*}}@wide_switch(
; CHECK: ret i32 3
define i32 @wide_switch() {
  switch i128 18446744073709551616, label %a [ i128 0, label %b i128 18446744073709551616, label %c ]
a:
  ret i32 1
b:
  ret i32 2
c:
  ret i32 3
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; An image has no `zeroinitializer` of its own.
; CHECK-LABEL: define {{.*}}@zero_image(
; CHECK-NEXT: extractvalue
define target("spirv.Image") @zero_image() {
  %v = extractvalue [2 x target("spirv.Image")] zeroinitializer, 0
  ret target("spirv.Image") %v
}
