import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { built, checkoutFiles, expectWarning, installWithNpm, newFolder, ROOT, run } from './user';

const folder = newFolder();
const installed = (...path: string[]) => join(folder, 'node_modules', 'cdk-eks-preflight', ...path);
const ownFiles = () => readdirSync(installed(), { recursive: true, encoding: 'utf8' })
  .filter((path) => !path.startsWith('node_modules') && statSync(installed(path)).isFile());

const isOfManual = (path: string) => /^(docs|examples)\//.test(path) && tracked.includes(path);
const tracked = checkoutFiles();

beforeAll(() => installWithNpm(folder, built('js', '.tgz')));

describe('the installed tarball', () => {
  test('warns of the broken example, and its command reports on that', () => {
    expectWarning(folder, 'node broken.js');
    expect(run(folder, ['node_modules/.bin/cdk-eks-preflight', 'report', 'examples/cdk.out'], { exitCode: 1 })).toMatch(/dbSubnet1[^]*no-egress/);
  });

  test('passes the end-to-end test of the command', () => {
    const env = { EKS_PREFLIGHT_INSTALLED_IN: folder, CI: 'true' };
    const jest = ['npx', 'jest', '--runInBand', '--config', 'test/lab/jest.lab.cjs'];
    expect(run(ROOT, [...jest, 'test/cli/end-to-end.lab.test.ts'], { env })).toMatch(/Tests: +\d+ passed/);
  });

  test('holds the library, the bundles with their licences, the manual, and nothing else', () => {
    expect(ownFiles().filter((path) => !/^build\/.*\.(js|d\.ts)$/.test(path) && !isOfManual(path)).sort()).toEqual([
      '.jsii',
      '.jsii.tabl.json',
      'API.md',
      'CHANGELOG.md',
      'CONTRIBUTING.md',
      'LICENSE',
      'README.md',
      'assets/cli/THIRD_PARTY_LICENSES',
      'assets/cli/index.js',
      'assets/coredns/THIRD_PARTY_LICENSES',
      'assets/coredns/index.js',
      'assets/probe/index.js',
      'assets/responder/THIRD_PARTY_LICENSES',
      'assets/responder/ec2.js',
      'assets/responder/eks.js',
      'assets/responder/index.js',
      'assets/responder/route53.js',
      'package.json',
    ]);
    expect(readFileSync(installed('assets', 'cli', 'THIRD_PARTY_LICENSES'), 'utf8')).toMatch(/\*\* commander\n[^]*Permission is hereby granted/);
    expect(ownFiles().filter((path) => /^build\/(aws|cli|diagnose|kubernetes|transport)\//.test(path))).toEqual([]);
    expect(ownFiles().filter((path) => readFileSync(installed(path), 'utf8').includes('sourceMappingURL='))).toEqual([]);
    expect(statSync(built('js', '.tgz')).size).toBeLessThan(2 * 2 ** 20);
  });

  test('has every page and file that its manual links to', () => {
    const links = ownFiles().filter((path) => path.endsWith('.md')).flatMap((page) =>
      [...readFileSync(installed(page), 'utf8').matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => join(dirname(page), target)));
    expect(links).toContain('docs/diagnose.md');
    expect(links.filter((target) => !existsSync(installed(target)))).toEqual([]);
  });

  test.each([
    ['.js', /require\("(.+?)"\)/g],
    ['.d.ts', / from '(.+?)';/g],
  ])('has all that its %s files import', (ending, pattern) => {
    const imports = ownFiles().filter((path) => path.startsWith('build/') && path.endsWith(ending))
      .flatMap((path) => [...readFileSync(installed(path), 'utf8').matchAll(pattern)].map(([, name]) => ({ path, name })));
    expect(imports).toContainEqual({ path: `build/index${ending}`, name: './constructs/cluster-checks' });
    for (const { path, name } of imports) {
      expect(() => createRequire(installed(path)).resolve(name.startsWith('.') && ending === '.d.ts' ? name + ending : name)).not.toThrow();
    }
  });
});
