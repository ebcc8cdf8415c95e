; Landing pads and funclets.
; ARGS: --passes none

declare void @may_throw()
declare i32 @personality(...)

define void @valid_funclets() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  catchret from %catch to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  ret void
}

define void @no_personality() {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad i32 cleanup ; error: invalid-exception-pad: `personality`
  resume i32 %e
done:
  ret void
}

define void @no_pad() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad ; error: invalid-exception-pad: cannot unwind to `ret`
pad:
  ret void
done:
  ret void
}

define void @no_clause() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad i32 ; error: invalid-exception-pad: a clause or `cleanup`
  ret void
done:
  ret void
}

define void @integer_clause() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad i32 catch i32 1 ; error: invalid-exception-pad: pointer or array
  ret void
done:
  ret void
}

define void @branch_to_pad() personality ptr @personality {
  br label %pad
pad:
  %e = landingpad i32 cleanup ; error: invalid-exception-pad: only be reached by unwinding
  ret void
}

define void @late_pad() personality ptr @personality {
  ret void
pad:
  fence acquire
  %e = landingpad i32 cleanup ; error: invalid-exception-pad: only phis may stand before
  ret void
}

define void @pad_at_entry() personality ptr @personality {
  %e = cleanuppad within none [] ; error: invalid-exception-pad: entry block
  ret void
}

define void @two_exception_types() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad i32 cleanup
  resume i64 0 ; error: invalid-exception-pad: exceptions are `i32`, not `i64`
done:
  ret void
}

define void @handler_without_pad() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %s = catchswitch within none [label %done] unwind to caller ; error: invalid-exception-pad: must start with `catchpad`
done:
  ret void
}

define void @catch_without_switch() personality ptr @personality {
  ret void
pad:
  %c = cleanuppad within none []
  unreachable
handler:
  %d = catchpad within %c [] ; error: invalid-exception-pad: must be a `catchswitch`
  unreachable
}

define void @catchret_from_cleanup() personality ptr @personality {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %c = cleanuppad within none []
  catchret from %c to label %done ; error: invalid-exception-pad: must be a `catchpad`
done:
  ret void
}
