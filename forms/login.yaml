# yaml-language-server: $schema=../schema.json
#
# A court docket behind a sign-in and a disclaimer. It signs you out every few pages.
#
#   deepcrawl demo --serve
#   COURT_PASSWORD=open-sesame deepcrawl run forms/login.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

login:
  url: ${site}/court/sign-in
  fields:
    User name: reader
    Password: ${env.COURT_PASSWORD}   # from the environment; redacted in all that is written
  signedIn: a.sign-out                # when this is gone, sign in again and redo the query

start: ${site}/court

before:                               # at each opening of `start`
  - click: text=I agree
    optional: true                    # it is asked once for each sign-in

form:
  fields:
    Division: { each: option }

results:
  rows: "#cases tbody tr"
  key: case
  fields:
    case: { column: Case }
    parties: { column: Parties }
    filed: { column: Filed, type: date, format: MM/dd/yyyy }
    division: { input: Division }
  total: .count

pages: { next: text=Next }

pace: { rate: "${rate}" }
