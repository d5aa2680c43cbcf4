# Copy deploy/example.env to .env, fill it in, then: docker compose up --detach --wait
# See docs/deploying.md.
name: roamkin

x-logging: &logging
  driver: local # It rotates its files, which the default driver does not.

# Nothing of a traveller's picture may reach a disk: no writable layer, /tmp in memory, no core dumps.
x-sealed: &sealed
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  ulimits: { core: { soft: 0, hard: 0 } }
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  logging: *logging

# ROAMKIN_MAIN_HOST is set only on a host that runs nothing but workers.
x-environment: &environment
  ROAMKIN_DATABASE_URL: postgresql://roamkin:${POSTGRES_PASSWORD:?set it in .env}@${ROAMKIN_MAIN_HOST:-postgres}:5432/postgres
  ROAMKIN_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@${ROAMKIN_MAIN_HOST:-redis}:6379/0
  ROAMKIN_SERVICE_TOKEN: ${ROAMKIN_SERVICE_TOKEN:?set it in .env}
  ROAMKIN_PROFILER_URL: http://${ROAMKIN_MAIN_HOST:-profiler}:8001
  ROAMKIN_PLACES_URL: http://${ROAMKIN_MAIN_HOST:-places}:8002
  ROAMKIN_NLP_URL: http://${ROAMKIN_MAIN_HOST:-nlp}:8003
  ROAMKIN_WORKER_HEALTH_FILE: /tmp/taking-tasks
  ROAMKIN_HOME: /cache/roamkin
  HF_HOME: /cache/huggingface

x-torch: &torch
  TORCH_INDEX: ${TORCH_INDEX:-}

x-core: &core
  <<: *sealed
  build: { context: ., dockerfile: deploy/Dockerfile, target: core }
  env_file: [{ path: .env, required: false }]
  environment: *environment
  # A process also exits on purpose: a worker that is idle or has gone deaf, and all after a restore.
  restart: unless-stopped
  depends_on:
    prepare: { condition: service_completed_successfully }

x-models: &models
  <<: *core
  build: { context: ., dockerfile: deploy/Dockerfile, target: models, args: *torch }
  volumes: [cache:/cache]

x-stores: &stores
  postgres: { condition: service_healthy }
  redis: { condition: service_healthy }

x-check: &check
  interval: 15s
  timeout: 10s
  start_period: 10m # A new host downloads the models first.
  start_interval: 2s

# A worker touches the file each second, for as long as real tasks get through to it.
x-taking-tasks: &taking-tasks
  <<: *check
  test: [CMD-SHELL, "find \"$$ROAMKIN_WORKER_HEALTH_FILE\" -newermt '-60 seconds' | grep -q ."]

services:
  postgres:
    image: pgvector/pgvector:0.8.6-pg18-trixie
    command: >-
      postgres --listen_addresses=0.0.0.0 --port=5432 --max_connections=${POSTGRES_MAX_CONNECTIONS:-200}
      --shared_buffers=512MB --work_mem=32MB --jit=off
    environment:
      POSTGRES_USER: roamkin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
      POSTGRES_DB: postgres
    user: postgres
    volumes: [postgres:/var/lib/postgresql]
    shm_size: 2gb # A parallel index build takes its maintenance_work_mem from here.
    stop_grace_period: 1m
    restart: unless-stopped
    logging: *logging
    healthcheck:
      <<: *check
      # Over TCP, because the server that sets up a new volume listens on its socket alone.
      test: [CMD, pg_isready, --quiet, --host=127.0.0.1, --port=5432, --username=roamkin]

  redis:
    <<: *sealed
    image: redis:8.2-alpine
    # The settings go in on standard input, since anyone on the host can read a command line.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        bind 0.0.0.0
        port 6379
        requirepass $$REDISCLI_AUTH
        save ""
        appendonly no
        END
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    user: redis
    tmpfs: ["/tmp:mode=1777", /data]
    restart: unless-stopped
    healthcheck:
      <<: *check
      test: [CMD-SHELL, redis-cli -h 127.0.0.1 -p 6379 ping | grep -q PONG]

  prepare:
    <<: *models
    command: roamkin prepare --gateway=http://gateway:8000
    environment: &operator
      <<: *environment
      ROAMKIN_HOME: /operator
    volumes: [cache:/cache, operator:/operator]
    restart: "no"
    depends_on: *stores

  # For one command at a time: docker compose run --rm roamkin keys create --role operator
  roamkin:
    <<: *models
    build: { context: ., dockerfile: deploy/Dockerfile, target: tools, args: *torch }
    profiles: [tools]
    entrypoint: [roamkin]
    environment: *operator
    volumes: [cache:/cache, operator:/operator]
    restart: "no"
    depends_on: *stores
    logging: { driver: none } # Its output may be a key or a backup.

  gateway:
    <<: *core
    command: roamkin serve gateway --bind=0.0.0.0:8000
    ports: ["${ROAMKIN_PUBLISH:-127.0.0.1:8000}:8000"]
    depends_on:
      profiler: { condition: service_healthy }
      places: { condition: service_healthy }
      nlp: { condition: service_healthy }
    healthcheck:
      <<: *check
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8000/readyz"]

  # These three count as healthy without their workers, which may be on another host.
  profiler:
    <<: *models
    command: roamkin serve profiler --bind=0.0.0.0:8001
    healthcheck:
      <<: *check
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8001/healthz"]

  places:
    <<: *core
    command: roamkin serve places --bind=0.0.0.0:8002
    healthcheck:
      <<: *check
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8002/healthz"]

  nlp:
    <<: *models
    command: roamkin serve nlp --bind=0.0.0.0:8003
    healthcheck:
      <<: *check
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:8003/healthz"]

  profiler-interactive:
    <<: *models
    command: roamkin work profiler interactive
    healthcheck: *taking-tasks

  nlp-interactive:
    <<: *models
    command: roamkin work nlp interactive
    healthcheck: *taking-tasks

  # A worker's own niceness counts only inside its container; between containers, cpu_shares does.
  profiler-batch:
    <<: *models
    command: roamkin work profiler batch
    cpu_shares: 32
    healthcheck: *taking-tasks

  nlp-batch:
    <<: *models
    command: roamkin work nlp batch
    cpu_shares: 32
    healthcheck: *taking-tasks

  places-batch:
    <<: *core
    command: roamkin work places batch
    cpu_shares: 32
    healthcheck: *taking-tasks

  profiler-training:
    <<: *models
    command: roamkin work profiler training
    cpu_shares: 16
    healthcheck: *taking-tasks

  nlp-training:
    <<: *models
    command: roamkin work nlp training
    cpu_shares: 16
    healthcheck: *taking-tasks

volumes:
  postgres: # Everything that must last.
  cache: # Downloaded models, and copies of trained ones. It can be deleted.
  operator: # The operator key that `docker compose run roamkin` uses.
