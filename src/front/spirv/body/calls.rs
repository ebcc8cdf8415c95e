//! Calls: of the module's functions, of OpenCL C's builtins and of LLVM's intrinsics.
//!
//! A builtin's symbol is mangled from its parameters' types in OpenCL C, which say more than the
//! IR's do. So each argument comes with its [`ParamTraits`]. The builtins that a function calls are
//! noted, and declared once all functions are translated.

use rspirv::spirv::Op as Code;

use super::*;
use crate::builtins::{self, Builtin, Handle, MemoryUse, Operation, Param};

/// A function that the translation calls by name.
#[derive(Clone, Copy)]
pub struct BuiltinCall {
    pub name: Symbol,
    pub signature: Signature,
    /// What the module itself declared under that name.
    pub declared: Option<Signature>,
    /// The first instruction that needs it.
    pub ordinal: u32,
    /// False if each call turned out to be needless.
    pub is_made: bool,
}

/// What a builtin's parameter is in OpenCL C, beyond what its type in the IR says.
#[derive(Clone, Copy)]
pub struct ParamTraits {
    is_signed: bool,
    /// Of what a pointer points at.
    qualifiers: &'static str,
    is_atomic: bool,
    is_void: bool,
    enumeration: Option<&'static str>,
}

/// Also for floats and handles.
pub const SIGNED: ParamTraits = ParamTraits {
    is_signed: true,
    qualifiers: "",
    is_atomic: false,
    is_void: false,
    enumeration: None,
};
pub const UNSIGNED: ParamTraits = SIGNED.signed(false);
pub const ORDER: ParamTraits = ParamTraits { enumeration: Some("memory_order"), ..SIGNED };
pub const SCOPE: ParamTraits = ParamTraits { enumeration: Some("memory_scope"), ..SIGNED };

impl ParamTraits {
    pub const fn signed(self, is_signed: bool) -> ParamTraits {
        ParamTraits { is_signed, ..self }
    }

    pub const fn constant(self) -> ParamTraits {
        ParamTraits { qualifiers: "K", ..self }
    }

    pub const fn volatile(self) -> ParamTraits {
        ParamTraits { qualifiers: "V", ..self }
    }

    pub const fn atomic(self) -> ParamTraits {
        ParamTraits { is_atomic: true, ..self.volatile() }
    }

    pub const fn void(self) -> ParamTraits {
        ParamTraits { is_void: true, ..self }
    }

    fn param(self, ty: Type) -> Option<Param<'static>> {
        if let Some(name) = self.enumeration {
            return Some(Param::Named(name));
        }
        if let Some(handle) = Handle::of(ty) {
            return Some(Param::Named(Symbol::new(&handle.mangled_name()).as_str()));
        }
        let codes = match ty.kind() {
            TypeKind::Pointer { space, pointee } => {
                let mut pointee =
                    if self.is_void { Param::Scalar("v") } else { self.param(pointee?)? };
                if self.is_atomic {
                    pointee = Param::Atomic(Box::new(pointee));
                }
                return Some(Param::pointer(space, self.qualifiers, pointee));
            }
            TypeKind::Vector { element, lanes, .. } => {
                return Some(Param::Vector(lanes, Box::new(self.param(element)?)));
            }
            TypeKind::Int(8) => ["h", "c"],
            TypeKind::Int(16) => ["t", "s"],
            TypeKind::Int(32) => ["j", "i"],
            TypeKind::Int(64) => ["m", "l"],
            TypeKind::Simple(Simple::Half) => ["Dh"; 2],
            TypeKind::Simple(Simple::Float) => ["f"; 2],
            TypeKind::Simple(Simple::Double) => ["d"; 2],
            _ => return None,
        };
        Some(Param::Scalar(codes[usize::from(self.is_signed)]))
    }
}

impl BodyTranslator<'_> {
    pub(super) fn call(&mut self) -> Option<Yield> {
        match self.inst.code {
            Code::FunctionCall => yields(self.function_call()),
            Code::ExtInst => Some(self.extended()),
            Code::AssumeTrueKHR | Code::ExpectKHR => yields(self.hint()),
            _ => None,
        }
    }

    /// The function that an operand names.
    pub(super) fn function(&self, index: usize) -> Result<(Symbol, Signature)> {
        match *self.entity(self.inst.word(index)?) {
            Entity::Function(name, signature) => Ok((name, signature)),
            _ => Err(invalid!("{} has something else where it needs a function", self.inst)),
        }
    }

    fn function_call(&mut self) -> Result<Value> {
        let (name, signature) = self.function(0)?;
        let arguments = self.operands(1)?;
        let given = arguments.len();
        let wanted = signature.params().len();
        require!(given == wanted, "`{name}` takes {wanted} arguments, not {given}");
        self.call_as(name, signature, &arguments)
    }

    fn hint(&mut self) -> Result<Value> {
        let operands = self.operands(0)?;
        let ty = self.type_of(operands[0]);
        match self.inst.code {
            Code::AssumeTrueKHR => self.intrinsic("assume", &[], Type::VOID, &operands),
            _ if ty.is_int() => self.intrinsic("expect", &[ty], ty, &operands),
            _ => Ok(operands[0]),
        }
    }

    pub(super) fn function_address(&mut self, name: Symbol, signature: Signature) -> Value {
        self.editor.constant(Const::global(self.context.target.pointer(signature.ty, 0), name))
    }

    fn call_as(&mut self, name: Symbol, declared: Signature, arguments: &[Value]) -> Result<Value> {
        let mut operands: SmallVec<[Value; 8]> = SmallVec::new();
        operands.push(self.function_address(name, declared));
        for (index, &argument) in arguments.iter().enumerate() {
            let ty = declared.params().get(index).copied().unwrap_or(self.type_of(argument));
            operands.push(self.coerce(argument, ty)?);
        }
        let attributes = declared.attributes.filter(|attribute| attribute.name == "convergent");
        let mut signature = SignatureData { attributes, ..declared.data() };
        signature.param_attributes.resize(arguments.len(), Attributes::NONE);
        Ok(self.emit(Op::Call(signature.intern()), declared.result(), &operands).into())
    }

    /// Gives one argument of a call an attribute.
    pub(super) fn add_attribute(&mut self, call: Value, index: usize, attribute: Attribute) {
        let Some(call) = call.as_inst() else { return };
        if let Op::Call(signature) = &mut self.editor[call].op {
            let mut data = signature.data();
            data.param_attributes[index] = data.param_attributes[index].with(attribute);
            *signature = data.intern();
        }
    }

    /// Calls a function that the module need not declare. If it does, its declaration counts.
    pub(super) fn call_named(
        &mut self,
        name: &str,
        arguments: &[Value],
        signature: impl FnOnce(&Self) -> SignatureData,
    ) -> Result<Value> {
        let name = Symbol::new(name);
        let wanted = signature(self);
        let known = self.note_call(name, &wanted);
        let fits = known.params().len() == wanted.params().len() || wanted.is_variadic();
        require!(
            fits && (known.result() == Type::VOID) == (wanted.result() == Type::VOID),
            "`{name}` is needed as `{}`, and as `{}`",
            wanted.ty,
            known.ty
        );
        let result = self.call_as(name, known, arguments)?;
        self.coerce(result, wanted.result())
    }

    /// The signature that `name` is called with: the module's, or else that of its first call.
    fn note_call(&mut self, name: Symbol, wanted: &SignatureData) -> Signature {
        if let Some(earlier) = self.calls.iter().find(|call| call.name == name) {
            return earlier.signature;
        }
        let declared = self.context.declared.get(&name).copied();
        let signature = declared.unwrap_or_else(|| with_effects(name, wanted.clone()));
        let ordinal = self.ordinal;
        self.calls.push(BuiltinCall { name, signature, declared, ordinal, is_made: true });
        signature
    }

    pub(super) fn signature_of(&self, result: Type, arguments: &[Value]) -> SignatureData {
        let params: SmallVec<[Type; 8]> = arguments.iter().map(|&own| self.type_of(own)).collect();
        SignatureData::new(result, &params)
    }

    /// Calls one of the functions with plain names that clang has for its own builtins.
    pub(super) fn library(
        &mut self,
        name: &str,
        result: Type,
        arguments: &[Value],
    ) -> Result<Value> {
        self.call_named(name, arguments, |body| body.signature_of(result, arguments))
    }

    /// The symbol of the overload that takes these arguments.
    pub(super) fn mangled(&self, name: &str, arguments: &[(Value, ParamTraits)]) -> Result<String> {
        let param = |&(value, traits): &(Value, ParamTraits)| {
            let ty = self.type_of(value);
            traits.param(ty).ok_or_else(|| unsupported!("`{name}` with a `{ty}`"))
        };
        Ok(builtins::mangle(name, &arguments.iter().map(param).collect::<Result<Vec<_>>>()?))
    }

    /// Calls an overloaded builtin of OpenCL C.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        result: Type,
        arguments: &[(Value, ParamTraits)],
    ) -> Result<Value> {
        let values: SmallVec<[Value; 8]> = arguments.iter().map(|&(value, _)| value).collect();
        self.call_named(&self.mangled(name, arguments)?, &values, |body| {
            let mut signature = body.signature_of(result, &values);
            for (place, &(value, traits)) in arguments.iter().enumerate() {
                if matches!(body.type_of(value), Type::I8 | Type::I16) {
                    let extension = if traits.is_signed { "signext" } else { "zeroext" };
                    signature.param_attributes[place] = Attributes::flags(&[extension]);
                }
            }
            if result == Type::I1 {
                signature.result_attributes = Attributes::flags(&["zeroext"]);
            }
            signature
        })
    }

    /// Calls `llvm.NAME`, with the `overloads` spelled after it.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        overloads: &[Type],
        result: Type,
        arguments: &[Value],
    ) -> Result<Value> {
        self.library(builtins::intrinsic_symbol(name, overloads).as_str(), result, arguments)
    }
}

/// The convention and the attributes that clang declares a builtin with.
fn with_effects(name: Symbol, signature: SignatureData) -> Signature {
    if name.is_llvm_reserved() {
        return signature.intern();
    }
    let attributes = Attributes::flags(match name.builtin().map(Builtin::memory_use) {
        Some(MemoryUse::None) => &["convergent", "nounwind", "readnone", "willreturn"],
        Some(MemoryUse::ReadsImage) => &["convergent", "nounwind", "readonly", "willreturn"],
        _ if name.operation() == Some(Operation::SamplerInitializer) => &["nounwind"],
        _ => &["convergent", "nounwind"],
    });
    SignatureData { convention: Some(Symbol::new("spir_func")), attributes, ..signature }.intern()
}
