import { mkdirSync, writeFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { scratchFolder } from './fixtures';
import { lookedUpVpcs, readContext, withKey } from '../../lib/cli/context-file';

const at = scratchFolder();

function read(content: string | Buffer) {
  writeFileSync(at('context.json'), content);
  return readContext(at('context.json'));
}

test.each([
  ['as CDK writes it', '{\n  "a": 1\n}\n', '{\n  "a": 1,\n  "k": {\n    "v": 1\n  }\n}\n'],
  ['with CRLF, tabs and a byte-order mark', '\uFEFF{\r\n\t"a": 1\r\n}', '\uFEFF{\r\n\t"a": 1,\r\n\t"k": {\r\n\t\t"v": 1\r\n\t}\r\n}'],
  ['that is empty', '{ }\n', '{\n  "k": {\n    "v": 1\n  }\n}\n'],
  ['with values that JSON.parse would alter', '{"2":1.0,"1":[12345678901234567890,"\\u00e9"]}', '{"2":1.0,"1":[12345678901234567890,"\\u00e9"],\n  "k": {\n    "v": 1\n  }}'],
  ['that has the key', '{\n    "k": [0],\n    "z": {"k":2}\n}', '{\n    "k": {\n        "v": 1\n    },\n    "z": {"k":2}\n}'],
  ['that has the key twice, after a merge', '{"k":1,"k":2}', '{"k":1,"k":{\n    "v": 1\n  }}'],
])('a file %s changes only at our key', (_, before, after) => {
  expect(withKey(read(before).text, 'k', { v: 1 })).toBe(after);
});

test('setting a key in any JSON object keeps all the others', () => {
  fc.assert(fc.property(fc.dictionary(fc.string(), fc.jsonValue()), fc.string(), fc.constantFrom('', '  ', '\t'), (values, key, indent) => {
    const text = JSON.stringify(values, undefined, indent);
    expect(JSON.parse(withKey(read(text).text, key, ['new\nline']))).toEqual({ ...JSON.parse(text), [key]: ['new\nline'] });
  }), { seed: 1 });
});

// The CDK CLI refuses each of these too.
test.each([
  ['a comment', '{\n// mine\n}', /is not JSON in UTF-8 \(line 2: invalid comment token\)\. Repair it/],
  ['a trailing comma', '{\n"a": 1,\n}', /line 3: property name expected/],
  ['a merge conflict', '{\n<<<<<<< HEAD\n"password": "hunter2"\n}', /^(?!.*hunter2).*line 2/],
  ['nothing in it', '', /line 1: value expected/],
  ['UTF-16', Buffer.from('\uFEFF{}', 'utf16le'), /is not JSON in UTF-8/],
])('a file with %s is refused with the place', (_, content, message) => {
  expect(() => read(content)).toThrow(message);
});

test.each(['[]', 'null', '"text"'])('a file that holds %s is refused', (content) => {
  expect(() => read(content)).toThrow('does not hold a JSON object');
});

test('a file in a legacy encoding is refused, because writing it back would alter the user\'s text', () => {
  expect(() => read(Buffer.from('{"owner": "café"}', 'latin1'))).toThrow(/is not in UTF-8.*Save it as UTF-8/);
});

test.each([
  ['arrays', `{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}`],
  ['objects', `${'{"a":'.repeat(501)}1${'}'.repeat(501)}`],
  ['arrays that never end', '['.repeat(1e5)],
])('a file with deeply nested %s is refused with the limit', (_, content) => {
  expect(() => read(content)).toThrow('is nested deeper than the limit of 500 levels (line 1)');
});

test('a file with a fault before its deep nesting is refused for the fault', () => {
  expect(() => read('[},'.repeat(1e5))).toThrow('line 1: value expected');
});

test('a file at the limit of nesting can be changed, and brackets in strings do not count', () => {
  const { text } = read(`${'{"a":'.repeat(500)}"${'['.repeat(1000)}"${'}'.repeat(500)}`);
  expect(JSON.parse(withKey(text, 'k', 1)).k).toBe(1);
});

test('a file that cannot be read is named', () => {
  mkdirSync(at('folder'));
  expect(() => readContext(at('folder'))).toThrow(/Cannot read .*folder \(EISDIR/);
});

test('each VPC that was looked up is found once, with its region', () => {
  const lookup = (filter: string, region: string) => `vpc-provider:account=1:filter.${filter}:region=${region}:returnAsymmetricSubnets=true`;
  const values = {
    [lookup('vpc-id=vpc-1', 'eu-west-1')]: { vpcId: 'vpc-1' },
    [lookup('tag:Name=a$:region=us-east-1', 'eu-west-1')]: { vpcId: 'vpc-1' },
    [lookup('isDefault=true', 'cn-north-1')]: { vpcId: 'vpc-2' },
    [lookup('vpc-id=vpc-3', 'eu-west-1')]: null,
    'mine:region=eu-west-1': { vpcId: 'vpc-4' },
  };
  expect(lookedUpVpcs({ text: '', values })).toEqual([{ vpcId: 'vpc-1', region: 'eu-west-1' }, { vpcId: 'vpc-2', region: 'cn-north-1' }]);
});
