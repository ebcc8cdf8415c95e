//! Random edits. Each returns its name.

use fastrand::Rng;

use super::program::*;

/// An edit after which no pass may run.
pub fn cosmetic(program: &mut Program, rng: &mut Rng) -> &'static str {
    let Look { metadata, structs, strings, groups, source_lines, comments } = &mut program.look;
    let (counter, name) = match rng.u8(..6) {
        0 => (metadata, "renumber metadata"),
        1 => (structs, "rename structs"),
        2 => (strings, "rename strings"),
        3 => (groups, "renumber attribute groups"),
        4 => (source_lines, "shift source lines"),
        _ => (comments, "add comments"),
    };
    *counter += 1;
    name
}

pub fn real(program: &mut Program, rng: &mut Rng) -> &'static str {
    if program.damage.is_some() && rng.bool() {
        program.damage = None;
        return "mend";
    }
    // A front end renumbers as it makes any other change.
    if rng.u8(..3) == 0 {
        cosmetic(program, rng);
    }
    let (item, at) = (rng.usize(..ITEMS), rng.usize(..program.functions.len()));
    let (free_number, free_role) = (program.free_number(rng), program.free_role(rng));
    let is_last = program.functions.len() == 1;
    let function = &mut program.functions[at];
    let (statement, place) =
        (Statement::random(rng, function.role), rng.usize(..function.body.len()));
    macro_rules! edit {
        ($name:literal, $change:expr) => {{
            $change;
            $name
        }};
    }
    match (rng.u8(..26), free_number) {
        (0 | 1, _) => edit!("add a statement", function.body.insert(place, statement)),
        (2, _) if function.body.len() > 1 => edit!("drop a statement", function.body.remove(place)),
        (3, _) => edit!("change linkage", function.linkage = random_linkage(rng)),
        (4, _) => edit!("change a function's attributes", function.group = item),
        (5, _) => edit!("change a role", function.role = free_role),
        (6, Some(number)) => edit!("rename a definition alone", function.number = number),
        (7, Some(number)) => edit!("rename a function", rename(program, at, number)),
        (8 | 9, Some(_)) => edit!("add a function", program.add_function(rng)),
        (10, _) if !is_last => edit!("remove a function", program.functions.remove(at)),
        (11, _) => edit!("reorder", rng.shuffle(&mut program.functions)),
        (12, _) => edit!("change a struct", program.structs[item] = random_struct(rng)),
        (13, _) => edit!("change a string", program.strings[item] = random_string(rng)),
        (14 | 15, _) => edit!("change an initialiser", program.tables[item] = Table::random(rng)),
        (16, _) => edit!("change an attribute group", program.groups[item] = random_group(rng)),
        (17 | 18, _) => change_setting(&mut program.settings, rng),
        (19, _) => {
            let mistakes = [
                "%bad = add i32 1,",
                "%bad = add i32 %nowhere, 1",
                "%bad = add float 1.0, 1.0",
                "call void @nowhere()",
                "fence acquire, !note !99999",
                "%bad = alloca %struct.nowhere",
                "}",
                "\"",
            ];
            edit!(
                "break a function",
                program.damage = Some(Damage::Inside(function.number, pick(rng, &mistakes)))
            )
        }
        (20, _) => {
            let mistakes = [
                "define void @unfinished() {",
                "@bad = global i32",
                "@table0 = global i8 0",
                "!99998 = !{!99999}",
                "%struct.inner = type {}",
                "attributes #9 = {",
            ];
            edit!("break the module", program.damage = Some(Damage::Outside(pick(rng, &mistakes))))
        }
        _ => edit!("change a statement", function.body[place] = statement),
    }
}

fn change_setting(settings: &mut Settings, rng: &mut Rng) -> &'static str {
    let other = Settings::random(rng);
    match rng.u8(..6) {
        0 => settings.typed_pointers ^= true,
        1 => settings.debug_info ^= true,
        2 => settings.intel = other.intel,
        3 => settings.version = other.version,
        4 => settings.layout = other.layout,
        _ => settings.int_name = other.int_name,
    }
    "change a setting of the module"
}

fn rename(program: &mut Program, at: usize, new: u32) {
    fn visit(statement: &mut Statement, old: u32, new: u32) {
        match statement {
            Statement::Call(n) | Statement::TakeAddress(n) if *n == old => *n = new,
            Statement::If(inner) | Statement::Loop(_, _, inner) => visit(inner, old, new),
            _ => {}
        }
    }
    let old = std::mem::replace(&mut program.functions[at].number, new);
    let statements = program.functions.iter_mut().flat_map(|function| &mut function.body);
    statements.for_each(|statement| visit(statement, old, new));
}
