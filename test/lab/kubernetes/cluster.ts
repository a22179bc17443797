import { once } from 'node:events';
import { createServer as createHttpServer, RequestListener, Server } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Access } from './access';
import { Admin, KUBE_SYSTEM, until } from './admin';
import { startControlPlane } from './control-plane';
import { COREDNS_PATH, coreDnsDeployment } from './coredns';
import { Fargate } from './fargate';
import { Kubelet } from './kubelet';
import { Certificates, makeCertificates } from '../certificates';

export interface ClusterOptions {
  /** The name that tokens must be signed for. Default: `lab`. */
  readonly name?: string;
  /** The name in the endpoint and the certificate. Making it resolve is up to the caller. Default: the address. */
  readonly hostName?: string;
  /** A local address to listen on. Default: 127.0.0.1. */
  readonly address?: string;
  /** Default: a free one. */
  readonly port?: number;
}

/** A real Kubernetes control plane, with stand-ins for what only EKS has. It starts with no CoreDNS, profile or access. */
export interface LabCluster {
  readonly name: string;
  readonly endpoint: string;
  /** As EKS gives it: PEM, in base64. */
  readonly certificateAuthority: string;
  readonly certificates: Certificates;
  readonly admin: Admin;
  readonly access: Access;
  readonly fargate: Fargate;
  readonly kubelet: Kubelet;
  /** Creates the Deployment, with these annotations on its template, and waits until its pods exist. */
  installCoreDns(annotations?: Record<string, string>): Promise<void>;
  /** Removes CoreDNS, nodes, profiles, faults and role mappings. */
  reset(): Promise<void>;
  stop(): Promise<void>;
}

/** Runs in the caller's network namespace. Needs `kubernetesLab`. */
export async function startCluster({ name = 'lab', address = '127.0.0.1', hostName = address, port }: ClusterOptions = {}): Promise<LabCluster> {
  const certificates = makeCertificates([hostName, address, '127.0.0.1']);
  const certificateAuthority = Buffer.from(certificates.ca).toString('base64');
  const tokenWebhook = createHttpServer(answerWith((review) => access.review(review)));
  const podWebhook = createHttpsServer(certificates, answerWith(async (review) => fargate.admit(review)));
  const controlPlane = await startControlPlane({ address, port, certificates, tokenWebhookUrl: `http://${await listen(tokenWebhook)}` });
  const { admin } = controlPlane;
  const access = new Access(admin, name);
  const fargate = new Fargate(admin);
  const kubelet = new Kubelet(admin);

  let stopped = false;
  const reconciling = (async () => {
    for (; !stopped; await sleep(100)) {
      const pods = await admin.list('/api/v1/pods').catch(() => []);
      // A pod may be deleted under our hands. The next round sees that.
      await Promise.allSettled(pods.flatMap((pod) => [fargate.schedule(pod), kubelet.sync(pod)]));
    }
  })();

  async function stop() {
    stopped = true;
    await reconciling;
    await controlPlane.stop();
    await Promise.all([tokenWebhook, podWebhook].map((server) => once(server.close(), 'close')));
  }

  async function installCoreDns(annotations?: Record<string, string>) {
    await admin.apply(coreDnsDeployment(annotations));
    await until('the CoreDNS pods', async () => (await admin.get(COREDNS_PATH)).status.replicas === 2);
  }

  async function reset() {
    Object.assign(fargate, { selectors: [], provisioningTimesOut: false });
    Object.assign(kubelet, { waiting: undefined, waitingOf: {}, podIP: undefined });
    await access.reset();
    await admin.delete(COREDNS_PATH);
    const collections = ['/apis/apps/v1/namespaces/kube-system/replicasets', `${KUBE_SYSTEM}/pods`, '/api/v1/nodes', `${KUBE_SYSTEM}/events`];
    await until('CoreDNS to be gone', async () => {
      let deleted = 0;
      for (const path of collections) deleted += (await admin.delete(path)).items?.length ?? 0;
      return deleted === 0;
    });
  }

  try {
    await admin.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'coredns', namespace: 'kube-system' } });
    await registerPodWebhook(admin, `https://${await listen(podWebhook)}`, certificateAuthority, podWebhook);
  } catch (error) {
    await stop();
    throw error;
  }
  const endpoint = new URL(`https://${hostName}:${controlPlane.port}`).origin;
  return { name, endpoint, certificateAuthority, certificates, admin, access, fargate, kubelet, installCoreDns, reset, stop };
}

async function registerPodWebhook(admin: Admin, url: string, caBundle: string, server: Server) {
  let called = false;
  server.once('request', () => called = true);
  await admin.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: { name: 'fargate' },
    webhooks: [{
      name: 'fargate.example.com',
      clientConfig: { url, caBundle },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['pods'], operations: ['CREATE'] }],
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
    }],
  });
  const { template } = coreDnsDeployment().spec;
  await until('the Fargate webhook', async () => {
    await admin.create(`${KUBE_SYSTEM}/pods?dryRun=All`, { ...template, metadata: { name: 'trial' } });
    return called;
  });
}

function answerWith(answer: (review: unknown) => Promise<object>): RequestListener {
  return (request, response) => {
    json(request).then(answer).then(
      (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body)),
      (error) => response.writeHead(500).end(String(error)),
    );
  };
}

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
