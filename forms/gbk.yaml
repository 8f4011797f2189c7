# yaml-language-server: $schema=../schema.json
#
# A Chinese company register in GBK. The encoding needs no setting, for the pages or for the form.
#
#   deepcrawl demo --serve
#   deepcrawl run forms/gbk.yaml

vars:
  site: http://127.0.0.1:4280
  rate: 20/s                          # for a site on your own machine; the default is 1/s

start: ${site}/qiye
locale: zh-CN                         # of the browser, and for reading numbers and dates
timezone: Asia/Shanghai

form:
  fields:
    企业名称: [建筑, 物流, 航空]      # one query for each

results:
  rows: "#companies tbody tr"
  key: number
  fields:
    number: { column: 注册号 }        # text, so its leading zero stays
    name: { column: 企业名称 }
    founded: { column: 成立日期, type: date, format: yyyy年M月d日 }
    capital: { column: 注册资本（万元）, type: number }
  total: .count
  empty: text=没有找到

pages: { next: text=下一页 }

pace: { rate: "${rate}" }
