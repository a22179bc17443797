import { Admin } from './admin';

/** Stands in for the kubelet of every node. It runs no container: it reports what one would. */
export class Kubelet {
  /** The state of containers that start from now on. Absent: they run and are ready. */
  public waiting?: { readonly reason: string; readonly message: string };

  /** The same, for the pods with this label `app` alone. */
  public waitingOf: Record<string, Kubelet['waiting']> = {};
  /** The address of the pods that start from now on. */
  public podIP?: string;

  constructor(private readonly admin: Admin) {}

  /** Lets an EC2 node join. */
  public async addNode(name: string) {
    const capacity = { cpu: '2', memory: '4Gi', pods: '17' };
    await this.admin.create('/api/v1/nodes', { metadata: { name }, status: { capacity, allocatable: capacity } });
  }

  public async sync({ metadata, spec, status }: any) {
    const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
    if (metadata.deletionTimestamp) {
      await this.admin.delete(path);
      await this.admin.delete(`/api/v1/nodes/fargate-${metadata.name}`);
      return;
    }
    const waiting = this.waitingOf[metadata.labels?.app] ?? this.waiting;
    if (!spec.nodeName || status.phase === 'Running' || (waiting && status.containerStatuses)) return;
    await this.admin.patch(`${path}/status`, {
      status: {
        phase: waiting ? 'Pending' : 'Running',
        podIP: this.podIP,
        conditions: [{ type: 'PodScheduled', status: 'True' }, { type: 'Ready', status: waiting ? 'False' : 'True' }],
        containerStatuses: spec.containers.map(({ name, image }: any) => (
          { name, image, imageID: '', restartCount: 0, ready: !waiting, state: waiting ? { waiting } : { running: {} } }
        )),
      },
    });
  }
}
