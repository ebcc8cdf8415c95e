//! The one table of the compiler flags that respin knows, and splitting a command by it.
//!
//! A flag that has no row may still be passed to clang from the command line. It is refused in a
//! project's files, and keeps clang's result out of the cache.

use std::ops::{Index, RangeFrom, RangeInclusive};

/// One row of [`FLAGS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flag {
    pub name: &'static str,
    pub takes: Takes,
    pub meaning: Meaning,
    pub in_project: InProject,
    pub cacheable: Cacheable,
}

/// Where a flag's value stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// `-w`
    Nothing,
    /// `-std=CL2.0`. The value may be empty.
    Joined,
    /// `-o k.o`
    Next,
    /// `-DA` or `-D A`
    Either,
}

/// What respin itself has to know of a flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Define,
    Undefine,
    /// A folder of `-I`.
    Include,
    /// Any other folder that is searched for headers.
    SearchFolder,
    /// A header that is read before the source.
    ForcedHeader,
    Target,
    /// The language's version.
    Standard,
    Warning,
    NoWarnings,
    DebugInfo,
    NoDebugInfo,
    /// An option of `clBuildProgram` that clang's driver takes.
    OpenCl,
    /// `-cl-ext`. The driver of clang 14 does not pass it on, so it needs `-Xclang`.
    Extensions,
    /// A hint to a device's driver. clang does not know it, and is never given it.
    OpenClHint,
    /// It speaks to respin's optimiser, and not to clang.
    NoOptimisation,
    /// It changes what valid code does, as `-fwrapv` does.
    Semantics,
    /// It asks for a list of the files that were read, which respin writes itself.
    Depfile,
    /// It sets up a compiler's step, and says nothing that respin does not know or do by itself.
    Step,
    /// Nothing but the other columns.
    Opaque,
}

/// Whether `respin.toml` and `compile_commands.json` may give a flag. They may be a stranger's, so
/// none of these can name a program, load a plug-in or write a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InProject {
    Refused,
    Safe,
    /// If its value has only letters, digits and these marks.
    SafeWith(&'static str),
}

/// Whether clang's result still follows from its command and from the files that it lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cacheable {
    Never,
    Always,
    /// Unless it has a `,` or a `=`, behind which a member of the family may name a file.
    IfPlain,
    /// Only after `-Xclang`: the driver would prefer a precompiled header beside the named one.
    IfPastDriver,
}

/// The first row that fits counts, so a family such as `-W` follows its special members.
#[rustfmt::skip]
pub static FLAGS: &[Flag] = {
    use {Cacheable::*, InProject::*, Meaning::*, Takes::*};
    // Without the comma, after which `-W` passes options on to other programs.
    const WARNING: InProject = SafeWith("-=+#");
    const fn row(
        name: &'static str, takes: Takes, meaning: Meaning, in_project: InProject, cacheable: Cacheable,
    ) -> Flag {
        Flag { name, takes, meaning, in_project, cacheable }
    }
    &[
        row("-o",                             Next,    Step,             Refused, Never),
        row("-x",                             Either,  Step,             Refused, Never),
        row("-c",                             Nothing, Step,             Refused, Never),
        row("-S",                             Nothing, Step,             Refused, Never),
        row("-emit-llvm",                     Nothing, Step,             Refused, Never),
        row("-O2",                            Nothing, Step,             Refused, Always),
        row("-finclude-default-header",       Nothing, Step,             Refused, Always),
        row("-fdeclare-opencl-builtins",      Nothing, Step,             Refused, Always),

        row("-MD",                            Nothing, Depfile,          Refused, Always),
        row("-MMD",                           Nothing, Depfile,          Refused, Always),
        row("-MP",                            Nothing, Depfile,          Refused, Always),
        row("-MF",                            Either,  Depfile,          Refused, Always),
        row("-MT",                            Either,  Depfile,          Refused, Always),
        row("-MQ",                            Either,  Depfile,          Refused, Always),

        // These are here so that their values are not taken for flags.
        row("-mllvm",                         Next,    Opaque,           Refused, Never),
        row("-load",                          Next,    Opaque,           Refused, Never),
        row("-Xlinker",                       Next,    Opaque,           Refused, Never),
        row("-Xassembler",                    Next,    Opaque,           Refused, Never),
        row("-include-pch",                   Next,    Opaque,           Refused, Never),
        row("-isystem-after",                 Next,    Opaque,           Refused, Never),

        row("-D",                             Either,  Define,           Safe,    Always),
        row("-U",                             Either,  Undefine,         Safe,    Always),
        row("-I",                             Either,  Include,          Safe,    Always),
        row("--include-directory",            Next,    Include,          Safe,    Always),
        row("--include-directory=",           Joined,  Include,          Safe,    Always),
        row("-isystem",                       Either,  SearchFolder,     Safe,    Always),
        row("-iquote",                        Either,  SearchFolder,     Safe,    Always),
        row("-idirafter",                     Either,  SearchFolder,     Safe,    Always),
        row("-include",                       Either,  ForcedHeader,     Safe,    IfPastDriver),
        row("-imacros",                       Either,  ForcedHeader,     Safe,    Always),

        row("-target",                        Either,  Target,           Safe,    Always),
        row("--target=",                      Joined,  Target,           Safe,    Always),
        row("-std=",                          Joined,  Standard,         Safe,    Always),
        row("-cl-std=",                       Joined,  Standard,         Safe,    Always),

        row("-w",                             Nothing, NoWarnings,       Safe,    Always),
        row("-Werror=",                       Joined,  Warning,          WARNING, Always),
        row("-W",                             Joined,  Warning,          WARNING, IfPlain),

        row("-cl-ext=",                       Joined,  Extensions,       SafeWith("+-_,"), Always),
        row("-cl-no-subgroup-ifp",            Nothing, OpenClHint,       Safe,    Always),
        row("-cl-opt-disable",                Nothing, NoOptimisation,   Safe,    Always),
        row("-cl-denorms-are-zero",           Nothing, OpenCl,           Safe,    Always),
        row("-cl-fast-relaxed-math",          Nothing, OpenCl,           Safe,    Always),
        row("-cl-finite-math-only",           Nothing, OpenCl,           Safe,    Always),
        row("-cl-fp32-correctly-rounded-divide-sqrt", Nothing, OpenCl,   Safe,    Always),
        row("-cl-kernel-arg-info",            Nothing, OpenCl,           Safe,    Always),
        row("-cl-mad-enable",                 Nothing, OpenCl,           Safe,    Always),
        row("-cl-no-signed-zeros",            Nothing, OpenCl,           Safe,    Always),
        row("-cl-no-stdinc",                  Nothing, OpenCl,           Safe,    Always),
        row("-cl-single-precision-constant",  Nothing, OpenCl,           Safe,    Always),
        row("-cl-strict-aliasing",            Nothing, OpenClHint,       Safe,    Always),
        row("-cl-uniform-work-group-size",    Nothing, OpenCl,           Safe,    Always),
        row("-cl-unsafe-math-optimizations",  Nothing, OpenCl,           Safe,    Always),
        // The options of linking, and of the extension cl_khr_spir.
        row("-cl-no-signed-zeroes",           Nothing, OpenClHint,       Safe,    Always),
        row("-create-library",                Nothing, OpenClHint,       Safe,    Always),
        row("-enable-link-options",           Nothing, OpenClHint,       Safe,    Always),
        row("-spir-std=",                     Joined,  OpenClHint,       Safe,    Always),
        // Intel's
        row("-ze-opt-disable",                Nothing, NoOptimisation,   Safe,    Always),
        row("-cl-intel-num-thread-per-eu",    Next,    OpenClHint,       Safe,    Always),
        row("-cl-intel-reqd-eu-thread-count", Next,    OpenClHint,       Safe,    Always),
        row("-cl-intel-",                     Joined,  OpenClHint,       Safe,    Always),
        row("-ze-gtpin-scratch-area-size",    Next,    OpenClHint,       Safe,    Always),
        row("-ze-",                           Joined,  OpenClHint,       Safe,    Always),
        row("-igc_opts",                      Next,    OpenClHint,       Safe,    Always),
        row("-cl-force-global-mem-allocation", Nothing, OpenClHint,       Safe,    Always),
        row("-cl-include-sip-",               Joined,  OpenClHint,       Safe,    Always),
        row("-cl-kernel-debug-enable",        Nothing, OpenClHint,       Safe,    Always),
        row("-cl-load-cache-default=",        Joined,  OpenClHint,       Safe,    Always),
        row("-cl-store-cache-default=",       Joined,  OpenClHint,       Safe,    Always),
        row("-cl-match-sincospi",             Nothing, OpenClHint,       Safe,    Always),
        row("-cl-no-local-to-generic",        Nothing, OpenClHint,       Safe,    Always),
        row("-cl-replace-global-offsets-by-zero", Nothing, OpenClHint,       Safe,    Always),
        // NVIDIA's, AMD's, Arm's, Imagination's and Qualcomm's
        row("-cl-nv-arch",                    Next,    OpenClHint,       Safe,    Always),
        row("-cl-nv-maxrregcount",            Next,    OpenClHint,       Safe,    Always),
        row("-cl-nv-opt-level",               Next,    OpenClHint,       Safe,    Always),
        row("-cl-nv-",                        Joined,  OpenClHint,       Safe,    Always),
        row("-cl-amd-",                       Joined,  OpenClHint,       Safe,    Always),
        row("-fbin-",                         Joined,  OpenClHint,       Safe,    Always),
        row("-fno-bin-",                      Joined,  OpenClHint,       Safe,    Always),
        row("-cl-arm-",                       Joined,  OpenClHint,       Safe,    Always),
        row("-fregister-allocation=",         Joined,  OpenClHint,       Safe,    Always),
        row("-cl-img-",                       Joined,  OpenClHint,       Safe,    Always),
        row("-cl-qcom-",                      Joined,  OpenClHint,       Safe,    Always),
        row("-qcom-",                         Joined,  OpenClHint,       Safe,    Always),
        // Any other is clang's to judge, so that a mistyped one is an error.
        row("-cl-",                           Joined,  OpenCl,           Refused, Always),

        row("-g",                             Nothing, DebugInfo,        Safe,    Always),
        row("-g0",                            Nothing, NoDebugInfo,      Refused, Always),
        row("-ggdb0",                         Nothing, NoDebugInfo,      Refused, Always),
        row("-g1",                            Nothing, DebugInfo,        Refused, Always),
        row("-g2",                            Nothing, DebugInfo,        Refused, Always),
        row("-g3",                            Nothing, DebugInfo,        Refused, Always),
        row("-gmlt",                          Nothing, DebugInfo,        Refused, Always),
        row("-gline-tables-only",             Nothing, DebugInfo,        Refused, Always),
        row("-gline-directives-only",         Nothing, DebugInfo,        Refused, Always),
        row("-gfull",                         Nothing, DebugInfo,        Refused, Always),
        row("-glldb",                         Nothing, DebugInfo,        Refused, Always),
        row("-gsce",                          Nothing, DebugInfo,        Refused, Always),
        row("-gdbx",                          Nothing, DebugInfo,        Refused, Always),
        row("-ggdb",                          Joined,  DebugInfo,        Refused, IfPlain),
        row("-gdwarf",                        Joined,  DebugInfo,        Refused, IfPlain),
        row("-g",                             Joined,  Opaque,           Refused, IfPlain),
        row("--debug",                        Nothing, DebugInfo,        Refused, Never),
        row("-debug-info-kind=",              Joined,  DebugInfo,        Refused, Never),

        row("-O",                             Joined,  Opaque,           Refused, IfPlain),
        row("-fwrapv",                        Nothing, Semantics,        Safe,    Always),
        row("-fno-wrapv",                     Nothing, Semantics,        Safe,    Always),
        row("-fno-strict-overflow",           Nothing, Semantics,        Safe,    Always),
        row("-fstrict-aliasing",              Nothing, Semantics,        Safe,    Always),
        row("-fno-strict-aliasing",           Nothing, Semantics,        Safe,    Always),
        row("-ffp-contract=",                 Joined,  Semantics,        SafeWith("-"), Always),
        row("-ffast-math",                    Nothing, Semantics,        Safe,    Always),
        row("-fno-fast-math",                 Nothing, Semantics,        Safe,    Always),
        row("-fno-",                          Joined,  Opaque,           Refused, IfPlain),
    ]
};

impl Meaning {
    /// Whether it is an option of `clBuildProgram` that respin's own command line takes as it is.
    pub fn is_build_option(self) -> bool {
        use Meaning::{Extensions, NoOptimisation, OpenCl, OpenClHint};
        matches!(self, OpenCl | Extensions | OpenClHint | NoOptimisation)
    }
}

impl Flag {
    /// The row for a word of a command.
    pub fn of(word: &[u8]) -> Option<&'static Flag> {
        FLAGS.iter().find(|flag| match flag.takes {
            Takes::Nothing | Takes::Next => word == flag.name.as_bytes(),
            Takes::Joined | Takes::Either => word.starts_with(flag.name.as_bytes()),
        })
    }
}

/// A word of type `W`, which is `str` or `[u8]`, with the next if that is its value.
pub struct Argument<'a, W: ?Sized> {
    /// Among the words.
    pub index: usize,
    /// That of its value, if that is a word of its own.
    last_index: usize,
    pub word: &'a W,
    /// It follows `-Xclang`.
    pub is_past_driver: bool,
    /// `None` if the table does not have it.
    pub flag: Option<&'static Flag>,
    /// `None` if it takes none, or the words end first.
    pub value: Option<&'a W>,
}

impl<W: ?Sized> Argument<'_, W> {
    pub fn meaning(&self) -> Meaning {
        self.flag.map_or(Meaning::Opaque, |flag| flag.meaning)
    }

    /// The name in its row, which has no value joined to it.
    pub fn name(&self) -> &'static str {
        self.flag.map_or("", |flag| flag.name)
    }

    /// Where it stands among the words, with its `-Xclang` and with a value that follows it.
    pub fn positions(&self) -> RangeInclusive<usize> {
        self.index - usize::from(self.is_past_driver)..=self.last_index
    }
}

/// Pairs each flag among `words` with its value.
pub fn arguments<'a, W>(
    words: impl IntoIterator<Item = &'a W>,
) -> impl Iterator<Item = Argument<'a, W>>
where
    W: AsRef<[u8]> + Index<RangeFrom<usize>, Output = W> + ?Sized + 'a,
{
    let mut words = words.into_iter().enumerate();
    let mut next_word = move || {
        let (mut index, mut word) = words.next()?;
        let is_past_driver = word.as_ref() == b"-Xclang";
        if is_past_driver {
            (index, word) = words.next()?;
        }
        Some(Argument { index, last_index: index, word, is_past_driver, flag: None, value: None })
    };
    std::iter::from_fn(move || {
        let mut argument = next_word()?;
        argument.flag = Flag::of(argument.word.as_ref());
        if let Some(flag) = argument.flag {
            let joined = &argument.word[flag.name.len()..];
            argument.value = match flag.takes {
                Takes::Nothing => None,
                Takes::Joined => Some(joined),
                Takes::Either if !joined.as_ref().is_empty() => Some(joined),
                Takes::Either | Takes::Next => {
                    let next = next_word();
                    argument.last_index = next.as_ref().map_or(argument.index, |it| it.index);
                    next.map(|next| next.word)
                }
            };
        }
        Some(argument)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_joined_or_the_next_word() {
        let line = "-DA -o -Ib -Xclang -include -Xclang c -include-pch d -opt \
                    --include-directory=e --include-directory f --include-directory-after -I";
        let show = |argument: Argument<str>| {
            let Argument { index, value, .. } = argument;
            format!("{index} {:?} {}", argument.meaning(), value.unwrap_or("_"))
        };
        let found: Vec<_> = arguments(line.split(' ')).map(show).collect();
        let expected = "0 Define A, 1 Step -Ib, 4 ForcedHeader c, 7 Opaque d, 9 Opaque _, \
                        10 Include e, 11 Include f, 13 Opaque _, 14 Include _";
        assert_eq!(found.join(", "), expected);
    }

    #[test]
    fn no_row_hides_a_later_one() {
        for flag in FLAGS {
            let value = if flag.takes == Takes::Joined { "x" } else { "" };
            assert_eq!(Flag::of(format!("{}{value}", flag.name).as_bytes()), Some(flag));
        }
    }
}
