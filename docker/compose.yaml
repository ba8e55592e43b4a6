# Two replicas behind a balancer, sharing Valkey. docs/docker.md says how to start.
name: autogate

x-replica: &replica
  image: autogate:node
  pull_policy: never
  environment:
    AGENT_KEY: ${AGENT_KEY:?write the secrets to docker/.env, as docs/docker.md shows}
    APPROVER_KEY: ${APPROVER_KEY:?}
    REDIS_URL: redis://:${VALKEY_PASSWORD:?}@valkey:6379
  volumes:
    # The folder, since a mounted file stops following once an editor has replaced it.
    - ./settings:/etc/autogate:ro
    # One audit log for both, so that either console shows every decision.
    - state:/var/lib/autogate
    - files:/srv/files
  depends_on:
    valkey:
      condition: service_healthy
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Longer than serve.drainSeconds.
  stop_grace_period: 40s
  restart: unless-stopped

services:
  gateway-1:
    <<: *replica
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: node
    pull_policy: build

  gateway-2: *replica

  valkey:
    image: docker.io/valkey/valkey:8-alpine
    # With a password, since the servers that a replica launches share its network.
    command: [valkey-server, --appendonly, "yes", --requirepass, "${VALKEY_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?}
    volumes:
      - valkey:/data
    healthcheck:
      test: [CMD-SHELL, "valkey-cli ping | grep -q PONG"]
      interval: 5s
    restart: unless-stopped

  balancer:
    image: docker.io/library/nginx:stable-alpine
    ports:
      - ${PUBLISH:-127.0.0.1:8740}:8740
    volumes:
      - ./balancer.conf:/etc/nginx/conf.d/default.conf:ro
    # nginx looks the replicas up only when it starts.
    depends_on:
      gateway-1: { condition: service_healthy, restart: true }
      gateway-2: { condition: service_healthy, restart: true }
    restart: unless-stopped

volumes:
  files:
  state:
  valkey:
