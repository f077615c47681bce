"""What the `asm` and `disasm` commands do."""

from pathlib import Path
from typing import Unpack

from npemu.asm.assembler import Options, assemble
from npemu.asm.container import is_image, load_image, save_image
from npemu.asm.disasm.views import disassemble, listing
from npemu.asm.image import Image
from npemu.errors import UsageError
from npemu.files import StrPath, write_whole
from npemu.guard import guarded, will_write


@guarded()
def assemble_file(
    source: StrPath,
    *,
    output: StrPath | None = None,
    raw: bool = False,
    listing_path: StrPath | None = None,
    **options: Unpack[Options],
) -> Image:
    """Assemble a file, and write its image and listing where they are asked for. A failure writes nothing."""
    if is_image(source):
        raise UsageError(f"{source} is already an assembled image; `npemu disasm` shows it")
    image = assemble(source, **options)
    require_instructions(source, image)
    for path, option in ((output, "-o"), (listing_path, "--listing")):
        if path is not None:
            will_write(path, option)
    if output is not None:
        save_image(image, output, raw)
    if listing_path is not None:
        write_whole(listing_path, listing(image).encode())
    return image


def disassemble_file(path: StrPath, raw: bool = False) -> str:
    """Source that assembles to the words of an image file."""
    image = load_image(path, raw)
    require_instructions(path, image)
    return disassemble(image)


def require_instructions(path: StrPath, image: Image) -> None:
    if not image.words:
        module = Path(path).with_suffix(".py")
        hint = f"; if it holds an algorithm's macros, run {module}" if module.exists() else ""
        raise UsageError(f"{path} has no instructions{hint}")
