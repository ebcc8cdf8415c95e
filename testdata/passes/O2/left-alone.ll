; UNCHANGED

define i32 @unoptimized() noinline optnone {
  %a = alloca i32
  store i32 1, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @computed_jump(ptr %to) {
  %v = add i32 1, 2
  indirectbr ptr %to, [label %a]
a:
  ret i32 %v
}
