"""Join a Ray cluster, or start one that stays on this machine."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest import mock

from ..records.errors import RelextError, import_extra

# Ray asks Google's metadata address about any TPU that it is left to find.
NO_TPU = {"TPU": 0}


@contextmanager
def ray_session(address: str, *, cpus: int | None = None) -> Iterator[None]:
    """Connect to `address`, or start Ray if that is "local". An open connection is used as is."""
    ray = import_extra("ray", "ray")
    with ExitStack() as stack:
        # For its usage statistics, Ray Data would also poll localhost:9090 for a Prometheus.
        stack.enter_context(mock.patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        if not ray.is_initialized():
            settings = {}
            if address == "local":
                stack.enter_context(loopback_only())
                settings = {"num_cpus": cpus, "resources": NO_TPU, "include_dashboard": False}
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level=logging.ERROR, **settings)
            except (ConnectionError, ValueError, ray.exceptions.RayError) as error:
                raise RelextError(f"Cannot use Ray at '{address}': {error}") from None
        yield


@contextmanager
def loopback_only() -> Iterator[None]:
    """Keep the Ray nodes started in this block from listening to or calling other machines."""
    with (
        # Despite the name, this makes Ray use the loopback address on any system. It is read on
        # import: by the nodes' processes later, and by this one already.
        mock.patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0"),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        # With the dashboard and usage statistics off, this process still starts, and asks the
        # metadata addresses of three clouds where it runs. Ray has no setting against that.
        mock.patch("ray._private.node.Node.start_api_server"),
    ):
        yield
