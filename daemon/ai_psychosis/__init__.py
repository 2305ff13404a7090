"""Interaction Awareness. Every hook imports this, so it loads nothing."""

import sys

# Modules that have moved still import under their old names.
MOVED = {
    "commands": "service.commands",
    "config_file": "config.reader",
    "counting": "service.counting",
    "detect.evidence": "detect.rules.evidence",
    "detect.pack": "detect.rules.pack",
    "detect.pattern": "detect.rules.pattern",
    "detect.signals": "signals",
    "detect.words": "detect.rules.words",
    "doctor": "cli.doctor",
    "fallback": "hook.fallback",
    "host.trial": "cli.trial",
    "link.forward": "hook",
    "log": "store.log",
    "notices": "service.notices",
    "replay": "cli.replay",
    "snooze": "service.snooze",
    "status": "service.status",
    "statusline": "hook.statusline",
    "store.files": "base.files",
    "store.memo": "config.memo",
    "system": "base.system",
    "text": "base.text",
}


class _OldNames:
    """The last of Python's finders, so it is asked only about a module that no other has found."""

    def find_spec(self, name: str, *_: object) -> object:
        package, _dot, old_name = name.partition(".")
        if package != __name__ or old_name not in MOVED:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: object) -> None:
        """None asks for the usual empty module, which `exec_module` then replaces."""

    def exec_module(self, placeholder: object) -> None:
        from importlib import import_module

        name = vars(placeholder)["__name__"]
        sys.modules[name] = import_module(f"{__name__}.{MOVED[name.partition('.')[2]]}")


sys.meta_path.append(_OldNames())  # type: ignore[arg-type]
