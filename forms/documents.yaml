# yaml-language-server: $schema=../schema.json
#
# Minutes to download. One link gives an error page instead of a PDF, so the run ends as `accepted`.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/documents.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/minutes

form:
  fields:
    Committee: { each: option }

results:
  rows: "#meetings tbody tr"
  key: meeting
  fields:
    meeting: { column: Meeting }
    committee: { input: Committee }
    held: { column: Held, type: date }
    minutes: { select: a, download: true }   # saved in out/documents.files/; the field holds the path
  total: .count

# With no `pages`, the pager is detected. Only the busiest committee has one.

expect:
  gaps: { max: 1 }                    # the lost file is still listed; a second would fail the run

pace: { rate: "${rate}" }
