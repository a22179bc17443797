// One control plane, and the bundled responder and worker, set up afresh for each test.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { AccessMode, synthesized } from './synthesized';
import { COREDNS_TYPE } from '../../../lib/formats/steps/properties';
import { makeCertificates } from '../../lab/certificates';
import { assumeRole } from '../../lab/cloudformation/aws-apis';
import { KUBE_SYSTEM, pathOf, until } from '../../lab/kubernetes/admin';
import { LabCluster } from '../../lab/kubernetes/cluster';
import { COREDNS_PATH } from '../../lab/kubernetes/coredns';
import { credentialsFor } from '../../lab/kubernetes/tokens';
import { LambdaApi } from '../../lab/lambda-api';
import { asset } from '../../lab/lambda-function';

export const STACK_ID = 'arn:aws:cloudformation:us-east-1:111122223333:stack/App/1a2b3c4d';

/** A status of the stock patch, or a way in which CloudFormation fails to give one. */
export type StockPatch = 'absent' | 'denied' | 'throttled' | 'silent' | `${'CREATE' | 'UPDATE' | 'DELETE'}_${string}`;

const ERRORS: Record<string, [number, string]> = { absent: [400, 'ValidationError'], denied: [403, 'AccessDenied'], throttled: [400, 'Throttling'] };

export class Scene {
  public static async start(cluster: LabCluster, mode: AccessMode = 'API_AND_CONFIG_MAP'): Promise<Scene> {
    await cluster.reset();
    const scene = new Scene(cluster, await LambdaApi.start(), mode);
    const AWS_ENDPOINT_URL_CLOUDFORMATION = `http://${await scene.listen(http.createServer(scene.describeStackResource))}`;
    const current = () =>
      JSON.stringify({ cluster: { createdAt: scene.createdAt / 1000, certificateAuthority: { data: cluster.certificateAuthority } } });
    const AWS_ENDPOINT_URL_EKS = `http://${await scene.listen(http.createServer((_, response) => response.end(current())))}`;
    const AWS_ENDPOINT_URL_STS = `http://${await scene.listen(http.createServer(assumeRole(() => {})))}`;
    scene.lambda.define('responder', { code: asset('responder'), environment: { AWS_ENDPOINT_URL_CLOUDFORMATION, AWS_ENDPOINT_URL_EKS, AWS_ENDPOINT_URL_STS } });
    await scene.grantAccess();
    return scene;
  }

  public stockPatch: StockPatch = 'absent';
  public createdAt = Date.now();
  /** What CloudFormation was asked. */
  public readonly questions: Record<string, string>[] = [];
  public requestsToStrangers = 0;
  public readonly template: ReturnType<typeof synthesized>;
  private readonly workerArn: string;
  private readonly servers: http.Server[] = [];

  private constructor(public readonly cluster: LabCluster, public readonly lambda: LambdaApi, mode: AccessMode) {
    // A role of its own, because the API server remembers the tokens of earlier tests.
    this.template = synthesized(mode, randomUUID());
    this.workerArn = lambda.define('worker', { code: asset('coredns'), environment: credentialsFor(this.template.roleArn) });
  }

  /** Sends the responder an event with the synthesized properties, and these changes to them. */
  public async send(RequestType: 'Create' | 'Update' | 'Delete', changes: object = {}, RequestId: string = randomUUID()) {
    const { endpoint: ApiEndpoint, certificateAuthority: CertificateAuthority, name: ClusterName } = this.cluster;
    const run = this.lambda.runs.length;
    const { failed, payload } = await this.lambda.invoke('responder', {
      RequestType,
      RequestId,
      StackId: STACK_ID,
      ResourceType: COREDNS_TYPE,
      LogicalResourceId: 'CoreDns',
      PhysicalResourceId: RequestType === 'Create' ? undefined : 'CoreDns',
      ResourceProperties: { ...this.template.properties, ApiEndpoint, CertificateAuthority, ClusterName, WorkerArn: this.workerArn, TimeoutSeconds: '30', ...changes },
    });
    return { failure: failed ? payload.errorMessage as string : undefined, log: this.lambda.runs[run].log };
  }

  public async grantAccess() {
    for (const manifest of this.template.manifests) await this.cluster.admin.apply(manifest);
    for (const entry of this.template.accessEntries) await this.cluster.access.addEntry(entry);
    // The role that created the cluster administers it.
    const { KubectlRoleArn: PrincipalArn } = this.template.properties;
    if (PrincipalArn) await this.cluster.access.addEntry({ PrincipalArn, KubernetesGroups: ['system:masters'] });
  }

  /** Takes away the cluster's knowledge of the role as which the worker acts, or the binding of its Role. */
  public async revoke(kind: 'role' | 'RoleBinding') {
    if (kind === 'role') this.cluster.access.removeEntry(this.template.properties.KubectlRoleArn ?? this.template.roleArn);
    for (const manifest of this.template.manifests.filter((object) => object.kind === kind)) await this.cluster.admin.delete(pathOf(manifest));
  }

  /** Installs CoreDNS, and waits until both pods have got as far as they can. */
  public async install(annotations?: Record<string, string>) {
    await this.cluster.installCoreDns(annotations);
    const { provisioningTimesOut } = this.cluster.fargate;
    const settled = ({ status }: any) => status.containerStatuses || status.conditions?.some((condition: any) => condition.status === 'False');
    const progress = async () => (provisioningTimesOut
      ? this.cluster.admin.list(`${KUBE_SYSTEM}/events?fieldSelector=source=fargate-scheduler`)
      : (await this.pods()).filter(settled));
    await until('the pods to settle', async () => (await progress()).length === 2);
  }

  public addProfile(namespace = 'kube-system') {
    this.cluster.fargate.selectors.push({ namespace });
  }

  /** CoreDNS as the cluster's administrator sees it. Each change to its template counts as a rollout. */
  public async coreDns() {
    const { metadata, spec } = await this.cluster.admin.get(COREDNS_PATH);
    const pods = (await this.pods()).map((pod) => (pod.status.phase === 'Running' ? pod.spec.nodeName.split('-')[0] : pod.status.phase));
    return { rollouts: metadata.generation - 1, computeType: spec.template.metadata.annotations?.['eks.amazonaws.com/compute-type'], pods };
  }

  /** An endpoint in front of the API that answers a request itself where `fault` gives a status, or cuts it. */
  public async behindProxy(fault: (method: string) => number | 'cut' | undefined): Promise<string> {
    const { certificates, endpoint } = this.cluster;
    const proxy = https.createServer({ cert: certificates.cert, key: certificates.key }, (request, response) => {
      const { method, headers, url } = request;
      const status = fault(method!);
      if (status === 'cut') {
        request.socket.destroy();
      } else if (status) {
        response.writeHead(status).end(http.STATUS_CODES[status]);
      } else {
        const upstream = https.request(endpoint + url, { method, headers, ca: certificates.ca });
        upstream.on('response', (answer) => answer.pipe(response.writeHead(answer.statusCode!)));
        request.pipe(upstream).on('error', () => response.destroy());
      }
    });
    return `https://${await this.listen(proxy)}`;
  }

  /** An endpoint whose certificate is not from the cluster's CA, after it has shown the right one to some connections. */
  public async stranger(honestConnections = 0): Promise<string> {
    const strange = makeCertificates(['127.0.0.1']);
    const { cert, key } = honestConnections > 0 ? this.cluster.certificates : strange;
    const server = https.createServer({ cert, key }, (_, response) => response.writeHead(500).end(String(++this.requestsToStrangers)));
    // The server's own listener comes first, so the connection that has just arrived keeps the certificate from before.
    server.on('connection', () => --honestConnections === 0 && server.setSecureContext({ cert: strange.cert, key: strange.key }));
    return `https://${await this.listen(server)}`;
  }

  /** An endpoint on which nothing listens any more. */
  public async closedEndpoint(): Promise<string> {
    const endpoint = await this.behindProxy(() => undefined);
    await once(this.servers.pop()!.close(), 'close');
    return endpoint;
  }

  public async stop() {
    await this.lambda.stop();
    this.servers.forEach((server) => server.close().closeAllConnections());
  }

  private async pods() {
    return (await this.cluster.admin.list(`${KUBE_SYSTEM}/pods`)).filter(({ metadata }) => !metadata.deletionTimestamp);
  }

  private readonly describeStackResource: http.RequestListener = async (request, response) => {
    this.questions.push(Object.fromEntries(new URLSearchParams(await text(request))));
    if (this.stockPatch in ERRORS) {
      const [status, code] = ERRORS[this.stockPatch];
      response.writeHead(status).end(`<ErrorResponse><Error><Code>${code}</Code><Message>${code}</Message></Error></ErrorResponse>`);
    } else if (this.stockPatch !== 'silent') {
      const detail = `<StackResourceDetail><ResourceStatus>${this.stockPatch}</ResourceStatus></StackResourceDetail>`;
      response.end(`<DescribeStackResourceResponse><DescribeStackResourceResult>${detail}</DescribeStackResourceResult></DescribeStackResourceResponse>`);
    }
  };

  private async listen(server: http.Server): Promise<string> {
    this.servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return `127.0.0.1:${(server.address() as AddressInfo).port}`;
  }
}
