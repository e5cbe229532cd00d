"""Get the corpora that project.yml lists, and verify them.

`spacy project assets` reports success after a failed download or a wrong checksum. This does not.
"""

import argparse
import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import srsly

TIMEOUT_SECONDS = 60
MOST_LISTED = 12


@dataclass(frozen=True)
class Asset:
    dest: Path
    url: str
    checksum: str

    @property
    def corpus(self) -> str:
        return self.dest.parent.name

    def check(self, content: bytes) -> None:
        found = hashlib.md5(content, usedforsecurity=False).hexdigest()
        if found != self.checksum:
            raise ValueError(f"its MD5 checksum is {found}, and should be {self.checksum}")


def listed_assets() -> Iterator[Asset]:
    project = srsly.read_yaml("project.yml")
    for item in project["assets"]:
        yield Asset(Path(item["dest"]), item["url"], item["checksum"])
    for folder in project["asset_folders"]:
        for line in Path(folder["checksums"]).read_text(encoding="utf-8").splitlines():
            checksum, name = line.split()
            yield Asset(Path(folder["dest"], name), f"{folder['url']}/{name}", checksum)


def fetch(assets: list[Asset], mirror: str) -> None:
    """Verify the files that are here and get the others. Exit at the first that fails."""
    missing = [asset for asset in assets if not asset.dest.exists()]
    for asset in assets:
        if asset not in missing:
            _verify(asset)
    for index, asset in enumerate(missing):
        source = Path(mirror, asset.corpus, asset.dest.name).expanduser() if mirror else asset.url
        print(f"Getting {asset.dest}", flush=True)
        try:
            content = _read(source)
            asset.check(content)
        except (OSError, HTTPException, ValueError) as error:
            sys.exit(f"Cannot get {source}: {error}\n\n{_instructions(missing[index:])}")
        asset.dest.parent.mkdir(parents=True, exist_ok=True)
        draft = asset.dest.with_name(f".{asset.dest.name}.part")
        draft.write_bytes(content)
        draft.replace(asset.dest)
    print(f"Verified {len(assets)} files.")


def _verify(asset: Asset) -> None:
    try:
        asset.check(asset.dest.read_bytes())
    except (OSError, ValueError) as error:
        sys.exit(
            f"{asset.dest} is damaged or is another file: {error}.\n"
            f"Delete it and run this again, or replace it with {asset.url}"
        )


def _read(source: Path | str) -> bytes:
    if isinstance(source, Path):
        return source.read_bytes()
    with urlopen(source, timeout=TIMEOUT_SECONDS) as response:
        return response.read()


def _instructions(missing: list[Asset]) -> str:
    lines = ["Download these files yourself, leave them as they are, and run this again:"]
    lines += [f"  {asset.url}\n    to {asset.dest}" for asset in missing[:MOST_LISTED]]
    if len(missing) > MOST_LISTED:
        lines.append(f"  and {len(missing) - MOST_LISTED} more that project.yml lists.")
    example = Path("FOLDER", missing[0].corpus, missing[0].dest.name)
    lines.append(f"Or keep them as {example}, and add `. --vars.mirror FOLDER` to the command.")
    return "\n".join(lines)


def main() -> None:
    assets = list(listed_assets())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", choices=sorted({asset.corpus for asset in assets}))
    parser.add_argument("--mirror", default="", help="copy from MIRROR/CORPUS/FILE; no download")
    arguments = parser.parse_args()
    # On Windows, `spacy project run` leaves the quotes around an argument.
    mirror = arguments.mirror.strip('"')
    fetch([asset for asset in assets if asset.corpus in arguments.corpora], mirror)


if __name__ == "__main__":
    main()
