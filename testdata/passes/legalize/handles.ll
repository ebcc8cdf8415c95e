; ARGS: --passes legalize
; NOT-RUN: the interpreter has no images
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; CHECK-LABEL: @chosen(
; CHECK-NOT: {{(phi|select i1 %c,) target}}
; CHECK: switch i32
; CHECK: call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %a)
; CHECK: call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %b)
; CHECK: %r = phi i32
define spir_func i32 @chosen(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %a, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %b, i1 %c) {
entry:
  br label %loop
loop:
  %image = phi target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) [ %a, %entry ], [ %next, %loop ]
  %r = call spir_func i32 @_Z15get_image_width14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image)
  %next = select i1 %c, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %b, target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %image
  %more = icmp eq i32 %r, 0
  br i1 %more, label %loop, label %end
end:
  ret i32 %r
}

; CHECK-LABEL: @samplers(
; CHECK: switch i32
; CHECK: [[FIRST:%[0-9]+]] = call spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32 16)
; CHECK-NEXT: read_imagef{{.*}} [[FIRST]],
; CHECK: read_imagef{{.*}} %given,
define spir_func <4 x float> @samplers(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %a, target("spirv.Sampler") %given, i1 %c) {
  %own = call spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32 16)
  %s = select i1 %c, target("spirv.Sampler") %own, target("spirv.Sampler") %given
  %r = call spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %a, target("spirv.Sampler") %s, <2 x i32> zeroinitializer)
  ret <4 x float> %r
}

; The callee may have a barrier, so its call is not repeated.
; CHECK-LABEL: @passed_on(
; CHECK-NOT: {{phi|select}}
; CHECK: %both = load target("spirv.Sampler")
; CHECK-NOT: {{phi|select}}
; CHECK: call spir_func void @use(
define spir_func void @passed_on(target("spirv.Sampler") %a, target("spirv.Sampler") %b, i1 %c, i1 %d) {
entry:
  br i1 %c, label %other, label %end
other:
  br label %end
end:
  %both = phi target("spirv.Sampler") [ %a, %entry ], [ %b, %other ]
  %s = select i1 %d, target("spirv.Sampler") %both, target("spirv.Sampler") %a
  call spir_func void @use(target("spirv.Sampler") %s)
  ret void
}

declare spir_func void @use(target("spirv.Sampler")) convergent
declare spir_func target("spirv.Sampler") @__translate_sampler_initializer(i32)
declare spir_func i32 @_Z15get_image_width14ocl_image2d_ro(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0))
declare spir_func <4 x float> @_Z11read_imagef14ocl_image2d_ro11ocl_samplerDv2_i(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0), target("spirv.Sampler"), <2 x i32>)
