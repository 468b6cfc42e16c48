# The image for the Kubernetes example. From the top of mcpassay's checkout:
#   docker build -f examples/fleet/Dockerfile -t registry.example.com/mcpassay:0.1.0 .
FROM node:22 AS build
WORKDIR /source
COPY . .
RUN npm ci && npm pack

FROM node:22-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates git && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/mcpassay-*.tgz /tmp/
RUN npm install --global --ignore-scripts /tmp/mcpassay-*.tgz
USER 1000
