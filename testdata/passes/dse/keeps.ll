; ARGS: --passes dse
; UNCHANGED

define void @read_between(ptr %p, ptr %q) {
  store i32 1, ptr %p
  %v = load i32, ptr %q
  store i32 2, ptr %p
  ret void
}

define void @barrier(ptr addrspace(3) noalias %p) {
  store i32 1, ptr addrspace(3) %p
  call void @_Z7barrierj(i32 1)
  store i32 2, ptr addrspace(3) %p
  ret void
}

define void @release(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store atomic i32 1, ptr %q release, align 4
  store i32 2, ptr %p
  ret void
}

define void @may_not_return(ptr %p) {
  store i32 1, ptr %p
  call void @stop()
  store i32 2, ptr %p
  ret void
}

define void @volatile(ptr %p) {
  store volatile i32 1, ptr %p
  store i32 2, ptr %p
  ret void
}

define void @partly(ptr %p) {
  store i32 1, ptr %p
  store i16 2, ptr %p
  ret void
}

define void @unknown_length(ptr %p, i64 %n) {
  store i32 1, ptr %p
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)
  ret void
}

define void @by_value() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @takes(ptr byval(i32) %a)
  ret void
}

define void @copied_out(ptr %p) {
  %a = alloca i32
  store i32 1, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 4, i1 false)
  ret void
}

declare void @_Z7barrierj(i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @stop() memory(none)
declare void @takes(ptr byval(i32)) memory(none)
