import type * as z from 'zod';
import { UsageError } from '../model/halt.js';
import type { Path, Source } from './source.js';

export interface Problem {
  path: Path;
  message: string;
}

const MOST_SHOWN = 10;
const KINDS: Record<string, string> = { object: 'a map', record: 'a map', array: 'a list' };

const nameOf = (path: Path): string =>
  `\`${String(path.findLast((key) => typeof key === 'string') ?? 'the template')}\``;

/** Whether a branch of a union failed only because it wants another kind of value. */
function isOtherKind(issues: readonly z.core.$ZodIssue[]): boolean {
  return issues.some(
    (issue) =>
      issue.path.length === 0 &&
      (issue.code === 'invalid_type' ||
        (issue.code === 'invalid_value' && typeof issue.input === 'object') ||
        (issue.code === 'invalid_union' && issue.errors.every(isOtherKind))),
  );
}

function kindsWanted(issue: z.core.$ZodIssue): string[] {
  if (issue.code === 'invalid_union') return issue.errors.flat().flatMap(kindsWanted);
  return [issue.code === 'invalid_type' ? (KINDS[issue.expected] ?? 'one value') : 'one value'];
}

/** The schema's complaints, in the words of someone who writes YAML. */
export function problemsOf(issues: readonly z.core.$ZodIssue[], base: Path = []): Problem[] {
  // A misspelt key also makes the right one look missing, which need not be said twice.
  const misspelt = issues.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.path.join('.') : []));
  return issues.flatMap((issue): Problem[] => {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') return [{ path: [...path, issue.keys[0]!], message: issue.message }];
    if (issue.code !== 'invalid_type' && issue.code !== 'invalid_union')
      return [{ path, message: `${nameOf(path)} ${issue.message}` }];
    if (issue.input === undefined) {
      return misspelt.includes(issue.path.slice(0, -1).join('.'))
        ? []
        : [{ path, message: `${nameOf(path)} is missing` }];
    }
    const meant = issue.code === 'invalid_union' && issue.errors.find((branch) => !isOtherKind(branch));
    if (meant) return problemsOf(meant, path);
    const wanted = [...new Set(kindsWanted(issue))].join(' or ');
    return [{ path, message: `${nameOf(path)} ${issue.input === '' ? `is empty; it must be` : 'must be'} ${wanted}` }];
  });
}

export function refusal(source: Source, problems: Problem[]): UsageError {
  const lines = problems.slice(0, MOST_SHOWN).map(({ path, message }) => {
    const hint =
      message.includes('is empty') && source.isCommented(path) ? '. An unquoted # starts a comment: write "#id"' : '';
    return `${source.placeOf(path)}  ${message}${hint}`;
  });
  return new UsageError(lines.join('\n'));
}
