; ARGS: -O0 --no-fp64 --local-memory-limit 63
target triple = "spir64"

@k.tile = internal addrspace(3) global [16 x i32] undef

define void @again() noinline optnone {
  call void @again() ; warning: recursion: `again` calls itself
  ret void
}

define spir_kernel void @k(ptr addrspace(1) %out) noinline optnone { ; warning: local-memory-limit: needs 64 bytes
  %taps = alloca [4 x i32]
  %index = alloca i64
  %bits = alloca i8
  store i64 4, ptr %index
  %i = load i64, ptr %index
  %past = getelementptr [4 x i32], ptr %taps, i64 0, i64 %i
  store i32 0, ptr %past ; warning: out-of-bounds: this writes element 4 of the private array `taps`, which has 4 elements
  %across = getelementptr i8, ptr %taps, i64 14
  store i32 0, ptr %across ; warning: out-of-bounds: 4 bytes at offset 14
  %a = load i32, ptr %taps ; warning: uninitialized-read: element 0 of the private array `taps`
  %b = load i32, ptr addrspace(3) @k.tile ; warning: uninitialized-read: the local array `tile`
  %sum = add i32 %a, %b
  %wide = sitofp i32 %sum to double ; warning: unsupported-fp64: `k` uses `double`
  store double %wide, ptr addrspace(1) %out
  ; Setting a bit field reads nothing that matters.
  %old = load i8, ptr %bits
  %cleared = and i8 %old, -2
  %set = or i8 %cleared, 1
  store i8 %set, ptr %bits
  call void @again()
  ret void
}
