import { startRegister } from '../support/register.js';

/** A stored run belongs to its template, and so to this address. */
const PORT = 4291;

/** The site that the stored states were made on, as it was on the first day. */
export async function startStoredSite(desk, intercept?) {
  const site = await startRegister(desk, {
    port: PORT,
    intercept: (request, usual) =>
      request.path === '/index'
        ? site.firms.map(({ id, name }) => `<p><a href="/firm/${id}">${name}</a>`).join('')
        : intercept?.(request, usual),
  });
  site.search = site.template({ pace: { concurrency: 1 } });
  site.crawl = { start: `${site.url}/index`, crawl: { revisit: 'all' }, pace: { rate: 'unlimited' } };
  /** The second day: one firm has changed, one has gone and one is new. */
  site.change = () => {
    site.firms[0].trade = 'Brewery';
    site.firms.splice(1, 1, { id: 'F2000', name: 'New firm', district: 'D2', trade: 'Dairy' });
  };
  return site;
}
