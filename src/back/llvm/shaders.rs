//! The names by which listings show what only shaders have. No LLVM reads this text.

use rspirv::grammar::ext_inst_table;
use rspirv::spirv::{Decoration, Op as Opcode};

use super::printer::Printer;
use crate::builtins::shader::GLSL_SET;
use crate::ir::{Flags, ShaderOp};

impl Printer<'_> {
    #[cold]
    pub fn shader_flags(&mut self, flags: Flags) -> &mut Self {
        self.put_if(flags.contains(Flags::RELAXED), " relaxed")
            .put_if(flags.contains(Flags::SIGNED), " signed")
            .put_if(flags.contains(Flags::UNSIGNED), " unsigned")
            .put_if(flags.contains(Flags::NON_UNIFORM), " nonuniform")
    }

    /// `OpDot`, or `glsl.FMix`. What the grammar does not know has its number.
    pub fn shader_operation_name(&mut self, op: ShaderOp) -> &mut Self {
        let Some((set, number)) = op.extended else {
            return match Opcode::from_u32(op.opcode.into()) {
                Some(opcode) => self.format(format_args!("Op{opcode:?}")),
                None => self.put("Op").number(op.opcode),
            };
        };
        self.put(if set == GLSL_SET { "glsl" } else { set.as_str() }).put(".");
        match ext_inst_table(set.as_str()).and_then(|table| table.lookup_opcode(number)) {
            Some(instruction) => self.put(instruction.opname),
            None => self.number(number),
        }
    }

    pub fn shader_decorations(&mut self, op: ShaderOp) -> &mut Self {
        for (&number, literals) in op.decorations.iter().filter_map(|words| words.split_first()) {
            match Decoration::from_u32(number) {
                Some(decoration) => self.format(format_args!(", {decoration:?}")),
                None => self.put(", decoration ").number(number),
            };
            for &literal in literals {
                self.put(" ").number(literal);
            }
        }
        self
    }
}
