//! Chains of `alwaysinline` calls, too long for a data file.

use crate::support::{compile, output};

/// `@k` calls `@f<depth>`. In `body`, `@below` is the function before this one.
fn chain(depth: usize, body: &str) -> String {
    let header = |level| format!("define internal i32 @f{level}(i32 %x, ptr byval(i32) %p)");
    let mut text = format!(
        "declare void @use(i32)
         define i32 @k(i32 %x, ptr %p) {{
           %r = call i32 @f{depth}(i32 %x, ptr byval(i32) %p)
           ret i32 %r
         }}
         {} alwaysinline {{ ret i32 %x }}\n",
        header(0)
    );
    for (below, level) in (0..depth).zip(1..) {
        let body = body.replace("@below", &format!("@f{below}"));
        text += &format!("{} alwaysinline {{\n{body}\n}}\n", header(level));
    }
    text
}

fn compiled(text: String) -> String {
    let build = compile(text, &["-O2", "--verify-each"]);
    assert_eq!(build.diagnostics, []);
    output(&build).unwrap()
}

const STRAIGHT: &str = "
    %r = call i32 @below(i32 %x, ptr byval(i32) %p)
    call void @use(i32 %r)
    ret i32 %r";

#[test]
fn a_chain_with_branches_and_copies_ends_up_whole_in_its_caller() {
    let body = "
      entry:
        %old = load i32, ptr %p
        %c = icmp ult i32 %old, %x
        br i1 %c, label %deeper, label %end
      deeper:
        %new = mul i32 %old, %x
        store i32 %new, ptr %p
        %a = call i32 @below(i32 %x, ptr byval(i32) %p)
        call void @use(i32 %a)
        br label %end
      end:
        %r = phi i32 [%old, %entry], [%a, %deeper]
        ret i32 %r";
    let text = compiled(chain(200, body));
    assert_eq!(text.matches("call void @use").count(), 200);
    assert!(!text.contains("@f") && !text.contains("store"), "{text}");
}

#[test]
fn each_path_through_a_diamond_gets_its_copy() {
    let body = format!("%first = call i32 @below(i32 %x, ptr byval(i32) %p)\n{STRAIGHT}");
    let text = compiled(chain(10, &body));
    assert_eq!(text.matches("call void @use").count(), 1023);
    assert!(!text.contains("@f"), "{text}");
}

#[test]
fn a_link_of_a_chain_holds_no_copy_of_all_below_it() {
    let text = compiled(chain(400, STRAIGHT) + "@kept = global ptr @f400\n");
    let sizes: Vec<_> = text.split("define ").map(|it| it.matches("call void").count()).collect();
    assert_eq!(sizes[1], 400);
    assert_eq!(sizes[2..].iter().sum::<usize>(), 400);
    assert!(sizes[2..].iter().all(|&size| size < 200), "{sizes:?}");
}

#[test]
fn a_cycle_below_a_chain_is_not_unrolled() {
    let cycle = "{ call void @use(i32 7)
        %r = call i32 @f0(i32 %x, ptr byval(i32) %p)
        ret i32 %r }";
    let text = compiled(chain(300, STRAIGHT).replace("{ ret i32 %x }", cycle));
    assert!(text.matches("@use(i32 7)").count() < 10, "{text}");
    assert_eq!(text.matches("define ").count(), 2);
}
