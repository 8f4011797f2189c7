# Several workers on one queue. The coordinator sees this folder, and writes its state and outputs here.
#
#   export REDIS_PASSWORD=$(openssl rand -hex 16) DEEPCRAWL_USER=$(id -u):$(id -g)
#   docker compose up --detach --build --scale worker=4
#   docker compose run --rm coordinator site.yaml --out out/site.csv
#   docker compose down

x-deepcrawl: &deepcrawl
  build: .
  # Chromium draws its pages in shared memory, and Docker's default is 64 MB.
  shm_size: 1gb
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    redis:
      condition: service_healthy

services:
  # It has no `ports`, so only these services can reach it. The workers open strangers' pages, hence the password.
  # It saves nothing: the coordinator's state is what a run resumes from.
  redis:
    image: redis:7-bookworm
    command: [redis-server, --requirepass, "${REDIS_PASSWORD:?set it to letters and digits}", --save, ""]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 2s
      retries: 15
    restart: unless-stopped

  worker:
    <<: *deepcrawl
    # Secrets never pass through Redis. For each ${env.NAME} of the template, add a --secret with the site's host,
    # and name it under `environment`. The values come from your shell.
    command:
      - worker
      - --queue=redis://:${REDIS_PASSWORD}@redis:6379
      # - --secret=SITE_PASSWORD@records.example.org
    environment:
      - SITE_PASSWORD
    deploy:
      replicas: 2
    restart: unless-stopped

  # The profile keeps `up` from starting it.
  coordinator:
    <<: *deepcrawl
    profiles: [run]
    entrypoint: [tini, --, deepcrawl, run, --queue, "redis://:${REDIS_PASSWORD}@redis:6379"]
    user: ${DEEPCRAWL_USER:-node}
    volumes:
      - .:/work
