; ARGS: --passes sroa
; UNCHANGED

define i32 @escapes() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @take(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @volatile() {
  %a = alloca i32
  store volatile i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @atomic() {
  %a = alloca i32
  store i32 1, ptr %a
  %v = load atomic i32, ptr %a acquire, align 4
  ret i32 %v
}

define i32 @volatile_copy(ptr %p) {
  %a = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 4, i1 true)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @indexed(i32 %i) {
  %a = alloca [2 x i32]
  store i32 1, ptr %a
  %e = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %e
  ret i32 %v
}

define i64 @pointer_as_number(ptr %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  %v = load i64, ptr %a
  ret i64 %v
}

; One variable for both would be an i40.
define i32 @straddles(i32 %x) {
  %a = alloca [5 x i8]
  store i32 %x, ptr %a
  %e = getelementptr i8, ptr %a, i32 1
  %v = load i32, ptr %e
  ret i32 %v
}

define i32 @scalable(<vscale x 4 x i32> %x) {
  %a = alloca <vscale x 4 x i32>
  store <vscale x 4 x i32> %x, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @take(ptr)
