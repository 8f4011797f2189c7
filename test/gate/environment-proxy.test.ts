import { expect, test } from '@playwright/test';
import { environmentProxy } from '../../src/gate/environment-proxy.js';

const chosen = (env, url) => environmentProxy(env)?.(new URL(url))?.host;

test('each scheme has its own variable, and lower case wins', () => {
  const env = { HTTP_PROXY: 'plain.test:1', HTTPS_PROXY: 'http://upper.test:2', https_proxy: 'http://lower.test:3' };
  expect([chosen(env, 'http://a.test/'), chosen(env, 'https://a.test/')]).toEqual(['plain.test:1', 'lower.test:3']);
  expect(chosen({ HTTP_PROXY: 'plain.test:1' }, 'https://a.test/')).toBeUndefined();
  expect(() => environmentProxy({ HTTP_PROXY: 'ftp://ann:hunter2@a.test' })).toThrow(/^HTTP_PROXY is not(?!.*hunter2)/);
});

test('NO_PROXY and loopback go direct', () => {
  for (const [NO_PROXY, url, isDirect] of [
    ['*', 'http://a.test/', true],
    ['b.test, A.test', 'http://www.a.test/', true],
    ['.a.test', 'http://a.test/', true],
    ['*.a.test', 'http://www.a.test/', true],
    ['a.test', 'http://data.test/', false],
    ['a.test:80', 'http://a.test/', true],
    ['a.test:8080', 'http://a.test/', false],
    ['192.0.2.0/24', 'http://192.0.2.7/', true],
    ['192.0.2.0/25', 'http://192.0.2.200/', false],
    ['2.7', 'http://192.0.2.7/', false],
    ['2001:db8::1', 'http://[2001:db8::1]/', true],
    ['', 'http://localhost:8000/', true],
    ['', 'http://127.0.0.2/', true],
  ])
    expect(chosen({ HTTP_PROXY: 'p.test:1', NO_PROXY }, url) === undefined, `${NO_PROXY} ${url}`).toBe(isDirect);
});
