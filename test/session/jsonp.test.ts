import { expect, test } from '@playwright/test';
import { isJsonp } from '../../src/session/browser/jsonp.js';

const paced = (paths) => paths.filter((path) => isJsonp(new URL(path, 'http://a.test')));

test('a script that names a function to call is data, and one with a version is not', () => {
  const data = [
    '/d?callback=f',
    '/d?q=1&cb=show',
    '/d?cb=cb1',
    '/d.js?cb=app.show',
    '/d?x=jQuery351_17',
    '/d?_jsonp=__jp0',
  ];
  expect(paced(data)).toEqual(data);
  expect(paced(['/a.js?v=3', '/a.js?cb=1712', '/a.js?cb=k3f9x', '/bundle?cb=ab12f', '/load?modules=jquery'])).toEqual(
    [],
  );
});
