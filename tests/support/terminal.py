"""Run a command on a real pseudo-terminal, and answer its prompts as a person would."""

import os
import select
import subprocess
from contextlib import suppress
from typing import NamedTuple

from tests.support.vaults import MUNIMENT


class Transcript(NamedTuple):
    returncode: int
    screen: str


def at_terminal(home, words, *answers, cwd=None, piped=None, check=True, program=(MUNIMENT,)):
    """Each answer is the text to wait for, and the line to type then. `piped` is a file to use as standard input."""
    ours, theirs = os.openpty()

    def sit_down():
        os.login_tty(theirs)
        if piped:
            os.dup2(os.open(piped, os.O_RDONLY), 0)
            os.set_inheritable(0, True)

    command = [*program, *map(str, words)]
    with subprocess.Popen(command, cwd=cwd, env=home.environment, preexec_fn=sit_down) as process:
        os.close(theirs)
        screen, answered, waiting = b"", 0, list(answers)
        with suppress(OSError):  # Linux reports the other side's closing as an error.
            while select.select([ours], [], [], 60)[0] and (chunk := os.read(ours, 65536)):
                screen += chunk
                if waiting and waiting[0][0].encode() in screen[answered:]:
                    os.write(ours, waiting.pop(0)[1].encode() + b"\n")
                    answered = len(screen)
        os.close(ours)
    text = screen.decode().replace("\r\n", "\n")
    assert not waiting, f"never asked {waiting[0][0]!r}:\n{text}"
    assert not check or process.returncode == 0, text
    return Transcript(process.returncode, text)
