import { createRequire } from 'node:module';

/** Loads a package at its first use. Most runs need few of them, and each would slow the start of every command. */
export const loadPackage: (name: string) => unknown = createRequire(import.meta.url);
