; ARGS: --passes inline --remarks=inline
; CHECK-LABEL: @k(
; CHECK-NOT: @small
; CHECK: ret i32

declare i32 @elsewhere(i32)

define i32 @small(i32 %x) {
  ret i32 %x
}

define i32 @kept(i32 %x) noinline {
  ret i32 %x
}

define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

define i32 @other_target(i32 %x) "target-cpu"="other" {
  ret i32 %x
}

define i32 @again(i32 %x) {
  %r = call i32 @again(i32 %x) ; note: not-inlined: `again` is not inlined into `again`: it is recursive
  ret i32 %r
}

define i32 @costly(i32 %x) cold {
  %a = call i32 @elsewhere(i32 %x)
  %b = call i32 @elsewhere(i32 %a)
  %c = call i32 @elsewhere(i32 %b)
  %d = call i32 @elsewhere(i32 %c)
  %e = call i32 @elsewhere(i32 %d)
  %f = call i32 @elsewhere(i32 %e)
  ret i32 %f
}

define i32 @k(i32 %x) {
  %a = call i32 @small(i32 %x)
  %b = call i32 @kept(i32 %a) ; note: not-inlined: `kept` is not inlined into `k`: it is marked `noinline`
  %c = call i32 @replaceable(i32 %b) ; note: not-inlined: the linker may replace it
  %d = call i32 @other_target(i32 %c) ; note: not-inlined: target attributes differ
  %e = call i32 @costly(i32 %d) ; note: not-inlined: it costs 12, and the limit is 10
  %f = call i32 @elsewhere(i32 %e)
  ret i32 %f
}

define i32 @forbids(i32 %x) {
  %a = call i32 @small(i32 %x) noinline ; note: not-inlined: the call forbids it
  ret i32 %a
}
