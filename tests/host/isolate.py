"""Run a command in a network namespace that has only loopback."""

import os
import shutil
import sys

if __name__ == "__main__":
    unshare, ip = shutil.which("unshare"), shutil.which("ip", path=f"{os.defpath}:/usr/sbin:/sbin")
    if not unshare or not ip:
        sys.exit("These tests need `unshare` and `ip` (util-linux and iproute2).")
    flags = "-n" if os.geteuid() == 0 else "-rn"
    script = '"$0" link set lo up && exec "$@"'
    os.execv(unshare, [unshare, flags, "sh", "-c", script, ip, *sys.argv[1:]])
