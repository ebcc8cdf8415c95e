; ARGS: --passes licm
target triple = "spir64"

@cell = addrspace(1) global i32 0

; The memory may hold a float when %c is false, so the hoisted load has no type and no range.
; CHECK-LABEL: @loses_promises(
; CHECK: load i32, ptr addrspace(1) @cell, align 4{{$}}
; CHECK: phi
define i32 @loses_promises(i1 %c) {
entry:
  br label %head
head:
  %sum = phi i32 [ 0, %entry ], [ %next, %body ]
  br i1 %c, label %body, label %done
body:
  %v = load i32, ptr addrspace(1) @cell, align 4, !tbaa !0, !range !3, !noundef !{}
  %next = add i32 %sum, %v
  br label %head
done:
  ret i32 %sum
}

; CHECK-LABEL: @wrong_space(
; CHECK: body:
; CHECK-NEXT: load i32, ptr addrspace(3)
define i32 @wrong_space(i1 %is_local) {
entry:
  %generic = addrspacecast ptr addrspace(1) @cell to ptr addrspace(4)
  %local = addrspacecast ptr addrspace(4) %generic to ptr addrspace(3)
  br label %head
head:
  %sum = phi i32 [ 0, %entry ], [ %next, %body ]
  br i1 %is_local, label %body, label %done
body:
  %v = load i32, ptr addrspace(3) %local, align 4
  %next = add i32 %sum, %v
  br label %head
done:
  ret i32 %sum
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
!3 = !{i32 0, i32 9}
