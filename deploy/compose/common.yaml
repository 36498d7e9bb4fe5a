# What single.yaml and cluster.yaml share. It is not run by itself.
x-kept: &kept
  restart: unless-stopped
  logging:
    driver: json-file
    options: { max-size: 20m, max-file: "5" }

services:
  nats:
    <<: *kept
    image: ${NATS_IMAGE:-nats:2.15-alpine}
    environment:
      TOLLGATE_NATS_PASSWORD: ${NATS_PASSWORD:?run deploy/compose/generate-secrets}
      TOLLGATE_NATS_MAINTENANCE_PASSWORD: ${NATS_MAINTENANCE_PASSWORD:?run deploy/compose/generate-secrets}
    volumes:
      - ./nats:/etc/nats:ro
    stop_signal: SIGINT
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, wget, -q, -O, "-", "http://127.0.0.1:8222/healthz"]
      interval: 3s
      timeout: 10s
      start_period: 5m

  postgres:
    <<: *kept
    image: ${POSTGRES_IMAGE:-postgres:17}
    command: [postgres, -c, shared_buffers=512MB, -c, max_wal_size=4GB, -c, timezone=UTC]
    environment:
      POSTGRES_USER: tollgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/compose/generate-secrets}
      # Named, since the image's default differs between releases.
      PGDATA: /var/lib/postgresql/data
    ports:
      - ${BIND_ADDRESS:-127.0.0.1}:${POSTGRES_PORT:-15432}:5432
    shm_size: 256m
    stop_signal: SIGINT
    stop_grace_period: 1m
    healthcheck:
      # Over TCP: while it first sets itself up, it answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tollgate]
      interval: 3s
      timeout: 10s
      start_period: 5m

  tollgate:
    <<: *kept
    image: ${TOLLGATE_IMAGE:-tollgate:local}
    entrypoint: [tollgate-serve]
    environment:
      TOLLGATE_LOG_FORMAT: json
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s
    healthcheck:
      test: [CMD, tollgate-ready]
      interval: 5s
      timeout: 10s
      start_period: 5m
