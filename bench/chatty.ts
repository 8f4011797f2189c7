// Requests at the default pace, where every page also asks for a menu, a banner and a counter. It takes ten minutes.
import { harvest, rounded } from './whole/process.js';
import { startSite } from './whole/site.js';

const site = await startSite({ offices: 5, each: 100, pageSize: 20, isChatty: true });
const { summary } = await harvest('chatty', site.template({ rate: '1/s' }), site.records);
site.close();
console.table({
  records: site.records,
  requests: site.arrivals.length,
  'requests × fewest': rounded(site.arrivals.length / site.fewest, 3),
});
console.log(summary.shortCuts);
