import render from 'dom-serializer';
import { isText } from 'domhandler';
import { descendants } from '../../dom/tree.js';
import type { Evidence } from '../../model/finding.js';
import type { Secrets } from '../../template/secrets.js';
import type { Tab } from './tab.js';

const SCREENSHOT_MS = 5000;
const MOST_HTML = 5_000_000;

/** The page as the locators saw it, its picture, and the steps that led there, all without secrets. */
export async function evidenceOf(tab: Tab, steps: string[], secrets: Secrets): Promise<Evidence> {
  const tried = secrets.redact([...steps]);
  const timeout = new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), SCREENSHOT_MS).unref());
  const look = tab.browserPage && tab.act('looking at the failure', {}, async () => undefined).catch(() => undefined);
  const page = await Promise.race([look, timeout]);
  if (!page) return { url: secrets.redact(tab.browserPage?.url() ?? ''), html: '', steps: tried };

  const isSecret = (text: string): boolean => secrets.redact(text) !== text;
  for (const element of secrets.exist ? descendants(page.dom.root) : []) {
    const texts = [element.attribs.value ?? '', ...element.children.filter(isText).map(({ data }) => data)];
    if (texts.some(isSecret))
      await Promise.race([tab.gesture(element, { kind: 'conceal', others: [] }).catch(() => undefined), timeout]);
  }
  const screenshot = await tab.browserPage?.screenshot({ timeout: SCREENSHOT_MS }).catch(() => undefined);
  return {
    url: secrets.redact(page.dom.url),
    html: secrets.redact(render(page.dom.root, { encodeEntities: 'utf8' })).slice(0, MOST_HTML),
    screenshotBase64: screenshot?.toString('base64'),
    steps: tried,
  };
}
