"""Start two Ray nodes on loopback, print the address, and stop when standard input ends."""

import os
import sys
from unittest import mock

from ray.cluster_utils import Cluster

# Ray asks Google's metadata address about any TPU that it is left to find.
NO_TPU = {"TPU": 0}

with (
    # Despite the name, this makes Ray use the loopback address on any system. It is read on
    # import: by the nodes' processes later, and by this one already.
    mock.patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0"),
    mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    # With the dashboard and usage statistics off, this process still starts, and asks the
    # metadata addresses of three clouds where it runs. Ray has no setting against that.
    mock.patch("ray._private.node.Node.start_api_server"),
):
    cluster = Cluster()
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, resources=NO_TPU, include_dashboard=False, no_monitor=True)
        print(cluster.address, flush=True)
        sys.stdin.read()
    finally:
        cluster.shutdown()
