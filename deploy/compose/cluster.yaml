# Three NATS nodes that each hold every log, two gateways, and two partitions that each have processes of their
# own. See docs/deploy.md.
x-nats-url: &nats-url
  TOLLGATE_NATS_URL: nats://tollgate:${NATS_PASSWORD}@nats-1:4222,nats://nats-2:4222,nats://nats-3:4222
x-database-url: &database-url
  TOLLGATE_DATABASE_URL: postgres://tollgate:${POSTGRES_PASSWORD}@postgres/tollgate
x-token: &token
  TOLLGATE_TOKEN: ${TOLLGATE_TOKEN:?run deploy/compose/generate-secrets}
# For the console. See docs/alerts.md.
x-webhook: &webhook
  TOLLGATE_WEBHOOK_URL: ${TOLLGATE_WEBHOOK_URL:-}
  TOLLGATE_WEBHOOK_SECRET: ${TOLLGATE_WEBHOOK_SECRET:-}

x-routes: &routes
  NATS_ROUTE_PASSWORD: ${NATS_ROUTE_PASSWORD:?run deploy/compose/generate-secrets}
  NATS_ROUTES: >-
    ["nats://route:${NATS_ROUTE_PASSWORD}@nats-1:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats-2:6222",
    "nats://route:${NATS_ROUTE_PASSWORD}@nats-3:6222"]

x-node: &node
  extends: { file: common.yaml, service: nats }
  command: [nats-server, --config, /etc/nats/cluster.conf]

x-nodes-healthy: &nodes-healthy
  nats-1: { condition: service_healthy }
  nats-2: { condition: service_healthy }
  nats-3: { condition: service_healthy }

x-service: &service
  extends: { file: common.yaml, service: tollgate }
  environment: *nats-url
  depends_on: *nodes-healthy

x-gateway: &gateway
  <<: *service
  # New worlds go to these partitions.
  command: [gateway, --partitions, "0,1", --console-at, "console:7480"]
  environment:
    <<: [*nats-url, *token]

x-service-with-database: &service-with-database
  <<: *service
  environment:
    <<: [*nats-url, *database-url]
  depends_on:
    <<: *nodes-healthy
    postgres: { condition: service_healthy }

services:
  nats-1:
    <<: *node
    environment: { <<: *routes, NATS_NAME: nats-1 }
    volumes: ["nats-1:/data"]
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${NATS_PORT:-14222}:4222"]
  nats-2:
    <<: *node
    environment: { <<: *routes, NATS_NAME: nats-2 }
    volumes: ["nats-2:/data"]
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${NATS_2_PORT:-14223}:4222"]
  nats-3:
    <<: *node
    environment: { <<: *routes, NATS_NAME: nats-3 }
    volumes: ["nats-3:/data"]
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${NATS_3_PORT:-14224}:4222"]

  postgres:
    extends: { file: common.yaml, service: postgres }
    volumes: ["cluster-postgres:/var/lib/postgresql/data"]

  gateway:
    <<: *gateway
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${GATEWAY_PORT:-7480}:7480"]
  gateway-2:
    <<: *gateway
    ports: ["${BIND_ADDRESS:-127.0.0.1}:${GATEWAY_2_PORT:-7479}:7480"]

  progression-0: { <<: *service, command: [progression, --partitions, "0"] }
  payout-0: { <<: *service, command: [payout, --partitions, "0"] }
  town-0: { <<: *service, command: [town, --partitions, "0"] }
  projector-0: { <<: *service-with-database, command: [projector, --partitions, "0"] }

  progression-1: { <<: *service, command: [progression, --partitions, "1"] }
  payout-1: { <<: *service, command: [payout, --partitions, "1"] }
  town-1: { <<: *service, command: [town, --partitions, "1"] }
  projector-1: { <<: *service-with-database, command: [projector, --partitions, "1"] }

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
  nats-1:
  nats-2:
  nats-3:
  # Not single.yaml's, which follows other logs.
  cluster-postgres:
