import { createRequire } from 'node:module';

export const { version: VERSION } = createRequire(import.meta.url)('deepcrawl/package.json') as { version: string };
