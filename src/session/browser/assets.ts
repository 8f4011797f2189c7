import type { CDPSession } from 'playwright';

/** A script or style sheet. Its text is unset if the browser no longer has it. */
export interface Asset {
  url: string;
  kind: 'script' | 'style';
  text: string | undefined;
}

/** The scripts and style sheets that a page has loaded, from the browser's memory, but for those that are `known`. */
export async function assetsOf(cdp: CDPSession, known: Set<string>): Promise<Asset[]> {
  const { frame, resources } = (await cdp.send('Page.getResourceTree')).frameTree;
  const wanted = resources.filter(
    ({ url, type, failed }) => (type === 'Script' || type === 'Stylesheet') && !failed && !known.has(url),
  );
  const read = async ({ url, type }: (typeof wanted)[number]): Promise<Asset> => {
    const kept = await cdp.send('Page.getResourceContent', { frameId: frame.id, url }).catch(() => undefined);
    const text = kept?.base64Encoded ? Buffer.from(kept.content, 'base64').toString() : kept?.content;
    return { url, kind: type === 'Script' ? 'script' : 'style', text };
  };
  return Promise.all(wanted.map(read));
}
