; Typed pointers and the constant expressions of LLVM 14 stay as they are.
; ARGS: --passes none
; LLVM: 14
; VERBATIM

%list = type { %list*, void (%list addrspace(1)*)* }

@head = global %list zeroinitializer
@table = constant { [2 x i8*] } { [2 x i8*] [i8* null, i8* bitcast (%list* @head to i8*)] }
@slot = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)
@weak = extern_weak global i8
@choice = global float select (i1 icmp eq (i8* @weak, i8* null), float 1.000000e+00, float uitofp (i64 ptrtoint (i8* @weak to i64) to float))

declare void ()* @lookup(%list* nocapture byval(%list))

define spir_kernel void @callee() {
  ret void
}

define spir_kernel void @caller(%list* %p) {
  %next = getelementptr %list, %list* %p, i32 0, i32 0
  %q = load %list*, %list** %next
  %f = call void ()* (%list*) @lookup(%list* byval(%list) %q)
  call void %f()
  call spir_kernel void @callee()
  call void bitcast (void ()* (%list*)* @lookup to void (i8)*)(i8 0)
  ret void
}
