; ARGS: --passes inline-hot

; A call in a kernel's loop may cost more, if it frees a private array.
; CHECK-LABEL: @k(
; CHECK-NOT: call void @round
define spir_kernel void @k(ptr %out) {
entry:
  %state = alloca [4 x i32]
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %state, align 4
  br label %loop
loop:
  %is.first = phi i1 [ true, %entry ], [ false, %loop ]
  call void @round(ptr %state)
  br i1 %is.first, label %loop, label %done
done:
  %x = load i32, ptr %state
  store i32 %x, ptr %out
  ret void
}

; CHECK-LABEL: @escapes(
; CHECK: call void @round
define spir_kernel void @escapes(ptr %out) {
entry:
  %state = alloca [4 x i32]
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %state, align 4
  br label %loop
loop:
  %is.first = phi i1 [ true, %entry ], [ false, %loop ]
  call void @round(ptr %state)
  br i1 %is.first, label %loop, label %done
done:
  %x = load i32, ptr %state
  store i32 %x, ptr %out
  call void @keep(ptr %state)
  ret void
}

declare void @keep(ptr)

; CHECK-LABEL: @helper(
; CHECK: call void @round
define void @helper(ptr %out) {
entry:
  %state = alloca [4 x i32]
  store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %state, align 4
  br label %loop
loop:
  %is.first = phi i1 [ true, %entry ], [ false, %loop ]
  call void @round(ptr %state)
  br i1 %is.first, label %loop, label %done
done:
  %x = load i32, ptr %state
  store i32 %x, ptr %out
  ret void
}

define void @round(ptr %p) {
  %p0 = getelementptr i32, ptr %p, i32 0
  %v0 = load i32, ptr %p0
  %p1 = getelementptr i32, ptr %p, i32 1
  %v1 = load i32, ptr %p1
  %p2 = getelementptr i32, ptr %p, i32 2
  %v2 = load i32, ptr %p2
  %p3 = getelementptr i32, ptr %p, i32 3
  %v3 = load i32, ptr %p3
  %x0 = add i32 %v0, %v1
  %x1 = xor i32 %x0, %v0
  %x2 = mul i32 %x1, %v1
  %x3 = add i32 %x2, %v2
  %x4 = xor i32 %x3, %v3
  %x5 = mul i32 %x4, %v0
  %x6 = add i32 %x5, %v1
  %x7 = xor i32 %x6, %v2
  %x8 = mul i32 %x7, %v3
  %x9 = add i32 %x8, %v0
  %x10 = xor i32 %x9, %v1
  %x11 = mul i32 %x10, %v2
  %x12 = add i32 %x11, %v3
  %x13 = xor i32 %x12, %v0
  %x14 = mul i32 %x13, %v1
  %x15 = add i32 %x14, %v2
  %x16 = xor i32 %x15, %v3
  %x17 = mul i32 %x16, %v0
  %x18 = add i32 %x17, %v1
  %x19 = xor i32 %x18, %v2
  %x20 = mul i32 %x19, %v3
  %x21 = add i32 %x20, %v0
  %x22 = xor i32 %x21, %v1
  %x23 = mul i32 %x22, %v2
  %x24 = add i32 %x23, %v3
  %x25 = xor i32 %x24, %v0
  %x26 = mul i32 %x25, %v1
  %x27 = add i32 %x26, %v2
  %x28 = xor i32 %x27, %v3
  %x29 = mul i32 %x28, %v0
  %x30 = add i32 %x29, %v1
  %x31 = xor i32 %x30, %v2
  %x32 = mul i32 %x31, %v3
  %x33 = add i32 %x32, %v0
  %x34 = xor i32 %x33, %v1
  %x35 = mul i32 %x34, %v2
  %x36 = add i32 %x35, %v3
  %x37 = xor i32 %x36, %v0
  %x38 = mul i32 %x37, %v1
  %x39 = add i32 %x38, %v2
  %x40 = xor i32 %x39, %v3
  %x41 = mul i32 %x40, %v0
  %x42 = add i32 %x41, %v1
  %x43 = xor i32 %x42, %v2
  %x44 = mul i32 %x43, %v3
  %x45 = add i32 %x44, %v0
  %x46 = xor i32 %x45, %v1
  %x47 = mul i32 %x46, %v2
  %x48 = add i32 %x47, %v3
  %x49 = xor i32 %x48, %v0
  %x50 = mul i32 %x49, %v1
  %x51 = add i32 %x50, %v2
  %x52 = xor i32 %x51, %v3
  %x53 = mul i32 %x52, %v0
  %x54 = add i32 %x53, %v1
  %x55 = xor i32 %x54, %v2
  %x56 = mul i32 %x55, %v3
  %x57 = add i32 %x56, %v0
  %x58 = xor i32 %x57, %v1
  %x59 = mul i32 %x58, %v2
  %x60 = add i32 %x59, %v3
  %x61 = xor i32 %x60, %v0
  %x62 = mul i32 %x61, %v1
  %x63 = add i32 %x62, %v2
  %x64 = xor i32 %x63, %v3
  %x65 = mul i32 %x64, %v0
  %x66 = add i32 %x65, %v1
  %x67 = xor i32 %x66, %v2
  %x68 = mul i32 %x67, %v3
  %x69 = add i32 %x68, %v0
  %x70 = xor i32 %x69, %v1
  %x71 = mul i32 %x70, %v2
  %x72 = add i32 %x71, %v3
  %x73 = xor i32 %x72, %v0
  %x74 = mul i32 %x73, %v1
  %x75 = add i32 %x74, %v2
  %x76 = xor i32 %x75, %v3
  %x77 = mul i32 %x76, %v0
  %x78 = add i32 %x77, %v1
  %x79 = xor i32 %x78, %v2
  %x80 = mul i32 %x79, %v3
  %x81 = add i32 %x80, %v0
  %x82 = xor i32 %x81, %v1
  %x83 = mul i32 %x82, %v2
  %x84 = add i32 %x83, %v3
  %x85 = xor i32 %x84, %v0
  %x86 = mul i32 %x85, %v1
  %x87 = add i32 %x86, %v2
  %x88 = xor i32 %x87, %v3
  %x89 = mul i32 %x88, %v0
  %x90 = add i32 %x89, %v1
  %x91 = xor i32 %x90, %v2
  %x92 = mul i32 %x91, %v3
  %x93 = add i32 %x92, %v0
  %x94 = xor i32 %x93, %v1
  %x95 = mul i32 %x94, %v2
  %x96 = add i32 %x95, %v3
  %x97 = xor i32 %x96, %v0
  %x98 = mul i32 %x97, %v1
  %x99 = add i32 %x98, %v2
  %x100 = xor i32 %x99, %v3
  %x101 = mul i32 %x100, %v0
  %x102 = add i32 %x101, %v1
  %x103 = xor i32 %x102, %v2
  %x104 = mul i32 %x103, %v3
  %x105 = add i32 %x104, %v0
  %x106 = xor i32 %x105, %v1
  %x107 = mul i32 %x106, %v2
  %x108 = add i32 %x107, %v3
  %x109 = xor i32 %x108, %v0
  %x110 = mul i32 %x109, %v1
  %x111 = add i32 %x110, %v2
  %x112 = xor i32 %x111, %v3
  %x113 = mul i32 %x112, %v0
  %x114 = add i32 %x113, %v1
  %x115 = xor i32 %x114, %v2
  %x116 = mul i32 %x115, %v3
  %x117 = add i32 %x116, %v0
  %x118 = xor i32 %x117, %v1
  %x119 = mul i32 %x118, %v2
  %x120 = add i32 %x119, %v3
  store i32 %x120, ptr %p0
  store i32 %x119, ptr %p1
  store i32 %x118, ptr %p2
  store i32 %x117, ptr %p3
  ret void
}
