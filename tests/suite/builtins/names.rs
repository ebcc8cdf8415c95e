//! Which symbols name which builtins.

use respin::internal::builtins::{
    self, Dialect, Element, MemoryUse, Operation, Param, Resolution, Scope, SpirvOp, Variance,
};
use respin::internal::ir::{MathIntrinsic, SignatureData, Symbol, Target, Type};
use rspirv::spirv::{Op, OpenclStd100Op};

fn operation(name: &str) -> Option<Operation> {
    Symbol::new(name).operation()
}

/// Also shows that each row is well formed, and that no row hides another.
#[test]
fn each_declaration_leads_back_to_its_row() {
    let mut count = 0;
    for &row in Operation::ALL {
        let declarations = row.declarations(64);
        // The conversions alone are thousands.
        let step = 1 + declarations.len() / 200;
        for declaration in declarations.iter().step_by(step) {
            let symbol = builtins::mangle(&declaration.name, &declaration.params);
            assert_eq!(operation(&symbol), Some(row), "{symbol}");
            count += 1;
        }
    }
    assert!(count > 5000, "{count}");
}

#[test]
fn other_overloads_are_not_builtins() {
    for symbol in [
        "_Z4stepi",
        "_Z6selecti",
        "_Z3minif",
        "_Z3minDv4_fDv2_f",
        "_Z3minDv5_fS_",
        "_Z3sini",
        "_Z5mul24ll",
        "_Z12convert_int4Dv2_f",
        "_Z17convert_float_sati",
        "_Z6vload4mPU3AS1f",
        "_Z10atomic_addPU3AS1Vff",
        "_Z12get_local_idv",
        "_Z11read_imagef14ocl_image2d_woDv2_i",
        "_Z4step6kind_t",
        "step",
    ] {
        assert_eq!(operation(symbol), None, "{symbol}");
    }
}

#[test]
fn every_dialect_reaches_the_same_row() {
    let rows = [
        (
            Operation::LocalId,
            "_Z12get_local_idj get_local_id _Z32__spirv_BuiltInLocalInvocationIdi \
            __builtin_IB_get_local_id_y llvm.nvvm.read.ptx.sreg.tid.z llvm.amdgcn.workitem.id.x",
        ),
        (
            Operation::Barrier,
            "_Z7barrierj _Z17sub_group_barrierj _Z22__spirv_ControlBarrieriii llvm.nvvm.barrier0 \
            __builtin_spirv_OpControlBarrier_i32_i32_i32 __builtin_IB_thread_group_barrier",
        ),
        (Operation::Fabs, "_Z4fabsDv3_Dh llvm.fabs.v4f32 _Z16__spirv_ocl_fabsf"),
        (
            Operation::AtomicMin,
            "_Z10atomic_minPU3AS1Vii _Z10atomic_minPVU3AS1ii _Z8atom_minPU8CLglobalVmm \
            _Z16atomic_fetch_minPU3AS4VU7_Atomicjj __opencl_atomic_fetch_umin_4",
        ),
        (Operation::Memcpy, "llvm.memcpy.p0.p1.i64 llvm.memcpy.inline.p0i8.p0i8.i32"),
        (Operation::OtherIntrinsic, "llvm.memcpy.element.unordered.atomic.p0.p0.i32 llvm.trap"),
        (Operation::TargetIntrinsic, "llvm.amdgcn.s.sleep llvm.genx.GenISA.dummyInstIDs"),
    ];
    for (row, symbols) in rows {
        for symbol in symbols.split(' ') {
            assert_eq!(operation(symbol), Some(row), "{symbol}");
        }
    }
}

#[test]
fn a_name_tells_more_than_its_row() {
    let builtin = |name| Symbol::new(name).builtin().unwrap();
    assert_eq!(builtin("__read_pipe_2").name(), "read_pipe");
    assert_eq!(builtin("llvm.nvvm.read.ptx.sreg.tid.y").dimension(), Some(1));
    assert_eq!(builtin("llvm.umin.v2i8").math_intrinsic(), Some(MathIntrinsic::UMin));
    assert_eq!(builtin("_Z3minDv4_jj").element(), Some(Element::UInt));
    assert_eq!(builtin("_Z3minjj").spirv(), Some(SpirvOp::OpenCl(OpenclStd100Op::u_min)));
    assert_eq!(builtin("llvm.umin.i8").spirv(), Some(SpirvOp::OpenCl(OpenclStd100Op::u_min)));
    assert_eq!(builtin("_Z17__spirv_GroupUMiniii").spirv(), Some(SpirvOp::Core(Op::GroupUMin)));
    assert!(builtin("_Z33__spirv_ConvertFToU_Ruint_sat_rtef").saturates());
    assert_eq!(builtin("_Z20sub_group_reduce_addf").spirv(), Some(SpirvOp::Core(Op::GroupFAdd)));
    assert_eq!(builtin("_Z20sub_group_reduce_addf").variance(), Variance::SharedByScope);
    assert_eq!(builtin("_Z29work_group_scan_inclusive_addi").variance(), Variance::PerWorkItem);
    let read = |name| builtin(name).memory_use();
    assert_eq!(read("_Z11read_imagef14ocl_image2d_roDv2_i"), MemoryUse::ReadsImage);
    assert_eq!(read("_Z11read_imagef14ocl_image2d_rwDv2_i"), MemoryUse::Shared);

    let barrier = builtin("_Z22__spirv_ControlBarrieriii");
    assert_eq!(barrier.dialect(), Dialect::Spirv);
    let scopes = [None, Some(2), Some(3)].map(|first| barrier.collective_scope(first));
    assert_eq!(scopes, [None, Some(Scope::WorkGroup), Some(Scope::SubGroup)]);
    assert_eq!(builtin("_Z16sub_group_balloti").collective_scope(None), None);
}

#[test]
fn a_barrier_is_never_taken_for_an_ordinary_function() {
    for symbol in ["_Z7barrieri", "_Z13sub_group_newi", "__builtin_IB_simd_shuffle", "barrier"] {
        assert!(builtins::may_synchronize(Symbol::new(symbol)), "{symbol}");
    }
    assert!(!builtins::may_synchronize(Symbol::new("_Z12get_local_idj")));
}

#[test]
fn the_type_and_the_definition_decide() {
    let spir = Target { triple: Some("spir64".into()), ..Target::default() };
    let resolve = |name, result, params: &[Type], is_defined| {
        let signature = SignatureData::new(result, params);
        builtins::resolve(Symbol::new(name), &signature, &spir, || is_defined)
    };
    let (int, void) = (Type::I32, Type::VOID);
    assert!(matches!(resolve("_Z3minii", int, &[int, int], false), Resolution::Provided(_)));
    assert!(matches!(resolve("_Z3minii", void, &[int, int], false), Resolution::Mistyped(_)));
    assert!(matches!(resolve("_Z3minii", int, &[int], false), Resolution::Mistyped(_)));
    assert_eq!(resolve("_Z3minii", int, &[int, int], true), Resolution::Ordinary);
    assert!(matches!(resolve("_Z7barrierj", void, &[int], true), Resolution::Implemented(_)));
    // No atomic works on private memory.
    let private = [Type::opaque_pointer(0), int];
    assert_eq!(resolve("_Z10atomic_addPVii", int, &private, false).provided(), None);
}

#[test]
fn rows_spell_their_symbols() {
    let add = |element: Element| {
        let params = [Param::pointer(1, "V", element.into()), element.into()];
        Operation::AtomicAdd.opencl_symbol(&params).map(Symbol::as_str)
    };
    assert_eq!(add(Element::Int), Some("_Z10atomic_addPU3AS1Vii"));
    assert_eq!(add(Element::ULong), Some("_Z8atom_addPU3AS1Vmm"));
    assert_eq!(add(Element::Float), None);
    let types = [Type::opaque_pointer(0), Type::opaque_pointer(3), Type::I64];
    assert_eq!(Operation::Memcpy.intrinsic_symbol(&types).unwrap(), "llvm.memcpy.p0.p3.i64");
    assert_eq!(Operation::LocalId.intel_name(Some(2)).unwrap(), "__builtin_IB_get_local_id_z");
}
