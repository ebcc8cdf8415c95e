//! Prints a [`Program`] as clang would: numbered by position, with only the declarations in use.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::program::*;

struct Writer<'a> {
    program: &'a Program,
    declarations: BTreeSet<String>,
    nodes: BTreeMap<usize, String>,
    known: HashMap<String, String>,
    /// The current function's text, last temporary, subprogram and variable.
    code: String,
    temporaries: usize,
    scope: Option<(String, String)>,
    line: usize,
}

impl Program {
    pub fn text(&self) -> String {
        let writer = Writer {
            program: self,
            declarations: BTreeSet::new(),
            nodes: BTreeMap::new(),
            known: HashMap::new(),
            code: String::new(),
            temporaries: 0,
            scope: None,
            line: 0,
        };
        writer.module()
    }
}

/// clang's suffix for the `item`th of several things with one name.
fn suffix(item: usize, rotation: usize) -> String {
    match (item + rotation) % (ITEMS + 1) {
        0 => String::new(),
        number => format!(".{number}"),
    }
}

impl Writer<'_> {
    fn module(mut self) -> String {
        let Program { functions, structs, strings, tables, groups, settings, look, damage } =
            self.program;
        let mut lines = vec!["; a comment".to_string(); look.comments];
        lines.push(format!(
            "target datalayout = \"{}\"\ntarget triple = \"spir64\"",
            settings.layout
        ));
        lines.push("%struct.inner = type { i16, i32 }".into());
        for (item, fields) in structs.iter().enumerate() {
            lines.push(format!("{} = type {{ i32, {fields} }}", self.struct_name(item)));
        }
        for (item, text) in strings.iter().enumerate() {
            let (name, length) = (suffix(item, look.strings), text.len() + 1);
            let value = format!("constant [{length} x i8] c\"{text}\\00\"");
            lines.push(format!("@.str{name} = private unnamed_addr addrspace(2) {value}, align 1"));
        }
        for (item, Table { kind, values: [a, b] }) in tables.iter().enumerate() {
            let value = format!("constant [2 x i32] [i32 {a}, i32 {b}]");
            lines.push(format!("@table{item} = {kind} addrspace(2) {value}, align 4"));
        }
        lines.extend(functions.iter().map(|function| self.function(function)));
        if let Some(Damage::Outside(mistake)) = damage {
            lines.insert(lines.len() - 1, mistake.to_string());
        }
        lines.extend(std::mem::take(&mut self.declarations));
        for (item, group) in groups.iter().enumerate() {
            lines.push(format!("attributes {} = {{ {group} }}", self.group(item)));
        }
        for (name, operands) in self.named_metadata() {
            lines.push(format!("!{name} = !{{{}}}", operands.join(", ")));
        }
        lines.extend(self.nodes.iter().map(|(number, node)| format!("!{number} = {node}")));
        lines.join("\n") + "\n"
    }

    fn named_metadata(&mut self) -> Vec<(&'static str, Vec<String>)> {
        let Program { functions, settings, .. } = self.program;
        let (major, minor) = settings.version;
        let version = self.node(format!("!{{i32 {major}, i32 {minor}}}"));
        let mut named = vec![("opencl.ocl.version", vec![version])];
        if settings.debug_info {
            named.push(("llvm.dbg.cu", vec![self.unit().0]));
            let flag = self.node("!{i32 2, !\"Debug Info Version\", i32 3}".into());
            named.push(("llvm.module.flags", vec![flag]));
        }
        let mut entries = Vec::new();
        for function in functions {
            let address = self.address(function.number);
            let phases = [(Role::Coarse, "coarse_phase"), (Role::Pixel, "pixel_phase")];
            if let Some((_, name)) = phases.into_iter().find(|phase| phase.0 == function.role) {
                named.push((name, vec![self.node(format!("!{{{address}}}"))]));
            }
            if let Some(is_old) = settings.intel {
                let kind = if function.role == Role::Helper { 2 } else { 0 };
                let mut properties = self.node(format!("!{{!\"function_type\", i32 {kind}}}"));
                if is_old {
                    properties += &format!(", {}", self.node("!{!\"implicit_arg_desc\"}".into()));
                }
                let properties = self.node(format!("!{{{properties}}}"));
                entries.push(self.node(format!("!{{{address}, {properties}}}")));
            }
        }
        named.extend(settings.intel.map(|_| ("igc.functions", entries)));
        named
    }

    /// Adds a node, unless an equal one exists. `SELF` stands for the node's own number.
    fn node(&mut self, text: String) -> String {
        if let Some(known) = self.known.get(&text) {
            return known.clone();
        }
        const PRIME: usize = 4093;
        let shuffle = self.program.look.metadata;
        let number = (self.nodes.len() * if shuffle % 3 == 2 { 1500 } else { 1 } + shuffle) % PRIME;
        let name = format!("!{number}");
        self.nodes.insert(number, text.replace("SELF", &name));
        if !text.contains("SELF") {
            self.known.insert(text, name.clone());
        }
        name
    }

    /// The compile unit and its file, whose checksum follows every change of lines.
    fn unit(&mut self) -> (String, String) {
        let checksum =
            format!("checksumkind: CSK_MD5, checksum: \"{:032x}\"", self.program.look.source_lines);
        let file = self.node(format!("!DIFile(filename: \"k.cl\", directory: \"/\", {checksum})"));
        let fields = format!("language: DW_LANG_OpenCL, file: {file}, emissionKind: FullDebug");
        (self.node(format!("distinct !DICompileUnit({fields})")), file)
    }

    fn struct_name(&self, item: usize) -> String {
        format!("%struct.anon{}", suffix(item, self.program.look.structs))
    }

    fn group(&self, item: usize) -> String {
        format!("#{}", (item + self.program.look.groups) % ITEMS)
    }

    fn pointer(&self, pointee: &str, space: u8) -> String {
        let space = if space == 0 { String::new() } else { format!(" addrspace({space})") };
        match self.program.settings.typed_pointers {
            true => format!("{pointee}{space}*"),
            false => format!("ptr{space}"),
        }
    }

    fn result(&self, number: u32) -> &'static str {
        let is_entry = self.program.function(number).is_some_and(|f| f.role != Role::Helper);
        if is_entry { "void" } else { "i32" }
    }

    fn address(&mut self, number: u32) -> String {
        let (result, buffer) = (self.result(number), self.pointer("i32", 1));
        if self.program.function(number).is_none() {
            self.declarations.insert(format!("declare spir_func i32 @f{number}({buffer}, i32)"));
        }
        format!("{} @f{number}", self.pointer(&format!("{result} ({buffer}, i32)"), 0))
    }

    fn function(&mut self, function: &Function) -> String {
        let Function { number, role, linkage, group, body } = function;
        let (result, buffer, local) =
            (self.result(*number), self.pointer("i32", 1), self.pointer("i32", 0));
        let kind = match role {
            Role::Helper => format!("{linkage} spir_func"),
            Role::Kernel => "dso_local spir_kernel".into(),
            _ => "spir_func".into(),
        };
        let group = self.group(*group);
        self.code =
            format!("\ndefine {kind} {result} @f{number}({buffer} %buffer, i32 %x) {group}");
        self.temporaries = 0;
        self.line += 1 + self.program.look.source_lines;
        if self.program.settings.debug_info {
            let ((unit, file), line) = (self.unit(), self.line);
            let ty = self.node("!DISubroutineType(types: !{null})".into());
            let int =
                self.node("!DIBasicType(name: \"int\", size: 32, encoding: DW_ATE_signed)".into());
            let place = format!("file: {file}, line: {line}");
            let scope = self.node(format!(
                "distinct !DISubprogram(name: \"f{number}\", scope: {file}, {place}, type: {ty}, \
                 spFlags: DISPFlagDefinition, unit: {unit})"
            ));
            let variable =
                format!("!DILocalVariable(name: \"v\", scope: {scope}, {place}, type: {int})");
            self.code += &format!(" !dbg {scope}");
            self.scope = Some((scope, self.node(variable)));
        }
        self.code += " {\nentry:\n  %v = alloca i32, align 4\n";
        for item in 0..ITEMS {
            if body.iter().any(|statement| uses_struct(statement, item)) {
                self.code += &format!("  %s{item} = alloca {}, align 8\n", self.struct_name(item));
            }
        }
        self.write("%x");
        if let Some((_, variable)) = self.scope.clone() {
            if self.program.settings.typed_pointers {
                let declaration = "declare void @llvm.dbg.declare(metadata, metadata, metadata)";
                self.declarations.insert(declaration.into());
                let operands =
                    format!("metadata {local} %v, metadata {variable}, metadata !DIExpression()");
                self.emit(format!("call void @llvm.dbg.declare({operands})"));
            } else {
                let location = self.location();
                self.code +=
                    &format!("    #dbg_declare(ptr %v, {variable}, !DIExpression(), {location})\n");
            }
        }
        body.iter().for_each(|statement| self.statement(statement));
        if let Some(Damage::Inside(broken, mistake)) = self.program.damage
            && broken == *number
        {
            self.code += &format!("  {mistake}\n");
        }
        let value = self.read();
        self.emit(match result {
            "void" => format!("store i32 {value}, {buffer} %buffer, align 4"),
            _ => format!("ret i32 {value}"),
        });
        let end = if result == "void" { "  ret void\n}" } else { "}" };
        std::mem::take(&mut self.code) + end
    }

    fn statement(&mut self, statement: &Statement) {
        let look = self.program.look;
        self.line += 1 + look.source_lines % 2;
        self.code += if look.comments % 2 == 1 { "  ; a comment: }\n" } else { "" };
        let (buffer, local) = (self.pointer("i32", 1), self.pointer("i32", 0));
        let old = self.read();
        let new = match *statement {
            Statement::Arithmetic(op, by) => self.value(format!("{op} i32 {old}, {by}")),
            Statement::Call(number) => {
                self.address(number);
                let is_kernel =
                    self.program.function(number).is_some_and(|f| f.role == Role::Kernel);
                let (kind, result) =
                    (if is_kernel { "kernel" } else { "func" }, self.result(number));
                let call =
                    format!("call spir_{kind} {result} @f{number}({buffer} %buffer, i32 {old})");
                if result == "void" { return self.emit(call) } else { self.value(call) }
            }
            Statement::TakeAddress(number) => {
                let address = self.address(number);
                self.value(format!("ptrtoint {address} to i32"))
            }
            Statement::Store(index) | Statement::Load(index) => {
                let at = self
                    .value(format!("getelementptr inbounds i32, {buffer} %buffer, i64 {index}"));
                let place = format!("{buffer} {at}, align 4, !tbaa {}", self.tbaa());
                if let Statement::Store(_) = statement {
                    return self.emit(format!("store i32 {old}, {place}"));
                }
                self.value(format!("load i32, {place}"))
            }
            Statement::Field(item) => {
                let name = self.struct_name(item);
                let base = format!("{name}, {} %s{item}", self.pointer(&name, 0));
                let field = self.value(format!("getelementptr inbounds {base}, i32 0, i32 0"));
                self.emit(format!("store i32 {old}, {local} {field}, align 4"));
                // The struct's size, so that the result depends on its other fields.
                let end = self
                    .value(format!("getelementptr {name}, {} null, i32 1", self.pointer(&name, 0)));
                let size = self.value(format!("ptrtoint {} {end} to i32", self.pointer(&name, 0)));
                let stored = self.value(format!("load i32, {local} {field}, align 4"));
                self.value(format!("add i32 {stored}, {size}"))
            }
            Statement::Print(item) => {
                let array = format!("[{} x i8]", self.program.strings[item].len() + 1);
                let (name, text) = (suffix(item, look.strings), self.pointer("i8", 2));
                let base = format!("{array}, {} @.str{name}", self.pointer(&array, 2));
                let format = format!("{text} getelementptr inbounds ({base}, i64 0, i64 0)");
                self.declarations.insert(format!("declare spir_func i32 @printf({text}, ...)"));
                self.value(format!("call spir_func i32 ({text}, ...) @printf({format}, i32 {old})"))
            }
            Statement::Table(item, index) => {
                let base = format!("[2 x i32], {} @table{item}", self.pointer("[2 x i32]", 2));
                let at = self.value(format!("getelementptr inbounds {base}, i64 0, i64 {index}"));
                self.value(format!("load i32, {} {at}, align 4", self.pointer("i32", 2)))
            }
            Statement::If(ref inner) => {
                let test = self.value(format!("icmp ult i32 {old}, 2"));
                self.emit(format!("br i1 {test}, label {test}.then, label {test}.end"));
                self.code += &format!("{}.then:\n", &test[1..]);
                self.statement(inner);
                self.emit(format!("br label {test}.end"));
                return self.code += &format!("{}.end:\n", &test[1..]);
            }
            Statement::Loop(count, hint, ref inner) => {
                return self.repeat(&old, count, hint, inner);
            }
            Statement::Bfloat(op) => {
                let short = self.value(format!("trunc i32 {old} to i16"));
                let name = format!("_Z18__builtin_bf16_{op}tt");
                let result = self.call("i16", &name, &[("i16", &short), ("i16", "16256")]);
                self.value(format!("zext i16 {result} to i32"))
            }
            Statement::Fence(order, scope) => {
                let name = "_Z22atomic_work_item_fencej12memory_order12memory_scope";
                let (order, scope) = (order.to_string(), scope.to_string());
                self.call("void", name, &[("i32", "2"), ("i32", &order), ("i32", &scope)]);
                return;
            }
            Statement::Builtin(name, argument) => {
                let argument = argument.map(|argument| argument.to_string());
                let arguments: Vec<_> = argument.iter().map(|text| ("i32", &**text)).collect();
                self.call("i32", &format!("__builtin_IB_get_{name}"), &arguments)
            }
            Statement::PhaseOutput(slot, constant) => {
                let variable = self.value(format!("uitofp i32 {old} to float"));
                let value = constant.map_or(variable, |constant| format!("{constant}.5"));
                let arguments = [("float", &*value), ("i32", &slot.to_string())];
                self.call("void", "llvm.genx.GenISA.PHASE.OUTPUT.f32", &arguments);
                return;
            }
            Statement::PhaseInput(slot) => {
                let name = "llvm.genx.GenISA.PHASE.INPUT.f32";
                let value = self.call("float", name, &[("i32", &slot.to_string())]);
                self.value(format!("bitcast float {value} to i32"))
            }
        };
        self.write(&new);
    }

    /// `stem` is a temporary, from which the loop's names are made.
    fn repeat(&mut self, stem: &str, count: u8, hint: &str, body: &Statement) {
        let label = &stem[1..];
        self.code += &format!("  br label {stem}.enter\n{label}.enter:\n  br label {stem}.loop\n");
        self.code += &format!("{label}.loop:\n");
        self.emit(format!("{stem}.i = phi i32 [ 0, {stem}.enter ], [ {stem}.n, {stem}.next ]"));
        self.statement(body);
        self.code += &format!("  br label {stem}.next\n{label}.next:\n");
        self.emit(format!("{stem}.n = add nuw i32 {stem}.i, 1"));
        let again = self.value(format!("icmp ult i32 {stem}.n, {count}"));
        let hint = self.node(format!("!{{!\"llvm.loop.{hint}\"}}"));
        let start = if self.scope.is_some() { self.location() + ", " } else { String::new() };
        let id = self.node(format!("distinct !{{SELF, {start}{hint}}}"));
        self.emit(format!("br i1 {again}, label {stem}.loop, label {stem}.end, !llvm.loop {id}"));
        self.code += &format!("{label}.end:\n");
    }

    fn call(&mut self, result: &str, name: &str, arguments: &[(&str, &str)]) -> String {
        let types: Vec<&str> = arguments.iter().map(|argument| argument.0).collect();
        let values: Vec<String> =
            arguments.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        let convention = if name.starts_with("llvm.") { "" } else { "spir_func " };
        self.declarations
            .insert(format!("declare {convention}{result} @{name}({})", types.join(", ")));
        let call = format!("call {convention}{result} @{name}({})", values.join(", "));
        if result != "void" {
            return self.value(call);
        }
        self.emit(call);
        String::new()
    }

    fn tbaa(&mut self) -> String {
        let root = self.node("!{!\"Simple C/C++ TBAA\"}".into());
        let int = self.node(format!("!{{!\"{}\", {root}, i64 0}}", self.program.settings.int_name));
        self.node(format!("!{{{int}, {int}, i64 0}}"))
    }

    fn read(&mut self) -> String {
        let (local, tbaa) = (self.pointer("i32", 0), self.tbaa());
        self.value(format!("load i32, {local} %v, align 4, !tbaa {tbaa}"))
    }

    fn write(&mut self, value: &str) {
        let (local, tbaa) = (self.pointer("i32", 0), self.tbaa());
        self.emit(format!("store i32 {value}, {local} %v, align 4, !tbaa {tbaa}"));
    }

    fn value(&mut self, instruction: String) -> String {
        self.temporaries += 1;
        let name = format!("%t{}", self.temporaries);
        self.emit(format!("{name} = {instruction}"));
        name
    }

    fn emit(&mut self, instruction: String) {
        let location = self.scope.is_some().then(|| format!(", !dbg {}", self.location()));
        self.code += &format!("  {instruction}{}\n", location.unwrap_or_default());
    }

    fn location(&mut self) -> String {
        let scope = self.scope.as_ref().map_or("", |scope| &scope.0);
        self.node(format!("!DILocation(line: {}, column: 3, scope: {scope})", self.line))
    }
}

fn uses_struct(statement: &Statement, item: usize) -> bool {
    match statement {
        Statement::Field(own) => *own == item,
        Statement::If(inner) | Statement::Loop(_, _, inner) => uses_struct(inner, item),
        _ => false,
    }
}
