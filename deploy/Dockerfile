# From the repository's root: docker build -f deploy/Dockerfile -t bowhead:0.1.0 .
FROM debian:12-slim AS build
COPY . /src
RUN /src/dev package && mkdir /package && mv /src/build/*.deb /package

FROM debian:12-slim
# curl is for health checks.
RUN --mount=from=build,source=/package,target=/package \
    apt-get update \
    && apt-get install -y --no-install-recommends /package/*.deb curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home bowhead
USER 10001:10001
WORKDIR /home/bowhead
# Peers, clients and HTTP.
EXPOSE 7600 7601 7602
ENTRYPOINT ["bowhead"]
