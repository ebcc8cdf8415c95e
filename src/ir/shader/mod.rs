//! What the IR has for Vulkan's shaders, beyond what LLVM's language can say.
//!
//! | SPIR-V | In the IR |
//! |--|--|
//! | Arithmetic, comparisons, composites, plain loads and stores, calls, branches | LLVM's instructions |
//! | An access chain | A `getelementptr` on a typed pointer, whose first index is 0 |
//! | A selection or a loop | A [marker](constructs) in its header block |
//! | Any other instruction | A [`ShaderOp`], of which passes know its [`Behavior`] |
//! | Integers with and without a sign | One type. The writer chooses each value's sign |
//! | Layouts, decorations and signs within types | A [`Declaration`] on the type |
//! | A specialisation constant | [`ConstKind::Declared`](super::ConstKind::Declared) |
//! | All else outside functions | The [`ShaderModule`], which keeps the input's words and ids |

pub mod attributes;
pub mod constructs;
mod debug;
mod declaration;
mod module;
mod operation;
mod target;

pub use constructs::{LoopMerge, SelectionMerge, no_block};
pub use debug::{FunctionDebugInfo, SourceMarks};
pub use declaration::{Declaration, HANDLE_TYPE, OPAQUE_TYPE, STORAGE_ONLY, ShaderType};
pub use module::{GlobalInstruction, KeptFunction, ShaderModule, Strip};
pub use operation::{Behavior, OperandWord, ShaderOp, ShaderOpData, is_float_arithmetic};
pub use target::{BUFFER_ADDRESS_SPACE, ShaderTarget, space_of_class, storage_class_of};
