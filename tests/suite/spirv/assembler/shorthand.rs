//! What a shader with an `; INCLUDE:` line may leave out. docs/testing.md describes it.

use std::collections::HashSet;

use super::statements::{self, Statement};
use super::{numbers, testdata};

/// Adds what the statements use and lack, and sorts them into the sections of a module.
pub fn complete(
    mut own: Vec<Statement>,
    includes: &str,
    version: u32,
) -> Result<Vec<Statement>, String> {
    let mut library = Vec::new();
    let names = includes.split_whitespace().filter(|&name| name != "resources");
    for name in names.chain(["resources"]) {
        let path = testdata("shaders").join(name).with_extension("inc");
        let text = std::fs::read_to_string(&path).map_err(|why| format!("{path:?}: {why}"))?;
        library.extend(implied(&text));
    }
    let is_own = |operation: &str| own.iter().any(|statement| statement.operation == operation);
    library.retain(|it| it.operation != "OpMemoryModel" || !is_own("OpMemoryModel"));
    name_function_types(&mut own);

    let defined = own.iter().filter_map(|statement| statement.result.clone()).collect();
    let mut module = Completion { library: &library, defined, placed: Vec::new() };
    for statement in &library {
        if statement.result.is_none() && !is_about_an_id(statement) {
            module.place(statement.clone(), Section::of(statement, false));
        }
    }
    let mut is_in_function = false;
    for statement in own {
        is_in_function |= statement.operation == "OpFunction";
        let section = Section::of(&statement, is_in_function);
        is_in_function &= statement.operation != "OpFunctionEnd";
        module.place(statement, section);
    }

    module.placed.sort_by_key(|placed| placed.section);
    let mut statements: Vec<Statement> = module.placed.into_iter().map(|it| it.statement).collect();
    list_interfaces(&mut statements, version);
    Ok(statements)
}

/// Statements that are on no line of the case.
fn implied(text: &str) -> Vec<Statement> {
    let statements = statements::parse(text).unwrap();
    statements.into_iter().map(|statement| Statement { line: 0, ..statement }).collect()
}

fn is_about_an_id(statement: &Statement) -> bool {
    matches!(Section::of(statement, false), Section::Names | Section::Decorations)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    Modes,
    Sources,
    Names,
    Processes,
    Decorations,
    Declarations,
    Functions,
}

impl Section {
    fn of(statement: &Statement, is_in_function: bool) -> Section {
        match statement.operation.trim_start_matches("Op") {
            "Capability" => Section::Capabilities,
            "Extension" => Section::Extensions,
            "ExtInstImport" => Section::Imports,
            "MemoryModel" => Section::MemoryModel,
            "EntryPoint" => Section::EntryPoints,
            "ExecutionMode" | "ExecutionModeId" => Section::Modes,
            "String" | "Source" | "SourceContinued" | "SourceExtension" => Section::Sources,
            "Name" | "MemberName" => Section::Names,
            "ModuleProcessed" => Section::Processes,
            name if name.contains("Decorat") => Section::Decorations,
            name if ["Type", "Constant", "SpecConstant"].iter().any(|it| name.starts_with(it)) => {
                Section::Declarations
            }
            _ if is_in_function => Section::Functions,
            _ => Section::Declarations,
        }
    }
}

struct Placed {
    section: Section,
    statement: Statement,
}

struct Completion<'a> {
    library: &'a [Statement],
    defined: HashSet<String>,
    placed: Vec<Placed>,
}

impl Completion<'_> {
    /// Appends a statement, after the declarations that it lacks. Names and decorations bring none,
    /// as those could then precede a type of the case's own that they need.
    fn place(&mut self, statement: Statement, section: Section) {
        if !is_about_an_id(&statement) || statement.operation == "OpDecorateId" {
            for id in statement.ids() {
                self.declare(id);
            }
        }
        self.placed.push(Placed { section, statement });
    }

    fn declare(&mut self, id: &String) {
        if !self.defined.insert(id.clone()) {
            return;
        }
        let is_wanted = |statement: &&Statement| match &statement.result {
            Some(result) => result == id,
            None => is_about_an_id(statement) && statement.operand(0) == id,
        };
        let mut statements: Vec<Statement> =
            self.library.iter().filter(is_wanted).cloned().collect();
        if let Some(declaration) = declaration_of(id) {
            statements.extend(implied(&format!("{id} = {declaration}")));
        }
        for statement in statements {
            let section = Section::of(&statement, false);
            self.place(statement, section);
        }
    }
}

/// The type or constant that `spirv-dis` gives this name.
fn declaration_of(id: &str) -> Option<String> {
    let name = id.strip_prefix('%')?;
    if let Some(declaration) = scalar_type(name) {
        return Some(declaration.into());
    }
    if let Some(rest) = name.strip_prefix("_ptr_") {
        let (class, pointee) = rest.split_once('_')?;
        return Some(format!("OpTypePointer {class} %{pointee}"));
    }
    if let Some(rest) = name.strip_prefix("_arr_") {
        let (element, length) = rest.rsplit_once("_uint_")?;
        return Some(format!("OpTypeArray %{element} %uint_{length}"));
    }
    if let Some(types) = name.strip_prefix("_fn.") {
        return Some(format!("OpTypeFunction %{}", types.replace('.', " %")));
    }
    for (prefix, operation) in [("undef_", "OpUndef"), ("null_", "OpConstantNull")] {
        if let Some(ty) = name.strip_prefix(prefix) {
            return Some(format!("{operation} %{ty}"));
        }
    }
    match name {
        "true" => Some("OpConstantTrue %bool".into()),
        "false" => Some("OpConstantFalse %bool".into()),
        _ => vector_or_matrix(name).or_else(|| number(name)),
    }
}

fn scalar_type(name: &str) -> Option<&'static str> {
    Some(match name {
        "void" => "OpTypeVoid",
        "bool" => "OpTypeBool",
        "char" => "OpTypeInt 8 1",
        "uchar" => "OpTypeInt 8 0",
        "short" => "OpTypeInt 16 1",
        "ushort" => "OpTypeInt 16 0",
        "int" => "OpTypeInt 32 1",
        "uint" => "OpTypeInt 32 0",
        "long" => "OpTypeInt 64 1",
        "ulong" => "OpTypeInt 64 0",
        "half" => "OpTypeFloat 16",
        "float" => "OpTypeFloat 32",
        "double" => "OpTypeFloat 64",
        _ => return None,
    })
}

/// `v4float` or `mat2v3float`.
fn vector_or_matrix(name: &str) -> Option<String> {
    let (operation, rest) = match name.strip_prefix("mat") {
        Some(rest) => ("OpTypeMatrix", rest),
        None => ("OpTypeVector", name.strip_prefix('v')?),
    };
    let (count, member) = rest.split_at_checked(1)?;
    let is_type = scalar_type(member).is_some() || vector_or_matrix(member).is_some();
    (is_type && numbers::integer(count).is_some()).then(|| format!("{operation} %{member} {count}"))
}

/// `uint_7`, `int_n1` or `float_0_5`.
fn number(name: &str) -> Option<String> {
    let (ty, value) = name.split_once('_')?;
    scalar_type(ty)?;
    let value = value.replace('n', "-").replace('_', ".");
    value.parse::<f64>().ok()?;
    Some(format!("OpConstant %{ty} {value}"))
}

/// Gives each function of the type `%_` the type that its parameters imply.
fn name_function_types(statements: &mut [Statement]) {
    for at in 0..statements.len() {
        let (function, rest) = statements[at..].split_first_mut().unwrap();
        if function.operation != "OpFunction" || function.operand(2) != "%_" {
            continue;
        }
        let parameters = rest.iter().take_while(|it| it.operation == "OpFunctionParameter");
        let mut name = String::from("%_fn");
        for typed in [&*function].into_iter().chain(parameters) {
            name += &typed.operand(0).replace('%', ".");
        }
        function.operands[2] = name;
    }
}

/// Gives each entry point that lists no variable all those that its version has it list.
fn list_interfaces(statements: &mut [Statement], version: u32) {
    let is_listed = |statement: &&Statement| match statement.operand(1) {
        "Input" | "Output" => true,
        class => class != "Function" && version >= 0x0001_0400,
    };
    let variables = statements.iter().filter(|it| it.operation == "OpVariable").filter(is_listed);
    let interface: Vec<String> = variables.filter_map(|it| it.result.clone()).collect();
    for statement in statements {
        if statement.operation == "OpEntryPoint" && statement.operands.len() == 3 {
            statement.operands.extend(interface.iter().cloned());
        }
    }
}
