//! The overloads that clang's `opencl-c.h` declares.

use std::fmt;
use std::path::PathBuf;
use std::process::Command;

use regex::Regex;

use crate::support::{Outcome, pipe, read, run};

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub clang: u32,
    pub triple: &'static str,
    pub standard: &'static str,
}

/// The types are as clang prints them: `const __global float4 *__private`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Overload {
    pub name: String,
    pub result: String,
    pub params: Vec<String>,
}

impl Header {
    fn path(&self) -> Outcome<PathBuf> {
        let folder = run(Command::new(format!("clang-{}", self.clang)).arg("-print-resource-dir"))?;
        Ok(PathBuf::from(folder.trim()).join("include/opencl-c.h"))
    }

    /// clang, reading the header with every extension and feature that it tests for.
    fn clang(&self) -> Outcome<Command> {
        let mut clang = Command::new(format!("clang-{}", self.clang));
        clang.args(["-target", self.triple, &format!("-cl-std={}", self.standard)]);
        clang.args(["-w", "-cl-no-stdinc", "-include"]).arg(self.path()?);
        if self.standard == "CL3.0" {
            let text = String::from_utf8_lossy(&read(&self.path()?)).into_owned();
            let tested = Regex::new(r"(?:defined ?\(?|#ifdef )((?:cl|__opencl_c)_\w+)").unwrap();
            clang.args(tested.captures_iter(&text).map(|found| format!("-D{}=1", &found[1])));
        }
        clang.args(["-x", "cl", "-"]);
        Ok(clang)
    }

    pub fn overloads(&self) -> Outcome<Vec<Overload>> {
        let tree = pipe(self.clang()?.args(["-fsyntax-only", "-Xclang", "-ast-dump"]), "")?;
        let lines = tree.lines().filter(|line| line.get(2..14) == Some("FunctionDecl"));
        lines.map(|line| Overload::declared_by(line).ok_or_else(|| line.into())).collect()
    }

    /// The unoptimised IR of a source that uses the header.
    pub fn compile(&self, source: &str) -> Outcome<String> {
        let flags = "-O1 -Xclang -disable-llvm-passes -S -emit-llvm -o -".split(' ');
        let source = format!("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n{source}");
        pipe(self.clang()?.args(flags), source)
    }
}

impl Overload {
    /// From a line of clang's syntax tree: `|-FunctionDecl ... abs 'uint (__private int)'`.
    fn declared_by(line: &str) -> Option<Overload> {
        let (front, ty) = line.split_once(" '")?;
        let (result, rest) = ty.split_once('(')?;
        let (params, _) = rest.split_once(")'")?;
        let params = params.split(", ").filter(|ty| !["void", "..."].contains(ty));
        Some(Overload {
            name: front.rsplit(' ').next()?.into(),
            result: result.trim().into(),
            params: params.map(String::from).collect(),
        })
    }
}

impl fmt::Debug for Overload {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let params = self.params.join(", ").replace("*__private", "*").replace("__private ", "");
        write!(f, "{} {}({params})", self.result, self.name)
    }
}
