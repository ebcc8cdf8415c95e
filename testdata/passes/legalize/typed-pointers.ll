; What a typed pointer points at changes too, also round a cycle and in a declaration.
; ARGS: --passes legalize
; LLVM: 14
; NOT-RUN @value_of: its type changes, and @list runs it
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%node = type { i24, %node* }

; CHECK: @last = internal addrspace(1) global <{ i32, [4 x i8], i8* }>
; CHECK: @second = internal addrspace(1) global i8 addrspace(1)*
; CHECK-NOT: {{i24|%node|bfloat}}
; CHECK: declare spir_func i16 @external(i16*)
@last = internal addrspace(1) global %node { i24 77, %node* null }
@second = internal addrspace(1) global i24 addrspace(1)* getelementptr (%node, %node addrspace(1)* @last, i64 0, i32 0)

define internal spir_func i24 @value_of(%node* byval(%node) %n) {
  %at = getelementptr %node, %node* %n, i64 0, i32 0
  %r = load i24, i24* %at
  ret i24 %r
}

define spir_func i32 @list(i32 %x) {
  %n = alloca %node
  %small = trunc i32 %x to i24
  %partial = insertvalue %node undef, i24 %small, 0
  %whole = insertvalue %node %partial, %node* %n, 1
  store %node %whole, %node* %n
  %link = getelementptr %node, %node* %n, i64 0, i32 1
  %next = load %node*, %node** %link
  %value = call spir_func i24 @value_of(%node* byval(%node) %next)
  %pointer = load i24 addrspace(1)*, i24 addrspace(1)* addrspace(1)* @second
  %other = load i24, i24 addrspace(1)* %pointer
  %sum = add i24 %value, %other
  %r = zext i24 %sum to i32
  ret i32 %r
}

define spir_func void @halves(i16* %p) {
  %numbers = bitcast i16* %p to bfloat*
  %at = getelementptr bfloat, bfloat* %numbers, i64 1
  %a = load bfloat, bfloat* %numbers
  %square = fmul bfloat %a, %a
  store bfloat %square, bfloat* %at
  ret void
}

declare spir_func bfloat @external(bfloat*)
