; ARGS: -O0 --no-lints --llvm-version 14
; LLVM: 14
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

; CHECK: %struct.node = type { i32, i8 addrspace(2)* }
%struct.node = type { i32, ptr addrspace(2) }

; A variable keeps its type, however little of it a use shows.
; CHECK: @table = addrspace(2) constant [4 x i32]
; CHECK: @node = addrspace(2) constant %struct.node { i32 1, i8 addrspace(2)* bitcast ([4 x i32] addrspace(2)* @table to i8 addrspace(2)*) }
; CHECK: @same = alias [4 x i32], [4 x i32] addrspace(2)* @table
; CHECK: @first = alias i32, getelementptr inbounds ([4 x i32], [4 x i32] addrspace(2)* @table, i32 0, i32 0)
@table = addrspace(2) constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@node = addrspace(2) constant %struct.node { i32 1, ptr addrspace(2) @table }
@format = private addrspace(2) constant [3 x i8] c"%s\00"
@word = private addrspace(2) constant [2 x i8] c"a\00"
@same = alias [4 x i32], ptr addrspace(2) @table
@first = alias i32, ptr addrspace(2) @table
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @print, ptr null }]

; CHECK-LABEL: @read(
; CHECK: load i32, i32 addrspace(2)* getelementptr inbounds ([4 x i32], [4 x i32] addrspace(2)* @table, i32 0, i32 0)
; CHECK: getelementptr [4 x i32], [4 x i32] addrspace(2)* @table, i64 0, i64 %index
; CHECK: load i32, i32 addrspace(2)* getelementptr inbounds (i32, i32 addrspace(2)* getelementptr {{.*}}, i64 3)
define i32 @read(i64 %i) {
  %index = and i64 %i, 3
  %a = load i32, ptr addrspace(2) @table
  %p = getelementptr [4 x i32], ptr addrspace(2) @table, i64 0, i64 %index
  %b = load i32, ptr addrspace(2) %p
  %c = load i32, ptr addrspace(2) getelementptr inbounds nuw (i8, ptr addrspace(2) @table, i64 12)
  %q = load ptr addrspace(2), ptr addrspace(2) getelementptr (%struct.node, ptr addrspace(2) @node, i64 0, i32 1)
  %d = load i32, ptr addrspace(2) %q
  %ab = add i32 %a, %b
  %cd = mul i32 %c, %d
  %all = xor i32 %ab, %cd
  ret i32 %all
}

; CHECK-LABEL: define void @print(
; CHECK: @printf(i8 addrspace(2)* getelementptr inbounds ([3 x i8], [3 x i8] addrspace(2)* @format, i32 0, i32 0), i8 addrspace(2)* getelementptr inbounds ([2 x i8], [2 x i8] addrspace(2)* @word, i32 0, i32 0))
define void @print() {
  call spir_func i32 (ptr addrspace(2), ...) @printf(ptr addrspace(2) @format, ptr addrspace(2) @word)
  ret void
}

declare spir_func i32 @printf(ptr addrspace(2), ...)
