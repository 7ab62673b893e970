"""What carries a job to a worker: a pool of child processes, or Celery."""
