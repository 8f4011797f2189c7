# yaml-language-server: $schema=../schema.json
#
# A fleet list that needs a little code: a step, an extractor and a filter, all in hooks.mjs.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/hooks.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

hooks: hooks.mjs                      # beside this file; it runs with your rights

start: ${site}/port/fleet

form:
  within: form
  fields:
    Least length:                     # a slider that only the arrow keys move
      value: 30
      steps: [{ hook: slideTo }]

results:
  rows: "#vessels tbody tr"
  key: id
  fields:
    id: { column: Id }
    name: { column: Vessel }
    metres: { column: Length, type: number }
    position: { hook: position }      # packed into an attribute of the map pin
  total: .count                       # checked before the filter drops any record

pages: none

pace: { rate: "${rate}" }
