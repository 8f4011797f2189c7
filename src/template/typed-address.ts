import { UsageError } from '../model/halt.js';

/** An address as a person types it on the command line, perhaps with no scheme, for a template to start from. */
export function typedAddress(typed: string): URL {
  const url = URL.parse(/^[a-z][a-z+]*:(?!\d)/i.test(typed) ? typed : `https://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw new UsageError(`"${typed}" is not an http or https address`);
  if (url.username || url.password)
    throw new UsageError('the address holds a password, which the template would keep. Leave it out');
  return url;
}

/** A site's name with `www.` and without, since one often redirects to the other. */
export function sameSiteHosts({ hostname }: URL): string[] {
  const bare = hostname.replace(/^www\./, '');
  return /[a-z]\./.test(bare) ? [bare, `www.${bare}`] : [];
}
