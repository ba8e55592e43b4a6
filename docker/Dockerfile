# From the repository's root:
#   docker build -f docker/Dockerfile -t autogate .
#   docker build -f docker/Dockerfile -t autogate:node --target node .

FROM docker.io/library/debian:bookworm-slim AS build
WORKDIR /src
COPY . .
RUN ./dev install /opt/autogate

FROM docker.io/library/debian:bookworm-slim AS runtime
# tini reaps the processes that launched servers leave behind; curl is for the health check.
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl libssl3 tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home autogate \
 && install -d -m 700 -o autogate -g autogate /var/lib/autogate /srv/files
COPY --from=build /opt/autogate/ /usr/local/
ENV AUTOGATE_HOME=/var/lib/autogate HOME=/home/autogate
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/autogate
EXPOSE 8740
HEALTHCHECK --interval=10s --timeout=3s --start-period=10s \
  CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:8740/healthz"]
ENTRYPOINT ["tini", "--", "autogate"]
CMD ["serve", "--listen", "0.0.0.0:8740", "--config", "/etc/autogate/serve.json"]

# For servers that are launched with npx.
FROM runtime AS node
COPY --from=docker.io/library/node:22-bookworm-slim /usr/local/ /usr/local/

# The last stage is what a build with no --target gives.
FROM runtime
