; The types, conventions and linkage of functions.
; ARGS: --passes none

$group = comdat any

declare extern_weak void @valid()
declare spir_kernel void @valid_kernel(ptr byval(i32))
declare token @llvm.unknown(metadata, token)

declare spir_kernel i32 @kernel_result() ; error: invalid-global: a kernel must return `void`

declare spir_kernel void @kernel_dots(...) ; error: invalid-global: cannot be variadic

declare spir_kernel void @kernel_sret(ptr sret(i8)) ; error: invalid-attribute: does not allow `sret`

declare amdgpu_kernel void @kernel_byval(ptr byval(i8)) ; error: invalid-attribute: does not allow `byval`

declare fastcc void @fast_dots(...) ; error: invalid-global: cannot be variadic

declare void @takes_metadata(metadata) ; error: invalid-global: only an intrinsic

declare token @gives_token() ; error: invalid-global: cannot return `token`

declare internal void @internal_declaration() ; error: invalid-global: cannot have `internal` linkage

declare void @grouped() comdat($group) ; error: invalid-global: comdat

declare void @personal() personality ptr @valid ; error: invalid-global: `personality`

define common void @shared() { ; error: invalid-global: `common` linkage
  ret void
}

define extern_weak void @maybe() { ; error: invalid-global: cannot be `extern_weak`
  ret void
}

define internal hidden void @hidden() { ; error: invalid-global: `hidden` does not apply
  ret void
}

define dllimport void @imported() { ; error: invalid-global: cannot be `dllimport`
  ret void
}

define void @llvm.mine() { ; error: invalid-intrinsic: cannot be defined
  ret void
}
