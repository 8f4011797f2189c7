import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, parse, relative, resolve } from 'node:path';
import { UsageError } from '../model/halt.js';
import { variablesDigest } from '../store/scope.js';
import type { Template } from '../template/template.js';

/** The template that last ran in a state. */
interface Owner {
  /** From the state's folder. */
  file: string;
  variables: string;
  origins: string[];
}

/**
 * A template is named after its file, so `ash/court.yaml` and `elm/court.yaml` would take over each other's history and
 * records. This refuses the second. A template that has moved, or a copy that reads the same site, may carry on.
 */
export function claimState(folder: string, { file, name, vars, start }: Template): void {
  if (!file || parse(file).name !== name) return;
  const path = join(folder, 'owner.json');
  const origins = [...new Set(start.map((url) => URL.parse(url)?.origin ?? url))];
  const own: Owner = { file: relative(folder, file), variables: variablesDigest(vars), origins };
  const last = existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Owner) : own;
  const other = resolve(folder, last.file);
  const isOtherTemplate = last.file !== own.file && last.variables === own.variables && existsSync(other);
  if (isOtherTemplate && !last.origins.some((origin) => origins.includes(origin)))
    throw new UsageError(
      `${file}  ${relative('.', other)} is called ${name} too and reads another site, and the two would share one history. Give this one a \`name\` of its own`,
    );
  writeFileSync(`${path}.tmp`, JSON.stringify(own));
  renameSync(`${path}.tmp`, path);
}
