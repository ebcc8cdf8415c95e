//! Shapes that are awkward for the lints. The first tier of tests checks what is found in them.

/// What the shapes call.
pub const DECLARATIONS: &str = "\
target triple = \"spir64\"
declare i64 @_Z12get_local_idj(i32)
declare void @_Z7barrierj(i32)
declare void @use(i64)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
";

const BARRIER: &str = "call void @_Z7barrierj(i32 1)\n";

/// `count` copies of a part, in which `#` is the copy's number and `^` that of the next.
pub fn each(count: usize, part: &str) -> String {
    let copy = |i: usize| part.replace('#', &i.to_string()).replace('^', &(i + 1).to_string());
    (0..count).map(copy).collect()
}

/// A kernel in which `%id` is the local id.
fn kernel(body: &str) -> String {
    format!(
        "define spir_kernel void @k(i64 %x, ptr addrspace(1) %p) {{\nentry:\n\
         %id = call i64 @_Z12get_local_idj(i32 0)\n{body}ret void\n}}\n"
    )
}

/// A barrier that is reached if `value` is 0. Its labels and values end in `suffix`.
fn barrier_if(value: &str, suffix: &str) -> String {
    format!(
        "%zero{suffix} = icmp eq i64 {value}, 0\n\
         br i1 %zero{suffix}, label %wait{suffix}, label %after{suffix}\n\
         wait{suffix}:\n{BARRIER}br label %after{suffix}\nafter{suffix}:\n"
    )
}

/// `@f<n>` calls its way down to `@f0`, whose body is `bottom`. Each link also runs `link`.
fn call_chain(n: usize, link: &str, bottom: &str) -> String {
    format!("define void @f0() noinline {{\n{bottom}ret void\n}}\n")
        + &each(n, &format!("define void @f^() noinline {{\n{link}call void @f#()\nret void\n}}\n"))
}

/// `n` kernels that run `own` and then call `@f<n>`.
fn kernels(n: usize, attachments: &str, own: &str) -> String {
    let body = format!("{own}call void @f{n}()\nret void");
    each(n, &format!("define spir_kernel void @k#() {attachments} {{\n{body}\n}}\n"))
}

fn divergent_barrier() -> String {
    format!("%id = call i64 @_Z12get_local_idj(i32 0)\n{}", barrier_if("%id", ""))
}

/// A module whose length is proportional to the argument.
pub type Generator = fn(usize) -> String;

pub const ALL: &[(&str, Generator)] = &[
    ("kernels-share-chain", |n| call_chain(n, "", &divergent_barrier()) + &kernels(n, "", "")),
    ("kernels-of-many-sizes", |n| {
        call_chain(n, "", &divergent_barrier())
            + &kernels(n, "!reqd_work_group_size !{i32 ^, i32 1, i32 1}", "")
    }),
    ("kernels-share-cycles", |n| call_chain(n, "call void @f^()\n", "") + &kernels(n, "", "")),
    ("kernels-with-locals", |n| {
        let own = "store i8 0, ptr addrspace(3) @own#\n";
        each(n, "@own# = addrspace(3) global [70000 x i8] undef\n")
            + &call_chain(n, BARRIER, "")
            + &kernels(n, "", own)
    }),
    ("kernels-share-locals", |n| {
        let link = "%v = load i64, ptr addrspace(3) @v#\ncall void @use(i64 %v)\n";
        each(n, "@v# = addrspace(3) global [16 x i64] undef\n")
            + &call_chain(n, link, "")
            + &kernels(n, "", "")
    }),
    ("index-chain", |n| {
        let link = "%half# = lshr i64 %v#, 1\n%v^ = add i64 %v#, %half#\n\
                    %slot# = getelementptr i64, ptr %a, i64 %v#\nstore i64 1, ptr %slot#\n";
        let (chain, last) = (each(n, link), barrier_if(&format!("%v{n}"), ""));
        kernel(&format!("%a = alloca [8 x i64]\n%v0 = add i64 %id, 0\n{chain}{last}"))
    }),
    ("variable-copy-chain", |n| {
        let link = "store i64 %v#, ptr %a\n%v^ = load i64, ptr %a\n\
                    %slot# = getelementptr i64, ptr %array, i64 %v^\nstore i64 1, ptr %slot#\n";
        let (chain, last) = (each(n, link), barrier_if(&format!("%v{n}"), ""));
        let start = "%a = alloca i64\n%array = alloca [8 x i64]\n%v0 = add i64 %id, 0\n";
        kernel(&format!("{start}{chain}{last}"))
    }),
    ("unwritten-variables", |n| {
        let read = "call void @llvm.lifetime.start.p0(i64 8, ptr %a#)\n\
                    %v# = load i64, ptr %a#\ncall void @use(i64 %v#)\n";
        kernel(&(each(n, "%a# = alloca i64\n") + &each(n, read)))
    }),
    ("reads-before-writes", |n| {
        let reads = each(n, "%v# = load i64, ptr %a\ncall void @use(i64 %v#)\n");
        let write = "b#:\n%c# = load volatile i1, ptr addrspace(1) %p\nbr i1 %c#, label %w#, label %b^\n\
                     w#:\nstore i64 #, ptr %a\nbr label %b^\n";
        kernel(&format!(
            "%a = alloca i64\nbr label %head\nhead:\n{reads}br label %b0\n{}b{n}:\n\
             br i1 %c0, label %head, label %end\nend:\n",
            each(n, write)
        ))
    }),
    ("array-reads-and-writes", |n| {
        let writes = each(2000, "%w# = getelementptr i64, ptr %a, i64 #\nstore i64 1, ptr %w#\n");
        let reads = each(n, "%v# = load i64, ptr %w1999\ncall void @use(i64 %v#)\n");
        kernel(&format!("%a = alloca [2000 x i64]\n{writes}{reads}"))
    }),
    ("variables-in-nested-ifs", |n| {
        let nest =
            "b#:\n%c# = icmp ugt i64 %x, #\nbr i1 %c#, label %b^, label %j#\nj^:\nbr label %j#\n";
        kernel(&format!(
            "{}br label %b0\n{}b{n}:\n{}br label %j{n}\nj0:\n{}",
            each(n, "%a# = alloca i64\n"),
            each(n, nest),
            each(n, "store i64 #, ptr %a#\n"),
            each(n, "%v# = load i64, ptr %a#\ncall void @use(i64 %v#)\n")
        ))
    }),
    ("variables-in-switch", |n| {
        kernel(&format!(
            "{}switch i64 %x, label %end [{}]\n{}end:\n{}",
            each(n, "%a# = alloca i64\n"),
            each(n, "i64 #, label %b#\n"),
            each(n, "b#:\nstore i64 1, ptr %a#\nbr label %end\n"),
            each(n, "%v# = load i64, ptr %a#\ncall void @use(i64 %v#)\n")
        ))
    }),
    ("exits-through-cleanup", |n| {
        let leave = "b#:\n%c# = icmp eq i64 %x, #\nbr i1 %c#, label %l#, label %b^\n\
                     l#:\nstore i32 1, ptr %way\nbr label %cleanup\n";
        kernel(&format!(
            "%way = alloca i32\n{}br label %b0\n{}b{n}:\nbr label %end\ncleanup:\n{}br label %end\nend:\n",
            each(n, "%a# = alloca i64\n"),
            each(n, leave),
            each(n, "call void @llvm.lifetime.end.p0(i64 8, ptr %a#)\n")
        ))
    }),
    ("loads-into-phi", |n| {
        kernel(&format!(
            "%a = alloca i64\nbr label %head\nhead:\n%r = phi i64 [0, %entry]{}\n\
             switch i64 %r, label %end [{}]\n{}end:\n",
            each(n, ", [%v#, %b#]"),
            each(n, "i64 #, label %b#\n"),
            each(n, "b#:\n%v# = load i64, ptr %a\nbr label %head\n")
        ))
    }),
    ("barriers-on-one-phi", |n| {
        kernel(&format!(
            "switch i64 %x, label %join [{}]\n{}join:\n%r = phi i64 [%id, %entry]{}\n{}",
            each(n, "i64 #, label %b#\n"),
            each(n, "b#:\nbr label %join\n"),
            each(n, ", [#, %b#]"),
            each(n, &barrier_if("%r", "#"))
        ))
    }),
    ("invariants-leave-loop", |n| {
        kernel(&format!(
            "br label %head\nhead:\n%v0 = add i64 %x, 1\n{}\
             %c = load volatile i1, ptr addrspace(1) %p\nbr i1 %c, label %head, label %end\nend:\n{}",
            each(n, "%v^ = xor i64 %v#, %x\n"),
            each(n, &barrier_if("%v^", "#"))
        ))
    }),
    ("barriers-under-long-tests", |n| {
        let chain = each(190, "%v^ = xor i64 %v#, %x\n");
        let nest =
            format!("b#:\n%c# = icmp ne i64 %v190, #\n{BARRIER}br i1 %c#, label %b^, label %end\n");
        kernel(&format!(
            "%v0 = add i64 %x, 1\n{chain}br label %b0\n{}b{n}:\nbr label %end\nend:\n",
            each(n, &nest)
        ))
    }),
    ("calls-of-guarded-barriers", |n| {
        let guarded = format!("%t# = add i64 %x, #\n{}", barrier_if("%t#", "#"));
        format!("define void @f(i64 %x) noinline {{\n{}ret void\n}}\n", each(256, &guarded))
            + &kernel(&each(n, "call void @f(i64 %id)\n"))
    }),
    ("fields-decide-barriers", |n| {
        let field = "%g# = getelementptr i64, ptr %a, i64 #\nstore i64 %x, ptr %g#\n\
                     %v# = load i64, ptr %g#\n";
        let part = format!("{field}{}", barrier_if("%v#", "#"));
        kernel(&format!("%a = alloca [{n} x i64]\n{}", each(n, &part)))
    }),
    ("many-parameters", |n| {
        format!(
            "define void @f(i64 %x{}) noinline {{\n{}ret void\n}}\n",
            each(n, ", ptr %p#"),
            each(n, "%v# = load i64, ptr %p#\ncall void @use(i64 %v#)\n")
        ) + &kernel(&format!(
            "{}call void @f(i64 0{})\n",
            each(n, "%a# = alloca i64\n"),
            each(n, ", ptr %a#")
        ))
    }),
];
