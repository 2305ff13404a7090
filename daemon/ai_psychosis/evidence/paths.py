"""What a path is to the project. Only its spelling is looked at, never the disk."""

import re

CODE, SETTINGS, NOTHING = "code", "settings", "nothing"

_NOTES_ENDINGS = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".txt", ".org", ".gitignore")
_SCRATCH_ENDINGS = (".log", ".out", ".tmp", ".bak", ".orig", ".patch", ".diff", ".pid", ".example")
_NOTES_NAMES = ("readme", "changelog", "license", "notes", "todo", "authors", "commit_msg")
_BUILD_FILES = ("requirements", "constraints", "cmakelists")  # these end in .txt too
_SCRATCH_FOLDERS = frozenset({".git", "tmp", "temp", ".tmp", "scratch", "node_modules", "coverage"})


def resolved(path: str, folder: str = "") -> str:
    """With forward slashes, in lower case, and without dots. A drive is written as in Git Bash."""
    path = re.sub(r"^([a-z]):", r"/\1", path[:1000].replace("\\", "/").lower())
    if folder and not path.startswith(("/", "~", "$")):
        path = f"{resolved(folder)}/{path}"
    parts: list[str] = []
    for part in path.split("/"):
        if part == "..":
            parts = parts[:-1]
        elif part not in ("", "."):
            parts.append(part)
    return "/" * path.startswith("/") + "/".join(parts)


def within(path: str, project: str) -> str | None:
    """The rest of a resolved path below the project, or None if it lies elsewhere."""
    root = resolved(project).rstrip("/")
    if not root:
        return path.lstrip("/")
    return path[len(root) + 1 :] if f"{path}/".startswith(f"{root}/") else None


def is_other_worktree(path: str, project: str) -> bool:
    """People put them in a folder of that name, or beside the project as `project-branch`."""
    if (rest := within(path, project)) is not None:
        return "worktree" in rest.rpartition("/")[0]
    return "worktree" in path or path.startswith(f"{resolved(project)}-")


def role(path: str, project: str) -> str:
    """Of a resolved path: CODE, a tool's SETTINGS, or NOTHING that a check could be about."""
    if not (rest := within(path, project)) or "$" in rest or is_other_worktree(path, project):
        return NOTHING
    *folders, name = rest.split("/")
    is_notes = name.endswith(_NOTES_ENDINGS) and not name.startswith(_BUILD_FILES)
    if is_notes or name in _NOTES_NAMES or name.endswith(_SCRATCH_ENDINGS):
        return NOTHING
    if not _SCRATCH_FOLDERS.isdisjoint(folders):
        return NOTHING
    return SETTINGS if rest.startswith(".") else CODE


def is_test(path: str) -> bool:
    return bool(re.search(r"(?:^|[/_.-])(?:tests?|specs?)(?:[/_.-]|$)|tests?\.\w+$", path))
