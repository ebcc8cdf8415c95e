; Needs free control flow.
; ARGS: --passes simplifycfg
; CHECK: switch i32 %x
define i32 @f(i32 %x) {
entry:
  %is_one = icmp eq i32 %x, 1
  br i1 %is_one, label %one, label %second
one:
  ret i32 7
second:
  %is_two = icmp eq i32 %x, 2
  br i1 %is_two, label %two, label %third
two:
  ret i32 3
third:
  %is_three = icmp eq i32 %x, 3
  br i1 %is_three, label %three, label %other
three:
  ret i32 9
other:
  ret i32 0
}
