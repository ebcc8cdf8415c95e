//! clang's errors about what the device lacks.
//!
//! clang says only that a name is unknown, each version in its own words, and says so in code that
//! nothing calls too. So after such an error the source is compiled once more, with the same macros
//! but with the missing types and builtins declared. The check of the IR then reports those that a
//! kernel reaches, as it does for any input.
//!
//! The second run must not change the code that kernels reach. Declaring a type does three things more:
//!
//! | It also | So |
//! |--|--|
//! | Defines macros such as `HALF_MAX` | The prelude undefines them |
//! | Makes `0.5` a `double` | clang is told to narrow literals |
//! | Makes `printf` take a `float` as a `double` | For a named device, the first run's errors stand |

use super::command::ClangCommand;
use crate::builtins::Requirement;
use crate::toolchain::ClangMessage;

/// Words of an error, in lower case, and what may be lacking then. The check of the IR knows each.
const CLUES: &[(&[&str], &[&str])] = &[
    (&["double"], &["cl_khr_fp64", "__opencl_c_fp64"]),
    (&["half", "imageh"], &["cl_khr_fp16"]),
    (
        &["image"],
        &[
            "__opencl_c_images",
            "__opencl_c_3d_image_writes",
            "__opencl_c_read_write_images",
            "cl_khr_3d_image_writes",
            "cl_khr_depth_images",
            "cl_khr_gl_msaa_sharing",
            "cl_khr_mipmap_image",
            "cl_khr_mipmap_image_writes",
        ],
    ),
    (
        &["sub_group"],
        &[
            "cl_khr_subgroups",
            "cl_khr_subgroup_ballot",
            "cl_khr_subgroup_clustered_reduce",
            "cl_khr_subgroup_extended_types",
            "cl_khr_subgroup_non_uniform_arithmetic",
            "cl_khr_subgroup_non_uniform_vote",
            "cl_khr_subgroup_rotate",
            "cl_khr_subgroup_shuffle",
            "cl_khr_subgroup_shuffle_relative",
        ],
    ),
    (
        &["'work_group_"],
        &["__opencl_c_work_group_collective_functions", "cl_khr_work_group_uniform_arithmetic"],
    ),
    (
        &["'atom", "'memory_"],
        &[
            "__opencl_c_atomic_order_seq_cst",
            "__opencl_c_atomic_scope_all_devices",
            "__opencl_c_atomic_scope_device",
            "__opencl_c_ext_fp32_global_atomic_add",
            "__opencl_c_ext_fp32_global_atomic_min_max",
            "__opencl_c_ext_fp32_local_atomic_add",
            "__opencl_c_ext_fp32_local_atomic_min_max",
            "cl_ext_float_atomics",
            "cl_khr_global_int32_base_atomics",
            "cl_khr_global_int32_extended_atomics",
            "cl_khr_int64_base_atomics",
            "cl_khr_int64_extended_atomics",
            "cl_khr_local_int32_base_atomics",
            "cl_khr_local_int32_extended_atomics",
        ],
    ),
    (&["'bit_reverse", "'bitfield_"], &["cl_khr_extended_bit_ops"]),
    (
        &["'dot"],
        &[
            "cl_khr_integer_dot_product",
            "__opencl_c_integer_dot_product_input_4x8bit",
            "__opencl_c_integer_dot_product_input_4x8bit_packed",
        ],
    ),
    (
        &["'clock_read_"],
        &[
            "cl_khr_kernel_clock",
            "__opencl_c_kernel_clock_scope_device",
            "__opencl_c_kernel_clock_scope_sub_group",
            "__opencl_c_kernel_clock_scope_work_group",
        ],
    ),
    (&["pipe", "reserve_id"], &["__opencl_c_pipes"]),
    (&["queue", "ndrange", "_event", "blocks support"], &["__opencl_c_device_enqueue"]),
    (&["program scope"], &["__opencl_c_program_scope_global_variables"]),
    (&["'amd_"], &["cl_amd_media_ops", "cl_amd_media_ops2"]),
    (&["'intel_convert_"], &["cl_intel_bfloat16_conversions"]),
    (
        &["'intel_sub_group_"],
        &[
            "cl_intel_subgroups",
            "cl_intel_subgroups_char",
            "cl_intel_subgroups_long",
            "cl_intel_subgroups_short",
            "cl_intel_subgroup_buffer_prefetch",
            "cl_intel_subgroup_local_block_io",
        ],
    ),
];

/// What clang's header defines only with `half`.
const HALF_MACROS: &str = "HALF_DIG HALF_EPSILON HALF_MANT_DIG HALF_MAX HALF_MAX_10_EXP HALF_MAX_EXP \
    HALF_MIN HALF_MIN_10_EXP HALF_MIN_EXP HALF_RADIX M_1_PI_H M_2_PI_H M_2_SQRTPI_H M_E_H M_LN10_H \
    M_LN2_H M_LOG10E_H M_LOG2E_H M_PI_2_H M_PI_4_H M_PI_H M_SQRT1_2_H M_SQRT2_H \
    as_half as_half2 as_half3 as_half4 as_half8 as_half16";

/// The same for `double`. It defines `DBL_MAX`, `M_PI` and their kin for any device.
const DOUBLE_MACROS: &str = "as_double as_double2 as_double3 as_double4 as_double8 as_double16";

impl ClangCommand {
    /// The command for that second run, if the errors among `messages` point to something lacking.
    pub fn overlooking_lacks(&self, messages: &[ClangMessage]) -> Option<ClangCommand> {
        let errors = messages.iter().filter(|message| message.is_error());
        let errors: Vec<String> = errors.map(|error| error.message.to_lowercase()).collect();
        let is_said = |word: &&str| errors.iter().any(|error| error.contains(word));
        let rows = CLUES.iter().filter(|(words, _)| words.iter().any(is_said));
        let is_lacked = |&name: &&'static str| {
            // The check lets the portable device have any vendor's builtins.
            let is_checked = !(self.device.is_portable() && Requirement(name).is_of_vendor());
            is_checked && !Requirement(name).is_met_by(&self.device)
        };
        let overlooked = rows.flat_map(|(_, names)| names.iter().copied()).filter(is_lacked);
        let overlooked: Vec<&str> = overlooked.collect();
        let narrows_literals = overlooked.contains(&"cl_khr_fp64");
        let command = ClangCommand { overlooked, narrows_literals, ..self.clone() };
        // clang's header would replace the user's definition.
        let given = self.options.given_macros();
        let clashes = command.macros_of_overlooked_types().any(|it| given.get(it) == Some(&true));
        let declares_more = self.describes_device() && command.declared() != self.declared();
        (declares_more && !clashes).then_some(command)
    }

    /// The macros that the source would see only because a type is overlooked.
    pub(super) fn macros_of_overlooked_types(&self) -> impl Iterator<Item = &'static str> + use<> {
        let mut lists = Vec::new();
        if self.overlooked.contains(&"cl_khr_fp16") {
            lists.push(HALF_MACROS);
        }
        // On the portable device, code that uses `double` still compiles.
        if self.overlooked.contains(&"cl_khr_fp64") && !self.device.is_portable() {
            lists.push(DOUBLE_MACROS);
        }
        lists.into_iter().flat_map(str::split_whitespace)
    }

    /// Whether `0.5` is a `float` although `double` is declared.
    pub fn narrows_literals(&self) -> bool {
        self.narrows_literals
    }

    /// Whether `ir`, which this command gave, passes `printf` a `double` that may be a `float` for the device.
    pub fn may_have_promoted_floats(&self, ir: &[u8]) -> bool {
        let ir = String::from_utf8_lossy(ir);
        self.narrows_literals && ir.lines().any(|line| has_double(line) && calls_printf(line))
    }

    /// The command that leaves literals `double`, if `ir`, which this one gave, has doubles of its own.
    pub fn for_code_with_doubles(&self, ir: &[u8]) -> Option<ClangCommand> {
        let is_promotion = |line: &str| line.contains(" = fpext ") || calls_printf(line);
        let ir = String::from_utf8_lossy(ir);
        let is_wanted =
            self.narrows_literals && ir.lines().any(|line| has_double(line) && !is_promotion(line));
        is_wanted.then(|| ClangCommand { narrows_literals: false, ..self.clone() })
    }

    /// Tells, where an error is about a vendor's builtin, which extension that belongs to.
    pub(super) fn explain_vendor_builtin(&self, message: &mut ClangMessage) {
        let quoted = message.message.split('\'').nth(1).filter(|_| message.is_error());
        if let Some(Requirement(extension)) = quoted.and_then(Requirement::of_vendor_builtin)
            && !self.declared().contains(extension)
        {
            let help = format!("help: this needs `{extension}`; name a `--device` that has it");
            message.notes.push(help);
        }
    }
}

/// Whether a line of clang's IR has the type `double`, and not just that word in a name or a string.
fn has_double(line: &str) -> bool {
    let is_separator = |it: char| " ,()[]{}<>*".contains(it);
    let outside_quotes = line.split('"').step_by(2);
    !line.starts_with([';', '!'])
        && outside_quotes.flat_map(|part| part.split(is_separator)).any(|word| word == "double")
}

fn calls_printf(line: &str) -> bool {
    line.contains(" @printf(")
}
