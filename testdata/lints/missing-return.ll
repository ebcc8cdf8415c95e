; A function that ends without `return` loads its return slot, which is no variable of the source.
target triple = "spir64"

declare void @use(float)
declare void @llvm.lifetime.start.p0(i64, ptr)

define float @unnamed(ptr addrspace(1) %p) {
  %1 = alloca float
  store float 0.0, ptr addrspace(1) %p
  %2 = load float, ptr %1
  ret float %2
}

define float @named() {
  %retval = alloca float
  %1 = load float, ptr %retval
  ret float %1
}

define float @passes_it_on() {
  %result = call float @named()
  ret float %result
}

define spir_kernel void @unused(ptr addrspace(1) %p) {
  %a = call float @unnamed(ptr addrspace(1) %p)
  %b = call float @named()
  %c = call float @passes_it_on()
  ret void
}

define spir_kernel void @used(ptr addrspace(1) %p) {
  %a = call float @unnamed(ptr addrspace(1) %p) ; warning: uninitialized-read: uses the result of `unnamed`, which returns no value
  store float %a, ptr addrspace(1) %p
  %b = call float @passes_it_on() ; warning: uninitialized-read: uses the result of `passes_it_on`
  call void @use(float %b)
  br i1 false, label %never, label %end
never:
  %c = call float @named()
  call void @use(float %c)
  br label %end
end:
  ret void
}

; `float x; return x;` does read a variable, whatever becomes of the result.
define float @returns_a_named_variable() {
  %x = alloca float
  %1 = load float, ptr %x ; warning: uninitialized-read: the private variable `x`
  ret float %1
}

define float @returns_a_declared_variable() {
  %1 = alloca float
  call void @llvm.lifetime.start.p0(i64 4, ptr %1)
  %2 = load float, ptr %1 ; warning: uninitialized-read: a private variable
  ret float %2
}

define spir_kernel void @variables() {
  %a = call float @returns_a_named_variable()
  %b = call float @returns_a_declared_variable()
  call void @use(float %b)
  ret void
}
