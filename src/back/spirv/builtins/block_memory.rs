//! `llvm.memcpy` and `llvm.memset`.

use rspirv::spirv::{MemoryAccess, Op as Opcode};

use super::types::mistyped;
use crate::back::spirv::body::{Body, BuiltinCall, Term};
use crate::back::spirv::code::{MAX_INSTRUCTION_WORDS, Word};
use crate::back::spirv::fragment::{Item, TABLE_ALIGN};
use crate::back::spirv::refusal::{Refusal, Result};
use crate::builtins::Space;
use crate::ir::{Const, Type, TypeKind, Value};

/// The arguments of either intrinsic.
struct Transfer {
    to: Value,
    /// A pointer, or the byte to fill with.
    from: Value,
    length: Value,
    is_volatile: bool,
}

impl Transfer {
    /// Up to LLVM 6, an alignment stood before the last.
    fn of(body: &Body, call: BuiltinCall) -> Result<Transfer> {
        let &[to, from, length, .., is_volatile] = call.arguments else {
            return Err(mistyped(call));
        };
        Ok(Transfer { to, from, length, is_volatile: body.function.as_int(is_volatile) != Some(0) })
    }

    /// `source_align` is in bytes.
    fn write(&self, body: &mut Body, call: BuiltinCall, source: Term, source_align: u64) -> Result {
        let target = body.term(self.to)?;
        body.check_writable(target)?;
        let size_type = body.size_type();
        let length = match body.function.as_int(self.length) {
            Some(length) => body.int(size_type, length as i64),
            None => {
                let length = body.term(self.length)?;
                body.resize(length, size_type, false)
            }
        };
        let [target, source] = [target, source].map(|pointer| body.repoint(pointer, Type::I8));
        let mut mask = MemoryAccess::ALIGNED;
        mask.set(MemoryAccess::VOLATILE, self.is_volatile);
        // Before SPIR-V 1.4, one alignment stands for both pointers.
        let align = stated_align(body, call, 0).min(source_align).min(1 << 31) as u32;
        let [mask, align] = [mask.bits(), align].map(Word::Literal);
        let operands = [target.into(), source.into(), length.into(), mask, align];
        body.emit_void(Opcode::CopyMemorySized, &operands);
        Ok(())
    }
}

fn stated_align(body: &Body, call: BuiltinCall, argument: usize) -> u64 {
    let signature = body.function[call.inst].op.signature();
    signature.map_or(1, |signature| signature.param_attributes[argument].align().max(1))
}

pub fn copy(body: &mut Body, call: BuiltinCall) -> Result {
    let transfer = Transfer::of(body, call)?;
    // The instruction may not have a constant size of zero.
    if body.function.as_int(transfer.length) == Some(0) {
        return Ok(());
    }
    let mut source = body.term(transfer.from)?;
    // The Khronos translator takes a copy from a variable that starts as zero for a fill, although
    // the variable may have changed. It does not look through an access chain.
    if transfer.from.is_const() && Space::of(source.ty) != Some(Space::Constant) {
        let (bytes, zero) = (body.repoint(source, Type::I8), body.int(Type::I32, 0));
        source = body.emit(Opcode::InBoundsPtrAccessChain, bytes.ty, &[bytes.into(), zero.into()]);
    }
    transfer.write(body, call, source, stated_align(body, call, 1))
}

/// SPIR-V has no instruction that fills, so this copies from a table. Consumers know the idiom.
pub fn fill(body: &mut Body, call: BuiltinCall) -> Result {
    /// One instruction lists all the members of a table that is not zero.
    const MAX_LISTED_BYTES: u64 = MAX_INSTRUCTION_WORDS as u64 - 3;
    let transfer = Transfer::of(body, call)?;
    let function = body.function;
    let contents = match (function.as_int(transfer.from), function.as_int(transfer.length)) {
        (_, Some(0)) => return Ok(()),
        (Some(0), Some(length)) => Const::zero(Type::array(Type::I8, length)),
        (Some(byte), Some(length @ ..=MAX_LISTED_BYTES)) => {
            Const::bytes(&vec![byte as u8; length as usize])
        }
        _ => return Err(Refusal::lacks("instruction that fills memory")),
    };
    let ty =
        Type::new(TypeKind::Pointer { space: Space::Constant as u32, pointee: Some(contents.ty) });
    let table = Term { id: body.item(Item::Table(contents)), ty };
    transfer.write(body, call, table, TABLE_ALIGN.into())
}
