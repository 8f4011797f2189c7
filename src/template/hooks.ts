import { pathToFileURL } from 'node:url';
import type { Cheerio, CheerioAPI } from 'cheerio';
import type { AnyNode } from 'domhandler';
import type { Page } from 'playwright';
import { UsageError, messageOf } from '../model/halt.js';
import type { Fields, Value } from '../model/record.js';
import type { Template } from './template.js';

/** What a `hooks` module may export. */
export interface Hooks {
  /** For `hook: NAME` in a list of steps. `value` is the form field's, where the step belongs to one. */
  steps: Record<string, (page: Page, value?: string) => Promise<void>>;
  /** For `{ hook: NAME }` as a field. `row` is the row or the detail page; under `response`, the row's JSON. */
  extractors: Record<string, (row: Cheerio<AnyNode> | Value, $: CheerioAPI) => Value | undefined>;
  /** Keeps the records for which it gives true. */
  filter?: (record: Fields) => boolean;
}

function* hookUses(part: unknown, key = ''): Generator<[kind: 'steps' | 'extractors', name: string]> {
  if (typeof part !== 'object' || part === null) return;
  if ('kind' in part && part.kind === 'hook' && 'name' in part) {
    yield [key === 'source' ? 'extractors' : 'steps', String(part.name)];
  }
  for (const [name, inner] of Object.entries(part)) yield* hookUses(inner, name);
}

/** Runs the template's hooks module, if it names one, and checks that it has every hook that the template uses. */
export async function loadHooks(template: Template): Promise<Hooks | undefined> {
  const place = template.places.hooks ?? template.file ?? template.name;
  const uses = [...hookUses({ ...template, tables: null })];
  if (!template.hooks) {
    if (uses[0]) throw new UsageError(`${place}  the hook "${uses[0][1]}" is used, but no \`hooks\` module is named`);
    return undefined;
  }
  const module: Partial<Hooks> = await import(pathToFileURL(template.hooks).href).catch((error: unknown) => {
    throw new UsageError(`${place}  the hooks module did not load: ${messageOf(error)}`);
  });
  const hooks = { steps: module.steps ?? {}, extractors: module.extractors ?? {}, filter: module.filter };
  for (const [kind, name] of uses) {
    if (typeof hooks[kind][name] === 'function') continue;
    const known = Object.keys(hooks[kind]).join(', ') || 'nothing';
    throw new UsageError(
      `${place}  the hooks module has no function "${name}" in its \`${kind}\`, which holds: ${known}`,
    );
  }
  return hooks;
}
