; ARGS: --device %S/small.toml
target triple = "spir64"

define spir_kernel void @fits(ptr addrspace(2) %table, ptr byval([56 x i8]) %bytes) !reqd_work_group_size !0 {
  ret void
}

define spir_kernel void @tables(ptr addrspace(2) %first, ptr addrspace(2) %second) { ; error: device-limit: has 2 `constant` arguments
  ret void
}

define spir_kernel void @bulky(ptr byval([65 x i8]) %bytes) { ; error: device-limit: has 65 bytes of arguments
  ret void
}

define spir_kernel void @crowded() !reqd_work_group_size !1 { ; error: device-limit: work-groups of 512 work-items
  ret void
}

define spir_kernel void @deep() !reqd_work_group_size !2 { ; error: device-limit: 32 work-items in dimension 2
  ret void
}

!0 = !{i32 16, i32 1, i32 16}
!1 = !{i32 32, i32 16, i32 1}
!2 = !{i32 1, i32 1, i32 32}
