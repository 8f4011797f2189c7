# yaml-language-server: $schema=../schema.json
#
# A catalogue with nothing but a search box. No query lists everything, so the run ends as `estimated`.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/keywords.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/catalogue

form:
  split:
    - keywords: Keywords              # asks for words that it learns from the records so far
      seeds: [harbour]                # the first to ask for
      until: 99%                      # stops at this estimated coverage,
      maxQueries: 40                  # or after this many queries

results:
  rows: article.card
  key: shelfmark
  fields:
    shelfmark: .hint
    title: strong
  total: { select: .count, regex: 'of (\d+)' }
  cap: 20
  empty: text=Nothing in the catalogue

pages: none

pace: { rate: "${rate}" }
