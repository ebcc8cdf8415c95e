target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

%pair = type { i8, <4 x float> }

@flags = internal addrspace(3) global [3 x i8] undef, align 1
@unused = addrspace(3) global [100 x i32] undef, align 4
@tile = internal addrspace(3) global [4 x <4 x float>] undef, align 16
@behind = internal addrspace(3) global i64 undef
@table = addrspace(2) constant ptr addrspace(3) @behind
@other_name = alias void (), ptr @deep

declare spir_func i64 @_Z12get_local_idj(i32)
declare spir_func void @keep(...)

; 1 + 15 of padding + 32
define spir_func void @deep() noinline {
  %byte = alloca i8
  %pair = alloca %pair
  call spir_func void (...) @keep(ptr %byte, ptr %pair, ptr addrspace(3) @tile)
  ret void
}

define spir_func void @shallow(ptr byval(%pair) align 16 %copy) noinline {
  %ints = alloca i32, i32 3
  %id = call spir_func i64 @_Z12get_local_idj(i32 0)
  call spir_func void (...) @keep(ptr %ints, i64 %id, ptr addrspace(3) @tile, ptr addrspace(2) @table)
  ret void
}

; 16, 32 for the copy, and then the deeper of the two callees.
define spir_kernel void @main(ptr addrspace(1) align 4 %out, ptr byval(%pair) align 16 %settings, <3 x i16>) !reqd_work_group_size !0 !intel_reqd_sub_group_size !1 {
  %variable = alloca <4 x i32>
  call spir_func void @shallow(ptr byval(%pair) align 16 %settings)
  call spir_func void @other_name()
  call spir_func void (...) @keep(ptr %variable, ptr addrspace(3) @flags)
  ret void
}

define spir_func void @again() noinline {
  call spir_func void (...) @keep()
  call spir_func void @again()
  ret void
}

define spir_kernel void @recursive() {
  call spir_func void @again()
  ret void
}

define spir_kernel void @indirect(ptr %function) {
  call spir_func void %function()
  ret void
}

define spir_kernel void @counted(i32 %n) {
  %array = alloca i32, i32 %n
  call spir_func void (...) @keep(ptr %array)
  ret void
}

define spir_kernel void @looping() {
  br label %loop
loop:
  %variable = alloca i32
  call spir_func void (...) @keep(ptr %variable)
  br label %loop
}

define spir_kernel void @huge() {
  %array = alloca [1152921504606846976 x i64], i32 2
  call spir_func void (...) @keep(ptr %array)
  ret void
}

define spir_kernel void @promoted(ptr addrspace(1) %out) {
  %variable = alloca i32
  store i32 1, ptr %variable
  %value = load i32, ptr %variable
  store i32 %value, ptr addrspace(1) %out
  ret void
}

define spir_kernel void @"spir\22 1.2"(i32, ptr addrspace(3)) {
  ret void
}

!opencl.kernels = !{!2}
!0 = !{i32 8, i32 2, i32 1}
!1 = !{i32 16}
!2 = !{ptr @"spir\22 1.2", !3, !4, !5}
!3 = !{!"kernel_arg_type", !"sampler_t", !"int*"}
!4 = !{!"kernel_arg_type_qual", !"", !"const volatile"}
!5 = !{!"work_group_size_hint", i32 4, i32 1, i32 1}
