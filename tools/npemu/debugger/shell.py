"""Where commands come from: a terminal with history and completion, or a script."""

import cmd
import os
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from inspect import cleandoc
from pathlib import Path

from npemu.debugger.arguments import abbreviated, split_quoted, unquoted
from npemu.debugger.control import Control
from npemu.debugger.inspecting import TOPICS, InspectingCommands
from npemu.debugger.running import RunningCommands
from npemu.debugger.scope import TIERS, Scope
from npemu.debugger.views import say, show_position
from npemu.errors import UsageError
from npemu.files import read_text
from npemu.render.terminal.page import Page

PROMPT = "(npemu) "
HISTORY_LINES = 1000
DEEPEST_SOURCE = 16
ALIASES = {"b": "break", "bt": "backtrace", "c": "continue", "d": "delete", "f": "frame", "h": "help"}
ALIASES |= {"i": "info", "l": "list", "n": "next", "p": "print", "q": "quit", "r": "run", "s": "step"}
ALIASES |= {"si": "stepi", "rc": "reverse-continue", "rn": "reverse-next", "rs": "reverse-step"}
ALIASES |= {"rsi": "reverse-stepi", "t": "thread", "where": "backtrace", "exit": "quit", "ni": "stepi"}

_COMMAND = re.compile(r"([A-Za-z][A-Za-z-]*|\S+)\s*(.*)", re.DOTALL)
_REPEATED = ("continue", "step", "stepi", "next", "finish", "cycle", "print", "info", "up", "down")


class Interpreter(RunningCommands):
    """Runs lines of text. A command is a method `do_NAME`, whose docstring is its usage and its help."""

    def __init__(self, control: Control, page: Page) -> None:
        super().__init__(control, page)
        self.done = False
        self.again = ""
        """What an empty line does at the terminal."""
        self._nesting = 0

    @classmethod
    def names(cls) -> list[str]:
        """In the order of definition, which is that of the help."""
        methods = (name for each in (RunningCommands, InspectingCommands, cls) for name in vars(each))
        return [name[3:].replace("_", "-") for name in methods if name.startswith("do_")]

    def resolve(self, word: str) -> str:
        return ALIASES.get(word) or abbreviated(word, self.names(), "command")

    def method(self, name: str) -> Callable[[str], None]:
        method: Callable[[str], None] = getattr(self, f"do_{name.replace('-', '_')}")
        return method

    def greet(self) -> None:
        self.page.line((f"Debugging {self.control.prepared.title}.", "bold"), " `help` lists the commands.")
        show_position(self.page, self.control)

    def execute(self, line: str) -> None:
        match = _COMMAND.fullmatch(line.replace("\t", " ").strip())
        if match is None or match[1].startswith(("#", "//")):
            return
        self.again = ""
        name = self.resolve(match[1].lower())
        quoted, rest = split_quoted(f" {match[2]}")
        with self._deferring_ctrl_c():
            self.method(name)((quoted + re.sub(r"\s+(#|//)(\s.*)?$", "", rest)).strip())
        if name in ("list", "x"):
            self.again = name
        elif name in _REPEATED or name.startswith("reverse-"):
            self.again = line

    def run_script(self, name: str, lines: Iterable[str]) -> None:
        """Echo and run each line. The first that fails ends the script, and so does Ctrl-C."""
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            self.page.line((PROMPT, "dim"), (line.strip(), "bold"))
            try:
                self.execute(line)
            except UsageError as error:
                raise UsageError(f"{name}:{number}: {error}") from None
            sys.stdout.flush()  # a program at the other end of a pipe may be waiting for the answer
            if self.control.timeline.interrupted:
                raise KeyboardInterrupt
            if self.done:
                return

    def do_help(self, text: str) -> None:
        """help [COMMAND]
        List the commands, or explain one.
        """
        for name in [self.resolve(text.split()[0].lower())] if text else self.names():
            usage, summary, *more = cleandoc(self.method(name).__doc__ or "\n-").split("\n")
            short = [alias for alias, full in ALIASES.items() if full == name]
            if text:
                self.page.line((usage, "bold"), f"  (also {', '.join(short)})" if short else "")
                say(self.page, "\n".join([summary, *more]))
            else:
                self.page.line((", ".join([name, *short[:1]]).ljust(22), "bold"), summary)
        if not text:
            self.page.line("Any clear prefix will do, Tab completes, and an empty line repeats.")

    def do_source(self, text: str) -> None:
        """source FILE
        Run the commands in a file.
        """
        if not text:
            raise UsageError("name a file of commands")
        if self._nesting >= DEEPEST_SOURCE:
            raise UsageError(f"scripts are nested {DEEPEST_SOURCE} deep; does one source itself?")
        self._nesting += 1
        try:
            self.run_script(text, read_text(os.path.expanduser(unquoted(text))).split("\n"))
        finally:
            self._nesting -= 1

    def do_quit(self, _: str) -> None:
        """quit
        Leave. So does Ctrl-D.
        """
        self.done = True

    def completions(self, before: str, word: str) -> list[str]:
        """What `word` may become, after the text `before` it. The emulator is not asked."""
        match = _COMMAND.fullmatch(before.strip())
        try:
            choices = self._arguments(self.resolve(match[1].lower())) if match else self.names()
        except UsageError:
            return []
        return sorted({choice for choice in choices if choice.startswith(word)})

    def _arguments(self, command: str) -> list[str]:
        code = self.control.code
        registers = [symbol.name for symbol in code.image.registers]
        memories = [f"{tier}:" for tier in (*TIERS, "local")]
        memories += [
            name for name, *_ in Scope(self.control.timeline, code.image, self.control.focus).regions()
        ]
        places = [f"{label}#" for label in code.image.labels] + [f"{name}:" for name in code.names.values()]
        places += [macro for macro in code.macros if not macro.startswith("_")]
        if command in ("break", "tbreak"):
            return [*places, "cycle", "me", "thread", "if"]
        choices = {"help": self.names(), "info": list(TOPICS), "list": places, "disassemble": places}
        choices |= {"print": registers, "display": registers, "watch": registers + memories, "x": memories}
        return choices.get(command, [])

    @contextmanager
    def _deferring_ctrl_c(self) -> Iterator[None]:
        """An exception in the middle of a request would leave half a reply in the emulator's socket."""
        timeline = self.control.timeline
        timeline.interrupted = False
        ignored = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
        if ignored or threading.current_thread() is not threading.main_thread():
            yield
            return
        previous = signal.signal(signal.SIGINT, lambda *_: setattr(timeline, "interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, previous)


class Terminal(cmd.Cmd):
    """The prompt. A mistake or Ctrl-C comes back to it."""

    prompt = PROMPT

    def __init__(self, interpreter: Interpreter) -> None:
        super().__init__()
        self._interpreter = interpreter
        self._matches: list[str] = []

    def converse(self) -> None:
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with _history():
                while not self._interpreter.done:
                    try:
                        self.cmdloop()
                    except KeyboardInterrupt:
                        print()
        finally:
            signal.signal(signal.SIGINT, previous)

    def onecmd(self, line: str) -> bool:
        interpreter = self._interpreter
        if line == "EOF":
            line = "quit"
            print(line)
        try:
            interpreter.execute(line.strip() or interpreter.again)
        except UsageError as error:
            say(interpreter.page, f"error: {error}", "red")
        return interpreter.done

    def complete(self, text: str, state: int) -> str | None:  # type: ignore[override]
        import readline

        if state == 0:
            before = readline.get_line_buffer()[: readline.get_begidx()]
            found = self._interpreter.completions(before, text)
            self._matches = [each if each.endswith(":") else f"{each} " for each in found]
        return self._matches[state] if state < len(self._matches) else None


@contextmanager
def _history() -> Iterator[None]:
    """Line editing, with history kept between runs. Either may be unavailable, and is then done without."""
    try:
        import readline
    except ImportError:
        yield
        return
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    path = Path(state, "npemu", "debug-history")
    readline.set_completer_delims(" \t()+*&|^=<>!~")
    readline.set_history_length(HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(path)
    try:
        yield
    finally:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            readline.write_history_file(path)
