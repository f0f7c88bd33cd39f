"""Checks the named files, or all of them: clang-format, clang-tidy, ruff and mypy.

A file's pass of clang-tidy is remembered, across clones, under a digest of all that it depends
on. Run this through `./dev lint`, which installs the tools and configures the build.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bowhead/clang-tidy"
# Version 22 is the first to pass over system headers, which makes it four times as fast here.
# Warnings are the compiler's job, and it has flags that clang does not know.
TIDY = ["clang-tidy-22", "--quiet", f"-p={BUILD}", "--extra-arg=-w"]


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=ROOT, text=True)


@functools.cache
def print_once(text: str) -> None:
    """A finding in a header comes from every source that includes it."""
    print(text, end="", flush=True)


def passes(*command: str | Path) -> bool:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        for finding in re.split(r"(?m)^(?=\S+: error: )", done.stdout) + [done.stderr]:
            print_once(finding)
    return done.returncode == 0


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def flags_of(command: str) -> list[str]:
    """The arguments of a compile command, less those that cannot change clang-tidy's verdict."""
    words = shlex.split(command)[1:]
    at = words.index("-o")
    return [word for word in words[:at] + words[at + 2 :] if word != "-c" and word[:2] != "-W"]


def inputs_of(flags: list[str]) -> list[Path] | None:
    """Every file that the preprocessor reads, or None if it fails."""
    done = subprocess.run(
        ["clang-22", "-w", "-M", *flags], cwd=BUILD, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        return None
    words = re.findall(r"(?:\\.|[^\s\\])+", done.stdout)[1:]
    return [BUILD / word.replace("\\ ", " ") for word in words]


def tidy(sources: set[Path], headers: set[Path]) -> bool:
    """Checks the sources, and each header as part of a source that includes it."""
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    flags = {Path(entry["file"]): flags_of(entry["command"]) for entry in entries}
    flags = {source: words for source, words in flags.items() if BUILD not in source.parents}
    version = re.findall(r"version \S+", output(*TIDY, "--version"))[0]
    PASSES.mkdir(parents=True, exist_ok=True)

    @functools.cache
    def inputs(source: Path) -> list[Path] | None:
        return inputs_of(flags[source])

    def check(source: Path) -> bool:
        # A file that the build leaves out gets flags by clang-tidy's guess, and no cache.
        files = inputs(source) if source in flags else None
        if files is None:
            return passes(*TIDY, source)
        configs = [folder / ".clang-tidy" for folder in source.parents]
        # Whole files and not preprocessed text, in which a NOLINT comment would not show.
        contents = [f"{path} {digest(path)}" for path in [*configs, *files] if path.exists()]
        key = "\n".join([version, *TIDY, *flags[source], *contents]).replace(str(ROOT), "")
        mark = PASSES / hashlib.sha256(key.encode()).hexdigest()
        if not mark.exists():
            if not passes(*TIDY, source):
                return False
            mark.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(check, sorted(sources)))
    for header in sorted(headers):
        nearest = sorted(flags, key=lambda s: (s not in sources, s != header.with_suffix(".cc")))
        user = next((source for source in nearest if header in (inputs(source) or [])), header)
        if user not in sources:
            sources.add(user)
            results.append(check(user))
    return all(results)


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[1:]]
    for file in files:
        if not file.is_file():
            sys.exit(f"{file} is not a file")
    if not files:
        listed = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        files = [ROOT / name for name in listed.split("\0") if (ROOT / name).is_file()]
    sources, headers, python = ({f for f in files if f.suffix == s} for s in (".cc", ".h", ".py"))
    typed = [file for file in python if ROOT / "tests" not in file.parents]

    results = {}
    if python:
        results["ruff check"] = passes("ruff", "check", *python)
        results["ruff format"] = passes("ruff", "format", "--diff", *python)
    if typed:
        results["mypy"] = passes(sys.executable, "-m", "mypy", "--strict", *typed)
    if sources or headers:
        results["clang-format"] = passes("clang-format-19", "-n", "-Werror", *sources, *headers)
        results["clang-tidy"] = tidy(sources, headers)
    for tool, passed in results.items():
        print(f"{tool}: {'passed' if passed else 'FAILED'}")
    return 0 if all(results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
