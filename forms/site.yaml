# yaml-language-server: $schema=../schema.json
#
# A permit register that shows at most 25 permits for a search. This template gets all 90.
#
#   deepcrawl demo --serve            # in one terminal
#   deepcrawl run forms/site.yaml     # in another

vars:                                 # change one with --var NAME=VALUE
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/

form:
  split:                              # ways to narrow a search that hits the cap, in this order
    - range: [Issued from, Issued to] # fields are named by their labels
      min: 2024-01-01
      max: 2024-12-31
      field: issued                   # the record field that shows the date
    - options: District               # for a single day that is still over the cap

results:
  rows: "#permits tbody tr"
  key: permit                         # what tells one record from another
  fields:
    permit: { column: Permit no. }
    issued: { column: Issued, type: date, format: MM/dd/yyyy }
    type: { column: Type }
    address: { column: Address }
    status: { column: Status }
  total: .count                       # the site's own count, which the run must reach
  cap: 25
  empty: text=No permits match

pages: { next: text=Next }

detail:                               # each row's own page adds to its record
  link: a
  fields:
    contractor: { label: Contractor }
    fee: { label: Fee paid, type: number }

pace: { rate: "${rate}" }

expect:                               # otherwise the run fails, and the last good output stays
  records: { min: 50, maxDrop: 20% }

output: [out/permits.csv, out/permits.jsonl]
