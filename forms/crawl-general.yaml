# yaml-language-server: $schema=../schema.json
#
# Every page of a small library, with its main text, and a report of dead links and redirects.
#
#   deepcrawl demo --serve                       # in one terminal
#   deepcrawl run forms/crawl-general.yaml       # in another
#   deepcrawl search forms/crawl-general.yaml 'volcano NOT iceland'

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/library/

crawl:
  include: ["/library/**"]
  exclude: ["/library/events"]        # a calendar that never ends
  sitemaps: true                      # also finds the article that no page links to
  maxPages: 500

pace: { rate: "${rate}" }
