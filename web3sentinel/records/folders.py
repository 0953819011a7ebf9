"""Make a folder for what we write."""

from pathlib import Path

OUR_FOLDER = ".web3sentinel"


def make_folder(folder: Path) -> None:
    """If it is inside a `.web3sentinel`, that ignores itself in git."""
    folder.mkdir(parents=True, exist_ok=True)
    for ours in (path for path in (folder, *folder.parents) if path.name == OUR_FOLDER):
        if not (ours / ".gitignore").exists():
            (ours / ".gitignore").write_text("*\n")
