; The constraints of inline assembly.
; ARGS: --passes none

define void @f(i1 %c, ptr %p) {
  call { i8, i8 } asm "", "=&r,=*m,={ax},0,~{memory}"(ptr elementtype(i8) %p, i8 1)
  call void asm "", ""()
  ret void
}

define void @f0(i1 %c, ptr %p) {
  call i8 asm "", "=r,=r"() ; error: invalid-call: name 2 results
  ret void
}

define void @f1(i1 %c, ptr %p) {
  call i8 asm "", "=r,r"() ; error: invalid-call: name 1 arguments, not 0
  ret void
}

define void @f2(i1 %c, ptr %p) {
  call i8 asm "", "r,=r"(i8 1) ; error: invalid-call: in the order
  ret void
}

define void @f3(i1 %c, ptr %p) {
  call void asm "", "~memory"() ; error: invalid-call: not a valid constraint
  ret void
}

define void @f4(i1 %c, ptr %p) {
  call void asm "", "0"(i8 1) ; error: invalid-call: not a valid constraint
  ret void
}

define void @f5(i1 %c, ptr %p) {
  call void asm "", "*m"(ptr %p) ; error: invalid-call: `elementtype`
  ret void
}

define void @f6(i1 %c, ptr %p) {
  call void asm "", "!i"() ; error: invalid-call: name 1 labels
  ret void
}

define void @f7(i1 %c, ptr %p) {
  call void (...) asm "", ""() ; error: invalid-call: variadic
  ret void
}

define void @unnamed_label(ptr %p) {
  callbr void asm "", "r"(ptr %p) to label %a [label %b] ; error: invalid-call: name 0 labels
a:
  ret void
b:
  ret void
}

define void @unwinding(ptr %p) {
  callbr void asm unwind "", "!i"() to label %a [label %b] ; error: invalid-call: cannot unwind
a:
  ret void
b:
  ret void
}

declare void @llvm.unknown()
define void @other_intrinsic(ptr %p) {
  ; FATAL
  callbr void @llvm.unknown() to label %a [] ; error: invalid-call: only call inline assembly
a:
  ret void
}
