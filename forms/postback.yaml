# yaml-language-server: $schema=../schema.json
#
# An ASP.NET-style grid. View state, postbacks and session cookies need no settings.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/postback.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/licences/Search.aspx

form:
  fields:                             # the text in the neighbouring cell serves as a label
    Firm name contains: Electrical    # choosing a county wipes it, so it is typed again
    County: { each: option }          # one query for each, without "-- Select --"
    Town: { each: option }            # read afresh once its county is set

results:
  rows: "#ctl00_grid tr"              # the header row and the pager row are left out
  key: licence                        # not the link, which changes with the session
  fields:
    licence: { column: Licence }
    firm: { column: Firm }
    county: { input: County }         # the grid does not show it, but the query knows
    town: { column: Town }
  total: .count
  empty: text=No licences were found

pages: { numbers: .pager a }          # 1 2 3 and the "..." between blocks

detail:
  link: a
  fields:
    expires: { label: Expires, type: date, format: MM/dd/yyyy }

pace: { rate: "${rate}" }
