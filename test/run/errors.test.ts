import { expect, test } from '@playwright/test';
import { RetryableError, describeError } from '../../src/model/errors.js';

test('a fault in the code is reported as a bug, with its stack, and a fault of the site is not', () => {
  expect(describeError(new TypeError('x is undefined'))).toMatch(/^This is a bug[^]*x is undefined\n\s+at /);
  expect(describeError(new RetryableError('the site answered 500'))).toBe('the site answered 500');
});
