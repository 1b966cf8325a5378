"""Fetching a public corpus once, into the user's cache, and checking it."""

import hashlib
import logging
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from isoword.corpus.sources import file_names
from isoword.errors import IsowordError

log = logging.getLogger(__name__)

TIMEOUT_S = 30


def fetch(url: str, sha256: str, *, folder: str | None = None) -> Path:
    """The local copy of `folder` in the zip or tar archive at `url`.

    `sha256` is that of the archive, or else `tree_checksum` of the folder, which stays the same when a
    server compresses the archive anew.
    """
    import pooch
    from filelock import FileLock

    sha256 = sha256.lower().removeprefix("sha256:")
    home = Path(pooch.os_cache("isoword")) / hashlib.sha256(f"{sha256} {folder}".encode()).hexdigest()[:16]
    corpus, record = home / "corpus", home / "checksum"
    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(home / "lock"):
            if record.exists() and corpus.is_dir() and record.read_text() == tree_checksum(corpus):
                return corpus
            with tempfile.TemporaryDirectory(dir=home) as scratch:
                log.info("Downloading %s to %s", url, corpus)
                archive = Path(scratch, "archive")
                pooch.HTTPDownloader(timeout=TIMEOUT_S)(url, str(archive), None)
                unpacked = _unpack(archive, Path(scratch, "unpacked"), folder or "", url=url)
                of_files, of_archive = tree_checksum(unpacked), _file_checksum(archive)
                if sha256 not in (of_files, of_archive):
                    raise IsowordError(
                        f"{url}: the checksum doesn't match, so nothing was kept. corpus.sha256 is {sha256}; "
                        f"the archive has {of_archive} and its files have {of_files}"
                    )
                shutil.rmtree(corpus, ignore_errors=True)
                unpacked.rename(corpus)
                record.write_text(of_files)
    except OSError as error:
        raise IsowordError(
            f"{url}: can't download this corpus ({error}). If you have a copy, give it as --corpus FOLDER"
        ) from None
    return corpus


def tree_checksum(folder: Path) -> str:
    """The SHA-256 of what `sha256sum` prints for the files under `folder`, sorted, without hidden ones."""
    lines = (f"{_file_checksum(folder / name)}  {name}\n" for name in file_names(folder))
    return hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()


def _file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unpack(archive: Path, target: Path, folder: str, *, url: str) -> Path:
    """Unpack, and find `folder` at the top or inside the one folder that holds everything."""
    try:
        if zipfile.is_zipfile(archive):
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(target)
        else:
            with tarfile.open(archive) as tarred:
                _extract_tar(tarred, target)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        reason = str(error).partition("\n")[0].rstrip(":")
        raise IsowordError(f"{url}: not a sound zip or tar archive ({reason})") from None
    tops = list(target.glob("*"))
    for root in (*(tops if len(tops) == 1 else ()), target):
        found = (root / folder).resolve()
        if found.is_dir() and found.is_relative_to(target.resolve()):
            return found
    raise IsowordError(f"{url}: the archive has no folder {folder} (corpus.folder)")


def _extract_tar(tarred: tarfile.TarFile, target: Path) -> None:
    """Write plain files only, with links as copies, so that nothing can lead outside `target`.

    tarfile's own filter would do, but Python has it only from 3.11.4, and Debian 12 has 3.11.2.
    """
    for member in tarred:
        name = PurePosixPath(member.name.lstrip("/"))
        if ".." in name.parts:
            raise tarfile.TarError(f"{member.name} would lie outside the destination")
        try:
            content = tarred.extractfile(member)  # None for a folder or a device
        except (KeyError, RecursionError):
            raise tarfile.TarError(f"{member.name} links outside the archive") from None
        if member.issym() and content is None:
            raise tarfile.TarError(f"{member.name} links to a folder; unpack it yourself")
        if content is not None:
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            with content, (target / name).open("wb") as file:
                shutil.copyfileobj(content, file)
