# `docker compose up -d` starts the scheduled ingest. See docs/deployment.md for the rest.
name: ki2te

x-container: &container
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # which, unlike the default, rotates

x-with-corpus: &with-corpus
  <<: *container
  volumes: ["data:/data"]

services:
  commoncrawl:
    <<: *with-corpus
    command: [commoncrawl, --every, 6h]
    restart: unless-stopped

  crawl:
    <<: *with-corpus
    profiles: [jobs]
    command: [crawl, fakenews]

  train:
    <<: *with-corpus
    profiles: [jobs]
    command: [train]

  web:
    <<: *with-corpus
    profiles: [web]
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      # From the shell or .env. Without it, `ki2te serve` refuses to listen on this address.
      KI2TE_SERVE_TOKEN: ${KI2TE_SERVE_TOKEN:-}
    ports: ["127.0.0.1:8000:8000"]
    restart: unless-stopped
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/api/health")
      start_period: 1m

  # Whoever reaches a Dask scheduler can run any code on it, so no port of these is published.
  scheduler:
    <<: *container
    profiles: [cluster]
    entrypoint: [dask]
    command: [scheduler, --host, scheduler, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    networks: [cluster]

  worker:
    <<: *container
    profiles: [cluster]
    entrypoint: [dask]
    command: [worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
    networks: [cluster]
    depends_on: [scheduler]
    scale: 4

  cluster-ingest:
    <<: *with-corpus
    profiles: [cluster]
    entrypoint: [ki2te, commoncrawl, --cluster, "tcp://scheduler:8786"]
    command: []
    networks: [cluster]
    depends_on: [worker]

volumes:
  data:

networks:
  cluster:
