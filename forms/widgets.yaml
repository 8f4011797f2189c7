# yaml-language-server: $schema=../schema.json
#
# A portal made from a component kit: scripted drop-downs, a calendar, and a grid that draws only what is in sight.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/widgets.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/wells

form:
  fields:
    County: { each: option }          # its list is opened and scrolled to the end
    Use: { together: [Farm, Home] }   # both are clicked
  split:
    - range: Drilled                  # one box for both ends, set through its calendar
      pattern: "{from} - {to}"
      min: 2024-01-01
      max: 2024-12-31
      field: drilled

results:
  rows: .well                         # a pinned part and a scrolled part make one record
  key: well
  fields:
    well: { column: Well }
    county: { input: County }
    use: { column: Use }
    drilled: { column: Drilled, type: date }
    depth: { column: Depth, type: number }   # drawn only once the grid is scrolled sideways
  empty: text=No wells found

pace: { rate: "${rate}" }
