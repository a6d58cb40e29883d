#!/usr/bin/env python3
"""Injects seeded one-line faults into real packages, and has pipit find or fix them.

    faults.py tune inject   fetch the packages, and choose faults that their tests notice
    faults.py tune locate   rank suspects, with no model; needs --suspects, a build of ./suspects
    faults.py tune fix      run pipit on each, for at most a minute

The two halves are drawn with different seeds. The task never says where the fault is.
"""

import contextlib
import json
import random
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import runner
from runner import Args, Record

# A Mutation returns the faulty forms of a line, given the variables near it.
Mutation = Callable[[str, list[str]], list[str]]

TASK = "The tests fail. Fix the bug."
PER_PACKAGE = 4
# Once the faults that were set aside have been studied, they need a new seed.
SEEDS = {"tune": "unseen", "held": "third"}
PIP = "pip download -q --no-deps --no-binary :all: {0}=={1} && tar xzf *.tar.gz --strip-components=1 && rm *.tar.gz"
NPM = "tar xzf $(npm pack -s {0}@{1}) --strip-components=1 && rm *.tgz && npm pkg delete devDependencies && npm install -s --ignore-scripts {2}"
GO = "go mod download {0}@{1} && cp -r \"$(go list -m -f '{{{{.Dir}}}}' {0}@{1})/.\" . && chmod -R u+w ."

# name: how to fetch it, its sources, its whole suite
PACKAGES = {
    "toolz": (PIP.format("toolz", "1.0.0"), ["toolz/*toolz.py", "toolz/recipes.py"], "python3 -m pytest -q toolz"),
    "sqlparse": (PIP.format("sqlparse", "0.5.3"), ["sqlparse/**/*.py"], "python3 -m pytest -q"),
    "qs": (
        NPM.format(
            "qs",
            "6.17.2",
            "tape@5.9.0 es-value-fixtures@1.7.1 for-each@0.3.5 has-bigints@1.1.0 has-override-mistake@1.0.1 has-proto@1.2.0 "
            "has-property-descriptors@1.0.2 has-symbols@1.1.0 iconv-lite@0.5.2 mock-property@1.1.0 object-inspect@1.13.4 safer-buffer@2.1.2",
        ),
        ["lib/*.js"],
        "node_modules/.bin/tape 'test/*.js'",
    ),
    "fast-uri": (
        NPM.format("fast-uri", "4.2.4", "tape@5.9.0 ajv@8.17.1"),
        ["index.js", "lib/*.js"],
        "node_modules/.bin/tape 'test/*.test.js'",
    ),
    "humanize": (GO.format("github.com/dustin/go-humanize", "v1.0.1"), ["**/*.go"], "go test ./..."),
    "semver": (GO.format("github.com/Masterminds/semver/v3", "v3.3.1"), ["*.go"], "go test ./..."),
}


def swap(*pairs: tuple[str, str]) -> Mutation:
    table = dict(pairs)
    pattern = "|".join(rf"\b{old}\b" if old.isalpha() else re.escape(old) for old in table)
    return lambda line, names: [line[: m.start()] + table[m[0]] + line[m.end() :] for m in re.finditer(pattern, line)]


def sub(pattern: str, replace: Callable[[re.Match[str]], str]) -> Mutation:
    return lambda line, names: [line[: m.start()] + replace(m) + line[m.end() :] for m in re.finditer(pattern, line)]


def wrong_variable(line: str, names: list[str]) -> list[str]:
    return [
        line[: m.start()] + other + line[m.end() :]
        for m in re.finditer(r"(?<![.\w'\"])[a-z]\w*\b(?![('\"]| :?= )", line)
        if m[0] in names
        for other in names
        if other != m[0]
    ]


# Small edits can undo the first six kinds, and the last three only where other lines show what was lost.
KINDS: dict[str, Mutation] = {
    "comparison": swap(
        (" < ", " <= "),
        (" <= ", " < "),
        (" > ", " >= "),
        (" >= ", " > "),
        (" == ", " != "),
        (" != ", " == "),
        (" === ", " !== "),
        (" !== ", " === "),
    ),
    "arithmetic": swap((" + ", " - "), (" - ", " + "), (" * ", " + "), (" / ", " * "), (" += ", " -= ")),
    "logic": swap(
        (" and ", " or "),
        (" or ", " and "),
        (" && ", " || "),
        (" || ", " && "),
        ("True", "False"),
        ("False", "True"),
        ("true", "false"),
        ("false", "true"),
    ),
    "negation": sub(r"\bnot |!(?=[\w(])", lambda m: ""),
    "number": sub(r"(?<![\w.'\"%{\\-])\d+(?![\w.'\"}])", lambda m: str(int(m[0]) + 1)),
    "variable": wrong_variable,
    "lost call": sub(r"\.\w+\(\)|(?<=[ (])(?<!func )(?<!def )(?<!function )[\w.]+\((\w+)\)", lambda m: m[1] or ""),
    "lost clause": sub(r" (and|or|&&|\|\|) [^:&|{()]+?(?=:$| \{$|\) \{$)", lambda m: ""),
    "lost argument": sub(r"(?<=\w), [\w.]+(?=\))", lambda m: ""),
}
UNBUILT = re.compile(r"build failed|SyntaxError|ERROR collecting|ImportError")


def code_lines(lines: list[str]) -> Iterator[int]:
    """Yield the indexes of the indented lines that are neither comments nor docstrings."""
    quoted = False
    for i, line in enumerate(lines):
        quotes = line.count('"""')
        if not quoted and not quotes and line[:1] in " \t" and not re.match(r"\s*(#|//|/?\*|$)", line):
            yield i
        quoted ^= quotes % 2 == 1


def candidates(folder: Path, globs: list[str]) -> dict[str, list[Record]]:
    """Return every possible fault, by kind."""
    found: dict[str, list[Record]] = {kind: [] for kind in KINDS}
    for path in sorted({path for glob in globs for path in folder.glob(glob) if "test" not in path.name}):
        lines = path.read_text().split("\n")
        for i in code_lines(lines):
            names = sorted(
                set(re.findall(r"(?m)^\s*(?:var |let |const )?([a-z]\w*) :?= ", "\n".join(lines[max(i - 8, 0) : i])))
            )
            for kind, mutate in KINDS.items():
                found[kind] += [
                    {"kind": kind, "path": str(path.relative_to(folder)), "line": i + 1, "was": lines[i], "now": now}
                    for now in mutate(lines[i], names)
                ]
    return found


@contextlib.contextmanager
def injected(work: Path, fault: Record) -> Iterator[Path]:
    """Yield a copy of the fault's package that has the fault."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, clean = Path(scratch) / "project", work / fault["package"]
        shutil.copytree(clean, folder, ignore=shutil.ignore_patterns("node_modules", "__pycache__"))
        if (clean / "node_modules").exists():
            (folder / "node_modules").symlink_to(clean / "node_modules")
        lines = (folder / fault["path"]).read_text().split("\n")
        lines[fault["line"] - 1] = fault["now"]
        (folder / fault["path"]).write_text("\n".join(lines))
        yield folder


def fetch(work: Path, package: str) -> Path:
    command, _, suite = PACKAGES[package]
    folder = work / package
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=work) as scratch:
            ok, output = runner.shell(f"{command} && {suite}", scratch, 300)
            if not ok:
                raise SystemExit(f"{package} cannot be fetched, or fails its own tests:\n{output[-2000:]}")
            shutil.copytree(scratch, folder, symlinks=True)
    return folder


def inject(args: Args, package: str, number: int) -> Record:
    """Draw faults until one builds and fails the suite. Kinds take turns, so that all get a share."""
    _, globs, suite = PACKAGES[package]
    rng = random.Random(f"{SEEDS[args.half]} {package} {number}")
    found = candidates(fetch(args.work, package), globs)
    turn = list(PACKAGES).index(package) * PER_PACKAGE + number
    for attempt in range(200):
        pool = found[list(KINDS)[(turn + attempt // 5) % len(KINDS)]]
        if not pool:
            continue
        fault = {"package": package, **rng.choice(pool)}
        with injected(args.work, fault) as folder:
            passed, output = runner.shell(suite, folder, 30)
        if not passed and re.search(r"FAIL|not ok|Error", output) and not UNBUILT.search(output):
            return {**fault, "output": output.replace(str(folder), "<folder>")}
    raise SystemExit(f"no fault in {package} is noticed by its tests")


def locate(args: Args, fault: Record) -> Record:
    with injected(args.work, fault) as folder:
        listed = subprocess.run(
            [args.suspects, TASK, PACKAGES[fault["package"]][2]],
            cwd=folder,
            check=True,
            text=True,
            capture_output=True,
            input=fault["output"].replace("<folder>", str(folder)),
        ).stdout
    places = [json.loads(line) for line in listed.splitlines()]
    # The parts of a long definition count as one suspect.
    definitions = list(dict.fromkeys((p["Path"], p["Parent"], p["Name"] or p["First"]) for p in places))
    ranks = [
        definitions.index((p["Path"], p["Parent"], p["Name"] or p["First"])) + 1
        for p in places
        if p["Path"] == fault["path"] and p["First"] <= fault["line"] <= p["Last"]
    ]
    return {
        "passed": min(ranks, default=99) <= 3,
        "rank": min(ranks, default=None),
        "at": f"{fault['path']}:{fault['line']}",
    }


def fix(args: Args, fault: Record) -> Record:
    suite = PACKAGES[fault["package"]][2]
    with injected(args.work, fault) as folder:
        result = runner.pipit(args, folder, TASK, "--verify", suite, "--max-time", "60s")
        passed = result["status"] == "done" and runner.shell(suite, folder)[0]
        diff = runner.diff(args.work / fault["package"], folder, {fault["path"], *result["files_changed"]})
    return {**runner.outcome(result, passed), "kind": fault["kind"], "original": diff == "", "diff": diff + "\n"}


def main() -> None:
    parser = runner.arguments(__doc__)
    parser.add_argument("half", choices=["tune", "held"])
    parser.add_argument("step", choices=["inject", "locate", "fix"])
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir()) / "pipit-faults",
        help="where packages and faults are kept",
    )
    parser.add_argument("--suspects", default="suspects")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    faults = args.work / f"{args.half}.jsonl"
    if args.step == "inject":
        args.results = faults
        runner.each(
            args,
            {f"{package}-{n}": (package, n) for n in range(PER_PACKAGE) for package in PACKAGES},
            lambda case: inject(args, *case),
        )
        return
    cases = {fault["name"]: fault for fault in map(json.loads, faults.read_text().splitlines())}
    results = runner.each(args, cases, lambda fault: {"locate": locate, "fix": fix}[args.step](args, fault))
    print(f"{sum(result['passed'] for result in results)} of {len(results)}")


if __name__ == "__main__":
    main()
