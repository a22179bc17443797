import { Attempts, Setback, Surroundings, Task } from './attempts';
import { CoreDnsAnswer } from './contract';
import { Patience } from '../shared/patience';

const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 2_000;

/** Rolls CoreDNS onto Fargate if it needs that, and waits until it is ready, a fault has lasted, or the deadline has come. */
export async function makeReady(task: Task, surroundings: Surroundings): Promise<CoreDnsAnswer> {
  const { deadline, deadline: { clock }, log } = surroundings;
  const startedAt = clock.now();
  const elapsedSeconds = () => Math.round((clock.now() - startedAt) / 1000);
  const patience = new Patience(clock, log);
  const attempts = new Attempts(task, surroundings);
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
