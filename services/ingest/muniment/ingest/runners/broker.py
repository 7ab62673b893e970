"""The Celery app as both sides know it. A message holds two opaque ids, so the broker has nothing private to lose."""

import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from celery import Celery
from celery.exceptions import OperationalError
from redis import RedisError

from muniment.graph.connections import PROBE_SECONDS, SILENCE_MILLISECONDS, SILENT_PROBES
from muniment.shared.errors import Unavailable

QUEUE = "ingest"
RUN_JOB = "muniment.run_job"
_NETWORK_SECONDS = 3
# A worker that waits for a job sends nothing, so only these tell it that Redis hung up while the link was cut.
_KEEPALIVES = {
    "TCP_KEEPIDLE": PROBE_SECONDS,
    "TCP_KEEPINTVL": PROBE_SECONDS,
    "TCP_KEEPCNT": SILENT_PROBES,
    "TCP_USER_TIMEOUT": SILENCE_MILLISECONDS,
}
_REDIS_DOWN = "Redis is not answering, so changed files are not being indexed. Start the `redis` service."
_REFUSALS = {
    "CERTIFICATE_VERIFY_FAILED": (
        "Redis's certificate is not trusted, or is for another host, so changed files are not being indexed. "
        "For an authority of your own, add `?ssl_ca_certs=FILE` to `broker_url`."
    ),
    "password": "Redis refuses the password, so changed files are not being indexed. Fix `broker_url`.",
}


def make_app(broker_url: str) -> Celery:
    app = Celery("muniment", broker=broker_url)
    app.conf.update(
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        # A worker reserves few jobs, so that an idle one is not kept from them.
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        # The runner resends what is lost. Acknowledgements would add nothing, and one that fails stalls its worker.
        broker_transport_options={
            "ack_emulation": False,
            "socket_connect_timeout": _NETWORK_SECONDS,
            "socket_keepalive": True,
            "socket_keepalive_options": {
                getattr(socket, name): value for name, value in _KEEPALIVES.items() if hasattr(socket, name)
            },
        },
    )
    if "rediss://" in broker_url.lower():
        # Left to itself, Celery would send the password to any server, whatever its certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    return app


def queue_length(app: Celery) -> int:
    options = {"socket_timeout": _NETWORK_SECONDS}
    with redis_errors(), app.connection_for_write(transport_options=options) as connection:
        return int(connection.channel().queue_declare(QUEUE).message_count)


@contextmanager
def redis_errors() -> Iterator[None]:
    try:
        yield
    except (OperationalError, RedisError) as error:
        raise Unavailable(next((why for sign, why in _REFUSALS.items() if sign in str(error)), _REDIS_DOWN)) from None
