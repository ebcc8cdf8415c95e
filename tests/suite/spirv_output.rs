//! The SPIR-V writer, on inputs that are too large for a data file or that its disassembler lacks.

use crate::support::{compile, output, read_spirv};

const HEADER: &str = "target triple = \"spir64\"\n";

fn write(text: &str) -> Vec<u8> {
    let build = compile(format!("{HEADER}{text}"), &["--emit", "spv", "-O0", "--no-lints"]);
    build.output.unwrap_or_else(|| panic!("{:?}", build.diagnostics)).bytes().into()
}

/// What the optimiser makes of the module once it is read back.
fn folded(text: &str) -> String {
    let read_back = read_spirv(&write(text)).unwrap();
    output(&compile(read_back, &["-O2"])).unwrap()
}

fn errors(text: &str) -> Vec<String> {
    let build = compile(format!("{HEADER}{text}"), &["--emit", "spv", "-O0", "--no-lints"]);
    assert!(build.output.is_none());
    let errors = build.diagnostics.iter().filter(|it| it.is_error());
    errors.map(|error| format!("{}: {}", error.code, error.message)).collect()
}

#[test]
fn an_initialiser_may_point_into_another_variable() {
    let written = write(
        "@pairs = addrspace(2) constant [2 x { i8, i32 }]
             [{ i8, i32 } { i8 1, i32 2 }, { i8, i32 } { i8 3, i32 4 }]
         @last = addrspace(2) constant ptr addrspace(2)
             getelementptr ([2 x { i8, i32 }], ptr addrspace(2) @pairs, i32 0, i32 1, i32 1)",
    );
    let read_back = read_spirv(&written).unwrap();
    let last = read_back.lines().find(|line| line.starts_with("@last")).unwrap();
    assert!(last.contains("@pairs to i8 addrspace(2)*), i64 12)"), "{last}");
}

#[test]
fn a_table_that_no_instruction_can_hold_keeps_its_bytes() {
    let length = 70_000;
    let bytes: String = (0..length).map(|index| format!("\\{:02X}", index % 251)).collect();
    for index in [0, 32_767, 32_768, 65_536, length - 1] {
        let text = folded(&format!(
            "@table = internal addrspace(2) constant {{ i32, [{length} x i8] }}
                 {{ i32 1, [{length} x i8] c\"{bytes}\" }}
             define spir_func i32 @f() {{
               %byte = load i8, ptr addrspace(2) getelementptr (i8, ptr addrspace(2) @table, i64 {})
               %r = zext i8 %byte to i32
               ret i32 %r
             }}",
            4 + index
        ));
        assert!(text.contains(&format!("ret i32 {}\n", index % 251)), "element {index}");
    }
}

#[test]
fn long_chains_of_variables_and_calls_need_no_deep_stack() {
    let length = 20_000;
    let mut text = String::new();
    for index in 0..length {
        let next = index + 1;
        text += &format!(
            "@v{index} = addrspace(2) constant ptr addrspace(2) @v{next}
             define internal spir_func void @f{index}() {{ call spir_func void @f{next}() ret void }}\n"
        );
    }
    text += &format!(
        "@v{length} = addrspace(2) constant ptr addrspace(2) null
         define internal spir_func void @f{length}() {{ ret void }}
         define spir_kernel void @k() {{ call spir_func void @f0() ret void }}"
    );
    let read_back = read_spirv(&write(&text)).unwrap();
    assert_eq!(read_back.matches(" constant ").count(), length + 1);
    assert_eq!(read_back.matches("\ndefine ").count(), length + 2);
}

#[test]
fn what_is_past_a_limit_of_spirv_is_refused() {
    let list = |count: usize, item: &str| vec![item; count].join(", ");
    let function = |params: &str| format!("define spir_func void @f({params}) {{ ret void }}");
    write(&function(&list(255, "i32")));
    assert_eq!(
        errors(&function(&list(256, "i32"))),
        ["limit: SPIR-V allows at most 255 parameters"]
    );

    let members = errors(&function(&format!("{{ {} }}", list(16_384, "i8"))));
    assert_eq!(members, ["limit: SPIR-V allows at most 16383 members in a struct"]);

    let cases: String = (0..16_384).map(|case| format!("i32 {case}, label %end ")).collect();
    let switch = format!(
        "define spir_func void @f(i32 %x) {{ switch i32 %x, label %end [ {cases} ] end: ret void }}"
    );
    assert_eq!(errors(&switch), ["limit: SPIR-V allows at most 16383 cases in a switch"]);
}

#[test]
fn a_call_of_another_type_is_refused() {
    let found = errors(
        "define spir_func void @takes_int(i32 %x) { ret void }
         define spir_func void @f() { call spir_func void @takes_int(float 1.0) ret void }",
    );
    assert_eq!(found, ["not-in-spirv: `takes_int` is called with other types than it has"]);
}

#[test]
fn an_entry_point_lists_small_ids_even_in_a_large_module() {
    const ENTRY_POINT: u32 = 15;
    let stores = "store volatile i64 %id, ptr addrspace(1) %p\n";
    let sums: String = (0..66_000).map(|index| format!("%v{index} = add i64 %id, %id\n")).collect();
    let written = write(&format!(
        "declare spir_func i64 @_Z13get_global_idj(i32)
         define spir_kernel void @k(ptr addrspace(1) %p) {{
           %id = call spir_func i64 @_Z13get_global_idj(i32 0)
           {sums}{stores}ret void
         }}"
    ));
    let words: Vec<u32> = written.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let length = |start: usize| (words[start] >> 16) as usize;
    let mut starts = std::iter::successors(Some(5), |&start| Some(start + length(start)));
    let start = starts.find(|&start| words[start] & 0xffff == ENTRY_POINT).unwrap();
    let (bound, interface) = (words[3], &words[start + 4..start + length(start)]);
    assert!(bound > 66_000);
    assert!(matches!(interface, [..=65_535]), "{interface:?}");
}
