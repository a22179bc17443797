// EC2 and AWS's other APIs as our code meets them: moto behind a front that adds what moto lacks (Block Public Access, pages, refusals and
// the view of a shared VPC's participant), and that records the calls.
import { once } from 'node:events';
import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { EC2 } from '@aws-sdk/client-ec2';
import { Moto, MOTO_ACCOUNT, startMoto } from './moto';

export interface Answer {
  readonly status: number;
  /** The body, which is JSON for some services. */
  readonly xml: string;
  readonly headers?: Record<string, string>;
}

/** Answers a call. `moto()` gives what would have been answered, with other parameters if you change them first. */
export type Intercept = (parameters: URLSearchParams, moto: () => Promise<Answer>) => Answer | Promise<Answer>;

const FROM_AWS = { 'x-amzn-requestid': '0' };

export const answer = (body: string): Answer =>
  ({ status: 200, xml: `<Response xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">${body}</Response>`, headers: FROM_AWS });

/** Codes and statuses: https://docs.aws.amazon.com/AWSEC2/latest/APIReference/errors-overview.html */
export const refusal = (status: number, code: string, message: string): Intercept => () =>
  ({ status, xml: `<Response><Errors><Error><Code>${code}</Code><Message>${message}</Message></Error></Errors><RequestID>0</RequestID></Response>` });
export const denied = refusal(403, 'UnauthorizedOperation', 'You are not authorized to perform this operation.');
export const throttled = refusal(503, 'RequestLimitExceeded', 'Request limit exceeded.');
/** Route 53, IAM and Auto Scaling word their errors in another XML than EC2. */
export const xmlRefusal = (status: number, code: string): Intercept => () =>
  ({ status, xml: `<ErrorResponse><Error><Type>Sender</Type><Code>${code}</Code><Message>Refused.</Message></Error></ErrorResponse>` });
export const jsonAnswer = (body: object): Answer => ({ status: 200, xml: JSON.stringify(body), headers: FROM_AWS });
export const jsonRefusal = (status: number, code: string): Intercept => () =>
  ({ status, xml: JSON.stringify({ __type: code, message: 'Refused.' }), headers: { 'x-amzn-errortype': code } });
export const silent: Intercept = () => new Promise(() => {});

/** Applies `intercept` to the first calls only. */
export const atFirst = (times: number, intercept: Intercept): Intercept => (parameters, moto) => (times-- > 0 ? intercept(parameters, moto) : moto());

export const blockPublicAccess = (mode: string, account = MOTO_ACCOUNT): Intercept => () => answer(
  `<vpcBlockPublicAccessOptions><awsAccountId>${account}</awsAccountId><state>update-complete</state>`
  + `<internetGatewayBlockMode>${mode}</internetGatewayBlockMode></vpcBlockPublicAccessOptions>`);

const EKS_LISTS = {
  'node-groups': ['Nodegroups', 'Nodegroup'],
  'fargate-profiles': ['FargateProfiles', 'FargateProfile'],
  'addons': ['Addons', 'Addon'],
  'access-entries': ['AccessEntries', 'AccessEntry'],
  'pod-identity-associations': ['PodIdentityAssociations', 'PodIdentityAssociation'],
};

/** The name of a call, and its parameters. Those of a JSON body are left out, except for the token of a page. */
function callOf({ url = '', headers }: IncomingMessage, body: string): { action: string; parameters: URLSearchParams } {
  const { pathname, searchParams } = new URL(url, 'http://lab');
  if (pathname === '/federation/credentials') return { action: 'GetRoleCredentials', parameters: searchParams };
  if (pathname.endsWith('/hostedzonesbyvpc')) return { action: 'ListHostedZonesByVPC', parameters: searchParams };
  const [, name, list, item] = /^\/clusters(?:\/([^/]+)(?:\/([^/]+)(?:\/(.+))?)?)?$/.exec(pathname) ?? [undefined, ''];
  if (name !== '') {
    const [many, one] = EKS_LISTS[list] ?? ['Clusters', 'Cluster'];
    searchParams.set('cluster', name ?? '');
    searchParams.set('item', decodeURIComponent(item ?? ''));
    return { action: (list ? item : name) ? `Describe${one}` : `List${many}`, parameters: searchParams };
  }
  const [, action] = String(headers['x-amz-target'] ?? '').split('.');
  if (action) return { action, parameters: new URLSearchParams(JSON.parse(body).NextToken && { NextToken: JSON.parse(body).NextToken }) };
  const parameters = new URLSearchParams(body);
  return { action: parameters.get('Action') ?? '', parameters };
}

const NOT_IN_MOTO: Record<string, Intercept> = {
  DescribeVpcBlockPublicAccessOptions: blockPublicAccess('off'),
  DescribeVpcBlockPublicAccessExclusions: () => answer('<vpcBlockPublicAccessExclusionSet/>'),
};

export class LabEc2 {
  public static async start(): Promise<LabEc2> {
    const lab = new LabEc2(await startMoto());
    await once(lab.server.listen(0, '127.0.0.1'), 'listening');
    return lab;
  }

  /** The actions that were called through `url`, in order. */
  public readonly calls: string[] = [];
  /** The permissions that those calls need, such as `ec2:DescribeVpcs`. */
  public readonly permissions = new Set<string>();
  /** What each call takes on top of its work. */
  public latencyMs = 0;
  /** How far the time that each reply tells is ahead of this machine's. */
  public clockAheadMs = 0;
  /** May take any call before its own intercept does. */
  public refuse?: (call: { service: string; action: string }) => Intercept | undefined;
  private readonly intercepts = new Map<string, Intercept>();
  private readonly server = createServer((request, response) => void this.serve(request, response).catch(() => response.destroy()));

  private constructor(private readonly moto: Moto) {}

  /** For `AWS_ENDPOINT_URL`. */
  public get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** A client that goes straight to moto, to set a network up. */
  public admin(region: string): EC2 {
    return new EC2(this.adminSettings(region));
  }

  /** Makes a client of any service go straight to moto. */
  public adminSettings(region: string) {
    return { region, endpoint: this.moto.url, credentials: { accessKeyId: 'lab', secretAccessKey: 'lab' } };
  }

  /** @param action Such as `DescribeSubnets`, or `*` for all. */
  public intercept(action: string, intercept: Intercept) {
    this.intercepts.set(action, intercept);
  }

  /** Answers the next call in this way, and those after it as before. */
  public interceptOnce(action: string, intercept: Intercept) {
    const usual: Intercept = this.intercepts.get(action) ?? ((_, moto) => moto());
    const atFirstCall = atFirst(1, intercept);
    this.intercept(action, (parameters, moto) => atFirstCall(parameters, async () => usual(parameters, moto)));
  }

  /** https://docs.aws.amazon.com/vpc/latest/userguide/vpc-share-limitations.html */
  public actAsParticipant(account: string) {
    this.intercept('DescribeVpcBlockPublicAccessOptions', blockPublicAccess('off', account));
    this.intercept('DescribeNatGateways', () => answer('<natGatewaySet/>'));
    this.intercept('DescribeVpcEndpoints', () => answer('<vpcEndpointSet/>'));
    this.intercept('DescribeSecurityGroups', () => answer('<securityGroupInfo/>'));
  }

  /** Forgets the calls and the intercepts. What moto holds stays. */
  public reset() {
    this.calls.length = 0;
    this.permissions.clear();
    this.intercepts.clear();
    this.refuse = undefined;
    this.clockAheadMs = 0;
  }

  public async stop() {
    this.server.close().closeAllConnections();
    await this.moto.stop();
  }

  private async serve(request: IncomingMessage, response: ServerResponse) {
    const body = await text(request);
    const { action, parameters } = callOf(request, body);
    this.calls.push(action);
    const service = /\/([^/]+)\/aws4_request/.exec(request.headers.authorization ?? '')?.[1] ?? '';
    this.permissions.add(`${service}:${action}`);
    if (this.latencyMs > 0) await sleep(this.latencyMs);
    const forward = async (): Promise<Answer> => {
      // moto takes the service and the region from the signature's scope.
      const reply = await fetch(this.moto.url + request.url, {
        method: request.method,
        body: parameters.has('Action') ? parameters : body || undefined,
        headers: only(Object.entries(request.headers), ['authorization', 'content-type', 'x-amz-target']),
      });
      return { status: reply.status, xml: await reply.text(), headers: only([...reply.headers], ['x-amzn-errortype']) };
    };
    const moto = async () => NOT_IN_MOTO[action]?.(parameters, forward) ?? forward();
    const intercept = this.refuse?.({ service, action }) ?? this.intercepts.get(action) ?? this.intercepts.get('*');
    const { status, xml, headers } = await (intercept?.(parameters, moto) ?? moto());
    response.writeHead(status, { 'content-type': 'text/xml', 'date': new Date(Date.now() + this.clockAheadMs).toUTCString(), ...headers }).end(xml);
  }
}

const only = (headers, names: string[]) => Object.fromEntries(headers.filter(([name]) => names.includes(name)));
