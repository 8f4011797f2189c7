import { expect, test } from '@playwright/test';
import { GrantedSecrets } from '../../src/fleet/granted-secrets.js';
import { loadTemplate } from '../../src/template/load.js';

const env = { KEY: 'Heron4417', PROXIES: 'http://proxy.test:8080', OTHER: 'Plover9023' };
const granted = new GrantedSecrets(['KEY@A.test', 'KEY@files.a.test', 'PROXIES@a.test'], env);
const open = async (more) =>
  granted.open(await loadTemplate({ start: 'http://a.test/', crawl: {}, headers: { Key: '${env.KEY}' }, ...more }));

test('a secret is opened for the hosts that were named with it', async () => {
  expect((await open({ hosts: 'files.a.test' })).template.headers).toEqual({ Key: 'Heron4417' });
  expect((await open({ proxies: '${env.PROXIES}' })).template.proxies).toEqual([env.PROXIES]);
});

test('any other variable, host or proxy is refused by name, without the secret', async () => {
  for (const [more, message] of [
    [{ userAgent: '${env.OTHER}' }, '--secret OTHER@a.test'],
    [{ start: ['http://a.test/', 'http://b.test/'] }, 'KEY with b.test'],
    [{ hosts: 'www.a.test' }, 'KEY with www.a.test'],
    [{ proxies: 'http://b.test:8080' }, 'KEY with the proxy b.test'],
    [{ proxies: 'http://${env.KEY}.b.test:80' }, 'KEY with the proxy http://${env.KEY}.b.test:80'],
  ])
    await expect(open(more)).rejects.toThrow(message);
});

test('a malformed option or an unset variable is refused at the start', () => {
  for (const grant of ['KEY', 'KEY@', 'KEY@*', 'KEY@http://a.test'])
    expect(() => new GrantedSecrets([grant], env)).toThrow('NAME@HOST');
  expect(() => new GrantedSecrets(['ABSENT@a.test'], env)).toThrow(/ABSENT, which is not set/);
});
