; What `--target-env opencl1.2` takes away, with typed pointers.
; ARGS: --target-env opencl1.2
target triple = "spir64"

%opencl.image2d_depth_ro_t = type opaque
%opencl.image3d_wo_t = type opaque

@large = addrspace(2) constant [10000 x i32] zeroinitializer ; error: device-limit: `tables` needs 72000 bytes of constant memory
@small = addrspace(2) constant [8000 x i32] zeroinitializer

declare spir_func void @_Z12write_imagef14ocl_image3d_woDv4_iDv4_f(%opencl.image3d_wo_t addrspace(1)*, <4 x i32>, <4 x float>)
declare spir_func i32 @_Z23intel_sub_group_shuffleij(i32, i32)

define spir_kernel void @volume(%opencl.image3d_wo_t addrspace(1)* %image) {
  call spir_func void @_Z12write_imagef14ocl_image3d_woDv4_iDv4_f(%opencl.image3d_wo_t addrspace(1)* %image, <4 x i32> zeroinitializer, <4 x float> zeroinitializer) ; error: device-lacks: needs `cl_khr_3d_image_writes`
  call spir_func void @_Z12write_imagef14ocl_image3d_woDv4_iDv4_f(%opencl.image3d_wo_t addrspace(1)* %image, <4 x i32> zeroinitializer, <4 x float> zeroinitializer)
  ret void
}

define internal spir_func void @unreached(%opencl.image3d_wo_t addrspace(1)* %image) {
  call spir_func void @_Z12write_imagef14ocl_image3d_woDv4_iDv4_f(%opencl.image3d_wo_t addrspace(1)* %image, <4 x i32> zeroinitializer, <4 x float> zeroinitializer)
  ret void
}

define spir_kernel void @depth(%opencl.image2d_depth_ro_t addrspace(1)* %unused) { ; error: device-lacks: needs `cl_khr_depth_images`
  ret void
}

define spir_kernel void @rows(i32 %count, i32 addrspace(1)* addrspace(1)* %rows) { ; error: device-lacks: argument 2 of the kernel `rows`
  ret void
}

; Each table fits by itself, and the portable device may be any vendor's.
define spir_kernel void @one_table(i32 addrspace(1)* %out) {
  %a = load i32, i32 addrspace(2)* getelementptr ([10000 x i32], [10000 x i32] addrspace(2)* @large, i64 0, i64 1)
  %b = call spir_func i32 @_Z23intel_sub_group_shuffleij(i32 %a, i32 0)
  store i32 %b, i32 addrspace(1)* %out
  ret void
}

define spir_kernel void @tables(i32 addrspace(1)* %out) {
  %a = load i32, i32 addrspace(2)* getelementptr ([10000 x i32], [10000 x i32] addrspace(2)* @large, i64 0, i64 1)
  %b = load i32, i32 addrspace(2)* getelementptr ([8000 x i32], [8000 x i32] addrspace(2)* @small, i64 0, i64 1)
  %sum = add i32 %a, %b
  store i32 %sum, i32 addrspace(1)* %out
  ret void
}
