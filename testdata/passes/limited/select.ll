; Needs a select of pointers.
; ARGS: --passes simplifycfg
; CHECK: select i1 %c, ptr %p, ptr %q
define i32 @f(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %chosen = phi ptr [ %p, %then ], [ %q, %entry ]
  %value = load i32, ptr %chosen
  ret i32 %value
}
