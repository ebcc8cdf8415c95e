; ARGS: --passes loop-unroll-speed

target triple = "spir64"

; CHECK-LABEL: @local(
; CHECK-NOT: phi
; CHECK: ret void
define spir_kernel void @local(ptr addrspace(3) %in, ptr %out, i1 %again) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %inner ]
  %at = getelementptr i32, ptr addrspace(3) %in, i32 %i
  %x = load volatile i32, ptr addrspace(3) %at
  store volatile i32 %x, ptr %out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, 512
  br i1 %go, label %inner, label %latch
latch:
  br i1 %again, label %outer, label %done
done:
  ret void
}

; CHECK-LABEL: @global(
; CHECK: phi
; CHECK: ret void
define spir_kernel void @global(ptr addrspace(1) %in, ptr %out, i1 %again) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %i = phi i32 [ 0, %outer ], [ %next, %inner ]
  %at = getelementptr i32, ptr addrspace(1) %in, i32 %i
  %x = load volatile i32, ptr addrspace(1) %at
  store volatile i32 %x, ptr %out
  %next = add nsw i32 %i, 1
  %go = icmp slt i32 %next, 512
  br i1 %go, label %inner, label %latch
latch:
  br i1 %again, label %outer, label %done
done:
  ret void
}
