; ModuleID = 'scale.cl'
source_filename = "scale.cl"
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"
target triple = "spir64"

; Function Attrs: convergent norecurse nounwind
define dso_local spir_kernel void @scale(ptr addrspace(1) noundef align 2 %0, i16 noundef zeroext %1) #0 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 {
  %3 = alloca ptr addrspace(1), align 8
  %4 = alloca i16, align 2
  store ptr addrspace(1) %0, ptr %3, align 8, !tbaa !12
  store i16 %1, ptr %4, align 2, !tbaa !15
  %5 = load ptr addrspace(1), ptr %3, align 8, !tbaa !12
  %6 = load i16, ptr %4, align 2, !tbaa !15
  call spir_func void @__clang_ocl_kern_imp_scale(ptr addrspace(1) noundef align 2 %5, i16 noundef zeroext %6) #6
  ret void
}

; Function Attrs: alwaysinline convergent norecurse nounwind
define dso_local spir_func void @__clang_ocl_kern_imp_scale(ptr addrspace(1) noundef align 2 %0, i16 noundef zeroext %1) #1 !kernel_arg_addr_space !8 !kernel_arg_access_qual !9 !kernel_arg_type !10 !kernel_arg_base_type !10 !kernel_arg_type_qual !11 {
  %3 = alloca ptr addrspace(1), align 8
  %4 = alloca i16, align 2
  %5 = alloca i64, align 8
  store ptr addrspace(1) %0, ptr %3, align 8, !tbaa !12
  store i16 %1, ptr %4, align 2, !tbaa !15
  call void @llvm.lifetime.start.p0(ptr %5) #7
  %6 = call spir_func i64 @_Z13get_global_idj(i32 noundef 0) #8
  store i64 %6, ptr %5, align 8, !tbaa !17
  %7 = load ptr addrspace(1), ptr %3, align 8, !tbaa !12
  %8 = load i64, ptr %5, align 8, !tbaa !17
  %9 = getelementptr inbounds nuw i16, ptr addrspace(1) %7, i64 %8
  %10 = load i16, ptr addrspace(1) %9, align 2, !tbaa !15
  %11 = load i16, ptr %4, align 2, !tbaa !15
  %12 = call spir_func zeroext i16 @_Z18__builtin_bf16_multt(i16 noundef zeroext %10, i16 noundef zeroext %11) #9
  %13 = call spir_func zeroext i16 @relu(i16 noundef zeroext %12) #9
  %14 = load ptr addrspace(1), ptr %3, align 8, !tbaa !12
  %15 = load i64, ptr %5, align 8, !tbaa !17
  %16 = getelementptr inbounds nuw i16, ptr addrspace(1) %14, i64 %15
  store i16 %13, ptr addrspace(1) %16, align 2, !tbaa !15
  call spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 noundef 2, i32 noundef 3, i32 noundef 1) #9
  call void @llvm.lifetime.end.p0(ptr %5) #7
  ret void
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: convergent nounwind willreturn memory(none)
declare dso_local spir_func i64 @_Z13get_global_idj(i32 noundef) #3

; Function Attrs: convergent norecurse nounwind
define internal spir_func zeroext i16 @relu(i16 noundef zeroext %0) #4 {
  %2 = alloca i16, align 2
  store i16 %0, ptr %2, align 2, !tbaa !15
  %3 = load i16, ptr %2, align 2, !tbaa !15
  %4 = call spir_func zeroext i16 @_Z18__builtin_bf16_maxtt(i16 noundef zeroext %3, i16 noundef zeroext 0) #9
  ret i16 %4
}

; Function Attrs: convergent nounwind
declare dso_local spir_func zeroext i16 @_Z18__builtin_bf16_multt(i16 noundef zeroext, i16 noundef zeroext) #5

; Function Attrs: convergent nounwind
declare dso_local spir_func void @_Z22atomic_work_item_fencej12memory_order12memory_scope(i32 noundef, i32 noundef, i32 noundef) #5

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: convergent nounwind
declare dso_local spir_func zeroext i16 @_Z18__builtin_bf16_maxtt(i16 noundef zeroext, i16 noundef zeroext) #5

attributes #0 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { alwaysinline convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { convergent nounwind willreturn memory(none) "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #4 = { convergent norecurse nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #5 = { convergent nounwind "frame-pointer"="all" "no-trapping-math"="true" "stack-protector-buffer-size"="8" }
attributes #6 = { convergent nounwind "uniform-work-group-size"="false" }
attributes #7 = { nounwind }
attributes #8 = { convergent nounwind willreturn memory(none) }
attributes #9 = { convergent nounwind }

!llvm.module.flags = !{!0, !1}
!opencl.ocl.version = !{!2}
!opencl.spir.version = !{!2}
!llvm.ident = !{!3}
!llvm.errno.tbaa = !{!4}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 7, !"frame-pointer", i32 2}
!2 = !{i32 2, i32 0}
!3 = !{!"Debian clang version 22.1.8 (1~deb12u1)"}
!4 = !{!5, !5, i64 0}
!5 = !{!"int", !6, i64 0}
!6 = !{!"omnipotent char", !7, i64 0}
!7 = !{!"Simple C/C++ TBAA"}
!8 = !{i32 1, i32 0}
!9 = !{!"none", !"none"}
!10 = !{!"ushort*", !"ushort"}
!11 = !{!"", !""}
!12 = !{!13, !13, i64 0}
!13 = !{!"p1 short", !14, i64 0}
!14 = !{!"any pointer", !6, i64 0}
!15 = !{!16, !16, i64 0}
!16 = !{!"short", !6, i64 0}
!17 = !{!18, !18, i64 0}
!18 = !{!"long", !6, i64 0}
