// The real responder and the real logic of both workers, on a virtual clock, in an AWS that is as late or broken as a test says.
import { CoreDns } from './kubernetes';
import { API_HOST, describeVpc, PRIVATE_SUBNETS, wireIn } from './network';
import { Durations, Troubles } from './troubles';
import { VirtualClock } from './virtual-clock';
import { deadlineOf, parseRequest } from '../../../lambda/coredns/contract';
import { perform } from '../../../lambda/coredns/tasks';
import { Aws, Invocation } from '../../../lambda/responder/aws';
import { responder } from '../../../lambda/responder/respond';
import { STEPS } from '../../../lambda/responder/steps';
import { writeStepInput } from '../../../lib/formats/step-input/write';
import { AppView } from '../../../lib/formats/steps/app-view';
import { apiTarget, checkConnection } from '../../../lib/kubernetes/connection';
import { fargateCluster } from '../../aws/cluster';
import { makeCertificates } from '../../lab/certificates';

export type StepName = 'Network' | 'Probe' | 'AwsAuth' | 'CoreDns';

const base64 = (pem: string) => Buffer.from(pem).toString('base64');
const CA = makeCertificates([API_HOST]).ca;
export const OTHER_CA = base64(makeCertificates([API_HOST]).ca);

/** The `Input` property of an app that makes nothing of the network, with these changes. */
export const inputOf = (view: Partial<AppView> = {}, cluster = fargateCluster(PRIVATE_SUBNETS)) =>
  JSON.stringify(writeStepInput(cluster, { makes: {}, endpointServices: [], dnsZones: [], subnets: [], warnings: [], ...view }));

/** Probes for these subnets. Each function is named after its subnet. */
export const probesIn = (subnetIds: string[]) => subnetIds.map((SubnetId) => ({ SubnetId, FunctionArn: SubnetId }));

export const MAKES_THE_VPC = { vpc: 1, routes: 8 };

const PROPERTIES = {
  Mode: 'ENFORCE',
  Input: inputOf({ makes: MAKES_THE_VPC, subnets: PRIVATE_SUBNETS.map((id) => ({ id, isPublic: false })) }),
  VpcId: 'vpc-1',
  ClusterName: 'lab',
  ApiEndpoint: `https://${API_HOST}`,
  CertificateAuthority: base64(CA),
  UrlSuffix: 'amazonaws.com',
  Probes: probesIn(PRIVATE_SUBNETS),
  WorkerArn: 'worker',
  KubectlRoleArn: 'arn:aws:iam::111122223333:role/creator',
  TimeoutSeconds: '780',
  StockPatchId: 'StockPatch',
  SelectedByProfile: 'yes',
  Nodes: 'no',
};

const COLD_START_MS = 400;
const LATE_DEATH_MS = 30_000;
const SLOW_ROUTE_53_MS = 8_000;
const named = (name: string) => Object.assign(new Error(name), { name });

export class World {
  public readonly clock: VirtualClock;
  public readonly coreDns: CoreDns;
  /** What CloudFormation says of the stock patch. */
  public stockPatchStatus?: string;
  /** For how long Kubernetes takes a token, and how many the responder has signed. */
  public tokenSeconds = 900;
  public tokens = 0;
  public readonly aws: Aws = {
    invoke: (functionArn, request) => this.invoke(functionArn, JSON.parse(JSON.stringify(request))),
    describeVpc: () => describeVpc(this.troubles, this.clock),
    describeDns: (_vpcId, _region, timeoutMs) => this.describeDns(timeoutMs),
    describeCluster: async () => {
      if (this.troubles.has('EKS denies')) throw named('AccessDeniedException');
      return { certificateAuthority: base64(CA), createdAt: this.createdAt };
    },
    signTokenAs: async () => {
      if (this.troubles.has('STS is unreachable')) await this.clock.sleep(5_000).then(() => Promise.reject(named('TimeoutError')));
      if (this.troubles.has('STS denies')) throw named('AccessDenied');
      return `token ${++this.tokens} until ${this.clock.now() + this.tokenSeconds * 1000}`;
    },
    describeResourceStatus: async () => {
      if (this.troubles.has('CloudFormation is unreachable')) throw named('TimeoutError');
      return this.troubles.has('CloudFormation denies') ? Promise.reject(named('AccessDenied')) : this.stockPatchStatus;
    },
  };

  /** The private hosted zones of the VPC. */
  public hostedZones: string[] = [];
  /** When EKS says that it created the cluster. */
  public createdAt = Date.now();

  private readonly troubles: Troubles;
  private readonly lines: string[] = [];

  /** @param ageInDays The age of the cluster and its CA. */
  constructor(durations: Durations = {}, ageInDays = 0) {
    this.clock = new VirtualClock(Date.now() + ageInDays * 86_400_000);
    this.troubles = new Troubles(durations, this.clock);
    this.coreDns = new CoreDns(this.troubles, this.clock, this.createdAt);
  }

  /** Sends a Create, unless `event` says otherwise. */
  public async send(step: StepName, properties: object = {}, event: object = {}) {
    const { clock } = this;
    const [startedAt, endsAt] = [clock.seconds, clock.now() + 885_000];
    const handler = responder(STEPS, { aws: this.aws, clock, log: this.log });
    const answer: { result?: string; failure?: string } = await clock.run(handler({
      RequestType: 'Create',
      RequestId: 'request',
      ResourceType: `Custom::EksPreflight${step}`,
      LogicalResourceId: step,
      ResponseURL: 'https://responses.s3.amazonaws.com/answer',
      ResourceProperties: { ...PROPERTIES, ...properties },
      ...event,
    } as any, { logGroupName: 'logs', getRemainingTimeInMillis: () => endsAt - clock.now() })
      .then(({ Data }) => ({ result: Data.Result }), (error) => ({ failure: error.message })));
    return { ...answer, seconds: clock.seconds - startedAt, log: this.lines.join('\n') };
  }

  private readonly log = (line: string) => void this.lines.push(line);

  private async describeDns(timeoutMs: number) {
    const failed = (kind) => ({ dns: {}, failures: [{ permission: 'route53:ListHostedZonesByVPC', kind, message: 'No.', isOptional: true }] });
    if (this.troubles.has('Route 53 denies')) return failed('denied');
    const answerMs = this.troubles.has('Route 53 is slow') ? SLOW_ROUTE_53_MS : 0;
    await this.clock.sleep(Math.min(answerMs, timeoutMs));
    return answerMs > timeoutMs ? failed('unreachable') : { dns: { hostedZones: this.hostedZones, resolverRules: [] }, failures: [] };
  }

  private async invoke(functionArn: string, request: any): Promise<Invocation> {
    const { troubles, clock } = this;
    await clock.sleep(COLD_START_MS);
    if (troubles.has('Lambda denies')) return { ran: false, problem: 'denied', reason: 'AccessDeniedException' };
    if (troubles.has('Lambda fails')) return { ran: false, problem: 'lambda', reason: 'ServiceException' };
    if (troubles.has('the worker is asleep')) return { ran: false, problem: 'asleep', reason: 'ResourceNotReadyException' };
    const death = { ran: false, problem: 'died', reason: 'Runtime exited' } as const;
    const diesLate = troubles.has('the worker dies late');
    if (troubles.has('the worker dies')) return death;

    let isAlive = true;
    const work = (functionArn === 'worker' ? this.runWorker(request, () => isAlive) : this.runProbe(functionArn, request))
      .then((answer): Invocation => ({ ran: true, answer }));
    const lateDeath = diesLate ? [clock.sleep(LATE_DEATH_MS).then(() => death)] : [];
    return Promise.race([work, ...lateDeath]).finally(() => isAlive = false);
  }

  private async runProbe(subnetId: string, { targets }) {
    const wire = wireIn(subnetId, this.troubles, this.clock, CA);
    return { connections: await Promise.all(targets.map((target) => checkConnection(wire, target, target.patienceMs))) };
  }

  private runWorker(input: unknown, isAlive: () => boolean) {
    const request = parseRequest(input);
    const wire = wireIn(PRIVATE_SUBNETS[0], this.troubles, this.clock, CA);
    const tokenExpiresAt = Number(request.token?.split(' ').at(-1) ?? Infinity);
    const client = this.coreDns.client(wire, apiTarget(request.apiEndpoint, request.certificateAuthority), isAlive, tokenExpiresAt);
    return perform(request, { client, isGivenToken: request.token !== undefined, deadline: deadlineOf(request, this.clock), log: this.log });
  }
}
