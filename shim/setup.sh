# shellcheck shell=sh
# On SessionStart: if the plugin has no Python environment, or an outdated one, start building it.
# Installed from the marketplace, nothing else has fetched its dependencies.

umask 077
IFS= read -r payload # at once, since the client minds a closed pipe
root=$CLAUDE_PLUGIN_ROOT
data=$CLAUDE_PLUGIN_DATA
[ -z "$AI_PSYCHOSIS_PYTHON" ] && [ -n "$data" ] || exit 0

python=
[ -r "$data/python" ] && IFS= read -r python <"$data/python"
# `ai-psychosisd install` recorded an interpreter that is the person's own to look after.
case $python in *[/\\]setup[/\\]env-*) ;; *) [ -x "$python" ] && exit 0 ;; esac

[ -d "$data/setup" ] && printf '%s\n' "$root" >"$data/setup/root"
model=$root/daemon/ai_psychosis/detect/model
lock_id=$(cat "$root"/requirements.txt "$root"/requirements-model.txt "$model"/release.py "$model"/*/adapter.npz | cksum)
lock_id=${lock_id%% *}
[ -x "$python" ] && [ -f "$data/setup/env-$lock_id/ready" ] && exit 0

payload=$payload$(cat)
# shellcheck source=shim/tell.sh
. "$root/shim/tell.sh"
tell_once() {
    [ -f "$data/setup/told-$1" ] && return
    mkdir -p "$data/setup" && : >"$data/setup/told-$1" && tell SessionStart "$2"
}

case $AI_PSYCHOSIS_NO_SETUP in '' | 0) ;; *)
    [ -x "$python" ] || tell_once forbidden "its rules for the assistant are on, but alerts and reports need a Python environment, and AI_PSYCHOSIS_NO_SETUP forbids building one. Unset it, or set AI_PSYCHOSIS_PYTHON."
    exit 0
    ;;
esac

# Without the developer tools, running macOS's python3 opens a dialog that offers to install them.
is_apples_stub() {
    [ "$(command -v "$1")" = /usr/bin/python3 ] && command -v xcode-select >/dev/null &&
        ! xcode-select -p >/dev/null
}

# A project's .python-version or uv.toml must have no say in what is installed.
cd / || exit 0
# Each is tried by running it: a pyenv shim or the Windows Store's stub is there, yet fails.
for candidate in python3 python py python3.14 python3.13 python3.12 python3.11 python3.10; do
    is_apples_stub "$candidate" && continue
    words=$(printf %s "$payload" | "$candidate" -I "$root/shim/first_run.py" "$data" "env-$lock_id") || continue
    tell SessionStart "$words"
    exit 0
done
tell_once no-python "its rules for the assistant are on, but alerts and reports need Python 3.10 or newer, and none was found. Install one, then start a new session."
