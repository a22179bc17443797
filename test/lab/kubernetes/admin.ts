import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const KUBE_SYSTEM = '/api/v1/namespaces/kube-system';

/** The tests' own client, with every permission. It shares no code with the worker's, so that it can judge it. */
export class Admin {
  private readonly agent: Agent;

  constructor(public readonly url: string, ca: string, public readonly token: string) {
    this.agent = new Agent({ ca, keepAlive: true });
  }

  public get = (path: string) => this.send('GET', path);
  public list = async (path: string): Promise<any[]> => (await this.get(path)).items;
  public create = (path: string, body: object) => this.send('POST', path, body);
  public patch = (path: string, body: object) => this.send('PATCH', path, body, 'application/merge-patch+json');
  public delete = (path: string) => this.send('DELETE', path, { gracePeriodSeconds: 0 }).catch(ignoreNotFound);

  /** Creates or updates an object. Its plural must be its kind with an "s". */
  public apply(manifest: any) {
    const path = `${pathOf(manifest)}?fieldManager=lab&force=true`;
    return this.send('PATCH', path, manifest, 'application/apply-patch+yaml');
  }

  public close() {
    this.agent.destroy();
  }

  private send(method: string, path: string, body?: object, type = 'application/json'): Promise<any> {
    const payload = body ? JSON.stringify(body) : '';
    const headers = { 'authorization': `Bearer ${this.token}`, 'content-type': type, 'content-length': Buffer.byteLength(payload) };
    return new Promise((resolve, reject) => {
      request(this.url + path, { method, headers, agent: this.agent }, (response) => {
        text(response).then((answer) => {
          const status = response.statusCode!;
          if (status >= 300) throw Object.assign(new Error(`${method} ${path}: ${status} ${answer}`), { status });
          return answer.startsWith('{') ? JSON.parse(answer) : answer;
        }).then(resolve, reject);
      }).on('error', reject).end(payload);
    });
  }
}

export function pathOf({ apiVersion, kind, metadata }: any): string {
  const namespace = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}${namespace}/${kind.toLowerCase()}s/${metadata.name}`;
}

export function ignoreNotFound(error: any): undefined {
  if (error.status !== 404) throw error;
  return undefined;
}

/** Waits until `check` gives something truthy. An error counts as "not yet". */
export async function until<T>(what: string, check: () => Promise<T> | T, timeoutMs = 30_000): Promise<NonNullable<T>> {
  let last = '';
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(50)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      last = `: ${error}`;
    }
  }
  throw new Error(`The lab gave up waiting for ${what}${last}`);
}
