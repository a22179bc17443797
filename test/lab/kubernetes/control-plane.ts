import { ChildProcess, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Admin, until } from './admin';
import { binary } from './binaries';
import { Certificates } from '../certificates';

export interface ControlPlaneOptions {
  readonly address: string;
  readonly port?: number;
  readonly certificates: Certificates;
  readonly tokenWebhookUrl: string;
}

export interface ControlPlane {
  readonly port: number;
  readonly admin: Admin;
  stop(): Promise<void>;
}

// No node lifecycle controller: our nodes have no kubelet to send heartbeats.
const CONTROLLERS = 'deployment,replicaset,daemonset,endpointslice,serviceaccount,namespace,clusterrole-aggregation';

/** Runs the real etcd, API server, controller manager and scheduler. */
export async function startControlPlane({ address, certificates, tokenWebhookUrl, ...options }: ControlPlaneOptions): Promise<ControlPlane> {
  const dir = mkdtempSync(join(tmpdir(), 'lab-kubernetes-'));
  const [clientPort, peerPort, anyPort] = await freePorts(3);
  const port = options.port ?? anyPort;
  const admin = new Admin(`https://${address}:${port}`, certificates.ca, randomUUID());
  const children = new Map<string, ChildProcess>();

  function file(name: string, content: string): string {
    writeFileSync(join(dir, name), content);
    return join(dir, name);
  }

  function run(name: string, flags: Record<string, string | number | boolean>) {
    const log = openSync(join(dir, `${name}.log`), 'w');
    children.set(name, spawn(binary(name), Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`), { stdio: ['ignore', log, log] }));
    closeSync(log);
  }

  async function stop() {
    admin.close();
    await Promise.all([...children.values()].map((child) => child.kill('SIGKILL') && once(child, 'exit')));
    rmSync(dir, { recursive: true, force: true });
  }

  const etcd = `http://127.0.0.1:${clientPort}`;
  const serviceAccountKey = file('accounts.key', generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ type: 'sec1', format: 'pem' }).toString());
  const asAdmin = {
    'kubeconfig': file('admin.json', kubeconfig({ 'server': admin.url, 'certificate-authority': file('ca.crt', certificates.ca) }, { token: admin.token })),
    'leader-elect': false,
    'secure-port': 0,
    'kube-api-qps': 500,
  };

  try {
    run('etcd', {
      'data-dir': join(dir, 'etcd'),
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': `http://127.0.0.1:${peerPort}`,
      'unsafe-no-fsync': true,
    });
    run('kube-apiserver', {
      'etcd-servers': etcd,
      'bind-address': address,
      'secure-port': port,
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'service-cluster-ip-range': '172.20.0.0/16',
      'tls-cert-file': file('server.crt', certificates.cert),
      'tls-private-key-file': file('server.key', certificates.key),
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': serviceAccountKey,
      'service-account-signing-key-file': serviceAccountKey,
      'token-auth-file': file('tokens.csv', `${admin.token},admin,admin,system:masters`),
      'authentication-token-webhook-config-file': file('webhook.json', kubeconfig({ server: tokenWebhookUrl }, {})),
      'authentication-token-webhook-version': 'v1',
      'authorization-mode': 'RBAC',
      'disable-admission-plugins': 'TaintNodesByCondition',
    });
    await until('the API server', () => admin.get('/readyz'), 90_000);
    run('kube-controller-manager', { ...asAdmin, controllers: CONTROLLERS });
    run('kube-scheduler', asAdmin);
    await until('the controllers', async () => (await admin.get('/apis/rbac.authorization.k8s.io/v1/clusterroles/edit')).rules?.length, 60_000);
    return { port, admin, stop };
  } catch (error) {
    const logs = [...children.keys()].map((name) => `${name}: ...${readFileSync(join(dir, `${name}.log`), 'utf8').slice(-1000)}`);
    await stop();
    throw new Error([error, ...logs].join('\n'));
  }
}

function kubeconfig(cluster: object, user: object): string {
  return JSON.stringify({
    'apiVersion': 'v1',
    'kind': 'Config',
    'clusters': [{ name: 'lab', cluster }],
    'users': [{ name: 'lab', user }],
    'contexts': [{ name: 'lab', context: { cluster: 'lab', user: 'lab' } }],
    'current-context': 'lab',
  });
}

async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}
