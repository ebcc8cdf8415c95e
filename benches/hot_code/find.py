#!/usr/bin/env python3
"""Lists the functions that a small build runs, for build.rs to have the linker put together.

    benches/hot_code/find.py target/release/respin CORPUS/apps > benches/hot_code/names.txt

It needs valgrind and nm. Each line starts some mangled names, and an empty line ends a group.
"""

import csv
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

# One module in so many is built.
STRIDE = 6
# A function that a smaller share of the builds runs stays where it is.
LEAST_SHARE = 0.1
USUAL_SHARE = 0.7
HASH = re.compile(r"(?<=17h)[0-9a-f]{16}E$")


def without_suffix(symbol: str) -> str:
    """Drops what LTO, gcc and callgrind add to a name."""
    return re.sub(r"(\.llvm\.|\.constprop|\.part|\.isra|\.cold|').*", "", symbol)


def sizes_of_functions(program: str) -> dict[str, int]:
    listing = subprocess.check_output(["nm", "--print-size", program], text=True)
    rows = [line.split() for line in listing.splitlines()]
    functions = [row for row in rows if len(row) == 4 and row[2] in "tT"]
    return {without_suffix(name): int(size, 16) for _, size, _, name in functions}


def functions_run_by(command: list[str], corpus: Path, scratch: str) -> set[str]:
    profile = Path(scratch, "profile")
    callgrind = ["valgrind", "-q", "--tool=callgrind", "--demangle=no"]
    callgrind.append(f"--callgrind-out-file={profile}")
    subprocess.run(callgrind + command, cwd=corpus, check=True, stderr=subprocess.DEVNULL)
    names = re.findall(r"^c?fn=\(\d+\) (.+)$", profile.read_text(), re.MULTILINE)
    return {without_suffix(name) for name in names}


def shares_of_builds(program: str, modules: Path) -> dict[str, dict[str, float]]:
    """For each function and each kind of build, the share of those that run it."""
    with open(modules / "manifest.tsv") as manifest:
        rows = list(csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE))[::STRIDE]
    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    with tempfile.TemporaryDirectory() as scratch:
        for row in rows:
            flags = shlex.split(row["flags"])
            options = [flag for flag in flags if flag.startswith(("-I", "-D", "-cl-std"))]
            source = ["--frontend=builtin", row["source"], *options]
            builds = {
                "ir": [f"{modules.name}/{row['name']}.ll", "-o", f"{scratch}/out.ll"],
                "source": [*source, "-o", f"{scratch}/out.ll"],
                "spirv": [*source, "-o", f"{scratch}/out.spv"],
            }
            for kind, arguments in builds.items():
                command = [program, "compile", *arguments]
                for function in functions_run_by(command, modules.parent, scratch):
                    shares[function][kind] += 1 / len(rows)
    return shares


def main() -> None:
    program, modules = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]).resolve()
    sizes = sizes_of_functions(program)
    groups = {}
    for function, shares in shares_of_builds(program, modules).items():
        kinds = sorted(kind for kind, share in shares.items() if share >= LEAST_SHARE)
        if kinds and function in sizes:
            groups[function] = (kinds, max(shares.values()) >= USUAL_SHARE)

    # A hash changes with the toolchain and the dependencies. It is kept only where it tells
    # an instance of a generic function from many others that are cold.
    all_bytes, hot_bytes = Counter[str](), Counter[str]()
    for function, size in sizes.items():
        all_bytes[HASH.sub("", function)] += size
        hot_bytes[HASH.sub("", function)] += size if function in groups else 0
    lines = defaultdict(set)
    for function, (kinds, is_usual) in groups.items():
        stem = HASH.sub("", function)
        line = stem if all_bytes[stem] <= 1.5 * hot_bytes[stem] else function
        lines[tuple(kinds), is_usual].add(line)
    print("\n\n".join("\n".join(sorted(lines[group])) for group in sorted(lines)))


if __name__ == "__main__":
    main()
