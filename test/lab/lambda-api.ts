// A stand-in for Lambda's Invoke and GetFunction, which runs real bundles in child processes.
import { once, setMaxListeners } from 'node:events';
import * as http from 'node:http';
import { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { LabFunction, Result, runFunction } from './lambda-function';
import { lambdaNode } from './node';

const REFUSALS = {
  pending: [409, 'ResourceConflictException', 'The operation cannot be performed at this time. The function is currently in the following state: Pending'],
  waking: [502, 'ResourceNotReadyException', 'Lambda is initializing your function. It will be ready to invoke shortly.'],
  throttled: [429, 'TooManyRequestsException', 'Rate Exceeded.'],
  denied: [403, 'AccessDeniedException', 'User is not authorized to perform: lambda:InvokeFunction'],
  missing: [404, 'ResourceNotFoundException', 'Function not found'],
  broken: [500, 'ServiceException', 'The Lambda service encountered an internal error.'],
} as const;

export type Refusal = keyof typeof REFUSALS;

export interface Run {
  readonly name: string;
  readonly code: string;
  readonly event: any;
  log: string;
  /** Absent while it runs. */
  result?: Result;
}

export class LambdaApi {
  /** Listens on loopback, and points the SDK of each function there. */
  public static async start(region = 'us-east-1'): Promise<LambdaApi> {
    const api = new LambdaApi(region);
    api.server = http.createServer(api.serve).listen(0, '127.0.0.1');
    await once(api.server, 'listening');
    return api;
  }

  /** Every invocation so far, in the order in which they began. */
  public readonly runs: Run[] = [];
  private readonly functions = new Map<string, LabFunction>();
  private readonly refusals = new Map<string, Refusal[]>();
  private readonly stopping = new AbortController();
  private server?: http.Server;

  /** Does not listen: give `serve` to a server that has Lambda's real name. */
  constructor(private readonly region: string) {
    setMaxListeners(0, this.stopping.signal);
    lambdaNode(); // A first installation blocks the process, so it must not happen while a function is running.
  }

  public get url(): string | undefined {
    return this.server && `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Creates or replaces a function, and returns its ARN. */
  public define(name: string, fn: LabFunction): string {
    this.functions.set(name, fn);
    return `arn:${this.region.startsWith('cn-') ? 'aws-cn' : 'aws'}:lambda:${this.region}:111122223333:function:${name}`;
  }

  /** Answers the next calls of a function with these errors, one each. */
  public refuse(nameOrArn: string, ...refusals: Refusal[]) {
    this.refusals.set(nameOf(nameOrArn), refusals);
  }

  /** All that a function has logged, or all that any has. */
  public log(nameOrArn?: string): string {
    return this.runs.filter((run) => !nameOrArn || run.name === nameOf(nameOrArn)).map((run) => run.log).join('');
  }

  public async invoke(nameOrArn: string, event: unknown): Promise<Result> {
    const name = nameOf(nameOrArn);
    const fn = this.functions.get(name)!;
    const environment = {
      AWS_REGION: this.region,
      AWS_DEFAULT_REGION: this.region,
      AWS_ACCESS_KEY_ID: 'AKIAIOSFODNN7EXAMPLE',
      AWS_SECRET_ACCESS_KEY: 'not-a-secret',
      AWS_EC2_METADATA_DISABLED: 'true',
      AWS_LAMBDA_FUNCTION_NAME: name,
      AWS_LAMBDA_LOG_GROUP_NAME: `/aws/lambda/${name}`,
      // On loopback every other service leads here too, so that a call that a test forgot cannot leave the machine.
      AWS_ENDPOINT_URL: this.url,
      ...fn.environment,
    };
    const run: Run = { name, code: fn.code, event, log: '' };
    this.runs.push(run);
    await fn.beforeRun?.();
    run.result = await runFunction({ ...fn, environment }, event, (line) => run.log += line, this.stopping.signal);
    return run.result;
  }

  public readonly serve = async (request: http.IncomingMessage, response: http.ServerResponse): Promise<void> => {
    const [, target = '', invocation] = request.url!.match(/^\/2015-03-31\/functions\/([^/?]+)(\/invocations)?/) ?? [];
    const name = nameOf(decodeURIComponent(target));
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const refusal = !this.functions.has(name) ? 'missing' : invocation && this.refusals.get(name)?.shift();
    if (refusal) {
      const [status, type, message] = REFUSALS[refusal];
      response.writeHead(status, { 'x-amzn-errortype': type }).end(JSON.stringify({ message }));
    } else if (invocation) {
      const { failed, payload } = await this.invoke(name, JSON.parse(body));
      response.writeHead(200, failed ? { 'x-amz-function-error': 'Unhandled' } : {}).end(JSON.stringify(payload));
    } else {
      response.end(JSON.stringify({ Configuration: { FunctionName: name, State: 'Active' } }));
    }
  };

  public async stop(): Promise<void> {
    this.stopping.abort();
    this.server?.closeAllConnections();
    if (this.server) await once(this.server.close(), 'close');
  }
}

const nameOf = (nameOrArn: string) => nameOrArn.split(':').pop()!;
