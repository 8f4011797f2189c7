# yaml-language-server: $schema=../schema.json
#
# Cases with their dockets, the papers as PDFs, and the text of those, in one SQLite file.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/docket.yaml
#   deepcrawl search forms/docket.yaml footbridge

name: appeals

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/appeals

form:
  fields:
    Panel: { each: option }

results:
  rows: "#cases tbody tr"
  key: case_no
  fields:
    case_no: { column: Case }
    appellant: { column: Appellant }
  total: .count

pages: { next: text=Next }

detail:
  link: a
  fields:
    panel: { label: Panel }
    docket:
      select: "#docket tr"
      many: true
      table: true                     # a table of its own, led by case_no
      fields:
        filed: { column: Filed, type: date, format: MM/dd/yyyy }
        entry: { column: Entry }
        paper: { select: a, download: true }   # the path of the saved file
        text: { textOf: paper }

expect:
  filled: { docket.text: 40% }        # some entries have no paper, and some papers are scans

output: [out/appeals.sqlite]

pace: { rate: "${rate}" }
