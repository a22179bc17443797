// Reads from Kubernetes in such a way that a call which fails costs only what it would have shown.
import { PatientClient } from './patient-client';
import { ApiError } from '../../../kubernetes/client';
import { Event, lastTimestampOf } from '../../../kubernetes/objects';
import { Memo } from '../../../util/memo';

export const timeAt = (timestamp: string | null | undefined): number => Date.parse(timestamp ?? '') || 0;

export const lastTimeOf = (event: Event): number => timeAt(lastTimestampOf(event));

/** Each result is absent if its call failed. An `action` completes the words "could not". */
export class KubernetesReader {
  public readonly errors: ApiError[] = [];

  private readonly lists = new Memo();

  /** @param now The time against which events are judged. */
  constructor(public readonly client: PatientClient, public readonly now: number) {}

  public attempt<T>(read: () => Promise<T>): Promise<T | undefined> {
    return read().catch((error) => (error instanceof ApiError ? void this.errors.push(error) : Promise.reject(error)));
  }

  /** The result is null if the object does not exist. */
  public get<T>(action: string, path: string): Promise<T | null | undefined> {
    return this.attempt(async () => await this.client.get<T>(action, path) ?? null);
  }

  /** Keeps of each item only what `pick` returns, because a large cluster's objects do not fit in memory. */
  public async list<Item, Picked>(action: string, path: string, pick: (item: Item) => Picked[], query = {}): Promise<Picked[] | undefined> {
    return (await this.attempt(() => this.client.list(action, path, query, pick)))?.flat();
  }

  /** For a list that several parts need. `pick` must be the same for one path. */
  public listOnce<Item, Picked>(action: string, path: string, pick: (item: Item) => Picked[], query = {}): Promise<Picked[] | undefined> {
    return this.lists.get(path, () => this.list(action, path, pick, query));
  }

  /** The events of the type Warning in one namespace, or in all. */
  public warningsIn(namespace?: string): Promise<Event[] | undefined> {
    const pick = ({ metadata: { creationTimestamp }, reason, message, lastTimestamp, count, series, involvedObject }: Event) =>
      [{ metadata: { creationTimestamp }, reason, message, lastTimestamp, count, series, involvedObject }];
    const path = namespace ? `/api/v1/namespaces/${namespace}/events` : '/api/v1/events';
    return this.listOnce(`list events in ${namespace ?? 'all namespaces'}`, path, pick, { fieldSelector: 'type=Warning' });
  }
}
