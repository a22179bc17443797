// How long a fault must last before a step believes it. All steps follow this one rule.
//
// A change in AWS takes time to show everywhere, and a wrong failure costs the user a rollback of half an hour. So a step fails at once only on
// proof (see ../responder/proof.ts). Any other evidence must last as long as this table says, and a fault that has cleared starts anew.
import { Clock, Deadline, Log } from '../../lib/util/clock';

const MINUTE = 60_000;

export const PATIENCE_MS = {
  /** EC2's Describe calls are eventually consistent: https://docs.aws.amazon.com/ec2/latest/devguide/eventual-consistency.html */
  staleDescription: 2 * MINUTE,
  /** A new IAM policy, or new trust in a role, takes from seconds to minutes to apply. */
  latePermission: 2 * MINUTE,
  /** The private DNS of a new endpoint, and a new route or rule, take effect some time after CloudFormation has made them. */
  lateConnection: 2 * MINUTE,
  /** A cluster can be ACTIVE before its API resolves or answers: https://github.com/aws/containers-roadmap/issues/654 */
  newApi: 5 * MINUTE,
  /** The Lambda API can fail for a while, and a worker can be lost with its host. */
  lambdaFailure: 2 * MINUTE,
  /** Fargate's webhook can miss pods that are created just after a profile becomes ACTIVE. */
  lateWebhook: 2 * MINUTE,
  /** EKS and its add-ons install CoreDNS in the background. */
  lateDeployment: 2 * MINUTE,
  /** An admission webhook that is still starting can reject a request that it will later accept. */
  rejectedRequest: 2 * MINUTE,
  /** The kubelet backs off between pulls, so it needs a third minute to notice a registry that has answered within two. */
  imagePull: 3 * MINUTE,
  /** The app and the cluster agree that nothing can run CoreDNS, which is proof. The scheduler still gets a moment. */
  provenDeadEnd: MINUTE / 3,
  /** Work in progress is no fault, so only the step's own deadline ends the wait. */
  progress: Infinity,
};

export type Wait = keyof typeof PATIENCE_MS;

/** Something that one attempt found wrong. */
export interface Sighting {
  /** The key is the same for every sighting of the same fault. */
  readonly key: string;
  readonly wait: Wait;
  /** Completes the sentence "Waiting for …". */
  readonly waitingFor: string;
}

/** The API gets the longer wait on every Create, because a step cannot tell a new cluster from one that it was added to. */
export const waitForApi = (isCreate: boolean): Wait => (isCreate ? 'newApi' : 'lateConnection');

const LOG_INTERVAL_MS = 15_000;
const MOST_LOGGED = 5;

/** Keeps a clock for each fault that a step sees, and says in the log what the step is waiting for. */
export class Patience {
  private waits = new Map<string, { readonly endsAt: number; readonly waitingFor: string }>();
  private logged = { keys: '', at: -Infinity };

  constructor(private readonly clock: Clock, private readonly log: Log) {}

  /**
   * Takes all that an attempt found wrong, and returns the faults that have lasted. A fault that is not among them has cleared.
   * @param attemptedAt When the attempt began. A fault has lasted only if an attempt that began after the end of its wait still finds it.
   */
  public outlasted<T extends Sighting>(sightings: T[], attemptedAt: number): T[] {
    const endOf = ({ key, wait }: Sighting) => this.waits.get(key)?.endsAt ?? this.clock.now() + PATIENCE_MS[wait];
    this.waits = new Map(sightings.map((sighting) => [sighting.key, { endsAt: endOf(sighting), waitingFor: sighting.waitingFor }]));
    return sightings.filter((sighting) => attemptedAt >= endOf(sighting));
  }

  /** Forgets every fault, because something has worked in the meantime. */
  public reset(): void {
    this.waits.clear();
  }

  /** The time until the first of the waits ends. */
  public remainingMs(): number {
    return Math.max(0, Math.min(...[...this.waits.values()].map(({ endsAt }) => endsAt - this.clock.now())));
  }

  /** Pauses before the next attempt, but not past the end of a wait. Returns false at once if the deadline leaves no time for one. */
  public async pause(ms: number, deadline: Deadline): Promise<boolean> {
    const pauseMs = Math.min(ms, this.remainingMs() || ms);
    if (pauseMs >= deadline.remainingMs()) return false;
    this.announce(deadline);
    await this.clock.sleep(pauseMs);
    return true;
  }

  private announce(deadline: Deadline) {
    const now = this.clock.now();
    const keys = [...this.waits.keys()].join();
    if (keys === this.logged.keys && now - this.logged.at < LOG_INTERVAL_MS) return;
    this.logged = { keys, at: now };
    const lines = new Set([...this.waits.values()].map(({ endsAt, waitingFor }) => {
      const seconds = Math.max(0, Math.ceil((Math.min(endsAt, deadline.at) - now) / 1000));
      return `Waiting up to ${seconds} s more for ${waitingFor}.`;
    }));
    [...lines].slice(0, MOST_LOGGED).forEach((line) => this.log(line));
    if (lines.size > MOST_LOGGED) this.log(`Waiting for ${lines.size - MOST_LOGGED} more faults like these to clear.`);
  }
}
