//! Operations among the work-items of a work-group or a sub-group.

use super::*;

const ARITHMETIC: &str = "cl_khr_subgroup_non_uniform_arithmetic";
const CLUSTERS: &str = "cl_khr_subgroup_clustered_reduce";
const GROUP_ARITHMETIC: &str = "cl_khr_work_group_uniform_arithmetic";
const INTEL: &str = "cl_intel_subgroups";
const ROTATE: &str = "cl_khr_subgroup_rotate";
const SHUFFLE: &str = "cl_khr_subgroup_shuffle";
const SHUFFLE_RELATIVE: &str = "cl_khr_subgroup_shuffle_relative";
const VOTE: &str = "cl_khr_subgroup_non_uniform_vote";

const BLOCK_READ: &str = "Tn (global/local const T*) | Tn (ocl_image2d_{ro/rw}, int2)";
const BLOCK_WRITE: &str = "void (global/local T*, Tn) | void (ocl_image2d_{ro/wo/rw}, int2, Tn)";

rows! {
    // Operations of a whole group. The name tells the variance of one that has an extent.
    GroupAll: collective(SharedByScope, &[
        opencl("{work_group}_all", "int (int)").needs(Feature::Collectives),
        opencl("{sub_group}_all", "int (int)").sub_groups(SUB_GROUPS),
    ]).core(&[Op::GroupAll]),
    GroupAny: collective(SharedByScope, &[
        opencl("{work_group}_any", "int (int)").needs(Feature::Collectives),
        opencl("{sub_group}_any", "int (int)").sub_groups(SUB_GROUPS),
    ]).core(&[Op::GroupAny]),
    GroupBroadcast: collective(SharedByScope, &[
        generic("{work_group}_broadcast", WIDE, "T (T, size_t, size_t?, size_t?)")
            .needs(Feature::Collectives),
        generic("{sub_group}_broadcast", NUMBERS, "Tn (Tn, uint)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_broadcast", NARROW, "Tn (Tn, uint)").extension(INTEL),
    ]).core(&[Op::GroupBroadcast]),
    GroupAdd: collective(Unknown, &[
        generic("{work_group}_{extent}_add", WIDE, "T (T)").needs(Feature::Collectives),
        generic("{sub_group}_{extent}_add", NUMBERS, "T (T)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_{extent}_add", NARROW, "T (T)").extension(INTEL),
    ]).core(&[Op::GroupIAdd, Op::GroupIAdd, Op::GroupFAdd]),
    GroupMin: collective(Unknown, &[
        generic("{work_group}_{extent}_min", WIDE, "T (T)").needs(Feature::Collectives),
        generic("{sub_group}_{extent}_min", NUMBERS, "T (T)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_{extent}_min", NARROW, "T (T)").extension(INTEL),
    ]).core(&[Op::GroupSMin, Op::GroupUMin, Op::GroupFMin]),
    GroupMax: collective(Unknown, &[
        generic("{work_group}_{extent}_max", WIDE, "T (T)").needs(Feature::Collectives),
        generic("{sub_group}_{extent}_max", NUMBERS, "T (T)").sub_groups(SUB_GROUPS),
        generic("intel_{sub_group}_{extent}_max", NARROW, "T (T)").extension(INTEL),
    ]).core(&[Op::GroupSMax, Op::GroupUMax, Op::GroupFMax]),
    GroupMul: collective(Unknown, &[
        generic("{work_group}_{extent}_mul", WIDE, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupIMulKHR, Op::GroupIMulKHR, Op::GroupFMulKHR]),
    GroupAnd: collective(Unknown, &[
        generic("{work_group}_{extent}_and", WORDS, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupBitwiseAndKHR]),
    GroupOr: collective(Unknown, &[
        generic("{work_group}_{extent}_or", WORDS, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupBitwiseOrKHR]),
    GroupXor: collective(Unknown, &[
        generic("{work_group}_{extent}_xor", WORDS, "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupBitwiseXorKHR]),
    GroupLogicalAnd: collective(Unknown, &[
        generic("{work_group}_{extent}_logical_and", &[Int], "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupLogicalAndKHR]),
    GroupLogicalOr: collective(Unknown, &[
        generic("{work_group}_{extent}_logical_or", &[Int], "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupLogicalOrKHR]),
    GroupLogicalXor: collective(Unknown, &[
        generic("{work_group}_{extent}_logical_xor", &[Int], "T (T)").needs(Feature::Collectives)
            .extension(GROUP_ARITHMETIC),
    ]).core(&[Op::GroupLogicalXorKHR]),
    SubGroupBlockRead: collective(Unknown, &[
        generic("intel_sub_group_block_read{word}{n}", UNSIGNED, BLOCK_READ).extension(INTEL),
    ]).of_sub_group().core(&[Op::SubgroupBlockReadINTEL]),
    SubGroupBlockWrite: collective(Unknown, &[
        generic("intel_sub_group_block_write{word}{n}", UNSIGNED, BLOCK_WRITE).extension(INTEL),
    ]).of_sub_group().core(&[Op::SubgroupBlockWriteINTEL]),

    // Operations among the active work-items of a sub-group
    Elect: non_uniform(PerWorkItem, &[opencl("sub_group_elect", "int ()").sub_groups(VOTE)])
        .core(&[Op::GroupNonUniformElect]),
    NonUniformAll: non_uniform(SharedByScope, &[
        opencl("sub_group_non_uniform_all", "int (int)").sub_groups(VOTE),
    ]).core(&[Op::GroupNonUniformAll]),
    NonUniformAny: non_uniform(SharedByScope, &[
        opencl("sub_group_non_uniform_any", "int (int)").sub_groups(VOTE),
    ]).core(&[Op::GroupNonUniformAny]),
    NonUniformAllEqual: non_uniform(SharedByScope, &[
        generic("sub_group_non_uniform_all_equal", NUMBERS, "int (T)").sub_groups(VOTE),
    ]).core(&[Op::GroupNonUniformAllEqual]),
    NonUniformBroadcast: non_uniform(SharedByScope, &[
        generic("sub_group_non_uniform_broadcast", NUMBERS, "Tn (Tn, uint)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBroadcast]),
    BroadcastFirst: non_uniform(SharedByScope, &[
        generic("sub_group_broadcast_first", NUMBERS, "T (T)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBroadcastFirst]),
    Ballot: non_uniform(SharedByScope, &[
        opencl("sub_group_ballot", "uint4 (int)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallot]),
    InverseBallot: non_uniform(PerWorkItem, &[
        opencl("sub_group_inverse_ballot", "int (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformInverseBallot]),
    BallotBitExtract: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_bit_extract", "int (uint4, uint)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotBitExtract]),
    BallotBitCount: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_{ballot_extent}", "uint (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotBitCount]),
    BallotFindLsb: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_find_lsb", "uint (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotFindLSB]),
    BallotFindMsb: non_uniform(OfArguments, &[
        opencl("sub_group_ballot_find_msb", "uint (uint4)").sub_groups(BALLOT),
    ]).core(&[Op::GroupNonUniformBallotFindMSB]),
    SubGroupShuffle: non_uniform(Unknown, &[
        generic("sub_group_shuffle", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE),
    ]).core(&[Op::GroupNonUniformShuffle]),
    SubGroupShuffleXor: non_uniform(Unknown, &[
        generic("sub_group_shuffle_xor", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE),
    ]).core(&[Op::GroupNonUniformShuffleXor]),
    SubGroupShuffleUp: non_uniform(Unknown, &[
        generic("sub_group_shuffle_up", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE_RELATIVE),
    ]).core(&[Op::GroupNonUniformShuffleUp]),
    SubGroupShuffleDown: non_uniform(Unknown, &[
        generic("sub_group_shuffle_down", NUMBERS, "T (T, uint)").sub_groups(SHUFFLE_RELATIVE),
    ]).core(&[Op::GroupNonUniformShuffleDown]),
    SubGroupRotate: non_uniform(Unknown, &[
        generic("sub_group_rotate", NUMBERS, "T (T, int)").sub_groups(ROTATE),
        generic("sub_group_clustered_rotate", NUMBERS, "T (T, int, uint)").sub_groups(ROTATE),
    ]).core(&[Op::GroupNonUniformRotateKHR]),
    NonUniformAdd: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_add", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_add", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformIAdd, Op::GroupNonUniformIAdd, Op::GroupNonUniformFAdd]),
    NonUniformMin: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_min", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_min", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformSMin, Op::GroupNonUniformUMin, Op::GroupNonUniformFMin]),
    NonUniformMax: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_max", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_max", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformSMax, Op::GroupNonUniformUMax, Op::GroupNonUniformFMax]),
    NonUniformMul: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_mul", NUMBERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_mul", NUMBERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformIMul, Op::GroupNonUniformIMul, Op::GroupNonUniformFMul]),
    NonUniformAnd: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_and", INTEGERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_and", INTEGERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformBitwiseAnd]),
    NonUniformOr: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_or", INTEGERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_or", INTEGERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformBitwiseOr]),
    NonUniformXor: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_xor", INTEGERS, "T (T)").sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_xor", INTEGERS, "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformBitwiseXor]),
    NonUniformLogicalAnd: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_logical_and", &[Int], "T (T)")
            .sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_logical_and", &[Int], "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformLogicalAnd]),
    NonUniformLogicalOr: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_logical_or", &[Int], "T (T)")
            .sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_logical_or", &[Int], "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformLogicalOr]),
    NonUniformLogicalXor: non_uniform(Unknown, &[
        generic("sub_group_non_uniform_{extent}_logical_xor", &[Int], "T (T)")
            .sub_groups(ARITHMETIC),
        generic("sub_group_{clustered}_logical_xor", &[Int], "T (T, uint)").sub_groups(CLUSTERS),
    ]).core(&[Op::GroupNonUniformLogicalXor]),
    IntelShuffle: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle", NUMBERS, "Tn (Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleINTEL]),
    IntelShuffleXor: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle_xor", NUMBERS, "Tn (Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleXorINTEL]),
    IntelShuffleUp: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle_up", NUMBERS, "Tn (Tn, Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleUpINTEL]),
    IntelShuffleDown: non_uniform(Unknown, &[
        generic("intel_sub_group_shuffle_down", NUMBERS, "Tn (Tn, Tn, uint)").extension(INTEL),
    ]).core(&[Op::SubgroupShuffleDownINTEL]),
    /// `__spirv_SubgroupImageBlockReadINTEL` and its twin. OpenCL C overloads the names for buffers.
    SpirvImageBlock: collective(Unknown, &[]).of_sub_group()
        .core(&[Op::SubgroupImageBlockReadINTEL, Op::SubgroupImageBlockWriteINTEL]),
}
