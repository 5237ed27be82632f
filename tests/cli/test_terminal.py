"""A long run shows progress on a terminal only, and Ctrl-C ends it cleanly."""

import os
import pty
import select
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

from harness import JOB, LOCKSTEP, TIMEOUT, save


@contextmanager
def endless_run(stderr):
    call = [LOCKSTEP, "price", "job.yaml", "--paths", str(2**40), "--device", "cpu", "--threads", "1", "-o", "out"]
    with subprocess.Popen(call, stderr=stderr) as process:
        try:
            yield process
        finally:
            process.kill()


def test_progress_and_interrupt():
    save(JOB)
    save("old", "out")
    screen, terminal = pty.openpty()
    with endless_run(subprocess.PIPE) as piped, endless_run(terminal) as watched:
        # Five bars on the terminal show that the run that began before it has had time to draw one too.
        shown = b""
        while shown.count(b"%") < 5:
            assert select.select([screen], [], [], TIMEOUT)[0] and watched.poll() is None
            shown += os.read(screen, 4096)
        for process in (piped, watched):
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT) == 130
        assert piped.stderr.read() == b"lockstep: interrupted\n"
    os.close(screen)
    os.close(terminal)
    assert sorted(os.listdir()) == ["job.yaml", "out"] and Path("out").read_text() == "old"


def test_interrupt_while_reading_the_job():
    os.mkfifo("pipe")
    # Opening the pipe returns once the command has opened it too.
    with subprocess.Popen([LOCKSTEP, "price", "pipe"]) as process, open("pipe", "w"):
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 130
