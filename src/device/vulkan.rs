//! The versions of Vulkan that a shader can be compiled for.

/// A version of Vulkan, as `--target-env` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VulkanEnv {
    name: &'static str,
    spirv_version: (u8, u8),
}

impl VulkanEnv {
    /// From the oldest. `vulkan1.1spv1.4` is 1.1 with `VK_KHR_spirv_1_4`.
    pub const ALL: &[VulkanEnv] = &[
        VulkanEnv { name: "vulkan1.0", spirv_version: (1, 0) },
        VulkanEnv { name: "vulkan1.1", spirv_version: (1, 3) },
        VulkanEnv { name: "vulkan1.1spv1.4", spirv_version: (1, 4) },
        VulkanEnv { name: "vulkan1.2", spirv_version: (1, 5) },
        VulkanEnv { name: "vulkan1.3", spirv_version: (1, 6) },
        VulkanEnv { name: "vulkan1.4", spirv_version: (1, 6) },
    ];

    /// Such as `vulkan1.2`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The highest version of SPIR-V that it loads, as major and minor.
    pub fn spirv_version(self) -> (u8, u8) {
        self.spirv_version
    }
}
