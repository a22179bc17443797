// CoreDNS as the Kubernetes API shows it. It starts with two pods that are older than the Fargate profile.
import { Troubles } from './troubles';
import { ApiError, KubernetesClient } from '../../../lib/kubernetes/client';
import { checkConnection, Target, Wire } from '../../../lib/kubernetes/connection';
import { ConfigMap } from '../../../lib/kubernetes/objects';
import { Clock } from '../../../lib/util/clock';

const START_MS = 40_000;
/** When the kubelet tries a pull again, counted from the first. */
const PULLS_MS = [0, 10, 30, 70, 150, 310, 610].map((seconds) => seconds * 1000);

export class CoreDns {
  public annotations: Record<string, string> = {};
  public managedFields: object[] = [];
  /** When each rollout began, and whether it threw away a pod that Fargate was starting. */
  public readonly rollouts: { at: number; interrupted: boolean }[] = [];
  /** Whether the cluster gets a node, once `no node has joined` has passed. */
  public hasNodes = false;
  /** The aws-auth ConfigMap, and the names of the Roles in kube-system. */
  public awsAuth?: ConfigMap;
  public roles: string[] = [];
  private pods = [0, 1].map(() => ({ onFargate: false, createdAt: 0 }));

  constructor(private readonly troubles: Troubles, private readonly clock: Clock, public createdAt: number) {}

  public get isReady() {
    return this.pods.every((pod) => this.stateOf(pod) === 'ready');
  }

  /** @param isAlive Whether the worker that uses this client still runs. */
  public client(wire: Wire, target: Target, isAlive: () => boolean, tokenExpiresAt = Infinity): KubernetesClient {
    const call = async <T>(action: string, answer: () => T) => {
      await this.clock.sleep(50);
      if (!isAlive()) throw new Error('The worker is dead.');
      if (this.troubles.has('Kubernetes does not know us') || this.clock.now() > tokenExpiresAt) throw new ApiError(action, 401, 'HTTP 401: Unauthorized');
      if (this.troubles.has('Kubernetes fails')) throw new ApiError(action, 503, 'HTTP 503');
      return answer();
    };
    return {
      target,
      connect: () => checkConnection(wire, target, 10_000),
      getDeployment: () => call('read', (): any => (this.troubles.has('there is no Deployment') ? undefined : this.deployment())),
      listPods: () => call('list', (): any => this.pods.map((pod) => this.pod(pod))),
      listWarnings: async () => [],
      annotateTemplate: (annotations) => call('patch', () => this.patch(annotations)),
      getAwsAuth: () => call('read aws-auth', () => this.awsAuth),
      hasRole: (name) => call('read a Role', () => this.roles.includes(name)),
    };
  }

  private patch(annotations) {
    if (this.troubles.has('Kubernetes rejects the patch')) throw new ApiError('patch', 400, 'HTTP 400: admission webhook "frozen" denied the request');
    const merged = { ...this.annotations, ...annotations };
    if (JSON.stringify(merged) === JSON.stringify(this.annotations)) return;
    this.annotations = merged;
    this.rollouts.push({ at: this.clock.now(), interrupted: this.pods.some((pod) => this.stateOf(pod) === 'starting') });
    const isMissed = (index: number) => this.troubles.has('the webhook misses pods') || (index === 1 && this.troubles.has('the webhook misses one pod'));
    this.pods = [0, 1].map((index) => ({ onFargate: !isMissed(index), createdAt: this.clock.now() }));
  }

  private stateOf({ onFargate, createdAt }) {
    if (!onFargate) return this.hasNodes && !this.troubles.has('no node has joined') ? 'ready' : 'stranded';
    if (this.clock.now() < createdAt + START_MS || this.troubles.has('Fargate is slow')) return 'starting';
    // The kubelet cannot begin to back off before its node exists.
    const startedAt = Math.max(createdAt + START_MS, this.troubles.endOf('Fargate is slow'));
    if (!this.troubles.has('the registry is out of reach') && this.troubles.endOf('the registry is out of reach') <= startedAt + 2_000) return 'ready';
    const pulledAt = PULLS_MS.map((ms) => startedAt + ms).find((at) => at >= this.troubles.endOf('the registry is out of reach')) ?? Infinity;
    return this.clock.now() >= pulledAt ? 'ready' : 'pulling';
  }

  private deployment() {
    const generation = this.rollouts.length + 1;
    const availableReplicas = this.pods.filter((pod) => this.stateOf(pod) === 'ready').length;
    return {
      metadata: { generation, creationTimestamp: new Date(this.createdAt).toISOString(), managedFields: this.managedFields },
      spec: { replicas: 2, selector: {}, template: { metadata: { labels: {}, annotations: this.annotations } } },
      status: { observedGeneration: generation, replicas: 2, updatedReplicas: 2, availableReplicas },
    };
  }

  private pod(pod) {
    const state = this.stateOf(pod);
    const status = {
      stranded: { conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable' }] },
      starting: {},
      pulling: { containerStatuses: [{ image: 'coredns:1', state: { waiting: { reason: 'ImagePullBackOff' } } }] },
      ready: { conditions: [{ type: 'Ready', status: 'True' }] },
    }[state];
    return {
      metadata: { name: 'coredns-1', annotations: this.annotations },
      spec: { schedulerName: pod.onFargate ? 'fargate-scheduler' : 'default-scheduler', nodeName: ['pulling', 'ready'].includes(state) ? 'node' : undefined },
      status: { phase: 'Pending', ...status },
    };
  }
}
