#!/usr/bin/env python3
"""Runs the trivial tasks of tasks/ through pipit.

A task is a txtar archive. Its header gives the task, any --verify command, and
the check that judges it, which tries values that the visible tests do not.
"""

import re
import tempfile
from pathlib import Path

import runner


def load(path: Path) -> tuple[dict[str, str], dict[str, str]]:
    header, *rest = re.split(r"(?m)^-- (\S+) --\n", path.read_text())
    return dict(line.split(": ", 1) for line in header.splitlines() if line), dict(
        zip(rest[::2], rest[1::2], strict=True)
    )


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def run(args: runner.Args, path: Path) -> runner.Record:
    header, files = load(path)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write(folder, {name: text for name, text in files.items() if "hidden" not in name})
        result = runner.pipit(
            args,
            folder,
            header["task"],
            "--max-time",
            "40s",
            *(["--verify", header["verify"]] if "verify" in header else []),
        )
        changed = "".join((folder / name).read_text() for name in result["files_changed"] if (folder / name).exists())
        write(folder, {name: text for name, text in files.items() if "hidden" in name})
        passed, _ = runner.shell(header["check"], folder)
    claimed = result["status"] == "done" and "unchecked" not in result["response"]
    return {
        "passed": passed,
        "false_claim": claimed and not passed,
        "status": result["status"],
        "by": runner.source_of_fix(result["log"]),
        "requests": result["tokens_used"]["requests"],
        "seconds": result["duration_seconds"],
        "log": result["log"] + changed,
    }


def main() -> None:
    parser = runner.arguments(__doc__)
    parser.add_argument("half", choices=["tune", "held"])
    args = parser.parse_args()
    paths = sorted((Path(__file__).parent / "tasks" / args.half).glob("*.txtar"))
    results = runner.each(args, {path.stem: path for path in paths}, lambda path: run(args, path))
    print(
        f"{sum(r['passed'] for r in results)} of {len(results)} passed, with {sum(r['false_claim'] for r in results)} false claims"
    )


if __name__ == "__main__":
    main()
