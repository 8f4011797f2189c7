import { toField } from '../../src/detect/lists/spec.js';

export const toFields = (specs) =>
  Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, toField(spec)]));
