# yaml-language-server: $schema=../schema.json
#
# A single-page app. The form is filled as a person would, and the records come from the JSON behind it.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/json-app.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/inspections

form:
  fields:
    Borough: { each: option }
    Ward: { each: option }            # its options arrive after a borough is chosen
    Cuisine: { value: Bakery, pick: "[role=option]" }   # types it, then clicks that suggestion

results:
  response: /api/search               # part of the address; locators below are JSONPath
  rows: $.items[*]
  total: $.total
  key: id
  fields:                             # here $ is the row
    id: $.id
    premises: $.premises
    borough: $.borough
    ward: $.ward
    cuisine: $.cuisine
    score: $.score

pages: { more: text=Load more }

pace: { rate: "${rate}" }
