//! Fence flags, memory orders and memory scopes, as clang numbers them.

pub const LOCAL_FENCE: u64 = 1;
pub const GLOBAL_FENCE: u64 = 2;
pub const IMAGE_FENCE: u64 = 4;

pub const RELAXED: u64 = 0;
pub const ACQUIRE: u64 = 2;
pub const RELEASE: u64 = 3;
pub const ACQ_REL: u64 = 4;
pub const SEQ_CST: u64 = 5;

pub const WORK_ITEM: u64 = 0;
pub const WORK_GROUP: u64 = 1;
pub const DEVICE: u64 = 2;
pub const ALL_DEVICES: u64 = 3;
pub const SUB_GROUP: u64 = 4;
