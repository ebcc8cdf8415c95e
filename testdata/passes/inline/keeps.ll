; ARGS: --passes inline
; UNCHANGED

define void @k(i32 %n) {
  call void @marked()
  call void @plain() noinline
  call void @unoptimized()
  call void @weak()
  call void (...) @variadic()
  call void @dynamic(i32 %n)
  call void @flushing()
  call void @plain(i32 1) ; warning: callee-type-mismatch: is called as
  call fastcc void @plain()
  ret void
}

define void @plain() {
  ret void
}

define void @marked() noinline {
  ret void
}

define void @unoptimized() noinline optnone {
  ret void
}

define weak void @weak() {
  ret void
}

define void @variadic(...) {
  ret void
}

define void @dynamic(i32 %n) {
  %a = alloca i32, i32 %n
  store volatile i32 0, ptr %a
  ret void
}

define void @flushing() "denormal-fp-math"="preserve-sign" {
  ret void
}

define void @ping() alwaysinline {
  call void @pong()
  ret void
}

define void @pong() alwaysinline {
  call void @ping()
  ret void
}
