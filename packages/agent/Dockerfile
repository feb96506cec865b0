FROM node:22-bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates git make procps ripgrep \
      python3 python-is-python3 python3-pip python3-pytest python3-venv \
 && rm -rf /var/lib/apt/lists/*
USER node
