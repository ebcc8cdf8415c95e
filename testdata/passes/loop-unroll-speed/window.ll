; The rows of a window are mostly too short for a main loop.
; ARGS: --passes loop-unroll-speed
; UNCHANGED
target triple = "spir64"

define spir_kernel void @window(ptr addrspace(1) %p, i32 %side) {
entry:
  br label %rows
rows:
  %y = phi i32 [ 0, %entry ], [ %below, %row_end ]
  br label %row
row:
  %x = phi i32 [ 0, %rows ], [ %right, %row ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %x
  store i32 %y, ptr addrspace(1) %at
  %right = add nsw i32 %x, 1
  %in_row = icmp slt i32 %right, %side
  br i1 %in_row, label %row, label %row_end
row_end:
  %below = add nsw i32 %y, 1
  %in_window = icmp slt i32 %below, %side
  br i1 %in_window, label %rows, label %end
end:
  ret void
}
