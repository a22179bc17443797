import { CoreDnsTask } from './contract';
import { KubernetesClient } from '../../lib/kubernetes/client';
import { annotationOf, COMPUTE_TYPE, hasNode, isOnFargate, isReady, isReadyOnEc2, isStranded, State } from '../../lib/kubernetes/coredns-state';
import { Clock, Log } from '../../lib/util/clock';

/**
 * Holds the event that last rolled the pods, and how often it has. Two workers for one event that see the same state make the same
 * patch, which changes nothing the second time.
 */
const ROLLED_FOR = 'cdk-eks-preflight/rolled-for';

/** The pauses double, so the rollouts come after 0, 5, 15, 35, 75 and 125 seconds. The last of these follows the wait for the webhook. */
const FIRST_PAUSE_MS = 5_000;
const LONGEST_PAUSE_MS = 50_000;

type RolloutTask = Pick<CoreDnsTask, 'requestId' | 'selectedByProfile' | 'onlyWaits' | 'due'>;

export const mayRoll = ({ selectedByProfile, onlyWaits }: RolloutTask): boolean => selectedByProfile !== 'no' && !onlyWaits;

/** Decides when to replace the CoreDNS pods. Fargate takes a pod only when it is created, so one that it has missed must be made anew. */
export class Rollout {
  /** The earliest time at which this worker knew of the current pod template. */
  public templateSeenAt = 0;
  /** Why this worker first rolled the pods, if it has. */
  public reason?: string;
  private count?: number;

  constructor(
    private readonly task: RolloutTask, private readonly client: KubernetesClient, private readonly clock: Clock, private readonly log: Log,
  ) {}

  /** Rolls the pods if they need it and the time has come. Returns whether it did. */
  public async rollIfDue(state: State): Promise<boolean> {
    const count = this.countIn(state);
    this.note(count);
    const reason = this.whyRoll(state);
    const pauseMs = count === 0 ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (count - 1), LONGEST_PAUSE_MS);
    if (!reason || this.clock.now() < this.templateSeenAt + pauseMs) return false;
    // Fargate takes a minute or more to start a pod, so we do not roll while it is starting one. A step that will not wait must roll now.
    if (this.task.due && state.allPods.some((pod) => isOnFargate(pod) && !isReady(pod))) return false;

    const wasEc2 = annotationOf(state.deployment, COMPUTE_TYPE) === 'ec2';
    await this.client.annotateTemplate({ [ROLLED_FOR]: `${this.task.requestId}/${count + 1}`, ...wasEc2 && { [COMPUTE_TYPE]: 'fargate' } });
    this.note(count + 1);
    this.log(`Rolling CoreDNS${count > 0 ? ' again' : ''}, because ${reason}.`);
    this.reason ??= reason;
    return true;
  }

  private note(count: number) {
    if (count !== this.count) this.templateSeenAt = this.clock.now();
    this.count = count;
  }

  /** How often this event has rolled the pods, through this worker or another. */
  private countIn({ deployment }: State): number {
    const prefix = `${this.task.requestId}/`;
    const mark = annotationOf(deployment, ROLLED_FOR);
    return mark?.startsWith(prefix) ? Number(mark.slice(prefix.length)) || 0 : 0;
  }

  private whyRoll({ deployment, pods }: State): string | undefined {
    if (!mayRoll(this.task) || !pods.some(isStranded) || pods.some(isReadyOnEc2)) return undefined;
    // https://docs.aws.amazon.com/eks/latest/userguide/fargate.html
    if (annotationOf(deployment, COMPUTE_TYPE) !== 'ec2') return 'its pods had no node, and Fargate takes a pod only when it is created';
    // Someone has put this CoreDNS on EC2, and it has a place there.
    return pods.some(hasNode) ? undefined : `its template was annotated ${COMPUTE_TYPE}: ec2`;
  }
}
