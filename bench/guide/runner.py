"""What the benchmarks share: running pipit on a case, and a file of results that lets a run resume."""

import argparse
import difflib
import json
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

Args = argparse.Namespace
Record = dict[str, Any]
Case = TypeVar("Case")


def arguments(doc: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=doc, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pipit", default="pipit")
    parser.add_argument("--flags", default="", help="for pipit, such as '--base-url http://127.0.0.1:8080'")
    parser.add_argument("--results", type=Path, help="a file of JSON lines; cases that it holds are not run again")
    parser.add_argument(
        "--for", dest="seconds", type=float, default=float("inf"), help="start no case after this many seconds"
    )
    parser.add_argument("--only", default="", help="run only the cases whose names hold this")
    return parser


def shell(command: str, folder: Path | str, timeout: int = 60) -> tuple[bool, str]:
    """Return whether command passes, and its output."""
    try:
        done = subprocess.run(
            ["timeout", "-k1", str(timeout), "bash", "-c", command],
            cwd=folder,
            text=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        )
    except OSError as error:
        return False, str(error)
    return done.returncode == 0, done.stdout


def pipit(args: Args, folder: Path, task: str, *flags: str) -> Record:
    """Run one task unattended, with settings and state of its own. Return pipit's JSON, with its log."""
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "XDG_CONFIG_HOME": home, "XDG_STATE_HOME": home}
        command = [args.pipit, "--auto", "--drive", "guided", *shlex.split(args.flags), *flags, "--", task]
        done = subprocess.run(
            command, cwd=folder, env=env, text=True, stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
    if not done.stdout:
        raise SystemExit(done.stderr)
    return {**json.loads(done.stdout), "log": done.stderr}


def source_of_fix(log: str) -> str:
    """Name what wrote the last patch that was tried: the model, or a small edit."""
    tries = [line for line in log.splitlines() if "try " in line and " at " in line]
    return "edit" if tries and "a small edit" in tries[-1] else "model"


def outcome(result: Record, passed: bool) -> Record:
    """Return what is kept of one of pipit's runs."""
    return {
        "passed": passed,
        "status": result["status"],
        "by": source_of_fix(result["log"]) if passed else None,
        "requests": result["tokens_used"]["requests"],
        "seconds": result["duration_seconds"],
        "log": result["log"],
    }


def diff(before: Path, after: Path, names: set[str]) -> str:
    """Return how the named files differ between two folders."""
    return "".join(
        line
        for name in sorted(names)
        if (before / name).is_file()
        for line in difflib.unified_diff(
            (before / name).read_text().splitlines(True), (after / name).read_text().splitlines(True), name, name, n=2
        )
    )


def each(args: Args, cases: dict[str, Case], run: Callable[[Case], Record]) -> list[Record]:
    """Run the cases, a dict by name, that have no result yet. Return all results."""
    results = []
    if args.results and args.results.exists():
        results = [json.loads(line) for line in args.results.read_text().splitlines()]
    deadline = time.monotonic() + args.seconds
    for name, case in cases.items():
        if args.only not in name or any(result["name"] == name for result in results) or time.monotonic() > deadline:
            continue
        result = {"name": name, **run(case)}
        results.append(result)
        print(*(f"{key}={value}" for key, value in result.items() if "\n" not in str(value)), flush=True)
        if args.results:
            with args.results.open("a") as file:
                print(json.dumps(result), file=file)
    return results
