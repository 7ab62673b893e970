# The whole stack. docs/operating.md explains the variables.
#
#   MUNIMENT_VAULT=~/code/app docker compose up
#   docker compose run --rm cli token create NAME

name: muniment

x-muniment: &muniment
  image: ${MUNIMENT_IMAGE:-muniment:local}
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  # The entry point needs these to become the folder's owner. It keeps at most the last one.
  cap_drop: [ALL]
  cap_add: [SETUID, SETGID, SETPCAP, DAC_READ_SEARCH]
  security_opt: [no-new-privileges]
  networks: [inside]
  restart: unless-stopped
  env_file:
    - path: muniment.env
      required: false
  environment: &environment
    MUNIMENT_PORT: ${MUNIMENT_PORT:-19191}
    MUNIMENT_READ_ONLY: ${MUNIMENT_READ_ONLY:-true}
    MUNIMENT_NOTES_FOLDER: ${MUNIMENT_NOTES:+/notes}

x-vault: &vault
  type: bind
  source: ${MUNIMENT_VAULT:-.}
  target: /vault
  read_only: ${MUNIMENT_READ_ONLY:-true}

x-notes: &notes
  type: bind
  source: ${MUNIMENT_NOTES:-${MUNIMENT_VAULT:-.}}
  target: /notes
  read_only: true

x-checked: &checked
  interval: 3s
  timeout: 5s
  retries: 5
  start_period: 60s

x-servers: &servers
  graph: {condition: service_healthy}
  redis: {condition: service_healthy}

services:
  gateway:
    <<: *muniment
    command: [muniment, up, /vault]
    ports: ["127.0.0.1:${MUNIMENT_PORT:-19191}:${MUNIMENT_PORT:-19191}"]
    networks: [inside, published]
    volumes:
      - *vault
      - *notes
      - passwords:/passwords:ro
      - engine:/muniment/data
      - config:/muniment/config
      - keys:/muniment/config/keys
    healthcheck: &answers
      <<: *checked
      test: [CMD, muniment-answers]
    depends_on: &prepared
      <<: *servers
      handover: {condition: service_completed_successfully}

  ingest:
    <<: *muniment
    command: [python, -P, -m, muniment.ingest.celery_worker]
    volumes:
      - {<<: *vault, read_only: true}
      - *notes
      - passwords:/passwords:ro
      - keys:/muniment/config/keys:ro
    healthcheck:
      <<: *checked
      test: [CMD, test, -e, /tmp/muniment-worker-ready]
    depends_on: *prepared

  embed:
    <<: *muniment
    command: [python, -P, -m, muniment.embed.service]
    entrypoint: []
    user: "10001:10001"
    cap_add: []
    environment:
      <<: *environment
      MUNIMENT_EMBED_KEY_FILE: ""  # An endpoint is the gateway's to call.
    healthcheck: *answers
    depends_on:
      setup: {condition: service_completed_successfully}

  # The owner's commands: docker compose run --rm cli COMMAND
  cli:
    <<: *muniment
    profiles: [cli]
    entrypoint: [muniment-start, muniment]
    command: [--help]
    restart: "no"
    volumes:
      - *vault
      - *notes
      - passwords:/passwords:ro
      - engine:/muniment/data
      - config:/muniment/config
      - keys:/muniment/config/keys
      - owner-key:/muniment/config/owner
    depends_on: *servers

  graph:
    image: pgvector/pgvector:pg18
    command: [postgres, -c, jit=off, -c, max_parallel_workers_per_gather=0, -c, max_wal_size=2GB, -c, shared_buffers=384MB]
    environment:
      POSTGRES_USER: muniment
      POSTGRES_PASSWORD_FILE: /passwords/postgres
    volumes:
      - passwords:/passwords:ro
      - database:/var/lib/postgresql
    networks: [inside]
    restart: unless-stopped
    stop_signal: SIGINT
    shm_size: 256m  # Building an HNSW index nearly fills the default.
    healthcheck:
      <<: *checked
      # Over TCP, since the server that first sets up the database listens on a socket alone.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --username=muniment]
    depends_on:
      setup: {condition: service_completed_successfully}

  redis:
    image: redis:7
    command: [redis-server, /passwords/redis.conf]
    user: redis
    volumes:
      - passwords:/passwords:ro
    tmpfs: [/data]
    networks: [inside]
    restart: unless-stopped
    healthcheck:
      <<: *checked
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /passwords/redis) redis-cli -h 127.0.0.1 ping | grep -q PONG']
    depends_on:
      setup: {condition: service_completed_successfully}

  # Runs once before the rest: makes the passwords, and gives new volumes an owner.
  setup:
    <<: *muniment
    build: {context: ., dockerfile: deploy/Dockerfile}
    entrypoint: [muniment-setup]
    cap_add: &owning [CHOWN, DAC_OVERRIDE, FOWNER]
    restart: "no"
    volumes: &all-volumes
      - {<<: *vault, read_only: true}
      - passwords:/passwords
      - engine:/volumes/engine
      - config:/volumes/config
      - keys:/volumes/keys
      - owner-key:/volumes/owner-key

  # Hands the volumes to the user who now owns the vault. `cli` must not depend on this: it is often run without the
  # variables, and would take the volumes away from a running gateway.
  handover:
    <<: *muniment
    entrypoint: [muniment-handover]
    cap_add: *owning
    restart: "no"
    volumes: *all-volumes
    depends_on:
      setup: {condition: service_completed_successfully}

networks:
  inside: {internal: true}
  published:

volumes:
  database:
  passwords:
  engine:
  config:
  keys:
  owner-key:
