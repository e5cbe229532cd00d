"""project.yml, and the script that gets its corpora."""

import hashlib
import re
import runpy
import shlex
import shutil
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
import srsly
from weasel.util import load_project_config

FILES = {"cdr/train.gz": b"\x1f\x8b train", "cdr/test.gz": b"test", "notes/1.txt": b"note"}
DOWNLOADS = Path("assets/downloads")


def md5(content):
    return hashlib.md5(content).hexdigest()


def downloaded():
    files = (path for path in DOWNLOADS.rglob("*") if path.is_file())
    return {path.relative_to(DOWNLOADS).as_posix(): path.read_bytes() for path in files}


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        target.write(source.read(self.server.most_bytes))

    def log_request(self, *_):
        self.server.requests.append(self.path)


@pytest.fixture
def remote(tmp_path):
    """The folder that `server` serves."""
    for name, content in FILES.items():
        path = tmp_path / "my corpora" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return tmp_path / "my corpora"


@pytest.fixture
def server(remote, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=remote)) as server:
        server.requests, server.most_bytes = [], None
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def project(root, tmp_path, monkeypatch):
    """Work in a copy of the project's own files."""
    for name in ("project.yml", "scripts/fetch.py", "assets/maccrobat.md5"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(root / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fetch(project, server, monkeypatch):
    """Run the script in a project whose corpora are FILES, on the local server."""
    Path("notes.md5").write_text(f"{md5(b'note')}  1.txt\n")
    files = [
        {"dest": f"{DOWNLOADS}/{name}", "url": f"{server.url}/{name}", "checksum": md5(content)}
        for name, content in FILES.items()
        if name.startswith("cdr")
    ]
    folder = {"dest": f"{DOWNLOADS}/notes", "url": f"{server.url}/notes", "checksums": "notes.md5"}
    srsly.write_yaml("project.yml", {"assets": files, "asset_folders": [folder]})

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["fetch.py", *map(str, arguments)])
        runpy.run_path("scripts/fetch.py", run_name="__main__")

    return run


def refusal(fetch, *arguments):
    with pytest.raises(SystemExit) as stop:
        fetch(*arguments)
    assert isinstance(stop.value.code, str)
    return stop.value.code


def test_files_are_downloaded_once_and_only_when_asked_for(fetch, server):
    fetch("notes")
    assert downloaded() == {"notes/1.txt": b"note"}
    fetch("cdr", "notes")
    assert downloaded() == FILES
    assert sorted(server.requests) == sorted(f"/{name}" for name in FILES)


def test_a_mirror_replaces_the_network(fetch, server, remote):
    (remote / "notes/1.txt").unlink()
    message = refusal(fetch, "cdr", "notes", "--mirror", remote)
    assert f"Cannot get {remote}/notes/1.txt" in message
    assert downloaded().keys() == {"cdr/train.gz", "cdr/test.gz"}
    assert server.requests == []


@pytest.mark.parametrize("cause", ["404", "checksum", "IncompleteRead", "refused"])
def test_a_failed_download_says_what_to_get_and_where_to_put_it(fetch, server, remote, cause):
    if cause == "404":
        (remote / "cdr/train.gz").unlink()
    elif cause == "checksum":
        (remote / "cdr/train.gz").write_bytes(b"<html>Please sign in</html>")
    elif cause == "IncompleteRead":
        server.most_bytes = 3
    else:
        server.shutdown()
        server.server_close()
    message = refusal(fetch, "cdr")
    assert cause in message
    for name in ("cdr/train.gz", "cdr/test.gz"):
        assert f"{server.url}/{name}\n    to assets/downloads/{name}" in message
    assert downloaded() == {}


def test_a_damaged_file_is_named_and_kept(fetch, server):
    fetch("cdr")
    (DOWNLOADS / "cdr/test.gz").write_bytes(b"edited")
    message = refusal(fetch, "cdr")
    assert message.startswith("assets/downloads/cdr/test.gz is damaged")
    assert f"{server.url}/cdr/test.gz" in message
    assert downloaded()["cdr/test.gz"] == b"edited"


@pytest.mark.parametrize("has_mirror", [False, True])
def test_arguments_as_windows_splits_them(fetch, remote, has_mirror):
    fetch(*shlex.split(f'notes --mirror "{remote if has_mirror else ""}"', posix=False))
    assert downloaded() == {"notes/1.txt": b"note"}


def test_a_missing_file_stops_the_workflow(project, spacy_cli, remote, capfd):
    result = spacy_cli("project", "run", "all", ".", "--vars.mirror", remote)
    assert result.exit_code == 1
    assert "prepare_cdr" not in result.output
    assert f"Cannot get {remote}/cdr/CDR_TrainingSet.PubTator.txt.gz" in capfd.readouterr().err


@pytest.mark.parametrize(
    "step",
    ["fetch", "fetch-semeval", "fetch-biored", "fetch-clinical", "fetch-conll04", "fetch-scierc"],
)
def test_the_checksums_are_those_of_the_real_corpora(project, spacy_cli, shared, step):
    result = spacy_cli("project", "run", step, ".", "--vars.mirror", shared / "corpora")
    assert result.exit_code == 0
    assert downloaded()


@pytest.mark.parametrize("workflow", ["all", "semeval", "biored", "clinical", "conll04", "scierc"])
def test_a_workflow_needs_only_the_repository_and_its_own_earlier_steps(project, root, workflow):
    config = load_project_config(Path(), overrides={"vars.gpu": 3, "vars.seed": 7})
    commands = {command["name"]: command for command in config["commands"]}
    fetching, *steps = (commands[name] for name in config["workflows"][workflow])
    words = shlex.split(fetching["script"][0])
    made = [DOWNLOADS / corpus for corpus in words[2 : words.index("--mirror")]]
    for step in steps:
        script = "\n".join(step["script"])
        for needed in map(Path, step["deps"] + re.findall(r"(?:scripts|configs)/\S+", script)):
            is_made = any(needed.is_relative_to(p) or p.is_relative_to(needed) for p in made)
            is_generated = needed.parts[0] in config["directories"] or DOWNLOADS in needed.parents
            assert is_made if is_generated else (root / needed).exists(), needed
        made += map(Path, step.get("outputs", ()))
        for line in step["script"]:
            if re.search("spacy (train|relext evaluate)", line):
                assert "--gpu-id 3" in line
            if "spacy train" in line:
                assert "--system.seed 7" in line
