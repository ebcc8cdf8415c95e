; ARGS: --passes licm,inline
; Neither function has been through a pass that removes its dead block.
; CHECK-LABEL: @caller(
; CHECK-NOT: call
; CHECK: ret i32 %x
define i32 @callee(i32 %x) {
entry:
  br label %done
dead:
  br label %done
done:
  ret i32 %x
}

define i32 @caller(i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  %r = call i32 @callee(i32 %x)
  br i1 %c, label %loop, label %done
done:
  ret i32 %r
}

; CHECK-LABEL: @without_a_loop(
; CHECK-NOT: call
; CHECK: ret i32 %x
define i32 @without_a_loop(i32 %x) {
entry:
  br label %done
dead:
  br label %done
done:
  %r = call i32 @callee(i32 %x)
  ret i32 %r
}
