import render from 'dom-serializer';
import type { Element } from 'domhandler';
import type { Evidence } from '../../model/finding.js';
import type { Secrets } from '../../template/secrets.js';
import { elementsShowingSecrets } from './shown-secrets.js';
import type { Tab } from './tab.js';

const SCREENSHOT_MS = 5000;
const MOST_HTML = 5_000_000;

/** The page as the locators saw it, its picture, and the steps that led there. What is cut or drawn here is redacted first. */
export async function evidenceOf(tab: Tab, steps: string[], secrets: Secrets): Promise<Evidence> {
  const tried = [...steps];
  const timeout = new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), SCREENSHOT_MS).unref());
  const look = tab.browserPage && tab.act('looking at the failure', {}, async () => undefined).catch(() => undefined);
  const page = await Promise.race([look, timeout]);
  if (!page) return { url: tab.browserPage?.url() ?? '', html: '', steps: tried };

  const conceal = async (element: Element): Promise<boolean> =>
    (await tab.gesture(element, { kind: 'conceal', others: [] })).kind === 'done';
  const showing = secrets.exist ? elementsShowingSecrets(page.dom.root, secrets) : [];
  const concealed = await Promise.race([Promise.all(showing.map(conceal)).catch(() => undefined), timeout]);
  // A picture cannot be redacted afterwards, so there is none unless every secret is out of sight.
  const screenshot = concealed?.every(Boolean)
    ? await tab.browserPage?.screenshot({ timeout: SCREENSHOT_MS, animations: 'disabled' }).catch(() => undefined)
    : undefined;
  return {
    url: page.dom.url,
    html: secrets.redact(render(page.dom.root, { encodeEntities: 'utf8' })).slice(0, MOST_HTML),
    screenshotBase64: screenshot?.toString('base64'),
    steps: tried,
  };
}
