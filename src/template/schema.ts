import * as z from 'zod';
import {
  calendar,
  count,
  filledText,
  flag,
  locale,
  map,
  oneOf,
  rate,
  share,
  some,
  text,
  timeout,
  timezone,
} from './scalars.js';
import { fills, form, locator, steps } from './schema-form.js';
import { detail, pages, results } from './schema-results.js';
import { LINK_ORDERS, TOPIC_ORDERS, type Crawl, type Expect, type Login, type Pace } from './template.js';

const texts = some(filledText).default([]);

const login: z.ZodType<Login> = map({
  url: filledText,
  fields: fills.default([]).describe('Leave out where a person signs in, with `deepcrawl login`.'),
  submit: locator.optional(),
  signedIn: locator.describe('A sign that is there only while signed in.'),
  parallel: flag.default(false).describe('Gives each session its own sign-in.'),
});

const pace: z.ZodType<Pace> = map({
  rate: rate.default(1000).meta({ description: 'For each host: 1/s, 30/m or unlimited.', default: '1/s' }),
  concurrency: count(1, 64).default(2),
  timeout: timeout.default(60_000).meta({ default: '60s' }),
  retries: count(0, 20).default(3),
}).transform((given) => ({
  intervalMs: given.rate,
  concurrency: given.concurrency,
  timeoutMs: given.timeout,
  retries: given.retries,
}));

const expect: z.ZodType<Expect> = map({
  records: map({ min: count(0).optional(), max: count(0).optional(), maxDrop: share.optional() }).default({}),
  filled: z.record(z.string(), share).default({}),
  gaps: map({ max: count(0) }).optional(),
}).transform(({ records, filled, gaps }) => ({ records, filled, maxGaps: gaps?.max ?? 0 }));

const formBudget = map({
  maxForms: count(1).default(20),
  maxQueries: count(1, 1000).default(100).describe('For each form, after its trial queries.'),
  maxPages: count(1).default(300).describe('Pages of results for each form.'),
});

const crawl: z.ZodType<Crawl> = map({
  order: oneOf([...LINK_ORDERS, ...TOPIC_ORDERS]).optional(),
  include: texts,
  exclude: texts,
  maxDepth: count(0).optional(),
  maxPages: count(1).optional(),
  sitemaps: flag.default(false),
  topic: map({ keywords: texts, examples: texts, minRelevance: share.default(0) }).optional(),
  revisit: oneOf(['all', 'changed', 'adaptive']).default('all'),
  markdown: flag.optional().describe('Keeps headings, lists, tables and links in `text`.'),
  forms: z
    .union([flag.transform((isOn) => isOn && formBudget.parse({})), formBudget])
    .optional()
    .describe('Sends the forms that are surely searches, and follows the links of their results.'),
});

const hostName = filledText
  .refine((host) => /^(\[[\da-f:]+\]|[^\s/:*@?#]+)$/i.test(host), 'must be a host name, without scheme, port or path')
  .transform((host) => URL.parse(`http://${host}`)?.hostname ?? host);

/** A template as it is written. */
export const schema = map({
  extends: filledText.optional().describe('A template to start from. Maps merge, and anything else replaces.'),
  name: filledText.optional().describe("Names the state and the default output. Default: the file's name."),
  start: some(filledText)
    .refine((urls) => urls.length > 0, 'is empty')
    .describe('The page with the form, or a list of them.'),
  locale: locale.default('en-US').describe('Of the browser, and for reading numbers and dates.'),
  timezone: timezone.default('UTC'),
  calendar: calendar.optional().describe("Of every date that is read or typed. Default for reading: the locale's."),
  vars: z.record(z.string(), text).default({}).describe('${NAME} works in any value; ${env.NAME} reads a secret.'),
  login: login.optional(),
  before: steps.describe('Steps at each opening of `start`.'),
  form: form.optional(),
  results: results.optional(),
  pages: pages.optional().describe('Left out, the pager is detected.'),
  detail: some(detail).default([]),
  crawl: crawl.optional().describe('Follows links instead of filling a form.'),
  pace: pace.prefault({}),
  skip: texts.describe('Globs of requests that a page may not make.'),
  robots: oneOf(['obey', 'ignore']).default('obey'),
  hosts: some(hostName).default([]).describe('Further hosts that followed links may lead to.'),
  blocked: locator.optional().describe('A sign that the site has refused.'),
  proxies: z.union([some(filledText), map({ file: filledText })]).default([]),
  userAgent: filledText.optional(),
  headers: z.record(z.string(), text).default({}).describe('Sent only to the hosts of `start`.'),
  ca: filledText.optional().describe('A file of extra certificates.'),
  expect: expect.prefault({}),
  output: texts.describe('.jsonl, .json, .csv, .xlsx, .sqlite or .warc.gz files, or a postgres:// URL.'),
  changes: some(filledText)
    .optional()
    .describe('Where each good run writes its changes: a table as in `output`, or an .atom feed.'),
  keep: oneOf(['run', 'all']).default('run'),
  archive: oneOf(['latest', 'all', 'none'])
    .optional()
    .describe("Which copies of each record's pages are stored. Default: latest."),
  hooks: filledText.optional().describe('A JavaScript module with steps, extractors or a filter.'),
});

export type Written = z.output<typeof schema>;

/** The JSON Schema that editors check templates against. */
export function jsonSchema(): object {
  const { required, ...whole } = z.toJSONSchema(schema, { io: 'input', target: 'draft-7' });
  // A template that extends another may leave out what that one says.
  const inSections = ['login', 'results'].map((key) => {
    const section = whole.properties![key] as { required?: string[] };
    const own = { required: section.required };
    delete section.required;
    return [key, own];
  });
  const alone = { required, properties: Object.fromEntries(inSections) };
  return { ...whole, if: { required: ['extends'] }, else: alone, title: 'deepcrawl template' };
}
