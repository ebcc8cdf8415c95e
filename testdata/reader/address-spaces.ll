; The data layout gives names to address spaces.
; ARGS: --passes none

target datalayout = "e-p2(constant):32:32-A5-G1-P3"

@a = addrspace("constant") global ptr addrspace("A") null ; CHECK: addrspace(2) global ptr addrspace(5) null
@b = addrspace("G") global i8 0 ; CHECK: addrspace(1) global

define void @f() { ; CHECK: @f() addrspace(3)
  call void getelementptr inrange(0, 1) (i8, ptr addrspace("P") @f, i32 1)() ; CHECK: call addrspace(3) void getelementptr inrange(0, 1) (
  ret void
}
