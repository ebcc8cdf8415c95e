; ARGS: --passes dse
; UNCHANGED
define i32 @k(ptr %p) {
  store i32 1, ptr %p
  %v = call i32 @peek(ptr %p)
  store i32 2, ptr %p
  ret i32 %v
}

declare i32 @peek(ptr) speculatable nounwind willreturn memory(argmem: read)
