//! LLVM's intrinsics that only tell the compiler something. A program means the same without them.

use super::*;

rows! {
    /// The pointer is the last argument.
    LifetimeStart: using(Hint, &[llvm("lifetime.start")]),
    LifetimeEnd: using(Hint, &[llvm("lifetime.end")]),
    Invariant: using(Hint, &[llvm("invariant.start"), llvm("invariant.end")]),
    Assume: using(Hint, &[llvm("assume")]),
    /// `(value, likely value, ...)`, which returns the value.
    Expect: pure(&[llvm("expect"), llvm("expect.with.probability")]),
    ScopeDeclaration: using(Hint, &[llvm("experimental.noalias.scope.decl")]),
    /// A remark that returns nothing.
    Remark: using(AsDeclared, &[
        llvm("codeview.annotation"), llvm("dbg.*"), llvm("donothing"), llvm("fake.use"),
        llvm("pseudoprobe"), llvm("sideeffect"), llvm("var.annotation"),
    ]),
    /// A remark on its first argument, which it returns.
    RemarkOnValue: using(AsDeclared, &[
        llvm("annotation"), llvm("launder.invariant.group"), llvm("ptr.annotation"),
        llvm("ssa.copy"), llvm("strip.invariant.group"),
    ]),
}
