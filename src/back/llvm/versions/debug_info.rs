//! Debug records and debug nodes. LLVM rejects a field or a word that it does not know.

use crate::back::llvm::syntax::{Additions, Syntax};
use crate::ir::*;

/// The fields that each kind of node has gained.
fn added_fields(node: &str) -> &'static Additions {
    match node {
        "DILocation" => &[(21, "atomGroup atomRank")],
        "DISubprogram" => &[(15, "targetFuncName"), (21, "keyInstructions")],
        "DIDerivedType" => &[(
            19,
            "ptrAuthKey ptrAuthIsAddressDiscriminated ptrAuthExtraDiscriminator ptrAuthIsaPointer \
             ptrAuthAuthenticatesNullValues",
        )],
        "DIBasicType" => &[(20, "num_extra_inhabitants"), (22, "dataSize")],
        "DICompositeType" => {
            &[(20, "num_extra_inhabitants specification"), (21, "enumKind bitStride")]
        }
        "DILabel" => &[(21, "column isArtificial coroSuspendIdx")],
        "DICompileUnit" => &[(22, "sourceLanguageVersion")],
        _ => &[],
    }
}

/// Without `DW_LANG_`.
const LANGUAGES: &Additions = &[
    (16, "Ada2005 Ada2012 C17 C_plus_plus_17 C_plus_plus_20 Crystal Fortran18 Kotlin Zig"),
    (17, "Mojo"),
    (19, "Assembly CPP_for_OpenCL C_sharp GLSL GLSL_ES HIP HLSL Hylo Move OpenCL_CPP Ruby SYCL"),
    (20, "Metal"),
];

/// Without `DW_CC_LLVM_`.
const CONVENTIONS: &Additions =
    &[(18, "M68kRTD"), (19, "PreserveNone RISCVVectorCall SwiftTail"), (21, "RISCVVLSCall")];

const OPERATIONS: &Additions = &[(19, "DW_OP_LLVM_extract_bits_sext DW_OP_LLVM_extract_bits_zext")];

/// A specialised node in the terms of the chosen version, if it has to change.
pub fn restate_node(node: &MdNode, syntax: Syntax) -> Option<MdNode> {
    syntax.version?;
    let NodeKind::Special(name) = node.kind else { return None };
    if node.is("DIExpression") {
        return None;
    }
    let becomes_basic =
        syntax.is_before(21) && (name == "DISubrangeType" || name == "DIFixedPointType");
    let kind =
        if becomes_basic { NodeKind::Special(Symbol::new("DIBasicType")) } else { node.kind };

    let (mut fields, mut operands) = (Vec::new(), Vec::new());
    for (&field, operand) in node.fields().iter().zip(node.operands()) {
        let is_known = match becomes_basic {
            true => matches!(field.as_str(), "name" | "size" | "align" | "encoding"),
            false => syntax.lacks(field.as_str(), added_fields(name.as_str())).is_none(),
        };
        if is_known && let Some((field, operand)) = restate_field(field, operand, syntax) {
            fields.push(field);
            operands.push(operand);
        }
    }
    // Since LLVM 15, clang describes string literals, which have no names.
    if syntax.is_before(15) && name == "DIGlobalVariable" && node.field("name").is_none() {
        fields.insert(0, Symbol::new("name"));
        operands.insert(0, Md::string(".str"));
    }
    let is_same = kind == node.kind && fields == node.fields() && operands == node.operands();
    (!is_same).then(|| MdNode::new(kind, node.distinct, fields.into(), operands.into()))
}

fn restate_field(field: Symbol, operand: &Md, syntax: Syntax) -> Option<(Symbol, Md)> {
    let word = match operand {
        Md::Word(word) => word.as_str(),
        _ => "",
    };
    let restated = match field.as_str() {
        "sourceLanguageName" if syntax.is_before(22) => {
            return Some((Symbol::new("language"), Md::word(nearest_language(word))));
        }
        "language" | "runtimeLang"
            if syntax.lacks(word.trim_start_matches("DW_LANG_"), LANGUAGES).is_some() =>
        {
            Md::word(nearest_language(word))
        }
        // These two are names of one number.
        "cc" if word == "DW_CC_LLVM_DeviceKernel" || word == "DW_CC_LLVM_OpenCLKernel" => {
            match syntax.is_before(21) {
                true => Md::word("DW_CC_LLVM_OpenCLKernel"),
                false => Md::word("DW_CC_LLVM_DeviceKernel"),
            }
        }
        "cc" if syntax.lacks(word.trim_start_matches("DW_CC_LLVM_"), CONVENTIONS).is_some() => {
            return None;
        }
        // A class's static variable.
        "tag" if word == "DW_TAG_variable" && syntax.is_before(18) => Md::word("DW_TAG_member"),
        "tag"
            if matches!(word, "DW_TAG_LLVM_ptrauth_type" | "DW_TAG_template_alias")
                && syntax.is_before(19) =>
        {
            Md::word("DW_TAG_typedef")
        }
        "flags" if word.contains("DIFlagNameIsSimplified") && syntax.is_before(22) => {
            Md::word(&word.replace("DIFlagNameIsSimplified", "0"))
        }
        // A size may now be computed when the program runs.
        "size" | "offset"
            if syntax.is_before(21) && !matches!(operand, Md::Int(_) | Md::Word(_)) =>
        {
            return None;
        }
        _ => operand.clone(),
    };
    Some((field, restated))
}

/// Of the languages that LLVM 14 knows, the one that a debugger should take this for.
fn nearest_language(language: &str) -> &'static str {
    let is_like = |names: &[&str]| names.iter().any(|name| language.contains(name));
    if is_like(&["plus_plus", "CPP", "HIP", "HLSL", "SYCL", "Metal"]) {
        "DW_LANG_C_plus_plus_14"
    } else if is_like(&["OpenCL"]) {
        "DW_LANG_OpenCL"
    } else {
        "DW_LANG_C11"
    }
}

pub fn restate_records(editor: &mut Editor, syntax: Syntax) {
    for inst in editor.inst_ids() {
        let Op::Debug(kind, attributes) = editor[inst].op else { continue };
        match kind {
            DebugKind::Addr if syntax.is_at_least(17) => editor.remove(inst),
            DebugKind::DeclareValue if syntax.is_before(22) => editor.remove(inst),
            DebugKind::Assign if syntax.is_before(16) => {
                keep_only_value(editor, inst);
                editor[inst].op = Op::Debug(DebugKind::Value, attributes);
            }
            _ => forget_unknown_expression(editor, inst, syntax),
        }
    }
}

/// Takes from an `assign` record what a `value` record lacks.
fn keep_only_value(editor: &mut Editor, record: InstId) {
    if editor.attachment(record, DebugOperand::NoAddress.keyword()).is_none() {
        let mut values = editor.operands(record).to_vec();
        values.pop();
        editor.set_operands(record, &values);
    }
    for role in [DebugOperand::AssignId, DebugOperand::NoAddress, DebugOperand::AddressExpression] {
        editor.detach(record, role.keyword());
    }
}

/// If the version cannot compute the variable's value, the record says that it is unknown. To leave
/// the record out would have the variable keep its last value.
fn forget_unknown_expression(editor: &mut Editor, record: InstId, syntax: Syntax) {
    let is_unknown = |operation: &Md| match operation {
        Md::Word(word) => syntax.lacks(word.as_str(), OPERATIONS).is_some(),
        _ => false,
    };
    let expression = editor.attachment(record, DebugOperand::Expression.keyword());
    if !expression.is_some_and(|it| it.operands().iter().any(is_unknown)) {
        return;
    }
    let unknown = editor.constant(Const::undef(Type::I8));
    editor[record].op = Op::Debug(DebugKind::Value, Attributes::NONE);
    editor[record].flags -= Flags::ARG_LIST;
    editor.set_operands(record, &[unknown]);
    editor.detach_all_but(record, DebugOperand::Variable.keyword());
    editor.attach(record, DebugOperand::Expression.kind(), Md::expression([]));
}
