//! The shapes. Each is a module whose length is proportional to its argument.

use crate::lint_shapes::{Generator, each};

/// A kernel reaches each shape's `@k`, whose result decides a barrier, so that the lints see it.
pub const PRELUDE: &str = "\
target triple = \"spir64\"
define spir_kernel void @main(i32 %x, ptr %p, ptr %q) {
%r = call i32 @k(i32 %x, ptr %p, ptr %q) noinline
%c = icmp eq i32 %r, 0
br i1 %c, label %wait, label %end
wait:
call spir_func void @_Z7barrierj(i32 1)
br label %end
end:
ret void
}
declare spir_func void @_Z7barrierj(i32)
declare void @use(i32)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
";

fn function(body: String) -> String {
    format!("define i32 @k(i32 %x, ptr %p, ptr %q) {{\nentry:\n{body}\n}}\n")
}

fn sequential_loops(n: usize, bound: &str) -> String {
    let part = format!(
        "b#:\nstore i32 0, ptr %a#\nbr label %h#\n\
         h#:\n%i# = load i32, ptr %a#\n%c# = icmp slt i32 %i#, {bound}\nbr i1 %c#, label %l#, label %b^\n\
         l#:\n%v# = load i32, ptr %p\n%w# = mul i32 %v#, %x\nstore i32 %w#, ptr %p\n\
         %n# = add i32 %i#, 1\nstore i32 %n#, ptr %a#\nbr label %h#\n"
    );
    let allocas = each(n, "%a# = alloca i32\n");
    function(format!("{allocas}br label %b0\n{}b{n}:\nret i32 0", each(n, &part)))
}

/// Each function calls the one before it, and makes `%r` of that call's `%a`.
fn call_chain(depth: usize, attributes: &str, last: &str) -> String {
    let part = format!(
        "define internal i32 @f^(i32 %x) {attributes} {{\n%a = call i32 @f#(i32 %x)\n{last}\nret i32 %r\n}}\n"
    );
    function(format!("%r = call i32 @f{depth}(i32 %x)\nret i32 %r"))
        + "define internal i32 @f0(i32 %x) {\n%r = mul i32 %x, %x\nret i32 %r\n}\n"
        + &each(depth, &part)
}

pub const ALL: &[(&str, Generator)] = &[
    ("arithmetic-chain", |n| {
        let body = each(5 * n, "%t# = mul i32 %v#, %x\n%v^ = xor i32 %t#, #\n");
        function(format!("%v0 = add i32 %x, 1\n{body}ret i32 %v{}", 5 * n))
    }),
    ("folding-chain", |n| {
        let body = each(10 * n, "%v^ = add i32 %v#, 3\n");
        function(format!("%v0 = add i32 %x, 1\n{body}ret i32 %v{}", 10 * n))
    }),
    ("gep-chain", |n| {
        let body = each(3 * n, "%g^ = getelementptr i32, ptr %g#, i32 %x\nstore i32 #, ptr %g^\n");
        function(format!("%g0 = getelementptr i8, ptr %p, i32 1\n{body}ret i32 0"))
    }),
    ("constant-gep-chain", |n| {
        let body = each(3 * n, "%g^ = getelementptr i32, ptr %g#, i32 1\nstore i32 #, ptr %g^\n");
        function(format!(
            "%g0 = alloca [{} x i32]\n{body}%r = load i32, ptr %g9\nret i32 %r",
            3 * n + 1
        ))
    }),
    ("insert-chain", |n| {
        let body = each(
            3 * n,
            "%v^ = insertvalue ARRAY %v#, i32 %x, #\n%e# = extractvalue ARRAY %v^, 0\nstore volatile i32 %e#, ptr %p\n",
        );
        function(
            format!("%v0 = load ARRAY, ptr %p\n{body}ret i32 0")
                .replace("ARRAY", &format!("[{} x i32]", 3 * n)),
        )
    }),
    ("loads-and-stores", |n| {
        let part = "%g# = getelementptr i32, ptr %p, i32 #\n%v# = load i32, ptr %g#\n%w# = add i32 %v#, %x\nstore i32 %w#, ptr %g#\n";
        function(
            each(2 * n, part)
                + &each(2 * n, "%r# = load i32, ptr %g#\nstore i32 %r#, ptr %q\n")
                + "ret i32 0",
        )
    }),
    ("allocas", |n| {
        let uses = each(n, "%v# = load i32, ptr %a#\ncall void @use(i32 %v#)\n");
        function(each(n, "%a# = alloca i32\nstore i32 %x, ptr %a#\n") + &uses + "ret i32 0")
    }),
    ("alloca-pointer-chain", |n| {
        let stores = each(n, "%a^ = alloca ptr\nstore ptr %a#, ptr %a^\n");
        function(format!(
            "%a0 = alloca ptr\n{stores}%l0 = load ptr, ptr %a{n}\n{}ret i32 0",
            each(n - 1, "%l^ = load ptr, ptr %l#\n")
        ))
    }),
    ("copies", |n| {
        let part = "%g# = getelementptr i32, ptr %a, i32 #\nstore i32 #, ptr %g#\n";
        let copy = format!(
            "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 {}, i1 false)\ncall void @use(i32 #)\n",
            4 * n
        );
        function(format!("%a = alloca [{n} x i32]\n{}{}ret i32 0", each(n, part), each(n, &copy)))
    }),
    ("small-copies", |n| {
        let part = "%g# = getelementptr i32, ptr %a, i32 #\ncall void @llvm.memcpy.p0.p0.i64(ptr %g#, ptr %p, i64 4, i1 false)\ncall void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %g#, i64 4, i1 false)\n";
        function(format!("%a = alloca [{n} x i32]\n{}ret i32 0", each(n, part)))
    }),
    ("block-chain", |n| {
        let body = each(n, "b#:\n%v# = load volatile i32, ptr %p\nbr label %b^\n");
        function(format!("br label %b0\n{body}b{n}:\nret i32 0"))
    }),
    ("switch-into-phis", |n| {
        let (cases, entries) = (each(n, "i32 #, label %b#\n"), each(n, ", [#, %b#]"));
        let blocks = each(n, "b#:\nbr label %end\n");
        function(format!(
            "switch i32 %x, label %end [{cases}]\n{blocks}end:\n%a = phi i32 [%x, %entry]{entries}\n%b = phi i32 [1, %entry]{entries}\n%r = mul i32 %a, %b\nret i32 %r"
        ))
    }),
    ("else-if-chain", |n| {
        let part = "b#:\n%c# = icmp eq i32 %x, #\nbr i1 %c#, label %end, label %b^\n";
        let (tests, entries) = (each(n, part), each(n, ", [#, %b#]"));
        function(format!(
            "br label %b0\n{tests}b{n}:\ncall void @use(i32 0)\nbr label %end\nend:\n%r = phi i32 [%x, %b{n}]{entries}\nret i32 %r"
        ))
    }),
    ("switch-in-loop", |n| {
        let cases = each(n, "i32 #, label %b#\n");
        let blocks = each(n, "b#:\ncall void @use(i32 #)\nstore i32 ^, ptr %a\nbr label %head\n");
        function(format!(
            "%a = alloca i32\nstore i32 %x, ptr %a\nbr label %head\nhead:\n%s = load i32, ptr %a\nswitch i32 %s, label %end [{cases}]\n{blocks}end:\nret i32 0"
        ))
    }),
    ("sequential-ifs", |n| {
        let part = "b#:\n%v# = load i32, ptr %q\nstore i32 %v#, ptr %a#\n%c# = icmp ugt i32 %v#, #\nbr i1 %c#, label %t#, label %j#\nt#:\nstore i32 #, ptr %p\nstore i32 1, ptr %a#\nbr label %j#\nj#:\n%r# = load i32, ptr %a#\ncall void @use(i32 %r#)\nbr label %b^\n";
        function(format!(
            "{}br label %b0\n{}b{n}:\nret i32 0",
            each(n, "%a# = alloca i32\n"),
            each(n, part)
        ))
    }),
    ("threaded-ifs", |n| {
        let part = "b#:\n%c# = load volatile i1, ptr %q\nbr i1 %c#, label %t#, label %j#\nt#:\n%d# = load volatile i1, ptr %p\nbr label %j#\nj#:\n%e# = phi i1 [true, %b#], [%d#, %t#]\nbr i1 %e#, label %end, label %b^\n";
        function(format!(
            "br label %b0\n{}b{n}:\nret i32 0\nend:\n%r = phi i32 {}\nret i32 %r",
            each(n, part),
            &each(n, ", [#, %j#]")[1..]
        ))
    }),
    ("nested-ifs", |n| {
        let part = "b#:\n%c# = icmp ugt i32 %x, #\nstore i32 #, ptr %a\nbr i1 %c#, label %b^, label %j#\nj^:\n%v# = load i32, ptr %a\n%w# = mul i32 %v#, %x\nstore i32 %w#, ptr %a\nbr label %j#\n";
        function(format!(
            "%a = alloca i32\nbr label %b0\n{}b{n}:\nbr label %j{n}\nj0:\n%r = load i32, ptr %a\nret i32 %r",
            each(n, part)
        ))
    }),
    ("early-returns", |n| {
        let part = "b#:\n%c# = icmp eq i32 %x, #\nbr i1 %c#, label %r#, label %b^\nr#:\n%v# = load i32, ptr %p\nret i32 %v#\n";
        let entry = each(n, "store volatile i32 #, ptr %a\n");
        function(format!(
            "%a = alloca i32\n{entry}%v = load i32, ptr %p\nbr label %b0\n{}b{n}:\nret i32 %v",
            each(n, part)
        ))
    }),
    ("ladder", |n| {
        let part = "b#:\n%c# = load volatile i1, ptr %q\nstore i32 #, ptr %a\nbr i1 %c#, label %b^, label %j#\nj#:\n%v# = load i32, ptr %a\ncall void @use(i32 %v#)\nbr label %j^\n";
        function(format!(
            "%a = alloca i32\nbr label %b0\n{}b{n}:\nbr label %j{n}\nj{n}:\nret i32 0",
            each(n, part)
        ))
    }),
    ("sequential-loops", |n| sequential_loops(n, "%x")),
    ("unrolled-loops", |n| sequential_loops(n, "2")),
    ("nested-loops", |n| {
        let part = "b#:\nstore i32 0, ptr %a#\nbr label %h#\nh#:\n%i# = load i32, ptr %a#\n%c# = icmp slt i32 %i#, %x\nbr i1 %c#, label %b^, label %e#\ne^:\n%k# = load i32, ptr %a#\nstore i32 %k#, ptr %p\n%n# = add i32 %k#, 1\nstore i32 %n#, ptr %a#\nbr label %h#\n";
        function(format!(
            "{}br label %b0\n{}b{n}:\nbr label %e{n}\ne0:\nret i32 0",
            each(n, "%a# = alloca i32\n"),
            each(n, part)
        ))
    }),
    ("loop-with-many-exits", |n| {
        let part = "b#:\n%c# = load volatile i1, ptr %q\nbr i1 %c#, label %end, label %b^\n";
        let entries = each(n, ", [#, %b#]");
        function(format!(
            "br label %h\nh:\n%i = phi i32 [0, %entry], [%n, %b{n}]\n%c = icmp ult i32 %i, 3\nbr i1 %c, label %b0, label %end\n{}b{n}:\n%n = add i32 %i, 1\nbr label %h, !llvm.loop !0\nend:\n%r = phi i32 [%i, %h]{entries}\nret i32 %r",
            each(n, part)
        )) + "!0 = distinct !{!0, !{!\"llvm.loop.unroll.enable\"}}\n"
    }),
    ("loop-with-many-phis", |n| {
        let phis = each(n, "%v^ = phi i32 [0, %entry], [%v#, %h]\n");
        function(format!(
            "br label %h\nh:\n{phis}%v0 = load volatile i32, ptr %p\n%c = icmp eq i32 %v{n}, 1\nbr i1 %c, label %end, label %h\nend:\nret i32 0"
        ))
    }),
    ("trivial-phi-chain", |n| {
        let part = "b#:\n%v^ = phi i32 [%v#, %a#], [%v^, %b#]\n%c# = load volatile i1, ptr %q\nbr i1 %c#, label %b#, label %a^\na^:\ncall void @use(i32 %v^)\nbr label %b^\n";
        function(format!(
            "%v0 = add i32 %x, 1\nbr label %a0\na0:\nbr label %b0\n{}b{n}:\nret i32 0",
            each(n, part)
        ))
    }),
    ("many-calls", |n| {
        let callee = "define internal i32 @f(i32 %x, ptr %p) {\n%c = icmp eq i32 %x, 0\nbr i1 %c, label %a, label %b\na:\nstore i32 1, ptr %p\nret i32 1\nb:\nret i32 %x\n}\n";
        let calls = each(n, "%v^ = call i32 @f(i32 %v#, ptr %p)\n");
        function(format!("%v0 = add i32 %x, 1\n{calls}ret i32 %v{n}")) + callee
    }),
    ("calls-of-a-large-switch", |n| {
        let (cases, blocks) =
            (each(n, "i32 #, label %b#\n"), each(n, "b#:\ncall void @use(i32 #)\nret void\n"));
        function(each(n, "call void @f(i32 #)\n") + "ret i32 0")
            + &format!(
                "define void @f(i32 %x) {{\nswitch i32 %x, label %b0 [{cases}]\n{blocks}}}\n"
            )
    }),
    ("phi-into-switch", |n| {
        let (first, second) = (each(n, "i32 #, label %a#\n"), each(n, "i32 #, label %b#\n"));
        let blocks = each(n, "a#:\ncall void @use(i32 #)\nbr label %join\nb#:\nret i32 #\n");
        function(format!(
            "switch i32 %x, label %join [{first}]\n{blocks}join:\n%r = phi i32 [%x, %entry]{}\nswitch i32 %r, label %end [{second}]\nend:\nret i32 %x",
            each(n, ", [-^, %a#]")
        ))
    }),
    ("generic-pointer-phi", |n| {
        let part = "b#:\n%g# = getelementptr i32, ptr addrspace(4) %g, i32 #\ncall void @use(i32 #)\nbr label %end\n";
        function(format!(
            "%g = addrspacecast ptr %p to ptr addrspace(4)\nswitch i32 %x, label %end [{}]\n{}end:\n%r = phi ptr addrspace(4) [%g, %entry]{}\nstore i32 1, ptr addrspace(4) %r\nret i32 0",
            each(n, "i32 #, label %b#\n"),
            each(n, part),
            each(n, ", [%g#, %b#]")
        )) + "!opencl.ocl.version = !{!0}\n!0 = !{i32 2, i32 0}\n"
    }),
    ("loop-with-many-latches", |n| {
        let part = "b#:\n%n# = add i32 %i, ^\n%c# = load volatile i1, ptr %q\nbr i1 %c#, label %h, label %b^\n";
        function(format!(
            "br label %h\nh:\n%i = phi i32 [0, %entry]{}\nbr label %b0\n{}b{n}:\nret i32 %i",
            each(n, ", [%n#, %b#]"),
            each(n, part)
        ))
    }),
    ("call-chain", |n| call_chain(n, "", "%r = add i32 %a, ^")),
    ("growing-call-chain", |n| call_chain(n, "", "%r = mul i32 %a, %x")),
    ("alwaysinline-chain", |n| call_chain(n, "alwaysinline", "%r = mul i32 %a, %x")),
    ("barrier-ladder", |n| {
        let part = "b#:\n%c# = load volatile i1, ptr %q\nbr i1 %c#, label %b^, label %j#\nj#:\ncall spir_func void @_Z7barrierj(i32 1)\nbr label %j^\n";
        function(format!("br label %b0\n{}b{n}:\nbr label %j{n}\nj{n}:\nret i32 0", each(n, part)))
    }),
    ("alwaysinline-doubling", |n| {
        call_chain(n.ilog2() as usize + 2, "alwaysinline", "%r = call i32 @f#(i32 %a)")
    }),
];
