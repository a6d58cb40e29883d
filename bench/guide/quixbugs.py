#!/usr/bin/env python3
"""Has pipit fix the 40 Python programs of QuixBugs (Lin, Koppel, Chen and Solar-Lezama, 2017), in a minute each.

    git clone https://github.com/jkoppel/QuixBugs
    quixbugs.py QuixBugs

pipit gets one program, its test and the test's data, and never the corrected programs. It needs pytest.
"""

import ast
import shutil
import tempfile
from pathlib import Path

import runner
from runner import Args, Record

TASK = "The tests fail. Fix the bug."


def code(path: Path) -> list[str]:
    """Return a program without its layout, and without the strings that follow it."""
    return [ast.dump(node) for node in ast.parse(path.read_text()).body if not isinstance(node, ast.Expr)]


def fix(args: Args, name: str) -> Record:
    program, test = f"python_programs/{name}.py", f"python_testcases/test_{name}.py"
    helpers = ["conftest.py", "python_testcases/load_testdata.py", "python_testcases/node.py"]
    suite = f"python3 -m pytest -q {test}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for path in [program, test, f"json_testcases/{name}.json", *helpers]:
            if (args.checkout / path).exists():
                (folder / path).parent.mkdir(exist_ok=True)
                shutil.copy(args.checkout / path, folder / path)
        result = runner.pipit(args, folder, TASK, "--verify", suite, "--max-time", "60s")
        return {
            **runner.outcome(result, result["status"] == "done" and runner.shell(suite, folder)[0]),
            "reference": code(folder / program) == code(args.checkout / f"correct_{program}"),
            "diff": runner.diff(args.checkout, folder, set(result["files_changed"])) + "\n",
        }


def main() -> None:
    parser = runner.arguments(__doc__)
    parser.add_argument("checkout", type=Path)
    args = parser.parse_args()
    names = sorted(test.stem.removeprefix("test_") for test in args.checkout.glob("python_testcases/test_*.py"))
    if not names:
        parser.error(f"{args.checkout} has no python_testcases; name a checkout of QuixBugs")
    results = runner.each(args, {name: name for name in names}, lambda name: fix(args, name))
    print(f"{sum(result['passed'] for result in results)} of {len(results)}")


if __name__ == "__main__":
    main()
