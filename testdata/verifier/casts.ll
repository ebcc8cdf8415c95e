; Which casts exist.
; ARGS: --passes none

target datalayout = "p1:64:64:64:32"

@g = global i32 0

define void @valid(ptr %p, ptr addrspace(1) %q, <2 x i16> %v, half %h, target("spirv.Event") %e) {
  %1 = bitcast ptr %p to <1 x ptr>
  %2 = bitcast <2 x i16> %v to float
  %3 = bitcast half %h to bfloat
  %4 = ptrtoaddr ptr addrspace(1) %q to i32
  %5 = ptrtoint ptr %p to i3
  %6 = uitofp <2 x i16> %v to <2 x double>
  %7 = bitcast target("spirv.Event") %e to target("spirv.Event")
  ret void
}

define void @trunc_same(i32 %a) {
  %r = trunc i32 %a to i32 ; error: invalid-cast: cannot `trunc` from `i32` to `i32`
  ret void
}

define void @trunc_float(double %a) {
  %r = trunc double %a to float ; error: invalid-cast: cannot `trunc` from `double` to `float`
  ret void
}

define void @zext_down(i32 %a) {
  %r = zext i32 %a to i8 ; error: invalid-cast: cannot `zext` from `i32` to `i8`
  ret void
}

define void @sext_lanes(<2 x i8> %a) {
  %r = sext <2 x i8> %a to <4 x i16> ; error: invalid-cast: cannot `sext` from `<2 x i8>` to `<4 x i16>`
  ret void
}

define void @zext_to_vector(i8 %a) {
  %r = zext i8 %a to <1 x i16> ; error: invalid-cast: cannot `zext` from `i8` to `<1 x i16>`
  ret void
}

define void @fptrunc_same_size(half %a) {
  %r = fptrunc half %a to bfloat ; error: invalid-cast: cannot `fptrunc` from `half` to `bfloat`
  ret void
}

define void @fpext_down(double %a) {
  %r = fpext double %a to float ; error: invalid-cast: cannot `fpext` from `double` to `float`
  ret void
}

define void @fptoui_integer(i32 %a) {
  %r = fptoui i32 %a to i32 ; error: invalid-cast: cannot `fptoui` from `i32` to `i32`
  ret void
}

define void @sitofp_float(float %a) {
  %r = sitofp float %a to float ; error: invalid-cast: cannot `sitofp` from `float` to `float`
  ret void
}

define void @ptrtoint_integer(i64 %a) {
  %r = ptrtoint i64 %a to i64 ; error: invalid-cast: cannot `ptrtoint` from `i64` to `i64`
  ret void
}

define void @inttoptr_float(double %a) {
  %r = inttoptr double %a to ptr ; error: invalid-cast: cannot `inttoptr` from `double` to `ptr`
  ret void
}

define void @ptrtoaddr_width(ptr addrspace(1) %a) {
  %r = ptrtoaddr ptr addrspace(1) %a to i64 ; error: invalid-cast: cannot `ptrtoaddr` from `ptr addrspace(1)` to `i64`
  ret void
}

define void @same_space(ptr %a) {
  %r = addrspacecast ptr %a to ptr ; error: invalid-cast: cannot `addrspacecast` from `ptr` to `ptr`
  ret void
}

define void @bitcast_space(ptr %a) {
  %r = bitcast ptr %a to ptr addrspace(1) ; error: invalid-cast: cannot `bitcast` from `ptr` to `ptr addrspace(1)`
  ret void
}

define void @bitcast_pointer(ptr %a) {
  %r = bitcast ptr %a to i64 ; error: invalid-cast: cannot `bitcast` from `ptr` to `i64`
  ret void
}

define void @bitcast_size(i32 %a) {
  %r = bitcast i32 %a to <3 x i8> ; error: invalid-cast: cannot `bitcast` from `i32` to `<3 x i8>`
  ret void
}

define void @bitcast_struct({ i32 } %a) {
  %r = bitcast { i32 } %a to { i32 } ; error: invalid-cast: cannot `bitcast` from `{ i32 }` to `{ i32 }`
  ret void
}

define void @bitcast_pointer_lanes(<2 x ptr> %a) {
  %r = bitcast <2 x ptr> %a to ptr ; error: invalid-cast: cannot `bitcast` from `<2 x ptr>` to `ptr`
  ret void
}

define void @bitcast_scalable(<vscale x 2 x i8> %a) {
  %r = bitcast <vscale x 2 x i8> %a to i16 ; error: invalid-cast: cannot `bitcast` from `<vscale x 2 x i8>` to `i16`
  ret void
}

define void @in_a_constant(ptr %p) {
  store <1 x i64> <i64 bitcast (ptr @g to i64)>, ptr %p ; error: invalid-cast: cannot `bitcast`
  ret void
}

@in_an_initialiser = global { ptr } { ptr addrspacecast (ptr @g to ptr) } ; error: invalid-cast: cannot `addrspacecast`
