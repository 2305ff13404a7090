# shellcheck shell=sh
# tell EVENT WORDS: a line for the person, before there is any Python. WORDS are escaped for JSON.

tell() {
    [ -n "$2" ] || return 0
    printf '{"systemMessage": "Interaction Awareness: %s"' "$2"
    # Codex, which sets PLUGIN_ROOT, may have inherited the entry point.
    front_end=$CLAUDE_CODE_ENTRYPOINT
    [ "$PLUGIN_ROOT" = "$CLAUDE_PLUGIN_ROOT" ] && front_end=
    case $front_end in claude-vscode* | claude-desktop*) # these never show that
        printf ', "hookSpecificOutput": {"hookEventName": "%s", "additionalContext": "%s %s"}' \
            "$1" "Pass this line from the Interaction Awareness plugin on to the person, once:" "$2"
        ;;
    esac
    printf '}\n'
}
