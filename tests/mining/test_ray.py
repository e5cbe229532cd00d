"""A real Ray cluster on loopback. Ray runs in processes of its own, which end with the tests."""

import ipaddress
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

from spacy_relext.mining.shards import SHARD_BYTES

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not find_spec("ray"), reason="needs Linux and the ray extra"
)

HERE = Path(__file__).parent
PATIENCE = 300
PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


@pytest.fixture(scope="module")
def environment():
    """Ray's files go to a folder whose path is short enough for its sockets."""
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home:
        own = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        yield own | PRIVATE | {"HOME": home, "RAY_TMPDIR": home}


@contextmanager
def running(command, environment):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    arguments = [sys.executable, *map(str, command)]
    with subprocess.Popen(arguments, env=environment, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def two_nodes(environment):
    with running([HERE / "two_nodes.py"], environment) as nodes:
        address = nodes.stdout.readline().strip()
        assert address.startswith("127.0.0.1:"), address or nodes.stderr.read()
        assert_private(nodes)
        yield address
        nodes.communicate(timeout=PATIENCE)


@pytest.fixture
def driver(rules_path, environment):
    def start(corpus, output, address, *options):
        command = ["-m", "spacy", "relext", "extract", rules_path, corpus, "-o", output]
        command += ["--code", HERE / "rules.py", "--batch-size", 4, "--ray", address, *options]
        return running(command, environment)

    return start


@pytest.fixture
def corpus(make_corpus, tmp_path):
    """Five shards. Record 15 has a fuse, and 4 waits at a gate."""
    metas = {number: {"note": str(tmp_path / "seen")} for number in range(30)}
    for number, kind, name in [(4, "gate", "first"), (15, "fuse", "fuse")]:
        metas[number][kind] = str(tmp_path / name)
    changes = {number: {"meta": meta} for number, meta in metas.items()}
    folder = make_corpus(changes | {6: "{", 22: {"text": "REFUSE"}})
    for path in folder.iterdir():
        path.write_text(path.read_text() + " " * SHARD_BYTES)
    # The last shard deletes a citation of the one before.
    citation = "<PubmedArticle><MedlineCitation><PMID>1</PMID></MedlineCitation></PubmedArticle>"
    for name, entry in [("3", citation), ("4", "<DeleteCitation><PMID>1</PMID></DeleteCitation>")]:
        articles = f"<PubmedArticleSet>{entry}</PubmedArticleSet>"
        (folder / f"{name}.xml").write_text(articles + " " * SHARD_BYTES)
    return folder


@pytest.fixture
def expected(extract, corpus, content, tmp_path):
    extract(corpus, tmp_path / "local.csv")
    (tmp_path / "seen").write_text("")
    return content(tmp_path / "local.csv")


def seen(tmp_path):
    """For each record processed: its id, the worker, its node, and the worker's loads."""
    return [line.split() for line in (tmp_path / "seen").read_text().splitlines()]


def wait_for(condition, process):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.05)


def assert_private(process):
    import ray  # noqa: F401  (brings psutil, unless an older one is there)
    from psutil import Process

    connections = getattr(Process, "net_connections", None) or Process.connections
    family = Process(process.pid).children(recursive=True)
    assert not [member for member in family if "dashboard.py" in " ".join(member.cmdline())]
    sockets = [s for member in (Process(process.pid), *family) for s in connections(member)]
    assert any(socket.status == "LISTEN" for socket in sockets)
    hosts = {ipaddress.ip_address(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end}
    assert all((getattr(host, "ipv4_mapped", None) or host).is_loopback for host in hosts), hosts


def test_two_nodes_resume_a_run_and_survive_a_killed_worker(
    two_nodes, driver, extract, corpus, expected, extract_in_child, content, tmp_path, monkeypatch
):
    output, parts = tmp_path / "o.csv", tmp_path / "o.csv.unfinished/parts"
    assert extract_in_child(corpus, output, killed_at_rename=3) == -signal.SIGKILL
    (tmp_path / "seen").write_text("")
    (tmp_path / "fuse").touch()
    (tmp_path / "first").touch()
    # The third worker finds no room.
    with driver(corpus, output, two_nodes, "--resume", "--workers", 3) as process:
        # While one node is held in the first shard, the other dies and then does the rest.
        wait_for(lambda: all((parts / name).exists() for name in "1234"), process)
        assert_private(process)
        shutil.copytree(parts.parent, tmp_path / "copy.csv.unfinished")
        (tmp_path / "first").unlink()
        printed, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 3, errors
    assert content(output) == expected
    assert "Documents: 28 (4 before resuming)\n" in printed
    assert "revised or deleted, left out: 1" in printed
    ids, workers, nodes, loads = zip(*seen(tmp_path), strict=True)
    assert len({worker for id, worker in zip(ids, workers, strict=True) if id == "15"}) == 2
    assert len(set(nodes)) == 2
    assert set(loads) == {"1"}

    # The copy is what a killed driver leaves. From the middle of a part on, no work is repeated,
    # so the cluster is not even joined.
    (tmp_path / "fuse").touch()
    monkeypatch.delattr("ray.init")
    copy = tmp_path / "copy.csv"
    assert extract_in_child(corpus, copy, "--resume") == -signal.SIGKILL
    (tmp_path / "seen").write_text("")
    assert extract(corpus, copy, "--resume", "--ray", two_nodes).exit_code == 3
    assert content(copy) == expected
    assert not seen(tmp_path)
