//! The attributes that LLVM spells without quotes.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// Every keyword attribute of LLVM 14 to 22.
const KEYWORDS: &str = "\
    align alignstack allocalign allockind allocptr allocsize alwaysinline argmemonly builtin \
    byref byval captures cold convergent coro_elide_safe coro_only_destroy_when_complete \
    dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null \
    disable_sanitizer_instrumentation elementtype fn_ret_thunk_extern hot hybrid_patchable \
    immarg inaccessiblemem_or_argmemonly inaccessiblememonly inalloca initializes inlinehint \
    inreg jumptable memory minsize mustprogress naked nest noalias nobuiltin nocallback \
    nocapture nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofpclass \
    nofree noimplicitfloat noinline nomerge nonlazybind nonnull noprofile norecurse noredzone \
    noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind null_pointer_is_valid \
    optdebug optforfuzzing optnone optsize preallocated presplitcoroutine range readnone \
    readonly returned returns_twice safestack sanitize_address sanitize_alloc_token \
    sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability \
    sanitize_realtime sanitize_realtime_blocking sanitize_realtime_unsafe sanitize_thread \
    sanitize_type shadowcallstack signext skipprofile speculatable speculative_load_hardening \
    sret ssp sspreq sspstrong strictfp swiftasync swifterror swiftself uwtable vscale_range \
    willreturn writable writeonly zeroext";

pub fn is_attribute(word: &[u8]) -> bool {
    static SET: LazyLock<FxHashSet<&[u8]>> =
        LazyLock::new(|| KEYWORDS.split(' ').map(str::as_bytes).collect());
    SET.contains(word)
}
