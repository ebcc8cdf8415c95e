//! OpenCL's builtins: their names, and what each does.
