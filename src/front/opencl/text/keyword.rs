//! The reserved words of OpenCL C, with those of GNU C and clang that kernels use.

macro_rules! keywords {
    ($($variant:ident = $($text:literal)|+,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword {
            /// An ordinary identifier, or another kind of token.
            None,
            $($variant),*
        }

        impl Keyword {
            pub fn of(word: &[u8]) -> Keyword {
                match word {
                    $($($text)|+ => Keyword::$variant,)*
                    _ => Keyword::None,
                }
            }
        }
    };
}

keywords! {
    // Storage classes and function specifiers.
    Typedef = b"typedef",
    Extern = b"extern",
    Static = b"static",
    Auto = b"auto",
    Register = b"register",
    Inline = b"inline" | b"__inline" | b"__inline__",
    Kernel = b"kernel" | b"__kernel",
    Noreturn = b"_Noreturn",
    // Qualifiers.
    Const = b"const" | b"__const" | b"__const__",
    Volatile = b"volatile" | b"__volatile" | b"__volatile__",
    Restrict = b"restrict" | b"__restrict" | b"__restrict__",
    Global = b"global" | b"__global",
    Local = b"local" | b"__local",
    Constant = b"constant" | b"__constant",
    Private = b"private" | b"__private",
    Generic = b"generic" | b"__generic",
    ReadOnly = b"read_only" | b"__read_only",
    WriteOnly = b"write_only" | b"__write_only",
    ReadWrite = b"read_write" | b"__read_write",
    // Types.
    Void = b"void",
    Bool = b"bool" | b"_Bool",
    Char = b"char",
    Short = b"short",
    Int = b"int",
    Long = b"long",
    Half = b"half" | b"__half" | b"__fp16" | b"_Float16",
    Float = b"float",
    Double = b"double",
    Signed = b"signed" | b"__signed" | b"__signed__",
    Unsigned = b"unsigned",
    Struct = b"struct",
    Union = b"union",
    Enum = b"enum",
    Typeof = b"typeof" | b"__typeof" | b"__typeof__",
    Atomic = b"_Atomic",
    Pipe = b"pipe",
    Image = b"image1d_t" | b"image1d_array_t" | b"image1d_buffer_t" | b"image2d_t"
        | b"image2d_array_t" | b"image2d_depth_t" | b"image2d_array_depth_t" | b"image2d_msaa_t"
        | b"image2d_array_msaa_t" | b"image2d_msaa_depth_t" | b"image2d_array_msaa_depth_t"
        | b"image3d_t",
    // Statements.
    If = b"if",
    Else = b"else",
    For = b"for",
    While = b"while",
    Do = b"do",
    Switch = b"switch",
    Case = b"case",
    Default = b"default",
    Break = b"break",
    Continue = b"continue",
    Goto = b"goto",
    Return = b"return",
    // Expressions.
    True = b"true",
    False = b"false",
    Sizeof = b"sizeof",
    Alignof = b"_Alignof" | b"__alignof" | b"__alignof__",
    VecStep = b"vec_step",
    GenericSelection = b"_Generic",
    FunctionName = b"__func__" | b"__FUNCTION__" | b"__PRETTY_FUNCTION__",
    // The rest.
    Attribute = b"__attribute__" | b"__attribute",
    Alignas = b"_Alignas",
    StaticAssert = b"_Static_assert",
    Extension = b"__extension__",
    Asm = b"__asm" | b"__asm__",
    LocalLabel = b"__label__",
    AutoType = b"__auto_type",
    Unsupported = b"_Complex" | b"__complex__" | b"_Imaginary" | b"__real__" | b"__imag__"
        | b"_Thread_local" | b"__thread" | b"__int128" | b"_BitInt",
}
