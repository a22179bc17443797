// cfn-lint (https://github.com/aws-cloudformation/cfn-lint), which judges templates by the schemas that it ships with.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fromPyPi } from './cache';
import { Memo } from '../../lib/util/memo';

const VERSION = '1.64.0';

export const cfnLintLab = fromPyPi('cfn-lint', `cfn-lint-${VERSION}`, [`cfn-lint==${VERSION}`]);

export interface LintFinding {
  /** Such as `W1001`. */
  readonly rule: string;
  /** Such as `Resources/Bucket/Properties`. */
  readonly path: string;
  readonly message: string;
}

/** One process for many templates, since it takes seconds to load its rules and schemas. Needs `cfnLintLab`. */
export class CfnLint {
  private readonly python = spawn(join(cfnLintLab.home, 'bin', 'python'), ['-B', join(__dirname, 'cfn-lint-server.py')]);
  private readonly answers = createInterface(this.python.stdout)[Symbol.asyncIterator]();
  private readonly errors = text(this.python.stderr);
  private readonly closed = once(this.python, 'close');
  private readonly answered = new Memo();

  /** Returns its errors and warnings. CDK's nested provider templates repeat from app to app, so each text is linted only once. */
  public findings(template: object, region: string): Promise<LintFinding[]> {
    const request = JSON.stringify({ template, region });
    return this.answered.get(request, () => this.ask(request));
  }

  private async ask(request: string): Promise<LintFinding[]> {
    this.python.stdin.write(`${request}\n`);
    const { done, value } = await this.answers.next();
    if (done) throw new Error(`cfn-lint stopped:\n${await this.errors}`);
    return JSON.parse(value);
  }

  public async stop() {
    this.python.stdin.end();
    await this.closed;
  }
}
