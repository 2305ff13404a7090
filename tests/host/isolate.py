"""Run a command with loopback as its only network, and its temporary files in memory.

A disk that is busy with the clients' installs can put a hook's answer off to the next hook, and
these tests say which hook answers. `tests/hooks/test_slow_disk.py` has the slow disk.
"""

import os
import shutil
import subprocess
import sys
import tempfile

if __name__ == "__main__":
    unshare, ip = shutil.which("unshare"), shutil.which("ip", path=f"{os.defpath}:/usr/sbin:/sbin")
    if not unshare or not ip:
        sys.exit("These tests need `unshare` and `ip` (util-linux and iproute2).")
    flags = "-nm" if os.geteuid() == 0 else "-rnm"
    script = '"$0" link set lo up && mount -t tmpfs -o mode=700 tmpfs "$TMPDIR" && exec "$@"'
    with tempfile.TemporaryDirectory() as scratch:
        argv = [unshare, flags, "sh", "-c", script, ip, *sys.argv[1:]]
        sys.exit(subprocess.call(argv, env=os.environ | {"TMPDIR": scratch}))
