# yaml-language-server: $schema=../schema.json
#
# A look-up that takes one number at a time. The numbers come from lookup.csv.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/lookup.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/parcels

form:
  fields:
    Lot number: { file: lookup.csv, column: lot }   # beside this file; leading zeros stay

results:
  rows: "#parcels tbody tr"
  key: parcel
  fields:
    lot: { input: Lot number }        # to join the records back to your list
    parcel: { column: Parcel }
    address: { column: Address }
  empty: text=No such lot             # also matches the text of an alert

pages: none

detail:
  link: a
  fields:                             # a single hit jumps straight to this page,
    parcel: { label: Parcel }         # so it names the row's fields again
    address: { label: Address }
    assessed: { label: Assessed value, type: number }

pace: { rate: "${rate}" }
