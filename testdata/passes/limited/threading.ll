; Needs free control flow.
; ARGS: --passes simplifycfg
; CHECK-NOT: phi
define void @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %look, label %test
look:
  %value = load i32, ptr %p
  %is_odd = trunc i32 %value to i1
  br label %test
test:
  %both = phi i1 [ %is_odd, %look ], [ false, %entry ]
  br i1 %both, label %then, label %done
then:
  store i32 0, ptr %p
  br label %done
done:
  ret void
}
