"""The Celery app as both sides know it. A message holds two opaque ids, so the broker has nothing private to lose."""

import ssl

from celery import Celery

QUEUE = "ingest"
RUN_JOB = "muniment.run_job"
_NETWORK_SECONDS = 3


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
        },
    )
    if "rediss://" in broker_url.lower():
        # Left to itself, Celery would send the password to any server, whatever its certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    return app
