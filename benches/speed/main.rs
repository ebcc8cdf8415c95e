//! respin's benchmarks. `cargo bench -- --help` lists the options.

mod batch;
#[path = "../../tests/suite/editor.rs"]
mod editor;
mod formats;
mod generated;
mod keystrokes;
mod lsp;
mod ocloc;
mod process;
mod profiling;
mod program;
mod shaders;
mod source;
mod versus;
mod watch;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Parser, ValueEnum};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// Without arguments, times the library on a generated module. With modules, compares whole
/// processes of respin and of opt or clang, taking turns so that both meet the same conditions.
#[derive(Parser)]
#[command(bin_name = "cargo bench --")]
struct Args {
    /// Folders of .ll files, or single files; each is reported as one set
    sets: Vec<PathBuf>,
    /// Time `respin watch` from saving EDITED over a copy of MODULE, a .ll file or a shader, to the new output
    #[arg(long, num_args = 2, value_names = ["MODULE", "EDITED"])]
    edit: Vec<PathBuf>,
    /// Time `respin batch` on this folder of .ll files, with an empty cache and a warm one
    #[arg(long, value_name = "DIR")]
    batch: Vec<PathBuf>,
    /// Time `respin lsp` from an edit in this .ll or .cl file to its diagnostics
    #[arg(long, value_name = "FILE")]
    editor: Vec<PathBuf>,
    /// Time `respin compile` against clang -O2, on a .cl file or on a set of the corpus
    #[arg(long, value_name = "FILE_OR_SET")]
    source: Vec<PathBuf>,
    /// With --source, time `respin watch` from saving NEW for OLD in a copy of FILE to the new SPIR-V
    #[arg(long, num_args = 3, value_names = ["FILE", "OLD", "NEW"], requires = "source")]
    save: Vec<String>,
    /// Time `respin compile` against spirv-opt on this folder of Vulkan shaders, or on one shader
    #[arg(long, value_name = "FILE_OR_SET", num_args = 1..)]
    shaders: Vec<PathBuf>,
    #[arg(long, default_value = "spirv-opt")]
    spirv_opt: PathBuf,
    /// Time this .cl file's way to an Intel binary, through respin's SPIR-V against ocloc alone
    #[arg(long, value_name = "FILE")]
    binary: Vec<PathBuf>,
    /// For --binary: the device that respin compiles for
    #[arg(long, default_value = "intel-tgllp")]
    device: String,
    /// The same device, as ocloc calls it
    #[arg(long, default_value = "tgllp")]
    ocloc_device: String,
    #[arg(long, default_value = "ocloc")]
    ocloc: PathBuf,
    /// With --editor on a .ll file, also follow the server's memory over this many edits
    #[arg(long, default_value_t = 0)]
    edits: usize,
    /// The build options of a .cl file, quoted as in a shell
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    clang_options: String,
    #[arg(long, default_value = "clang-22")]
    clang: PathBuf,
    #[arg(long, default_value = "clangd-22")]
    clangd: PathBuf,
    /// Which comparisons to run on the sets, batches and edits [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Comparison>,
    /// How often to measure; the median is reported
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// How often to run opt -O2, clang -O2 and ocloc, which are slow [default: as --runs]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    opt_runs: Option<u32>,
    #[arg(long, default_value = "opt-22")]
    opt: PathBuf,
    /// The binary to measure [default: this build's]
    #[arg(long, default_value = env!("CARGO_BIN_EXE_respin"), hide_default_value = true)]
    respin: PathBuf,
    /// For `profiling`: a respin that was built with `--features tracing/max_level_off`
    #[arg(long, value_name = "PROGRAM")]
    without_spans: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Comparison {
    /// --passes none against opt -passes=verify
    Read,
    /// -O2 against opt -O2, clang -O2 or spirv-opt -O
    Optimize,
    /// A set from source or of shaders in a batch, against one clang or spirv-opt for each core
    Batch,
    /// -O2 against a plain list of opt's passes
    Plain,
    /// -j2 against -j1, with --passes none and with -O2
    Threads,
    /// Static instructions after -O2 against opt -O2; for shaders, -Os against spirv-opt -Os
    Size,
    /// SPIR-V, and in a batch bitcode, against text
    Formats,
    /// What spans cost without a profile and with --trace, and what --time-passes accounts for
    Profiling,
}

impl Args {
    fn wants(&self, comparison: Comparison) -> bool {
        self.only.is_empty() || self.only.contains(&comparison)
    }

    fn build_options(&self) -> Fallible<Vec<String>> {
        Ok(shlex::split(&self.clang_options).ok_or("--clang-options has an open quote")?)
    }
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &Args) -> Fallible {
    let cores = std::thread::available_parallelism()?;
    println!("{cores} cores; medians of {} runs", args.runs);
    if [
        &args.sets,
        &args.edit,
        &args.editor,
        &args.batch,
        &args.source,
        &args.binary,
        &args.shaders,
    ]
    .iter()
    .all(|list| list.is_empty())
    {
        return generated::run(args);
    }
    args.sets.iter().try_for_each(|set| versus::run(args, set))?;
    args.batch.iter().try_for_each(|set| batch::run(args, set))?;
    args.source.iter().try_for_each(|file| source::run(args, file))?;
    args.shaders.iter().try_for_each(|set| shaders::run(args, set))?;
    args.binary.iter().try_for_each(|file| ocloc::run(args, file))?;
    for file in &args.editor {
        let is_ir = file.extension().is_some_and(|extension| extension == "ll");
        if is_ir { lsp::run(args, file)? } else { keystrokes::run(args, file)? }
    }
    args.edit.chunks(2).try_for_each(|pair| watch::run(args, &pair[0], &pair[1]))
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2
}

fn ms(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
