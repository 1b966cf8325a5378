import hashlib
import shutil
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pooch
import pytest

from isoword.corpus.prepare import fingerprint
from small_corpora import folder, labels, read, refusal, settings, write

RECIPE = Path("config/fsdd.yaml")


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A server on loopback with a small corpus, packed as GitHub packs a repository."""
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    recordings = folder(tmp_path / "source/digits-1a2b/recordings", "{word}_{speaker}_{take}.wav")
    for kind in ("zip", "gztar"):
        shutil.make_archive(tmp_path / "www/corpus", kind, tmp_path / "source")
    sums = "".join(f"{sha256(path.read_bytes())}  {path.name}\n" for path in sorted(recordings.iterdir()))
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "www")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        yield SimpleNamespace(url=url, recordings=recordings, sha256=sha256(sums.encode()), requests=requests)
        server.shutdown()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def source(site, name="corpus.zip", **changes):
    return {"url": f"{site.url}/{name}", "sha256": site.sha256, "folder": "recordings"} | changes


@pytest.mark.parametrize("name", ["corpus.zip", "corpus.tar.gz"])
def test_the_corpus_is_downloaded_once(site, name):
    before = fingerprint(settings(RECIPE, **source(site, name)))
    assert site.requests == []
    corpus = read(RECIPE, **source(site, name))
    assert labels(corpus) == labels(read(RECIPE, data=site.recordings))
    assert read(RECIPE, **source(site, name)) == corpus and site.requests == [f"/{name}"]
    assert fingerprint(settings(RECIPE, **source(site, name))) == before


def test_the_archives_own_checksum_serves_too(site, tmp_path):
    checksum = sha256((tmp_path / "www/corpus.zip").read_bytes()).upper()
    assert len(read(RECIPE, **source(site, sha256=checksum)).utterances) == 12


def test_a_wrong_checksum_keeps_nothing(site, tmp_path):
    assert "checksum doesn't match" in refusal(RECIPE, **source(site, sha256="0" * 64))
    assert not list((tmp_path / "cache").rglob("*.wav"))


def test_a_damaged_copy_is_fetched_again(site):
    corpus = read(RECIPE, **source(site))
    Path(corpus.utterances[0].source).unlink()
    assert read(RECIPE, **source(site)) == corpus and len(site.requests) == 2


def test_failures_name_their_cause(site, tmp_path):
    write(tmp_path / "www/page.zip", "<html>")
    assert "--corpus FOLDER" in refusal(RECIPE, **source(site, "absent.zip"))
    assert "not a sound zip or tar archive" in refusal(RECIPE, **source(site, "page.zip"))
    assert "has no folder audio" in refusal(RECIPE, **source(site, folder="audio"))


def test_an_archive_cannot_write_outside_its_folder(site, tmp_path):
    with tarfile.open(tmp_path / "www/up.tar", "w") as archive:
        archive.add(write(tmp_path / "note", "x"), "../../escaped")
    assert "not a sound" in refusal(RECIPE, **source(site, "up.tar"))
    assert not list(tmp_path.rglob("escaped"))


def test_tar_needs_no_extraction_filter_and_keeps_links_inside(site, tmp_path, monkeypatch):
    for name in ("extract", "extractall"):  # Python 3.11.2 has them only without a filter
        monkeypatch.delattr(tarfile.TarFile, name)
    assert len(read(RECIPE, **source(site, "corpus.tar.gz")).utterances) == 12
    (tmp_path / "link").symlink_to(write(tmp_path / "private", "x"))
    with tarfile.open(tmp_path / "www/link.tar", "w") as archive:
        archive.add(tmp_path / "link", "recordings/link")
    assert "links outside" in refusal(RECIPE, **source(site, "link.tar", sha256="1" * 64))
