"""Real Ray clusters on loopback. Ray runs in processes of its own, since other tests fork."""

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

from spacy_relext.mining.inputs import SHARD_BYTES

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not find_spec("ray"), reason="needs Linux and the ray extra"
)

HERE = Path(__file__).parent
PATIENCE = 300
LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@pytest.fixture(scope="module")
def environment():
    """Ray's files go to a folder whose path is short enough for its sockets."""
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home:
        own = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        yield own | {"HOME": home, "RAY_TMPDIR": home}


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
    with running([HERE / "two_nodes.py"], environment | {"RAY_USAGE_STATS_ENABLED": "0"}) as nodes:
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
        return running(command, environment | ({} if address == "local" else LOOPBACK))

    return start


@pytest.fixture
def corpus(make_corpus, tmp_path):
    """Four shards. Record 15 has a fuse, and 0 and 29 wait at gates."""
    metas = {number: {"note": str(tmp_path / "seen")} for number in range(30)}
    for number, kind, name in [(0, "gate", "first"), (15, "fuse", "fuse"), (29, "gate", "last")]:
        metas[number][kind] = str(tmp_path / name)
    changes = {number: {"meta": meta} for number, meta in metas.items()}
    folder = make_corpus(changes | {6: "{", 22: {"text": "REFUSE"}})
    for path in folder.iterdir():
        path.write_text(path.read_text() + " " * SHARD_BYTES)
    deletion = "<DeleteCitation><PMID>1</PMID></DeleteCitation>"
    (folder / "3.xml").write_text(f"<PubmedArticleSet>{deletion}</PubmedArticleSet>")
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
    import ray  # noqa: F401  (brings psutil)
    from psutil import Process

    family = Process(process.pid).children(recursive=True)
    assert not [member for member in family if "dashboard.py" in " ".join(member.cmdline())]
    sockets = [s for member in (Process(process.pid), *family) for s in member.net_connections()]
    assert any(socket.status == "LISTEN" for socket in sockets)
    hosts = {ipaddress.ip_address(end.ip) for s in sockets for end in (s.laddr, s.raddr) if end}
    assert all((getattr(host, "ipv4_mapped", None) or host).is_loopback for host in hosts), hosts


def test_two_nodes_survive_a_killed_worker(
    two_nodes, driver, extract, corpus, expected, in_child, content, tmp_path
):
    output, parts = tmp_path / "o.csv", tmp_path / "o.csv.unfinished/parts"
    (tmp_path / "fuse").touch()
    (tmp_path / "first").touch()
    with driver(corpus, output, two_nodes) as process:
        # While one node is held at the first record, the other dies and then does the rest.
        wait_for(lambda: all((parts / name).exists() for name in "123"), process)
        shutil.copytree(parts.parent, tmp_path / "copy.csv.unfinished")
        (tmp_path / "first").unlink()
        printed, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 3, errors
    assert content(output) == expected
    assert "Documents: 28\n" in printed
    assert "a citation was deleted: 1" in printed
    ids, workers, nodes, loads = zip(*seen(tmp_path), strict=True)
    assert len({worker for id, worker in zip(ids, workers, strict=True) if id == "15"}) == 2
    assert len(set(nodes)) == 2
    assert set(loads) == {"1"}

    # The copy is what a killed driver leaves. From the middle of a part on, no work is repeated.
    (tmp_path / "fuse").touch()
    assert in_child(lambda: extract(corpus, tmp_path / "copy.csv", "--resume")) == -signal.SIGKILL
    (tmp_path / "seen").write_text("")
    assert extract(corpus, tmp_path / "copy.csv", "--resume", "--ray", "local").exit_code == 3
    assert content(tmp_path / "copy.csv") == expected
    assert not seen(tmp_path)


def test_a_local_cluster_stays_on_loopback_and_resumes_a_run(
    extract, driver, corpus, expected, in_child, content, tmp_path
):
    output = tmp_path / "o.csv"
    (tmp_path / "fuse").touch()
    assert in_child(lambda: extract(corpus, output)) == -signal.SIGKILL
    (tmp_path / "last").touch()
    with driver(corpus, output, "local", "--resume", "--workers", 1) as process:
        wait_for(lambda: seen(tmp_path)[-1][0] == "29", process)
        assert_private(process)
        (tmp_path / "last").unlink()
        printed, errors = process.communicate(timeout=PATIENCE)
    assert "Documents: 28 (13 before resuming)" in printed, errors
    assert content(output) == expected
