; Every clause of a variable, an alias and a header.
; ARGS: --passes none
; VERBATIM

source_filename = "a \22b\22.c"
target datalayout = "e-i64:64"
target triple = "x86_64-linux-gnu"

module asm "first\0Asecond"

%pair = type { i32, %"with space" }
%"with space" = type <{ i8, [2 x half] }>
%0 = type {}
%handle = type opaque

$"the group" = comdat largest
$grouped = comdat any

@plain = global %pair zeroinitializer, section ".mine", partition "p", code_model "large", comdat($"the group"), align 4, !note !0 #0
@grouped = linkonce_odr hidden thread_local(localexec) unnamed_addr addrspace(1) externally_initialized global %0 zeroinitializer, comdat
@"\01odd name" = external dllimport global %handle, no_sanitize_address
@0 = private constant [3 x i8] c";\22\00"
@other = weak_odr protected local_unnamed_addr alias i8, getelementptr inbounds (i8, ptr @plain, i64 1)
@chosen = weak ifunc void (), ptr @1

declare !note !0 extern_weak cc10 void @declared(ptr align 8 captures(address, ret: provenance), i8 signext range(i8 -1, 3), ptr "a"="b", ...) addrspace(1)

define internal fastcc noundef ptr @1(ptr byval(%pair) %in, float nofpclass(nan inf) %0) unnamed_addr #1 section ".code" align 16 gc "shadow-stack" prefix i32 1 prologue i8 -112 !note !0 {
  ret ptr @0
}

attributes #0 = { "variable" }
attributes #1 = { alignstack=8 memory(read, argmem: none) uwtable(sync) vscale_range(1, 2) }

!0 = !{}
