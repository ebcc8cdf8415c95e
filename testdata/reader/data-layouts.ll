; The parts of a data layout that respin has no use for are checked too.
; ARGS: --passes none

target datalayout = "m:e-i16:16:32-n8:16-ni:7"

target datalayout = "i16:32:16" ; error: syntax: `i16:32:16` is not a valid part

target datalayout = "i16:16:16:16" ; error: syntax: `i16:16:16:16` is not a valid part

target datalayout = "n8:x" ; error: syntax: `n8:x` is not a valid part

target datalayout = "m:q" ; error: syntax: `m:q` is not a valid part

target datalayout = "S3" ; error: syntax: not a valid part

target datalayout = "Fx" ; error: syntax: not a valid part

target datalayout = "Fi3" ; error: syntax: not a valid part

target datalayout = "p:64:64:32" ; error: syntax: not a valid part

target datalayout = "a:64:8" ; error: syntax: not a valid part

target datalayout = "a8:8" ; error: syntax: not a valid part

target datalayout = "pu0:64:64" ; error: syntax: not a valid part

target datalayout = "p:+64:64" ; error: syntax: not a valid part
