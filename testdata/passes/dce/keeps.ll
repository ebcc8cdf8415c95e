; ARGS: --passes dce
; UNCHANGED

define void @k(ptr %p) {
  %a = load volatile i32, ptr %p
  %b = load atomic i32, ptr %p acquire, align 4
  %c = atomicrmw add ptr %p, i32 0 monotonic
  fence release
  call void @may_not_return()
  call void @spins()
  call void @_Z7barrierj(i32 1)
  call void asm sideeffect "", ""()
  ret void
}

define void @spins() {
entry:
  br label %loop
loop:
  br label %loop
}

declare void @may_not_return() nounwind memory(none)
declare void @_Z7barrierj(i32) nounwind willreturn memory(none)
