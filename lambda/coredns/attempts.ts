// The loop that both tasks of the worker run in: connect, look, and try again for as long as an obstacle may clear.
import { WorkerAnswer } from './contract';
import { explainApiError, explainConnection, explainRefusedToken } from './explain-api';
import { apiObstacle, connectionObstacle } from './obstacles';
import { ApiError, KubernetesClient } from '../../lib/kubernetes/client';
import { Deadline, Log } from '../../lib/util/clock';
import { Patience, Sighting, Wait } from '../shared/patience';

export interface Surroundings {
  readonly client: KubernetesClient;
  /** Whether the client has a token from the responder, and so acts as the role of stock CDK's kubectl handler. */
  readonly isGivenToken: boolean;
  readonly deadline: Deadline;
  readonly log: Log;
}

/** An attempt that did not end the task. */
export interface Setback {
  readonly obstacle: Sighting;
  /** The time at which the obstacle is known to have been there. */
  readonly evidenceAt: number;
  readonly isAboutPods?: boolean;
  explain(seconds: number): WorkerAnswer | Promise<WorkerAnswer>;
}

/** Does the task's own work on a sound connection. `previous` is what the attempt before this one found. */
export type Look = (now: number, previous: Sighting | undefined) => Promise<WorkerAnswer | Setback>;

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 2_000;

/** Looks until there is an answer, an obstacle has lasted, or the deadline has come. `apiWait` applies to a connection that fails. */
export async function keepLooking(look: Look, apiWait: Wait, surroundings: Surroundings): Promise<WorkerAnswer> {
  const { deadline, deadline: { clock }, log } = surroundings;
  const startedAt = clock.now();
  const elapsedSeconds = () => Math.round((clock.now() - startedAt) / 1000);
  const patience = new Patience(clock, log);
  const attempts = new Attempts(look, apiWait, surroundings);
  let previous: Setback | undefined;

  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(1.5 * pauseMs, LONGEST_PAUSE_MS)) {
    const result = await attempts.next(previous?.obstacle);
    if ('ok' in result) return result;
    if (patience.outlasted([result.obstacle], result.evidenceAt).length > 0) return result.explain(elapsedSeconds());
    if (!await patience.pause(pauseMs, deadline)) {
      // One failed call at the very end must not hide what we saw of the pods.
      return (previous?.isAboutPods && !result.isAboutPods ? previous : result).explain(elapsedSeconds());
    }
    previous = result;
  }
}

/** Each attempt connects if it must, and then looks. */
class Attempts {
  private isConnected = false;

  constructor(private readonly look: Look, private readonly apiWait: Wait, private readonly surroundings: Surroundings) {}

  public async next(previous: Sighting | undefined): Promise<WorkerAnswer | Setback> {
    const { deadline, isGivenToken } = this.surroundings;
    const evidenceAt = deadline.clock.now();
    const unconnected = this.isConnected ? undefined : await this.connect(evidenceAt);
    if (unconnected) return unconnected;
    try {
      return await this.look(evidenceAt, previous);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // The token may have expired, and the API server caches a refusal. Either way only a new token can succeed.
      if (isGivenToken && error.status === 401) return { ...explainRefusedToken(error), needs: 'token' };
      this.isConnected = !error.isServerFault;
      return { obstacle: apiObstacle(error), evidenceAt, explain: (seconds) => explainApiError(error, seconds, isGivenToken) };
    }
  }

  private async connect(evidenceAt: number): Promise<WorkerAnswer | Setback | undefined> {
    const { client, log } = this.surroundings;
    const connection = await client.connect();
    if (connection.ok) {
      log(`DNS, TCP and TLS are sound: ${client.target.host} answers at ${connection.address}.`);
      this.isConnected = true;
      return undefined;
    }
    const failure = explainConnection(client.target, connection);
    if (connection.fault === 'certificate') return { ...failure, needs: 'certificate-authority' };
    return { obstacle: connectionObstacle(client.target.host, connection.fault, this.apiWait), evidenceAt, explain: () => failure };
  }
}
