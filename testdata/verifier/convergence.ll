; Convergence tokens.
; ARGS: --passes none

declare void @barrier() convergent
declare void @plain()
define void @valid(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  call void @plain()
  br label %head
head:
  %u = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ]
  br i1 true, label %side, label %latch
side:
  %v = call token @llvm.experimental.convergence.anchor()
  call void @barrier() [ "other"(i8 1), "convergencectrl"(token %v) ]
  br label %latch
latch:
  call void @barrier() [ "convergencectrl"(token %u) ]
  br i1 true, label %head, label %exit
dead:
  call void @barrier() [ "convergencectrl"(token %v) ]
  br label %exit
exit:
  call void @barrier() [ "convergencectrl"(token %t) ]
  ret void
}

define void @mixed(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  call void @barrier() ; error: invalid-call: must pass one
  ret void
}

define void @mixed_before(ptr %p) convergent {
  call void %p() convergent ; error: invalid-call: must pass one
  %t = call token @llvm.experimental.convergence.anchor()
  ret void
}

define void @second(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.anchor()
  %u = call token @llvm.experimental.convergence.entry() ; error: invalid-call: first convergent call
  ret void
}

define void @late(ptr %p) convergent {
  br label %next
next:
  %t = call token @llvm.experimental.convergence.entry() ; error: invalid-call: in the entry block
  ret void
}

define void @unmarked(ptr %p) {
  %t = call token @llvm.experimental.convergence.entry() ; error: invalid-call: of a `convergent` function
  ret void
}

define void @bare(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.loop() ; error: invalid-call: takes a "convergencectrl"
  ret void
}

define void @anchored(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  %u = call token @llvm.experimental.convergence.anchor() [ "convergencectrl"(token %t) ] ; error: invalid-call: takes no "convergencectrl"
  ret void
}

define void @none(ptr %p) convergent {
  call void @barrier() [ "convergencectrl"(token none) ] ; error: invalid-call: from a convergence intrinsic
  ret void
}

define void @twice(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  call void @barrier() [ "convergencectrl"(token %t), "convergencectrl"(token %t) ] ; error: invalid-call: bundle at most
  ret void
}

define void @crossed(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  %u = call token @llvm.experimental.convergence.anchor()
  br i1 true, label %side, label %join
side:
  call void @barrier() [ "convergencectrl"(token %t) ]
  br label %join
join:
  call void @barrier() [ "convergencectrl"(token %u) ] ; error: invalid-call: ended this token's region
  ret void
}

define void @in_loop(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  call void @barrier() [ "convergencectrl"(token %t) ] ; error: invalid-call: enters a loop only
  br i1 true, label %head, label %exit
exit:
  ret void
}

define void @in_latch(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  br label %head
head:
  br label %latch
latch:
  %u = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ] ; error: invalid-call: enters a loop only
  br i1 true, label %head, label %exit
exit:
  ret void
}

define void @two_deep(ptr %p) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  br label %outer
outer:
  br label %inner
inner:
  %u = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %t) ] ; error: invalid-call: enters a loop only
  br i1 true, label %inner, label %latch
latch:
  br i1 true, label %outer, label %exit
exit:
  ret void
}
