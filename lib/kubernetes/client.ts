import { Agent as HttpAgent, IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { Socket } from 'node:net';
import { checkConnection, Connection, Target } from './connection';
import { Annotations, ConfigMap, Deployment, Event, FIELD_MANAGER, labelTermsOf, Pod } from './objects';
import { serverNameOf, SYSTEM_WIRE } from './wire';
import { readBody } from '../transport/body';
import { followPages, RepeatedPageError } from '../transport/pages';
import { NO_ANSWER_IN_TIME } from '../transport/watchdog';
import { Deadline } from '../util/clock';

const DEPLOYMENT = '/apis/apps/v1/namespaces/kube-system/deployments/coredns';
const NAMESPACE = '/api/v1/namespaces/kube-system';

/** A TCP connection gets time for two lost packets. After that, a new connection is quicker than a longer wait. */
const TCP_PATIENCE_MS = 4_000;
const CONNECT_MS = 10_000;
const READ_MS = 10_000;
/** An admission webhook may hold a patch for 30 seconds. */
const PATCH_MS = 35_000;
/** A call gets this long even after the deadline, so that a failure can still quote the pod's events. */
const SHORTEST_CALL_MS = 2_000;

const PAGE_SIZE = 250;

const FOREIGN_REPLY = 'the reply is not an object of Kubernetes';

/** All that the CoreDNS worker asks of Kubernetes. Each call is tried once, and all but `hasRole` are allowed by `COREDNS_RBAC_RULES`. */
export interface KubernetesClient {
  readonly target: Target;
  /** Finds an address of the API that answers with the right certificate. The calls after it go to that address. */
  connect(): Promise<Connection>;
  /** Returns nothing if the cluster has no CoreDNS Deployment. */
  getDeployment(): Promise<Deployment | undefined>;
  listPods(labels: Record<string, string>): Promise<Pod[]>;
  listWarnings(pod: Pod): Promise<Event[]>;
  /** Starts a rollout, unless the pod template has these annotations already. */
  annotateTemplate(annotations: Annotations): Promise<void>;
  /** Returns nothing if the cluster has no aws-auth ConfigMap. */
  getAwsAuth(): Promise<ConfigMap | undefined>;
  /** Whether kube-system has a Role of this name. */
  hasRole(name: string): Promise<boolean>;
}

export interface ApiErrorDetails {
  /** The error of the connection. */
  readonly cause?: unknown;
  /** How long the server asks us to wait before another attempt. */
  readonly retryAfterMs?: number;
}

export class ApiError extends Error {
  /** @param status Absent if no proper answer came. */
  constructor(
    public readonly action: string, public readonly status: number | undefined, message: string, public readonly details: ApiErrorDetails = {},
  ) {
    super(message);
  }

  /** Whether the server is at fault, so that another of the API's addresses may do better. */
  public get isServerFault(): boolean {
    return this.status === undefined || this.status >= 500;
  }

  /** Whether the server answered that it is too busy or too ill. */
  public get isOverload(): boolean {
    return this.status === 429 || (this.status ?? 0) >= 500;
  }

  /** Whether the server objects to the request itself. 401 and 403 do not count, because EKS takes a while to apply new access. */
  public get isRejection(): boolean {
    return !this.isServerFault && ![401, 403, 404, 408, 409, 429].includes(this.status!);
  }
}

export interface ClientOptions {
  readonly target: Required<Target>;
  readonly deadline: Deadline;
  /** An agent that finds its own way to the API and verifies it against the cluster's CA. With one, do not call `connect()`. */
  readonly agent?: HttpAgent;
  signToken(): Promise<string>;
}

export interface ApiRequest {
  /** It completes the words "could not". */
  readonly action: string;
  readonly path: string;
  readonly mergePatch?: object;
  readonly signal: AbortSignal;
  /** Called for each part of a reply with status 200. */
  onProgress?(): void;
}

export class HttpsClient implements KubernetesClient {
  public readonly target: Target;
  private readonly agent: HttpAgent;
  private address?: string;
  private token?: string;

  constructor(private readonly options: ClientOptions) {
    this.target = options.target;
    // The agent verifies each new socket against the cluster's CA and the API's name before it sends a byte, so also before the token.
    this.agent = options.agent ?? new Agent({ ca: options.target.ca, keepAlive: true, rejectUnauthorized: true });
  }

  public async connect(patienceMs = CONNECT_MS) {
    const connection = await checkConnection(SYSTEM_WIRE, this.target, this.atMost(patienceMs), this.address);
    if (connection.ok) this.address = connection.address;
    return connection;
  }

  /** Reads any object. Returns nothing if it does not exist. `action` completes the words "could not". */
  public get<T>(action: string, path: string): Promise<T | undefined> {
    return this.call<T>(action, path).catch((error) => {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    });
  }

  /** Reads any list, page by page, and keeps of each item only what `pick` returns. */
  public async list<Item, Picked>(action: string, path: string, query: Record<string, string>, pick: (item: Item) => Picked): Promise<Picked[]> {
    const readPage = async (token?: string) => {
      const parameters = new URLSearchParams({ ...query, limit: String(PAGE_SIZE), ...token && { continue: token } });
      const { items, metadata } = await this.page<Item>(action, `${path}?${parameters}`);
      return { picked: items.map(pick), token: metadata?.continue };
    };
    const pages = await followPages(readPage, ({ token }) => token)
      .catch((error) => Promise.reject(error instanceof RepeatedPageError ? new ApiError(action, undefined, error.message) : error));
    return pages.flatMap(({ picked }) => picked);
  }

  public getDeployment() {
    return this.get<Deployment>('read the CoreDNS Deployment', DEPLOYMENT);
  }

  public async listPods(labels: Record<string, string>) {
    const query = new URLSearchParams({ labelSelector: labelTermsOf(labels).join() });
    return (await this.page<Pod>('list the CoreDNS pods', `${NAMESPACE}/pods?${query}`)).items;
  }

  public async listWarnings(pod: Pod) {
    const query = new URLSearchParams({ fieldSelector: `involvedObject.uid=${pod.metadata.uid},type=Warning` });
    return (await this.page<Event>('list the events of a CoreDNS pod', `${NAMESPACE}/events?${query}`)).items;
  }

  public async annotateTemplate(annotations: Annotations) {
    // We send a merge patch, because a JSON patch fails if the template has no annotations at all.
    await this.call('patch the CoreDNS Deployment', `${DEPLOYMENT}?fieldManager=${FIELD_MANAGER}`, { spec: { template: { metadata: { annotations } } } });
  }

  public getAwsAuth() {
    return this.get<ConfigMap>('read the aws-auth ConfigMap', `${NAMESPACE}/configmaps/aws-auth`);
  }

  public async hasRole(name: string) {
    return await this.get('read a Role in kube-system', `/apis/rbac.authorization.k8s.io/v1/namespaces/kube-system/roles/${name}`) !== undefined;
  }

  public close() {
    this.agent.destroy();
  }

  protected call<T>(action: string, path: string, mergePatch?: object): Promise<T> {
    return this.attempt({ action, path, mergePatch, signal: AbortSignal.timeout(this.atMost(mergePatch ? PATCH_MS : READ_MS)) });
  }

  protected async attempt<T>(apiRequest: ApiRequest): Promise<T> {
    const { action, signal, onProgress } = apiRequest;
    const token = this.token ??= await this.options.signToken();
    let response: IncomingMessage;
    let body: string;
    try {
      response = await this.send(apiRequest, token);
      body = (await readBody(response, response.statusCode === 200 ? onProgress : undefined)).toString();
    } catch (cause) {
      const { code, message } = cause as NodeJS.ErrnoException;
      throw new ApiError(action, undefined, signal.aborted ? NO_ANSWER_IN_TIME : code ?? message, { cause });
    }
    const { statusCode: status, headers } = response;
    const object = objectIn(body);
    if (status === 200 && (object?.metadata || object?.items)) return object as T;
    if (status === 200) throw new ApiError(action, undefined, FOREIGN_REPLY);
    // The API server caches its verdict on a token, a refusal too, so only a new token sees access that has just arrived.
    if (status === 401 || status === 403) this.token = undefined;
    // Kubernetes explains an error in a Status object. Its rate limiter and the load balancer in front of it do not.
    const retryAfterMs = Number(headers['retry-after']) * 1000 || undefined;
    throw new ApiError(action, status, `HTTP ${status}: ${object?.message ?? body.trim()}`, { retryAfterMs });
  }

  private async page<Item>(action: string, path: string): Promise<{ items: Item[]; metadata?: { continue?: string } }> {
    const { items, metadata } = await this.call<{ items?: Item[] | null; metadata?: { continue?: string } }>(action, path);
    if (items === undefined) throw new ApiError(action, undefined, FOREIGN_REPLY);
    return { items: items ?? [], metadata };
  }

  private send({ path, mergePatch, signal }: ApiRequest, token: string): Promise<IncomingMessage> {
    const { host, port } = this.target;
    const server = { host: this.address ?? host, port, servername: serverNameOf(host), agent: this.agent };
    const headers = { 'host': host, 'authorization': `Bearer ${token}`, 'accept': 'application/json', 'content-type': 'application/merge-patch+json' };
    return new Promise((resolve, reject) => {
      request({ ...server, path, method: mergePatch ? 'PATCH' : 'GET', headers, signal }, resolve)
        .on('socket', abandonIfUnanswered)
        .on('error', reject)
        .end(mergePatch && JSON.stringify(mergePatch));
    });
  }

  private atMost(ms: number): number {
    return Math.max(SHORTEST_CALL_MS, Math.min(ms, this.options.deadline.remainingMs()));
  }
}

function abandonIfUnanswered(socket: Socket) {
  if (!socket.connecting) return;
  setTimeout(() => socket.connecting && socket.destroy(new Error('no TCP connection')), TCP_PATIENCE_MS).unref();
}

function objectIn(body: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}
