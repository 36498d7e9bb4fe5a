# One NATS server, one Postgres and one of each service. See docs/deploy.md.
x-nats-url: &nats-url
  TOLLGATE_NATS_URL: nats://tollgate:${NATS_PASSWORD}@nats:4222
x-database-url: &database-url
  TOLLGATE_DATABASE_URL: postgres://tollgate:${POSTGRES_PASSWORD}@postgres/tollgate
x-token: &token
  TOLLGATE_TOKEN: ${TOLLGATE_TOKEN:?run deploy/compose/generate-secrets}
# For the console. See docs/alerts.md.
x-webhook: &webhook
  TOLLGATE_WEBHOOK_URL: ${TOLLGATE_WEBHOOK_URL:-}
  TOLLGATE_WEBHOOK_SECRET: ${TOLLGATE_WEBHOOK_SECRET:-}

x-service: &service
  extends: { file: common.yaml, service: tollgate }
  environment: *nats-url
  depends_on:
    nats: { condition: service_healthy }

x-service-with-database: &service-with-database
  <<: *service
  environment:
    <<: [*nats-url, *database-url]
  depends_on:
    nats: { condition: service_healthy }
    postgres: { condition: service_healthy }

services:
  nats:
    extends: { file: common.yaml, service: nats }
    command: [nats-server, --config, /etc/nats/single.conf]
    volumes: ["nats:/data"]
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${NATS_PORT:-14222}:4222"]

  postgres:
    extends: { file: common.yaml, service: postgres }
    volumes: ["postgres:/var/lib/postgresql/data"]

  gateway:
    <<: *service
    command: [gateway, --console-at, "console:7480"]
    environment:
      <<: [*nats-url, *token]
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${GATEWAY_PORT:-7480}:7480"]

  progression: { <<: *service, command: [progression] }
  payout: { <<: *service, command: [payout] }
  town: { <<: *service, command: [town] }
  projector: { <<: *service-with-database, command: [projector] }

  console:
    <<: *service-with-database
    command: [console]
    environment:
      <<: [*nats-url, *database-url, *webhook]

  # Only with `--profile sims`.
  sims:
    <<: *service
    profiles: [sims]
    command: [sims]
    environment:
      <<: [*nats-url, *token]
      TOLLGATE_URL: http://gateway:7480

  # For `docker compose run --rm cli status`, and any other command.
  cli:
    image: ${TOLLGATE_IMAGE:-tollgate:local}
    profiles: [cli]
    environment:
      <<: [*nats-url, *database-url, *token]
      TOLLGATE_URL: http://gateway:7480

volumes:
  nats:
  postgres:
