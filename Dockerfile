#   docker build -t deepcrawl .
#   docker run --rm --shm-size 1g --user "$(id -u):$(id -g)" -v "$PWD:/work" deepcrawl run site.yaml

# The full image has the compiler that better-sqlite3 needs where it finds no prebuilt binary.
FROM node:24-bookworm AS build
WORKDIR /opt/deepcrawl
# `npm ci` also builds, so the source has to be there first.
COPY . .
RUN npm ci --no-audit --no-fund \
    && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
    && chmod +x dist/src/cli/main.js

FROM node:24-bookworm-slim
# Without fonts, the screenshot of a failure would show no text.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && install --directory --owner node --group node /work \
    && ln --symbolic /opt/deepcrawl/dist/src/cli/main.js /usr/local/bin/deepcrawl

WORKDIR /opt/deepcrawl
COPY --from=build /opt/deepcrawl/node_modules node_modules
COPY --from=build /opt/deepcrawl/dist/src dist/src
COPY --from=build /opt/deepcrawl/dist/fixtures dist/fixtures
COPY --from=build /opt/deepcrawl/forms forms
COPY --from=build /opt/deepcrawl/package.json /opt/deepcrawl/schema.json /opt/deepcrawl/LICENSE ./

# A user given with --user has no home of its own, and Chromium writes its caches there.
ENV HOME=/tmp DEEPCRAWL_BROWSER=/usr/bin/chromium-headless-shell
USER node
WORKDIR /work
# tini passes signals on, and reaps the processes that a crashed browser leaves.
ENTRYPOINT ["tini", "--", "deepcrawl"]
CMD ["--help"]
