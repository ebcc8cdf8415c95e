// The builtins of extensions that some clang does not declare by itself. Each name is declared
// with all its overloads or with none, as one declaration hides those that are built into clang.

#define __RESPIN_PURE __attribute__((__overloadable__, __const__))
#define __RESPIN_GROUP __attribute__((__overloadable__, __convergent__))

// Each of these applies F to some types, or to some numbers of lanes. A is passed on.
#define __RESPIN_LANES(F, A) F(A, ) F(A, 2) F(A, 3) F(A, 4) F(A, 8) F(A, 16)
#define __RESPIN_NARROW(F, A) F(A, char) F(A, uchar) F(A, short) F(A, ushort)
#define __RESPIN_WORDS(F, A) F(A, int) F(A, uint) F(A, long) F(A, ulong)
#define __RESPIN_FLOATS(F, A) F(A, float) __RESPIN_HALF(F, A) __RESPIN_DOUBLE(F, A)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define __RESPIN_HALF(F, A) F(A, half)
#else
#define __RESPIN_HALF(F, A)
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define __RESPIN_DOUBLE(F, A) F(A, double)
#else
#define __RESPIN_DOUBLE(F, A)
#endif

#define __RESPIN_EXTENTS(GROUP, OPERATION, T) \
  T __RESPIN_GROUP GROUP##reduce##OPERATION(T); \
  T __RESPIN_GROUP GROUP##scan_inclusive##OPERATION(T); \
  T __RESPIN_GROUP GROUP##scan_exclusive##OPERATION(T);
#define __RESPIN_ADD_MIN_MAX(GROUP, T) \
  __RESPIN_EXTENTS(GROUP, _add, T) __RESPIN_EXTENTS(GROUP, _min, T) __RESPIN_EXTENTS(GROUP, _max, T)
#define __RESPIN_INDEXED(NAME, T) T __RESPIN_GROUP NAME(T, uint);

// clang's own header makes these of -1, which from version 17 on gives invalid IR or a crash.
#if __clang_major__ >= 17 && (defined(__SPIR__) || defined(__SPIRV__))
#ifdef CLK_NULL_EVENT
#undef CLK_NULL_EVENT
#define CLK_NULL_EVENT (__builtin_astype((size_t)0, clk_event_t))
#endif
#ifdef CLK_NULL_RESERVE_ID
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID (__builtin_astype((size_t)0, reserve_id_t))
#endif
#endif

// clang 14 has an overload of sub_group_barrier with this type, even where the language has none.
#if __clang_major__ < 15 && !defined(__OPENCL_CPP_VERSION__) && __OPENCL_C_VERSION__ < 200
enum memory_scope { __respin_no_memory_scope };
#endif

// clang 14 does not know that these two bring the builtins of cl_khr_subgroups.
#if __clang_major__ < 15 && !defined(cl_khr_subgroups) && \
    (defined(cl_intel_subgroups) || defined(__opencl_c_subgroups))
uint __attribute__((__overloadable__)) get_sub_group_size(void);
uint __attribute__((__overloadable__)) get_max_sub_group_size(void);
uint __attribute__((__overloadable__)) get_num_sub_groups(void);
uint __attribute__((__overloadable__)) get_sub_group_id(void);
uint __attribute__((__overloadable__)) get_sub_group_local_id(void);
void __RESPIN_GROUP sub_group_barrier(cl_mem_fence_flags);
#if defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200
uint __attribute__((__overloadable__)) get_enqueued_num_sub_groups(void);
void __RESPIN_GROUP sub_group_barrier(cl_mem_fence_flags, memory_scope);
#endif
int __RESPIN_GROUP sub_group_all(int);
int __RESPIN_GROUP sub_group_any(int);
__RESPIN_WORDS(__RESPIN_ADD_MIN_MAX, sub_group_)
__RESPIN_FLOATS(__RESPIN_ADD_MIN_MAX, sub_group_)
#ifdef cl_khr_subgroup_extended_types
#define __RESPIN_BROADCAST(T, N) T##N __RESPIN_GROUP sub_group_broadcast(T##N, uint);
#define __RESPIN_BROADCASTS(UNUSED, T) __RESPIN_LANES(__RESPIN_BROADCAST, T)
__RESPIN_NARROW(__RESPIN_ADD_MIN_MAX, sub_group_)
__RESPIN_NARROW(__RESPIN_BROADCASTS, )
__RESPIN_WORDS(__RESPIN_BROADCASTS, )
__RESPIN_FLOATS(__RESPIN_BROADCASTS, )
#else
__RESPIN_WORDS(__RESPIN_INDEXED, sub_group_broadcast)
__RESPIN_FLOATS(__RESPIN_INDEXED, sub_group_broadcast)
#endif
#endif

#if __clang_major__ < 15 && defined(cl_khr_subgroup_rotate)
#define __RESPIN_ROTATE(UNUSED, T) \
  T __RESPIN_GROUP sub_group_rotate(T, int); \
  T __RESPIN_GROUP sub_group_clustered_rotate(T, int, uint);
__RESPIN_NARROW(__RESPIN_ROTATE, )
__RESPIN_WORDS(__RESPIN_ROTATE, )
__RESPIN_FLOATS(__RESPIN_ROTATE, )
#endif

#if __clang_major__ < 19 && defined(cl_khr_kernel_clock)
#define __RESPIN_CLOCK(SCOPE) \
  ulong __attribute__((__overloadable__)) clock_read_##SCOPE(void); \
  uint2 __attribute__((__overloadable__)) clock_read_hilo_##SCOPE(void);
#ifdef __opencl_c_kernel_clock_scope_device
__RESPIN_CLOCK(device)
#endif
#ifdef __opencl_c_kernel_clock_scope_work_group
__RESPIN_CLOCK(work_group)
#endif
#ifdef __opencl_c_kernel_clock_scope_sub_group
__RESPIN_CLOCK(sub_group)
#endif
#endif

#ifdef cl_khr_work_group_uniform_arithmetic
#define __RESPIN_WORK_GROUP(OPERATION, T) __RESPIN_EXTENTS(work_group_, OPERATION, T)
__RESPIN_WORDS(__RESPIN_WORK_GROUP, _mul)
__RESPIN_FLOATS(__RESPIN_WORK_GROUP, _mul)
__RESPIN_WORDS(__RESPIN_WORK_GROUP, _and)
__RESPIN_WORDS(__RESPIN_WORK_GROUP, _or)
__RESPIN_WORDS(__RESPIN_WORK_GROUP, _xor)
__RESPIN_WORK_GROUP(_logical_and, int)
__RESPIN_WORK_GROUP(_logical_or, int)
__RESPIN_WORK_GROUP(_logical_xor, int)
#endif

#ifdef cl_intel_subgroups
#define __RESPIN_SHUFFLES(T, N) \
  T##N __RESPIN_GROUP intel_sub_group_shuffle(T##N, uint); \
  T##N __RESPIN_GROUP intel_sub_group_shuffle_xor(T##N, uint); \
  T##N __RESPIN_GROUP intel_sub_group_shuffle_up(T##N, T##N, uint); \
  T##N __RESPIN_GROUP intel_sub_group_shuffle_down(T##N, T##N, uint);
#define __RESPIN_SCALAR_SHUFFLES(UNUSED, T) __RESPIN_SHUFFLES(T, )
#define __RESPIN_NARROW_TYPE(T) \
  __RESPIN_LANES(__RESPIN_SHUFFLES, T) \
  __RESPIN_ADD_MIN_MAX(intel_sub_group_, T) \
  __RESPIN_INDEXED(intel_sub_group_broadcast, T) __RESPIN_INDEXED(intel_sub_group_broadcast, T##2) \
  __RESPIN_INDEXED(intel_sub_group_broadcast, T##3) \
  __RESPIN_INDEXED(intel_sub_group_broadcast, T##4) __RESPIN_INDEXED(intel_sub_group_broadcast, T##8)

// SUFFIX ends the name, T is the element, and V the vector that each work-item gets.
#define __RESPIN_BUFFER_BLOCK(SPACE, SUFFIX, T, V) \
  V __RESPIN_GROUP intel_sub_group_block_read##SUFFIX(const SPACE T *); \
  void __RESPIN_GROUP intel_sub_group_block_write##SUFFIX(SPACE T *, V);
#define __RESPIN_IMAGE_BLOCK(READ, WRITE, SUFFIX, V) \
  V __RESPIN_GROUP intel_sub_group_block_read##SUFFIX(READ image2d_t, int2); \
  void __RESPIN_GROUP intel_sub_group_block_write##SUFFIX(WRITE image2d_t, int2, V);
#ifdef cl_intel_subgroup_local_block_io
#define __RESPIN_LOCAL_BLOCK(SUFFIX, T, V) __RESPIN_BUFFER_BLOCK(__local, SUFFIX, T, V)
#else
#define __RESPIN_LOCAL_BLOCK(SUFFIX, T, V)
#endif
#ifdef __opencl_c_read_write_images
#define __RESPIN_READ_WRITE_BLOCK(SUFFIX, V) __RESPIN_IMAGE_BLOCK(__read_write, __read_write, SUFFIX, V)
#else
#define __RESPIN_READ_WRITE_BLOCK(SUFFIX, V)
#endif
#ifdef __IMAGE_SUPPORT__
#define __RESPIN_IMAGE_BLOCKS(SUFFIX, V) \
  __RESPIN_IMAGE_BLOCK(__read_only, __write_only, SUFFIX, V) __RESPIN_READ_WRITE_BLOCK(SUFFIX, V)
#else
#define __RESPIN_IMAGE_BLOCKS(SUFFIX, V)
#endif
#define __RESPIN_BLOCK(SUFFIX, T, V) \
  __RESPIN_BUFFER_BLOCK(__global, SUFFIX, T, V) __RESPIN_LOCAL_BLOCK(SUFFIX, T, V) \
  __RESPIN_IMAGE_BLOCKS(SUFFIX, V)
#define __RESPIN_UP_TO_8(F, SUFFIX, T) \
  F(SUFFIX, T, T) F(SUFFIX##2, T, T##2) F(SUFFIX##4, T, T##4) F(SUFFIX##8, T, T##8)
#define __RESPIN_UP_TO_16(F, SUFFIX, T) __RESPIN_UP_TO_8(F, SUFFIX, T) F(SUFFIX##16, T, T##16)

__RESPIN_LANES(__RESPIN_SHUFFLES, int)
__RESPIN_LANES(__RESPIN_SHUFFLES, uint)
__RESPIN_LANES(__RESPIN_SHUFFLES, float)
__RESPIN_SHUFFLES(long, )
__RESPIN_SHUFFLES(ulong, )
__RESPIN_HALF(__RESPIN_SCALAR_SHUFFLES, )
__RESPIN_DOUBLE(__RESPIN_SCALAR_SHUFFLES, )
__RESPIN_UP_TO_8(__RESPIN_BLOCK, , uint)
#if defined(cl_intel_subgroups_char) || defined(cl_intel_subgroups_short) || \
    defined(cl_intel_subgroups_long)
__RESPIN_UP_TO_8(__RESPIN_BLOCK, _ui, uint)
#endif
#ifdef cl_intel_subgroups_char
__RESPIN_NARROW_TYPE(char)
__RESPIN_NARROW_TYPE(uchar)
__RESPIN_UP_TO_16(__RESPIN_BLOCK, _uc, uchar)
#endif
#ifdef cl_intel_subgroups_short
__RESPIN_NARROW_TYPE(short)
__RESPIN_NARROW_TYPE(ushort)
__RESPIN_UP_TO_16(__RESPIN_BLOCK, _us, ushort)
#endif
#ifdef cl_intel_subgroups_long
__RESPIN_UP_TO_8(__RESPIN_BLOCK, _ul, ulong)
#endif
#ifdef cl_intel_subgroup_buffer_prefetch
#define __RESPIN_PREFETCH(SUFFIX, T, V) \
  void __RESPIN_GROUP intel_sub_group_block_prefetch##SUFFIX(const __global T *);
__RESPIN_UP_TO_16(__RESPIN_PREFETCH, _uc, uchar)
__RESPIN_UP_TO_16(__RESPIN_PREFETCH, _us, ushort)
__RESPIN_UP_TO_8(__RESPIN_PREFETCH, _ui, uint)
__RESPIN_UP_TO_8(__RESPIN_PREFETCH, _ul, ulong)
#endif
#endif

#ifdef cl_intel_bfloat16_conversions
#define __RESPIN_BFLOAT(UNUSED, N) \
  ushort##N __RESPIN_PURE intel_convert_bfloat16##N##_as_ushort##N(float##N); \
  float##N __RESPIN_PURE intel_convert_as_bfloat16##N##_float##N(ushort##N);
__RESPIN_LANES(__RESPIN_BFLOAT, )
#endif

#define __RESPIN_OF_THREE(NAME, V) V __RESPIN_PURE NAME(V, V, V);
#define __RESPIN_OF_THREE_UINTS(NAME, N) __RESPIN_OF_THREE(NAME, uint##N)

#ifdef cl_amd_media_ops
#define __RESPIN_UNPACK(NAME, N) float##N __RESPIN_PURE NAME(uint##N);
uint __RESPIN_PURE amd_pack(float4);
uint __RESPIN_PURE amd_sad4(uint4, uint4, uint);
__RESPIN_LANES(__RESPIN_UNPACK, amd_unpack0)
__RESPIN_LANES(__RESPIN_UNPACK, amd_unpack1)
__RESPIN_LANES(__RESPIN_UNPACK, amd_unpack2)
__RESPIN_LANES(__RESPIN_UNPACK, amd_unpack3)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_bitalign)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_bytealign)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_lerp)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_sad)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_sadhi)
#endif

#ifdef cl_amd_media_ops2
#define __RESPIN_CHOICE(NAME, N) \
  __RESPIN_OF_THREE(NAME, int##N) __RESPIN_OF_THREE(NAME, uint##N) __RESPIN_OF_THREE(NAME, float##N)
#define __RESPIN_QUAD(NAME, N) ulong##N __RESPIN_PURE NAME(ulong##N, uint##N, ulong##N);
#define __RESPIN_FIELDS(UNUSED, N) \
  int##N __RESPIN_PURE amd_bfe(int##N, uint##N, uint##N); \
  uint##N __RESPIN_PURE amd_bfe(uint##N, uint##N, uint##N); \
  uint##N __RESPIN_PURE amd_bfm(uint##N, uint##N);
__RESPIN_LANES(__RESPIN_FIELDS, )
__RESPIN_LANES(__RESPIN_CHOICE, amd_min3)
__RESPIN_LANES(__RESPIN_CHOICE, amd_median3)
__RESPIN_LANES(__RESPIN_CHOICE, amd_max3)
__RESPIN_LANES(__RESPIN_QUAD, amd_qsad)
__RESPIN_LANES(__RESPIN_QUAD, amd_mqsad)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_msad)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_sadd)
__RESPIN_LANES(__RESPIN_OF_THREE_UINTS, amd_sadw)
#endif

#pragma OPENCL EXTENSION all : disable
