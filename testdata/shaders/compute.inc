; A compute shader whose entry point is %main.
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 8 1 1

%invocation = OpVariable %_ptr_Input_uint Input
OpDecorate %invocation BuiltIn LocalInvocationIndex

%shared = OpVariable %_ptr_Workgroup__arr_uint_uint_8 Workgroup
