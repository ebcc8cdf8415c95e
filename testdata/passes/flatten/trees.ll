; ARGS: --passes flatten,sroa

; CHECK-LABEL: @k(
; CHECK-NOT: alloca
; CHECK-NOT: call void @twice(
; CHECK-NOT: call void @mix(
; CHECK: call void @kept(
; CHECK: call void @reaches_cycle(
define spir_kernel void @k(ptr %out, i32 %seed) {
  %state = alloca i32
  store i32 %seed, ptr %state
  call void @twice(ptr %state)
  %x = load i32, ptr %state
  store i32 %x, ptr %out
  call void @kept(ptr %out)
  call void @reaches_cycle(ptr %out)
  ret void
}

; Only kernels are flattened.
; CHECK-LABEL: define void @twice(
; CHECK: call void @mix(
define void @twice(ptr %p) {
  call void @mix(ptr %p)
  call void @_Z7barrierj(i32 1)
  call void @mix(ptr %p)
  ret void
}

define void @mix(ptr %p) {
  %x0 = load i32, ptr %p
  %x1 = mul i32 %x0, 31
  %x2 = xor i32 %x1, 5
  store i32 %x2, ptr %p
  ret void
}

define void @kept(ptr %p) noinline {
  call void @mix(ptr %p)
  ret void
}

define void @reaches_cycle(ptr %p) {
  call void @cycle(ptr %p, i1 true)
  ret void
}

define void @cycle(ptr %p, i1 %again) {
  call void @mix(ptr %p)
  br i1 %again, label %more, label %done
more:
  call void @cycle(ptr %p, i1 false)
  br label %done
done:
  ret void
}

declare void @_Z7barrierj(i32)
