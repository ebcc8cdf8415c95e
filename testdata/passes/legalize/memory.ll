; Memory of odd types keeps its size, its offsets and its alignment.
; ARGS: --passes legalize
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%mixed = type { i1, i24, bfloat, <5 x i16>, [2 x i1] }

; CHECK: @flag = internal addrspace(1) global i8 1, align 1
; CHECK: @table = internal addrspace(2) constant <{ i8, [3 x i8], i32, i16, [6 x i8], [2 x i64], [2 x i8], [14 x i8] }> {{.*}} align 16
; CHECK-NOT: {{i24|i128|bfloat|mixed|(load|store|alloca) (<. x )?i1\b}}
@flag = internal addrspace(1) global i1 true
@table = internal addrspace(2) constant %mixed { i1 true, i24 -5, bfloat 1.5, <5 x i16> <i16 1, i16 2, i16 3, i16 4, i16 5>, [2 x i1] [i1 false, i1 true] }

define spir_func i32 @variables(i32 %x) {
  %was = load i1, ptr addrspace(1) @flag
  %lane = getelementptr %mixed, ptr addrspace(2) @table, i64 0, i32 3, i32 %x
  %short = load i16, ptr addrspace(2) %lane
  %odd = load i24, ptr addrspace(2) getelementptr (%mixed, ptr addrspace(2) @table, i64 0, i32 1)
  %first = zext i16 %short to i32
  %second = sext i24 %odd to i32
  %sum = add i32 %first, %second
  %r = select i1 %was, i32 %sum, i32 0
  ret i32 %r
}

define spir_func void @whole_struct(ptr align 16 %p) {
  %copy = alloca %mixed
  %value = load %mixed, ptr addrspace(2) @table
  store %mixed %value, ptr %copy
  %again = load %mixed, ptr %copy
  store %mixed %again, ptr %p
  ret void
}

define spir_func void @pieces(ptr %p, ptr %q) {
  %three = load i24, ptr %p, align 1
  store i24 %three, ptr %q, align 1
  %later = getelementptr i128, ptr %q, i64 1
  %wide = load i128, ptr %p, align 4
  %next = add i128 %wide, 1
  store i128 %next, ptr %later, align 4
  ret void
}

define spir_func <8 x i1> @bools(ptr %p, <8 x i1> noundef %m, <3 x i1> noundef %n) {
  %old = load <8 x i1>, ptr %p
  store <8 x i1> %m, ptr %p
  %next = getelementptr <8 x i1>, ptr %p, i64 1
  store <3 x i1> %n, ptr %next
  ret <8 x i1> %old
}
