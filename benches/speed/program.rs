//! OpenCL C with its build options: one file, or a set of the corpus.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Args, Fallible};

#[derive(Clone)]
pub struct Program {
    /// Where its commands run, which the paths among its options start from.
    pub folder: PathBuf,
    pub file: PathBuf,
    /// Those that respin and clang both take.
    pub options: Vec<String>,
}

impl Program {
    pub fn of_file(args: &Args, file: &Path) -> Fallible<Program> {
        let folder = std::env::current_dir()?;
        Ok(Program { file: folder.join(file), folder, options: args.build_options()? })
    }

    /// A file, or each program that a folder's `manifest.tsv` lists.
    pub fn all(args: &Args, set: &Path) -> Fallible<Vec<Program>> {
        if set.is_file() {
            return Ok(vec![Program::of_file(args, set)?]);
        }
        let manifest = set.join("manifest.tsv");
        let text = fs::read_to_string(&manifest)
            .map_err(|error| format!("{}: {error}", manifest.display()))?;
        let folder = set.join("..").canonicalize()?;
        text.lines().skip(1).map(|row| Program::of_row(row, &folder)).collect()
    }

    fn of_row(row: &str, folder: &Path) -> Fallible<Program> {
        let [_name, file, _compiler, flags] = row.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("this row of a manifest is malformed: {row}").into());
        };
        let flags = shlex::split(flags).ok_or("a manifest has an open quote")?;
        // The flags before these say what clang is to write.
        let options = flags.into_iter().skip_while(|flag| !flag.starts_with("-cl-std")).collect();
        Ok(Program { folder: folder.to_owned(), file: folder.join(file), options })
    }

    /// `respin SUBCOMMAND` with the options, and no input yet.
    pub fn respin(&self, args: &Args, subcommand: &str) -> Command {
        let mut command = Command::new(&args.respin);
        command.current_dir(&self.folder).args([subcommand, "--frontend=builtin"]);
        command.args(&self.options);
        command
    }

    pub fn compile(&self, args: &Args, output: &Path) -> Command {
        let mut command = self.respin(args, "compile");
        command.arg(&self.file).arg("-o").arg(output);
        command
    }

    /// As a `compile_commands.json` has them.
    pub fn clang_words(&self) -> Vec<String> {
        let mut words = vec!["clang".into(), "--target=spir64".into(), "-cl-std=CL1.2".into()];
        words.extend(self.options.iter().cloned());
        words.push(self.file.to_string_lossy().into_owned());
        words
    }

    pub fn clang_o2(&self, args: &Args, output: &Path) -> Command {
        let mut command = self.clang(args);
        command.args(["-O2", "-S", "-emit-llvm", "-o"]).arg(output);
        command
    }

    pub fn clang_syntax_only(&self, args: &Args) -> Command {
        let mut command = self.clang(args);
        command.arg("-fsyntax-only");
        command
    }

    fn clang(&self, args: &Args) -> Command {
        let mut command = Command::new(&args.clang);
        command.current_dir(&self.folder).arg("-w").args(&self.clang_words()[1..]);
        command
    }

    /// Writes a `compile_commands.json` in `folder`, and returns its path.
    pub fn write_database(programs: &[Program], folder: &Path) -> Fallible<PathBuf> {
        let entry = |(index, program): (usize, &Program)| {
            let mut words = program.clang_words();
            let output = format!("{index}.o");
            words.extend(["-c".into(), "-o".into(), output.clone()]);
            serde_json::json!({
                "directory": program.folder,
                "file": program.file,
                "output": output,
                "arguments": words,
            })
        };
        let entries: Vec<_> = programs.iter().enumerate().map(entry).collect();
        let path = folder.join("compile_commands.json");
        fs::write(&path, serde_json::to_string(&entries)?)?;
        Ok(path)
    }
}
