//! The clocks of `cl_khr_kernel_clock`.

use rspirv::spirv::{Op as Code, Scope};

use super::*;

impl BodyTranslator<'_> {
    pub(super) fn clock(&mut self) -> Option<Yield> {
        match self.inst.code {
            Code::ReadClockKHR => yields(self.read_clock()),
            _ => None,
        }
    }

    fn read_clock(&mut self) -> Result<Value> {
        let scope = self.operand(0)?;
        let scope = self.editor.as_int(scope).and_then(|it| Scope::from_u32(it.try_into().ok()?));
        let owner = match scope {
            Some(Scope::Device) => "device",
            Some(Scope::Workgroup) => "work_group",
            Some(Scope::Subgroup) => "sub_group",
            _ => return Err(unsupported!("{} with this scope", self.inst)),
        };
        let ty = self.result()?;
        let halves = match ty {
            Type::I64 => "",
            _ if ty == Type::vector(Type::I32, 2) => "hilo_",
            _ => return Err(invalid!("{} cannot make a `{ty}`", self.inst)),
        };
        self.builtin(&format!("clock_read_{halves}{owner}"), ty, &[])
    }
}
