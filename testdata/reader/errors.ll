; Each mistake is reported in its place, and hides no other.
; ARGS: --passes none

$group = comdat any
%pair = type { i8, i8 }
@defined = global i8 0
!0 = !{}

$group = comdat largest ; error: redefined-name: defined twice

%pair = type { i8 } ; error: redefined-name: defined twice

@defined = global i8 1 ; error: redefined-name: defined twice

!0 = !{null} ; error: redefined-name: defined twice

!1 = !{!99} ; error: undefined-name: `!99`

%endless = type { [1 x %endless] } ; error: syntax: contains itself

@no_type = global %nowhere zeroinitializer ; error: undefined-name: `%nowhere`

@no_global = global ptr @nowhere ; error: undefined-name: `@nowhere`

@no_group = global i8 0, comdat($nowhere) ; error: undefined-name: `$nowhere`

@no_space = addrspace("nowhere") global i8 0 ; error: undefined-name: no address space "nowhere"

@other_space = global ptr addrspace(1) @defined ; error: type-mismatch: has type `ptr`

@inexact = global float 0.1 ; error: type-mismatch: not a value of type `float`

@short = global %pair { i8 0 } ; error: type-mismatch: this list of 1

@misaligned = global i8 0, align 3 ; error: syntax: a power of two

@no_lanes = global <0 x i8> undef ; error: syntax: at least one lane

declare void @effects() memory(argmem: erase) ; error: syntax: cannot take the arguments `argmem: erase`

define i8 @locals(i16 %a) {
  %b = add i8 %a, 1 ; error: type-mismatch: `%a` has type `i16`
  %b = add i8 %c, 1 ; error: redefined-name: `%b` ; error: undefined-name: `%c`
  ret i8 0
}

define void @numbers(i8 %0) {
  %1 = add i8 %0, 1 ; error: redefined-name: numbers must rise
  ret void
}

define void @named_nothing() {
  %a = fence acquire ; error: syntax: no result to name
  ret void
}

define void @open_block() {
  fence acquire
} ; error: syntax: a terminator
