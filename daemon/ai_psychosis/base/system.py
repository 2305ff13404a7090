"""Locks and detached processes, the same on every platform. `link` has the other differences.

First-run set-up imports this under Python 3.9, so it uses no newer syntax.
"""

import os
import sys
import time

BINARY = getattr(os, "O_BINARY", 0)
NON_BLOCKING = getattr(os, "O_NONBLOCK", 0)

if sys.platform == "win32":
    import msvcrt

    CAN_HAND_ON_LOCK = False

    def try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:  # which error it is depends on the C runtime
            return False
        return True

    def unlock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

    def private_temp_dir() -> str:
        folder = os.path.join(os.environ.get("TEMP", "."), "ai-psychosis")
        os.makedirs(folder, exist_ok=True)
        return folder

    def spawn_detached(argv: list[str], environment: dict[str, str], stdin: "int | None") -> None:
        import subprocess

        # With DETACHED_PROCESS, a venv's redirector would open a console window for its child.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        null = subprocess.DEVNULL
        folder = os.path.dirname(argv[0])
        subprocess.Popen(
            argv,
            stdin=null if stdin is None else stdin,
            stdout=null,
            stderr=null,
            env=environment,
            cwd=folder,
            creationflags=flags,
        )

    def forbid_core_dumps() -> None:
        pass

    def signal_on_removal(folder: str) -> None:
        pass

else:
    import fcntl

    CAN_HAND_ON_LOCK = True

    def try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)

    def private_temp_dir() -> str:
        from ..link import unix

        folder = unix.runtime_dir()
        os.makedirs(folder, 0o700, exist_ok=True)
        unix.check_private(folder)
        return folder

    def spawn_detached(argv: list[str], environment: dict[str, str], stdin: "int | None") -> None:
        """Start `argv` with `stdin`, a lock or a pipe, and no other descriptor of ours."""
        # Two forks: on a timeout the client kills a hook's children, even in a new session.
        if child := os.fork():
            os.waitpid(child, 0)
            return
        try:
            os.setsid()
            if not os.fork():
                os.chdir("/")
                null = os.open(os.devnull, os.O_RDWR)
                os.dup2(null if stdin is None else stdin, 0)
                os.dup2(null, 1)
                os.dup2(null, 2)
                os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
                os.execve(argv[0], argv, environment)
        finally:
            os._exit(0)

    def forbid_core_dumps() -> None:
        """A core dump would put prompts on disk."""
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def signal_on_removal(folder: str) -> None:
        """Have SIGIO sent when an entry leaves `folder`. Only Linux can; no polling is needed."""
        if sys.platform != "linux":
            return
        try:
            watched = fcntl.DN_DELETE | fcntl.DN_RENAME | fcntl.DN_MULTISHOT
            fcntl.fcntl(os.open(folder, os.O_RDONLY), fcntl.F_NOTIFY, watched)
        except OSError:
            pass  # the daemon then notices at its next request


def open_lock(path: str) -> int:
    return os.open(path, os.O_RDWR | os.O_CREAT, 0o600)


def take_lock(path: str, wait_s: float = 0) -> "int | None":
    """The descriptor that holds the lock, or None if another process has it."""
    lock = open_lock(path)
    deadline = time.monotonic() + wait_s
    while not try_lock(lock):
        if time.monotonic() >= deadline:
            os.close(lock)
            return None
        time.sleep(0.01)
    return lock
