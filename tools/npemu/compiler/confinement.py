"""Keeping C inside the folders of an `asm.confined` block, as the assembler keeps microcode."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from npemu.asm.assembler import current_sandbox
from npemu.asm.sources import Sources


def is_confined() -> bool:
    return current_sandbox() is not None


def may_read(path: str) -> bool:
    sandbox = current_sandbox()
    return sandbox is None or Sources([], [os.fspath(root) for root in sandbox]).allows(path)


def only_permitted_files(folder: Path, headers: Iterable[Path]) -> list[str]:
    """Flags with which clang sees no file but those of the sandbox, of the `headers`, and of the `folder`.

    Whatever looks for another file, by whatever path, then finds none. The list is kept in `folder`.
    """
    if (sandbox := current_sandbox()) is None:
        return []
    own = (path for root in map(Path, sandbox) for path in (root, *root.rglob("*")) if may_read(str(path)))
    ours = (path for root in (folder, *headers) for path in root.rglob("*"))
    names = dict.fromkeys(os.path.abspath(path) for path in (*own, *ours) if path.is_file())
    roots = [{"type": "file", "name": name, "external-contents": name} for name in names]
    overlay = {"version": 0, "redirecting-with": "redirect-only", "roots": roots}
    (listing := folder / "files.json").write_bytes(os.fsencode(json.dumps(overlay, ensure_ascii=False)))
    return ["-ivfsoverlay", str(listing)]
