// cfn-lint may find nothing in our templates that it does not find in those of the same app on stock CDK.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CfnOutput } from 'aws-cdk-lib';
import { KindOfApp, KINDS } from './kinds';
import { describeWith } from '../lab/availability';
import { CfnLint, cfnLintLab } from '../lab/cfn-lint';

/** An entry of ours in a `DependsOn` moves stock CDK's entries down the list. */
const withoutPosition = (path: string) => path.replace(/\/DependsOn\/\d+$/, '/DependsOn');

describeWith([cfnLintLab], 'cfn-lint', () => {
  let linter: CfnLint;
  beforeAll(() => {
    linter = new CfnLint();
  });
  afterAll(() => linter.stop());

  /** Of every template of the app, nested ones included. */
  async function findingsOf(build, isOurs, options) {
    const t = new KindOfApp(isOurs, options);
    build(t);
    const { directory } = t.app.synth();
    const files = readdirSync(directory).filter((name) => name.endsWith('.template.json'));
    expect(files).toContain('Main.template.json');
    const findings: string[] = [];
    for (const file of files) {
      const found = await linter.findings(JSON.parse(readFileSync(join(directory, file), 'utf8')), t.env?.region ?? 'us-east-1');
      findings.push(...found.map(({ rule, path, message }) => `${rule} ${file} ${withoutPosition(path)}: ${message}`));
    }
    return findings;
  }

  async function addedFindings(build, options?) {
    const ours = await findingsOf(build, true, options);
    const stock = ours.length > 0 ? await findingsOf(build, false, options) : [];
    return ours.filter((finding) => !stock.includes(finding));
  }

  for (const [name, build, options] of KINDS) {
    test(`finds nothing new in ${name}`, async () => expect(await addedFindings(build, options)).toEqual([]));
  }

  test('would find a property of the wrong value, and a reference to what a condition leaves out', async () => {
    const findings = await addedFindings((t) => {
      const worker = t.v2().node.findAll().find(({ node }) => node.path.endsWith('/CoreDns/Worker/Resource'));
      if (!worker) return;
      worker.addPropertyOverride('MemorySize', 64);
      t.makeOptional(worker);
      new CfnOutput(t.stack, 'Worker', { value: worker.ref });
    });
    expect(findings).toEqual(expect.arrayContaining([expect.stringMatching(/^E\d+ .*MemorySize: 64/), expect.stringMatching(/^W1001 .*Outputs\/Worker/)]));
  });
});
