//! Whether a recipe suits its module: kernels are for OpenCL, and shaders for Vulkan.

use super::Goal;
use crate::device::VulkanEnv;
use crate::diagnostic::{Diagnostic, Place};
use crate::ir::shader::ShaderTarget;
use crate::ir::{Format, Target};
use crate::passes::Recipe;

/// The code for a module that cannot be compiled for the environment or to the format asked for.
const WRONG_ENVIRONMENT: &str = "wrong-environment";

/// Why the module cannot be built with this recipe, whatever its code does.
pub fn mismatch(target: &Target, recipe: &Recipe, goal: Goal) -> Option<Diagnostic> {
    match (target.shader, recipe.vulkan) {
        (Some(shader), _) => shader_mismatch(shader, recipe, goal),
        (None, Some(env)) => {
            let message = format!("`{}` loads only shaders, and this is none", env.name());
            Some(error(message).help("leave out `--target-env`, or name a version of OpenCL"))
        }
        (None, None) => None,
    }
}

fn shader_mismatch(shader: ShaderTarget, recipe: &Recipe, goal: Goal) -> Option<Diagnostic> {
    if recipe.device.opencl_version().is_some() {
        let message = "this is a Vulkan shader, which an OpenCL device does not load".to_owned();
        return Some(error(message).help("leave out `--device` and `--target-env`"));
    }
    if goal != Goal::Diagnostics && recipe.format != Format::SpirV {
        let title = recipe.format.language().title();
        let found = error(format!("a shader cannot be written as {title}"))
            .note("LLVM's language cannot say its structure, layouts and decorations");
        return Some(found.help("write SPIR-V with `--emit spv`; `--print-changed` shows the IR"));
    }
    if let Some(pass) = recipe.passes.iter().flatten().find(|pass| !pass.takes_shaders()) {
        return Some(error(format!("the pass `{}` does not work on shaders", pass.name)));
    }
    let loads = |env: &&VulkanEnv| env.spirv_version() >= shader.version;
    let env = recipe.vulkan.as_ref().filter(|env| !loads(env))?;
    let (major, minor) = shader.version;
    let found = error(format!("`{}` does not load SPIR-V {major}.{minor}", env.name()))
        .note("the output has the input's version");
    let help = format!("compile the shader's source for `{}`", env.name());
    Some(match VulkanEnv::ALL.iter().find(loads) {
        Some(newer) => found.help(format!("{help}, or pass `--target-env {}`", newer.name())),
        None => found.help(help),
    })
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error(WRONG_ENVIRONMENT, Place::Module, message)
}
