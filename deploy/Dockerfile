# From the repository's root: docker build -f deploy/Dockerfile -t bowhead:0.1.0 .
# Debian 12's Docker builds without BuildKit, so nothing here may need it.
FROM debian:12-slim AS build
COPY . /src
RUN /src/dev package

FROM debian:12-slim
COPY --from=build /src/build/*.deb /tmp/
# curl is for health checks.
RUN apt-get update \
    && apt-get install -y --no-install-recommends /tmp/*.deb curl \
    && rm -rf /var/lib/apt/lists/* /tmp/*.deb \
    && useradd --uid 10001 --create-home bowhead
USER 10001:10001
WORKDIR /home/bowhead
# Peers, clients and HTTP.
EXPOSE 7600 7601 7602
ENTRYPOINT ["bowhead"]
