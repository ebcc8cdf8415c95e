; Without a data layout, the triple says how wide pointers are: here 4 bytes in local memory.
; ARGS: -O2

target triple = "amdgcn-amd-amdhsa"

@pair = constant { ptr addrspace(3), i32, i32 } { ptr addrspace(3) null, i32 7, i32 9 }

; CHECK: ret i32 9
define i32 @at_offset_8() {
  %p = getelementptr i8, ptr @pair, i64 8
  %v = load i32, ptr %p
  ret i32 %v
}
