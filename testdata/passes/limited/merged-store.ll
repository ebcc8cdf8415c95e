; Needs a phi of pointers.
; ARGS: --passes simplifycfg
; CHECK: [[CHOSEN:%[0-9]+]] = select i1 %c, ptr %p, ptr %q
; CHECK-NEXT: store ptr [[CHOSEN]], ptr %out
define void @f(i1 %c, ptr %p, ptr %q, ptr %out) {
entry:
  br i1 %c, label %then, label %else
then:
  store ptr %p, ptr %out
  br label %join
else:
  store ptr %q, ptr %out
  br label %join
join:
  ret void
}
