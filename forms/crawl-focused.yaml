# yaml-language-server: $schema=../schema.json
#
# Only the pages about volcanoes, for as few requests as will do.
#
#   deepcrawl demo --serve                       # in one terminal
#   deepcrawl run forms/crawl-focused.yaml       # in another

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/library/

crawl:
  exclude: ["/library/print/**"]
  maxPages: 12
  topic:
    keywords: [volcano, eruption, lava]
    examples: ["${site}/library/earth/etna"]
    minRelevance: 0.25                # other pages give no record, and their links are not followed

pace: { rate: "${rate}" }
