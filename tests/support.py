"""What the tests share: where things are, how to run the programs, and when to skip."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
DATA = SOURCE / "tests" / "data"
BUILD = Path(os.environ.get("MLFILT_BUILD", SOURCE / "build")).resolve()
CORPUS = Path(os.environ.get("MLFILT_CORPUS", SOURCE.parent / "shared" / "corpus"))
MLFILT, MLMAP, MLANNOTATE = (str(BUILD / name) for name in ("mlfilt", "mlmap", "mlannotate"))
# The sanitizers reserve terabytes of address space, so `ulimit -v` cannot be used with them.
SANITIZED = b"__asan_init" in Path(MLFILT).read_bytes()
# For perf record with call chains.  Some kernels refuse other users than root the kernel's frames.
PERMITTED_FRAMES = [] if os.geteuid() == 0 else ["--all-user", "--user-callchains"]
# make quick leaves out every test that needs a tool.
QUICK = "MLFILT_QUICK" in os.environ
LEFT_OUT = "left out by make quick"


def scratch():
    """A new folder that is removed when the run ends."""
    folder = Path(tempfile.mkdtemp(prefix="mlfilt-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


EMPTY = scratch()


def run(*command, stdin=b"", cwd=EMPTY, status=0, env=None, timeout=300):
    """Run COMMAND and check its exit status, unless STATUS is None.  Output is bytes."""
    done = subprocess.run(
        [part if isinstance(part, bytes) else str(part) for part in command],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        timeout=timeout,
    )
    errors = done.stderr.decode(errors="replace")
    assert "Sanitizer" not in errors and "runtime error:" not in errors, errors
    assert status in (None, done.returncode), f"{command} gave {done.returncode}: {errors}"
    return done


def shell(commands, cwd, *prefix, **env):
    """What COMMANDS print in bash; all must succeed."""
    # Not pipes, which perf would use in place of perf.data.
    out = scratch() / "out"
    bash = ["bash", "-eo", "pipefail", "-c", f'exec </dev/null >"$1"; {commands}', "bash", out]
    run(*prefix, *bash, cwd=cwd, env={"MAKEFLAGS": "", **env}, timeout=1800)
    return out.read_text()


def mlfilt(text, *arguments, **options):
    """The filter's output for TEXT, as str or bytes like TEXT."""
    out = run(MLFILT, *arguments, stdin=text, **options).stdout
    return out.decode() if isinstance(text, str) else out


def write(folder, name, content):
    path = Path(folder) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@functools.cache
def perf_records():
    command = ["perf", "record", "-N", "-o", scratch() / "perf.data", "-e", "cpu-clock", "true"]
    return run(*command, status=None).returncode == 0


def needs(*tools):
    """Skip a test or class, visibly, unless these programs are on PATH and perf can record."""
    if QUICK:
        return unittest.skip(LEFT_OUT)
    missing = [tool for tool in tools if not shutil.which(tool)]
    if not missing and "perf" in tools and not perf_records():
        missing = ["permission for perf record"]
    return unittest.skipIf(missing, "missing " + ", ".join(map(str, missing)))
