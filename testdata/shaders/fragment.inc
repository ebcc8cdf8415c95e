; A fragment shader whose entry point is %main.
OpEntryPoint Fragment %main "main"
OpExecutionMode %main OriginUpperLeft

%in = OpVariable %_ptr_Input_v4float Input
OpDecorate %in Location 0
%in_float = OpVariable %_ptr_Input_float Input
OpDecorate %in_float Location 1
%in_int = OpVariable %_ptr_Input_int Input
OpDecorate %in_int Location 2
OpDecorate %in_int Flat
%in_uint = OpVariable %_ptr_Input_uint Input
OpDecorate %in_uint Location 3
OpDecorate %in_uint Flat
%in_uv = OpVariable %_ptr_Input_v2float Input
OpDecorate %in_uv Location 4

%out = OpVariable %_ptr_Output_v4float Output
OpDecorate %out Location 0
%out_float = OpVariable %_ptr_Output_float Output
OpDecorate %out_float Location 1
%out_int = OpVariable %_ptr_Output_int Output
OpDecorate %out_int Location 2
%out_uint = OpVariable %_ptr_Output_uint Output
OpDecorate %out_uint Location 3
