"""The Celery app as both sides know it. A message holds two opaque ids, so the broker has nothing private to lose."""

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
        # A worker reserves only the job that it is running, so that an idle one is never kept from the next.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options={"socket_connect_timeout": _NETWORK_SECONDS, "socket_keepalive": True},
    )
    return app
