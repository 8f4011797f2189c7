# yaml-language-server: $schema=../schema.json
#
# A copy of the library that is kept fresh with ten requests a run. The first few runs fill it.
#
#   deepcrawl demo --serve                       # in one terminal
#   deepcrawl run forms/crawl-incremental.yaml   # in another
#   deepcrawl export forms/crawl-incremental.yaml --changes --out -

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/library/

crawl:
  exclude: ["/library/events", "/library/print/**"]
  revisit: adaptive                   # fetches the pages most likely to have changed; the rest keep their records
  maxPages: 10

pace: { rate: "${rate}" }
