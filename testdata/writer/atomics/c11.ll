; ARGS: --emit spv -O0
; Scopes: 0 all devices, 1 device, 2 work-group, 3 sub-group. Orders: 2 acquire, 4 release, 8 both,
; 16 sequentially consistent. Memory: 256 local, 512 global.
; NOT-RUN @flag @initialise: the interpreter lacks flags, and takes `atomic_init` for an atomic store
; CHECK-NOT: Import
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64"

; An atomic orders the memory of its object, as far as that is known.
; CHECK-LABEL: @defaults = OpFunction
; CHECK: OpAtomicIAdd i32 {{%.+}} 1:i32 528:i32 %x
; CHECK: OpAtomicExchange i32 {{%.+}} 1:i32 272:i32 %x
; CHECK: OpAtomicUMax i32 %any 1:i32 784:i32 %x
; BACK: @_Z25atomic_fetch_add_explicit{{.*}}, i32 %x, i32 5, i32 2)
; BACK-NOT: fence
; BACK: @_Z24atomic_exchange_explicit{{.*}}, i32 %x, i32 5, i32 2)
define spir_func void @defaults(i32 addrspace(1)* %g, i32 addrspace(3)* %l, i32 addrspace(4)* %any, i32 %x) {
entry:
  %0 = addrspacecast i32 addrspace(1)* %g to i32 addrspace(4)*
  %call = call spir_func i32 @_Z16atomic_fetch_addPU3AS4VU7_Atomicii(i32 addrspace(4)* %0, i32 %x)
  %1 = addrspacecast i32 addrspace(3)* %l to i32 addrspace(4)*
  %call1 = call spir_func i32 @_Z15atomic_exchangePU3AS4VU7_Atomicii(i32 addrspace(4)* %1, i32 %x)
  %call2 = call spir_func i32 @_Z16atomic_fetch_maxPU3AS4VU7_Atomicjj(i32 addrspace(4)* %any, i32 %x)
  ret void
}

; CHECK-LABEL: @stated = OpFunction
; CHECK: OpAtomicOr i32 {{%.+}} 1:i32 520:i32 1:i32
; CHECK: OpAtomicAnd i32 {{%.+}} 2:i32 0:i32 6:i32
; CHECK: OpAtomicStore {{%.+}} 0:i32 516:i32 3:i32
; CHECK: OpAtomicLoad i32 {{%.+}} 2:i32 514:i32
; BACK: @_Z24atomic_fetch_or_explicit{{.*}}, i32 1, i32 4, i32 2)
; BACK: @_Z21atomic_store_explicit{{.*}}, i32 3, i32 3, i32 3)
; BACK: @_Z20atomic_load_explicit{{.*}}, i32 2, i32 1)
define spir_func i32 @stated(i32 addrspace(1)* %p) {
entry:
  %0 = addrspacecast i32 addrspace(1)* %p to i32 addrspace(4)*
  %call = call spir_func i32 @_Z24atomic_fetch_or_explicitPU3AS4VU7_Atomicii12memory_order(i32 addrspace(4)* %0, i32 1, i32 4)
  %call1 = call spir_func i32 @_Z25atomic_fetch_and_explicitPU3AS4VU7_Atomicii12memory_order12memory_scope(i32 addrspace(4)* %0, i32 6, i32 0, i32 1)
  call spir_func void @_Z21atomic_store_explicitPU3AS4VU7_Atomicii12memory_order12memory_scope(i32 addrspace(4)* %0, i32 3, i32 3, i32 3)
  %call2 = call spir_func i32 @_Z20atomic_load_explicitPU3AS4VU7_Atomici12memory_order12memory_scope(i32 addrspace(4)* %0, i32 2, i32 1)
  ret i32 %call2
}

; CHECK-LABEL: @not_constant = OpFunction
; CHECK: OpAtomicISub i32 {{%.+}} 0:i32 528:i32 1:i32
define spir_func i32 @not_constant(i32 addrspace(1)* %p, i32 %order, i32 %scope) {
entry:
  %0 = addrspacecast i32 addrspace(1)* %p to i32 addrspace(4)*
  %call = call spir_func i32 @_Z25atomic_fetch_sub_explicitPU3AS4VU7_Atomicii12memory_order12memory_scope(i32 addrspace(4)* %0, i32 1, i32 %order, i32 %scope)
  ret i32 %call
}

; CHECK-LABEL: @compare = OpFunction
; CHECK: [[EXPECTED:%.+]] = OpLoad i64 [[PLACE:%\S+]]
; CHECK: [[OLD:%.+]] = OpAtomicCompareExchange i64 {{%.+}} 1:i32 520:i32 514:i32 %x [[EXPECTED]]
; CHECK-NEXT: [[SAME:%.+]] = OpIEqual bool [[OLD]] [[EXPECTED]]
; CHECK-NEXT: OpBranchConditional [[SAME]] [[DONE:%.+]] [[FAILED:%.+]]
; CHECK-NEXT: [[FAILED]] = OpLabel
; CHECK-NEXT: OpStore [[PLACE]] [[OLD]]
; CHECK-NEXT: OpBranch [[DONE]]
define spir_func zeroext i1 @compare(i64 addrspace(1)* %p, i64 addrspace(4)* align 8 %expected, i64 %x) {
entry:
  %0 = addrspacecast i64 addrspace(1)* %p to i64 addrspace(4)*
  %call = call spir_func zeroext i1 @_Z37atomic_compare_exchange_weak_explicitPU3AS4VU7_AtomiclPU3AS4ll12memory_orderS4_(i64 addrspace(4)* %0, i64 addrspace(4)* %expected, i64 %x, i32 4, i32 2)
  ret i1 %call
}

; Floats are compared by their bits.
; CHECK-LABEL: @compare_float = OpFunction
; CHECK: OpAtomicCompareExchange i32 {{%.+}} 1:i32 528:i32 528:i32
; CHECK-NEXT: OpIEqual
define spir_func zeroext i1 @compare_float(float addrspace(1)* %p, float addrspace(4)* align 8 %expected, float %x) {
entry:
  %0 = addrspacecast float addrspace(1)* %p to float addrspace(4)*
  %call = call spir_func zeroext i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomicfPU3AS4ff(float addrspace(4)* %0, float addrspace(4)* %expected, float %x)
  ret i1 %call
}

; CHECK-LABEL: @flag = OpFunction
; CHECK: OpAtomicFlagTestAndSet bool {{%.+}} 1:i32 528:i32
; CHECK: OpAtomicFlagClear {{%.+}} 1:i32 516:i32
define spir_func zeroext i1 @flag(i32 addrspace(1)* %p) {
entry:
  %0 = addrspacecast i32 addrspace(1)* %p to i32 addrspace(4)*
  %call = call spir_func zeroext i1 @_Z24atomic_flag_test_and_setPU3AS4VU7_Atomici(i32 addrspace(4)* %0)
  call spir_func void @_Z26atomic_flag_clear_explicitPU3AS4VU7_Atomici12memory_order(i32 addrspace(4)* %0, i32 3)
  ret i1 %call
}

; CHECK-LABEL: @initialise = OpFunction
; CHECK-NOT: OpAtomic
; CHECK: OpStore {{%.+}} %x
define spir_func void @initialise(double addrspace(1)* %p, double %x) {
entry:
  %0 = addrspacecast double addrspace(1)* %p to double addrspace(4)*
  call spir_func void @_Z11atomic_initPU3AS4VU7_Atomicdd(double addrspace(4)* %0, double %x)
  ret void
}

declare spir_func i32 @_Z16atomic_fetch_addPU3AS4VU7_Atomicii(i32 addrspace(4)*, i32)
declare spir_func i32 @_Z15atomic_exchangePU3AS4VU7_Atomicii(i32 addrspace(4)*, i32)
declare spir_func i32 @_Z16atomic_fetch_maxPU3AS4VU7_Atomicjj(i32 addrspace(4)*, i32)
declare spir_func i32 @_Z24atomic_fetch_or_explicitPU3AS4VU7_Atomicii12memory_order(i32 addrspace(4)*, i32, i32)
declare spir_func i32 @_Z25atomic_fetch_and_explicitPU3AS4VU7_Atomicii12memory_order12memory_scope(i32 addrspace(4)*, i32, i32, i32)
declare spir_func void @_Z21atomic_store_explicitPU3AS4VU7_Atomicii12memory_order12memory_scope(i32 addrspace(4)*, i32, i32, i32)
declare spir_func i32 @_Z20atomic_load_explicitPU3AS4VU7_Atomici12memory_order12memory_scope(i32 addrspace(4)*, i32, i32)
declare spir_func i32 @_Z25atomic_fetch_sub_explicitPU3AS4VU7_Atomicii12memory_order12memory_scope(i32 addrspace(4)*, i32, i32, i32)
declare spir_func zeroext i1 @_Z37atomic_compare_exchange_weak_explicitPU3AS4VU7_AtomiclPU3AS4ll12memory_orderS4_(i64 addrspace(4)*, i64 addrspace(4)*, i64, i32, i32)
declare spir_func zeroext i1 @_Z30atomic_compare_exchange_strongPU3AS4VU7_AtomicfPU3AS4ff(float addrspace(4)*, float addrspace(4)*, float)
declare spir_func zeroext i1 @_Z24atomic_flag_test_and_setPU3AS4VU7_Atomici(i32 addrspace(4)*)
declare spir_func void @_Z26atomic_flag_clear_explicitPU3AS4VU7_Atomici12memory_order(i32 addrspace(4)*, i32)
declare spir_func void @_Z11atomic_initPU3AS4VU7_Atomicdd(double addrspace(4)*, double)

!opencl.ocl.version = !{!0}
!0 = !{i32 2, i32 0}
