; What the rarer calling conventions allow.
; ARGS: --passes none

target datalayout = "A5"
declare amdgpu_kernel void @constant(ptr addrspace(4) byref(i32))
declare amdgpu_gfx_whole_wave i32 @wave(i1, i32)
declare x86_intrcc void @handler(ptr byval(i32))

declare amdgpu_kernel void @stack(ptr addrspace(5) byref(i32)) ; error: invalid-attribute: in the stack's space

declare amdgpu_cs_chain i32 @result() ; error: invalid-global: must return `void`

declare amdgpu_cs_chain_preserve void @copy(ptr byval(i32)) ; error: invalid-attribute: does not allow `byval`

declare cc90 void @numbered(...) ; error: invalid-global: cannot be variadic

declare amdgpu_gfx_whole_wave void @no_mask(i32) ; error: invalid-attribute: must be an `i1`

declare x86_intrcc void @no_frame(ptr) ; error: invalid-attribute: must be `byval`

define void @chain(ptr %p) {
  call amdgpu_cs_chain void %p() ; error: invalid-call: only an intrinsic
  ret void
}

define tailcc void @tail(i32 inreg %a) {
  musttail call tailcc void @tail(i32 inreg %a) ; error: invalid-call: in this way
  ret void
}
