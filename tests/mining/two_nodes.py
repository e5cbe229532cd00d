"""Start two Ray nodes on loopback, print the address, and stop when standard input ends."""

import sys

from ray.cluster_utils import Cluster

from spacy_relext.mining.ray_session import NO_TPU, loopback_only

with loopback_only():
    cluster = Cluster()
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, resources=NO_TPU, include_dashboard=False, no_monitor=True)
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()
